//! Unreliable answers to an explorer's questions.

use mindfield_grammar::Diagnostic;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use crate::geometry::{Point, Vector};

/// How a probe errs. The default is 5 cm of jitter, and one answer in fifty wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    jitter: f64,
    wrong: f64,
}

impl Default for Noise {
    fn default() -> Self {
        Self { jitter: 0.05, wrong: 0.02 }
    }
}

impl Noise {
    /// The point asked about is moved by a normal error of `jitter` metres on each axis, and a share `wrong`
    /// of the answers are then reversed.
    pub fn new(jitter: f64, wrong: f64) -> Result<Self, Diagnostic> {
        for (name, value, most) in [("jitter", jitter, 0.5), ("share of wrong answers", wrong, 0.25)] {
            if !(0.0..=most).contains(&value) {
                return Err(Diagnostic::error("survey::noise", format!("a probe's {name} cannot be {value}"))
                    .with_help(format!("give a value from 0 to {most}")));
            }
        }
        Ok(Self { jitter, wrong })
    }

    /// The standard deviation of the point's error on each axis, in metres.
    pub fn jitter(self) -> f64 {
        self.jitter
    }

    /// The share of answers that are reversed.
    pub fn wrong(self) -> f64 {
        self.wrong
    }

    /// A noisy version of a true test of whether a straight line is clear.
    pub fn probe(self, seed: u64, clear: impl Fn(Point, Point) -> bool) -> impl FnMut(Point, Point) -> bool {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        move |from, to| {
            let error = Vector::new(random.sample(StandardNormal), random.sample(StandardNormal)) * self.jitter;
            clear(from, to + error) != random.random_bool(self.wrong)
        }
    }
}
