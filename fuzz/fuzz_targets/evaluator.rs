//! Any model file loads and runs, or stops with a message. It may not write files, and its time is bounded.
#![no_main]

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use mindfield_runtime::{Diagnostic, Host, Session, Source};

const MOST_POLLS: u32 = 3;

#[derive(Default)]
struct Impatient(AtomicU32);

impl Host for Impatient {
    fn print(&self, _: &str) {}

    fn warn(&self, warning: &Diagnostic) {
        warning.one_line();
    }

    fn interruption(&self) -> Option<Diagnostic> {
        (self.0.fetch_add(1, Ordering::Relaxed) >= MOST_POLLS).then(|| Diagnostic::error("fuzz::enough", "enough"))
    }
}

thread_local! {
    static FRESH: Session = {
        let mut session = Session::new();
        session.options.read_only = true;
        // Every later model then starts from the blank mind that this one built.
        session.eval("(define-model first) (clear-all)").expect("an empty model loads");
        session
    };
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut session = FRESH.with(Session::clone);
    session.console.set_host(Some(Arc::new(Impatient::default())));
    if let Err(fault) = session.load_source(&Source::decode("fuzz.lisp", bytes)) {
        Diagnostic::from(fault).one_line();
    }
});
