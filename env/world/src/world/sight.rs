//! Sight. Every query takes `&World`, so all bodies can look at once.

use smallvec::SmallVec;

use super::crowd::{Member, bits, ones};
use super::{Body, World};
use crate::geometry::{Segment, Vec2};
use crate::ids::BodyId;
use crate::stance::Stance;
use crate::viewpoint::{Cone, Viewpoint};

/// Into how many directions a [`SightCache`] parts the circle.
const SECTORS: usize = 128;

/// The wall that last hid someone from one body, in each direction.
///
/// Among buildings nearly everyone in range is hidden, and by the same wall as a moment ago. Trying that wall first
/// saves following the line of sight across the map. It never changes what is seen.
#[derive(Clone, Debug, Default)]
pub struct SightCache(Option<Box<[u32; SECTORS]>>);

impl SightCache {
    /// Reads a word from each of its cache lines, so that they arrive together and ahead of need.
    #[inline]
    pub fn prefetch(&self) {
        std::hint::black_box(self.0.as_ref().map(|walls| walls.iter().step_by(16).fold(0, |all, wall| all ^ wall)));
    }
}

/// The sector that a vector points into. They are not of equal angle, which saves an arctangent.
fn sector(offset: Vec2) -> usize {
    let half_turn = 1.0 - offset.x / (offset.x.abs() + offset.y.abs());
    ((2.0 + half_turn.copysign(offset.y)) * (SECTORS / 4) as f32) as i32 as usize % SECTORS
}

/// What one body can see.
struct View<'a> {
    body: &'a Body,
    cone: Cone,
}

impl View<'_> {
    fn covers(&self, point: Vec2) -> bool {
        self.body.alive() && self.cone.spans(point.x, point.y)
    }

    /// Whether a body is near enough to be made out, for its stance and the ground that it is on.
    fn resolves(&self, other: &Body) -> bool {
        let (Cone { eye, range, .. }, terrain) = (self.cone, other.kind.terrain_visibility.on(other.terrain));
        other.id != self.body.id && eye.distance(other.position) <= range * terrain * other.stance.exposure()
    }
}

impl World {
    fn view(&self, id: BodyId) -> View<'_> {
        let body = self.body(id);
        View { body, cone: Cone::new(&body.kind, body.position, body.heading, body.terrain) }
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
    pub(super) fn behind_cover(&self, id: BodyId, from: Vec2) -> bool {
        self.map.is_behind_cover(self.body(id).position, from)
    }

    /// Whether nothing stands between two bodies, whichever way they face.
    pub(super) fn exposed(&self, a: &Body, b: &Body) -> bool {
        self.exposed_past(a, b, |line| self.map.screens.cross(line))
    }

    /// The same, where `walled` tells whether a line meets a wall.
    #[inline]
    fn exposed_past(&self, a: &Body, b: &Body, walled: impl FnOnce(Segment) -> bool) -> bool {
        let line = Segment::new(a.position, b.position);
        let hidden =
            |body: &Body, from: &Body| body.stance == Stance::Prone && self.behind_cover(body.id, from.position);
        (a.kind.flies
            || b.kind.flies
            || !(walled(line) || self.closed_door(line).is_some() || hidden(a, b) || hidden(b, a)))
            && self.map.over_the_ground((a.position, a.height()), (b.position, b.height()))
    }

    /// Whether one body sees another.
    pub fn sees(&self, id: BodyId, other: BodyId) -> bool {
        let (view, other) = (self.view(id), self.body(other));
        view.covers(other.position) && view.resolves(other) && self.exposed(view.body, other)
    }

    /// Whether a body would see a person who stood at a point on open ground.
    pub fn sees_point(&self, id: BodyId, point: Vec2) -> bool {
        let body = self.body(id);
        let view = || Viewpoint::new(&self.map, &body.kind, body.position, body.heading, body.stance);
        body.alive() && view().sees_point(point, |door| !self.door_open(door))
    }

    /// Every body that this one sees, the fallen too, in the order of their handles. A body that looks often should keep
    /// its `cache`.
    pub fn look<'a>(&'a self, id: BodyId, cache: &mut SightCache) -> impl Iterator<Item = &'a Body> + use<'a> {
        let (view, mut seen) = (self.view(id), SmallVec::<[BodyId; 32]>::new());
        if self.crowd.is_sorted() && view.body.alive() {
            self.look_into_crowd(&view, cache, &mut seen);
            seen.sort_unstable();
        } else {
            let in_cone = self.bodies.iter().filter(|other| view.covers(other.position) && view.resolves(other));
            seen.extend(in_cone.filter(|other| self.exposed(view.body, other)).map(|other| other.id));
        }
        seen.into_iter().map(|id| self.body(id))
    }

    fn look_into_crowd(&self, view: &View, cache: &mut SightCache, seen: &mut SmallVec<[BodyId; 32]>) {
        let (eye, screens, (low, high)) = (view.cone.eye, &self.map.screens, view.cone.bounds());
        let walls = cache.0.get_or_insert_with(|| Box::new([0; SECTORS]));
        self.crowd.sift(
            low,
            high,
            |x, y| view.cone.spans(x, y),
            |in_cone| {
                let may_show = |member: &Member| {
                    let wall = screens.all.get(walls[sector(member.position - eye)] as usize);
                    let is_hidden = wall.is_some_and(|wall| Segment::new(eye, member.position).meets(wall));
                    !is_hidden | member.flies | view.body.kind.flies
                };
                for index in ones(bits(in_cone.iter().map(may_show))) {
                    let other = self.body(in_cone[index].id);
                    let walled = |line: Segment| {
                        screens.obstacle(line).inspect(|wall| walls[sector(line.b - eye)] = *wall as u32).is_some()
                    };
                    if view.resolves(other) && self.exposed_past(view.body, other, walled) {
                        seen.push(other.id);
                    }
                }
            },
        );
    }
}
