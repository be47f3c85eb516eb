//! Where losses fell, drawn on the map.

use indexmap::{IndexMap, IndexSet};
use mindfield_scenario::recording::{MapView, Point};
use mindfield_scenario::{Comparison, ConditionResult, Loss};

use super::html::{Html, Text, card, legend, markup};
use super::palette::side_colours;

/// Losses are pooled in squares, this many along the map's longer side.
const SQUARES: f32 = 44.0;

/// One side's losses in one square: how many, and the sum of their places.
type Pools<'a> = IndexMap<(&'a str, [i32; 2]), (f32, Point)>;

fn losses(condition: &ConditionResult) -> impl Iterator<Item = &Loss> {
    condition.outcomes.iter().flat_map(|outcome| &outcome.losses)
}

/// A card for each condition in which anyone fell. A circle's area means the same number on all of them.
pub fn maps(comparison: &Comparison) -> Html {
    let fought: Vec<_> = comparison.conditions.iter().filter(|condition| losses(condition).next().is_some()).collect();
    let mut sides: IndexSet<_> =
        fought.iter().flat_map(|condition| losses(condition)).map(|loss| &*loss.side).collect();
    sides.sort();
    let colours = side_colours(&Vec::from_iter(&sides));
    let colour = |side: &str| sides.get_index_of(side).map_or(0, |index| colours[index]);
    let pooled: Vec<_> = fought.iter().map(|condition| pool(condition)).collect();
    let most = pooled.iter().flat_map(Pools::values).map(|(count, _)| *count).fold(4.0, f32::max);
    let cards = fought.iter().zip(&pooled).map(|(condition, pools)| {
        let ([left, bottom], [width, height]) = extent(condition);
        let square = width.max(height) / SQUARES;
        let circles = pools.iter().map(|((side, _), (count, [x, y]))| {
            let (x, y, radius) = (x / count, y / count, square * (1.5 * (count / most).sqrt()).max(0.2));
            markup!("<circle class=\"c{}\" cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{radius:.3}\"><title>{}: {count}</title></circle>", colour(side), Text(side))
        });
        let totals: Vec<_> = sides.iter().map(|side| (format!("{side}: {}", losses(condition).filter(|loss| loss.side == *side).count()), colour(side))).collect();
        let (ground, note) = match condition.same_map {
            true => (plan(&condition.map), ""),
            false => (
                markup!("<rect class=\"floor\" x=\"{left}\" y=\"{bottom}\" width=\"{width}\" height=\"{height}\"/>"),
                " Each trial has its own map, so no walls are drawn.",
            ),
        };
        let body = markup!(
            "<svg class=\"map\" viewBox=\"{} {} {} {}\" role=\"img\" aria-label=\"where losses fell\">\
             <g transform=\"scale(1 -1)\">{ground}{}</g></svg>{}<p class=\"note\">{width:.0} by {height:.0} m.{note}</p>",
            left - square,
            -(bottom + height + square),
            width + 2.0 * square,
            height + 2.0 * square,
            circles.collect::<Html>(),
            legend(totals.iter().map(|(text, colour)| (text.as_str(), *colour))),
        );
        card("losses", &condition.name, &body)
    });
    let cards: Html = cards.collect();
    if fought.is_empty() { cards } else { markup!("<div class=\"grid maps\">{cards}</div>") }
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

fn plan(map: &MapView) -> Html {
    let terrain = map.terrain.iter().map(|(kind, outline)| path(&format!("terrain {kind}"), [outline]));
    let built = [
        path("solid", &map.solids),
        path("cover", &map.cover),
        path("door", map.doors.iter().map(|(ends, _)| ends)),
        path("wall", &map.walls),
    ];
    [path("floor", [&map.frame])].into_iter().chain(terrain).chain(built).collect()
}

fn path(class: &str, lines: impl IntoIterator<Item = impl AsRef<[Point]>>) -> Html {
    let line = |points: &[Point]| -> String {
        points.iter().enumerate().map(|(n, [x, y])| format!("{}{x} {y}", if n == 0 { 'M' } else { 'L' })).collect()
    };
    markup!(
        "<path class=\"{}\" d=\"{}\"/>",
        Text(class),
        lines.into_iter().map(|points| line(points.as_ref())).collect::<String>()
    )
}
