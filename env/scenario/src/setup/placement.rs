//! Where things start: a point, a name, or a random spot that meets some conditions.

use std::collections::HashSet;
use std::f32::consts::TAU;

use mindfield_embodied::{Ground, Stream, symbol_of};
use mindfield_grammar::Diagnostic;
use mindfield_world::{Map, PERSON_RADIUS, RoomKind, Vec2, direction, heading_of};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::file::{Item, Node};
use crate::minds::Library;
use crate::simulation::Recruit;

const ATTEMPTS: usize = 2000;
/// The most tries for one point, counting those for the points that it is placed by.
const NESTED_ATTEMPTS: usize = 50 * ATTEMPTS;
const MAX_SQUEEZED: usize = 50;
const KEYS: [&str; 10] =
    ["region", "room", "near", "within", "beyond", "direction", "between", "share", "away_from", "hidden_from"];
/// The keys that say where a point is drawn from. Only the first that is given counts.
const AREAS: [&str; 4] = ["region", "near", "between", "room"];

/// How coordinates typed in the file move when the map is turned.
#[derive(Clone, Copy, Default)]
pub(super) struct Rotation {
    pub angle: f32,
    pub shift: Vec2,
}

impl Rotation {
    pub fn apply(self, point: Vec2) -> Vec2 {
        direction(self.angle).rotate(point) + self.shift
    }
}

/// Reads placements for one thing.
pub(super) struct Placer<'a> {
    pub ground: &'a Ground,
    pub turn: Rotation,
    /// Where warnings go.
    pub library: &'a Library,
    /// The agents that have been placed so far.
    pub bodies: &'a [Recruit],
    /// The groups so far that have no members.
    pub empty_groups: &'a [String],
    /// How much room the thing needs; none if walls do not matter to it.
    pub radius: Option<f32>,
    /// Which of its group or set it is, from 0.
    pub member: usize,
}

impl Placer<'_> {
    pub fn point(&self, node: &Node, random: &mut Stream) -> Result<Vec2, Diagnostic> {
        self.point_where(node, random, &|_| true)
    }

    /// A point that `node` describes. One that is drawn at random also passes `suits`.
    pub fn point_where(
        &self,
        node: &Node,
        random: &mut Stream,
        suits: &dyn Fn(Vec2) -> bool,
    ) -> Result<Vec2, Diagnostic> {
        self.search(node, random, suits, &mut { NESTED_ATTEMPTS })
    }

    fn search(
        &self,
        node: &Node,
        random: &mut Stream,
        suits: &dyn Fn(Vec2) -> bool,
        tries: &mut usize,
    ) -> Result<Vec2, Diagnostic> {
        let map = self.ground.map();
        let is_free = |point| self.radius.is_none_or(|radius| map.is_free(point, radius));
        if node.table().is_err() && node.text() != Ok("anywhere") {
            let points = self.points(node)?;
            let point = points[self.member % points.len()];
            return self
                .radius
                .filter(|_| !is_free(point))
                .map_or(Ok(point), |radius| self.step_clear(node, point, radius));
        }
        if node.table().is_ok() {
            self.check_keys(node)?;
        }
        let away = node.optional("away_from", |node| self.all_points(node))?.unwrap_or_default();
        let watchers = node.optional("hidden_from", |node| self.all_points(node))?.unwrap_or_default();
        let beyond = node.number_or("beyond", 0.0..=1e6, if node.get("near").is_some() { 0.0 } else { 10.0 })? as f32;
        for _ in 0..ATTEMPTS {
            let Some(left) = tries.checked_sub(1) else { break };
            *tries = left;
            let Some(point) = self.sample(node, random, tries)? else { continue };
            if is_free(point)
                && away.iter().all(|other| other.distance(point) >= beyond)
                && watchers.iter().all(|watcher| !map.line_of_sight(*watcher, point))
                && suits(point)
            {
                return Ok(point);
            }
        }
        Err(node.fault(
            format!("no free spot like this turned up in {ATTEMPTS} tries"),
            "allow a larger area or smaller distances",
        ))
    }

    /// A point that merely brushes a wall steps back from it, and one that has a name goes as far as it must.
    fn step_clear(&self, node: &Node, point: Vec2, radius: f32) -> Result<Vec2, Diagnostic> {
        let (map, Vec2 { x, y }) = (self.ground.map(), point);
        let is_on_floor = map.clearance(point) > 0.0;
        match (map.nearest_free(point, radius), node.text()) {
            (Some(free), _) if free.distance(point) < radius * 0.99 => Ok(free),
            (Some(free), Ok(name)) => {
                if !is_on_floor {
                    let message = format!("`{name}` is in a wall or off the map, so the nearest free point is used");
                    self.library.warn(node.doubt(message, "move it onto free ground"));
                }
                Ok(free)
            }
            (nearest, _) => Err(node.fault(
                match is_on_floor {
                    true => format!("{x:.1}, {y:.1} is too near a wall for a body of radius {radius} m"),
                    false => format!("{x:.1}, {y:.1} is in a wall or off the map"),
                },
                nearest.map_or("there is no free point near it: choose more open ground".to_owned(), |free| {
                    format!("the nearest free point is [{:.1}, {:.1}]", free.x, free.y)
                }),
            )),
        }
    }

    /// Refuses unknown keys, and warns of those that [`Self::sample`] will pass over.
    fn check_keys(&self, node: &Node) -> Result<(), Diagnostic> {
        let area = AREAS.into_iter().find(|key| node.get(key).is_some());
        for (key, value) in node.only(&KEYS)?.table()? {
            let (reason, help) = match (key.as_str(), area) {
                (key, Some(area)) if key != area && AREAS.contains(&key) => {
                    (format!("beside `{area}`"), "give one of `region`, `near`, `between` and `room`")
                }
                ("within" | "direction" | "beyond", Some("near")) | ("share", Some("between")) => continue,
                ("beyond", _) if node.get("away_from").is_some() => continue,
                ("within" | "direction" | "beyond", _) => ("without `near`".to_owned(), "add `near = WHERE`"),
                ("share", _) => ("without `between`".to_owned(), "add `between = [WHERE, WHERE]`"),
                _ => continue,
            };
            self.library.warn(value.key().doubt(format!("`{key}` has no effect {reason}"), help));
        }
        Ok(())
    }

    fn sample(&self, node: &Node, random: &mut Stream, tries: &mut usize) -> Result<Option<Vec2>, Diagnostic> {
        let mut other = |node: &Node, random: &mut Stream| self.loose().search(node, random, &|_| true, tries);
        let (map, radius) = (self.ground.map(), self.radius.unwrap_or(PERSON_RADIUS));
        if let Some(region) = node.get("region") {
            let [x0, y0, x1, y1] = region.numbers()?.map(|metres: f64| metres as f32);
            let share = Vec2::new(random.random(), random.random());
            return Ok(Some(self.turn.apply(Vec2::new(x0, y0) + share * Vec2::new(x1 - x0, y1 - y0))));
        }
        if let Some(centre) = node.get("near") {
            let least = node.number_or("beyond", 0.0..=1e6, 0.0)?;
            let most = node.number_or("within", least..=1e6, least.max(3.0))?;
            let fixed =
                node.optional("direction", Node::number)?.map(|degrees| degrees.to_radians() as f32 + self.turn.angle);
            let angle = fixed.unwrap_or_else(|| random.random_range(0.0..TAU));
            let distance = random.random_range(least * least..=most * most).sqrt() as f32;
            return Ok(Some(other(centre, random)? + direction(angle) * distance));
        }
        if let Some(ends) = node.get("between") {
            let [a, b] = ends.list() else { return Err(ends.expected("a list of two places")) };
            let share = node.number_or("share", -10.0..=10.0, random.random())? as f32;
            return Ok(Some(other(a, random)?.lerp(other(b, random)?, share)));
        }
        let Some(wanted) = node.get("room") else { return Ok(map.random_point(random, radius)) };
        let name = wanted.text()?;
        let rooms = map.rooms().iter().filter(|room| match name {
            "random" => room.kind == RoomKind::Room,
            "hall" => room.kind == RoomKind::Hall,
            "outside" => room.kind == RoomKind::Outside,
            _ => room.name.eq_ignore_ascii_case(name) || room.purpose.eq_ignore_ascii_case(name),
        });
        let rooms: Vec<_> = rooms.collect();
        let room = rooms.choose(random).ok_or_else(|| {
            wanted.unknown("room on this map for", name, map.rooms().iter().map(|room| room.name.as_str()))
        })?;
        Ok(map.random_point_in(room.id, random, radius + 0.25))
    }

    /// The same, for points that nothing has to stand on.
    fn loose(&self) -> Self {
        Self { radius: None, ..*self }
    }

    /// The points of one name or pair of coordinates, or of a list of them. A group of none has none.
    fn all_points(&self, node: &Node) -> Result<Vec<Vec2>, Diagnostic> {
        let points = |node: &Node| match (self.points(node), node.text()) {
            (Err(_), Ok(name)) if self.empty_groups.iter().any(|group| group == name) => Ok(Vec::new()),
            (points, _) => points,
        };
        match &node.item {
            Item::List(items) if items.iter().all(|item| item.number().is_err()) => {
                Ok(items.iter().map(points).collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ => points(node),
        }
    }

    /// The points, at least one, of a name or a pair of coordinates.
    fn points(&self, node: &Node) -> Result<Vec<Vec2>, Diagnostic> {
        let Item::Text(name) = &node.item else {
            let [x, y] = node.numbers().map_err(|_| node.expected("a place: [x, y] or a name"))?;
            return Ok(vec![self.turn.apply(Vec2::new(x as f32, y as f32))]);
        };
        let mut points: Vec<_> = self.ground.places_called(name).iter().map(|place| place.position).collect();
        if points.is_empty() {
            points.extend(
                self.bodies.iter().filter(|body| body.name == *name || body.group == *name).map(|body| body.position),
            );
        }
        if points.is_empty() {
            points.extend(self.ground.room_called(symbol_of(name)).map(|room| self.ground.map().room(room).centre));
        }
        if points.is_empty() {
            let places = self.ground.places().values().map(|place| place.set.as_str());
            let known: indexmap::IndexSet<_> =
                places.chain(self.bodies.iter().map(|body| body.group.as_str())).collect();
            return Err(node.unknown("place or earlier agent", name, known.into_iter().chain(["anywhere"])));
        }
        Ok(points)
    }

    /// The heading that a `facing` value gives to a body at `position`.
    pub fn heading(&self, node: Option<&Node>, position: Vec2, random: &mut Stream) -> Result<f32, Diagnostic> {
        let Some(node) = node else { return Ok(self.turn.angle) };
        Ok(match (node.number(), node.text()) {
            (Ok(degrees), _) => (degrees % 360.0).to_radians() as f32 + self.turn.angle,
            (_, Ok("random")) => random.random_range(0.0..TAU),
            (_, Ok("open")) => {
                let view = |heading: &f32| self.ground.map().ray(position, *heading, 1e3);
                let headings = (0..16).map(|step| self.turn.angle + step as f32 * TAU / 16.0);
                headings.max_by(|a, b| view(a).total_cmp(&view(b))).unwrap_or_default()
            }
            _ => heading_of(self.loose().point(node, random)? - position),
        })
    }
}

/// Where the `member`th of `count` starts, in units of spacing, ahead of and to the left of the first.
pub(super) fn station(shape: &Node, member: usize, count: usize) -> Result<Vec2, Diagnostic> {
    let (file, flank) = (member.div_ceil(2) as f32, if member % 2 == 1 { 1.0 } else { -1.0 });
    Ok(match shape.text()? {
        "cluster" => Vec2::ZERO,
        "column" => Vec2::new(-(member as f32), 0.0),
        "line" => Vec2::new(0.0, file * flank),
        "wedge" => direction(135f32.to_radians() * flank) * file,
        "circle" if member == 0 => Vec2::ZERO,
        "circle" => direction(TAU * (member - 1) as f32 / (count - 1) as f32),
        other => return Err(shape.unknown("formation", other, ["cluster", "column", "line", "wedge", "circle"])),
    })
}

/// Keeps bodies from starting on top of each other.
#[derive(Default)]
pub(super) struct Occupancy {
    taken: HashSet<(i32, i32)>,
    squeezed: usize,
}

impl Occupancy {
    /// `wanted` if nobody stands there; otherwise the nearest vacant spot that can be walked to from it. A few bodies
    /// that find none may squeeze in, and soon step apart; after those there is no room.
    pub fn admit(&mut self, map: &Map, wanted: Vec2, radius: f32) -> Option<Vec2> {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let cell = |point: Vec2| ((point.x * 2.0).round() as i32, (point.y * 2.0).round() as i32);
        let mut spiral = (0..50 + 4 * self.taken.len().min(1000))
            .map(|step| wanted + direction(step as f32 * GOLDEN_ANGLE) * (step as f32).sqrt() * radius * 3.0);
        let is_vacant = |point: &Vec2| {
            !self.taken.contains(&cell(*point))
                && (*point == wanted || map.is_free(*point, radius) && map.can_walk(wanted, *point, 0.0))
        };
        let vacant = spiral.find(is_vacant);
        self.squeezed += usize::from(vacant.is_none());
        let found = vacant.unwrap_or(wanted);
        self.taken.insert(cell(found));
        (self.squeezed <= MAX_SQUEEZED).then_some(found)
    }
}
