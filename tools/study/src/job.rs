//! A worker's side of a [`Batch`](crate::Batch).

use serde::{Deserialize, Serialize};

use crate::batch::Job;
use crate::{Cancellation, CompareSpec, Result, SweepSpec, Task, compare, sweep};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spec {
    Sweep(Box<SweepSpec>),
    Compare(Box<CompareSpec>),
}

/// Does a job's runs one after another, and gives the reply for [`Batch::accept`](crate::Batch::accept).
/// A sweep's `task` does not travel in its job.
pub fn work(job: &str, task: Option<Task>, cancellation: Cancellation) -> Result<String> {
    let job = Job::read(job)?;
    let sources = job.sources();
    match job.spec {
        Spec::Sweep(mut spec) => {
            spec.run.task = task;
            sweep::work(*spec, sources, &job.numbers, cancellation)
        }
        Spec::Compare(spec) => compare::work(&spec, sources, &job.numbers, cancellation),
    }
}
