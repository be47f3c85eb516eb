//! The system calls behind Lisp's files. Nothing else in the evaluator touches the disk.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// What stands at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A plain file.
    File,
    /// A folder.
    Folder,
    /// Something that can be written to but not replaced, such as `/dev/null`.
    Device,
}

/// One change to the files.
#[derive(Clone, Copy)]
pub(in crate::lisp) enum Change<'a> {
    /// Makes a file empty, creating it if need be.
    Empty,
    /// Adds to a file, creating it if need be.
    Append(&'a str),
    Delete,
    RenameTo(&'a Path),
    MakeFolder,
}

pub(super) fn kind(path: &Path) -> Option<FileKind> {
    Some(match path.metadata().ok()? {
        about if about.is_file() => FileKind::File,
        about if about.is_dir() => FileKind::Folder,
        _ => FileKind::Device,
    })
}

pub(super) fn size(path: &Path) -> Option<u64> {
    Some(path.metadata().ok()?.len())
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The path with its links followed, as far as it exists.
pub(super) fn real(path: &Path) -> PathBuf {
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

pub(super) fn holds(path: &Path, text: &str) -> bool {
    size(path) == Some(text.len() as u64) && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
}

/// The path with a number before its extension.
pub(super) fn numbered(path: &Path, number: usize) -> PathBuf {
    path.with_extension(number.to_string()).with_added_extension(path.extension().unwrap_or_default())
}

pub(super) fn check_writable(path: &Path) -> io::Result<()> {
    OpenOptions::new().append(true).open(path).map(drop)
}

pub(super) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to).map(drop)
}

pub(super) fn apply(path: &Path, change: Change) -> io::Result<()> {
    match change {
        Change::Empty => fs::write(path, ""),
        Change::Append(text) => OpenOptions::new().create(true).append(true).open(path)?.write_all(text.as_bytes()),
        Change::Delete => fs::remove_file(path),
        Change::RenameTo(to) => fs::rename(path, real(to)),
        Change::MakeFolder => fs::create_dir_all(path),
    }
}

/// Shortens a file. If it was a draft that has taken the place of `finished`, it is first copied back.
pub(super) fn cut_back(path: &Path, finished: Option<&Path>, length: u64) -> io::Result<()> {
    finished.filter(|_| kind(path).is_none()).map_or(Ok(()), |finished| copy(finished, path))?;
    match size(path) {
        Some(bytes) if bytes > length => OpenOptions::new().write(true).open(path)?.set_len(length),
        _ => Ok(()),
    }
}

/// A name that nothing has yet, for the text that is to replace a file.
pub(super) fn draft_for(path: &Path, mut is_taken: impl FnMut(&Path) -> bool) -> PathBuf {
    let mut draft = path.with_added_extension("part");
    for number in 2.. {
        if !is_taken(&draft) {
            break;
        }
        draft = path.with_added_extension(format!("{number}.part"));
    }
    draft
}
