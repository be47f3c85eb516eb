//! Where a model's attention, eye, hands and cursor are.

use serde::Serialize;

use crate::lisp::Session;
use crate::modules::{motor, vision};

/// Points of the display are in pixels, and those of the keyboard in keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Body {
    focus: Option<[f64; 2]>,
    eye: Option<[f64; 2]>,
    cursor: Option<[f64; 2]>,
    /// The tips of each hand's fingers, from the left hand's index finger to the right hand's thumb.
    fingers: [[f32; 2]; 10],
    /// The features that count as attended, each with the time until which it does.
    attended: Vec<(String, f64)>,
}

impl Body {
    pub fn of(session: &Session) -> Self {
        Self {
            focus: vision::scene::focus(session),
            eye: None,
            cursor: motor::scene::cursor(session),
            fingers: motor::scene::fingertips(session),
            attended: vision::scene::attended(session),
        }
    }
}
