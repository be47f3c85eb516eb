//! A tracker's estimate: a parabola through the payoff of each control value, fitted by weighted least squares.
//!
//! As in ACT-R, the sums are exact while they rest on whole numbers and ratios, and single floats from then on. Their
//! rounding shows in the fifth digit of the coefficients.

/// Sums over what has been observed. Good and bad payoffs stay apart, so that their weights can change afterwards.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    /// `Σ w · xⁿ` for `n` from 0 to 4.
    powers: [f64; 5],
    /// `Σ w · y · xⁿ` for `n` from 0 to 2.
    payoffs: [[f64; 3]; 2],
    pub is_exact: bool,
}

impl Estimate {
    /// One second at each of these values, with its good payoff.
    pub fn of(observations: impl IntoIterator<Item = (f64, f64)>, is_exact: bool) -> Self {
        let mut estimate = Self { is_exact, ..Self::default() };
        observations.into_iter().for_each(|(value, payoff)| estimate.add(value, 1.0, [payoff, 0.0]));
        estimate
    }

    /// What rounds each step of the arithmetic.
    fn rounding(&self) -> fn(f64) -> f64 {
        if self.is_exact { |exact| exact } else { |exact| f64::from(exact as f32) }
    }

    /// Adds a span of time at one value, with the good and bad payoffs that came in all of it.
    pub fn observe(&mut self, value: f64, seconds: f64, totals: [f64; 2]) {
        self.is_exact = false;
        self.add(value, seconds, totals);
    }

    fn add(&mut self, value: f64, seconds: f64, totals: [f64; 2]) {
        let r = self.rounding();
        let add = |sums: &mut [f64], rate: f64| {
            for (sum, power) in sums.iter_mut().zip(0..) {
                *sum = r(r(*sum) + r(r(rate * r(value.powi(power))) * r(seconds)));
            }
        };
        add(&mut self.powers, 1.0);
        self.payoffs.iter_mut().zip(totals).for_each(|(sums, total)| add(sums, r(total / r(seconds))));
    }

    /// How many seconds it rests on.
    pub fn weight(&self) -> f64 {
        self.powers[0]
    }

    pub fn scale(&mut self, factor: f64) {
        self.powers.iter_mut().chain(self.payoffs.as_flattened_mut()).for_each(|sum| *sum *= factor);
    }

    /// The coefficients of 1, `x` and `x²`; all zero unless three values have been observed.
    pub fn parabola(&self, [good, bad]: [f64; 2]) -> [f64; 3] {
        let r = self.rounding();
        let [n, x, xx, xxx, xxxx] = self.powers.map(r);
        let [y, xy, xxy] = std::array::from_fn(|at| r(r(good * self.payoffs[0][at]) + r(bad * self.payoffs[1][at])));
        let centred = |product: f64, a: f64, b: f64| r(product - r(r(a * b) / n));
        let (linear, mixed, square) = (centred(xx, x, x), centred(xxx, x, xx), centred(xxxx, xx, xx));
        let (with_linear, with_square) = (centred(xy, x, y), centred(xxy, xx, y));
        let cross = |a: f64, b: f64, c: f64, d: f64| r(r(a * b) - r(c * d));
        let determinant = cross(linear, square, mixed, mixed);
        if determinant.is_nan() || determinant.abs() <= 1e-12 * linear * square {
            return [0.0; 3];
        }
        let b = r(cross(with_linear, square, with_square, mixed) / determinant);
        let a = r(cross(with_square, linear, with_linear, mixed) / determinant);
        [r(r(r(y - r(b * x)) - r(a * xx)) / n), b, a]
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
        let estimate = Estimate::of([-2.0, 0.5, 3.0, 7.0].map(|x| (x, 4.0 - x + 0.25 * x * x)), true);
        let found = estimate.parabola([2.0, -1.0]);
        assert!(found.iter().zip([8.0, -2.0, 0.5]).all(|(found, wanted)| (found - wanted).abs() < 1e-9), "{found:?}");
        assert_eq!(Estimate::of([(0.0, 1.0), (1.0, 3.0)], true).parabola([1.0, -1.0]), [0.0; 3]);
    }
}
