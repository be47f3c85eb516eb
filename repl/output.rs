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

/// Text in an ANSI style, such as `1;31`, if `colour` is wanted.
pub fn paint(colour: bool, style: &str, text: &str) -> String {
    if colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
}

/// A diagnostic and those related to it in a few lines each, which begin `file:line:column:` as editors expect.
pub fn render_briefly(fault: &Diagnostic, colour: bool) -> String {
    /// How much of a long line is shown on each side of the place.
    const CONTEXT: usize = 100;
    let (word, style) = [("hint", "1;36"), ("warning", "1;33"), ("error", "1;31")][fault.severity as usize];
    let place = fault.place().map(|(file, line, column)| format!("{file}:{line}:{column}: ")).unwrap_or_default();
    let mut text = format!("{place}{}: {}\n", paint(colour, style, word), fault.message);
    for (source, label) in fault.source.iter().flat_map(|source| fault.labels.iter().map(move |label| (source, label)))
    {
        let (line, column) = source.line_and_column(label.span.start);
        let (span, skipped) = (source.line_span(line), column.saturating_sub(CONTEXT));
        let written = source.text()[span.start as usize..span.end as usize].chars().skip(skipped).take(2 * CONTEXT);
        let written: String = written.map(|it| if it.is_control() { ' ' } else { it }).collect();
        let marked = source.text().get(label.span.start as usize..label.span.end.min(span.end) as usize);
        let marks = "^".repeat(marked.map_or(1, |marked| marked.chars().count().clamp(1, CONTEXT)));
        let marks = paint(colour, style, format!("{marks} {}", label.text).trim_end());
        text += &format!("{line:>5} | {}\n      | {}{marks}\n", written.trim_end(), " ".repeat(column - 1 - skipped));
    }
    text.extend(fault.help.iter().map(|help| format!("      = {help}\n")));
    text.extend(fault.related.iter().map(|related| render_briefly(related, colour)));
    text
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
            () if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) => {
                Err(io::ErrorKind::IsADirectory.into())
            }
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
        let mut draft = self.begin()?;
        draft.write_with(fill);
        draft.finish()
    }

    /// Starts the file's replacement, for contents that come a piece at a time.
    pub fn begin(&self) -> Outcome<Draft> {
        let opened = match self.is_stream() {
            true => std::fs::File::create(&self.path).map(|file| (file, None)),
            false => self.draft().map(tempfile::NamedTempFile::into_parts).map(|(file, name)| (file, Some(name))),
        };
        let (file, temporary) = opened.map_err(|cause| cannot_write(&self.path, &cause))?;
        Ok(Draft { path: self.path.clone(), out: io::BufWriter::new(file), temporary, written: Ok(()) })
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

/// Refuses outputs that would replace one of the files that the command reads, or each other.
pub fn keep_apart(outputs: &[&Option<OutputFile>], inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Outcome {
    let mut used: Vec<_> = inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok()).collect();
    for file in outputs.iter().copied().flatten().filter(|file| !file.is_stream()) {
        let path = std::path::absolute(&file.path).unwrap_or_else(|_| file.path.clone());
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
    path: PathBuf,
    out: io::BufWriter<std::fs::File>,
    temporary: Option<tempfile::TempPath>,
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
    pub fn finish(mut self) -> Outcome {
        let placed = self.written.and_then(|()| self.out.flush()).and_then(|()| match self.temporary {
            Some(temporary) => self.out.get_ref().sync_all().and_then(|()| Ok(temporary.persist(&self.path)?)),
            None => Ok(()),
        });
        match placed {
            // The file is a pipe whose reader has gone away, and wants nothing more.
            Err(cause) if is_closed_pipe(&cause) => Ok(()),
            other => other.map_err(|cause| cannot_write(&self.path, &cause)),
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
