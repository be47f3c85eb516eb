//! What the `space` buffer can report: the things of each kind around an agent, as chunks.

use mindfield_runtime::{Symbol, Value};
use mindfield_world::{DOORSTEP, Hand, OpeningId, RoomId, RoomKind, Vec2, heading_of};

use super::knowledge::{Figure, STILL, Situation, stance_name};
use crate::facts::symbol_of;
use crate::ground::{Landmark, Place};
use crate::request::{Refusal, Request, Slots, degrees, metres};
use crate::words::*;

const KINDS: [Symbol; 13] =
    [SELF, FIGURE, PLACE, ROOM, OPENING, WINDOW, CORNER, BEND, WALL, COVER, POST, HIDING, UNSEEN];
/// Metres within which walls, cover and hiding places are looked for.
const REACH: f32 = 20.0;
/// How many posts, hiding places or pieces of cover one request considers.
const MAX_SPOTS: usize = 16;
/// How many posts cover one opening.
const MAX_POSTS: usize = 8;

/// One thing that a request might find: its name, where it is, and its slots but for those two.
pub(crate) struct Candidate {
    pub name: Symbol,
    pub point: Vec2,
    pub slots: Slots,
}

fn candidate<const N: usize>(name: Symbol, point: Vec2, slots: [(Symbol, Value); N]) -> Candidate {
    Candidate { name, point, slots: slots.into_iter().collect() }
}

fn shape(kind: RoomKind) -> Value {
    match kind {
        RoomKind::Room => ROOM.into(),
        RoomKind::Hall => HALL.into(),
        RoomKind::Outside => OUTSIDE.into(),
    }
}

impl Situation {
    /// The kind that a request asks for, and everything of that kind that it might mean.
    pub(crate) fn candidates(&mut self, ask: &Request) -> Result<(Symbol, Vec<Candidate>), Refusal> {
        const DESCRIBED: &str =
            "self, figure, place, room, opening, window, corner, bend, wall, cover, post, hiding or unseen";
        let name = ask.get(NAME).symbol();
        let is_place = name.is_some_and(|name| self.place_called(name).is_some());
        let agent = self.agent_called(ask.get(NAME));
        let landmark = name.filter(|_| !is_place && agent.is_none()).and_then(|name| self.ground.landmark(name));
        let (named_kind, named_room) = match landmark {
            Some(Landmark::Room(_)) => (Some(ROOM), None),
            Some(Landmark::Opening(id)) => {
                let opening = self.ground.map().opening(id);
                (Some(if opening.window { WINDOW } else { OPENING }), Some(self.own_side_of(opening)))
            }
            Some(Landmark::Corner(room, _)) => (Some(CORNER), Some(room)),
            Some(Landmark::Bend(room, _)) => (Some(BEND), Some(room)),
            Some(Landmark::Wall(_)) => (Some(WALL), None),
            None if is_place => (Some(PLACE), None),
            None => (agent.map(|agent| if agent == self.me { SELF } else { FIGURE }), None),
        };
        let kind = ask.choice(KIND, &KINDS, DESCRIBED)?.or(named_kind);
        let kind = kind
            .ok_or_else(|| name.map_or(Refusal::Malformed(KIND, DESCRIBED), |name| self.unknown(name.into(), NAME)))?;
        if kind == UNSEEN {
            self.search.take_if(|_| ask.get(KEY_FRESH).is_true());
            self.look_over_ground();
        }
        let room = || match ask.get(ROOM).symbol() {
            Some(name) => self.ground.room_called(name).ok_or(Refusal::Malformed(ROOM, "the name of a room")),
            None => named_room.or_else(|| self.room()).ok_or(Refusal::Cannot),
        };
        let threat = || self.point_called(ask.get(KEY_FROM).filled().unwrap_or(THREAT.into()));
        let found = match kind {
            SELF => vec![self.describe_self()],
            FIGURE => self
                .figures
                .iter()
                .filter(|figure| agent.is_none_or(|agent| agent == figure.agent))
                .map(|figure| self.describe_figure(figure))
                .collect(),
            PLACE => self.places(name, ask.mentions(ROOM)),
            ROOM => self.rooms(name),
            OPENING | WINDOW => self.openings(room()?, kind, threat(), ask.mentions(APPROACH)),
            CORNER | BEND => self.corners(room()?, kind),
            WALL => self.walls(),
            _ => {
                let spots = match kind {
                    POST => self.posts(room()?, ask.get(COVERS)),
                    UNSEEN => self.unseen(room()?),
                    COVER => self.cover(threat()),
                    _ => self.hiding_places(threat().ok_or(Refusal::Cannot)?),
                };
                let named = spots.into_iter().map(|(point, mut slots)| {
                    slots.push((ROOM, self.room_name(point)));
                    Candidate { name: self.name_spot(point), point, slots }
                });
                named.collect()
            }
        };
        Ok((kind, found))
    }

    fn describe_self(&self) -> Candidate {
        let (member, team) = (&self.roster.members[self.me], self.standing_team());
        let (size, rank) = (team.clone().count(), self.rank());
        let mate = |rank: Option<usize>| {
            Value::from(rank.and_then(|rank| team.clone().nth(rank)).map(|mate| self.name_of(mate)))
        };
        let [suppression, injury, fatigue] = self.own.strain.map(metres);
        let slots = [
            (ROOM, self.room_name(self.own.position)),
            (HEADING, degrees(self.own.heading)),
            (SIDE, self.roster.sides[member.side].into()),
            (GROUP, self.roster.groups[member.group].0.into()),
            (RANK, (rank + 1).into()),
            (SIZE, size.into()),
            (LEADER, mate(Some(0))),
            (PARTNER, mate(Some(rank ^ 1))),
            (PREVIOUS, mate(rank.checked_sub(1))),
            (BEHIND, rank.into()),
            (FILE, rank.div_ceil(2).into()),
            (FLANK, (rank > 0).then_some(if rank % 2 == 1 { LEFT } else { RIGHT }).into()),
            (SHARE, (360.0 * rank.saturating_sub(1) as f32 / size.saturating_sub(1).max(1) as f32).into()),
            (SUPPRESSION, suppression),
            (INJURY, injury),
            (FATIGUE, fatigue),
            (AMMUNITION, self.own.ammunition.into()),
            (GRENADES, self.own.grenades.into()),
            (TIME, (self.now as f32 / 1e3).into()),
        ];
        candidate(self.name(), self.own.position, slots)
    }

    fn describe_figure(&self, figure: &Figure) -> Candidate {
        let slots = [
            (RELATION, figure.relation.into()),
            (UP, figure.up.into()),
            (MOVING, (figure.velocity.length() > STILL).into()),
            (STANCE, stance_name(figure.stance).into()),
            (VISIBLE, figure.in_view.into()),
            (AGE, ((self.now - figure.known_at) as f32 / 1e3).into()),
            (ROOM, self.room_name(figure.position)),
        ];
        candidate(self.name_of(figure.agent), figure.position, slots)
    }

    fn knows_of(&self, place: &Place) -> bool {
        place.side.is_none_or(|side| self.roster.includes(side, self.me))
    }

    /// A place, unless only another side knows of it.
    pub(super) fn place_called(&self, name: Symbol) -> Option<&Place> {
        self.ground.places().get(&name).filter(|place| self.knows_of(place))
    }

    /// The scenario's own slots of a place are added by the module, which can intern their names.
    fn places(&self, only: Option<Symbol>, with_room: bool) -> Vec<Candidate> {
        let places = self.ground.places().iter().filter(|(name, _)| only.is_none_or(|only| only == **name));
        let describe = |(name, place): (&Symbol, &Place)| {
            let room = if with_room || only.is_some() { self.room_name(place.position) } else { Value::Nil };
            let slots = [(TYPE, symbol_of(&place.set).into()), (INDEX, name.number().into()), (ROOM, room)];
            candidate(*name, place.position, slots)
        };
        places.filter(|(_, place)| self.knows_of(place)).map(describe).collect()
    }

    fn rooms(&self, only: Option<Symbol>) -> Vec<Candidate> {
        let (map, here) = (self.ground.map(), self.room());
        let rooms = map.rooms().iter().filter(|room| only.is_none_or(|only| only == self.ground.room_symbol(room.id)));
        let describe = |room: &mindfield_world::Room| {
            let way = here.filter(|_| only.is_some()).and_then(|here| map.room_path(here, room.id)?.first().copied());
            let slots = [
                (SHAPE, shape(room.kind)),
                (AREA, metres(room.area)),
                (TYPE, symbol_of(&room.purpose).into()),
                (EXITS, self.exits(room.id).into()),
                (WINDOWS, (room.openings.len() - self.exits(room.id)).into()),
                (HERE, (here == Some(room.id)).into()),
                (OPENING, way.map(|opening| self.opening_name(opening)).into()),
            ];
            candidate(self.ground.room_symbol(room.id), room.centre, slots)
        };
        rooms.map(describe).collect()
    }

    /// How many of a room's openings are not windows.
    fn exits(&self, room: RoomId) -> usize {
        let map = self.ground.map();
        map.room(room).openings.iter().filter(|opening| !map.opening(**opening).window).count()
    }

    fn opening_name(&self, opening: OpeningId) -> Symbol {
        self.ground.layout().openings[opening.index()]
    }

    /// Whether a straight line from the agent to a point is clear of walls.
    fn in_line(&self, point: Vec2) -> Value {
        self.ground.map().line_of_sight(self.own.position, point).into()
    }

    fn openings(&self, room: RoomId, kind: Symbol, threat: Option<Vec2>, with_approach: bool) -> Vec<Candidate> {
        let map = self.ground.map();
        let approach = threat.filter(|_| with_approach).and_then(|threat| map.way_in(threat, room));
        let describe = |(id, beyond): (OpeningId, RoomId)| {
            let (opening, centre) = (map.opening(id), map.opening(id).centre());
            let closed = self.doors.iter().any(|(door, open)| opening.door == Some(*door) && !open);
            // A way out is one that the threat is neither behind nor nearer to.
            let escape = threat.is_none_or(|threat| {
                map.room_at(threat) != Some(beyond) && centre.distance(self.own.position) < centre.distance(threat)
            });
            let slots = [
                (ROOM, self.ground.room_symbol(room).into()),
                (BEYOND, self.ground.room_symbol(beyond).into()),
                (SHAPE, shape(map.room(beyond).kind)),
                (EXITS, self.exits(beyond).into()),
                (APPROACH, (approach == Some(id)).into()),
                (WIDTH, metres(opening.width())),
                (DOOR, opening.door.is_some().into()),
                (CLOSED, closed.into()),
                (SIDE, if self.near_hand(opening, room) == Hand::Left { LEFT } else { RIGHT }.into()),
                (HEADING, degrees(heading_of(-opening.normal_into(room)))),
                (VISIBLE, self.in_line(map.threshold(id, room, DOORSTEP))),
                (ESCAPE, escape.into()),
            ];
            candidate(self.opening_name(id), centre, slots)
        };
        map.neighbours(room).filter(|(id, _)| map.opening(*id).window == (kind == WINDOW)).map(describe).collect()
    }

    fn corners(&self, id: RoomId, kind: Symbol) -> Vec<Candidate> {
        let (room, name) = (self.ground.map().room(id), Value::from(self.ground.room_symbol(id)));
        let [first_corner, first_bend] = self.ground.layout().first[id.index()];
        if kind == CORNER {
            let describe = |(&point, number)| {
                candidate(CORNER_N.numbered(number), point, [(ROOM, name), (VISIBLE, self.in_line(point))])
            };
            return room.corners.iter().zip(first_corner..).map(describe).collect();
        }
        let describe = |(bend, number): (&mindfield_world::Bend, u32)| {
            let leg = self.own_leg(bend);
            let side = if (-bend.legs[leg]).perp_dot(bend.legs[1 - leg]) > 0.0 { LEFT } else { RIGHT };
            let onward = degrees(heading_of(bend.legs[1 - leg]));
            let slots = [(ROOM, name), (VISIBLE, self.in_line(bend.middle)), (SIDE, side.into()), (HEADING, onward)];
            candidate(BEND_N.numbered(number), bend.middle, slots)
        };
        room.bends.iter().zip(first_bend..).map(describe).collect()
    }

    fn walls(&self) -> Vec<Candidate> {
        let (map, here) = (self.ground.map(), self.own.position);
        let near = map.walls().iter().zip(1..).filter(|(wall, _)| wall.distance(here) <= REACH);
        let facing = near.filter(|(wall, _)| map.line_of_sight(here, wall.nearest(here).move_towards(here, 0.05)));
        let describe = |(wall, number): (&mindfield_world::Segment, u32)| {
            let slots = [(LENGTH, metres(wall.length())), (HEADING, degrees(heading_of(wall.b - wall.a)))];
            candidate(WALL_N.numbered(number), wall.nearest(here), slots)
        };
        facing.map(describe).collect()
    }

    fn posts(&self, room: RoomId, covers: Value) -> Vec<(Vec2, Slots)> {
        let map = self.ground.map();
        let is_wanted =
            |id: &&OpeningId| covers.is(self.opening_name(**id)) || covers.is_nil() && !map.opening(**id).window;
        let posts = map.room(room).openings.iter().filter(is_wanted).flat_map(|&id| {
            let (opening, points) = (map.opening(id), map.covering_points(id, room).into_iter().take(MAX_POSTS));
            points.zip(1..).map(move |(point, rank): (Vec2, i64)| {
                let is_left = (point - opening.centre()).perp_dot(opening.normal_into(room)) >= 0.0;
                let slots = [
                    (COVERS, self.opening_name(id).into()),
                    (RANK, rank.into()),
                    (COVER, map.is_behind_cover(point, opening.centre()).into()),
                    (DISTANCE, metres(point.distance(opening.centre()))),
                    (ANGLE, degrees((point - opening.centre()).angle_to(opening.normal_into(room)).abs())),
                    (SIDE, if is_left { LEFT } else { RIGHT }.into()),
                ];
                (point, slots.into_iter().collect())
            })
        });
        posts.take(4 * MAX_SPOTS).collect()
    }

    /// Where to stand to see the nearest ground of a room that it has not looked at.
    fn unseen(&self, room: RoomId) -> Vec<(Vec2, Slots)> {
        let next = self.search.as_ref().and_then(|search| search.next(self.ground.map(), room, self.own.position));
        let describe = |(stand, ground): (Vec2, Vec2)| {
            (stand, [(HEADING, degrees(heading_of(ground - stand)))].into_iter().collect())
        };
        next.map(describe).into_iter().collect()
    }

    /// The places right behind low cover, on the side away from the threat.
    fn cover(&self, threat: Option<Vec2>) -> Vec<(Vec2, Slots)> {
        let (map, here) = (self.ground.map(), self.own.position);
        let behind = map.cover().iter().filter(|cover| cover.distance(here) <= REACH).map(|cover| {
            let normal = (cover.b - cover.a).perp().normalize_or_zero();
            let safe = threat.map_or(here - cover.middle(), |threat| cover.middle() - threat);
            cover.middle() + normal * 0.5 * normal.dot(safe).signum()
        });
        let mut points: Vec<_> = behind.filter(|point| map.is_free(*point, mindfield_world::PERSON_RADIUS)).collect();
        points.sort_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
        points.into_iter().take(MAX_SPOTS).map(|point| (point, Slots::new())).collect()
    }

    fn hiding_places(&self, threat: Vec2) -> Vec<(Vec2, Slots)> {
        let here = self.own.position;
        let points = self.ground.map().hidden_points(threat, here, REACH).into_iter().take(MAX_SPOTS);
        points
            .map(|point| {
                (point, [(ESCAPE, (point.distance(here) < point.distance(threat)).into())].into_iter().collect())
            })
            .collect()
    }
}
