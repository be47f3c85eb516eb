//! `mindfield fit`: the parameter values with which a model comes closest to some data.

use mindfield_study::Result;
use mindfield_study::fit::{FitSpec, Fitting, SearchOptions, TrialOptions, TrialSpec};
use mindfield_study::output::claim;

use super::options::StudyArgs;
use super::progress::Progress;
use super::watchdog::watched;
use super::{output, warnings};
use crate::pages;

/// Search for the parameter values with which a model or a scenario comes closest to some data
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield sweep forgetting --eval '(experiment 200)' --csv data.csv\n  \
    mindfield fit forgetting --eval '(experiment 20)' --data data.csv --vary :rt=-3:0 --vary :lf=0.1:1\n  \
    mindfield fit keys --trial trial --data trials.csv --response choice --by subject --vary :rt=-3:2 --vary :ans=0.1:2")]
#[command(mut_arg("trial", |it| it.conflicts_with_all(["column", "items", "in_order", "runs", "generations", "range"])))]
pub struct Args {
    #[command(flatten)]
    spec: FitSpec,
    #[command(flatten)]
    study: StudyArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: TrialOptions,
    #[command(flatten)]
    search: SearchOptions,
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    if args.options.trial.is_some() {
        let (FitSpec { run, data, selection, vary, .. }, options, search) = (args.spec, args.options, args.search);
        let (sheet, filters) = (selection.sheet, selection.filters);
        let spec = TrialSpec { run, data, sheet, filters, vary, options, search, ..TrialSpec::default() };
        return super::likelihood::run_study(spec, &args.study, args.json);
    }
    let report = claim(args.study.report.as_ref())?;
    let fitting = Fitting::open(args.spec, report.clone(), watched())?;
    let fit = args.study.threads.run(|| fitting.run(&Progress::new(fitting.max_runs(), "runs")));
    warnings::of_runs(fitting.runner());
    let fit = fit?;
    report.iter().try_for_each(|file| file.write(pages::fit_report(&fit, &super::shell::command_line())))?;
    output::print(&if args.json { format!("{:#}\n", serde_json::json!(fit)) } else { fit.text() })?;
    fit.fault().map_or(Ok(()), Err)
}
