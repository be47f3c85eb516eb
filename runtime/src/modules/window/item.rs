//! An item of a window: the features that it appears as, and what a click on it does.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::text::{Font, words};
use super::{BLACK, END1_X, END1_Y, END2_X, END2_Y, IMAGE, LINE, OVAL, TEXT};
use crate::lisp::{Result, Session, Symbol, Text, Value};
use crate::modules::vision::names::{COLOR, HEIGHT, VALUE, WIDTH};
use crate::modules::vision::{self, Description, Given};

const IMAGE_TYPE: &str = "(chunk-type (image (:include visual-object)) (image t))";

/// What kind of item. Items with the same corner become features in this order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Shape {
    Button,
    Image { clickable: bool },
    Text { font_size: f64 },
    Line,
}

impl Shape {
    /// What the names of such items begin with.
    pub fn stem(self) -> &'static str {
        match self {
            Self::Button => "BUTTON-VDI",
            Self::Image { .. } => "image-vdi",
            Self::Text { .. } => "TEXT-VDI",
            Self::Line => "VV",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub shape: Shape,
    /// Its left, top, width and height in the window; for a line, its two ends.
    pub frame: [f64; 4],
    pub text: Text,
    /// An image's file, which only a handler reads.
    pub file: Text,
    pub color: Value,
    /// A function or command, a list of one and its arguments, or `nil`.
    pub action: Value,
    /// Whether it is in its window.
    pub shown: bool,
}

type Descriptions = SmallVec<[Description; 2]>;

/// A length in pixels as Lisp has it: an integer if it is whole.
pub(super) fn number(pixels: f64) -> Value {
    if pixels.fract() == 0.0 { Value::Int(pixels as i64) } else { Value::single(pixels as f32) }
}

/// Half a length, in whole pixels.
pub(super) fn half(pixels: f64) -> f64 {
    (pixels / 2.0).round_ties_even()
}

/// Whether a point is in a frame or on its edge.
pub(super) fn contains([left, top, width, height]: [f64; 4], x: f64, y: f64) -> bool {
    (left..=left + width).contains(&x) && (top..=top + height).contains(&y)
}

fn both(slot: Symbol, pixels: f64) -> (Symbol, Given) {
    (slot, Given::Both(number(pixels)))
}

impl Item {
    pub fn values(&self) -> [Value; 2] {
        [self.color, self.action]
    }

    /// The order in which a window's items become features when it is installed.
    pub fn compare(&self, other: &Self) -> Ordering {
        let kinds = if self.shape.stem() == other.shape.stem() { None } else { self.shape.partial_cmp(&other.shape) };
        self.frame[..2].partial_cmp(&other.frame[..2]).unwrap_or(Ordering::Equal).then(kinds.unwrap_or(Ordering::Equal))
    }

    /// The features that the current mind sees it as, in a window with this frame.
    pub fn describe(&self, session: &mut Session, window: [f64; 4]) -> Result<Descriptions> {
        let [left, top, width, height] = self.frame;
        let (left, top) = (window[0] + left, window[1] + top);
        let (x, y) = (left + half(width), top + half(height));
        let axes = vision::default_axes(session);
        let outline = [both(axes[0], x), both(axes[1], y), both(WIDTH, width), both(HEIGHT, height)];
        let mut features = Descriptions::new();
        match self.shape {
            Shape::Text { font_size } => {
                let font = Font::sized(font_size);
                self.set_text(session, font, self.color, top + half(font.line_height), |_| left + 1.0, &mut features);
            }
            Shape::Button => {
                let (font, breaks) =
                    (Font::sized(Font::USUAL_SIZE), session.symbols.str(self.text).matches('\n').count());
                let first = window[1] + (y - window[1] - font.line_height * breaks as f64 / 2.0).round_ties_even();
                self.set_text(session, font, BLACK.into(), first, |length| x - half(length), &mut features);
                let label = Given::Apart(OVAL.into(), (!features.is_empty()).then_some(self.text).into());
                let face = [(VALUE, label), (COLOR, Given::Both(self.color))];
                features.insert(0, Description::of(OVAL, axes, outline.into_iter().chain(face)));
            }
            Shape::Image { .. } => {
                define_image(session)?;
                let label = (VALUE, Given::Apart(IMAGE.into(), self.text.into()));
                features.push(Description::of(IMAGE, axes, [label].into_iter().chain(outline)));
            }
            Shape::Line => features.push(self.describe_line(axes, window)),
        }
        Ok(features)
    }

    /// Adds a feature for each word. `start` gives the left end of a line from its length.
    fn set_text(
        &self,
        session: &mut Session,
        font: Font,
        color: Value,
        first_y: f64,
        start: impl Fn(f64) -> f64,
        features: &mut Descriptions,
    ) {
        let (text, axes) = (session.symbols.str(self.text).to_owned(), vision::default_axes(session));
        let length = |text: &str| text.chars().count() as f64 * font.advance;
        for (row, line) in text.split('\n').enumerate() {
            let (left, y) = (start(length(line)), first_y + row as f64 * font.line_height);
            for (column, word) in words(line, vision::word_characters(session)) {
                let value = if word.len() == text.len() { self.text } else { session.symbols.text(word) };
                let entries = [
                    both(axes[1], y),
                    both(HEIGHT, font.height),
                    (VALUE, Given::Apart(TEXT.into(), value.into())),
                    both(WIDTH, length(word)),
                    both(axes[0], left + column as f64 * font.advance + half(length(word))),
                    (COLOR, Given::Both(color)),
                ];
                features.push(Description::of(TEXT, axes, entries));
            }
        }
    }

    fn describe_line(&self, axes: [Symbol; 3], [left, top, ..]: [f64; 4]) -> Description {
        let [x1, y1, x2, y2] = self.frame;
        let direction = f64::from(libm::atan2(y2 - y1, x2 - x1) as f32).to_degrees().round_ties_even();
        let from_vertical = 90.0 - (-direction).rem_euclid(180.0);
        let end = |slot, pixels| (slot, Given::Apart(Value::Nil, number(pixels)));
        let entries = [
            (COLOR, Given::Both(self.color)),
            both(VALUE, from_vertical),
            both(axes[0], left + ((x1 + x2) / 2.0).floor()),
            // ACT-R adds the window's left edge here, not its top, and models' searches depend on that.
            both(axes[1], left + ((y1 + y2) / 2.0).floor()),
            both(WIDTH, (x1 - x2).abs()),
            both(HEIGHT, (y1 - y2).abs()),
            end(END1_X, left + x1),
            end(END1_Y, top + y1),
            end(END2_X, left + x2),
            end(END2_Y, top + y2),
        ];
        Description::of(LINE, axes, entries)
    }

    /// Calls its action for a click at a point of the window. An image's action that has no arguments of its own
    /// is given the image's text and the point within it.
    pub fn click(&self, session: &mut Session, x: f64, y: f64) -> Result {
        let (action, arguments) = match session.lisp.uncons(self.action) {
            Some((action, arguments)) => (action, session.lisp.items(arguments).collect()),
            None if self.shape == Shape::Button => (self.action, Vec::new()),
            None => {
                let point = session.lisp.list([x - self.frame[0], y - self.frame[1]].map(number));
                (self.action, vec![self.text.into(), point])
            }
        };
        if session.is_hook(action) {
            return session.call_as_monitor(action, &arguments);
        }
        let message = format!("{} was clicked, but has no action", session.shown(self.text));
        session.complain("window::action", message, "give it an `:action` that names a function or a command");
        Ok(())
    }
}

/// Defines the type and the chunk `image`, which a model has only once it has seen one.
fn define_image(session: &mut Session) -> Result {
    if session.chunk_named(IMAGE).is_none() {
        session.create_chunk(IMAGE, [(crate::core::sym::NAME, IMAGE.into())]);
    }
    if session.mind.types.get(IMAGE).is_none() {
        session.eval(IMAGE_TYPE)?;
    }
    Ok(())
}
