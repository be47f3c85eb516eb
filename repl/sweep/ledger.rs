//! Where a sweep's rows are written as they finish.
//!
//! Invariant: the file is at all times a header and whole rows, but for a last row that a kill may have cut short.
//! A file that is being replaced stays as it is until the end: meanwhile the rows go to `FILE.part`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::output::{Outcome, OutputFile, cannot_write};

pub(super) struct Ledger {
    finished: OutputFile,
    /// The file that the rows go to meanwhile, which is the same one unless `is_apart`.
    path: PathBuf,
    is_apart: bool,
    /// That file, open at its end, while its header is up to date.
    appending: Option<File>,
}

impl Ledger {
    /// Where the rows gather that are to replace the file at `path`.
    pub fn part_of(path: &Path) -> PathBuf {
        path.with_added_extension("part")
    }

    pub fn new(path: &Path, is_apart: bool) -> Outcome<Self> {
        let finished = OutputFile::claim(path)?;
        let path = if is_apart { Self::part_of(path) } else { path.to_owned() };
        OutputFile::claim(&path)?;
        Ok(Self { finished, path, is_apart, appending: None })
    }

    /// Notes that the header has changed.
    pub fn outdate(&mut self) {
        self.appending = None;
    }

    /// Adds a line, or if the file is out of date has `whole` write it afresh.
    pub fn add(&mut self, line: io::Result<Vec<u8>>, whole: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        let written = match &mut self.appending {
            Some(open) => line.and_then(|line| open.write_all(&line)),
            // A pipe cannot be written twice, so it gets the rows at the end.
            None if self.finished.is_stream() => Ok(()),
            None => {
                OutputFile::claim(&self.path)?.write_with(whole)?;
                File::options().append(true).open(&self.path).map(|open| self.appending = Some(open))
            }
        };
        written.map_err(|cause| cannot_write(&self.path, &cause))
    }

    /// Has `whole` write the finished file.
    pub fn finish(&mut self, whole: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        self.outdate();
        self.finished.write_with(whole)?;
        if self.is_apart && self.path.exists() {
            std::fs::remove_file(&self.path).map_err(|cause| cannot_write(&self.path, &cause))?;
        }
        Ok(())
    }
}
