//! Finding the name that a misspelling was meant to be.

/// A longer word gets no suggestion, since comparing two takes the product of their lengths.
const MAX_WORD_BYTES: usize = 200;
/// How many names are tried, so that a file of many names and many slips takes time in proportion.
const MAX_COMPARED: usize = 5000;

/// The known name closest in spelling to `word`, ignoring case, if any is close enough to be a slip.
pub fn nearest<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let word = (word.len() <= MAX_WORD_BYTES).then(|| word.to_lowercase())?;
    // Any one character is a single slip from any other.
    let allowed = match word.chars().count() {
        1 => 0,
        length => (length / 3).clamp(1, 4),
    };
    known
        .into_iter()
        .take(MAX_COMPARED)
        .filter(|name| name.as_ref().len().abs_diff(word.len()) <= 2 * allowed)
        .map(|name| (strsim::osa_distance(&word, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, name)| name)
}

/// Help text that offers the nearest known name, or else `otherwise`.
pub fn did_you_mean<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>, otherwise: &str) -> String {
    nearest(word, known).map_or_else(|| otherwise.to_owned(), |name| format!("did you mean `{}`?", name.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_matched_and_another_word_is_not() {
        assert_eq!(nearest("RETREIVAL", ["goal", "retrieval"]), Some("retrieval"));
        assert_eq!(nearest("banana", ["goal", "retrieval"]), None);
        assert_eq!([">", "T"].map(|word| nearest(word, ["t"])), [None, Some("t")]);
    }

    #[test]
    fn the_search_ends_however_many_or_long_the_names() {
        assert_eq!(nearest("gaol", std::iter::repeat("goal")), Some("goal"));
        assert_eq!(nearest(&"a".repeat(1_000_000), ["a".repeat(999_999)]), None);
    }
}
