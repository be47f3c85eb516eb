//! Errors and non-local exits, and the checks on arguments that raise them.

use std::borrow::Cow;

use mindfield_grammar::{Diagnostic, did_you_mean};

use super::Place;
use super::object::{Function, Object};
use crate::lisp::{Error, Result, Session, Symbol, Value};

/// The code of a fault in an argument, until the operator that was given it adds its name.
const UNNAMED: &str = "lisp::argument";
const SHOWN_CHARACTERS: usize = 70;

/// A non-local exit on its way out. Its values wait in the evaluator, where the collector sees them.
#[derive(Clone, Debug)]
pub struct Unwind {
    /// The token of the `block`, `tagbody` or `catch` that it is bound for.
    pub(super) target: i64,
}

impl Unwind {
    /// What to tell the user when nothing caught it.
    pub fn into_diagnostic(self) -> Diagnostic {
        Diagnostic::error(
            "lisp::exit",
            "a `return`, `return-from` or `go` tried to leave a form that had already ended",
        )
        .with_help("a function that outlives its block cannot return from it: give back a value instead")
    }
}

/// A refusal that Lisp code cannot handle.
#[cold]
pub(super) fn limit(code: &'static str, message: String, help: &str) -> Error {
    Error::Halt(Diagnostic::error(code, message).with_help(help))
}

/// A fault in how a form is written.
#[cold]
pub(super) fn malformed(message: impl Into<String>, help: impl Into<String>) -> Error {
    Error::new("lisp::syntax", message, help)
}

/// A call with too few or too many arguments.
#[cold]
pub(super) fn wrong_count(name: &str, arguments: &str, (least, most): (usize, usize), given: usize) -> Error {
    let plural = |count: usize| if count == 1 { "1 argument".to_owned() } else { format!("{count} arguments") };
    let message = if (least..=most).contains(&given) {
        format!("`{name}` was given a keyword without a value")
    } else if least == most {
        format!("`{name}` takes {}, but was given {given}", plural(least))
    } else if given < least {
        format!("`{name}` takes at least {}, but was given {given}", plural(least))
    } else {
        format!("`{name}` takes at most {}, but was given {given}", plural(most))
    };
    Error::new("lisp::arguments", message, format!("it is called as `({})`", format!("{name} {arguments}").trim_end()))
}

/// Says which operator an unnamed fault in an argument belongs to.
#[cold]
pub(super) fn named(mut error: Error, name: &str, arguments: &str) -> Error {
    if let Error::Fault(fault) = &mut error
        && fault.code == UNNAMED
    {
        fault.code = "lisp::type";
        if name.starts_with('%') {
            fault.help.get_or_insert_with(|| "check the values that this form is given".to_owned());
        } else {
            fault.message = format!("`{name}` {}", fault.message);
            fault.help.get_or_insert_with(|| format!("it is called as `({name} {arguments})`"));
        }
    }
    error
}

impl Session {
    /// A value as a message shows it: on one line, and cut short if it is long.
    pub(super) fn quoted_briefly(&self, value: Value) -> String {
        let text = self.print_briefly(value);
        let cut = text.char_indices().nth(SHOWN_CHARACTERS).map_or(text.len(), |(at, _)| at);
        format!("`{}{}`", &text[..cut], if cut < text.len() { "..." } else { "" })
    }

    /// An argument of the wrong kind.
    #[cold]
    pub(super) fn wrong_type(&self, wanted: &str, got: Value) -> Error {
        Diagnostic::error(UNNAMED, format!("expected {wanted}, but got {}", self.quoted_briefly(got))).into()
    }

    /// Gives an error a place, unless it has one.
    #[cold]
    pub(super) fn with_place(&self, error: Error, place: Option<Place>) -> Error {
        match error {
            Error::Fault(fault) => Error::Fault(self.lisp.locate(fault, place)),
            Error::Halt(fault) => Error::Halt(self.lisp.locate(fault, place)),
            unwind @ Error::Unwind(_) => unwind,
        }
    }

    /// The arguments of a misspelt macro are evaluated, and fail first. This blames the name instead.
    #[cold]
    pub(crate) fn blame_operator(&self, form: Value, error: Error) -> Error {
        match (&error, self.lisp.first(form).symbol()) {
            (Error::Fault(fault), Some(name))
                if ["lisp::unbound_variable", "lisp::undefined_function"].contains(&fault.code)
                    && self.lisp.globals.function_of(name).is_nil() =>
            {
                self.with_place(self.undefined_function(name), self.lisp.place_of_first(form))
            }
            _ => error,
        }
    }

    #[cold]
    pub(super) fn undefined_function(&self, name: Symbol) -> Error {
        let (text, function) = (self.symbols.lower(name), self.lisp.globals.function_of(name));
        if self.lisp.function(function).is_some_and(Function::is_macro) {
            let twin = self.symbols.find(&format!("{}-FCT", self.symbols.name(name)));
            let help = match twin.filter(|&twin| self.lisp.globals.function_of(twin).is_true()) {
                Some(_) => format!("use `{text}-fct`, which is its function"),
                None => "define a macro before the code that uses it; to pass one around, wrap it in a `lambda`".into(),
            };
            return Error::new("lisp::undefined_function", format!("`{text}` is a macro, not a function"), help);
        }
        if let Some(accessor) = text.strip_prefix("(setf ").and_then(|rest| rest.strip_suffix(')')) {
            let help = did_you_mean(
                accessor,
                self.function_names().iter().filter(|name| *name != accessor),
                "check its spelling",
            );
            return Error::new("lisp::undefined_function", format!("`setf` cannot set `({accessor} ...)`"), help);
        }
        let help = did_you_mean(&text, self.function_names(), "define it with `defun`, or load the file that does");
        Error::new("lisp::undefined_function", format!("the function `{text}` is not defined"), help)
    }

    #[cold]
    pub(super) fn unbound_variable(&self, name: Symbol) -> Error {
        let text = self.symbols.lower(name);
        let otherwise = format!("give it a value with `defvar` or `let`, or write `'{text}` to mean the name itself");
        let help = did_you_mean(&text, self.variable_names(), &otherwise);
        Error::new("lisp::unbound_variable", format!("the variable `{text}` has no value"), help)
    }

    #[inline]
    pub(super) fn need_integer(&self, value: Value) -> Result<i64> {
        value.int().ok_or_else(|| self.wrong_type("an integer", value))
    }

    #[inline]
    pub(super) fn need_index(&self, value: Value) -> Result<usize> {
        value
            .int()
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| self.wrong_type("an integer from 0 up", value))
    }

    pub(super) fn need_symbol(&self, value: Value) -> Result<Symbol> {
        value.symbol().ok_or_else(|| self.wrong_type("a symbol other than `nil`", value))
    }

    pub(super) fn need_character(&self, value: Value) -> Result<char> {
        if let Value::Char(character) = value {
            Ok(character.get())
        } else {
            Err(self.wrong_type("a character", value))
        }
    }

    pub(super) fn need_string(&self, value: Value) -> Result<Cow<'_, str>> {
        self.str(value).ok_or_else(|| self.wrong_type("a string", value))
    }

    /// The text of a string, a symbol or a character.
    pub(super) fn designated_text(&self, value: Value) -> Result<Cow<'_, str>> {
        let character = || self.need_character(value).ok().map(|character| character.to_string().into());
        let text = self.str(value).or_else(|| self.symbol_name(value)).or_else(character);
        text.ok_or_else(|| self.wrong_type("a string, a symbol or a character", value))
    }

    /// The items of a list that is neither dotted nor circular.
    pub(super) fn need_list(&self, list: Value) -> Result<Vec<Value>> {
        let (mut cells, mut items) = (self.lisp.cells(list), Vec::with_capacity(if list.is_nil() { 0 } else { 16 }));
        cells.by_ref().for_each(|(_, item)| items.push(item));
        if cells.rest.is_nil() { Ok(items) } else { Err(self.improper_list(list)) }
    }

    #[cold]
    pub(super) fn improper_list(&self, list: Value) -> Error {
        self.wrong_type(if matches!(list, Value::Cons(_)) { "a list that ends in `nil`" } else { "a list" }, list)
    }

    /// The characters of a string on the heap, interned.
    pub(crate) fn interned(&mut self, value: Value) -> Option<crate::lisp::Text> {
        let Object::String(string) = self.lisp.object(value) else { return None };
        Some(self.symbols.text(&string.text))
    }

    /// The characters of an interned or a heap string.
    #[inline]
    pub fn str(&self, value: Value) -> Option<Cow<'_, str>> {
        match (value, self.lisp.object(value)) {
            (Value::Text(text), _) => Some(self.symbols.str(text).into()),
            (_, Object::String(string)) => Some(string.text.as_str().into()),
            _ => None,
        }
    }
}
