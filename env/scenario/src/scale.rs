//! What values a quantity can take.
//!
//! Invariant: a scale follows from what the quantity is, and never from the values that some trials happened to give.

/// The last words of names that stand for a share, and of names that stand for something which is never negative.
const SHARES: [&str; 7] = ["accuracy", "correct", "fraction", "probability", "proportion", "reliability", "share"];
const AMOUNTS: [&str; 6] = ["count", "duration", "errors", "latency", "rt", "time"];

/// The range of a quantity, and its grain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The least that it can be.
    pub low: f64,
    /// The most that it can be.
    pub high: f64,
    /// What one more event adds to it, if it counts events. Otherwise 0.
    pub step: f64,
}

impl Scale {
    /// Either 0 or 1.
    pub const YES_OR_NO: Self = Self { low: 0.0, high: 1.0, step: 1.0 };
    /// Anything from 0 to 1.
    pub const SHARE: Self = Self::between(0.0, 1.0);
    /// A whole number from 0 up.
    pub const COUNT: Self = Self { step: 1.0, ..Self::AMOUNT };
    /// Anything from 0 up.
    pub const AMOUNT: Self = Self::between(0.0, f64::INFINITY);
    /// Any number.
    pub const ANY: Self = Self::between(f64::NEG_INFINITY, f64::INFINITY);

    /// Anything from `low` to `high`.
    pub const fn between(low: f64, high: f64) -> Self {
        Self { low, high, step: 0.0 }
    }

    /// Always this number.
    pub fn exactly(value: f64) -> Self {
        Self { low: value, high: value, step: (value.fract() == 0.0).into() }
    }

    /// What a name such as `recall_accuracy`, `latency_3` or `share of trials` says of its quantity.
    pub fn named(name: &str) -> Self {
        let name = name.to_lowercase();
        let words = name.split(" of ").next().unwrap_or_default().rsplit(|c: char| !c.is_alphabetic());
        match words.into_iter().find(|word| !word.is_empty()) {
            Some(word) if SHARES.contains(&word) => Self::SHARE,
            Some(word) if AMOUNTS.contains(&word) => Self::AMOUNT,
            _ => Self::ANY,
        }
    }

    /// Whether it can be this.
    pub fn holds(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The scale of what may be either.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), step: self.step.min(other.step) }
    }

    /// The scale of a sum.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        let step = if self.step == other.step { self.step } else { self.grain().max(other.grain()) };
        Self { low: self.low + other.low, high: self.high + other.high, step }.with_step_unless(self, other)
    }

    /// The scale of a difference.
    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        self.plus(Self { low: -other.high, high: -other.low, ..other })
    }

    /// The scale of a product.
    #[must_use]
    pub fn times(self, other: Self) -> Self {
        // Nothing times any amount is nothing.
        let product = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let ends = [self.low, self.high].into_iter().flat_map(|a| [product(a, other.low), product(a, other.high)]);
        let unit = |scale: Self| if scale.low == scale.high { scale.low.abs() } else { scale.step };
        let (low, high) = (ends.clone().fold(f64::INFINITY, f64::min), ends.fold(f64::NEG_INFINITY, f64::max));
        Self { low, high, step: unit(self) * unit(other) }
    }

    /// The scale of a quotient, which has no value where the divisor is 0.
    #[must_use]
    pub fn over(self, divisor: Self) -> Self {
        if divisor.low < 0.0 || divisor.high == 0.0 {
            return Self::ANY;
        }
        let least = if divisor.low == 0.0 { divisor.step } else { divisor.low };
        self.times(Self::between(divisor.high.recip(), least.recip()))
    }

    /// The scale of a mean of several values. An event that lasts through them all still adds a whole step.
    #[must_use]
    pub fn averaged(self) -> Self {
        if self == Self::YES_OR_NO { Self::SHARE } else { self }
    }

    /// The step of something that varies.
    fn grain(self) -> f64 {
        if self.low == self.high { 0.0 } else { self.step }
    }

    /// Takes the step away if either part varies without one.
    fn with_step_unless(self, a: Self, b: Self) -> Self {
        if [a, b].iter().any(|part| part.step == 0.0 && part.low < part.high) {
            Self { step: 0.0, ..self }
        } else {
            self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_word_of_a_name_says_what_it_is() {
        let names = ["accuracy_3", "Recall-Accuracy", "share of trials", "mean_rt", "accuracy_gain", "art", "value"];
        let [share, amount, any] = [Scale::SHARE, Scale::AMOUNT, Scale::ANY];
        assert_eq!(names.map(Scale::named), [share, share, share, amount, any, any, any]);
    }
}
