//! Where results and messages go: standard output, standard error and files.
//!
//! Invariant: a closed pipe is no fault and ends nothing, so a command still writes its files. Any other failure to
//! write is reported.

pub(crate) mod layout;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use miette::{GraphicalReportHandler, GraphicalTheme};
use mindfield_grammar::Diagnostic;

pub use mindfield_study::output::{Draft, OutputFile, cannot_write, claim, keep_apart};

/// What a command comes to: its result, or a fault in the user's input.
pub type Outcome<T = ()> = Result<T, Diagnostic>;

/// The code of a failure whose causes the command has already shown.
pub(crate) const REPORTED: &str = "cli::reported";

/// Like standard output itself, this belongs to the process.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Whether the reader of standard output has gone away, as `head` does. Work that only prints may then stop.
pub fn is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

/// Writes text to standard output, unless its reader has gone away.
pub fn print(text: &str) -> Outcome {
    if is_closed() {
        return Ok(());
    }
    let mut out = io::stdout().lock();
    settle(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// Turns the result of writing to standard output into an outcome.
pub fn settle(written: io::Result<()>) -> Outcome {
    match written {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
            IS_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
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
