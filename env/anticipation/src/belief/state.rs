//! A belief: its targets' probabilities on the active cells, and the opening and closing of those cells.
//!
//! Invariant: each target's probabilities are finite, not negative, and sum to one. Opening and closing move
//! probability between levels and never make or lose any.

use std::sync::Arc;

use super::cut::Cut;
use super::hierarchy::{Hierarchy, Node};
use crate::geometry::{Bounds, Point, distance};
use crate::invalid::{Invalid, MAX_MAGNITUDE, finite_point, within};

/// Cells stay open this many spacings beyond a searcher's range, so the cut lasts until it has moved as far.
const MARGIN: f64 = 2.0;
/// A node opens when sight comes within this share of its own diagonal, so that sizes grow by steps.
const GRADING: f64 = 0.25;

/// How a belief is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Keep every place active, as a classic occupancy map does. By default false.
    pub flat: bool,
    /// A node that holds more than this share of a target's probability stays open, however far it is from any
    /// searcher: by default 0.01. At 1, only searchers open nodes.
    pub detail: f64,
    /// The chance that a target in view for a second is noticed: by default 1.
    pub detection: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { flat: false, detail: 0.01, detection: 1.0 }
    }
}

/// How a target is taken to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gait {
    /// Its speed in metres a second: by default 1.4.
    pub speed: f64,
    /// How far it tends to go before its direction has changed, in metres: by default 10.
    pub run: f64,
}

impl Default for Gait {
    fn default() -> Self {
        Self { speed: 1.4, run: 10.0 }
    }
}

impl Gait {
    /// The mean squared distance covered in `seconds` on open ground: `2 L² (x - 1 + exp(-x))` with `x = v t / L`.
    /// It starts as `(v t)²`, and later grows in proportion to the time.
    pub fn squared_reach(&self, seconds: f64) -> f64 {
        let runs = self.speed * seconds / self.run;
        2.0 * self.run * self.run * (runs + (-runs).exp_m1())
    }
}

/// Someone who is looking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Searcher {
    /// Where it stands.
    pub position: Point,
    /// How far it can see, in metres.
    pub range: f64,
}

impl Searcher {
    pub(super) fn check(&self) -> Result<(), Invalid> {
        finite_point(self.position).and(within("a searcher's range", self.range, 0.0, MAX_MAGNITUDE))
    }
}

/// Names one of a belief's targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetId(u32);

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub id: TargetId,
    pub gait: Gait,
    /// The probability of each cell.
    pub masses: Vec<f64>,
    /// Seconds since it was last seen.
    pub age: f64,
    /// Where that was, for as long as it limits where the target can be.
    pub origin: Option<Point>,
}

impl Target {
    /// Whether the target can have got into `bounds` by now.
    pub fn can_reach(&self, bounds: &Bounds, spacing: f64) -> bool {
        let reach = self.gait.speed * self.age + 1.01 * spacing;
        self.origin
            .is_none_or(|origin| (origin.sup(&bounds.min).inf(&bounds.max) - origin).norm_squared() <= reach * reach)
    }

    /// Scales the probabilities to sum to one, which is what keeps a long search from underflowing. Returns false if
    /// nothing is left to scale.
    pub fn normalise(&mut self) -> bool {
        let total: f64 = self.masses.iter().sum();
        if total < 1e-100 {
            return false;
        }
        // Dropping the negligible keeps subnormal numbers, which are slow, out of the sums.
        let (scale, negligible) = (total.recip(), total * 1e-60);
        self.masses.iter_mut().for_each(|mass| *mass = if *mass > negligible { *mass * scale } else { 0.0 });
        true
    }
}

/// Where some targets may be. A clone copies only the probabilities of the active cells.
#[derive(Clone, Debug)]
pub struct Belief {
    pub(super) hierarchy: Arc<Hierarchy>,
    pub(super) settings: Settings,
    pub(super) cut: Arc<Cut>,
    pub(super) targets: Vec<Target>,
    /// The searchers that the cut was made for, and how far a target may have gone since.
    focus: Vec<Searcher>,
    pub(super) stale: f64,
    next_id: u32,
}

impl Belief {
    /// A belief with no targets yet.
    pub fn new(hierarchy: Arc<Hierarchy>, settings: Settings) -> Result<Self, Invalid> {
        within("the number of places", hierarchy.places() as f64, 1.0, super::MAX_PLACES as f64)?;
        within("the detail", settings.detail, 1e-6, 1.0)?;
        within("the chance of detection", settings.detection, 0.0, 1.0)?;
        let mut nodes = hierarchy.roots.clone();
        if settings.flat {
            nodes = (0..hierarchy.places() as u32).collect();
            nodes.sort_by_key(|&id| hierarchy.node(id).first);
        }
        let cut = Arc::new(Cut::new(&hierarchy, nodes));
        Ok(Self { hierarchy, settings, cut, targets: Vec::new(), focus: Vec::new(), stale: 0.0, next_id: 0 })
    }

    /// Adds a target that could be anywhere.
    pub fn add_target(&mut self, gait: Gait) -> Result<TargetId, Invalid> {
        within("a target's speed", gait.speed, 0.0, 1e3)?;
        within("a target's run", gait.run, 0.01, 1e5)?;
        let id = TargetId(self.next_id);
        self.next_id += 1;
        let places = self.hierarchy.places() as f64;
        let masses = self.cut.thinness.iter().map(|thin| (thin * places).recip()).collect();
        // Old enough to have settled into its long-run spread.
        let age = 10.0 * gait.run / gait.speed.max(1e-3);
        self.targets.push(Target { id, gait, masses, age, origin: None });
        self.stale = f64::INFINITY;
        Ok(id)
    }

    /// Forgets a target, such as one that was caught. Later calls that name it do nothing.
    pub fn remove_target(&mut self, target: TargetId) {
        self.targets.retain(|other| other.id != target);
    }

    pub(super) fn index(&self, target: TargetId) -> Option<usize> {
        self.targets.iter().position(|other| other.id == target)
    }

    /// The target is at `position` now. Call it after [`Belief::update`] on a tick when the target is in view.
    pub fn seen(&mut self, target: TargetId, position: Point) -> Result<(), Invalid> {
        finite_point(position)?;
        let nearest = self.hierarchy.nearest(position, f64::INFINITY, |_| true);
        let (Some(index), Some(place)) = (self.index(target), nearest) else { return Ok(()) };
        let Node { first, centre, .. } = *self.hierarchy.node(place);
        if self.cut.nodes[self.cut.covering(first)] != place {
            self.recut(|node| (node.first..node.first + node.places).contains(&first));
        }
        let target = &mut self.targets[index];
        target.masses.fill(0.0);
        target.masses[self.cut.covering(first)] = 1.0;
        (target.age, target.origin) = (0.0, Some(centre));
        Ok(())
    }

    /// The number of nodes that an update works on.
    pub fn active_nodes(&self) -> usize {
        self.cut.nodes.len()
    }

    /// The hierarchy that this belief lies over.
    pub fn hierarchy(&self) -> &Arc<Hierarchy> {
        &self.hierarchy
    }

    /// Opens nodes around the searchers and closes them behind, if anyone has moved enough to matter.
    pub(super) fn refocus(&mut self, searchers: &[Searcher]) {
        let margin = MARGIN * self.hierarchy.spacing;
        let covered = |(old, new): (&Searcher, &Searcher)| {
            distance(old.position, new.position) + (new.range - old.range).abs() <= margin
        };
        if self.stale > margin || self.focus.len() != searchers.len() || !self.focus.iter().zip(searchers).all(covered)
        {
            self.focus = searchers.to_vec();
            self.stale = 0.0;
            self.recut(|_| false);
        }
    }

    /// Makes a new cut, opening what the searchers and the probabilities call for and whatever `also` asks.
    pub(super) fn recut(&mut self, also: impl Fn(&Node) -> bool) {
        if self.settings.flat {
            return;
        }
        let (hierarchy, old) = (&*self.hierarchy, &*self.cut);
        let opens = |node: &Node| {
            let grading = if node.level > 1 { GRADING * node.bounds.diagonal() } else { 0.0 };
            let near = MARGIN * hierarchy.spacing + grading;
            self.focus.iter().any(|searcher| node.bounds.distance_to(searcher.position) <= searcher.range + near)
                || also(node)
                || self.targets.iter().any(|target| old.mass(&target.masses, node).min(1.0) > self.settings.detail)
        };
        let mut nodes = Vec::with_capacity(old.nodes.len() + 16);
        let mut pending: Vec<u32> = hierarchy.roots.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            if hierarchy.node(id).level > 0 && opens(hierarchy.node(id)) {
                pending.extend(hierarchy.children.of(id).iter().rev());
            } else {
                nodes.push(id);
            }
        }
        if nodes != old.nodes {
            for target in &mut self.targets {
                target.masses = transfer(hierarchy, &old.nodes, &nodes, target);
            }
            self.cut = Arc::new(Cut::new(hierarchy, nodes));
        }
    }
}

/// A target's probabilities, moved from one cut to another. A node that closes sums its parts. One that opens shares
/// by area among the parts that the target can have reached.
fn transfer(hierarchy: &Hierarchy, old: &[u32], new: &[u32], target: &Target) -> Vec<f64> {
    // How many of `cells`, from the first, it takes to cover `places`.
    let covering = |cells: &[u32], places: u32| {
        let end = hierarchy.node(cells[0]).first + places;
        cells.iter().take_while(|&&id| hierarchy.node(id).first < end).count()
    };
    let mut masses = Vec::with_capacity(new.len());
    let mut from = 0;
    while from < old.len() {
        let (old, new) = (&old[from..], &new[masses.len()..]);
        let (had, has) = (hierarchy.node(old[0]).places, hierarchy.node(new[0]).places);
        if has >= had {
            let parts = covering(old, has);
            masses.push(target.masses[from..from + parts].iter().sum());
            from += parts;
        } else {
            let parts = new[..covering(new, had)].iter().map(|&id| hierarchy.node(id));
            let reached = |node: &Node| target.can_reach(&node.bounds, hierarchy.spacing);
            let none_reached = !parts.clone().any(reached);
            let areas = parts.map(|node| if none_reached || reached(node) { f64::from(node.places) } else { 0.0 });
            let density = target.masses[from] / areas.clone().sum::<f64>();
            masses.extend(areas.map(|area| area * density));
            from += 1;
        }
    }
    masses
}
