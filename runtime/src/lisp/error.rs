//! Why an evaluation or a run ended early.

use mindfield_grammar::Diagnostic;

use crate::lisp::Unwind;

/// The result of anything that may run a model's code.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why an evaluation or a run ended early.
#[derive(Clone, Debug)]
pub enum Error {
    /// Something went wrong. Lisp code may handle it; the evaluator adds the place if it has none.
    Fault(Diagnostic),
    /// The user or a limit stopped the work. Lisp code cannot handle it.
    Halt(Diagnostic),
    /// Lisp code is leaving through `return-from`, `throw`, `go` or a signalled condition.
    Unwind(Box<Unwind>),
}

impl Error {
    /// A fault with its cause and its way out.
    pub fn new(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Fault(Diagnostic::error(code, message).with_help(help))
    }
}

impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        match error {
            Error::Fault(fault) | Error::Halt(fault) => fault,
            Error::Unwind(unwind) => unwind.into_diagnostic(),
        }
    }
}
