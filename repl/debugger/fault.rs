//! How a command fails.

use mindfield_grammar::Diagnostic;

/// What a command comes to, or the fault that it met.
pub(super) type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// The name under which messages refer to what was typed.
pub(super) const INPUT: &str = "<input>";

/// A mistake in what was typed.
pub(super) fn usage_error(message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("repl::usage", message).with_help(help)
}
