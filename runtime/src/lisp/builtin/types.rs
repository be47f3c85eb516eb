//! Types, and the classes and instances on which the library builds structures, CLOS and conditions.

use mindfield_grammar::did_you_mean;

use super::super::names::{AND, EQL, NOT, OR, UNBOUND};
use super::super::object::{Class, Instance, Object};
use super::super::operator::{Operator, function};
use super::super::stream::Stream;
use crate::lisp::{Error, Result, Session, Symbol, Value, arg};
use crate::support::Shared;

crate::lisp::symbols! {
    MEMBER = "MEMBER", SATISFIES = "SATISFIES", ANY = "*", FIXNUM = "FIXNUM", BIGNUM = "BIGNUM", INTEGER = "INTEGER",
    RATIO = "RATIO", RATIONAL = "RATIONAL", REAL = "REAL", NUMBER = "NUMBER", COMPLEX = "COMPLEX", FLOAT = "FLOAT",
    SINGLE_FLOAT = "SINGLE-FLOAT", DOUBLE_FLOAT = "DOUBLE-FLOAT", NULL = "NULL", BOOLEAN = "BOOLEAN", KEYWORD = "KEYWORD",
    SYMBOL = "SYMBOL", LIST = "LIST", CONS = "CONS", SEQUENCE = "SEQUENCE", CHARACTER = "CHARACTER", STRING = "STRING",
    VECTOR = "VECTOR", ARRAY = "ARRAY", HASH_TABLE = "HASH-TABLE", FUNCTION = "FUNCTION", CLASS = "CLASS", STREAM = "STREAM",
    FILE_STREAM = "FILE-STREAM", STRING_STREAM = "STRING-STREAM", PATHNAME = "PATHNAME", RANDOM_STATE = "RANDOM-STATE",
    STANDARD_CLASS = "STANDARD-CLASS",
}

/// The same as symbols.
const BUILT_IN: [Symbol; SYMBOLS.len()] = {
    let (mut all, mut at) = ([Symbol::T; SYMBOLS.len()], 0);
    while at < all.len() {
        all[at] = Symbol::of(SYMBOLS[at]);
        at += 1;
    }
    all
};

pub(super) const TABLE: &[Operator] = &[
    function("typep", "value type &optional environment", |s, a| has_type(s, a[0], a[1]).map(Value::from)),
    function("type-of", "value", |s, a| Ok(precedence(s, a[0]).first().map_or(Value::T, |&name| name.into()))),
    function("%supertypes", "value", |s, a| {
        Ok(s.lisp.list(precedence(s, a[0]).iter().map(|&name| name.into()).collect::<Vec<_>>()))
    }),
    function("%as-sequence", "sequence type", |s, a| {
        s.sequence(a[0]).and_then(|(_, items)| s.new_sequence(s.shape_named(a[1])?, &items))
    }),
    function("%define-class", "name structure-p precedence slots details", |s, a| {
        let symbols = |list| s.need_list(list)?.into_iter().map(|name| s.need_symbol(name)).collect::<Result<Vec<_>>>();
        let (name, precedence, slots) = (s.need_symbol(a[0])?, symbols(a[2])?, symbols(a[3])?);
        let filling = if a[1].is_true() { vec![] } else { super::classes::filling(s, a[4])? };
        let class = s.lisp.add(Object::Class(Shared::new(Class {
            name,
            is_structure: a[1].is_true(),
            precedence,
            slots,
            details: a[4],
            filling,
        })));
        s.lisp.globals.entry(name).class = class;
        Ok(class)
    }),
    function("%find-class", "name", |s, a| {
        Ok(a[0].symbol().and_then(|name| s.lisp.globals.find(name)).map(|global| global.class).into())
    }),
    function("class-name", "class", |s, a| Ok(class(s, a[0])?.name.into())),
    function("%class-details", "class", |s, a| Ok(class(s, a[0])?.details)),
    function("%instance-class", "value", |s, a| {
        Ok(if let Object::Instance(instance) = s.lisp.object(a[0]) { instance.class } else { Value::Nil })
    }),
    // An instance whose first slots have these values, and whose others are unbound.
    function("%new", "class &rest values", |s, a| {
        let slots = (0..class(s, a[0])?.slots.len()).map(|at| a.get(at + 1).copied().unwrap_or(UNBOUND)).collect();
        Ok(s.lisp.add(Object::Instance(Shared::new(Instance { class: a[0], slots }))))
    }),
    function("copy-structure", "structure", |s, a| {
        Ok(s.lisp.add(Object::Instance(Shared::new(instance(s, a[0])?.clone()))))
    }),
    function("%field", "structure type index", |s, a| field(s, a).and_then(|at| Ok(instance(s, a[0])?.slots[at]))),
    function("%set-field", "structure type index value", |s, a| Ok(set_slot(s, a[0], field(s, a)?, a[3]))),
    // What stands in a slot that every instance of a class shares.
    function("%shared-slot", "&optional value", |s, a| {
        Ok(s.lisp.add(Object::ClosedVariable(a.first().copied().unwrap_or(UNBOUND))))
    }),
    function("slot-value", "instance name", |s, a| match slot_value(s, a)? {
        value if value != UNBOUND => Ok(value),
        _ => {
            let message = format!("the slot {} of {} has no value", s.quoted_briefly(a[1]), s.quoted_briefly(a[0]));
            Err(Error::new(
                "lisp::unbound_slot",
                message,
                "give the slot an `:initform`, or pass its `:initarg` to `make-instance`",
            ))
        }
    }),
    function("(setf slot-value)", "value instance name", |s, a| Ok(set_slot(s, a[1], slot(s, &a[1..])?, a[0]))),
    function("slot-boundp", "instance name", |s, a| Ok((slot_value(s, a)? != UNBOUND).into())),
    function("slot-makunbound", "instance name", |s, a| {
        slot(s, a).map(|at| set_slot(s, a[0], at, UNBOUND)).map(|_| a[0])
    }),
    function("slot-exists-p", "instance name", |s, a| Ok(slot(s, a).is_ok().into())),
    function("%applicable-methods", "methods arguments", applicable_methods),
];

pub(super) fn class(s: &Session, value: Value) -> Result<&Class> {
    if let Object::Class(class) = s.lisp.object(value) { Ok(class) } else { Err(s.wrong_type("a class", value)) }
}

pub(super) fn instance(s: &Session, value: Value) -> Result<&Instance> {
    if let Object::Instance(instance) = s.lisp.object(value) {
        Ok(instance)
    } else {
        Err(s.wrong_type("an instance or a structure", value))
    }
}

fn field(s: &Session, a: &[Value]) -> Result<usize> {
    match instance(s, a[0]) {
        Ok(found) if precedence(s, a[0]).contains(&s.need_symbol(a[1])?) => s.subscript(a[2], found.slots.len()),
        _ => Err(s.wrong_type(&format!("a {} structure", s.quoted_briefly(a[1]).to_lowercase()), a[0])),
    }
}

fn slot(s: &Session, a: &[Value]) -> Result<usize> {
    let slots = &class(s, instance(s, a[0])?.class)?.slots;
    slots.iter().position(|&name| a[1].is(name)).ok_or_else(|| {
        let help =
            did_you_mean(&s.princ(a[1]), slots.iter().map(|&name| s.symbols.lower(name)), "add the slot to its class");
        Error::new(
            "lisp::missing_slot",
            format!("{} has no slot {}", s.quoted_briefly(a[0]), s.quoted_briefly(a[1])),
            help,
        )
    })
}

fn slot_value(s: &Session, a: &[Value]) -> Result<Value> {
    slot(s, a).map(|at| held(s, a[0], at))
}

/// What is in a slot, whether or not that is shared.
pub(super) fn held(s: &Session, object: Value, at: usize) -> Value {
    let held = instance(s, object).ok().and_then(|instance| instance.slots.get(at).copied()).unwrap_or_default();
    if let Object::ClosedVariable(shared) = s.lisp.object(held) { *shared } else { held }
}

pub(super) fn set_slot(s: &mut Session, object: Value, at: usize, value: Value) -> Value {
    let held = match instance(s, object).map(|instance| instance.slots.get(at)) {
        Ok(Some(&held)) => held,
        _ => return value,
    };
    match s.lisp.object_mut(if matches!(s.lisp.object(held), Object::ClosedVariable(_)) { held } else { object }) {
        Some(Object::ClosedVariable(shared)) => *shared = value,
        Some(Object::Instance(instance)) => instance.slots[at] = value,
        _ => {}
    }
    value
}

/// The named types of a value, the most specific first, without `t`.
fn precedence(s: &Session, value: Value) -> &[Symbol] {
    match s.lisp.object(value) {
        Object::Instance(instance) => class(s, instance.class).map_or(&[], |class| &class.precedence),
        object => built_in_precedence(value, object),
    }
}

/// The same for anything but an instance. The first type settles all the others.
pub(in crate::lisp) fn built_in_precedence(value: Value, object: &Object) -> &'static [Symbol] {
    match (value, object) {
        (Value::Nil, _) => &[NULL, BOOLEAN, SYMBOL, LIST, SEQUENCE],
        (Value::Symbol(crate::lisp::Symbol::T), _) => &[BOOLEAN, SYMBOL],
        (Value::Symbol(symbol), _) if symbol.is_keyword() => &[KEYWORD, SYMBOL],
        (Value::Symbol(_), _) => &[SYMBOL],
        (Value::Int(number), _) if number << 1 >> 1 == number => &[FIXNUM, INTEGER, RATIONAL, REAL, NUMBER],
        (Value::Int(_), _) => &[BIGNUM, INTEGER, RATIONAL, REAL, NUMBER],
        (_, Object::Rational(number)) if number.is_integer() => &[BIGNUM, INTEGER, RATIONAL, REAL, NUMBER],
        (Value::Ratio(..), _) | (_, Object::Rational(_)) => &[RATIO, RATIONAL, REAL, NUMBER],
        (Value::Float(_), _) => &[SINGLE_FLOAT, FLOAT, REAL, NUMBER],
        (Value::Double(_), _) => &[DOUBLE_FLOAT, FLOAT, REAL, NUMBER],
        (Value::Char(_), _) => &[CHARACTER],
        (Value::Cons(_), _) => &[CONS, LIST, SEQUENCE],
        (Value::Text(_), _) | (_, Object::String(_)) => &[STRING, VECTOR, ARRAY, SEQUENCE],
        (_, Object::Array(array)) if array.shape.is_none() => &[VECTOR, ARRAY, SEQUENCE],
        (_, Object::Array(_)) => &[ARRAY],
        (_, Object::Complex(_)) => &[COMPLEX, NUMBER],
        (_, Object::Table(_)) => &[HASH_TABLE],
        (_, Object::Function(_)) => &[FUNCTION],
        (_, Object::Class(_)) => &[STANDARD_CLASS, CLASS],
        (_, Object::Stream(stream)) if Stream::path(stream).is_some() => &[FILE_STREAM, STREAM],
        (_, Object::Stream(stream)) if matches!(**stream, Stream::Text(_) | Stream::Input { .. }) => {
            &[STRING_STREAM, STREAM]
        }
        (_, Object::Stream(_)) => &[STREAM],
        (_, Object::Pathname(_)) => &[PATHNAME],
        (_, Object::RandomState(_)) => &[RANDOM_STATE],
        _ => &[],
    }
}

fn has_type(s: &mut Session, value: Value, specifier: Value) -> Result<bool> {
    let (head, parts) = match (s.lisp.uncons(specifier), s.lisp.object(specifier)) {
        (Some((head, parts)), _) => (s.need_symbol(head)?, s.need_list(parts)?),
        (_, Object::Class(class)) => (class.name, vec![]),
        _ if specifier.is_nil() => return Ok(false),
        _ => (s.need_symbol(specifier)?, vec![]),
    };
    if head == crate::lisp::Symbol::T || head == ANY || parts.is_empty() && precedence(s, value).contains(&head) {
        return Ok(true);
    }
    let inner =
        |s: &mut Session, value, specifier| s.deeper(|s| s.count_step().and_then(|()| has_type(s, value, specifier)));
    match head {
        AND => parts.iter().try_fold(true, |all, &part| Ok(all && inner(s, value, part)?)),
        OR => parts.iter().try_fold(false, |any, &part| Ok(any || inner(s, value, part)?)),
        NOT => Ok(!inner(s, value, arg(&parts, 0))?),
        MEMBER | EQL => Ok(parts.iter().any(|&part| s.eql(part, value))),
        SATISFIES => Ok(s.call(arg(&parts, 0), &[value])?.is_true()),
        _ if precedence(s, value).contains(&head) => match s.lisp.uncons(value) {
            Some(halves) if head == CONS => parts
                .iter()
                .zip([halves.0, halves.1])
                .try_fold(true, |all, (&part, half)| Ok(all && inner(s, half, part)?)),
            _ => Ok(!s.is_real(value) || within(s, value, &parts)?),
        },
        _ if BUILT_IN.contains(&head) || s.lisp.globals.find(head).is_some_and(|it| it.class.is_true()) => Ok(false),
        _ => {
            let meaning = s.call_library("%EXPAND-TYPE", &[specifier])?;
            s.lisp.protect(meaning);
            inner(s, value, meaning)
        }
    }
}

/// Whether a number lies between the bounds of a type such as `(integer 0 (10))`.
fn within(s: &Session, number: Value, bounds: &[Value]) -> Result<bool> {
    let sides =
        bounds.iter().zip([std::cmp::Ordering::Greater, std::cmp::Ordering::Less]).filter(|(bound, _)| !bound.is(ANY));
    sides.into_iter().try_fold(true, |all, (&bound, side)| {
        let open = s.lisp.first(bound).filled();
        let order = s.compare_reals(number, open.unwrap_or(bound))?;
        Ok(all && (order == side || order.is_eq() && open.is_none()))
    })
}

/// Of methods `(qualifier specialisers function)`, those that suit the arguments, the most specific first.
fn applicable_methods(s: &mut Session, a: &[Value]) -> Result<Value> {
    let distance = |(specialiser, argument): (Value, Value)| match specialiser {
        Value::Cons(_) => s.eql(s.lisp.first(specialiser), argument).then_some(0),
        _ if specialiser == Value::T => Some(usize::MAX),
        _ => precedence(s, argument).iter().position(|&name| specialiser.is(name)).map(|at| at + 1),
    };
    let ranked = |method| {
        let pairs = s.lisp.items(s.lisp.first(s.lisp.rest(method))).zip(s.lisp.items(a[1]));
        Some((pairs.map(distance).collect::<Option<smallvec::SmallVec<[usize; 4]>>>()?, method))
    };
    let mut methods: Vec<_> = s.lisp.items(a[0]).filter_map(ranked).collect();
    methods.sort_by(|x, y| x.0.cmp(&y.0));
    Ok(s.lisp.list(methods.into_iter().map(|(_, method)| method)))
}
