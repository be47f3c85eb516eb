//! Orthogonal maps from the Tiled editor.
//!
//! Only shapes matter here, so tilesets and images are never opened: a map loads without them.

use std::f32::consts::TAU;
use std::io::{self, Cursor};
use std::path::Path;

use tiled::{Layer, LayerType, Loader, ObjectData, ObjectShape, Orientation, TileLayer};

use super::ReadOptions;
use super::sketch::midlines;
use super::tmx_check::{MAX_TILES, RESAVE, check, too_many_layers};
use crate::geometry::{Index, encloses, extent, rectangle, sides};
use crate::map::MAX_SEGMENTS;
use crate::{Blueprint, Door, Grid, MAX_COORDINATE, MapError, Segment, Terrain, Vec2, direction};

const OWN_PATH: &str = "map.tmx";
const ANY_TILESET: &str = r#"<tileset name="any" tilewidth="1" tileheight="1" tilecount="0" columns="0"></tileset>"#;

/// What the things on a layer, or of a class, are taken for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Wall,
    Door,
    Cover,
    Water,
    Ground(Terrain),
}

struct Reader<'a> {
    plan: Blueprint,
    grid: Grid,
    wall_name: &'a str,
    found_walls: bool,
    /// The size of a tile in metres, and metres a pixel.
    tile: Vec2,
    scale: f32,
    classes: Vec<String>,
    /// Each door that was drawn as a box: its place among the doors, the box, and how many solids came before it.
    door_boxes: Vec<(usize, [Vec2; 4], usize)>,
    /// The tiles that have been looked at, and the corners of the shapes that have been added.
    tiles_read: usize,
    corners: usize,
}

pub(super) fn parse(text: &str, options: &ReadOptions) -> Result<Blueprint, MapError> {
    // The text is already decoded, whatever encoding its declaration names.
    let declared = text.trim_start().starts_with("<?xml").then(|| text.find("?>")).flatten();
    let (declaration, body) = text.split_at(declared.map_or(0, |end| end + 2));
    let text = "\n".repeat(declaration.matches('\n').count()) + body;
    check(&text)?;
    let open = |path: &Path| io::Result::Ok(Cursor::new(if path == Path::new(OWN_PATH) { &text } else { ANY_TILESET }));
    let map = Loader::with_reader(open).load_tmx_map(OWN_PATH).map_err(|cause| {
        let said = cause.to_string();
        let line = said.split(':').next().and_then(|line| line.parse().ok());
        MapError { line, ..MapError::new(format!("this Tiled map cannot be read: {said}"), RESAVE) }
    })?;
    if map.orientation != Orientation::Orthogonal {
        return Err(MapError::new(format!("this Tiled map is {}", map.orientation), "only orthogonal maps are read"));
    }
    let (columns, rows) = (map.width as usize, map.height as usize);
    Grid::check_size(columns, rows)?;
    MapError::unless_within("tilewidth and tileheight", map.tile_width.min(map.tile_height) as f32, 1.0, 1e5)?;
    let scale = options.cell.unwrap_or(1.0) / map.tile_width as f32;
    let tile = Vec2::new(options.cell.unwrap_or(1.0), map.tile_height as f32 * scale);
    let mut reader = Reader {
        plan: Blueprint::sized(columns as f32 * tile.x, rows as f32 * tile.y),
        grid: Grid { columns, rows, blocked: vec![false; columns * rows] },
        wall_name: options.wall_layer.as_deref().unwrap_or("walls"),
        found_walls: false,
        tile,
        scale,
        classes: Vec::new(),
        door_boxes: Vec::new(),
        tiles_read: 0,
        corners: 0,
    };
    map.layers().try_for_each(|layer| reader.layer(layer, Vec2::ZERO, None))?;
    reader.finish()
}

impl Reader<'_> {
    fn role(&mut self, name: &str) -> Option<Role> {
        if !name.is_empty() && name.trim().to_lowercase() == self.wall_name.to_lowercase() {
            self.found_walls = true;
            return Some(Role::Wall);
        }
        match name.trim().to_ascii_lowercase().as_str() {
            "door" | "doors" => Some(Role::Door),
            "cover" => Some(Role::Cover),
            "water" => Some(Role::Water),
            name => Terrain::named(name).map(Role::Ground),
        }
    }

    fn layer(&mut self, layer: Layer, offset: Vec2, inherited: Option<Role>) -> Result<(), MapError> {
        let offset = offset + Vec2::new(layer.offset_x, -layer.offset_y) * self.scale;
        let role = self.role(&layer.name).or(inherited);
        self.plan.layers.push(layer.name.clone());
        match layer.layer_type() {
            LayerType::Tiles(tiles) => {
                role.map_or(Ok(()), |role| self.tiles(&tiles, role, offset))?;
            }
            LayerType::Objects(objects) => {
                objects.object_data().iter().for_each(|object| self.object(object, role, offset));
            }
            LayerType::Group(group) => {
                group.layers().try_for_each(|inner| self.layer(inner, offset, role))?;
            }
            LayerType::Image(_) => {}
        }
        // Doors, cover and terrain have a limit of their own, as large as that of walls.
        if self.corners > 5 * MAX_SEGMENTS { Err(Blueprint::too_detailed()) } else { Ok(()) }
    }

    fn tiles(&mut self, tiles: &TileLayer, role: Role, offset: Vec2) -> Result<(), MapError> {
        let TileLayer::Finite(tiles) = tiles else { return Ok(()) };
        // A layer that is smaller than the map takes as long as a whole one.
        self.tiles_read += self.grid.blocked.len();
        if self.tiles_read > MAX_TILES {
            return Err(too_many_layers());
        }
        let columns = self.grid.columns;
        let filled = |index: usize| tiles.get_tile_data((index % columns) as i32, (index / columns) as i32).is_some();
        for cells in self.grid.rectangles(self.tile, filled)? {
            self.add(role, cells.map(|corner| corner + offset).to_vec(), true);
        }
        if matches!(role, Role::Wall | Role::Water) {
            self.grid.blocked.iter_mut().enumerate().for_each(|(index, blocked)| *blocked |= filled(index));
        }
        Ok(())
    }

    fn object(&mut self, object: &ObjectData, role: Option<Role>, offset: Vec2) {
        if !object.user_type.is_empty() && self.classes.len() < 20 && !self.classes.contains(&object.user_type) {
            self.classes.push(object.user_type.clone());
        }
        let listed = |points: &[(f32, f32)]| points.iter().map(|&point| Vec2::from(point)).collect();
        let (shape, closed): (Vec<Vec2>, _) = match object.shape {
            ObjectShape::Rect { width, height } => {
                // A tile object stands on its anchor, where a rectangle hangs from it.
                let top = if object.tile_data().is_some() { -height } else { 0.0 };
                (rectangle(Vec2::new(0.0, top), Vec2::new(width, top + height)).to_vec(), true)
            }
            ObjectShape::Ellipse { width, height } => {
                let half = Vec2::new(width, height) / 2.0;
                ((0..16).map(|step| half + half * direction(step as f32 * TAU / 16.0)).collect(), true)
            }
            ObjectShape::Polygon { ref points } => (listed(points), true),
            ObjectShape::Polyline { ref points } => (listed(points), false),
            ObjectShape::Point(..) => (vec![Vec2::ZERO], true),
            ObjectShape::Text { .. } => return,
        };
        let (turn, top) = (direction(object.rotation.to_radians()), self.plan.frame[3]);
        let place = |point| {
            top + offset + (Vec2::new(object.x, object.y) + turn.rotate(point)) * Vec2::new(self.scale, -self.scale)
        };
        let points: Vec<_> = shape.into_iter().map(place).collect();
        let (low, high) = extent(points.iter().copied());
        match self.role(&object.user_type).or(role) {
            _ if points.is_empty() => {}
            Some(role) if low != high => self.add(role, points, closed),
            _ if !closed => {
                let name = unused(if object.name.is_empty() { "route" } else { &object.name }, &self.plan.routes);
                self.plan.routes.insert(name, points);
            }
            _ if !object.name.is_empty() => {
                self.plan.marks.insert(unused(&object.name, &self.plan.marks), low.midpoint(high));
            }
            _ => {}
        }
    }

    fn add(&mut self, role: Role, points: Vec<Vec2>, closed: bool) {
        let (low, high) = extent(points.iter().copied());
        let quad = <[Vec2; 4]>::try_from(&points[..]).unwrap_or(rectangle(low, high));
        let chain = || sides(&points).take(points.len() - usize::from(!closed));
        self.corners += points.len();
        let plan = &mut self.plan;
        match role {
            Role::Wall if closed && points.len() > 2 => plan.solids.push(points),
            Role::Wall => plan.walls.extend(chain()),
            Role::Cover => plan.cover.extend(chain()),
            Role::Water => plan.pits.push(points),
            Role::Ground(terrain) => plan.terrain.push((terrain, quad)),
            Role::Door if closed => {
                self.door_boxes.push((plan.doors.len(), quad, plan.solids.len()));
                plan.doors.push(Door { span: midlines(&quad)[0], open: false });
            }
            Role::Door => plan.doors.extend(chain().map(|span| Door { span, open: false })),
        }
    }

    /// A door that was drawn as a box runs between the solids that flank it, or else the long way.
    fn hang_doors(&mut self) {
        let solids = &self.plan.solids;
        let index = Index::new(solids.iter().map(|solid| solid.iter().copied()));
        for &(door, quad, before) in &self.door_boxes {
            let walled =
                |end: &Vec2| index.near(*end, 0.0).any(|solid| solid < before && encloses(&solids[solid], *end));
            let jambs = |span: &Segment| {
                let beyond = [span.a - span.direction() * 0.1, span.b + span.direction() * 0.1];
                (beyond.into_iter().filter(walled).count(), span.length())
            };
            let [across, up] = midlines(&quad);
            self.plan.doors[door].span = if jambs(&across) >= jambs(&up) { across } else { up };
        }
    }

    fn finish(mut self) -> Result<Blueprint, MapError> {
        if !self.found_walls && !self.wall_name.is_empty() {
            let list =
                |names: &[String]| if names.is_empty() { "none".into() } else { format!("`{}`", names.join("`, `")) };
            return Err(MapError::new(
                format!("no layer is named `{}`; the layers are {}", self.wall_name, list(&self.plan.layers)),
                format!("name the layer that holds the walls, or a class of objects ({})", list(&self.classes)),
            ));
        }
        self.plan.check(MAX_COORDINATE)?;
        self.hang_doors();
        self.plan.grid = self.grid.blocked.contains(&true).then_some(self.grid);
        Ok(self.plan)
    }
}

/// `name`, or `name-2`, `name-3` and so on if that is taken.
fn unused<T>(name: &str, taken: &indexmap::IndexMap<String, T>) -> String {
    let numbered = (2..100).chain(taken.len()..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !taken.contains_key(name)).unwrap_or_default()
}
