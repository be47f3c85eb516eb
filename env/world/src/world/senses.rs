//! Sight and hearing. Every query takes `&World`, so all bodies can look and listen at once.

use std::f32::consts::PI;

use super::{Body, Stance, World};
use crate::{BodyId, Segment, Vec2, direction};

/// Low cover shields a body that is no further behind it than this.
const BEHIND_COVER: f32 = 1.5;
/// A factor on a sound's range for each face of a wall that it passes, and for each closed door.
const THROUGH_WALL: f32 = 0.5;
const THROUGH_DOOR: f32 = 0.7;

/// A body that is in view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Who it is.
    pub body: BodyId,
    /// Where it is.
    pub position: Vec2,
    /// How far away it is, over the ground.
    pub range: f32,
    /// The angle from the observer's heading, positive to the left.
    pub bearing: f32,
}

/// What made a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundKind {
    /// A body on the move.
    Footsteps,
    /// A call.
    Voice,
    /// A door.
    Door,
    /// A shot.
    Shot,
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

/// A body's cone of view.
struct View<'a> {
    body: &'a Body,
    ahead: Vec2,
    /// The cosine of half the cone's width.
    edge: f32,
    range: f32,
}

impl View<'_> {
    fn covers(&self, point: Vec2) -> bool {
        let offset = point - self.body.position;
        let range = offset.length();
        self.body.alive() && range <= self.range && offset.dot(self.ahead) >= self.edge * range
    }
}

impl World {
    fn view(&self, id: BodyId) -> View<'_> {
        let body = self.body(id);
        let half = body.kind.field_of_view / 2.0;
        View {
            body,
            ahead: direction(body.heading),
            edge: if half >= PI - 0.005 { -2.0 } else { half.cos() },
            range: body.kind.sight_range * body.kind.terrain_sight.on(body.terrain),
        }
    }

    /// Whether no wall and no closed door lies between two points.
    pub(super) fn unwalled(&self, a: Vec2, b: Vec2) -> bool {
        let line = Segment::new(a, b);
        !self.map.screens.cross(line) && self.closed_door(line).is_none()
    }

    /// Whether people standing at two points have no wall, closed door or hill between them.
    pub fn line_of_sight(&self, a: Vec2, b: Vec2) -> bool {
        self.map.line_of_sight(a, b) && self.closed_door(Segment::new(a, b)).is_none()
    }

    /// Whether low cover stands just in front of a body, as seen from a point.
    pub fn behind_cover(&self, id: BodyId, from: Vec2) -> bool {
        let at = self.body(id).position;
        self.map.low_cover.cross(Segment::new(at, at + (from - at).clamp_length_max(BEHIND_COVER)))
    }

    /// Whether nothing stands between two bodies, whichever way they face.
    pub(super) fn exposed(&self, a: &Body, b: &Body) -> bool {
        let hidden =
            |body: &Body, from: &Body| body.stance == Stance::Prone && self.behind_cover(body.id, from.position);
        (a.kind.flies || b.kind.flies || (self.unwalled(a.position, b.position) && !hidden(a, b) && !hidden(b, a)))
            && self.map.over_the_ground((a.position, a.height()), (b.position, b.height()))
    }

    /// Whether a body that lies in the cone can be made out.
    fn shows(&self, view: &View, other: &Body) -> bool {
        let terrain = other.kind.terrain_visibility.on(other.terrain);
        let stands_out = view.body.position.distance(other.position) <= view.range * terrain * other.stance.exposure();
        stands_out && other.id != view.body.id && self.exposed(view.body, other)
    }

    /// Whether one body sees another.
    pub fn sees(&self, id: BodyId, other: BodyId) -> bool {
        let (view, other) = (self.view(id), self.body(other));
        view.covers(other.position) && self.shows(&view, other)
    }

    /// Whether a body would see a person who stood at a point on open ground.
    pub fn sees_point(&self, id: BodyId, point: Vec2) -> bool {
        let (view, body) = (self.view(id), self.body(id));
        view.covers(point)
            && (body.kind.flies || self.unwalled(body.position, point))
            && self.map.over_the_ground((body.position, body.height()), (point, Stance::Standing.height()))
    }

    /// Replaces `seen` with every body that this one sees, the fallen too, in the order of their handles.
    pub fn visible(&self, id: BodyId, seen: &mut Vec<Sighting>) {
        seen.clear();
        let (view, eye) = (self.view(id), self.body(id).position);
        self.crowd.near_where(
            &self.bodies,
            eye,
            view.range + 0.01,
            |at| view.covers(at),
            |other| {
                if self.shows(&view, other) {
                    let (body, position) = (other.id, other.position);
                    seen.push(Sighting {
                        body,
                        position,
                        range: eye.distance(position),
                        bearing: view.body.bearing_to(position),
                    });
                }
            },
        );
        seen.sort_unstable_by_key(|sighting| sighting.body);
    }

    /// Makes a sound at a body, to be heard after the next step up to `range` metres away in the open.
    pub fn make_sound(&mut self, id: BodyId, kind: SoundKind, range: f32) {
        self.coming.sounds.push(Sound { source: id, kind, position: self.body(id).position, range });
    }

    /// How a body hears a sound, if it does. It does not attend to its own sounds, but for its grenades.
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

    /// Replaces `heard` with the sounds of the last step that a body hears.
    pub fn heard(&self, id: BodyId, heard: &mut Vec<Heard>) {
        heard.clear();
        let (ear, keenness) = (self.body(id).position, self.body(id).kind.hearing * 1.001);
        for sound in self.sounds() {
            let reach = sound.range * keenness;
            if ear.distance_squared(sound.position) <= reach * reach {
                heard.extend(self.hears(id, sound));
            }
        }
    }
}
