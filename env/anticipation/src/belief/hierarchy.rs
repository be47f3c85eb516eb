//! The levels of abstraction over a ground: built once, in time linear in its places, and shared.
//!
//! Invariant: the places under any node are a run in one depth-first order, so that a cut is a sorted list. Each
//! connected part of the ground ends in one root.

use std::collections::BTreeMap;

use super::cliques::{self, Lists, NONE};
use super::ground::{Border, Ground};
use crate::geometry::{Bounds, Point, Vector, between, distance};

/// A place, or a group of nodes of the level below.
#[derive(Clone, Debug)]
pub(super) struct Node {
    /// The box around the centres of its places.
    pub bounds: Bounds,
    pub centre: Point,
    /// A place near the centre, where one can stand.
    pub spot: u32,
    pub parent: u32,
    /// Its run of places in depth-first order.
    pub first: u32,
    pub places: u32,
    pace: f32,
    pub level: u8,
}

/// A way from a node to another of its level.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub to: u32,
    /// The conductance of the boundary.
    pub face: f32,
    /// The resistance between this node's centre and the boundary.
    pub inner: f32,
}

/// A ground with all its levels of abstraction.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    pub(super) spacing: f64,
    pub(super) nodes: Vec<Node>,
    pub(super) roots: Vec<u32>,
    pub(super) children: Lists<u32>,
    pub(super) links: Lists<Link>,
    /// For each room, the largest nodes that lie wholly in it.
    pub(super) rooms: BTreeMap<u32, Vec<u32>>,
    places: usize,
}

impl Hierarchy {
    /// Groups the ground's places into cliques, and those into cliques, until nothing is left to join.
    pub fn new(ground: &Ground) -> Self {
        let leaves = ground.places.iter().zip(0..).map(|(&(centre, site), spot)| {
            let pace = site.pace as f32;
            Node { bounds: Bounds::at(centre), centre, spot, parent: NONE, first: 0, places: 1, pace, level: 0 }
        });
        let places = ground.places.len();
        let mut hierarchy = Self {
            spacing: ground.spacing,
            nodes: leaves.collect(),
            roots: Vec::new(),
            children: Lists::new(places, std::iter::empty()),
            links: Lists::new(0, std::iter::empty()),
            rooms: BTreeMap::new(),
            places,
        };
        let (mut base, mut borders) = (places, hierarchy.add_level(0, &ground.borders));
        while base < hierarchy.nodes.len() {
            (base, borders) = (hierarchy.nodes.len(), hierarchy.add_level(base, &borders));
        }
        hierarchy.order();
        hierarchy.index_rooms(ground);
        hierarchy
    }

    /// Links the nodes from `base` on, adds their parents, and returns the borders between those.
    fn add_level(&mut self, base: usize, borders: &[Border]) -> Vec<Border> {
        let level = &self.nodes[base..];
        let area = self.spacing * self.spacing;
        let ways = borders.iter().filter(|border| border.face > 0.0).flat_map(|border| {
            [border.ends, [border.ends[1], border.ends[0]]].map(|[from, to]| {
                // A node conducts like a bar of its area that reaches from the boundary to twice its centre's depth.
                // The finest link's own length is already in the face, so a single place adds nothing.
                let node = &level[from as usize];
                let depth = if node.level == 0 { 0.0 } else { distance(node.centre, border.portal) };
                let inner = depth * (2.0 * depth - f64::from(border.length)).max(0.0) / (f64::from(node.places) * area);
                (from, Link { to: base as u32 + to, face: border.face, inner: inner as f32 / node.pace })
            })
        });
        self.links.append(Lists::new(level.len(), ways));
        let centres: Vec<Point> = level.iter().map(|node| node.centre).collect();
        let (groups, count) = cliques::group(&centres, borders);
        let grouped = groups.iter().copied().zip(base as u32..).filter(|&(group, _)| group != NONE);
        let members = Lists::new(count, grouped);
        (0..count as u32).for_each(|group| self.add_parent(members.of(group)));
        self.children.append(members);
        cliques::merge(borders, &groups, count)
    }

    fn add_parent(&mut self, members: &[u32]) {
        let mut parent = self.node(members[0]).clone();
        for member in members[1..].iter().map(|&member| self.node(member)) {
            parent.places += member.places;
            let share = f64::from(member.places) / f64::from(parent.places);
            parent.centre = between(parent.centre, member.centre, share);
            parent.pace += (member.pace - parent.pace) * share as f32;
            parent.bounds = parent.bounds.union(member.bounds);
        }
        let off_centre = |spot: &u32| distance(self.node(*spot).centre, parent.centre);
        let spots = members.iter().map(|&member| self.node(member).spot);
        parent.spot = spots.min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))).unwrap_or(parent.spot);
        parent.level += 1;
        for &member in members {
            self.nodes[member as usize].parent = self.nodes.len() as u32;
        }
        self.nodes.push(parent);
    }

    /// Numbers the places depth first. Parents come after their children, so one pass backwards does it.
    fn order(&mut self) {
        let mut next_root = 0;
        for id in (0..self.nodes.len()).rev() {
            if self.nodes[id].parent == NONE {
                self.roots.push(id as u32);
                self.nodes[id].first = next_root;
                next_root += self.nodes[id].places;
            }
            let mut next = self.nodes[id].first;
            for &child in self.children.of(id as u32) {
                self.nodes[child as usize].first = next;
                next += self.nodes[child as usize].places;
            }
        }
    }

    fn index_rooms(&mut self, ground: &Ground) {
        let mut rooms: Vec<Option<u32>> = ground.places.iter().map(|(_, site)| site.room).collect();
        for id in self.places..self.nodes.len() {
            let children = self.children.of(id as u32);
            let first = rooms[children[0] as usize];
            rooms.push(first.filter(|_| children.iter().all(|&child| rooms[child as usize] == first)));
        }
        for (id, node) in self.nodes.iter().enumerate() {
            if let Some(room) = rooms[id].filter(|_| node.parent == NONE || rooms[node.parent as usize].is_none()) {
                self.rooms.entry(room).or_default().push(id as u32);
            }
        }
    }

    pub(super) fn node(&self, id: u32) -> &Node {
        &self.nodes[id as usize]
    }

    /// The box around the ground that a node stands for.
    pub(super) fn outline(&self, node: &Node) -> Bounds {
        let half = Vector::repeat(self.spacing / 2.0);
        Bounds { min: node.bounds.min - half, max: node.bounds.max + half }
    }

    /// The number of places, which is the number of nodes that a flat map updates.
    pub fn places(&self) -> usize {
        self.places
    }

    /// The number of levels, counting the places themselves.
    pub fn levels(&self) -> usize {
        self.nodes.last().map_or(0, |node| usize::from(node.level) + 1)
    }

    /// The place nearest to `point`, within three spacings, that `accept` agrees to. Use it with a test for walls to
    /// keep a sighting on its own side of a thin one.
    pub fn snap(&self, point: Point, accept: impl FnMut(Point) -> bool) -> Option<Point> {
        self.nearest(point, 3.0 * self.spacing, accept).map(|place| self.node(place).centre)
    }

    pub(super) fn nearest(&self, point: Point, mut limit: f64, mut accept: impl FnMut(Point) -> bool) -> Option<u32> {
        let away = |id: u32| self.node(id).bounds.distance_to(point);
        let (mut pending, mut best) = (self.roots.clone(), None);
        while let Some(id) = pending.pop() {
            if away(id) < limit {
                if self.node(id).level == 0 && accept(self.node(id).centre) {
                    (best, limit) = (Some(id), away(id));
                }
                let sorted = pending.len();
                pending.extend(self.children.of(id));
                pending[sorted..].sort_by(|&a, &b| away(b).total_cmp(&away(a)));
            }
        }
        best
    }
}
