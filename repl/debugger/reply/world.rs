//! A scenario's agents and map, and a file's models.

use serde::Serialize;

use super::mind::Contents;

/// One of a file's models.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Model {
    /// Its name.
    pub name: String,
    /// Whether commands are about it.
    pub is_current: bool,
}

/// An agent.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agent {
    /// Its name.
    pub name: String,
    /// The character that stands for it on the map.
    pub mark: char,
    /// Whether it is the one that is followed.
    pub is_followed: bool,
    /// Its side.
    pub side: String,
    /// Where it is, in metres.
    pub position: [f32; 2],
    /// How it moves, or `down`.
    pub state: String,
    /// The production that it fired last.
    pub last_fired: Option<String>,
    /// What its goal buffer holds.
    pub goal: Option<Contents>,
}

/// A result of a trial.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metric {
    /// Its name.
    pub name: String,
    /// Its value, if it has one.
    pub value: Option<f64>,
}

/// The map as a grid of characters, north up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MapView {
    /// The least and the greatest corner, in metres.
    pub bounds: [[f32; 2]; 2],
    /// The ground: `#` is solid, `=` cover, `+` a closed door and `/` an open one.
    pub rows: Vec<String>,
    /// The agents.
    pub markers: Vec<Marker>,
}

/// An agent on the map.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marker {
    /// The character that stands for it.
    pub mark: char,
    /// What that stands for: the agent, or in a crowd its side.
    pub label: String,
    /// The number of its side.
    pub side: usize,
    /// Whether it has not fallen.
    pub is_up: bool,
    /// Whether it is the one that is followed.
    pub is_followed: bool,
    /// Its row, from 0.
    pub row: usize,
    /// Its column, from 0.
    pub column: usize,
}
