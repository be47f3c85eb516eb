//! Pathnames, files, and reading from streams.

use std::path::{Path, PathBuf};

use mindfield_grammar::Source;

use super::super::globals::STANDARD_INPUT;
use super::super::object::Object;
use super::super::operator::{Operator, function};
use super::super::path::Pathname;
use super::super::stream::{Stream, unwritable};
use crate::{Error, Result, Session, Value};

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
        logical if logical.is_logical() => Ok(s.path_value(&s.resolve_path(a[0])?)),
        plain => Ok(s.new_pathname(plain)),
    }),
    function("probe-file", "file", |s, a| {
        s.resolve_path(a[0]).map(|path| s.file_exists(&path).then(|| s.path_value(&path)).into())
    }),
    function("%folder-entries", "folder", |s, a| {
        let entries = std::fs::read_dir(Path::new(".").join(s.resolve_path(a[0])?)).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        let found: Vec<_> = paths.iter().map(|path| s.path_value(path)).collect();
        Ok(s.list_of(&found))
    }),
    function("ensure-directories-exist", "file &key verbose", |s, a| {
        let folder = s.new_pathname(Pathname { directory: s.pathname(a[0])?.directory, ..Pathname::default() });
        let folder = Path::new(".").join(s.resolve_path(folder)?);
        let missing = !folder.is_dir();
        on_disk(s, || std::fs::create_dir_all(&folder)).map_err(|cause| unwritable(&folder, &cause))?;
        Ok(s.lisp.values(&[a[0], missing.into()]))
    }),
    function("delete-file", "file", |s, a| {
        let path = s.resolve_path(a[0])?;
        s.flush_files()?;
        on_disk(s, || std::fs::remove_file(&path)).map(|()| Value::T).map_err(|cause| failed("delete", &path, &cause))
    }),
    function("%rename-file", "file new-name", |s, a| {
        let (from, to) = (s.resolve_path(a[0])?, s.resolve_path(a[1])?);
        s.flush_files()?;
        on_disk(s, || std::fs::rename(&from, &to))
            .map(|()| s.path_value(&to))
            .map_err(|cause| failed("rename", &from, &cause))
    }),
    function("%load", "file", |s, a| s.load_file(&s.resolve_path(a[0])?).map(|_| Value::T)),
    function("%open-input", "file", |s, a| {
        let source = s.read_file(&s.resolve_path(a[0])?)?;
        Ok(s.new_stream(Stream::Input { source, at: 0, is_file: true }))
    }),
    function("%open-output", "file append", open_output),
    function("%close", "stream abort", close),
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
        advance(s, stream, at + character.map_or(0, char::len_utf8), character.map(Value::Char))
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
    function("file-length", "stream", |s, a| {
        s.flush_files()?;
        match s.stream(a[0]) {
            Some(Stream::File(file)) => {
                Ok(file.draft.as_ref().unwrap_or(&file.path).metadata().ok().map(|about| about.len() as usize).into())
            }
            _ => Ok(input(s, a[0])?.1.text().len().into()),
        }
    }),
];

fn on_disk(s: &Session, change: impl FnOnce() -> std::io::Result<()>) -> std::io::Result<()> {
    if s.options.read_only { Ok(()) } else { change() }
}

fn failed(verb: &str, path: &Path, cause: &std::io::Error) -> Error {
    Error::new(
        "file::unwritable",
        format!("cannot {verb} `{}`: {cause}", path.display()),
        "check the path, and that you may change the file",
    )
}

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

/// A file that is replaced keeps its old text until the new one is whole.
fn open_output(s: &mut Session, a: &[Value]) -> Result<Value> {
    let path = s.resolve_path(a[0])?;
    s.flush_files()?;
    if a[1].is_true() || !path.is_file() {
        return s.open_output(path, None);
    }
    let path = std::fs::OpenOptions::new()
        .append(true)
        .open(&path)
        .and_then(|_| path.canonicalize())
        .map_err(|cause| unwritable(&path, &cause))?;
    let draft = PathBuf::from(format!("{}.part", path.display()));
    on_disk(s, || std::fs::write(&draft, "")).map_err(|cause| unwritable(&draft, &cause))?;
    s.open_output(path, Some(draft))
}

fn close(s: &mut Session, a: &[Value]) -> Result<Value> {
    let path = s.stream(a[0]).ok_or_else(|| s.wrong_type("a stream", a[0]))?.path().map(Path::to_owned);
    let open =
        s.stream_mut(a[0]).filter(|stream| !matches!(stream, Stream::Console | Stream::Errors(_) | Stream::Text(_)));
    if let Some(Stream::File(mut file)) = open.map(|stream| std::mem::replace(stream, Stream::Closed(path))) {
        s.lisp.unflushed.retain(|&stream| Value::Object(stream) != a[0]);
        file.flush(s.options.read_only)?;
        if let Some(draft) = &file.draft {
            let finish =
                || if a[1].is_true() { std::fs::remove_file(draft) } else { std::fs::rename(draft, &file.path) };
            on_disk(s, finish).map_err(|cause| unwritable(&file.path, &cause))?;
        }
    }
    Ok(Value::T)
}
