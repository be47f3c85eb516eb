//! The data of a fit: which number of a table goes with which of the model's results, under which settings.
//!
//! Invariant: a table is paired in the one way that its names and labels allow, or refused with the option that
//! would settle it. Nothing here runs a model.

mod columns;
mod frame;
mod input;
mod labels;
mod names;
mod order;
mod rows;
mod settings;
mod tally;

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::table::Table;
use mindfield_grammar::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

use self::columns::Columns;
pub use self::frame::Frame;
pub use self::input::read;
use self::labels::Labels;
pub use self::names::list_of;
use self::names::{Candidate, key};
use self::rows::{Items, Rows};
use self::settings::Keys;
pub use self::settings::{Model, Setting};
pub use self::tally::Datum;
use self::tally::Tally;

/// The options that say which data go with which results.
#[derive(clap::Args, Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// A column of data, and the result it is for. Only the columns that are named are used
    #[arg(long, value_name = "[RESULT=]NAME[/DIVISOR]")]
    pub column: Vec<String>,
    /// The column that labels the items of a list, and its labels in the model's order
    #[arg(long, value_name = "COLUMN[=A,B,...]")]
    pub items: Vec<String>,
    /// Take the rows for the results in order, whatever their labels
    #[arg(long, conflicts_with = "items")]
    pub in_order: bool,
    /// Use only the rows that pass, such as correct=1, block!=practice or 'rt<3'
    #[arg(long = "where", value_name = "TEST")]
    #[serde(rename = "where")]
    pub filters: Vec<String>,
}

/// What of a table and of the results a fit does not use.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Unused {
    /// The columns that give neither data, labels nor settings.
    #[serde(rename = "unused_columns")]
    pub columns: Vec<String>,
    /// The results that have no data.
    #[serde(rename = "unused_results")]
    pub results: Vec<String>,
    /// How many cells of the columns of data are missing.
    pub missing_cells: usize,
    /// How many rows `--where` left out.
    pub filtered_rows: usize,
    /// How many lines stand above the header.
    pub lines_above_header: usize,
}

/// What a model is fitted to.
pub struct Data {
    /// The different settings that the model must be run under. There is at least one, which may be empty.
    pub settings: Vec<Setting>,
    /// The data by kind. Those of one kind are on one scale.
    pub kinds: IndexMap<String, Vec<Datum>>,
    /// The rest.
    pub unused: Unused,
}

impl Data {
    /// Pairs a table with a model's results.
    pub fn pair(source: &Source, selection: &Selection, model: &impl Model) -> Result<Self, Diagnostic> {
        let table = Table::parse(source, &[])?;
        let frame = Frame::new(source.name(), &table, &selection.filters)?;
        let keys = Keys::find(&frame, model)?;
        let settings = keys.settings(&frame)?;
        let mut results = settings.keys().map(|setting| model.results(setting)).collect::<Result<Vec<_>, _>>()?;
        let free: Vec<_> = (0..frame.columns.len()).filter(|column| !keys.columns.contains_key(column)).collect();
        let mut labels = Labels::find(results.iter().flatten(), model);
        let as_data = selection.column.iter().flat_map(|option| option.split(['=', ',', '/']));
        let as_data: IndexSet<_> = as_data.map(|name| key(list_of(name))).collect();
        labels.retain(|list| !as_data.contains(&key(&list.name)));
        labels.iter().try_for_each(|list| list.check_columns(&frame))?;
        for results in &mut results {
            results.retain(|result| labels.iter().all(|list| list.name != list_of(result)));
        }
        let all: IndexSet<_> = results.iter().flatten().collect();
        let mut all = Candidate::all(all);
        let items = selection.items.iter().map(|option| Items::parse(option, &frame)).collect::<Result<Vec<_>, _>>()?;
        let is_label = |name: &str| items.iter().any(|items| key(&frame.columns[items.column].name) == key(name));
        all.retain(|result| !is_label(list_of(result.name)));
        let others = free.iter().copied().filter(|&column| items.iter().all(|items| items.column != column));
        let columns = Columns { frame: &frame, free: others.collect(), results: all, labels: &labels };
        if columns.results.is_empty() {
            return Err(
                frame.fault("has labels for the model's only result", "name that column with --column, not --items")
            );
        }
        let chosen = match selection.column.as_slice() {
            [] => columns.found()?,
            given => given.iter().map(|option| columns.given(option)).collect::<Result<Vec<_>, _>>()?.concat(),
        };
        let mut used: IndexSet<_> = chosen.iter().map(|values| values.column).collect();
        let mut rows = Rows {
            frame: &frame,
            free: free.into_iter().filter(|column| !used.contains(column)).collect(),
            items,
            labels: &labels,
            in_order: selection.in_order,
            orders: Default::default(),
        };
        let shown_keys = keys.columns.keys().copied().filter(|_| settings.len() > 1).collect();
        let mut tally = Tally::new(&frame, shown_keys);
        for values in &chosen {
            tally.read(values, &mut rows, settings.values().zip(&results), &mut used)?;
        }
        used.extend(keys.columns.keys().chain(&frame.filtered_by));
        if let Some((_, fault)) = keys.doubtful.into_iter().find(|(column, _)| !used.contains(column)) {
            return Err(fault);
        }
        let kinds = tally.means(&columns.results);
        let paired: IndexSet<_> = kinds.values().flatten().map(|datum| list_of(&datum.result)).collect();
        let unpaired = Vec::from_iter(columns.kinds().into_iter().filter(|it| !paired.contains(it)).map(str::to_owned));
        if selection.column.is_empty() {
            columns.check_none_is_dropped(&used, &unpaired)?;
        }
        if kinds.is_empty() {
            return Err(frame.fault(
                &format!("has no data under {}", frame.quoted(&Vec::from_iter(used))),
                "put numbers below the headings",
            ));
        }
        let is_unused = |&index: &usize| {
            let is_blank = table.headings()[index].is_empty() && frame.columns[index].levels.is_empty();
            !used.contains(&index) && !is_blank
        };
        let with_data: IndexSet<_> = kinds.values().flatten().map(|datum| datum.result.as_str()).collect();
        let names = columns.results.iter().map(|result| result.name);
        let items_without_data = names.filter(|name| paired.contains(list_of(name)) && !with_data.contains(name));
        let unused = Unused {
            columns: (0..frame.columns.len()).filter(is_unused).map(|it| frame.columns[it].name.clone()).collect(),
            results: unpaired.into_iter().chain(items_without_data.map(str::to_owned)).collect(),
            missing_cells: chosen.len() * frame.rows.len()
                - kinds.values().flatten().map(|datum| datum.rows).sum::<usize>(),
            filtered_rows: frame.filtered_rows,
            lines_above_header: table.header_line() - 1,
        };
        Ok(Self { kinds, settings: settings.into_keys().collect(), unused })
    }
}
