//! Means and paired differences with 95% intervals.
//!
//! A yes-or-no quantity gets Wilson's interval, and a difference between two gets Tango's. Any other gets Student's,
//! which is too short where the trials may have missed a rare value. So each end is moved out to that of a score
//! interval against such a value, which is Wilson's own argument applied to any distribution.

use mindfield_scenario::Scale;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Gamma, Normal, StudentsT};

/// A count with no more steps than this may jump from one end of its range to the other.
const MAX_STEPS_OF_A_JUMP: f64 = 20.0;

/// How sure an interval is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    /// The chance that it misses.
    risk: f64,
    /// The standard normal's quantile that leaves half of that chance above it.
    z: f64,
    /// The Poisson means under which at least one, two and three events have that chance.
    few_events: [f64; 3],
}

impl Level {
    /// 95%.
    pub const USUAL: Self =
        Self { risk: 0.05, z: 1.959_963_984_540_054, few_events: [0.051_293, 0.355_362, 0.817_691] };

    /// The level at which so many intervals all hold with a chance of 95% or more (Bonferroni).
    pub fn shared_by(intervals: usize) -> Self {
        if intervals <= 1 {
            return Self::USUAL;
        }
        let risk = Self::USUAL.risk / intervals as f64;
        let mean = |events| Gamma::new(events, 1.0).map_or(0.0, |waiting| waiting.inverse_cdf(risk));
        Self { risk, z: Normal::standard().inverse_cdf(1.0 - risk / 2.0), few_events: [1.0, 2.0, 3.0].map(mean) }
    }
}

/// A mean and its 95% interval. Without values there is neither, and where nothing tells how far the values might
/// spread there is no interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean.
    pub mean: Option<f64>,
    /// The interval's lower end.
    pub low: Option<f64>,
    /// The interval's upper end.
    pub high: Option<f64>,
    /// How many values there were.
    pub n: usize,
}

impl Estimate {
    /// The mean of a quantity that may be any number.
    pub fn of(values: &[f64]) -> Self {
        Self::on(Scale::ANY, values)
    }

    /// The mean of a quantity on a known scale.
    pub fn on(scale: Scale, values: &[f64]) -> Self {
        let Some(sample) = Sample::of(values, Level::USUAL) else { return Self::default() };
        let scale = widened(scale, values.iter().copied());
        if scale == Scale::YES_OR_NO && values.iter().all(|value| value.fract() == 0.0) {
            let (n, ones) = (values.len(), values.iter().sum::<f64>() as usize);
            return sample.with(Some([wilson_low(ones, n), 1.0 - wilson_low(n - ones, n)]), scale);
        }
        let extent = sample.most - sample.least;
        let fall = if scale.low.is_finite() { sample.mean - scale.low } else { 0.0 };
        sample.with(sample.ends(scale, extent.max(fall)), scale)
    }

    /// The mean of one quantity less another, from pairs of their values.
    pub fn of_difference(scales: [Scale; 2], pairs: &[[f64; 2]]) -> Self {
        Self::of_difference_at(Level::USUAL, scales, pairs)
    }

    pub(crate) fn of_difference_at(level: Level, scales: [Scale; 2], pairs: &[[f64; 2]]) -> Self {
        let gaps: Vec<_> = pairs.iter().map(|[a, b]| a - b).collect();
        let Some(sample) = Sample::of(&gaps, level) else { return Self::default() };
        let [first, second] = [0, 1].map(|side| widened(scales[side], pairs.iter().map(|pair| pair[side])));
        let (either, scale) = (first.or(second), first.minus(second));
        if either == Scale::YES_OR_NO && gaps.iter().all(|gap| gap.fract() == 0.0) {
            let [gains, losses] = [1.0, -1.0].map(|sign| gaps.iter().filter(|gap| **gap == sign).count() as f64);
            let ends = [-tango_high(losses, gains, sample.n, level), tango_high(gains, losses, sample.n, level)];
            return sample.with(Some(ends), scale);
        }
        // A pair that differs may differ by as much as any two values do.
        let values = pairs.as_flattened().iter().copied().chain(Some(either.low).filter(|low| low.is_finite()));
        let extent = values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min);
        sample.with(sample.ends(scale, extent), scale)
    }

    /// Whether several values gave no interval, because they were all the same and their range is not known.
    pub fn lacks_range(&self) -> bool {
        self.n > 1 && self.low.is_none()
    }

    /// Whether the interval leaves out zero.
    pub fn excludes_zero(&self) -> bool {
        self.low.is_some_and(|low| low > 0.0) || self.high.is_some_and(|high| high < 0.0)
    }
}

/// A scale without any end that a value has passed.
fn widened(scale: Scale, values: impl Iterator<Item = f64>) -> Scale {
    // Arithmetic on the ends may round otherwise than on the values.
    let passes = |beyond: f64, end: f64| beyond > 1e-9 * end.abs();
    values.fold(scale, |scale, value| Scale {
        low: if passes(scale.low - value, scale.low) { f64::NEG_INFINITY } else { scale.low },
        high: if passes(value - scale.high, scale.high) { f64::INFINITY } else { scale.high },
        ..scale
    })
}

/// One or more values, summed up.
struct Sample {
    n: f64,
    mean: f64,
    /// The mean squared deviation.
    variance: f64,
    least: f64,
    most: f64,
    /// Whether over half are one value, so that the rest are rare events.
    is_tied: bool,
    level: Level,
}

impl Sample {
    fn of(values: &[f64], level: Level) -> Option<Self> {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let (n, least, most) = (values.len() as f64, *sorted.first()?, *sorted.last()?);
        let mean = values.iter().sum::<f64>() / n;
        let squares = if least == most { 0.0 } else { values.iter().map(|value| (value - mean).powi(2)).sum() };
        let is_tied = 2 * values.iter().filter(|value| **value == sorted[values.len() / 2]).count() > values.len();
        Some(Self { n, mean, variance: squares / n, least, most, is_tied, level })
    }

    fn with(&self, ends: Option<[f64; 2]>, scale: Scale) -> Estimate {
        let ends = ends.filter(|ends| ends.iter().all(|end| end.is_finite()));
        Estimate {
            mean: Some(self.mean),
            low: ends.map(|[low, _]| low.max(scale.low).min(self.mean)),
            high: ends.map(|[_, high]| high.min(scale.high).max(self.mean)),
            n: self.n as usize,
        }
    }

    /// The interval, given how far from the mean a rare event would lie.
    fn ends(&self, scale: Scale, rare: f64) -> Option<[f64; 2]> {
        let t = StudentsT::new(0.0, 1.0, self.n - 1.0).ok()?.inverse_cdf(1.0 - self.level.risk / 2.0);
        let student = t * (self.variance / (self.n - 1.0)).sqrt();
        let (range, to_ends) = (scale.high - scale.low, [self.mean - scale.low, scale.high - self.mean]);
        let is_narrow = range.is_finite() && (scale.step == 0.0 || range <= MAX_STEPS_OF_A_JUMP * scale.step);
        let [down, mut up] = [0, 1].map(|side| {
            if is_narrow {
                return student.max(self.reach(to_ends[side]));
            }
            let unseen = if self.is_tied { rare.min(to_ends[side]) } else { 0.0 };
            student.max(self.reach(unseen)).max(self.reach_by_events(scale.step))
        });
        if !is_narrow && to_ends[0].is_finite() && to_ends[0] > 0.0 && scale.low >= 0.0 {
            // Counts and times spread more as they grow: this is the score interval for a variance in proportion.
            let skew = student.powi(2) / to_ends[0] / 2.0;
            up = up.max(skew + skew.hypot(student));
        }
        (down + up > 0.0 || range == 0.0).then_some([self.mean - down, self.mean + up])
    }

    /// How far the mean may move towards a value at `distance` from it, as that value's share of all trials grows,
    /// before the score test rejects it. It solves `(w d)² = z²/n · (1 − w)(variance + w d²)` for the share `w`.
    fn reach(&self, distance: f64) -> f64 {
        if distance <= 0.0 {
            return 0.0;
        }
        let (k, ratio) = (self.level.z.powi(2) / self.n, self.variance / distance.powi(2));
        let half = k * (1.0 - ratio) / 2.0;
        distance * (half + (half * half + (1.0 + k) * k * ratio).sqrt()) / (1.0 + k)
    }

    /// The same where any trial may have any number of further events, each of which adds `step`. For a count that is
    /// always 0 this is Poisson's score interval.
    fn reach_by_events(&self, step: f64) -> f64 {
        let k = self.level.z.powi(2) / self.n;
        k * step / 2.0 + ((k * step / 2.0).powi(2) + k * self.variance).sqrt()
    }
}

/// The lower end of Wilson's interval. After a few events it is too high, and Poisson's bound takes its place.
fn wilson_low(events: usize, trials: usize) -> f64 {
    let Some(earlier) = events.checked_sub(1) else { return 0.0 };
    let (n, x) = (trials as f64, events as f64);
    let Level { z, few_events, .. } = Level::USUAL;
    let wilson = (x + z * z / 2.0 - z * (x * (n - x) / n + z * z / 4.0).sqrt()) / (n + z * z);
    few_events.get(earlier).map_or(wilson, |mean| wilson.min(mean / n))
}

/// The upper end of Tango's score interval for `(gains − losses) / n`, where those count the pairs that differ.
fn tango_high(gains: f64, losses: f64, n: f64, Level { z, few_events, .. }: Level) -> f64 {
    let is_accepted = |gap: f64| {
        // The likeliest share of losses, given this difference.
        let b = (2.0 * n - gains + losses) * gap - gains - losses;
        let share = ((b * b + 8.0 * n * losses * gap * (1.0 - gap)).max(0.0).sqrt() - b) / (4.0 * n);
        (gains - losses - n * gap).powi(2) <= z * z * n * (2.0 * share + gap * (1.0 - gap))
    };
    let halve = |[inside, outside]: [f64; 2], _| match f64::midpoint(inside, outside) {
        middle if is_accepted(middle) => [middle, outside],
        middle => [inside, middle],
    };
    let tango = (0..f64::MANTISSA_DIGITS).fold([(gains - losses) / n, 1.0], halve)[0];
    // Like Wilson's, it is too short when all but a few pairs are gains.
    let others = n - gains;
    let few = (others as usize).checked_sub(1).and_then(|earlier| few_events.get(earlier));
    few.map_or(tango, |mean| tango.max(1.0 - (others + losses) / others * mean / n))
}

#[cfg(test)]
mod tests;
