//! The results of trials, comparisons and sweeps as text.

use mindfield_scenario::{Outcome, Scenario, Simulation};
use mindfield_study::Comparison;
pub use mindfield_study::format::{inert, interval, number};
use mindfield_study::sweep::Summary;
pub use mindfield_study::write_tracks;

pub use crate::output::layout::columns;
use crate::output::layout::count;
use crate::output::{self, OutputFile};

const MAX_WARNINGS: usize = 20;
const MAX_AGENTS_LISTED: usize = 24;
/// With more conditions than this, they become the table's rows.
const MAX_COLUMNS: usize = 4;
const MAX_SWEEP_LINES: usize = 60;
const MAX_SWEEP_COLUMNS: usize = 6;

/// Reports what loading the scenario's rule files, and then running them, warned of.
pub fn warn<'a>(scenario: &Scenario, while_running: impl IntoIterator<Item = &'a str>) {
    scenario.library().warnings().iter().for_each(output::report);
    let warnings: Vec<_> = while_running.into_iter().collect();
    warnings.iter().take(MAX_WARNINGS).for_each(|warning| output::note(&format!("warning: {warning}")));
    if warnings.len() > MAX_WARNINGS {
        output::note(&format!("and {} more warnings", warnings.len() - MAX_WARNINGS));
    }
}

/// Checks that no output would replace another, or a file that the scenario has read so far.
pub(crate) fn spare_inputs(scenario: &Scenario, outputs: &[&Option<OutputFile>]) -> output::Outcome {
    output::keep_apart(outputs, scenario.library().files().sources().iter().map(|source| source.name()))
}

/// What a trial is called, with `trial` counted from 1.
pub fn trial_title(scenario: &Scenario, condition: &str, seed: u64, trial: usize) -> String {
    format!("{}, condition {condition}, seed {seed}, trial {trial}", scenario.name())
}

/// Every agent's name, side, place and state.
pub fn final_states(simulation: &Simulation) -> Vec<serde_json::Value> {
    let states = simulation.agents().iter().enumerate().map(|(index, agent)| {
        let [x, y] = simulation.position(index).to_array().map(|metres| (f64::from(metres) * 100.0).round() / 100.0);
        let side = &simulation.sides()[agent.side()].name;
        let up = simulation.is_up(index);
        serde_json::json!({ "name": agent.name(), "side": side, "x": x, "y": y, "up": up, "firings": agent.firings() })
    });
    states.collect()
}

/// One trial: where everyone ended, and the metrics.
pub fn trial_text(simulation: &Simulation, outcome: &Outcome) -> String {
    let mut text = String::new();
    if (1..=MAX_AGENTS_LISTED).contains(&simulation.agents().len()) {
        let mut rows = vec![["agent", "side", "ended at", "firings", "state"].map(str::to_owned).to_vec()];
        for (index, agent) in simulation.agents().iter().enumerate() {
            let at = simulation.position(index);
            let fall =
                outcome.losses.iter().rfind(|loss| loss.agent == agent.name()).filter(|_| !simulation.is_up(index));
            rows.push(vec![
                agent.name().to_owned(),
                simulation.sides()[agent.side()].name.clone(),
                format!("{:.1}, {:.1}", at.x, at.y),
                agent.firings().to_string(),
                fall.map_or_else(|| "up".to_owned(), |loss| format!("down at {:.1} s", loss.time)),
            ]);
        }
        text = columns(&rows) + "\n";
    }
    let exact = |value: Option<f64>| {
        value.filter(|value| value.fract() == 0.0).map_or_else(|| number(value), |whole| whole.to_string())
    };
    text + &columns(&outcome.metrics.iter().map(|(name, value)| vec![name.clone(), exact(*value)]).collect::<Vec<_>>())
}

/// A comparison: means with their intervals, then paired differences.
pub fn comparison_text(comparison: &Comparison) -> String {
    let names = comparison.metric_names();
    let trials = comparison.conditions.first().map_or(0, |condition| condition.trials);
    let table = |headings: Vec<String>, cell: &dyn Fn(usize, &str) -> Option<String>| {
        let mut rows = vec![std::iter::once(String::new()).chain(headings.iter().cloned()).collect::<Vec<_>>()];
        for name in &names {
            let cells = (0..headings.len()).map(|index| cell(index, name).unwrap_or_else(|| "-".to_owned()));
            rows.push(std::iter::once((*name).to_owned()).chain(cells).collect());
        }
        if headings.len() > MAX_COLUMNS.max(names.len()) {
            rows = (0..=headings.len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect();
        }
        columns(&rows)
    };
    let (scenario, seed) = (&comparison.scenario, comparison.seed);
    let mut text =
        format!("{scenario}: {} of each condition, seed {seed}; means with 95% intervals\n\n", count(trials, "trial"));
    text += &table(comparison.conditions.iter().map(|condition| condition.name.clone()).collect(), &|index, name| {
        let estimate = comparison.conditions[index].metrics.get(name)?;
        Some(
            interval(estimate)
                + &if (1..trials).contains(&estimate.n) { format!(" n={}", estimate.n) } else { String::new() },
        )
    });
    if !comparison.differences.is_empty() {
        text += "\npaired differences; * marks an interval that leaves out zero\n\n";
        let headings = comparison.differences.iter().map(|pair| format!("{} - {}", pair.condition, pair.baseline));
        text += &table(headings.collect(), &|index, name| {
            let estimate = comparison.differences[index].metrics.get(name)?;
            Some(interval(estimate) + if estimate.excludes_zero() { " *" } else { "" })
        });
    }
    text
}

/// A sweep: its table of means, and the commonest causes of failure.
pub fn sweep_text(summary: &Summary) -> String {
    let (table, cut) = summary.table(MAX_SWEEP_LINES, MAX_SWEEP_COLUMNS, |estimate| number(estimate.mean));
    let (name, runs, seed) = (&summary.name, count(summary.runs, "run"), summary.seed);
    match summary.failed() {
        0 => format!("{name}: {runs}, seed {seed}; means{cut}\n\n{}", columns(&table)),
        failed => format!(
            "{name}: {runs}, of which {failed} failed, seed {seed}; means of the other {}{cut}\n\n{}\n{} failed\n{}",
            summary.runs - failed,
            columns(&table),
            count(failed, "run"),
            columns(&summary.causes()),
        ),
    }
}
