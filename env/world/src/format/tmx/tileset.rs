//! What tilesets say of their tiles besides their looks: their classes, and where a tile object stands.

use std::collections::BTreeMap;

use super::xml::Element;
use crate::{MapError, Vec2};

/// Where the point that places a tile object lies in its box, unless its tileset says otherwise.
const BOTTOM_LEFT: Vec2 = Vec2::new(0.0, 1.0);

/// One tile. Sizes are in pixels, with y pointing down.
#[derive(Clone)]
pub(super) struct Tile {
    pub class: String,
    pub size: Vec2,
    /// Where a tile object's position lies in its box, as shares of its width and height.
    pub anchor: Vec2,
}

pub(super) struct Tileset {
    /// Any tile that is not listed.
    plain: Tile,
    listed: BTreeMap<u32, Tile>,
    /// Why its file could not be read, if it could not.
    pub fault: Option<MapError>,
}

impl Tileset {
    /// `grid` is the size of the map's tiles.
    pub fn read(tileset: Element, grid: Vec2) -> Result<Self, MapError> {
        let alignment = match tileset.text("objectalignment").unwrap_or("unspecified") {
            "topleft" => Vec2::new(0.0, 0.0),
            "top" => Vec2::new(0.5, 0.0),
            "topright" => Vec2::new(1.0, 0.0),
            "left" => Vec2::new(0.0, 0.5),
            "center" => Vec2::new(0.5, 0.5),
            "right" => Vec2::new(1.0, 0.5),
            "bottomleft" | "unspecified" => BOTTOM_LEFT,
            "bottom" => Vec2::new(0.5, 1.0),
            "bottomright" => Vec2::new(1.0, 1.0),
            other => return Err(tileset.fault(format!("`{other}` is no alignment of objects"))),
        };
        let offset =
            tileset.child("tileoffset").map_or(Ok(Vec2::ZERO), |offset| offset.pair(["x", "y"], Vec2::ZERO))?;
        // A drawing offset grows with the object, so it is a share of the box too.
        let tile = |class: &str, size: Vec2| Tile {
            class: class.to_owned(),
            size,
            anchor: alignment - offset / size.max(Vec2::ONE),
        };
        let size = tileset.pair(["tilewidth", "tileheight"], grid)?;
        let listed = tileset.all("tile").map(|one| {
            let pictured = one.child("image").map_or(Ok(size), |image| image.pair(["width", "height"], size))?;
            Ok((one.required("id")?, tile(one.class().unwrap_or_default(), one.pair(["width", "height"], pictured)?)))
        });
        Ok(Self { plain: tile("", size), listed: listed.collect::<Result<_, MapError>>()?, fault: None })
    }

    /// In place of one that could not be read: tiles of the map's size, with no class.
    pub fn unread(fault: MapError, grid: Vec2) -> Self {
        let plain = Tile { class: String::new(), size: grid, anchor: BOTTOM_LEFT };
        Self { plain, listed: BTreeMap::new(), fault: Some(fault) }
    }

    pub fn tile(&self, id: u32) -> &Tile {
        self.listed.get(&id).unwrap_or(&self.plain)
    }
}
