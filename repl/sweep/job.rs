//! Jobs: some runs of a sweep or a comparison, as text that carries all that another machine needs to do them.

use mindfield_grammar::{Diagnostic, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Design, Request, Sweep, Trials};
use crate::output::Outcome;
use crate::workers::{Brake, Progress};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Numbered runs that can be done here or elsewhere, in any order, with the same result.
pub trait Batch: Send + Sync {
    /// The runs that are still to be done.
    fn pending(&self) -> Vec<usize>;

    /// Does some runs here, on the current rayon pool.
    fn run(&self, numbers: &[usize], progress: &Progress) -> Outcome;

    /// A job for [`work`] to do some runs. It carries every file that has been read so far.
    fn job(&self, numbers: &[usize]) -> String;

    /// Takes what [`work`] gave. A run that needed a file which its job lacked is done again here.
    fn accept(&self, reply: &str, progress: &Progress) -> Outcome;
}

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Sweep(Design),
    Compare(Request),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    release: String,
    task: Task,
    /// Each file's name and text.
    sources: Vec<(String, String)>,
    numbers: Vec<usize>,
}

impl Job {
    pub fn text(mut task: Task, sources: &[Source], numbers: &[usize]) -> String {
        if let Task::Sweep(design) = &mut task {
            design.csv = None;
        }
        let sources = sources.iter().map(|source| (source.name().to_owned(), source.text().to_owned())).collect();
        serde_json::json!(Self { release: RELEASE.to_owned(), task, sources, numbers: numbers.to_vec() }).to_string()
    }
}

const SAME_RELEASE: &str = "install the same version of mindfield on every machine";

pub(super) fn read<T: DeserializeOwned>(text: &str) -> Outcome<T> {
    serde_json::from_str(text).map_err(|cause| {
        Diagnostic::error("job::unreadable", format!("a job or its reply is unreadable: {cause}"))
            .with_help(SAME_RELEASE)
    })
}

/// Does a job's runs one after another, and gives the reply for [`Batch::accept`].
pub fn work(job: &str, brake: Brake) -> Outcome<String> {
    let job: Job = read(job)?;
    if job.release != RELEASE {
        let message = format!("a job from mindfield {} came to a worker with {RELEASE}", job.release);
        return Err(Diagnostic::error("job::release", message).with_help(SAME_RELEASE));
    }
    let sources = job.sources.iter().map(|(name, text)| Source::new(name, text)).collect();
    let reply = match job.task {
        Task::Sweep(design) => serde_json::json!(Sweep::holding(design, sources, brake)?.reply(&job.numbers)?),
        Task::Compare(request) => serde_json::json!(Trials::holding(request, sources, brake)?.reply(&job.numbers)),
    };
    Ok(reply.to_string())
}
