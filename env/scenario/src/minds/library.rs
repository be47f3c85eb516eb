//! What all trials of a scenario share: its files, and the maps and minds that have been loaded from them.
//!
//! Invariant: what is cached depends only on its key, so a trial's result never depends on which trials ran first.

use std::any::{Any, TypeId};
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use mindfield_embodied::Facts;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::Session;

use super::template::Template;
use crate::file::{Files, Node};

/// Past this many entries, things are built without being kept.
const MAX_CACHED: usize = 1024;
const MAX_WARNINGS: usize = 1000;
/// The parameters that are set on an agent's own copy of a mind, so that drawing them at random loads nothing.
const SET_AFTER_LOADING: [&str; 7] = ["ans", "egs", "ga", "imaginal-delay", "le", "lf", "rt"];

type Installer = fn(&mut Session) -> mindfield_runtime::Result;
type Cache = HashMap<(TypeId, String), Arc<dyn Any + Send + Sync>>;

/// A scenario's files, and a cache of what has been made from them.
pub struct Library {
    files: Files,
    /// Each adds modules to a session that has no model yet.
    installers: Vec<Installer>,
    cache: Mutex<Cache>,
    warnings: Mutex<Vec<Diagnostic>>,
}

impl Library {
    /// A library that reads through `files`, and whose minds have more modules than the embodied ones.
    pub(crate) fn new(files: Files, installers: impl IntoIterator<Item = Installer>) -> Self {
        Self { files, installers: Vec::from_iter(installers), cache: Mutex::default(), warnings: Mutex::default() }
    }

    /// A session with every module that its minds have, and no model.
    pub(crate) fn blank_session(&self) -> Session {
        let mut session = mindfield_embodied::session();
        let installed = self.installers.iter().try_for_each(|install| install(&mut session));
        installed.expect("the modules fit a session without a model");
        session
    }

    /// The files.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// What `build` gives, built once for all trials. `key` must hold everything that the result depends on.
    pub fn cached<T: Send + Sync + 'static>(
        &self,
        key: &str,
        build: impl FnOnce() -> Result<T, Diagnostic>,
    ) -> Result<Arc<T>, Diagnostic> {
        let key = (TypeId::of::<T>(), key.to_owned());
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&key).and_then(|known| Arc::clone(known).downcast().ok()) {
            return Ok(known);
        }
        // The lock is not held meanwhile, since `build` may itself run trials.
        let built = Arc::new(build()?);
        if cache().len() < MAX_CACHED {
            cache().insert(key, built.clone());
        }
        Ok(built)
    }

    /// The mind that the rule files named by `rules` define together.
    pub fn mind(&self, rules: &[Node]) -> Result<Arc<Template>, Diagnostic> {
        Ok(self.mind_with(rules, &[])?.0)
    }

    /// The same under tables of parameters, of which later ones win, and those parameters that are still to be set.
    pub fn mind_with(&self, rules: &[Node], tables: &[&Node]) -> Result<(Arc<Template>, Facts), Diagnostic> {
        let spec = self.mind_spec(rules, tables)?;
        let mind = self.cached(&spec.key(), || {
            let mind = Template::load_through(self.blank_session(), &self.files, &spec.sources, &spec.early)?;
            mind.warnings().iter().for_each(|warning| self.warn(warning.clone()));
            Ok(mind)
        })?;
        Ok((mind, spec.late))
    }

    /// What [`Self::mind_with`] would load.
    pub(crate) fn mind_spec(&self, rules: &[Node], tables: &[&Node]) -> Result<MindSpec, Diagnostic> {
        let mut sources: Vec<Source> = rules.iter().map(|path| self.files.named_by(path)).collect::<Result<_, _>>()?;
        let mut listed = HashSet::new();
        sources.retain(|source| listed.insert(source.name().to_owned()));
        let mut given = IndexMap::new();
        for table in tables {
            given.extend(
                table.named_entries()?.iter().map(|(name, value)| (name.trim_start_matches(':').to_lowercase(), value)),
            );
        }
        let (mut early, mut late) = (Facts::default(), Facts::default());
        if !given.is_empty() {
            let blank =
                self.cached("", || Template::load_through(self.blank_session(), &self.files, &[], &Facts::default()))?;
            for (name, node) in given {
                let value = node.atom()?;
                blank.check_parameter(&name, &value, node)?;
                let list = if SET_AFTER_LOADING.contains(&name.as_str()) { &mut late } else { &mut early };
                list.0.push((name, value));
            }
        }
        Ok(MindSpec { sources, early, late })
    }

    /// Keeps a warning, once, however many agents and trials give it.
    pub(crate) fn warn(&self, warning: Diagnostic) {
        let mut known = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() < MAX_WARNINGS && !known.contains(&warning) {
            known.push(warning);
        }
    }

    /// What reading the scenario and loading its rule files has warned of so far.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        [self.files.substitutions(), self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()].concat()
    }
}

/// What a mind is made from: rule files, parameters that are set before they load, and those that are set after.
pub(crate) struct MindSpec {
    sources: Vec<Source>,
    early: Facts,
    late: Facts,
}

impl MindSpec {
    /// Text that is equal for two of these if one loaded mind serves both.
    pub fn key(&self) -> String {
        format!("{:?} {}", self.sources.iter().map(Source::name).collect::<Vec<_>>(), self.early)
    }
}
