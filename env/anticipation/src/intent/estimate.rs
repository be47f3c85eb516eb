//! Estimating one number of a hypothesis, such as a speed or a spacing, from rollouts on either side of it.

/// The share of earlier windows' weight that each new window leaves.
const MEMORY: f64 = 0.9;
/// Into how many steps the range is divided. A setting that seldom changes lets rollouts go on undisturbed.
const STEPS: f64 = 40.0;

/// A number within a range. Each window fits a parabola to three misfits, and moves the estimate towards its lowest
/// point, the further the more sharply it curves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParameterEstimate {
    low: f64,
    high: f64,
    /// The estimate, from 0 at `low` to 1 at `high`.
    share: f64,
    weight: f64,
}

impl ParameterEstimate {
    const PROBE: f64 = 0.25;

    /// An estimate in the middle of its range.
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high, share: 0.5, weight: 0.0 }
    }

    fn rounded(&self) -> f64 {
        (self.share * STEPS).round() / STEPS
    }

    /// The value a share of the way through its range.
    pub fn value_at(&self, share: f64) -> f64 {
        self.low + share * (self.high - self.low)
    }

    /// The estimate.
    pub fn value(&self) -> f64 {
        self.value_at(self.rounded())
    }

    /// The values to try below and above it. They stay within the range.
    pub fn probes(&self) -> [f64; 2] {
        self.probed().map(|share| self.value_at(share))
    }

    fn probed(&self) -> [f64; 2] {
        match self.rounded() {
            rounded if rounded < Self::PROBE => [rounded + Self::PROBE, rounded + 2.0 * Self::PROBE],
            rounded if rounded > 1.0 - Self::PROBE => [rounded - 2.0 * Self::PROBE, rounded - Self::PROBE],
            rounded => [rounded - Self::PROBE, rounded + Self::PROBE],
        }
    }

    /// Takes the misfit at [`Self::value`] and at the two [`Self::probes`].
    pub fn learn(&mut self, here: f64, probes: [f64; 2]) {
        let offsets = self.probed().map(|share| share - self.rounded());
        let slopes = [0, 1].map(|side| (probes[side] - here) / offsets[side]);
        let curvature = (slopes[1] - slopes[0]) / (offsets[1] - offsets[0]);
        if curvature.is_finite() && curvature > 1e-9 {
            let lowest = self.rounded() + (offsets[0] - slopes[0] / curvature) / 2.0;
            self.weight = self.weight * MEMORY + curvature;
            self.share =
                (self.share + (lowest.clamp(-0.5, 1.5) - self.share) * curvature / self.weight).clamp(0.0, 1.0);
        }
    }
}
