//! `mindfield sweep`: a model or a scenario at every combination of some values.

use mindfield_grammar::Diagnostic;
use mindfield_study::layout::count;
use mindfield_study::output::claim;
use mindfield_study::{Batch, Result, Sweep, SweepSpec};

use super::options::StudyArgs;
use super::progress::Progress;
use super::watchdog::on_ctrl_c;
use super::{output, warnings};
use crate::pages;

/// Run a model or a scenario at every combination of some values
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield sweep forgetting --eval '(experiment 20)' --vary :ans=0.1,0.2 \
                        --vary :rt=-2:0:0.5 --runs 5 --csv sweep.csv")]
pub struct Args {
    #[command(flatten)]
    spec: SweepSpec,
    #[command(flatten)]
    study: StudyArgs,
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    let (report, is_kept) = (claim(args.study.report.as_ref())?, args.spec.csv.is_some());
    let sweep = Sweep::open(args.spec, report.clone(), on_ctrl_c())?;
    let pending = sweep.pending();
    let done = args.study.threads.run(|| sweep.run(&pending, &Progress::new(pending.len(), "runs")));
    let summary = done.and_then(|()| sweep.finish());
    warnings::of_runs(sweep.runner());
    sweep.notes().iter().for_each(|note| output::note(note));
    let summary = summary.map_err(|fault| match is_kept && sweep.runner().cancellation().check().is_err() {
        true => fault.with_help(format!("{} done: add --resume to go on", count(sweep.count(), "run"))),
        false => fault,
    })?;
    let failure = |message: String| {
        let help = "`mindfield run` or `mindfield sim` shows the fault in its place";
        Err(Diagnostic::error("sweep::failed", message).with_help(help))
    };
    let (failed, cause) = (summary.failed(), summary.failures.keys().next());
    if let Some(cause) = cause.filter(|_| failed == summary.runs) {
        return failure(format!("every run failed: {cause}"));
    }
    report.iter().try_for_each(|file| file.write(pages::sweep_report(&summary, &super::shell::command_line())))?;
    output::print(&summary.text())?;
    sweep.check_sources()?;
    cause.map_or(Ok(()), |cause| failure(format!("{failed} of {} runs failed, the first with: {cause}", summary.runs)))
}
