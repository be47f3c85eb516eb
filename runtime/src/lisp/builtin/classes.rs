//! What the library's classes and generic functions need to be quick: filling instances, and remembering methods.

use super::super::generic::Generic;
use super::super::names::UNBOUND;
use super::super::object::{Filling, Function, Instance, Object};
use super::super::operator::{Operator, function};
use super::types::{class, held, instance, set_slot};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::support::Shared;

pub(super) const TABLE: &[Operator] = &[
    // An instance whose slots are unbound, but for those that it shares.
    function("%allocate", "class", |s, a| {
        let class = class(s, a[0])?;
        let shared = |at: usize| class.filling.get(at).and_then(|filling| filling.shared.filled());
        let slots = (0..class.slots.len()).map(|at| shared(at).unwrap_or(UNBOUND)).collect();
        Ok(s.lisp.add(Object::Instance(Shared::new(Instance { class: a[0], slots }))))
    }),
    // The tail of some initargs that begins with one that no slot takes.
    function("%unknown-initarg", "class initargs", |s, a| {
        let filling = &class(s, a[0])?.filling;
        let is_known = |key: Value| filling.iter().any(|slot| slot.initargs.iter().any(|&own| key.is(own)));
        Ok(s.lisp.cells(a[1]).step_by(2).find(|&(_, key)| !is_known(key)).map(|(cell, _)| Value::Cons(cell)).into())
    }),
    function("%fill-slots", "instance slots initargs", fill_slots),
    function("%generic", "name combine", |s, a| {
        let generic = Generic { name: a[0], combine: a[1], deciding: 0, singled_out: vec![], remembered: vec![] };
        Ok(s.lisp.add(Object::Function(Function::Generic(Shared::new(generic)))))
    }),
    // How many arguments a function takes, if it is written in Lisp and needs them all.
    function("%plain-count", "function", |s, a| match s.lisp.function(a[0]) {
        Some(Function::Closure(closure)) => Ok(s.lisp.codes.get(closure.code).parameters.plain_count().into()),
        _ => Ok(Value::Nil),
    }),
    function("generic-function-name", "generic", |s, a| match s.lisp.function(a[0]) {
        Some(Function::Generic(generic)) => Ok(generic.name),
        _ => Err(s.wrong_type("a generic function", a[0])),
    }),
    // Gives an instance the class and the slots of another.
    function("%become-instance", "instance other", |s, a| {
        let other = Shared::new(instance(s, a[1])?.clone());
        if let Some(Object::Instance(instance)) = s.lisp.object_mut(a[0]) {
            *instance = other;
        }
        Ok(a[0])
    }),
    // Makes a generic function forget what it has combined, given the specialisers of each of its methods.
    function("%specialise", "generic specialisers", |s, a| {
        let all = || s.lisp.items(a[1]).flat_map(|method| s.lisp.items(method).enumerate());
        let deciding = all().filter(|&(_, class)| class != Value::T).map(|(at, _)| at + 1).max().unwrap_or(0);
        let singled_out = all().filter_map(|(_, specialiser)| Some(s.lisp.uncons(specialiser)?.0)).collect();
        if let Some(Object::Function(Function::Generic(generic))) = s.lisp.object_mut(a[0]) {
            (generic.deciding, generic.singled_out, generic.remembered) = (deciding, singled_out, vec![]);
        }
        Ok(a[0])
    }),
];

/// How each slot is filled, from a class's details, whose `:slots` are each `(name initargs initform shared)`.
pub(super) fn filling(s: &Session, details: Value) -> Result<Vec<Filling>> {
    let slots = s.plist_value(details, Symbol::of(":SLOTS").into())?.unwrap_or_default();
    let described = |slot| {
        let [initargs, initform, shared] = [1, 2, 3].map(|at| s.lisp.items(slot).nth(at).unwrap_or_default());
        Filling { initargs: s.lisp.items(initargs).filter_map(Value::symbol).collect(), initform, shared }
    };
    Ok(s.lisp.items(slots).map(described).collect())
}

/// What `shared-initialize` does.
fn fill_slots(s: &mut Session, a: &[Value]) -> Result<Value> {
    let own = instance(s, a[0])?.class;
    for at in 0..class(s, own)?.filling.len() {
        let class = class(s, own)?;
        let (Some(filling), Some(&name)) = (class.filling.get(at), class.slots.get(at)) else { break };
        let given = s.lisp.cells(a[2]).step_by(2).find(|&(_, key)| filling.initargs.iter().any(|&own| key.is(own)));
        let is_wanted = || a[1] == Value::T || s.lisp.items(a[1]).any(|slot| slot.is(name));
        let value = match given {
            Some((cell, _)) => s.lisp.first(s.lisp.rest(Value::Cons(cell))),
            None if filling.initform.is_true() && is_wanted() && held(s, a[0], at) == UNBOUND => {
                let initform = filling.initform;
                s.lisp.constant_result(initform).map_or_else(|| s.call(initform, &[]), Ok)?
            }
            None => continue,
        };
        set_slot(s, a[0], at, value);
    }
    Ok(a[0])
}
