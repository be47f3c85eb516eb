//! Axes that end on round numbers.

/// Further out than this, a value is drawn at the axis's end.
const MAX_VALUE: f64 = 1e300;

/// A range of values, and the round step that divides it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub low: f64,
    pub high: f64,
    pub step: f64,
}

impl Axis {
    /// An axis of about `parts` steps that holds every finite value. Whole numbers get whole steps.
    pub fn over(values: impl IntoIterator<Item = f64>, parts: u32) -> Self {
        let (mut low, mut high, mut whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for value in
            values.into_iter().filter(|value| value.is_finite()).map(|value| value.clamp(-MAX_VALUE, MAX_VALUE))
        {
            (low, high, whole) = (low.min(value), high.max(value), whole && value.fract() == 0.0);
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        if high - low <= (high.abs() * 1e-9).max(1e-300) {
            (low, high) = if high.abs() < 1e-200 { (0.0, 1.0) } else { (low.min(0.0), high.max(0.0)) };
        }
        let rough = (high - low) / f64::from(parts);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|lead| lead * power * 1.3 >= rough).unwrap_or(10.0) * power;
        let step = if whole { step.max(1.0) } else { step };
        Self { low: (low / step + 1e-9).floor() * step, high: (high / step - 1e-9).ceil() * step, step }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// How many steps there are.
    pub fn steps(&self) -> usize {
        ((self.high - self.low) / self.step).round() as usize
    }

    /// Each round value, with its label.
    pub fn ticks(self) -> impl Iterator<Item = (f64, String)> {
        (0..=self.steps()).map(move |index| self.low + index as f64 * self.step).map(move |at| (at, self.label(at)))
    }

    /// A value with as many digits as the step needs.
    pub fn label(&self, value: f64) -> String {
        let digits = -(self.step.log10() + 1e-9).floor();
        let size = self.low.abs().max(self.high.abs());
        let text = match () {
            () if value.abs() < self.step * 1e-3 => "0".to_owned(),
            () if (1e-4..1e6).contains(&size) => format!("{value:.*}", digits.max(0.0) as usize),
            () => format!("{value:.*e}", (digits + size.log10().floor()) as usize),
        };
        text.replace('-', "−")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> String {
        Axis::over(values.iter().copied(), 4).ticks().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(&[0.03, 0.98]), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(&[-12.5, 19.0]), "−20 −10 0 10 20");
        assert_eq!(labels(&[1.0, 2.0]), "1 2");
        assert_eq!(labels(&[0.0, 1.2e-6]), "0 5.0e−7 1.0e−6 1.5e−6");
        assert_eq!(labels(&[1e7, 3e7]), "1.0e7 1.5e7 2.0e7 2.5e7 3.0e7");
    }

    #[test]
    fn any_values_give_a_short_axis_with_a_width() {
        let odd = [0.0, -0.0, 1.0, 1.0 + 1e-15, -3.5, 1e-320, f64::MAX, f64::MIN, f64::NAN, f64::INFINITY];
        for pair in odd.iter().flat_map(|a| odd.map(|b| [*a, b])) {
            let axis = Axis::over(pair, 4);
            assert!(axis.high > axis.low && (1..=8).contains(&axis.steps()), "{pair:?} gives {axis:?}");
        }
    }
}
