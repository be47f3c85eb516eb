//! The few runs before a search that show what a model's results are.

use std::cell::RefCell;

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::Diagnostic;

use super::data::{Model, Setting, list_of};
use super::spec::Bounds;
use crate::{CONDITION, Cell, Runner};

/// Where in the ranges the runs are made. The first three always are, and the others until one has not failed.
const SHARES: [f64; 10] = [0.5, 0.2, 0.8, 0.0, 1.0, 0.35, 0.65, 0.1, 0.9, 0.5];
const MIN_RUNS: usize = 3;

/// Learns a model's results by running it.
pub struct TrialRuns<'a> {
    pub runner: &'a Runner,
    pub bounds: &'a [Bounds],
    pub seed: u64,
    /// The results, or their lists, that have been a number.
    pub numeric: RefCell<IndexSet<String>>,
    /// The different values of each result.
    pub values: RefCell<IndexMap<String, IndexSet<String>>>,
}

impl Model for TrialRuns<'_> {
    fn key(&self, heading: &str, value: &str) -> Result<Option<String>, Diagnostic> {
        let is_key = match self.runner.scenario() {
            None => heading.starts_with([':', '*']),
            Some(_) if heading.eq_ignore_ascii_case(CONDITION) => return Ok(Some(CONDITION.to_owned())),
            // Metrics have dots in their names too.
            Some(_) if heading.contains([':', '.']) => {
                self.runner.check(&[(heading.to_owned(), value.to_owned())])?;
                true
            }
            Some(_) => false,
        };
        Ok(is_key.then(|| self.runner.key(heading)))
    }

    fn is_fitted(&self, key: &str) -> bool {
        self.bounds.iter().any(|bounds| bounds.key == key)
    }

    fn constant(&self, result: &str) -> Option<String> {
        self.values.borrow().get(result).filter(|values| values.len() == 1).map(|values| values[0].clone())
    }

    fn results(&self, setting: &Setting) -> Result<Vec<String>, Diagnostic> {
        setting.iter().try_for_each(|(key, value)| self.runner.check_value(key, value))?;
        let (mut runs, mut first_fault) = (Vec::new(), None);
        for (run, share) in SHARES.into_iter().enumerate() {
            if run >= MIN_RUNS && !runs.is_empty() {
                break;
            }
            let point: Setting = self.bounds.iter().map(|bounds| bounds.at(share)).chain(setting.clone()).collect();
            match self.runner.run(&point, self.seed, run) {
                Ok(results) => runs.push(results),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        }
        if let Some(fault) = first_fault.filter(|_| runs.is_empty()) {
            return Err(fault);
        }
        for (name, cell) in runs.iter().flatten() {
            self.values.borrow_mut().entry(name.clone()).or_default().insert(cell.to_string());
        }
        let numbers = runs.iter().flatten().filter(|(_, cell)| cell.number().is_some());
        self.numeric.borrow_mut().extend(numbers.map(|(name, _)| list_of(name).to_owned()));
        let mut names: IndexSet<&str> = runs.iter().flatten().map(|(name, _)| name.as_str()).collect();
        // An empty list is `nil`, which is no result of its own.
        let lists: IndexSet<_> =
            names.iter().filter(|name| list_of(name) != **name).map(|name| list_of(name)).collect();
        let has_value =
            |name: &str| runs.iter().any(|results| results.get(name).is_some_and(|cell| *cell != Cell::Nil));
        names.retain(|name| !lists.contains(name) || has_value(name));
        Ok(names.into_iter().map(str::to_owned).collect())
    }
}
