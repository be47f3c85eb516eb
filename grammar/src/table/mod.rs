//! Tables as people save them: any common separator, decimal commas, a title above the header, blank rows.
//!
//! Invariant: a cell is read as the number its author meant, or refused with its row and column. A spelling
//! that could mean two numbers (`1,234`) is settled by the rest of its column, then by the rest of the file.

mod cell;
mod layout;
#[cfg(test)]
mod tests;

use unicode_normalization::UnicodeNormalization;

use self::cell::{clean, number};
pub use self::cell::{is_missing, look_of, truth};
use self::layout::{Layout, Record, goes_by, records};
use crate::{Diagnostic, Source, did_you_mean};

const MARKS: [char; 2] = ['.', ','];
const MAX_LINES: usize = 3_000_000;
const MAX_LINE_BYTES: usize = 1_000_000;

/// A table with a header row. Its rows are read on demand.
#[derive(Clone, Debug)]
pub struct Table {
    source: Source,
    layout: Layout,
    /// For each column, the decimal marks that its unambiguous cells use.
    marks: Vec<Marks>,
    /// The same for the whole file.
    file_marks: Marks,
}

#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    fn only(self) -> Option<char> {
        (self.point != self.comma).then_some(if self.point { '.' } else { ',' })
    }
}

impl Table {
    /// Finds the header and the separator. Each entry of `required` lists the lower-case names that one
    /// column may go by, the usual one first. With none required, the header is the row of words above the data.
    pub fn parse(source: &Source, required: &[&[&str]]) -> Result<Self, Diagnostic> {
        check_text(source)?;
        let usual = required.iter().filter_map(|names| names.first().copied()).collect::<Vec<_>>().join(",");
        let advice = match required {
            [] => "start the file with a row that names its columns".to_owned(),
            _ => format!("start the file with a row that names its columns, such as `{usual}`"),
        };
        let Some(layout) = Layout::find(source.text(), required) else {
            let message = format!("`{}` has no header row", source.name());
            return Err(Diagnostic::error("table::no_header", message).with_help(advice));
        };
        let mut table = Self { source: source.clone(), layout, marks: Vec::new(), file_marks: Marks::default() };
        for names in required {
            let name = names.first().unwrap_or(&"");
            match table.headings().iter().filter(|heading| goes_by(heading, name)).count() {
                0 if table.column(names).is_none() => {
                    let longer = table.headings().iter().filter(|heading| heading.len() > 1);
                    let help = did_you_mean(name, longer, &advice);
                    return Err(table.fault("table::missing_column", format!("no column is named `{name}`"), help));
                }
                0 | 1 => {}
                _ => {
                    let message = format!("more than one column is named `{name}`");
                    return Err(table.fault("table::repeated_column", message, "rename or remove all but one".into()));
                }
            }
        }
        table.marks = table.decimal_marks()?;
        table.file_marks =
            Marks { point: table.marks.iter().any(|it| it.point), comma: table.marks.iter().any(|it| it.comma) };
        Ok(table)
    }

    /// The names of the columns, as written.
    pub fn headings(&self) -> &[String] {
        &self.layout.headings
    }

    /// The column with the earliest of these lower-case names that the header has, in any letter case.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.headings().iter().position(|heading| goes_by(heading, name)))
    }

    /// The rows below the header, less blank rows, `#` remarks and repeats of the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, Diagnostic>> {
        records(self.source.text(), self.layout.header.end, self.layout.separator).filter_map(move |record| {
            let is_header = self.headings().iter().enumerate().all(|(column, heading)| record.text(column) == heading);
            (!record.is_remark() && !is_header).then(|| self.checked(record))
        })
    }

    /// The line of the header, counted from 1.
    pub fn header_line(&self) -> usize {
        self.source.line_and_column(self.layout.header.start as u32).0
    }

    /// Refuses a record whose cells may not stand under their headings.
    fn checked(&self, record: Record) -> Result<Row<'_>, Diagnostic> {
        let (width, columns, written) =
            (record.width(), self.headings().len(), &self.source.text()[record.bytes.clone()]);
        let row = Row { table: self, record };
        if written.trim_end().contains('\n') && written.matches('"').count() % 2 == 1 {
            let message = format!("row {} opens a quote that takes in the rows below it", row.line());
            return Err(row.fault("table::open_quote", message).with_help("close the quote, or delete it"));
        }
        let help = match self.layout.separator {
            b' ' if width != columns => {
                "where spaces part the columns, write `NA` in empty cells and quote cells with spaces"
            }
            _ if width > columns => {
                "quote any cell that holds the separator, or save with semicolons between the columns"
            }
            _ => return Ok(row),
        };
        let message = format!("row {} has {width} cells, but the header has {columns}", row.line());
        Err(row.fault("table::extra_cells", message).with_help(help))
    }

    fn decimal_marks(&self) -> Result<Vec<Marks>, Diagnostic> {
        let mut marks = vec![Marks::default(); self.headings().len()];
        for row in self.rows() {
            let row = row?;
            for (cell, seen) in row.record.cells.iter().map(|cell| bare(clean(cell))).zip(&mut marks) {
                if !seen.point
                    && !seen.comma
                    && cell.contains(MARKS)
                    && let (Some(point), None) | (None, Some(point)) =
                        (number(cell, '.').map(|_| true), number(cell, ',').map(|_| false))
                {
                    *seen = Marks { point, comma: !point };
                }
            }
        }
        Ok(marks)
    }

    /// The decimal mark for a cell that reads differently under each, if the table settles it.
    fn mark_for(&self, column: usize, cell: &str) -> Option<char> {
        let written = if cell.contains('.') { '.' } else { ',' };
        let customary = if self.layout.separator == b';' && self.headings().len() > 1 { written } else { '.' };
        self.marks[column].only().or((self.file_marks.only().unwrap_or(customary) == written).then_some(written))
    }

    fn fault(&self, code: &'static str, message: String, help: String) -> Diagnostic {
        Diagnostic::error(code, message)
            .at(&self.source, line_at(&self.source, self.layout.header.start), "the header")
            .with_help(help)
    }
}

/// One row of a [`Table`].
#[derive(Clone, Debug)]
pub struct Row<'a> {
    table: &'a Table,
    record: Record,
}

impl Row<'_> {
    /// A cell without the space around it; empty if the row stops short.
    pub fn text(&self, column: usize) -> &str {
        self.record.text(column)
    }

    /// A cell as a name: its text, with each accented letter in one spelling.
    pub fn label(&self, column: usize) -> String {
        self.text(column).nfc().collect()
    }

    /// A cell as a finite number.
    pub fn number(&self, column: usize) -> Result<f64, Diagnostic> {
        self.number_in(column, self.text(column))
    }

    /// A cell as a measurement: a number, `75%` as 0.75, a truth value as 1 or 0, or none if it is missing.
    pub fn measurement(&self, column: usize) -> Result<Option<f64>, Diagnostic> {
        let cell = self.text(column);
        if is_missing(cell) || truth(cell).is_some() {
            return Ok(truth(cell).map(f64::from));
        }
        Ok(Some(self.number_in(column, bare(cell))? / if cell.ends_with('%') { 100.0 } else { 1.0 }))
    }

    fn number_in(&self, column: usize, cell: &str) -> Result<f64, Diagnostic> {
        match (number(cell, '.'), cell.contains(MARKS).then(|| number(cell, ',')).flatten()) {
            (Some(point), Some(comma)) if point != comma => match self.table.mark_for(column, cell) {
                Some(mark) => Ok(if mark == '.' { point } else { comma }),
                None => Err(self
                    .cell_fault(column, &format!("could mean {point} or {comma}"))
                    .with_help("save the numbers with one decimal mark throughout, and no thousands separators")),
            },
            (Some(value), _) | (_, Some(value)) => Ok(value),
            (None, None) => {
                Err(self.cell_fault(column, "is not a finite number").with_help("correct the value, or delete the row"))
            }
        }
    }

    /// The row's line in the file, counted from 1. This takes time in proportion to the file.
    pub fn line(&self) -> usize {
        self.table.source.line_and_column(self.offset()).0
    }

    /// The byte of the source at which the row starts.
    pub fn offset(&self) -> u32 {
        self.record.bytes.start as u32
    }

    /// An error that names the row, the column and the value, and ends with `complaint`.
    pub fn cell_fault(&self, column: usize, complaint: &str) -> Diagnostic {
        let heading = self.table.headings().get(column).map_or("", String::as_str);
        let value = match self.text(column) {
            "" => "an empty cell".to_owned(),
            text => format!("`{}`", text.chars().take(40).collect::<String>().escape_debug()),
        };
        self.fault("table::bad_value", format!("row {}, column `{heading}`: {value} {complaint}", self.line()))
    }

    fn fault(&self, code: &'static str, message: String) -> Diagnostic {
        Diagnostic::error(code, message).at(
            &self.table.source,
            line_at(&self.table.source, self.record.bytes.start),
            "",
        )
    }
}

fn check_text(source: &Source) -> Result<(), Diagnostic> {
    if source.text().trim_end_matches(['\0', '\n']).contains('\0') {
        let message = format!("`{}` is not text", source.name());
        return Err(Diagnostic::error("table::not_text", message).with_help("export it as CSV, in UTF-8"));
    }
    let mut lines = source.text().lines().zip(1..);
    let (complaint, help) = match lines.find(|(line, number)| *number > MAX_LINES || line.len() > MAX_LINE_BYTES) {
        None => return Ok(()),
        Some((_, line @ ..=MAX_LINES)) => (
            format!("has over {MAX_LINE_BYTES} bytes on line {line}"),
            "check that it is a table, with a line for each row",
        ),
        Some(_) => (format!("has over {MAX_LINES} lines"), "keep fewer rows"),
    };
    Err(Diagnostic::error("table::too_large", format!("`{}` {complaint}", source.name())).with_help(help))
}

fn line_at(source: &Source, start: usize) -> std::ops::Range<usize> {
    start..start + source.text().get(start..).and_then(|rest| rest.lines().next()).map_or(0, str::len)
}

/// A cell without a percent sign, or the brackets in which PsychoPy lists a single response.
fn bare(cell: &str) -> &str {
    let listed = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|item| !item.contains(','));
    listed.or(cell.strip_suffix('%')).map_or(cell, str::trim_end)
}
