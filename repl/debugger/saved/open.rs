//! Opening a saved run, by running it again up to where it was saved.

use std::path::Path;
use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Severity, Source};
use mindfield_runtime::Host;

use super::format::{self, FORMAT, SavedRun, VERSION};
use super::names::{ACTR_HOME, local};
use super::version_1::{Version1, supply_later_files};
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::history::{Action, Halt, Period, Timeline};
use crate::debugger::link::Link;
use crate::debugger::origin::Origin;

const DIVERGED: &str = "repl::diverged";

fn parse(source: &Source) -> Result<SavedRun> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("repl::saved_run", format!("`{}` is not a saved run: {cause}", source.name()))
            .with_help("give a file that the debugger's `save` wrote")
    };
    let value: serde_json::Value = serde_json::from_str(source.text()).map_err(|cause| unusable(&cause))?;
    if value["format"] != FORMAT {
        return Err(unusable(&format!("its `format` is not \"{FORMAT}\"")));
    }
    let run = match value["version"].as_u64() {
        Some(1) => serde_json::from_value(value).map(Version1::migrate),
        Some(version) if version > VERSION => {
            let help = format!("this one reads versions up to {VERSION}: install a newer one");
            return Err(unusable(&"it was written by a later mindfield").with_help(help));
        }
        _ => serde_json::from_value(value),
    };
    let run = run.map_err(|cause| unusable(&cause))?;
    if run.is_sound() { Ok(run) } else { Err(unusable(&"its commands do not fit its files and its position")) }
}

pub fn open(path: &Path, link: &Arc<Link>) -> Result<(Origin, Timeline)> {
    let source = Source::read(path)?;
    let (mut origin, mut timeline, mut is_same) = rebuild(parse(&source)?, path, link)?;
    if origin.version_1_streams && timeline.new_fault.as_ref().is_some_and(|fault| fault.code == "file::unreadable") {
        let mut run = parse(&source)?;
        supply_later_files(&mut run);
        (origin, timeline, is_same) = rebuild(run, path, link)?;
    }
    let warning = match timeline.new_fault.take() {
        Some(fault) => {
            let message = format!("the run cannot be rebuilt as it was saved: {}", fault.message);
            let help = match origin.version_1_streams {
                true => {
                    "version 1 left out some files and kept no faults: the state is wrong, unless this failed then too"
                }
                false => "the state is wrong from there on; start from the model's own files",
            };
            let mut warning = fault.with_help(help);
            (warning.severity, warning.code, warning.message) = (Severity::Warning, DIVERGED, message);
            Some(warning)
        }
        None => is_same.err(),
    };
    warning.inspect(|warning| link.warn(warning));
    Ok((origin, timeline))
}

/// Runs it again, and says whether it has come to the same place.
fn rebuild(run: SavedRun, path: &Path, link: &Arc<Link>) -> Result<(Origin, Timeline, Result)> {
    let SavedRun { program, origin, position, commands, failed_steps, periods, starting_files, files, .. } = run;
    let under_each_name =
        |file: &format::File| file.names.iter().map(|name| Source::new(&local(name), &file.text)).collect();
    let sources: Vec<Vec<_>> = files.iter().map(under_each_name).collect();
    let periods = periods.into_iter().map(|format::Period { step, continues, files, found }| Period {
        step,
        continues,
        actr_home: Some(ACTR_HOME.into()),
        read: files.iter().flat_map(|&file| sources[file].clone()).collect(),
        found: found.into_iter().map(|it| (local(&it.name).into(), it.kind)).collect(),
    });
    let starting: Vec<_> = sources.iter().take(starting_files).flatten().cloned().collect();
    let (origin, mut timeline) = origin.begin_carried(&starting, periods.collect(), link)?;
    if commands.iter().any(|it| matches!(it.action, Action::Lisp { agent, .. } if agent >= timeline.now.target.count()))
    {
        let message = format!("`{}` has a command for an agent that is not there", path.display());
        return Err(usage_error(message, "save the run again"));
    }
    (timeline.journal, timeline.failed_steps, timeline.furthest_step) = (commands, failed_steps, position.step);
    let halt = timeline.seek(position.step)?;
    timeline.now.wait_until(position.clock);
    let is_same = halt == Halt::Reached && timeline.now.progress.counts(None).firings == position.firings;
    if is_same || halt == Halt::Interrupted {
        return Ok((origin, timeline, Ok(())));
    }
    let help =
        format!("it was saved by mindfield {program}; it may also depend on the real time, or on files that it lacks");
    Ok((
        origin,
        timeline,
        Err(Diagnostic::warning(DIVERGED, "the run has not come out as it was saved").with_help(help)),
    ))
}
