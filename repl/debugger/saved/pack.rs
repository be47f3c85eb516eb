//! Turning a run into what is saved of it.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexSet;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::FileKind;

use super::format::{self, FORMAT, File, Found, Position, SavedRun, VERSION};
use super::names::{Folders, searchable};
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::history::{Action, Entry, Period, Timeline};
use crate::debugger::origin::Origin;

/// The files of a run, as they are gathered.
struct Packer<'a> {
    folders: &'a Folders,
    /// All the run's own text.
    written: String,
    files: IndexSet<File>,
    /// The files that have no name without a private folder in it.
    unnamed: Vec<Source>,
}

impl Packer<'_> {
    /// Adds files that were seen together, and gives their places.
    fn add(&mut self, sources: &[Source]) -> Result<Vec<usize>> {
        let (mut places, mut texts) = (IndexSet::new(), HashMap::new());
        for source in sources {
            let names = self.folders.names(Path::new(source.name()), &self.written);
            if let Some(name) =
                names.iter().find(|&name| *texts.entry(name.clone()).or_insert(source.text()) != source.text())
            {
                let message = format!("two different files would be saved as `{name}`");
                return Err(usage_error(message, "start the debugger in the folder of the model or the scenario"));
            }
            match names.is_empty() {
                true => self.unnamed.push(source.clone()),
                false => _ = places.insert(self.files.insert_full(File { names, text: source.text().to_owned() }).0),
            }
        }
        Ok(places.into_iter().collect())
    }

    fn period(&mut self, period: &Period) -> Result<format::Period> {
        let found = period.found.iter().flat_map(|(path, kind)| {
            let names = if *kind == FileKind::Folder { Folders::folder_names } else { Folders::names };
            names(self.folders, path, &self.written).into_iter().map(|name| Found { name, kind: *kind })
        });
        let found = found.collect();
        Ok(format::Period { step: period.step, continues: period.continues, files: self.add(&period.read)?, found })
    }
}

/// The run up to its present point, and the names of the files that had to be left out of it.
pub fn pack(origin: &Origin, timeline: &Timeline) -> Result<(SavedRun, Vec<String>)> {
    let (starting, progress) = (origin.starting_files(timeline), &timeline.now.progress);
    let periods = &timeline.files.periods[..progress.periods];
    let actr_home = periods.iter().find_map(|period| period.actr_home.as_deref());
    let working = std::env::current_dir().unwrap_or_default();
    let folders = Folders::new(&working, origin.name.as_deref(), actr_home, std::env::home_dir().as_deref());

    let (mut origin, mut commands) = (origin.clone(), timeline.journal[..progress.applied].to_vec());
    let forms = commands.iter_mut().filter_map(|Entry { action, .. }| match action {
        Action::Lisp { text, .. } => Some(text),
        _ => None,
    });
    let mut typed: Vec<_> = forms.chain(&mut origin.options.set).collect();
    if typed.iter().any(|text| *text == crate::serve::ANSWER_FORM) {
        let fault = Diagnostic::error("repl::serve", "a run in which clients took part cannot be saved");
        return Err(fault.with_help("it could not be played again without them: write a page with `replay`"));
    }
    typed.iter_mut().for_each(|text| **text = folders.rewrite(text));
    let sources = starting.iter().chain(periods.iter().flat_map(|period| &period.read)).map(Source::text);
    let texts: IndexSet<_> = sources.chain(typed.iter().map(|text| text.as_str())).collect();
    let written = searchable(texts.into_iter());

    let mut packer = Packer { folders: &folders, written, files: IndexSet::new(), unnamed: Vec::new() };
    let starting_files = packer.add(&starting)?.len();
    origin.name = origin.name.and(packer.files.first().map(|main| main.names[0].clone()));
    let periods = periods.iter().map(|period| packer.period(period)).collect::<Result<_>>()?;
    let files = Vec::from_iter(packer.files);
    let lacking = packer.unnamed.iter().filter(|source| files.iter().all(|file| file.text != source.text()));
    let left_out = lacking.map(|source| source.name().to_owned()).collect::<IndexSet<_>>().into_iter().collect();

    let (step, clock, firings) = (progress.step, timeline.now.target.clock(), progress.counts(None).firings);
    let run = SavedRun {
        format: FORMAT.to_owned(),
        version: if origin.game.is_some() { VERSION } else { 2 },
        program: env!("CARGO_PKG_VERSION").to_owned(),
        origin,
        position: Position { step, clock, firings },
        commands,
        failed_steps: timeline.failed_steps.iter().copied().filter(|&failed| failed <= step).collect(),
        periods,
        starting_files,
        files,
    };
    Ok((run, left_out))
}
