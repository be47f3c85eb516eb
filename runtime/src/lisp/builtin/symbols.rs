//! Symbols, what they name, and calling and evaluating.

use super::super::globals::Declared;
use super::super::names::{LAMBDA, UNBOUND};
use super::super::object::{Function, Object};
use super::super::operator::{Operator, function};
use crate::lisp::{Result, Session, Symbol, Value, arg};

pub(in crate::lisp) const EQL: Operator = function("eql", "a b", |s, a| Ok(s.eql(a[0], a[1]).into()));

pub(super) const TABLE: &[Operator] = &[
    function("not", "value", |_, a| Ok(a[0].is_nil().into())),
    function("eq", "a b", |s, a| Ok(s.eql(a[0], a[1]).into())),
    EQL,
    function("equal", "a b", |s, a| Ok(s.equal(a[0], a[1]).into())),
    function("equalp", "a b", |s, a| Ok(s.equalp(a[0], a[1]).into())),
    function("identity", "value", |_, a| Ok(a[0])),
    function("values", "&rest values", |s, a| Ok(if let [only] = a { *only } else { s.lisp.values(a) })),
    function("values-list", "list", |s, a| Ok(s.lisp.values(&s.need_list(a[0])?))),
    function("funcall", "function &rest arguments", |s, a| s.tail_call_pausably(a[0], &a[1..])),
    function("apply", "function argument &rest more", |s, a| {
        let arguments = [&a[1..a.len() - 1], &s.need_list(a[a.len() - 1])?].concat();
        s.tail_call_pausably(a[0], &arguments)
    }),
    // Binds special variables for `progv`, whose guard undoes it.
    function("%bind", "symbols values", |s, a| {
        let (names, values) = (s.need_list(a[0])?, s.need_list(a[1])?);
        for (index, name) in names.iter().filter_map(|name| name.symbol()).enumerate() {
            let cell = s.lisp.globals.cell(name);
            s.lisp.bind(cell, values.get(index).copied().unwrap_or(UNBOUND));
        }
        Ok(Value::Nil)
    }),
    function("eval", "form", |s, a| s.evaluate_top_level(a[0], None)),
    function("macroexpand-1", "form &optional environment", |s, a| {
        let expansion = s.with_compiler(None, |c| c.expand_once(a[0]))?;
        Ok(s.lisp.values(&[expansion.unwrap_or(a[0]), expansion.is_some().into()]))
    }),
    function("macroexpand", "form &optional environment", |s, a| {
        let expansion = s.with_compiler(None, |c| c.expand_fully(a[0]))?;
        Ok(s.lisp.values(&[expansion.unwrap_or(a[0]), expansion.is_some().into()]))
    }),
    function("functionp", "value", |s, a| Ok(s.lisp.function(a[0]).is_some().into())),
    function("symbolp", "value", |_, a| Ok(matches!(a[0], Value::Symbol(_) | Value::Nil).into())),
    function("keywordp", "value", |_, a| Ok(a[0].symbol().is_some_and(Symbol::is_keyword).into())),
    function("symbol-name", "symbol", |s, a| {
        let name = s.symbol_name(a[0]).ok_or_else(|| s.wrong_type("a symbol", a[0]))?.into_owned();
        Ok(s.lisp.owned_string(name))
    }),
    function("intern", "name &optional package", |s, a| {
        let in_keywords = a.len() > 1 && s.designated_text(a[1])?.eq_ignore_ascii_case("KEYWORD");
        let text = [if in_keywords { ":" } else { "" }, &s.need_string(a[0])?].concat();
        Ok(s.symbol_named(&text))
    }),
    function("make-symbol", "name", |s, a| Ok(s.uninterned(&String::from(s.need_string(a[0])?)))),
    function("gensym", "&optional prefix", |s, a| {
        let symbol = s.gensym();
        let Some((prefix, number)) = s.str(arg(a, 0)).zip(symbol.symbol().and_then(Symbol::number)) else {
            return Ok(symbol);
        };
        let stem = format!("#:{prefix}");
        Ok(if stem.ends_with(|c: char| c.is_ascii_digit()) {
            s.symbols.intern(&format!("{stem}{number}"))
        } else {
            s.symbols.intern(&stem).numbered(number)
        }
        .into())
    }),
    function("%interned-p", "symbol", |s, a| {
        Ok(a[0].symbol().is_none_or(|symbol| !s.symbols.name(symbol).starts_with("#:")).into())
    }),
    function("boundp", "symbol", |s, a| Ok(value_of(s, a[0])?.is_some().into())),
    function("symbol-value", "symbol", |s, a| {
        if let Some(name) = a[0].symbol().filter(|&name| s.lisp.globals.find(name).is_some_and(|it| it.is_fixed)) {
            let cell = s.lisp.globals.cell(name);
            s.lisp.note_read(cell);
        }
        value_of(s, a[0])?.map_or_else(|| Err(s.unbound_variable(s.need_symbol(a[0])?)), Ok)
    }),
    function("set", "symbol value", |s, a| set(s, a[0], a[1])),
    function("(setf symbol-value)", "value symbol", |s, a| set(s, a[1], a[0])),
    function("makunbound", "symbol", |s, a| set(s, a[0], UNBOUND).map(|_| a[0])),
    function("%define-as-fixed", "name", |s, a| Ok(s.lisp.define_as_fixed(s.need_symbol(a[0])?).into())),
    function("%set-constant", "name value", |s, a| declare(s, a, Declared::Constant)),
    function("%set-symbol-macro", "name expansion", |s, a| declare(s, a, Declared::SymbolMacro)),
    function("%constant-p", "symbol", |s, a| Ok(is_constant(s, a[0]).into())),
    function("fboundp", "name", |s, a| {
        let function = a[0].filled().map(|name| definition(s, name)).transpose()?.into();
        Ok(s.lisp.function(function).is_some_and(|function| !matches!(function, Function::Unsupported(_))).into())
    }),
    function("symbol-function", "symbol", function_of),
    function("fdefinition", "name", function_of),
    function("(setf symbol-function)", "function symbol", |s, a| set_function(s, a[1], a[0]).map(|_| a[0])),
    function("(setf fdefinition)", "function name", |s, a| set_function(s, a[1], a[0]).map(|_| a[0])),
    function("%set-function", "name function", |s, a| set_function(s, a[0], a[1])),
    function("%set-macro", "name function", |s, a| {
        let definition = s.lisp.add(Object::Function(Function::Macro(a[1])));
        set_function(s, a[0], definition)
    }),
    function("%macro-p", "name", |s, a| {
        definition(s, a[0]).map(|function| s.lisp.function(function).is_some_and(Function::is_macro).into())
    }),
    function("%related", "relation name", |s, a| {
        Ok(s.related_symbol(&String::from(s.designated_text(a[0])?), s.need_symbol(a[1])?).into())
    }),
    function("fmakunbound", "name", |s, a| {
        let name = s.function_name(a[0])?;
        s.lisp.define_function(name, Value::Nil);
        Ok(a[0])
    }),
    function("symbol-plist", "symbol", |s, a| properties(s, a[0])),
    function("(setf symbol-plist)", "plist symbol", |s, a| set_properties(s, a[1], a[0])),
    function("get", "symbol indicator &optional default", |s, a| {
        Ok(s.plist_value(properties(s, a[0])?, a[1])?.unwrap_or(arg(a, 2)))
    }),
    function("(setf get)", "value symbol indicator &optional default", |s, a| {
        let list = s.put_property(properties(s, a[1])?, a[2], a[0])?;
        set_properties(s, a[1], list).map(|_| a[0])
    }),
];

impl Session {
    /// The function that a designator stands for, kept alive until the running operator returns.
    pub(in crate::lisp) fn need_function(&mut self, designator: Value) -> Result<Value> {
        let function = match designator {
            Value::Symbol(name) => self.global_function(name)?,
            _ if self.lisp.function(designator).is_some() => return Ok(designator),
            _ if self.lisp.first(designator).is(LAMBDA) => {
                return Err(self.wrong_type("a function (remove the `'` before `lambda`)", designator));
            }
            _ => return Err(self.wrong_type("a function", designator)),
        };
        self.lisp.protect(function);
        Ok(function)
    }
}

fn is_constant(s: &Session, name: Value) -> bool {
    name.symbol().is_none_or(|symbol| symbol.is_keyword() || s.lisp.globals.declared(symbol) == Declared::Constant)
}

fn value_of(s: &Session, name: Value) -> Result<Option<Value>> {
    if name.is_nil() {
        return Ok(Some(name));
    }
    s.need_symbol(name).map(|symbol| if symbol.is_keyword() { Some(name) } else { s.lisp.variable(symbol) })
}

fn set(s: &mut Session, name: Value, value: Value) -> Result<Value> {
    let symbol = s.need_symbol(name)?;
    if is_constant(s, name) {
        return Err(s.wrong_type("a name that is not a constant", name));
    }
    let cell = s.lisp.globals.cell(symbol);
    s.check_overwrite(cell, value, false)?;
    s.lisp.globals[cell].value = value;
    Ok(value)
}

fn declare(s: &mut Session, a: &[Value], declared: Declared) -> Result<Value> {
    let global = s.lisp.globals.entry(s.need_symbol(a[0])?);
    (global.declared, global.value) = (declared, a[1]);
    Ok(a[0])
}

fn definition(s: &mut Session, name: Value) -> Result<Value> {
    s.function_name(name).map(|name| s.lisp.globals.function_of(name))
}

fn function_of(s: &mut Session, a: &[Value]) -> Result<Value> {
    s.function_name(a[0]).and_then(|name| s.global_function(name))
}

fn set_function(s: &mut Session, name: Value, function: Value) -> Result<Value> {
    let symbol = s.function_name(name)?;
    s.lisp.function(function).ok_or_else(|| s.wrong_type("a function", function))?;
    s.lisp.define_function(symbol, function);
    Ok(name)
}

/// `nil` has no cell of its own, so it keeps its properties under the text of its name.
fn holder(s: &Session, name: Value) -> Result<Symbol> {
    if name.is_nil() { Ok(Symbol::of("NIL")) } else { s.need_symbol(name) }
}

fn properties(s: &Session, name: Value) -> Result<Value> {
    Ok(s.lisp.globals.find(holder(s, name)?).map_or(Value::Nil, |global| global.properties))
}

fn set_properties(s: &mut Session, name: Value, list: Value) -> Result<Value> {
    s.lisp.globals.entry(holder(s, name)?).properties = list;
    Ok(list)
}
