//! Cuts free space at the gaps, and describes the rooms that this leaves.

use std::sync::OnceLock;

use petgraph::unionfind::UnionFind;

use super::gaps::{self, Gap, PILLAR};
use super::{Bend, Layout, Opening, Room, RoomKind};
use crate::geometry::{PERSON_RADIUS, Segment, Vec2, least, sides, signed_area};
use crate::ids::{OpeningId, RoomId};
use crate::map::Map;
use crate::map::mesh::{Corner, Mesh};
use crate::map::network::{Line, Network};

/// A space smaller than this, in square metres, is a recess or a deep doorway and no room.
const SMALLEST_ROOM: f32 = 2.5;
/// A corner between shorter walls than this is a door frame.
const SHORTEST_WALL: f32 = 0.9;
/// A space with less than this share of its outer boundary on the map's edge only has a way out there.
const OPEN_TO_THE_EDGE: f32 = 0.03;

impl Layout {
    pub(super) fn find(map: &Map) -> Self {
        let gaps = gaps::find(map);
        let is_free = |point| map.mesh.part_at(point).is_some();
        let barriers = map.barriers.all.iter().copied().zip(map.lines.iter().copied());
        let lines: Vec<_> = barriers.chain(gaps.iter().zip(0..).map(|(gap, n)| (gap.span, Line::Gap(n)))).collect();
        // A map at the very limit of detail has no room for the gaps too, and is left uncut.
        let cut = Network::new(&lines).and_then(|mut network| Mesh::new(&mut network, is_free));
        let mut mesh = cut.unwrap_or_else(|_| map.mesh.clone());
        let kept = dividing(&mesh, &gaps);
        for edge in &mut mesh.edges {
            edge.line.take_if(|line| matches!(*line, Line::Gap(gap) if !kept[gap as usize]));
        }
        mesh.find_parts(is_free);

        let mut rings = vec![Vec::new(); mesh.part_count()];
        mesh.outlines().into_iter().for_each(|(part, ring)| rings[part].push(ring));
        let mut on_edge = vec![0.0; rings.len()];
        for edge in (0..mesh.edges.len()).filter(|&edge| mesh.edges[edge].line == Some(Line::Frame)) {
            let length = mesh.segment(edge).length();
            mesh.parts_beside(edge).into_iter().flatten().for_each(|part| on_edge[part] += length);
        }
        // Each piece of the edge has been counted twice, once in each direction.
        let is_outdoors = |part: usize| {
            let boundary = outer(&rings[part]).iter().map(|corner| corner.sides[1].length()).sum::<f32>();
            on_edge[part] > 2.0 * OPEN_TO_THE_EDGE * boundary
        };
        // Reading order on the unturned map, tilted a little so that rounding never decides a tie.
        let order = |point: Vec2| map.local(point).dot(Vec2::new(0.0317, -1.0));
        let mut parts: Vec<_> = (0..rings.len()).filter(|&part| mesh.area(part) > 0.5).collect();
        let centroids: Vec<_> = (0..rings.len()).map(|part| centroid(&mesh, part)).collect();
        parts.sort_by(|&a, &b| order(centroids[a]).total_cmp(&order(centroids[b])));
        // Rooms that only touch the edge are numbered last, so that walling one off renames no other.
        parts.sort_by_key(|&part| on_edge[part] > 0.0 && !is_outdoors(part));
        let label_of = |part| map.blueprint().rooms.iter().find(|label| mesh.part_at(label.at) == Some(part));

        let (mut rooms, mut room_of, mut counts) = (Vec::new(), vec![None; rings.len()], [0; 3]);
        for (&part, id) in parts.iter().zip((0..).map(RoomId)) {
            let kind = if is_outdoors(part) { RoomKind::Outside } else { indoor_kind(mesh.area(part), &rings[part]) };
            counts[kind as usize] += 1;
            room_of[part] = Some(id);
            let name = format!("{}-{}", kind.name(), counts[kind as usize]);
            let (name, purpose) = label_of(part).map_or((name, kind.name()), |label| (label.name.clone(), &label.kind));
            rooms.push(Shape { map, mesh: &mesh, part, rings: &rings[part] }.describe(id, name, purpose));
        }

        let joins = gaps.iter().zip(parts_beside(&mesh, &gaps));
        let joins = joins.filter_map(|(gap, beside)| Some((gap, [room_of[beside?[0]]?, room_of[beside?[1]]?])));
        let mut joins: Vec<_> = joins.filter(|(_, [left, right])| left != right).collect();
        joins.sort_by(|a, b| order(a.0.span.middle()).total_cmp(&order(b.0.span.middle())));
        let mut openings = Vec::new();
        for ((&Gap { span, door, window, .. }, [left, right]), id) in joins.into_iter().zip((0..).map(OpeningId)) {
            let (span, pair) =
                if left < right { (span, [left, right]) } else { (Segment::new(span.b, span.a), [right, left]) };
            pair.iter().for_each(|room| rooms[room.index()].openings.push(id));
            openings.push(Opening { id, name: format!("opening-{}", id.0 + 1), span, rooms: pair, door, window });
        }
        Self { samples: vec![OnceLock::new(); rooms.len()], rooms, openings, mesh, room_of, parts }
    }
}

/// For each gap that is in the mesh, the parts to its left and right.
fn parts_beside(mesh: &Mesh, gaps: &[Gap]) -> Vec<Option<[usize; 2]>> {
    let mut beside = vec![(0.0, None); gaps.len()];
    for edge in 0..mesh.edges.len() {
        if let (Some(Line::Gap(gap)), [Some(left), Some(right)]) = (mesh.edges[edge].line, mesh.parts_beside(edge)) {
            let piece = mesh.segment(edge);
            let length = (piece.b - piece.a).dot(gaps[gap as usize].span.direction());
            if length > beside[gap as usize].0 {
                beside[gap as usize] = (length, Some([left, right]));
            }
        }
    }
    beside.into_iter().map(|(_, parts)| parts).collect()
}

/// Which gaps part two rooms, once spaces too small to be rooms have joined a neighbour.
fn dividing(mesh: &Mesh, gaps: &[Gap]) -> Vec<bool> {
    let beside = parts_beside(mesh, gaps);
    let mut areas: Vec<_> = (0..mesh.part_count()).map(|part| mesh.area(part)).collect();
    // A crossing of halls is nearly all opening, whatever its area.
    let mut walled = vec![0.0; areas.len()];
    for edge in 0..mesh.edges.len() {
        if let (Some(line), [Some(part), _]) = (mesh.edges[edge].line, mesh.parts_beside(edge)) {
            walled[part] += mesh.segment(edge).length() * if matches!(line, Line::Gap(_)) { -0.5 } else { 1.0 };
        }
    }
    let mut joined = UnionFind::new(areas.len());
    // The gaps are in order of trust, so the least trusted go first.
    for (_, beside) in gaps.iter().zip(&beside).rev().filter(|(gap, _)| !gap.given) {
        let Some([a, b]) = beside.map(|parts| parts.map(|part| joined.find_mut(part))) else { continue };
        if [a, b].iter().any(|&part| areas[part] < SMALLEST_ROOM || walled[part] < 0.0) && joined.union(a, b) {
            let root = joined.find_mut(a);
            (areas[root], walled[root]) = (areas[a] + areas[b], walled[a].max(walled[b]));
        }
    }
    beside.iter().map(|beside| beside.is_some_and(|[a, b]| !joined.equiv(a, b))).collect()
}

fn points(ring: &[Corner]) -> Vec<Vec2> {
    ring.iter().map(|corner| corner.at).collect()
}

/// The outline that encloses the others.
fn outer(rings: &[Vec<Corner>]) -> &[Corner] {
    least(rings, |ring| -signed_area(&points(ring))).map_or(&[], Vec::as_slice)
}

fn centroid(mesh: &Mesh, part: usize) -> Vec2 {
    let moment = mesh.patches(part).map(|(centre, area)| centre.as_dvec2() * f64::from(area));
    (moment.reduce(|a, b| a + b).unwrap_or_default() / f64::from(mesh.area(part))).as_vec2()
}

/// A hall is long and narrow, judged by the rectangle with the same area and the same length of wall.
fn indoor_kind(area: f32, rings: &[Vec<Corner>]) -> RoomKind {
    let lengths = rings.iter().map(|ring| ring.iter().map(|corner| corner.sides[1].length()).sum::<f32>());
    let half = lengths.filter(|&length| length > PILLAR).sum::<f32>() / 2.0;
    let width = (half - (half * half - 4.0 * area).max(0.0).sqrt()) / 2.0;
    let slenderness = (half - width) / width;
    let hall = (width < 2.25 && slenderness > 2.05) || (width < 3.25 && slenderness > 3.55);
    if hall { RoomKind::Hall } else { RoomKind::Room }
}

/// One part of the mesh, with its outlines.
struct Shape<'a> {
    map: &'a Map,
    mesh: &'a Mesh,
    part: usize,
    rings: &'a [Vec<Corner>],
}

impl Shape<'_> {
    fn holds(&self, point: Vec2) -> bool {
        self.mesh.part_at(point) == Some(self.part) && self.map.is_free(point, PERSON_RADIUS)
    }

    fn describe(&self, id: RoomId, name: String, purpose: &str) -> Room {
        let (kind, outer) = (RoomKind::named(purpose).unwrap_or(RoomKind::Room), outer(self.rings));
        let outline = points(outer);
        let proper = || outer.iter().filter(|corner| corner.shorter_side() > SHORTEST_WALL);
        let standing = |corner: &Corner| {
            let inward = corner.sides.iter().map(|side| side.direction().perp()).sum::<Vec2>().normalize_or_zero();
            corner.at + inward * 0.5 / (corner.turn / 2.0).cos()
        };
        let corners = proper().filter(|corner| corner.turn > 0.7).map(standing).filter(|&at| self.holds(at)).collect();
        let jutting = proper().filter(|corner| kind != RoomKind::Outside && (-2.3..-0.7).contains(&corner.turn));
        let bends: Vec<_> = jutting.filter_map(|corner| self.bend(corner, &outline)).collect();
        let (centre, area) = (self.centre(&bends), self.mesh.area(self.part));
        Room {
            id,
            name,
            kind,
            purpose: purpose.to_lowercase(),
            centre,
            area,
            outline,
            corners,
            bends,
            openings: Vec::new(),
        }
    }

    fn bend(&self, corner: &Corner, outline: &[Vec2]) -> Option<Bend> {
        let legs = [-corner.sides[0].direction(), corner.sides[1].direction()];
        let across = corner.sides.map(|side| side.direction().perp());
        let width_at = |leg: usize, along: f32| {
            let from = corner.at + legs[leg] * along.min(corner.sides[leg].length() - 0.1) + across[leg] * 0.05;
            let line = Segment::new(from, from + across[leg] * 20.0);
            least(sides(outline).filter_map(|side| line.crossing(&side)), |&share| share)
                .map(|share| share * 20.0 + 0.05)
        };
        // A doorway in the far wall makes the leg look wider than it is, so measure in several places.
        let width = |leg| least([0.1, 1.2, 2.3].into_iter().filter_map(|along| width_at(leg, along)), |&width| width);
        let widths = [width(0)?, width(1)?];
        // Where the centre lines of the two legs meet.
        let middle = corner.at - (legs[1] * widths[0] + legs[0] * widths[1]) / (-2.0 * corner.turn.sin());
        self.holds(middle).then_some(Bend { corner: corner.at, middle, legs, widths })
    }

    /// The centroid if one can stand well clear there, or else an open spot near it.
    fn centre(&self, bends: &[Bend]) -> Vec2 {
        let centroid = centroid(self.mesh, self.part);
        if self.holds(centroid) && self.map.clearance(centroid) > 0.73 {
            return centroid;
        }
        let open = |spot: &Vec2| 0.01 * spot.distance(centroid) - self.map.clearance(*spot).min(2.0);
        let spots =
            self.mesh.patches(self.part).map(|(centre, _)| centre).chain(self.holds(centroid).then_some(centroid));
        least(bends.iter().map(|bend| bend.middle), open).or_else(|| least(spots, open)).unwrap_or(centroid)
    }
}
