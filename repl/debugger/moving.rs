//! The commands that move through a run, and what is said when they stop.

use mindfield_runtime::{Millis, time};
use mindfield_scenario::Files;

use super::gate::{Gate, Goal, Halt, Show};
use super::points::Lookout;
use super::timeline::{Action, Timeline};
use super::{Debugger, advance, misuse};
use crate::output::Outcome;

/// How far a command goes that has no time limit of its own: an hour of the model's time.
const HORIZON: Millis = 3_600_000;
const MOST_SECONDS: f64 = 1e9;

pub(super) fn seconds(word: &str) -> Outcome<Millis> {
    let seconds = word.trim_end_matches('s').parse().ok().filter(|seconds| (0.0..=MOST_SECONDS).contains(seconds));
    let help = "give seconds from 0 to a billion, such as `1.5`";
    seconds
        .map(|seconds: f64| (seconds * 1e3).round() as Millis)
        .ok_or_else(|| misuse(format!("`{word}` is not a time"), help))
}

fn count(words: &[&str]) -> Outcome<u64> {
    let parse = |word: &&str| {
        word.parse::<u32>().map_err(|_| misuse(format!("`{word}` is not a count"), "give a whole number, such as `3`"))
    };
    words.first().map_or(Ok(1), parse).map(u64::from)
}

impl Debugger {
    /// Goes forward aloud. True if it got where it was bound; otherwise it has said why not.
    pub(super) fn go(&mut self, goal: Goal, show: Show) -> Outcome<bool> {
        let mut gate = Gate::quiet(goal);
        gate.show = show;
        self.pass(gate)
    }

    fn pass(&mut self, mut gate: Gate) -> Outcome<bool> {
        let now = &self.timeline.now;
        (gate.aloud, gate.traced) = (true, self.chosen);
        gate.lookout = Lookout::new(&self.points, &now.subject);
        if matches!(gate.goal, Goal::Firings { .. } | Goal::Events { .. } | Goal::Step(u64::MAX)) {
            gate.horizon = now.elapsed() + HORIZON;
        }
        let halt = self.timeline.advance(&mut gate)?;
        if let (Halt::Point(_), Some(agent), Ok(world)) = (&halt, gate.lookout.culprit, self.world())
            && self.chosen != Some(agent)
        {
            self.link.announce(&format!("Now following {}.", world.agents()[agent].name()));
            self.chosen = Some(agent);
        }
        self.settle(halt)
    }

    /// Says why a movement stopped short, if it did.
    fn settle(&mut self, halt: Halt) -> Outcome<bool> {
        let warnings = self.world().map(|world| world.outcome().warnings).unwrap_or_default();
        warnings.iter().skip(self.warned).for_each(|warning| self.link.say(&format!("warning: {warning}")));
        self.warned = warnings.len();
        let reason = match halt {
            Halt::Reached => return Ok(true),
            Halt::Fault(fault) => return Err(fault),
            Halt::Point(reason) => reason,
            Halt::Interrupted => "Interrupted.".to_owned(),
            Halt::Idle if self.world().is_ok() => "The trial is over; `agents` shows how it ended.".to_owned(),
            Halt::Idle => "Nothing is left to do; `why` says why.".to_owned(),
            Halt::Break => "The model asked for a break.".to_owned(),
            Halt::Horizon => {
                "That is an hour of the model's time; give `run` a number of seconds to go further.".to_owned()
            }
        };
        self.link.say(&self.link.paint("1;33", &reason));
        self.say_where();
        Ok(false)
    }

    fn arrive(&mut self, halt: Halt) -> Outcome {
        if self.settle(halt)? {
            self.say_where();
        }
        Ok(())
    }

    pub(super) fn say_where(&self) {
        let (now, world) = (&self.timeline.now, self.world().ok());
        let tally = now.progress.tally(self.chosen);
        let mut line = format!("At {}", time::show(now.time()));
        match tally.last.filter(|last| last.0 < now.subject.count()) {
            Some((agent, rule, _)) => {
                let by = world.map(|world| format!(" by {}", world.agents()[agent].name())).unwrap_or_default();
                line += &format!(", after firing {} ({}{by}).", tally.firings, now.subject.session(agent).shown(rule));
            }
            None => line += ", before the first firing.",
        }
        if let Some(pending) = &now.progress.pending {
            let form = self.timeline.journal[pending.id.0].action.text().unwrap_or_else(|| self.origin.title());
            line += &format!(" `run` goes on with {form}.");
        }
        self.link.announce(&line);
    }
}

pub(super) fn run(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let now = &debugger.timeline.now;
    let goal = match words.first() {
        Some(word) => Goal::Time(now.elapsed() + seconds(word)?),
        None if now.progress.pending.is_some() => Goal::Return,
        None => Goal::Step(u64::MAX),
    };
    if debugger.go(goal, Show::Nothing)? {
        debugger.say_where();
    }
    Ok(())
}

pub(super) fn step(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let who = debugger.chosen;
    let count = debugger.timeline.now.progress.tally(who).firings + count(words)?;
    // Having undone these firings with `back`, it returns to the very place that it left.
    let departure = debugger.timeline.departure(who, count);
    let mut gate = Gate::quiet(departure.map_or(Goal::Firings { who, count }, |(step, _)| Goal::Step(step)));
    (gate.show, gate.last_firing) = (Show::Firings, Some((who, count)));
    if debugger.pass(gate)? {
        departure.inspect(|&(step, clock)| debugger.timeline.note_return(step, clock));
        debugger.say_where();
    }
    Ok(())
}

pub(super) fn next(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let who = debugger.chosen;
    let count = debugger.timeline.now.progress.tally(who).events + count(words)?;
    debugger.go(Goal::Events { who, count }, Show::Events).map(drop)
}

pub(super) fn back(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let halt = debugger.timeline.back(debugger.chosen, count(words)?)?;
    debugger.arrive(if halt == Halt::Idle { Halt::Reached } else { halt })
}

pub(super) fn go_to(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let halt = debugger.timeline.go_to(seconds(words[0])?)?;
    debugger.arrive(halt)
}

pub(super) fn position(debugger: &mut Debugger, _: &[&str]) -> Outcome {
    debugger.arrive(Halt::Reached)
}

/// Reads the files again, and takes the new model quietly to where the old one stood.
pub(super) fn reload(debugger: &mut Debugger, _: &[&str]) -> Outcome {
    if debugger.origin.name.is_none() {
        return Err(misuse("no file has been opened", "open one with `open FILE`"));
    }
    let (origin, mut fresh) = debugger.origin.clone().begin(Files::default(), &debugger.link)?;
    if origin.is_model_file() {
        fresh.plan(Action::Load);
        if let Halt::Fault(fault) = fresh.advance(&mut Gate::quiet(Goal::Step(1)))? {
            return Err(fault);
        }
    }
    let old = std::mem::replace(&mut debugger.timeline, fresh);
    debugger.chosen = debugger.chosen.filter(|&agent| agent < debugger.timeline.now.subject.count());
    debugger.link.announce(&format!("Reloaded {}.", origin.title()));
    debugger.origin = origin;
    let halt = retrace(&old, &mut debugger.timeline)?;
    debugger.arrive(if matches!(halt, Halt::Idle | Halt::Horizon) { Halt::Reached } else { halt })
}

/// Repeats what was typed, each after as many firings as before, or in a world at the same time.
fn retrace(old: &Timeline, new: &mut Timeline) -> Outcome<Halt> {
    let is_world = new.now.subject.world().is_some();
    let catch_up = |new: &mut Timeline, count: u64, elapsed: Millis| {
        let mut gate = Gate::quiet(if is_world { Goal::Time(elapsed) } else { Goal::Firings { who: None, count } });
        gate.horizon = elapsed.saturating_add(HORIZON);
        new.advance(&mut gate)
    };
    for entry in &old.journal[..old.now.progress.applied] {
        // The file now says what the productions are.
        let is_typed = match &entry.action {
            Action::Load | Action::Abandon => false,
            Action::Lisp { agent, text, .. } => {
                let head = text.trim_start_matches('(').split_whitespace().next().unwrap_or_default().to_lowercase();
                *agent < new.now.subject.count() && !["p", "define-p", "reload"].contains(&&*head)
            }
            Action::Choose { .. } | Action::Order { .. } => true,
        };
        if !is_typed {
            continue;
        }
        if let halt @ (Halt::Interrupted | Halt::Fault(_)) = catch_up(new, entry.firings, entry.elapsed)? {
            return Ok(halt);
        }
        let displaces = match &entry.action {
            Action::Lisp { text, .. } if new.now.progress.pending.is_some() => {
                advance::takes_over(new.now.subject.session(0), text, &new.link)
            }
            _ => Ok(false),
        };
        for action in displaces?.then_some(Action::Abandon).into_iter().chain([entry.action.clone()]) {
            new.plan(action);
            // A form that fails now is passed over, as it would be at the prompt.
            new.advance(&mut Gate::quiet(Goal::Step(new.step() + 1)))?;
        }
    }
    catch_up(new, old.now.progress.tally(None).firings, old.now.elapsed())
}
