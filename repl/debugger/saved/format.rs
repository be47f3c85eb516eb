//! The present version of the file.

use std::io::Read;
use std::path::Path;

use mindfield_grammar::Source;
use mindfield_runtime::{FileKind, Millis};
use mindfield_study::output::OutputFile;
use serde::{Deserialize, Serialize};

use crate::debugger::fault::Result;
use crate::debugger::history::{Action, Entry};
use crate::debugger::origin::Origin;
use crate::debugger::reply::SavedFile;

pub const FORMAT: &str = "mindfield-run";
/// Version 3 adds games. A run that is none is written as version 2, which earlier releases open.
pub const VERSION: u64 = 3;

/// A file's text, and the names under which the run may look for it.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct File {
    pub names: Vec<String>,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FileKind", rename_all = "snake_case")]
enum Kind {
    File,
    Folder,
    Device,
}

/// Something that the run saw to exist, and did not read.
#[derive(Serialize, Deserialize)]
pub struct Found {
    pub name: String,
    #[serde(with = "Kind")]
    pub kind: FileKind,
}

/// The files that a model saw from one step on.
#[derive(Serialize, Deserialize)]
pub struct Period {
    pub step: u64,
    /// Whether it also saw those of the period before, with its own changes to them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
    /// Places in the list of files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Found>,
}

/// Where the run stood. The firings tell whether it has come out the same.
#[derive(Serialize, Deserialize)]
pub struct Position {
    pub step: u64,
    pub clock: Millis,
    pub firings: u64,
}

#[derive(Serialize, Deserialize)]
pub struct SavedRun {
    pub format: String,
    pub version: u64,
    /// The version of mindfield that wrote it.
    pub program: String,
    pub origin: Origin,
    pub position: Position,
    pub commands: Vec<Entry>,
    /// The steps that ended in a fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_steps: Vec<u64>,
    pub periods: Vec<Period>,
    /// How many of the files the run started from. Any others belong to periods.
    pub starting_files: usize,
    pub files: Vec<File>,
}

impl SavedRun {
    pub fn write(&self, file: &OutputFile) -> Result {
        // A game has an order in nearly every tick, which would be thirty lines.
        let write = if self.origin.game.is_some() { serde_json::to_vec } else { serde_json::to_vec_pretty };
        file.write_with(|out| out.write_all(&write(self)?).and_then(|()| writeln!(out)))
    }

    pub fn listing(&self) -> Vec<SavedFile> {
        self.files.iter().map(|file| SavedFile { names: file.names.clone(), bytes: file.text.len() }).collect()
    }

    pub fn typed_commands(&self) -> usize {
        self.commands.iter().filter(|entry| !matches!(entry.action, Action::Load | Action::Abandon)).count()
    }

    /// Whether its parts fit each other.
    pub fn is_sound(&self) -> bool {
        self.periods.iter().flat_map(|period| &period.files).all(|&file| file < self.files.len())
            && self.periods.is_sorted_by_key(|period| period.step)
            && self.commands.is_sorted_by_key(|entry| entry.step)
            && self.commands.iter().all(|entry| entry.step < self.position.step)
    }
}

/// Whether a name that is to be opened can only be a saved run's.
pub fn is_json(name: &str) -> bool {
    let mut first = [0];
    let file = Path::new(name).is_file().then(|| std::fs::File::open(name).ok()).flatten();
    let is_json = file.is_some_and(|mut file| file.read_exact(&mut first).is_ok() && first == *b"{");
    is_json && !mindfield_scenario::engine::is_log(name) || name.ends_with(".json")
}

/// Whether a file says that it is a saved run.
pub fn is_saved_run(path: &Path) -> bool {
    let source = path.is_file().then(|| Source::read(path).ok()).flatten();
    source
        .and_then(|it| serde_json::from_str(it.text()).ok())
        .is_some_and(|it: serde_json::Value| it["format"] == FORMAT)
}
