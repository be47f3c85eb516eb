//! Markup, the frame that every page shares, and the parts that reports are made of.
//!
//! Invariant: [`Html`] can be made only in this crate, where `maud` escapes whatever is not markup already.

use std::fmt::{self, Display};

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

use crate::palette::Colour;

/// Forbids a page to fetch anything, whatever it holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A piece of a page. Collect several to put them one after another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Html(String);

impl Html {
    pub(crate) fn of(markup: Markup) -> Self {
        Self(markup.into_string())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Render for Html {
    fn render_to(&self, buffer: &mut String) {
        buffer.push_str(&self.0);
    }
}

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

/// A whole file, with the theme and then its own `style`.
pub(crate) fn document(title: &str, style: &'static str, body: &Markup) -> String {
    document_with_policy(title, style, body, "")
}

/// The same, with `allowed` added to its policy.
pub(crate) fn document_with_policy(title: &str, style: &'static str, body: &Markup, allowed: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content={ (POLICY) (allowed) };
                meta name="generator" content={ "mindfield " (env!("CARGO_PKG_VERSION")) };
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("../style/theme.css"))) (PreEscaped(style)) }
            }
            body { (body) }
        }
        "\n"
    };
    page.into_string()
}

/// Cards side by side, on as many lines as they need.
pub fn grid(cards: impl IntoIterator<Item = Html>) -> Html {
    let cards: Html = cards.into_iter().collect();
    Html::of(html! { @if !cards.is_empty() { div.grid { (cards) } } })
}

/// A box with a heading. `class` may be empty.
pub(crate) fn card(class: &str, title: &str, body: &Markup) -> Html {
    Html::of(html! { figure class={ "card " (class) } { figcaption { (title) } (body) } "\n" })
}

/// Names, each beside its colour.
pub(crate) fn legend(entries: impl IntoIterator<Item = (impl Render, Colour)>) -> Markup {
    html! { ul.legend { @for (name, colour) in entries { li class=(colour.class()) style=[colour.style()] { (name) } } } }
}

/// A table. The first cell of each row is its label.
pub fn table(headings: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> Html {
    Html::of(html! { div.card { (bare_table(headings, rows)) } })
}

pub(crate) fn bare_table(headings: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr { @for name in headings { th scope="col" { (name.as_ref()) } } } }
                tbody {
                    @for row in rows {
                        tr {
                            @for (column, text) in row.iter().enumerate() {
                                @if column == 0 { th scope="row" { (text) } } @else { td { (text) } }
                            }
                        }
                        "\n"
                    }
                }
            }
        }
    }
}
