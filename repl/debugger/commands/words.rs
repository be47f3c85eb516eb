//! Reading a command's words.

use mindfield_grammar::Diagnostic;
use mindfield_runtime::{Millis, Session, Value};

use crate::debugger::fault::{Result, usage_error};

const MAX_SECONDS: f64 = 1e9;

/// The words of a short command. Double quotes keep spaces in one, and a `;` begins a comment.
pub(super) fn split(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() && !rest.starts_with(';') {
        let quoted = rest.strip_prefix('"').and_then(|inner| inner.split_once('"'));
        let (word, after) = quoted.or_else(|| rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

pub(super) fn seconds(word: &str) -> Result<Millis> {
    let seconds = word.trim_end_matches('s').parse().ok().filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds));
    let help = "give seconds from 0 to a billion, such as `1.5`";
    seconds
        .map(|seconds: f64| (seconds * 1e3).round() as Millis)
        .ok_or_else(|| usage_error(format!("`{word}` is not a time"), help))
}

pub(super) fn count(words: &[&str]) -> Result<u64> {
    let parse = |word: &&str| {
        word.parse::<u32>()
            .map_err(|_| usage_error(format!("`{word}` is not a count"), "give a whole number, such as `3`"))
    };
    words.first().map_or(Ok(1), parse).map(u64::from)
}

/// Looks up each word as a name, with a fault for the first that `find` does not know.
pub(super) fn named<T>(
    session: &mut Session,
    words: &[&str],
    find: impl Fn(&Session, Value) -> Result<T>,
) -> Result<Vec<T>> {
    let names: Vec<_> = words.iter().map(|word| session.symbols.read(word)).collect();
    names.into_iter().map(|name| find(session, name.into()).map_err(|fault| unplaced(fault.into_error()))).collect()
}

fn unplaced(mut fault: Diagnostic) -> Diagnostic {
    (fault.source, fault.labels) = (None, Vec::new());
    fault
}
