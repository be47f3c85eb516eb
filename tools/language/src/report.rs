//! What a check found, sorted by what ACT-R would do about each fault.

use mindfield_grammar::{Diagnostic, Severity};
use mindfield_runtime::{MindId, Session, Symbol};

use crate::{graph, lint};

/// The warnings about what ACT-R takes as it is written. For any other, it rejects, drops or ignores something.
const ACCEPTED: [&str; 9] = [
    "chunk::unknown_slot",
    "device::replaced",
    lint::CLASH,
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

    /// What `work` makes of each model, given its name and a session in which it is current.
    fn for_each_model<T>(&self, work: impl Fn(&str, &Session) -> T) -> Vec<T> {
        let mut results = Vec::new();
        for (session, models) in &self.sessions {
            let mut session = session.clone();
            for (name, id) in models {
                session.choose_model(Some(*id));
                results.push(work(name, &session));
            }
        }
        results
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
    pub(crate) fn lint(&mut self, task_words: &[Symbol]) {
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
