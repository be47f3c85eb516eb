//! The words of a typed line, and how messages show them.

use mindfield_grammar::did_you_mean;

/// The words of a line, up to its comment.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split(';').next().unwrap_or_default();
    code.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty())
}

/// Help that offers the known name nearest to `word`, or else lists them all.
pub(super) fn choose_from(word: &str, known: &[&str]) -> String {
    did_you_mean(word, known, &format!("use one of: {}", known.join(", ")))
}

/// A character as a message shows it, with its code if it might be invisible or look like another.
pub(super) fn quoted(character: char) -> String {
    match character {
        '\t' => "a tab".into(),
        '!'..='~' => format!("`{character}`"),
        _ => format!("`{}` (U+{:04X})", character.escape_debug(), u32::from(character)),
    }
}
