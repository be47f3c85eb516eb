//! The commands that move through a run.

use super::words::{count, seconds};
use crate::debugger::fault::Result;
use crate::debugger::history::{Destination, Halt, Show, StopConditions};
use crate::debugger::reply::Reply;
use crate::debugger::state::Debugger;

pub(super) fn run(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let now = &debugger.timeline.now;
    let destination = match words.first() {
        Some(word) => Destination::Time(now.elapsed() + seconds(word)?),
        None if now.progress.pending.is_some() => Destination::Return,
        None => Destination::Step(u64::MAX),
    };
    debugger.go(&mut StopConditions::quiet(destination)).map(Reply::Stopped)
}

pub(super) fn go_on(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    match debugger.timeline.is_script() && words.is_empty() {
        true => debugger.go(&mut StopConditions::quiet(Destination::Return)).map(Reply::Stopped),
        false => run(debugger, words),
    }
}

pub(super) fn step(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let who = debugger.followed;
    let count = debugger.timeline.now.progress.counts(who).firings + count(words)?;
    // Having undone these firings with `back`, it returns to the very place that it left.
    let departure = debugger.timeline.departure(who, count);
    let destination = departure.map_or(Destination::Firings { who, count }, |(step, _)| Destination::Step(step));
    let mut conditions = StopConditions::quiet(destination);
    (conditions.show, conditions.last_firing) = (Show::Firings, Some((who, count)));
    let mut stop = debugger.go(&mut conditions)?;
    if let Some((step, clock)) = departure.filter(|_| stop.reason.is_none()) {
        debugger.timeline.note_return(step, clock);
        stop.position = debugger.position();
    }
    Ok(Reply::Stopped(stop))
}

pub(super) fn next(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let who = debugger.followed;
    let count = debugger.timeline.now.progress.counts(who).events + count(words)?;
    let mut conditions = StopConditions::quiet(Destination::Events { who, count });
    conditions.show = Show::Events;
    let stop = debugger.go(&mut conditions)?;
    Ok(if stop.reason.is_some() { Reply::Stopped(stop) } else { Reply::EventsRun(stop.position) })
}

pub(super) fn back(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let halt = debugger.timeline.back(debugger.followed, count(words)?)?;
    debugger.stop(if halt == Halt::Idle { Halt::Reached } else { halt }).map(Reply::Stopped)
}

pub(super) fn go_to(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let time = seconds(words[0])?;
    let halt = debugger.timeline.go_to(time)?;
    if halt == Halt::Script {
        debugger.unfinished =
            Some(StopConditions::quiet(Destination::Time(debugger.timeline.now.progress.past + time)));
    }
    debugger.stop(halt).map(Reply::Stopped)
}

pub(super) fn position(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    debugger.stop(Halt::Reached).map(Reply::Stopped)
}
