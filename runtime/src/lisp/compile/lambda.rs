//! Functions and their lambda lists.

use super::super::fault::malformed;
use super::super::machine::Parameters;
use super::super::names::{AUX, BODY, ENVIRONMENT, KEYS, LAMBDA, OPTIONAL, OTHER_KEYS, REST, UNBOUND, WHOLE};
use super::super::operator::{Operator, expander, special};
use super::binding::Body;
use super::scope::Space;
use super::tree::{Function, Node, Step, VariableId};
use super::{Compiler, NodeId};
use crate::lisp::{Result, Symbol, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    special("lambda", "lambda-list &body body", |c, a| c.closure(LAMBDA, a[0], &a[1..], false)),
    special("%named-lambda", "name lambda-list &body body", |c, a| {
        let name = c.function_name(a[0])?;
        c.closure(name, a[1], &a[2..], true)
    }),
    special("%macro-lambda", "name lambda-list &body body", |c, a| {
        let name = c.function_name(a[0])?;
        c.macro_function(name, a[1], &a[2..]).map(|function| c.add(Node::Function(Box::new(function))))
    }),
    special("function", "name", |c, a| {
        if c.lisp.first(a[0]).is(LAMBDA) {
            return c.node(a[0]);
        }
        let name = c.function_name(a[0])?;
        Ok(match c.lexical(Space::Function, name.into()) {
            Some(function) => c.read(function),
            None => {
                let cell = c.lisp.globals.cell(name);
                c.add(Node::GlobalFunction(cell))
            }
        })
    }),
    expander("destructuring-bind", "lambda-list list &body body", |c, a| {
        let mut bindings = vec![];
        c.destructure(a[0], a[1], a[0], &mut bindings)?;
        let (bindings, body) = (c.list_of(&bindings), c.list_of(&a[2..]));
        Ok(c.form("(let* $0 @1)", &[bindings, body]))
    }),
];

/// A parameter that may be left out.
struct Defaulted {
    name: Value,
    key: Value,
    default: Value,
    supplied: Value,
}

#[derive(Default)]
struct LambdaList {
    whole: Option<Value>,
    required: Vec<Value>,
    optional: Vec<Defaulted>,
    rest: Option<Value>,
    keys: Option<Vec<Defaulted>>,
    other_keys: bool,
    auxiliary: Vec<(Value, Value)>,
}

impl Compiler<'_> {
    pub(super) fn closure(&mut self, name: Symbol, lambda_list: Value, forms: &[Value], block: bool) -> Result<NodeId> {
        self.lambda(name, lambda_list, forms, block).map(|function| self.add(Node::Function(Box::new(function))))
    }

    /// Compiles a function. With `block`, its body can be left with `(return-from name)`.
    pub(super) fn lambda(
        &mut self,
        name: Symbol,
        lambda_list: Value,
        forms: &[Value],
        block: bool,
    ) -> Result<Function> {
        let (list, mut body) = (self.lambda_list(lambda_list)?, self.body(forms));
        if block {
            let text = self.symbols.name(name).trim_start_matches("(SETF ").trim_end_matches(')').to_owned();
            let parts = [self.symbol_named(&text), self.list_of(&body.forms)];
            body.forms = vec![self.form("(block $0 @1)", &parts)];
        }
        let parameters = Parameters {
            required: list.required.len(),
            optional: list.optional.len(),
            rest: list.rest.is_some(),
            keys: list.keys.as_ref().map(|keys| keys.iter().map(|parameter| parameter.key).collect()),
            other_keys: list.other_keys,
        };
        self.captures.push(vec![]);
        self.barriers += 1;
        let (mark, first) = (self.names.len(), self.tree.variables.len());
        let arguments = first..first + parameters.registers();
        arguments.clone().for_each(|_| _ = self.new_variable());
        let steps = self.parameter_steps(&list, first, &body)?;
        let body = self.scope(mark, steps, &body)?;
        self.barriers -= 1;
        let captures = self.captures.pop().unwrap_or_default();
        Ok(Function { name, lambda_list, parameters, arguments, captures, body })
    }

    fn parameter_steps(&mut self, list: &LambdaList, first: VariableId, body: &Body) -> Result<Vec<Step>> {
        let (mut steps, mut arguments) = (vec![], first..);
        for (&name, argument) in list.required.iter().zip(&mut arguments) {
            self.adopt(name, argument, body, &mut steps)?;
        }
        for (parameter, argument) in list.optional.iter().zip(&mut arguments) {
            self.default_steps(parameter, argument, body, &mut steps)?;
        }
        for (&name, argument) in list.rest.iter().zip(&mut arguments) {
            self.adopt(name, argument, body, &mut steps)?;
        }
        for (parameter, argument) in list.keys.iter().flatten().zip(&mut arguments) {
            self.default_steps(parameter, argument, body, &mut steps)?;
        }
        for &(name, form) in &list.auxiliary {
            let variable = self.node(form).map(|value| self.let_step(value, &mut steps))?;
            self.adopt(name, variable, body, &mut steps)?;
        }
        Ok(steps)
    }

    /// Chooses between two nodes by whether an argument was left out.
    fn if_missing(&mut self, argument: VariableId, then: Value, otherwise: Option<Value>) -> Result<NodeId> {
        let (mark, given) = (self.constant(UNBOUND), self.read(argument));
        let (test, then) = (self.same(mark, given), self.node(then)?);
        let otherwise = otherwise.map_or(given, |value| self.constant(value));
        Ok(self.add(Node::If([test, then, otherwise])))
    }

    fn default_steps(
        &mut self,
        parameter: &Defaulted,
        argument: VariableId,
        body: &Body,
        steps: &mut Vec<Step>,
    ) -> Result {
        let variable = self.if_missing(argument, parameter.default, None).map(|value| self.let_step(value, steps))?;
        self.adopt(parameter.name, variable, body, steps)?;
        if parameter.supplied.is_true() {
            let flag =
                self.if_missing(argument, Value::Nil, Some(Value::T)).map(|value| self.let_step(value, steps))?;
            self.adopt(parameter.supplied, flag, body, steps)?;
        }
        Ok(())
    }

    fn lambda_list(&mut self, written: Value) -> Result<LambdaList> {
        let mut cells = self.lisp.cells(written);
        let items: Vec<_> = cells.by_ref().map(|(_, item)| item).collect();
        if items.is_empty() && written.is_true() || matches!(cells.rest, Value::Cons(_)) {
            return Err(malformed(
                format!("{} is not a list of parameters", self.quoted_briefly(written)),
                "write them as in `(a b)`, or `()` for none",
            ));
        }
        let (mut list, mut section) = (LambdaList { rest: cells.rest.filled(), ..LambdaList::default() }, None);
        for item in items {
            match (item.symbol(), section) {
                (Some(OTHER_KEYS), _) => list.other_keys = true,
                (Some(KEYS), _) => (section, list.keys) = (Some(KEYS), Some(vec![])),
                (marker @ Some(OPTIONAL | REST | BODY | AUX | WHOLE | ENVIRONMENT), _) => section = marker,
                (_, None) => list.required.push(item),
                (_, Some(WHOLE)) => (list.whole, section) = (Some(item), None),
                (_, Some(ENVIRONMENT)) => {
                    list.auxiliary.push((item, Value::Nil));
                    section = None;
                }
                (_, Some(REST | BODY)) if list.rest.is_none() => list.rest = Some(item),
                (_, Some(OPTIONAL)) => list.optional.push(self.defaulted(item, false)?),
                (_, Some(KEYS)) => list.keys.get_or_insert_default().push(self.defaulted(item, true)?),
                (_, Some(AUX)) => list.auxiliary.push(self.binding(item)?),
                _ => {
                    return Err(malformed(
                        "only one parameter may follow `&rest`",
                        "put the others before it, or after `&key`",
                    ));
                }
            }
        }
        Ok(list)
    }

    fn defaulted(&mut self, item: Value, keyed: bool) -> Result<Defaulted> {
        let parts = if let Value::Cons(_) = item { self.need_list(item)? } else { vec![item] };
        let (key, name) = match parts[0] {
            pair @ Value::Cons(_) if keyed => self.binding(pair)?,
            name if keyed => (self.keyword_for(name), name),
            name => (Value::Nil, name),
        };
        Ok(Defaulted { name, key, default: arg(&parts, 1), supplied: arg(&parts, 2) })
    }

    /// Compiles a macro's function, which takes the whole form.
    pub(super) fn macro_function(&mut self, name: Symbol, mut pattern: Value, forms: &[Value]) -> Result<Function> {
        let (form, mut bindings) = (self.gensym(), vec![]);
        if self.lisp.first(pattern).is(WHOLE) {
            let whole = self.lisp.first(self.lisp.rest(pattern));
            bindings.push(self.list_of(&[whole, form]));
            pattern = self.lisp.rest(self.lisp.rest(pattern));
        }
        let (arguments, shape) = (self.form("(cdr $0)", &[form]), self.lisp.cons(name.into(), pattern));
        self.destructure(pattern, arguments, shape, &mut bindings)?;
        let parts = [self.list_of(&bindings), self.list_of(forms), self.list_of(&[form])];
        let body = self.form("(let* $0 @1)", &parts);
        self.lambda(name, parts[2], &[body], true)
    }

    /// Adds the `let*` bindings that match a pattern to a form's value. A mismatch is reported against `shape`.
    fn destructure(&mut self, pattern: Value, form: Value, shape: Value, bindings: &mut Vec<Value>) -> Result {
        if pattern.symbol().is_some() {
            bindings.push(self.list_of(&[pattern, form]));
            return Ok(());
        }
        let (list, rest) = (self.lambda_list(pattern)?, self.gensym());
        let most = (list.rest.is_none() && list.keys.is_none()).then_some(list.required.len() + list.optional.len());
        bindings.push(
            self.form("($0 (%match $1 $2 $3 '$4))", &[rest, form, list.required.len().into(), most.into(), shape]),
        );
        let mut parts: Vec<_> = list.whole.map(|name| (name, rest)).into_iter().collect();
        parts.extend(list.required.iter().map(|&name| (name, self.form("(pop $0)", &[rest]))));
        let defaulted = |c: &mut Self, parts: &mut Vec<_>, parameter: &Defaulted, found: Value, take: &'static str| {
            let tail = c.gensym();
            parts.push((tail, found));
            parts.push((parameter.name, c.form(take, &[tail, parameter.default, rest])));
            parts.extend(parameter.supplied.filled().map(|name| (name, c.form("(consp $0)", &[tail]))));
        };
        for parameter in &list.optional {
            defaulted(self, &mut parts, parameter, rest, "(if $0 (pop $2) $1)");
        }
        parts.extend(list.rest.map(|name| (name, rest)));
        for parameter in list.keys.iter().flatten() {
            let found = self.form("(%property-tail $0 '$1)", &[rest, parameter.key]);
            defaulted(self, &mut parts, parameter, found, "(if $0 (car $0) $1)");
        }
        parts.extend(list.auxiliary);
        parts.into_iter().try_for_each(|(pattern, form)| {
            let pattern = pattern.filled().unwrap_or_else(|| self.gensym());
            self.nested(|c| c.destructure(pattern, form, shape, bindings))
        })
    }
}
