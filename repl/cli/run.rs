//! `mindfield run`: load a model file as ACT-R would.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use mindfield_grammar::Source;
use mindfield_runtime::Session;
use mindfield_runtime::event::Event;
use mindfield_runtime::trace::Sink;

use super::sim::claim;
use crate::model::{ModelOptions, read_model};
use crate::output::{Draft, Outcome, OutputFile, keep_apart};
use crate::terminal::Terminal;
use crate::tidy::Kind::{Firings, Responses, Retrievals};
use crate::tidy::Recorder;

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
    /// Stop with an error after this many seconds of real time
    #[arg(long, value_name = "SECONDS", value_parser = crate::terminal::parse_timeout)]
    timeout: Option<std::time::Duration>,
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

/// Runs the command.
pub fn run(args: Args) -> Outcome {
    let [json, firings, retrievals, responses] =
        [&args.trace_json, &args.firings, &args.retrievals, &args.responses].map(|path| claim(path.as_ref()));
    let (json, files) = (json?, [firings?, retrievals?, responses?]);
    keep_apart(&Vec::from_iter(files.iter().chain([&json])), [&args.file])?;
    let draft = json.as_ref().map(OutputFile::begin).transpose()?;
    let terminal = Terminal::new().strict(args.strict).real_time(args.real_time).timeout(args.timeout);
    let terminal = Arc::new(terminal);
    let mut session = Session::new();
    session.console.set_host(Some(terminal.clone()));
    session.options.real_time = args.real_time;
    args.model.apply(&mut session)?;
    let trace = draft.map(|draft| Arc::new(JsonLines(Mutex::new(Some(draft)))));
    trace.iter().for_each(|trace| session.add_sink(trace.clone()));
    let mut tables = Vec::new();
    for (kind, file) in [Firings, Retrievals, Responses].into_iter().zip(files) {
        if let Some(file) = file {
            let table = Arc::new(Recorder::new(kind, Some(file.begin()?)));
            session.add_sink(table.clone());
            tables.push(table);
        }
    }

    let outcome = read_model(&mut session, &args.file).and_then(|()| {
        args.eval.iter().try_for_each(|form| session.load_source(&Source::new("--eval", form)).map(drop))
    });
    session.console.flush();
    // The events up to a fault are worth keeping too.
    let draft = trace.and_then(|trace| trace.0.lock().ok()?.take());
    draft
        .into_iter()
        .chain(tables.iter().filter_map(|table| table.filling().rows.take()))
        .try_for_each(Draft::finish)?;
    // Freeing a large session piece by piece would only delay the exit.
    std::mem::forget(session);
    terminal.verdict()?;
    Ok(outcome?)
}
