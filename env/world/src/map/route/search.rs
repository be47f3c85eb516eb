//! Shows petgraph a graph whose edges are worked out only when A* reaches them.

use std::collections::HashSet;

use petgraph::visit::{Data, GraphBase, GraphRef, IntoEdgeReferences, IntoEdges, IntoNeighbors, Visitable};

/// An edge, by its two ends. Its length is not stored.
type Link<'a> = (u32, u32, &'a ());

/// A graph of `nodes` nodes, with the edges that `links` gives for each.
#[derive(Clone, Copy)]
struct OnDemand<'a> {
    nodes: u32,
    links: &'a dyn Fn(u32) -> Vec<u32>,
}

impl GraphBase for OnDemand<'_> {
    type NodeId = u32;
    type EdgeId = (u32, u32);
}

impl GraphRef for OnDemand<'_> {}

impl Data for OnDemand<'_> {
    type NodeWeight = ();
    type EdgeWeight = ();
}

impl IntoNeighbors for OnDemand<'_> {
    type Neighbors = std::vec::IntoIter<u32>;

    fn neighbors(self, node: u32) -> Self::Neighbors {
        (self.links)(node).into_iter()
    }
}

impl<'a> IntoEdgeReferences for OnDemand<'a> {
    type EdgeRef = Link<'a>;
    type EdgeReferences = Box<dyn Iterator<Item = Link<'a>> + 'a>;

    fn edge_references(self) -> Self::EdgeReferences {
        Box::new((0..self.nodes).flat_map(move |node| self.edges(node)))
    }
}

impl<'a> IntoEdges for OnDemand<'a> {
    type Edges = Box<dyn Iterator<Item = Link<'a>> + 'a>;

    fn edges(self, node: u32) -> Self::Edges {
        Box::new(self.neighbors(node).map(move |to| (node, to, &())))
    }
}

impl Visitable for OnDemand<'_> {
    type Map = HashSet<u32>;

    fn visit_map(&self) -> Self::Map {
        HashSet::new()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

/// The length and the nodes of the shortest path between the last two of `nodes` nodes: from `nodes - 2` to
/// `nodes - 1`. `distance` is the length of an edge, and a lower bound for any other pair. An edge costs its
/// `penalty` besides.
pub(super) fn shortest(
    nodes: u32,
    links: &dyn Fn(u32) -> Vec<u32>,
    distance: impl Fn(u32, u32) -> f64,
    penalty: impl Fn(u32, u32) -> f64,
) -> Option<(f64, Vec<u32>)> {
    let goal = nodes - 1;
    petgraph::algo::astar(
        OnDemand { nodes, links },
        nodes - 2,
        |node| node == goal,
        |(from, to, _)| distance(from, to) + penalty(from, to),
        |node| distance(node, goal),
    )
}
