//! Names as integers.
//!
//! A symbol is the hash of a stem and the number that ends its name, so `CHUNK12` is `CHUNK` and 12
//! whether it was read or generated, and generating a name stores nothing. Because the hash needs no
//! table, a module's symbols are constants that work in `match`; the table only gives their text back.
//! When two stems share a hash, the later takes the next free one.

use std::borrow::Cow;
use std::sync::Arc;

use crate::support::{Layered, Spare};

const KEYWORD: u32 = 1 << 31;
const MAX_DIGITS: usize = 9;

/// An interned name, in the case that it prints in: the reader turns `goal` into `GOAL`. A keyword's name
/// begins with its colon. The order of symbols is arbitrary but fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u64);

impl Symbol {
    /// `T`, which stands for true.
    pub const T: Self = Self::of("T");

    /// The symbol for a name that is known when the program is compiled. It prints only in a session that
    /// has interned the name, so declare it with [`symbols!`](crate::symbols).
    #[inline(always)]
    pub const fn of(name: &str) -> Self {
        let (stem, counter) = split(name.as_bytes());
        Self::new(hash(stem), counter)
    }

    const fn new(stem: u32, counter: u32) -> Self {
        Self((stem as u64) << 32 | counter as u64)
    }

    const fn stem(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The number that ends the name, if one does.
    pub const fn number(self) -> Option<u32> {
        (self.0 as u32).checked_sub(1)
    }

    /// The name with `number` (below a billion) in place of any number that ends it.
    #[must_use]
    pub const fn numbered(self, number: u32) -> Self {
        Self::new(self.stem(), number + 1)
    }

    /// Whether the name begins with a colon.
    pub const fn is_keyword(self) -> bool {
        self.stem() & KEYWORD != 0
    }

    /// The symbol as an integer, for use in keys.
    pub const fn bits(self) -> u64 {
        self.0
    }
}

/// An interned, immutable string. Slots compare strings without regard to case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text(u64);

impl Text {
    /// The id of its text in upper case.
    pub(crate) fn folded(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether both spell the same but for case.
    pub fn eq_ignore_case(self, other: Self) -> bool {
        self.folded() == other.folded()
    }
}

/// A name's stem, and its final number plus one (zero for none). Leading zeros belong to the stem.
#[inline(always)]
const fn split(name: &[u8]) -> (&[u8], u32) {
    let mut start = name.len();
    while start > 0 && name.len() - start < MAX_DIGITS && name[start - 1].is_ascii_digit() {
        start -= 1;
    }
    if start == name.len() {
        return (name, 0);
    }
    while start + 1 < name.len() && name[start] == b'0' {
        start += 1;
    }
    let (mut number, mut at) = (0, start);
    while at < name.len() {
        number = number * 10 + (name[at] - b'0') as u32;
        at += 1;
    }
    (name.split_at(start).0, number + 1)
}

/// FNV-1a, with the top bit saying whether the text begins with a colon.
#[inline(always)]
const fn hash(text: &[u8]) -> u32 {
    let (mut state, mut at) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while at < text.len() {
        state = (state ^ text[at] as u64).wrapping_mul(0x0100_0000_01b3);
        at += 1;
    }
    let mixed = (state ^ state >> 32) as u32 & !KEYWORD;
    if matches!(text.first(), Some(b':')) { mixed | KEYWORD } else { mixed }
}

/// Declares [`Symbol`] constants, and `SYMBOLS`, the list of their names for a module to declare.
///
/// ```
/// mindfield_runtime::symbols! { BEARING = "BEARING", NEAREST = ":NEAREST" }
/// assert!(NEAREST.is_keyword() && !BEARING.is_keyword());
/// assert_eq!(SYMBOLS, ["BEARING", ":NEAREST"]);
/// ```
#[macro_export]
macro_rules! symbols {
    ($($constant:ident = $name:literal),* $(,)?) => {
        $(#[doc = concat!("The symbol `", $name, "`.")] pub const $constant: $crate::lisp::Symbol = $crate::lisp::Symbol::of($name);)*
        /// The names of the symbols that are declared here.
        pub const SYMBOLS: &[&str] = &[$($name),*];
    };
}

pub(crate) use symbols;

/// The text behind symbols and interned strings. A clone shares what was there and owns what it adds.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    texts: Layered<u32, Arc<str>>,
    scratch: Spare<String>,
}

impl Symbols {
    #[inline]
    fn lookup(&self, id: u32) -> Option<&str> {
        self.texts.get(&id).map(|text| &**text)
    }

    /// The id that `text` has, or else the one that it would get.
    fn probe(&self, text: &str) -> Result<u32, u32> {
        let mut id = hash(text.as_bytes());
        loop {
            match self.lookup(id) {
                None => return Err(id),
                Some(known) if known == text => return Ok(id),
                Some(_) => id = id & KEYWORD | id.wrapping_add(1) & !KEYWORD,
            }
        }
    }

    fn store(&mut self, text: &str) -> u32 {
        self.probe(text).unwrap_or_else(|id| {
            self.texts.insert(id, text.into());
            id
        })
    }

    /// The symbol with exactly this name.
    pub fn intern(&mut self, name: &str) -> Symbol {
        let (stem, counter) = split(name.as_bytes());
        Symbol::new(self.store(&name[..stem.len()]), counter)
    }

    /// The symbol that the reader would make of this name: the same in upper case.
    pub fn read(&mut self, name: &str) -> Symbol {
        self.in_upper_case(name, Self::intern)
    }

    /// Does some work with a text in upper case, as a rule without allocating.
    fn in_upper_case<T>(&mut self, text: &str, work: impl FnOnce(&mut Self, &str) -> T) -> T {
        if !text.is_ascii() {
            return work(self, &text.to_uppercase());
        }
        let mut upper = std::mem::take(&mut self.scratch.0);
        upper.clear();
        upper.push_str(text);
        upper.make_ascii_uppercase();
        let result = work(self, &upper);
        self.scratch.0 = upper;
        result
    }

    /// The symbol with exactly this name, if its stem has been interned.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        let (stem, counter) = split(name.as_bytes());
        Some(Symbol::new(self.probe(&name[..stem.len()]).ok()?, counter))
    }

    /// A symbol's name without the number that ends it.
    pub fn stem(&self, symbol: Symbol) -> &str {
        self.lookup(symbol.stem()).unwrap_or("#<undeclared symbol>")
    }

    /// A symbol's name.
    pub fn name(&self, symbol: Symbol) -> Cow<'_, str> {
        let stem = self.stem(symbol);
        let numbered = |number| Cow::Owned([stem, itoa::Buffer::new().format(number)].concat());
        symbol.number().map_or(Cow::Borrowed(stem), numbered)
    }

    /// Adds a symbol's name to some text.
    #[inline]
    pub fn spell(&self, symbol: Symbol, text: &mut String) {
        text.push_str(self.stem(symbol));
        symbol.number().inspect(|&number| text.push_str(itoa::Buffer::new().format(number)));
    }

    /// The symbol whose name is another's and then `suffix`.
    pub(crate) fn suffixed(&mut self, symbol: Symbol, suffix: &str) -> Symbol {
        let mut name = std::mem::take(&mut self.scratch.0);
        name.clear();
        self.spell(symbol, &mut name);
        name.push_str(suffix);
        let suffixed = self.intern(&name);
        self.scratch.0 = name;
        suffixed
    }

    /// The order of two symbols' names, character by character, found without spelling them out.
    pub fn alphabetical(&self, a: Symbol, b: Symbol) -> std::cmp::Ordering {
        let spelling = |symbol: Symbol| {
            let number = symbol.number().unwrap_or(0);
            let length = symbol.number().map_or(0, |number| number.checked_ilog10().unwrap_or(0) + 1);
            let digits = (0..length).rev().map(move |place| b'0' + (number / 10_u32.pow(place) % 10) as u8);
            let stem = if a.stem() == b.stem() { None } else { self.lookup(symbol.stem()) };
            stem.unwrap_or_default().bytes().chain(digits)
        };
        spelling(a).cmp(spelling(b))
    }

    /// A symbol's name in lower case, as messages show it.
    pub fn lower(&self, symbol: Symbol) -> String {
        self.name(symbol).to_lowercase()
    }

    /// Interns a string.
    pub fn text(&mut self, text: &str) -> Text {
        let (exact, is_upper) = (self.store(text), text.bytes().all(|it| it.is_ascii() && !it.is_ascii_lowercase()));
        let folded = if is_upper { exact } else { self.in_upper_case(text, Self::store) };
        Text(u64::from(exact) | u64::from(folded) << 32)
    }

    /// The characters of an interned string.
    pub fn str(&self, text: Text) -> &str {
        self.lookup(text.0 as u32).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_back_as_they_went_in() {
        let mut symbols = Symbols::default();
        for name in ["", "A", "A0", "A00", "A007", "A10", "12", "X-1-2", "B12345678901234", "B1000000000", ":É2"] {
            let symbol = symbols.intern(name);
            assert_eq!((&*symbols.name(symbol), symbol), (name, Symbol::of(name)));
        }
    }

    #[test]
    fn a_generated_name_is_the_name_that_would_be_read() {
        assert_eq!(Symbol::of("CHUNK").numbered(12), Symbol::of("CHUNK12"));
    }

    #[test]
    fn stems_that_share_a_hash_stay_apart() {
        let mut symbols = Symbols::default();
        let names: Vec<_> = (0..200_000).map(|number| format!("{number}X")).collect();
        let interned: Vec<_> = names.iter().map(|name| symbols.intern(name)).collect();
        assert!(names.iter().zip(&interned).any(|(name, &symbol)| symbol != Symbol::of(name)), "no hash was shared");
        assert!(names.iter().zip(&interned).all(|(name, &symbol)| symbols.name(symbol) == *name));
    }
}
