//! Turning a form into instructions: first into a `tree`, in which it is known which variables are set and which are
//! captured, and then, by `emit`, into code for the machine.
//!
//! A malformed form compiles to its own error, as in SBCL: a function that is never called cannot stop a file.

mod backquote;
mod binding;
mod control;
mod emit;
mod inline;
mod lambda;
mod looping;
mod macros;
mod place;
mod scope;
mod tree;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use mindfield_grammar::Severity;

use self::scope::{Meaning, Name, Space};
pub(super) use self::tree::NodeId;
use self::tree::{Node, Nodes, Tree, VariableId};
use super::fault::{limit, malformed, named, wrong_count};
use super::globals::Declared;
use super::names::{ALLOW_OTHER_KEYS, LAMBDA};
use super::object::Function;
use super::operator::{Action, Operator};
use super::{Compiled, CompiledForm, Place};
use crate::lisp::{Command, Embedding, Error, Result, Session, Symbol, Syntax, Value};

pub(super) const TABLES: &[&[Operator]] =
    &[binding::TABLE, control::TABLE, lambda::TABLE, macros::TABLE, place::TABLE, looping::TABLE, backquote::TABLE];

/// How deeply forms may nest once their macros are expanded.
const MAX_DEPTH: usize = 4000;
/// How many forms one top-level form may expand into.
const MAX_FORMS: usize = 2_000_000;

pub(super) struct Compiler<'s> {
    session: &'s mut Session,
    tree: Tree,
    /// What each function that is being compiled captures, the outermost first.
    captures: Vec<Vec<VariableId>>,
    /// How many functions and `unwind-protect` forms lie around this point. No jump crosses one.
    barriers: usize,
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
    /// Does some work with a compiler. Nothing is collected meanwhile.
    pub(super) fn with_compiler<T>(
        &mut self,
        place: Option<Place>,
        work: impl FnOnce(&mut Compiler) -> Result<T>,
    ) -> Result<T> {
        let mark = self.lisp.stack.len();
        self.lisp.compiling += 1;
        let result = work(&mut Compiler {
            session: self,
            tree: Tree::default(),
            captures: vec![],
            barriers: 0,
            names: vec![],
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
        let form = Arc::new(self.compile_form(form, place, variables)?);
        if self.lisp.compiled.len() == self.lisp.compiled.capacity() {
            self.lisp.compiled.retain(|form| form.strong_count() > 0);
            let room = self.lisp.compiled.len() + 1;
            self.lisp.compiled.reserve(room);
        }
        self.lisp.compiled.push(Arc::downgrade(&form));
        Ok(Compiled(form))
    }

    fn compile_form(&mut self, form: Value, place: Option<Place>, variables: &[Symbol]) -> Result<CompiledForm> {
        self.with_compiler(place, |c| {
            let parameters = c.lisp.list(variables.iter().map(|&name| name.into()));
            // A lone string would be taken for documentation, were it not last.
            let function = c.lambda(LAMBDA, parameters, &[form], false)?;
            Ok(CompiledForm { arithmetic: c.lone_arithmetic(function.body), function: c.finish(&function) })
        })
    }

    /// A function of no arguments that evaluates a form.
    pub(super) fn thunk(&mut self, form: Value, place: Option<Place>) -> Result<Value> {
        Ok(self.compile_form(form, place, &[])?.function)
    }

    /// The function for `(name lambda-list . body)` in the library.
    pub(super) fn compile_definition(&mut self, definition: Value, is_macro: bool) -> Result<Value> {
        self.with_compiler(None, |c| {
            c.in_library = true;
            let parts = c.need_list(definition)?;
            let name = c.function_name(parts[0])?;
            let function = if is_macro {
                c.macro_function(name, parts[1], &parts[2..])
            } else {
                c.lambda(name, parts[1], &parts[2..], true)
            }?;
            Ok(c.finish(&function))
        })
    }
}

impl Compiler<'_> {
    /// The function object for a function that captures nothing.
    fn finish(&mut self, function: &tree::Function) -> Value {
        emit::function_object(&mut self.session.lisp, &self.tree, function)
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.tree.nodes.push((node, self.place));
        self.tree.nodes.len() - 1
    }

    fn each(&mut self, forms: &[Value]) -> Result<Nodes> {
        forms.iter().map(|&form| self.node(form)).collect()
    }

    fn node(&mut self, form: Value) -> Result<NodeId> {
        let outer = (self.place, self.arguments);
        let (names, functions, barriers) = (self.names.len(), self.captures.len(), self.barriers);
        let written = || self.lisp.placed_items(self.arguments).take(32).find(|(item, _)| *item == form)?.1;
        self.place = self.lisp.place_of_first(form).or_else(written).or(self.place);
        let result = self.nested(|c| c.translate(form)).map_err(|error| self.with_place(error, self.place));
        (self.place, self.arguments) = outer;
        let Err(Error::Fault(fault)) = result else { return result };
        self.names.truncate(names);
        self.captures.truncate(functions);
        self.barriers = barriers;
        if functions > 1 {
            let mut warning = fault.clone();
            warning.severity = Severity::Warning;
            self.report_warning(warning);
        }
        Ok(self.add(Node::Fail(fault)))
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

    fn translate(&mut self, form: Value) -> Result<NodeId> {
        if let Some(expansion) = self.expand_once(form)? {
            return self.node(expansion);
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
            let function = self.node(head)?;
            return self.call_node(function, &arguments);
        };
        if let Some(function) = self.lexical(Space::Function, head) {
            let function = self.read(function);
            return self.call_node(function, &arguments);
        }
        let cell = self.lisp.globals.cell(name);
        let inlined = match self.lisp.function(self.lisp.globals[cell].function) {
            Some(&Function::Operator(operator)) => {
                self.check_call(operator, &arguments)?;
                if let Action::Special(translate) = operator.action {
                    return translate(self, &arguments)
                        .map_err(|error| named(error, operator.name, operator.arguments));
                }
                self.inline(operator, cell, &arguments)?
            }
            _ => self.inline_accessor(cell, &arguments)?,
        };
        inlined.map_or_else(|| self.each(&arguments).map(|arguments| self.add(Node::CallGlobal(cell, arguments))), Ok)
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

    fn call_node(&mut self, function: NodeId, arguments: &[Value]) -> Result<NodeId> {
        let mut parts = self.each(arguments)?;
        parts.insert(0, function);
        Ok(self.add(Node::Call { parts, spreads_last: false }))
    }

    fn constant(&mut self, value: Value) -> NodeId {
        self.add(Node::Constant(value))
    }

    /// Compiles forms that run in turn and give the last one's values.
    fn sequence(&mut self, forms: &[Value]) -> Result<NodeId> {
        match *forms {
            [] => Ok(self.constant(Value::Nil)),
            [only] => self.node(only),
            _ => self.each(forms).map(|nodes| self.add(Node::Sequence(nodes))),
        }
    }

    /// Compiles the form that a template describes.
    fn built(&mut self, template: &'static str, values: &[Value]) -> Result<NodeId> {
        let form = self.form(template, values);
        self.node(form)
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
        let function = match (self.lookup(space, name), space) {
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
