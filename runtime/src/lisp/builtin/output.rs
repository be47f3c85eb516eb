//! Printing.

use super::super::operator::{Operator, function, optional};
use crate::{Result, Session, Value};

pub(super) const TABLE: &[Operator] = &[
    function("format", "destination control &rest arguments", |s, a| {
        let control = s.need_string(a[1])?.into_owned();
        if a[0].is_true() {
            return s.format_to(a[0], &control, &a[2..]).map(|()| Value::Nil);
        }
        s.format(&control, &a[2..]).map(|text| s.lisp.owned_string(text))
    }),
    function("princ", "value &optional stream", |s, a| print(s, a, false)),
    function("prin1", "value &optional stream", |s, a| print(s, a, true)),
    function("print", "value &optional stream", |s, a| s.format_to(optional(a, 1), "~%~s ", &a[..1]).map(|()| a[0])),
    function("pprint", "value &optional stream", |s, a| {
        s.format_to(optional(a, 1), "~%~s", &a[..1]).map(|()| s.lisp.values(&[]))
    }),
    function("princ-to-string", "value", |s, a| s.print_filled(a[0], false, 0).map(|text| s.lisp.owned_string(text))),
    function("prin1-to-string", "value", |s, a| s.print_filled(a[0], true, 0).map(|text| s.lisp.owned_string(text))),
    function("terpri", "&optional stream", |s, a| s.write_to(optional(a, 0), "\n").map(|()| Value::Nil)),
    function("fresh-line", "&optional stream", |s, a| {
        let needed = s.column(optional(a, 0)) > 0;
        s.fresh_line(optional(a, 0)).map(|()| needed.into())
    }),
    function("write-char", "character &optional stream", |s, a| {
        s.need_character(a[0]).and_then(|_| print(s, a, false))
    }),
    function("load", "file &key verbose print if-does-not-exist external-format", load),
];

fn print(s: &mut Session, a: &[Value], escape: bool) -> Result<Value> {
    let text = s.print_filled(a[0], escape, s.column(optional(a, 1)))?;
    s.write_to(optional(a, 1), &text).map(|()| a[0])
}

fn load(s: &mut Session, a: &[Value]) -> Result<Value> {
    let path = s.resolve_path(a[0])?;
    s.load_file(&path).map(|_| Value::T)
}
