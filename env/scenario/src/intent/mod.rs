//! Predicting an opponent's intent by running our own rule files in its place: the `[intent]` section.
//!
//! Invariant: the predictor is handed its side's observations and what the side knows of itself, never the
//! simulation. Only the audit, which takes the metrics, and the targets, which fall, read the true state.
//! `docs/world/prediction.md` gives the method.

mod audit;
mod buffer;
mod display;
mod group;
mod prediction;
mod predictor;
mod rollout;
mod round;
mod search;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use mindfield_embodied::Facts;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;

use self::audit::Audit;
use self::display::Replay;
use self::prediction::Evidence;
use self::predictor::Predictor;
use self::settings::Settings;
use crate::figure::{Figure, Layer};
use crate::file::Node;
use crate::minds::Library;
use crate::simulation::{Extension, Simulation};

/// The predictor's current hypotheses about each group that it has observed, with their confidence, as lines of
/// text. `None` if the scenario has no `[intent]` section.
pub fn hypotheses(simulation: &Simulation) -> Option<String> {
    simulation.extension::<Intent>().map(|intent| display::describe(&intent.predictor, simulation.time()))
}

/// One side's predictor, with what measures and draws it.
#[derive(Clone)]
pub(crate) struct Intent {
    predictor: Predictor,
    audit: Audit,
    replay: Replay,
}

impl Extension for Intent {
    const SECTION: &'static str = "intent";
    const METRICS: &'static [&'static str] = audit::METRICS;

    fn install(session: &mut Session) -> mindfield_runtime::Result {
        session.install::<buffer::Question>()
    }

    fn start(section: &Node, simulation: &mut Simulation, library: &Library) -> Result<Self, Diagnostic> {
        let settings = Arc::new(Settings::read(section, simulation, library)?);
        buffer::connect(&settings, simulation);
        Ok(Self { audit: Audit::new(&settings), predictor: Predictor::new(settings), replay: Replay::default() })
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        buffer::serve(&self.predictor, simulation);
        Ok(())
    }

    fn after_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        self.lose_targets(simulation);
        let settings = Arc::clone(&self.predictor.settings);
        let Some(observations) = simulation.observations(settings.side) else { return Ok(()) };
        let bodies = simulation.world().bodies();
        let own = |agent: usize| (bodies[agent].position(), bodies[agent].heading, bodies[agent].alive());
        let news = self.predictor.update(&Evidence { time: simulation.time(), observations, own: &own })?;
        for (line, code) in news.iter().flat_map(|prediction| &prediction.warnings) {
            simulation.warn(line.clone(), code);
        }
        self.audit.follow(&self.predictor, &news, simulation);
        if simulation.is_recording() {
            self.replay.add(&self.predictor, &news, simulation.time());
        }
        Ok(())
    }

    fn metric(&self, name: &str, _: &Simulation) -> Option<f64> {
        self.audit.metric(name, &self.predictor)
    }

    fn layers(&self, _: &Simulation) -> Vec<Layer> {
        self.replay.layers()
    }

    fn figures(&self, _: &Simulation) -> Vec<Figure> {
        self.audit.figures(&self.predictor.settings)
    }
}

impl Intent {
    /// Lets each target fall that an opponent has come within reach of, and tells the opponents.
    fn lose_targets(&mut self, simulation: &mut Simulation) {
        let settings = Arc::clone(&self.predictor.settings);
        let Some(reach) = settings.reach else { return };
        for (index, target) in settings.targets.iter().enumerate() {
            if !self.predictor.standing[index] {
                continue;
            }
            let is_there = |unit: &usize| {
                let agent = settings.contacts[*unit].agent;
                simulation.position(agent).distance(target.position) <= reach && simulation.is_up(agent)
            };
            let Some(unit) = (0..settings.contacts.len()).find(is_there) else { continue };
            self.audit.arrive(&self.predictor, unit, index, simulation);
            self.predictor.standing[index] = false;
            let message = Facts::default().with("message", "fallen").with("place", target.name.as_str());
            settings.contacts.iter().for_each(|contact| simulation.agents_mut()[contact.agent].tell(&message));
        }
    }
}
