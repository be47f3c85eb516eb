//! The picture of a survey: what was found, drawn over what is true.

use mindfield_anticipation::geometry::{Bounds, Point, Vector};
use mindfield_anticipation::survey::Segment;

use super::map_survey::MapSurvey;

/// The longer side of the plan, the margin round it and the height of the key above it, in pixels.
const SIZE: f64 = 960.0;
const MARGIN: f64 = 20.0;
const KEY: f64 = 64.0;

/// Lines of one kind, or dots if they have no length.
struct Layer {
    name: &'static str,
    colour: &'static str,
    width: f64,
    lines: Vec<Segment>,
}

fn layers(survey: &MapSurvey) -> [Layer; 8] {
    let layer = |name, colour, width, lines| Layer { name, colour, width, lines };
    let dots = |points: &[Point]| points.iter().map(|&at| Segment::new(at, at)).collect();
    let MapSurvey { found, score, .. } = survey;
    [
        layer("true wall", "#d3d7dc", 9.0, survey.walls.clone()),
        layer("true door", "#bfe8d0", 9.0, survey.doors.clone()),
        layer("missed", "#f5a623", 9.0, [&score.missed_walls[..], &score.missed_doors].concat()),
        layer("point struck", "#7f8b99", 1.2, dots(&found.hits)),
        layer("station", "#a98ad9", 4.0, dots(&found.stations)),
        layer("found wall", "#1c4f9c", 1.8, found.walls.clone()),
        layer("found door", "#12874f", 3.0, found.doors.clone()),
        layer("found, not true", "#d6204b", 3.0, [&score.false_walls[..], &score.false_doors].concat()),
    ]
}

impl MapSurvey {
    /// What was found, drawn over what is true.
    pub fn to_svg(&self) -> String {
        draw(self, &self.summary())
    }
}

/// The survey as SVG, under a caption that needs no escaping.
fn draw(survey: &MapSurvey, caption: &str) -> String {
    let layers = layers(survey);
    let ends = layers.iter().flat_map(|layer| &layer.lines).flat_map(|line| [line.a, line.b]);
    let Bounds { min, max } = Bounds::of(ends).unwrap_or(Bounds::at(Point::origin()));
    let scale = SIZE / (max - min).max().max(1.0);
    let corner = Vector::new(MARGIN + (SIZE - (max.x - min.x) * scale) / 2.0, MARGIN + KEY);
    let pixel = |at: Point| corner + Vector::new(at.x - min.x, max.y - at.y) * scale;
    let (width, height) = (SIZE + 2.0 * MARGIN, (max.y - min.y) * scale + KEY + 2.0 * MARGIN);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width:.0} {height:.0}\" style=\"background:#fff\" \
         font-family=\"sans-serif\" font-size=\"13\" fill=\"#39424e\" stroke-linecap=\"round\">\n\
         <text x=\"{MARGIN}\" y=\"28\" font-size=\"16\">{caption}</text>\n"
    );
    // Lines thin down on a large map, so that they do not run together.
    let thinning = (scale / 20.0).clamp(0.2, 1.0);
    for (index, Layer { name, colour, width, lines }) in layers.iter().enumerate() {
        let stroke = |line: &Segment| {
            let (a, b) = (pixel(line.a), pixel(line.b));
            format!("M{:.1} {:.1}L{:.1} {:.1}", a.x, a.y, b.x, b.y)
        };
        let path: String = lines.iter().map(stroke).collect();
        let x = MARGIN + 4.0 + index as f64 * SIZE / layers.len() as f64;
        let dotted = lines.first().is_some_and(|line| line.a == line.b);
        let sample = if dotted { "m4 0h0m7 0h0" } else { "h14" };
        svg += &format!(
            "<path stroke=\"{colour}\" stroke-width=\"{:.1}\" d=\"{path}\"/>\n\
             <path stroke=\"{colour}\" stroke-width=\"{width}\" d=\"M{x} 52{sample}\"/><text x=\"{}\" y=\"56\">{name}</text>\n",
            width * thinning,
            x + 23.0
        );
    }
    svg + "</svg>\n"
}
