//! Numbered runs that can be shared among threads and machines, and the text in which they travel.

use mindfield_grammar::{Diagnostic, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;

const RELEASE: &str = env!("CARGO_PKG_VERSION");
const SAME_RELEASE: &str = "install the same version of mindfield on every machine";

/// Is told of each run as it ends.
pub trait Progress: Sync {
    /// Counts one more as done.
    fn advance(&self) {}
}

/// Progress that nobody follows.
impl Progress for () {}

/// Numbered runs that can be done here or elsewhere, in any order, with the same result.
pub trait Batch: Send + Sync {
    /// The runs that are still to be done.
    fn pending(&self) -> Vec<usize>;

    /// Does some runs here, on the current rayon pool.
    fn run(&self, numbers: &[usize], progress: &dyn Progress) -> Result;

    /// A job for [`work`](crate::work) to do some runs. It carries every file that has been read so far.
    fn job(&self, numbers: &[usize]) -> String;

    /// Takes what [`work`](crate::work) gave. A run that needed a file which its job lacked is done again here.
    fn accept(&self, reply: &str, progress: &dyn Progress) -> Result;
}

/// Does `work` on that many threads, or else on one for each core.
pub fn on_threads<T: Send>(threads: Option<u16>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    let pool = pool.map_err(|cause| {
        Diagnostic::error("run::threads", format!("cannot start threads: {cause}"))
            .with_help("ask for fewer with --threads")
    })?;
    pool.install(work)
}

/// Some runs, with all that another machine needs to do them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job<Spec> {
    release: String,
    pub spec: Spec,
    /// Each file's name and text.
    sources: Vec<(String, String)>,
    pub numbers: Vec<usize>,
}

impl<Spec: Serialize + DeserializeOwned> Job<Spec> {
    pub fn text(spec: Spec, sources: &[Source], numbers: &[usize]) -> String {
        let sources = sources.iter().map(|source| (source.name().to_owned(), source.text().to_owned())).collect();
        serde_json::json!(Self { release: RELEASE.to_owned(), spec, sources, numbers: numbers.to_vec() }).to_string()
    }

    pub fn read(text: &str) -> Result<Self> {
        let job: Self = read_json(text)?;
        if job.release != RELEASE {
            let message = format!("a job from mindfield {} came to a worker with {RELEASE}", job.release);
            return Err(Diagnostic::error("job::release", message).with_help(SAME_RELEASE));
        }
        Ok(job)
    }

    pub fn sources(&self) -> Vec<Source> {
        self.sources.iter().map(|(name, text)| Source::new(name, text)).collect()
    }
}

/// Reads a job or its reply.
pub(crate) fn read_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        Diagnostic::error("job::unreadable", format!("a job or its reply is unreadable: {cause}"))
            .with_help(SAME_RELEASE)
    })
}
