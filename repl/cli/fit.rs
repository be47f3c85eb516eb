//! `mindfield fit`: the parameter values with which a model comes closest to some data.

use super::options::StudyArgs;
use super::sweep::warn;
use crate::fit::{Problem, Search};
use crate::output::{self, Outcome, claim};
use crate::pages;
use crate::workers::{Brake, Progress};

/// Search for the parameter values with which a model or a scenario comes closest to some data
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield sweep forgetting --eval '(experiment 200)' --csv data.csv\n  \
    mindfield fit forgetting --eval '(experiment 20)' --data data.csv --vary :rt=-3:0 --vary :lf=0.1:1")]
pub struct Args {
    #[command(flatten)]
    problem: Problem,
    #[command(flatten)]
    study: StudyArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Runs the subcommand.
pub fn run(args: Args) -> Outcome {
    let report = claim(args.study.report.as_ref())?;
    let search = Search::open(args.problem, Brake::default().or_exit())?;
    search.spare_inputs(&report)?;
    let fit = args.study.threads.run(|| search.run(&Progress::new(search.most_runs(), "runs")));
    warn(search.subject());
    let fit = fit?;
    report.iter().try_for_each(|file| file.write(fit.page(&pages::command_line())))?;
    output::print(&if args.json { format!("{:#}\n", serde_json::json!(fit)) } else { fit.text() })?;
    fit.fault().map_or(Ok(()), Err)
}
