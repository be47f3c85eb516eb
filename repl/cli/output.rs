//! Where results and messages go: standard output and standard error.
//!
//! Invariant: a closed pipe is no fault and ends nothing, so a command still writes its files. Any other failure to
//! write is reported.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use mindfield_grammar::Diagnostic;
use mindfield_study::Result;
use mindfield_study::output::cannot_write;

use crate::text::render;

/// The code of a failure whose causes the command has already shown.
pub(crate) const REPORTED: &str = "cli::reported";

/// Like standard output itself, this belongs to the process.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Whether the reader of standard output has gone away, as `head` does. Work that only prints may then stop.
pub fn is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

/// Writes text to standard output, unless its reader has gone away.
pub fn print(text: &str) -> Result {
    if is_closed() {
        return Ok(());
    }
    let mut out = io::stdout().lock();
    settle(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// Turns the result of writing to standard output into a command's.
pub fn settle(written: io::Result<()>) -> Result {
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

/// Writes a diagnostic to standard error.
pub fn report(fault: &Diagnostic) {
    note(&render(fault, wants_colour(&io::stderr())));
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{text}");
}
