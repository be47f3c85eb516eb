//! The files that commands write.
//!
//! Invariant: a file is replaced whole or not at all, by renaming a finished one onto it.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use mindfield_grammar::Diagnostic;

use crate::Result;

/// A stream even where the shell has sent it to a file, which may have earlier contents to keep.
const STANDARD_OUTPUT: &str = "/dev/stdout";

/// A file that is about to be written. Claim it before a long run, so that a bad path fails at once.
#[derive(Clone)]
pub struct OutputFile {
    path: PathBuf,
    /// Devices and pipes cannot be replaced by renaming.
    is_stream: bool,
}

/// Claims a file that may not have been asked for.
pub fn claim(path: Option<impl AsRef<Path>>) -> Result<Option<OutputFile>> {
    path.map(|path| OutputFile::claim(path.as_ref())).transpose()
}

impl OutputFile {
    /// Checks that `path` can be written, and leaves any file that is there as it is.
    pub fn claim(path: &Path) -> Result<Self> {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(cannot_write(path, &io::ErrorKind::IsADirectory.into()));
        }
        if path.exists() && (path == STANDARD_OUTPUT || !path.is_file()) {
            return Ok(Self { path: path.to_owned(), is_stream: true });
        }
        // Renaming would find out only at the end that a name is too long, and never that a file is read-only.
        match File::options().append(true).open(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cannot_write(path, &cause)),
            _ => {}
        }
        let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.to_owned()), is_stream: false };
        file.temporary().map_err(|cause| cannot_write(path, &cause))?;
        Ok(file)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is a device or a pipe, which can be written only once.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Replaces the file with `contents`.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result {
        self.write_with(|out| out.write_all(contents.as_ref()))
    }

    /// Replaces the file with what `fill` writes, once `fill` has succeeded.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        self.replace(|out| fill(out))
    }

    /// The same with the writer's type in view, which lets the system copy from one file to another by itself.
    fn replace(&self, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result {
        let fill = |file: &File| {
            let mut out = BufWriter::new(file);
            fill(&mut out).and_then(|()| out.flush())
        };
        self.settle(match self.is_stream {
            true => self.open_stream().and_then(|stream| fill(&stream)),
            false => self.temporary().and_then(|temporary| {
                fill(temporary.as_file())?;
                if let Ok(earlier) = self.path.metadata() {
                    // Some file systems have no permissions to set.
                    let _ = temporary.as_file().set_permissions(earlier.permissions());
                }
                temporary.as_file().sync_all()?;
                Ok(temporary.persist(&self.path).map(drop)?)
            }),
        })
    }

    /// Starts the file's replacement, for contents that come a piece at a time.
    pub fn begin(&self) -> Result<Draft> {
        // Until it is finished a draft has no name, so a kill leaves nothing behind.
        let opened = if self.is_stream { self.open_stream() } else { tempfile::tempfile_in(self.folder()) };
        let out = BufWriter::with_capacity(1 << 16, opened.map_err(|cause| cannot_write(&self.path, &cause))?);
        Ok(Draft { file: self.clone(), out, written: Ok(()) })
    }

    fn open_stream(&self) -> io::Result<File> {
        #[cfg(unix)]
        if self.path.as_path() == STANDARD_OUTPUT {
            return std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(File::from);
        }
        File::create(&self.path)
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    fn temporary(&self) -> io::Result<tempfile::NamedTempFile> {
        tempfile::Builder::new().prefix(".mindfield-").make_in(self.folder(), |path| File::create_new(path))
    }

    fn settle(&self, written: io::Result<()>) -> Result {
        match written {
            // The file is a pipe whose reader has gone away, and wants nothing more.
            Err(cause) if is_closed_pipe(&cause) => Ok(()),
            other => other.map_err(|cause| cannot_write(&self.path, &cause)),
        }
    }
}

/// Refuses outputs that would replace one of the files that the command reads, or each other.
pub fn keep_apart(outputs: &[&Option<OutputFile>], inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
    let mut used: Vec<_> = inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok()).collect();
    for file in outputs.iter().copied().flatten().filter(|file| !file.is_stream) {
        let folder = file.folder().canonicalize().map_err(|cause| cannot_write(&file.path, &cause))?;
        let path = folder.join(file.path.file_name().unwrap_or_default());
        if used.contains(&path) {
            let message = format!("writing `{}` would replace a file that this command also uses", path.display());
            return Err(Diagnostic::error("file::in_use", message).with_help("give each output a name of its own"));
        }
        used.push(path);
    }
    Ok(())
}

/// A file's new contents, which take its place only at [`Draft::finish`].
pub struct Draft {
    file: OutputFile,
    out: BufWriter<File>,
    written: io::Result<()>,
}

impl Draft {
    /// Adds what `fill` writes. The first failure is kept for [`Draft::finish`] to report.
    pub fn write_with(&mut self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.written.is_ok() {
            self.written = fill(&mut self.out);
        }
    }

    /// Puts the contents in place, if all of them were written.
    pub fn finish(mut self) -> Result {
        match self.written.and_then(|()| self.out.flush()) {
            Ok(()) if !self.file.is_stream => {
                let contents = self.out.get_mut();
                self.file.replace(|out| contents.rewind().and_then(|()| io::copy(contents, out)).map(drop))
            }
            written => self.file.settle(written),
        }
    }
}

/// The CSV writer wraps the error that it meets.
fn is_closed_pipe(cause: &io::Error) -> bool {
    match cause.get_ref().and_then(|inner| inner.downcast_ref()).map(csv::Error::kind) {
        Some(csv::ErrorKind::Io(inner)) => is_closed_pipe(inner),
        _ => cause.kind() == io::ErrorKind::BrokenPipe,
    }
}

/// The diagnostic for a failed write.
pub fn cannot_write(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error("file::unwritable", format!("cannot write `{}`: {cause}", path.display()))
        .with_help("check that the folder exists, that you may write there, and that the disk has room")
}
