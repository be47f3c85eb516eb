//! Where results and messages go: standard output, standard error and files.
//!
//! Invariant: a file is written whole or not at all, and a closed pipe ends the process quietly.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use miette::{GraphicalReportHandler, GraphicalTheme};
use mindfield_grammar::Diagnostic;

/// What a command comes to: its result, or a fault in the user's input.
pub type Outcome<T = ()> = Result<T, Diagnostic>;

/// Writes text to standard output.
pub fn print(text: &str) -> Outcome {
    let mut out = io::stdout().lock();
    settle(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// Turns the result of writing to standard output into an outcome. A reader that has gone away wants
/// nothing more, so that ends the process.
pub fn settle(written: io::Result<()>) -> Outcome {
    match written {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        other => other.map_err(|cause| cannot_write(Path::new("standard output"), &cause)),
    }
}

/// Whether text for this stream may be coloured.
pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A diagnostic as a person reads it, with the source beside it.
pub fn render(fault: &Diagnostic, colour: bool) -> String {
    let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let mut text = String::new();
    match GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).render_report(&mut text, fault) {
        Ok(()) => text,
        Err(_) => fault.one_line() + "\n",
    }
}

/// Writes a diagnostic to standard error.
pub fn report(fault: &Diagnostic) {
    note(&render(fault, wants_colour(&io::stderr())));
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{text}");
}

/// A file that is about to be written. Claim it before a long run, so that a bad path fails at once.
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Checks that `path` can be written, and leaves any file that is there as it is.
    pub fn claim(path: &Path) -> Outcome<Self> {
        let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.to_owned()) };
        let checked = match () {
            () if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            () if file.is_stream() => Ok(()),
            () => file.draft().map(drop),
        };
        checked.map_err(|cause| cannot_write(path, &cause))?;
        Ok(file)
    }

    /// Replaces the file with `contents`.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Outcome {
        self.write_with(|out| out.write_all(contents.as_ref()))
    }

    /// Replaces the file with what `fill` writes, once `fill` has succeeded.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        let fill = |file: &std::fs::File| {
            let mut out = io::BufWriter::new(file);
            fill(&mut out).and_then(|()| out.flush())
        };
        let written = if self.is_stream() {
            std::fs::File::create(&self.path).and_then(|file| fill(&file))
        } else {
            self.draft().and_then(|draft| {
                fill(draft.as_file())?;
                draft.as_file().sync_all()?;
                draft.persist(&self.path).map(drop).map_err(|failure| failure.error)
            })
        };
        written.map_err(|cause| cannot_write(&self.path, &cause))
    }

    /// Devices and pipes cannot be replaced by renaming.
    fn is_stream(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::Builder::new().prefix(".mindfield-").make_in(folder, |path| std::fs::File::create_new(path))
    }
}

/// The diagnostic for a failed write.
pub fn cannot_write(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error("file::unwritable", format!("cannot write `{}`: {cause}", path.display()))
        .with_help("check that the folder exists, that you may write there, and that the disk has room")
}
