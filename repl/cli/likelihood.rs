//! `mindfield likelihood` and `mindfield recover`, and the trial-by-trial side of `mindfield fit`.

use std::path::PathBuf;

use mindfield_study::fit::{RecoveryOptions, SearchOptions, TrialOptions, TrialSpec, TrialStudy};
use mindfield_study::layout::count;
use mindfield_study::output::claim;
use mindfield_study::{Batch, Result, RunSpec};

use super::options::StudyArgs;
use super::output;
use super::progress::Progress;
use super::watchdog::on_ctrl_c;
use crate::pages;

/// What `likelihood` and `recover` share.
#[derive(clap::Args)]
#[command(mut_arg("trial", |it| it.required(true)), mut_arg("range", |it| it.hide(true)))]
#[command(mut_arg("file", |it| it.help("A model file, or the name of a bundled one")))]
#[command(mut_arg("eval", |it| it.help("A Lisp form to evaluate once the model has loaded")))]
#[command(mut_arg("timeout", |it| it.help("Stop if one pass over a group's trials takes this many seconds")))]
struct Shared {
    #[command(flatten)]
    run: RunSpec,
    /// The data, with a row for each trial in order: a table as text, or a workbook
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Use only the rows that pass, such as subject=1,2 or block!=practice
    #[arg(long = "where", value_name = "TEST")]
    filters: Vec<String>,
    #[command(flatten)]
    study: StudyArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: TrialOptions,
}

impl Shared {
    fn run(self, rest: TrialSpec) -> Result {
        let Self { run, data, sheet, filters, study, json, options } = self;
        run_study(TrialSpec { run, data, sheet, filters, options, ..rest }, &study, json)
    }
}

/// Compute how likely people's responses are under a model, trial by trial
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mindfield likelihood keys --trial trial --data trials.csv --response choice --by subject"
)]
pub struct Args {
    #[command(flatten)]
    shared: Shared,
}

/// Simulate people with known values on the data's trials, fit them, and compare found with true
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield recover keys --trial trial --data trials.csv --response choice \
                        --by subject --vary :rt=-3:2 --vary :ans=0.1:2 --report recovery.html")]
pub struct RecoverArgs {
    /// The bounds of a :parameter, a Lisp *variable*, `lapse` or `time-noise`, with a step if it has one
    #[arg(long, value_name = "KEY=LOW:HIGH[:STEP]", required = true)]
    vary: Vec<String>,
    #[command(flatten)]
    recovery: RecoveryOptions,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    search: SearchOptions,
}

/// Runs `likelihood`.
pub fn run(args: Args) -> Result {
    args.shared.run(TrialSpec::default())
}

/// Runs `recover`.
pub fn recover(RecoverArgs { vary, recovery, shared, search }: RecoverArgs) -> Result {
    shared.run(TrialSpec { vary, search, recovery: Some(recovery), ..TrialSpec::default() })
}

/// Does a study of trials, and prints what it finds.
pub fn run_study(spec: TrialSpec, args: &StudyArgs, json: bool) -> Result {
    let (report, cancellation, is_kept) = (claim(args.report.as_ref())?, on_ctrl_c(), spec.options.resume.is_some());
    let study = TrialStudy::open(spec, None, report.clone(), cancellation.clone())?;
    study.note().iter().for_each(|note| output::note(note));
    let pending = study.pending();
    if pending.len() < study.count() {
        output::note(&format!("resuming after {} of {}", study.count() - pending.len(), count(study.count(), "fit")));
    }
    let findings = args.threads.run(|| {
        study.run(&pending, &Progress::new(pending.len(), "fits"))?;
        study.finish()
    });
    study.warnings().iter().for_each(|warning| output::note(&format!("warning: {warning}")));
    let findings = findings.map_err(|fault| match (cancellation.check(), is_kept) {
        (Ok(()), _) => fault,
        (_, true) => fault.with_help("the same command goes on from here"),
        (_, false) => fault.with_help("with --resume FILE, finished fits are kept"),
    })?;
    if json {
        findings.cautions().iter().for_each(|caution| output::note(&format!("warning: {caution}")));
    }
    output::print(&if json { format!("{:#}\n", serde_json::json!(findings)) } else { findings.text() })?;
    report
        .iter()
        .try_for_each(|file| file.write(pages::likelihood_report(&findings, &super::shell::command_line())))?;
    findings.fault().map_or(Ok(()), Err)
}
