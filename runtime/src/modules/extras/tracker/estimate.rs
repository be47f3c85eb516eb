//! A tracker's estimate: a parabola through the payoff of each control value, fitted by weighted least squares.
//!
//! The sums are single floats, as ACT-R's are, whose rounding shows in the fifth digit of the coefficients.

/// Sums over what has been observed. Good and bad payoffs stay apart, so that their weights can change afterwards.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    /// `Σ w · xⁿ` for `n` from 0 to 4.
    powers: [f32; 5],
    /// `Σ w · y · xⁿ` for `n` from 0 to 2.
    payoffs: [[f32; 3]; 2],
}

impl Estimate {
    /// One second at each of these values, with its good payoff.
    pub fn of(observations: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut estimate = Self::default();
        observations.into_iter().for_each(|(value, payoff)| estimate.observe(value, 1.0, [payoff, 0.0]));
        estimate
    }

    /// Adds a span of time at one value, with the good and bad payoffs that came in all of it.
    pub fn observe(&mut self, value: f64, seconds: f64, totals: [f64; 2]) {
        let (value, seconds) = (value as f32, seconds as f32);
        let add = |sums: &mut [f32], rate: f32| {
            let powers = std::iter::successors(Some(1.0), |power| Some(power * value));
            sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += rate * power * seconds);
        };
        add(&mut self.powers, 1.0);
        self.payoffs.iter_mut().zip(totals).for_each(|(sums, total)| add(sums, total as f32 / seconds));
    }

    /// How many seconds it rests on.
    pub fn weight(&self) -> f64 {
        self.powers[0].into()
    }

    pub fn scale(&mut self, factor: f64) {
        self.powers.iter_mut().chain(self.payoffs.as_flattened_mut()).for_each(|sum| *sum *= factor as f32);
    }

    /// The coefficients of 1, `x` and `x²`; all zero unless three values have been observed.
    pub fn parabola(&self, weights: [f64; 2]) -> [f64; 3] {
        let weights = weights.map(|weight| weight as f32);
        let [n, x, xx, xxx, xxxx] = self.powers;
        let [y, xy, xxy] =
            std::array::from_fn(|at| weights[0] * self.payoffs[0][at] + weights[1] * self.payoffs[1][at]);
        let (linear, mixed, square) = (xx - x * x / n, xxx - x * xx / n, xxxx - xx * xx / n);
        let (with_linear, with_square) = (xy - x * y / n, xxy - xx * y / n);
        let determinant = linear * square - mixed * mixed;
        if determinant.is_nan() || determinant == 0.0 {
            return [0.0; 3];
        }
        let b = (with_linear * square - with_square * mixed) / determinant;
        let a = (with_square * linear - with_linear * mixed) / determinant;
        [(y - b * x - a * xx) / n, b, a].map(f64::from)
    }
}

/// The chance of each value under the softmax rule.
pub(super) fn chances([c, b, a]: [f64; 3], values: &[f64], temperature: f64) -> Vec<f64> {
    let scores: Vec<_> = values.iter().map(|x| (c + b * x + a * x * x) / temperature).collect();
    let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weights = scores.iter().map(|score| libm::exp(score - best));
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_on_a_parabola_give_it_back() {
        let estimate = Estimate::of([-2.0, 0.5, 3.0, 7.0].map(|x| (x, 4.0 - x + 0.25 * x * x)));
        let found = estimate.parabola([2.0, -1.0]);
        assert!(found.iter().zip([8.0, -2.0, 0.5]).all(|(found, wanted)| (found - wanted).abs() < 1e-4), "{found:?}");
        assert_eq!(Estimate::of([(0.0, 1.0), (1.0, 3.0)]).parabola([1.0, -1.0]), [0.0; 3]);
    }
}
