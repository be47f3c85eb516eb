//! Whether Lisp goes on once nothing reads its output, as after `| head`.
//!
//! A task may print for an hour and only then write its results, and another may print without end. What its code
//! names tells them apart: one that can write a file runs to its end, and one that cannot is stopped at once.

use std::sync::{Mutex, PoisonError};

use mindfield_grammar::{Diagnostic, Kind, Source, string_contents};
use mindfield_study::Result;

/// The code of the halt that ends, as a success, a run that has nothing to write.
pub const NOTHING_TO_WRITE: &str = "cli::nothing_to_write";
/// The code of the fault that ends a run which only prints, although it may have files to write.
pub const CUT_SHORT: &str = "run::unread";

/// How much a run may print to nobody without reading a file or recording an event.
const MAX_IDLE_BYTES: usize = 16 << 20;

const WRITERS: [&str; 5] = [":io", "delete-file", "rename-file", "ensure-directories-exist", "save-history-data"];
/// Keywords that write a file unless one of [`NOT_FILES`] follows.
const DESTINATIONS: [&str; 3] = [":output", ":v", ":cmdt"];
const NOT_FILES: [&str; 6] = ["t", "nil", "'", "low", "medium", "high"];
const LOADERS: [&str; 5] = ["load", "load-act-r-model", "load-act-r-code", "compile-and-load", "require"];

/// What some code may do to files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    #[default]
    Nothing,
    /// It may load code that has not been read yet.
    Unknown,
    Writes,
}

/// A file's name without its folders and its type, in any of Lisp's spellings.
fn stem(name: &str) -> String {
    name.rsplit(['/', '\\', ';', ':']).next().unwrap_or(name).to_lowercase().trim_end_matches(".lisp").to_owned()
}

fn reach(code: &[Source]) -> Reach {
    let is_read = |name: &str| code.iter().any(|source| stem(source.name()) == stem(name));
    let of_source = |source: &Source| {
        // What cannot be read as Lisp is data.
        let tokens = mindfield_grammar::read(source).map(|syntax| syntax.tokens).unwrap_or_default();
        let is_among = |words: &[&str], word: &str| words.iter().any(|it| it.eq_ignore_ascii_case(word));
        let pairs = tokens.windows(2).map(|pair| match [pair[0], pair[1]].map(|token| token.text(source.text())) {
            [word, _] if is_among(&WRITERS, word) => Reach::Writes,
            [word, next] if is_among(&DESTINATIONS, word) && !is_among(&NOT_FILES, next) => Reach::Writes,
            [_, name] if pair[1].kind == Kind::String && is_read(&string_contents(name)) => Reach::Nothing,
            [word, _] if is_among(&LOADERS, word) => Reach::Unknown,
            _ => Reach::Nothing,
        });
        pairs.max()
    };
    code.iter().filter_map(of_source).max().unwrap_or_default()
}

#[derive(Default)]
struct Progress {
    reach: Reach,
    sources: usize,
    events: Option<u64>,
    idle_bytes: usize,
}

/// Follows a run whose output is being discarded.
#[derive(Default)]
pub struct ClosedPipe(Mutex<Progress>);

impl ClosedPipe {
    /// Notes discarded output, and fails if the run should stop. `code` is all that it has been given or has read so
    /// far, and `events` counts those that have been recorded, if the command has files of its own to write.
    pub fn discard(&self, bytes: usize, code: &[Source], events: Option<u64>) -> Result {
        let mut progress = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if progress.sources != code.len() && progress.reach != Reach::Writes {
            *progress = Progress { reach: reach(code), sources: code.len(), events, idle_bytes: 0 };
        }
        progress.idle_bytes = if progress.events == events { progress.idle_bytes + bytes } else { 0 };
        progress.events = events;
        match progress.reach {
            Reach::Nothing if events.is_none() => Err(Diagnostic::error(NOTHING_TO_WRITE, "nothing reads the output")),
            Reach::Nothing | Reach::Unknown if progress.idle_bytes > MAX_IDLE_BYTES => {
                Err(Diagnostic::error(CUT_SHORT, "stopped, since it goes on printing and nothing reads the output")
                    .with_help("no file has been written; to let it finish, send the output to a file or to /dev/null"))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_reaches_as_far_as_the_operations_that_it_names() {
        for (text, expected) in [
            ("(sgp :v t) (schedule-event 1 'f :output nil) ; (delete-file x)", Reach::Nothing),
            ("(with-open-file (in \"stimuli\") (print \":output\"))", Reach::Nothing),
            ("(load-act-r-model \"ACT-R:tutorial;Model.lisp\")", Reach::Nothing),
            ("(load \"other\")", Reach::Unknown),
            ("(mapc #'load *files*)", Reach::Unknown),
            ("(OPEN name :DIRECTION :OUTPUT)", Reach::Writes),
            ("(sgp :v \"model\")", Reach::Writes),
            ("(correlation a b :output log)", Reach::Writes),
        ] {
            assert_eq!(reach(&[Source::new("task", text), Source::new("unit/model.lisp", "")]), expected, "{text}");
        }
    }
}
