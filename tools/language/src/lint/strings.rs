//! A name where only a string can match, and a string where only a name can.

use mindfield_grammar::{Diagnostic, Severity};
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::{Linter, plain_slot};
use mindfield_runtime::procedural::Sign;
use mindfield_runtime::{Symbol, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clause::clause_text;

pub(crate) const MISTAKEN: &str = "lint::name_or_string";
const VISUAL: Symbol = Symbol::of("VISUAL");
const VISUAL_LOCATION: Symbol = Symbol::of("VISUAL-LOCATION");
const VALUE: Symbol = Symbol::of("VALUE");

/// `task_names` are the words that the task has as names, and not only as strings.
pub(super) fn lint(linter: &Linter, task_names: &FxHashSet<Symbol>) -> Vec<Diagnostic> {
    let session = linter.session;
    let spelt = |value: Value| session.princ(value).to_lowercase();
    let is_string = |value: Value| session.prin1(value).starts_with('"');
    // For each slot and spelling, whether it is ever given as a name, and whether as a string.
    let mut given = FxHashMap::<(Symbol, String), [bool; 2]>::default();
    let in_chunks = session.mind.chunks.ids().flat_map(|id| session.chunk(id).slots.iter().copied());
    let in_actions =
        linter.usage.given.iter().flat_map(|((_, slot), it)| it.constants.values().map(|value| (*slot, *value)));
    let tests = linter.rules.iter().flat_map(|(_, rule)| {
        let asked = rule.effects().filter(|it| {
            it.sign == Sign::Request && ["retrieval", "visual-location"].contains(&&*linter.buffer_name(it.buffer))
        });
        rule.tests().filter(|it| it.sign == Sign::Chunk).chain(asked)
    });
    let tests = tests.flat_map(|part| part.clauses.iter().map(move |clause| (part, clause)));
    let tests = tests.filter_map(|(part, it)| {
        Some((part, it, plain_slot(it)?, it.value.constant().filter(|it| it.is_true() && it.number().is_none())?))
    });
    let tests: Vec<_> = tests.filter(|(_, it, ..)| matches!(it.op, Op::Equal | Op::Not)).collect();
    let slots: FxHashSet<_> = tests.iter().map(|(_, _, slot, _)| *slot).collect();
    for (slot, value) in
        in_chunks.chain(in_actions).filter(|(slot, value)| slots.contains(slot) && value.number().is_none())
    {
        given.entry((slot, spelt(value))).or_default()[usize::from(is_string(value))] = true;
    }
    let findings = tests.into_iter().filter_map(|(part, clause, slot, value)| {
        let (word, as_string) = (spelt(value), is_string(value));
        let kinds = given.get(&(slot, word.clone())).copied().unwrap_or_default();
        let is_on_screen = [VISUAL, VISUAL_LOCATION].contains(&session.buffer(part.buffer).name)
            && slot == VALUE
            && value
                .symbol()
                .is_some_and(|name| !session.chunk_named(name).is_some_and(|id| session.chunk(id).immutable));
        let is_supplied = match value.symbol() {
            Some(name) => task_names.contains(&name),
            None => linter.usage.task_words.contains(&mindfield_scenario::symbol_of(&word)),
        };
        let (cause, meant) = match kinds {
            _ if is_supplied => return None,
            [true, false] if as_string && slot != VALUE => {
                ("tests for a string, but that slot is given the name", word)
            }
            [false, true] if !as_string => {
                ("tests for a name, but that slot is given the string", format!("\"{word}\""))
            }
            [false, _] if is_on_screen => {
                ("tests for a name, but text on the screen is a string", format!("\"{word}\""))
            }
            _ => return None,
        };
        let mut finding = Diagnostic::hint(MISTAKEN, format!("`{}` {cause}", clause_text(linter, clause)));
        finding.severity = Severity::Warning;
        Some(session.lisp.locate(finding.with_help(format!("did you mean `{meant}`?")), clause.places[1]))
    });
    findings.collect()
}
