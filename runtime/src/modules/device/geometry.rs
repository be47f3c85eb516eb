//! Between pixels on the display and degrees at the eye.

use super::{PIXELS_PER_INCH, VIEWING_DISTANCE};
use crate::lisp::Session;

fn exact_distance(session: &Session) -> f32 {
    session.float_parameter(VIEWING_DISTANCE) * session.float_parameter(PIXELS_PER_INCH)
}

/// How far the display is from the eye, in pixels.
pub fn viewing_distance(session: &Session) -> i64 {
    exact_distance(session).round_ties_even() as i64
}

/// The degrees that `pixels` subtend, `2 · atan(pixels / 2 / distance)`. The distance, in pixels, defaults to
/// the display's. As in ACT-R, the angle is a single float until it is turned into degrees.
pub fn pixels_to_angle(session: &Session, pixels: f64, distance: Option<f64>) -> f64 {
    let distance = distance.unwrap_or_else(|| exact_distance(session).into());
    f64::from(2.0 * libm::atan2(pixels / 2.0, distance) as f32).to_degrees()
}

/// The inverse of [`pixels_to_angle`], in whole pixels.
pub fn angle_to_pixels(session: &Session, degrees: f64, distance: Option<f64>) -> i64 {
    let distance = distance.unwrap_or_else(|| exact_distance(session).into());
    (2.0 * distance * libm::tan((degrees / 2.0).to_radians())).round_ties_even() as i64
}
