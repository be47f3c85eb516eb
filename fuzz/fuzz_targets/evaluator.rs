//! Any model file loads and runs, or stops with a message. It may not write files, and its time is bounded.
#![no_main]

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use mindfield_runtime::{Diagnostic, FileAccess, Host, Session, Source};

const MAX_POLLS: u32 = 3;

#[derive(Default)]
struct Impatient(AtomicU32);

impl Host for Impatient {
    fn print(&self, _: &str) {}

    fn warn(&self, warning: &Diagnostic) {
        warning.one_line();
    }

    fn interruption(&self) -> Option<Diagnostic> {
        (self.0.fetch_add(1, Ordering::Relaxed) >= MAX_POLLS).then(|| Diagnostic::error("fuzz::enough", "enough"))
    }
}

thread_local! {
    static FRESH: Session = {
        let mut session = Session::new();
        (session.options.file_access, session.options.keeps_going) = (FileAccess::Sealed, true);
        // Every later model then starts from the blank mind that this one built.
        session.eval("(define-model first) (clear-all)").expect("an empty model loads");
        session
    };
}

/// The text with its parentheses matched, since most mutations would otherwise get no further than the reader.
fn balanced(text: &str) -> String {
    let (mut kept, mut depth) = (String::new(), 0_usize);
    for character in text.chars() {
        match character {
            '(' => depth += 1,
            ')' if depth == 0 => continue,
            ')' => depth -= 1,
            _ => {}
        }
        kept.push(character);
    }
    kept + "\n" + &")".repeat(depth)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut session = FRESH.with(Session::clone);
    session.console.set_host(Some(Arc::new(Impatient::default())));
    let loaded = session.load_source(&Source::new("fuzz.lisp", &balanced(&String::from_utf8_lossy(bytes))));
    if let Err(fault) = loaded {
        Diagnostic::from(fault).one_line();
    }
});
