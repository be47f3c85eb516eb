//! Reading chunk definitions, as `define-chunks` and `add-dm` take them.

use mindfield_grammar::Diagnostic;
use smallvec::SmallVec;

use super::{Chunk, ChunkId, Slots};
use crate::core::sym;
use crate::lisp::{Place, Session, Symbol, Value};

const FORM: &str = "write `(NAME isa TYPE SLOT VALUE ...)`; the name and the type may be left out";

type Item = (Value, Option<Place>);

/// Storage that one call leaves for the next.
#[derive(Default)]
pub(in crate::core) struct Scratch {
    definitions: Vec<Item>,
    /// The items of one definition.
    items: Vec<Item>,
    /// The slots of every chunk being defined, one chunk after another, and where each chunk's end.
    filled: Vec<Filled>,
    ends: Vec<usize>,
}

static NO_SCRATCH: Scratch = Scratch { definitions: vec![], items: vec![], filled: vec![], ends: vec![] };

type Filled = (Symbol, Value, Option<Place>);

impl Session {
    /// Defines chunks from a list of definitions, or a list of names. Faulty ones get a warning and are left out.
    pub fn define_chunks(&mut self, definitions: Value) -> SmallVec<[ChunkId; 4]> {
        let mut scratch = self.kernel.chunk_scratch.0.take().unwrap_or_default();
        scratch.definitions.clear();
        self.lisp.placed_items(definitions).for_each(|item| scratch.definitions.push(item));
        let defined = define_listed(self, &mut scratch);
        self.kernel.chunk_scratch.0 = Some(scratch);
        defined
    }

    /// For each chunk of the latest [`Session::define_chunks`], its slots as written and then its type's defaults.
    pub(in crate::core) fn slots_as_defined(&self) -> impl Iterator<Item = impl Iterator<Item = Symbol> + Clone> {
        let Scratch { filled, ends, .. } = self.kernel.chunk_scratch.0.as_deref().unwrap_or(&NO_SCRATCH);
        let ranges = ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end));
        ranges.map(|range| filled[range].iter().filter(|(_, value, _)| value.is_true()).map(|&(slot, ..)| slot))
    }
}

#[inline(always)]
fn define_listed(session: &mut Session, scratch: &mut Scratch) -> SmallVec<[ChunkId; 4]> {
    let Scratch { definitions: items, items: own, filled, ends } = scratch;
    let names = items.iter().filter(|(item, _)| item.symbol().is_some()).count();
    let lists = items.iter().filter(|(item, _)| matches!(item, Value::Cons(_) | Value::Nil)).count();
    if names != items.len() && lists != items.len() {
        let odd = items.iter().find(|(item, _)| !matches!(item, Value::Cons(_))).and_then(|&(_, place)| place);
        let message = "these chunks are not all lists or all bare names, so none is defined";
        session.warn(session.fault_at(odd, "chunk::definitions", message, "put each definition in parentheses"));
        return SmallVec::new();
    }
    // Every name exists before any slot is filled, so that the chunks can refer to each other.
    let mut named = SmallVec::new();
    filled.clear();
    ends.clear();
    for &(item, place) in &*items {
        own.clear();
        match item {
            Value::Symbol(_) => own.push((item, place)),
            list => session.lisp.placed_items(list).for_each(|item| own.push(item)),
        }
        match name_chunk(session, own, place, filled) {
            Ok(chunk) => {
                named.push(chunk);
                ends.push(filled.len());
            }
            Err(fault) => session.warn(fault),
        }
        filled.truncate(ends.last().copied().unwrap_or(0));
    }
    let mut start = 0;
    for (&id, &end) in named.iter().zip(&*ends) {
        let own = filled[std::mem::replace(&mut start, end)..end].iter();
        session.mind.chunks[id].slots =
            own.map(|&(slot, value, place)| (slot, session.held_by(id, value, place))).collect();
    }
    named
}

fn name_chunk(
    session: &mut Session,
    items: &[Item],
    place: Option<Place>,
    filled: &mut Vec<Filled>,
) -> Result<ChunkId, Diagnostic> {
    let malformed = |session: &Session, why: &str| {
        session.fault_at(place, "chunk::malformed", format!("this chunk is not defined: {why}"), FORM)
    };
    let isa = items.iter().position(|(item, _)| item.is(sym::ISA));
    let (head, declared, body) = match isa {
        Some(at) => {
            let &(name, place) = items.get(at + 1).ok_or_else(|| malformed(session, "no type follows `isa`"))?;
            (&items[..at], Some(session.known_type(name, place)?), &items[at + 2..])
        }
        None => (&items[..items.len() % 2], None, &items[items.len() % 2..]),
    };
    if body.len() % 2 == 1 {
        return Err(malformed(session, "one of its slots has no value"));
    }
    if body.iter().any(|(item, _)| item.is(sym::ISA)) {
        return Err(malformed(session, "it has more than one `isa`"));
    }
    let is_text = |session: &Session, value| session.str(value).is_some();
    let (name, documentation) = match *head {
        [] => (None, Value::Nil),
        [(text, _)] if isa.is_some() && is_text(session, text) => (None, text),
        [name] => (Some(name), Value::Nil),
        [name, (text, _)] if is_text(session, text) => (Some(name), text),
        _ => return Err(malformed(session, "only a name and a documentation string may come before `isa`")),
    };
    let name = match name {
        Some((name, place)) => unused_chunk_name(session, name, place)?,
        None => session.new_name(declared.unwrap_or(sym::CHUNK)),
    };
    read_slots(session, declared, body, filled)?;
    let mut chunk = Chunk::new(name, Slots::default());
    if let Value::Text(text) = session.test_value(documentation) {
        chunk.documentation = Some(text);
    }
    Ok(session.mind.chunks.add(chunk))
}

fn unused_chunk_name(session: &Session, name: Value, place: Option<Place>) -> Result<Symbol, Diagnostic> {
    match name.symbol().filter(|&name| session.is_plain_name(name)) {
        Some(name) if session.chunk_named(name).is_none() => Ok(name),
        Some(_) => Err(session.fault_at(
            place,
            "chunk::redefined",
            format!("chunk `{}` already exists, and stays as it is", session.shown(name)),
            "use another name; a name that is built in, or was used as a slot value earlier, is already a chunk",
        )),
        None => {
            Err(session.fault_at(place, "chunk::name", format!("`{}` cannot name a chunk", session.shown(name)), FORM))
        }
    }
}

fn read_slots(
    session: &mut Session,
    declared: Option<Symbol>,
    body: &[Item],
    filled: &mut Vec<Filled>,
) -> Result<(), Diagnostic> {
    let (start, own) = (filled.len(), declared.and_then(|name| session.mind.types.get(name)));
    let listed = own.map_or(&[][..], |declared| &declared.slots);
    let has_defaults = listed.iter().any(|(_, value)| value.is_true());
    let all_listed = body.chunks_exact(2).all(|pair| listed.iter().any(|&(slot, _)| pair[0].0.is(slot)));
    for pair in body.chunks_exact(2) {
        let ((slot, place), (value, value_place)) = (pair[0], pair[1]);
        let slot = match slot.symbol() {
            Some(slot) if all_listed || !slot.is_keyword() && session.mind.types.allows(declared, slot) => slot,
            Some(slot) if session.is_plain_name(slot) => {
                session.model_warning(place, |session| session.unknown_slot(declared, slot, place));
                session.mind.types.extend(slot);
                slot
            }
            _ => {
                let message = format!("`{}` cannot be a slot, so this chunk is not defined", session.shown(slot));
                return Err(session.fault_at(place, "chunk::slot_name", message, FORM));
            }
        };
        match filled[start..].iter_mut().find(|entry| entry.0 == slot) {
            Some(earlier) => *earlier = (slot, value, value_place),
            None => filled.push((slot, value, value_place)),
        }
    }
    if let Some(declared) = declared.filter(|_| has_defaults).and_then(|name| session.mind.types.get(name)) {
        for &(slot, value) in declared.slots.iter().filter(|(_, value)| value.is_true()) {
            if filled[start..].iter().all(|entry| entry.0 != slot) {
                filled.push((slot, value, None));
            }
        }
    }
    Ok(())
}
