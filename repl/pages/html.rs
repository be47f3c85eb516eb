//! Markup, and the frame that every page shares.
//!
//! Invariant: [`Html`] can be made only inside `pages`, where every piece of outside text goes through [`Text`].

use std::fmt::{self, Display, Write};

/// Forbids a page to fetch anything, whatever it holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A piece of a page. Collect several to put them one after another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Html(pub(super) String);

impl Display for Html {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl FromIterator<Self> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(pieces: I) -> Self {
        Self(pieces.into_iter().map(|piece| piece.0).collect())
    }
}

/// Formats markup. Wrap every argument that is text in [`Text`].
macro_rules! markup {
    ($($arguments:tt)*) => { $crate::pages::Html(format!($($arguments)*)) };
}
pub(super) use markup;

/// Shows text so that it is safe between tags and in a quoted attribute.
pub(super) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' | '<' | '>' | '"' | '\'' => write!(out, "&#{};", u32::from(letter)),
            _ => out.write_char(letter),
        })
    }
}

/// A whole file.
pub(super) fn document(title: &str, style: &str, body: &Html) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"generator\" content=\"mindfield {}\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>{}</title>\n<style>\n{}{style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n",
        env!("CARGO_PKG_VERSION"),
        Text(title),
        include_str!("style/theme.css"),
    )
}

/// A report: a heading, then sections. It holds no script.
pub struct Page {
    title: String,
    subtitle: String,
    facts: Html,
    sections: Vec<(String, Html)>,
}

impl Page {
    /// A report with nothing in it yet. The subtitle may be empty.
    pub fn new(title: &str, subtitle: &str) -> Self {
        Self { title: title.to_owned(), subtitle: subtitle.to_owned(), facts: Html::default(), sections: Vec::new() }
    }

    /// Sets the small labelled values under the title.
    #[must_use]
    pub fn facts<'a>(self, facts: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        let fact =
            |(name, value): (&str, String)| markup!("<div><dt>{}</dt><dd>{}</dd></div>", Text(name), Text(&value));
        Self { facts: facts.into_iter().map(fact).collect(), ..self }
    }

    /// Adds a section, unless its body is empty. The note, which may be empty, says how to read it.
    #[must_use]
    pub fn section(mut self, heading: &str, note: &str, body: Html) -> Self {
        if !body.0.is_empty() {
            let content = markup!("<h2>{}</h2><p class=\"note\">{}</p>\n{body}", Text(heading), Text(note));
            self.sections.push((heading.to_owned(), content));
        }
        self
    }

    /// Adds the section that gives the command behind the report.
    #[must_use]
    pub fn command(self, command: &str) -> Self {
        let note = format!("With the same files, mindfield {} gives these numbers again.", env!("CARGO_PKG_VERSION"));
        self.section("Reproduce", &note, markup!("<pre class=\"card command\"><code>{}</code></pre>", Text(command)))
    }

    /// The whole file.
    pub fn finish(self) -> String {
        let numbered = || self.sections.iter().zip(1..);
        let links: Html =
            numbered().map(|((heading, _), n)| markup!("<a href=\"#s{n}\">{}</a>", Text(heading))).collect();
        let sections: Html =
            numbered().map(|((_, body), n)| markup!("<section id=\"s{n}\">{body}</section>\n")).collect();
        let body = markup!(
            "<header><p class=\"brand\">mindfield report</p><h1>{}</h1><p class=\"subtitle\">{}</p>\
             <dl class=\"facts\">{}</dl></header>\n<nav><div>{links}</div></nav>\n<main>\n{sections}</main>",
            Text(&self.title),
            Text(&self.subtitle),
            self.facts,
        );
        document(&self.title, include_str!("style/report.css"), &body)
    }
}

/// Cards side by side, on as many lines as they need.
pub fn grid(cards: impl IntoIterator<Item = Html>) -> Html {
    let cards: Html = cards.into_iter().collect();
    if cards.0.is_empty() { cards } else { markup!("<div class=\"grid\">\n{cards}</div>") }
}

/// A box with a heading. `class` may be empty.
pub(super) fn card(class: &str, title: &str, body: &Html) -> Html {
    markup!("<figure class=\"card {class}\"><figcaption>{}</figcaption>{body}</figure>\n", Text(title))
}

/// Names, each beside its colour.
pub(super) fn legend<'a>(entries: impl IntoIterator<Item = (&'a str, usize)>) -> Html {
    let entry = |(name, colour)| markup!("<li class=\"c{colour}\">{}</li>", Text(name));
    markup!("<ul class=\"legend\">{}</ul>", entries.into_iter().map(entry).collect::<Html>())
}

/// A table. The first cell of each row is its label.
pub fn table(headings: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> Html {
    markup!("<div class=\"card\">{}</div>", bare_table(headings, rows))
}

pub(super) fn bare_table(headings: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> Html {
    let head: Html = headings.iter().map(|name| markup!("<th scope=\"col\">{}</th>", Text(name.as_ref()))).collect();
    let cell = |(column, text): (usize, &String)| match column {
        0 => markup!("<th scope=\"row\">{}</th>", Text(text)),
        _ => markup!("<td>{}</td>", Text(text)),
    };
    let row = |cells: Vec<String>| markup!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<Html>());
    let body: Html = rows.into_iter().map(row).collect();
    markup!(
        "<div class=\"scroll\" tabindex=\"0\"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>"
    )
}
