//! The commands that read and write files: `open`, `reload` and `save`.

use std::path::Path;

use mindfield_runtime::Millis;

use crate::debugger::fault::{Result, usage_error};
use crate::debugger::history::{Action, Destination, Halt, StopConditions, Timeline, takes_over};
use crate::debugger::origin::Options;
use crate::debugger::reply::{Message, Reply};
use crate::debugger::saved;
use crate::debugger::state::{Debugger, TIME_LIMIT};
use mindfield_study::output::{OutputFile, keep_apart};

pub(super) fn open(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    debugger.refuse_in_script("no other run can be opened")?;
    let mut opened = Debugger::open(Some(words[0]), Options::default(), debugger.timeline.link.clone())?;
    opened.view = debugger.view.take();
    std::mem::replace(debugger, opened).close_files()?;
    debugger.timeline.link.send(Message::Opened(debugger.origin.title()));
    debugger.start()
}

/// Claims a file that is not among those that the run has read, nor `also`.
pub(super) fn claim(debugger: &Debugger, path: &Path, also: Option<&str>) -> Result<OutputFile> {
    let file = OutputFile::claim(path)?;
    keep_apart(&[&Some(file.clone())], debugger.origin.inputs().into_iter().chain(also.map(Into::into)))?;
    Ok(file)
}

pub(super) fn save(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    debugger.refuse_in_script("the run cannot be saved")?;
    let (name, path) = (words[0], Path::new(words[0]));
    if path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) && !saved::is_saved_run(path) {
        let message = format!("`{name}` exists, and is not a saved run");
        return Err(usage_error(message, "give another name, such as `run.json`"));
    }
    let (file, history) = (claim(debugger, path, None)?, &debugger.timeline.files);
    if !file.is_stream() && history.carried.is_none() {
        history.inputs.reserve(path)?;
    }
    let (run, left_out) = saved::pack(&debugger.origin, &debugger.timeline)?;
    run.write(&file)?;
    Ok(Reply::Saved { path: name.to_owned(), files: run.listing(), left_out, commands: run.typed_commands() })
}

/// Reads the files again, or in a saved run those that it carries, and takes the new model quietly to where the old one stood.
pub(super) fn reload(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    debugger.refuse_in_script("the model cannot be reloaded")?;
    if debugger.origin.name.is_none() {
        return Err(usage_error("no file has been opened", "open one with `open FILE`"));
    }
    debugger.close_files()?;
    let (origin, old) = (debugger.origin.clone(), &debugger.timeline);
    let (origin, mut fresh) = match &old.files.carried {
        Some(carried) => {
            let periods = vec![carried.clone()];
            origin.begin_carried(&debugger.origin.starting_files(old), periods, &old.link)?
        }
        None => origin.begin(&old.link)?,
    };
    if origin.is_model_file() {
        fresh.plan(Action::Load);
        if let Halt::Fault(fault) = fresh.seek(1)? {
            return Err(fault);
        }
    }
    let old = std::mem::replace(&mut debugger.timeline, fresh);
    debugger.followed = debugger.followed.filter(|&agent| agent < debugger.timeline.now.target.count());
    old.link.send(Message::Reloaded(origin.title()));
    debugger.origin = origin;
    let halt = retrace(&old, &mut debugger.timeline)?;
    debugger.stop(if matches!(halt, Halt::Idle | Halt::TimeLimit) { Halt::Reached } else { halt }).map(Reply::Stopped)
}

/// Goes to a time in a world. A model goes to so many firings, and then as near to the time as it can without another.
/// With `is_over`, the form that it waits on may end there.
fn catch_up(new: &mut Timeline, count: u64, elapsed: Millis, is_over: bool) -> Result<Halt> {
    let advance = |new: &mut Timeline, destination, slack: Millis| {
        let mut conditions = StopConditions::quiet(destination);
        conditions.time_limit = elapsed.saturating_add(slack);
        new.advance(&mut conditions)
    };
    if new.now.target.world().is_some() {
        return advance(new, Destination::Time(elapsed), TIME_LIMIT);
    }
    let mut halt = advance(new, Destination::Firings { who: None, count }, TIME_LIMIT)?;
    let may_end = |new: &Timeline| is_over && new.now.progress.pending.is_some();
    if halt != Halt::Reached || new.now.elapsed() >= elapsed && !may_end(new) {
        return Ok(halt);
    }
    let (step, clock) = (new.step(), new.now.target.clock());
    let ahead = advance(new, Destination::Firings { who: None, count: count + 1 }, 0)?;
    let fires_sooner = new.now.progress.counts(None).firings > count && new.now.elapsed() <= elapsed;
    new.seek(step)?;
    new.now.wait_until(clock);
    if ahead == Halt::Interrupted {
        return Ok(ahead);
    }
    if !fires_sooner && new.now.elapsed() < elapsed {
        halt = advance(new, Destination::Time(elapsed), 0)?;
    }
    if !fires_sooner && halt == Halt::Reached && may_end(new) {
        halt = advance(new, Destination::Return, 0)?;
    }
    Ok(halt)
}

/// Repeats what was typed, each at the point where it was typed before.
fn retrace(old: &Timeline, new: &mut Timeline) -> Result<Halt> {
    for entry in &old.journal[..old.now.progress.applied] {
        // The file now says what the productions are.
        let is_typed = match &entry.action {
            Action::Load | Action::Abandon | Action::Script => false,
            Action::Lisp { agent, text, .. } => {
                let head = text.trim_start_matches('(').split_whitespace().next().unwrap_or_default().to_lowercase();
                *agent < new.now.target.count() && !["p", "define-p", "reload"].contains(&&*head)
            }
            Action::Choose { .. } | Action::Order { .. } => true,
        };
        if !is_typed {
            continue;
        }
        if let halt @ (Halt::Interrupted | Halt::Fault(_)) = catch_up(new, entry.firings, entry.elapsed, true)? {
            return Ok(halt);
        }
        let displaces = match &entry.action {
            Action::Lisp { text, .. } if new.now.progress.pending.is_some() => takes_over(new.copy(0), text, &new.link),
            _ => Ok(false),
        };
        for action in displaces?.then_some(Action::Abandon).into_iter().chain([entry.action.clone()]) {
            new.plan(action);
            // A form that fails now is passed over, as it would be at the prompt.
            new.seek(new.step() + 1)?;
        }
    }
    catch_up(new, old.now.progress.counts(None).firings, old.now.elapsed(), old.now.progress.pending.is_none())
}
