//! Saved runs. A run is saved as its sources, its seed and what was typed, and is opened by running it again.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::Millis;
use mindfield_scenario::Files;
use serde::{Deserialize, Serialize};

use super::gate::Halt;
use super::link::Link;
use super::origin::Origin;
use super::timeline::{Action, Entry, Timeline};
use super::{Debugger, Options, misuse};
use crate::output::{Outcome, OutputFile};

const FORMAT: &str = "mindfield-run";
const VERSION: u64 = 1;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct File {
    name: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Command {
    #[serde(flatten)]
    entry: Entry,
    /// The files that it read, by their places in the list.
    files: Vec<usize>,
}

/// Where the run stood. The firings tell whether it has come out the same.
#[derive(Serialize, Deserialize)]
struct Position {
    step: u64,
    clock: Millis,
    firings: u64,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format: String,
    version: u64,
    /// The version of mindfield that wrote it.
    program: String,
    /// The working folder, from which relative names started.
    folder: String,
    origin: Origin,
    position: Position,
    commands: Vec<Command>,
    /// How many of the files the run started from. Any others were read by commands.
    starting_files: usize,
    files: Vec<File>,
}

pub(super) fn is_saved_run(name: &str) -> bool {
    let mut first = [0];
    let read = std::fs::File::open(name).ok().filter(|_| Path::new(name).is_file());
    read.is_some_and(|mut file| std::io::Read::read_exact(&mut file, &mut first).is_ok() && first == *b"{")
        || name.ends_with(".json")
}

pub(super) fn save(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let (timeline, origin, path) = (&debugger.timeline, debugger.origin.clone(), words[0]);
    if Path::new(path).is_file() && !is_saved_run(path) {
        return Err(misuse(
            format!("`{path}` exists, and is not a saved run"),
            "give another name, such as `run.json`",
        ));
    }
    let file = |source: &Source| File { name: source.name().to_owned(), text: source.text().to_owned() };
    let named = origin.scenario.iter().flat_map(|scenario| scenario.library().files().sources());
    let mut files: IndexSet<_> = [timeline.file.clone()].into_iter().chain(named).map(|source| file(&source)).collect();
    let starting_files = files.len();
    let commands = timeline.journal[..timeline.now.progress.applied].iter().map(|entry| Command {
        entry: entry.clone(),
        files: entry.files.iter().map(|source| files.insert_full(file(source)).0).collect(),
    });
    let commands = commands.collect();
    let position = Position { step: timeline.step(), clock: timeline.now.subject.clock(), firings: debugger.firings() };
    let (format, program) = (FORMAT.to_owned(), env!("CARGO_PKG_VERSION").to_owned());
    let saved = Saved {
        format,
        version: VERSION,
        folder: std::env::current_dir().unwrap_or_default().display().to_string(),
        program,
        origin,
        position,
        commands,
        starting_files,
        files: Vec::from_iter(files),
    };
    OutputFile::claim(Path::new(path))?.write_with(|out| {
        serde_json::to_writer_pretty(&mut *out, &saved).map_err(Into::into).and_then(|()| writeln!(out))
    })?;
    debugger.link.say(&format!("Wrote {path}."));
    Ok(())
}

fn parse(source: &Source) -> Outcome<Saved> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("repl::saved_run", format!("`{}` is not a saved run: {cause}", source.name()))
            .with_help("give a file that the debugger's `save` wrote")
    };
    let value: serde_json::Value = serde_json::from_str(source.text()).map_err(|cause| unusable(&cause))?;
    if value["format"] != FORMAT {
        return Err(unusable(&format!("its `format` is not \"{FORMAT}\"")));
    }
    if value["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err(unusable(&"it was written by a later mindfield")
            .with_help(format!("this one reads version {VERSION}: install a newer one")));
    }
    let saved: Saved = serde_json::from_value(value).map_err(|cause| unusable(&cause))?;
    let is_sound = saved.commands.iter().flat_map(|command| &command.files).all(|&file| file < saved.files.len())
        && saved.commands.is_sorted_by_key(|command| command.entry.step)
        && saved.commands.iter().all(|command| command.entry.step < saved.position.step);
    if is_sound { Ok(saved) } else { Err(unusable(&"its commands do not fit its files and its position")) }
}

/// Runs a saved run again, up to where it was saved. It writes no file on the way.
pub(super) fn read(path: &str, link: &Arc<Link>) -> Outcome<(Origin, Timeline)> {
    let Saved { program, folder, origin, position, commands, starting_files, files, .. } =
        parse(&Source::read(Path::new(path))?)?;
    let sources: Vec<_> = files.iter().map(|file| Source::new(&file.name, &file.text)).collect();
    let (origin, mut timeline) = origin.begin(Files::holding(sources.iter().take(starting_files).cloned()), link)?;
    for Command { entry, files } in commands {
        if matches!(entry.action, Action::Lisp { agent, .. } if agent >= timeline.now.subject.count()) {
            return Err(misuse(format!("`{path}` has a command for an agent that is not there"), "save the run again"));
        }
        // A relative name that Lisp has made absolute will start from the present folder this time.
        let moved = |source: &Source| {
            let relative = Path::new(source.name()).strip_prefix(&folder).ok()?;
            Some(Source::new(relative.to_str()?, source.text()))
        };
        let read = files.iter().map(|&file| &sources[file]);
        let files = read.clone().filter_map(moved).chain(read.cloned()).collect();
        timeline.journal.push(Entry { files, ..entry });
    }
    timeline.frontier = position.step;
    let halt = timeline.seek(position.step)?;
    timeline.now.wait_until(position.clock);
    if halt != Halt::Interrupted
        && (halt != Halt::Reached || timeline.now.progress.tally(None).firings != position.firings)
    {
        let help = format!(
            "it was saved by mindfield {program}; it may also depend on the real time, or on files that it only looked for"
        );
        link.report(&Diagnostic::warning("repl::diverged", "the run has not come out as it was saved").with_help(help));
    }
    Ok((origin, timeline))
}

pub(super) fn open(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    *debugger = Debugger::open(Some(words[0]), Options::default(), debugger.link.clone())?;
    debugger.link.announce(&format!("Opened {}.", debugger.origin.title()));
    debugger.start()
}
