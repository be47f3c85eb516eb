//! What one trial comes to.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::figure::Figure;

/// Metrics by name, in the scenario's order. One that does not apply to a trial has no value.
pub type Metrics = IndexMap<String, Option<f64>>;

/// What one trial came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The scenario's metrics; over several engagements, the mean of each.
    pub metrics: Metrics,
    /// The metrics of each engagement, where there were several.
    pub engagements: Vec<Metrics>,
    /// Who fell, where and when.
    pub losses: Vec<Loss>,
    /// What modules drew for the report.
    pub figures: Vec<Figure>,
    /// Movement, if it was asked for.
    pub tracks: Vec<Track>,
    /// What the minds warned of, each once, on one line.
    pub warnings: Vec<String>,
}

/// An agent's fall.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    /// The agent's name.
    pub agent: String,
    /// Its side's name.
    pub side: String,
    /// Seconds into the engagement.
    pub time: f64,
    /// Where it fell.
    pub at: [f32; 2],
}

/// One agent's movement in one engagement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// The agent's name, and after the first engagement that one's number.
    pub name: String,
    /// The group's `class`, or else its name. That of an agent that is driven from outside is `player`.
    pub class: String,
    /// Its samples, as (t, x, y).
    pub samples: Vec<[f32; 3]>,
}
