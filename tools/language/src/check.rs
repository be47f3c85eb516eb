//! Checking a file without running it.
//!
//! The file is loaded in a session that runs no event, changes no file and goes on past every fault. What the runtime
//! says meanwhile goes into the report, and the lints are added.

use std::path::Path;

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source, Span, read};
use mindfield_runtime::{Session, Symbol};
use mindfield_scenario::{Files, Item, Node, Scenario, symbol_of};

use crate::lint::{LONE_VALUE, TaskWords, clashes};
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
    check_with(source, others, Files::holding(others.iter().chain([source]).cloned()))
}

/// The same for an editor. It stops at a scenario's style that could only be learned by playing trials, and finds nothing
/// in a TOML file that shows no sign of being a scenario.
pub fn check_quickly(source: &Source, others: &[Source]) -> Report {
    let has = |key: &str| {
        source
            .text()
            .lines()
            .any(|line| line.trim_start().trim_start_matches('[').split([' ', '=', '.', ']']).next() == Some(key))
    };
    if is_scenario(source) && !(has("agents") || has("version") && (has("map") || has("base"))) {
        return Report::default();
    }
    check_with(source, others, Files::holding(others.iter().chain([source]).cloned()).without_trials())
}

/// The lints of a session's models as they now stand. A task that cannot be seen from here may give them any memory.
pub fn check_session(session: &Session) -> Report {
    let (mut report, mut words) = (Report::default(), task_words(session.lisp.files_read()));
    words.all.push(ADDS_MEMORIES);
    let mut copy = session.clone();
    copy.console.set_host(None);
    copy.clear_sinks();
    copy.options.file_access = mindfield_runtime::FileAccess::Private;
    report.add_session(copy, session.models().map(|(name, id)| (session.shown(name), id)).collect());
    report.lint(&words);
    report
}

fn check_with(source: &Source, others: &[Source], files: Files) -> Report {
    let mut report = Report::default();
    match is_scenario(source) {
        true => check_scenario(&mut report, source, files).unwrap_or_else(|fault| report.add(fault)),
        false => check_model(&mut report, source, others),
    }
    report.findings.iter_mut().for_each(point_at_twin);
    report.findings.sort_by_cached_key(|it| {
        it.source.as_ref().zip(it.labels.first()).map(|(file, label)| (file.name().to_owned(), label.span.start))
    });
    report
}

/// Points also at the name that a finding suggests, if the file has that only once: it may be the one that is misspelt.
fn point_at_twin(finding: &mut Diagnostic) {
    let is_of_own_names =
        ["chunk::", "type::", "rule::", "lint::value"].iter().any(|kind| finding.code.starts_with(kind));
    let Some((source, meant)) = finding.source.clone().zip(suggestion(finding)).filter(|_| is_of_own_names) else {
        return;
    };
    if let Some(span) = only_place(&source, meant) {
        *finding = finding.clone().at(&source, span, "or is this one misspelt?");
    }
}

/// Where a word stands, if it does so once.
fn only_place(source: &Source, word: &str) -> Option<Span> {
    let tokens = read(source).ok()?.tokens;
    let mut places = tokens.iter().filter(|it| it.text(source.text()).eq_ignore_ascii_case(word)).map(|it| it.span);
    places.next().filter(|_| places.next().is_none())
}

/// The name that a finding offers in place of another.
pub(crate) fn suggestion(finding: &Diagnostic) -> Option<&str> {
    Some(finding.help.as_ref()?.split_once("did you mean `")?.1.split_once('`')?.0)
}

pub(crate) fn is_scenario(source: &Source) -> bool {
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
    let mut words = task_words(session.lisp.files_read().chain([source]));
    report.files.extend(session.lisp.files_read().map(|file| file.name().to_owned()));
    words.all.extend(findings.iter().any(|it| it.code == NEEDS_TASK).then_some(ADDS_MEMORIES));
    findings.into_iter().for_each(|finding| report.add(finding));
    let models = session.models().map(|(name, id)| (session.shown(name), id)).collect();
    let sources: Vec<_> = session.lisp.files_read().chain([source]).cloned().collect();
    report.add_session(session, models);
    report.lint(&words);
    for finding in report.findings.iter_mut().filter(|it| it.code == LONE_VALUE) {
        let name = finding.message.split('`').nth(1).unwrap_or_default();
        if let Some((file, span)) = sources.iter().find_map(|file| Some((file, only_place(file, name)?))) {
            *finding = finding.clone().at(file, span, "");
        }
    }
}

fn check_scenario(report: &mut Report, source: &Source, files: Files) -> Result<(), Diagnostic> {
    let scenario = Scenario::read(source.clone(), files)?;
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
    let sources = scenario.library().files().sources();
    let mut words =
        task_words(sources.iter().filter(|it| is_scenario(it) || it.name().to_lowercase().ends_with(".lisp")));
    words.all.push(ADDS_MEMORIES);
    report.files.extend(sources.iter().map(|file| file.name().to_owned()));
    report.lint(&words);
    Ok(())
}

/// The names that some files may hand to a model from outside its productions.
fn task_words<'a>(sources: impl Iterator<Item = &'a Source>) -> TaskWords {
    let mut words = TaskWords::default();
    for source in IndexMap::<_, _>::from_iter(sources.map(|source| (source.name(), source))).into_values() {
        if is_scenario(source) {
            let names = scenario_words(source);
            words.names.extend(&names);
            words.all.extend(names);
        } else {
            let Outline { task_words, task_names, .. } = Outline::of(source);
            words.names.extend(task_names);
            words.all.extend(task_words);
        }
    }
    words
}

fn scenario_words(source: &Source) -> Vec<Symbol> {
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
