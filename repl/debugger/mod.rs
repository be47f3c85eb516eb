//! The debugger: a model or a scenario under a prompt that explains and rewinds.
//!
//! A `timeline` keeps a journal of what was typed and a bounded set of earlier clones. Going back restores a clone
//! and replays quietly. Going forward (`advance`) asks a `gate` ahead of every event. A Lisp form that runs the
//! model waits as a `task` meanwhile. The short commands are one table, in `commands`.
//!
//! ```
//! use mindfield::debugger::{Debugger, Link, Options};
//!
//! let link = std::sync::Arc::new(Link::keeping());
//! let mut debugger = Debugger::open(Some("hallway"), Options::default(), link.clone())?;
//! for line in ["step 5", "back 2"] {
//!     debugger.execute(line)?;
//! }
//! assert_eq!(debugger.firings(), 3);
//! # Ok::<(), mindfield_grammar::Diagnostic>(())
//! ```

mod advance;
mod commands;
mod completion;
mod conflict;
mod gate;
mod link;
mod looking;
mod moment;
mod moving;
mod orders;
mod origin;
mod points;
pub mod prompt;
mod saving;
mod task;
mod timeline;
mod why;
mod world;

use std::sync::Arc;

pub use link::Link;
use mindfield_grammar::{Diagnostic, did_you_mean};
use mindfield_runtime::{MindId, Session};
use mindfield_scenario::{Simulation, symbol_of};
pub use origin::Options;
pub use timeline::MOST_CHECKPOINTS;

use self::gate::Goal;
use self::origin::Origin;
use self::timeline::{Action, Timeline};
use crate::output::Outcome;

/// The commands that change nothing, unless an argument does. They are kept out of the history.
const QUERIES: &str = "all-productions buffer-chunk buffer-read buffer-slot-value buffer-status buffers current-model dm \
    get-time mp-models mp-show-queue mp-show-waiting mp-time mp-time-ms pmatches pp pprint-chunks print-audicon \
    print-dm-finsts print-visicon sdm simulate-retrieval-request whynot whynot-dm";

/// A model or a scenario that is being debugged.
pub struct Debugger {
    origin: Origin,
    timeline: Timeline,
    link: Arc<Link>,
    points: Vec<points::Point>,
    /// In a scenario, the agent that has been chosen.
    chosen: Option<usize>,
    /// How many of a scenario's warnings have been shown.
    warned: usize,
    finished: bool,
}

/// A mistake in what was typed.
fn misuse(message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("repl::usage", message).with_help(help)
}

impl Debugger {
    /// Opens a model file, a scenario, a saved run or nothing. A model file is loaded by [`Debugger::start`].
    pub fn open(name: Option<&str>, options: Options, link: Arc<Link>) -> Outcome<Self> {
        let (origin, timeline) = match name.filter(|name| saving::is_saved_run(name)) {
            Some(path) => saving::read(path, &link)?,
            None => Origin::open(name, options, &link)?,
        };
        Ok(Self { origin, timeline, link, points: Vec::new(), chosen: None, warned: 0, finished: false })
    }

    /// Loads the model file, which may run it. After a fault the debugger can still be used, and `reload` tries again.
    pub fn start(&mut self) -> Outcome {
        if self.timeline.step() == 0 && self.origin.is_model_file() {
            self.timeline.plan(Action::Load);
            self.go(Goal::Return, gate::Show::Nothing)?;
        }
        if self.timeline.now.progress.pending.is_none() && self.timeline.now.progress.tally(None).events > 0 {
            self.say_where();
        }
        Ok(())
    }

    /// Carries out one short command, or any Lisp.
    pub fn execute(&mut self, input: &str) -> Outcome {
        self.link.begin_command();
        let input = input.trim();
        if input.is_empty() {
            return Ok(());
        }
        if !input.starts_with(char::is_alphabetic) && input != "?" {
            return self.lisp(input, false);
        }
        let words = split(input);
        let name = words[0].to_lowercase();
        if let Some(short) = commands::find(&name) {
            return short.call(self, &words[1..]);
        }
        let session = self.session()?;
        match () {
            () if session.registry().commands.contains_key(&*name) => self.lisp(&format!("({input}\n)"), true),
            () if session.lisp.variable(symbol_of(&name)).is_some() || ["t", "nil"].contains(&&*name) => {
                self.lisp(input, false)
            }
            () => {
                let known =
                    commands::SHORT.iter().map(|short| short.name).chain(session.registry().commands.keys().copied());
                let help = did_you_mean(&name, known, "`help` lists the commands; Lisp goes in parentheses");
                Err(misuse(format!("there is no command `{name}`"), help))
            }
        }
    }

    /// Whether `quit` has been given.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// How many productions have fired.
    pub fn firings(&self) -> u64 {
        self.timeline.now.progress.tally(None).firings
    }

    /// How many earlier moments are being kept.
    pub fn checkpoints(&self) -> usize {
        self.timeline.checkpoint_count()
    }

    /// The session of the model, or of the chosen agent, or else of the first.
    pub fn session(&self) -> Outcome<&Session> {
        let subject = &self.timeline.now.subject;
        let agent = Some(self.chosen.unwrap_or(0)).filter(|&agent| agent < subject.count());
        agent
            .map(|agent| subject.session(agent))
            .ok_or_else(|| misuse("there is no such agent now", "`agents` lists them"))
    }

    /// The scenario's simulation.
    pub fn world(&self) -> Outcome<&Simulation> {
        self.timeline
            .now
            .subject
            .world()
            .ok_or_else(|| misuse("this is for scenarios", "open one, as with `mindfield repl hallway`"))
    }

    /// A copy of the current mind's session, to try things on.
    fn mind(&self) -> Outcome<Session> {
        let mut copy = self.session()?.clone();
        copy.options.read_only = true;
        copy.console.set_host(Some(self.link.clone()));
        let models = copy.models().len();
        match (copy.mind.id, models) {
            (MindId::NONE, 0) => {
                Err(misuse("there is no model", "load one with `open FILE`, or mend its file and `reload`"))
            }
            (MindId::NONE, _) => {
                Err(misuse("there are several models", "choose one with `agent NAME`; `agents` lists them"))
            }
            _ => Ok(copy),
        }
    }

    fn lisp(&mut self, text: &str, bare: bool) -> Outcome {
        let inner = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).filter(|it| !it.contains(['(', '#']));
        let words = split(inner.unwrap_or_default());
        let head = words.first().map(|head| head.to_lowercase()).unwrap_or_default();
        if text.lines().all(|line| line.trim_start().starts_with(';')) {
            return Ok(());
        }
        if ["quit", "exit"].contains(&&*head) {
            self.finished = true;
            return Ok(());
        }
        if head == "run" && words.len() == 2 && self.world().is_ok() {
            return moving::run(self, &words[1..]);
        }
        if QUERIES.split(' ').any(|query| query == head) || !text.contains(['(', '#']) {
            let (mut copy, writes) = (self.session()?.clone(), self.link.writes());
            copy.options.read_only = true;
            let value = advance::evaluate(&mut copy, text, &self.link)?;
            if !(bare && self.link.writes() > writes) {
                advance::print_values(&copy, value, &self.link);
            }
            return Ok(());
        }
        // A form that cannot be read must not cost the future.
        mindfield_grammar::read(&mindfield_grammar::Source::new(advance::INPUT, text))?;
        let selected = |debugger: &Self| {
            let procedural = debugger.session().ok()?.module::<mindfield_runtime::modules::procedural::Procedural>();
            procedural.selected().filter(|&id| procedural.find(procedural.rule(id).name) != Some(id))
        };
        let was_replaced = selected(self).is_some();
        self.act(Action::Lisp { agent: self.chosen.unwrap_or(0), text: text.to_owned(), bare })?;
        if !was_replaced && selected(self).is_some() {
            self.link.say(
                "The old production has been selected, and will fire once more. `back 0` goes to before that choice.",
            );
        }
        Ok(())
    }

    /// Changes the run from here on.
    fn act(&mut self, action: Action) -> Outcome {
        let (is_waiting, mut dropped) = (self.timeline.now.progress.pending.is_some(), 0);
        if let Action::Lisp { text, .. } = &action
            && (is_waiting || self.world().is_ok())
            && advance::takes_over(self.session()?, text, &self.link)?
        {
            if !is_waiting {
                return Err(misuse(
                    "one agent cannot be run or reset by itself",
                    "use `run`, `step`, `back` or `goto 0`",
                ));
            }
            dropped = self.timeline.plan(Action::Abandon);
            self.go(Goal::Step(self.timeline.step() + 1), gate::Show::Nothing)?;
        }
        dropped += self.timeline.plan(action);
        if dropped > 0 {
            self.link.announce(&format!("This replaces what was typed after this point ({dropped} in all)."));
        }
        let is_edit = self.timeline.now.progress.pending.is_some();
        self.go(if is_edit { Goal::Step(self.timeline.step() + 1) } else { Goal::Return }, gate::Show::Nothing)
            .map(drop)
    }
}

/// The words of a short command. Double quotes keep spaces in one, and a `;` begins a comment.
fn split(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() && !rest.starts_with(';') {
        let quoted = rest.strip_prefix('"').and_then(|inner| inner.split_once('"'));
        let (word, after) = quoted.or_else(|| rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}
