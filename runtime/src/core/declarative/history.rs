//! A chunk's history of use, and the base-level learning equations over it.
//!
//! Each step rounds to a single float where ACT-R's does, and powers and logarithms are taken in double
//! precision by `libm`, so every processor gives the same bits.

use smallvec::SmallVec;

use crate::core::{Millis, time};
use crate::support::logarithm::{self, power};

/// A use counts as at least this old, in milliseconds.
const MIN_AGE: f64 = 50.0;

/// Room in a bound for the rounding of what it bounds.
pub(super) const SLACK: f32 = 1e-4;

/// Which equation `:ol` selects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Learning {
    /// Every use counts at its own time.
    Exact,
    /// Only the number of uses counts, as if they were evenly spread.
    #[default]
    Optimised,
    /// This many of the newest uses count at their own times, and the rest as if evenly spread.
    Hybrid(usize),
}

impl Learning {
    /// How many times of use are kept.
    pub fn kept(self) -> usize {
        match self {
            Self::Exact => usize::MAX,
            Self::Optimised => 0,
            Self::Hybrid(kept) => kept,
        }
    }
}

/// The decay rate `d`, from `:bll`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Decay {
    pub rate: f32,
    /// `d · ln 1000`, which turns a sum over ages in milliseconds into one over seconds.
    to_seconds: f32,
}

impl Decay {
    pub fn new(rate: f32) -> Self {
        Self { rate, to_seconds: ln(power(0.001, -rate)) }
    }
}

/// The natural logarithm.
#[inline]
pub fn ln(number: f32) -> f32 {
    logarithm::ln(number)
}

/// The exponential function.
#[inline]
pub fn exp(number: f32) -> f32 {
    logarithm::exp(number)
}

/// When a chunk entered memory, and its uses since.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct History {
    pub created: Millis,
    /// The number of uses. A modeller may set it to a fraction.
    pub count: f64,
    /// The times of the uses that are kept, in milliseconds, the newest last.
    pub times: SmallVec<[f64; 2]>,
}

impl History {
    /// The history of a chunk that enters memory now.
    pub fn new(now: Millis) -> Self {
        Self { created: now, count: 1.0, times: smallvec::smallvec![now as f64] }
    }

    /// Adds a use.
    #[inline]
    pub fn add_use(&mut self, now: Millis, learning: Learning) {
        self.count += 1.0;
        if learning == Learning::Optimised {
            return self.times.clear();
        }
        self.times.push(now as f64);
        self.times.drain(..self.times.len().saturating_sub(learning.kept()));
    }

    /// Replaces the uses by `count` evenly spaced ones, the oldest at creation and none at the present.
    pub fn spread_evenly(&mut self, count: f64, now: Millis, learning: Learning) {
        let kept = (count.round_ties_even() as usize).min(learning.kept());
        let age = (now - self.created) as f64;
        self.count = count;
        self.times = (1..=kept).rev().map(|back| now as f64 - age * back as f64 / count).collect();
    }

    #[inline]
    fn decayed_uses(&self, now: Millis, decay: Decay) -> f32 {
        logarithm::sum_of_powers(&self.times, now as f64, MIN_AGE, -decay.rate)
    }

    /// The time of the oldest use that is kept, and the divisor of the hybrid equation's term for older ones.
    fn forgotten_span(&self, decay: Decay) -> (f64, f32) {
        let oldest = self.times.first().copied().unwrap_or_default();
        (oldest, (oldest - self.created as f64).max(MIN_AGE) as f32 * (1.0 - decay.rate))
    }

    fn hybrid_sum(&self, now: Millis, decay: Decay, kept: usize) -> f32 {
        let (listed, forgotten) = (self.decayed_uses(now, decay), self.count - kept as f64);
        if forgotten <= 0.0 {
            return listed;
        }
        let (oldest, divisor) = self.forgotten_span(decay);
        let integral = |since: f64| power((now as f64 - since).max(0.0), 1.0 - decay.rate);
        listed + forgotten as f32 * (integral(self.created as f64) - integral(oldest)) / divisor
    }

    /// The learned base level: `ln Σ t^-d` over the ages `t` of the uses, or `ln(n · L^-d / (1 - d))` for `n`
    /// uses in a life of `L` seconds, or the hybrid of the two.
    #[inline]
    pub fn base_level(&self, now: Millis, decay: Decay, learning: Learning) -> f32 {
        match learning {
            Learning::Exact => ln(self.decayed_uses(now, decay)) + decay.to_seconds,
            Learning::Hybrid(kept) => ln(self.hybrid_sum(now, decay, kept)) + decay.to_seconds,
            Learning::Optimised => {
                let life = time::seconds(now - self.created).max(0.05);
                ln(self.count as f32 * power(life.into(), -decay.rate) / (1.0 - decay.rate))
            }
        }
    }

    /// A value that the base level stays below from `now` until `horizon`, if there is no further use.
    ///
    /// Base levels only fall with time, except that the hybrid equation subtracts two large, nearly equal
    /// powers, and so jitters by their rounding error.
    pub fn ceiling(&self, now: Millis, horizon: Millis, decay: Decay, learning: Learning) -> f32 {
        let Learning::Hybrid(kept) = learning else { return self.base_level(now, decay, learning) + SLACK };
        let (oldest, divisor) = self.forgotten_span(decay);
        if decay.rate >= 1.0 || !(self.created as f64..=now as f64).contains(&oldest) {
            return f32::INFINITY;
        }
        let rounding = 4.0 * f32::EPSILON * power((horizon - self.created) as f64, 1.0 - decay.rate);
        let jitter = (self.count - kept as f64).max(0.0) as f32 * rounding / divisor;
        ln(self.hybrid_sum(now, decay, kept) + jitter) + decay.to_seconds + SLACK
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn three_uses_in_ten_seconds_give_the_base_level_of_act_r() {
        let mut history = History::new(-10_000);
        history.spread_evenly(3.0, 0, Learning::Optimised);
        assert_eq!(history.base_level(0, Decay::new(0.5), Learning::Optimised), 0.640_466_87);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_base_level_never_passes_its_ceiling(
            gaps in prop::collection::vec(0..300_i64, 0..20),
            rate in 0.05..0.95_f32,
            kind in 0..5_usize,
            idle in 0..50_000_000_i64,
        ) {
            let learning = [Learning::Exact, Learning::Optimised].get(kind).copied();
            let learning = learning.unwrap_or_else(|| Learning::Hybrid(kind - 1));
            let (mut history, mut now, decay) = (History::new(0), 0, Decay::new(rate));
            for gap in gaps {
                now += gap;
                history.add_use(now, learning);
            }
            now += idle;
            let ceiling = history.ceiling(now, now + 200, decay, learning);
            prop_assert!((now..=now + 200).all(|later| history.base_level(later, decay, learning) <= ceiling));
        }
    }
}
