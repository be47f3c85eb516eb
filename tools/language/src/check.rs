//! Checking a file without running it.
//!
//! The file is loaded in a session that runs no event, changes no file and goes on past every fault. What the runtime
//! says meanwhile goes into the report, and the lints are added.

use std::path::Path;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Session, Symbol};
use mindfield_scenario::{Files, Item, Node, Scenario, symbol_of};

use crate::lint::clashes;
use crate::loading::{Loaded, NEEDS_TASK, load};
use crate::outline::Outline;
use crate::report::Report;
use crate::sessions::session_for;

/// The task word which tells the lints that memory may come to hold anything.
const ADDS_MEMORIES: Symbol = Symbol::of("ADD-DM");

/// Checks the text of a model file or a rule file, or of a scenario if its name ends in `.toml`.
///
/// Each of `others` stands in for the file of its name, as an editor's unsaved text does. Any other file that the text
/// needs is read from the disk.
pub fn check(source: &Source, others: &[Source]) -> Report {
    let mut report = Report::default();
    match is_scenario(source) {
        true => check_scenario(&mut report, source, others).unwrap_or_else(|fault| report.add(fault)),
        false => check_model(&mut report, source, others),
    }
    report.findings.sort_by_cached_key(|it| {
        it.source.as_ref().zip(it.labels.first()).map(|(file, label)| (file.name().to_owned(), label.span.start))
    });
    report
}

fn is_scenario(source: &Source) -> bool {
    Path::new(source.name()).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn load_model(source: &Source, others: &[Source]) -> Loaded {
    if !Outline::of(source).needs_model() {
        return load(session_for(source, others), source, others);
    }
    // Bare productions are for some model to take in, an agent's or not: try both.
    let [standard, embodied] =
        [Session::new(), mindfield_scenario::session()].map(|session| load(session, source, others));
    if embodied.findings.len() < standard.findings.len() { embodied } else { standard }
}

fn check_model(report: &mut Report, source: &Source, others: &[Source]) {
    let Loaded { session, findings } = load_model(source, others);
    let mut words: Vec<_> = session.lisp.files_read().chain([source]).flat_map(task_words).collect();
    words.extend(findings.iter().any(|it| it.code == NEEDS_TASK).then_some(ADDS_MEMORIES));
    findings.into_iter().for_each(|finding| report.add(finding));
    let models = session.models().map(|(name, id)| (session.shown(name), id)).collect();
    report.add_session(session, models);
    report.lint(&words);
}

fn check_scenario(report: &mut Report, source: &Source, others: &[Source]) -> Result<(), Diagnostic> {
    let scenario = Scenario::read(source.clone(), Files::holding(others.iter().chain([source]).cloned()))?;
    scenario.trials()?;
    let mut minds = Vec::new();
    for condition in scenario.conditions() {
        let Ok(world) = scenario.start(condition, 1, 0).map_err(|fault| report.add(fault)) else { continue };
        for agent in world.agents() {
            let files: Vec<_> = agent.template().sources().iter().map(|source| source.name().to_owned()).collect();
            if !minds.contains(&files) {
                let session = agent.session();
                report.add_session(session.clone(), vec![(agent.group().to_owned(), session.mind.id)]);
                clashes(session, agent.template().behaviours()).into_iter().for_each(|clash| report.add(clash));
                minds.push(files);
            }
        }
    }
    scenario.library().warnings().into_iter().for_each(|warning| report.add(warning));
    // A scenario may give goals, memories and messages at any time.
    let mut words = vec![ADDS_MEMORIES];
    words.extend(scenario.library().files().sources().iter().flat_map(task_words));
    report.lint(&words);
    Ok(())
}

/// The names that a file may hand to a model from outside its productions.
fn task_words(source: &Source) -> Vec<Symbol> {
    if !is_scenario(source) {
        return Outline::of(source).task_words;
    }
    let (root, mut words) = (Node::read(source).ok(), Vec::new());
    let mut pending: Vec<_> = root.iter().collect();
    while let Some(node) = pending.pop() {
        match &node.item {
            Item::Table(entries) => {
                words.extend(entries.keys().map(|key| symbol_of(key)));
                pending.extend(entries.values());
            }
            Item::List(items) => pending.extend(items),
            // Text is a name, or in an order a form.
            Item::Text(text) => words.extend(Outline::of(&Source::new("", &format!("(progn {text})"))).task_words),
            _ => {}
        }
    }
    words
}
