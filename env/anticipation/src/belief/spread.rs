//! Move and cull: probability spreads between the active cells, and what the searchers see is ruled out.
//!
//! Spreading is diffusion by finite volumes, so cells of any size agree on its rate. The rate follows the target's
//! gait and the time since it was seen, and nothing flows beyond where it could have run. Cells and links in view
//! absorb during every step of the move, so probability cannot cross watched ground between two looks.

use super::cut::Cut;
use super::hierarchy::Hierarchy;
use super::state::{Belief, Searcher, Target};
use crate::geometry::{Point, between, distance};
use crate::invalid::{Invalid, LARGEST, within};

/// The largest share of a cell's probability that may leave it in one step.
const STABLE: f64 = 0.8;
/// The most steps in one update. A longer wait than they cover spreads less than it should.
const MOST_STEPS: f64 = 4096.0;
/// Where along a link between two hidden cells the searchers' sight is tested.
const LINK_SAMPLES: [f64; 3] = [0.5, 0.25, 0.75];

/// What is in view: cells, and flows between cells that are not.
#[derive(Default)]
pub(super) struct View {
    cells: Vec<usize>,
    flows: Vec<usize>,
}

impl Belief {
    /// Lets `seconds` pass in which the searchers did not see the targets.
    ///
    /// `sees` says whether the searcher with that index sees a point. It is asked only about points within range, and
    /// adds what the belief does not know: walls, and the way that the searcher faces.
    pub fn update(
        &mut self,
        seconds: f64,
        searchers: &[Searcher],
        sees: impl FnMut(usize, Point) -> bool,
    ) -> Result<(), Invalid> {
        within("the time step", seconds, 0.0, LARGEST)?;
        searchers.iter().try_for_each(Searcher::check)?;
        self.refocus(searchers);
        if self.targets.is_empty() {
            return Ok(());
        }
        let view = self.view(searchers, sees);
        for target in &mut self.targets {
            let before = target.masses.clone();
            move_and_cull(&self.hierarchy, &self.cut, target, seconds, &view, 1.0 - self.settings.detection);
            if !target.normalise() {
                recover(&self.hierarchy, &self.cut, target, &before, &view);
            }
        }
        self.stale += seconds * self.targets.iter().map(|target| target.gait.speed).fold(0.0, f64::max);
        Ok(())
    }

    fn view(&self, searchers: &[Searcher], mut sees: impl FnMut(usize, Point) -> bool) -> View {
        let (cut, spacing) = (&*self.cut, self.hierarchy.spacing);
        let mut in_view = |point: Point| {
            let in_range = |searcher: &Searcher| (point - searcher.position).norm_squared() <= searcher.range.powi(2);
            searchers.iter().enumerate().any(|(index, searcher)| in_range(searcher) && sees(index, point))
        };
        let mut view = View { cells: Vec::new(), flows: Vec::new() };
        // Only a hidden place within a link's length of someone's range can have a watched link.
        let mut fringe = vec![false; cut.nodes.len()];
        for searcher in searchers {
            let reach = (searcher.range + spacing).powi(2);
            for (near, centre) in fringe.iter_mut().zip(&cut.centres) {
                *near |= (centre - searcher.position).norm_squared() <= reach;
            }
        }
        for (cell, near) in fringe.iter_mut().enumerate() {
            if *near && cut.thinness[cell] == 1.0 && in_view(cut.centres[cell]) {
                view.cells.push(cell);
                *near = false;
            }
        }
        for (flow, ends) in cut.flows.iter().enumerate() {
            let [a, b] = ends.map(|end| end as usize);
            if (fringe[a] || fringe[b])
                && cut.thinness[a] + cut.thinness[b] == 2.0
                && view.cells.binary_search(if fringe[a] { &b } else { &a }).is_err()
                && LINK_SAMPLES.iter().any(|&share| in_view(between(cut.centres[a], cut.centres[b], share)))
            {
                view.flows.push(flow);
            }
        }
        view
    }
}

/// `missed` is the chance that a second in view, or one walk along a watched link, goes unnoticed.
pub(super) fn move_and_cull(
    hierarchy: &Hierarchy,
    cut: &Cut,
    target: &mut Target,
    seconds: f64,
    view: &View,
    missed: f64,
) {
    // Diffusion adds 4 D t to the mean squared distance. This is D t, in squares of the grid.
    let gained = target.gait.squared_reach(target.age + seconds) - target.gait.squared_reach(target.age);
    let spread = gained.max(0.0) / (4.0 * hierarchy.spacing.powi(2));
    target.age += seconds;
    let steps = (spread * cut.stiffness / STABLE).ceil().clamp(1.0, MOST_STEPS);
    let rate = (spread / steps).min(STABLE / cut.stiffness);
    let survives = if missed > 0.0 { missed.powf(seconds / steps) } else { 0.0 };

    let mut conductances = cut.conductances.clone();
    if target.origin.is_some() {
        let reached = cut.nodes.iter().map(|&id| target.can_reach(&hierarchy.node(id).bounds, hierarchy.spacing));
        let reached: Vec<bool> = reached.collect();
        for (conductance, &[a, b]) in conductances.iter_mut().zip(&cut.flows) {
            if !(reached[a as usize] && reached[b as usize]) {
                *conductance = 0.0;
            }
        }
        let beyond = |&root: &u32| {
            let bounds = hierarchy.node(root).bounds;
            target.origin.map_or(0.0, |origin| bounds.distance_to(origin)) + bounds.diagonal()
        };
        if target.gait.speed * target.age > hierarchy.roots.iter().map(beyond).fold(0.0, f64::max) {
            target.origin = None;
        }
    }
    let watched = view.flows.iter().map(|&flow| (cut.flows[flow], std::mem::take(&mut conductances[flow])));
    let watched: Vec<_> = watched.collect();

    let masses = &mut target.masses;
    let mut leaving = vec![0.0; masses.len()];
    for _ in 0..steps as u32 {
        for ((leaving, mass), thinness) in leaving.iter_mut().zip(&*masses).zip(&cut.thinness) {
            *leaving = mass * thinness * rate;
        }
        for (&[a, b], conductance) in cut.flows.iter().zip(&conductances) {
            let net = conductance * (leaving[a as usize] - leaving[b as usize]);
            masses[a as usize] -= net;
            masses[b as usize] += net;
        }
        for &([a, b], conductance) in &watched {
            let (a, b) = (a as usize, b as usize);
            masses[a] += conductance * (missed * leaving[b] - leaving[a]);
            masses[b] += conductance * (missed * leaving[a] - leaving[b]);
        }
        view.cells.iter().for_each(|&cell| masses[cell] *= survives);
    }
}

/// Everything was ruled out, so the belief was wrong: start again on the hidden ground nearest to where it lay.
fn recover(hierarchy: &Hierarchy, cut: &Cut, target: &mut Target, before: &[f64], view: &View) {
    let density = |cell: &usize| before[*cell] * cut.thinness[*cell];
    let peak = (0..before.len()).max_by(|a, b| density(a).total_cmp(&density(b))).unwrap_or(0);
    for (cell, mass) in target.masses.iter_mut().enumerate() {
        let away = distance(cut.centres[cell], cut.centres[peak]) / hierarchy.spacing;
        *mass = (1.0 + away).powi(-6) / cut.thinness[cell];
    }
    if view.cells.len() < before.len() {
        view.cells.iter().for_each(|&cell| target.masses[cell] = 0.0);
    }
    target.origin = None;
    target.normalise();
}
