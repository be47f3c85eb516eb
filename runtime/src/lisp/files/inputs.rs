//! The files that the runs of one command have read.
//!
//! Invariant: once a path has been looked at, read or changed, every run that shares the record finds there what
//! stood there first. So no run's result depends on another run, or on an edit made meanwhile.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source};

use super::absolute;
use super::disk::{self, FileKind};
use super::overlay::{Entry, Overlay};
use super::pattern;

/// A path as it first was.
struct Original {
    kind: Option<FileKind>,
    text: Option<Result<Source, Diagnostic>>,
    was_read: bool,
    was_written: bool,
    /// How many runs have made a file here under another name, because one had made it already.
    copies: usize,
}

#[derive(Default)]
struct Record {
    paths: IndexMap<PathBuf, Original>,
    /// The files that the command itself writes, with their links followed.
    outputs: Vec<PathBuf>,
}

impl Record {
    fn original(&mut self, key: &Path) -> &mut Original {
        let unseen = || Original { kind: disk::kind(key), text: None, was_read: false, was_written: false, copies: 0 };
        self.paths.entry(key.to_owned()).or_insert_with(unseen)
    }

    fn read(&self) -> impl Iterator<Item = (&PathBuf, &Original, &Source)> {
        let read = self.paths.iter().filter(|(_, original)| original.was_read);
        read.filter_map(|(path, original)| Some((path, original, original.text.as_ref()?.as_ref().ok()?)))
    }
}

/// The record of every file that some sessions have read, however late. Its clones are the same record.
#[derive(Clone, Default)]
pub struct Inputs(Arc<Mutex<Record>>);

impl Inputs {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every file that has been read, as it first was.
    pub fn sources(&self) -> Vec<Source> {
        self.record().read().map(|(.., source)| source.clone()).collect()
    }

    /// The files that were read, and that something other than the runs has changed since.
    pub fn changed(&self) -> Vec<PathBuf> {
        let record = self.record();
        let kept = record.read().filter(|(_, original, _)| !original.was_written);
        kept.filter(|(path, _, source)| !Source::read(path).is_ok_and(|now| now.text() == source.text()))
            .map(|(path, ..)| path.clone())
            .collect()
    }

    /// Keeps Lisp away from a file that the command is to write. It is refused if a run has read it already.
    pub fn reserve(&self, path: &Path) -> Result<(), Diagnostic> {
        let (mut record, real) = (self.record(), disk::real(&absolute(path)));
        if record.read().any(|(read, ..)| disk::real(read) == real) {
            return Err(clash(path, "reads"));
        }
        record.outputs.push(real);
        Ok(())
    }

    /// Refuses a path that is reserved. `verb` is what the task would do to it.
    pub(super) fn check(&self, key: &Path, verb: &str) -> Result<(), Diagnostic> {
        let record = self.record();
        if !record.outputs.is_empty() && record.outputs.contains(&disk::real(key)) {
            return Err(clash(key, verb));
        }
        Ok(())
    }

    pub(super) fn kind(&self, key: &Path) -> Option<FileKind> {
        self.record().original(key).kind
    }

    /// A file's first text. `path` is its name as the task gave it.
    pub(super) fn read(&self, key: &Path, path: &Path) -> Result<Source, Diagnostic> {
        let mut record = self.record();
        let original = record.original(key);
        original.was_read = true;
        original.text.get_or_insert_with(|| Source::read(path)).clone()
    }

    /// Notes a file that was read from the disk as it now stands.
    pub(super) fn note_read(&self, key: &Path, source: &Source) {
        let mut record = self.record();
        let original = record.original(key);
        original.was_read = true;
        original.text.get_or_insert_with(|| Ok(source.clone()));
    }

    /// What is or first was in a folder.
    pub(super) fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let record = self.record();
        let known = record.paths.keys().filter(|path| path.parent() == Some(folder)).cloned();
        known.chain(disk::entries(folder)).collect()
    }

    /// The names of the files that first answered to a path, which may have `*` in its last part.
    pub fn matching(&self, path: &Path) -> Vec<String> {
        let key = absolute(path);
        let folder = key.parent().filter(|_| pattern::is_wild(&key));
        let mut paths = folder.map_or_else(|| vec![key.clone()], |folder| self.entries(folder));
        paths.sort();
        paths.dedup();
        paths.retain(|path| self.kind(path).is_some_and(|kind| folder.is_none() || pattern::fits(&key, path, kind)));
        paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned()).collect()
    }

    /// Has every run find nothing at a path, because an earlier run of the same work made what is there.
    pub fn hide(&self, path: &Path) {
        let mut record = self.record();
        let original = record.original(&absolute(path));
        (original.kind, original.was_written) = (None, true);
    }

    /// Puts one run's changes on the disk, having kept what they replace for the other runs. A file that it
    /// `took_for_new` never replaces another run's. Gives a warning for each file that several runs have written.
    pub(super) fn write_out(
        &self,
        mut overlay: Overlay,
        took_for_new: impl Fn(&Path) -> bool,
    ) -> Result<Vec<Diagnostic>, (PathBuf, io::Error)> {
        let (mut record, mut warnings) = (self.record(), vec![]);
        for (path, entry) in std::mem::take(&mut overlay.entries) {
            let original = record.original(&path);
            let was_written = std::mem::replace(&mut original.was_written, true);
            if original.kind == Some(FileKind::File) {
                original.text.get_or_insert_with(|| Source::read(&path));
            }
            let is_new = original.kind.is_none() && took_for_new(&path);
            let (mut target, mut tell) = (path.clone(), |outcome: &str| warnings.push(shared(&path, outcome)));
            match &entry {
                // What another run made here is not this run's to delete.
                Entry::Deleted if original.kind.is_none() => continue,
                Entry::File(_) if !(was_written || is_new) || disk::kind(&path).is_none() => {}
                Entry::File(file) if file.appends && is_new => tell("and each took it for a new file"),
                Entry::File(file) if file.appends || file.base.is_none() && disk::holds(&path, &file.text()) => {}
                Entry::File(_) if is_new => {
                    while disk::kind(&target).is_some() {
                        original.copies += 1;
                        target = disk::numbered(&path, original.copies + 1);
                    }
                    tell(&format!("so the later ones are named like `{}`", disk::numbered(&path, 2).display()));
                    record.original(&target).was_written = true;
                }
                Entry::File(_) => tell("and it holds only the last one's text"),
                _ => {}
            }
            overlay.entries.insert(target, entry);
        }
        overlay.write_out().map(|()| warnings)
    }
}

fn shared(path: &Path, outcome: &str) -> Diagnostic {
    Diagnostic::warning("file::shared", format!("several runs wrote `{}`, {outcome}", path.display()))
        .with_help("runs do not see each other's files: return the results, or give each run's file a name of its own")
}

fn clash(path: &Path, verb: &str) -> Diagnostic {
    let message = format!("`{}` is an output of this command, and the task {verb} it too", path.display());
    Diagnostic::error("file::clash", message).with_help("give the output another name")
}
