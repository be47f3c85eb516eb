//! Turning a form into a tree of closures, in one pass.
//!
//! Each form is compiled knowing whether its extra values are wanted (`many`). Where they are not, whatever may
//! produce some clears [`Lisp::many`](super::Lisp) at once, so that forms with one value never touch it.
//! A malformed form compiles to its own error, as in SBCL: a function that is never called cannot stop a file.

mod backquote;
mod binding;
mod control;
mod inline;
mod lambda;
mod looping;
mod macros;
mod place;
mod scope;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use mindfield_grammar::Severity;

pub(super) use self::lambda::{Lambda, Parameters};
use self::scope::{Frame, Meaning, Name, Space};
use super::fault::{limit, malformed, named, wrong_count};
use super::globals::Declared;
use super::names::{ALLOW_OTHER_KEYS, LAMBDA};
use super::object::{Closure, Function, Object};
use super::operator::{Action, Operator};
use super::{Compiled, Place};
use crate::lisp::{Command, Embedding, Error, Result, Session, Symbol, Syntax, Value};

pub(super) const TABLES: &[&[Operator]] =
    &[binding::TABLE, control::TABLE, lambda::TABLE, macros::TABLE, place::TABLE, looping::TABLE, backquote::TABLE];

/// How deeply forms may nest once their macros are expanded.
const MAX_DEPTH: usize = 4000;
/// How many forms one top-level form may expand into.
const MAX_FORMS: usize = 2_000_000;
/// Running code checks the machine's stack once in this many levels of nesting.
const LEVELS_BETWEEN_CHECKS: usize = 48;

type Code = Box<dyn Fn(&mut Session, usize) -> Result<Value> + Send + Sync>;

/// Compiled code. It runs in the frame that begins at a given position of the stack.
pub(super) enum Node {
    Constant(Value),
    Local(usize),
    Code(Code),
    /// Arithmetic on a variable and a constant or two variables, which can often be done without a frame.
    Simple(Box<inline::Simple>),
}

impl Node {
    fn new(code: impl Fn(&mut Session, usize) -> Result<Value> + Send + Sync + 'static) -> Self {
        Self::Code(Box::new(code))
    }

    #[inline(always)]
    pub fn eval(&self, session: &mut Session, base: usize) -> Result<Value> {
        match self {
            Self::Constant(value) => Ok(*value),
            Self::Local(slot) => Ok(session.lisp.stack[base + slot]),
            Self::Code(code) => code(session, base),
            Self::Simple(simple) => (simple.code)(session, base),
        }
    }

    /// What it reads, if evaluating this can do nothing else than give a value.
    #[inline(always)]
    fn leaf(&self) -> Option<Leaf> {
        match *self {
            Self::Constant(value) => Some(Leaf::Constant(value)),
            Self::Local(slot) => Some(Leaf::Local(slot)),
            _ => None,
        }
    }
}

/// A constant, or a slot of the frame.
#[derive(Clone, Copy)]
pub(super) enum Leaf {
    Constant(Value),
    Local(usize),
}

impl Leaf {
    #[inline(always)]
    fn value(self, session: &Session, base: usize) -> Value {
        match self {
            Self::Constant(value) => value,
            Self::Local(slot) => session.lisp.stack[base + slot],
        }
    }
}

pub(super) struct Compiler<'s> {
    session: &'s mut Session,
    /// The functions being compiled, the outermost first.
    frames: Vec<Frame>,
    names: Vec<Name>,
    /// The nearest enclosing form that was read from a source.
    place: Option<Place>,
    /// Where the arguments of that form were read from.
    arguments: Value,
    depth: usize,
    forms: usize,
    /// The library's variables stay lexical whatever names the user has made special.
    in_library: bool,
}

impl Deref for Compiler<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.session
    }
}

impl DerefMut for Compiler<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        self.session
    }
}

impl Session {
    /// Evaluates nodes in turn, and leaves their values on the stack.
    #[inline(always)]
    fn push_each(&mut self, nodes: &[Node], base: usize) -> Result {
        for node in nodes {
            let value = match node.leaf() {
                Some(leaf) => leaf.value(self, base),
                None => node.eval(self, base)?,
            };
            self.lisp.stack.push(value);
        }
        Ok(())
    }

    /// Does some work with a compiler. Nothing is collected meanwhile.
    pub(super) fn with_compiler<T>(
        &mut self,
        place: Option<Place>,
        work: impl FnOnce(&mut Compiler) -> Result<T>,
    ) -> Result<T> {
        let mark = self.lisp.stack.len();
        self.lisp.compiling += 1;
        let (frames, names) = (vec![], vec![]);
        let result = work(&mut Compiler {
            session: self,
            frames,
            names,
            place,
            arguments: Value::Nil,
            depth: 0,
            forms: 0,
            in_library: false,
        });
        self.lisp.compiling -= 1;
        self.lisp.stack.truncate(mark);
        result.map_err(|error| self.with_place(error, place))
    }

    /// Compiles a form in which `variables` stand for the arguments later given to [`Session::evaluate`].
    pub fn compile(&mut self, form: Value, place: Option<Place>, variables: &[Symbol]) -> Result<Compiled> {
        let code = self.compile_form(form, place, variables)?;
        if !code.constants.is_empty() {
            if self.lisp.compiled.len().is_power_of_two() {
                self.lisp.compiled.retain(|code| code.strong_count() > 0);
            }
            self.lisp.compiled.push(Arc::downgrade(&code));
        }
        Ok(Compiled(code))
    }

    fn compile_form(&mut self, form: Value, place: Option<Place>, variables: &[Symbol]) -> Result<Arc<Lambda>> {
        self.with_compiler(place, |c| {
            let parameters = c.lisp.list(variables.iter().map(|&name| name.into()));
            // A lone string would be taken for documentation, were it not last.
            Ok(c.lambda(LAMBDA, parameters, &[form], false)?.0)
        })
    }

    /// A function of no arguments that evaluates a form.
    pub(super) fn thunk(&mut self, form: Value, place: Option<Place>) -> Result<Value> {
        let code = self.compile_form(form, place, &[])?;
        Ok(self.closure_of(code))
    }

    fn closure_of(&mut self, code: Arc<Lambda>) -> Value {
        // Code that `eval` makes and drops must bring the next collection nearer, like any other garbage.
        self.lisp.heap.fresh += 1024;
        self.lisp.add(Object::Function(Function::Closure(Arc::new(Closure { code, captured: Box::default() }))))
    }

    /// The function for `(name lambda-list . body)` in the library.
    pub(super) fn compile_definition(&mut self, definition: Value, is_macro: bool) -> Result<Value> {
        let code = self.with_compiler(None, |c| {
            c.in_library = true;
            let parts = c.need_list(definition)?;
            let name = c.function_name(parts[0])?;
            if is_macro {
                c.macro_function(name, parts[1], &parts[2..])
            } else {
                c.lambda(name, parts[1], &parts[2..], true)
            }
        })?;
        Ok(self.closure_of(code.0))
    }
}

impl Compiler<'_> {
    /// Compiles a form for its first value.
    fn one(&mut self, form: Value) -> Result<Node> {
        self.node(form, false)
    }

    fn each(&mut self, forms: &[Value]) -> Result<Vec<Node>> {
        forms.iter().map(|&form| self.one(form)).collect()
    }

    fn node(&mut self, form: Value, many: bool) -> Result<Node> {
        let outer = (self.place, self.arguments);
        let (names, frames) = (self.names.len(), self.frames.len());
        let written = || self.lisp.placed_items(self.arguments).take(32).find(|(item, _)| *item == form)?.1;
        self.place = self.lisp.place_of_first(form).or_else(written).or(self.place);
        let result = self.nested(|c| c.translate(form, many)).map_err(|error| self.with_place(error, self.place));
        (self.place, self.arguments) = outer;
        match result {
            Ok(node) if self.depth % LEVELS_BETWEEN_CHECKS == LEVELS_BETWEEN_CHECKS - 1 => {
                let node = Deep(node);
                Ok(Node::new(move |s, base| s.deeper(|s| node.get().eval(s, base))))
            }
            Err(Error::Fault(fault)) => {
                self.names.truncate(names);
                self.frames.truncate(frames);
                if frames > 1 {
                    let mut warning = fault.clone();
                    warning.severity = Severity::Warning;
                    self.report_warning(warning);
                }
                Ok(Node::new(move |_, _| Err(fault.clone().into())))
            }
            other => other,
        }
    }

    /// Goes one level into a form, unless it has grown beyond reason.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH || self.forms >= MAX_FORMS {
            let help = "check for a macro that expands into itself, or a form that contains itself";
            return Err(limit(
                "lisp::expansion",
                "this form grows too large or too deep as its macros are expanded".into(),
                help,
            ));
        }
        (self.depth, self.forms) = (self.depth + 1, self.forms + 1);
        let result = super::call::with_stack(|| work(self));
        self.depth -= 1;
        result
    }

    fn translate(&mut self, form: Value, many: bool) -> Result<Node> {
        if let Some(expansion) = self.expand_once(form)? {
            return self.node(expansion, many);
        }
        let Some((head, rest)) = self.lisp.uncons(form) else {
            return Ok(match form {
                Value::Symbol(name) if !name.is_keyword() => self.variable(name),
                _ => self.constant(form),
            });
        };
        self.arguments = rest;
        let arguments = self.form_arguments(form)?;
        let Value::Symbol(name) = head else {
            if self.lisp.function(head).is_none() && !self.lisp.first(head).is(LAMBDA) {
                let message =
                    format!("a form must begin with the name of a function, not {}", self.quoted_briefly(head));
                return Err(malformed(
                    message,
                    "if this list is data, put a `'` before it; otherwise check for an extra `(`",
                ));
            }
            let function = self.one(head)?;
            return self.call_node(move |s, base| function.eval(s, base), &arguments, many);
        };
        if let Some(index) = self.lookup(Space::Function, head) {
            let function = self.reference(index);
            return self.call_node(move |s, base| function.eval(s, base), &arguments, many);
        }
        let cell = self.lisp.globals.cell(name);
        if let Some(&Function::Operator(operator)) = self.lisp.function(self.lisp.globals[cell].function) {
            self.check_call(operator, &arguments)?;
            if let Action::Special(translate) = operator.action {
                return translate(self, &arguments, many)
                    .map_err(|error| named(error, operator.name, operator.arguments));
            }
            if let Some(node) = self.inline(operator, &arguments)? {
                return Ok(node);
            }
            // A structure's accessor fails where it is called, not at its `defstruct`.
            if matches!(operator.name, "%field" | "%set-field") {
                self.place = None;
            }
        }
        let function = move |s: &mut Session, _| {
            let function = s.lisp.globals[cell].function;
            // Calling the name itself gives the message for one that is undefined or has become a macro.
            Ok(if s.lisp.function(function).is_some_and(|found| !found.is_macro()) { function } else { head })
        };
        self.call_node(function, &arguments, many)
    }

    fn form_arguments(&self, form: Value) -> Result<Vec<Value>> {
        let dotted = |_| {
            malformed(
                format!("the form {} has a dot in it", self.quoted_briefly(form)),
                "if it is data, put a `'` before it",
            )
        };
        self.need_list(self.lisp.rest(form)).map_err(dotted)
    }

    /// Checks the number of a built-in operator's arguments, and the keywords that are written out.
    fn check_call(&mut self, operator: &'static Operator, arguments: &[Value]) -> Result {
        if !operator.accepts(arguments.len()) {
            return Err(wrong_count(
                operator.name,
                operator.arguments,
                (operator.least, operator.most),
                arguments.len(),
            ));
        }
        let keys = arguments.iter().skip(operator.keys_from.unwrap_or(usize::MAX)).step_by(2);
        let known = operator.arguments.split(' ').skip_while(|word| *word != "&key").skip(1);
        if keys.clone().any(|key| key.is(ALLOW_OTHER_KEYS)) || known.clone().any(|word| word.starts_with('&')) {
            return Ok(());
        }
        for key in keys.filter_map(|key| key.symbol()).filter(|key| key.is_keyword()) {
            if !known.clone().any(|word| word.eq_ignore_ascii_case(&self.symbols.name(key)[1..])) {
                let known: Vec<_> = known.map(|word| format!(":{word}")).collect();
                return Err(self.unknown_keyword(operator.name, key.into(), &known));
            }
        }
        Ok(())
    }

    fn call_node<F>(&mut self, function: F, arguments: &[Value], many: bool) -> Result<Node>
    where
        F: Fn(&mut Session, usize) -> Result<Value> + Send + Sync + 'static,
    {
        let (arguments, place) = (self.each(arguments)?, self.place);
        Ok(Node::new(move |s, base| {
            let frame = s.lisp.stack.len();
            s.lisp.stack.push(Value::Nil);
            s.push_each(&arguments, base)?;
            s.lisp.stack[frame] = function(s, base)?;
            let outer = s.lisp.site;
            s.lisp.site = place.or(outer);
            let result = s.invoke_frame(frame);
            s.lisp.site = outer;
            s.lisp.stack.truncate(frame);
            s.lisp.many &= many;
            result.map_err(|error| s.with_place(error, place))
        }))
    }

    fn constant(&mut self, value: Value) -> Node {
        if let (Value::Cons(_) | Value::Object(_), Some(frame)) = (value, self.frames.last_mut()) {
            frame.constants.push(value);
        }
        Node::Constant(value)
    }

    /// Compiles forms that run in turn and give the last one's values.
    fn sequence(&mut self, forms: &[Value], many: bool) -> Result<Node> {
        let Some((&last, before)) = forms.split_last() else { return Ok(Node::Constant(Value::Nil)) };
        let (before, last) = (self.each(before)?, self.node(last, many)?);
        if before.is_empty() {
            return Ok(last);
        }
        Ok(Node::new(move |s, base| {
            for node in &before {
                node.eval(s, base)?;
            }
            last.eval(s, base)
        }))
    }

    /// Compiles the form that a template describes.
    fn built(&mut self, template: &'static str, values: &[Value], many: bool) -> Result<Node> {
        let form = self.form(template, values);
        self.node(form, many)
    }

    /// What a form becomes when it is expanded until it is no macro call, if it was one.
    pub fn expand_fully(&mut self, form: Value) -> Result<Option<Value>> {
        let Some(expansion) = self.expand_once(form)? else { return Ok(None) };
        Ok(self.nested(|c| c.expand_fully(expansion))?.or(Some(expansion)))
    }

    /// A form's expansion, if it is a macro call or a symbol macro.
    pub fn expand_once(&mut self, form: Value) -> Result<Option<Value>> {
        let (space, name) = self.lisp.uncons(form).map_or((Space::Variable, form), |(head, _)| (Space::Function, head));
        let Value::Symbol(symbol) = name else { return Ok(None) };
        let function = match (self.lookup(space, name).map(|index| self.names[index].meaning), space) {
            (Some(Meaning::Macro(expansion)), Space::Variable) => return Ok(Some(expansion)),
            (Some(Meaning::Macro(function)), _) => return self.call(function, &[form]).map(Some),
            (Some(_), _) => return Ok(None),
            (None, Space::Variable) => {
                let global = self.lisp.globals.find(symbol).filter(|global| global.declared == Declared::SymbolMacro);
                return Ok(global.map(|global| global.value));
            }
            (None, _) => self.lisp.globals.function_of(symbol),
        };
        match self.lisp.function(function) {
            Some(&Function::Macro(function)) => self.call(function, &[form]).map(Some),
            Some(&Function::Library(entry)) if entry.is_macro => {
                self.load_entry(function, entry)?;
                self.expand_once(form)
            }
            Some(&Function::CommandMacro(command, function)) => self.expand_command(command, function, form).map(Some),
            Some(&Function::Operator(operator @ &Operator { action: Action::Macro(expand), .. })) => {
                let arguments = self.form_arguments(form)?;
                self.check_call(operator, &arguments)?;
                self.arguments = self.lisp.rest(form);
                expand(self, &arguments).map(Some).map_err(|error| named(error, operator.name, operator.arguments))
            }
            // Its arguments may not be forms at all, so they are left out.
            Some(Function::Unsupported(_)) => Ok(Some(self.lisp.list([function]))),
            _ => Ok(None),
        }
    }

    fn expand_command(&mut self, command: &Command, function: Value, form: Value) -> Result<Value> {
        let arguments = self.form_arguments(form)?;
        let quoted = match command.syntax {
            Syntax::QuoteRest(quoted) | Syntax::Body { quoted, .. } => quoted,
            Syntax::QuoteFirst => 1,
            _ => arguments.len(),
        };
        let leading = quoted + if let Syntax::Body { evaluated, .. } = command.syntax { evaluated } else { 0 };
        if arguments.len() < leading {
            return Err(wrong_count(command.name, command.arguments, (leading, usize::MAX), arguments.len()));
        }
        let mut call = vec![function];
        call.extend(arguments[..quoted].iter().map(|&argument| self.form("'$0", &[argument])));
        call.extend(&arguments[quoted..leading]);
        // The form's own tail is passed on, since its cells know their places.
        let tail = (0..=leading).fold(form, |list, _| self.lisp.rest(list));
        match command.syntax {
            Syntax::QuoteFirst => call.extend(&arguments[leading..]),
            Syntax::QuoteRest(_) => call.push(self.form("'$0", &[tail])),
            Syntax::Body { .. } => call.push(self.form("(lambda () @0)", &[tail])),
            _ => {}
        }
        Ok(self.list_of(&call))
    }
}

/// A node far down a tree. Dropping it recurses, so that too makes sure of its stack.
struct Deep(Node);

impl Deep {
    fn get(&self) -> &Node {
        &self.0
    }
}

impl Drop for Deep {
    fn drop(&mut self) {
        let node = std::mem::replace(&mut self.0, Node::Constant(Value::Nil));
        super::call::with_stack(|| drop(node));
    }
}
