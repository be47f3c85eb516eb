//! A model with its trial function: loading it under some values, calling it for a row, and reading its reply.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source, did_you_mean};
use mindfield_runtime::lisp::{FileAccess, Inputs};
use mindfield_runtime::{Seed, Session, Symbol, Value};

use super::spec::{TrialSpec, misuse};
use super::trials::{Layout, Trial, shown};
use crate::model::{Location, ModelOptions, locate};
use crate::runner::{Monitor, Warnings};
use crate::{Cancellation, Cell, Point, Result};

/// The keys that belong to the likelihood, and not to the model.
pub(super) const LAPSE: &str = "lapse";
pub(super) const TIME_NOISE: &str = "time-noise";
const DEFAULT_TIME_NOISE: f64 = 0.05;

/// Is given a session and a request, and gives a reply.
pub type ForeignFunction = dyn Fn(&mut Session, &str) -> Result<String> + Send + Sync;

/// A trial function in another language. The study must run on one thread.
#[derive(Clone)]
pub struct Foreign {
    /// Gets a JSON list that starts with a seed for its own draws, and has no more once a model has loaded. For a trial
    /// the row follows as an object, with the names of the columns to give, and it replies with a list of their values.
    /// If it draws, it must draw from the session too, to show that.
    pub function: Arc<ForeignFunction>,
    /// Changes when the function does.
    pub fingerprint: String,
}

/// What all the models of a study share.
pub(super) struct Context {
    pub layout: Layout,
    pub blank: Session,
    pub foreign: Option<Foreign>,
    pub inputs: Inputs,
    pub cancellation: Cancellation,
    pub warnings: Arc<Warnings>,
    pub limit: Option<Duration>,
    function: Symbol,
    /// The keyword of each column.
    keywords: Vec<Value>,
    other_keys: Value,
    forms: Vec<Source>,
}

impl Context {
    pub fn new(spec: &TrialSpec, layout: Layout, foreign: Option<Foreign>, cancellation: Cancellation) -> Self {
        let (mut blank, inputs) = (Session::new(), Inputs::default());
        blank.options.file_access = FileAccess::Private;
        blank.lisp.share_inputs(inputs.clone());
        let mut keyword = |name: &str| {
            blank.symbols.read(&format!(":{}", name.split_whitespace().collect::<Vec<_>>().join("-"))).into()
        };
        Self {
            keywords: layout.headings.iter().map(|heading| keyword(heading)).collect(),
            other_keys: keyword("allow-other-keys"),
            function: blank.symbols.read(spec.options.trial.as_deref().unwrap_or_default().trim()),
            forms: spec.run.eval.iter().map(|form| Source::new("--eval", form)).collect(),
            limit: spec.run.limit(),
            warnings: Arc::default(),
            layout,
            blank,
            foreign,
            inputs,
            cancellation,
        }
    }
}

/// How what a person did may differ from what the model did.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    pub lapse: f64,
    pub time_noise: f64,
}

/// What the model did in a trial.
#[derive(PartialEq)]
pub(super) struct Reply {
    /// Lisp's `nil` is a false flag, as in the data.
    pub responses: Vec<Cell>,
    pub time: Option<f64>,
}

/// A model and its trial function.
pub(super) struct Task {
    pub context: Arc<Context>,
    pub location: Location,
    /// The values that it always has.
    pub fixed: Point,
    /// For each response, whether the model answers in numbers, so that its `nil` is not the data's 0.
    pub gives_numbers: Vec<bool>,
}

impl Task {
    pub fn new(context: Arc<Context>, file: &str, fixed: Point) -> Self {
        Self { context, location: locate(Path::new(file)), fixed, gives_numbers: Vec::new() }
    }

    pub fn layout(&self) -> &Layout {
        &self.context.layout
    }

    pub fn slack(&self, point: &Point) -> Result<Slack> {
        let read = |key: &str, default: f64, is_valid: fn(&f64) -> bool, help: &str| {
            let Some((_, text)) = self.fixed.iter().chain(point).rfind(|(name, _)| name == key) else {
                return Ok(default);
            };
            text.parse().ok().filter(is_valid).ok_or_else(|| misuse(format!("`{key}` cannot be {text}"), help))
        };
        Ok(Slack {
            lapse: read(LAPSE, 0.0, |it| (0.0..=1.0).contains(it), "give a chance from 0 to 1")?,
            time_noise: read(TIME_NOISE, DEFAULT_TIME_NOISE, |it| it.is_normal() && *it > 0.0, "give seconds above 0")?,
        })
    }

    /// A fresh model with these values.
    pub fn load(&self, point: &Point, seed: Seed) -> Result<Session> {
        let (context, mut session) = (&*self.context, self.context.blank.clone());
        let monitor = Monitor::start(context.limit, context.cancellation.clone(), context.warnings.clone());
        session.console.set_host(Some(Arc::new(monitor)));
        let own = self.fixed.iter().chain(point).filter(|(key, _)| key != LAPSE && key != TIME_NOISE);
        // Nobody would see the trace.
        let set = [":v=nil".to_owned()].into_iter().chain(own.map(|(key, value)| format!("{key}={value}"))).collect();
        ModelOptions { seed: Some(seed.0 >> 2), set }.apply(&mut session)?;
        self.location.load(&mut session)?;
        for form in &context.forms {
            session.load_source(form)?;
        }
        if let Some(foreign) = &context.foreign {
            (foreign.function)(&mut session, &format!("[{}]", seed.0))?;
        } else if !session.lisp.is_callable(context.function.into()) {
            let name = session.symbols.lower(context.function);
            let help = did_you_mean(&name, session.function_names(), "define it in the model's file");
            return Err(misuse(format!("there is no trial function `{name}`"), &help));
        }
        self.unfilled(&session).into_iter().for_each(|doubt| context.warnings.add(doubt));
        Ok(session)
    }

    /// Words for an argument of the trial function that no column gives.
    fn unfilled(&self, session: &Session) -> Option<String> {
        let Context { function, keywords, foreign, .. } = &*self.context;
        let mut taken = session.lisp.keywords_of(*function).iter().filter(|_| foreign.is_none());
        let key = session.shown(*taken.find(|key| !keywords.contains(key))?);
        Some(format!("the trial takes `{key}`, but the data have no such column, so it is `nil` or its default"))
    }

    /// The trial function's arguments, which hold in the session and its later clones. None is on the heap.
    pub fn arguments(&self, session: &mut Session, trial: &Trial) -> Vec<Value> {
        if self.context.foreign.is_some() {
            return Vec::new();
        }
        let mut arguments = Vec::with_capacity(2 * trial.cells.len() + 2);
        for (&keyword, cell) in self.context.keywords.iter().zip(&trial.cells) {
            let value = match cell {
                Cell::Nil => Value::Nil,
                Cell::Flag(flag) => (*flag).into(),
                Cell::Integer(number) => Value::Int(*number),
                Cell::Number(number) => Value::single(*number as f32),
                Cell::Text(text) if text.contains(|it: char| it.is_whitespace() || "()'\";,:|`#\\".contains(it)) => {
                    session.symbols.text(text).into()
                }
                Cell::Text(text) => session.symbols.read(text).into(),
            };
            arguments.extend([keyword, value]);
        }
        arguments.extend([self.context.other_keys, Value::T]);
        arguments
    }

    /// Does one trial.
    pub fn run(&self, session: &mut Session, trial: &Trial, arguments: &[Value]) -> Result<Reply> {
        let (context, layout) = (&*self.context, self.layout());
        let located = |fault: mindfield_runtime::Error| {
            let mut fault = Diagnostic::from(fault);
            fault.message = format!("{} (for {})", fault.message, layout.place(trial));
            fault
        };
        let mut responses: Vec<Cell> = if let Some(foreign) = &context.foreign {
            let row: IndexMap<_, _> = layout.headings.iter().zip(&trial.cells).collect();
            let outputs: Vec<_> = layout.outputs().map(|column| &layout.headings[column]).collect();
            let request = serde_json::json!((session.options.default_seed, row, outputs));
            let reply = (foreign.function)(session, &request.to_string())?;
            let unfit = |_| misuse(format!("the trial gave `{reply:.80}`"), "give each response as a number or a word");
            serde_json::from_str(&reply).map_err(unfit)?
        } else {
            let returned = session.call(context.function.into(), arguments).map_err(|fault| {
                let mut fault = located(fault);
                fault.help = self.unfilled(session).filter(|_| !is_fatal(&fault)).or(fault.help.take());
                fault
            })?;
            let cell = |column| Ok(Cell::of(session, self.property(session, returned, column)?));
            layout.outputs().map(cell).collect::<Result<_>>()?
        };
        let time = layout.time.and_then(|_| responses.pop()).filter(|time| *time != Cell::Nil);
        if let Some(time) = time.as_ref().filter(|time| time.number().is_none()) {
            let message = format!("the trial gave the time `{time}` for {}", layout.place(trial));
            return Err(Diagnostic::error("likelihood::reply", message).with_help("return seconds, or `nil` for none"));
        }
        responses.iter_mut().filter(|cell| **cell == Cell::Nil).for_each(|cell| *cell = Cell::Flag(false));
        Ok(Reply { responses, time: time.and_then(|time| time.number()) })
    }

    fn property(&self, session: &Session, list: Value, column: usize) -> Result<Value> {
        /// More than any reply has, in case the list is a circle.
        const MAX_ITEMS: usize = 10_000;
        let (keyword, mut items) = (self.context.keywords[column], session.lisp.items(list).take(MAX_ITEMS));
        while let Some((key, value)) = items.next().zip(items.next()) {
            if key == keyword {
                return Ok(value);
            }
        }
        let (keyword, returned) = (session.prin1(keyword).to_lowercase(), session.prin1(list));
        let message = format!("the trial returned `{:.80}`, which has no `{keyword}`", returned.to_lowercase());
        let help = format!("end the function with a property list, such as `(list {keyword} ...)`");
        Err(Diagnostic::error("likelihood::reply", message).with_help(help))
    }

    /// Whether a reply has the person's responses, as far as those are known.
    pub fn agrees(&self, reply: &Reply, trial: &Trial) -> bool {
        let pairs = self.layout().responses.iter().map(|&column| &trial.cells[column]).zip(&reply.responses);
        pairs.zip(&self.gives_numbers).all(|(pair, &gives_numbers)| match pair {
            (Cell::Nil, _) => true,
            (Cell::Integer(_), Cell::Flag(false)) if gives_numbers => false,
            (seen, given) => is_same(seen, given),
        })
    }
}

/// Whether two cells are the same number in single floats, or the same word in any letter case. Truth is 1.
pub(super) fn is_same(a: &Cell, b: &Cell) -> bool {
    let word = |cell: &Cell| shown(cell).trim_start_matches(':').to_lowercase();
    let number = |cell: &Cell| if let Cell::Flag(flag) = cell { Some(f64::from(*flag)) } else { cell.number() };
    match (number(a), number(b)) {
        (Some(a), Some(b)) => a == b || a as f32 == b as f32 && (a.fract() != 0.0 || b.fract() != 0.0),
        _ => a == b || word(a) == word(b),
    }
}

/// Whether a fault ends all the work, and does not just rule out the values that it arose with.
pub(super) fn is_fatal(fault: &Diagnostic) -> bool {
    ["run::interrupted", "run::timeout", "python::", "usage::overwritten"].iter().any(|it| fault.code.starts_with(it))
}
