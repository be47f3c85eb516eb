//! Chunk types, and the slot names that a model has met.
//!
//! A type only declares: it says which slots are expected, and gives them defaults. Chunks do not keep it.

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Diagnostic, did_you_mean};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::core::sym;
use crate::lisp::{Place, Session, Symbol, Value};
use crate::support::Shared;

type Names = IndexSet<Symbol, FxBuildHasher>;

/// What `chunk-type` declared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChunkType {
    /// The types that it includes.
    pub parents: Vec<Symbol>,
    /// Itself, and everything that it includes directly or not.
    pub supertypes: Vec<Symbol>,
    /// Its documentation string, or `nil`.
    pub documentation: Value,
    /// Its slots with their defaults, its own before those that it inherits.
    pub slots: Vec<(Symbol, Value)>,
    /// Its slots and those of every type that includes it.
    pub possible_slots: Names,
}

impl ChunkType {
    fn slot_names(&self) -> Names {
        self.slots.iter().map(|&(slot, _)| slot).collect()
    }
}

/// A mind's chunk types and slot names.
#[derive(Clone, Debug, Default)]
pub struct ChunkTypes {
    types: IndexMap<Symbol, Shared<ChunkType>, FxBuildHasher>,
    slots: Names,
    extended: Names,
}

impl ChunkTypes {
    /// The type with this name.
    pub fn get(&self, name: Symbol) -> Option<&ChunkType> {
        self.types.get(&name).map(|declared| &**declared)
    }

    /// The names of the types, in order of definition.
    pub fn names(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.types.keys().copied()
    }

    /// Every slot name, in the order in which the model met them, which is the order they print in.
    pub fn slots(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.slots.iter().copied()
    }

    /// Where a slot stands in that order, if the model has met it.
    #[inline]
    pub fn slot_rank(&self, slot: Symbol) -> Option<usize> {
        self.slots.get_index_of(&slot)
    }

    /// Whether some slots stand in that order.
    pub(in crate::core) fn are_in_order(&self, mut slots: impl Iterator<Item = Symbol>) -> bool {
        let rank_from = |least: usize, slot| match self.slots.get_index(least) == Some(&slot) {
            true => Some(least),
            false => self.slot_rank(slot).filter(|&rank| rank > least),
        };
        slots.try_fold(0, |least, slot| Some(rank_from(least, slot)? + 1)).is_some()
    }

    /// Whether the slot may be used under this type, or under none.
    pub fn allows(&self, declared: Option<Symbol>, slot: Symbol) -> bool {
        match declared.and_then(|name| self.get(name)) {
            Some(declared) => declared.possible_slots.contains(&slot) || self.extended.contains(&slot),
            None => self.slots.contains(&slot),
        }
    }

    /// The slots that were added without a type, which every type allows.
    pub fn extended_slots(&self) -> impl DoubleEndedIterator<Item = Symbol> + '_ {
        self.extended.iter().copied()
    }

    /// Lets every chunk have this slot. True if the name is new.
    pub fn extend(&mut self, slot: Symbol) -> bool {
        self.extended.insert(slot);
        self.slots.insert(slot)
    }

    pub(in crate::core) fn meet(&mut self, slot: Symbol) {
        self.slots.insert(slot);
    }

    pub(in crate::core) fn add(&mut self, name: Symbol, mut declared: ChunkType) {
        self.slots.extend(declared.slots.iter().map(|&(slot, _)| slot));
        let (mut supertypes, mut slots) = (Names::from_iter([name]), declared.slot_names());
        for parent in declared.parents.iter().rev().chain(&[sym::CHUNK]).filter_map(|name| self.types.get(name)) {
            supertypes.extend(&parent.supertypes);
            declared.slots.extend(parent.slots.iter().filter(|&&(slot, _)| slots.insert(slot)));
        }
        declared.supertypes = supertypes.iter().copied().collect();
        self.types.insert(name, Shared::new(declared));
        for supertype in supertypes {
            self.types[&supertype].possible_slots.extend(&slots);
        }
    }

    pub(in crate::core) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        for declared in self.types.values() {
            visit(declared.documentation);
            declared.slots.iter().for_each(|&(_, default)| visit(default));
        }
    }
}

impl Session {
    /// Defines a type from the arguments of `chunk-type`. A faulty one gets a warning and defines nothing.
    pub fn define_chunk_type(&mut self, definition: Value) -> Option<Symbol> {
        let (name, declared) = parse_chunk_type(self, definition).map_err(|fault| self.warn(fault)).ok()?;
        self.mind.types.add(name, declared);
        Some(name)
    }

    /// The type that a value names, or a warning that offers the nearest one.
    pub fn known_type(&self, name: Value, place: Option<Place>) -> Result<Symbol, Diagnostic> {
        name.symbol().filter(|&name| self.mind.types.get(name).is_some()).ok_or_else(|| {
            let name = self.shown(name);
            let known = self.mind.types.names().map(|name| self.symbols.lower(name));
            let help = did_you_mean(&name, known, "define it with `chunk-type` before it is used");
            self.fault_at(place, "type::unknown", format!("there is no chunk type `{name}`"), help)
        })
    }

    /// The warning for a slot that `declared` (or, without one, any type) does not have.
    pub fn unknown_slot(&self, declared: Option<Symbol>, slot: Symbol, place: Option<Place>) -> Diagnostic {
        let name = self.symbols.lower(slot);
        let allowed = self.mind.types.slots().filter(|&known| self.mind.types.allows(declared, known));
        let help = did_you_mean(&name, allowed.map(|known| self.symbols.lower(known)), "add it to a `chunk-type`");
        let message = match declared {
            Some(declared) => format!("chunk type `{}` has no slot `{name}`", self.symbols.lower(declared)),
            None => format!("no chunk type has a slot `{name}`"),
        };
        self.fault_at(place, "chunk::unknown_slot", message, help)
    }
}

fn parse_chunk_type(session: &mut Session, definition: Value) -> Result<(Symbol, ChunkType), Diagnostic> {
    let items: Vec<_> = session.lisp.placed_items(definition).collect();
    let (head, place) = items.first().copied().unwrap_or_default();
    let (name, options) = session.lisp.uncons(head).unwrap_or((head, Value::Nil));
    let name = name.symbol().ok_or_else(|| {
        session.fault_at(place, "type::name", "a chunk type needs a name", "write `(chunk-type NAME SLOT ...)`")
    })?;
    if session.mind.types.get(name).is_some() {
        let message = format!("chunk type `{}` is already defined, and stays as it is", session.symbols.lower(name));
        return Err(session.fault_at(place, "type::redefined", message, "give this one another name"));
    }
    let (mut declared, mut listed) = (ChunkType::default(), Names::default());
    for (option, place) in session.lisp.placed_items(options) {
        match session.lisp.items(option).collect::<Vec<_>>()[..] {
            [Value::Symbol(sym::INCLUDE), parent] => declared.parents.push(session.known_type(parent, place)?),
            [Value::Symbol(sym::STATIC), _] => {}
            _ => {
                let message = format!("`{}` is not an option of a chunk type", session.shown(option));
                return Err(session.fault_at(place, "type::option", message, "write `(:include PARENT)`"));
            }
        }
    }
    let documented = items.get(1).filter(|(item, _)| session.str(*item).is_some());
    declared.documentation = documented.map_or(Value::Nil, |&(text, _)| text);
    for &(item, place) in &items[1 + usize::from(documented.is_some())..] {
        let (slot, default) = match session.lisp.items(item).collect::<Vec<_>>()[..] {
            [slot, default] => (slot, default),
            _ => (item, Value::Nil),
        };
        let Some(slot) = slot.symbol().filter(|&slot| slot != sym::ISA && session.is_plain_name(slot)) else {
            let message = format!("`{}` cannot be a slot, so the type is not defined", session.shown(item));
            return Err(session.fault_at(place, "type::slot", message, "write a name, or `(NAME DEFAULT)`"));
        };
        if !listed.insert(slot) {
            let message = format!("slot `{}` is listed twice, so the type is not defined", session.shown(slot));
            return Err(session.fault_at(place, "type::duplicate_slot", message, "remove one of them"));
        }
        declared.slots.push((slot, session.test_value(default)));
    }
    check_inherited_defaults(session, &declared, place)?;
    Ok((name, declared))
}

fn check_inherited_defaults(session: &Session, declared: &ChunkType, place: Option<Place>) -> Result<(), Diagnostic> {
    let parents = declared.parents.iter().filter_map(|&parent| session.mind.types.get(parent));
    let (own, mut defaults) = (declared.slot_names(), FxHashMap::default());
    for &(slot, value) in parents.flat_map(|parent| &parent.slots).filter(|(_, value)| value.is_true()) {
        if !own.contains(&slot) && !session.same(*defaults.entry(slot).or_insert(value), value) {
            let message = format!("the included types give slot `{}` different defaults", session.shown(slot));
            return Err(session.fault_at(place, "type::defaults", message, "list the slot here with its own default"));
        }
    }
    Ok(())
}
