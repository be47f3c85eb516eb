//! The table of operators: each is declared once, with its name, its arguments and its code.
//!
//! Names that begin with `%` serve macro expansions and the library, and are not offered to users.

use std::sync::Arc;

use super::command::Arity;
use super::compile::{Compiler, NodeId};
use super::object::{Function, Object};
use super::{builtin, compile, library};
use crate::lisp::{Command, Handler, Result, Session, Symbol, Syntax, Value};

/// Turns the arguments of a form into another form.
type Expander = fn(&mut Compiler, &[Value]) -> Result<Value>;
/// Translates the arguments of a form.
type Translator = fn(&mut Compiler, &[Value]) -> Result<NodeId>;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Function(Handler),
    Macro(Expander),
    Special(Translator),
}

pub(super) struct Operator {
    pub name: &'static str,
    pub arguments: &'static str,
    pub least: usize,
    pub most: usize,
    /// How many arguments come before the keywords, if it takes any.
    pub keys_from: Option<usize>,
    pub action: Action,
}

pub(super) const fn function(name: &'static str, arguments: &'static str, handler: Handler) -> Operator {
    Operator::new(name, arguments, Action::Function(handler))
}

pub(super) const fn expander(name: &'static str, arguments: &'static str, expand: Expander) -> Operator {
    Operator::new(name, arguments, Action::Macro(expand))
}

pub(super) const fn special(name: &'static str, arguments: &'static str, translate: Translator) -> Operator {
    Operator::new(name, arguments, Action::Special(translate))
}

impl Operator {
    const fn new(name: &'static str, arguments: &'static str, action: Action) -> Self {
        let Arity { least, most, keys_from } = Arity::of(arguments);
        Self { name, arguments, least, most, keys_from, action }
    }

    pub const fn is_macro(&self) -> bool {
        !matches!(self.action, Action::Function(_))
    }

    #[inline]
    pub fn accepts(&self, count: usize) -> bool {
        (self.least..=self.most).contains(&count)
            && self.keys_from.is_none_or(|from| count.saturating_sub(from) % 2 == 0)
    }
}

/// The keyword arguments of a call.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a>(pub &'a [Value]);

impl<'a> Keys<'a> {
    pub fn after(count: usize, arguments: &'a [Value]) -> Self {
        Self(arguments.get(count..).unwrap_or_default())
    }

    /// The argument for a keyword, if it was given.
    pub fn given(self, key: Symbol) -> Option<Value> {
        self.0.chunks_exact(2).find(|pair| pair[0].is(key)).map(|pair| pair[1])
    }

    /// The argument for a keyword, if it was given and is not `nil`.
    pub fn get(self, key: Symbol) -> Option<Value> {
        self.given(key)?.filled()
    }
}

/// How a Lisp operator is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The name, in lower case.
    pub name: &'static str,
    /// The arguments, as a lambda list without its parentheses.
    pub arguments: &'static str,
    /// Whether it is a macro or a special form, and not a function.
    pub is_macro: bool,
}

pub(super) fn native() -> impl Iterator<Item = &'static Operator> {
    compile::TABLES.iter().chain(builtin::TABLES).flat_map(|table| table.iter())
}

/// Every Lisp operator that a model file may use. ACT-R's commands are in the command table.
pub fn operators() -> impl Iterator<Item = Signature> {
    let native = native().map(|op| Signature { name: op.name, arguments: op.arguments, is_macro: op.is_macro() });
    let written = library::entries().iter();
    native
        .chain(written.map(|entry| Signature {
            name: entry.name,
            arguments: entry.arguments,
            is_macro: entry.is_macro,
        }))
        .filter(|signature| !signature.name.starts_with(['%', '(']))
}

pub(super) fn install(session: &mut Session) {
    for operator in native() {
        session.define_operator(operator.name, Function::Operator(operator));
    }
    for entry in library::entries() {
        session.define_operator(entry.name, Function::Library(entry));
    }
    for (names, help) in builtin::UNSUPPORTED {
        names.split(' ').for_each(|name| session.define_unsupported(name, help));
    }
}

impl Session {
    fn define_operator(&mut self, name: &str, function: Function) -> Value {
        let function = self.lisp.add(Object::Function(function));
        self.lisp.define_function(self.symbols.read(name), function);
        function
    }

    /// Makes a command callable from Lisp, in the ways that its syntax gives.
    pub(crate) fn define_command(&mut self, command: &'static Command) {
        let function = match command.syntax {
            Syntax::Function => {
                self.define_operator(command.name, Function::Command(command));
                return;
            }
            Syntax::Body { .. } => self.lisp.add(Object::Function(Function::Command(command))),
            _ => self.define_operator(&format!("{}-fct", command.name), Function::Command(command)),
        };
        self.define_operator(command.name, Function::CommandMacro(command, function));
    }

    /// Makes a call of `name` fail with a diagnostic that gives this way out, unless the user defines it.
    pub(crate) fn define_unsupported(&mut self, name: &'static str, help: &'static str) {
        if self.lisp.globals.function_of(self.symbols.read(name)).is_nil() {
            self.define_operator(name, Function::Unsupported(Arc::new((name, help))));
        }
    }
}
