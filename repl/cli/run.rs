//! `mindfield run`: load a model file as ACT-R would.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::event::Event;
use mindfield_runtime::modules::replay::{self, Selection};
use mindfield_runtime::modules::window::{self, Person};
use mindfield_runtime::trace::{JsonLines, Sink};
use mindfield_runtime::{Inputs, Millis, Session};

use super::closed_pipe::{self, ClosedPipe};
use super::desk::TerminalDesk;
use super::options::TimeLimit;
use super::terminal::Terminal;
use super::watchdog::{GRACE, Watchdog};
use crate::live::Participant;
use crate::pages::Replay;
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
    /// Write a page that plays the run back in a browser
    #[arg(long, value_name = "PAGE.html")]
    replay: Option<PathBuf>,
    /// Put only these runs in the replay, such as 3 or 3:5. A reset starts a new run
    #[arg(long, value_name = "FIRST[:LAST]", requires = "replay", value_parser = parse_runs)]
    replay_runs: Option<RangeInclusive<u64>>,
    /// Put only this stretch of each run in the replay, in seconds, such as 600:660
    #[arg(long, value_name = "FROM:TO", requires = "replay", value_parser = parse_stretch)]
    replay_time: Option<RangeInclusive<Millis>>,
    /// Show every visible window to a person, even from a pipe [default: at a terminal, once the task waits for one]
    #[arg(long)]
    person: bool,
}

fn parse_runs(text: &str) -> std::result::Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once([':', '-']).unwrap_or((text, text));
    match [first, last].map(|number| number.trim().parse()) {
        [Ok(first @ 1..), Ok(last)] if first <= last => Ok(first..=last),
        _ => Err("give a run, counted from 1, or the first and the last, as in 3:5"),
    }
}

fn parse_stretch(text: &str) -> std::result::Result<RangeInclusive<Millis>, &'static str> {
    let (from, to) = text.split_once([':', '-']).unwrap_or_default();
    match [from, to].map(|number| number.trim().parse::<f64>().map(|seconds| (seconds * 1e3).round())) {
        [Ok(from), Ok(to)] if 0.0 <= from && from <= to => Ok(from as Millis..=to as Millis),
        _ => Err("give two times in seconds, the earlier first, as in 600:660"),
    }
}

/// The code of the fault with which Lisp is kept away from an output.
const CLASH: &str = "file::clash";

struct JsonTrace(Mutex<(Option<Draft>, JsonLines)>);

impl Sink for JsonTrace {
    fn event(&self, session: &Session, event: &Event) {
        if let Ok((Some(draft), lines)) = self.0.lock().as_deref_mut() {
            draft.write_with(|out| out.write_all(lines.line(session, event).as_bytes()));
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
    files: [Option<OutputFile>; 5],
    trace: Option<Arc<JsonTrace>>,
    tables: Vec<Arc<Recorder<Option<Draft>>>>,
    events: Arc<EventCount>,
}

impl Records {
    fn begin(args: &Args, inputs: &Inputs, session: &mut Session) -> Result<Self> {
        let paths = [&args.trace_json, &args.firings, &args.retrievals, &args.responses, &args.replay];
        let [json, firings, retrievals, responses, page] = paths.map(|path| claim(path.as_ref()));
        let files = [json?, firings?, retrievals?, responses?, page?];
        keep_apart(&files.each_ref(), [&args.file])?;
        files.iter().flatten().filter(|file| !file.is_stream()).try_for_each(|file| inputs.reserve(file.path()))?;
        let [json, drafts @ ..] = [0, 1, 2, 3].map(|at| files[at].as_ref().map(OutputFile::begin).transpose());
        let trace = json?.map(|draft| Arc::new(JsonTrace(Mutex::new((Some(draft), JsonLines::default())))));
        let (mut tables, events) = (Vec::new(), Arc::<EventCount>::default());
        for (kind, draft) in [Firings, Retrievals, Responses].into_iter().zip(drafts) {
            tables.extend(draft?.map(|draft| Arc::new(Recorder::new(kind, Some(draft)))));
        }
        trace.iter().for_each(|trace| session.add_sink(trace.clone()));
        tables.iter().for_each(|table| session.add_sink(table.clone()));
        if files.iter().any(Option::is_some) {
            session.add_sink(events.clone());
        }
        if args.replay.is_some() {
            let all = Selection::default();
            let (runs, time) = (args.replay_runs.clone(), args.replay_time.clone());
            replay::start(session, Selection { runs: runs.unwrap_or(all.runs), time: time.unwrap_or(all.time) })?;
        }
        Ok(Self { files, trace, tables, events })
    }

    fn write_replay(&self, args: &Args, session: &Session) -> Result {
        let [.., Some(file)] = &self.files else { return Ok(()) };
        let record = replay::record(session);
        if record.runs.is_empty() {
            let help = match args.replay_runs.is_some() || args.replay_time.is_some() {
                true => "choose runs and times that the task reaches",
                false => "define a model and run it, as with --eval '(run 10)'",
            };
            return Err(Diagnostic::error("replay::empty", "there is nothing to replay").with_help(help));
        }
        let warning = match record.full_at {
            Some((run, time)) => Some((
                format!("the replay has room only up to {time} s of run {run}"),
                "choose what it holds with --replay-runs or --replay-time",
            )),
            None if self.events.get() == 0 => Some(("no model ran".to_owned(), "add --eval '(run 10)'")),
            None => None,
        };
        if let Some((message, help)) = warning {
            super::output::report(&Diagnostic::warning("replay::partial", message).with_help(help));
        }
        let title = args.file.file_name().unwrap_or_default().to_string_lossy();
        file.write(Replay::of_models(&title, &record, &super::shell::command_line()).page())
    }

    /// The events up to a fault are worth keeping too. The files stay as they were after a fault ahead of the first
    /// event, when one of them is the task's own, and when a closed pipe has cut the run short.
    fn finish(self, args: &Args, session: &Session, fault: Option<&Diagnostic>, has_person: bool) -> Result {
        let is_empty = self.events.get() == 0 && !has_person;
        if fault.is_some_and(|fault| is_empty || [CLASH, closed_pipe::CUT_SHORT].contains(&fault.code)) {
            return Ok(());
        }
        let replayed = self.write_replay(args, session).or_else(|failure| fault.map(drop).ok_or(failure));
        let trace = self.trace.and_then(|trace| trace.0.lock().ok()?.0.take());
        let tables = self.tables.iter().filter_map(|table| table.filling().rows.take());
        trace.into_iter().chain(tables).try_for_each(Draft::finish).and(replayed)
    }
}

/// The link to the terminal, which stops a run that has nothing to write once nobody reads it.
fn terminal(args: &Args, forms: &[Source], inputs: &Inputs, records: &Records, person: Arc<Participant>) -> Terminal {
    let settings = args.model.set.iter().map(|setting| Source::new("--set", &setting.replacen('=', " ", 1)));
    let given: Vec<_> = forms.iter().cloned().chain(settings).collect();
    let has_files = records.files.iter().flatten().any(|file| file.path() != "/dev/stdout");
    let events = has_files.then(|| records.events.clone());
    let (pipe, inputs) = (ClosedPipe::default(), inputs.clone());
    let judge = move |bytes| {
        pipe.discard(bytes, &[given.clone(), inputs.sources()].concat(), events.as_ref().map(|events| events.get()))
    };
    let real_time = args.real_time;
    Terminal::new(args.strict, args.limit.timeout, judge).real_time(move || real_time || person.is_watching())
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
    let responses = args.responses.as_ref().and(records.tables.last()).cloned();
    let person = Arc::new(Participant::new(TerminalDesk::new(responses), args.person));
    window::seat(&mut session, person.clone());
    let terminal = Arc::new(terminal(&args, &forms, &inputs, &records, person.clone()));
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
    records.finish(&args, &session, outcome.as_ref().err(), person.has_begun())?;
    person.dismiss();
    // Freeing a large session piece by piece would only delay the exit.
    std::mem::forget(session);
    outcome
}
