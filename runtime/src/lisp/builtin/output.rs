//! Printing, and output streams.

use super::super::operator::{Keys, Operator, function};
use super::super::stream::Stream;
use super::keys::{END, START};
use crate::lisp::{Embedding, Result, Session, Value, arg};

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
    function("print", "value &optional stream", |s, a| s.format_to(arg(a, 1), "~%~s ", &a[..1]).map(|()| a[0])),
    function("pprint", "value &optional stream", |s, a| {
        s.format_to(arg(a, 1), "~%~s", &a[..1]).map(|()| s.lisp.values(&[]))
    }),
    function("princ-to-string", "value", |s, a| s.print_filled(a[0], false, 0).map(|text| s.lisp.owned_string(text))),
    function("prin1-to-string", "value", |s, a| s.print_filled(a[0], true, 0).map(|text| s.lisp.owned_string(text))),
    function("terpri", "&optional stream", |s, a| s.write_to(arg(a, 0), "\n").map(|()| Value::Nil)),
    function("fresh-line", "&optional stream", |s, a| {
        let needed = s.column(arg(a, 0)) > 0;
        s.fresh_line(arg(a, 0)).map(|()| needed.into())
    }),
    function("write-char", "character &optional stream", |s, a| {
        s.need_character(a[0]).and_then(|_| print(s, a, false))
    }),
    function("write-string", "string &optional stream &key start end", write_string),
    function("write-line", "string &optional stream &key start end", |s, a| {
        write_string(s, a).and_then(|_| s.write_to(arg(a, 1), "\n")).map(|()| a[0])
    }),
    function("finish-output", "&optional stream", flush),
    function("force-output", "&optional stream", flush),
    function("streamp", "value", |s, a| Ok(s.is_stream(a[0]).into())),
    function("open-stream-p", "stream", |s, a| Ok((!matches!(s.stream(a[0]), None | Some(Stream::Closed(_)))).into())),
    function("input-stream-p", "stream", |s, a| {
        Ok(matches!(s.stream(a[0]), Some(Stream::Input { .. } | Stream::Console)).into())
    }),
    function("output-stream-p", "stream", |s, a| {
        Ok((!matches!(s.stream(a[0]), None | Some(Stream::Input { .. } | Stream::Closed(_)))).into())
    }),
    function("make-string-output-stream", "&key element-type", |s, _| Ok(s.new_stream(Stream::Text(String::new())))),
    function("get-output-stream-string", "stream", |s, a| {
        let Some(Stream::Text(text)) = s.stream_mut(a[0]) else {
            return Err(s.wrong_type("a string output stream", a[0]));
        };
        let text = std::mem::take(text);
        Ok(s.lisp.owned_string(text))
    }),
    function("make-broadcast-stream", "&rest streams", |s, a| match a.iter().find(|&&target| !s.is_stream(target)) {
        Some(&other) => Err(s.wrong_type("a stream", other)),
        None => Ok(s.new_stream(Stream::Broadcast(a.to_vec()))),
    }),
];

fn print(s: &mut Session, a: &[Value], escape: bool) -> Result<Value> {
    let text = s.print_filled(a[0], escape, s.column(arg(a, 1)))?;
    s.write_to(arg(a, 1), &text).map(|()| a[0])
}

fn write_string(s: &mut Session, a: &[Value]) -> Result<Value> {
    s.need_string(a[0])?;
    let keys = Keys::after(2, a);
    let (text, _) = s.text_between(a[0], keys.get(START).into(), keys.get(END).into())?;
    s.write_to(arg(a, 1), &text).map(|()| a[0])
}

fn flush(s: &mut Session, _: &[Value]) -> Result<Value> {
    s.flush_output();
    s.flush_files().map(|()| Value::Nil)
}
