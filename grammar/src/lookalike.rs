//! Characters that a word processor or a PDF puts in place of plain ones.

use crate::{Diagnostic, Kind, Source, Token};

const STRAIGHTEN: &str = "retype it: ACT-R reads only straight quotes";

/// What a character at the start of a token is, and what to do about it.
fn quote(character: char) -> Option<(&'static str, &'static str)> {
    match character {
        '“' | '”' | '„' => Some(("a curly double quote, and is read as `\"`", STRAIGHTEN)),
        '‘' | '’' => Some(("a curly quote, and is read as `'`", STRAIGHTEN)),
        _ => None,
    }
}

/// The same for a character anywhere in a name.
fn in_name(character: char) -> Option<(&'static str, &'static str)> {
    match character {
        '\u{2010}'..='\u{2015}' | '−' => {
            Some(("a dash, so it is read as part of a name", "for a hyphen or a minus sign, retype it as `-`"))
        }
        'ﬀ'..='ﬆ' => Some(("a ligature, which may not match the letters that it joins", "retype the letters")),
        '∗' => Some(("a mathematical asterisk, so it is read as part of a name", "retype it as `*`")),
        '\u{AD}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
            Some(("invisible, and is read as part of a name", "retype the name"))
        }
        _ => None,
    }
}

/// A warning about the first such character in a token.
pub(crate) fn warning(source: &Source, token: Token) -> Option<Diagnostic> {
    let (at, character, (what, help)) = token.text(source.text()).char_indices().find_map(|(at, character)| {
        let found = if token.kind == Kind::Atom { in_name(character) } else { quote(character).filter(|_| at == 0) };
        found.map(|found| (token.span.start as usize + at, character, found))
    })?;
    let message = format!("`{character}` (U+{:04X}) is {what}", u32::from(character));
    Some(Diagnostic::warning("read::lookalike", message).at(source, at..at + character.len_utf8(), "").with_help(help))
}

#[cfg(test)]
mod tests {
    use crate::{Source, read};

    #[test]
    fn a_lookalike_is_named_anywhere_in_a_name_and_not_in_a_string() {
        let said =
            |text| Vec::from_iter(read(&Source::new("f", text)).unwrap().warnings.iter().map(|it| it.one_line()));
        for (text, column, code) in [
            ("(add\u{2010}dm)", "f:1:5", "U+2010"),
            ("(deﬁne)", "f:1:4", "U+FB01"),
            ("(é\u{AD})", "f:1:3", "U+00AD"),
            ("(\u{200E}run)", "f:1:2", "U+200E"),
        ] {
            assert!(matches!(&said(text)[..], [only] if only.contains(column) && only.contains(code)), "{text}");
        }
        assert_eq!(said("(café \"ﬁve – “six”\" #\\–) ; –"), [""; 0]);
    }
}
