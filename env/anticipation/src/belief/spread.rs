//! Move and cull: probability spreads between the active cells, and what the searchers see is ruled out.
//!
//! Spreading is diffusion by finite volumes, so cells of any size agree on its rate. The rate follows the target's
//! gait and the time since it was seen, and nothing flows beyond where it could have run. Cells and links in view
//! absorb during every step of the move, so probability cannot cross watched ground between two looks.

use std::borrow::Cow;

use super::cut::Cut;
use super::hierarchy::Hierarchy;
use super::state::{Belief, Searcher, Target};
use crate::geometry::{Point, between, distance};
use crate::invalid::{Invalid, MAX_MAGNITUDE, within};

/// The largest share of a cell's probability that may leave it in one step.
const STABLE: f64 = 0.8;
/// The most steps in one update. A longer wait than they cover spreads less than it should.
const MAX_STEPS: f64 = 4096.0;
/// Where along a link between two hidden cells the searchers' sight is tested.
const LINK_SAMPLES: [f64; 3] = [0.5, 0.25, 0.75];

/// Bits that mark a cell as hidden but near a searcher, or as in view.
const NEAR: u8 = 1;
const VISIBLE: u8 = 2;

/// What is in view: cells, and flows between cells that are not.
#[derive(Default)]
pub(super) struct View {
    cells: Vec<usize>,
    flows: Vec<usize>,
}

/// A cell's part in one step of the move.
struct Exchange {
    /// What it sends along a flow of conductance 1.
    offers: f64,
    /// 1 if the target can have got here by now, else 0.
    accepts: f64,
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
        within("the time step", seconds, 0.0, MAX_MAGNITUDE)?;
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
        let mut marks = vec![0; cut.nodes.len()];
        for searcher in searchers {
            let reach = (searcher.range + spacing).powi(2);
            for (mark, centre) in marks.iter_mut().zip(&cut.centres) {
                *mark |= NEAR * u8::from((centre - searcher.position).norm_squared() <= reach);
            }
        }
        for (cell, mark) in marks.iter_mut().enumerate() {
            if *mark == NEAR && cut.thinness[cell] == 1.0 && in_view(cut.centres[cell]) {
                view.cells.push(cell);
                *mark = VISIBLE;
            }
        }
        for (flow, ends) in cut.flows.iter().enumerate() {
            let [a, b] = ends.map(|end| end as usize);
            if marks[a] | marks[b] == NEAR
                && cut.thinness[a] + cut.thinness[b] == 2.0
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
    let steps = (spread * cut.stiffness / STABLE).ceil().clamp(1.0, MAX_STEPS);
    let rate = (spread / steps).min(STABLE / cut.stiffness);
    let survives = if missed > 0.0 { missed.powf(seconds / steps) } else { 0.0 };

    let farthest = |origin: Point| {
        let roots = hierarchy.roots.iter().map(|&root| hierarchy.node(root).bounds);
        roots.map(|bounds| bounds.distance_to(origin) + bounds.diagonal()).fold(0.0, f64::max)
    };
    target.origin = target.origin.filter(|&origin| target.gait.speed * target.age <= farthest(origin));
    let reached = cut.nodes.iter().map(|&id| target.can_reach(&hierarchy.node(id).bounds, hierarchy.spacing));
    let mut cells: Vec<Exchange> = reached.map(|reached| Exchange { offers: 0.0, accepts: reached.into() }).collect();

    let mut conductances = Cow::from(&cut.conductances);
    view.flows.iter().for_each(|&flow| conductances.to_mut()[flow] = 0.0);
    let masses = &mut target.masses[..cells.len()];
    for _ in 0..steps as u32 {
        for ((cell, mass), thinness) in cells.iter_mut().zip(&*masses).zip(&cut.thinness) {
            cell.offers = mass * thinness * rate;
        }
        let moved = |from: usize, to: usize| cells[from].offers * cells[to].accepts;
        for (ends, conductance) in cut.flows.iter().zip(conductances.iter()) {
            let [a, b] = ends.map(|end| end as usize);
            let net = conductance * (moved(a, b) - moved(b, a));
            masses[a] -= net;
            masses[b] += net;
        }
        for &flow in &view.flows {
            let [a, b] = cut.flows[flow].map(|end| end as usize);
            masses[a] += cut.conductances[flow] * (missed * moved(b, a) - moved(a, b));
            masses[b] += cut.conductances[flow] * (missed * moved(a, b) - moved(b, a));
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
