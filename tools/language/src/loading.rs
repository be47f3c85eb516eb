//! Loading a file for its definitions alone.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mindfield_grammar::{Diagnostic, Source, mend, read};
use mindfield_runtime::lisp::FileAccess;
use mindfield_runtime::{Error, Host, Millis, Result, Session, Stop};

use crate::outline::Outline;

const MAX_FINDINGS: usize = 500;
/// How often Lisp may poll its host, which it does every few thousand steps, before its form is given up.
const MAX_POLLS: u32 = 2000;
pub(crate) const NEEDS_TASK: &str = "check::needs_task";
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
struct Progress {
    findings: Vec<Diagnostic>,
    polls: u32,
    has_skipped: bool,
}

/// A host that runs nothing, prints nothing, and keeps the warnings.
#[derive(Default)]
struct CheckingHost(Mutex<Progress>);

impl CheckingHost {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for CheckingHost {
    fn print(&self, _: &str) {}

    fn warn(&self, warning: &Diagnostic) {
        let mut progress = self.progress();
        let is_among = |codes: &[&str]| codes.iter().any(|code| warning.code.starts_with(code));
        // A production may be missing only because it has not been learned.
        let is_certain = !progress.has_skipped || is_among(&DEFINITE) && warning.code != "rule::unknown";
        if is_certain && !is_among(&IGNORED) && progress.findings.len() < MAX_FINDINGS {
            progress.findings.push(warning.clone());
        }
        progress.has_skipped |= warning.code.starts_with("check::");
    }

    fn interruption(&self) -> Option<Diagnostic> {
        let mut progress = self.progress();
        progress.polls += 1;
        (progress.polls > MAX_POLLS).then(|| {
            // Later forms get a little time each, enough to define things.
            progress.polls = MAX_POLLS - MAX_POLLS / 100;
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
    let name = &fault.undefined.as_ref().filter(|it| it.kind == "command")?.name;
    let mut hint =
        Diagnostic::hint(NEEDS_TASK, format!("this needs the command \"{name}\", which the file does not add"));
    (hint.source, hint.labels) = (fault.source.clone(), fault.labels.clone());
    Some(hint.with_help("load its task first; to check both, check the task's file"))
}

/// The session that a file defines, and what was found on the way.
pub(crate) struct Loaded {
    pub session: Session,
    pub findings: Vec<Diagnostic>,
}

/// Loads a file into an empty session, inside a model if it needs one. `others` stand in for the files of their names.
///
/// A file that cannot be read is mended and loaded all the same, for the faults that are certain in the rest of it.
pub(crate) fn load(session: Session, source: &Source, others: &[Source]) -> Loaded {
    let first = load_as_written(session.clone(), source, others);
    let faulty = first.findings.iter().filter(|it| it.code.starts_with("read::")).filter_map(|it| it.source.as_ref());
    let broken: Vec<_> = faulty.filter(|file| read(file).is_err()).cloned().collect();
    if broken.is_empty() {
        return first;
    }
    let mended: Vec<_> = broken.iter().map(mend).collect();
    let own = mended.iter().find(|file| file.name() == source.name()).unwrap_or(source);
    let Loaded { session, findings } = load_as_written(session, own, &[others, &mended].concat());
    let mut all: Vec<_> = first.findings.into_iter().filter(|it| it.code.starts_with("read::")).collect();
    let faults = all.iter().flat_map(|it| it.related.iter().chain([it]));
    let lines: Vec<_> = faults.filter_map(Diagnostic::place).map(|(file, line, _)| (file.to_owned(), line)).collect();
    for mut finding in findings.into_iter().filter(|it| DEFINITE[1..6].iter().any(|code| it.code.starts_with(code))) {
        restore(&mut finding, &broken);
        // On the line of a fault, another is more likely to come of the repair.
        all.extend(
            Some(finding)
                .filter(|it| it.place().is_none_or(|(file, line, _)| !lines.contains(&(file.to_owned(), line)))),
        );
    }
    Loaded { session, findings: all }
}

/// Has a finding in a mended text point into the text as it is.
fn restore(finding: &mut Diagnostic, broken: &[Source]) {
    finding.related.iter_mut().for_each(|related| restore(related, broken));
    if let Some(file) = broken.iter().find(|file| finding.source.as_ref().is_some_and(|it| it.name() == file.name())) {
        finding.source = Some(file.clone());
        finding.labels.iter_mut().for_each(|label| label.span.end = label.span.end.min(file.text().len() as u32));
    }
}

fn load_as_written(mut session: Session, source: &Source, others: &[Source]) -> Loaded {
    let host = Arc::new(CheckingHost::default());
    session.console.set_host(Some(host.clone()));
    let options = &mut session.options;
    (options.all_warnings, options.keeps_going, options.file_access) = (true, true, FileAccess::Private);
    others.iter().chain([source]).for_each(|file| session.lisp.supply_file(file.clone()));
    let preamble = if Outline::of(source).needs_model() { "(define-model rules)" } else { "" };
    let loaded = session.eval(preamble).and_then(|_| session.load_source(source));
    let mut findings = std::mem::take(&mut host.progress().findings);
    // A file that adds commands is its own task, so one that it lacks is a mistake.
    let mut tasks = BTreeMap::new();
    let mut is_task =
        |file: &Source| *tasks.entry(file.name().to_owned()).or_insert_with(|| Outline::of(file).adds_commands);
    for finding in &mut findings {
        if let Some(hint) = missing_command(finding).filter(|it| !it.source.as_ref().is_some_and(&mut is_task)) {
            *finding = hint;
        }
    }
    findings.extend(loaded.err().map(Diagnostic::from));
    Loaded { session, findings }
}
