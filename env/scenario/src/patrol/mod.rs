//! The `patrol` buffer: learning the routes of those whom an agent watches, and planning against them.
//!
//! Each mind has its own [`Learner`], which it feeds itself. The extension configures those, passes on what a side has
//! observed, scores one watcher against the truth, and draws the tracks. `docs/world/patrol.md` is the reference.

mod learner;
mod requests;
mod score;

use mindfield_anticipation::geometry::Point;
use mindfield_anticipation::patrol::Settings;
use mindfield_embodied::Situation;
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;

use self::learner::Learner;
use self::requests::Buffer;
use self::score::Score;
use crate::figure::{Figure, Layer, Shape};
use crate::file::Node;
use crate::frames::{LayerFrames, rough};
use crate::minds::Library;
use crate::simulation::{Extension, Simulation};

/// The `[patrol]` section.
#[derive(Clone)]
pub(crate) struct Patrolling {
    /// The agents whose rules use the buffer.
    watchers: Vec<usize>,
    /// Those whose tracks the replay shows.
    shown: Vec<usize>,
    score: Option<Score>,
    tracks: LayerFrames,
}

impl Extension for Patrolling {
    const SECTION: &'static str = "patrol";
    const METRICS: &'static [&'static str] = &["reliability", "uncertainty", "period_error", "laps"];

    fn install(session: &mut Session) -> mindfield_runtime::Result {
        session.install::<Buffer>()
    }

    fn is_implied(simulation: &Simulation) -> bool {
        !simulation.users_of(Self::SECTION).is_empty()
    }

    fn start(section: &Node, simulation: &mut Simulation, _: &Library) -> Result<Self, Diagnostic> {
        section.only(&["edges", "longest_period", "show", "score"])?;
        let usual = Settings::default();
        let settings = Settings {
            edges: section.count_or("edges", 3..=1000, usual.edges)?,
            longest_period: section.number_or("longest_period", 1.0..=1e6, usual.longest_period)?,
        };
        let score = section.optional("score", |node| Score::read(node, simulation))?;
        let mut watchers = simulation.users_of(Self::SECTION);
        watchers.extend(score.as_ref().map(|score| score.watcher).filter(|watcher| !watchers.contains(watcher)));
        for &watcher in &watchers {
            let is_briefed = simulation.observations(simulation.agents()[watcher].side()).is_some();
            Buffer::start(simulation.agents_mut()[watcher].session_mut(), Learner::new(settings, is_briefed));
        }
        let shown = section.optional("show", |who| simulation.select(who))?;
        let shown = shown.unwrap_or_else(|| watchers.iter().copied().take(1).collect());
        Ok(Self { watchers, shown, score, tracks: LayerFrames::every(1.0) })
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        for &watcher in &self.watchers {
            let agent = &simulation.agents()[watcher];
            let Some(record) = simulation.observations(agent.side()) else { continue };
            let (epoch, situation) = (agent.epoch() as f64 / 1e3, Situation::of(agent.session()));
            let kind = |guard: usize| situation.kind_of(guard).clone();
            let fresh: Vec<_> = record.fresh().map(|(guard, seen)| (guard, kind(guard), seen)).collect();
            let own = simulation.agents_mut()[watcher].session_mut().module_mut::<Buffer>();
            let Some(learner) = own.0.as_mut().filter(|learner| learner.is_briefed) else { continue };
            for (guard, kind, seen) in fresh {
                learner.note(guard, &kind, epoch + seen.time, seen.up.then_some(seen.position));
            }
        }
        Ok(())
    }

    fn after_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        if let Some(score) = &mut self.score {
            score.advance(simulation);
        }
        self.tracks.take(simulation, || self.shown.iter().flat_map(|watcher| drawn(simulation, *watcher)).collect());
        Ok(())
    }

    fn metric(&self, name: &str, simulation: &Simulation) -> Option<f64> {
        self.score.as_ref()?.metric(name, simulation)
    }

    fn layers(&self, _: &Simulation) -> Vec<Layer> {
        self.tracks.layer("learned tracks").into_iter().collect()
    }

    fn figures(&self, _: &Simulation) -> Vec<Figure> {
        self.score.iter().flat_map(Score::figures).collect()
    }
}

/// Every track that an agent has learned: its edges, faint where they were never seen, and their radii.
fn drawn(simulation: &Simulation, watcher: usize) -> Vec<Shape> {
    let at = |point: Point| [rough(point.x), rough(point.y)];
    let mut shapes = Vec::new();
    for (index, guard) in
        Buffer::learner(simulation.agents()[watcher].session()).into_iter().flat_map(|learner| &learner.guards)
    {
        let (edges, name) = (guard.patrol.edges(), simulation.agents()[*index].name());
        for (number, (before, edge)) in edges.last().into_iter().chain(edges).zip(edges).enumerate() {
            let period = guard.patrol.period().filter(|_| number == 0);
            let label = period.map(|period| format!("{name}: {period:.1} s a lap")).unwrap_or_default();
            let (points, weight) = (vec![at(before.position), at(edge.position)], if edge.seen { 1.0 } else { 0.3 });
            shapes.push(Shape::Line { points, weight, label: String::new() });
            shapes.push(Shape::Circle { centre: at(edge.position), radius: rough(edge.radius), label });
        }
    }
    shapes
}
