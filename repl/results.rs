//! The results of scenarios as text and as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use mindfield_scenario::{Comparison, Estimate, Outcome, Scenario, Simulation};

pub use crate::output::layout::columns;
use crate::output::layout::count;
use crate::output::{self, OutputFile};

const MOST_WARNINGS: usize = 20;
const MOST_AGENTS_LISTED: usize = 24;
/// With more conditions than this, they become the table's rows.
const MOST_COLUMNS: usize = 4;

/// Reports what loading the scenario's rule files, and then running them, warned of.
pub fn warn<'a>(scenario: &Scenario, while_running: impl IntoIterator<Item = &'a str>) {
    scenario.library().warnings().iter().for_each(output::report);
    let warnings: Vec<_> = while_running.into_iter().collect();
    warnings.iter().take(MOST_WARNINGS).for_each(|warning| output::note(&format!("warning: {warning}")));
    if warnings.len() > MOST_WARNINGS {
        output::note(&format!("and {} more warnings", warnings.len() - MOST_WARNINGS));
    }
}

/// Checks that no output would replace another, or a file that the scenario has read so far.
pub(crate) fn spare_inputs(scenario: &Scenario, outputs: &[&Option<OutputFile>]) -> output::Outcome {
    output::keep_apart(outputs, scenario.library().files().sources().iter().map(|source| source.name()))
}

/// A number to about three significant digits, or a dash for none.
pub fn number(value: Option<f64>) -> String {
    match value {
        None => "-".to_owned(),
        Some(value) if value != 0.0 && !(1e-4..1e15).contains(&value.abs()) => format!("{value:.2e}"),
        Some(value) => format!("{value:.*}", decimals(value)),
    }
}

fn decimals(size: f64) -> usize {
    match size.abs() {
        0.0 => 2,
        0.01..1.0 => 3,
        size => (2.0 - size.log10().floor()).clamp(1.0, 6.0) as usize,
    }
}

/// A mean with its interval.
pub fn interval(estimate: &Estimate) -> String {
    match (estimate.mean, estimate.low, estimate.high) {
        (Some(mean), Some(low), Some(high)) => {
            let places = decimals(low.abs().max(high.abs())).max(2);
            // An interval much narrower than its mean needs more places to show.
            let needed = if high > low { -(high - low).log10().floor() } else { 0.0 };
            let places = places.max(needed.clamp(0.0, 6.0) as usize);
            let spell = |value: f64| match value.abs() {
                size if size > 0.0 && size < 10f64.powi(-(places as i32)) || size >= 1e15 => number(Some(value)),
                _ if low.abs().max(high.abs()) < 1e-4 => number(Some(value)),
                _ => format!("{value:.places$}"),
            };
            format!("{} [{}, {}]", spell(mean), spell(low), spell(high))
        }
        (mean, ..) => number(mean),
    }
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
    if (1..=MOST_AGENTS_LISTED).contains(&simulation.agents().len()) {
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
        if headings.len() > MOST_COLUMNS.max(names.len()) {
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

/// Text for a CSV cell that no spreadsheet will take for a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

/// Writes one row for each trial. A metric without a value leaves its cell empty.
pub fn write_trials(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let names = comparison.metric_names();
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["condition", "seed", "trial"].iter().chain(&names).map(|name| inert(name).into_owned()))?;
    for condition in &comparison.conditions {
        for (outcome, trial) in condition.outcomes.iter().zip(1..) {
            let values: Vec<_> = names.iter().map(|name| outcome.metrics.get(*name).copied().flatten()).collect();
            table.serialize((inert(&condition.name), comparison.seed, trial, values))?;
        }
    }
    table.flush()
}

/// Writes movement as `track,class,t,x,y`. Each outcome comes with the start of its tracks' names.
pub fn write_tracks<'a>(
    out: &mut dyn Write,
    outcomes: impl IntoIterator<Item = (String, &'a Outcome)>,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["track", "class", "t", "x", "y"])?;
    for (prefix, outcome) in outcomes {
        for track in &outcome.tracks {
            let name = format!("{prefix}{}", track.name);
            for sample in &track.samples {
                table.serialize((
                    inert(&name),
                    inert(&track.class),
                    sample.map(|value| (value * 1e3).round() / 1e3),
                ))?;
            }
        }
    }
    table.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_number_but_zero_prints_as_zero() {
        let printed = [0.0, 0.000_001_2, -0.000_123, 0.5, 12.34].map(|value| number(Some(value)));
        assert_eq!(printed, ["0.00", "1.20e-6", "-0.000123", "0.500", "12.3"]);
        let spelt = |[mean, low, high]: [f64; 3]| {
            interval(&Estimate { mean: Some(mean), low: Some(low), high: Some(high), n: 9 })
        };
        assert_eq!(spelt([1.2e-6, 1e-6, 1.4e-6]), "1.20e-6 [1.00e-6, 1.40e-6]");
        assert_eq!(spelt([1.2e-6, 0.0, 0.161]), "1.20e-6 [0.000, 0.161]");
        assert_eq!(spelt([60.0002, 60.0001, 60.0003]), "60.0002 [60.0001, 60.0003]");
    }
}
