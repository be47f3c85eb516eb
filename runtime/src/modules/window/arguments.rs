//! The arguments that the commands for windows and for items have in common.

use mindfield_grammar::did_you_mean;

use super::windows;
use crate::lisp::{Result, Session, Value};

/// The furthest from the corner of the display that anything may be, in pixels.
const MAX_PIXELS: f64 = 1e9;

/// An argument that must be a position.
pub(super) fn pixels(session: &Session, value: Value) -> Result<f64> {
    value
        .number()
        .filter(|pixels| pixels.abs() <= MAX_PIXELS)
        .ok_or_else(|| session.expected("a number of pixels", value))
}

/// An argument that must be a width, a height or the size of a font.
pub(super) fn length(session: &Session, value: Value) -> Result<f64> {
    pixels(session, value)
        .ok()
        .filter(|&pixels| pixels >= 0.0)
        .ok_or_else(|| session.expected("a size of 0 or more pixels", value))
}

/// The index of the window that a value names: as a device, by its title, or as `nil` for the only one.
pub(super) fn window(session: &mut Session, name: Value) -> Result<usize> {
    let title = session.lisp.items(name).nth(2).unwrap_or(name);
    let found = match session.test_value(title) {
        Value::Text(title) => windows(session).find(title),
        Value::Nil => (windows(session).open.len() == 1).then_some(0),
        _ => None,
    };
    found.ok_or_else(|| {
        let titles = windows(session).open.iter().map(|window| session.symbols.str(window.title));
        let (message, help) = match (title, windows(session).open.len()) {
            (_, 0) => ("no window is open".to_owned(), "open one first, with `open-exp-window`".to_owned()),
            (Value::Nil, _) => ("several windows are open".to_owned(), "say which, in place of `nil`".to_owned()),
            _ => (
                format!("`{}` is no open window", session.shown(title)),
                did_you_mean(&session.princ(title), titles, "give what `open-exp-window` returned, or its title"),
            ),
        };
        session.fault_at(None, "window::unknown", message, help).into()
    })
}
