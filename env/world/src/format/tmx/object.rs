//! Objects, as their outlines. Places are in pixels, with y pointing down.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::tileset::Tile;
use super::xml::Element;
use crate::geometry::rectangle;
use crate::{MapError, Vec2, direction};

/// The most corners of all objects together.
pub(super) const MAX_POINTS: usize = 500_000;
/// The corners that stand in for a round outline.
const ROUND_CORNERS: u8 = 16;

#[derive(Clone, Default)]
enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Polygon(Vec<Vec2>),
    Polyline(Vec<Vec2>),
    Text,
}

/// An object, or the template of some.
#[derive(Clone, Default)]
pub(super) struct Object {
    pub name: String,
    class: String,
    shape: Shape,
    tile: Option<Tile>,
    position: Vec2,
    size: Vec2,
    degrees: f32,
}

impl Object {
    /// This object with whatever the element says in place of its own. `tile` is the one that the element names.
    pub fn changed_by(mut self, element: Element, tile: Option<Tile>) -> Result<Self, MapError> {
        for child in element.children() {
            self.shape = match child.tag() {
                "ellipse" => Shape::Ellipse,
                "capsule" => Shape::Capsule,
                "point" => Shape::Point,
                "polygon" => Shape::Polygon(points(child)?),
                "polyline" => Shape::Polyline(points(child)?),
                "text" => Shape::Text,
                _ => continue,
            };
        }
        Ok(Self {
            name: element.text("name").map_or(self.name, str::to_owned),
            class: element.class().map_or(self.class, str::to_owned),
            shape: self.shape,
            tile: tile.or(self.tile),
            position: element.pair(["x", "y"], Vec2::ZERO)?,
            size: element.pair(["width", "height"], self.size)?,
            degrees: element.number("rotation")?.unwrap_or(self.degrees),
        })
    }

    /// Its own class, or else its tile's.
    pub fn class(&self) -> &str {
        self.tile.as_ref().filter(|_| self.class.is_empty()).map_or(&self.class, |tile| &tile.class)
    }

    pub fn is_polyline(&self) -> bool {
        matches!(self.shape, Shape::Polyline(_))
    }

    /// Its corners. A text has none.
    pub fn outline(&self) -> Vec<Vec2> {
        let half = self.size / 2.0;
        let around = |step: u8| direction(f32::from(step) * TAU / f32::from(ROUND_CORNERS));
        self.placed(match &self.shape {
            Shape::Rectangle => self.unturned_box(),
            Shape::Ellipse => (0..ROUND_CORNERS).map(|step| half + half * around(step)).collect(),
            Shape::Capsule => {
                let (radius, steps) = (half.min_element(), ROUND_CORNERS / 4);
                let quarter = |quarter: u8| {
                    let centre = half + (half - radius) * direction((f32::from(quarter) + 0.5) * FRAC_PI_2).signum();
                    (0..=steps).map(move |step| centre + radius * around(quarter * steps + step))
                };
                (0..4).flat_map(quarter).collect()
            }
            Shape::Point => vec![Vec2::ZERO],
            Shape::Polygon(points) | Shape::Polyline(points) => points.clone(),
            Shape::Text => Vec::new(),
        })
    }

    /// The box that a round object fills.
    pub fn round_box(&self) -> Option<Vec<Vec2>> {
        matches!(self.shape, Shape::Ellipse | Shape::Capsule).then(|| self.placed(self.unturned_box()))
    }

    fn unturned_box(&self) -> Vec<Vec2> {
        let Some(tile) = &self.tile else { return rectangle(Vec2::ZERO, self.size).to_vec() };
        // Old maps give a tile object no size.
        let size = Vec2::select(self.size.cmpeq(Vec2::ZERO), tile.size, self.size);
        rectangle(-tile.anchor * size, (Vec2::ONE - tile.anchor) * size).to_vec()
    }

    fn placed(&self, points: Vec<Vec2>) -> Vec<Vec2> {
        let turn = direction(self.degrees.to_radians());
        points.into_iter().map(|point| self.position + turn.rotate(point)).collect()
    }
}

fn points(element: Element) -> Result<Vec<Vec2>, MapError> {
    let point = |pair: &str| {
        let point = pair.split_once(',').and_then(|(x, y)| Some(Vec2::new(x.parse().ok()?, y.parse().ok()?)));
        point.filter(|point| point.is_finite()).ok_or_else(|| element.fault(format!("`{pair}` is not a point")))
    };
    element.text("points").unwrap_or_default().split_whitespace().take(MAX_POINTS + 1).map(point).collect()
}
