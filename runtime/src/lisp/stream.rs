//! Streams.
//!
//! Invariant: a stream holds no handle of the operating system, so it clones like any other value. Input is read
//! whole when it is opened; output gathers in a buffer and is appended to its file from time to time.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use mindfield_grammar::{Diagnostic, Source};

use super::globals::STANDARD_OUTPUT;
use super::object::Object;
use crate::{Error, Result, Session, Shared, Value};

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
    /// Where the text goes until the stream is closed, if it is to replace a file that exists.
    pub draft: Option<PathBuf>,
    pub buffer: String,
    pub column: usize,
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

pub(super) fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    let help = "check that its folder exists (`ensure-directories-exist` makes it), and that you may write there";
    Error::new("file::unwritable", format!("cannot write `{}`: {cause}", path.display()), help)
}

impl OutputFile {
    pub fn flush(&mut self, read_only: bool) -> Result {
        let text = std::mem::take(&mut self.buffer);
        if read_only {
            return Ok(());
        }
        let file = OpenOptions::new().create(true).append(true).open(self.draft.as_ref().unwrap_or(&self.path));
        file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|cause| unwritable(&self.path, &cause))
    }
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
    pub fn write_to(&mut self, stream: Value, text: &str) -> Result {
        let stream = self.designated_output(stream);
        match self.stream(stream) {
            Some(Stream::Console) => self.console.write(text),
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
        let read_only = self.options.read_only;
        match self.stream_mut(stream) {
            Some(Stream::Text(gathered)) => gathered.push_str(text),
            Some(Stream::Errors(line)) => {
                line.push_str(text);
                let whole: String = line.drain(..line.rfind('\n').map_or(0, |end| end + 1)).collect();
                for line in whole.lines().filter(|line| !line.trim().is_empty()) {
                    self.console.warn(Diagnostic::hint("lisp::error_output", line));
                }
            }
            Some(Stream::File(file)) => {
                let was_empty = file.buffer.is_empty();
                file.buffer.push_str(text);
                file.column = column_after(file.column, text);
                if file.buffer.len() >= FLUSH_BYTES {
                    file.flush(read_only)?;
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
            Some(Stream::Console) => self.console.column(),
            Some(Stream::File(file)) => file.column,
            Some(Stream::Text(text) | Stream::Errors(text)) => near_column_after(0, text),
            _ => 0,
        }
    }

    /// Starts a new line on a stream, unless it is at the start of one.
    pub fn fresh_line(&mut self, stream: Value) -> Result {
        if self.column(stream) == 0 { Ok(()) } else { self.write_to(stream, "\n") }
    }

    /// The stream that a value of `:v` stands for: a stream is itself, a string or pathname is opened to append.
    pub fn output_stream(&mut self, destination: Value) -> Result<Value> {
        if destination.is_nil() || destination == Value::T || self.stream(destination).is_some() {
            return Ok(destination);
        }
        let path = self.resolve_path(destination)?;
        self.open_output(path, None)
    }

    pub(super) fn open_output(&mut self, path: PathBuf, draft: Option<PathBuf>) -> Result<Value> {
        self.stop_supplying(&path);
        let mut file = OutputFile { path, draft, buffer: String::new(), column: 0 };
        file.flush(self.options.read_only)?;
        Ok(self.new_stream(Stream::File(file)))
    }

    /// Whether the value is a stream, open or closed.
    pub fn is_stream(&self, value: Value) -> bool {
        self.stream(value).is_some()
    }

    /// Writes out what the file streams hold. Loading a source ends with this; a program that only calls
    /// functions or commands does it when its work is done.
    pub fn flush_files(&mut self) -> Result {
        let read_only = self.options.read_only;
        while let Some(handle) = self.lisp.unflushed.pop() {
            if let Some(Stream::File(file)) = self.stream_mut(Value::Object(handle)) {
                file.flush(read_only)?;
            }
        }
        Ok(())
    }
}
