//! What the program around a session may choose.

use crate::lisp::FileAccess;

/// Choices of the program around a session.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether a run that asks for real time waits for it.
    pub real_time: bool,
    /// Whether warnings are given even where the model turns them off.
    pub all_warnings: bool,
    /// The seed of the first model that sets none. Later ones count up from it.
    pub default_seed: u64,
    /// What Lisp may do to files.
    pub file_access: FileAccess,
    /// Whether a fault in one form of a file or a model is reported like a warning, and the next form evaluated.
    pub keeps_going: bool,
    /// Whether Lisp is stopped once it has computed or printed for very long without the clock moving. It suits a mind
    /// that shares its time with others, and has nobody to interrupt it.
    pub stops_stalls: bool,
    /// Whether `goal-focus` takes a chunk's description under threaded cognition, so that rule files stack as they are.
    /// ACT-R's extra takes only a name.
    pub describes_threads: bool,
}
