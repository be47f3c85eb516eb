//! The edit that a finding suggests.

use mindfield_grammar::{Diagnostic, Span, nearest};

/// How far past a finding's place the word that it corrects may stand.
const MAX_WORDS_AHEAD: usize = 12;

/// One replacement in the file of a finding.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// What it does, in words.
    pub title: String,
    /// What it replaces.
    pub span: Span,
    /// What it writes there.
    pub text: String,
}

/// The fix for a finding, if that suggests a name or knows where a parenthesis is at fault.
pub fn fix(finding: &Diagnostic) -> Option<Fix> {
    let (text, first) = (finding.source.as_ref()?.text(), finding.labels.first()?.span);
    let fixed = |title: &str, span, text: &str| Some(Fix { title: title.to_owned(), span, text: text.to_owned() });
    match finding.code {
        "read::surplus" => return fixed("Delete this `)`", first, ""),
        "read::unopened" => return fixed("Add the missing `(`", Span { start: first.start, end: first.start }, "("),
        "read::unclosed" => {
            let end = finding.labels.last()?.span.end;
            return fixed("Add the missing `)`", Span { start: end, end }, ")");
        }
        _ => {}
    }
    let meant = crate::check::suggestion(finding)?;
    if finding.code == crate::lint::NAME_OR_STRING {
        return fixed(&format!("Write {meant}"), first, meant);
    }
    let rest = text.get(first.start as usize..)?;
    let words = rest.split(|it: char| it.is_whitespace() || "()[]{}\"',".contains(it)).filter(|word| !word.is_empty());
    let word = words.take(MAX_WORDS_AHEAD).find_map(|word| {
        // A suggestion may be for a buffer inside its marks, or a key inside its path.
        let inner = crate::outline::buffer_mark(word).map(|(_, buffer)| buffer).filter(|_| !meant.ends_with('>'));
        let mut parts = inner
            .into_iter()
            .chain(word.split('.').filter(|_| word.contains('.') && !meant.contains('.')))
            .chain([word]);
        parts.find(|part| !part.eq_ignore_ascii_case(meant) && nearest(part, [meant]).is_some())
    })?;
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    let is_upper = word.contains(char::is_uppercase)
        && !word.contains(char::is_lowercase)
        && !crate::check::is_scenario(finding.source.as_ref()?);
    fixed(
        &format!("Change to `{meant}`"),
        (start..start + word.len()).into(),
        &if is_upper { meant.to_uppercase() } else { meant.to_owned() },
    )
}
