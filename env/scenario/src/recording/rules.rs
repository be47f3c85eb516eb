//! The text of productions, for showing beside their firings.

use indexmap::IndexMap;
use mindfield_grammar::{Kind, Source, Token};

/// Each production in the files, as its file, its name and its text.
pub(crate) fn productions<'a>(sources: impl Iterator<Item = &'a Source>) -> Vec<(String, String, String)> {
    let files: IndexMap<_, _> = sources.map(|source| (source.name(), source)).collect();
    let mut found = Vec::new();
    for (file, source) in files {
        let (text, tokens) = (source.text(), mindfield_grammar::read(source).unwrap_or_default().tokens);
        let mut opened = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            match token.kind {
                Kind::Open => opened.push(index),
                Kind::Close => found.extend(
                    opened
                        .pop()
                        .and_then(|start| production(text, &tokens[start..=index]))
                        .map(|(name, form)| (file.to_owned(), name, form)),
                ),
                _ => {}
            }
        }
    }
    found
}

/// The name and the text of a form, if it is a production. Its lines lose the indentation that its first one has.
fn production(text: &str, form: &[Token]) -> Option<(String, String)> {
    let [open, head, name, .., close] = form else { return None };
    ["p", "p*"].iter().find(|word| head.text(text).eq_ignore_ascii_case(word))?;
    let (start, end) = (open.span.start as usize, close.span.end as usize);
    let indent = &text[text[..start].trim_end_matches([' ', '\t']).len()..start];
    let lines: Vec<_> = text[start..end].lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
    Some((name.text(text).trim_matches('|').to_lowercase(), lines.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn productions_are_found_once_whatever_their_strings_and_comments_hold() {
        let source = Source::new("a", "(define-model m ; (p no ==>)\n  (P Go \"(\"\n   ==>) (q r s))");
        assert_eq!(productions([&source; 2].into_iter()), [("a".into(), "go".into(), "(P Go \"(\"\n ==>)".into())]);
    }
}
