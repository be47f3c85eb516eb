//! The map: everything about a place that never changes.
//!
//! Invariant: a map is immutable. Its rooms and route graphs are worked out on first use, and are the same
//! whoever asks first.

mod blueprint;
mod delaunay;
mod grid;
mod ground;
mod hint_grid;
mod layout;
pub(crate) mod mesh;
pub(crate) mod network;
pub(crate) mod route;
mod space;

use std::collections::HashSet;
use std::sync::OnceLock;

use indexmap::IndexMap;

pub(crate) use blueprint::MAX_SEGMENTS;
pub use blueprint::{Blueprint, Door, MAX_COORDINATE, RoomLabel};
pub use grid::Grid;
pub use ground::{Heights, Terrain};
use layout::Layout;
pub use layout::{Bend, DOORSTEP, Hand, Opening, Room, RoomKind, Search};
use mesh::Mesh;
use network::{Line, Network};
use route::Routers;
pub use route::{GridRouter, GridTask, Route};
pub use space::FreeGrid;

use crate::geometry::{Index, WELD, encloses, extent, least, sides};
use crate::segments::Segments;
use crate::{MapError, Segment, Vec2};

/// Walls, doors, cover and ground, with the rooms and routes that follow from them. Share it in an `Arc`.
#[derive(Clone)]
pub struct Map {
    plan: Blueprint,
    walls: Vec<Segment>,
    pits: Vec<Vec<Vec2>>,
    /// What stops movement, and which kind of line each piece is.
    pub(crate) barriers: Segments,
    pub(crate) lines: Vec<Line>,
    /// What stops sight, doors apart.
    pub(crate) screens: Segments,
    pub(crate) door_spans: Segments,
    pub(crate) window_spans: Segments,
    /// Cover, and the sills of windows.
    pub(crate) low_cover: Segments,
    patches: Index,
    pub(crate) mesh: Mesh,
    /// The largest connected part of free space.
    main_part: usize,
    pub(crate) layout: OnceLock<Layout>,
    pub(crate) routers: Routers,
}

impl Map {
    pub(crate) fn new(plan: Blueprint) -> Result<Self, MapError> {
        Self::within(plan, MAX_COORDINATE)
    }

    fn within(mut plan: Blueprint, limit: f32) -> Result<Self, MapError> {
        plan.check(limit)?;
        plan.solids.retain(|polygon| polygon.len() > 2);
        plan.pits.retain(|polygon| polygon.len() > 2);
        let mut pits = plan.pits.clone();
        if let Some(heights) = &plan.heights {
            heights.check()?;
            pits.extend(heights.cliffs(&plan.frame)?);
        }
        let walls = plan.walls.iter().copied().chain(plan.solids.iter().flat_map(|solid| sides(solid)));
        let mut lines: Vec<_> = walls.map(|wall| (wall, Line::Wall)).collect();
        lines.extend(sides(&plan.frame).map(|edge| (edge, Line::Frame)));
        lines.extend(pits.iter().flat_map(|pit| sides(pit)).map(|edge| (edge, Line::Brink)));
        let mut network = Network::new(&lines)?;

        let filled: Vec<_> = plan.solids.iter().chain(&pits).collect();
        let index = Index::new(filled.iter().map(|polygon| polygon.iter().copied()));
        let mesh = Mesh::new(&mut network, |point| {
            encloses(&plan.frame, point) && !index.near(point, 0.0).any(|polygon| encloses(filled[polygon], point))
        })?;
        let main_part = least(0..mesh.part_count(), |&part| -mesh.area(part))
            .ok_or_else(|| MapError::new("the map has no free space", "leave some floor between the walls"))?;

        // A line with no free space on either side is dropped, unless it can be seen across a pit.
        let unseen = |edge: &usize| mesh.edges[*edge].line.is_some() && mesh.parts_beside(*edge) == [None, None];
        let buried: HashSet<_> = (0..mesh.edges.len()).filter(unseen).map(|edge| mesh.ends(edge)).collect();
        let in_the_open = |wall: Segment| {
            let beside = [1.0, -1.0].map(|hand| wall.middle() + wall.direction().perp() * hand * WELD);
            let in_pit = |p: Vec2| index.near(p, 0.0).any(|i| i >= plan.solids.len() && encloses(filled[i], p));
            beside.into_iter().any(in_pit)
        };
        let mut pieces = std::mem::take(&mut network.pieces);
        pieces.retain(|&(ends, line)| {
            !buried.contains(&ends) || line == Line::Wall && in_the_open(network.segment(ends))
        });
        network.pieces = pieces;
        let segments = |wanted: fn(Line) -> bool| {
            let pieces = network.pieces.iter().filter(|piece| wanted(piece.1));
            Segments::new(pieces.map(|piece| network.segment(piece.0)).collect())
        };
        Ok(Self {
            walls: network.straight_walls(),
            barriers: segments(|_| true),
            lines: network.pieces.iter().map(|piece| piece.1).collect(),
            screens: segments(|line| line == Line::Wall),
            door_spans: Segments::new(plan.doors.iter().map(|door| door.span).collect()),
            window_spans: Segments::new(plan.windows.clone()),
            low_cover: Segments::new([&plan.cover[..], &plan.windows].concat()),
            patches: Index::new(plan.terrain.iter().map(|patch| patch.1)),
            layout: OnceLock::new(),
            routers: Routers::default(),
            mesh,
            main_part,
            pits,
            plan,
        })
    }

    /// What the map was made from.
    pub fn blueprint(&self) -> &Blueprint {
        &self.plan
    }

    /// The corners of the map's edge, anticlockwise. No body leaves it.
    pub fn frame(&self) -> [Vec2; 4] {
        self.plan.frame
    }

    /// The south-west and north-east corners of the upright box around the map.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        extent(self.plan.frame)
    }

    /// The width and height of the map along its own edges, however it is turned.
    pub fn size(&self) -> Vec2 {
        let [origin, east, _, north] = self.plan.frame;
        Vec2::new(origin.distance(east), origin.distance(north))
    }

    /// Where a point lay before the map was turned, measured from the map's first corner.
    pub(crate) fn local(&self, point: Vec2) -> Vec2 {
        let [origin, east, ..] = self.plan.frame;
        let east = (east - origin).normalize();
        Vec2::new(east.dot(point - origin), east.perp_dot(point - origin))
    }

    /// Every wall and every exposed face of a solid, each as long as it runs straight.
    pub fn walls(&self) -> &[Segment] {
        &self.walls
    }

    /// The polygons that are filled in.
    pub fn solids(&self) -> &[Vec<Vec2>] {
        &self.plan.solids
    }

    /// The polygons that can be seen across but not crossed: water, and ground that is too steep.
    pub fn pits(&self) -> &[Vec<Vec2>] {
        &self.pits
    }

    /// The low cover.
    pub fn cover(&self) -> &[Segment] {
        &self.plan.cover
    }

    /// The windows.
    pub fn windows(&self) -> &[Segment] {
        &self.plan.windows
    }

    /// The doors, in the order of their [`DoorId`](crate::DoorId)s.
    pub fn doors(&self) -> &[Door] {
        &self.plan.doors
    }

    /// The named points.
    pub fn marks(&self) -> &IndexMap<String, Vec2> {
        &self.plan.marks
    }

    /// The point with this name, in any letter case if none matches exactly.
    pub fn mark(&self, name: &str) -> Option<Vec2> {
        let loosely = || self.marks().iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, at)| at);
        self.marks().get(name).or_else(loosely).copied()
    }

    /// The named lines, such as patrol routes.
    pub fn routes(&self) -> &IndexMap<String, Vec<Vec2>> {
        &self.plan.routes
    }
}

impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Map").field("size", &self.size()).field("walls", &self.walls.len()).finish_non_exhaustive()
    }
}
