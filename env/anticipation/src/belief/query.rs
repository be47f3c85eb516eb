//! Questions to a belief: the likeliest place, where to look next, how likely a room is, and the whole heat map.
//!
//! Cells differ in size, so they are compared by probability for each square metre, never by probability.

use petgraph::algo::dijkstra;
use petgraph::graph::{NodeIndex, UnGraph};

use super::state::{Belief, Searcher, Target, TargetId};
use crate::geometry::{Bounds, Point, distance};

/// The targets that a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whom {
    /// Just this one.
    One(TargetId),
    /// Any of them. They are taken to move independently.
    Any,
}

/// An answer to "where?".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// A place of the ground, so somewhere that one can stand.
    pub position: Point,
    /// The chance that a target is in the cell around it.
    pub probability: f64,
    /// That cell's level: 0 for a single place.
    pub level: u8,
}

/// An active cell, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeatCell {
    /// The box around its ground. Among walls, a coarse cell does not fill its box, and boxes may overlap.
    pub bounds: Bounds,
    /// Its centre of area.
    pub centre: Point,
    /// Its ground in square metres. Shade a cell by its probability over this.
    pub area: f64,
    /// Its level: 0 for a single place.
    pub level: u8,
    /// The chance that a target is in it.
    pub probability: f64,
}

impl Belief {
    /// The chance that at least one of the targets is somewhere, given each one's own chance.
    fn chance(&self, whom: Whom, own: impl Fn(&Target) -> f64) -> f64 {
        let asked = self.targets.iter().filter(|target| whom == Whom::Any || whom == Whom::One(target.id));
        asked.map(own).fold(0.0, |any, one| any + one - any * one).min(1.0)
    }

    fn probability(&self, whom: Whom, cell: usize) -> f64 {
        self.chance(whom, |target| target.masses[cell])
    }

    /// The cell with the best positive score for its density.
    fn best(&self, whom: Whom, weight: impl Fn(usize) -> f64) -> Option<Spot> {
        let score = |cell: usize| self.probability(whom, cell) * self.cut.thinness[cell] * weight(cell);
        let scores = (0..self.active_nodes()).map(|cell| (cell, score(cell))).filter(|&(_, score)| score > 0.0);
        let (cell, _) = scores.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let node = self.hierarchy.node(self.cut.nodes[cell]);
        let position = self.hierarchy.node(node.spot).centre;
        Some(Spot { position, probability: self.probability(whom, cell), level: node.level })
    }

    /// Where the probability is densest, if there is such a target.
    pub fn likeliest(&self, whom: Whom) -> Option<Spot> {
        self.best(whom, |_| 1.0)
    }

    /// Where a searcher should go next: the most probability for the walk, among the places that it can walk to.
    ///
    /// `claimed` holds the places that its teammates are making for. Ground within sight of those counts for little,
    /// so a team spreads out.
    pub fn where_to_look(&self, whom: Whom, searcher: Searcher, claimed: &[Point]) -> Option<Spot> {
        searcher.check().ok()?;
        let (cut, hierarchy) = (&*self.cut, &*self.hierarchy);
        let start = cut.covering(hierarchy.node(hierarchy.nearest(searcher.position, f64::INFINITY, |_| true)?).first);
        let mut graph = UnGraph::<(), f64>::with_capacity(cut.nodes.len(), cut.flows.len());
        cut.nodes.iter().for_each(|_| _ = graph.add_node(()));
        let lengths =
            cut.flows.iter().map(|&[a, b]| (a, b, distance(cut.centres[a as usize], cut.centres[b as usize])));
        graph.extend_with_edges(lengths);
        let walks = dijkstra(&graph, NodeIndex::new(start), None, |edge| *edge.weight());
        // Searching a place takes a walk of its own, so the nearest crumb does not always win.
        let sight = searcher.range.max(hierarchy.spacing);
        self.best(whom, |cell| {
            let Some(walk) = walks.get(&NodeIndex::new(cell)) else { return 0.0 };
            let left = |&claim: &Point| (distance(claim, cut.centres[cell]) / (2.0 * sight)).powi(2).clamp(0.01, 1.0);
            claimed.iter().map(left).product::<f64>() / (walk + 2.0 * sight)
        })
    }

    /// The chance that a target is in `room`: zero for a room with no places.
    pub fn room_probability(&self, whom: Whom, room: u32) -> f64 {
        let parts = || self.hierarchy.rooms.get(&room).into_iter().flatten().map(|&id| self.hierarchy.node(id));
        self.chance(whom, |target| parts().map(|part| self.cut.mass(&target.masses, part)).sum())
    }

    /// Every room and its chance, in the order of their numbers.
    pub fn rooms(&self, whom: Whom) -> impl Iterator<Item = (u32, f64)> {
        self.hierarchy.rooms.keys().map(move |&room| (room, self.room_probability(whom, room)))
    }

    /// Every active cell.
    pub fn heat(&self, whom: Whom) -> impl Iterator<Item = HeatCell> {
        self.cut.nodes.iter().enumerate().map(move |(cell, &id)| {
            let node = self.hierarchy.node(id);
            HeatCell {
                bounds: self.hierarchy.outline(node),
                centre: node.centre,
                area: f64::from(node.places) * self.hierarchy.spacing.powi(2),
                level: node.level,
                probability: self.probability(whom, cell),
            }
        })
    }
}
