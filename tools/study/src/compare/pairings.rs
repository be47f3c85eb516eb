//! Conditions that cross two lists, such as every attacker against every defender, as a table.

use indexmap::{IndexMap, IndexSet};

use super::comparison::Comparison;
use crate::Estimate;

/// One metric, for each value of the key that was varied last and each combination of everything else.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairings {
    /// What differs between the rows.
    pub down: String,
    /// The key that differs between the columns.
    pub across: String,
    /// The rows' names.
    pub rows: Vec<String>,
    /// The columns' names.
    pub columns: Vec<String>,
    /// For each row, an estimate in each column.
    pub cells: Vec<Vec<Estimate>>,
}

impl Pairings {
    /// The table, if it has several rows and several columns.
    pub fn of(comparison: &Comparison, metric: &str) -> Option<Self> {
        let all = &comparison.conditions;
        let ((across, _), others) = all.first()?.levels.split_last()?;
        let differs = |at: &usize| all.iter().any(|condition| condition.levels[*at].1 != others[*at].1);
        let down: Vec<_> = (0..others.len()).filter(differs).collect();
        let columns: IndexSet<_> = all.iter().map(|condition| &condition.levels[others.len()].1).collect();
        let mut rows = IndexMap::new();
        for condition in all {
            let name: Vec<_> = down.iter().map(|at| condition.levels[*at].1.as_str()).collect();
            let row = rows.entry(name.join(", ")).or_insert_with(|| vec![Estimate::default(); columns.len()]);
            let column = columns.get_index_of(&condition.levels[others.len()].1)?;
            row[column] = condition.metrics.get(metric).copied().unwrap_or_default();
        }
        (rows.len() > 1 && columns.len() > 1).then(|| Self {
            down: down.iter().map(|at| others[*at].0.as_str()).collect::<Vec<_>>().join(", "),
            across: across.clone(),
            rows: rows.keys().cloned().collect(),
            columns: columns.into_iter().cloned().collect(),
            cells: rows.into_values().collect(),
        })
    }
}
