//! `mindfield run`: load a model file as ACT-R would.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::event::Event;
use mindfield_runtime::trace::Sink;
use mindfield_runtime::{Inputs, Session};

use super::closed_pipe::{self, ClosedPipe};
use super::options::TimeLimit;
use super::terminal::Terminal;
use super::watchdog::{GRACE, Watchdog};
use mindfield_study::Result;
use mindfield_study::model::{ModelOptions, read_model};
use mindfield_study::output::{Draft, OutputFile, claim, keep_apart};
use mindfield_study::tidy::Kind::{Firings, Responses, Retrievals};
use mindfield_study::tidy::Recorder;

/// Load a model file as ACT-R would, then evaluate each --eval form
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield run counting --eval '(reset)' --eval '(run 10)' --set :lf=0.1")]
pub struct Args {
    /// A model file, or the name of a bundled model
    file: PathBuf,
    /// A Lisp form to evaluate after loading, such as '(run 10)'
    #[arg(long, value_name = "FORM")]
    eval: Vec<String>,
    #[command(flatten)]
    model: ModelOptions,
    /// Treat the first warning as an error
    #[arg(long)]
    strict: bool,
    /// Wait when the model asks to run in real time, or sleeps
    #[arg(long)]
    real_time: bool,
    #[command(flatten)]
    limit: TimeLimit,
    /// Write every event to this file as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace_json: Option<PathBuf>,
    /// Write a CSV row for each production that fires
    #[arg(long, value_name = "FILE")]
    firings: Option<PathBuf>,
    /// Write a CSV row for each retrieval, with its activation
    #[arg(long, value_name = "FILE")]
    retrievals: Option<PathBuf>,
    /// Write a CSV row for each key, spoken word and click
    #[arg(long, value_name = "FILE")]
    responses: Option<PathBuf>,
}

/// The code of the fault with which Lisp is kept away from an output.
const CLASH: &str = "file::clash";

struct JsonLines(Mutex<Option<Draft>>);

impl Sink for JsonLines {
    fn event(&self, session: &Session, event: &Event) {
        if let Ok(Some(draft)) = self.0.lock().as_deref_mut() {
            draft.write_with(|out| {
                serde_json::to_writer(&mut *out, &session.event_record(event))?;
                writeln!(out)
            });
        }
    }
}

/// How many events have happened.
#[derive(Default)]
struct EventCount(AtomicU64);

impl EventCount {
    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl Sink for EventCount {
    fn event(&self, _: &Session, _: &Event) {
        self.0.store(self.get() + 1, Ordering::Relaxed);
    }
}

/// The files that the events go to.
struct Records {
    files: [Option<OutputFile>; 4],
    trace: Option<Arc<JsonLines>>,
    tables: Vec<Arc<Recorder<Option<Draft>>>>,
    events: Arc<EventCount>,
}

impl Records {
    fn begin(args: &Args, inputs: &Inputs, session: &mut Session) -> Result<Self> {
        let [json, firings, retrievals, responses] =
            [&args.trace_json, &args.firings, &args.retrievals, &args.responses].map(|path| claim(path.as_ref()));
        let files = [json?, firings?, retrievals?, responses?];
        keep_apart(&files.each_ref(), [&args.file])?;
        files.iter().flatten().filter(|file| !file.is_stream()).try_for_each(|file| inputs.reserve(file.path()))?;
        let [json, drafts @ ..] = files.each_ref().map(|file| file.as_ref().map(OutputFile::begin).transpose());
        let trace = json?.map(|draft| Arc::new(JsonLines(Mutex::new(Some(draft)))));
        let (mut tables, events) = (Vec::new(), Arc::<EventCount>::default());
        for (kind, draft) in [Firings, Retrievals, Responses].into_iter().zip(drafts) {
            tables.extend(draft?.map(|draft| Arc::new(Recorder::new(kind, Some(draft)))));
        }
        trace.iter().for_each(|trace| session.add_sink(trace.clone()));
        tables.iter().for_each(|table| session.add_sink(table.clone()));
        if files.iter().any(Option::is_some) {
            session.add_sink(events.clone());
        }
        Ok(Self { files, trace, tables, events })
    }

    /// The events up to a fault are worth keeping too. The files stay as they were after a fault ahead of the first
    /// event, when one of them is the task's own, and when a closed pipe has cut the run short.
    fn finish(self, fault: Option<&Diagnostic>) -> Result {
        if fault.is_some_and(|fault| self.events.get() == 0 || [CLASH, closed_pipe::CUT_SHORT].contains(&fault.code)) {
            return Ok(());
        }
        let trace = self.trace.and_then(|trace| trace.0.lock().ok()?.take());
        let tables = self.tables.iter().filter_map(|table| table.filling().rows.take());
        trace.into_iter().chain(tables).try_for_each(Draft::finish)
    }
}

/// The link to the terminal, which stops a run that has nothing to write once nobody reads it.
fn terminal(args: &Args, forms: &[Source], inputs: &Inputs, records: &Records) -> Terminal {
    let settings = args.model.set.iter().map(|setting| Source::new("--set", &setting.replacen('=', " ", 1)));
    let given: Vec<_> = forms.iter().cloned().chain(settings).collect();
    let has_files = records.files.iter().flatten().any(|file| file.path() != "/dev/stdout");
    let events = has_files.then(|| records.events.clone());
    let (pipe, inputs) = (ClosedPipe::default(), inputs.clone());
    let judge = move |bytes| {
        pipe.discard(bytes, &[given.clone(), inputs.sources()].concat(), events.as_ref().map(|events| events.get()))
    };
    Terminal::new(args.strict, args.limit.timeout, judge).real_time(args.real_time)
}

fn evaluate(session: &mut Session, file: &Path, forms: &[Source]) -> Result {
    read_model(session, file)?;
    forms.iter().try_for_each(|form| session.load_source(form).map(drop))?;
    session.commit_files()?;
    Ok(session.check_overrides()?)
}

/// Runs the command.
pub fn run(args: Args) -> Result {
    // The terminal is asked about the time only between steps, and one step may wait without end, as for a pipe.
    let watchdog = args.limit.timeout.map(|limit| Watchdog::after_asking(limit, GRACE, || ())).transpose()?;
    let (mut session, inputs) = (Session::new(), Inputs::default());
    let records = Records::begin(&args, &inputs, &mut session)?;
    let forms: Vec<_> = args.eval.iter().map(|form| Source::new("--eval", form)).collect();
    let terminal = Arc::new(terminal(&args, &forms, &inputs, &records));
    session.lisp.share_inputs(inputs);
    session.console.set_host(Some(terminal.clone()));
    session.options.real_time = args.real_time;
    args.model.apply(&mut session)?;

    let evaluated = evaluate(&mut session, &args.file, &forms);
    session.console.flush();
    drop(watchdog);
    let outcome = match evaluated {
        Err(fault) if fault.code == CLASH => {
            Err(fault.with_help("writing it would replace that file: give the output another name"))
        }
        evaluated => terminal.verdict().and(evaluated),
    };
    records.finish(outcome.as_ref().err())?;
    // Freeing a large session piece by piece would only delay the exit.
    std::mem::forget(session);
    outcome
}
