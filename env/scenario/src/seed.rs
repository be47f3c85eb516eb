//! Random streams.
//!
//! Invariant: a stream depends only on its path from the run's seed, such as (seed, trial, agent, purpose).
//! Drawing from one stream, or adding another, never moves the rest.

use rand::SeedableRng;

/// The generator behind every stream but a mind's own.
pub type Stream = rand_pcg::Pcg64Mcg;

/// The root of a tree of independent random streams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u64);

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

    /// The stream that starts from this seed.
    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}

/// One step of SplitMix64.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_seeds_share_no_trial() {
        let mut all: Vec<_> = (0..40).flat_map(|seed| (0..40).map(move |trial| Seed(seed).nth(trial).0)).collect();
        all.sort_unstable();
        all.dedup();
        assert_eq!(all.len(), 1600);
    }
}
