//! A worker's side of a [`Batch`](crate::Batch).

use serde::{Deserialize, Serialize};

use crate::batch::Job;
use crate::{Cancellation, CompareSpec, Result, SweepSpec, compare, sweep};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spec {
    Sweep(SweepSpec),
    Compare(CompareSpec),
}

/// Does a job's runs one after another, and gives the reply for [`Batch::accept`](crate::Batch::accept).
pub fn work(job: &str, cancellation: Cancellation) -> Result<String> {
    let job = Job::read(job)?;
    let sources = job.sources();
    match job.spec {
        Spec::Sweep(spec) => sweep::work(spec, sources, &job.numbers, cancellation),
        Spec::Compare(spec) => compare::work(&spec, sources, &job.numbers, cancellation),
    }
}
