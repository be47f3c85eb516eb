//! The columns that are named as keys, and so say under which settings each row was observed.

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;

use super::frame::Frame;
use super::names::{Role, typed};

/// Keys, each with its value.
pub type Setting = Vec<(String, String)>;

/// What pairing needs to know of a model or a scenario.
pub trait Model {
    /// The key that a column sets, given one of its values. An error says why a heading that looks like one is not.
    fn key(&self, heading: &str, value: &str) -> Result<Option<String>, Diagnostic>;

    /// Whether the fit searches for a key's value.
    fn is_fitted(&self, key: &str) -> bool;

    /// The names of the results under a setting.
    fn results(&self, setting: &Setting) -> Result<Vec<String>, Diagnostic>;

    /// The value of a result, if it was the same in every run that [`Self::results`] made.
    fn constant(&self, result: &str) -> Option<String>;
}

/// The columns that give the settings of their rows.
pub struct Keys {
    pub columns: IndexMap<usize, String>,
    /// Columns that are named like keys, with the reasons why they are none. They may be named as results.
    pub doubtful: Vec<(usize, Diagnostic)>,
}

impl Keys {
    pub fn find(frame: &Frame, model: &impl Model) -> Result<Self, Diagnostic> {
        let mut keys = Self { columns: IndexMap::new(), doubtful: Vec::new() };
        for (index, column) in frame.columns.iter().enumerate() {
            let first = (0..frame.rows.len()).find_map(|row| value(frame, row, index)).unwrap_or_default();
            match model.key(&column.name, &first) {
                Ok(Some(key)) if !model.is_fitted(&key) => _ = keys.columns.insert(index, key),
                Ok(Some(key)) if column.levels.len() > 1 => {
                    let question = format!("the rows are for several values of `{key}`, which is to be fitted");
                    let help = format!("choose one, as in --where {}", typed(&format!("{}={first}", column.name)));
                    return Err(frame.doubt(&question, &help));
                }
                Err(fault) if column.role == Role::Plain => keys.doubtful.push((index, fault)),
                _ => {}
            }
        }
        Ok(keys)
    }

    /// The rows under each setting.
    pub fn settings(&self, frame: &Frame) -> Result<IndexMap<Setting, Vec<usize>>, Diagnostic> {
        let mut settings: IndexMap<Setting, Vec<usize>> = IndexMap::new();
        for (index, row) in frame.rows.iter().enumerate() {
            let assign = |(&column, key): (&usize, &String)| {
                let filter = || typed(&format!("{}!=", frame.columns[column].name));
                let help = || format!("give every row its setting, or leave such rows out with --where {}", filter());
                let value = value(frame, index, column)
                    .ok_or_else(|| row.cell_fault(column, "sets no value").with_help(help()));
                // To Lisp, `false` would be a name, and so true.
                let is_lisp = key.starts_with('*') || key.contains(':');
                let value = match value?.as_str() {
                    "true" if is_lisp => "t".to_owned(),
                    "false" if is_lisp => "nil".to_owned(),
                    other => other.to_owned(),
                };
                Ok((key.clone(), value))
            };
            settings
                .entry(self.columns.iter().map(assign).collect::<Result<_, Diagnostic>>()?)
                .or_default()
                .push(index);
        }
        Ok(settings)
    }
}

/// A cell as the value of a key: a number in its plain spelling, and anything else as it is written.
fn value(frame: &Frame, row: usize, column: usize) -> Option<String> {
    let label = Some(frame.columns[column].label(row)).filter(|label| !label.is_empty())?;
    let is_plain = label.parse::<f64>().is_ok() || ["true", "false"].contains(&label);
    Some(if is_plain { label } else { frame.rows[row].text(column) }.to_owned())
}
