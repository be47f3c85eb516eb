//! The forms that bind and set variables, local functions and local macros.

use super::super::globals::Cell;
use super::super::names::{DECLARE, SPECIAL, UNBOUND};
use super::super::operator::{Operator, special};
use super::scope::{Mark, Meaning, Space};
use super::{Compiler, Node};
use crate::lisp::{Result, Session, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    special("let", "bindings &body body", |c, a, many| bind(c, a, many, false)),
    special("let*", "bindings &body body", |c, a, many| bind(c, a, many, true)),
    special("locally", "&body body", |c, a, many| {
        let (mark, body) = (c.mark(), c.body(a));
        c.scope(mark, vec![], &body, many)
    }),
    special("setq", "&rest variables-and-values", |c, a, _| match *a {
        [name, value] if c.expand_once(name)?.is_none() => c.assignment(name, value),
        _ => {
            let pairs = c.list_of(a);
            c.built("(setf @0)", &[pairs], false)
        }
    }),
    special("multiple-value-bind", "variables form &body body", bind_values),
    special("flet", "definitions &body body", |c, a, many| bind_functions(c, a, many, false)),
    special("labels", "definitions &body body", |c, a, many| bind_functions(c, a, many, true)),
    special("macrolet", "definitions &body body", |c, a, many| {
        let mark = c.mark();
        for definition in c.need_list(a[0])? {
            let (name, parts) = c.definition(definition)?;
            // The macro runs now, so it can see other local macros but no variables.
            let outer = std::mem::take(&mut c.names);
            let macros = outer.iter().filter(|name| matches!(name.meaning, Meaning::Macro(_)));
            macros.for_each(|name| c.declare(name.space, name.name, name.meaning).used = true);
            let code = c.macro_function(name, parts[0], &parts[1..]);
            c.names = outer;
            let function = c.closure_of(code?.0);
            c.declare(Space::Function, name.into(), Meaning::Macro(function));
        }
        let body = c.body(&a[1..]);
        c.scope(mark, vec![], &body, many)
    }),
    special("symbol-macrolet", "definitions &body body", |c, a, many| {
        let (mark, body) = (c.mark(), c.body(&a[1..]));
        for definition in c.need_list(a[0])? {
            let (name, expansion) = c.binding(definition)?;
            c.declare(Space::Variable, name, Meaning::Macro(expansion));
        }
        c.scope(mark, vec![], &body, many)
    }),
    special("progv", "symbols values &body body", |c, a, many| {
        let (lists, body) = (c.built("(cons $0 $1)", a, false)?, c.sequence(&a[2..], many)?);
        Ok(Node::new(move |s, base| {
            let lists = lists.eval(s, base)?;
            let (names, values) = (s.need_list(s.lisp.first(lists))?, s.need_list(s.lisp.rest(lists))?);
            let count = s.lisp.bindings.len();
            for (index, name) in names.iter().filter_map(|name| name.symbol()).enumerate() {
                let cell = s.lisp.globals.cell(name);
                s.lisp.bind(cell, values.get(index).copied().unwrap_or(UNBOUND));
            }
            let result = body.eval(s, base);
            s.lisp.unbind(count);
            result
        }))
    }),
];

/// One thing that happens as a scope is entered.
pub(super) enum Step {
    /// Evaluates a form into a slot.
    Set(usize, Node),
    /// Binds a special variable to a slot's value.
    Bind(usize, Cell),
}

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

    /// Compiles a body, ends the scope that began at `mark`, and gives code that takes the steps and runs the body.
    pub(super) fn scope(&mut self, mark: Mark, steps: Vec<Step>, body: &Body, many: bool) -> Result<Node> {
        for &name in &body.specials {
            self.declare(Space::Variable, name, Meaning::Special);
        }
        let body = self.sequence(&body.forms, many)?;
        let needs_tidying = self.leave(mark) || steps.iter().any(|step| matches!(step, Step::Bind(..)));
        if steps.is_empty() && !needs_tidying {
            return Ok(body);
        }
        let run = move |s: &mut Session, base: usize| {
            for step in &steps {
                match step {
                    Step::Set(slot, node) => s.lisp.stack[base + slot] = node.eval(s, base)?,
                    Step::Bind(slot, cell) => s.lisp.bind(*cell, s.lisp.stack[base + slot]),
                }
            }
            body.eval(s, base)
        };
        if !needs_tidying {
            return Ok(Node::new(run));
        }
        Ok(Node::new(move |s, base| {
            let bindings = s.lisp.bindings.len();
            let result = run(s, base);
            s.lisp.unbind(bindings);
            s.lisp.release(base + mark.slot);
            result
        }))
    }

    /// Makes a slot a variable, adding the step that binds it if it is special.
    pub(super) fn adopt(&mut self, name: Value, slot: usize, body: &Body, steps: &mut Vec<Step>) -> Result {
        steps.extend(self.declare_variable(name, slot, &body.specials)?.map(|cell| Step::Bind(slot, cell)));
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

fn bind(c: &mut Compiler, a: &[Value], many: bool, in_turn: bool) -> Result<Node> {
    let (mark, body, mut steps, mut waiting) = (c.mark(), c.body(&a[1..]), vec![], vec![]);
    for binding in c.need_list(a[0])? {
        let ((name, form), slot) = (c.binding(binding)?, c.new_slot());
        steps.push(Step::Set(slot, c.one(form)?));
        if in_turn { c.adopt(name, slot, &body, &mut steps)? } else { waiting.push((name, slot)) }
    }
    for (name, slot) in waiting {
        c.adopt(name, slot, &body, &mut steps)?;
    }
    c.scope(mark, steps, &body, many)
}

fn bind_values(c: &mut Compiler, a: &[Value], many: bool) -> Result<Node> {
    let (mark, body, names) = (c.mark(), c.body(&a[2..]), c.need_list(a[0])?);
    let slots: Vec<_> = names.iter().map(|_| c.new_slot()).collect();
    let (form, count) = (c.node(a[1], true)?, names.len());
    let receive = Node::new(move |s, base| {
        let (first, top) = (form.eval(s, base)?, s.lisp.stack.len());
        s.lisp.push_values(first);
        s.lisp.stack.resize(top + count, Value::Nil);
        s.lisp.stack.copy_within(top.., base + mark.slot);
        s.lisp.stack.truncate(top);
        Ok(Value::Nil)
    });
    let mut steps = vec![Step::Set(c.new_slot(), receive)];
    for (name, slot) in names.into_iter().zip(slots) {
        c.adopt(name, slot, &body, &mut steps)?;
    }
    c.scope(mark, steps, &body, many)
}

fn bind_functions(c: &mut Compiler, a: &[Value], many: bool, recursive: bool) -> Result<Node> {
    let (mark, body, mut definitions, mut steps) = (c.mark(), c.body(&a[1..]), vec![], vec![]);
    for definition in c.need_list(a[0])? {
        definitions.push((c.definition(definition)?, c.new_slot()));
    }
    let declare = |c: &mut Compiler| {
        for ((name, _), slot) in &definitions {
            c.declare_slot(Space::Function, (*name).into(), *slot);
        }
    };
    if recursive {
        declare(c);
    }
    for ((name, parts), slot) in &definitions {
        steps.push(Step::Set(*slot, c.closure(*name, parts[0], &parts[1..], true)?));
    }
    if !recursive {
        declare(c);
    }
    c.scope(mark, steps, &body, many)
}
