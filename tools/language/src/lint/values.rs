//! Names that are tested but never set, or set but never tested: nearly always a misspelling.

use indexmap::{IndexMap, IndexSet};
use mindfield_runtime::buffer::BufferId;
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::{Linter, is_workspace, plain_slot, writes};
use mindfield_runtime::procedural::{Clause, Part, Sign};
use mindfield_runtime::{Symbol, Value, sym};
use rustc_hash::FxHashSet;

use super::clause::{clause_text, meant_name};

type Slot = (BufferId, Symbol);

/// Each slot of a statement that is compared with a name or set to one.
fn named_values(part: &Part) -> impl Iterator<Item = (Slot, Symbol, &Clause)> {
    part.clauses.iter().filter_map(|it| Some(((part.buffer, plain_slot(it)?), it.value.constant()?.symbol()?, it)))
}

fn names_given(linter: &Linter, slot: Slot) -> impl Iterator<Item = Symbol> {
    linter.usage.given.get(&slot).into_iter().flat_map(|given| given.constants.values().filter_map(|it| it.symbol()))
}

fn is_given(linter: &Linter, slot: Slot, name: Symbol) -> bool {
    linter.usage.given.get(&slot).is_some_and(|given| given.constants.contains_key(&Value::from(name).key()))
}

pub(super) fn lint(linter: &mut Linter) {
    let (session, rules) = (linter.session, linter.rules.clone());
    let tests = || rules.iter().flat_map(|(_, rule)| rule.tests()).filter(|part| part.sign == Sign::Chunk);
    let mut tested: IndexMap<Slot, IndexSet<Symbol>> = IndexMap::new();
    tests().flat_map(named_values).for_each(|(slot, name, _)| _ = tested.entry(slot).or_default().insert(name));
    let in_chunks = session.mind.chunks.ids().flat_map(|id| session.chunk(id).slots.iter().map(|it| it.1));
    let in_actions = linter.usage.given.values().flat_map(|given| given.constants.values().copied());
    let held: FxHashSet<Symbol> = in_chunks.chain(in_actions).filter_map(Value::symbol).collect();
    let actions = || rules.iter().flat_map(|(_, rule)| rule.effects()).filter(|part| writes(session, part));
    let mut said = linter.usage.task_words.clone();
    for (slot, name, clause) in tests().flat_map(named_values) {
        if said.contains(&name) || linter.is_full() || is_given(linter, slot, name) {
            continue;
        }
        // An action that sets nearly this name, which nothing tests, is as likely to be the one that is misspelt.
        let is_twin = |(own, other, _): &(Slot, Symbol, &Clause)| {
            *own == slot && !tested[&slot].contains(other) && meant_name(linter, name, [*other].into_iter()).is_some()
        };
        let twins: Vec<_> = actions().flat_map(named_values).filter(is_twin).collect();
        let uses = tests().flat_map(named_values).filter(|it| (it.0, it.1) == (slot, name));
        let is_outvoted = twins.len() == 1 && !said.contains(&twins[0].1) && uses.count() > 1;
        if !is_outvoted && never_given(linter, slot, name, clause, held.contains(&name)) {
            said.insert(name);
        }
    }
    for (slot, name, clause) in actions().flat_map(named_values) {
        let Some(tested) = tested.get(&slot).filter(|tested| !tested.contains(&name) && !linter.is_full()) else {
            continue;
        };
        // Where the other spelling has been blamed already, one hint is enough.
        let is_fresh = !said.contains(&name);
        if let Some(near) = meant_name(linter, name, tested.iter().copied().filter(|it| is_fresh && !said.contains(it)))
        {
            let message = format!("`{}` is set, but no production tests for it", clause_text(linter, clause));
            linter.hint(clause.places[1], "lint::value_never_tested", message, format!("did you mean `{near}`?"));
            said.insert(name);
        }
    }
}

/// Gives a hint if nothing can put `name`, which no action sets, in the slot. `is_held` says whether it stands in any slot at all.
fn never_given(linter: &mut Linter, slot: Slot, name: Symbol, clause: &Clause, is_held: bool) -> bool {
    let (session, given) = (linter.session, linter.usage.given.get(&slot));
    let is_certain =
        clause.op == Op::Equal && given.is_some_and(|given| !given.anything) && linter.usage.is_closed(session, slot.0);
    let near = match session.buffer(slot.0).name {
        _ if is_held && !is_certain => None,
        sym::RETRIEVAL => {
            let remembered = session.memory().into_iter().filter_map(|id| session.chunk(id).get(slot.1).symbol());
            meant_name(linter, name, remembered.collect::<IndexSet<_>>().into_iter())
        }
        _ if is_workspace(session, slot.0) => meant_name(linter, name, names_given(linter, slot)),
        _ => None,
    };
    let help = match near {
        Some(near) => format!("did you mean `{near}`?"),
        None if is_certain => "set it in an action; if a task sets it, say so with `declare-buffer-usage`".to_owned(),
        None => return false,
    };
    let (value, buffer) = (linter.shown(name), linter.buffer_name(slot.0));
    let message =
        format!("`{value}` is tested in slot `{}` of `{buffer}`, but nothing puts it there", linter.shown(slot.1));
    linter.hint(clause.places[1], "lint::value_never_set", message, help);
    true
}
