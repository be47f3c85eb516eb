//! The outline of a report.

use maud::html;

use crate::html::{Html, document};

/// A report: a heading, then sections. It holds no script.
pub struct Page {
    title: String,
    subtitle: String,
    facts: Vec<(String, String)>,
    cautions: Vec<String>,
    sections: Vec<Section>,
}

struct Section {
    heading: String,
    note: String,
    body: Html,
}

impl Page {
    /// A report with nothing in it yet. The subtitle may be empty.
    pub fn new(title: &str, subtitle: &str) -> Self {
        let (facts, cautions, sections) = Default::default();
        Self { title: title.to_owned(), subtitle: subtitle.to_owned(), facts, cautions, sections }
    }

    /// Sets the small labelled values under the title.
    #[must_use]
    pub fn facts<'a>(self, facts: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        Self { facts: facts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(), ..self }
    }

    /// Sets what a reader must know before relying on the figures, which stands out above them.
    #[must_use]
    pub fn cautions(self, cautions: impl IntoIterator<Item = String>) -> Self {
        Self { cautions: cautions.into_iter().collect(), ..self }
    }

    /// Adds a section, unless its body is empty. The note, which may be empty, says how to read it.
    #[must_use]
    pub fn section(mut self, heading: &str, note: &str, body: Html) -> Self {
        if !body.is_empty() {
            self.sections.push(Section { heading: heading.to_owned(), note: note.to_owned(), body });
        }
        self
    }

    /// Adds the section that gives the command behind the report.
    #[must_use]
    pub fn command(self, command: &str) -> Self {
        let note = format!("With the same files, mindfield {} gives these numbers again.", env!("CARGO_PKG_VERSION"));
        self.section("Reproduce", &note, Html::of(html! { pre.card.command { code { (command) } } }))
    }

    /// The whole file.
    pub fn finish(self) -> String {
        let numbered = || self.sections.iter().zip(1..);
        let body = html! {
            header {
                p.brand { "mindfield report" }
                h1 { (self.title) }
                p.subtitle { (self.subtitle) }
                dl.facts { @for (name, value) in &self.facts { div { dt { (name) } dd { (value) } } } }
                @if !self.cautions.is_empty() { ul.card.cautions role="note" { @for line in &self.cautions { li { (line) } } } }
            }
            nav { div { @for (section, number) in numbered() { a href={ "#s" (number) } { (section.heading) } } } }
            main {
                @for (section, number) in numbered() {
                    "\n"
                    section id={ "s" (number) } { h2 { (section.heading) } p.note { (section.note) } (section.body) }
                }
            }
        };
        document(&self.title, include_str!("../style/report.css"), &body)
    }
}
