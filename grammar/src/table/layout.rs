//! Where a table's header is, and what separates its cells.
//!
//! The text is split into records under each separator in turn, so a line inside a quoted cell is never a row. The
//! header is a row of words that spans the data and comes before them.

use std::collections::BTreeSet;
use std::ops::Range;

use csv::StringRecord;

use super::cell::{clean, is_value};

const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// How far down the header is looked for. Twice as many records show the shape of the data.
const MAX_HEADER_ROW: usize = 100;

/// The cells of one row, and the bytes that it takes up.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub cells: StringRecord,
    pub bytes: Range<usize>,
}

impl Record {
    pub fn text(&self, column: usize) -> &str {
        clean(self.cells.get(column).unwrap_or(""))
    }

    /// How many cells it has, up to the last one that is filled.
    pub fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.text(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it is a `#` remark, or the fence around a table that was copied from Markdown.
    pub fn is_remark(&self) -> bool {
        let first = self.text(0);
        first.starts_with("# ") || self.width() == 1 && first.starts_with(['#', '`']) && !is_value(first)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(clean).filter(|cell| !cell.is_empty())
    }

    fn has_value(&self) -> bool {
        self.filled().any(is_value)
    }

    fn is_words(&self) -> bool {
        self.filled().all(|cell| !is_value(cell) && (cell.contains(char::is_alphabetic) || cell.chars().count() == 1))
    }

    /// How many columns it would name. R and pandas leave the first one without a name.
    fn names(&self) -> usize {
        self.filled().collect::<BTreeSet<_>>().len() + usize::from(self.text(0).is_empty())
    }
}

/// The records from a byte on, less blank ones.
pub(super) fn records(text: &str, from: usize, separator: u8) -> impl Iterator<Item = Record> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(&text.as_bytes()[from..]);
    let next = move || {
        let (mut cells, after) = (StringRecord::new(), from + reader.position().byte() as usize);
        reader.read_record(&mut cells).ok().filter(|&has_read| has_read)?;
        if separator == b' ' {
            // Columns that are lined up with spaces have no empty cells.
            cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        // The reader counts the empty lines before a row as part of it.
        let start = after + text.as_bytes()[after..].iter().take_while(|&&byte| byte == b'\n').count();
        Some(Record { cells, bytes: start..from + reader.position().byte() as usize })
    };
    std::iter::from_fn(next).filter(|record| record.width() > 0)
}

/// Whether a heading is this lower-case name.
pub(super) fn goes_by(heading: &str, name: &str) -> bool {
    heading.trim_start_matches(['#', ' ']).to_lowercase() == name
}

/// How a table is laid out.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub separator: u8,
    pub headings: Vec<String>,
    /// The bytes of the header.
    pub header: Range<usize>,
}

impl Layout {
    /// The layout that has most of the required columns, and then parts the most numbers from one another.
    pub fn find(text: &str, required: &[&[&str]]) -> Option<Self> {
        let layouts = SEPARATORS.into_iter().rev().filter_map(|separator| {
            let records: Vec<_> = records(text, 0, separator).take(2 * MAX_HEADER_ROW).collect();
            let at =
                if required.is_empty() { header_by_shape(&records)? } else { header_by_names(&records, required)? };
            let header = &records[at];
            let body: Vec<_> = records[at + 1..].iter().filter(|record| !record.is_remark()).collect();
            let mut headings: Vec<_> = header.cells.iter().map(|cell| clean(cell).to_owned()).collect();
            if has_row_names(text, header, &body, separator) {
                headings.insert(0, String::new());
            }
            let is_parted = headings.len() > 1 && (body.is_empty() || body.iter().any(|row| row.cells.len() > 1));
            let fits = body.iter().all(|row| row.width() <= headings.len());
            let cells = || body.iter().flat_map(|row| row.filled());
            let share_of_values = 1000 * cells().filter(|cell| is_value(cell)).count() / cells().count().max(1);
            // Rows that other separators would part, and that hold no value as they stand, are not one column.
            if !is_parted && !body.is_empty() && share_of_values == 0 && header.text(0).contains([',', ';', '\t']) {
                return None;
            }
            // Spaces also part the words of a cell, so they are the last resort.
            let rank = (
                found(header, required),
                is_parted,
                separator != b' ',
                is_parted || fits,
                share_of_values,
                header.names(),
            );
            Some((rank, Self { separator, headings, header: header.bytes.clone() }))
        });
        layouts.max_by_key(|(rank, _)| *rank).map(|(_, layout)| layout)
    }
}

/// How many of the required columns a record names.
fn found(record: &Record, required: &[&[&str]]) -> usize {
    required.iter().filter(|names| record.filled().any(|cell| names.iter().any(|name| goes_by(cell, name)))).count()
}

fn header_by_names(records: &[Record], required: &[&[&str]]) -> Option<usize> {
    let counts = records.iter().take(MAX_HEADER_ROW).map(|record| found(record, required)).enumerate();
    counts.rev().max_by_key(|(_, count)| *count).filter(|(_, count)| *count > 0).map(|(at, _)| at)
}

/// The row of words with the most names, above the data. Failing one, the first row that spans the data.
fn header_by_shape(records: &[Record]) -> Option<usize> {
    let mut widths: Vec<_> = records.iter().filter(|record| record.has_value()).map(Record::width).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() / 2).copied().unwrap_or(1);
    let follows_gap = |at: usize| at > 0 && records[at - 1].bytes.end < records[at].bytes.start;
    let (mut best, mut first, mut rows_of_data) = (None, None, 0);
    for (at, record) in records.iter().enumerate().take(MAX_HEADER_ROW) {
        // R gives the column of row names no heading.
        if record.width() + 1 < width || record.is_remark() && record.width() < width.max(2) {
            continue;
        }
        if record.is_words() && (rows_of_data < 2 || best.is_none() && follows_gap(at)) {
            let rank = (record.names(), !record.is_remark(), follows_gap(at) && rows_of_data == 0);
            if best.is_none_or(|(most, _)| rank > most) {
                best = Some((rank, at));
            }
        } else if record.width() >= width {
            rows_of_data += usize::from(record.has_value());
            first = first.or(Some(at).filter(|_| record.filled().any(|cell| !is_value(cell))));
        }
    }
    // Below a title, a header such as `subject,1,2,4` is the first row to span the data.
    let numbered =
        first.filter(|&at| at + 1 < records.len() && records[at].filled().all(|cell| !cell.contains(['.', ','])));
    match best.map(|(_, at)| at) {
        Some(at) if records[at].width() < width && follows_gap((at + 1).min(records.len() - 1)) => {
            numbered.or(Some(at))
        }
        words => words.or(numbered),
    }
}

/// Whether every row starts with a name that the header has no cell for, as `write.table` of R writes them.
fn has_row_names(text: &str, header: &Record, body: &[&Record], separator: u8) -> bool {
    let is_named = |row: &&Record| {
        row.cells.len() == header.cells.len() + 1
            && (text[row.bytes.clone()].starts_with('"') || matches!(separator, b' ' | b'\t'))
    };
    // Rows that only end in a separator have one cell more too.
    body.iter().all(is_named) && body.iter().any(|row| row.width() > header.cells.len())
}
