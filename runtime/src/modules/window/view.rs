//! The open windows as plain data, for a page to draw.

use serde::Serialize;

use super::item::{Item, Shape};
use super::text::Font;
use super::{Window, windows};
use crate::lisp::Session;

/// A window. All measures are in pixels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WindowView {
    /// Its title.
    pub title: String,
    /// Its left, top, width and height on the display.
    pub frame: [f64; 4],
    /// What is in it, from the back to the front.
    pub items: Vec<ItemView>,
}

/// An item of a window.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ItemView {
    shape: &'static str,
    /// Its left, top, width and height in the window; for a line, its two ends.
    frame: [f64; 4],
    text: String,
    colour: String,
    /// The size of its type, the width of a character and the height of a line.
    font: [f64; 3],
}

fn item_view(session: &Session, item: &Item) -> ItemView {
    let (shape, size) = match item.shape {
        Shape::Text { font_size } => ("text", font_size),
        Shape::Button => ("button", Font::USUAL_SIZE),
        Shape::Image { .. } => ("image", Font::USUAL_SIZE),
        Shape::Line => ("line", Font::USUAL_SIZE),
    };
    let (font, text) = (Font::sized(size), session.symbols.str(item.text).to_owned());
    let colour = session.princ(item.color).to_lowercase();
    ItemView { shape, frame: item.frame, text, colour, font: [size, font.advance, font.line_height] }
}

pub(super) fn window_view(session: &Session, window: &Window) -> WindowView {
    let items = window.contents.iter().map(|&id| item_view(session, &window.items[id])).collect();
    WindowView { title: session.symbols.str(window.title).to_owned(), frame: window.frame, items }
}

/// The windows that the current mind has installed.
pub(crate) fn views(session: &Session) -> Vec<WindowView> {
    let viewer = session.module::<super::Viewer>();
    let seen = windows(session).open.iter().filter(|window| viewer.view(window.title).is_some());
    seen.map(|window| window_view(session, window)).collect()
}

/// A number that goes up whenever [`views`] may have changed.
pub(crate) fn changes(session: &Session) -> u64 {
    windows(session).changes
}
