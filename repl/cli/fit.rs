//! `mindfield fit`: the parameter values with which a model comes closest to some data.

use mindfield_study::Result;
use mindfield_study::fit::{FitSpec, Fitting};
use mindfield_study::output::claim;

use super::options::StudyArgs;
use super::progress::Progress;
use super::watchdog::watched;
use super::{output, warnings};
use crate::pages;

/// Search for the parameter values with which a model or a scenario comes closest to some data
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield sweep forgetting --eval '(experiment 200)' --csv data.csv\n  \
    mindfield fit forgetting --eval '(experiment 20)' --data data.csv --vary :rt=-3:0 --vary :lf=0.1:1")]
pub struct Args {
    #[command(flatten)]
    spec: FitSpec,
    #[command(flatten)]
    study: StudyArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    let report = claim(args.study.report.as_ref())?;
    let fitting = Fitting::open(args.spec, report.clone(), watched())?;
    let fit = args.study.threads.run(|| fitting.run(&Progress::new(fitting.max_runs(), "runs")));
    warnings::of_runs(fitting.runner());
    let fit = fit?;
    report.iter().try_for_each(|file| file.write(pages::fit_report(&fit, &super::shell::command_line())))?;
    output::print(&if args.json { format!("{:#}\n", serde_json::json!(fit)) } else { fit.text() })?;
    fit.fault().map_or(Ok(()), Err)
}
