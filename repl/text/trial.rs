//! One trial's result, as text and as JSON.

use mindfield_scenario::{Outcome, Scenario, Simulation};
use mindfield_study::format::number;
use mindfield_study::layout::columns;

const MAX_AGENTS_LISTED: usize = 24;

/// What a trial is called, with `trial` counted from 1.
pub fn trial_title(scenario: &Scenario, condition: &str, seed: u64, trial: usize) -> String {
    let (seed, trial) = scenario.logged_run().map_or((seed, trial), |(seed, trial)| (seed, trial + 1));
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
