//! What the debugger says, as plain data that can be serialised.
//!
//! Names and values are spelled as a model file would have them. A field called `explanation` or `line` holds the
//! runtime's own words, which `whynot` and the trace also print.

mod answer;
mod event;
mod mind;
mod run;
mod world;

pub use answer::{CommandSummary, Message, Reply, SavedFile, Topic};
pub use event::{Event, Time};
pub use mind::{
    Activation, Activity, Blend, Buffer, BufferChange, Candidate, Chunk, ChunkVerdict, ConflictSet, Contender,
    Contents, Edit, FailedTest, Listing, NearestChunk, Production, ProductionMatch, Queue, Retrieval, Slot,
    WaitingEvent, Why,
};
pub use run::{Cause, Firing, Point, Position, Stop, StopReason, Watched};
pub use world::{Agent, MapView, Marker, Metric, Model};
