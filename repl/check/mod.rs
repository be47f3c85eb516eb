//! Checking a file without running it.
//!
//! The file is loaded in a session that runs no event, writes no file and goes on past every fault. What the runtime
//! says meanwhile is sorted by what ACT-R would do about it, and the runtime's lints are added.

mod graph;
mod loading;

use mindfield_grammar::{Diagnostic, Kind, Severity, Source};
use mindfield_runtime::{MindId, Session, Symbol, lint};
use mindfield_scenario::{Files, Scenario, symbol_of};

use crate::model::{model_source, names_scenario};
use crate::output::Outcome;

/// The warnings about what ACT-R takes as it is written. For any other, it rejects, drops or ignores something.
const ACCEPTED: [&str; 8] = [
    "chunk::unknown_slot",
    "device::replaced",
    "lisp::warning",
    "memory::late_parameter",
    "memory::negative_strength",
    "model::warning",
    "parameter::needs_esc",
    "parameter::odd",
];
/// The forms whose words the lints see for themselves.
const DEFINING: [&str; 7] = ["p", "define-p", "chunk-type", "define-chunks", "add-dm", "goal-focus", "sgp"];

/// The task word which tells the lints that memory may come to hold anything.
const ADDS_MEMORIES: Symbol = Symbol::of("ADD-DM");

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
    pub fn graphs(&self) -> Outcome<String> {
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

    fn add(&mut self, mut finding: Diagnostic) {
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
    fn lint(&mut self, task_words: &[Symbol]) {
        if self.count(Severity::Error) == 0 {
            let hints = self.for_each_model(|_, session| lint::hints(session, task_words.iter().copied()));
            hints.into_iter().flatten().for_each(|hint| self.add(hint));
        }
    }

    fn check_model(&mut self, source: &Source) {
        let (session, findings) = loading::load(source);
        findings.into_iter().for_each(|finding| self.add(finding));
        let mut words: Vec<_> = session.lisp.files_read().chain([source]).flat_map(task_words).collect();
        words.extend(self.findings.iter().any(|it| it.code == loading::NEEDS_TASK).then_some(ADDS_MEMORIES));
        let models = session.models().map(|(name, id)| (session.shown(name), id)).collect();
        self.sessions.push((session, models));
        self.lint(&words);
    }

    fn check_scenario(&mut self, name: &str) -> Outcome {
        let scenario = Scenario::open(name)?;
        scenario.trials()?;
        let mut minds = Vec::new();
        for condition in scenario.conditions() {
            let Ok(world) = scenario.start(condition, 1, 0).map_err(|fault| self.add(fault)) else { continue };
            for agent in world.agents() {
                let files: Vec<_> = agent.template().sources().iter().map(|source| source.name().to_owned()).collect();
                if !minds.contains(&files) {
                    let session = agent.session();
                    self.sessions.push((session.clone(), vec![(agent.group().to_owned(), session.mind.id)]));
                    minds.push(files);
                }
            }
        }
        scenario.library().warnings().into_iter().for_each(|warning| self.add(warning));
        // A scenario may give goals, memories and messages at any time.
        let mut words = vec![ADDS_MEMORIES];
        for source in scenario.library().files().sources() {
            match names_scenario(source.name()) {
                true => words
                    .extend(source.text().split(|it: char| !it.is_alphanumeric() && !"-_".contains(it)).map(symbol_of)),
                false => words.extend(task_words(&source)),
            }
        }
        self.lint(&words);
        Ok(())
    }
}

/// The names in a file's task code, which is all but the plain definitions of a model.
fn task_words(source: &Source) -> Vec<Symbol> {
    let tokens = mindfield_grammar::read(source).map(|syntax| syntax.tokens).unwrap_or_default();
    // For each list that is open: whether it is inside a definition, and whether it is inside other code.
    let (mut lists, mut words) = (vec![(false, false)], Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let (is_defining, is_code) = lists.last().copied().unwrap_or_default();
        match token.kind {
            Kind::Open => {
                let head = tokens.get(at + 1).map(|head| head.text(source.text()).to_lowercase()).unwrap_or_default();
                let is_rule = DEFINING[..2].contains(&&*head);
                let is_definition =
                    is_rule || !is_code && (DEFINING.contains(&&*head) || head == "declare-buffer-usage");
                lists.push((is_defining || is_definition, is_code || head != "define-model"));
            }
            Kind::Close => drop(lists.pop()),
            Kind::Atom | Kind::String if !is_defining => {
                words.push(symbol_of(token.text(source.text()).trim_matches('"')))
            }
            _ => {}
        }
    }
    words
}

/// Checks a model file, a rule file or a scenario, given by its path or its bundled name.
pub fn check(name: &str) -> Report {
    let mut report = Report::default();
    let checked = match names_scenario(name) {
        true => report.check_scenario(name),
        false => model_source(name, &Files::default()).map(|source| report.check_model(&source)),
    };
    checked.unwrap_or_else(|fault| report.add(fault));
    report.findings.sort_by_cached_key(|it| {
        it.source.as_ref().zip(it.labels.first()).map(|(file, label)| (file.name().to_owned(), label.span.start))
    });
    report
}
