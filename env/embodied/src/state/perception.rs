//! What vision, hearing and `space` remember of their requests.

use mindfield_runtime::Symbol;
use mindfield_runtime::event::EventId;
use mindfield_world::Vec2;

#[derive(Clone, Debug, Default)]
pub(crate) struct VisionState {
    pub shifting: bool,
    pub failed: bool,
    pub search_failed: bool,
    /// The agent that attention follows.
    pub tracked: Option<usize>,
    /// When the location that lies unasked in the buffer was put there, and whether it is a friend's.
    pub announcement: Option<(u64, bool)>,
}

/// A sound that can still be found.
#[derive(Clone, Debug)]
pub(crate) struct HeldSound {
    pub name: Symbol,
    pub kind: Symbol,
    pub source: usize,
    pub friend: bool,
    pub point: Vec2,
    pub loudness: f32,
    pub onset: u64,
    pub latest: u64,
    pub attended: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HearingState {
    pub sounds: Vec<HeldSound>,
    pub named: u32,
    pub recoding: bool,
    pub failed: bool,
    pub search_failed: bool,
    /// The sound that was last announced.
    pub announced: Option<Symbol>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SpaceState {
    /// The events that will end the request in progress.
    pub pending: Option<[EventId; 2]>,
    pub failed: bool,
    /// What searches have found since the last `:fresh t`, each with its kind.
    pub attended: Vec<(Symbol, Symbol)>,
}
