//! Predicting an opponent's intent by running our own rule files in its place: the `[intent]` section.
//!
//! Invariant: a predictor is handed what its side perceives and knows of itself, never the simulation. Only the senses,
//! which gather that, the audits, which take the metrics, and the targets, which fall, read the true state.
//! `docs/world/prediction.md` gives the methods.

mod account;
mod audit;
mod buffer;
mod display;
mod forecasts;
mod knowledge;
mod outlook;
mod particles;
mod prediction;
mod predictor;
mod prior;
mod question;
mod rivals;
mod senses;
mod settings;
#[cfg(test)]
mod tests;
mod windows;

use std::sync::Arc;

use mindfield_embodied::Facts;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;

use self::audit::Audit;
use self::display::Replay;
use self::forecasts::Forecasts;
use self::prediction::Evidence;
use self::predictor::Predictor;
use self::senses::Senses;
use self::settings::{Method, Settings};
use crate::figure::{Figure, Layer};
use crate::file::Node;
use crate::frames::LayerFrames;
use crate::minds::Library;
use crate::simulation::{Extension, Simulation};

/// Each predictor's current hypotheses about each group that it has observed, with their confidence, as lines of
/// text. `None` if the scenario has no `[intent]` section.
pub fn hypotheses(simulation: &Simulation) -> Option<String> {
    let sides = &simulation.extension::<Intent>()?.sides;
    let describe = |Foresight { name, predictor, .. }: &Foresight| {
        let heading = if sides.len() > 1 { format!("as {name} see it\n") } else { String::new() };
        let account = account::describe(predictor, simulation).unwrap_or_default();
        heading + &display::describe(predictor, simulation.time()) + &account
    };
    Some(sides.iter().map(describe).collect())
}

/// The `[intent]` section.
#[derive(Clone)]
pub(crate) struct Intent {
    /// At least one.
    sides: Vec<Foresight>,
}

/// One side's predictor, with what feeds, measures and draws it.
#[derive(Clone)]
struct Foresight {
    name: String,
    senses: Option<Senses>,
    predictor: Predictor,
    audit: Audit,
    forecasts: Forecasts,
    replay: Replay,
    clouds: LayerFrames,
}

impl Extension for Intent {
    const SECTION: &'static str = "intent";

    fn install(session: &mut Session) -> mindfield_runtime::Result {
        session.install::<question::Question>()
    }

    fn start(section: &Node, simulation: &mut Simulation, library: &Library) -> Result<Self, Diagnostic> {
        let mut first = section.clone();
        let named = simulation.sides().iter().enumerate().filter(|(_, side)| !settings::is_key(&side.name));
        let mut sections: Vec<_> = named.filter_map(|(index, side)| Some((index, first.take(&side.name)?))).collect();
        if sections.is_empty() || !first.table()?.is_empty() {
            sections.insert(0, (simulation.select_side(settings::checked(&first)?.require("side")?)?, first));
        }
        let mut sides: Vec<Foresight> = Vec::new();
        for (side, section) in sections {
            let name = simulation.sides()[side].name.clone();
            if let Some(other) = section.get("side").filter(|node| node.text() != Ok(&name)) {
                return Err(other.fault(format!("this table is for `{name}`"), "remove this key"));
            }
            if sides.iter().any(|earlier| earlier.name == name) {
                return Err(section
                    .key()
                    .fault(format!("`{name}` has a predictor already"), "keep one of its two tables"));
            }
            let settings = Arc::new(Settings::read(&section, side, simulation, library)?);
            buffer::connect(&settings, simulation);
            sides.push(Foresight {
                name,
                senses: (settings.method == Method::Particles).then(|| Senses::new(&settings)),
                audit: Audit::new(&settings),
                forecasts: Forecasts::default(),
                replay: Replay::default(),
                clouds: LayerFrames::every(settings.prior.step),
                predictor: Predictor::new(settings),
            });
        }
        Ok(Self { sides })
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        for side in &mut self.sides {
            if simulation.time() == 0.0 && side.senses.is_some() {
                side.predict(simulation)?;
            }
            buffer::serve(&side.predictor, simulation)?;
        }
        Ok(())
    }

    fn after_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        for side in &mut self.sides {
            side.lose_targets(simulation);
            side.predict(simulation)?;
        }
        Ok(())
    }

    fn metric_names(&self) -> Vec<String> {
        let prefixes = [String::new()].into_iter().chain(self.sides.iter().map(|side| format!("{}.", side.name)));
        let names = || audit::METRICS.iter().chain(forecasts::METRICS);
        prefixes.flat_map(|prefix| names().map(move |name| format!("{prefix}{name}"))).collect()
    }

    fn metric(&self, name: &str, _: &Simulation) -> Option<f64> {
        let (side, name) = match name.rsplit_once('.') {
            Some((side, name)) => (self.sides.iter().find(|own| own.name == side)?, name),
            None => (&self.sides[0], name),
        };
        side.audit.metric(name, &side.predictor).or_else(|| side.forecasts.metric(name, &side.predictor))
    }

    fn layers(&self, _: &Simulation) -> Vec<Layer> {
        let of_side = |side: &Foresight| {
            let mut layers = side.replay.layers();
            layers.iter_mut().for_each(|layer| layer.name += &self.suffix(side));
            layers.extend(side.clouds.layer(&format!("particles of {}", side.name)));
            layers
        };
        self.sides.iter().flat_map(of_side).collect()
    }

    fn figures(&self, _: &Simulation) -> Vec<Figure> {
        self.sides.iter().flat_map(|side| side.audit.figures(&side.predictor.settings, &self.suffix(side))).collect()
    }
}

impl Intent {
    /// What tells one side's layers and figures from another's.
    fn suffix(&self, side: &Foresight) -> String {
        if self.sides.len() > 1 { format!(" ({})", side.name) } else { String::new() }
    }
}

impl Foresight {
    /// Hands the predictor what the side has just perceived, and follows what comes of it.
    fn predict(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let (settings, time) = (Arc::clone(&self.predictor.settings), simulation.time());
        let Some(observations) = simulation.observations(settings.side) else { return Ok(()) };
        let bodies = simulation.world().bodies();
        let own = |agent: usize| (bodies[agent].position(), bodies[agent].heading, bodies[agent].alive());
        let is_gone = !settings.own.is_empty() && settings.own.iter().all(|own| !simulation.is_up(own.agent));
        if is_gone && self.senses.is_some() && !observations.watch().everywhere && settings.coarse.is_none() {
            // Nobody is left to perceive or to predict.
            self.forecasts.settle(&settings, simulation);
            self.clouds.take(simulation, Vec::new);
            return Ok(());
        }
        let briefing = self.senses.as_mut().and_then(|senses| senses.gather(&settings, simulation));
        let news = self.predictor.update(&Evidence { time, observations, own: &own }, briefing)?;
        for (line, code) in news.iter().flat_map(|prediction| &prediction.warnings) {
            simulation.warn(line.clone(), code);
        }
        self.audit.follow(&self.predictor, &news, simulation);
        self.forecasts.follow(&self.predictor, simulation);
        if simulation.is_recording() {
            self.replay.add(&self.predictor, &news, time);
            self.clouds.take(simulation, || account::clouds(&self.predictor, time));
        }
        Ok(())
    }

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
