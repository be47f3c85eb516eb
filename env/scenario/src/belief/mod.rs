//! The `belief` buffer: where those whom an agent has lost from sight may be.
//!
//! Each mind has its own [`Tracker`], which it feeds itself. The extension configures those, passes on what a side has
//! observed, counts the work done, and draws the belief. `docs/world/belief.md` is the reference.

mod requests;
mod tracker;

use mindfield_anticipation::belief::{Belief, Gait, HeatCell, Settings, Whom};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;

use self::requests::Buffer;
use self::tracker::{Method, Tracker};
use crate::figure::{Layer, Shape};
use crate::file::Node;
use crate::frames::{LayerFrames, rough};
use crate::minds::Library;
use crate::places;
use crate::simulation::{Extension, Simulation};

/// Cells that are cooler than this are left out of the replay, and only so many of the hottest are drawn.
const COOL: f64 = 0.05;
const MAX_CELLS: usize = 1500;

/// The `[belief]` section.
#[derive(Clone)]
pub(crate) struct Believing {
    /// The agents whose rules use the buffer.
    searchers: Vec<usize>,
    /// The replay shows the belief of the first of these who is up and has lost someone.
    shown: Vec<usize>,
    heat: LayerFrames,
    levels: LayerFrames,
}

fn tracker_of(simulation: &Simulation, agent: usize) -> Option<&Tracker> {
    simulation.agents()[agent].session().module::<Buffer>().0.as_deref()
}

impl Extension for Believing {
    const SECTION: &'static str = "belief";
    const METRICS: &'static [&'static str] = &["active_nodes", "places"];

    fn install(session: &mut Session) -> mindfield_runtime::Result {
        session.install::<Buffer>()
    }

    fn is_implied(simulation: &Simulation) -> bool {
        !simulation.users_of(Self::SECTION).is_empty()
    }

    fn start(section: &Node, simulation: &mut Simulation, _: &Library) -> Result<Self, Diagnostic> {
        section.only(&["flat", "detail", "detection", "speed", "run", "spacing", "every", "sight", "team", "show"])?;
        let (usual, map) = (Method::default(), simulation.ground().map());
        let spacing = |_| section.number_or("spacing", places::finest(map)..=1e4, 0.0);
        let method = Method {
            settings: Settings {
                flat: section.optional("flat", Node::flag)?.unwrap_or(usual.settings.flat),
                detail: section.number_or("detail", 1e-6..=1.0, usual.settings.detail)?,
                detection: section.number_or("detection", 0.0..=1.0, usual.settings.detection)?,
            },
            gait: Gait {
                speed: section.number_or("speed", 0.0..=1e3, usual.gait.speed)?,
                run: section.number_or("run", 0.01..=1e5, usual.gait.run)?,
            },
            spacing: section.optional("spacing", spacing)?,
            every: section.number_or("every", 0.0..=60.0, usual.every)?,
            sight: section.number_or("sight", 0.0..=usual.sight, usual.sight)?,
            team: section.optional("team", Node::flag)?.unwrap_or(usual.team),
        };
        let searchers = simulation.users_of(Self::SECTION);
        for &searcher in &searchers {
            Buffer::start(simulation.agents_mut()[searcher].session_mut(), method);
        }
        let shown = section.optional("show", |who| simulation.select(who))?.unwrap_or_else(|| searchers.clone());
        Ok(Self { searchers, shown, heat: LayerFrames::every(1.0), levels: LayerFrames::every(1.0) })
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        for &searcher in &self.searchers {
            let Some(record) = simulation.observations(simulation.agents()[searcher].side()) else { continue };
            let fresh = record.fresh().filter(|(other, _)| simulation.are_enemies(searcher, *other)).collect();
            let own = simulation.agents_mut()[searcher].session_mut().module_mut::<Buffer>();
            if let Some(tracker) = &mut own.0 {
                tracker.briefing = fresh;
            }
        }
        Ok(())
    }

    fn after_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let belief = || {
            let up = self.shown.iter().filter(|agent| simulation.is_up(**agent));
            up.filter_map(|agent| tracker_of(simulation, *agent)).find(|tracker| tracker.has_lost())?.belief.as_ref()
        };
        self.heat.take(simulation, || belief().map(heat).into_iter().collect());
        self.levels.take(simulation, || belief().map(levels).unwrap_or_default());
        Ok(())
    }

    fn metric(&self, name: &str, simulation: &Simulation) -> Option<f64> {
        let mut trackers = self.searchers.iter().filter_map(|agent| tracker_of(simulation, *agent));
        if name == "places" {
            return trackers
                .find_map(|tracker| tracker.belief.as_ref())
                .map(|belief| belief.hierarchy().places() as f64);
        }
        let (updates, nodes) =
            trackers.fold((0, 0), |sum, tracker| (sum.0 + tracker.updates, sum.1 + tracker.nodes_updated));
        (updates > 0).then(|| nodes as f64 / updates as f64)
    }

    fn layers(&self, _: &Simulation) -> Vec<Layer> {
        self.heat.layer("belief").into_iter().chain(self.levels.layer("belief levels")).collect()
    }
}

/// Probability for each square metre, against the highest. The square root keeps thin belief visible.
fn heat(belief: &Belief) -> Shape {
    let density = |cell: &HeatCell| cell.probability / cell.area;
    let mut cells: Vec<_> = belief.heat(Whom::Any).collect();
    cells.sort_by(|a, b| density(b).total_cmp(&density(a)));
    let highest = cells.first().map_or(1.0, density);
    let warmth = |cell: &HeatCell| (density(cell) / highest).sqrt();
    let warm = cells.iter().take(MAX_CELLS).filter(|cell| warmth(cell) >= COOL);
    let square = |cell: &HeatCell| [cell.centre.x, cell.centre.y, cell.area.sqrt(), warmth(cell)].map(rough);
    Shape::Heat { cells: warm.map(square).collect() }
}

/// The box of every active cell above the finest level, bolder the higher it is.
fn levels(belief: &Belief) -> Vec<Shape> {
    let top = belief.hierarchy().levels() as f64;
    let coarse = belief.heat(Whom::Any).filter(|cell| cell.level > 0).take(MAX_CELLS);
    let outline = |HeatCell { bounds, level, .. }| {
        let ([west, south], [east, north]) =
            ([bounds.min.x, bounds.min.y].map(rough), [bounds.max.x, bounds.max.y].map(rough));
        let points = vec![[west, south], [east, south], [east, north], [west, north], [west, south]];
        Shape::Line { points, weight: rough(0.5 * f64::from(level) / top), label: String::new() }
    };
    coarse.map(outline).collect()
}
