//! The protocol's addresses and positions, as paths and bytes. A position counts lines, and UTF-16 units within one.

use mindfield_grammar::{Source, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value as Json, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b':');

/// The path of a file's address. Any other address, such as that of a new buffer, is its own name.
pub fn name_of(uri: &str) -> String {
    let Some(path) = uri.strip_prefix("file://") else { return uri.to_owned() };
    let path = percent_decode_str(path).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').replace('/', "\\") } else { path.into_owned() }
}

pub fn address_of(path: &str) -> String {
    let path = if cfg!(windows) { format!("/{}", path.replace('\\', "/")) } else { path.to_owned() };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

/// The byte at a position, or at the end of a line or a text that is shorter.
pub fn offset(source: &Source, position: &Json) -> Option<u32> {
    let (line, units) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
    let Span { start, end } = source.line_span(line.saturating_add(1));
    let mut seen = 0;
    let past = source.text()[start as usize..end as usize].char_indices().find(|(_, letter)| {
        seen += letter.len_utf16();
        seen > units
    });
    Some(past.map_or(end, |(at, _)| start + at as u32))
}

/// Where a text's lines start, for finding many positions in it.
pub struct Lines<'a>(&'a str, Vec<usize>);

impl<'a> Lines<'a> {
    pub fn of(source: &'a Source) -> Self {
        let starts = source.text().match_indices('\n').map(|(at, _)| at + 1);
        Self(source.text(), std::iter::once(0).chain(starts).collect())
    }

    pub fn range(&self, span: Span) -> Json {
        let [start, end] = [span.start, span.end].map(|offset| {
            let offset = self.0.floor_char_boundary(offset as usize);
            let line = self.1.partition_point(|start| *start <= offset) - 1;
            json!({ "line": line, "character": self.0[self.1[line]..offset].encode_utf16().count() })
        });
        json!({ "start": start, "end": end })
    }
}
