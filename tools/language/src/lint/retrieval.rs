//! Retrieval requests that no chunk can satisfy, whether it is in memory now or is made later.

use mindfield_runtime::chunk::{ChunkId, Op};
use mindfield_runtime::lint::{Linter, is_workspace, needs_value, plain_slot};
use mindfield_runtime::procedural::{Clause, Part, Sign};
use mindfield_runtime::{Symbol, sym};
use rustc_hash::FxHashMap;

use super::clause::{clause_text, meant_name};

/// The commands with which a task adds to memory.
const ADDING: [&str; 5] = ["ADD-DM", "ADD-DM-FCT", "ADD-DM-CHUNKS", "MERGE-DM", "MERGE-DM-FCT"];
/// Slots that show a request to be for something perceived.
const PERCEIVED: [&str; 8] = ["SCREEN-POS", "SCREEN-X", "SCREEN-Y", "EVENT", "CONTENT", "ONSET", "TICKS", "BEARING"];

/// The chunks in memory that have each slot, and each value of it.
type Index = FxHashMap<(Symbol, Option<u64>), Vec<ChunkId>>;

pub(super) fn lint(linter: &mut Linter) {
    let session = linter.session;
    let mut index = Index::default();
    for id in session.memory() {
        for &(slot, value) in session.chunk(id).slots.iter() {
            [None, Some(value.key())].into_iter().for_each(|key| index.entry((slot, key)).or_default().push(id));
        }
    }
    let is_added_to = ADDING.iter().any(|&word| linter.usage.task_words.contains(&Symbol::of(word)));
    if is_added_to
        || index.is_empty()
            && !session
                .registry()
                .listed_buffers()
                .any(|it| linter.usage.filled.contains(&it) && is_workspace(session, it))
    {
        return;
    }
    for (_, rule) in linter.rules.clone() {
        let requests =
            rule.effects().filter(|it| it.sign == Sign::Request && session.buffer(it.buffer).name == sym::RETRIEVAL);
        for request in requests {
            if let Some((clause, help)) = obstacle(linter, request, &index) {
                let message = format!("no chunk can satisfy the retrieval request of `{}`", linter.shown(rule.name));
                linter.hint(clause.places[0], "lint::hopeless_retrieval", message, help);
            }
        }
    }
}

/// Whether a test is for one value, which under partial matching it need not find.
fn is_exact(linter: &Linter, clause: &Clause) -> bool {
    clause.value.variable().is_none()
        && (clause.value.written().is_nil() || linter.session.parameter(Symbol::of(":MP")).is_nil())
}

fn holders<'i>(linter: &Linter, clause: &Clause, slot: Symbol, index: &'i Index) -> &'i [ChunkId] {
    let key = (clause.op == Op::Equal && is_exact(linter, clause)).then(|| clause.value.written().key());
    index.get(&(slot, key)).map_or(&[], Vec::as_slice)
}

/// Whether a chunk that is cleared from some buffer might pass a test.
fn can_be_learned(linter: &Linter, clause: &Clause, slot: Symbol) -> bool {
    let passes = |&value| !is_exact(linter, clause) || linter.session.compare(value, clause.op, clause.value.written());
    linter.session.registry().listed_buffers().any(|buffer| {
        let given = linter.usage.given.get(&(buffer, slot));
        linter.usage.opaque.contains(&buffer)
            || given.is_some_and(|it| it.anything || it.constants.values().any(passes))
    })
}

/// The test to blame, and the way out, if the request must fail.
fn obstacle<'p>(linter: &Linter, request: &'p Part, index: &Index) -> Option<(&'p Clause, String)> {
    let (session, types) = (linter.session, &linter.session.mind.types);
    let tests: Vec<_> = request.clauses.iter().filter_map(|clause| Some((clause, plain_slot(clause)?))).collect();
    let is_exempt = |&(_, slot): &(&Clause, Symbol)| {
        PERCEIVED.iter().any(|&name| Symbol::of(name) == slot) || types.extended_slots().any(|it| it == slot)
    };
    let needed = || tests.iter().copied().filter(|(clause, _)| needs_value(clause));
    let is_supplied = |slot| linter.usage.task_words.contains(&slot);
    if tests.iter().any(is_exempt)
        || needed().all(|(clause, slot)| is_supplied(slot) || can_be_learned(linter, clause, slot))
    {
        return None;
    }
    let (rarest, slot) = needed().min_by_key(|&(clause, slot)| {
        (holders(linter, clause, slot, index).len(), can_be_learned(linter, clause, slot))
    })?;
    let holders = holders(linter, rarest, slot, index);
    let passes = |id: ChunkId, &(clause, slot): &(&Clause, Symbol)| match session.chunk(id).get(slot) {
        found if is_exact(linter, clause) => session.compare(found, clause.op, clause.value.written()),
        found => found.is_true() || !needs_value(clause),
    };
    if holders.iter().any(|&id| tests.iter().all(|test| passes(id, test))) {
        return None;
    }
    let filled = index.get(&(slot, None));
    let known = filled.into_iter().flatten().filter_map(|&id| session.chunk(id).get(slot).symbol());
    let near =
        rarest.value.written().symbol().filter(|_| holders.is_empty()).and_then(|name| meant_name(linter, name, known));
    let text = clause_text(linter, rarest);
    Some((
        rarest,
        match near {
            Some(near) => format!("none has `{text}`: did you mean `{near}`?"),
            None if filled.is_none() => format!("none has a slot `{}`: add one with `add-dm`", linter.shown(slot)),
            None if holders.is_empty() => format!("none has `{text}`: add one with `add-dm`"),
            None => format!("some have `{text}`, but none of those passes the other tests too"),
        },
    ))
}
