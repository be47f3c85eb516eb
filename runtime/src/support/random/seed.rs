//! Where the seeds of random streams come from.
//!
//! Invariant: a stream depends only on its path from the run's seed, such as (seed, trial, agent, purpose).
//! Drawing from one stream, or adding another, never moves the rest.

/// The root of a tree of independent random streams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u64);

/// How many of a derived seed's bits say which root it came from.
const TAG_BITS: u32 = 14;

impl Seed {
    /// The seed of the `index`th of several things, such as trials or agents.
    #[must_use]
    pub fn nth(self, index: u64) -> Self {
        Self(scramble(scramble(self.0) ^ index))
    }

    /// The seed for a purpose.
    #[must_use]
    pub fn of(self, purpose: &str) -> Self {
        // FNV-1a, which unlike the standard hasher is the same in every release.
        self.nth(
            purpose
                .bytes()
                .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)),
        )
    }

    /// A uniform number between 0 and 1, and never either.
    pub fn unit(self) -> f64 {
        ((scramble(self.0) >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    /// A value for `:seed`. It fits a Lisp integer, and [`Seed::gave`] knows it again.
    fn tagged(self, purpose: &str, index: u64) -> u64 {
        let body = 1 << (61 - TAG_BITS) | self.of(purpose).nth(index).0 >> (3 + TAG_BITS);
        body << TAG_BITS | self.tag(body)
    }

    fn tag(self, body: u64) -> u64 {
        self.of("tag").nth(body).0 >> (64 - TAG_BITS)
    }

    fn gave(self, seed: u64) -> bool {
        seed >> 61 == 1 && seed % (1 << TAG_BITS) == self.tag(seed >> TAG_BITS)
    }
}

/// One step of SplitMix64.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// A seed, and how many draws have been taken from its stream.
pub(crate) type Position = (u64, u64);

/// How the seeds that a file sets become the seeds that it gets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Seeding {
    /// They stay as they are written, as in ACT-R.
    #[default]
    AsWritten,
    /// Each derives from this seed and its own value.
    Derived(Seed),
    /// The rule that a saved run of format version 1 was made under: the first becomes `seed`, and the others move
    /// by as much.
    Shifted { seed: u64, first: Option<u64> },
}

impl Seeding {
    /// The seed of the `index`th model to be defined, until it sets its own.
    pub fn for_model(self, default_seed: u64, index: u64) -> u64 {
        match self {
            Self::Derived(root) => root.tagged("model", index),
            _ => default_seed.wrapping_add(index),
        }
    }

    /// Where a mind's stream goes when `:seed` is set, given the seed that it has now.
    pub fn for_parameter(&mut self, (written, draws): Position, current: u64) -> Position {
        match self {
            // A position that was read from a stream and is being put back has been derived already.
            Self::Derived(root) if written != current && !root.gave(written) => (root.tagged(":seed", written), draws),
            Self::Shifted { seed, first } if draws == 0 || written != current => {
                (seed.wrapping_add(written).wrapping_sub(*first.get_or_insert(written)), 0)
            }
            _ => (written, draws),
        }
    }

    /// The seed of the state that Lisp's `seed-random-state` makes.
    pub fn for_random_state(self, written: u64) -> u64 {
        if let Self::Derived(root) = self { root.of("seed-random-state").nth(written).0 } else { written }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn neighbouring_seeds_share_no_trial() {
        let all: BTreeSet<_> = (0..40).flat_map(|seed| (0..40).map(move |trial| Seed(seed).nth(trial).0)).collect();
        assert_eq!(all.len(), 1600);
    }

    #[test]
    fn written_seeds_stay_apart_and_a_derived_one_is_put_back_as_it_is() {
        let mut all = BTreeSet::new();
        for (root, written) in (0..100).flat_map(|root| (0..100).map(move |written| (root, written))) {
            let mut seeding = Seeding::Derived(Seed(root));
            let derived = seeding.for_parameter((written, 7), u64::MAX);
            assert_eq!(seeding.for_parameter(derived, u64::MAX), (derived.0, 7));
            all.extend([derived.0, seeding.for_model(0, written)]);
        }
        assert_eq!(all.len(), 20_000);
        assert!(all.iter().all(|&seed| seed < 1 << 62));
    }
}
