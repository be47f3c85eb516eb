//! A contest among values with logistic noise: the chance of each outcome, and the noise given the outcome.
//!
//! With `z = exp(x / s)` and `a = exp(mean / s)`, an entrant stays below `x` with chance `z / (z + a)`. It wins with the
//! integral, above the threshold, of its density times those chances of the others. Writing `z = b + exp(t)`, with `b`
//! for the threshold, makes the integrand smooth and short-tailed in `t`, so that even steps are right to about 1e-6.
//!
//! The noise here has no limit. An ordinary draw stops at 9.2 times its scale, which one in 5,000 would pass.

use libm::{exp, log};
use smallvec::{SmallVec, smallvec};

use super::Seed;

/// A number for each entrant. As chances, they are followed by the chance that nobody reaches the threshold.
pub type Numbers = SmallVec<[f64; 4]>;

/// How far beyond the means the integral goes, in scales.
const TAIL: f64 = 13.0;
/// A mean further below the highest than this many scales counts as only that far.
const MAX_GAP: f64 = 300.0;
const STEP: f64 = 0.8;
/// The step of the table from which a winning value is read.
const FINE_STEP: f64 = 0.25;
const MAX_PROPOSALS: u64 = 12;

/// Entrants with noise of one scale, and perhaps a threshold.
pub struct Contest {
    /// Each entrant's `a`, and the threshold's `b`, in units of the highest of them all.
    weights: Numbers,
    threshold: f64,
    highest: f64,
    scale: f64,
}

impl Contest {
    /// `scale` must be above zero.
    pub fn new(means: &[f32], scale: f32, threshold: Option<f32>) -> Self {
        let (highest, scale) = (means.iter().copied().chain(threshold).fold(f32::MIN, f32::max).into(), scale.into());
        let weight = |mean: f32| exp(f64::max((f64::from(mean) - highest) / scale, -MAX_GAP));
        let weights = means.iter().copied().map(weight).collect();
        Self { weights, threshold: threshold.map_or(0.0, weight), highest, scale }
    }

    /// The chance that each entrant wins, and last that none reaches the threshold.
    pub fn chances(&self) -> Numbers {
        let mut chances: Numbers = smallvec![0.0; self.weights.len()];
        // Summed entrant by entrant, a small chance that anyone passes keeps its digits.
        let (any, none) = self.weights.iter().fold((0.0, 1.0), |(any, none), weight| {
            (any + none * weight / (self.threshold + weight), none * self.threshold / (self.threshold + weight))
        });
        if let [only] = &mut chances[..] {
            *only = 1.0;
        } else {
            let mut shares = chances.clone();
            for excess in self.nodes(STEP) {
                let z = self.threshold + excess;
                let mut common = excess / z;
                for (share, weight) in shares.iter_mut().zip(&self.weights) {
                    let inverse = 1.0 / (z + weight);
                    (*share, common) = (weight * inverse, common * (z * inverse));
                }
                chances.iter_mut().zip(&shares).for_each(|(chance, share)| *chance += common * share);
            }
        }
        let factor = any / chances.iter().sum::<f64>();
        chances.iter_mut().for_each(|chance| *chance *= factor);
        chances.push(none);
        chances
    }

    /// Even steps of `t` as `exp(t)`, from the top down to where two entrants or the threshold end every integrand.
    fn nodes(&self, step: f64) -> impl Iterator<Item = f64> {
        let two_highest = |(first, second): (f64, f64), &next: &f64| (first.max(next), second.max(first.min(next)));
        let (_, second) = self.weights.iter().fold((0.0, 0.0), two_highest);
        let (end, ratio) = (second.max(self.threshold).max(exp(-MAX_GAP)) * exp(-TAIL), exp(-step));
        std::iter::successors(Some(exp(TAIL)), move |excess| Some(excess * ratio)).take_while(move |&it| it > end)
    }

    /// The chance that all but `winner` stay below `z`.
    fn others_below(&self, winner: usize, z: f64) -> f64 {
        self.weights.iter().enumerate().filter(|(at, _)| *at != winner).map(|(_, weight)| z / (z + weight)).product()
    }

    /// The density of an entrant's winning, with respect to the logarithm of `z`.
    fn winning(&self, winner: usize, z: f64) -> f64 {
        let weight = self.weights[winner];
        weight / (z + weight) * (z / (z + weight)) * self.others_below(winner, z)
    }

    /// The density of an entrant's winning with this value, which is at or above the threshold.
    pub fn density(&self, winner: usize, value: f64) -> f64 {
        self.winning(winner, self.z(value)) / self.scale
    }

    fn z(&self, value: f64) -> f64 {
        exp(((value - self.highest) / self.scale).clamp(-2.0 * MAX_GAP, MAX_GAP))
    }

    fn value(&self, z: f64) -> f64 {
        self.highest + self.scale * log(z)
    }

    /// An entrant's `z` at a quantile of those above the threshold.
    fn passing(&self, entrant: usize, quantile: f64) -> f64 {
        (self.threshold + self.weights[entrant] * quantile) / (1.0 - quantile)
    }

    /// A value that `winner` may have won with. It changes smoothly with the means.
    pub fn winning_value(&self, winner: usize, seed: Seed) -> f64 {
        if self.weights.len() == 1 {
            return self.value(self.passing(winner, seed.unit()));
        }
        let density = |excess: f64| self.winning(winner, self.threshold + excess) * excess / (self.threshold + excess);
        let table: Vec<_> = self.nodes(FINE_STEP).map(|excess| (excess, density(excess))).collect();
        let area = |pair: &[(f64, f64)]| (pair[0].1 + pair[1].1) / 2.0;
        let mut left = (1.0 - seed.unit()) * table.windows(2).map(area).sum::<f64>();
        for pair in table.windows(2) {
            if left < area(pair) {
                let (start, slope) = (pair[0].1, pair[1].1 - pair[0].1);
                let within =
                    left / start * 2.0 / (1.0 + (1.0 + 2.0 * (slope / start) * (left / start)).max(0.0).sqrt());
                return self.value(self.threshold + pair[0].0 * exp(-FINE_STEP * within.min(1.0)));
            }
            left -= area(pair);
        }
        self.highest
    }

    /// The same by rejection, which is quicker but jumps as the means change.
    pub fn any_winning_value(&self, winner: usize, seed: Seed) -> f64 {
        let proposals = (0..MAX_PROPOSALS).map(|at| (self.passing(winner, seed.nth(2 * at).unit()), 2 * at + 1));
        let mut accepted = proposals.filter(|&(z, next)| seed.nth(next).unit() < self.others_below(winner, z));
        accepted.next().map_or_else(|| self.winning_value(winner, seed), |(z, _)| self.value(z))
    }

    /// A value of an entrant that stayed below `limit`.
    pub fn losing_value(&self, loser: usize, limit: f64, seed: Seed) -> f64 {
        let (weight, limit, quantile) = (self.weights[loser], self.z(limit), seed.unit());
        self.value(weight / (weight + limit * (1.0 - quantile)) * limit * quantile)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_entrants_have_the_closed_form() {
        for lead in [0.01_f32, 0.5, 3.0, 12.0, 60.0] {
            let (d, chances) = (f64::from(lead), Contest::new(&[2.0 * lead, 0.0], 2.0, None).chances());
            let loses = exp(-d) * (d - 1.0 + exp(-d)) / (1.0 - exp(-d)).powi(2);
            assert!((chances[1] / loses - 1.0).abs() < 1e-5 && chances[2] == 0.0, "{lead}: {chances:?}");
        }
    }

    #[test]
    fn chances_and_conditional_values_are_those_of_plain_draws() {
        let (means, scale, threshold, draws) = ([0.3_f32, -0.4, 0.1], 0.5_f32, 0.2_f32, 100_000);
        let contest = Contest::new(&means, scale, Some(threshold));
        let (mut wins, mut won_with, mut third_lost_with) = ([0.0; 4], 0.0, 0.0);
        for seed in (0..draws).map(|at| Seed(1).nth(at)) {
            let noise = |at: usize| f64::from(scale) * log(1.0 / seed.nth(at as u64).unit() - 1.0);
            let mut values: Vec<_> = (0..3).map(|at| f64::from(means[at]) + noise(at)).collect();
            values.push(threshold.into());
            let winner = (0..4).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap();
            wins[winner] += 1.0;
            if winner == 1 {
                (won_with, third_lost_with) = (won_with + values[1], third_lost_with + values[2]);
            }
        }
        for (wins, chance) in wins.iter().zip(contest.chances()) {
            assert!((wins / draws as f64 - chance).abs() < 0.005, "{wins} against {chance}");
        }
        let mean = |draw: &dyn Fn(Seed) -> f64| (0..5000).map(|at| draw(Seed(2).nth(at))).sum::<f64>() / 5000.0;
        assert!((mean(&|seed| contest.winning_value(1, seed)) - won_with / wins[1]).abs() < 0.03);
        assert!((mean(&|seed| contest.any_winning_value(1, seed)) - won_with / wins[1]).abs() < 0.03);
        let loser = |seed: Seed| contest.losing_value(2, contest.winning_value(1, seed), seed.nth(9));
        assert!((mean(&loser) - third_lost_with / wins[1]).abs() < 0.04);
    }
}
