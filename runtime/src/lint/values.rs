//! Names that are tested but never set, or set but never tested: nearly always a slip of spelling.

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::nearest;
use rustc_hash::FxHashSet;

use super::Linter;
use super::usage::{is_workspace, plain_slot, writes};
use crate::buffer::BufferId;
use crate::chunk::Op;
use crate::modules::procedural::{Clause, Part, Sign};
use crate::{Symbol, Value, sym};

type Slot = (BufferId, Symbol);

/// Each slot of a statement that is compared with a name or set to one.
fn named_values(part: &Part) -> impl Iterator<Item = (Slot, Symbol, &Clause)> {
    part.clauses.iter().filter_map(|it| Some(((part.buffer, plain_slot(it)?), it.value.constant()?.symbol()?, it)))
}

impl Linter<'_> {
    /// The name among `known` that `name` may be a slip for. Names that differ only in their number are not slips.
    pub(super) fn slip(&self, name: Symbol, known: impl Iterator<Item = Symbol>) -> Option<String> {
        nearest(&self.shown(name), known.filter(|it| it.numbered(0) != name.numbered(0)).map(|it| self.shown(it)))
    }

    fn names_given(&self, slot: Slot) -> impl Iterator<Item = Symbol> {
        self.usage.given.get(&slot).into_iter().flat_map(|given| given.constants.values().filter_map(|it| it.symbol()))
    }

    pub(super) fn values(&mut self) {
        let (session, rules) = (self.session, self.rules.clone());
        let tests = || rules.iter().flat_map(|(_, rule)| rule.tests()).filter(|part| part.sign == Sign::Chunk);
        let mut tested: IndexMap<Slot, IndexSet<Symbol>> = IndexMap::new();
        tests().flat_map(named_values).for_each(|(slot, name, _)| _ = tested.entry(slot).or_default().insert(name));
        let in_chunks = session.mind.chunks.ids().flat_map(|id| session.chunk(id).slots.iter().map(|it| it.1));
        let in_actions = self.usage.given.values().flat_map(|given| given.constants.values().copied());
        let held: FxHashSet<Symbol> = in_chunks.chain(in_actions).filter_map(Value::symbol).collect();
        let mut said = self.usage.task_words.clone();
        for (slot, name, clause) in tests().flat_map(named_values) {
            if !said.contains(&name) && !self.is_full() && self.never_given(slot, name, clause, held.contains(&name)) {
                said.insert(name);
            }
        }
        let actions = rules.iter().flat_map(|(_, rule)| rule.effects()).filter(|part| writes(session, part));
        for (slot, name, clause) in actions.flat_map(named_values) {
            let Some(tested) = tested.get(&slot).filter(|tested| !tested.contains(&name) && !self.is_full()) else {
                continue;
            };
            // Where the other spelling has been blamed already, one hint is enough.
            let is_fresh = !said.contains(&name);
            if let Some(near) = self.slip(name, tested.iter().copied().filter(|it| is_fresh && !said.contains(it))) {
                let message = format!("`{}` is set, but no production tests for it", self.clause_text(clause));
                self.hint(clause.places[1], "lint::value_never_tested", message, format!("did you mean `{near}`?"));
                said.insert(name);
            }
        }
    }

    /// Gives a hint if nothing can put `name` in the slot. `is_held` says whether it stands in any slot at all.
    fn never_given(&mut self, slot: Slot, name: Symbol, clause: &Clause, is_held: bool) -> bool {
        let (session, given) = (self.session, self.usage.given.get(&slot));
        if given.is_some_and(|given| given.constants.contains_key(&Value::from(name).key())) {
            return false;
        }
        let is_certain = clause.op == Op::Equal
            && given.is_some_and(|given| !given.anything)
            && self.usage.is_closed(session, slot.0);
        let near = match session.buffer(slot.0).name {
            _ if is_held && !is_certain => None,
            sym::RETRIEVAL => {
                let remembered = session.memory().into_iter().filter_map(|id| session.chunk(id).get(slot.1).symbol());
                self.slip(name, remembered.collect::<IndexSet<_>>().into_iter())
            }
            _ if is_workspace(session, slot.0) => self.slip(name, self.names_given(slot)),
            _ => None,
        };
        let help = match near {
            Some(near) => format!("did you mean `{near}`?"),
            None if is_certain => {
                "set it in an action; if a task sets it, say so with `declare-buffer-usage`".to_owned()
            }
            None => return false,
        };
        let (value, buffer) = (self.shown(name), self.buffer_name(slot.0));
        let message =
            format!("`{value}` is tested in slot `{}` of `{buffer}`, but nothing puts it there", self.shown(slot.1));
        self.hint(clause.places[1], "lint::value_never_set", message, help);
        true
    }
}
