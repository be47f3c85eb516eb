//! The weighing and resampling of a particle filter, whatever its particles are.
//!
//! Invariant: resampling leaves each particle's expected weight as it was, and never makes a copy. A caller that wants
//! several futures of a heavy particle asks [`Particles::into_shares`] how many.

/// Things with weights above zero.
#[derive(Clone, Debug)]
pub struct Particles<T>(Vec<(f64, T)>);

impl<T> Default for Particles<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<(f64, T)> for Particles<T> {
    fn from_iter<I: IntoIterator<Item = (f64, T)>>(weighed: I) -> Self {
        Self(weighed.into_iter().filter(|(weight, _)| *weight > 0.0).collect())
    }
}

impl<T> IntoIterator for Particles<T> {
    type Item = (f64, T);
    type IntoIter = std::vec::IntoIter<(f64, T)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<T> Particles<T> {
    /// Each with its weight.
    pub fn all(&self) -> &[(f64, T)] {
        &self.0
    }

    /// The sum of the weights.
    pub fn total(&self) -> f64 {
        self.0.iter().map(|(weight, _)| weight).sum()
    }

    /// Multiplies each weight by the likelihood of some evidence, drops the particles that it rules out, and makes the
    /// weights sum to one. Gives their sum before that: the evidence's probability, if they summed to one.
    pub fn weigh(&mut self, mut likelihood: impl FnMut(&mut T) -> f64) -> f64 {
        self.0.retain_mut(|(weight, particle)| {
            *weight *= likelihood(particle);
            *weight > 0.0
        });
        let total = self.total();
        self.0.iter_mut().for_each(|(weight, _)| *weight /= total);
        total
    }

    /// Keeps at most `most`, by Fearnhead and Clifford's rule: the heavy stay as they are, and the light are drawn
    /// systematically to share the rest of the weight. `draw` is uniform from 0 to 1. Says whether any was dropped.
    pub fn resample(&mut self, most: usize, draw: f64) -> bool {
        if self.0.len() <= most {
            return false;
        }
        let mut weights: Vec<f64> = self.0.iter().map(|(weight, _)| *weight).collect();
        weights.sort_unstable_by(f64::total_cmp);
        // Summed from the lightest up, so that what the heavy leave over is not lost to rounding.
        let sums: Vec<f64> =
            weights.iter().scan(0.0, |sum, weight| Some(*sum + weight).inspect(|it| *sum = *it)).collect();
        let level = |heavy: usize| sums[weights.len() - 1 - heavy] / (most - heavy) as f64;
        let heavy = (0..most).find(|&heavy| weights[weights.len() - 1 - heavy] < level(heavy)).unwrap_or(most - 1);
        let (level, least_heavy) = (level(heavy), weights.get(weights.len() - heavy).copied().unwrap_or(f64::INFINITY));
        let mut until_next = draw * level;
        self.0.retain_mut(|(weight, _)| {
            if *weight >= least_heavy {
                return true;
            }
            until_next -= std::mem::replace(weight, level);
            let is_drawn = until_next < 0.0;
            until_next += if is_drawn { level } else { 0.0 };
            is_drawn
        });
        true
    }

    /// Each particle with its weight and its share of about `count` futures, which is at least one.
    pub fn into_shares(self, count: usize) -> impl Iterator<Item = (f64, usize, T)> {
        let each = count as f64 / self.total();
        self.0.into_iter().map(move |(weight, particle)| (weight, ((weight * each).round() as usize).max(1), particle))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resampling_keeps_the_heavy_and_every_expected_weight() {
        let (weights, mut sums) = ([0.02, 0.6, 0.1, 0.08, 0.15, 0.05], [0.0; 6]);
        for draw in 0..1000 {
            let mut particles: Particles<usize> = weights.into_iter().zip(0..).collect();
            assert!(particles.resample(3, (f64::from(draw) + 0.5) / 1000.0));
            assert!(particles.all().len() == 3 && particles.all().contains(&(0.6, 1)));
            particles.into_iter().for_each(|(weight, at)| sums[at] += weight / 1000.0);
        }
        assert!(sums.iter().zip(weights).all(|(sum, weight)| (sum - weight).abs() < 1e-3), "{sums:?}");
    }

    #[test]
    fn weighing_gives_the_probability_of_the_evidence() {
        let mut particles: Particles<f64> = [(0.5, 0.0), (0.25, 0.5), (0.25, 1.5)].into_iter().collect();
        assert_eq!(particles.weigh(|likelihood| *likelihood), 0.5);
        assert_eq!(Vec::from_iter(particles.into_shares(8)), [(0.25, 2, 0.5), (0.75, 6, 1.5)]);
    }
}
