//! A mind as it stands: its buffers, memory, productions and events, and why it does what it does.

use serde::Serialize;

use super::event::{Event, Time};

/// The first items of a list that may be long.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listing<T> {
    /// Those that are listed.
    pub items: Vec<T>,
    /// How many more there are.
    pub more: usize,
}

impl<T> Listing<T> {
    /// Lists at most `max` of some things.
    pub(in crate::debugger) fn first<U>(all: &[U], max: usize, item: impl FnMut(&U) -> T) -> Self {
        Self { items: all.iter().take(max).map(item).collect(), more: all.len().saturating_sub(max) }
    }
}

/// A name with its value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slot {
    /// The name of a slot, or of a production's variable.
    pub name: String,
    /// Its value.
    pub value: String,
}

/// What a buffer holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "slots", rename_all = "snake_case")]
pub enum Contents {
    /// Nothing.
    Empty,
    /// Nothing, because a request has failed.
    Failure,
    /// A chunk with these slots.
    Chunk(Vec<Slot>),
}

/// A buffer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Buffer {
    /// Its name.
    pub name: String,
    /// What it holds.
    pub contents: Contents,
    /// Its last change.
    pub change: Option<BufferChange>,
    /// Whether its module is busy.
    pub busy: bool,
    /// What its module is doing, if it says.
    pub activity: Option<String>,
}

/// A change to a buffer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BufferChange {
    /// What was done.
    pub edit: Edit,
    /// When.
    pub time: Time,
    /// The production or module that did it, unless a command did.
    pub by: Option<String>,
}

/// A kind of change to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// A chunk was put in it.
    Set,
    /// Its chunk was modified.
    Modified,
    /// It was emptied.
    Cleared,
    /// It was marked as failed.
    Failed,
}

/// A chunk.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chunk {
    /// Its name.
    pub name: String,
    /// Its slots.
    pub slots: Vec<Slot>,
    /// Whether it is in declarative memory.
    pub in_memory: bool,
}

/// A production.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Production {
    /// Its name.
    pub name: String,
    /// The form that would define it.
    pub definition: String,
}

/// The events to come.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Queue {
    /// Those that have a time, in order.
    pub scheduled: Listing<Event>,
    /// Those that wait for another event.
    pub waiting: Listing<WaitingEvent>,
}

/// An event that has no time yet.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WaitingEvent {
    /// Its module.
    pub module: String,
    /// What the trace will say of it.
    pub details: String,
}

/// The productions that match.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConflictSet {
    /// They, the highest utility first.
    pub productions: Listing<Contender>,
    /// Whether the selection has been made already.
    pub is_decided: bool,
    /// Whether hooks take part in the choice. The chances leave them out.
    pub has_hooks: bool,
}

/// A production in the conflict set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contender {
    /// Its name.
    pub name: String,
    /// Its utility before noise.
    pub utility: f64,
    /// Its noise in this cycle, if a selection is made in it.
    pub noise: Option<f64>,
    /// The chance that it wins, from 0 to 1.
    pub chance: f64,
    /// Whether it has been, or will be, selected.
    pub wins: bool,
}

/// Whether a production matches.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ProductionMatch {
    /// Its name.
    pub name: String,
    /// The values of its variables, if it matches.
    pub bindings: Option<Vec<Slot>>,
    /// Its first failing test. A disabled production has neither this nor bindings.
    pub failed: Option<FailedTest>,
    /// All that in words, with the buffer's last change.
    pub explanation: String,
}

/// A test that keeps a production from matching.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FailedTest {
    /// The buffer that it looks at, unless it is Lisp.
    pub buffer: Option<String>,
    /// The slot or query, unless the buffer is empty.
    pub slot: Option<String>,
    /// The value that the slot is compared with.
    pub wanted: String,
    /// What the slot holds.
    pub found: String,
    /// Where the test is written, as `file:line`.
    pub place: Option<String>,
}

/// Why a model has stopped, or what it waits for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Why {
    /// The present time.
    pub time: Time,
    /// What the model is doing.
    pub activity: Activity,
    /// The productions that are disabled.
    pub disabled: Vec<String>,
    /// If none matches, those that come nearest.
    pub nearest_misses: Option<Vec<ProductionMatch>>,
    /// If none matches and the last retrieval has failed, that retrieval.
    pub failed_retrieval: Option<Retrieval>,
}

/// What a model is doing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "about", rename_all = "snake_case")]
pub enum Activity {
    /// Its agent has fallen.
    Fallen,
    /// This production has been selected, and will fire.
    Selected(String),
    /// This production matches, and a selection is due.
    Selecting(String),
    /// This production matches, but was not selected.
    PassedOver(String),
    /// None matches, and this event is coming.
    WaitingForEvent(Event),
    /// None matches, and only the world can change that.
    WaitingForWorld,
    /// None matches, and nothing can change that.
    Stopped,
}

/// A retrieval request, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Retrieval {
    /// When it started.
    pub time: Time,
    /// Its tests, each name with its modifier, as in `- colour`.
    pub request: Vec<Slot>,
    /// The threshold that applied.
    pub threshold: f32,
    /// The candidates, the best first.
    pub candidates: Listing<Candidate>,
    /// The chunk that is retrieved, if one is.
    pub retrieved: Option<String>,
    /// What became of the chunks that were asked about.
    pub verdicts: Vec<ChunkVerdict>,
    /// All that in words.
    pub explanation: String,
    /// For a request without candidates, what came nearest.
    pub nearest: Option<NearestChunk>,
}

/// A chunk that a request considered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// Its name.
    pub chunk: String,
    /// Its activation, under `:esc`.
    pub activation: Option<Activation>,
}

/// An activation and its parts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Activation {
    /// The sum of the others.
    pub total: f32,
    /// From the chunk's history of use.
    pub base_level: f32,
    /// From the chunks in buffers.
    pub spreading: f32,
    /// From partial matching.
    pub mismatch: f32,
    /// Transient and permanent noise together.
    pub noise: f32,
    /// From `:activation-offsets`.
    pub offset: f32,
}

/// What became of one chunk in a request.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChunkVerdict {
    /// Its name.
    pub chunk: String,
    /// What follows that name in a sentence.
    pub explanation: String,
}

/// Why a request had no candidate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum NearestChunk {
    /// It tests a slot that no chunk in memory has.
    UnknownSlot {
        /// That slot.
        slot: String,
        /// One with nearly the same name.
        similar: Option<String>,
    },
    /// This chunk fails the fewest tests.
    Chunk(ChunkVerdict),
}
