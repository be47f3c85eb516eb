//! One run of a model: a fresh session that loads its file and evaluates the forms.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::lisp::{FileAccess, Inputs};
use mindfield_runtime::{Session, Value};

use super::RunSpec;
use super::looks;
use super::monitor::Monitor;
use crate::Result;
use crate::cell::{Results, results_of};
use crate::model::{Location, ModelOptions, locate, parse_setting};

pub(super) struct Model {
    location: Location,
    forms: Vec<Source>,
    settings: Vec<String>,
    /// A session without a model, whose changes to files stay within it.
    blank: Session,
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
        let forms: Vec<_> = spec.eval.iter().map(|form| Source::new("--eval", form)).collect();
        forms.iter().try_for_each(|form| mindfield_grammar::read(form).map(drop))?;
        let (mut blank, inputs) = (Session::new(), Inputs::default());
        blank.options.file_access = FileAccess::Private;
        blank.lisp.share_inputs(inputs.clone());
        sources.into_iter().for_each(|source| blank.lisp.supply_file(source));
        // Nobody would see the trace.
        let settings = [":v=nil".to_owned()].into_iter().chain(spec.set.iter().cloned()).collect();
        Ok(Self { location, forms, settings, blank, inputs, clash: OnceLock::new() })
    }

    pub fn bundled(&self) -> Option<&Source> {
        if let Location::Bundled(source) = &self.location { Some(source) } else { None }
    }

    pub fn check_parameter(&self, key: &str, value: &str) -> Result {
        parse_setting(&mut self.blank.clone(), &format!("{key}={value}")).map(drop)
    }

    pub fn check(&self, point: &[(String, String)], seed: u64, monitor: Monitor) -> Result {
        self.load(&mut self.blank.clone(), point, seed, monitor)
    }

    /// A run's results, and the files that it read or looked for.
    pub fn run(
        &self,
        point: &[(String, String)],
        seed: u64,
        monitor: Monitor,
        keeps_files: bool,
    ) -> (Result<Results>, Vec<Source>) {
        let (mut session, mut looks) = (self.blank.clone(), Vec::new());
        let results = self.load(&mut session, point, seed, monitor).and_then(|()| {
            let value = self.forms.iter().try_fold(Value::Nil, |_, form| session.load_source(form));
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

    fn load(&self, session: &mut Session, point: &[(String, String)], seed: u64, monitor: Monitor) -> Result {
        let varied = point.iter().map(|(key, value)| format!("{key}={value}"));
        session.console.set_host(Some(Arc::new(monitor)));
        ModelOptions { seed: Some(seed), set: self.settings.iter().cloned().chain(varied).collect() }.apply(session)?;
        Ok(self.location.load(session)?)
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
