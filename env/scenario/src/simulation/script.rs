//! What a scenario file adds to a simulation: metrics, orders, an end, and further engagements.

use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source};

use super::Simulation;
use crate::measure::{Gauge, Id, Measures, Reader};
use crate::{Atom, Facts, Library, Metrics, Node, Outcome, Seed, setup};

/// The longest engagement, in seconds: about four months.
const LONGEST: f64 = 1e7;

#[derive(Clone, Debug)]
enum Trigger {
    At(f64),
    When(Id),
    End,
}

#[derive(Clone, Debug)]
struct Order {
    trigger: Trigger,
    to: Vec<usize>,
    goal: Option<Facts>,
    memories: Vec<Facts>,
    message: Option<Facts>,
    parameters: Facts,
    reward: Option<Id>,
    eval: Option<Source>,
}

/// One engagement's script. A simulation that is built from code has an empty one, which never ends.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    measures: Measures,
    metrics: IndexMap<String, Id>,
    orders: Vec<Order>,
    time_limit: f64,
    end_when: Vec<Id>,
    /// Seconds that the engagement goes on after an end condition first holds.
    linger: f64,
    pub track_interval: f64,
    pub fixed_map: bool,
}

impl Default for Script {
    fn default() -> Self {
        let (measures, metrics, orders, end_when) = Default::default();
        Self {
            measures,
            metrics,
            orders,
            time_limit: f64::INFINITY,
            end_when,
            linger: 0.0,
            track_interval: 0.5,
            fixed_map: true,
        }
    }
}

/// How far a simulation has got through its script.
#[derive(Clone, Debug, Default)]
pub(super) struct Progress {
    gauges: Vec<Gauge>,
    given: Vec<bool>,
    decided_at: Option<f64>,
    pub timed_out: bool,
    pub over: bool,
}

/// A trial of several engagements.
#[derive(Clone)]
pub(crate) struct Series {
    pub settings: Arc<Node>,
    pub library: Arc<Library>,
    pub seed: Seed,
    pub trial: usize,
    pub count: usize,
    pub finished: Vec<Arc<Outcome>>,
}

impl Script {
    pub fn read(root: &Node, simulation: &Simulation, library: &Library, fixed_map: bool) -> Result<Self, Diagnostic> {
        let mut reader =
            Reader { simulation, library, measures: Measures::default(), named: IndexMap::new(), mentions: 0 };
        for (name, node) in root.entries("metrics")? {
            let id = reader.measure(node)?;
            reader.named.insert(name.clone(), id);
        }
        let mut script =
            Self { fixed_map, time_limit: if simulation.agents.is_empty() { 0.0 } else { 60.0 }, ..Self::default() };
        script.track_interval = root.number_or("track_interval", 0.001..=LONGEST, script.track_interval)?;
        if let Some(end) = root.get("end") {
            script.time_limit =
                end.only(&["time", "when", "linger"])?.number_or("time", 0.0..=LONGEST, script.time_limit)?;
            script.linger = end.number_or("linger", 0.0..=LONGEST, 0.0)?;
            script.end_when = end.items("when").iter().map(|node| reader.live(node)).collect::<Result<_, _>>()?;
        }
        script.orders =
            root.entries("orders")?.map(|(_, node)| Order::read(node, &mut reader)).collect::<Result<_, _>>()?;
        if root.get("metrics").is_none() {
            let duration = reader.measure(&root.with(crate::Item::Text("time".to_owned())))?;
            reader.named.insert("duration".to_owned(), duration);
        }
        reader.named.retain(|name, _| !name.starts_with('_'));
        Ok(Self { measures: reader.measures, metrics: reader.named, ..script })
    }
}

impl Order {
    fn read(node: &Node, reader: &mut Reader) -> Result<Self, Diagnostic> {
        node.only(&["to", "at", "when", "goal", "memories", "message", "parameters", "reward", "eval"])?;
        let simulation = reader.simulation;
        let to = simulation.select(node.require("to")?)?;
        reader.mention(to.len(), node)?;
        let trigger = match (node.get("at"), node.get("when")) {
            (Some(at), None) if at.text() == Ok("end") => Trigger::End,
            (Some(at), None) if at.number().is_err() => return Err(at.expected("a number of seconds, or \"end\"")),
            (Some(_), None) => Trigger::At(node.number_or("at", 0.0..=LONGEST, 0.0)?),
            (None, Some(when)) => Trigger::When(reader.live(when)?),
            _ => {
                return Err(node.key().fault(
                    "an order needs either `at` or `when`",
                    "give `at = SECONDS`, `at = \"end\"` or `when = MEASURE`",
                ));
            }
        };
        let minds = || to.iter().map(|agent| simulation.agents[*agent].template());
        let chunk = |node: &Node| {
            minds().try_for_each(|mind| mind.check_chunk(node).map(drop)).and_then(|()| Facts::read(node))
        };
        let mut parameters = Facts::default();
        for (name, node) in node.entries("parameters")? {
            let (name, value) = (name.trim_start_matches(':'), Atom::read(node)?);
            minds().take(1).try_for_each(|mind| mind.check_parameter(name, &value, node))?;
            parameters = parameters.with(name, value);
        }
        Ok(Self {
            trigger,
            goal: node.optional("goal", chunk)?,
            memories: node.items("memories").iter().map(chunk).collect::<Result<_, _>>()?,
            message: node.optional("message", Facts::read)?,
            parameters,
            reward: node.optional("reward", |reward| reader.measure(reward))?,
            eval: node.optional("eval", |forms| {
                // Its name says where a relative path in it starts from.
                Ok(Source::new(&format!("{} (an order's `eval`)", forms.source().name()), forms.text()?))
            })?,
            to,
        })
    }

    fn give(&self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let reward = self.reward.and_then(|id| simulation.gauges()[id].value);
        for &index in &self.to {
            let agent = &mut simulation.agents[index];
            agent.set_parameters(&self.parameters)?;
            self.memories.iter().try_for_each(|memory| agent.remember(memory))?;
            self.goal.as_ref().inspect(|goal| agent.give_goal(goal));
            self.message.as_ref().inspect(|message| agent.tell(message));
            reward.map(|reward| agent.reward(reward as f32)).transpose()?;
            if let Some(source) = &self.eval {
                agent.session_mut().load_source(source)?;
                agent.check()?;
            }
        }
        Ok(())
    }
}

impl Simulation {
    pub(crate) fn follow(&mut self, script: Script) {
        self.progress = Progress {
            gauges: script.measures.gauges(),
            given: vec![false; script.orders.len()],
            ..Progress::default()
        };
        // An agent that will be told of someone must have been looking before then.
        for order in &script.orders {
            for &index in &order.to {
                order.goal.iter().chain(&order.memories).for_each(|facts| self.agents[index].expect(facts));
                order.eval.as_ref().inspect(|_| self.agents[index].open_senses());
            }
        }
        self.script = Arc::new(script);
        self.take_stock();
    }

    pub(crate) fn continue_with(&mut self, series: Series) {
        self.series = Some(Box::new(series));
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.script.measures.complete(self, &self.progress.gauges)
    }

    /// The scenario's metrics as they stand now, in this engagement.
    pub fn metrics(&self) -> Metrics {
        let gauges = self.gauges();
        self.script.metrics.iter().map(|(name, id)| (name.clone(), gauges[*id].value)).collect()
    }

    /// Takes the measures that are needed at every tick, and decides whether the engagement is over.
    pub(super) fn take_stock(&mut self) {
        let mut gauges = std::mem::take(&mut self.progress.gauges);
        self.script.measures.advance(self, &mut gauges);
        let (time, progress) = (self.time(), &mut self.progress);
        if progress.decided_at.is_none() && self.script.end_when.iter().any(|id| gauges[*id].holds()) {
            progress.decided_at = Some(time);
        }
        let is_late = time >= self.script.time_limit - 1e-9;
        progress.timed_out = is_late && progress.decided_at.is_none();
        progress.over = is_late || progress.decided_at.is_some_and(|since| time >= since + self.script.linger - 1e-9);
        progress.gauges = gauges;
    }

    /// Gives the orders whose time has come.
    pub(super) fn give_orders(&mut self) -> Result<(), Diagnostic> {
        for index in 0..self.script.orders.len() {
            let is_due = match self.script.orders[index].trigger {
                Trigger::At(time) => !self.progress.over && self.time() >= time - 1e-9,
                Trigger::When(id) => self.progress.gauges[id].holds(),
                Trigger::End => self.progress.over,
            };
            if is_due && !std::mem::replace(&mut self.progress.given[index], true) {
                Arc::clone(&self.script).orders[index].give(self)?;
            }
        }
        Ok(())
    }

    /// Becomes the trial's next engagement.
    pub(super) fn next_engagement(&mut self) -> Result<(), Diagnostic> {
        let outcome = Arc::new(self.engagement_outcome());
        let Some(mut series) = self.series.take() else { return Ok(()) };
        series.finished.push(outcome);
        let seed = series.seed.of("engagement").nth(series.finished.len() as u64);
        let next = setup::engagement(&series.settings, &series.library, seed, series.trial)?;
        let mut last = std::mem::replace(self, next);
        for veteran in last.agents.drain(..) {
            if let Some(index) = self.agent_called(veteran.name()) {
                if veteran.keeps_text {
                    self.trace(veteran.name())?;
                }
                self.agents[index].inherit(veteran, &self.stage.moderators)?;
            }
        }
        (self.series, self.warnings) = (Some(series), last.warnings);
        last.tracks.inspect(|_| self.keep_tracks());
        last.recorder.inspect(|recorder| self.record_minds(&recorder.asked_for));
        Ok(())
    }
}
