//! What a search minimises.

use mindfield_grammar::Diagnostic;

use crate::{Point, Results};

/// The runs of one candidate.
pub struct Sample {
    /// For each of the objective's settings, the results of the runs that did not fail.
    pub results: Vec<Vec<Results>>,
    /// How many runs failed.
    pub failed: usize,
    /// Why the first of those did.
    pub first_fault: Option<Diagnostic>,
}

impl Sample {
    /// How many runs there were.
    pub fn runs(&self) -> usize {
        self.failed + self.results.iter().map(Vec::len).sum::<usize>()
    }
}

/// A measure of how bad a candidate is, given its runs.
pub trait Objective: Sync {
    /// The further keys and values that each candidate is run under. There is at least one set, which may be empty.
    fn settings(&self) -> &[Point];

    /// The number to minimise, which is 0 or more. Failed runs should count against it.
    fn cost(&self, sample: &Sample) -> f64;

    /// The numbers that the cost is made of, if the runs gave them. A key that changes none has no effect.
    fn predictions(&self, sample: &Sample) -> Vec<Option<f64>> {
        vec![Some(self.cost(sample))]
    }
}
