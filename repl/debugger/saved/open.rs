//! Opening a saved run, by running it again up to where it was saved.

use std::path::Path;
use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::Host;

use super::format::{self, FORMAT, SavedRun, VERSION};
use super::names::{ACTR_HOME, local};
use super::version_1::Version1;
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::history::{Action, Halt, Period, Timeline};
use crate::debugger::link::Link;
use crate::debugger::origin::Origin;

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
    let SavedRun { program, origin, position, commands, periods, starting_files, files, .. } =
        parse(&Source::read(path)?)?;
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
    (timeline.journal, timeline.furthest_step) = (commands, position.step);
    let halt = timeline.seek(position.step)?;
    timeline.now.wait_until(position.clock);
    let is_same = halt == Halt::Reached && timeline.now.progress.counts(None).firings == position.firings;
    if !is_same && halt != Halt::Interrupted {
        let help = format!(
            "it was saved by mindfield {program}; it may also depend on the real time, or on files that it lacks"
        );
        link.warn(&Diagnostic::warning("repl::diverged", "the run has not come out as it was saved").with_help(help));
    }
    Ok((origin, timeline))
}
