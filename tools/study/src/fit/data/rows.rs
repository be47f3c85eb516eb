//! Which result each row of a column is for: the one that its labels name, or the item of a list that they stand for.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Diagnostic, did_you_mean, nearest};

use super::frame::{Column, Frame, is_same};
use super::labels::{Labels, place};
use super::names::{Candidate, Role, UNNAMED, is_list, key, list_of, named, some, typed};
use super::order::{Disorder, are_words, likely_order};

/// What a spreadsheet's last rows start with, when they sum up the others.
const SUMMARIES: [&str; 11] =
    ["total", "totals", "grandtotal", "sum", "mean", "average", "avg", "median", "overall", "sd", "se"];

/// A column that labels items, and its labels in the model's order if they were given.
#[derive(Clone, Debug)]
pub struct Items {
    pub column: usize,
    labels: Option<Vec<String>>,
}

impl Items {
    /// Reads `--items COLUMN[=A,B,...]`.
    pub fn parse(option: &str, frame: &Frame) -> Result<Self, Diagnostic> {
        let Some((name, labels)) = option.split_once('=').filter(|_| frame.column(option).is_err()) else {
            return Ok(Self { column: frame.column(option)?, labels: None });
        };
        let labels: Vec<_> = labels.split(',').map(|label| label.trim().to_owned()).collect();
        if (0..labels.len()).any(|at| labels[at].is_empty() || labels[..at].iter().any(|it| is_same(it, &labels[at]))) {
            return Err(Diagnostic::error("usage::items", format!("`{option}` has an empty or a repeated label"))
                .with_help("list each item's label once, in the model's order, as in --items size=1,2,4"));
        }
        Ok(Self { column: frame.column(name)?, labels: Some(labels) })
    }
}

/// A column of data, and the number in each of its rows.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub column: usize,
    pub numbers: &'a [Option<f64>],
}

impl Cells<'_> {
    fn has(self, row: usize) -> bool {
        self.numbers[row].is_some()
    }
}

/// A row, its result, and the columns that say so.
pub struct Paired<'a> {
    pub row: usize,
    pub result: &'a str,
    /// The columns that name the result.
    pub named_by: Vec<usize>,
    /// The columns that label it as an item.
    pub labelled_by: Vec<usize>,
}

/// Pairs the rows of a table with results.
pub struct Rows<'a> {
    pub frame: &'a Frame<'a>,
    /// The columns that may label rows.
    pub free: Vec<usize>,
    pub items: Vec<Items>,
    /// The labels that the model gives its items.
    pub labels: &'a [Labels],
    pub in_order: bool,
    /// The order that was taken for each column's set of levels, which must be the same under every setting.
    pub orders: BTreeMap<(usize, Vec<usize>), IndexSet<usize>>,
}

impl<'a> Rows<'a> {
    fn column(&self, column: usize) -> &'a Column {
        &self.frame.columns[column]
    }

    /// Pairs some rows of a column of data with these results. A row without a value may be left out.
    pub fn pair<'r>(
        &mut self,
        values: Cells,
        rows: &[usize],
        results: &[Candidate<'r>],
    ) -> Result<Vec<Paired<'r>>, Diagnostic> {
        let paired = |places: Vec<(usize, usize)>, by: &[usize]| {
            let one = |(row, place): (usize, usize)| Paired {
                row,
                result: results[place].name,
                named_by: Vec::new(),
                labelled_by: by.to_vec(),
            };
            Ok(places.into_iter().map(one).collect())
        };
        if rows.iter().all(|&row| !values.has(row)) {
            return Ok(Vec::new());
        }
        let count = results.len();
        let in_turn = || rows.iter().copied().zip((0..count).cycle()).collect();
        if self.in_order && count > 1 {
            return if rows.len().is_multiple_of(count) {
                paired(in_turn(), &[])
            } else {
                Err(self.misfit(values, rows, results))
            };
        }
        let given = self.given(rows, count);
        let is_listed = !given.is_empty() && given.iter().all(|items| items.labels.is_some());
        if !is_listed && let Some(naming) = self.naming_column(rows, results)? {
            return self.by_name(values, rows, results, naming);
        }
        let is_one_list = is_list(results)
            || results.iter().all(|it| it.name == it.rest && list_of(it.name) == list_of(results[0].name));
        if !is_listed {
            self.check_no_summary(rows)?;
            if !is_one_list {
                return Err(self.unnamed(values, rows, results));
            }
        }
        if count > 1 && self.items.iter().all(|items| items.labels.is_none()) {
            let filled = Vec::from_iter(rows.iter().copied().filter(|&row| values.has(row)));
            let borne = self.model_s_labels(&filled, count)?;
            if !borne.is_empty() {
                let places = filled.iter().map(|&row| Ok((row, place(self.frame, row, &borne)?)));
                let by = Vec::from_iter(borne.iter().map(|&(_, column)| column));
                return paired(places.collect::<Result<_, Diagnostic>>()?, &by);
            }
        }
        let items = match given {
            _ if count == 1 => return paired(in_turn(), &[]),
            given if !given.is_empty() => given,
            _ if !self.items.is_empty() => return Err(self.misfit(values, rows, results)),
            _ => match self.labelling_column(values, rows, results)? {
                Some(column) => vec![Items { column, labels: None }],
                None => return paired(in_turn(), &self.design(values, rows, results)?),
            },
        };
        paired(self.places(values, rows, results, &items)?, &Vec::from_iter(items.iter().map(|items| items.column)))
    }

    /// The model's labels for `count` items, each with its column. Where both sides have labels, they must match.
    fn model_s_labels(&self, rows: &[usize], count: usize) -> Result<Vec<(&'a Labels, usize)>, Diagnostic> {
        let lists = Vec::from_iter(self.labels.iter().filter(|list| count.is_multiple_of(list.labels.len())));
        let are_chosen = !self.items.is_empty();
        let columns =
            if are_chosen { self.items.iter().map(|items| items.column).collect() } else { self.free.clone() };
        let mut borne = Vec::new();
        for &list in lists.iter().filter(|list| list.labels.len() == count) {
            borne.extend(list.column(self.frame, &columns, are_chosen, rows)?.map(|column| (list, column)));
        }
        let mut others = [Role::Plain, Role::Grouping].map(|role| self.varying(rows, &[role])).concat();
        others.retain(|column| columns.contains(column));
        if !borne.is_empty() || lists.is_empty() || others.is_empty() {
            return Ok(borne);
        }
        let question = format!(
            "the labels of {} do not pair with the model's {}",
            self.frame.quoted(&others),
            some(lists.iter().map(|list| list.shown()))
        );
        let help = format!(
            "use the same labels in both, or leave other rows out with --where; \
             or list the label of each of the model's items in its order, as in --items {}",
            typed(&format!("{}=A,B", self.column(others[0]).name))
        );
        Err(self.frame.doubt(&question, &help))
    }

    /// The `--items` that make `count` items: all of them crossed, or the one that does so alone.
    fn given(&self, rows: &[usize], count: usize) -> Vec<Items> {
        let size = |items: &Items| {
            items.labels.as_ref().map_or_else(|| self.column(items.column).levels_in(rows).len(), Vec::len)
        };
        let free = Vec::from_iter(self.items.iter().filter(|items| self.free.contains(&items.column)).cloned());
        if free.iter().map(size).fold(1, usize::saturating_mul) == count {
            return free;
        }
        let alone = Vec::from_iter(free.into_iter().filter(|items| size(items) == count));
        if alone.len() == 1 { alone } else { Vec::new() }
    }

    /// The column whose cells name results, or are meant to.
    fn naming_column(&self, rows: &[usize], results: &[Candidate]) -> Result<Option<usize>, Diagnostic> {
        let names: IndexSet<_> =
            results.iter().map(|it| list_of(it.rest)).filter(|it| it.contains(char::is_alphabetic)).collect();
        if results.iter().all(|result| result.rest.is_empty()) {
            return Ok(None);
        }
        let (mut whole, mut exact, mut partial) = (Vec::new(), Vec::new(), None);
        for &index in &self.free {
            let column = self.column(index);
            let labels = Vec::from_iter(column.levels_in(rows).into_iter().map(|level| column.levels[level].as_str()));
            // With more labels than that, it is some other column that happens to hold a result's name.
            if labels.is_empty() || column.is_numeric || labels.len() > 2 * results.len() + 20 {
                continue;
            }
            let found = Vec::from_iter(labels.iter().map(|label| named(results, label)));
            let is_headed_so = ["measure", "result", "metric", "dv"].contains(&key(&column.name).as_str());
            let is_meant_to = is_headed_so && names.iter().any(|name| *name != UNNAMED)
                || labels.iter().any(|label| label.len() > 2 && nearest(label, &names).is_some());
            if found.iter().all(|found| !found.is_empty()) {
                whole.push(index);
                exact.extend(found.iter().all(|found| is_list(found)).then_some(index));
            } else if is_meant_to || found.iter().any(|found| !found.is_empty()) {
                partial = partial.or(Some(index));
            }
        }
        let chosen = whole.iter().copied().find(|&column| self.items.iter().any(|items| items.column == column));
        let differ =
            |a: usize, b: usize| rows.iter().any(|&row| self.column(a).label(row) != self.column(b).label(row));
        if chosen.is_none() && exact.iter().any(|&other| differ(exact[0], other)) {
            let question = format!("{} each name results", self.frame.quoted(&exact));
            let help = format!("choose one, as in --items {}", typed(&self.column(exact[0]).name));
            return Err(self.frame.doubt(&question, &help));
        }
        Ok(chosen.or(whole.first().copied()).or(partial))
    }

    fn by_name<'r>(
        &mut self,
        values: Cells,
        rows: &[usize],
        results: &[Candidate<'r>],
        naming: usize,
    ) -> Result<Vec<Paired<'r>>, Diagnostic> {
        let mut groups: IndexMap<&str, Vec<usize>> = IndexMap::new();
        rows.iter().for_each(|&row| groups.entry(self.column(naming).label(row)).or_default().push(row));
        let free = self.free.clone();
        self.free.retain(|&column| column != naming);
        let mut paired = Vec::new();
        for (label, rows) in groups {
            let Some(&row) = rows.iter().find(|&&row| values.has(row)) else { continue };
            let found = named(results, label);
            if found.is_empty() {
                let names: IndexSet<_> = results.iter().map(|result| list_of(result.rest)).collect();
                let filter = typed(&format!("{}!={label}", self.column(naming).name));
                let help = format!("use one of {}, or leave such rows out with --where {filter}", some(&names));
                let fault = self.frame.rows[row].cell_fault(naming, "names none of the model's results");
                return Err(fault.with_help(did_you_mean(label, &names, &help)));
            }
            paired.extend(self.pair(values, &rows, &found)?);
        }
        self.free = free;
        paired.iter_mut().for_each(|paired| paired.named_by.insert(0, naming));
        Ok(paired)
    }

    /// The columns with these roles that have more than one value in some rows.
    fn varying(&self, rows: &[usize], roles: &[Role]) -> Vec<usize> {
        let varies = |column: &Column| roles.contains(&column.role) && column.levels_in(rows).len() > 1;
        self.free.iter().copied().filter(|&column| varies(self.column(column))).collect()
    }

    /// The column that has a label for each item of a list, if no other has as good a claim.
    fn labelling_column(
        &self,
        values: Cells,
        rows: &[usize],
        results: &[Candidate],
    ) -> Result<Option<usize>, Diagnostic> {
        let mut rivals = self.varying(rows, &[Role::Plain, Role::Grouping, Role::Participant]);
        rivals.retain(|&column| self.column(column).levels_in(rows).len() == results.len());
        let places = |column: usize| {
            let (column, levels) = (self.column(column), self.column(column).levels_in(rows));
            Vec::from_iter(rows.iter().map(|&row| levels.get_index_of(&column.level_of[row]?)))
        };
        let with_role =
            |role| Vec::from_iter(rivals.iter().copied().filter(|&column| self.column(column).role == role));
        let plain = with_role(Role::Plain);
        let Some(&first) = plain.first().or(rivals.first()) else { return Ok(None) };
        let taken = places(first);
        let disagrees =
            |&other: &usize| places(other).iter().zip(&taken).any(|(a, b)| a.zip(*b).is_some_and(|(a, b)| a != b));
        if rivals.iter().any(disagrees) {
            let question = format!("{} could each label the {}", self.frame.quoted(&rivals), items_of(results));
            return Err(self
                .frame
                .doubt(&question, &format!("choose one with --items, as in {}", self.option(first, rows))));
        }
        if plain.is_empty() {
            return Ok(with_role(Role::Grouping)
                .first()
                .copied()
                .filter(|_| self.varying(rows, &[Role::Plain]).is_empty()));
        }
        // They all part the rows alike. One that may be the design's own factor, out of order, raises the doubt.
        let is_orderly = |column: &usize| Disorder::of(self.column(*column), rows).is_none();
        let Some(orderly) = plain.iter().copied().find(is_orderly) else { return Ok(Some(first)) };
        // Numbers that follow words or the data may be measurements that happen to rise.
        let words = plain.iter().copied().find(|&it| has_name(results) && are_words(self.column(it), rows));
        if let Some(words) = words.filter(|&words| words.min(values.column) <= orderly) {
            return Ok(Some(words));
        }
        let is_factor = |&index: &usize| {
            let column = self.column(index);
            column.is_numeric && (!column.has_fractions() || index < orderly && !self.column(orderly).is_numeric)
        };
        Ok(plain.iter().copied().find(|column| is_factor(column) && !is_orderly(column)).or(Some(orderly)))
    }

    /// Where no one column labels the items, there must be a row for each. Gives the columns that tell them apart.
    fn design(&mut self, values: Cells, rows: &[usize], results: &[Candidate]) -> Result<Vec<usize>, Diagnostic> {
        if rows.len() != results.len() {
            return Err(self.misfit(values, rows, results));
        }
        let factors = self.varying(rows, &[Role::Plain]);
        let cells: IndexSet<Vec<_>> =
            rows.iter().map(|&row| factors.iter().map(|&it| self.column(it).level_of[row]).collect()).collect();
        let mut others = factors.clone();
        if factors.is_empty() {
            others = self.varying(rows, &[Role::Response, Role::Remark]);
            others.retain(|&column| has_name(results) && are_words(self.column(column), rows));
            others.extend(self.varying(rows, &[Role::Participant, Role::Grouping]));
        }
        if cells.len() < rows.len() && !others.is_empty() {
            let question = format!(
                "the rows number as many as the {}, but differ by {}",
                items_of(results),
                self.frame.quoted(&others)
            );
            let help =
                "name the column that labels the items with --items, or if the rows are the items add --in-order";
            return Err(self.frame.doubt(&question, help));
        }
        factors.iter().try_for_each(|&column| self.order(column, rows, results).map(drop))?;
        Ok(factors)
    }

    /// A column's labels in the order in which they appear, if that can be taken for the model's.
    fn order(&mut self, index: usize, rows: &[usize], results: &[Candidate]) -> Result<Vec<String>, Diagnostic> {
        let (column, levels) = (self.column(index), self.column(index).levels_in(rows));
        let mut set = Vec::from_iter(levels.iter().copied());
        set.sort_unstable();
        let is_as_before = self.orders.entry((index, set)).or_insert_with(|| levels.clone()).iter().eq(&levels);
        let disorder =
            Disorder::of(column, rows)
                .or((!is_as_before).then_some(Disorder::Shuffled))
                .or((has_name(results) && are_words(column, rows)).then_some(Disorder::Words));
        let Some(disorder) = disorder else {
            return Ok(levels.iter().map(|&level| column.levels[level].clone()).collect());
        };
        let question = format!("the labels of `{}` {}, so which item is which?", column.name, disorder.complaint());
        let mut help = format!("list them in the model's order, as in {}", self.option(index, rows));
        if disorder == Disorder::Words && rows.len() == results.len() {
            help += "; or if the rows are the items in order, add --in-order";
        }
        Err(self.frame.doubt(&question, &help))
    }

    /// The item of each row that has a value. The last of several columns changes fastest.
    fn places(
        &mut self,
        values: Cells,
        rows: &[usize],
        results: &[Candidate],
        items: &[Items],
    ) -> Result<Vec<(usize, usize)>, Diagnostic> {
        let filled = rows.iter().filter(|&&row| values.has(row));
        let mut places: Vec<_> = filled.map(|&row| (row, 0)).collect();
        for items in items {
            let column = self.column(items.column);
            let labels = items.labels.clone().map_or_else(|| self.order(items.column, rows, results), Ok)?;
            let mut place_of = BTreeMap::new();
            for (row, place) in &mut places {
                let label = column.label(*row);
                let find = || {
                    labels.iter().position(|it| it == label).or_else(|| labels.iter().position(|it| is_same(it, label)))
                };
                let found = place_of.entry(label).or_insert_with(find).ok_or_else(|| {
                    let filter = typed(&format!("{}!={label}", column.name));
                    self.frame.rows[*row]
                        .cell_fault(items.column, &format!("is none of the items {}", some(&labels)))
                        .with_help(format!("correct it, or leave such rows out with --where {filter}"))
                })?;
                *place = *place * labels.len() + found;
            }
        }
        Ok(places)
    }

    fn check_no_summary(&self, rows: &[usize]) -> Result<(), Diagnostic> {
        for (&row, &index) in
            rows.iter().rev().take(SUMMARIES.len()).flat_map(|row| self.free.iter().map(move |it| (row, it)))
        {
            let is_summary = |row: usize| SUMMARIES.contains(&key(self.column(index).label(row)).as_str());
            if is_summary(row) && !is_summary(rows[0]) {
                let filter = typed(&format!("{}!={}", self.column(index).name, self.column(index).label(row)));
                let fault = self.frame.rows[row].cell_fault(index, "seems to sum up the rows above it");
                return Err(fault.with_help(format!("leave it out with --where {filter}, or list it in --items")));
            }
        }
        Ok(())
    }

    /// The `--items` that would make a column the labels.
    fn option(&self, column: usize, rows: &[usize]) -> String {
        let labels = some(likely_order(self.column(column), rows)).replace(", ", ",");
        format!("--items {}", typed(&format!("{}={labels}", self.column(column).name)))
    }

    fn unnamed(&self, values: Cells, rows: &[usize], results: &[Candidate]) -> Diagnostic {
        let (name, kinds) =
            (&self.column(values.column).name, IndexSet::<_>::from_iter(results.iter().map(|it| list_of(it.name))));
        let question = format!("nothing says which of the results {} the rows of `{name}` are for", some(&kinds));
        let fits = |&&column: &&usize| self.column(column).levels_in(rows).len() == results.len();
        let labels = self.varying(rows, &[Role::Plain]).iter().find(fits).map(|&column| self.option(column, rows));
        let help = format!(
            "name the result, as in --column {}; or list the labels in the results' order, as in {}; or add --in-order",
            typed(&format!("{}={name}", nearest(name, &kinds).unwrap_or(&kinds[0]))),
            labels.unwrap_or_else(|| "--items COLUMN=A,B".to_owned()),
        );
        self.frame.doubt(&question, &help)
    }

    fn misfit(&self, values: Cells, rows: &[usize], results: &[Candidate]) -> Diagnostic {
        let mut columns: IndexSet<_> = self.items.iter().map(|items| items.column).collect();
        columns.extend(self.varying(rows, &[Role::Plain]));
        let counts = columns
            .iter()
            .map(|&it| format!("`{}` has {}", self.column(it).name, self.column(it).levels_in(rows).len()));
        let counts = if columns.is_empty() { String::new() } else { format!(" ({})", some(counts)) };
        let complaint =
            format!("has {} rows of `{}` for {} results", rows.len(), self.column(values.column).name, results.len());
        let help = format!(
            "give a label for each of the {} with --items COLUMN=A,B{counts}, and leave other rows out with --where",
            items_of(results)
        );
        self.frame.fault(&complaint, &help)
    }
}

/// Whether a list has a name. The items of one that has none are known only by their order.
fn has_name(results: &[Candidate]) -> bool {
    list_of(results[0].name) != UNNAMED
}

fn items_of(results: &[Candidate]) -> String {
    match list_of(results[0].name) {
        UNNAMED => format!("{} items of the result", results.len()),
        list => format!("{} items of `{list}`", results.len()),
    }
}
