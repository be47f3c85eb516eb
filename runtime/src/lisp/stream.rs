//! Streams.
//!
//! Invariant: a stream holds no handle of the operating system, so it clones like any other value. Input is read
//! whole when it is opened; output gathers in a buffer and is appended to its file from time to time.

use std::path::{Path, PathBuf};

use mindfield_grammar::{Diagnostic, Source};

use super::files::Change;
use super::globals::STANDARD_OUTPUT;
use super::object::Object;
use crate::lisp::{Embedding, Result, Session, Value};
use crate::support::Shared;

const FLUSH_BYTES: usize = 1 << 16;
const WIDEST_LINE: usize = 1000;

#[derive(Clone)]
pub(super) enum Stream {
    Console,
    /// `*error-output*`, with its unfinished line. Each line reaches the host as a hint.
    Errors(String),
    /// Output that is gathered for a string.
    Text(String),
    /// Output that goes to each of several streams, or to none.
    Broadcast(Vec<Value>),
    File(OutputFile),
    Input {
        source: Source,
        at: usize,
        is_file: bool,
    },
    Closed(Option<PathBuf>),
}

#[derive(Clone)]
pub(super) struct OutputFile {
    pub path: PathBuf,
    /// Where the text goes: a draft, if it is to replace a file that exists.
    pub written: PathBuf,
    /// The old text, if what is not written over is to stay.
    pub kept: Option<Source>,
    buffer: String,
    column: usize,
}

impl Stream {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Errors(text) | Self::Text(text) | Self::File(OutputFile { buffer: text, .. }) => text.capacity(),
            Self::Input { source, .. } => source.text().len(),
            _ => 0,
        }
    }

    pub fn targets(&self) -> &[Value] {
        if let Self::Broadcast(targets) = self { targets } else { &[] }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(file) => Some(&file.path),
            Self::Input { source, is_file: true, .. } => Some(Path::new(source.name())),
            Self::Closed(path) => path.as_deref(),
            _ => None,
        }
    }
}

/// The column after `text`, when it starts at `column`.
pub(super) fn column_after(column: usize, text: &str) -> usize {
    text.rfind('\n').map_or_else(|| column + text.chars().count(), |end| text[end + 1..].chars().count())
}

/// The same, looking no further back than the widest line that matters, since a string's one line may be very long.
pub(super) fn near_column_after(column: usize, text: &str) -> usize {
    let start = text.char_indices().rev().take_while(|&(_, c)| c != '\n').take(WIDEST_LINE).last();
    let start = start.map_or(text.len(), |(at, _)| at);
    text[start..].chars().count() + if start == 0 { column } else { 0 }
}

impl Session {
    pub(super) fn new_stream(&mut self, stream: Stream) -> Value {
        self.lisp.add(Object::Stream(Shared::new(stream)))
    }

    pub(super) fn stream(&self, value: Value) -> Option<&Stream> {
        if let Object::Stream(stream) = self.lisp.object(value) { Some(stream) } else { None }
    }

    pub(super) fn stream_mut(&mut self, value: Value) -> Option<&mut Stream> {
        if let Object::Stream(stream) = self.lisp.object_mut(value)? { Some(stream) } else { None }
    }

    pub(super) fn designated_output(&self, stream: Value) -> Value {
        if stream.is_nil() || stream == Value::T { self.lisp.globals[STANDARD_OUTPUT].value } else { stream }
    }

    /// Writes to a stream designator: `t` is the current `*standard-output*`.
    pub(crate) fn write_to(&mut self, stream: Value, text: &str) -> Result {
        let stream = self.designated_output(stream);
        match self.stream(stream) {
            Some(Stream::Console) => self.write_output(text),
            Some(Stream::Broadcast(targets)) => {
                for target in targets.clone() {
                    self.deeper(|s| s.count_step().and_then(|()| s.write_to(target, text)))?;
                }
            }
            _ => return self.write_to_buffer(stream, text),
        }
        Ok(())
    }

    fn write_to_buffer(&mut self, stream: Value, text: &str) -> Result {
        let held = self.stream(stream).map_or(0, Stream::bytes);
        self.lisp.check_room(held + text.len(), 1)?;
        self.lisp.heap.fresh += text.len();
        if let Some(Object::String(string)) = self.lisp.object_mut(stream) {
            string.ascii &= text.is_ascii();
            string.text.push_str(text);
            return Ok(());
        }
        match self.stream_mut(stream) {
            Some(Stream::Text(gathered)) => gathered.push_str(text),
            Some(Stream::Errors(line)) => {
                line.push_str(text);
                let whole: String = line.drain(..line.rfind('\n').map_or(0, |end| end + 1)).collect();
                for line in whole.lines().filter(|line| !line.trim().is_empty()) {
                    self.write_error(Diagnostic::hint("lisp::error_output", line));
                }
            }
            Some(Stream::File(file)) => {
                let was_empty = file.buffer.is_empty();
                file.buffer.push_str(text);
                file.column = column_after(file.column, text);
                if file.buffer.len() >= FLUSH_BYTES {
                    self.flush_file(stream)?;
                } else if let Value::Object(handle) = stream
                    && was_empty
                    && !self.lisp.unflushed.contains(&handle)
                {
                    self.lisp.unflushed.push(handle);
                }
            }
            _ => return Err(self.wrong_type("an open output stream", stream)),
        }
        Ok(())
    }

    /// How many characters stand on a stream's unfinished line.
    pub(super) fn column(&self, stream: Value) -> usize {
        let mut stream = self.designated_output(stream);
        while let Some(&last) = self.stream(stream).and_then(|found| found.targets().last()) {
            stream = last;
        }
        match self.stream(stream) {
            Some(Stream::Console) => self.output_column(),
            Some(Stream::File(file)) => file.column,
            Some(Stream::Text(text) | Stream::Errors(text)) => near_column_after(0, text),
            _ => 0,
        }
    }

    /// Starts a new line on a stream, unless it is at the start of one.
    pub(crate) fn fresh_line(&mut self, stream: Value) -> Result {
        if self.column(stream) == 0 { Ok(()) } else { self.write_to(stream, "\n") }
    }

    /// The stream that a value of `:v` stands for: a stream is itself, a string or pathname is opened to append.
    pub(crate) fn output_stream(&mut self, destination: Value) -> Result<Value> {
        if destination.is_nil() || destination == Value::T || self.stream(destination).is_some() {
            return Ok(destination);
        }
        let path = self.resolve_path(destination)?;
        self.open_to_append(path)
    }

    pub(super) fn open_to_append(&mut self, path: PathBuf) -> Result<Value> {
        self.flush_files()?;
        self.change_file(&path, Change::Append(""))?;
        Ok(self.file_stream(path.clone(), path, None))
    }

    /// Opens a file to be written from its start. With `keeps_rest`, what is not written over stays.
    pub(super) fn open_to_replace(&mut self, path: PathBuf, keeps_rest: bool) -> Result<Value> {
        self.flush_files()?;
        let kept = (keeps_rest && self.file_kind(&path).is_some()).then(|| self.read_file(&path)).transpose()?;
        let written = self.begin_file(&path)?;
        Ok(self.file_stream(path, written, kept))
    }

    fn file_stream(&mut self, path: PathBuf, written: PathBuf, kept: Option<Source>) -> Value {
        self.new_stream(Stream::File(OutputFile { path, written, kept, buffer: String::new(), column: 0 }))
    }

    /// Closes a stream. If that `is_abort`, a file that it was to replace stays as it was.
    pub(super) fn close(&mut self, stream: Value, is_abort: bool) -> Result {
        let path = self.stream(stream).ok_or_else(|| self.wrong_type("a stream", stream))?.path().map(Path::to_owned);
        self.lisp.unflushed.retain(|&waiting| Value::Object(waiting) != stream);
        self.flush_file(stream)?;
        let open =
            self.stream_mut(stream).filter(|it| !matches!(it, Stream::Console | Stream::Errors(_) | Stream::Text(_)));
        let Some(Stream::File(file)) = open.map(|open| std::mem::replace(open, Stream::Closed(path))) else {
            return Ok(());
        };
        if let Some(old) = &file.kept {
            let covered = old.text().ceil_char_boundary(self.file_size(&file.written)?);
            self.change_file(&file.written, Change::Append(&old.text()[covered..]))?;
        }
        self.finish_file(&file.written, !is_abort)
    }

    fn flush_file(&mut self, stream: Value) -> Result {
        match self.stream_mut(stream) {
            Some(Stream::File(file)) if !file.buffer.is_empty() => {
                let (path, text) = (file.written.clone(), std::mem::take(&mut file.buffer));
                self.change_file(&path, Change::Append(&text))
            }
            _ => Ok(()),
        }
    }

    /// Whether the value is a stream, open or closed.
    pub fn is_stream(&self, value: Value) -> bool {
        self.stream(value).is_some()
    }

    /// Writes out what the file streams hold. Loading a source ends with this; a program that only calls
    /// functions or commands does it when its work is done.
    pub fn flush_files(&mut self) -> Result {
        while let Some(handle) = self.lisp.unflushed.pop() {
            self.flush_file(Value::Object(handle))?;
        }
        Ok(())
    }
}
