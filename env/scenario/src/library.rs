//! What all trials of a scenario share: its files, and the maps and minds that have been loaded from them.
//!
//! Invariant: what is cached depends only on its key, so a trial's result never depends on which trials ran first.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source};

use crate::{Atom, Facts, Files, Node, Template};

/// Past this many entries, things are built without being kept.
const MOST_CACHED: usize = 1024;
const MOST_WARNINGS: usize = 1000;
/// The parameters that are set on an agent's own copy of a mind, so that drawing them at random loads nothing.
const SET_AFTER_LOADING: [&str; 7] = ["ans", "egs", "ga", "imaginal-delay", "le", "lf", "rt"];

type Cache = HashMap<(TypeId, String), Arc<dyn Any + Send + Sync>>;

/// A scenario's files, and a cache of what has been made from them.
#[derive(Default)]
pub struct Library {
    files: Files,
    cache: Mutex<Cache>,
    warnings: Mutex<Vec<Diagnostic>>,
}

impl Library {
    /// A library that reads through `files`.
    pub fn new(files: Files) -> Self {
        Self { files, ..Self::default() }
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
        if cache().len() < MOST_CACHED {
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
        let recipe = self.recipe(rules, tables)?;
        let mind = self.cached(&recipe.key(), || {
            let mind = Template::load_through(&self.files, &recipe.sources, &recipe.early)?;
            mind.warnings().iter().for_each(|warning| self.warn(warning.clone()));
            Ok(mind)
        })?;
        Ok((mind, recipe.late))
    }

    /// What [`Self::mind_with`] would load.
    pub(crate) fn recipe(&self, rules: &[Node], tables: &[&Node]) -> Result<Recipe, Diagnostic> {
        let sources = rules.iter().map(|path| self.files.named_by(path)).collect::<Result<_, _>>()?;
        let mut given = IndexMap::new();
        for table in tables {
            given.extend(
                table.named_entries()?.iter().map(|(name, value)| (name.trim_start_matches(':').to_lowercase(), value)),
            );
        }
        let (mut early, mut late) = (Facts::default(), Facts::default());
        if !given.is_empty() {
            let blank = self.cached("", || Template::load(&[], &Facts::default()))?;
            for (name, node) in given {
                let value = Atom::read(node)?;
                blank.check_parameter(&name, &value, node)?;
                let list = if SET_AFTER_LOADING.contains(&name.as_str()) { &mut late } else { &mut early };
                list.0.push((name, value));
            }
        }
        Ok(Recipe { sources, early, late })
    }

    /// Keeps a warning, once, however many agents and trials give it.
    pub(crate) fn warn(&self, warning: Diagnostic) {
        let mut known = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() < MOST_WARNINGS && !known.contains(&warning) {
            known.push(warning);
        }
    }

    /// What reading the scenario and loading its rule files has warned of so far.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        [self.files.substitutions(), self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()].concat()
    }
}

/// What a mind is made from: rule files, parameters that are set before they load, and those that are set after.
pub(crate) struct Recipe {
    sources: Vec<Source>,
    early: Facts,
    late: Facts,
}

impl Recipe {
    /// Text that is equal for two recipes if one loaded mind serves both.
    pub fn key(&self) -> String {
        format!("{:?} {}", self.sources.iter().map(Source::name).collect::<Vec<_>>(), self.early)
    }
}
