//! `mindfield compare`: every condition of a scenario, on the same trial seeds.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use mindfield_scenario::MAX_TRIALS;
use mindfield_study::output::claim;
use mindfield_study::{Batch, Cancellation, CompareSpec, Result, Trials, comparison_text, write_tracks, write_trials};

use super::options::ScenarioArgs;
use super::progress::Progress;
use super::{output, warnings};
use crate::pages;

/// Run every condition of a scenario many times, and compare them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield compare hallway --trials 50 --vary :egs=0.1,1 --report report.html")]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// Trials of each condition [default: the scenario's, or 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_TRIALS as i64))]
    trials: Option<u32>,
    /// Run only these conditions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    condition: Vec<String>,
    /// Split every condition into one for each value of a key
    #[arg(long, value_name = "KEY=A,B")]
    vary: Vec<String>,
    /// Write one row for each trial
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a page of intervals, paired differences, distributions, losses and figures
    #[arg(long, value_name = "PAGE.html")]
    report: Option<PathBuf>,
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    let (tracks, csv) = (claim(args.scenario.tracks.as_ref())?, claim(args.csv.as_ref())?);
    let report = claim(args.report.as_ref())?;
    let watchdog = args.scenario.limit.watch()?;
    let spec = CompareSpec {
        scenario: args.scenario.scenario.clone(),
        trials: args.trials.and_then(|trials| NonZeroUsize::new(trials as usize)),
        seed: args.scenario.seed,
        set: args.scenario.set.clone(),
        condition: args.condition,
        vary: args.vary,
        tracks: tracks.is_some(),
    };
    let (trials, comparison) = args.scenario.threads.run(|| {
        let trials = Trials::open(spec, Cancellation::default())?;
        let (pending, outputs) = (trials.pending(), [&tracks, &csv, &report]);
        trials.runner().protect(&outputs)?;
        trials.run(&pending, &Progress::new(pending.len(), "trials"))?;
        trials.runner().protect(&outputs)?;
        trials.finish().map(|comparison| (trials, comparison))
    })?;
    drop(watchdog);

    warnings::of_scenario(trials.scenario(), comparison.warnings());
    if let Some(file) = csv {
        file.write_with(|out| write_trials(out, &comparison))?;
    }
    if let Some(file) = report {
        file.write(pages::report(&comparison, &super::shell::command_line()))?;
    }
    if let Some(file) = tracks {
        let outcomes = comparison.conditions.iter().flat_map(|condition| {
            condition.outcomes.iter().zip(1..).map(|(outcome, trial)| (format!("{}/{trial}/", condition.name), outcome))
        });
        file.write_with(|out| write_tracks(out, outcomes))?;
    }
    if args.scenario.json {
        return output::print(&format!("{:#}\n", serde_json::json!(comparison)));
    }
    output::print(&comparison_text(&comparison))
}
