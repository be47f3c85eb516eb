//! The functions that are written in Rust, a table for each subject.

mod arrays;
mod classes;
mod files;
mod lists;
mod machine;
mod numbers;
mod output;
mod random;
mod searching;
mod sequences;
mod sorting;
mod strings;
mod symbols;
mod system;
mod tables;
mod types;

pub(super) use self::symbols::EQL;
pub(super) use self::types::built_in_precedence;
use super::operator::Operator;

pub(super) const TABLES: &[&[Operator]] = &[
    arrays::TABLE,
    classes::TABLE,
    files::TABLE,
    lists::TABLE,
    machine::TABLE,
    numbers::TABLE,
    output::TABLE,
    searching::TABLE,
    sequences::TABLE,
    sorting::TABLE,
    strings::TABLE,
    symbols::TABLE,
    random::TABLE,
    system::TABLE,
    tables::TABLE,
    types::TABLE,
];

/// The symbols that these tables refer to.
pub(super) const SYMBOLS: [&[&str]; 2] = [keys::SYMBOLS, types::SYMBOLS];

mod keys {
    crate::lisp::symbols! {
        KEY = ":KEY", TEST = ":TEST", TEST_NOT = ":TEST-NOT", FROM_END = ":FROM-END", COUNT = ":COUNT", START = ":START",
        END = ":END", START1 = ":START1", END1 = ":END1", START2 = ":START2", END2 = ":END2", RADIX = ":RADIX",
        INITIAL_VALUE = ":INITIAL-VALUE", INITIAL_ELEMENT = ":INITIAL-ELEMENT", INITIAL_CONTENTS = ":INITIAL-CONTENTS",
        ELEMENT_TYPE = ":ELEMENT-TYPE", FILL_POINTER = ":FILL-POINTER", JUNK_ALLOWED = ":JUNK-ALLOWED",
    }
}

/// Names that are known but not supported, with the way out.
pub(super) const UNSUPPORTED: &[(&str, &str)] = &[
    (
        "run-program launch-program shell make-thread process-run-function socket-connect socket-listen make-socket",
        "a model file has no processes, threads or network: drive the model from Python for such work",
    ),
    (
        "quickload load-system defsystem operate oos",
        "Lisp libraries cannot be installed: `load` the source files that you need",
    ),
    ("do-symbols do-all-symbols do-external-symbols with-package-iterator", "there is one package: use `apropos-list`"),
    ("set-pprint-dispatch pprint-dispatch copy-pprint-dispatch", "define a `print-object` method"),
    ("make-two-way-stream make-echo-stream", "read from one stream and write to another"),
    ("read-byte write-byte", "files are read and written as text"),
    ("define-setf-expander", "use `defsetf`, or `(defun (setf name) ...)`"),
    ("define-method-combination", "use a built-in one, such as `+` or `append`, or call the methods in turn"),
    ("y-or-n-p yes-or-no-p inspect", "a file cannot stop to ask: use `mindfield repl` to step through a run"),
];

/// A character in upper case, if that is one character.
#[inline]
pub(super) fn upcase(character: char) -> char {
    if character.is_ascii() {
        character.to_ascii_uppercase()
    } else {
        only(character.to_uppercase()).unwrap_or(character)
    }
}

/// A character in lower case, if that is one character.
pub(super) fn downcase(character: char) -> char {
    only(character.to_lowercase()).unwrap_or(character)
}

fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.len() == 0)
}

/// Text with the first character of each word in upper case, and the others in lower.
pub(super) fn capitalize(text: &str) -> String {
    let mut in_word = false;
    text.chars()
        .map(|c| if std::mem::replace(&mut in_word, c.is_alphanumeric()) { downcase(c) } else { upcase(c) })
        .collect()
}
