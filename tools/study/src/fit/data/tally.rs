//! Reading the numbers of the rows that have been paired, and averaging those of one result.

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::Diagnostic;

use super::columns::Values;
use super::frame::Frame;
use super::names::{Candidate, UNNAMED, is_list, list_of, named, some};
use super::rows::{Cells, Paired, Rows};

/// One number to come close to.
#[derive(Clone, Debug)]
pub struct Datum {
    /// Which of the settings it was observed under.
    pub setting: usize,
    /// The result that predicts it.
    pub result: String,
    /// The column that it comes from.
    pub column: String,
    /// What the table calls it: some columns' names, and their labels.
    pub labels: Vec<(String, String)>,
    /// The mean of the rows that give it.
    pub value: f64,
    /// How many those are.
    pub rows: usize,
}

/// A datum whose value is still the sum of its rows.
struct Sum {
    kind: String,
    column: usize,
    datum: Datum,
}

/// The numbers that have been read for each setting and result.
pub struct Tally<'a> {
    frame: &'a Frame<'a>,
    /// The columns of settings that tell data apart.
    shown_keys: Vec<usize>,
    sums: IndexMap<(usize, String), Sum>,
}

impl<'a> Tally<'a> {
    pub fn new(frame: &'a Frame<'a>, shown_keys: Vec<usize>) -> Self {
        Self { frame, shown_keys, sums: IndexMap::new() }
    }

    /// Reads a column of data, given each setting's rows and results. Adds the columns that label it to `used`.
    pub fn read<'s>(
        &mut self,
        values: &Values,
        pairing: &mut Rows,
        settings: impl Iterator<Item = (&'s Vec<usize>, &'s Vec<String>)>,
        used: &mut IndexSet<usize>,
    ) -> Result<(), Diagnostic> {
        let (frame, numbers) = (self.frame, self.numbers(values)?);
        for (setting, (rows, results)) in settings.enumerate() {
            let Some(&first) = rows.iter().find(|&&row| numbers[row].is_some()) else { continue };
            let all = Candidate::all(results);
            let results = values.result.as_ref().map_or_else(|| all.clone(), |name| named(&all, name));
            let paired = match results[..] {
                [] => {
                    let fault = frame.rows[first]
                        .cell_fault(values.column, "is for a result that this row's settings do not give");
                    return Err(fault.with_help(format!("they give: {}", some(all.iter().map(|it| it.name)))));
                }
                _ => pairing.pair(Cells { column: values.column, numbers: &numbers }, rows, &results)?,
            };
            let family = values.result.as_deref().filter(|_| !is_list(&results));
            for paired in paired {
                used.extend(paired.named_by.iter().chain(&paired.labelled_by));
                if let Some(number) = numbers[paired.row] {
                    self.add(setting, values.column, family, &paired, number / values.divisor)?;
                }
            }
        }
        Ok(())
    }

    fn numbers(&self, values: &Values) -> Result<Vec<Option<f64>>, Diagnostic> {
        let frame = self.frame;
        let mut numbers = frame.rows.iter().map(|row| row.measurement(values.column)).collect::<Result<Vec<_>, _>>()?;
        // In a sweep's own file, `nil` is an empty cell of a run that did not fail.
        if let (Ok(_), Ok(error)) = (frame.column("sweep"), frame.column("error"))
            && frame.columns[values.column].levels.iter().eq(["t"])
        {
            let ran = numbers.iter_mut().zip(&frame.rows).filter(|(_, row)| row.text(error).is_empty());
            ran.for_each(|(number, _)| *number = number.or(Some(0.0)));
        }
        Ok(numbers)
    }

    fn add(
        &mut self,
        setting: usize,
        column: usize,
        family: Option<&str>,
        paired: &Paired,
        number: f64,
    ) -> Result<(), Diagnostic> {
        let (columns, list) = (&self.frame.columns, list_of(paired.result));
        let sum = self.sums.entry((setting, paired.result.to_owned())).or_insert_with(|| {
            let naming = paired.named_by.iter().filter(|_| family.is_some());
            let by = self.shown_keys.iter().chain(naming).chain(&paired.labelled_by);
            let mut labels: Vec<_> =
                by.map(|&it| (columns[it].name.clone(), columns[it].label(paired.row).to_owned())).collect();
            if let Some(place) = paired.result[list.len()..].strip_prefix('_').filter(|_| paired.labelled_by.is_empty())
            {
                labels.push(("item".to_owned(), place.to_owned()));
            }
            let (result, name) = (paired.result.to_owned(), columns[column].name.clone());
            let is_whole_column = list == UNNAMED && !paired.labelled_by.is_empty();
            let kind = family.unwrap_or(if is_whole_column { &name } else { list }).to_owned();
            Sum { kind, column, datum: Datum { setting, result, column: name, labels, value: 0.0, rows: 0 } }
        });
        if sum.column != column {
            let question = format!("{} are both for `{}`", self.frame.quoted(&[sum.column, column]), paired.result);
            return Err(self.frame.doubt(&question, "choose one with --column RESULT=NAME, or rename the other"));
        }
        sum.datum.value += number;
        sum.datum.rows += 1;
        Ok(())
    }

    /// The data by kind, in the order of the settings and then of the results.
    pub fn means(mut self, results: &[Candidate]) -> IndexMap<String, Vec<Datum>> {
        let places: IndexSet<_> = results.iter().map(|result| result.name).collect();
        self.sums.sort_by_cached_key(|(setting, result), _| (*setting, places.get_index_of(result.as_str())));
        let mut kinds: IndexMap<String, Vec<Datum>> = IndexMap::new();
        for Sum { kind, datum, .. } in self.sums.into_values() {
            kinds.entry(kind).or_default().push(Datum { value: datum.value / datum.rows as f64, ..datum });
        }
        kinds
    }
}
