//! The data of a fit: which number of a table goes with which of the model's measures, under which settings.
//!
//! A column that is named as a key, such as `*delay*`, gives the settings of its row. A column that is named as a
//! measure holds data; if the measure is a list, the rows are its items. Failing such a column, the data are in the
//! last one, and go with the measures that another column names, or else with all measures in order.

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::table::{Row, Table};
use mindfield_grammar::{Diagnostic, Source, did_you_mean};
use mindfield_scenario::Estimate;

use crate::output::Outcome;
use crate::sweep::grid::Point;
use crate::sweep::measures::{Measures, stem};
use crate::sweep::{CONDITION, Subject};

const MISSING: [&str; 4] = ["", "na", "nan", "n/a"];

/// One number to come close to.
pub struct Datum {
    /// Which of the settings it was observed under.
    pub setting: usize,
    /// The measure that predicts it.
    pub measure: String,
    /// What the table calls it.
    pub label: String,
    /// The mean of the rows that give it.
    pub value: f64,
}

/// Data of one kind, and so on one scale.
pub struct Group {
    /// What the labels are of.
    pub across: String,
    /// The data.
    pub data: Vec<Datum>,
}

impl Group {
    /// The size of an error that counts as one: the data's standard deviation, or failing that their size.
    pub fn scale(&self) -> f64 {
        let count = self.data.len() as f64;
        let mean = self.data.iter().map(|datum| datum.value).sum::<f64>() / count;
        let spread = (self.data.iter().map(|datum| (datum.value - mean).powi(2)).sum::<f64>() / count).sqrt();
        [spread, mean.abs()].into_iter().find(|&scale| scale > 1e-9 * mean.abs().max(1e-9)).unwrap_or(1.0)
    }
}

/// What a model is fitted to.
pub struct Data {
    /// The different settings that the model must be run under. There is at least one, which may be empty.
    pub settings: IndexSet<Point>,
    /// The data, by kind.
    pub groups: IndexMap<String, Group>,
}

/// For each setting and measure, a label and the values seen.
type Seen = IndexMap<(usize, String), (String, Vec<f64>)>;

struct Reader<'a> {
    source: &'a Source,
    headings: &'a [String],
    /// Each row, with the number of its settings.
    rows: Vec<(usize, Row<'a>)>,
    settings: IndexSet<Point>,
    /// The columns that give settings.
    keys: Vec<usize>,
    /// By kind: what the labels are of, and the data.
    found: IndexMap<String, (String, Seen)>,
}

impl Data {
    /// Reads a table. `column` names the one that holds the data, and `sample` runs the model to learn its measures.
    pub fn read(
        source: &Source,
        subject: &Subject,
        fitted: &[&str],
        column: Option<&str>,
        sample: impl FnOnce(&Point) -> Outcome<Measures>,
    ) -> Outcome<Self> {
        let table = Table::parse(source, &[])?;
        let mut reader = Reader::new(source, &table, subject, fitted)?;
        let measures: Vec<_> = sample(&reader.settings[0])?.into_keys().collect();
        let chosen = column.map(|name| {
            table.column(&[&name.to_lowercase()]).ok_or_else(|| {
                let help = did_you_mean(name, table.headings(), &format!("it has: {}", table.headings().join(", ")));
                reader.fault(&format!("has no column `{name}`"), &help)
            })
        });
        reader.match_columns(&measures, chosen.transpose()?)?;
        if reader.found.is_empty() {
            return Err(reader.fault("holds no data", "put numbers below the headings"));
        }
        let groups = reader.found.into_iter().map(|(name, (across, seen))| {
            let data = seen.into_iter().map(|((setting, measure), (label, values))| Datum {
                setting,
                measure,
                label,
                value: Estimate::of(&values).mean.unwrap_or_default(),
            });
            (name, Group { across, data: data.collect() })
        });
        Ok(Self { settings: reader.settings, groups: groups.collect() })
    }
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source, table: &'a Table, subject: &Subject, fitted: &[&str]) -> Outcome<Self> {
        let headings = table.headings();
        let is_key = |name: &str| match subject.scenario() {
            Some(_) => name == CONDITION || name.contains([':', '.']),
            None => name.starts_with([':', '*']),
        };
        let is_free = |name: &str| is_key(name) && !fitted.contains(&subject.key(name).as_str());
        let keys: Vec<_> = (0..headings.len()).filter(|&column| is_free(&headings[column])).collect();
        let (mut rows, mut settings) = (Vec::new(), IndexSet::new());
        for row in table.rows() {
            let row = row?;
            let text = |column| row.number(column).map_or_else(|_| row.text(column).to_owned(), |it| it.to_string());
            let point = keys.iter().map(|&column| (subject.key(&headings[column]), text(column))).collect();
            rows.push((settings.insert_full(point).0, row));
        }
        let reader = Self { source, headings, rows, settings, keys, found: IndexMap::new() };
        if reader.rows.is_empty() {
            Err(reader.fault("has no rows", "put the data below the headings"))
        } else {
            Ok(reader)
        }
    }

    fn fault(&self, complaint: &str, help: &str) -> Diagnostic {
        Diagnostic::error("fit::data", format!("`{}` {complaint}", self.source.name())).with_help(help)
    }

    fn others(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.headings.len()).filter(|column| !self.keys.contains(column))
    }

    fn match_columns(&mut self, measures: &[String], chosen: Option<usize>) -> Outcome {
        let named = |column: usize| {
            let heading = self.headings[column].as_str();
            let fits = |name: &&String| [name, stem(name)].iter().any(|name| name.eq_ignore_ascii_case(heading));
            Some((column, measures.iter().filter(fits).collect::<Vec<_>>())).filter(|(_, found)| !found.is_empty())
        };
        let columns = self.others().filter(|&column| chosen.is_none_or(|chosen| chosen == column));
        let (columns, named): (Vec<_>, Vec<_>) = columns.filter_map(named).unzip();
        if !columns.is_empty() && (chosen.is_some() || self.naming_column(measures).is_none()) {
            return columns.iter().zip(named).try_for_each(|(&column, names)| {
                let kind = stem(names[0]).to_owned();
                self.in_order(column, &names, &kind, &columns)
            });
        }
        let column = chosen.or(self.others().next_back());
        let column =
            column.ok_or_else(|| self.fault("has only settings", "add a column that is named as a measure"))?;
        let Some(naming) = self.naming_column(measures) else {
            let kind = self.headings[column].clone();
            return self.in_order(column, &measures.iter().collect::<Vec<_>>(), &kind, &[column]);
        };
        (0..self.rows.len()).try_for_each(|row| {
            let name = measure_called(measures, self.rows[row].1.text(naming)).cloned().unwrap_or_default();
            self.note(row, column, stem(&name), &name, None)
        })
    }

    /// A column in which every cell names a measure.
    fn naming_column(&self, measures: &[String]) -> Option<usize> {
        self.others()
            .find(|&column| self.rows.iter().all(|(_, row)| measure_called(measures, row.text(column)).is_some()))
    }

    /// Pairs the rows of each setting with the measures. Rows that share a label are one item, seen several times.
    fn in_order(&mut self, column: usize, measures: &[&String], kind: &str, data: &[usize]) -> Outcome {
        for setting in 0..self.settings.len() {
            let rows: Vec<_> = (0..self.rows.len()).filter(|&row| self.rows[row].0 == setting).collect();
            let labels =
                |column| rows.iter().map(|&row| self.rows[row].1.text(column).to_owned()).collect::<IndexSet<_>>();
            let labelled = self.others().filter(|other| !data.contains(other) && measures.len() > 1);
            let labelled = labelled.map(|other| (other, labels(other))).find(|(_, seen)| seen.len() == measures.len());
            if labelled.is_none() && measures.len() != 1 && measures.len() != rows.len() {
                let some: Vec<_> = measures.iter().take(8).map(|name| name.as_str()).collect();
                let (heading, rows, count) = (&self.headings[column], rows.len(), measures.len());
                let help = format!("give one row for each, or name columns as the results: {}", some.join(", "));
                return Err(self.fault(&format!("has {rows} rows of `{heading}` for {count} results"), &help));
            }
            for (place, &row) in rows.iter().enumerate() {
                let label = |(by, seen): &(usize, IndexSet<String>)| seen.get_index_of(self.rows[row].1.text(*by));
                let item = labelled.as_ref().and_then(label).unwrap_or(place % measures.len());
                self.note(row, column, kind, measures[item], labelled.as_ref().map(|(by, _)| *by))?;
            }
        }
        Ok(())
    }

    fn note(&mut self, row: usize, column: usize, kind: &str, measure: &str, labelled_by: Option<usize>) -> Outcome {
        let (setting, row) = &self.rows[row];
        if MISSING.contains(&row.text(column).to_lowercase().as_str()) {
            return Ok(());
        }
        let value = row.number(column)?;
        let keys = self.keys.iter().copied().filter(|_| self.settings.len() > 1).chain(labelled_by);
        let mut parts: Vec<_> = keys.map(|key| (self.headings[key].as_str(), row.text(key))).collect();
        let item = measure[stem(measure).len()..]
            .strip_prefix('_')
            .filter(|_| stem(measure) == kind || stem(measure) == "value");
        if labelled_by.is_none() && (measure != kind || parts.is_empty()) {
            parts.push(item.map_or(("measure", measure), |item| ("item", item)));
        }
        let (across, label): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let (_, seen) = self.found.entry(kind.to_owned()).or_insert_with(|| (across.join(" "), IndexMap::new()));
        seen.entry((*setting, measure.to_owned())).or_insert_with(|| (label.join(" "), Vec::new())).1.push(value);
        Ok(())
    }
}

fn measure_called<'a>(measures: &'a [String], name: &str) -> Option<&'a String> {
    measures.iter().find(|measure| measure.eq_ignore_ascii_case(name.trim_start_matches(':')))
}
