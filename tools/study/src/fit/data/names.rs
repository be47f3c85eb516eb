//! What a heading or a label says: which results it names, and what its column is usually for.

/// The name of a result that the form gave none.
pub const UNNAMED: &str = "value";

/// A name in the one spelling that `Mean RT`, `mean_rt` and `:mean-rt` share. Numbers stay apart.
pub fn key(name: &str) -> String {
    words(name).iter().fold(String::new(), |key, word| {
        let parts_numbers = key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        key + if parts_numbers { "_" } else { "" } + word
    })
}

/// The words of a name in lower case: `meanRT_2` has `mean`, `rt` and `2`.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let go_together = |a: &char, b: &char| {
        a.is_alphanumeric()
            && b.is_alphanumeric()
            && a.is_numeric() == b.is_numeric()
            && !(a.is_lowercase() && b.is_uppercase())
    };
    let runs = letters.chunk_by(go_together).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| String::from_iter(run).to_lowercase()).collect()
}

/// The list that a result is an item of, such as `latency` for `latency_3`, or else its own name.
pub fn list_of(mut name: &str) -> &str {
    while let Some((list, _)) = name.rsplit_once('_').filter(|(_, place)| place.parse::<usize>().is_ok()) {
        name = list;
    }
    name
}

/// Whether a heading is a result's name with only such additions as in `mean_rt`, `RT (s)` or `key_resp.rt`.
pub fn is_variant_of(heading: &str, result: &str) -> bool {
    const HARMLESS: [&str; 9] = ["mean", "avg", "average", "s", "sec", "secs", "seconds", "prop", "proportion"];
    let is_it = |name: &str| {
        let kept: Vec<_> = words(name).into_iter().filter(|word| !HARMLESS.contains(&word.as_str())).collect();
        !kept.is_empty() && key(&kept.join(" ")) == key(result)
    };
    let attribute = heading.rsplit_once('.').map(|(_, attribute)| attribute);
    Role::of(heading) != Role::Remark && (is_it(heading) || attribute.is_some_and(|it| key(it) == key(result)))
}

/// Whether a result's name is among the words of a heading.
pub fn mentions(heading: &str, result: &str) -> bool {
    let result = words(result);
    !result.is_empty() && words(heading).windows(result.len()).any(|run| run == result)
}

/// Whether a name is that of something measured, which labels nothing even where it never changes.
pub fn is_measure(name: &str) -> bool {
    matches!(Role::of(name), Role::Response | Role::Remark)
        || words(name).iter().any(|word| ["rt", "latency", "error", "errors", "score"].contains(&word.as_str()))
}

/// Whether a heading or a label says who gave the data, as `worker`, `Student ID`, `name` and `P01` do.
pub fn is_person(name: &str) -> bool {
    const WHO: &str = "subject subj sub participant pid ppt pp person people who worker turker mturk prolific \
        respondent user student pupil child patient volunteer player observer listener rater individual animal rat \
        id name firstname lastname surname nickname username initials";
    const BESIDE: [&str; 9] = ["id", "name", "number", "num", "no", "nr", "code", "first", "last"];
    let (numbers, words): (Vec<_>, Vec<_>) = words(name).into_iter().partition(|it| it.starts_with(char::is_numeric));
    let is_who = |word: &String| {
        let word = word.strip_suffix("id").filter(|it| it.len() > 2).unwrap_or(word);
        WHO.split(' ').any(|it| it == word || word.strip_suffix('s') == Some(it))
    };
    let is_code =
        |word: &String| name.starts_with(word.as_str()) && !numbers.is_empty() && ["p", "s"].contains(&&**word);
    words.iter().any(|word| is_who(word) || is_code(word))
        && words.iter().all(|word| is_who(word) || is_code(word) || BESIDE.contains(&word.as_str()))
}

/// What a column with some heading is usually for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Anything else: a factor of the design, or a measure.
    Plain,
    /// A counter or a grouping, which labels the items only where nothing else could.
    Grouping,
    /// Who gave the data.
    Participant,
    /// What was answered, and whether rightly.
    Response,
    /// The spread of a mean, or a note of how the data were made.
    Remark,
}

impl Role {
    pub fn of(heading: &str) -> Self {
        let (words, key) = (words(heading), key(heading));
        let has = |known: &str| known.split(' ').any(|word| words.iter().any(|it| it == word));
        let is = |known: &str| known.split(' ').any(|word| word == key);
        if has("se sd sem std stdev stderr variance ci") || is("seed sweep error date framerate note notes comment") {
            Self::Remark
        } else if has("subject subj participant") || is_person(heading) && !heading.contains(char::is_numeric) {
            Self::Participant
        } else if has("keys corr correct acc accuracy response resp") {
            Self::Response
        } else if has("trial trials block run session group age sex gender unnamed")
            || is(" n count index row order rep")
        {
            Self::Grouping
        } else {
            Self::Plain
        }
    }
}

/// A result, and the part of its name that headings and labels have not yet accounted for.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    pub name: &'a str,
    pub rest: &'a str,
}

impl<'a> Candidate<'a> {
    pub fn all(results: impl IntoIterator<Item = &'a String>) -> Vec<Self> {
        results.into_iter().map(|name| Self { name, rest: name }).collect()
    }

    /// What is left of the name once `word` is taken from its start or its end.
    fn without(self, word: &str) -> Option<Self> {
        if word == key(self.rest) || word == key(self.name) {
            return Some(Self { rest: "", ..self });
        }
        self.rest.match_indices('_').find_map(|(at, _)| {
            let (start, end) = (&self.rest[..at], &self.rest[at + 1..]);
            let rest = if word == key(start) { Some(end) } else { Some(start).filter(|_| word == key(end)) };
            Some(Self { rest: rest?, ..self })
        })
    }
}

/// The results that a heading or a label names: the one of that name, or those whose names start or end with it.
pub fn named<'a>(candidates: &[Candidate<'a>], name: &str) -> Vec<Candidate<'a>> {
    let word = key(name);
    if !word.contains(char::is_alphabetic) {
        return Vec::new();
    }
    let mut found: Vec<_> = candidates.iter().filter_map(|candidate| candidate.without(&word)).collect();
    let closer: [&dyn Fn(&Candidate) -> bool; 3] =
        [&|it| it.name.eq_ignore_ascii_case(name), &|it| it.rest.is_empty(), &|it| is_place(it.rest)];
    if let Some(is_close) = closer.into_iter().find(|is_close| found.iter().any(is_close)) {
        found.retain(is_close);
    }
    found
}

fn is_place(rest: &str) -> bool {
    rest.split('_').all(|place| place.parse::<usize>().is_ok())
}

/// Whether results are told apart only by their places in a list, or there is just the one that was named.
pub fn is_list(candidates: &[Candidate]) -> bool {
    match candidates {
        [only] if only.rest.is_empty() => true,
        all => !all.is_empty() && all.iter().all(|candidate| is_place(candidate.rest)),
    }
}

/// The first few of some names, for a message.
pub fn some<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MAX_SHOWN: usize = 12;
    let mut shown: Vec<_> = names.into_iter().take(MAX_SHOWN + 1).map(|name| name.as_ref().to_owned()).collect();
    if let Some(last) = shown.get_mut(MAX_SHOWN) {
        *last = "...".to_owned();
    }
    shown.join(", ")
}

/// An option's value as it would be typed in a shell.
pub fn typed(value: &str) -> String {
    let is_plain = value.chars().all(|it| it.is_alphanumeric() || "=,._-/:+".contains(it));
    if is_plain { value.to_owned() } else { format!("'{}'", value.replace('\'', r"'\''")) }
}
