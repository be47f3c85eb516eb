//! Taking a command's arguments apart.

use mindfield_grammar::did_you_mean;

use crate::core::{Millis, time};
use crate::lisp::{Error, Result, Session, Symbol, Value};

/// A command's keyword arguments.
#[derive(Clone, Copy)]
pub struct Keys<'a>(&'a [Value]);

impl<'a> Keys<'a> {
    /// Checks that `pairs` alternates keywords and values, and uses only the `known` keywords, which are
    /// written in upper case with their colons.
    pub fn parse(session: &Session, pairs: &'a [Value], known: &[&str]) -> Result<Self> {
        for pair in pairs.chunks(2) {
            let given = pair[0].symbol().map(|name| session.symbols.name(name));
            let message = if !given.is_some_and(|given| known.contains(&&*given)) {
                format!("`{}` is not a keyword of this command", session.shown(pair[0]))
            } else if pair.len() == 1 {
                format!("`{}` has no value after it", session.shown(pair[0]))
            } else {
                continue;
            };
            let known: Vec<_> = known.iter().map(|name| name.to_lowercase()).collect();
            let all = format!("it takes `{}`, each with a value", known.join("`, `"));
            let help = if pair.len() == 1 { all } else { did_you_mean(&session.shown(pair[0]), &known, &all) };
            return Err(Error::new("command::keyword", message, help));
        }
        Ok(Self(pairs))
    }

    /// The value given for a keyword, if one was.
    #[inline(always)]
    pub fn get(self, keyword: &str) -> Option<Value> {
        self.of(Symbol::of(keyword))
    }

    /// The same by the keyword's symbol.
    #[inline]
    pub fn of(self, keyword: Symbol) -> Option<Value> {
        self.0.chunks_exact(2).find(|pair| pair[0].is(keyword)).map(|pair| pair[1])
    }

    /// The value given for a keyword, or `nil`.
    #[inline(always)]
    pub fn value(self, keyword: &str) -> Value {
        self.get(keyword).unwrap_or_default()
    }
}

impl Session {
    /// The warning for an argument that is not what a command needs, such as "a number".
    pub fn expected(&self, wanted: &str, found: Value) -> Error {
        let message = format!("`{}` was given where {wanted} is needed, so nothing is done", self.shown(found));
        self.fault_at(None, "command::argument", message, format!("give it {wanted}")).into()
    }

    /// The symbol that a string spells, since code outside Lisp gives names as strings. As in ACT-R, a string whose
    /// first word is a number stands for that number. Other values stay.
    pub fn name_from_text(&mut self, value: Value) -> Value {
        let Some(name) = self.str(value).map(|text| text.to_uppercase()) else { return value };
        let word = name.trim_start().split(|it: char| it.is_whitespace() || "\"'(),;`".contains(it)).next();
        match word.and_then(|word| self.read_number(word)) {
            Some(number) => number,
            None if name == "NIL" => Value::Nil,
            None => self.symbols.intern(&name).into(),
        }
    }

    /// A value from code outside Lisp, where a string is a name unless it stands in single quotes.
    pub fn decode_text(&mut self, value: Value) -> Value {
        let quoted = self.str(value).and_then(|text| Some(text.strip_prefix('\'')?.strip_suffix('\'')?.to_owned()));
        match quoted {
            Some(text) => self.symbols.text(&text).into(),
            None => self.name_from_text(value),
        }
    }

    /// An argument that must be a symbol.
    pub fn symbol_argument(&self, value: Value) -> Result<Symbol> {
        value.symbol().ok_or_else(|| self.expected("a name", value))
    }

    /// An argument that must be a finite number.
    pub fn number_argument(&self, value: Value) -> Result<f32> {
        value.float().filter(|number| number.is_finite()).ok_or_else(|| self.expected("a number", value))
    }

    /// An argument that must be a string.
    pub fn string_argument(&self, value: Value) -> Result<String> {
        self.str(value).map(std::borrow::Cow::into_owned).ok_or_else(|| self.expected("a string", value))
    }

    /// An argument that must be a time of zero or more: in seconds, or else in whole milliseconds.
    pub fn time_argument(&self, value: Value, in_millis: bool) -> Result<Millis> {
        let (time, wanted) = match in_millis {
            true => (value.int(), "a whole number of milliseconds, 0 or more"),
            false => (time::millis_of(value), "a number of seconds, 0 or more"),
        };
        time.filter(|_| value.number().is_some_and(|number| number >= 0.0)).ok_or_else(|| self.expected(wanted, value))
    }
}
