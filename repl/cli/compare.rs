//! `mindfield compare`: every condition of a scenario, on the same trial seeds.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use indexmap::IndexSet;
use mindfield_grammar::Diagnostic;
use mindfield_scenario::MAX_TRIALS;
use mindfield_study::output::{OutputFile, claim};
use mindfield_study::{
    Batch, Cancellation, CompareSpec, Comparison, Result, Trials, comparison_text, write_tracks, write_trials,
};

use super::options::ScenarioArgs;
use super::progress::Progress;
use super::shell::quoted;
use super::{output, warnings};
use crate::pages::{self, TrialLink};

/// The most replays beside one report. Further trials are given by their commands.
const MAX_REPLAYS: usize = 48;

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
    /// Run each condition beside its twin without these productions or named groups; `*` is any run of characters
    #[arg(long, value_name = "WHO:PATTERN[,PATTERN]")]
    without: Vec<String>,
    /// Take out each production and named group of an agent, a group or a side in turn, and rank them by effect
    #[arg(long, value_name = "WHO")]
    ablate: Option<String>,
    /// The metric to rank effects by, and to show pairings in [default: the first]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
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
        without: args.without,
        ablate: args.ablate,
        metric: args.metric,
        ..CompareSpec::default()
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
        file.write(comparison_page(&trials, &comparison, &super::shell::command_line(), Some(&file))?)?;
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

/// The report of a comparison. If it is for `file`, the replays that it links to are written in a folder beside that.
pub fn comparison_page(
    trials: &Trials,
    comparison: &Comparison,
    command: &str,
    file: Option<&OutputFile>,
) -> Result<String> {
    let folder = file.filter(|file| !file.is_stream()).map(|file| file.path().with_extension("replays"));
    let shown = pages::examples(comparison)
        .flat_map(|it| [&it.effect.removal.condition, &it.effect.removal.twin].map(|name| (name, it.trial)));
    let mut links = Vec::new();
    for ((condition, trial), number) in IndexSet::<_>::from_iter(shown).into_iter().zip(1..) {
        let arguments = trials.arguments_of(condition, trial);
        let command = format!(
            "mindfield {} --replay trial.html",
            Vec::from_iter(arguments.iter().map(|it| quoted(it))).join(" ")
        );
        let mut replay = None;
        if let Some(folder) = folder.as_ref().filter(|_| number <= MAX_REPLAYS)
            && let Some(recording) = trials.recording(condition, trial)?
        {
            std::fs::create_dir_all(folder).map_err(|cause| {
                Diagnostic::error("file::unwritable", format!("cannot make the folder `{}`: {cause}", folder.display()))
                    .with_help("give --report another name")
            })?;
            OutputFile::claim(&folder.join(format!("{number}.html")))?.write(pages::replay(&recording))?;
            let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
            replay = Some(format!(
                "{}/{number}.html",
                percent_encoding::percent_encode(name, percent_encoding::NON_ALPHANUMERIC)
            ));
        }
        links.push(TrialLink { condition: condition.clone(), trial, command, replay });
    }
    Ok(pages::report(comparison, command, &links))
}
