//! A scenario file as a tree of values.
//!
//! Invariant: every value knows the text that it came from, so a fault found after any number of overrides
//! and random draws still points at the right line. Numbers are finite and at most [`LARGEST`] in size.

use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source, Span, did_you_mean, nearest};
use toml::de::{DeTable, DeValue};

/// The newest version of the scenario format.
pub const FORMAT_VERSION: usize = 2;
/// No number in a scenario is larger than this.
const LARGEST: f64 = 1e12;
/// The most bytes in a scenario file, and the most keys in one of its tables.
const MAX_BYTES: usize = 2 << 20;
const MAX_KEYS: usize = 10_000;

/// What a [`Node`] holds.
#[derive(Clone, Debug)]
pub enum Item {
    /// `true` or `false`.
    Flag(bool),
    /// A whole number.
    Integer(i64),
    /// A number with a fraction.
    Number(f64),
    /// A string.
    Text(String),
    /// An array.
    List(Vec<Node>),
    /// A table, in the order written.
    Table(IndexMap<String, Node>),
}

/// The text that values were read from.
#[derive(Debug)]
struct Origin {
    source: Source,
    /// The version of the format that its values follow.
    version: usize,
    /// For a change on the command line, the name of the scenario file that it changes.
    changed_file: Option<String>,
}

/// A value in a scenario file, with its place.
#[derive(Clone, Debug)]
pub struct Node {
    /// The value.
    pub item: Item,
    origin: Arc<Origin>,
    span: Span,
    key_span: Span,
}

impl Node {
    /// Reads TOML text.
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        Self::read_change(source, None)
    }

    /// Reads TOML text that changes the scenario whose root is `changed`.
    pub(super) fn read_change(source: &Source, changed: Option<&Self>) -> Result<Self, Diagnostic> {
        if source.text().len() > MAX_BYTES {
            let message = format!("`{}` is larger than {} MiB", source.name(), MAX_BYTES >> 20);
            return Err(Diagnostic::error("scenario::too_large", message)
                .with_help("keep a large map in a file of its own, and give many alike agents or places a `count`"));
        }
        let table = DeTable::parse(source.text()).map_err(|fault| {
            let span = fault.span().unwrap_or_default();
            let line = source.line_span(source.line_and_column(span.start as u32).0);
            let line = &source.text()[line.start as usize..line.end as usize];
            let help = match line.chars().find(|c| "“”‘’\u{a0}\u{2212}–".contains(*c)) {
                Some(c) => format!("this line holds `{c}` (U+{:04X}): retype it as plain text", c as u32),
                None if line.starts_with("```") => "this line is a Markdown fence: delete it".to_owned(),
                None if line.contains('\\') => {
                    "in double quotes `\\` starts an escape: write paths with `/`".to_owned()
                }
                None => "scenario files are TOML: check the quotes, commas and brackets here".to_owned(),
            };
            Diagnostic::error("scenario::syntax", fault.message()).at(source, span, "").with_help(help)
        })?;
        let written = || table.get_ref().get("version").map(|version| &source.text()[version.span()]);
        let version = changed.map(Self::version).or_else(|| Some(written()?.parse::<f64>().ok()? as usize));
        let origin = Arc::new(Origin {
            source: source.clone(),
            version: version.unwrap_or(FORMAT_VERSION),
            changed_file: changed.map(|root| root.source().name().to_owned()),
        });
        Self::convert(&origin, &DeValue::Table(table.into_inner()), Span::default(), Span::default())
    }

    fn convert(origin: &Arc<Origin>, value: &DeValue, span: Span, key_span: Span) -> Result<Self, Diagnostic> {
        let mut node = Self { item: Item::Flag(false), origin: Arc::clone(origin), span, key_span };
        let absurd = || node.fault("this is not a usable number", "give a finite number between -1e12 and 1e12");
        node.item = match value {
            DeValue::Boolean(flag) => Item::Flag(*flag),
            DeValue::String(text) => Item::Text(text.to_string()),
            DeValue::Datetime(_) => return Err(node.fault("a date has no use here", "put it in quotes")),
            DeValue::Integer(digits) => {
                let number = i64::from_str_radix(digits.as_str(), digits.radix()).ok();
                Item::Integer(number.filter(|number| (*number as f64).abs() <= LARGEST).ok_or_else(absurd)?)
            }
            DeValue::Float(digits) => Item::Number(
                digits.as_str().parse().ok().filter(|number: &f64| number.abs() <= LARGEST).ok_or_else(absurd)?,
            ),
            DeValue::Array(items) => {
                let items =
                    items.iter().map(|item| Self::convert(origin, item.get_ref(), item.span().into(), key_span));
                Item::List(items.collect::<Result<_, _>>()?)
            }
            DeValue::Table(entries) if entries.len() > MAX_KEYS => {
                let help = "give many alike agents or places one key and a `count`";
                return Err(node.key().too_large(format!("this table has over {MAX_KEYS} keys"), help));
            }
            DeValue::Table(entries) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_by_key(|(key, _)| key.span().start);
                let entries = entries.into_iter().map(|(key, value)| {
                    let value = Self::convert(origin, value.get_ref(), value.span().into(), key.span().into())?;
                    Ok((key.get_ref().to_string(), value))
                });
                Item::Table(entries.collect::<Result<_, Diagnostic>>()?)
            }
        };
        Ok(node)
    }

    /// Another value at this one's place.
    #[must_use]
    pub fn with(&self, item: Item) -> Self {
        Self { item, origin: Arc::clone(&self.origin), span: self.span, key_span: self.key_span }
    }

    /// The text that the value came from.
    pub fn source(&self) -> &Source {
        &self.origin.source
    }

    /// The version of the format that the value follows.
    pub(crate) fn version(&self) -> usize {
        self.origin.version
    }

    /// For a value on the command line, the name of the scenario file that it changes.
    pub(super) fn changed_file(&self) -> Option<&str> {
        self.origin.changed_file.as_deref()
    }

    /// An error that points at this value.
    pub fn fault(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error("scenario::bad_value", message).at(self.source(), self.span, "").with_help(help)
    }

    /// A warning that points at a value which can be used, but hardly as it was meant.
    pub(crate) fn doubt(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::warning("scenario::doubtful", message).at(self.source(), self.span, "").with_help(help)
    }

    /// An error that points at a value which passes a limit.
    pub(crate) fn too_large(&self, message: String, help: &str) -> Diagnostic {
        Diagnostic::error("scenario::too_large", message).at(self.source(), self.span, "").with_help(help)
    }

    /// The values directly inside it.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        let items = if let Item::List(items) = &self.item { &items[..] } else { &[] };
        let entries = if let Item::Table(entries) = &self.item { Some(entries.values()) } else { None };
        items.iter().chain(entries.into_iter().flatten())
    }

    /// How many values it is made of. Long text counts as several.
    pub(crate) fn size(&self) -> usize {
        let text = if let Item::Text(text) = &self.item { text.len() / 64 } else { 0 };
        1 + text + self.parts().map(Self::size).sum::<usize>()
    }

    /// How many lists and tables deep it is.
    pub(crate) fn depth(&self) -> usize {
        self.parts().map(|part| 1 + part.depth()).max().unwrap_or(0)
    }

    /// An error that says that `name`, written here, names no known `what`, and offers the nearest that does.
    pub fn unknown<S: AsRef<str>>(&self, what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Diagnostic {
        let known: Vec<_> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let choices = match known.len() {
            0 => "there is none to choose from".to_owned(),
            1..=40 => format!("choose from: {}", known.join(", ")),
            _ => format!("choose from: {}, ...", known[..40].join(", ")),
        };
        let mut fault = Diagnostic::error("scenario::unknown_name", format!("there is no {what} `{name}`"))
            .at(self.source(), self.span, "")
            .with_help(did_you_mean(name, &known, &choices));
        fault.choices = known;
        fault
    }

    /// The value in this table that a `cause` from the world opens with, as in "`weapon.range` cannot be 0".
    pub(crate) fn blamed_by(&self, cause: &str) -> Option<&Self> {
        let (path, _) = cause.strip_prefix('`')?.split_once('`')?;
        path.split('.').try_fold(self, Self::get)
    }

    /// This value as seen from its key, for errors that should point there.
    pub(crate) fn key(&self) -> Self {
        Self { span: self.key_span, ..self.with(Item::Flag(false)) }
    }

    pub(crate) fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match &self.item {
            Item::Flag(flag) => flag.to_string(),
            Item::Integer(number) => number.to_string(),
            Item::Number(number) => number.to_string(),
            Item::Text(text) => format!("the text {text:?}"),
            Item::List(items) => format!("a list of {}", items.len()),
            Item::Table(_) => "a table".to_owned(),
        };
        let advice = if let Item::Table(entries) = &self.item { advice(entries) } else { None };
        self.fault(format!("expected {wanted}, but found {found}"), advice.unwrap_or_else(|| format!("give {wanted}")))
    }

    /// The value of a key, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.item {
            Item::Table(entries) => entries.get(key),
            _ => None,
        }
    }

    /// The value of a key that must be there.
    pub fn require(&self, key: &str) -> Result<&Self, Diagnostic> {
        self.table()?.get(key).ok_or_else(|| self.fault(format!("`{key}` is missing"), format!("add `{key} = ...`")))
    }

    /// Reads the value of a key that may be left out.
    pub fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Self) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.get(key).map(read).transpose()
    }

    /// The entries of a table.
    pub fn table(&self) -> Result<&IndexMap<String, Self>, Diagnostic> {
        match &self.item {
            Item::Table(entries) => Ok(entries),
            _ => Err(self.expected("a table")),
        }
    }

    /// The entries of the table under `key`; none if the key is left out.
    pub fn entries(&self, key: &str) -> Result<impl Iterator<Item = (&String, &Self)>, Diagnostic> {
        Ok(self.optional(key, Self::table)?.into_iter().flatten())
    }

    /// Checks that this is a table with no other keys than `known`.
    pub fn only(&self, known: &[&str]) -> Result<&Self, Diagnostic> {
        let strangers = self.table()?.iter().filter(|(key, _)| !known.contains(&key.as_str()));
        Diagnostic::combine(strangers.map(|(key, value)| value.key().unknown("key", key, known))).map_or(Ok(self), Err)
    }

    /// The entries of a table whose keys are names to a rule file, where letter case does not count.
    pub(crate) fn named_entries(&self) -> Result<&IndexMap<String, Self>, Diagnostic> {
        let (entries, mut seen) = (self.table()?, std::collections::HashMap::new());
        for (name, value) in entries {
            if let Some(earlier) = seen.insert(name.trim_start_matches(':').to_uppercase(), name) {
                let message = format!("`{earlier}` and `{name}` are one name to a rule file");
                return Err(value.key().fault(message, "remove or rename one of them; letter case does not count"));
            }
        }
        Ok(entries)
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn list(&self) -> &[Self] {
        match &self.item {
            Item::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The items of the list under `key`; none if the key is left out.
    pub fn items(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::list)
    }

    /// The value as text.
    pub fn text(&self) -> Result<&str, Diagnostic> {
        match &self.item {
            Item::Text(text) => Ok(text),
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// The value as `true` or `false`.
    pub fn flag(&self) -> Result<bool, Diagnostic> {
        match self.item {
            Item::Flag(flag) => Ok(flag),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// The value as a number.
    pub fn number(&self) -> Result<f64, Diagnostic> {
        match self.item {
            Item::Integer(number) => Ok(number as f64),
            Item::Number(number) => Ok(number),
            _ => Err(self.expected("a number")),
        }
    }

    /// The number under `key`, which must lie in `range`, or else `default`.
    pub fn number_or(&self, key: &str, range: RangeInclusive<f64>, default: f64) -> Result<f64, Diagnostic> {
        let Some(node) = self.get(key) else { return Ok(default) };
        let wanted = || node.expected(&format!("a number from {} to {}", range.start(), range.end()));
        node.number().ok().filter(|number| range.contains(number)).ok_or_else(wanted)
    }

    /// The whole number under `key`, which must lie in `range`, or else `default`.
    pub fn count_or(&self, key: &str, range: RangeInclusive<usize>, default: usize) -> Result<usize, Diagnostic> {
        let Some(node) = self.get(key) else { return Ok(default) };
        let wanted = || node.expected(&format!("a whole number from {} to {}", range.start(), range.end()));
        node.count().filter(|count| range.contains(count)).ok_or_else(wanted)
    }

    /// The value, if it is a whole number and not negative.
    pub(crate) fn count(&self) -> Option<usize> {
        self.number().ok().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
    }

    /// The value as a list of exactly `N` numbers.
    pub fn numbers<const N: usize>(&self) -> Result<[f64; N], Diagnostic> {
        let numbers = self.list().iter().map(Self::number).collect::<Result<Vec<_>, _>>().ok();
        numbers
            .and_then(|numbers| numbers.try_into().ok())
            .ok_or_else(|| self.expected(&format!("a list of {N} numbers")))
    }

    /// Text that is equal for two values only if they mean the same: a key for [`Library::cached`](crate::Library).
    pub fn fingerprint(&self) -> String {
        match &self.item {
            Item::List(items) => format!("{:?}", items.iter().map(Self::fingerprint).collect::<Vec<_>>()),
            Item::Table(entries) => {
                format!("{:?}", entries.iter().map(|(key, value)| (key, value.fingerprint())).collect::<Vec<_>>())
            }
            // Text may be a path, which depends on the file that it stands in.
            Item::Text(text) => format!("{text}@{}", self.source().name()),
            plain => format!("{plain:?}"),
        }
    }

    fn in_braces(&self) -> bool {
        self.source().text().as_bytes().get(self.span.start as usize) == Some(&b'{')
    }

    /// Lays `changes` over this table. Dotted keys and `[headers]` reach into tables; any other value, a table
    /// in braces included, replaces what was there; and `{ remove = true }` takes a key away. Gives a warning
    /// for the first key that was not there to take.
    pub(crate) fn apply(&mut self, changes: &Self) -> Option<Diagnostic> {
        let entries = changes.table().ok()?;
        if !matches!(self.item, Item::Table(_)) {
            *self = changes.with(Item::Table(IndexMap::new()));
        }
        let Item::Table(own) = &mut self.item else { return None };
        let mut missed = None;
        for (key, change) in entries {
            if change.in_braces() && change.get("remove").is_some_and(|flag| flag.flag() == Ok(true)) {
                if own.shift_remove(key).is_none() && missed.is_none() {
                    let help = did_you_mean(key, own.keys(), "check its spelling, or delete this line");
                    missed = Some(change.key().doubt(format!("there is no `{key}` to remove"), help));
                }
            } else if change.in_braces() || !matches!(change.item, Item::Table(_)) {
                own.insert(key.clone(), change.clone());
            } else {
                let inner = own.entry(key.clone()).or_insert_with(|| change.with(Item::Table(IndexMap::new())));
                missed = missed.or(inner.apply(change));
            }
        }
        missed
    }

    /// Takes a key out of a table.
    pub(crate) fn take(&mut self, key: &str) -> Option<Self> {
        match &mut self.item {
            Item::Table(entries) => entries.shift_remove(key),
            _ => None,
        }
    }
}

/// What to do about a table that was left as it is, if it looks meant for a draw.
fn advice(table: &IndexMap<String, Node>) -> Option<String> {
    let (key, from) = table.first().filter(|_| table.len() == 1)?;
    Some(match nearest(key, ["uniform", "integer", "normal", "choose", "cycle", "each"])? {
        how if how != key => format!("did you mean `{how}`?"),
        _ if matches!(from.item, Item::List(_)) => "this key cannot be drawn at random: give it one value".to_owned(),
        how => format!("give `{how}` a list, as in `{{ {how} = [1, 2] }}`"),
    })
}
