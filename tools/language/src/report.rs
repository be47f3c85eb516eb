//! What a check found, sorted by what ACT-R would do about each fault.

use mindfield_grammar::{Diagnostic, Severity, Source};
use mindfield_runtime::{MindId, Session};

use crate::{graph, lint};

/// The warnings about what ACT-R takes as it is written. For any other, it rejects, drops or ignores something.
const ACCEPTED: &[&str] = &[
    "chunk::unknown_slot",
    "device::replaced",
    lint::CLASH,
    lint::NAME_OR_STRING,
    lint::REFUSED_REQUEST,
    "lisp::warning",
    "memory::late_parameter",
    "memory::negative_strength",
    "model::warning",
    "parameter::needs_esc",
    "parameter::odd",
];

/// What a check found.
#[derive(Default)]
pub struct Report {
    /// The findings, in the order of their places.
    pub findings: Vec<Diagnostic>,
    /// Each session that was loaded, with the name and the mind of each of its models.
    sessions: Vec<(Session, Vec<(String, MindId)>)>,
    /// The names of the files that were read.
    pub(crate) files: Vec<String>,
}

impl Report {
    /// How many findings are of this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// For each model, which production can follow which, in DOT.
    pub fn graphs(&self) -> Result<String, Diagnostic> {
        self.for_each_model(graph::dot).into_iter().collect()
    }

    /// Whether a change to a file could change the findings.
    pub fn may_depend_on(&self, file: &str) -> bool {
        let name = |path: &str| std::path::Path::new(path).file_name().map(std::ffi::OsStr::to_owned);
        self.count(Severity::Error) > 0 || self.files.iter().any(|read| name(read) == name(file))
    }

    /// For each model, its name and a session in which it is current.
    fn models(&self) -> impl Iterator<Item = (&str, Session)> {
        self.sessions.iter().flat_map(|(session, models)| {
            models.iter().map(|(name, id)| {
                let mut session = session.clone();
                session.choose_model(Some(*id));
                (name.as_str(), session)
            })
        })
    }

    pub(crate) fn each_session(&self) -> impl Iterator<Item = Session> {
        self.models().map(|(_, session)| session)
    }

    /// A session whose current model is the one that is being defined at a byte of the checked file, or else any other,
    /// or else an empty one.
    pub(crate) fn session_at(&self, source: &Source, offset: u32) -> Session {
        let before = source.text()[..source.text().floor_char_boundary(offset as usize)].to_lowercase();
        let own = before.rsplit_once("(define-model").and_then(|(_, rest)| rest.split_whitespace().next());
        let found = self.models().find(|(name, _)| Some(*name) == own).or_else(|| self.models().next());
        found.map(|(_, session)| session).unwrap_or_else(|| {
            let mut session =
                if crate::check::is_scenario(source) { mindfield_scenario::session() } else { Session::new() };
            _ = session.eval("(define-model empty)");
            session
        })
    }

    /// What `work` makes of each model, given its name and a session in which it is current.
    fn for_each_model<T>(&self, work: impl Fn(&str, &Session) -> T) -> Vec<T> {
        self.models().map(|(name, session)| work(name, &session)).collect()
    }

    /// Adds a finding and those that it carries, each once.
    pub(crate) fn add(&mut self, mut finding: Diagnostic) {
        let related = std::mem::take(&mut finding.related);
        if finding.severity == Severity::Warning && !ACCEPTED.contains(&finding.code) {
            finding = finding.into_error();
        }
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
        related.into_iter().for_each(|finding| self.add(finding));
    }

    /// Adds the lints, unless a part is missing, which would make the rest seem wrong.
    pub(crate) fn lint(&mut self, task_words: &lint::TaskWords) {
        if self.count(Severity::Error) == 0 {
            let hints = self.for_each_model(|_, session| lint::hints(session, task_words));
            hints.into_iter().flatten().for_each(|hint| self.add(hint));
        }
    }

    /// Adds a loaded session, whose models are to be examined under these names.
    pub(crate) fn add_session(&mut self, session: Session, models: Vec<(String, MindId)>) {
        self.sessions.push((session, models));
    }
}

impl From<Diagnostic> for Report {
    /// The report on a file that could not be read.
    fn from(fault: Diagnostic) -> Self {
        let mut report = Self::default();
        report.add(fault);
        report
    }
}
