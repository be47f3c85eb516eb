//! What a likelihood, a fit to trials or a recovery is asked for.

use std::path::PathBuf;

use mindfield_grammar::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::{Result, RunSpec};

/// The most particles, of which each is a session.
pub(super) const MAX_PARTICLES: usize = 20_000;
const MAX_STARTS: usize = 100;
const MAX_PEOPLE: usize = 100_000;

/// How rows of data become trials, and how exactly their likelihood is wanted.
#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Trial by trial")]
#[group(requires = "trial")]
pub struct TrialOptions {
    /// The Lisp function that does one trial: it takes a row's cells as keywords, and returns a property list
    #[arg(long, value_name = "FUNCTION", requires = "response")]
    pub trial: Option<String>,
    /// The columns of the person's responses, which the function returns under the same names
    #[arg(long, value_name = "COLUMN[,COLUMN]", value_delimiter = ',')]
    pub response: Vec<String>,
    /// The column of response times, in seconds or divided into them, such as rt/1000
    #[arg(long, value_name = "COLUMN[/DIVISOR]")]
    pub time: Option<String>,
    /// The columns that tell people apart. Each group of rows starts from a fresh model
    #[arg(long, value_name = "COLUMN[,COLUMN]", value_delimiter = ',')]
    pub by: Vec<String>,
    /// The chance that a response is a blind guess [default: 0]
    #[arg(long, value_name = "P")]
    pub lapse: Option<f64>,
    /// How many responses a blind guess chooses among [default: as many as the data have]
    #[arg(long, value_name = "N")]
    pub alternatives: Option<usize>,
    /// The standard deviation of a response time that no noisy retrieval is part of [default: 0.05]
    #[arg(long, value_name = "SECONDS", requires = "time")]
    pub time_noise: Option<f64>,
    /// Count a missing response as the response `nil`, and not as unknown
    #[arg(long)]
    pub missing_is_nil: bool,
    /// Score the rows that pass this test apart, and fit without them, such as 'block>12'
    #[arg(long, value_name = "TEST")]
    pub hold_out: Option<String>,
    /// Another model to compare: a file, if it has its own, with values and bounds, such as other.lisp,:alpha=0,:egs=0:2
    #[arg(long, value_name = "[FILE,]KEY=VALUE,...")]
    pub rival: Vec<String>,
    /// The standard error to aim for in each group's log likelihood [default: 0.05, and 0.1 after a search]
    #[arg(long, value_name = "ERROR")]
    pub precision: Option<f64>,
    /// Use this many particles, whatever the error
    #[arg(long, value_name = "N", conflicts_with = "precision")]
    pub particles: Option<usize>,
    /// Write a row for each group and model
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a row for each trial, with its probability
    #[arg(long, value_name = "FILE")]
    pub trials: Option<PathBuf>,
    /// Keep each finished group in this file, and take from it those that are there
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// In the report: the column of right answers, to plot accuracy
    #[arg(long, value_name = "COLUMN")]
    pub correct: Option<String>,
    /// In the report: the column to plot along [default: the number of the trial]
    #[arg(long, value_name = "COLUMN")]
    pub across: Option<String>,
}

/// How each group's best values are searched for.
#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[group(requires = "trial")]
pub struct SearchOptions {
    /// A key's prior: normal:MEAN:SD, lognormal:MEDIAN:SIGMA, gamma:SHAPE:SCALE or beta:A:B
    #[arg(long, value_name = "KEY=PRIOR")]
    pub prior: Vec<String>,
    /// From how many places to search [default: 2]
    #[arg(long, value_name = "N")]
    pub starts: Option<usize>,
}

/// Whom a recovery simulates.
#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecoveryOptions {
    /// How many people to simulate with each model. They take the data's groups in turn
    #[arg(long, value_name = "N", default_value_t = 40)]
    pub people: usize,
    /// The range that a key's true values are drawn from [default: the middle four fifths of its bounds]
    #[arg(long, value_name = "KEY=LOW:HIGH")]
    pub draw: Vec<String>,
}

/// A likelihood; with `vary` a fit; and with `recovery` a fit to simulated people.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TrialSpec {
    /// The model. Its forms are evaluated once it has loaded.
    #[serde(flatten)]
    pub run: RunSpec,
    /// The data's file, or with `table` only their name.
    pub data: PathBuf,
    /// The data as CSV text.
    pub table: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The tests that rows must pass.
    #[serde(rename = "where")]
    pub filters: Vec<String>,
    /// The keys to fit, with their bounds.
    pub vary: Vec<String>,
    /// How rows become trials.
    #[serde(flatten)]
    pub options: TrialOptions,
    /// How to search.
    #[serde(flatten)]
    pub search: SearchOptions,
    /// Whom to simulate in place of the data's people.
    pub recovery: Option<RecoveryOptions>,
}

impl TrialSpec {
    /// Refuses numbers that make no sense.
    pub(super) fn check(&self) -> Result {
        let within = |option: &str, given: Option<usize>, least: usize, most: usize| match given {
            Some(count) if !(least..=most).contains(&count) => {
                Err(misuse(format!("--{option} cannot be {count}"), &format!("give a number from {least} to {most}")))
            }
            _ => Ok(()),
        };
        within("particles", self.options.particles, 1, MAX_PARTICLES)?;
        within("alternatives", self.options.alternatives, 2, u32::MAX as usize)?;
        within("starts", self.search.starts, 1, MAX_STARTS)?;
        within("people", self.recovery.as_ref().map(|it| it.people), 1, MAX_PEOPLE)?;
        if self.options.response.is_empty() {
            return Err(misuse("no column of responses is named".into(), "name one with --response"));
        }
        match self.options.precision.filter(|error| !(error.is_finite() && *error > 0.0)) {
            Some(error) => Err(misuse(format!("--precision cannot be {error}"), "give a standard error above 0")),
            None => Ok(()),
        }
    }
}

pub(super) fn misuse(message: String, help: &str) -> Diagnostic {
    Diagnostic::error("usage::likelihood", message).with_help(help)
}
