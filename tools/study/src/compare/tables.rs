//! A comparison's trials and tracks as CSV.

use std::io::{self, Write};

use mindfield_scenario::Outcome;

use super::comparison::Comparison;
use crate::format::inert;

/// Writes one row for each trial. A metric without a value leaves its cell empty.
pub fn write_trials(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let names = comparison.metric_names();
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["condition", "seed", "trial"].iter().chain(&names).map(|name| inert(name).into_owned()))?;
    for condition in comparison.conditions.iter().chain(&comparison.ablated) {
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
