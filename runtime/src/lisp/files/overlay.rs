//! The changes that a session has made to files, held in the session itself.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::disk::{self, Change, FileKind};
use crate::support::Paged;

/// A file as the session has left it.
#[derive(Clone, Default)]
pub(super) struct Written {
    /// The file outside the session whose text it begins with.
    pub base: Option<PathBuf>,
    /// Whether it has only been added to, so that what others add can stand too.
    pub appends: bool,
    pieces: Paged<Arc<str>>,
    pub bytes: usize,
}

impl Written {
    /// What the session has added.
    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| &**piece).collect()
    }
}

#[derive(Clone)]
pub(super) enum Entry {
    File(Written),
    Folder,
    Deleted,
}

impl Entry {
    pub fn kind(&self) -> Option<FileKind> {
        match self {
            Self::File(_) => Some(FileKind::File),
            Self::Folder => Some(FileKind::Folder),
            Self::Deleted => None,
        }
    }
}

/// What has become of each path that the session has changed.
#[derive(Clone, Default)]
pub(super) struct Overlay {
    pub entries: IndexMap<PathBuf, Entry, FxBuildHasher>,
    pub bytes: usize,
}

impl Overlay {
    /// Takes in a change to a path, at which stood `before`.
    pub fn apply(&mut self, path: &Path, before: Option<FileKind>, change: Change) {
        let mut file = match self.entries.insert(path.to_owned(), Entry::Deleted) {
            Some(Entry::File(file)) => file,
            Some(Entry::Deleted) => Written::default(),
            _ => {
                let base = (before == Some(FileKind::File)).then(|| path.to_owned());
                Written { base, appends: true, ..Written::default() }
            }
        };
        self.bytes -= file.bytes;
        let (path, entry) = match change {
            Change::Delete => return,
            Change::MakeFolder => (path, Entry::Folder),
            Change::Empty => (path, Entry::File(Written::default())),
            Change::RenameTo(to) => (to, Entry::File(Written { appends: false, ..file })),
            Change::Append(text) => {
                if !text.is_empty() {
                    file.pieces.push(text.into());
                    file.bytes += text.len();
                }
                (path, Entry::File(file))
            }
        };
        let bytes = |entry: &Entry| if let Entry::File(file) = entry { file.bytes } else { 0 };
        self.bytes += bytes(&entry);
        self.bytes -= self.entries.insert(path.to_owned(), entry).as_ref().map_or(0, bytes);
    }

    /// Makes the changes on the disk. A file is replaced only by a whole one. Gives the path that failed, if any.
    pub fn write_out(&self) -> Result<(), (PathBuf, io::Error)> {
        let at = |path: &Path, result: io::Result<()>| result.map_err(|cause| (path.to_owned(), cause));
        for (path, _) in self.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Folder)) {
            at(path, disk::apply(path, Change::MakeFolder))?;
        }
        let files = self.entries.iter().filter_map(|(path, entry)| match entry {
            Entry::File(file) => Some((path, file)),
            _ => None,
        });
        // Every draft is made before any file changes, since a renamed file starts from another's old text.
        let mut drafts = vec![];
        for (path, file) in files.clone().filter(|(_, file)| !file.appends) {
            let path = disk::real(path);
            let draft = disk::draft_for(&path, |name| disk::kind(name).is_some() || self.entries.contains_key(name));
            at(&path, file.base.as_ref().map_or(Ok(()), |base| disk::copy(base, &draft)))?;
            at(&path, disk::apply(&draft, Change::Append(&file.text())))?;
            drafts.push((draft, path));
        }
        for (path, file) in files.filter(|(_, file)| file.appends) {
            at(path, disk::apply(path, Change::Append(&file.text())))?;
        }
        drafts.iter().try_for_each(|(draft, path)| at(path, disk::apply(draft, Change::RenameTo(path))))?;
        let is_deleted = |(path, entry): &(&PathBuf, &Entry)| entry.kind().is_none() && disk::kind(path).is_some();
        self.entries.iter().filter(is_deleted).try_for_each(|(path, _)| at(path, disk::apply(path, Change::Delete)))
    }
}
