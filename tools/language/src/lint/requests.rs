//! Requests that their module would refuse. Each is put to the module itself, in a copy of the session that never runs.

use mindfield_grammar::{Diagnostic, Severity};
use mindfield_runtime::chunk::{Spec, Test};
use mindfield_runtime::lint::Linter;
use mindfield_runtime::procedural::{Clause, Part, Sign, Term};
use mindfield_runtime::{Session, Symbol, Value};
use rustc_hash::FxHashMap;

use crate::buffers::BufferGuide;

pub(crate) const REFUSED: &str = "lint::refused_request";
const CMD: Symbol = Symbol::of("CMD");

pub(super) fn lint(linter: &Linter) -> Vec<Diagnostic> {
    let mut quiet = linter.session.clone();
    quiet.console.set_host(None);
    quiet.console.take_warnings();
    let (mut found, mut tried) = (Vec::new(), FxHashMap::default());
    for (_, rule) in &linter.rules {
        for part in rule.effects().filter(|part| part.sign == Sign::Request && is_plain(linter, part)) {
            let key: Vec<_> = part
                .clauses
                .iter()
                .map(|it| (it.op.symbol(), it.slot.written().key(), it.value.constant().map(Value::key)))
                .collect();
            if let Some(refusal) = tried.entry((part.buffer, key)).or_insert_with(|| certain_refusal(&quiet, part)) {
                let mut finding =
                    Diagnostic::hint(REFUSED, format!("in `{}`, {}", linter.shown(rule.name), refusal.message));
                (finding.severity, finding.help) = (Severity::Warning, refusal.help.clone());
                let named = |it: &&_| names(refusal, &quiet, it);
                let command = part.clauses.iter().find(|it| it.slot.written().is(CMD) && part.declared.is_none());
                let blamed = part.clauses.iter().find(named).or(command).and_then(|it| it.places[1]);
                found.push(linter.session.lisp.locate(finding, blamed.or(part.place)));
            }
        }
    }
    found
}

/// Whether it spells out what it asks of a built-in module, in words that no task has to add.
fn is_plain(linter: &Linter, part: &Part) -> bool {
    let is_open = |slot: Term, value: Term| match value.constant().and_then(Value::symbol) {
        _ if slot.variable().is_some() => true,
        command => slot.written().is(CMD) && command.is_none_or(|it| linter.usage.task_words.contains(&it)),
    };
    BufferGuide::of(linter.session, &linter.buffer_name(part.buffer)).is_some_and(|guide| !guide.requests.is_empty())
        && part.chunk.is_none()
        && !part.clauses.iter().any(|clause| is_open(clause.slot, clause.value))
}

/// Whether a refusal speaks of a clause's slot.
fn names(refusal: &Diagnostic, session: &Session, clause: &Clause) -> bool {
    refusal.message.contains(&format!("`{}`", session.shown(clause.slot.written())))
}

/// The refusal that a request gets whatever its variables hold. With any, that can only be for a command that does not exist.
fn certain_refusal(quiet: &Session, part: &Part) -> Option<Diagnostic> {
    let constant =
        |it: &Clause| Some(Test { slot: it.slot.written().symbol()?, op: it.op, value: it.value.constant()? });
    let request = Spec { tests: part.clauses.iter().filter_map(constant).collect(), ..Spec::default() };
    let is_unknown = request.get(CMD).and_then(Value::symbol).is_some_and(|it| quiet.mind.types.get(it).is_none());
    let mut session = (is_unknown || request.tests.len() == part.clauses.len()).then(|| quiet.clone())?;
    session.request(part.buffer, &request).ok()?;
    session.console.take_warnings().into_iter().find(|warning| warning.code == "buffer::request")
}
