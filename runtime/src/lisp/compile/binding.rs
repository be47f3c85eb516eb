//! The forms that bind and set variables, local functions and local macros.

use super::super::machine::Watch;
use super::super::names::{DECLARE, SPECIAL};
use super::super::operator::{Operator, special};
use super::scope::{Meaning, Space};
use super::tree::{Node, Step, VariableId};
use super::{Compiler, NodeId};
use crate::lisp::{Result, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    special("let", "bindings &body body", |c, a| bind(c, a, false)),
    special("let*", "bindings &body body", |c, a| bind(c, a, true)),
    special("locally", "&body body", |c, a| c.scope(c.names.len(), vec![], &c.body(a))),
    special("setq", "&rest variables-and-values", |c, a| match *a {
        [name, value] if c.expand_once(name)?.is_none() => c.assignment(name, value),
        _ => {
            let pairs = c.list_of(a);
            c.built("(setf @0)", &[pairs])
        }
    }),
    special("multiple-value-bind", "variables form &body body", bind_values),
    special("flet", "definitions &body body", |c, a| bind_functions(c, a, false)),
    special("labels", "definitions &body body", |c, a| bind_functions(c, a, true)),
    special("macrolet", "definitions &body body", |c, a| {
        let mark = c.names.len();
        for definition in c.need_list(a[0])? {
            let (name, parts) = c.definition(definition)?;
            // The macro runs now, so it can see other local macros but no variables.
            let macros = c.names.iter().filter(|name| matches!(name.meaning, Meaning::Macro(_))).copied().collect();
            let outer = std::mem::replace(&mut c.names, macros);
            let function = c.macro_function(name, parts[0], &parts[1..]);
            c.names = outer;
            let function = c.finish(&function?);
            c.declare(Space::Function, name.into(), Meaning::Macro(function));
        }
        c.scope(mark, vec![], &c.body(&a[1..]))
    }),
    special("symbol-macrolet", "definitions &body body", |c, a| {
        let (mark, body) = (c.names.len(), c.body(&a[1..]));
        for definition in c.need_list(a[0])? {
            let (name, expansion) = c.binding(definition)?;
            c.declare(Space::Variable, name, Meaning::Macro(expansion));
        }
        c.scope(mark, vec![], &body)
    }),
    special("progv", "symbols values &body body", |c, a| {
        let body = [&[c.form("(%bind $0 $1)", a)], &a[2..]].concat();
        c.guarded(Watch::Nothing, Value::Nil, &body)
    }),
];

/// The forms of a body, less its declarations and documentation.
pub(super) struct Body {
    pub specials: Vec<Value>,
    pub forms: Vec<Value>,
}

impl Compiler<'_> {
    pub(super) fn body(&self, mut forms: &[Value]) -> Body {
        let mut specials = vec![];
        while let [first, rest @ ..] = forms {
            if self.lisp.first(*first).is(DECLARE) {
                let declarations =
                    self.lisp.items(*first).filter(|&declaration| self.lisp.first(declaration).is(SPECIAL));
                specials.extend(declarations.flat_map(|declaration| self.lisp.items(declaration).skip(1)));
            } else if rest.is_empty() || self.str(*first).is_none() {
                break;
            }
            forms = rest;
        }
        Body { specials, forms: forms.to_vec() }
    }

    /// Compiles a body, forgets the names from `mark` on, and gives the node that takes the steps and runs the body.
    pub(super) fn scope(&mut self, mark: usize, steps: Vec<Step>, body: &Body) -> Result<NodeId> {
        for &name in &body.specials {
            self.declare(Space::Variable, name, Meaning::Special);
        }
        let body = self.sequence(&body.forms)?;
        self.names.truncate(mark);
        Ok(if steps.is_empty() { body } else { self.add(Node::Scope(steps, body)) })
    }

    /// Adds the step that gives a new variable its value.
    pub(super) fn let_step(&mut self, value: NodeId, steps: &mut Vec<Step>) -> VariableId {
        let variable = self.new_variable();
        steps.push(Step::Let(variable, value));
        variable
    }

    /// Gives a variable its name, adding the step that binds that if it is special.
    pub(super) fn adopt(&mut self, name: Value, variable: VariableId, body: &Body, steps: &mut Vec<Step>) -> Result {
        steps.extend(self.declare_variable(name, variable, &body.specials)?.map(|cell| Step::Bind(cell, variable)));
        Ok(())
    }

    /// The name and the form of `name`, `(name)` or `(name form)`.
    pub(super) fn binding(&self, binding: Value) -> Result<(Value, Value)> {
        let Value::Cons(_) = binding else { return Ok((binding, Value::Nil)) };
        match self.need_list(binding)? {
            parts if parts.len() <= 2 => Ok((parts[0], arg(&parts, 1))),
            _ => Err(self.wrong_type("a binding such as `(name value)`", binding)),
        }
    }

    /// The name of `(name lambda-list . body)`, and the rest.
    fn definition(&mut self, definition: Value) -> Result<(crate::lisp::Symbol, Vec<Value>)> {
        match &self.need_list(definition)?[..] {
            [name, rest @ ..] if !rest.is_empty() => Ok((self.function_name(*name)?, rest.to_vec())),
            _ => Err(self.wrong_type("a definition such as `(name (arguments) body)`", definition)),
        }
    }
}

fn bind(c: &mut Compiler, a: &[Value], in_turn: bool) -> Result<NodeId> {
    let (mark, body, mut steps, mut waiting) = (c.names.len(), c.body(&a[1..]), vec![], vec![]);
    for binding in c.need_list(a[0])? {
        let (name, form) = c.binding(binding)?;
        let variable = c.node(form).map(|value| c.let_step(value, &mut steps))?;
        if in_turn { c.adopt(name, variable, &body, &mut steps)? } else { waiting.push((name, variable)) }
    }
    for (name, variable) in waiting {
        c.adopt(name, variable, &body, &mut steps)?;
    }
    c.scope(mark, steps, &body)
}

fn bind_values(c: &mut Compiler, a: &[Value]) -> Result<NodeId> {
    let (mark, body, names) = (c.names.len(), c.body(&a[2..]), c.need_list(a[0])?);
    let variables: Vec<_> = names.iter().map(|_| c.new_variable()).collect();
    let mut steps = vec![Step::Receive(variables.clone(), c.node(a[1])?)];
    for (name, variable) in names.into_iter().zip(variables) {
        c.adopt(name, variable, &body, &mut steps)?;
    }
    c.scope(mark, steps, &body)
}

fn bind_functions(c: &mut Compiler, a: &[Value], recursive: bool) -> Result<NodeId> {
    let (mark, body, mut definitions, mut steps) = (c.names.len(), c.body(&a[1..]), vec![], vec![]);
    for definition in c.need_list(a[0])? {
        definitions.push((c.definition(definition)?, c.new_variable()));
    }
    let declare = |c: &mut Compiler| {
        for ((name, _), variable) in &definitions {
            c.declare(Space::Function, (*name).into(), Meaning::Variable(*variable));
        }
    };
    if recursive {
        declare(c);
        steps.extend(definitions.iter().map(|&(_, variable)| Step::Let(variable, c.constant(Value::Nil))));
    }
    for &((name, ref parts), variable) in &definitions {
        let function = c.closure(name, parts[0], &parts[1..], true)?;
        steps.push(if recursive { Step::Do(c.set(variable, function)) } else { Step::Let(variable, function) });
    }
    if !recursive {
        declare(c);
    }
    c.scope(mark, steps, &body)
}
