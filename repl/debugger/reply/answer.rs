//! A command's reply, and the messages that come ahead of it.

use mindfield_grammar::Diagnostic;
use serde::{Serialize, Serializer};

use super::event::{Event, Time};
use super::mind::{Buffer, Chunk, ConflictSet, Listing, Production, ProductionMatch, Queue, Retrieval, Why};
use super::run::{Point, Position, Stop, Watched};
use super::world::{Agent, MapView, Metric, Model};

/// What a command comes to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "reply", content = "data", rename_all = "snake_case")]
pub enum Reply {
    /// There was nothing to do.
    Nothing,
    /// The person wants to leave.
    Quit,
    /// The run stands here.
    Stopped(Stop),
    /// `next` has run its events.
    EventsRun(Position),
    /// A Lisp form has ended.
    Values {
        /// Its values, as Lisp prints them.
        values: Vec<String>,
        /// Whether it was a command without parentheses, which has printed its answer.
        has_printed: bool,
        /// Whether it redefined the selected production, whose old form will fire once more.
        replaced_selected: bool,
    },
    /// A breakpoint or a watch has been set.
    PointSet(Point),
    /// The breakpoints and watches.
    Points(Vec<Point>),
    /// These have been removed.
    PointsRemoved(Vec<Point>),
    /// Some buffers.
    Buffers(Vec<Buffer>),
    /// Some chunks.
    Chunks(Listing<Chunk>),
    /// Some productions.
    Productions(Vec<Production>),
    /// The events to come.
    Queue(Queue),
    /// The productions that match.
    Conflict(ConflictSet),
    /// Whether some productions match.
    Matches(Vec<ProductionMatch>),
    /// Why the model has stopped.
    Why(Box<Why>),
    /// The last retrieval, if there has been one.
    Retrieval(Option<Retrieval>),
    /// A file's models.
    Models(Vec<Model>),
    /// This model has been made current.
    ModelChosen(String),
    /// A scenario's agents.
    Agents {
        /// They.
        agents: Listing<Agent>,
        /// The trial's results, once it is over.
        metrics: Option<Vec<Metric>>,
    },
    /// This agent is followed from now on, or else everyone.
    Following(Option<String>),
    /// What the predictor believes, in its own words.
    Hypotheses(String),
    /// The map.
    Map(MapView),
    /// An order has been given to this many agents.
    Ordered(usize),
    /// This file has been written.
    Written(String),
    /// The live page is at this address.
    Viewing(String),
    /// The run has been saved.
    Saved {
        /// Where.
        path: String,
        /// The files whose text it holds.
        files: Vec<SavedFile>,
        /// The files that it read and cannot hold, since only their whole paths would find them.
        left_out: Vec<String>,
        /// How many typed commands it holds.
        commands: usize,
    },
    /// The debugger's commands.
    Commands(Vec<CommandSummary>),
    /// All that a name stands for.
    Help(Vec<Topic>),
}

/// A file inside a saved run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SavedFile {
    /// The names under which the run finds it.
    pub names: Vec<String>,
    /// The size of its text.
    pub bytes: usize,
}

/// A command in the list that `help` gives.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CommandSummary {
    /// How it is written.
    pub usage: String,
    /// What it does, in a sentence.
    pub summary: String,
}

/// One thing that `help` knows under a name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Topic {
    /// A command of the debugger or of ACT-R.
    Command {
        /// How it is written.
        usage: String,
        /// What it does.
        help: String,
    },
    /// A parameter.
    Parameter {
        /// Its name.
        name: String,
        /// What it means.
        help: String,
        /// The values that it takes, in words.
        takes: String,
        /// Its default.
        default: String,
        /// Its value in the current model, if there is one.
        value: Option<String>,
    },
    /// An operator of Common Lisp.
    Operator {
        /// How it is written.
        usage: String,
    },
    /// A module's commands or parameters.
    Module {
        /// Its name.
        module: String,
        /// Theirs.
        names: Vec<String>,
    },
}

/// Something that happens while a command is at work.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "message", content = "data", rename_all = "snake_case")]
pub enum Message {
    /// The model has printed this: its trace, or Lisp's output.
    Output(String),
    /// A warning from the model, its files or the debugger.
    Warning(#[serde(serialize_with = "diagnostic")] Diagnostic),
    /// This many warnings have been given, and the command gives no more.
    TooManyWarnings(usize),
    /// A warning from a scenario's run.
    TrialWarning(String),
    /// An event is about to run that the model's own trace does not show.
    Event {
        /// Whose it is, in a scenario.
        agent: Option<String>,
        /// The event.
        event: Event,
    },
    /// A watched buffer has changed.
    Watch {
        /// Whose it is, in a scenario.
        agent: Option<String>,
        /// When.
        time: Time,
        /// Its name.
        buffer: String,
        /// What has been seen.
        seen: Watched,
    },
    /// The command that begins like this is carried out again, at the point where it was typed.
    Repeated(String),
    /// A form that was typed earlier has ended with these values.
    Values(Vec<String>),
    /// A change in the past has replaced this many later commands.
    Replaced(usize),
    /// The run with this title has been opened.
    Opened(String),
    /// The run with this title has been read again.
    Reloaded(String),
}

fn diagnostic<S: Serializer>(fault: &Diagnostic, out: S) -> Result<S::Ok, S::Error> {
    let (severity, place) = (format!("{:?}", fault.severity).to_lowercase(), fault.place());
    let fields = serde_json::json!({
        "severity": severity, "code": fault.code, "message": fault.message, "help": fault.help,
        "file": place.map(|it| it.0), "line": place.map(|it| it.1), "column": place.map(|it| it.2),
    });
    fields.serialize(out)
}
