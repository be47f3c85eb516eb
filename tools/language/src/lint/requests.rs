//! Requests that their module would refuse. Each is put to the module itself, in a copy of the session that never runs.

use mindfield_grammar::{Diagnostic, Severity};
use mindfield_runtime::chunk::{Spec, Test};
use mindfield_runtime::lint::Linter;
use mindfield_runtime::procedural::{Part, Sign, Term};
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
fn names(refusal: &Diagnostic, session: &Session, clause: &mindfield_runtime::procedural::Clause) -> bool {
    let slot = format!("`{}`", session.shown(clause.slot.written()));
    refusal.message.contains(&slot) || refusal.help.as_ref().is_some_and(|help| help.contains(&slot))
}

/// The refusal that a request gets whether its variables are left out, or stand for a number, a name or a string.
fn certain_refusal(quiet: &Session, part: &Part) -> Option<Diagnostic> {
    let refusal = |stand_in: &dyn Fn(&mut Session) -> Option<Value>| {
        let mut session = quiet.clone();
        let stand_in = stand_in(&mut session);
        let tests = part.clauses.iter().filter_map(|it| {
            Some(Test { slot: it.slot.written().symbol()?, op: it.op, value: it.value.constant().or(stand_in)? })
        });
        session.request(part.buffer, &Spec { tests: tests.collect(), ..Spec::default() }).ok()?;
        session.console.take_warnings().into_iter().find(|warning| warning.code == "buffer::request")
    };
    let first = refusal(&|_| None)?;
    if part.clauses.iter().any(|clause| clause.value.constant().is_none() && names(&first, quiet, clause)) {
        return None;
    }
    let others: [&dyn Fn(&mut Session) -> Option<Value>; 3] =
        [&|_| Some(Value::Int(1)), &|_| Some(Symbol::of("CHUNK").into()), &|it| Some(it.lisp.string("a"))];
    others
        .into_iter()
        .all(|it| refusal(it).is_some_and(|other| (&other.message, &other.help) == (&first.message, &first.help)))
        .then_some(first)
}
