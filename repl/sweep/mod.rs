//! The report of a sweep, and the runner with its cells as text, as fits and tidy tables take them.

mod page;

use mindfield_grammar::Source;
pub use mindfield_study::{CONDITION, RunSpec as Recipe};
use mindfield_study::{Cell, Runner};

pub use self::page::page;
pub(crate) use self::page::series;
use crate::output::Outcome;
use crate::workers::Brake;

/// The values of keys.
pub mod grid {
    pub use mindfield_study::Point;
    pub use mindfield_study::sweep::grid::*;
}

/// Results as text.
pub mod measures {
    use mindfield_runtime::{Session, Value};
    pub use mindfield_study::cell::{number, stem};

    /// A run's results by name, each as a CSV cell spells it.
    pub type Measures = indexmap::IndexMap<String, String>;

    /// The numbers in a column. One that holds only `t` and `nil` counts as ones and zeros.
    pub fn numbers<'a>(cells: impl Iterator<Item = &'a str> + Clone, yes_or_no: bool) -> Vec<f64> {
        if yes_or_no { cells.map(|cell| f64::from(cell == "t")).collect() } else { cells.filter_map(number).collect() }
    }

    /// Whether a column holds some `t` and otherwise only `nil`.
    pub fn is_yes_or_no<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
        let mut filled = cells.filter(|cell| !cell.is_empty()).peekable();
        filled.peek().is_some() && filled.all(|cell| cell == "t")
    }

    /// A value as a cell's text.
    pub fn cell(session: &Session, value: Value) -> String {
        mindfield_study::Cell::of(session, value).to_string()
    }
}

/// A line of CSV.
pub fn line(cells: &[String]) -> std::io::Result<Vec<u8>> {
    let typed = |text: &String| if text == "t" { Cell::Flag(true) } else { Cell::parse(text) };
    Ok(mindfield_study::format::line(&cells.iter().map(typed).collect::<Vec<_>>()).into_bytes())
}

/// A [`Runner`] whose results are text.
pub struct Subject(Runner, Brake);

impl Subject {
    /// Reads the model or the scenario.
    pub fn open(recipe: Recipe, sources: Vec<Source>, brake: Brake) -> Outcome<Self> {
        Ok(Self(Runner::open(recipe, sources, brake.0.clone())?, brake))
    }

    /// What it was opened with.
    pub fn recipe(&self) -> &Recipe {
        self.0.spec()
    }

    /// What stops its runs.
    pub fn brake(&self) -> &Brake {
        &self.1
    }

    /// Does the run of that number, counted from 0.
    pub fn run(&self, point: &[(String, String)], seed: u64, run: usize) -> Outcome<measures::Measures> {
        Ok(self.0.run(point, seed, run)?.into_iter().map(|(name, cell)| (name, cell.to_string())).collect())
    }
}

impl std::ops::Deref for Subject {
    type Target = Runner;

    fn deref(&self) -> &Runner {
        &self.0
    }
}
