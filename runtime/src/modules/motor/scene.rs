//! Where the fingers and the cursor are, as plain data for a replay.

use super::Motor;
use super::hand::Finger;
use crate::lisp::Session;

/// The tips of the left hand's fingers and then of the right's, on the grid of keys.
pub fn fingertips(session: &Session) -> [[f32; 2]; 10] {
    std::array::from_fn(|at| session.module::<Motor>().hands[at / 5].pose.fingertip(Finger::ALL[at % 5]))
}

/// The first cursor that is installed, in pixels.
pub fn cursor(session: &Session) -> Option<[f64; 2]> {
    let [x, y, _] = session.module::<Motor>().cursors.iter().flatten().next()?.at;
    Some([x.number()?, y.number()?])
}

/// Each key's name, column and row. A wide key is there once for each column.
pub fn keyboard() -> Vec<(&'static str, u8, u8)> {
    let places = (0..7).flat_map(|row| (0..23).map(move |column| (column, row)));
    places.filter_map(|(x, y): (u8, u8)| Some((super::layout::key_at([x.into(), y.into()])?, x, y))).collect()
}
