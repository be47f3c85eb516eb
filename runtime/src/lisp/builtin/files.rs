//! Pathnames, files, and reading from streams.

use std::path::Path;

use mindfield_grammar::Source;

use super::super::files::{Change, FileKind};
use super::super::globals::STANDARD_INPUT;
use super::super::object::Object;
use super::super::operator::{Operator, function};
use super::super::path::Pathname;
use super::super::stream::Stream;
use crate::lisp::{Result, Session, Value};

pub(super) const TABLE: &[Operator] = &[
    function("pathnamep", "value", |s, a| Ok(matches!(s.lisp.object(a[0]), Object::Pathname(_)).into())),
    function("pathname", "file", |s, a| Ok(s.new_pathname(s.pathname(a[0])?))),
    function("namestring", "file", |s, a| Ok(s.lisp.owned_string(s.pathname(a[0])?.to_string()))),
    function("directory-namestring", "file", |s, a| Ok(s.lisp.owned_string(s.pathname(a[0])?.directory))),
    function("pathname-name", "file", |s, a| Ok(s.pathname(a[0])?.name.map(|name| s.lisp.owned_string(name)).into())),
    function("pathname-type", "file", |s, a| Ok(s.pathname(a[0])?.kind.map(|kind| s.lisp.owned_string(kind)).into())),
    function("%make-pathname", "directory name type", |s, a| {
        let part = |value: Value| value.filled().map(|value| s.need_string(value).map(String::from)).transpose();
        Ok(s.new_pathname(Pathname {
            directory: part(a[0])?.unwrap_or_default(),
            name: part(a[1])?,
            kind: part(a[2])?,
        }))
    }),
    function("%merge-pathnames", "file defaults", |s, a| {
        Ok(s.new_pathname(s.pathname(a[0])?.merged(s.pathname(a[1])?)))
    }),
    function("translate-logical-pathname", "file", |s, a| match s.pathname(a[0])? {
        logical if logical.is_logical() => s.resolve_path(a[0]).map(|path| s.path_value(&path)),
        plain => Ok(s.new_pathname(plain)),
    }),
    function("probe-file", "file", |s, a| Ok(s.existing_file(a[0])?.map(|path| s.path_value(&path)).into())),
    function("%exists", "file matters", |s, a| {
        let path = s.resolve_path(a[0])?;
        Ok(if a[1].is_true() { s.look_for(&path) } else { s.file_kind(&path).is_some() }.into())
    }),
    function("getcwd", "", |s, _| {
        Ok(s.new_pathname(Pathname::parse(&format!("{}/", super::super::files::absolute(Path::new("")).display()))))
    }),
    function("%folder-entries", "folder name", |s, a| {
        let (folder, name) = (s.resolve_path(a[0])?, s.need_string(a[1])?.into_owned());
        let found: Vec<_> = s.folder_entries(&folder, &name).iter().map(|path| s.path_value(path)).collect();
        Ok(s.list_of(&found))
    }),
    function("ensure-directories-exist", "file &key verbose", |s, a| {
        let folder = s.new_pathname(Pathname { directory: s.pathname(a[0])?.directory, ..Pathname::default() });
        let folder = s.resolve_path(folder)?;
        let missing = s.file_kind(&folder) != Some(FileKind::Folder);
        s.change_file(&folder, Change::MakeFolder)?;
        Ok(s.lisp.values(&[a[0], missing.into()]))
    }),
    function("delete-file", "file", |s, a| {
        let path = s.resolve_path(a[0])?;
        s.flush_files().and_then(|()| s.change_file(&path, Change::Delete)).map(|()| Value::T)
    }),
    function("%rename-file", "file new-name", |s, a| {
        let (from, to) = (s.resolve_path(a[0])?, s.resolve_path(a[1])?);
        s.flush_files().and_then(|()| s.change_file(&from, Change::RenameTo(&to))).map(|()| s.file_value(&to))
    }),
    function("%load", "file must-exist", |s, a| {
        let path = s.resolve_source(a[0])?;
        if a[1].is_nil() && !s.look_for(&path) {
            return Ok(Value::Nil);
        }
        let last = s.evaluate_file(&path);
        s.afterwards(last, |_, last| last.map(|_| Value::T))
    }),
    function("%open-input", "file", |s, a| {
        let path = s.resolve_path(a[0])?;
        let source = s.read_file(&path)?;
        Ok(s.new_stream(Stream::Input { source, at: 0, is_file: true }))
    }),
    function("%open-output", "file if-exists", |s, a| {
        let path = s.resolve_path(a[0])?;
        match s.symbol_name(a[1]).as_deref() {
            Some("APPEND") => s.open_to_append(path),
            Some("OVERWRITE") => s.open_to_replace(path, true),
            _ => s.open_to_replace(path, false),
        }
    }),
    function("%close", "stream abort", |s, a| s.close(a[0], a[1].is_true()).map(|()| Value::T)),
    function("%string-input", "string start end", |s, a| {
        let source = Source::new("<string>", &s.text_between(a[0], a[1], a[2])?.0);
        Ok(s.new_stream(Stream::Input { source, at: 0, is_file: false }))
    }),
    // These three give `nil` for both values at the end of the stream.
    function("%read", "stream", |s, a| {
        let (stream, source, at) = input(s, a[0])?;
        let Some((value, end)) = s.read_text(&source, at)? else {
            return advance(s, stream, source.text().len(), None);
        };
        advance(s, stream, end + usize::from(source.text()[end..].starts_with([' ', '\t', '\n'])), Some(value))
    }),
    function("%read-line", "stream", |s, a| {
        let (stream, source, at) = input(s, a[0])?;
        let line = source.text()[at..].split_inclusive('\n').next();
        let text = line.map(|line| s.lisp.string(line.strip_suffix('\n').unwrap_or(line)));
        advance(s, stream, at + line.map_or(0, str::len), text)?;
        Ok(s.lisp.values(&[text.into(), line.is_none_or(|line| !line.ends_with('\n')).into()]))
    }),
    function("%read-char", "stream", |s, a| {
        let (stream, source, at) = input(s, a[0])?;
        let character = source.text()[at..].chars().next();
        advance(s, stream, at + character.map_or(0, char::len_utf8), character.map(Value::character))
    }),
    function("unread-char", "character &optional stream", |s, a| {
        let (stream, source, at) = input(s, a.get(1).copied().into())?;
        advance(s, stream, source.text().floor_char_boundary(at.saturating_sub(1)), None)
    }),
    function("file-position", "stream &optional position", |s, a| {
        let (stream, source, at) = input(s, a[0])?;
        let Some(&position) = a.get(1) else { return Ok(at.into()) };
        let end = s.symbol_name(position).map(|name| if name == "END" { usize::MAX } else { 0 });
        advance(
            s,
            stream,
            source.text().floor_char_boundary(end.map_or_else(|| s.need_index(position), Ok)?),
            Some(Value::T),
        )
    }),
    function("file-length", "stream", |s, a| match s.stream(a[0]) {
        Some(Stream::File(file)) => {
            let (written, kept) = (file.written.clone(), file.kept.as_ref().map_or(0, |old| old.text().len()));
            Ok(s.file_size(&written)?.max(kept).into())
        }
        _ => Ok(input(s, a[0])?.1.text().len().into()),
    }),
];

/// An input stream, its text, and how far it has been read. The console has nothing to read.
fn input(s: &Session, designator: Value) -> Result<(Value, Source, usize)> {
    let stream =
        if designator.is_nil() || designator == Value::T { s.lisp.globals[STANDARD_INPUT].value } else { designator };
    match s.stream(stream) {
        Some(Stream::Input { source, at, .. }) => Ok((stream, source.clone(), *at)),
        Some(Stream::Console) => Ok((stream, Source::new("", ""), 0)),
        _ => Err(s.wrong_type("an open input stream", stream)),
    }
}

/// Moves an input stream, and gives what was read and whether anything was.
fn advance(s: &mut Session, stream: Value, to: usize, read: Option<Value>) -> Result<Value> {
    if let Some(Stream::Input { at, .. }) = s.stream_mut(stream) {
        *at = to;
    }
    Ok(s.lisp.values(&[read.into(), read.is_some().into()]))
}
