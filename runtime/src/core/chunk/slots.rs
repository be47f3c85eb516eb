//! The filled slots of a chunk.
//!
//! Invariant: no value is `nil`, and the slots stand in the order of their symbols, so two chunks with the
//! same contents list them alike.

use crate::lisp::{Symbol, Value};

/// How many groups a slot's name may fall in.
const GROUPS: usize = 16;

/// The filled slots of a chunk.
#[derive(Debug, Default)]
pub struct Slots {
    filled: Vec<(Symbol, Value)>,
    /// For each group of names, one more than the place of its first slot (or of an earlier one, far down a long
    /// list); zero if it has none.
    starts: [u8; GROUPS],
}

/// The slots of no chunk.
pub(in crate::core) static NO_SLOTS: Slots = Slots { filled: Vec::new(), starts: [0; GROUPS] };

/// The top bits of a name's hash, so that the slots of one group stand together.
#[inline(always)]
fn group(slot: Symbol) -> usize {
    (slot.bits() >> 59) as usize % GROUPS
}

impl Clone for Slots {
    fn clone(&self) -> Self {
        Self { filled: self.filled.clone(), starts: self.starts }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.filled.clear();
        self.filled.extend_from_slice(&source.filled);
        self.starts = source.starts;
    }
}

impl PartialEq for Slots {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.filled == other.filled
    }
}

impl Slots {
    /// A slot's value, which is `nil` if the slot is empty.
    #[inline]
    pub fn get(&self, slot: Symbol) -> Value {
        *self.place(slot)
    }

    /// The same where it lies, which spares the innermost loops a copy.
    #[inline(always)]
    pub(in crate::core) fn place(&self, slot: Symbol) -> &Value {
        let mut at = usize::from(self.starts[group(slot)]).wrapping_sub(1);
        while let Some((name, value)) = self.filled.get(at) {
            if *name == slot {
                return value;
            }
            std::hint::cold_path();
            at = if *name < slot { at + 1 } else { usize::MAX };
        }
        &Value::Nil
    }

    /// Fills a slot, or empties it if the value is `nil`.
    #[inline(always)]
    pub fn set(&mut self, slot: Symbol, value: Value) {
        let mut at = usize::from(self.starts[group(slot)]).wrapping_sub(1);
        while let Some(entry) = self.filled.get_mut(at).filter(|entry| entry.0 <= slot && value.is_true()) {
            if entry.0 == slot {
                return entry.1 = value;
            }
            at += 1;
        }
        self.seek_and_set(slot, value);
    }

    #[inline(never)]
    fn seek_and_set(&mut self, slot: Symbol, value: Value) {
        if value.is_true() && self.filled.last().is_none_or(|(last, _)| *last < slot) {
            return self.append(slot, value);
        }
        let at = self.filled.partition_point(|(name, _)| *name < slot);
        match (self.filled.get_mut(at).filter(|entry| entry.0 == slot), value.is_true()) {
            (Some(entry), true) => return entry.1 = value,
            (None, false) => return,
            (Some(_), false) => drop(self.filled.remove(at)),
            (None, true) => return self.insert(at, slot, value),
        }
        self.find_starts();
    }

    /// Adds a slot at its place, which moves the later groups along.
    #[inline]
    fn insert(&mut self, at: usize, slot: Symbol, value: Value) {
        self.filled.insert(at, (slot, value));
        let Ok(place) = u8::try_from(self.filled.len()).map(|_| at as u8 + 1) else { return self.find_starts() };
        let own = self.starts[group(slot)];
        self.starts = self.starts.map(|start| start + u8::from(start >= place));
        self.starts[group(slot)] = if own == 0 { place } else { own.min(place) };
    }

    /// Adds a slot that comes after all the others.
    #[inline(always)]
    fn append(&mut self, slot: Symbol, value: Value) {
        self.filled.push((slot, value));
        let start = &mut self.starts[group(slot)];
        if *start == 0 {
            *start = u8::try_from(self.filled.len()).unwrap_or(u8::MAX);
        }
    }

    fn find_starts(&mut self) {
        self.starts = [0; GROUPS];
        for (at, &(slot, _)) in self.filled.iter().enumerate().rev() {
            self.starts[group(slot)] = u8::try_from(at + 1).unwrap_or(u8::MAX);
        }
    }

    /// Empties every slot.
    #[inline]
    pub fn clear(&mut self) {
        self.filled.clear();
        self.starts = [0; GROUPS];
    }
}

impl std::ops::Deref for Slots {
    type Target = [(Symbol, Value)];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.filled
    }
}

impl FromIterator<(Symbol, Value)> for Slots {
    /// Of two values for one slot, the later counts.
    fn from_iter<I: IntoIterator<Item = (Symbol, Value)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let (least, most) = entries.size_hint();
        let mut filled = Vec::with_capacity(most.unwrap_or(least));
        entries.for_each(|entry| filled.push(entry));
        filled.sort_by_key(|&(slot, _)| slot);
        filled.dedup_by(|later, kept| {
            let repeats = later.0 == kept.0;
            if repeats {
                *kept = *later;
            }
            repeats
        });
        filled.retain(|(_, value)| value.is_true());
        let mut slots = Self { filled, starts: [0; GROUPS] };
        slots.find_starts();
        slots
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn slots_hold_what_was_set_last(edits in prop::collection::vec((0..500_u32, 0..5_i64), 0..900)) {
            let name = |number: u32| Symbol::of(&format!("{}{number}X", [":", "S", "T"][number as usize % 3]));
            let edits = edits.iter().map(|&(slot, value)| (name(slot), Value::from((value > 0).then_some(value))));
            let (mut slots, mut expected) = (Slots::default(), BTreeMap::new());
            for (slot, value) in edits.clone() {
                slots.set(slot, value);
                expected.insert(slot, value);
            }
            for slot in (0..500).map(name) {
                prop_assert_eq!(slots.get(slot), expected.get(&slot).copied().unwrap_or_default());
            }
            prop_assert!(slots.iter().copied().eq(expected.into_iter().filter(|(_, value)| value.is_true())));
            prop_assert_eq!(&edits.collect::<Slots>(), &slots);
        }
    }
}
