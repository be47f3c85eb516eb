//! A user's file as text, and places in it.
//!
//! Invariant: a [`Source`] holds UTF-8 with `\n` line ends and no byte-order mark, however it was saved.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::Diagnostic;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// Named text. Cloning shares the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
}

impl Source {
    /// Text that is already in memory, under the name that messages should use for it.
    pub fn new(name: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = if text.contains('\r') { text.replace("\r\n", "\n").into() } else { Cow::Borrowed(text) };
        let text = if text.contains('\r') { text.replace('\r', "\n").into() } else { text };
        Self { name: name.into(), text: text.into() }
    }

    /// Decodes UTF-8, UTF-16 (with or without a byte-order mark) or Latin-1 as Windows extends it.
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        let text = match bytes {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => UTF_16LE.decode(bytes).0,
            [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => UTF_16BE.decode(bytes).0,
            // Files edited in several programs mix encodings, so keep whatever is valid UTF-8.
            _ => std::str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
                let all = Vec::from_iter(0..=u8::MAX);
                let western = Vec::from_iter(WINDOWS_1252.decode(&all).0.chars());
                let character = |&byte: &u8| western[usize::from(byte)];
                bytes
                    .utf8_chunks()
                    .flat_map(|run| run.valid().chars().chain(run.invalid().iter().map(character)))
                    .collect()
            }),
        };
        Self::new(name, &text)
    }

    /// Reads and decodes a file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let too_large = || {
            Diagnostic::error("file::too_large", format!("`{name}` is larger than {} MiB", MAX_FILE_BYTES >> 20))
                .with_help("check that this is the file you meant, or split it")
        };
        let unreadable = |cause: std::io::Error| {
            Diagnostic::error("file::unreadable", format!("cannot read `{name}`: {cause}"))
                .with_help("check the path's spelling, and that it names a file you may read")
        };
        let file = std::fs::File::open(path).map_err(unreadable)?;
        if file.metadata().is_ok_and(|about| about.len() > MAX_FILE_BYTES) {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(Self::decode(&name, &bytes))
    }

    /// The name that messages use, usually a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte, both counted from 1.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset as usize)];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        (before.bytes().filter(|&byte| byte == b'\n').count() + 1, before[line_start..].chars().count() + 1)
    }

    /// The span of a whole line, counted from 1, or an empty span at the end if there is no such line.
    pub fn line_span(&self, line: usize) -> Span {
        let start: usize = self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        (start..start + self.text[start..].lines().next().map_or(0, str::len)).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for saved in [
            "\u{feff}; café\r\n(a)".as_bytes().to_vec(),
            b"; caf\xe9\r(a)".to_vec(),
            utf16("\u{feff}; café\r\n(a)", u16::to_le_bytes),
            utf16("\u{feff}; café\n(a)", u16::to_be_bytes),
            utf16("; café\n(a)", u16::to_le_bytes),
        ] {
            assert_eq!(Source::decode("f", &saved).text(), "; café\n(a)");
        }
        assert_eq!(Source::decode("f", b"\x84\x8a\x9c\x93 \xc3\xa9").text(), "„Šœ“ é");
    }

    #[test]
    fn places_count_characters_from_one() {
        let source = Source::new("f", "a\néb\n");
        assert_eq!(source.line_and_column(4), (2, 2));
        assert_eq!(source.line_span(2), Span { start: 2, end: 5 });
        assert_eq!(source.line_span(9), Span { start: 6, end: 6 });
    }
}
