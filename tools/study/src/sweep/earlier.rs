//! Reading the rows that an earlier sweep left in a file, or that several left in files that were joined end to end.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source};

use super::fingerprint::{FORMAT_VERSION, Fingerprint, Stamp};
use super::grid::Axis;
use super::plan::RunResult;
use super::table::Table;
use crate::cell::{Cell, number};
use crate::format::{cell_of_field, plain};
use crate::runner::RESERVED;
use crate::{Result, Runner};

const AFRESH: &str = "give the options that it was started with, or leave out --resume to start afresh";

/// What a file turned out to hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    /// The version of its rows, if it has any.
    pub version: Option<u32>,
    /// Whether it has lines that are no rows, besides a last one that was cut short.
    pub has_other_lines: bool,
}

/// The refusal to add runs to rows of version 1.
pub(super) fn older_seeds(path: &Path) -> Diagnostic {
    let message = format!("`{}` has rows of version 1, whose runs had other seeds than new ones", path.display());
    Diagnostic::error("sweep::resume", message).with_help(
        "write new runs to another file; to sum these up, give the options that they were made with and no further runs",
    )
}

/// A field's text, and whether it stood in quotes.
type Field<'a> = (&'a str, bool);

/// What a file's rows must agree with.
pub(super) struct Reader<'a> {
    pub runner: &'a Runner,
    pub axes: &'a [Axis],
    pub fingerprint: &'a mut Fingerprint,
}

impl Reader<'_> {
    /// Adds a file's rows to a table, or refuses them and leaves it as it was.
    pub fn read(&mut self, path: &Path, table: &mut Table) -> Result<Contents> {
        if !path.is_file() {
            return Ok(Contents::default());
        }
        let mut longer = table.clone();
        self.read_into(path, &mut longer).inspect(|_| *table = longer)
    }

    fn read_into(&mut self, path: &Path, table: &mut Table) -> Result<Contents> {
        let name = path.display();
        let refuse = |message: String, help: &str| Diagnostic::error("sweep::resume", message).with_help(help);
        let bytes = std::fs::read(path).map_err(|cause| refuse(format!("cannot read `{name}`: {cause}"), AFRESH))?;
        let source = Source::decode("", &bytes);
        let mut csv = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(source.text().as_bytes());
        let spellings: Vec<_> = self.axes.iter().map(Spellings::of).collect();
        let (mut contents, mut names, mut was_unreadable) = (Contents::default(), None::<Vec<String>>, false);
        for record in csv.records().flatten() {
            contents.has_other_lines |= std::mem::take(&mut was_unreadable);
            let fields = fields(&record, source.text());
            if let Some(headings) = result_headings(&fields, &table.keys) {
                let columns: IndexMap<_, _> = headings.iter().map(|name| (name.clone(), ())).collect();
                table.widen(&columns).map_err(|message| refuse(message, AFRESH))?;
                names = Some(headings);
                continue;
            }
            let Some(names) = names.as_ref().filter(|_| fields.last().is_none_or(|last| last.0 != RESERVED[3])) else {
                let message = format!("`{name}` is not from a sweep that varies [{}]", table.keys.join(", "));
                let first: String = table.keys.iter().map(|key| format!("{key},")).collect();
                return Err(refuse(
                    message,
                    &format!("its headings must read `{first}run,seed,...,error,sweep`; {AFRESH}"),
                ));
            };
            let Some(stamp) = fields.last().and_then(|(text, _)| Stamp::parse(text)) else {
                was_unreadable = true;
                continue;
            };
            if stamp.version > FORMAT_VERSION {
                let message = format!("`{name}` is in version {} of the format", stamp.version);
                return Err(refuse(message, "install a newer mindfield"));
            }
            if *contents.version.get_or_insert(stamp.version) != stamp.version {
                return Err(older_seeds(path));
            }
            if !self.fingerprint.matches(&stamp) {
                return Err(refuse(format!("`{name}` has rows from other sources, forms, settings or seed"), AFRESH));
            }
            let (values, rest) = fields.split_at(table.keys.len().min(fields.len()));
            let Some((run, seed, result)) = self.row(rest, names, stamp.version) else {
                contents.has_other_lines = true;
                continue;
            };
            match self.fingerprint.adopt(&stamp) {
                Ok(()) => {}
                // The edit may have mended the fault.
                Err(_) if result.is_err() => continue,
                Err(file) => {
                    let message = format!("`{name}` has rows from other sources: `{file}` has changed since they ran");
                    return Err(refuse(message, "put the file back as it was, or leave out --resume to start afresh"));
                }
            }
            let values = spellings.iter().zip(values).map(|(axis, (value, _))| axis.own(plain(value)).to_owned());
            table.add((values.collect(), run), seed, result, stamp);
        }
        Ok(contents)
    }

    /// A row's number, seed and result, from the fields after its keys.
    fn row(&self, fields: &[Field], names: &[String], version: u32) -> Option<(usize, u64, RunResult)> {
        let [(run, quotes_all), (seed, _), cells @ .., (error, _), _] = fields else { return None };
        let run: usize = run.parse().ok().filter(|_| cells.len() == names.len())?;
        // A spreadsheet may have rounded the seed.
        let own_seed = self.runner.seed_of(self.runner.spec().seed, run.checked_sub(1)?);
        let seed = if version == FORMAT_VERSION { own_seed } else { seed.parse().ok()? };
        // R writes `NA` in every empty cell.
        let empty = if *error == "NA" { "NA" } else { "" };
        if *error != empty {
            return Some((run, seed, Err(plain(error).to_owned())));
        }
        let results =
            names.iter().zip(cells).filter_map(|(name, &(text, was_quoted))| match was_quoted && !quotes_all {
                true if text.is_empty() => None,
                false if text == empty => Some((name.clone(), Cell::Nil)),
                was_quoted => Some((name.clone(), cell_of_field(text, was_quoted))),
            });
        Some((run, seed, Ok(results.collect())))
    }
}

/// The fields of a record that was read from `text`.
fn fields<'a>(record: &'a csv::StringRecord, text: &str) -> Vec<Field<'a>> {
    let start = record.position().map_or(0, |position| position.byte() as usize);
    let (line, mut at) = (text.get(start..).unwrap_or_default().trim_start_matches(['\r', '\n']).as_bytes(), 0);
    let fields = record.iter().map(|field| {
        let was_quoted = line.get(at) == Some(&b'"');
        at += field.len() + 1 + if was_quoted { 2 + field.matches('"').count() } else { 0 };
        (field, was_quoted)
    });
    fields.collect()
}

/// The names of the results, if these are the headings of a sweep over `keys`.
fn result_headings(fields: &[Field], keys: &[String]) -> Option<Vec<String>> {
    let (own, [run, seed, names @ .., error, stamp]) = fields.split_at_checked(keys.len())? else { return None };
    let is_heading = [run, seed, error, stamp].map(|field| field.0) == RESERVED;
    (is_heading && own.iter().map(|field| plain(field.0)).eq(keys))
        .then(|| names.iter().map(|field| plain(field.0).to_owned()).collect())
}

/// An axis's numbers as it spells them, since a spreadsheet saves `0.50` as `0.5`.
struct Spellings<'a>(&'a Axis, HashMap<u64, &'a str>);

impl<'a> Spellings<'a> {
    fn of(axis: &'a Axis) -> Self {
        Self(axis, axis.values.iter().filter_map(|value| Some((number(value)?.to_bits(), value.as_str()))).collect())
    }

    fn own(&self, cell: &'a str) -> &'a str {
        let same = || self.1.get(&number(cell)?.to_bits()).copied();
        self.0.values.get(cell).map(String::as_str).or_else(same).unwrap_or(cell)
    }
}
