//! Checking each open file after its edits, and telling the editor what was found in every file that it reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lsp_server::{Message, Notification};
use mindfield_grammar::{Diagnostic, Severity, Source};
use mindfield_language::{Report, check_quickly};
use serde_json::{Value as Json, json};

use super::positions::{Lines, address_of};

/// How long a request waits for the check of the latest text, before it makes do with that of an earlier one.
const PATIENCE: Duration = Duration::from_secs(2);
const STACK_BYTES: usize = 16 << 20;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the editor has been told. Several files' checks may find something in one that they all load.
pub struct Board {
    send: Box<dyn Fn(Message) + Send + Sync>,
    /// The findings, by the file that they are in and then by the one that was checked.
    findings: Mutex<BTreeMap<String, BTreeMap<String, Vec<Json>>>>,
    /// The editor's own spelling of each open file's address.
    addresses: Mutex<BTreeMap<String, String>>,
}

impl Board {
    pub fn new(send: impl Fn(Message) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { send: Box::new(send), findings: Mutex::default(), addresses: Mutex::default() })
    }

    pub fn send(&self, message: Message) {
        (self.send)(message);
    }

    pub fn note_address(&self, name: &str, address: &str) {
        lock(&self.addresses).insert(name.to_owned(), address.to_owned());
    }

    pub fn address(&self, name: &str) -> String {
        lock(&self.addresses).get(name).cloned().unwrap_or_else(|| address_of(name))
    }

    /// Replaces all that the check of one file has found.
    fn publish(&self, checked: &str, version: Option<i64>, findings: &[Diagnostic]) {
        let mut board = lock(&self.findings);
        let earlier = board.iter_mut().filter_map(|(file, by)| by.remove(checked).map(|_| file.clone()));
        let mut touched: BTreeSet<_> = earlier.chain([checked.to_owned()]).collect();
        for finding in findings {
            let file =
                finding.source.as_ref().map(Source::name).filter(|it| *it == checked || Path::new(it).is_absolute());
            let found = board.entry(file.unwrap_or(checked).to_owned()).or_default().entry(checked.to_owned());
            found.or_default().push(as_json(finding, file.is_some()));
            touched.extend(file.map(str::to_owned));
        }
        for file in touched {
            let mut all: Vec<&Json> = Vec::new();
            for finding in board.get(&file).into_iter().flat_map(BTreeMap::values).flatten() {
                all.extend(Some(finding).filter(|it| !all.contains(it)));
            }
            let mut parameters = json!({ "uri": self.address(&file), "diagnostics": all });
            version.filter(|_| file == checked).inspect(|version| parameters["version"] = json!(version));
            self.send(Notification::new("textDocument/publishDiagnostics".to_owned(), parameters).into());
        }
    }
}

/// A finding at its own place, or else at the top of the file with its place in words.
pub fn as_json(finding: &Diagnostic, is_in_place: bool) -> Json {
    let (nowhere, help) =
        (Source::new("", ""), finding.help.as_ref().map_or(String::new(), |help| format!("\n{help}")));
    let source = finding.source.as_ref().filter(|_| is_in_place);
    let span = finding.labels.first().map(|label| label.span).unwrap_or_default();
    json!({
        "range": Lines::of(source.unwrap_or(&nowhere)).range(span),
        "severity": match finding.severity { Severity::Error => 1, Severity::Warning => 2, Severity::Hint => 3 },
        "code": finding.code, "source": "mindfield",
        "message": if is_in_place { format!("{}{help}", finding.message) } else { finding.one_line() },
    })
}

#[derive(Default)]
struct Desk {
    /// The open files as they now are, if they have yet to be checked.
    waiting: Option<Arc<[Source]>>,
    version: Option<i64>,
    is_busy: bool,
    is_closed: bool,
    report: Arc<Report>,
}

/// The thread that checks one file. It skips any text that has been edited again by the time that it is free.
pub struct Checker(Arc<(Mutex<Desk>, Condvar)>);

impl Checker {
    pub fn start(name: String, board: Arc<Board>) -> Option<Self> {
        let shared = Arc::new((Mutex::<Desk>::default(), Condvar::new()));
        let (own, thread) = (shared.clone(), std::thread::Builder::new().stack_size(STACK_BYTES));
        let work = move || {
            let (desk, changed) = &*own;
            loop {
                let is_idle = |desk: &mut Desk| desk.waiting.is_none() && !desk.is_closed;
                let mut now = changed.wait_while(lock(desk), is_idle).unwrap_or_else(PoisonError::into_inner);
                let Some(sources) = now.waiting.take().filter(|_| !now.is_closed) else { break };
                now.is_busy = true;
                drop(now);
                let report = sources.iter().find(|it| it.name() == name).map(|it| check_quickly(it, &sources));
                let mut now = lock(desk);
                (now.is_busy, now.report) = (false, Arc::new(report.unwrap_or_default()));
                if now.waiting.is_none() && !now.is_closed {
                    board.publish(&name, now.version, &now.report.findings);
                }
                changed.notify_all();
            }
            board.publish(&name, None, &[]);
        };
        thread.spawn(work).ok().map(|_| Self(shared))
    }

    pub fn ask(&self, sources: Arc<[Source]>, version: Option<i64>) {
        let mut desk = lock(&self.0.0);
        (desk.waiting, desk.version) = (Some(sources), version.or(desk.version));
        self.0.1.notify_all();
    }

    /// Whether the findings may depend on a file.
    pub fn reads(&self, name: &str) -> bool {
        let desk = lock(&self.0.0);
        desk.is_busy || desk.waiting.is_some() || desk.report.may_depend_on(name)
    }

    pub fn report(&self) -> Arc<Report> {
        let waited =
            self.0.1.wait_timeout_while(lock(&self.0.0), PATIENCE, |desk| desk.is_busy || desk.waiting.is_some());
        waited.unwrap_or_else(PoisonError::into_inner).0.report.clone()
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        lock(&self.0.0).is_closed = true;
        self.0.1.notify_all();
    }
}
