//! Loading a file for its definitions alone.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Error, Host, Millis, Result, Session, Stop};
use mindfield_scenario::embodied;

use crate::model::session_for;

const MOST_FINDINGS: usize = 500;
/// How often Lisp may poll its host, which it does every few thousand steps, before its form is given up.
const MOST_POLLS: u32 = 2000;
pub(super) const NEEDS_TASK: &str = "check::needs_task";
const SKIPPED: &str = "check::skipped";
/// What is no finding: a skipped run, the end of a script, a chunk that is made by being named, and the lints,
/// which come when everything is loaded.
const IGNORED: [&str; 5] = [SKIPPED, "lisp::quit", "lisp::error_output", "chunk::implicit", "lint::"];
/// What is wrong whatever a skipped run would have done.
const DEFINITE: [&str; 8] = [
    "read::",
    "rule::",
    "type::",
    "parameter::",
    "buffer::unknown",
    "chunk::unknown_slot",
    "lisp::syntax",
    "lisp::undefined_function",
];

#[derive(Default)]
struct Notes {
    findings: Vec<Diagnostic>,
    polls: u32,
    has_skipped: bool,
}

/// A host that runs nothing, prints nothing, and keeps the warnings.
#[derive(Default)]
struct Inspector(Mutex<Notes>);

impl Inspector {
    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Inspector {
    fn print(&self, _: &str) {}

    fn warn(&self, warning: &Diagnostic) {
        let mut notes = self.notes();
        let is_among = |codes: &[&str]| codes.iter().any(|code| warning.code.starts_with(code));
        // A production may be missing only because it has not been learned.
        let is_certain = !notes.has_skipped || is_among(&DEFINITE) && warning.code != "rule::unknown";
        if is_certain && !is_among(&IGNORED) && notes.findings.len() < MOST_FINDINGS {
            let adds_commands = warning.source.as_ref().is_some_and(|it| it.text().contains("add-act-r-command"));
            notes.findings.push(missing_command(warning).filter(|_| !adds_commands).unwrap_or_else(|| warning.clone()));
        }
        notes.has_skipped |= warning.code.starts_with("check::");
    }

    fn interruption(&self) -> Option<Diagnostic> {
        let mut notes = self.notes();
        notes.polls += 1;
        (notes.polls > MOST_POLLS).then(|| {
            // Later forms get a little time each, enough to define things.
            notes.polls = MOST_POLLS - MOST_POLLS / 100;
            Diagnostic::hint("check::unfinished", "this computes for long, so the check has left it unfinished")
                .with_help("if it is a loop that should end, see that it does")
        })
    }

    fn conducts(&self) -> bool {
        true
    }

    fn conduct(&self, _: &mut Session, _: Millis, _: bool) -> Result<Stop> {
        Err(Error::Halt(Diagnostic::hint(SKIPPED, "a check runs nothing")))
    }
}

/// The hint that stands for a fault which comes only of a command that a task has yet to add.
fn missing_command(fault: &Diagnostic) -> Option<Diagnostic> {
    let wants_one =
        [Some(&fault.message), fault.help.as_ref()].into_iter().flatten().any(|text| text.contains("command"));
    let is_about_one = wants_one && ["command::unknown", "command::argument", "parameter::value"].contains(&fault.code);
    let name = fault.message.split('"').nth(1).filter(|_| is_about_one)?;
    let mut hint =
        Diagnostic::hint(NEEDS_TASK, format!("this needs the command \"{name}\", which the file does not add"));
    (hint.source, hint.labels) = (fault.source.clone(), fault.labels.clone());
    Some(hint.with_help("load its task first; to check both, check the task's file"))
}

/// The session that a file defines, and what was found on the way.
pub(super) fn load(source: &Source) -> (Session, Vec<Diagnostic>) {
    let text = format!("\n{}", source.text().to_lowercase());
    if !text.contains("\n(p ") || ["(define-model", "(load"].iter().any(|word| text.contains(word)) {
        return load_into(session_for(source), "", source);
    }
    // Bare productions are for some model to take in, an agent's or not: try both.
    let tried = [Session::new(), embodied::session()].map(|session| load_into(session, "(define-model rules)", source));
    let [standard, embodied] = tried;
    if embodied.1.len() < standard.1.len() { embodied } else { standard }
}

fn load_into(mut session: Session, preamble: &str, source: &Source) -> (Session, Vec<Diagnostic>) {
    let inspector = Arc::new(Inspector::default());
    session.console.set_host(Some(inspector.clone()));
    (session.options.all_warnings, session.options.read_only, session.options.keeps_going) = (true, true, true);
    let loaded = session.eval(preamble).and_then(|_| session.load_source(source));
    let mut findings = std::mem::take(&mut inspector.notes().findings);
    findings.extend(loaded.err().map(Diagnostic::from));
    (session, findings)
}
