//! The labels that a model gives the items of its lists, as in `(:size (1 2 4) :rt ...)`, and the rows that bear them.

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::Diagnostic;

use super::frame::{Frame, is_same, loose_number};
use super::names::{Role, is_measure, key, list_of, some, typed};
use super::settings::Model;

/// A list among the results that says what the items of the others are.
pub struct Labels {
    pub name: String,
    /// One for each item. They repeat where the items cross two factors.
    pub labels: Vec<String>,
}

impl Labels {
    /// The lists that are the same in every run, beside a list of measurements that they may label.
    pub fn find<'a>(results: impl IntoIterator<Item = &'a String>, model: &impl Model) -> Vec<Self> {
        let mut lists: IndexMap<&str, Vec<Option<String>>> = IndexMap::new();
        for name in IndexSet::<_>::from_iter(results) {
            lists.entry(list_of(name)).or_default().push(model.constant(name));
        }
        let as_labels = |(name, values): (&&str, &Vec<Option<String>>)| {
            let labels = values.iter().map(|it| it.clone().filter(|it| !it.is_empty())).collect::<Option<Vec<_>>>()?;
            let found = Self { name: (*name).to_owned(), labels };
            let is_labelled = |other: &Vec<_>| other.len().is_multiple_of(values.len()) && other.contains(&None);
            let may_label = found.are_words() || !is_measure(name);
            (may_label && found.distinct().len() > 1 && lists.values().any(is_labelled)).then_some(found)
        };
        lists.iter().filter_map(as_labels).collect()
    }

    fn distinct(&self) -> IndexSet<&String> {
        self.labels.iter().collect()
    }

    fn are_words(&self) -> bool {
        self.labels.iter().any(|label| loose_number(label).is_none())
    }

    fn has(&self, label: &str) -> bool {
        self.labels.iter().any(|it| is_same(it, label))
    }

    /// Its name and its labels, for a message.
    pub fn shown(&self) -> String {
        format!("`{}` ({})", self.name, some(self.distinct()).to_lowercase())
    }

    /// The one item that a heading such as `rt_easy` or `easy` stands for, given what precedes the label.
    pub fn place_of(&self, heading: &str, prefix: &str) -> Option<usize> {
        let is_it = |&place: &usize| key(heading) == key(&format!("{prefix} {}", self.labels[place]));
        let mut places = (0..self.labels.len()).filter(is_it);
        places.next().filter(|_| places.next().is_none())
    }

    /// Refuses a table whose columns `size_1,size_2`, as a sweep writes them, hold other labels.
    pub fn check_columns(&self, frame: &Frame) -> Result<(), Diagnostic> {
        for (label, place) in self.labels.iter().zip(1..) {
            let Ok(index) = frame.column(&format!("{}_{place}", self.name)) else { continue };
            if let Some(other) = frame.columns[index].levels.iter().find(|it| !is_same(it, label)) {
                let complaint =
                    format!("has `{other}` under {}, where the model has `{label}`", frame.quoted(&[index]));
                let help = format!("run the model on the data's items, or if they are data add --column {}", self.name);
                return Err(frame.fault(&complaint, &help));
            }
        }
        Ok(())
    }

    /// Which of some columns bears these labels: the one of their name, or else the one that holds no others.
    /// `are_chosen` says that the user gave the columns as labels.
    pub fn column(
        &self,
        frame: &Frame,
        columns: &[usize],
        are_chosen: bool,
        rows: &[usize],
    ) -> Result<Option<usize>, Diagnostic> {
        if let Some(&named) = columns.iter().find(|&&it| key(&frame.columns[it].name) == key(&self.name)) {
            return Ok(Some(named));
        }
        let count = |index: usize| frame.columns[index].levels_in(rows).len();
        let is_factor = |index: usize| frame.columns[index].role == Role::Plain && count(index) > 1;
        let bears_them = |&index: &usize| {
            let column = &frame.columns[index];
            // Small numbers are also those of subjects, of blocks and of other factors.
            let is_alone = columns.iter().all(|&other| other == index || !is_factor(other));
            let is_no_accident = column.role == Role::Plain
                && (count(index) == self.distinct().len() || is_alone && count(index) >= rows.len().min(2));
            (are_chosen || self.are_words() || is_no_accident)
                && count(index) > 0
                && column.levels_in(rows).iter().all(|&level| self.has(&column.levels[level]))
        };
        let found = Vec::from_iter(columns.iter().copied().filter(bears_them));
        let differs = |&other: &usize| {
            rows.iter().any(|&row| !is_same(frame.columns[found[0]].label(row), frame.columns[other].label(row)))
        };
        if found.iter().any(differs) {
            let question = format!("{} could each be the model's {}", frame.quoted(&found), self.shown());
            let help = format!("choose one, as in --items {}", typed(&frame.columns[found[0]].name));
            return Err(frame.doubt(&question, &help));
        }
        Ok(found.first().copied())
    }
}

/// The item that has a row's labels, given the column that bears each list of them.
pub fn place(frame: &Frame, row: usize, borne: &[(&Labels, usize)]) -> Result<usize, Diagnostic> {
    let mut places = Vec::from_iter(0..borne[0].0.labels.len());
    for &(list, index) in borne {
        let (name, label) = (&frame.columns[index].name, frame.columns[index].label(row));
        places.retain(|&place| is_same(&list.labels[place], label));
        if places.is_empty() {
            let help = format!(
                "run the model on the data's items, or leave such rows out with --where {}; \
                 if the column holds data, name each column of data with --column",
                typed(&format!("{name}!={label}"))
            );
            let complaint = format!("labels no item of the model's {}", list.shown());
            return Err(frame.rows[row].cell_fault(index, &complaint).with_help(help));
        }
    }
    if let [place] = places[..] {
        return Ok(place);
    }
    let help = "add a column for each of the model's lists of labels, or if the rows are the items add --in-order";
    Err(frame.rows[row].cell_fault(borne[0].1, "labels more than one of the model's items").with_help(help))
}
