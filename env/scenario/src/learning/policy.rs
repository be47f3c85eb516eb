//! A scenario's `[policy]` section: agents that a trained network drives in place of their rules.
//!
//! Invariant: a network gets the observations, and gives the orders, that it would in an [`Episode`](super::Episode).

use std::sync::Arc;

use mindfield_grammar::Diagnostic;

use super::learner::Learner;
use super::network::Network;
use crate::file::Node;
use crate::minds::Library;
use crate::simulation::{Extension, Simulation};

#[derive(Clone)]
pub(crate) struct Policies {
    driven: Vec<(Learner, Arc<Network>)>,
    ticks: u64,
}

impl Extension for Policies {
    const SECTION: &'static str = "policy";

    fn start(section: &Node, simulation: &mut Simulation, library: &Library) -> Result<Self, Diagnostic> {
        let mut driven = Vec::<(Learner, _)>::new();
        for (who, entry) in section.table()? {
            let source = library.files().named_by(entry.only(&["file"])?.require("file")?)?;
            let network = library.cached(source.name(), || Network::read(&source))?;
            let agents = simulation.select_named(who);
            for agent in
                agents.map_err(|it| entry.key().fault(it.message.clone(), it.help.clone().unwrap_or_default()))?
            {
                if driven.iter().any(|(learner, _)| learner.agent == agent) {
                    let message = format!("`{}` already has a policy", simulation.agents()[agent].name());
                    return Err(entry.key().fault(message, "give each agent one"));
                }
                simulation.delegate(agent);
                driven.push((Learner::new(agent), Arc::clone(&network)));
            }
        }
        Ok(Self { driven, ticks: 0 })
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        self.driven.retain(|(learner, _)| simulation.is_delegated(learner.agent));
        simulation.open_tick()?;
        for (learner, network) in &mut self.driven {
            if self.ticks.is_multiple_of(network.ticks.into()) {
                let mut observation = vec![0.0; network.width];
                learner.observe(simulation, &network.words, &mut observation);
                learner.act(simulation, &network.words, network.choose(&observation))?;
            } else {
                learner.note(simulation);
            }
        }
        self.ticks += 1;
        Ok(())
    }
}
