//! Tables as people save them: any common separator, decimal commas, a title above the header, blank rows.
//!
//! Invariant: a cell is read as the number its author meant, or refused with its row and column. A spelling
//! that could mean two numbers (`1,234`) is settled by the rest of its column, then by the rest of the file.

use mindfield_grammar::{Diagnostic, Source, did_you_mean};

const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
const MARKS: [char; 2] = ['.', ','];
/// How far down the header is looked for.
const HEADER_LINES: usize = 100;
/// The most lines in a table, and the most bytes in one.
const MOST_LINES: usize = 3_000_000;
const LONGEST_LINE: usize = 100_000;

/// A table with a header row. Its rows are read on demand.
#[derive(Clone, Debug)]
pub struct Table {
    source: Source,
    separator: u8,
    headings: Vec<String>,
    /// The byte at which the header starts.
    start: usize,
    /// For each column, the decimal marks that its unambiguous cells use.
    marks: Vec<Marks>,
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
    /// column may go by, the usual one first. With none required, the header is the first of the widest rows.
    pub fn parse(source: &Source, required: &[&[&str]]) -> Result<Self, Diagnostic> {
        check_size(source)?;
        let mut best: Option<((usize, usize), Self)> = None;
        let mut start = 0;
        for line in source.text().split_inclusive('\n').take(HEADER_LINES) {
            // Spaces also part the words of a title, so they separate columns only where the names prove it.
            for separator in SEPARATORS.into_iter().filter(|&separator| separator != b' ' || !required.is_empty()) {
                let Some(Ok(cells)) = reader(line, separator).into_records().next() else { continue };
                let headings: Vec<String> = tidy(cells, separator).iter().map(|cell| clean(cell).to_owned()).collect();
                let named = headings.iter().filter(|cell| cell.contains(char::is_alphabetic)).count();
                let table = Self { source: source.clone(), separator, headings, start, marks: Vec::new() };
                let found = required.iter().filter(|names| table.column(names).is_some()).count();
                let score = (found, if required.is_empty() { named } else { 0 });
                if named > 0 && best.as_ref().is_none_or(|(most, _)| score > *most) {
                    best = Some((score, table));
                }
            }
            start += line.len();
        }
        let usual = required.iter().filter_map(|names| names.first().copied()).collect::<Vec<_>>().join(",");
        let advice = match required {
            [] => "start the file with a row that names its columns".to_owned(),
            _ => format!("start the file with a row that names its columns, such as `{usual}`"),
        };
        let Some((_, mut table)) = best.filter(|(score, _)| *score != (0, 0)) else {
            let message = format!("`{}` has no header row", source.name());
            return Err(Diagnostic::error("table::no_header", message).with_help(advice));
        };
        for names in required {
            let name = names.first().unwrap_or(&"");
            match table.headings.iter().filter(|heading| goes_by(heading, name)).count() {
                0 if table.column(names).is_none() => {
                    let longer = table.headings.iter().filter(|heading| heading.len() > 1);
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
        Ok(table)
    }

    /// The names of the columns, as written.
    pub fn headings(&self) -> &[String] {
        &self.headings
    }

    /// The column with the earliest of these lower-case names that the header has, in any letter case.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.headings.iter().position(|heading| goes_by(heading, name)))
    }

    /// The rows below the header, less blank rows, `#` remarks and repeats of the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, Diagnostic>> {
        let body = line_at(&self.source, self.start).end;
        reader(&self.source.text()[body..], self.separator).into_records().filter_map(move |record| {
            let cells = record.ok()?;
            let after = body + cells.position().map_or(0, |place| place.byte() as usize);
            // The reader counts the empty lines before a row as part of it.
            let start = after + self.source.text().bytes().skip(after).take_while(|&byte| byte == b'\n').count();
            let row = Row { table: self, cells: tidy(cells, self.separator), start };
            let filled = (0..row.cells.len()).rfind(|&column| !row.text(column).is_empty())? + 1;
            let remark = row.text(0).starts_with("# ") || row.text(0).starts_with('#') && filled == 1;
            if remark || self.headings.iter().enumerate().all(|(column, heading)| row.text(column) == heading) {
                return None;
            }
            if filled <= self.headings.len() {
                return Some(Ok(row));
            }
            let message = format!("row {} has {filled} cells, but the header has {}", row.line(), self.headings.len());
            let help = "quote any cell that holds the separator, or save with semicolons between the columns";
            Some(Err(row.fault("table::extra_cells", message).with_help(help)))
        })
    }

    fn decimal_marks(&self) -> Result<Vec<Marks>, Diagnostic> {
        let mut marks = vec![Marks::default(); self.headings.len()];
        for row in self.rows() {
            let row = row?;
            for (cell, seen) in row.cells.iter().map(clean).zip(&mut marks) {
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
        let file = Marks { point: self.marks.iter().any(|m| m.point), comma: self.marks.iter().any(|m| m.comma) };
        let written = if cell.contains('.') { '.' } else { ',' };
        let customary = if self.separator == b';' { written } else { '.' };
        self.marks[column].only().or((file.only().unwrap_or(customary) == written).then_some(written))
    }

    fn fault(&self, code: &'static str, message: String, help: String) -> Diagnostic {
        Diagnostic::error(code, message)
            .at(&self.source, line_at(&self.source, self.start), "the header")
            .with_help(help)
    }
}

/// One row of a [`Table`].
#[derive(Clone, Debug)]
pub struct Row<'a> {
    table: &'a Table,
    cells: csv::StringRecord,
    start: usize,
}

impl Row<'_> {
    /// A cell without the space around it; empty if the row stops short.
    pub fn text(&self, column: usize) -> &str {
        clean(self.cells.get(column).unwrap_or(""))
    }

    /// A cell as a finite number.
    pub fn number(&self, column: usize) -> Result<f64, Diagnostic> {
        let cell = self.text(column);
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
        self.table.source.line_and_column(self.start as u32).0
    }

    /// The byte of the source at which the row starts.
    pub fn offset(&self) -> u32 {
        self.start as u32
    }

    /// An error that names the row, the column and the value, and ends with `complaint`.
    pub fn cell_fault(&self, column: usize, complaint: &str) -> Diagnostic {
        let heading = self.table.headings.get(column).map_or("", String::as_str);
        let value = match self.text(column) {
            "" => "an empty cell".to_owned(),
            text => format!("`{}`", text.chars().take(40).collect::<String>().escape_debug()),
        };
        self.fault("table::bad_value", format!("row {}, column `{heading}`: {value} {complaint}", self.line()))
    }

    fn fault(&self, code: &'static str, message: String) -> Diagnostic {
        Diagnostic::error(code, message).at(&self.table.source, line_at(&self.table.source, self.start), "")
    }
}

fn check_size(source: &Source) -> Result<(), Diagnostic> {
    let mut lines = source.text().lines().zip(1..);
    let (complaint, help) = match lines.find(|(line, number)| *number > MOST_LINES || line.len() > LONGEST_LINE) {
        None => return Ok(()),
        Some((_, line @ ..=MOST_LINES)) => (
            format!("has over {LONGEST_LINE} bytes on line {line}"),
            "check that it is a table, with a line for each row",
        ),
        Some(_) => (format!("has over {MOST_LINES} lines"), "keep fewer rows"),
    };
    Err(Diagnostic::error("table::too_large", format!("`{}` {complaint}", source.name())).with_help(help))
}

fn line_at(source: &Source, start: usize) -> std::ops::Range<usize> {
    start..start + source.text().get(start..).and_then(|rest| rest.lines().next()).map_or(0, str::len)
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// Columns lined up with spaces have no empty cells.
fn tidy(cells: csv::StringRecord, separator: u8) -> csv::StringRecord {
    if separator == b' ' { cells.iter().filter(|cell| !cell.is_empty()).collect() } else { cells }
}

/// Drops padding, and the quotes that padding hides from the CSV reader.
fn clean(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}' | '\0'));
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

fn goes_by(heading: &str, name: &str) -> bool {
    heading.trim_start_matches(['#', ' ']).to_lowercase() == name
}

/// The value of `text` where `decimal` is the decimal mark and any other mark groups thousands.
fn number(text: &str, decimal: char) -> Option<f64> {
    let finite = |text: &str| text.parse::<f64>().ok().filter(|value| value.is_finite());
    if decimal == '.'
        && let Some(value) = finite(text)
    {
        return Some(value);
    }
    let unsigned = text.strip_prefix(['-', '\u{2212}', '\u{2013}', '+']).unwrap_or(text);
    let sign = if unsigned.len() < text.len() && !text.starts_with('+') { "-" } else { "" };
    let (whole, fraction) = unsigned.split_once(decimal).map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let grouping = |c: char| matches!(c, '.' | ',' | '\'' | '’') || c.is_whitespace();
    if whole.contains(grouping) {
        let mut groups = whole.split(grouping);
        let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
        if !leads || !groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit())) {
            return None;
        }
    }
    let whole = whole.replace(grouping, "");
    finite(&fraction.map_or_else(|| format!("{sign}{whole}"), |fraction| format!("{sign}{whole}.{fraction}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<Vec<f64>, String> {
        let read = || {
            let table = Table::parse(&Source::new("f.csv", text), &[&["a"], &["b"]])?;
            let column = table.column(&["b"]).expect("it is required");
            table.rows().map(|row| row?.number(column)).collect::<Result<Vec<_>, Diagnostic>>()
        };
        read().map_err(|fault| fault.message.clone())
    }

    #[test]
    fn every_way_of_saving_gives_the_same_numbers() {
        for text in [
            "a,b\n1,-1.5\n2,1234",
            "\u{feff}My data, 2024\r\n\r\nB;A\r\n-1,5;1\r\n;\r\n1.234;2\r\n",
            "sep=\t\na\tb\t\n1\t\u{2212}1,5\t\n\na\tb\t\n2\t1 234,0\t\n# end\n",
            "a, \"b\"\n1, -0.15e1\n2,\"1,234\"\n",
            "a    b\n1   -1.5\n2  1234\n",
        ] {
            assert_eq!(values(text), Ok(vec![-1.5, 1234.0]), "{text}");
        }
    }

    #[test]
    fn faults_name_their_row_and_column() {
        for (text, message) in [
            ("title\na,b\n\n1,NaN\n", "row 4, column `b`: `NaN` is not a finite number"),
            ("a,b\n1\n", "row 2, column `b`: an empty cell is not a finite number"),
            ("a\tb\n1\t1,234\n", "row 2, column `b`: `1,234` could mean 1234 or 1.234"),
            ("a,b\n1,2,5\n", "row 2 has 3 cells, but the header has 2"),
            ("a,c\n1,2\n", "no column is named `b`"),
            ("a,b,B\n1,2,3\n", "more than one column is named `b`"),
            ("1,2\n", "`f.csv` has no header row"),
            (&format!("a,b\n{}", ",".repeat(LONGEST_LINE + 1)), "`f.csv` has over 100000 bytes on line 2"),
        ] {
            assert_eq!(values(text), Err(message.to_owned()));
        }
    }

    #[test]
    fn short_rows_under_a_wide_header_take_no_longer_for_it() {
        let text = format!("a,b{}\n{}", ",c".repeat(40_000), "1,2\n".repeat(100_000));
        assert_eq!(values(&text), Ok(vec![2.0; 100_000]));
    }

    #[test]
    fn a_header_is_found_without_knowing_its_names() {
        let table = Table::parse(&Source::new("f", "Mean times\nfan;rt\n1;1,1\n"), &[]).unwrap();
        assert_eq!(table.headings(), ["fan", "rt"]);
    }
}
