//! Why a map could not be made, and why a body could not obey.

/// A fault in a map or in the plan for one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct MapError {
    /// The line of the file, counted from 1, if the fault lies on one.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
    /// The way out.
    pub help: String,
}

impl MapError {
    pub(crate) fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into(), help: help.into() }
    }

    pub(crate) fn on(mut self, line: usize) -> Self {
        self.line.get_or_insert(line);
        self
    }

    /// Refuses a value outside `low..=high`, and so NaN too.
    pub(crate) fn unless_within(name: &str, value: f32, low: f32, high: f32) -> Result<(), Self> {
        if (low..=high).contains(&value) {
            return Ok(());
        }
        Err(Self::new(format!("`{name}` cannot be {value}"), format!("give a value from {low} to {high}")))
    }
}

/// Why an order was not taken. The body carries on as before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refusal {
    /// The body is out of action.
    #[error("the body is out of action")]
    Dead,
    /// No way there is wide enough for the body.
    #[error("there is no route to that place")]
    NoRoute,
    /// The place is in a wall, or off the map.
    #[error("that place is in a wall or off the map")]
    InWall,
    /// A number was NaN or infinite, or a speed was negative.
    #[error("a position, heading or speed is not a usable number")]
    NotFinite,
    /// The body has no weapon.
    #[error("the body has no weapon")]
    Unarmed,
    /// The rounds or the grenades have run out.
    #[error("there is no ammunition left")]
    NoAmmunition,
    /// The last shot or throw is not over.
    #[error("the weapon is still busy")]
    Busy,
    /// The target or the door is too far away.
    #[error("that is out of range")]
    OutOfRange,
    /// The map has no such door.
    #[error("there is no such door")]
    NoDoor,
    /// A wall hides the target, or a body stands in the door.
    #[error("something is in the way")]
    Obstructed,
}
