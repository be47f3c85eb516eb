//! The symbols that the evaluator refers to, and the names of symbols as Lisp sees them.
//!
//! There is one package. A keyword's text begins with `:`, and an uninterned symbol's with `#:`.

use std::borrow::Cow;

use crate::lisp::{Session, Symbol, Value};

crate::lisp::symbols! {
    QUOTE = "QUOTE", FUNCTION = "FUNCTION", LAMBDA = "LAMBDA", PROGN = "PROGN", IF = "IF", SETF = "SETF",
    EVAL_WHEN = "EVAL-WHEN", DECLARE = "DECLARE", SPECIAL = "SPECIAL", OTHERWISE = "OTHERWISE", VALUES = "VALUES",
    AND = "AND", OR = "OR", NOT = "NOT", EQL = "EQL", THE = "THE", GETF = "GETF", UNTIL = "%UNTIL",
    BACKQUOTE = "%BACKQUOTE", COMMA = "%COMMA", SPLICE = "%SPLICE", GENSYM = "#:G", NO_VALUE = "#<unbound>",
    OPTIONAL = "&OPTIONAL", REST = "&REST", BODY = "&BODY", KEYS = "&KEY", AUX = "&AUX", WHOLE = "&WHOLE",
    ENVIRONMENT = "&ENVIRONMENT", OTHER_KEYS = "&ALLOW-OTHER-KEYS", ALLOW_OTHER_KEYS = ":ALLOW-OTHER-KEYS",
}

/// What an unbound variable or slot holds, and an argument that was not given.
pub(super) const UNBOUND: Value = Value::Symbol(NO_VALUE);

/// Parts an uninterned symbol's name from the number that makes it unique.
const SERIAL_MARK: char = '\0';

/// A symbol's text as its package prefix and its name.
pub(super) fn split(text: &str) -> (&str, &str) {
    match text.strip_prefix("#:") {
        Some(name) => ("#:", name.split(SERIAL_MARK).next().unwrap_or(name)),
        None => text.split_at(usize::from(text.starts_with(':'))),
    }
}

impl Session {
    /// The symbol with exactly this text, which may be `NIL`.
    pub(super) fn symbol_named(&mut self, text: &str) -> Value {
        if text == "NIL" { Value::Nil } else { self.symbols.intern(text).into() }
    }

    /// A symbol's name, without a package prefix.
    pub(super) fn symbol_name(&self, value: Value) -> Option<Cow<'_, str>> {
        match value {
            Value::Nil => Some("NIL".into()),
            Value::Symbol(symbol) => Some(match self.symbols.name(symbol) {
                Cow::Borrowed(text) => split(text).1.into(),
                Cow::Owned(text) => split(&text).1.to_owned().into(),
            }),
            _ => None,
        }
    }

    fn next_serial(&mut self) -> u32 {
        self.lisp.serial += 1;
        (self.lisp.serial % 1_000_000_000) as u32
    }

    /// A symbol that no program has written.
    pub(super) fn gensym(&mut self) -> Value {
        GENSYM.numbered(self.next_serial()).into()
    }

    /// A new uninterned symbol with this name.
    pub(super) fn uninterned(&mut self, name: &str) -> Value {
        self.symbols.intern(&format!("#:{name}{SERIAL_MARK}")).numbered(self.next_serial()).into()
    }

    /// The keyword with a symbol's name.
    pub(super) fn keyword_for(&mut self, symbol: Value) -> Value {
        let text = format!(":{}", self.symbol_name(symbol).unwrap_or_default());
        self.symbol_named(&text)
    }

    /// The symbol under which something related to `name` is defined, such as `(SETF NAME)`.
    pub(super) fn related_symbol(&mut self, relation: &str, name: Symbol) -> Symbol {
        let text = format!("({relation} {})", self.symbols.name(name));
        self.symbols.intern(&text)
    }

    /// The symbol for a function's name, which is a symbol or `(setf symbol)`.
    pub(super) fn function_name(&mut self, name: Value) -> crate::lisp::Result<Symbol> {
        let symbol = match self.lisp.uncons(name) {
            Some((head, rest)) if head.is(SETF) => {
                self.lisp.first(rest).symbol().map(|name| self.related_symbol("SETF", name))
            }
            _ => name.symbol(),
        };
        symbol.ok_or_else(|| self.wrong_type("the name of a function", name))
    }
}
