//! Where things are: the coordinates in a chunk, and the distances and angles between points.

use std::f64::consts::{FRAC_PI_2, PI};

use super::Vision;
use super::chunks::{self, Tag};
use super::names::*;
use crate::core::chunk::ChunkId;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::device;

/// The slots that hold x, y and the distance.
pub(super) type Axes = [Symbol; 3];

/// x, y and the distance, in pixels.
pub(super) type Point = [f64; 3];

/// The sets of slots in which a mind has met coordinates.
#[derive(Clone, Debug)]
pub(super) struct Layouts {
    /// Those of new features, and of chunks that came from no feature.
    pub default: Axes,
    known: Vec<Axes>,
}

impl Default for Layouts {
    fn default() -> Self {
        Self { default: [SCREEN_X, SCREEN_Y, DISTANCE], known: Vec::new() }
    }
}

impl Layouts {
    /// A number for these slots to put in a tag. When the numbers run out, it is one that stands for the default.
    pub fn number(&mut self, axes: Axes) -> u8 {
        if !self.known.contains(&axes) && self.known.len() < u8::MAX.into() {
            self.known.push(axes);
        }
        self.known.iter().position(|&known| known == axes).map_or(u8::MAX, |at| at as u8)
    }
}

/// The slots that hold a chunk's coordinates.
pub(super) fn axes_of(session: &Session, chunk: ChunkId) -> Axes {
    let layouts = &session.module::<Vision>().layouts;
    let own = Tag::of(session.chunk(chunk)).and_then(|tag| layouts.known.get(usize::from(tag.layout)));
    *own.unwrap_or(&layouts.default)
}

/// What a chunk holds in those slots, if x and y are numbers. The distance may be anything.
pub(super) fn coordinates(session: &Session, chunk: ChunkId) -> Option<[Value; 3]> {
    let found = axes_of(session, chunk).map(|axis| session.chunk(chunk).get(axis));
    found[..2].iter().all(|value| value.float().is_some_and(f32::is_finite)).then_some(found)
}

/// Coordinates as a point, at the display's distance if they give none.
pub(super) fn point(session: &Session, coordinates: [Value; 3]) -> Point {
    coordinates.map(|value| value.number().unwrap_or_else(|| device::viewing_distance(session) as f64))
}

/// The chunk that an object's `screen-pos` names.
pub fn object_location(session: &Session, object: ChunkId) -> Option<ChunkId> {
    session.chunk_named(session.chunk(object).get(SCREEN_POS))
}

/// The x, y and distance of a location, or of an object's location, if all three are numbers.
pub fn position(session: &Session, chunk: ChunkId) -> Option<[Value; 3]> {
    coordinates(session, object_location(session, chunk).unwrap_or(chunk)).filter(|[_, _, z]| z.number().is_some())
}

/// The distance between two points, in the single precision that decides ACT-R's ties.
pub(super) fn distance(a: Point, b: Point) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt() as f32
}

/// How far round from `to` to `from` it is about `center`, in radians from 0 up to a whole turn.
pub(super) fn turn(from: Point, to: Point, center: Point) -> f64 {
    let bearing = |[x, y, _]: Point| libm::atan2(y - center[1], x - center[0]) as f32;
    let angle = f64::from(bearing(from) - bearing(to));
    if angle < 0.0 { angle + 2.0 * PI } else { angle }
}

/// Whether `feature` is within `tolerance` degrees of `focus`, as seen from in front of the focus.
pub(super) fn is_near(focus: Point, feature: Point, tolerance: f32) -> bool {
    if tolerance == 0.0 {
        return focus == feature;
    }
    if focus[..2] == feature[..2] {
        return true;
    }
    // The angle is above 0.78 times its tangent, up to where that is 1. So most features need no arc cosine.
    let (aside, bound) =
        ([0, 1].map(|axis| (focus[axis] - feature[axis]).powi(2)), f64::from(tolerance) / 40.0 + 0.002);
    if bound < 1.0 && aside[0] + aside[1] > (bound * feature[2]).powi(2) {
        return false;
    }
    let cosine = feature[2] as f32 / distance([focus[0], focus[1], 0.0], feature);
    f64::from(libm::acos(cosine.into()) as f32).to_degrees() <= tolerance.into()
}

/// How wide a location is, in degrees, along a path that runs at `theta` radians from a cursor at `from`: what
/// its `:width-fn` says, or else the chord through the middle of its box, or else `:default-target-width`.
pub fn approach_width(session: &mut Session, location: ChunkId, theta: f32, from: [Value; 2]) -> Result<f64> {
    let visicon = &session.module::<Vision>().visicon;
    if let Some(at) = chunks::feature_of(session.chunk(location)).and_then(|id| visicon.index(id))
        && let Some(hook) = visicon.features[at].width_hook.filled()
    {
        let name = chunks::publish(session, at);
        if let Some(width) = session.call_hook(hook, &[name.into(), theta.into(), from[0], from[1]])?.number() {
            return Ok(width);
        }
    }
    let measures =
        [WIDTH, HEIGHT, axes_of(session, location)[2]].map(|slot| session.chunk(location).get(slot).number());
    let [Some(width), Some(height), depth] = measures else {
        return Ok(session.float_parameter(device::TARGET_WIDTH).into());
    };
    let slope = f64::from(theta.abs());
    let slope = if slope > FRAC_PI_2 { PI - slope } else { slope };
    let chord = if slope <= libm::atan2(height, width) { width / libm::cos(slope) } else { height / libm::sin(slope) };
    Ok(device::pixels_to_angle(session, chord, depth))
}
