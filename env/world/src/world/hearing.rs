//! Sounds, and how walls and doors muffle them. Listening takes `&World`, so all bodies can listen at once.

use super::World;
use crate::geometry::{Segment, Vec2};
use crate::ids::BodyId;

/// A factor on a sound's range for each face of a wall that it passes, and for each closed door.
const THROUGH_WALL: f32 = 0.5;
const THROUGH_DOOR: f32 = 0.7;

/// What made a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SoundKind {
    /// A body on the move.
    Footsteps,
    /// A call.
    Voice,
    /// A door.
    Door,
    /// A shot.
    Shot,
    /// A grenade landing.
    Grenade,
    /// A grenade going off.
    Blast,
}

/// A sound, where it was made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sound {
    /// Who caused it.
    pub source: BodyId,
    /// What made it.
    pub kind: SoundKind,
    /// Where it was made.
    pub position: Vec2,
    /// How far it carries in the open.
    pub range: f32,
}

/// A sound, as a listener gets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heard {
    /// What made it.
    pub kind: SoundKind,
    /// Who caused it.
    pub source: BodyId,
    /// The angle from the listener's heading, positive to the left.
    pub bearing: f32,
    /// How far away it was made.
    pub range: f32,
    /// From 1 at the source down to 0 at the limit of hearing.
    pub loudness: f32,
    /// Whether it came through a wall or a closed door.
    pub muffled: bool,
}

impl World {
    /// Makes a sound at a body, to be heard after the next step up to `range` metres away in the open.
    pub fn make_sound(&mut self, id: BodyId, kind: SoundKind, range: f32) {
        self.coming.sounds.push(Sound { source: id, kind, position: self.body(id).position, range });
    }

    /// How a body hears a sound, if it does. It does not attend to its own sounds, but for its blasts.
    pub fn hears(&self, id: BodyId, sound: &Sound) -> Option<Heard> {
        let body = self.body(id);
        let (range, open) = (body.position.distance(sound.position), sound.range * body.kind.hearing);
        if !(range < open && body.alive()) || (sound.source == id && sound.kind != SoundKind::Blast) {
            return None;
        }
        let line = Segment::new(sound.position, body.position);
        let mut carries = open;
        let mut dies_in = |loss: f32| {
            carries *= loss;
            carries <= range
        };
        if self.map.screens.cross_until(line, || dies_in(THROUGH_WALL))
            || self.closed_doors(line).any(|_| dies_in(THROUGH_DOOR))
        {
            return None;
        }
        let (bearing, loudness) = (body.bearing_to(sound.position), (carries - range) / open);
        Some(Heard { kind: sound.kind, source: sound.source, bearing, range, loudness, muffled: carries < open })
    }

    /// The sounds of the last step that a body hears, of those that it `minds`.
    pub fn listen(&self, id: BodyId, minds: impl Fn(&Sound) -> bool) -> impl Iterator<Item = Heard> {
        let (ear, keenness) = (self.body(id).position, self.body(id).kind.hearing * 1.001);
        let is_near = move |sound: &&Sound| ear.distance_squared(sound.position) <= (sound.range * keenness).powi(2);
        self.sounds()
            .iter()
            .filter(is_near)
            .filter(move |sound| minds(sound))
            .filter_map(move |sound| self.hears(id, sound))
    }
}
