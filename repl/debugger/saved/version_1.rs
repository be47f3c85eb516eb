//! The migration of version 1, which named files as the author's machine did and listed them with each command.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Deserialize;

use super::format::{self, FORMAT, Period, Position, SavedRun, VERSION};
use super::names::{Folders, searchable};
use crate::debugger::history::{Action, Entry};
use crate::debugger::origin::Origin;

#[derive(Deserialize)]
struct File {
    name: String,
    text: String,
}

#[derive(Deserialize)]
struct Command {
    #[serde(flatten)]
    entry: Entry,
    actr_home: Option<PathBuf>,
    /// The files that had been read by its end.
    files: Vec<usize>,
}

#[derive(Deserialize)]
pub struct Version1 {
    program: String,
    /// The working folder.
    folder: PathBuf,
    origin: Origin,
    position: Position,
    commands: Vec<Command>,
    starting_files: usize,
    files: Vec<File>,
}

impl Version1 {
    pub fn migrate(self) -> SavedRun {
        let Self { program, folder, mut origin, position, commands, starting_files, files } = self;
        let actr_home = commands.iter().find_map(|command| command.actr_home.as_deref());
        let folders = Folders::new(&folder, origin.name.as_deref(), actr_home, None);
        let forms = commands.iter().filter_map(|command| match &command.entry.action {
            Action::Lisp { text, .. } => Some(text),
            _ => None,
        });
        let texts = files.iter().map(|file| &file.text).chain(forms).chain(&origin.options.set);
        let written = searchable(texts.map(String::as_str));
        let names_of = |name: &str| folders.names(Path::new(name), &written);
        let code_folders: IndexSet<_> = files.iter().filter_map(|file| Path::new(&file.name).parent()).collect();
        let paths: IndexSet<_> = files.iter().map(|file| folder.join(&file.name)).collect();

        let migrated = files.iter().enumerate().map(|(place, File { name, text })| {
            let mut names: IndexSet<_> = names_of(name).into_iter().collect();
            // A name that meant nothing beside the calling file was looked for in the working folder.
            if place >= starting_files && Path::new(name).is_relative() {
                let beside = code_folders.iter().map(|code| folder.join(code).join(name));
                names.extend(
                    beside.filter(|path| !paths.contains(path)).flat_map(|path| folders.names(&path, &written)),
                );
            }
            // The author's home is not known, but what follows `~/` in the text is.
            let tails = name.match_indices('/').map(|(at, _)| format!("~{}", &name[at..]));
            names.extend(tails.filter(|tail| written.contains(tail.to_lowercase().trim_end_matches(".lisp"))));
            names.extend(names.is_empty().then(|| name.clone()));
            // A run without a main file has a nameless one.
            names.retain(|name| !name.is_empty());
            format::File { names: names.into_iter().collect(), text: text.clone() }
        });
        let files = migrated.collect();
        origin.name = origin.name.map(|name| names_of(&name).into_iter().next().unwrap_or(name));
        origin.version_1_streams = true;
        let period =
            |it: &Command| Period { step: it.entry.step, continues: false, files: it.files.clone(), found: vec![] };
        SavedRun {
            format: FORMAT.to_owned(),
            version: VERSION,
            program,
            origin,
            position,
            failed_steps: vec![],
            periods: commands.iter().map(period).collect(),
            commands: commands.into_iter().map(|command| command.entry).collect(),
            starting_files,
            files,
        }
    }
}

/// Lets every period see the files of later ones. Version 1 listed a file that a production read with the next command.
pub fn supply_later_files(run: &mut SavedRun) {
    let all: IndexSet<_> = run.periods.iter().flat_map(|period| period.files.clone()).collect();
    for (period, &file) in (0..run.periods.len()).flat_map(|period| all.iter().map(move |file| (period, file))) {
        let known = &mut run.periods[period].files;
        if known.iter().all(|&other| run.files[other].names != run.files[file].names) {
            known.push(file);
        }
    }
}
