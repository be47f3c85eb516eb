//! Rooms and openings, found from the geometry alone.
//!
//! Invariant: names and numbers follow reading order on the unturned map, so turning a map keeps them.

mod gaps;
mod rooms;
mod tactics;

use petgraph::graph::{NodeIndex, UnGraph};
use rand::Rng;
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
    /// It reaches the edge of the map.
    Outside,
}

impl RoomKind {
    /// The word that starts the names of such rooms.
    pub fn name(self) -> &'static str {
        ["room", "hall", "outside"][self as usize]
    }
}

/// A space that walls and openings bound.
#[derive(Clone, Debug, PartialEq)]
pub struct Room {
    /// Its handle.
    pub id: RoomId,
    /// Its name, such as `room-3`, `hall-1` or `outside-1`.
    pub name: String,
    /// What sort of space it is.
    pub kind: RoomKind,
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

    /// The openings to pass, in order, on the way between two rooms that passes fewest.
    pub fn room_path(&self, from: RoomId, to: RoomId) -> Option<Vec<OpeningId>> {
        let mut graph = UnGraph::<(), ()>::from_edges(self.openings().iter().map(|o| (o.rooms[0].0, o.rooms[1].0)));
        while graph.node_count() < self.rooms().len() {
            graph.add_node(());
        }
        let (_, path) = petgraph::algo::astar(&graph, from.0.into(), |node| node.index() == to.index(), |_| 1, |_| 0)?;
        let pass = |pair: &[NodeIndex]| {
            let [here, next] = [pair[0], pair[1]].map(|node| RoomId(node.index() as u32));
            let ways = self.neighbours(here).filter(|&(_, room)| room == next).map(|(opening, _)| opening);
            least(ways, |&opening| self.opening(opening).centre().distance(self.room(to).centre))
        };
        path.windows(2).map(pass).collect()
    }
}
