//! A user's file as text, and places in it.
//!
//! Invariant: a [`Source`] holds UTF-8 with `\n` line ends and no byte-order mark, however it was saved.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// A domain of western Europe, which makes the detector favour Latin-1 among the old encodings.
const WESTERN: &[u8] = b"fr";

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

    /// Decodes UTF-8, UTF-16 with a byte-order mark, or an old encoding such as Latin-1.
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        Self::new(name, &detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes).0)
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
        ] {
            assert_eq!(Source::decode("f", &saved).text(), "; café\n(a)");
        }
    }

    #[test]
    fn every_letter_of_latin_1_is_read_as_itself() {
        for byte in 0xc0..=0xff {
            let text = format!("(word \"b{}r\")", char::from(byte));
            assert_eq!(Source::decode("f", &Vec::from_iter(text.chars().map(|it| it as u8))).text(), text);
        }
        assert_eq!(Source::decode("f", b"\x93RT\x94 (\xb5s), 30\xb0").text(), "“RT” (µs), 30°");
    }

    #[test]
    fn places_count_characters_from_one() {
        let source = Source::new("f", "a\néb\n");
        assert_eq!(source.line_and_column(4), (2, 2));
        assert_eq!(source.line_span(2), Span { start: 2, end: 5 });
        assert_eq!(source.line_span(9), Span { start: 6, end: 6 });
    }
}
