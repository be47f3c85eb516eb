//! A scenario's `[style]` section: learned ways of moving, agents who imitate them, and judges of how they moved.
//!
//! The algorithms are in `mindfield_anticipation::style`, and `docs/world/style.md` is the reference.

mod buffer;
mod judge;
#[cfg(test)]
mod tests;
mod training;
mod trip;

use std::sync::Arc;

use mindfield_anticipation::style::{Imitator, Method, Styles};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;

use self::buffer::StyleModule;
use self::judge::Judge;
use self::training::TrainingSet;
use self::trip::Mover;
use crate::figure::{Figure, Layer, LayerFrame, Series, Shape};
use crate::file::Node;
use crate::minds::Library;
use crate::simulation::{Extension, Simulation};

const KEYS: [&str; 10] =
    ["from", "trials", "seed", "method", "alpha", "judge", "unseen_routes", "second_opinion", "allowance", "trade_off"];
/// The metrics that the trade-off over alpha plots, each with its curve's label.
const TRADED: [(&str, &str); 3] = [("recognised", "in style"), ("on_time", "on time"), ("both", "both")];

/// The styles of one engagement, and who moves in them.
#[derive(Clone)]
pub(crate) struct Styling {
    styles: Arc<Styles>,
    /// The weight of style in a request that gives none.
    alpha: f64,
    /// Whether that weight holds whatever a request says, as it does in a repeat of the trial.
    overrules: bool,
    /// For each agent, its imitation since its first request.
    movers: Vec<Option<Box<Mover>>>,
    judge: Option<Judge>,
    /// The weights at which the report repeats the trial, and the state that each repeat starts from.
    trade_off: Vec<f64>,
    start_state: Option<Arc<Simulation>>,
}

impl Extension for Styling {
    const SECTION: &'static str = "style";
    const METRICS: &'static [&'static str] = &judge::METRICS;

    fn install(session: &mut Session) -> mindfield_runtime::Result {
        session.install::<StyleModule>()
    }

    fn start(section: &Node, simulation: &mut Simulation, library: &Library) -> Result<Self, Diagnostic> {
        let method = section.only(&KEYS)?.optional("method", Node::parse::<Method>)?;
        let judged = section.optional("judge", |who| simulation.select(who))?;
        let needs_judge = ["unseen_routes", "second_opinion", "allowance", "trade_off"].map(|key| section.get(key));
        if let Some(node) = needs_judge.into_iter().flatten().next().filter(|_| judged.is_none()) {
            return Err(node.key().fault("this has no use while nobody is judged", "add `judge = \"GROUP\"`"));
        }
        let weight = |node: &Node| {
            let alpha = node.number().ok().filter(|alpha| (0.0..=1.0).contains(alpha));
            alpha.ok_or_else(|| node.expected("a number from 0 to 1"))
        };
        let alpha = section.optional("alpha", weight)?;
        let trade_off = section.items("trade_off").iter().map(weight).collect::<Result<_, _>>()?;

        let mut training = TrainingSet::read(section, "from", simulation, library)?;
        if section.optional("unseen_routes", Node::flag)? == Some(true) {
            training.leave_out(judged.iter().flatten().map(|agent| simulation.position(*agent)))?;
        }
        let styles = training.styles(method)?;
        let judge = judged.map(|judged| Judge::new(section, &training, &styles, &judged, simulation)).transpose()?;
        for agent in simulation.agents_mut() {
            *agent.session_mut().module_mut() = StyleModule::knowing(Arc::clone(&styles));
        }
        Ok(Self {
            alpha: alpha.unwrap_or(Imitator::default_alpha(styles.method())),
            overrules: false,
            movers: vec![None; simulation.agents().len()],
            start_state: None,
            styles,
            judge,
            trade_off,
        })
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        if !self.trade_off.is_empty() && self.start_state.is_none() {
            self.start_state = Some(Arc::new(simulation.fork_with(self.clone())));
        }
        for (agent, mover) in self.movers.iter_mut().enumerate() {
            if let Some(order) = StyleModule::take_order(&mut simulation.agents_mut()[agent]) {
                let alpha = order.alpha.filter(|_| !self.overrules).unwrap_or(self.alpha);
                *mover = Some(Box::new(Mover::set_out(mover.take(), &self.styles, order, alpha, agent, simulation)?));
            }
            if let Some(mover) = mover {
                mover.steer(simulation);
            }
        }
        Ok(())
    }

    fn after_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        self.movers.iter_mut().flatten().for_each(|mover| mover.review(simulation));
        if let Some(judge) = &mut self.judge {
            if judge.is_full() {
                let most = judge::MAX_SAMPLES;
                let line =
                    format!("only the first {most} ticks of a track are judged (lengthen `tick`, or end sooner)");
                simulation.warn(line, "style::full");
            }
            judge.watch(simulation);
        }
        Ok(())
    }

    fn metric(&self, name: &str, simulation: &Simulation) -> Option<f64> {
        self.judge.as_ref()?.metric(name, &self.movers, simulation.time())
    }

    fn layers(&self, _: &Simulation) -> Vec<Layer> {
        let trails = self.judge.iter().flat_map(|judge| judge.trails(&self.movers));
        let shapes: Vec<_> = trails.map(|(label, points)| Shape::Line { points, weight: 0.4, label }).collect();
        let frames = vec![LayerFrame { time: 0.0, shapes }];
        self.judge
            .iter()
            .map(|_| Layer { name: "judged tracks".to_owned(), frames: frames.clone(), series: vec![] })
            .collect()
    }

    fn figures(&self, _: &Simulation) -> Vec<Figure> {
        let verdicts = self.judge.iter().flat_map(|judge| judge.figures(&self.movers));
        verdicts.chain(self.trade_off_figure()).collect()
    }
}

impl Styling {
    /// Repeats the trial at each other weight. A repeat in which a mind fails adds no point.
    fn trade_off_figure(&self) -> Option<Figure> {
        let start_state = self.start_state.as_ref()?;
        let mut series = TRADED.map(|(_, label)| Series { label: label.to_owned(), ..Series::default() });
        for &alpha in &self.trade_off {
            let mut repeat = Simulation::clone(start_state);
            let styling = repeat.extension_mut::<Self>()?;
            (styling.alpha, styling.overrules, styling.trade_off) = (alpha, true, Vec::new());
            if repeat.run().is_ok() {
                let styling = repeat.extension::<Self>()?;
                for (series, (name, _)) in series.iter_mut().zip(TRADED) {
                    series.points.extend(styling.metric(name, &repeat).map(|share| [alpha, share]));
                }
            }
        }
        let [title, x, y] = ["Style against haste", "alpha", "share of trials"].map(str::to_owned);
        Some(Figure::Curves { title, x, y, series: series.into() })
    }
}
