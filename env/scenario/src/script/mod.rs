//! What a scenario file adds to one engagement: metrics, orders and an end.

mod order;

use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::Diagnostic;

use self::order::{LONGEST, Order, Trigger};
use crate::file::{Item, Node};
use crate::measure::{Id, Measures, Reader, Reading};
use crate::minds::Library;
use crate::outcome::Metrics;
use crate::simulation::{Script, Simulation};

/// What the file says.
struct Settings {
    measures: Measures,
    metrics: IndexMap<String, Id>,
    orders: Vec<Order>,
    time_limit: f64,
    end_when: Vec<Id>,
    /// Seconds that the engagement goes on after an end condition first holds.
    linger: f64,
}

/// How far an engagement has got through it.
#[derive(Clone)]
struct Progress {
    settings: Arc<Settings>,
    readings: Vec<Reading>,
    given: Vec<bool>,
    decided_at: Option<f64>,
}

/// Has a simulation follow the metrics, orders and end in `root`, whose random values have been drawn.
pub(crate) fn attach(root: &Node, simulation: &mut Simulation, library: &Library) -> Result<(), Diagnostic> {
    let settings = Arc::new(Settings::read(root, simulation, library)?);
    simulation.track_interval = root.number_or("track_interval", 0.001..=LONGEST, simulation.track_interval)?;
    settings.orders.iter().for_each(|order| order.prepare(simulation));
    let (readings, given) = (settings.measures.readings(), vec![false; settings.orders.len()]);
    let mut progress = Progress { settings, readings, given, decided_at: None };
    progress.review(simulation);
    simulation.script = Some(Box::new(progress));
    Ok(())
}

impl Settings {
    fn read(root: &Node, simulation: &Simulation, library: &Library) -> Result<Self, Diagnostic> {
        let mut reader =
            Reader { simulation, library, measures: Measures::default(), named: IndexMap::new(), mentions: 0 };
        for (name, node) in root.entries("metrics")? {
            let id = reader.measure(node)?;
            reader.named.insert(name.clone(), id);
        }
        let unset = root.with(Item::Table(IndexMap::new()));
        let end = root.get("end").unwrap_or(&unset).only(&["time", "when", "linger"])?;
        let time_limit =
            end.number_or("time", 0.0..=LONGEST, if simulation.agents().is_empty() { 0.0 } else { 60.0 })?;
        let linger = end.number_or("linger", 0.0..=LONGEST, 0.0)?;
        let end_when = end.items("when").iter().map(|node| reader.live(node)).collect::<Result<_, _>>()?;
        let orders =
            root.entries("orders")?.map(|(_, node)| Order::read(node, &mut reader)).collect::<Result<_, _>>()?;
        if root.get("metrics").is_none() {
            let duration = reader.measure(&root.with(Item::Text("time".to_owned())))?;
            reader.named.insert("duration".to_owned(), duration);
        }
        reader.named.retain(|name, _| !name.starts_with('_'));
        Ok(Self { measures: reader.measures, metrics: reader.named, orders, time_limit, end_when, linger })
    }
}

impl Script for Progress {
    fn boxed(&self) -> Box<dyn Script> {
        Box::new(self.clone())
    }

    fn give_orders(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        for (order, given) in self.settings.orders.iter().zip(&mut self.given) {
            let is_due = match order.trigger {
                Trigger::At(time) => !simulation.ended && simulation.time() >= time - 1e-9,
                Trigger::When(id) => self.readings[id].holds(),
                Trigger::End => simulation.ended,
            };
            if is_due && !std::mem::replace(given, true) {
                let reward =
                    order.reward.and_then(|id| self.settings.measures.complete(simulation, &self.readings)[id].value);
                order.give(reward, simulation)?;
            }
        }
        Ok(())
    }

    fn review(&mut self, simulation: &mut Simulation) {
        let (settings, time) = (&*self.settings, simulation.time());
        settings.measures.advance(simulation, &mut self.readings);
        if self.decided_at.is_none() && settings.end_when.iter().any(|id| self.readings[*id].holds()) {
            self.decided_at = Some(time);
        }
        let is_late = time >= settings.time_limit - 1e-9;
        simulation.timed_out = is_late && self.decided_at.is_none();
        simulation.ended = is_late || self.decided_at.is_some_and(|since| time >= since + settings.linger - 1e-9);
    }

    fn restart(&mut self, simulation: &mut Simulation) {
        (self.readings, self.decided_at) = (self.settings.measures.readings(), None);
        self.review(simulation);
    }

    fn metrics(&self, simulation: &Simulation) -> Metrics {
        let readings = self.settings.measures.complete(simulation, &self.readings);
        self.settings.metrics.iter().map(|(name, id)| (name.clone(), readings[*id].value)).collect()
    }
}
