//! The functions that are written in Rust, a table for each subject.

mod lists;
mod numbers;
mod output;
mod symbols;

use super::operator::Operator;

pub(super) const TABLES: &[&[Operator]] = &[lists::TABLE, numbers::TABLE, output::TABLE, symbols::TABLE];

/// Names that are known but not supported, with the way out.
pub(super) const UNSUPPORTED: &[(&str, &str)] = &[];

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
