//! Functions and their lambda lists.

use std::sync::Arc;

use super::super::fault::malformed;
use super::super::names::{AUX, BODY, ENVIRONMENT, KEYS, LAMBDA, OPTIONAL, OTHER_KEYS, REST, UNBOUND, WHOLE};
use super::super::object::{Closure, Function, Object};
use super::super::operator::{Operator, expander, special};
use super::binding::{Body, Step};
use super::scope::{Capture, Frame, Space};
use super::{Compiler, Node};
use crate::lisp::{Result, Symbol, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    special("lambda", "lambda-list &body body", |c, a, _| c.closure(LAMBDA, a[0], &a[1..], false)),
    special("%named-lambda", "name lambda-list &body body", |c, a, _| {
        let name = c.function_name(a[0])?;
        c.closure(name, a[1], &a[2..], true)
    }),
    special("%macro-lambda", "name lambda-list &body body", |c, a, _| {
        let name = c.function_name(a[0])?;
        let code = c.macro_function(name, a[1], &a[2..])?;
        Ok(instantiate(code))
    }),
    special("function", "name", |c, a, _| {
        if c.lisp.first(a[0]).is(LAMBDA) {
            return c.one(a[0]);
        }
        let (name, place) = (c.function_name(a[0])?, c.place);
        Ok(match c.lookup(Space::Function, name.into()) {
            Some(index) => c.reference(index),
            None => Node::new(move |s, _| s.global_function(name).map_err(|error| s.with_place(error, place))),
        })
    }),
    expander("destructuring-bind", "lambda-list list &body body", |c, a| {
        let mut bindings = vec![];
        c.destructure(a[0], a[1], a[0], &mut bindings)?;
        let (bindings, body) = (c.list_of(&bindings), c.list_of(&a[2..]));
        Ok(c.form("(let* $0 @1)", &[bindings, body]))
    }),
];

/// How a function's arguments are laid out in its frame: in the order of these fields.
#[derive(Default)]
pub(in crate::lisp) struct Parameters {
    pub required: usize,
    pub optional: usize,
    pub rest: bool,
    pub keys: Option<Vec<Value>>,
    pub other_keys: bool,
}

impl Parameters {
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.optional == 0 && !self.rest && self.keys.is_none()
    }
}

/// A function's code.
pub(in crate::lisp) struct Lambda {
    pub name: Symbol,
    pub lambda_list: Value,
    pub parameters: Parameters,
    /// How many slots its frame has.
    pub frame: usize,
    pub body: Node,
    /// Every heap value that the code mentions, in inner functions too.
    pub constants: Vec<Value>,
}

type Made = (Arc<Lambda>, Vec<Capture>);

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

/// Code that makes a closure.
fn instantiate((code, captures): Made) -> Node {
    Node::new(move |s, base| {
        let captured = captures.iter().map(|capture| match *capture {
            Capture::Slot(slot) => s.lisp.capture(base + slot),
            Capture::Inherited(index) => s.captured_variable(base, index),
        });
        let closure = Closure { code: Arc::clone(&code), captured: captured.collect() };
        Ok(s.lisp.add(Object::Function(Function::Closure(Arc::new(closure)))))
    })
}

impl Compiler<'_> {
    pub(super) fn closure(&mut self, name: Symbol, lambda_list: Value, forms: &[Value], block: bool) -> Result<Node> {
        self.lambda(name, lambda_list, forms, block).map(instantiate)
    }

    /// Compiles a function. With `block`, its body can be left with `(return-from name)`.
    pub(super) fn lambda(&mut self, name: Symbol, lambda_list: Value, forms: &[Value], block: bool) -> Result<Made> {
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
        self.frames.push(Frame { next: 1, size: 1, ..Frame::default() });
        let mark = self.mark();
        let steps = self.parameter_steps(&list, &body)?;
        let body = self.scope(mark, steps, &body, true)?;
        let Frame { size, captures, mut constants, .. } = self.frames.pop().unwrap_or_default();
        constants.extend(lambda_list.filled());
        if let Some(outer) = self.frames.last_mut() {
            outer.constants.extend(&constants);
        }
        Ok((Arc::new(Lambda { name, lambda_list, parameters, frame: size, body, constants }), captures))
    }

    fn parameter_steps(&mut self, list: &LambdaList, body: &Body) -> Result<Vec<Step>> {
        let keys = list.keys.as_deref().unwrap_or_default();
        for _ in 0..list.required.len() + list.optional.len() + usize::from(list.rest.is_some()) + keys.len() {
            self.new_slot();
        }
        let (mut steps, mut slots) = (vec![], 1..);
        for (&name, slot) in list.required.iter().zip(&mut slots) {
            self.adopt(name, slot, body, &mut steps)?;
        }
        for (parameter, slot) in list.optional.iter().zip(&mut slots) {
            self.default_steps(parameter, slot, body, &mut steps)?;
        }
        for (&name, slot) in list.rest.iter().zip(&mut slots) {
            self.adopt(name, slot, body, &mut steps)?;
        }
        for (parameter, slot) in keys.iter().zip(&mut slots) {
            self.default_steps(parameter, slot, body, &mut steps)?;
        }
        for &(name, form) in &list.auxiliary {
            let slot = self.new_slot();
            steps.push(Step::Set(slot, self.one(form)?));
            self.adopt(name, slot, body, &mut steps)?;
        }
        Ok(steps)
    }

    fn default_steps(&mut self, parameter: &Defaulted, slot: usize, body: &Body, steps: &mut Vec<Step>) -> Result {
        let flag = parameter.supplied.filled().map(|name| (name, self.new_slot()));
        if let Some((_, flag)) = flag {
            steps.push(Step::Set(flag, Node::new(move |s, base| Ok((s.lisp.stack[base + slot] != UNBOUND).into()))));
        }
        let default = self.one(parameter.default)?;
        steps.push(Step::Set(
            slot,
            Node::new(move |s, base| match s.lisp.stack[base + slot] {
                given if given != UNBOUND => Ok(given),
                _ => default.eval(s, base),
            }),
        ));
        [(parameter.name, slot)]
            .into_iter()
            .chain(flag)
            .try_for_each(|(name, slot)| self.adopt(name, slot, body, steps))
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
    pub(super) fn macro_function(&mut self, name: Symbol, mut pattern: Value, forms: &[Value]) -> Result<Made> {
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
