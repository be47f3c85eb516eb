//! Keys whose values go together, a row at a time: those of a design file, or of a Sobol sample.

use std::path::Path;

use indexmap::IndexSet;
use mindfield_grammar::table::Table;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::Seed;
use serde::{Deserialize, Serialize};

use crate::assignment::{halves, range, spell};
use crate::{Result, cell};

/// The length of the sequence, and its dimensions.
const MAX_SAMPLE: usize = 1 << 16;
const MAX_SAMPLED_KEYS: usize = sobol_burley::NUM_DIMENSIONS as usize;
/// A sampled value is spelt to this share of its range.
const PRECISION: f64 = 1e-6;

/// Some keys, and the rows of values that they take.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Design {
    pub(super) keys: Vec<String>,
    pub(super) rows: IndexSet<Vec<String>>,
}

impl Design {
    /// Reads a table whose headings are keys. `truths` are the spellings of no and yes.
    pub(super) fn read(source: &Source, truths: [&str; 2]) -> Result<Self> {
        let table = Table::parse(source, &[])?;
        // Spreadsheets and pandas leave a column of row numbers without a heading.
        let columns: Vec<_> = (0..table.headings().len()).filter(|at| !table.headings()[*at].is_empty()).collect();
        let mut rows = IndexSet::new();
        for row in table.rows() {
            let row = row?;
            let value = |&column: &usize| match row.text(column) {
                "" => Err(row.cell_fault(column, "gives its key no value").with_help("fill it in, or delete the row")),
                text if text.eq_ignore_ascii_case("false") => Ok(truths[0].to_owned()),
                text if text.eq_ignore_ascii_case("true") => Ok(truths[1].to_owned()),
                text if !is_numeric(text) => Ok(text.to_owned()),
                // Lisp tells `1.0` from `1`, so a number keeps its spelling where it can.
                text => row
                    .number(column)
                    .map(|it| if cell::number(text) == Some(it) { text.to_owned() } else { format!("{it:?}") }),
            };
            if !rows.insert(columns.iter().map(value).collect::<Result<_>>()?) {
                let message = format!("row {} of `{}` repeats an earlier one", row.line(), source.name());
                return Err(fault(message, "it would give the same results: delete it, and repeat runs with --runs"));
            }
        }
        if rows.is_empty() {
            return Err(fault(format!("`{}` has no rows", source.name()), "put a row of values below the keys"));
        }
        Ok(Self { keys: columns.iter().map(|at| table.headings()[*at].clone()).collect(), rows })
    }

    /// The first points of a scrambled Sobol sequence over some `KEY=LOW:HIGH`, so that a larger sample extends a smaller.
    pub(super) fn sample(ranges: &[&String], points: usize, seed: u64) -> Result<Self> {
        let ranges: Vec<_> = ranges.iter().filter_map(|text| span(text)).collect();
        if ranges.is_empty() {
            return Err(fault("--sobol has no key to sample".to_owned(), "add one, such as --vary :ans=0.1:0.5"));
        }
        if points > MAX_SAMPLE || ranges.len() > MAX_SAMPLED_KEYS {
            let message = format!("a sample has at most {MAX_SAMPLE} points and {MAX_SAMPLED_KEYS} keys");
            return Err(fault(message, "ask for fewer, or give the points with --design"));
        }
        if let Some((key, _)) = ranges.iter().find(|(_, [low, high])| !(low < high && (high - low).is_finite())) {
            return Err(fault(format!("the range of `{key}` is empty or has no end"), "write KEY=LOW:HIGH"));
        }
        let scramble = Seed(seed).of("sobol").0 as u32;
        let row = |point| {
            let value = |((_, [low, high]), key): (&(&str, [f64; 2]), u32)| {
                let share = f64::from(sobol_burley::sample(point, key, scramble));
                spell(low + share * (high - low), (high - low) * PRECISION)
            };
            ranges.iter().zip(0..).map(value).collect()
        };
        Ok(Self {
            keys: ranges.iter().map(|(key, _)| (*key).to_owned()).collect(),
            rows: (0..points as u32).map(row).collect(),
        })
    }
}

/// The text of a design file, or of the one sheet of a workbook.
pub(super) fn source(path: &Path) -> Result<Source> {
    crate::fit::read_data(path, None)
}

/// The key and the ends of `KEY=LOW:HIGH`.
pub(super) fn span(text: &str) -> Option<(&str, [f64; 2])> {
    let (key, ends) = halves(text)?;
    Some((key, range(ends)?.try_into().ok()?))
}

/// Whether a cell is meant as one number, with any decimal mark or minus sign.
fn is_numeric(text: &str) -> bool {
    cell::number(&text.replace([',', '.'], "").replace('−', "-")).is_some()
}

fn fault(message: String, help: &str) -> Diagnostic {
    Diagnostic::error("usage::design", message).with_help(help)
}
