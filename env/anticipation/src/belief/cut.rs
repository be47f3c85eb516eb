//! The active nodes: a cut through the hierarchy that covers each place once, and the flows between them.
//!
//! Invariant: cells are sorted by their first place. A cut never changes, so clones of a belief share it.

use std::ops::Range;

use super::hierarchy::{Hierarchy, Link, Node};
use crate::geometry::Point;

/// The active nodes, a column for each of their properties.
#[derive(Debug)]
pub(super) struct Cut {
    pub nodes: Vec<u32>,
    firsts: Vec<u32>,
    pub centres: Vec<Point>,
    /// One over the number of places in each cell.
    pub thinness: Vec<f64>,
    /// The pairs of cells that exchange probability.
    pub flows: Vec<[u32; 2]>,
    /// The conductance of each flow: 1 between neighbouring squares of open ground, whatever their size.
    pub conductances: Vec<f64>,
    /// The largest conductance out of a cell, for each of its places. It bounds a stable step.
    pub stiffness: f64,
}

impl Cut {
    /// Wires up `nodes`, which must be in depth-first order.
    pub fn new(hierarchy: &Hierarchy, nodes: Vec<u32>) -> Self {
        let each = || nodes.iter().map(|&id| hierarchy.node(id));
        let mut cut = Self {
            firsts: each().map(|node| node.first).collect(),
            centres: each().map(|node| node.centre).collect(),
            thinness: each().map(|node| f64::from(node.places).recip()).collect(),
            flows: Vec::with_capacity(3 * nodes.len()),
            conductances: Vec::with_capacity(3 * nodes.len()),
            stiffness: 0.0,
            nodes,
        };
        let mut outflow = vec![0.0; cut.nodes.len()];
        for (cell, &id) in cut.nodes.iter().enumerate() {
            let &Node { level, first, places, .. } = hierarchy.node(id);
            for link in hierarchy.links.of(id) {
                // Among cells of one size, a neighbour is as many cells away as its places say.
                let place = hierarchy.node(link.to).first;
                let guess = cell.wrapping_add_signed(((place as i32 - first as i32) / places as i32) as isize);
                let other = if cut.firsts.get(guess) == Some(&place) { guess } else { cut.covering(place) };
                let other_level = hierarchy.node(cut.nodes[other]).level;
                // Each flow is made once, from its finer end.
                if other_level > level || other_level == level && other > cell {
                    let conductance = conductance(hierarchy, id, link, cut.nodes[other]);
                    cut.flows.push([cell as u32, other as u32]);
                    cut.conductances.push(conductance);
                    outflow[cell] += conductance;
                    outflow[other] += conductance;
                }
            }
        }
        cut.stiffness = outflow.iter().zip(&cut.thinness).map(|(out, thin)| out * thin).fold(0.0, f64::max);
        cut
    }

    /// The cell that holds the place with this depth-first number.
    pub fn covering(&self, place: u32) -> usize {
        self.firsts.partition_point(|&first| first <= place) - 1
    }

    /// The cells that make up `node`, or the one that it is part of; and the share of them that it is.
    pub fn overlap(&self, node: &Node) -> (Range<usize>, f64) {
        let (first, last) = (self.covering(node.first), self.covering(node.first + node.places - 1));
        let share = if first == last { f64::from(node.places) * self.thinness[first] } else { 1.0 };
        (first..last + 1, share)
    }

    /// The probability that `masses` give to `node`, whether it is active, open or closed.
    pub fn mass(&self, masses: &[f64], node: &Node) -> f64 {
        let (cells, share) = self.overlap(node);
        masses[cells].iter().sum::<f64>() * share
    }
}

/// The conductance from `from` along `link` into `into`, which is the link's end or an ancestor of it: the inside of
/// one, the boundary and the inside of the other, as resistances in series.
fn conductance(hierarchy: &Hierarchy, from: u32, link: &Link, into: u32) -> f64 {
    if hierarchy.node(into).level == 0 {
        return link.face.into();
    }
    let mut peer = from;
    while hierarchy.node(peer).level < hierarchy.node(into).level {
        peer = hierarchy.node(peer).parent;
    }
    let back = hierarchy.links.of(into).iter().find(|back| back.to == peer);
    // A fine link has only its share of the coarse node's width to flow through.
    let far = back.map_or(0.0, |back| back.inner * back.face / link.face);
    f64::from(link.inner + link.face.recip() + far).recip()
}
