//! Lines and polygons as the four-cornered patches that terrain is made of. Each patch runs anticlockwise.

use crate::geometry::{sides, signed_area};
use crate::{Segment, Vec2};

/// A strip of some width along a line: a patch for each stretch, and one that fills each bend.
pub(super) fn strip(line: &[Vec2], width: f32) -> Vec<[Vec2; 4]> {
    let stretches: Vec<_> = sides(line).take(line.len() - 1).filter(|stretch| stretch.a != stretch.b).collect();
    let left = |stretch: &Segment| stretch.direction().perp() * width / 2.0;
    let along =
        stretches.iter().map(|one| [one.a - left(one), one.b - left(one), one.b + left(one), one.a + left(one)]);
    let bends = stretches.windows(2).map(|pair| {
        let (at, before, after) = (pair[0].b, left(&pair[0]), left(&pair[1]));
        anticlockwise([at + before, at + after, at - before, at - after])
    });
    along.chain(bends.filter(|bend| signed_area(bend) > 1e-4)).collect()
}

/// A polygon, cut level with each of its corners. It stops early once there are more than `limit` patches.
pub(super) fn patches(polygon: &[Vec2], limit: usize) -> Vec<[Vec2; 4]> {
    if let Ok(whole) = polygon.try_into() {
        return vec![anticlockwise(whole)];
    }
    let upwards = |edge: Segment| if edge.a.y < edge.b.y { edge } else { Segment::new(edge.b, edge.a) };
    let mut waiting: Vec<_> = sides(polygon).map(upwards).collect();
    waiting.sort_by(|a, b| b.a.y.total_cmp(&a.a.y));
    let mut levels: Vec<_> = polygon.iter().map(|corner| corner.y).collect();
    levels.sort_by(f32::total_cmp);
    levels.dedup();
    let at = |edge: &Segment, y: f32| Vec2::new(edge.at((y - edge.a.y) / (edge.b.y - edge.a.y)).x, y);
    let (mut crossing, mut found) = (Vec::new(), Vec::new());
    for (&low, &high) in levels.iter().zip(&levels[1..]) {
        crossing.extend(std::iter::from_fn(|| waiting.pop_if(|edge| edge.a.y <= low)));
        crossing.retain(|edge| edge.b.y > low);
        let middle = |edge: &Segment| at(edge, low).x + at(edge, high).x;
        crossing.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
        let inside = crossing.as_chunks().0.iter();
        found.extend(inside.map(|[west, east]| [at(west, low), at(east, low), at(east, high), at(west, high)]));
        if found.len() > limit {
            break;
        }
    }
    found
}

fn anticlockwise(mut patch: [Vec2; 4]) -> [Vec2; 4] {
    if signed_area(&patch) < 0.0 {
        patch.reverse();
    }
    patch
}
