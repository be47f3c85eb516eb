//! Commands: the functions and macros that the embedding adds to Lisp, each declared once with its help.

use crate::lisp::{Error, Result, Session, Symbol, Value};

/// What a command does with its evaluated arguments.
pub type Handler = fn(&mut Session, &[Value]) -> Result<Value>;

/// How a call is written in Lisp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// `NAME` is a function.
    Function,
    /// `NAME-FCT` is the function, and `(NAME a b)` means `(NAME-FCT 'a 'b)`.
    QuoteEach,
    /// `NAME-FCT` is the function, and `(NAME a b)` means `(NAME-FCT 'a b)`.
    QuoteFirst,
    /// `NAME-FCT` is the function. `NAME` quotes this many arguments, and passes the others as one quoted
    /// list: with 1, `(NAME a b c)` means `(NAME-FCT 'a '(b c))`.
    QuoteRest(usize),
    /// `NAME` takes `quoted` arguments that are not evaluated, `evaluated` that are, and then a body, which
    /// the handler gets last, as a function of no arguments.
    Body {
        /// How many leading arguments are not evaluated.
        quoted: usize,
        /// How many arguments after those are evaluated.
        evaluated: usize,
    },
}

/// A command: its name, arguments, help and handler, declared once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Command {
    /// The name, in lower case.
    pub name: &'static str,
    /// The arguments as a Lisp lambda list, such as `chunk &optional slot`.
    pub arguments: &'static str,
    /// What it does, in a sentence or two.
    pub help: &'static str,
    /// How a call is written.
    pub syntax: Syntax,
    /// What it does.
    pub handler: Handler,
    /// Whether it works on the current model, and so needs one.
    pub needs_model: bool,
    /// Whether it is [self-contained](Command::self_contained).
    pub(crate) is_self_contained: bool,
    /// Whether it is [pausable](Command::pausable).
    pub(crate) is_pausable: bool,
    least: usize,
    most: usize,
    pub(crate) symbol: Symbol,
}

impl Command {
    /// A function that works on the current model. Its handler gets at least the required arguments.
    pub const fn new(name: &'static str, arguments: &'static str, help: &'static str, handler: Handler) -> Self {
        let Arity { least, most, .. } = Arity::of(arguments);
        let symbol = Symbol::of(name);
        Self {
            name,
            arguments,
            help,
            syntax: Syntax::Function,
            handler,
            needs_model: true,
            is_self_contained: false,
            is_pausable: false,
            least,
            most,
            symbol,
        }
    }

    /// The same, as a macro that quotes each argument, with a `-fct` twin.
    #[must_use]
    pub const fn quoting(self) -> Self {
        Self { syntax: Syntax::QuoteEach, ..self }
    }

    /// The same, as a macro that quotes only its first argument, with a `-fct` twin.
    #[must_use]
    pub const fn quoting_first(self) -> Self {
        Self { syntax: Syntax::QuoteFirst, ..self }
    }

    /// The same, as a macro with a `-fct` twin, whose `&rest` arguments reach the handler as one list.
    #[must_use]
    pub const fn quoting_rest(self) -> Self {
        Self { syntax: Syntax::QuoteRest(self.least), most: self.least + 1, ..self }
    }

    /// The same, as a macro whose body reaches the handler as a function, after the other arguments.
    #[must_use]
    pub const fn with_body(self, quoted: usize, evaluated: usize) -> Self {
        let count = quoted + evaluated + 1;
        Self { syntax: Syntax::Body { quoted, evaluated }, least: count, most: count, ..self }
    }

    /// The same, needing no current model.
    #[must_use]
    pub const fn without_model(self) -> Self {
        Self { needs_model: false, ..self }
    }

    /// The same, with the promise that it changes only the current mind, unless it prints or calls a hook. A reset
    /// may then copy what it did with literal arguments in a model's body, in place of calling it again.
    #[must_use]
    pub const fn self_contained(self) -> Self {
        Self { is_self_contained: true, ..self }
    }

    /// The same, with the promise that its handler leaves the rest of its work to `Session::afterwards`.
    pub(crate) const fn pausable(self) -> Self {
        Self { is_pausable: true, ..self }
    }

    /// Refuses a call with too few or too many arguments.
    #[inline]
    pub(crate) fn check_count(&self, given: usize) -> Result {
        if (self.least..=self.most).contains(&given) { Ok(()) } else { Err(miscounted(self, given)) }
    }
}

/// The argument at `index`, or `nil` if it was left out.
#[inline]
pub fn arg(arguments: &[Value], index: usize) -> Value {
    arguments.get(index).copied().unwrap_or_default()
}

/// How many arguments a command or a Lisp operator takes.
pub(super) struct Arity {
    pub least: usize,
    pub most: usize,
    /// How many come before the keywords, if it takes any.
    pub keys_from: Option<usize>,
}

impl Arity {
    /// Counts the arguments in a lambda list, in which anything between parentheses is one argument.
    pub const fn of(lambda_list: &str) -> Self {
        let text = lambda_list.as_bytes();
        let (mut least, mut most, mut keys_from, mut required) = (0, 0, None, true);
        let (mut at, mut depth) = (0, 0);
        while at < text.len() && most != usize::MAX {
            if depth == 0 && text[at] != b' ' && (at == 0 || text[at - 1] == b' ') {
                match (text[at], if text[at] == b'&' { text[at + 1] } else { 0 }) {
                    (b'&', b'o') => required = false,
                    (b'&', b'k') => (keys_from, most) = (Some(most), usize::MAX),
                    (b'&', _) => most = usize::MAX,
                    _ => (least, most) = (least + required as usize, most + 1),
                }
            }
            depth += (text[at] == b'(') as i32 - (text[at] == b')') as i32;
            at += 1;
        }
        Self { least, most, keys_from }
    }
}

#[cold]
fn miscounted(command: &Command, given: usize) -> Error {
    let amount = if given < command.least { "few" } else { "many" };
    let help = format!("call it as `({})`", format!("{} {}", command.name, command.arguments).trim_end());
    Error::new("command::arguments", format!("`{}` was given too {amount} arguments ({given})", command.name), help)
}
