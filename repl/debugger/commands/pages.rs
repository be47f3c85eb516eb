//! The commands that show a run in a browser: `replay`, and `view`, which follows the debugger.

use std::path::Path;
use std::time::Duration;

use mindfield_pages::{Replay, live_page};
use mindfield_runtime::modules::replay::{self, Record, Selection};
use mindfield_scenario::recording::{Frame, Recording};

use super::files::claim;
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::history::{Halt, Timeline};
use crate::debugger::reply::Reply;
use crate::debugger::saved;
use crate::debugger::state::Debugger;
use crate::live::Server;

/// How many of the latest runs the live page is sent.
const RUNS_IN_VIEW: usize = 20;

/// A model is recorded only once a page is asked for, by running it again from the start up to where it stands.
fn record_from_start(timeline: &mut Timeline) -> Result {
    if replay::is_recording(timeline.now.target.session(0)) {
        return Ok(());
    }
    let (step, clock) = (timeline.step(), timeline.now.target.clock());
    timeline.restore(|_| false);
    let mut target = timeline.now.target.clone();
    replay::start(target.session_mut(0), Selection::default())?;
    let files = std::mem::take(&mut timeline.files);
    let old = std::mem::replace(timeline, Timeline::new(target, timeline.file.clone(), files, timeline.link.clone()));
    (timeline.journal, timeline.failed_steps, timeline.furthest_step) =
        (old.journal, old.failed_steps, old.furthest_step);
    match timeline.seek(step)? {
        Halt::Fault(fault) => Err(fault),
        Halt::Interrupted => {
            Err(usage_error("interrupted while the run was being recorded", "`run` goes on from here"))
        }
        _ => {
            timeline.now.wait_until(clock);
            Ok(())
        }
    }
}

fn record_of_models(debugger: &mut Debugger) -> Result<Record> {
    record_from_start(&mut debugger.timeline)?;
    Ok(replay::record(debugger.session()?))
}

fn recording(debugger: &Debugger) -> Result<Recording> {
    let recording = debugger.world()?.recording(&debugger.origin.title());
    let mut recording = recording.ok_or_else(|| usage_error("nothing has been recorded", "`reload` starts afresh"))?;
    // Minds fire in the course of a tick, and bodies move at its end.
    let time = debugger.timeline.now.time() as f64 / 1e3;
    let last = recording.frames.last().filter(|last| last.time + 1e-6 < time).cloned();
    recording.frames.extend(last.map(|last| Frame { time, ..last }));
    Ok(recording)
}

pub(super) fn replay(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let (path, is_json) = (Path::new(words[0]), words[0].to_lowercase().ends_with(".json"));
    let file = claim(debugger, path, saved::is_saved_run(path).then_some(words[0]))?;
    match debugger.world().is_ok() {
        true if is_json => {
            let recording = recording(debugger)?;
            file.write_with(|out| Ok(serde_json::to_writer(out, &recording)?))?;
        }
        true => file.write(Replay::of_scenario(&recording(debugger)?, &debugger.command).page())?,
        false if is_json => return Err(usage_error("a model's replay is a page", "give a name that ends in .html")),
        false => {
            let record = record_of_models(debugger)?;
            file.write(Replay::of_models(&debugger.origin.title(), &record, &debugger.command).page())?;
        }
    }
    Ok(Reply::Written(words[0].to_owned()))
}

pub(super) fn view(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    match words.first() {
        Some(&"off") => {
            debugger.view = None;
            Ok(Reply::Nothing)
        }
        Some(_) => Err(usage_error("`view` takes only the word `off`", "`help view` says more")),
        None => {
            let server = debugger.view.take().map_or_else(|| Server::start(live_page("view")), Ok)?;
            Ok(Reply::Viewing(debugger.view.insert(server).address()))
        }
    }
}

/// Sends the live page, if there is one, the run up to where it stands.
pub(super) fn update_view(debugger: &mut Debugger) -> Result {
    if debugger.view.is_none() {
        return Ok(());
    }
    let replay = if debugger.world().is_ok() {
        Replay::of_scenario(&recording(debugger)?, "")
    } else {
        let mut record = record_of_models(debugger)?;
        if record.full_at.is_some() {
            record = replay::present(debugger.session()?);
        }
        record.runs.drain(..record.runs.len().saturating_sub(RUNS_IN_VIEW));
        Replay::of_models(&debugger.origin.title(), &record, "")
    };
    let model = debugger.session()?.current_model().map(|name| debugger.session().map(|it| it.symbols.lower(name)));
    let agent = if debugger.world().is_ok() { debugger.followed() } else { model.transpose()? };
    let place = serde_json::json!({ "time": debugger.timeline.now.time() as f64 / 1e3, "agent": agent });
    debugger.view.iter().for_each(|server| {
        while server.receive(Duration::ZERO).is_some() {}
        server.keep(format!(r#"{{"place":{place},"replay":{}}}"#, replay.json()));
    });
    Ok(())
}
