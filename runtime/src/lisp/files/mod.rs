//! The one place that all of Lisp's file operations pass through.
//!
//! Invariant: [`FileAccess`] is enforced here and nowhere else, and every file that is read is noted here.

mod disk;
mod inputs;
mod overlay;
mod pattern;

use std::io;
use std::path::{Component, Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Diagnostic, MAX_FILE_BYTES, Source};
use rustc_hash::FxBuildHasher;

pub(super) use self::disk::Change;
pub use self::disk::FileKind;
pub use self::inputs::Inputs;
use self::overlay::{Entry, Overlay};
use super::Lisp;
use super::fault::limit;
use crate::lisp::{Embedding, Error, Result, Session};

/// What Lisp may do to files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileAccess {
    /// It reads and changes the disk.
    #[default]
    Direct,
    /// The same, and the session also keeps what it writes. A clone of it can then go on as `Sealed`, given the
    /// files that were read and found, and do the same work again.
    Recorded,
    /// It reads the disk, but its changes stay in the session, which reads them back. They reach the disk only
    /// through [`Session::commit_files`].
    Private,
    /// Only the supplied files exist, and its changes stay in the session. The disk is never touched.
    Sealed,
}

impl FileAccess {
    fn writes_disk(self) -> bool {
        matches!(self, Self::Direct | Self::Recorded)
    }
}

type ByPath<T> = IndexMap<PathBuf, T, FxBuildHasher>;

/// What a session knows of files, by absolute path.
#[derive(Clone, Default)]
pub(super) struct Files {
    /// What stands in for the disk.
    supplied: ByPath<Source>,
    supplied_kinds: ByPath<FileKind>,
    /// What stands in for `ACTR_HOME`.
    supplied_home: Option<PathBuf>,
    read: ByPath<Source>,
    found: ByPath<FileKind>,
    /// The paths and patterns whose existence the task has asked about.
    looked_for: IndexSet<PathBuf, FxBuildHasher>,
    overlay: Overlay,
    inputs: Option<Inputs>,
    /// The drafts of open streams, each with the file that it is to replace.
    drafts: ByPath<PathBuf>,
    /// How many bytes have gone to each file that an open stream started anew.
    lengths: ByPath<u64>,
}

/// A path from the root without `.` or `..`, worked out without looking at the disk.
pub(super) fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

fn refused(path: &Path, change: Change, cause: &io::Error) -> Error {
    let (verb, help) = match change {
        Change::Delete => ("delete", "check the path, and that you may change the file"),
        Change::RenameTo(_) => ("rename", "check both paths, and that you may change the file"),
        _ => (
            "write",
            "check that its folder exists (`ensure-directories-exist` makes it), and that you may write there",
        ),
    };
    Error::new("file::unwritable", format!("cannot {verb} `{}`: {cause}", path.display()), help)
}

impl Lisp {
    /// Makes this text stand in for the file of the source's name, whether or not that is on the disk.
    pub fn supply_file(&mut self, source: Source) {
        let key = absolute(Path::new(source.name()));
        self.supply_kind(&key, FileKind::File);
        self.files.supplied.insert(key, source);
    }

    /// Makes a path exist, with the folders above it, though it cannot be read.
    pub fn supply_kind(&mut self, path: &Path, kind: FileKind) {
        let key = absolute(path);
        self.files.supplied_kinds.extend(key.ancestors().skip(1).map(|folder| (folder.to_owned(), FileKind::Folder)));
        self.files.supplied_kinds.insert(key, kind);
    }

    /// Makes `ACT-R:` stand for this folder, as it did where the supplied files were read.
    pub fn supply_actr_home(&mut self, home: PathBuf) {
        self.files.supplied_home = Some(home);
    }

    /// Forgets the files that were supplied, read, found and written, as at the start of a new piece of work.
    pub fn forget_files(&mut self) {
        let Files { inputs, drafts, lengths, .. } = std::mem::take(&mut *self.files);
        *self.files = Files { inputs, drafts, lengths, ..Files::default() };
    }

    /// Notes what is read in a record that other sessions share. Under [`FileAccess::Private`] they all see each
    /// file as it first was.
    pub fn share_inputs(&mut self, inputs: Inputs) {
        self.files.inputs = Some(inputs);
    }

    /// Every file that has been loaded or opened for input, in order. Supplying these to another session lets it do
    /// the same work with no disk.
    pub fn files_read(&self) -> impl Iterator<Item = &Source> {
        self.files.read.values()
    }

    /// The paths that were found to exist, and not read. [`Lisp::supply_kind`] gives them to another session.
    pub fn files_found(&self) -> impl Iterator<Item = (&Path, FileKind)> {
        let unread = self.files.found.iter().filter(|(path, _)| !self.files.read.contains_key(*path));
        unread.map(|(path, &kind)| (path.as_path(), kind))
    }

    /// The paths and patterns whose existence the task has asked about, other than of files that it read. With each is
    /// whether it has made a file there that is yet to be committed.
    pub fn files_looked_for(&self) -> impl Iterator<Item = (&Path, bool)> {
        let files = &self.files;
        let is_made = |path: &PathBuf| {
            !files.found.contains_key(path) && files.overlay.entries.get(path).is_some_and(|it| it.kind().is_some())
        };
        let unread = files.looked_for.iter().filter(|path| !files.read.contains_key(*path));
        unread.map(move |path| (path.as_path(), is_made(path)))
    }

    /// The folder that `ACT-R:` stands for.
    pub(super) fn actr_home(&self) -> Option<PathBuf> {
        let set = || std::env::var_os("ACTR_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        self.files.supplied_home.clone().or_else(set)
    }
}

impl Session {
    fn own_change(&self, key: &Path) -> Option<&Entry> {
        self.lisp.files.overlay.entries.get(key).filter(|_| self.file_access() != FileAccess::Direct)
    }

    /// The record that keeps files as they first were, if this session reads through one.
    fn first_versions(&self) -> Option<&Inputs> {
        self.lisp.files.inputs.as_ref().filter(|_| self.file_access() == FileAccess::Private)
    }

    fn check_not_output(&self, key: &Path, verb: &str) -> Result {
        self.lisp.files.inputs.as_ref().map_or(Ok(()), |inputs| inputs.check(key, verb)).map_err(Error::Halt)
    }

    /// What stands at a path, if anything does.
    pub(super) fn file_kind(&mut self, path: &Path) -> Option<FileKind> {
        let key = absolute(path);
        if let Some(entry) = self.own_change(&key) {
            return entry.kind();
        }
        let kind = self.lisp.files.supplied_kinds.get(&key).copied().or_else(|| match self.first_versions() {
            _ if self.file_access() == FileAccess::Sealed => None,
            Some(inputs) => inputs.kind(&key),
            None => disk::kind(&Path::new(".").join(path)),
        })?;
        if self.lisp.files.found.get(&key) != Some(&kind) {
            self.lisp.files.found.insert(key, kind);
        }
        Some(kind)
    }

    /// Whether a path exists, for a task that may act on the answer.
    pub(super) fn look_for(&mut self, path: &Path) -> bool {
        let key = absolute(path);
        if self.own_change(&key).is_none() && !self.lisp.files.looked_for.contains(&key) {
            self.lisp.files.looked_for.insert(key);
        }
        self.file_kind(path).is_some()
    }

    /// What in a folder answers to a name that may have `*` in it, in order.
    pub(super) fn folder_entries(&mut self, folder: &Path, name: &str) -> Vec<PathBuf> {
        self.lisp.files.looked_for.insert(absolute(&folder.join(if name.is_empty() { "*" } else { name })));
        let (folder, files) = (absolute(folder), &self.lisp.files);
        let mut paths = match self.first_versions() {
            _ if self.file_access() == FileAccess::Sealed => vec![],
            Some(inputs) => inputs.entries(&folder),
            None => disk::entries(&folder).collect(),
        };
        let known = files.supplied_kinds.keys().chain(files.overlay.entries.keys());
        paths.extend(known.filter(|path| path.parent() == Some(&folder)).cloned());
        paths.sort();
        paths.dedup();
        // Of other files than those that fit, not even the name is noted.
        let fits = |path: &Path, kind| pattern::fits(Path::new(name), path, kind);
        paths.retain(|path| {
            [FileKind::File, FileKind::Folder].into_iter().any(|kind| fits(path, kind))
                && self.file_kind(path).is_some_and(|kind| fits(path, kind))
        });
        paths
    }

    /// A file's text, as this session may see it.
    pub(super) fn read_file(&mut self, path: &Path) -> Result<Source> {
        self.flush_files()?;
        let key = absolute(path);
        self.check_not_output(&key, "reads")?;
        let file = match self.own_change(&key) {
            Some(Entry::File(file)) => file.clone(),
            Some(_) => return Err(self.unreadable(path)),
            None => return self.read_outside(&key, path),
        };
        let (name, added) = (path.display().to_string(), file.text());
        let start = match &file.base {
            None => return Ok(Source::new(&name, &added)),
            // The disk holds what the session added as well, which is no part of the input.
            Some(base) if self.file_access() == FileAccess::Recorded => {
                let (whole, added) = (Source::read(path)?, Source::new("", &added));
                let start = whole.text().strip_suffix(added.text()).unwrap_or(whole.text());
                self.lisp.files.read.insert(base.clone(), Source::new(&base.display().to_string(), start));
                return Ok(whole);
            }
            Some(base) => self.read_outside(base, base)?,
        };
        Ok(Source::new(&name, &[start.text(), &added].concat()))
    }

    fn read_outside(&mut self, key: &Path, path: &Path) -> Result<Source> {
        let source = match self.lisp.files.supplied.get(key).cloned() {
            Some(source) => source,
            None if self.file_access() == FileAccess::Sealed => return Err(self.unreadable(path)),
            None => match self.first_versions() {
                Some(inputs) if inputs.kind(key).is_none() => return Err(self.unreadable(path)),
                Some(inputs) => inputs.read(key, path)?,
                None => Source::read(path)?,
            },
        };
        self.lisp.files.inputs.iter().for_each(|inputs| inputs.note_read(key, &source));
        self.lisp.files.read.insert(key.to_owned(), source.clone());
        Ok(source)
    }

    fn unreadable(&self, path: &Path) -> Error {
        let (cause, help) = match self.file_access() {
            FileAccess::Sealed => {
                ("it is not among the files that this run carries", "run the model from its own files instead")
            }
            _ => ("there is no such file", "check the path's spelling"),
        };
        Diagnostic::error("file::unreadable", format!("cannot read `{}`: {cause}", path.display()))
            .with_help(help)
            .into()
    }

    /// How many bytes a file that is being written has.
    pub(super) fn file_size(&mut self, path: &Path) -> Result<usize> {
        self.flush_files()?;
        match disk::size(path).filter(|_| self.file_access().writes_disk()) {
            Some(bytes) => Ok(bytes as usize),
            None => self.read_file(path).map(|source| source.text().len()),
        }
    }

    /// Changes a file, on the disk or in the session.
    pub(super) fn change_file(&mut self, path: &Path, change: Change) -> Result {
        let (access, key) = (self.file_access(), absolute(path));
        let target = if let Change::RenameTo(to) = change { absolute(to) } else { key.clone() };
        self.check_not_output(&key, "changes").and_then(|()| self.check_not_output(&target, "changes"))?;
        let before = (access != FileAccess::Direct).then(|| self.file_kind(&key)).flatten();
        match access.writes_disk() {
            true => disk::apply(&Path::new(".").join(path), change),
            false => self.check_change(before, &target, change),
        }
        .map_err(|cause| refused(path, change, &cause))?;
        match (change, self.lisp.files.lengths.get_mut(&key)) {
            (Change::Append(text), Some(length)) => *length += text.len() as u64,
            (Change::Empty, _) => _ = self.lisp.files.lengths.insert(key.clone(), 0),
            _ => {}
        }
        let overlay = |session: &mut Self, path: &Path, change| session.lisp.files.overlay.apply(path, before, change);
        match change {
            _ if access == FileAccess::Direct => {
                if !self.lisp.files.supplied.is_empty() {
                    self.lisp.files.supplied.retain(|supplied, _| *supplied != key && *supplied != target);
                    self.lisp.files.supplied_kinds.shift_remove(&key);
                }
            }
            _ if before == Some(FileKind::Device) => {}
            Change::MakeFolder if before.is_some() => {}
            Change::MakeFolder => {
                let missing: Vec<_> = key.ancestors().filter(|folder| self.file_kind(folder).is_none()).collect();
                missing.into_iter().for_each(|folder| overlay(self, folder, change));
            }
            Change::RenameTo(_) => overlay(self, &key, Change::RenameTo(&target)),
            _ => overlay(self, &key, change),
        }
        if !access.writes_disk() && self.lisp.files.overlay.bytes as u64 > MAX_FILE_BYTES {
            let message = format!("this run has written more than {} MiB to files", MAX_FILE_BYTES >> 20);
            return Err(limit("file::too_large", message, "write less, or run it by itself with `mindfield run`"));
        }
        Ok(())
    }

    /// Refuses a change that the disk would refuse.
    fn check_change(&mut self, before: Option<FileKind>, target: &Path, change: Change) -> io::Result<()> {
        let is_sealed = self.file_access() == FileAccess::Sealed;
        match (change, before) {
            (Change::MakeFolder, None | Some(FileKind::Folder)) => Ok(()),
            (Change::MakeFolder, _) => Err(io::ErrorKind::AlreadyExists.into()),
            (_, Some(FileKind::Folder)) => Err(io::ErrorKind::IsADirectory.into()),
            (Change::Delete | Change::RenameTo(_), None) => Err(io::ErrorKind::NotFound.into()),
            _ if is_sealed || target.parent().is_some_and(|folder| self.file_kind(folder).is_some()) => Ok(()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    /// Starts a file anew, and gives the path to write to. A file that exists keeps its text until
    /// [`Session::finish_file`], and the new text goes to a draft beside it meanwhile.
    pub(super) fn begin_file(&mut self, path: &Path) -> Result<PathBuf> {
        let kind = self.file_kind(path);
        if kind != Some(FileKind::File) {
            let change = if kind.is_some() { Change::Append("") } else { Change::Empty };
            return self.change_file(path, change).map(|()| path.to_owned());
        }
        self.check_not_output(&absolute(path), "changes")?;
        let mut target = absolute(path);
        if self.file_access().writes_disk() {
            disk::check_writable(path).map_err(|cause| refused(path, Change::Empty, &cause))?;
        }
        if self.file_access() == FileAccess::Direct {
            target = disk::real(&target);
        }
        let draft = disk::draft_for(&target, |name| self.file_kind(name).is_some());
        self.change_file(&draft, Change::Empty)?;
        self.lisp.files.drafts.insert(draft.clone(), target);
        Ok(draft)
    }

    /// Puts what was written to a path in its file's place, or else drops it, if the path is a draft's.
    pub(super) fn finish_file(&mut self, written: &Path, keep: bool) -> Result {
        self.lisp.files.lengths.shift_remove(&absolute(written));
        let Some(target) = self.lisp.files.drafts.shift_remove(written) else { return Ok(()) };
        self.change_file(written, if keep { Change::RenameTo(&target) } else { Change::Delete })
    }

    /// Cuts the files that its open streams started back to what this session has written, where a clone of it has
    /// gone on writing them. It is for a debugger that takes up an earlier clone with a new future.
    pub fn rewind_files(&self) -> Result {
        let files = &self.lisp.files;
        files.lengths.iter().filter(|_| self.file_access().writes_disk()).try_for_each(|(path, &length)| {
            let finished = files.drafts.get(path).map(PathBuf::as_path);
            disk::cut_back(path, finished, length).map_err(|cause| refused(path, Change::Empty, &cause))
        })
    }

    /// Ends a run that went well: finishes the files that it left open, and under [`FileAccess::Private`] puts its
    /// changes on the disk.
    pub fn commit_files(&mut self) -> Result {
        self.flush_files()?;
        while let Some(draft) = self.lisp.files.drafts.keys().next().cloned() {
            self.finish_file(&draft, true)?;
        }
        if self.file_access() != FileAccess::Private || self.lisp.files.overlay.entries.is_empty() {
            return Ok(());
        }
        let overlay = std::mem::take(&mut self.lisp.files.overlay);
        let files = &self.lisp.files;
        let written =
            files.inputs.clone().unwrap_or_default().write_out(overlay, |path| files.looked_for.contains(path));
        let warnings = written.map_err(|(path, cause)| refused(&path, Change::Empty, &cause))?;
        warnings.into_iter().for_each(|warning| self.report_warning(warning));
        Ok(())
    }
}
