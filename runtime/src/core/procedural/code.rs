//! The Lisp inside a production: `!eval!`, `!bind!` and `!output!`.
//!
//! ACT-R pastes each variable's value into the form and evaluates the result. Nearly always that is the same
//! as passing the values to a form compiled once, which is what happens here. Pasting is kept for a variable
//! that is quoted, called, or handed to a command that quotes its arguments.

use smallvec::SmallVec;

use super::operand::{Operand, Slot};
use super::{CALL_COMMAND, Code, CodeKind};
use crate::core::event::{Detail, Event, EventKind, FIRST, Priority, nothing};
use crate::core::run::Step;
use crate::core::sym;
use crate::lisp::{Arithmetic, Compiled, Place, Result, Session, Symbol, Syntax, Value};

static NOTE: EventKind = EventKind::new(sym::NONE, "RECORD-BUFFER-TRACE-NOTES", Detail::Hidden, nothing).maintenance();

/// Follows each `!output!`, since `run-n-events` counts one such event in ACT-R.
struct OutputNote;

impl Step for OutputNote {
    type Output = ();

    const PRIORITY: Priority = FIRST;

    fn event(self, _: &mut Session) -> Event {
        NOTE.event()
    }

    fn run(self, _: &mut Session) -> Result {
        Ok(())
    }
}

/// How deep in a form variables are looked for. Forms that were read are far shallower.
const MAX_DEPTH: usize = 200;

/// A statement between exclamation marks, ready to run.
#[derive(Debug)]
pub(super) struct Script {
    pub kind: CodeKind,
    pub binds: SmallVec<[Slot; 4]>,
    pub uses: Vec<(Symbol, Slot)>,
    form: Value,
    place: Option<Place>,
    compiled: Option<Compiled>,
    /// The form as one step of arithmetic on variables and constants, if it is one.
    arithmetic: Option<(Arithmetic, [Operand; 2])>,
}

/// Two scripts are equal only if they are sure to do the same. A form may compile differently after a new macro or
/// declaration, so that is known only of arithmetic and of what is never compiled.
impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        let compiled_alike = match (self.arithmetic, other.arithmetic) {
            (Some(a), Some(b)) => std::ptr::fn_addr_eq(a.0, b.0) && a.1 == b.1,
            _ => self.compiled.is_none() && other.compiled.is_none(),
        };
        compiled_alike
            && (self.kind, self.form, self.place) == (other.kind, other.form, other.place)
            && (&self.binds, &self.uses) == (&other.binds, &other.uses)
    }
}

impl Session {
    /// The variables in a form, each once, in the order written.
    pub fn variables_in(&self, form: Value) -> Vec<Symbol> {
        let (mut found, mut ahead) = (Vec::new(), vec![(form, 0)]);
        while let Some((form, depth)) = ahead.pop() {
            match form {
                Value::Symbol(name) if self.is_variable(form) && !found.contains(&name) => found.push(name),
                Value::Cons(_) if depth < MAX_DEPTH => {
                    let start = ahead.len();
                    ahead.extend(self.lisp.items(form).map(|item| (item, depth + 1)));
                    ahead[start..].reverse();
                }
                _ => {}
            }
        }
        found
    }

    /// A form with each variable replaced by what `value_of` gives for it.
    pub fn substitute(&mut self, form: Value, value_of: &dyn Fn(Symbol) -> Option<Value>) -> Value {
        paste(self, form, value_of, false, 0)
    }

    /// The same for a statement's form, so that evaluating it still gives each value and not that value's value.
    pub fn substitute_in_code(&mut self, code: &Code, value_of: &dyn Fn(Symbol) -> Option<Value>) -> Value {
        paste(self, code.form, value_of, code.kind != CodeKind::Output, 0)
    }
}

/// With `quote`, a value in an argument's place is quoted, so that the result can be evaluated.
fn paste(
    session: &mut Session,
    form: Value,
    value_of: &dyn Fn(Symbol) -> Option<Value>,
    quote: bool,
    depth: usize,
) -> Value {
    match form {
        Value::Symbol(name) => match value_of(name) {
            Some(value) if quote && session.str(value).is_none() && !session.is_variable(value) => {
                session.lisp.list([sym::QUOTE.into(), value])
            }
            value => value.unwrap_or(form),
        },
        Value::Cons(_) if depth < MAX_DEPTH => {
            let mut items: Vec<_> = session.lisp.items(form).collect();
            let tail = (0..items.len()).fold(form, |rest, _| session.lisp.uncons(rest).map_or(rest, |(_, rest)| rest));
            let quote = quote && !items[0].is(sym::QUOTE);
            for (at, item) in items.iter_mut().enumerate() {
                *item = paste(session, *item, value_of, quote && (at > 0 || item.symbol().is_none()), depth + 1);
            }
            let tail = tail.symbol().and_then(value_of).unwrap_or(tail);
            items.into_iter().rfold(tail, |rest, item| session.lisp.cons(item, rest))
        }
        _ => form,
    }
}

fn needs_pasting(session: &Session, form: Value, depth: usize) -> bool {
    let Some((head, _)) = session.lisp.uncons(form).filter(|_| depth < MAX_DEPTH) else { return false };
    let command =
        head.symbol().and_then(|name| session.kernel.registry.commands.get(session.symbols.lower(name).as_str()));
    let quotes = command
        .is_some_and(|(_, command)| !matches!(command.syntax, Syntax::Function | Syntax::Body { quoted: 0, .. }));
    if quotes || head.is(sym::QUOTE) || session.is_variable(head) {
        return !session.variables_in(form).is_empty();
    }
    session.lisp.items(form).any(|item| needs_pasting(session, item, depth + 1))
}

/// A form that begins with a string calls that command, and evaluates only those arguments that look like calls.
fn as_call(session: &mut Session, form: Value) -> Value {
    if !is_command_call(session, form) {
        return form;
    }
    let mut items: Vec<_> = session.lisp.items(form).collect();
    for item in &mut items {
        let head = session.lisp.uncons(*item).map(|(head, _)| head);
        let evaluated = head.is_some_and(|head| head.is(sym::QUOTE) || session.lisp.is_callable(head));
        if !evaluated && !session.is_variable(*item) {
            *item = session.lisp.list([sym::QUOTE.into(), *item]);
        }
    }
    session.lisp.list([CALL_COMMAND.into()].into_iter().chain(items))
}

fn is_command_call(session: &Session, form: Value) -> bool {
    session.lisp.uncons(form).is_some_and(|(head, _)| session.str(head).is_some())
}

impl Script {
    pub fn new(session: &mut Session, code: &Code, binds: Vec<Slot>, uses: Vec<(Symbol, Slot)>) -> Self {
        let compiled = (code.kind != CodeKind::Output).then(|| as_call(session, code.form)).and_then(|form| {
            let names: Vec<_> = uses.iter().map(|&(name, _)| name).collect();
            // A form that does not compile is a fault only if it is ever reached, so it is left to be pasted.
            (!needs_pasting(session, form, 0)).then(|| session.compile(form, code.place, &names).ok())?
        });
        let variable = |at: usize| Operand::Variable(uses[at].1);
        let arithmetic = compiled.as_ref().and_then(|code| code.arithmetic(variable, Operand::Constant));
        Self { kind: code.kind, binds: binds.into(), uses, form: code.form, place: code.place, compiled, arithmetic }
    }

    /// True if the form is simple arithmetic that passes as a condition, in which case its variable is bound.
    #[inline(always)]
    pub fn passes_without_lisp(&self, bindings: &mut [Value]) -> bool {
        let Some((apply, [a, b])) = &self.arithmetic else { return false };
        let result = apply(a.value(bindings), b.value(bindings));
        let mut bind = |slot: Slot, number| {
            bindings[usize::from(slot)] = number;
            true
        };
        match (result, &self.binds[..]) {
            (Some(value), []) => value.is_true(),
            // Copying the number and not the whole value spares the processor a stall.
            (Some(Value::Int(number)), &[slot]) => bind(slot, number.into()),
            (Some(number @ Value::Float(_)), &[slot]) => bind(slot, number),
            _ => false,
        }
    }

    /// Evaluates the form with the bindings that start at `base`, and gives its first value.
    #[inline]
    pub fn evaluate(&self, session: &mut Session, base: usize) -> Result<Value> {
        let bindings = &session.mind.procedural.bindings[base..];
        let values: SmallVec<[Value; 8]> = self.uses.iter().map(|&(_, slot)| bindings[usize::from(slot)]).collect();
        match &self.compiled {
            Some(code) => session.evaluate(code, &values),
            None => self.paste_and_evaluate(session, &values),
        }
    }

    #[cold]
    fn paste_and_evaluate(&self, session: &mut Session, values: &[Value]) -> Result<Value> {
        let value_of = |name| self.uses.iter().position(|&(used, _)| used == name).map(|at| values[at]);
        if self.kind == CodeKind::Output {
            return self.print(session, &value_of).map(|()| Value::T);
        }
        let form = as_call(session, self.form);
        let form = paste(session, form, &value_of, true, 0);
        let code = session.compile(form, self.place, &[])?;
        session.evaluate(&code, &[])
    }

    fn print(&self, session: &mut Session, value_of: &dyn Fn(Symbol) -> Option<Value>) -> Result {
        session.schedule_step(OutputNote)?;
        if !session.is_verbose() {
            return Ok(());
        }
        let pasted = session.substitute(self.form, value_of);
        let items: Vec<_> = session.lisp.items(pasted).collect();
        let line = match items.split_first() {
            None => session.prin1(pasted),
            Some((&control, rest)) if is_command_call(session, self.form) => {
                session.format(&session.princ(control), rest)?
            }
            Some(_) => items.iter().map(|&item| session.prin1(item) + " ").collect(),
        };
        session.model_output(|_| line)
    }

    /// Evaluates the form and binds its variables. False if one of them is left with `nil`.
    #[inline]
    pub fn bind(&self, session: &mut Session, base: usize) -> Result<bool> {
        let first = self.evaluate(session, base)?;
        if let ([slot], Value::Int(_) | Value::Float(_), false) =
            (&self.binds[..], first, self.kind == CodeKind::BindMany)
        {
            session.mind.procedural.bindings[base + usize::from(*slot)] = first;
            return Ok(true);
        }
        let values: SmallVec<[Value; 4]> = match self.kind {
            CodeKind::BindMany => session.lisp.all_values(first).into(),
            _ => smallvec::smallvec![first],
        };
        for (at, &slot) in self.binds.iter().enumerate() {
            let value = values.get(at).copied().unwrap_or_default();
            let value = if is_command_call(session, self.form) { session.decode_text(value) } else { value };
            session.mind.procedural.bindings[base + usize::from(slot)] = session.test_value(value);
        }
        Ok(values.len() == self.binds.len() && values.iter().all(|value| value.is_true()))
    }
}
