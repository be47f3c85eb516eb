//! `mindfield sweep`: a model or a scenario at every combination of some values.

use mindfield_grammar::Diagnostic;

use super::options::StudyArgs;
use crate::output::layout::count;
use crate::output::{self, Outcome, claim};
use crate::pages;
use crate::sweep::{Batch, Design, Subject, Sweep};
use crate::workers::{Brake, Progress};

/// Run a model or a scenario at every combination of some values
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield sweep forgetting --eval '(experiment 20)' --vary :ans=0.1,0.2 \
                        --vary :rt=-2:0:0.5 --runs 5 --csv sweep.csv")]
pub struct Args {
    #[command(flatten)]
    design: Design,
    #[command(flatten)]
    study: StudyArgs,
}

/// Reports what the runs warned of.
pub(super) fn warn(subject: &Subject) {
    subject.warnings().iter().for_each(|warning| output::note(&format!("warning: {warning}")));
}

/// Runs the subcommand.
pub fn run(args: Args) -> Outcome {
    let (report, is_kept) = (claim(args.study.report.as_ref())?, args.design.csv.is_some());
    let sweep = Sweep::open(args.design, Brake::on_ctrl_c().or_exit())?;
    sweep.spare_inputs(&report)?;
    let pending = sweep.pending();
    let done = args.study.threads.run(|| sweep.run(&pending, &Progress::new(pending.len(), "runs")));
    warn(sweep.subject());
    done.map_err(|fault| match is_kept && sweep.subject().brake().check().is_err() {
        true => fault.with_help(format!("{} saved: add --resume to go on", count(sweep.sheet().rows.len(), "run"))),
        false => fault,
    })?;
    let summary = sweep.finish()?;
    report.iter().try_for_each(|file| file.write(summary.page(&pages::command_line())))?;
    match summary.failures.first().filter(|_| summary.failed() == summary.runs) {
        Some((cause, _)) => Err(Diagnostic::error("sweep::failed", format!("every run failed: {cause}"))
            .with_help("`mindfield run` or `mindfield sim` shows the fault in its place")),
        None => output::print(&summary.text()),
    }
}
