//! Rooms and openings, found from the geometry alone.
//!
//! Invariant: names and numbers follow reading order on the unturned map, so turning a map keeps them.

mod gaps;
mod labels;
mod rooms;
mod search;
mod tactics;

use std::sync::OnceLock;

use petgraph::graph::{NodeIndex, UnGraph};
use rand::Rng;
pub use search::Search;
pub use tactics::Hand;

use crate::geometry::least;
use crate::map::mesh::Mesh;
use crate::{DoorId, Map, OpeningId, RoomId, Segment, Vec2};

/// Metres before an opening at which it counts as seen, since a door in a thick wall lies in a recess.
pub const DOORSTEP: f32 = 0.6;

/// What sort of space a [`Room`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoomKind {
    /// Walled in, and not a hall.
    Room,
    /// Walled in, long and narrow.
    Hall,
    /// It lies along the edge of the map.
    Outside,
}

impl RoomKind {
    /// The word that starts the names of such rooms.
    pub fn name(self) -> &'static str {
        ["room", "hall", "outside"][self as usize]
    }

    /// The kind that this word names, in any letter case.
    pub fn named(word: &str) -> Option<Self> {
        [Self::Room, Self::Hall, Self::Outside].into_iter().find(|kind| kind.name().eq_ignore_ascii_case(word))
    }
}

/// A space that walls and openings bound.
#[derive(Clone, Debug, PartialEq)]
pub struct Room {
    /// Its handle.
    pub id: RoomId,
    /// Its name, such as `room-3`, `hall-1`, `outside-1`, or one that the map gives.
    pub name: String,
    /// What sort of space it is.
    pub kind: RoomKind,
    /// The map's own word for its kind, such as `office`; otherwise the name of `kind`.
    pub purpose: String,
    /// An open spot near its middle, always inside it.
    pub centre: Vec2,
    /// Its floor area in square metres.
    pub area: f32,
    /// Its outer boundary, anticlockwise.
    pub outline: Vec<Vec2>,
    /// A place to stand just inside each ordinary corner, anticlockwise.
    pub corners: Vec<Vec2>,
    /// The places where it turns round a corner that juts in.
    pub bends: Vec<Bend>,
    /// The ways in and out.
    pub openings: Vec<OpeningId>,
}

/// The turn of an L-shaped hall or room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bend {
    /// The corner that juts in.
    pub corner: Vec2,
    /// A place to stand in the turn, in view of both legs.
    pub middle: Vec2,
    /// A unit vector along each leg, away from the turn.
    pub legs: [Vec2; 2],
    /// The width of each leg.
    pub widths: [f32; 2],
}

/// A gap between two rooms.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    /// Its handle.
    pub id: OpeningId,
    /// Its name, such as `opening-2`.
    pub name: String,
    /// From jamb to jamb.
    pub span: Segment,
    /// The rooms to the left and to the right of the span.
    pub rooms: [RoomId; 2],
    /// The door that hangs in it.
    pub door: Option<DoorId>,
    /// Whether it is a window.
    pub window: bool,
}

impl Opening {
    /// The point half way between the jambs.
    pub fn centre(&self) -> Vec2 {
        self.span.middle()
    }

    /// The distance between the jambs.
    pub fn width(&self) -> f32 {
        self.span.length()
    }

    /// The room that it leads to from `room`.
    pub fn other(&self, room: RoomId) -> RoomId {
        self.rooms[usize::from(self.rooms[0] == room)]
    }

    /// The unit vector that points through it into `room`.
    pub fn normal_into(&self, room: RoomId) -> Vec2 {
        self.span.direction().perp() * if self.rooms[0] == room { 1.0 } else { -1.0 }
    }
}

#[derive(Clone)]
pub(crate) struct Layout {
    rooms: Vec<Room>,
    openings: Vec<Opening>,
    /// Free space, cut at the openings.
    mesh: Mesh,
    /// The room of each part of the mesh, and the part of each room.
    room_of: Vec<Option<RoomId>>,
    parts: Vec<usize>,
    /// For each room, the points that a [`Search`] of it must see.
    samples: Vec<OnceLock<Vec<Vec2>>>,
}

impl Map {
    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::find(self))
    }

    /// Every room, hall and stretch of the outdoors.
    pub fn rooms(&self) -> &[Room] {
        &self.layout().rooms
    }

    /// The room with this handle.
    pub fn room(&self, id: RoomId) -> &Room {
        &self.rooms()[id.index()]
    }

    /// Every opening.
    pub fn openings(&self) -> &[Opening] {
        &self.layout().openings
    }

    /// The opening with this handle.
    pub fn opening(&self, id: OpeningId) -> &Opening {
        &self.openings()[id.index()]
    }

    /// The room that holds a point; `None` in a solid or off the map.
    pub fn room_at(&self, point: Vec2) -> Option<RoomId> {
        let layout = self.layout();
        layout.room_of[layout.mesh.part_at(point)?]
    }

    /// The point that a name stands for: a mark, or the centre of a room or of an opening.
    pub fn place(&self, name: &str) -> Option<Vec2> {
        let named = |known: &str| known.eq_ignore_ascii_case(name);
        (self.mark(name))
            .or_else(|| self.rooms().iter().find(|room| named(&room.name)).map(|room| room.centre))
            .or_else(|| self.openings().iter().find(|opening| named(&opening.name)).map(Opening::centre))
    }

    /// A point where a body fits, drawn evenly from a room.
    pub fn random_point_in(&self, room: RoomId, rng: &mut (impl Rng + ?Sized), radius: f32) -> Option<Vec2> {
        let layout = self.layout();
        self.first_free(radius, || layout.mesh.sample(layout.parts[room.index()], rng))
    }

    /// Each opening of a room, with the room that it leads to.
    pub fn neighbours(&self, room: RoomId) -> impl Iterator<Item = (OpeningId, RoomId)> {
        self.room(room).openings.iter().map(move |&opening| (opening, self.opening(opening).other(room)))
    }

    /// The openings to pass, in order, on the way between two rooms that passes fewest. A window counts as five.
    pub fn room_path(&self, from: RoomId, to: RoomId) -> Option<Vec<OpeningId>> {
        let effort = |opening: &Opening| if opening.window { 5 } else { 1 };
        let ways = self.openings().iter().map(|opening| (opening.rooms[0].0, opening.rooms[1].0, effort(opening)));
        let mut graph = UnGraph::<(), u32>::from_edges(ways);
        while graph.node_count() < self.rooms().len() {
            graph.add_node(());
        }
        let is_goal = |node: NodeIndex| node.index() == to.index();
        let (_, path) = petgraph::algo::astar(&graph, from.0.into(), is_goal, |way| *way.weight(), |_| 0)?;
        let pass = |pair: &[NodeIndex]| {
            let [here, next] = [pair[0], pair[1]].map(|node| RoomId(node.index() as u32));
            let ways = self.neighbours(here).filter(|&(_, room)| room == next).map(|(opening, _)| opening);
            let left = |opening: &Opening| opening.centre().distance(self.room(to).centre);
            least(ways, |&way| left(self.opening(way)) + if self.opening(way).window { 1e5 } else { 0.0 })
        };
        path.windows(2).map(pass).collect()
    }
}
