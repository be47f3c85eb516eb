//! Where a run stands, and why it stopped there.

use serde::Serialize;

use super::event::Time;
use super::mind::Contents;

/// Where a run stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Position {
    /// The time that the trace would show.
    pub time: Time,
    /// How many productions have fired: the followed agent's, or everyone's.
    pub firings: u64,
    /// The last of them.
    pub last: Option<Firing>,
    /// The start of the Lisp form, or the name of the file, that `run` would go on with.
    pub form: Option<String>,
}

/// A production that has fired.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Firing {
    /// Its name.
    pub production: String,
    /// Whose it is, in a scenario.
    pub agent: Option<String>,
}

/// The end of a movement.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stop {
    /// Why it stopped short of where it was bound, if it did.
    pub reason: Option<StopReason>,
    /// The agent that is followed from now on, since it reached a breakpoint.
    pub now_following: Option<String>,
    /// Where it stopped.
    pub position: Position,
}

/// Why a movement stopped short.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum StopReason {
    /// It reached a breakpoint.
    Breakpoint {
        /// The breakpoint's number.
        number: usize,
        /// What happened.
        cause: Cause,
    },
    /// It was interrupted, as by Ctrl-C.
    Interrupted,
    /// A model has no event left.
    NothingToDo,
    /// A scenario has reached its end.
    TrialOver,
    /// The model asked for a break.
    ModelBreak,
    /// It went as far as a movement without a time of its own may.
    TimeLimit,
}

/// What a breakpoint stopped at.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// A time has come.
    Time {
        /// That time.
        time: Time,
    },
    /// A production is about to fire.
    Firing {
        /// Its name.
        production: String,
        /// When it will.
        time: Time,
    },
    /// A buffer has changed.
    Change {
        /// Its name.
        buffer: String,
        /// Who changed it, and how.
        explanation: String,
    },
    /// A retrieval has failed.
    RetrievalFailure,
}

/// A breakpoint or a watch.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The number that `unbreak` takes.
    pub number: usize,
    /// The command that would set it.
    pub command: String,
    /// Whether it is a breakpoint.
    pub stops: bool,
}

/// What a watch has seen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Watched {
    /// A whole buffer.
    Buffer {
        /// What it holds now.
        contents: Contents,
    },
    /// One slot.
    Slot {
        /// Its name.
        slot: String,
        /// What it holds now.
        value: String,
        /// What it held.
        before: String,
    },
}
