//! Which columns hold data, and for which results.

use indexmap::IndexSet;
use mindfield_grammar::{Diagnostic, did_you_mean};

use super::frame::Frame;
use super::labels::Labels;
use super::names::{Candidate, Role, UNNAMED, is_list, is_variant_of, key, list_of, mentions, named, some, typed};

/// A column of data.
#[derive(Clone, Debug)]
pub struct Values {
    pub column: usize,
    /// The name of the result or the results that it is for. With none, its rows choose among them all.
    pub result: Option<String>,
    /// What its numbers are divided by.
    pub divisor: f64,
}

impl Values {
    fn new(column: usize, result: Option<&str>) -> Self {
        Self { column, result: result.map(str::to_owned), divisor: 1.0 }
    }
}

/// A table's columns beside a model's results.
pub struct Columns<'a> {
    pub frame: &'a Frame<'a>,
    /// The columns that may hold data.
    pub free: Vec<usize>,
    /// The results under all settings.
    pub results: Vec<Candidate<'a>>,
    /// The labels that the model gives its items.
    pub labels: &'a [Labels],
}

impl Columns<'_> {
    /// The results' names, with each list's once.
    pub fn kinds(&self) -> IndexSet<&str> {
        self.results.iter().map(|result| list_of(result.name)).collect()
    }

    fn name(&self, column: usize) -> &str {
        &self.frame.columns[column].name
    }

    /// Reads `--column [RESULT=]NAME[,NAME...][/DIVISOR]`.
    pub fn given(&self, option: &str) -> Result<Vec<Values>, Diagnostic> {
        let is_column = |text: &str| self.frame.column(text).is_ok();
        let (result, names) = match option.split_once('=').filter(|_| !is_column(option)) {
            Some((result, names)) => (Some(result.trim()), names),
            None => (None, option),
        };
        let divided = names.rsplit_once('/').filter(|_| !is_column(names)).and_then(|(names, divisor)| {
            Some((names, divisor.trim().parse().ok().filter(|divisor: &f64| divisor.is_normal())?))
        });
        let (names, divisor) = divided.unwrap_or((names, 1.0));
        let names = if is_column(names) { vec![names] } else { names.split(',').collect() };
        let columns = names.into_iter().map(|name| self.frame.column(name)).collect::<Result<Vec<_>, _>>()?;
        let kinds = self.kinds();
        if let Some(result) = result.filter(|result| named(&self.results, result).is_empty()) {
            let help = did_you_mean(result, &kinds, &format!("its results are: {}", some(&kinds)));
            return Err(Diagnostic::error("fit::result", format!("the model has no result `{result}`")).with_help(help));
        }
        let values = match (columns.as_slice(), result) {
            (&[column], _) => vec![Values::new(column, result.or_else(|| self.meant_by(column)))],
            (_, None) if columns.iter().all(|&column| self.is_named(column)) => {
                columns.iter().map(|&column| Values::new(column, Some(self.name(column)))).collect()
            }
            _ => {
                let items = result.map_or_else(|| self.results.clone(), |result| named(&self.results, result));
                if items.len() != columns.len() {
                    let message = format!("`{option}` lists {} columns for {} results", columns.len(), items.len());
                    let help = format!("list one column for each of: {}", some(items.iter().map(|it| it.name)));
                    return Err(Diagnostic::error("usage::column", message).with_help(help));
                }
                in_order(&columns, &items)
            }
        };
        Ok(values.into_iter().map(|values| Values { divisor, ..values }).collect())
    }

    /// The result that the heading of a column which the user chose speaks of, if it is just one.
    fn meant_by(&self, column: usize) -> Option<&str> {
        let mentioned = Vec::from_iter(self.kinds().into_iter().filter(|kind| mentions(self.name(column), kind)));
        if self.is_named(column) { Some(self.name(column)) } else { only(&mentioned) }
    }

    /// Whether a column is named as a result, as a list of them, or as some that another column tells apart.
    fn is_named(&self, column: usize) -> bool {
        let found = named(&self.results, self.name(column));
        let tells_apart =
            |&other: &usize| self.frame.columns[other].levels.iter().any(|it| !named(&found, it).is_empty());
        is_list(&found) || !found.is_empty() && self.free.iter().any(tells_apart)
    }

    /// The columns of data, where their headings or their contents leave no doubt.
    pub fn found(&self) -> Result<Vec<Values>, Diagnostic> {
        let mut found = Vec::new();
        let has_a_column = |kind: &str| self.free.iter().any(|&column| key(self.name(column)) == key(kind));
        for kind in self.kinds().into_iter().filter(|kind| !has_a_column(kind)) {
            found.extend(self.numbered(kind)?);
        }
        let is_new = |column: &usize| found.iter().all(|values| values.column != *column) && self.is_named(*column);
        let by_name: Vec<_> = self.free.iter().copied().filter(is_new).collect();
        found.extend(by_name.into_iter().map(|column| Values::new(column, Some(self.name(column)))));
        for kind in self.unpaired(&found) {
            let is_variant = |&column: &usize| {
                found.iter().all(|values| values.column != column) && is_variant_of(self.name(column), kind)
            };
            match self.free.iter().copied().filter(is_variant).collect::<Vec<_>>()[..] {
                [] => {}
                [column] => found.push(Values::new(column, Some(kind))),
                ref several => return Err(self.which_column(several, Some(kind))),
            }
        }
        if found.is_empty() {
            let column = self.only_measure()?;
            self.check_is_data(column)?;
            found.push(Values::new(column, None));
        }
        Ok(found)
    }

    /// Refuses the only column that can hold data, if it may be labels or another quantity than the one result.
    fn check_is_data(&self, column: usize) -> Result<(), Diagnostic> {
        let (columns, name) = (&self.frame.columns, self.name(column));
        let others = || self.free.iter().filter(|&&it| it != column).map(|&it| &columns[it]);
        let rows_name_it = others().flat_map(|it| &it.levels).any(|level| !named(&self.results, level).is_empty());
        if rows_name_it {
            return Ok(());
        }
        if let Some(kind) = only(&Vec::from_iter(self.kinds())).filter(|kind| *kind != UNNAMED) {
            let option = typed(&format!("{kind}={name}"));
            let help = format!("if it holds the data for `{kind}`, add --column {option}");
            return Err(self.frame.doubt(&format!("`{name}` does not name the model's result, `{kind}`"), &help));
        }
        if columns[column].is_consecutive() && !others().any(|it| it.role == Role::Plain && it.levels.len() > 1) {
            let question = format!("`{name}` holds consecutive whole numbers, as labels do, so where are the data?");
            let help = format!("add a column of data, or if these are the data add --column {}", typed(name));
            return Err(self.frame.doubt(&question, &help));
        }
        Ok(())
    }

    /// The kinds of result that none of these columns is named for.
    fn unpaired(&self, found: &[Values]) -> IndexSet<&str> {
        let paired = found.iter().flat_map(|values| named(&self.results, values.result.as_deref().unwrap_or("")));
        let paired: IndexSet<_> = paired.map(|result| list_of(result.name)).collect();
        self.kinds().into_iter().filter(|kind| !paired.contains(kind)).collect()
    }

    /// Columns such as `rt_1,rt_2,rt_4`, whose numbers are not places in the list `rt`, and so are labels.
    /// Where the model gives labels they must be those, and may be words.
    fn numbered(&self, kind: &str) -> Result<Vec<Values>, Diagnostic> {
        let number = |&column: &usize| {
            let name = self.name(column);
            let start = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
            let number = name[start.len()..].trim_start_matches('.').parse::<f64>().ok()?;
            (key(start) == key(kind) || start.is_empty() && self.kinds().len() == 1).then_some((column, number))
        };
        let (columns, numbers): (Vec<_>, Vec<_>) = self.free.iter().filter_map(number).unzip();
        let items = named(&self.results, kind);
        let are_places = columns.iter().all(|&column| self.is_named(column));
        if items.len() < 2 || are_places && self.frame.column("sweep").is_ok() {
            return Ok(Vec::new());
        }
        let lists = Vec::from_iter(self.labels.iter().filter(|list| list.labels.len() == items.len()));
        let by_label = |list: &&Labels| {
            let one = |&column: &usize| {
                let bare = || list.place_of(self.name(column), "").filter(|_| self.kinds().len() == 1);
                Some(Values::new(column, Some(items[list.place_of(self.name(column), kind).or_else(bare)?].name)))
            };
            let found = Vec::from_iter(self.free.iter().filter_map(one));
            let has_all = columns.iter().all(|&column| found.iter().any(|values| values.column == column));
            (has_all && !found.is_empty()).then_some(found)
        };
        // `rt_2` may be the second item, or the one labelled 2.
        let is_one_reading = |values: &Values| {
            !columns.contains(&values.column)
                || values.result.as_deref().map(key) == Some(key(self.name(values.column)))
        };
        match lists.iter().find_map(by_label) {
            Some(found) if !are_places || found.iter().all(is_one_reading) => return Ok(found),
            None if are_places => return Ok(Vec::new()),
            _ => {}
        }
        if lists.is_empty() && columns.len() == items.len() && numbers.is_sorted_by(|a, b| a < b) {
            return Ok(in_order(&columns, &items));
        }
        let question = format!("which of the {} items of `{kind}` are {}?", items.len(), self.frame.quoted(&columns));
        let help = format!(
            "list a column for each item in the model's order, as in --column {kind}=A,B, or pair one, as in --column {}",
            typed(&format!("{}={}", items[0].name, self.name(columns[0])))
        );
        Err(self.frame.doubt(&question, &help))
    }

    /// The columns that hold numbers which may be measurements.
    fn measures(&self) -> Vec<usize> {
        let is_measure = |&column: &usize| {
            let column = &self.frame.columns[column];
            column.is_numeric && matches!(column.role, Role::Plain | Role::Response)
        };
        self.free.iter().copied().filter(is_measure).collect()
    }

    /// The one column that can hold the data, where no heading names a result.
    fn only_measure(&self) -> Result<usize, Diagnostic> {
        let columns = &self.frame.columns;
        let numeric: Vec<_> = self.free.iter().copied().filter(|&column| columns[column].is_numeric).collect();
        let is_mean = |column: &usize| [UNNAMED, "mean", "average"].contains(&key(self.name(*column)).as_str());
        let is_last = |column: usize| numeric.last() == Some(&column);
        let counts_up =
            |column: usize| columns[column].levels.iter().zip(1..).all(|(it, n): (_, u32)| *it == n.to_string());
        let measures = self.measures();
        let is_plain = |column: usize| columns[column].role == Role::Plain;
        let means: Vec<_> = measures.iter().copied().filter(is_mean).collect();
        let found = match measures[..] {
            _ if means.len() == 1 => only(&means),
            [] => only(&numeric).filter(|&column| columns[column].role == Role::Grouping),
            [column] if columns[column].has_fractions() => Some(column),
            // Whole numbers may be the labels of a later column, even of one that was left empty.
            [column] => {
                let is_empty = |&it: &usize| {
                    it > column
                        && columns[it].levels.is_empty()
                        && matches!(columns[it].role, Role::Plain | Role::Response)
                };
                Some(column).filter(|&it| is_last(it) && !self.free.iter().any(is_empty))
            }
            // Whole numbers that label the rows, and then what was measured.
            [label, column] if !columns[label].has_fractions() && is_plain(label) => {
                let has_words = self.free.iter().any(|&it| it < column && !columns[it].is_numeric && is_plain(it));
                Some(column).filter(|&it| counts_up(label) || !has_words && columns[it].has_fractions())
            }
            _ => None,
        };
        let kinds = self.kinds();
        let speaks_of_one = |column: &usize| kinds.iter().any(|kind| mentions(self.name(*column), kind));
        let likely: Vec<_> = measures.iter().copied().filter(speaks_of_one).collect();
        match found {
            Some(column) if likely.is_empty() || likely == [column] => Ok(column),
            _ if numeric.is_empty() => {
                Err(self.frame.fault("has no column of numbers", "put numbers below the headings"))
            }
            _ => {
                // Whole numbers before a column that is no measure are its labels.
                let measures = if measures.iter().any(|&it| columns[it].has_fractions() || is_last(it)) {
                    measures
                } else {
                    Vec::new()
                };
                let suspects = [likely, measures, numeric].into_iter().find(|it| !it.is_empty()).unwrap_or_default();
                Err(self.which_column(&suspects, only(&Vec::from_iter(kinds))))
            }
        }
    }

    /// Refuses to pass over a column of numbers while a result that it may be for has no data.
    pub fn check_none_is_dropped(&self, used: &IndexSet<usize>, unpaired: &[String]) -> Result<(), Diagnostic> {
        let mut left: Vec<_> = self.measures().into_iter().filter(|column| !used.contains(column)).collect();
        left.retain(|&column| self.frame.columns[column].levels.len() > 1 || self.frame.rows.len() == 1);
        let (Some(&column), Some(first)) = (left.last(), unpaired.first()) else { return Ok(()) };
        let result = mindfield_grammar::nearest(self.name(column), unpaired).unwrap_or(first);
        let question =
            format!("{} may hold data for {}, which no column is named for", self.frame.quoted(&left), some(unpaired));
        let option = typed(&format!("{result}={}", self.name(column)));
        Err(self.frame.doubt(&question, &format!("name each column to use with --column, as in --column {option}")))
    }

    fn which_column(&self, suspects: &[usize], result: Option<&str>) -> Diagnostic {
        let likeliest = suspects.iter().max_by_key(|&&column| self.frame.columns[column].has_fractions());
        let (example, kinds) = (likeliest.map_or("", |&column| self.name(column)), self.kinds());
        let question =
            format!("which column holds the data for {}?", result.map_or_else(|| some(&kinds), str::to_owned));
        let option = if kinds.len() == 1 { "NAME" } else { "RESULT=NAME" };
        let example =
            if kinds.len() == 1 { example.to_owned() } else { format!("{}={example}", result.unwrap_or(kinds[0])) };
        let help = format!(
            "choose among {} with --column {option}, as in --column {}",
            self.frame.quoted(suspects),
            typed(&example)
        );
        let is_wide = kinds.len() == 1 && self.results.len() > 1 && suspects.len() >= self.results.len();
        self.frame.doubt(
            &question,
            &(help + if is_wide { "; or list a column for each item, as in --column A,B" } else { "" }),
        )
    }
}

fn in_order(columns: &[usize], items: &[Candidate]) -> Vec<Values> {
    columns.iter().zip(items).map(|(&column, item)| Values::new(column, Some(item.name))).collect()
}

fn only<T: Copy>(all: &[T]) -> Option<T> {
    if let [one] = all { Some(*one) } else { None }
}
