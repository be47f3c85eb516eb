//! What a map is made from: the plain lists that a reader or a generator fills in.

use indexmap::IndexMap;

use super::{Grid, Heights, Map, Terrain};
use crate::error::MapError;
use crate::geometry::{Segment, Vec2, WELD, extent, rectangle, signed_area};
use crate::segments::Segments;

/// No point of a map lies further than this from the origin along either axis, in metres.
pub const MAX_COORDINATE: f32 = 20_000.0;
/// The most segments in a map, counted after they are split where they meet.
pub(crate) const MAX_SEGMENTS: usize = 400_000;
/// The open ground that is left around a map whose size is not given.
const MARGIN: f32 = 2.0;
/// Measured walls that come this close are taken to meet.
const CRACK: f32 = 0.45;

/// A door: closed, it stops sight and shots and muffles sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Door {
    /// The gap that it closes.
    pub span: Segment,
    /// Whether it starts open.
    pub open: bool,
}

/// A name and a kind for the room that holds a point.
#[derive(Clone, Debug, PartialEq)]
pub struct RoomLabel {
    /// The room's name.
    pub name: String,
    /// `room`, `hall`, `outside`, or a word of the map's own, such as `office`, for a sort of room.
    pub kind: String,
    /// Any point in it.
    pub at: Vec2,
}

/// The parts of a map. Walls may overlap and cross.
#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    /// The corners of the map's edge, anticlockwise.
    pub frame: [Vec2; 4],
    /// Walls of no thickness.
    pub walls: Vec<Segment>,
    /// Polygons that stop movement and sight.
    pub solids: Vec<Vec<Vec2>>,
    /// Polygons that stop movement on the ground but not sight, such as water.
    pub pits: Vec<Vec<Vec2>>,
    /// Doors.
    pub doors: Vec<Door>,
    /// Gaps that count as openings even if the geometry alone would not show it.
    pub doorways: Vec<Segment>,
    /// Gaps that are seen and fired through, and are slow to climb through. Their sills are low cover.
    pub windows: Vec<Segment>,
    /// The rooms that have names of their own.
    pub rooms: Vec<RoomLabel>,
    /// Low cover.
    pub cover: Vec<Segment>,
    /// Named points.
    pub marks: IndexMap<String, Vec2>,
    /// Named lines, such as patrol routes.
    pub routes: IndexMap<String, Vec<Vec2>>,
    /// Patches of terrain. A later one lies over an earlier one, and the rest is open.
    pub terrain: Vec<(Terrain, [Vec2; 4])>,
    /// The lie of the land, if it is not flat.
    pub heights: Option<Heights>,
    /// The cells, if the map was drawn as a grid.
    pub grid: Option<Grid>,
    /// The names of the layers, if the map came from Tiled.
    pub layers: Vec<String>,
}

impl Blueprint {
    /// Open ground with its south-west corner at the origin.
    pub fn sized(width: f32, height: f32) -> Self {
        Self { frame: rectangle(Vec2::ZERO, Vec2::new(width, height)), ..Self::default() }
    }

    /// Checks the parts and joins them into a map.
    pub fn build(self) -> Result<Map, MapError> {
        let map = Map::new(self)?;
        let fault = map.misplaced_labels().next().map(|(_, fault)| fault);
        fault.map_or(Ok(map), Err)
    }

    /// Puts the frame around everything else, with a margin.
    pub(crate) fn fit_frame(&mut self) {
        let (low, high) = extent(self.contents().map(|point| *point));
        self.frame = if low.is_finite() { rectangle(low - MARGIN, high + MARGIN) } else { [Vec2::ZERO; 4] };
    }

    /// Every point but the frame's.
    fn contents(&mut self) -> impl Iterator<Item = &mut Vec2> {
        let spans = self.doors.iter_mut().map(|door| &mut door.span);
        let segments = self.walls.iter_mut().chain(&mut self.doorways).chain(&mut self.cover).chain(spans);
        (segments.chain(&mut self.windows))
            .flat_map(|segment| [&mut segment.a, &mut segment.b])
            .chain(self.solids.iter_mut().chain(&mut self.pits).chain(self.routes.values_mut()).flatten())
            .chain(self.marks.values_mut())
            .chain(self.rooms.iter_mut().map(|room| &mut room.at))
            .chain(self.terrain.iter_mut().flat_map(|(_, corners)| corners))
    }

    /// Moves every point by `to`, which must keep straight lines straight.
    pub(crate) fn transformed(mut self, to: impl Fn(Vec2) -> Vec2) -> Self {
        self.contents().for_each(|point| *point = to(*point));
        self.frame = self.frame.map(&to);
        self
    }

    /// Refuses points beyond `limit`, and a frame with no room in it.
    pub(crate) fn check(&mut self, limit: f32) -> Result<(), MapError> {
        let parts = self.doors.len() + self.doorways.len() + self.cover.len() + self.terrain.len() + self.marks.len();
        let parts = parts + self.windows.len() + self.rooms.len();
        if parts + self.routes.values().map(Vec::len).sum::<usize>() > MAX_SEGMENTS {
            let cause =
                format!("the map has more than {MAX_SEGMENTS} doors, marks, waypoints and pieces of cover and terrain");
            return Err(MapError::new(cause, "simplify it, or use a part of it"));
        }
        let frame = self.frame;
        let astray = |point: &Vec2| !point.is_finite() || point.abs().max_element() > limit;
        if let Some(Vec2 { x, y }) = self.contents().map(|point| *point).chain(frame).find(astray) {
            let help = format!("keep every point within {MAX_COORDINATE} m of the origin");
            return Err(MapError::new(format!("the map reaches to ({x}, {y})"), help));
        }
        if signed_area(&frame) < 0.9 || frame[0].distance(frame[1]).min(frame[1].distance(frame[2])) < 0.9 {
            return Err(MapError::new("the map has no area", "make it at least 1 m wide and 1 m high"));
        }
        Ok(())
    }

    pub(crate) fn too_detailed() -> MapError {
        MapError::new(format!("the map has more than {MAX_SEGMENTS} wall segments"), "simplify it, or use a part of it")
    }
}

impl Map {
    /// Flat, open ground.
    pub fn open(width: f32, height: f32) -> Result<Self, MapError> {
        MapError::unless_within("width", width, 1.0, MAX_COORDINATE)?;
        MapError::unless_within("height", height, 1.0, MAX_COORDINATE)?;
        Blueprint::sized(width, height).build()
    }

    /// A map from measured walls and open doorways. Walls that nearly meet are joined.
    pub fn from_segments(walls: &[Segment], doors: &[Segment]) -> Result<Self, MapError> {
        let mut plan = Blueprint { walls: walls.to_vec(), doorways: doors.to_vec(), ..Blueprint::default() };
        plan.fit_frame();
        plan.check(MAX_COORDINATE)?;
        let measured = Segments::new(walls.to_vec());
        for (own, wall) in walls.iter().enumerate() {
            for end in [wall.a, wall.b] {
                let others = measured.index.near(end, CRACK).filter(|&other| other != own);
                let joins = others.map(|other| Segment::new(end, walls[other].nearest(end)));
                // A very short join could be welded away and leave its gap, so it runs on through the other wall.
                let through = |join: Segment| Segment::new(end, end + join.direction() * join.length().max(5.0 * WELD));
                plan.walls.extend(joins.filter(|join| join.length() < CRACK).take(4).map(through));
            }
        }
        plan.build()
    }

    /// The map turned anticlockwise about its centre, with its marks and routes. An angle that is not finite
    /// leaves it as it is.
    pub fn rotated(&self, angle: f32) -> Self {
        let (centre, turn) = (self.frame()[0].midpoint(self.frame()[2]), Vec2::from_angle(angle));
        let plan = self.blueprint().clone().transformed(|point| centre + turn.rotate(point - centre));
        Self::within(plan, 3.0 * MAX_COORDINATE).unwrap_or_else(|_| self.clone())
    }

    /// The map with every length multiplied by `factor`, heights too.
    pub fn scaled(&self, factor: f32) -> Result<Self, MapError> {
        MapError::unless_within("scale", factor, 0.01, 1000.0)?;
        let mut plan = self.blueprint().clone().transformed(|point| point * factor);
        plan.heights.iter_mut().flat_map(|heights| &mut heights.values).for_each(|height| *height *= factor);
        plan.build()
    }
}
