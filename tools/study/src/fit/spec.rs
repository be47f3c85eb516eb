//! What a fit is asked for: the model, the data, and the keys to search with their bounds.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use mindfield_grammar::Diagnostic;
use serde::Deserialize;

use super::data::Selection;
use crate::assignment::{halves, range, spell};
use crate::{RunSpec, Runner};

/// The finest step of the search, and how near it goes to a bound, as a share of a range.
const RESOLUTION: f64 = 1e-3;

/// A fit, as the command line gives it.
#[derive(clap::Args, Clone, Debug, Deserialize)]
pub struct FitSpec {
    /// What to run.
    #[command(flatten)]
    #[serde(flatten)]
    pub run: RunSpec,
    /// The data: a table as text, or a workbook
    #[arg(long, value_name = "FILE")]
    pub data: PathBuf,
    /// The data as CSV text, in place of a file. `data` is then only their name.
    #[arg(skip)]
    #[serde(default)]
    pub table: Option<String>,
    /// Which data go with which results.
    #[command(flatten)]
    #[serde(flatten)]
    pub selection: Selection,
    /// The bounds of a :parameter, a Lisp *variable* or a key of the scenario, with a step if it has one
    #[arg(long, value_name = "KEY=LOW:HIGH[:STEP]", required = true)]
    pub vary: Vec<String>,
    /// Runs to average for each candidate
    #[arg(long, value_name = "N", default_value = "10")]
    pub runs: NonZeroUsize,
    /// Stop after this many generations of candidates, if the search has not settled by then
    #[arg(long, value_name = "N", default_value = "60")]
    pub generations: NonZeroUsize,
}

/// A key and its bounds.
pub struct Bounds {
    pub(super) key: String,
    pub(super) low: f64,
    pub(super) high: f64,
    step: Option<f64>,
}

impl Bounds {
    pub(super) fn parse(text: &str, runner: &Runner) -> Result<Self, Diagnostic> {
        let bounds = halves(text).and_then(|(key, numbers)| match *range(numbers)?.as_slice() {
            [low, high] => Some(Self { key: runner.key(key), low, high, step: None }),
            [low, high, step] if step > 0.0 && step <= high - low => {
                Some(Self { key: runner.key(key), low, high, step: Some(step) })
            }
            _ => None,
        });
        bounds.filter(|it| it.low < it.high && (it.high - it.low).is_finite()).ok_or_else(|| {
            Diagnostic::error("usage::vary", format!("`{text}` does not give a key a lower and a higher bound"))
                .with_help("write `:rt=-2:1`, or with a step `*count*=1:10:1`")
        })
    }

    /// The value at a share of the range. It keeps off the bounds, which like 0 for `:ans` may not be allowed.
    pub fn at(&self, share: f64) -> (String, String) {
        let (share, width) = (share.clamp(RESOLUTION, 1.0 - RESOLUTION), self.high - self.low);
        let value = match self.step {
            Some(step) => spell(self.low + (share * ((width / step + 1e-9).floor() + 1.0)).floor() * step, step * 1e-6),
            None => spell(self.low + share * width, width * RESOLUTION),
        };
        (self.key.clone(), value)
    }
}
