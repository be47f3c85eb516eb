//! Where a sweep's rows are written as they finish.
//!
//! Invariant: no row is ever lost. One sweep at a time has the file. A file that is being replaced stays as it is
//! until the end, while the rows go to `FILE.part`; and whatever is replaced is kept under another name.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mindfield_grammar::Diagnostic;

use super::table::Table;
use crate::Result;
use crate::output::{OutputFile, cannot_write};

/// A file this small is written afresh whenever it needs another column.
const SMALL_BYTES: u64 = 4096;

/// The sole use of a file, until it is dropped or the process ends.
struct Lock {
    path: PathBuf,
    _held: File,
}

impl Lock {
    /// The file itself is replaced by renaming, so the lock is on one beside it.
    fn take(rows: &Path) -> Result<Self> {
        let path = rows.with_added_extension("lock");
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(|it| cannot_write(rows, &it))?;
            // A file system without locks leaves the sweep as safe as it can be there.
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                return Err(Diagnostic::error(
                    "file::in_use",
                    format!("another sweep is writing `{}`", rows.display()),
                )
                .with_help("give each sweep or shard a file of its own, or wait for the other to end"));
            }
            if is_still_at(&file, &path) {
                return Ok(Self { path, _held: file });
            }
        }
    }
}

/// Whether the sweep that had a lock before did not remove its file in the meantime.
fn is_still_at(file: &File, path: &Path) -> bool {
    let identity = |about: std::fs::Metadata| {
        #[cfg(unix)]
        return Some(std::os::unix::fs::MetadataExt::ino(&about));
        #[cfg(not(unix))]
        return about.created().ok();
    };
    file.metadata().map(identity).ok() == path.metadata().map(identity).ok()
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A lock file that stays behind is free for the next sweep.
        let _ = std::fs::remove_file(&self.path);
    }
}

/// A file that is open at its end.
struct Appending {
    file: File,
    /// How many columns its last headings have.
    columns: usize,
    /// Its size when it was last written afresh, and the bytes that have been added since.
    written: u64,
    added: u64,
}

/// What the files hold that the table does not.
#[derive(Clone, Copy, Default)]
pub(super) struct Leftovers {
    pub in_file: bool,
    pub in_part: bool,
}

pub(super) struct RowWriter {
    finished: OutputFile,
    part: PathBuf,
    leftovers: Leftovers,
    /// Whether the rows go to the part meanwhile.
    is_apart: bool,
    appending: Option<Appending>,
    /// What it has done with earlier files, for the user to know.
    pub notes: Vec<String>,
    _lock: Option<Lock>,
}

impl RowWriter {
    pub fn open(finished: OutputFile) -> Result<Self> {
        let lock = (!finished.is_stream()).then(|| Lock::take(finished.path())).transpose()?;
        let part = finished.path().with_added_extension("part");
        let (leftovers, notes) = Default::default();
        Ok(Self { finished, part, leftovers, is_apart: false, appending: None, notes, _lock: lock })
    }

    pub fn finished(&self) -> &OutputFile {
        &self.finished
    }

    /// Where the rows gather that are to replace the file.
    pub fn part(&self) -> &Path {
        &self.part
    }

    /// Says which files must be kept, and whether the table has taken up rows from the part.
    pub fn start(&mut self, leftovers: Leftovers, continues_part: bool) {
        let has_text = |path: &Path| path.metadata().is_ok_and(|about| about.len() > 0);
        self.leftovers = Leftovers {
            in_file: leftovers.in_file && has_text(self.finished.path()),
            in_part: leftovers.in_part && has_text(&self.part),
        };
        self.is_apart = continues_part || self.leftovers.in_file;
    }

    /// Writes the row that has just been put at a place in the table.
    pub fn add(&mut self, table: &Table, place: usize) -> Result {
        let Some(open) = &mut self.appending else {
            // A pipe cannot be written twice, so it gets the rows at the end. And a sweep in which nothing has
            // worked yet may be a mistake, which must leave the files alone.
            let waits = self.finished.is_stream() || !table.rows[place].error.is_empty();
            return if waits { Ok(()) } else { self.rewrite(table) };
        };
        let mut text = table.line(place);
        if open.columns != table.columns.len() {
            // Rewriting only once the file has doubled keeps the time in proportion to the table's size.
            if open.added >= open.written || open.written < SMALL_BYTES {
                return self.rewrite(table);
            }
            text.insert_str(0, &table.heading_line());
        }
        (open.columns, open.added) = (table.columns.len(), open.added + text.len() as u64);
        open.file.write_all(text.as_bytes()).map_err(|cause| cannot_write(self.meanwhile(), &cause))
    }

    /// Leaves the rows of an unfinished sweep under one line of headings.
    pub fn pause(&mut self, table: &Table) -> Result {
        if self.appending.is_some() { self.rewrite(table) } else { Ok(()) }
    }

    /// Writes the finished file, unless every run failed and there are earlier rows.
    pub fn finish(&mut self, table: &Table) -> Result {
        self.appending = None;
        if !table.has_results() && (self.leftovers.in_file || self.leftovers.in_part) {
            self.notes.push(format!("no run ended well, so `{}` is left as it was", self.finished.path().display()));
            return Ok(());
        }
        if std::mem::take(&mut self.leftovers.in_file) && !has_lines_of(self.finished.path(), table) {
            self.keep(self.finished.path().to_owned())?;
        }
        self.finished.write_with(|out| table.write(out))?;
        if self.is_apart && !self.leftovers.in_part && self.part.exists() {
            std::fs::remove_file(&self.part).map_err(|cause| cannot_write(&self.part, &cause))?;
        }
        Ok(())
    }

    fn meanwhile(&self) -> &Path {
        if self.is_apart { &self.part } else { self.finished.path() }
    }

    fn rewrite(&mut self, table: &Table) -> Result {
        if self.is_apart && std::mem::take(&mut self.leftovers.in_part) {
            self.keep(self.part.clone())?;
        }
        let path = self.meanwhile();
        OutputFile::claim(path)?.write_with(|out| table.write(out))?;
        let opened = File::options().append(true).open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (written, file) = opened.map_err(|cause| cannot_write(path, &cause))?;
        self.appending = Some(Appending { file, columns: table.columns.len(), written, added: 0 });
        Ok(())
    }

    /// Copies a file to the first free name of `FILE.bak`, `FILE.2.bak` and so on.
    fn keep(&mut self, earlier: PathBuf) -> Result {
        let named = |ending: String| self.finished.path().with_added_extension(ending);
        let mut names = std::iter::once("bak".to_owned()).chain((2..).map(|number| format!("{number}.bak"))).map(named);
        let copy = names.find(|name| !name.exists()).unwrap_or_default();
        OutputFile::claim(&copy)?.write_with(|out| io::copy(&mut File::open(&earlier)?, out).map(drop))?;
        let [earlier, copy] = [&earlier, &copy].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        self.notes.push(format!("what `{earlier}` held is kept as `{copy}`"));
        Ok(())
    }
}

/// Whether a file is just what the table would write.
fn has_lines_of(path: &Path, table: &Table) -> bool {
    let lines = std::iter::once(table.heading_line()).chain((0..table.rows.len()).map(|place| table.line(place)));
    std::fs::read(path).is_ok_and(|bytes| lines.flat_map(String::into_bytes).eq(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cell;
    use crate::sweep::fingerprint::Stamp;

    #[test]
    fn a_table_that_grows_a_column_in_each_run_is_written_only_a_few_times_over() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows.csv");
        let (mut writer, mut table) = (RowWriter::open(OutputFile::claim(&path).unwrap()).unwrap(), Table::new(&[]));
        let mut rewritten = 0;
        for run in 1..=300 {
            let results = (1..=run).map(|item| (format!("value_{item}"), Cell::Integer(1))).collect();
            let place = table.add((Vec::new(), run), 1, Ok(results), Stamp::default()).unwrap();
            writer.add(&table, place).unwrap();
            rewritten += writer.appending.iter().filter(|open| open.added == 0).map(|open| open.written).sum::<u64>();
        }
        writer.finish(&table).unwrap();
        assert!(rewritten < 20 * path.metadata().unwrap().len(), "{rewritten}");
    }
}
