//! Retrieval requests that no chunk can satisfy, whether it is in memory now or is made later.

use rustc_hash::FxHashMap;

use super::Linter;
use super::usage::{is_workspace, needs_value, plain_slot};
use crate::chunk::{ChunkId, Op};
use crate::modules::procedural::{Clause, Part, Sign};
use crate::{Symbol, sym};

/// The commands with which a task adds to memory.
const ADDING: [&str; 5] = ["ADD-DM", "ADD-DM-FCT", "ADD-DM-CHUNKS", "MERGE-DM", "MERGE-DM-FCT"];
/// Slots that show a request to be for something perceived.
const PERCEIVED: [&str; 8] = ["SCREEN-POS", "SCREEN-X", "SCREEN-Y", "EVENT", "CONTENT", "ONSET", "TICKS", "BEARING"];

/// The chunks in memory that have each slot, and each value of it.
type Index = FxHashMap<(Symbol, Option<u64>), Vec<ChunkId>>;

impl Linter<'_> {
    pub(super) fn hopeless_retrievals(&mut self) {
        let session = self.session;
        let mut index = Index::default();
        for id in session.memory() {
            for &(slot, value) in session.chunk(id).slots.iter() {
                [None, Some(value.key())].into_iter().for_each(|key| index.entry((slot, key)).or_default().push(id));
            }
        }
        let is_added_to = ADDING.iter().any(|&word| self.usage.task_words.contains(&Symbol::of(word)));
        if is_added_to
            || index.is_empty()
                && !session
                    .registry
                    .listed_buffers()
                    .any(|it| self.usage.filled.contains(&it) && is_workspace(session, it))
        {
            return;
        }
        for (_, rule) in self.rules.clone() {
            let requests = rule
                .effects()
                .filter(|it| it.sign == Sign::Request && session.buffer(it.buffer).name == sym::RETRIEVAL);
            for request in requests {
                if let Some((clause, help)) = self.obstacle(request, &index) {
                    let message = format!("no chunk can satisfy the retrieval request of `{}`", self.shown(rule.name));
                    self.hint(clause.places[0], "lint::hopeless_retrieval", message, help);
                }
            }
        }
    }

    /// Whether a test is for one value, which under partial matching it need not find.
    fn is_exact(&self, clause: &Clause) -> bool {
        clause.value.variable().is_none()
            && (clause.value.written().is_nil() || self.session.parameter(Symbol::of(":MP")).is_nil())
    }

    fn holders<'i>(&self, clause: &Clause, slot: Symbol, index: &'i Index) -> &'i [ChunkId] {
        let key = (clause.op == Op::Equal && self.is_exact(clause)).then(|| clause.value.written().key());
        index.get(&(slot, key)).map_or(&[], Vec::as_slice)
    }

    /// Whether a chunk that is cleared from some buffer might pass a test.
    fn can_be_learned(&self, clause: &Clause, slot: Symbol) -> bool {
        let passes = |&value| !self.is_exact(clause) || self.session.compare(value, clause.op, clause.value.written());
        self.session.registry.listed_buffers().any(|buffer| {
            let given = self.usage.given.get(&(buffer, slot));
            self.usage.opaque.contains(&buffer)
                || given.is_some_and(|it| it.anything || it.constants.values().any(passes))
        })
    }

    /// The test to blame, and the way out, if the request must fail.
    fn obstacle<'p>(&self, request: &'p Part, index: &Index) -> Option<(&'p Clause, String)> {
        let (session, types) = (self.session, &self.session.mind.types);
        let tests: Vec<_> = request.clauses.iter().filter_map(|clause| Some((clause, plain_slot(clause)?))).collect();
        let is_exempt = |&(_, slot): &(&Clause, Symbol)| {
            PERCEIVED.iter().any(|&name| Symbol::of(name) == slot) || types.extended_slots().any(|it| it == slot)
        };
        let needed = || tests.iter().copied().filter(|(clause, _)| needs_value(clause));
        let is_supplied = |slot| self.usage.task_words.contains(&slot);
        if tests.iter().any(is_exempt)
            || needed().all(|(clause, slot)| is_supplied(slot) || self.can_be_learned(clause, slot))
        {
            return None;
        }
        let (rarest, slot) = needed().min_by_key(|&(clause, slot)| {
            (self.holders(clause, slot, index).len(), self.can_be_learned(clause, slot))
        })?;
        let holders = self.holders(rarest, slot, index);
        let passes = |id: ChunkId, &(clause, slot): &(&Clause, Symbol)| match session.chunk(id).get(slot) {
            found if self.is_exact(clause) => session.compare(found, clause.op, clause.value.written()),
            found => found.is_true() || !needs_value(clause),
        };
        if holders.iter().any(|&id| tests.iter().all(|test| passes(id, test))) {
            return None;
        }
        let filled = index.get(&(slot, None));
        let known = filled.into_iter().flatten().filter_map(|&id| session.chunk(id).get(slot).symbol());
        let near =
            rarest.value.written().symbol().filter(|_| holders.is_empty()).and_then(|name| self.slip(name, known));
        let text = self.clause_text(rarest);
        Some((
            rarest,
            match near {
                Some(near) => format!("none has `{text}`: did you mean `{near}`?"),
                None if filled.is_none() => format!("none has a slot `{}`: add one with `add-dm`", self.shown(slot)),
                None if holders.is_empty() => format!("none has `{text}`: add one with `add-dm`"),
                None => format!("some have `{text}`, but none of those passes the other tests too"),
            },
        ))
    }
}
