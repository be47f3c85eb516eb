//! The world's side of the boundary, inwards: what one body perceives.

use mindfield_embodied::{ActiveSenses, OwnBody, Percepts, Roster, Senses, Sighting, Sound};
use mindfield_world::{Body, BodyId, DOORSTEP, DoorId, SightCache, SoundKind, World, direction};

/// Metres within which the state of a door is noticed, whichever way one faces.
const BESIDE_DOOR: f32 = 2.0;

/// One body's senses, in one state of the world.
pub(super) struct Sensor<'a> {
    pub world: &'a World,
    pub body: &'a Body,
    pub roster: &'a Roster,
    pub senses: Senses,
    pub active: ActiveSenses,
}

fn sighting(body: &Body, in_view: bool) -> Sighting {
    let Body { velocity, heading, stance, .. } = *body;
    Sighting { agent: body.id.index(), position: body.position(), velocity, heading, stance, up: body.alive(), in_view }
}

impl Sensor<'_> {
    /// Replaces all of `percepts` but their refusals and messages.
    pub fn fill(&self, percepts: &mut Percepts, cache: &mut SightCache) {
        let Self { world, body, active, .. } = *self;
        percepts.own = OwnBody {
            position: body.position(),
            heading: body.heading,
            velocity: body.velocity,
            stance: body.stance,
            strain: [body.suppression, body.injury(), body.fatigue],
            ammunition: body.ammunition,
            grenades: body.grenades,
            speed_factor: body.speed_factor,
            motion: body.motion(),
            facing: body.facing(),
            weapon_busy: body.weapon_busy(),
        };
        self.look(&mut percepts.sightings, cache);
        percepts.sounds.clear();
        if (active.hearing || active.search) && !world.sounds().is_empty() {
            self.listen(&mut percepts.sounds);
        }
        percepts.doors.clear();
        if active.doors {
            self.look_at_doors(&mut percepts.doors);
        }
        percepts.screening_doors.clear();
        if active.search {
            let doors = (0..world.map().doors().len() as u32).map(DoorId);
            percepts.screening_doors.extend(doors.filter(|door| !world.door_open(*door)));
        }
    }

    fn look(&self, sightings: &mut Vec<Sighting>, cache: &mut SightCache) {
        let Self { world, body, senses, .. } = *self;
        sightings.clear();
        if self.active.sight {
            sightings.extend(world.look(body.id, cache).map(|other| sighting(other, true)));
        }
        if senses.near > 0.0 {
            world.bodies_near(body.position(), senses.near, |other| {
                let is_friend = other.side == body.side && other.id != body.id;
                if is_friend && world.line_of_sight(body.position(), other.position()) {
                    sightings.push(sighting(other, true));
                }
            });
        }
        let may_repeat = !sightings.is_empty() && (senses.near > 0.0 || senses.linked);
        if senses.linked {
            let others = self.roster.team(body.id.index()).iter().filter(|other| **other != body.id.index());
            sightings.extend(others.map(|other| sighting(world.body(BodyId(*other as u32)), false)));
        }
        if may_repeat {
            sightings.sort_unstable_by_key(|sighting| (sighting.agent, !sighting.in_view));
            sightings.dedup_by_key(|sighting| sighting.agent);
        }
    }

    /// The routine sounds of its own side go unnoticed.
    fn listen(&self, sounds: &mut Vec<Sound>) {
        let Self { world, body, .. } = *self;
        let is_friend = |source: BodyId| world.body(source).side == body.side;
        let heard = world.listen(body.id, |sound| {
            !(matches!(sound.kind, SoundKind::Footsteps | SoundKind::Door | SoundKind::Voice)
                && is_friend(sound.source))
        });
        sounds.extend(heard.map(|heard| Sound {
            kind: heard.kind,
            source: heard.source.index(),
            friend: is_friend(heard.source),
            position: body.position() + direction(body.heading + heard.bearing) * heard.range,
            range: heard.range,
            loudness: heard.loudness,
            muffled: heard.muffled,
        }));
    }

    fn look_at_doors(&self, doors: &mut Vec<(DoorId, bool)>) {
        let (world, map, here) = (self.world, self.world.map(), self.body.position());
        let Some(room) = map.room_at(here) else { return };
        for opening in map.room(room).openings.iter().map(|opening| map.opening(*opening)) {
            let Some(door) = opening.door else { continue };
            let before = map.threshold(opening.id, room, DOORSTEP);
            if before.distance(here) < BESIDE_DOOR || world.sees_point(self.body.id, before) {
                doors.push((door, world.door_open(door)));
            }
        }
    }
}
