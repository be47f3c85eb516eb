//! Where losses fell, drawn on the map.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};
use mindfield_scenario::Loss;
use mindfield_scenario::recording::{MapView, Point};
use mindfield_study::{Comparison, ConditionResult};

use crate::html::{Html, card, legend};
use crate::palette::{Colour, side_colours};

/// Losses are pooled in squares, this many along the map's longer side.
const SQUARES: f32 = 44.0;
/// The names of more rooms than this would cover each other.
const MAX_NAMED_ROOMS: usize = 60;

/// One side's losses in one square: how many, and the sum of their places.
type Pools<'a> = IndexMap<(&'a str, [i32; 2]), (f32, Point)>;

fn losses(condition: &ConditionResult) -> impl Iterator<Item = &Loss> {
    condition.outcomes.iter().flat_map(|outcome| &outcome.losses)
}

/// A card for each condition in which anyone fell. A circle's area means the same number on all of them.
pub(super) fn maps(comparison: &Comparison) -> Html {
    let fought: Vec<_> = comparison.conditions.iter().filter(|condition| losses(condition).next().is_some()).collect();
    let mut sides: IndexSet<_> =
        fought.iter().flat_map(|condition| losses(condition)).map(|loss| &*loss.side).collect();
    sides.sort();
    let colours = side_colours(&Vec::from_iter(&sides));
    let colour = |side: &str| Colour(sides.get_index_of(side).map_or(0, |index| colours[index]));
    let pooled: Vec<_> = fought.iter().map(|condition| pool(condition)).collect();
    let most = pooled.iter().flat_map(Pools::values).map(|(count, _)| *count).fold(4.0, f32::max);
    let cards = fought.iter().zip(&pooled).map(|(condition, pools)| {
        let ([left, bottom], [width, height]) = extent(condition);
        let square = width.max(height) / SQUARES;
        let view = [left - square, -(bottom + height + square), width + 2.0 * square, height + 2.0 * square];
        let total = |side: &str| format!("{side}: {}", losses(condition).filter(|loss| loss.side == side).count());
        let body = html! {
            svg.map viewBox=(view.map(|part| part.to_string()).join(" ")) role="img" aria-label="where losses fell" {
                g transform="scale(1 -1)" {
                    @if condition.same_map {
                        (plan(&condition.map))
                    } @else {
                        rect.floor x=(left) y=(bottom) width=(width) height=(height) {}
                    }
                    @for ((side, _), (count, [x, y])) in pools {
                        @let radius = square * (1.5 * (count / most).sqrt()).max(0.2);
                        @let [x, y, radius] = [x / count, y / count, radius].map(|metres| format!("{metres:.3}"));
                        circle class=(colour(side).class()) cx=(x) cy=(y) r=(radius) { title { (side) ": " (count) } }
                    }
                }
                @for (name, [x, y]) in condition.map.rooms.iter().filter(|_| condition.same_map && condition.map.rooms.len() <= MAX_NAMED_ROOMS) {
                    text x=(x) y=(-y) style={ "font-size:" (square) "px" } { (name) }
                }
            }
            (legend(sides.iter().map(|side| (total(side), colour(side)))))
            p.note {
                (format!("{width:.0} by {height:.0} m."))
                @if !condition.same_map { " Each trial has its own map, so no walls are drawn." }
            }
        };
        card("losses", &condition.name, &body)
    });
    Html::of(html! { @if !fought.is_empty() { div.grid.maps { @for card in cards { (card) } } } })
}

/// The lowest corner and the size of a box around the map and every loss.
fn extent(condition: &ConditionResult) -> (Point, Point) {
    let [mut low, mut high] = condition.map.bounds;
    for loss in losses(condition) {
        (low, high) = ([0, 1].map(|n| low[n].min(loss.at[n])), [0, 1].map(|n| high[n].max(loss.at[n])));
    }
    (low, [0, 1].map(|n| (high[n] - low[n]).max(1.0)))
}

/// The largest pools come first, so that they hide no others.
fn pool(condition: &ConditionResult) -> Pools<'_> {
    let (_, [width, height]) = extent(condition);
    let square = width.max(height) / SQUARES;
    let mut pools = Pools::new();
    for loss in losses(condition) {
        let (count, [x, y]) = pools.entry((&loss.side, loss.at.map(|at| (at / square).floor() as i32))).or_default();
        (*count, *x, *y) = (*count + 1.0, *x + loss.at[0], *y + loss.at[1]);
    }
    pools.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
    pools
}

fn plan(map: &MapView) -> Markup {
    html! {
        (path("floor", [&map.frame]))
        // Neighbouring patches are one path, so that no seam shows between them.
        @for run in map.terrain.chunk_by(|a, b| a.0 == b.0 && a.0 != "water") {
            (path(&format!("terrain {}", run[0].0), run.iter().map(|(_, outline)| outline)))
        }
        (path("solid", &map.solids))
        (path("cover", &map.cover))
        (path("door", map.doors.iter().map(|(ends, _)| ends)))
        (path("wall", &map.walls))
    }
}

fn path(class: &str, lines: impl IntoIterator<Item = impl AsRef<[Point]>>) -> Markup {
    let line = |points: &[Point]| -> String {
        points.iter().enumerate().map(|(n, [x, y])| format!("{}{x} {y}", if n == 0 { 'M' } else { 'L' })).collect()
    };
    html! { path class=(class) d=(lines.into_iter().map(|points| line(points.as_ref())).collect::<String>()) {} }
}
