//! How far along its run a particle is: a probability for each frame.
//!
//! Opponents who do what a run does, but set out later or take longer, differ from it only in this. So one run stands
//! for all of them, and nothing has to be simulated again.

/// The chance that the opponents fall one frame behind a run in a step, and the same that they gain one.
const SLIP: f64 = 0.07;
/// Frames that are less likely than this are dropped.
const NEGLIGIBLE: f64 = 1e-6;

/// Probabilities that sum to one. Frame 0 is that of waiting to set out.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Phases {
    lowest: usize,
    chances: Vec<f64>,
}

impl Phases {
    /// Equal chances for the frames from `first` to `last`.
    pub fn even(first: usize, last: usize) -> Self {
        Self { lowest: first, chances: vec![1.0 / (last + 1 - first) as f64; last + 1 - first] }
    }

    /// Each frame that has a chance, with that chance.
    pub fn all(&self) -> impl Iterator<Item = (usize, f64)> {
        (self.lowest..).zip(self.chances.iter().copied()).filter(|(_, chance)| *chance > 0.0)
    }

    /// The first frame by which a share of the probability has been passed.
    pub fn quantile(&self, share: f64) -> usize {
        let mut passed = 0.0;
        self.all().find(|(_, chance)| (passed += chance, passed >= share).1).map_or(self.highest(), |(frame, _)| frame)
    }

    fn highest(&self) -> usize {
        self.lowest + self.chances.len() - 1
    }

    /// Lets one step pass. `hazard` is the chance of setting out, and nothing goes past the frame `last`.
    pub fn advance(&mut self, hazard: f64, last: usize) {
        let top = (self.highest() + 2).min(last).max(self.lowest);
        let mut next = vec![0.0; top + 1 - self.lowest];
        for (frame, chance) in self.all() {
            let shares = if frame == 0 { [1.0 - hazard, hazard, 0.0] } else { [SLIP, 1.0 - 2.0 * SLIP, SLIP] };
            for (gain, share) in shares.into_iter().enumerate() {
                next[(frame + gain).min(top) - self.lowest] += chance * share;
            }
        }
        self.chances = next;
    }

    /// Spreads a share of the probability evenly over the frames from `first` to `last`, and drops any outside them.
    pub fn loosen(&mut self, share: f64, first: usize, last: usize) {
        let mut spread = Self::even(first, last);
        spread.chances.iter_mut().for_each(|chance| *chance *= share);
        self.all()
            .for_each(|(frame, chance)| spread.chances[frame.clamp(first, last) - first] += (1.0 - share) * chance);
        *self = spread;
    }

    /// Weighs each frame by the likelihood of some evidence, which must be above zero. Gives the evidence's probability.
    pub fn weigh(&mut self, mut likelihood: impl FnMut(usize) -> f64) -> f64 {
        let live = (self.lowest..).zip(&mut self.chances).filter(|(_, chance)| **chance > 0.0);
        let total: f64 = live.map(|(frame, chance)| (*chance *= likelihood(frame), *chance).1).sum();
        for chance in &mut self.chances {
            *chance = if *chance < NEGLIGIBLE * total { 0.0 } else { *chance / total };
        }
        while self.chances.pop_if(|chance| *chance == 0.0).is_some() {}
        let empty = self.chances.iter().take_while(|chance| **chance == 0.0).count();
        self.chances.drain(..empty);
        self.lowest += empty;
        total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_of_one_frame_dates_the_start() {
        let mut phases = Phases::even(0, 0);
        (0..20).for_each(|step| phases.advance(1.0 / f64::from(20 - step), 100));
        assert!(phases.quantile(0.1) <= 3 && phases.quantile(0.9) >= 17);
        let probability = phases.weigh(|frame| if frame == 7 { 1.0 } else { 1e-9 });
        assert!((probability - 0.05).abs() < 0.005, "{probability}");
        (0..4).for_each(|_| phases.advance(1.0, 12));
        assert_eq!((phases.quantile(0.5), phases.quantile(1.0)), (11, 12));
        assert!((phases.all().map(|(_, chance)| chance).sum::<f64>() - 1.0).abs() < 1e-5);
    }
}
