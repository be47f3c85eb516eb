//! Means with 95% intervals.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The standard normal's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;

/// A mean and its 95% interval. All three are `None` without values; one value gives no interval.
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
    /// Student's t interval of the mean.
    pub fn of(values: &[f64]) -> Self {
        let n = values.len() as f64;
        let mean = (n > 0.0).then(|| values.iter().sum::<f64>() / n);
        let ends = mean.zip(StudentsT::new(0.0, 1.0, n - 1.0).ok()).map(|(mean, t)| {
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0);
            let half = t.inverse_cdf(0.975) * (variance / n).sqrt();
            (mean - half, mean + half)
        });
        Self { mean, low: ends.map(|ends| ends.0), high: ends.map(|ends| ends.1), n: values.len() }
    }

    /// Wilson's interval for values that are all 0 or 1. It keeps a width when every trial agrees.
    pub fn of_proportion(values: &[f64]) -> Self {
        if values.is_empty() {
            return Self::default();
        }
        let n = values.len() as f64;
        let share = values.iter().sum::<f64>() / n;
        let scale = 1.0 + Z * Z / n;
        let centre = (share + Z * Z / (2.0 * n)) / scale;
        let half = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt() / scale;
        let (low, high) = ((centre - half).clamp(0.0, share), (centre + half).clamp(share, 1.0));
        Self { mean: Some(share), low: Some(low), high: Some(high), n: values.len() }
    }

    fn within(self, (least, most): (f64, f64)) -> Self {
        Self { low: self.low.map(|low| low.max(least)), high: self.high.map(|high| high.min(most)), ..self }
    }

    /// Whether the interval leaves out zero.
    pub fn excludes_zero(&self) -> bool {
        self.low.is_some_and(|low| low > 0.0) || self.high.is_some_and(|high| high < 0.0)
    }
}

/// What a quantity can be, judged by all its values. Its intervals stay within that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    YesOrNo,
    Share,
    Amount,
    Any,
}

impl Scale {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        values.fold(Self::YesOrNo, |scale, value| match scale {
            Self::YesOrNo if value == 0.0 || value == 1.0 => Self::YesOrNo,
            Self::YesOrNo | Self::Share if (0.0..=1.0).contains(&value) => Self::Share,
            Self::YesOrNo | Self::Share | Self::Amount if value >= 0.0 => Self::Amount,
            _ => Self::Any,
        })
    }

    fn ends(self) -> (f64, f64) {
        match self {
            Self::YesOrNo | Self::Share => (0.0, 1.0),
            Self::Amount => (0.0, f64::INFINITY),
            Self::Any => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    /// The mean of some of the quantity's values.
    pub fn estimate(self, values: &[f64]) -> Estimate {
        if self == Self::YesOrNo { Estimate::of_proportion(values) } else { Estimate::of(values).within(self.ends()) }
    }

    /// The mean of differences between its values.
    pub fn estimate_gap(self, gaps: &[f64]) -> Estimate {
        let (least, most) = self.ends();
        Estimate::of(gaps).within((least - most, most - least))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(estimate: Estimate) -> [f64; 2] {
        [estimate.low, estimate.high].map(|end| (end.expect("there is an interval") * 1e3).round() / 1e3)
    }

    #[test]
    fn intervals_agree_with_the_tables() {
        assert_eq!(ends(Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0])), [1.037, 4.963]);
        assert_eq!(ends(Estimate::of_proportion(&[1.0; 10])), [0.722, 1.0]);
    }

    #[test]
    fn an_interval_stays_within_what_the_values_could_be() {
        let interval = |values: &[f64]| ends(Scale::of(values.iter().copied()).estimate(values));
        assert_eq!(interval(&[1.0, 1.0, 1.0, 0.5]), [0.477, 1.0]);
        assert_eq!(interval(&[0.0, 0.0, 0.0, 2.0]), [0.0, 2.091]);
        assert_eq!(interval(&[0.0, 0.0, 0.0, -2.0]), [-2.091, 1.091]);
        assert_eq!(ends(Scale::Share.estimate_gap(&[-1.0, -1.0, -1.0, -0.5])), [-1.0, -0.477]);
    }

    #[test]
    fn too_few_values_give_no_interval() {
        assert_eq!(Estimate::of(&[]), Estimate::default());
        assert_eq!(Estimate::of(&[2.0]), Estimate { mean: Some(2.0), low: None, high: None, n: 1 });
    }
}
