//! One run of a model: a session that has loaded its file evaluates the forms.
//!
//! The file is loaded once for each combination of values, and each run has a clone, unless loading depends on the seed.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::lisp::{FileAccess, Inputs};
use mindfield_runtime::{Session, Value};

use super::RunSpec;
use super::looks;
use super::monitor::Monitor;
use super::task::{Task, lisp_value};
use crate::cell::{Results, results_of};
use crate::model::{Location, ModelOptions, locate, parse_setting};
use crate::{Point, Result, lock};

/// Runs go in order of their values, so a few loaded sessions serve all threads.
const MAX_LOADED: usize = 16;

pub(super) struct Model {
    location: Location,
    forms: Vec<Source>,
    task: Option<Task>,
    settings: Vec<String>,
    /// The values of the task's own keys that are the same in every run.
    arguments: Point,
    /// A session without a model, whose changes to files stay within it.
    blank: Session,
    /// The latest sessions that have loaded the file without drawing, by the values that they were given.
    loaded: Mutex<IndexMap<Point, Arc<Session>>>,
    pub inputs: Inputs,
    /// The fault of the first run that was kept from one of the outputs.
    pub clash: OnceLock<Diagnostic>,
}

impl Model {
    pub fn open(spec: &mut RunSpec, sources: Vec<Source>) -> Result<Self> {
        let mut location = locate(Path::new(&spec.file));
        // A job that goes to another machine must find the files that this one names, whatever its working folder.
        if let Location::Path(path) = &mut location
            && let Some(whole) = std::path::absolute(&path).ok().filter(|path| path.is_file())
        {
            (spec.file, *path) = (whole.display().to_string(), whole);
        }
        let forms: Vec<_> =
            spec.eval.iter().filter(|_| spec.task.is_none()).map(|form| Source::new("--eval", form)).collect();
        forms.iter().try_for_each(|form| mindfield_grammar::read(form).map(drop))?;
        let (mut blank, inputs) = (Session::new(), Inputs::default());
        blank.options.file_access = FileAccess::Private;
        blank.lisp.share_inputs(inputs.clone());
        sources.into_iter().for_each(|source| blank.lisp.supply_file(source));
        blank.prepare_for_models()?;
        let task = spec.task.clone();
        let argument = |setting: &str| {
            let (key, value) = setting.split_once('=')?;
            task.as_ref()?.keys.iter().any(|own| own == key).then(|| (key.to_owned(), value.to_owned()))
        };
        let arguments = spec.set.iter().filter_map(|setting| argument(setting)).collect();
        let fixed = spec.set.iter().filter(|setting| argument(setting).is_none()).cloned();
        // Nobody would see the trace.
        let settings = [":v=nil".to_owned()].into_iter().chain(fixed).collect();
        let (loaded, clash) = Default::default();
        Ok(Self { location, forms, task, settings, arguments, blank, loaded, inputs, clash })
    }

    /// Whether a key is one of the task's own.
    pub fn is_argument(&self, key: &str) -> bool {
        self.task.as_ref().is_some_and(|task| task.keys.iter().any(|own| own == key))
    }

    pub fn bundled(&self) -> Option<&Source> {
        if let Location::Bundled(source) = &self.location { Some(source) } else { None }
    }

    pub fn check_parameter(&self, key: &str, value: &str) -> Result {
        parse_setting(&mut self.blank.clone(), &format!("{key}={value}")).map(drop)
    }

    pub fn check(&self, point: &[(String, String)], seed: u64, monitor: Monitor) -> Result {
        self.load(point, seed, monitor).1
    }

    /// A run's results, and the files that it read or looked for.
    pub fn run(
        &self,
        point: &[(String, String)],
        seed: u64,
        monitor: Monitor,
        keeps_files: bool,
    ) -> (Result<Results>, Vec<Source>) {
        let ((mut session, loading), mut looks) = (self.load(point, seed, monitor), Vec::new());
        let results = loading.and_then(|()| {
            let value = self.evaluate(&mut session, point, seed);
            looks = looks::of(&session, &self.inputs);
            let value = value?;
            session.check_overrides()?;
            let results = results_of(&session, value)?;
            if keeps_files {
                refuse_unused(&session, point)?;
                session.commit_files()?;
            }
            Ok(results)
        });
        if let Some(fault) = results.as_ref().err().filter(|fault| fault.code == "file::clash") {
            self.clash.get_or_init(|| fault.clone());
        }
        (results, session.lisp.files_read().cloned().chain(looks).collect())
    }

    fn evaluate(&self, session: &mut Session, point: &[(String, String)], seed: u64) -> Result<Value> {
        let Some(task) = &self.task else {
            return Ok(self.forms.iter().try_fold(Value::Nil, |_, form| session.load_source(form))?);
        };
        let arguments = self.arguments.iter().chain(point).filter(|(key, _)| self.is_argument(key)).cloned().collect();
        (task.function)(session, &arguments, seed).map(|result| lisp_value(session, &result))
    }

    /// A session that has loaded the file with these values and this seed, or has tried to.
    fn load(&self, point: &[(String, String)], seed: u64, monitor: Monitor) -> (Session, Result) {
        let point: Point = point.iter().filter(|(key, _)| !self.is_argument(key)).cloned().collect();
        let known = lock(&self.loaded).get(&point).cloned();
        let mut session = Session::clone(known.as_deref().unwrap_or(&self.blank));
        session.console.set_host(Some(Arc::new(monitor)));
        if known.is_some() {
            session.reseed_loaded(seed);
            return (session, Ok(()));
        }
        let varied = point.iter().map(|(key, value)| format!("{key}={value}"));
        let options = ModelOptions { seed: Some(seed), set: self.settings.iter().cloned().chain(varied).collect() };
        let loading = options.apply(&mut session).and_then(|()| Ok(self.location.load(&mut session)?));
        if loading.is_ok() && !session.has_drawn() {
            session.prepare_for_resets();
            let mut loaded = lock(&self.loaded);
            if loaded.len() == MAX_LOADED {
                loaded.shift_remove_index(0);
            }
            loaded.insert(point, Arc::new(session.clone()));
        }
        (session, loading)
    }
}

/// Refuses to label a row with the value of a variable that nothing reads.
fn refuse_unused(session: &Session, point: &[(String, String)]) -> Result {
    let Some(name) = session.unused_overrides().find(|name| point.iter().any(|(key, _)| key == name)) else {
        return Ok(());
    };
    let message = format!("`{name}` is defined, but the task never uses it, so its values would have no effect");
    Err(Diagnostic::error("usage::set", message).with_help("use it in the task; to repeat runs, give `--runs`"))
}
