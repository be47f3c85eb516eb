//! `setf` and the macros that change a place.
//!
//! `(name arguments...)` is set by the function `(setf name)`, or by the macro that `defsetf` made for it. Each
//! argument is evaluated once, from left to right, before the new value.

use super::super::fault::malformed;
use super::super::names::{GETF, THE, VALUES};
use super::super::operator::{Operator, expander};
use super::Compiler;
use crate::lisp::{Result, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    expander("setf", "&rest places-and-values", |c, a| {
        let mut forms = vec![];
        for pair in pairs(a)? {
            forms.push(c.change(pair[0], &[], |_, _| pair[1])?);
        }
        let forms = c.list_of(&forms);
        Ok(c.form("(progn @0)", &[forms]))
    }),
    expander("psetf", "&rest places-and-values", set_in_parallel),
    expander("psetq", "&rest variables-and-values", set_in_parallel),
    expander("incf", "place &optional amount", |c, a| c.adjust("+", a)),
    expander("decf", "place &optional amount", |c, a| c.adjust("-", a)),
    expander("push", "item place", |c, a| c.with_item("(cons $0 $1)", a)),
    expander("pushnew", "item place &key key test test-not", |c, a| c.with_item("(adjoin $0 $1 @2)", a)),
    expander("push-last", "item place", |c, a| c.with_item("(nconc $1 (list $0))", a)),
    expander("pop", "place", |c, a| {
        let (place, list) = (c.location(a[0])?, c.gensym());
        let rest = c.form("(cdr $0)", &[list]);
        let parts = [c.list_of(&place.bindings), list, place.reader, c.store(place.reader, rest)?];
        Ok(c.form("(let* (@0 ($1 $2)) $3 (car $1))", &parts))
    }),
    expander("rotatef", "&rest places", |c, a| c.shift(a, None)),
    expander("shiftf", "place value &rest more", |c, a| c.shift(&a[..a.len() - 1], a.last().copied())),
    // Sets a place to `(function old-value arguments...)`.
    expander("%modify", "place function &rest arguments", |c, a| {
        let arguments = c.list_of(&a[2..]);
        c.change(a[0], &[], |c, old| c.form("($0 $1 @2)", &[a[1], old, arguments]))
    }),
];

/// A place whose arguments have been evaluated.
struct Location {
    /// The `let*` bindings that evaluate them.
    bindings: Vec<Value>,
    /// The place, with variables for its arguments.
    reader: Value,
}

fn pairs(arguments: &[Value]) -> Result<impl Iterator<Item = &[Value]>> {
    if arguments.len() % 2 == 1 {
        return Err(malformed("a place is to be set, but no value follows it", "write places and values in pairs"));
    }
    Ok(arguments.chunks_exact(2))
}

fn set_in_parallel(c: &mut Compiler, a: &[Value]) -> Result<Value> {
    let (mut bindings, mut stores) = (vec![], vec![]);
    for pair in pairs(a)? {
        let (place, value) = (c.location(pair[0])?, c.gensym());
        bindings.extend(place.bindings);
        bindings.push(c.list_of(&[value, pair[1]]));
        stores.push(c.store(place.reader, value)?);
    }
    let parts = [c.list_of(&bindings), c.list_of(&stores)];
    Ok(c.form("(let* $0 @1 nil)", &parts))
}

impl Compiler<'_> {
    fn has_setf_macro(&mut self, name: crate::lisp::Symbol) -> Option<Value> {
        let setter = self.related_symbol("SETF-MACRO", name);
        self.lisp.globals.function_of(setter).filled().map(|_| setter.into())
    }

    fn location(&mut self, place: Value) -> Result<Location> {
        let head = self.lisp.first(place).symbol();
        if head.is_none_or(|name| self.has_setf_macro(name).is_none())
            && let Some(expansion) = self.expand_once(place)?
        {
            return self.nested(|c| c.location(expansion));
        }
        let Some(head) = head else {
            return place
                .symbol()
                .map(|_| Location { bindings: vec![], reader: place })
                .ok_or_else(|| self.wrong_type("a variable or another place", place));
        };
        let (mut bindings, mut parts) = (vec![], vec![head.into()]);
        for (index, argument) in self.form_arguments(place)?.into_iter().enumerate() {
            if matches!((head, index), (GETF, 0) | (THE, 1) | (VALUES, _)) {
                let inner = self.nested(|c| c.location(argument))?;
                bindings.extend(inner.bindings);
                parts.push(inner.reader);
            } else if head != THE
                && (matches!(argument, Value::Cons(_)) || argument.symbol().is_some_and(|name| !name.is_keyword()))
            {
                let variable = self.gensym();
                bindings.push(self.list_of(&[variable, argument]));
                parts.push(variable);
            } else {
                parts.push(argument);
            }
        }
        Ok(Location { bindings, reader: self.list_of(&parts) })
    }

    /// The form that stores a value in a location.
    fn store(&mut self, reader: Value, value: Value) -> Result<Value> {
        let Some((Value::Symbol(head), arguments)) = self.lisp.uncons(reader) else {
            return Ok(self.form("(setq $0 $1)", &[reader, value]));
        };
        let (parts, new) = (self.need_list(arguments)?, self.gensym());
        Ok(match head {
            THE => self.store(arg(&parts, 1), value)?,
            GETF => {
                let changed = self.form("(%put-property $0 $1 $2)", &[arg(&parts, 0), arg(&parts, 1), new]);
                let store = self.store(arg(&parts, 0), changed)?;
                self.form("(let (($0 $1)) $2 $0)", &[new, value, store])
            }
            VALUES => {
                let variables: Vec<_> = parts.iter().map(|_| self.gensym()).collect();
                let stores = parts
                    .iter()
                    .zip(&variables)
                    .map(|(&part, &new)| self.store(part, new))
                    .collect::<Result<Vec<_>>>()?;
                let parts = [self.list_of(&variables), value, self.list_of(&stores)];
                self.form("(multiple-value-bind $0 $1 (values @2))", &parts)
            }
            _ => match self.has_setf_macro(head) {
                Some(setter) => self.form("(let (($0 $1)) ($2 $0 @3))", &[new, value, setter, arguments]),
                None => {
                    let setter = self.related_symbol("SETF", head).into();
                    self.form("(values ($0 $1 @2))", &[setter, value, arguments])
                }
            },
        })
    }

    /// The form that makes some bindings, then sets a place to a form built from the one that reads it.
    fn change(&mut self, place: Value, before: &[Value], new: impl FnOnce(&mut Self, Value) -> Value) -> Result<Value> {
        let place = self.location(place)?;
        let value = new(self, place.reader);
        let parts = [self.list_of(&[before, &place.bindings].concat()), self.store(place.reader, value)?];
        Ok(if parts[0].is_nil() { parts[1] } else { self.form("(let* $0 $1)", &parts) })
    }

    fn adjust(&mut self, operator: &str, a: &[Value]) -> Result<Value> {
        let (operator, amount) = (self.symbol_named(operator), a.get(1).copied().unwrap_or(Value::Int(1)));
        self.change(a[0], &[], |c, old| {
            // The amount may itself change the place, so the place is read after it.
            let template = if let Value::Cons(_) = amount { "(let (($3 $2)) ($0 $1 $3))" } else { "($0 $1 $2)" };
            let variable = c.gensym();
            c.form(template, &[operator, old, amount, variable])
        })
    }

    /// Sets the place `a[1]` to a template of the item `a[0]`, the old value and the other arguments.
    fn with_item(&mut self, template: &'static str, a: &[Value]) -> Result<Value> {
        let (item, others) = (self.gensym(), self.list_of(&a[2..]));
        let binding = self.list_of(&[item, a[0]]);
        self.change(a[1], &[binding], |c, old| c.form(template, &[item, old, others]))
    }

    /// Gives each place the value of the next, and the last one `last`, or else the first one's value.
    fn shift(&mut self, places: &[Value], last: Option<Value>) -> Result<Value> {
        let (mut bindings, mut readers, mut values) = (vec![], vec![], vec![]);
        for &place in places {
            let (place, old) = (self.location(place)?, self.gensym());
            bindings.extend(place.bindings);
            bindings.push(self.list_of(&[old, place.reader]));
            readers.push(place.reader);
            values.push(old);
        }
        let (first, new) = (arg(&values, 0), self.gensym());
        bindings.push(self.list_of(&[new, last.unwrap_or(first)]));
        values.push(new);
        let stores = readers
            .iter()
            .zip(&values[1..])
            .map(|(&reader, &value)| self.store(reader, value))
            .collect::<Result<Vec<_>>>()?;
        let parts = [self.list_of(&bindings), self.list_of(&stores), last.map_or(Value::Nil, |_| first)];
        Ok(self.form("(let* $0 @1 $2)", &parts))
    }
}
