//! What a model puts in the slots of its buffers, and which slots it reads.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::core::buffer::BufferId;
use crate::core::chunk::Op;
use crate::core::procedural::{Clause, Part, Procedural, ProductionId, Rule, Sign};
use crate::core::sym;
use crate::lisp::{Session, Symbol, Value};

/// What one slot of one buffer may be given.
#[derive(Default)]
pub struct Given {
    /// The constants, by their keys.
    pub constants: IndexMap<u64, Value, FxBuildHasher>,
    /// Whether it may be given anything else too.
    pub anything: bool,
}

/// What a model does with its buffers.
#[derive(Default)]
pub struct Usage {
    /// What each slot of each buffer may be given.
    pub given: IndexMap<(BufferId, Symbol), Given, FxBuildHasher>,
    /// The slots that some condition or retrieval request looks at, in any buffer.
    pub(super) read: FxHashSet<Symbol>,
    /// Whether a variable names a slot that is read.
    pub(super) reads_any: bool,
    /// The slots that `declare-buffer-usage` names.
    pub(super) declared: FxHashSet<(BufferId, Symbol)>,
    /// The buffers that hold a chunk at the start, or that a task is declared to fill.
    pub preset: FxHashSet<BufferId>,
    /// The buffers that a production fills.
    pub filled: FxHashSet<BufferId>,
    /// The buffers that may be given slots that no production spells out.
    pub opaque: FxHashSet<BufferId>,
    /// The names that code outside the productions mentions.
    pub task_words: FxHashSet<Symbol>,
}

/// Whether a buffer holds just what a model puts in it.
pub fn is_workspace(session: &Session, buffer: BufferId) -> bool {
    [sym::GOAL, sym::IMAGINAL].contains(&session.buffer(buffer).name)
}

/// A clause's slot, if it is written out and is no request parameter.
pub fn plain_slot(clause: &Clause) -> Option<Symbol> {
    clause.slot.constant()?.symbol().filter(|slot| !slot.is_keyword())
}

/// Whether a test can pass only if its slot is filled.
pub fn needs_value(clause: &Clause) -> bool {
    (clause.op == Op::Not) == clause.value.written().is_nil()
}

/// Whether an action's slots go into its buffer as they are written.
pub fn writes(session: &Session, part: &Part) -> bool {
    part.sign != Sign::Request || is_workspace(session, part.buffer)
}

impl Usage {
    pub(super) fn of(session: &Session, rules: &[(ProductionId, &Rule)], task_words: FxHashSet<Symbol>) -> Self {
        let mut usage = Self { task_words, ..Self::default() };
        usage.note_start(session);
        for (_, rule) in rules {
            rule.tests().filter(|part| part.sign == Sign::Chunk).for_each(|part| usage.note_reading(part));
            rule.effects().for_each(|part| usage.note_action(session, part));
        }
        usage
    }

    fn give(&mut self, buffer: BufferId, slot: Symbol, value: Option<Value>) {
        let given = self.given.entry((buffer, slot)).or_default();
        match value {
            Some(Value::Cons(_)) | None => given.anything = true,
            Some(value) => drop(given.constants.insert(value.key(), value)),
        }
    }

    fn note_start(&mut self, session: &Session) {
        for (buffer, slots) in session.module::<Procedural>().declared_usage() {
            self.preset.insert(*buffer);
            for &slot in slots {
                self.declared.insert((*buffer, slot));
                self.give(*buffer, slot, None);
            }
        }
        let held = session
            .kernel
            .registry
            .listed_buffers()
            .filter_map(|it| Some((it, session.buffer_chunk(it)?.slots.to_vec())));
        let coming = session.kernel.queue.events_of(session.mind.id).filter_map(|event| {
            let named = event.arguments[0].symbol().and_then(|name| session.find_buffer(name));
            let buffer = named.or(session.find_buffer(event.module).filter(|_| !event.spec.tests.is_empty()))?;
            let chunk =
                session.chunk_named(event.arguments[1]).into_iter().flat_map(|it| session.chunk(it).slots.to_vec());
            Some((buffer, chunk.chain(event.spec.slot_tests().map(|test| (test.slot, test.value))).collect()))
        });
        for (buffer, slots) in held.chain(coming) {
            self.preset.insert(buffer);
            slots.into_iter().for_each(|(slot, value)| self.give(buffer, slot, Some(value)));
        }
    }

    fn note_reading(&mut self, part: &Part) {
        self.reads_any |= part.chunk.is_some() || part.clauses.iter().any(|clause| clause.slot.variable().is_some());
        self.read.extend(part.clauses.iter().filter_map(plain_slot));
    }

    fn note_action(&mut self, session: &Session, part: &Part) {
        if matches!(part.sign, Sign::Request | Sign::Overwrite) {
            self.filled.insert(part.buffer);
        }
        if session.buffer(part.buffer).name == Symbol::of("IMAGINAL-ACTION") {
            self.opaque.extend(session.find_buffer(sym::IMAGINAL));
        }
        if !writes(session, part) {
            return self.note_reading(part);
        }
        if part.chunk.is_some() || part.clauses.iter().any(|clause| clause.slot.variable().is_some()) {
            self.opaque.insert(part.buffer);
        }
        for clause in &part.clauses {
            plain_slot(clause).inspect(|&slot| self.give(part.buffer, slot, clause.value.constant()));
        }
    }

    /// Whether all that a buffer can hold is in `given`. A goal that nothing sets at the start is a task's to set.
    pub fn is_closed(&self, session: &Session, buffer: BufferId) -> bool {
        let started =
            self.preset.contains(&buffer) || session.buffer(buffer).name != sym::GOAL && self.filled.contains(&buffer);
        is_workspace(session, buffer) && started && !self.opaque.contains(&buffer)
    }
}
