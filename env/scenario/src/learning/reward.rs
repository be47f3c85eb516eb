//! An agent's score: a weighted sum of named metrics. Its reward in a step is the change in that.

use mindfield_grammar::{Diagnostic, did_you_mean};

use crate::outcome::Metrics;
use crate::simulation::Simulation;

/// The metrics that every scenario has, as one agent sees them. A scenario's own of the same name comes first.
const OWN_LOSSES: &str = "own_losses";
const ENEMY_LOSSES: &str = "enemy_losses";

#[derive(Clone, Debug, Default)]
pub(super) struct Score {
    metrics: Vec<(String, f64)>,
    own_losses: f64,
    enemy_losses: f64,
}

impl Score {
    /// Without `weights`, an enemy who falls counts 1 and one of its own side -1.
    pub fn new(weights: Option<&[(String, f64)]>, known: &Metrics) -> Result<Self, Diagnostic> {
        let Some(weights) = weights else {
            return Ok(Self { metrics: Vec::new(), own_losses: -1.0, enemy_losses: 1.0 });
        };
        let mut score = Self::default();
        for (name, weight) in weights {
            let fault = |message: String, help: String| Diagnostic::error("learning::reward", message).with_help(help);
            match name.as_str() {
                _ if !weight.is_finite() => {
                    return Err(fault(format!("`{name}` cannot weigh {weight}"), "give a finite number".to_owned()));
                }
                _ if known.contains_key(name) => score.metrics.push((name.clone(), *weight)),
                OWN_LOSSES => score.own_losses += weight,
                ENEMY_LOSSES => score.enemy_losses += weight,
                _ => {
                    let names: Vec<_> = known.keys().map(String::as_str).chain([OWN_LOSSES, ENEMY_LOSSES]).collect();
                    let help = did_you_mean(name, &names, &format!("choose from: {}", names.join(", ")));
                    return Err(fault(format!("there is no metric `{name}` to reward"), help));
                }
            }
        }
        Ok(score)
    }

    /// The part that is the same for every agent. A metric without a value counts as 0.
    pub fn shared(&self, simulation: &Simulation) -> f64 {
        if self.metrics.is_empty() {
            return 0.0;
        }
        let now = simulation.metrics();
        self.metrics.iter().map(|(name, weight)| weight * now.get(name).copied().flatten().unwrap_or(0.0)).sum()
    }

    /// The part that depends on an agent's side.
    pub fn own(&self, simulation: &Simulation, agent: usize) -> f64 {
        let side = |agent: usize| simulation.agents()[agent].side();
        let weight = |victim: usize| match () {
            () if side(victim) == side(agent) => self.own_losses,
            () if simulation.are_enemies(agent, victim) => self.enemy_losses,
            () => 0.0,
        };
        simulation.hits().iter().filter(|hit| hit.fatal).map(|hit| weight(hit.victim)).sum()
    }
}
