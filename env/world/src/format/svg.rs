//! A picture of a map, with the rooms and openings that were found in it.

use crate::geometry::signed_area;
use crate::{Map, RoomKind, Segment, Vec2};

/// The longer side of the picture, in pixels.
const SIZE: f32 = 1000.0;
const MARGIN: f32 = 16.0;
const STYLE: &str = "path{fill:none;stroke-linecap:round;stroke-linejoin:round}\
    text{font:12px sans-serif;text-anchor:middle;fill:#39424e;paint-order:stroke;stroke:#fffc;stroke-width:3px}\
    .outside{fill:#eef1ea}.room{fill:#fbf7ee}.hall{fill:#dfeaf5}.solid{fill:#39424e}.pit{fill:#9cc3e0}\
    .open{fill:#eef1ea}.road{fill:#d5d2cb}.forest{fill:#a9cba0}.town{fill:#e0cdb8}.defensive{fill:#d9b3a8}\
    .wall{stroke:#39424e;stroke-width:var(--line)}.cover{stroke:#a07a3c;stroke-width:calc(2*var(--line))}\
    .opening{stroke:#2f9e6e;stroke-width:var(--line)}.door{stroke:#e08a1e;stroke-width:var(--line)}\
    .window{stroke:#2b8fd6;stroke-width:var(--line)}\
    .route{stroke:#8455c9;stroke-width:2;stroke-dasharray:6 5}.way{stroke:#d6336c;stroke-width:2.5}\
    circle{fill:#d6336c}.mark{fill:#b02458}";

struct Picture {
    text: String,
    top_left: Vec2,
    scale: f32,
}

impl Picture {
    fn pixel(&self, point: Vec2) -> Vec2 {
        (point - self.top_left) * Vec2::new(self.scale, -self.scale) + MARGIN
    }

    /// Draws lines or polygons as one path, so that no seam shows between neighbours.
    fn shapes(&mut self, class: &str, shapes: impl IntoIterator<Item = impl AsRef<[Vec2]>>) {
        let mut path = String::new();
        for shape in shapes {
            for (index, point) in shape.as_ref().iter().enumerate() {
                let Vec2 { x, y } = self.pixel(*point);
                path += &format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' });
            }
        }
        if !path.is_empty() {
            self.text += &format!("<path class=\"{class}\" d=\"{path}\"/>\n");
        }
    }

    fn segments(&mut self, class: &str, segments: impl IntoIterator<Item = Segment>) {
        self.shapes(class, segments.into_iter().map(|segment| [segment.a, segment.b]));
    }

    fn label(&mut self, class: &str, point: Vec2, drop: f32, name: &str) {
        let Vec2 { x, y } = self.pixel(point);
        let name = name.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ");
        self.text += &format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{:.1}\">{name}</text>\n", y + drop);
    }
}

impl Map {
    /// The map as an SVG picture, with `way` drawn over it as a line.
    pub fn to_svg(&self, way: &[Vec2]) -> String {
        let (low, high) = self.bounds();
        let scale = SIZE / (high - low).max_element();
        let (size, line) = ((high - low) * scale + 2.0 * MARGIN, (0.12 * scale).clamp(1.0, 4.0));
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {:.0} {:.0}\" style=\"--line:{line:.1}px;background:#fff\">\n\
             <style>{STYLE}</style>\n",
            size.x, size.y
        );
        let mut picture = Picture { text, top_left: Vec2::new(low.x, high.y), scale };
        picture.shapes("outside", [self.frame()]);
        // An outline may enclose other rooms, so the largest go underneath.
        let mut rooms: Vec<_> = self.rooms().iter().map(|room| (signed_area(&room.outline), room)).collect();
        rooms.sort_by(|a, b| b.0.total_cmp(&a.0));
        rooms.iter().for_each(|(_, room)| picture.shapes(room.kind.name(), [&room.outline]));
        for run in self.terrain_patches().chunk_by(|a, b| a.0 == b.0) {
            picture.shapes(run[0].0.name(), run.iter().map(|patch| patch.1));
        }
        for (class, polygons) in [("pit", self.pits()), ("solid", self.solids())] {
            // Overlapping polygons that run opposite ways would cancel out.
            let anticlockwise =
                |p: &Vec<Vec2>| if signed_area(p) < 0.0 { p.iter().rev().copied().collect() } else { p.clone() };
            picture.shapes(class, polygons.iter().map(anticlockwise));
        }
        picture.segments("cover", self.cover().iter().copied());
        picture.segments("opening", self.openings().iter().map(|opening| opening.span));
        picture.segments("door", self.doors().iter().map(|door| door.span));
        picture.segments("window", self.windows().iter().copied());
        picture.segments("wall", self.walls().iter().copied());
        picture.shapes("route", self.routes().values());
        picture.shapes("way", [way]);
        for room in self.rooms().iter().filter(|room| room.kind != RoomKind::Outside && room.area.sqrt() * scale > 55.0)
        {
            picture.label("name", room.centre, 4.0, &room.name);
        }
        for (name, &at) in self.marks() {
            let Vec2 { x, y } = picture.pixel(at);
            picture.text += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\"/>\n");
            picture.label("mark", at, -9.0, name);
        }
        picture.text + "</svg>\n"
    }
}
