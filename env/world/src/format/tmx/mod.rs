//! Orthogonal maps from the Tiled editor: which of the things drawn are walls, doors, ground, marks and routes.
//!
//! Only shapes, names and classes are read, straight from the XML. A general reader of Tiled's files would refuse a map
//! over its images and properties, which do not matter here, and would unpack its layers without bound.

mod drawing;
mod object;
mod outline;
mod tiles;
mod tileset;
mod xml;

use indexmap::{IndexMap, IndexSet};

use super::options::{OpenLinked, ReadOptions};
use super::sketch::midlines;
use crate::geometry::{Index, encloses, extent, rectangle, side, sides};
use crate::map::MAX_SEGMENTS;
use crate::{Blueprint, Door, Grid, MAX_COORDINATE, Map, MapError, RoomKind, RoomLabel, Segment, Terrain, Vec2};
use drawing::{Drawing, Layer};
use object::Object;
use tiles::{Chunk, MAX_TILES};

/// The most classes that a message lists.
const MAX_CLASSES_LISTED: usize = 20;

/// What the things on a layer, or of a class, are taken for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Wall,
    Door,
    Window,
    /// A named object gives its name to the room that it lies in.
    Room,
    Cover,
    Water,
    Ground(Terrain),
}

struct Builder<'a> {
    drawing: &'a Drawing,
    plan: Blueprint,
    grid: Grid,
    wall_name: String,
    found_walls: bool,
    /// The size of a tile in metres, and metres a pixel.
    tile: Vec2,
    scale: f32,
    classes: IndexSet<&'a str>,
    /// The name of every object, which no other is given in place of its own.
    names: IndexSet<&'a str>,
    /// Each door or window that was drawn as a box: its place among its like, and the box.
    opening_boxes: Vec<(Role, usize, [Vec2; 4])>,
    /// The cells that have been looked at, and the corners of the shapes that have been added.
    cells_read: usize,
    corners: usize,
}

pub(super) fn parse(
    text: &str,
    options: &ReadOptions,
    open: OpenLinked,
) -> Result<(Blueprint, Vec<MapError>), MapError> {
    // An XML declaration must come first, and what is before it may be only blank lines.
    let start = text.trim_start();
    let skipped = text[..text.len() - start.len()].matches('\n').count();
    let drawing = drawing::read(start, open)
        .map_err(|fault| MapError { line: fault.line.map(|line| line + skipped), ..fault })?;
    let ([columns, rows], cell) = (drawing.size, options.cell.unwrap_or(1.0));
    let scale = cell / drawing.grid.x;
    let tile = Vec2::new(cell, drawing.grid.y * scale);
    let mut builder = Builder {
        drawing: &drawing,
        plan: Blueprint::sized(columns as f32 * tile.x, rows as f32 * tile.y),
        grid: Grid { columns, rows, blocked: vec![false; columns * rows] },
        wall_name: options.wall_layer.as_deref().unwrap_or("walls").to_owned(),
        found_walls: false,
        tile,
        scale,
        classes: IndexSet::new(),
        names: drawing.layers.iter().flat_map(|layer| &layer.objects).map(|object| object.name.as_str()).collect(),
        opening_boxes: Vec::new(),
        cells_read: 0,
        corners: 0,
    };
    let mut roles = Vec::new();
    for layer in &drawing.layers {
        let (named, classed) = (builder.role(&layer.name), builder.role_of_class(&layer.class));
        let role = named.or(classed).or(layer.group.and_then(|group| roles[group]));
        roles.push(role);
        builder.plan.layers.push(layer.name.clone());
        builder.tiles(layer, role)?;
        layer.objects.iter().try_for_each(|object| builder.object(object, role, layer.offset))?;
    }
    let mut plan = builder.finish()?;
    let strays = unlabel_strays(&mut plan)?;
    Ok((plan, drawing.warnings.into_iter().chain(strays).collect()))
}

/// Makes a plain mark of each object that names no room of its own, and says why.
fn unlabel_strays(plan: &mut Blueprint) -> Result<Vec<MapError>, MapError> {
    if plan.rooms.is_empty() {
        return Ok(Vec::new());
    }
    let strays: Vec<_> = Map::new(plan.clone())?.misplaced_labels().collect();
    for (index, _) in strays.iter().rev() {
        let label = plan.rooms.remove(*index);
        plan.marks.entry(label.name).or_insert(label.at);
    }
    Ok(strays
        .into_iter()
        .map(|(_, fault)| MapError { cause: fault.cause + ", so it is only a mark", ..fault })
        .collect())
}

impl<'a> Builder<'a> {
    fn role(&mut self, name: &str) -> Option<Role> {
        match name.trim().to_lowercase().as_str() {
            "" => None,
            name if name == self.wall_name.trim().to_lowercase() => {
                self.found_walls = true;
                Some(Role::Wall)
            }
            "door" | "doors" => Some(Role::Door),
            "window" | "windows" => Some(Role::Window),
            "rooms" => Some(Role::Room),
            name if RoomKind::named(name).is_some() => Some(Role::Room),
            "cover" => Some(Role::Cover),
            "water" => Some(Role::Water),
            name => Terrain::named(name).map(Role::Ground),
        }
    }

    fn role_of_class(&mut self, class: &'a str) -> Option<Role> {
        if !class.is_empty() && self.classes.len() < MAX_CLASSES_LISTED {
            self.classes.insert(class);
        }
        self.role(class)
    }

    /// A step on the page, as metres east and north.
    fn metres(&self, pixels: Vec2) -> Vec2 {
        pixels * Vec2::new(self.scale, -self.scale)
    }

    fn tiles(&mut self, layer: &Layer, layer_role: Option<Role>) -> Result<(), MapError> {
        let (drawing, (columns, rows)) = (self.drawing, self.grid.size());
        // The whole tiles of a layer's offset move it on the grid, and only the rest moves its shapes.
        let shift = (layer.offset / drawing.grid).trunc();
        let rest = self.metres(layer.offset - shift * drawing.grid);
        let index = |[column, row]: [i64; 2]| {
            let along = |at: i64, axis: usize| {
                usize::try_from(at.saturating_add(shift[axis] as i64).saturating_sub(drawing.corner[axis])).ok()
            };
            Some(along(row, 1).filter(|row| *row < rows)? * columns + along(column, 0).filter(|at| *at < columns)?)
        };
        let mut by_id = IndexMap::new();
        let mut masks: Vec<(Role, Vec<bool>)> = Vec::new();
        for (place, id) in layer.chunks.iter().flat_map(Chunk::tiles) {
            let role =
                *by_id.entry(id).or_insert_with(|| self.role_of_class(drawing.tilesets.class(id)).or(layer_role));
            let Some((role, index)) = role.zip(index(place)) else { continue };
            let mask = masks.iter().position(|(own, _)| *own == role).unwrap_or_else(|| {
                masks.push((role, vec![false; columns * rows]));
                masks.len() - 1
            });
            masks[mask].1[index] = true;
            self.grid.blocked[index] |= matches!(role, Role::Wall | Role::Water);
        }
        // A layer with a few tiles takes as long as a full one.
        self.cells_read += masks.len() * columns * rows;
        if self.cells_read > 4 * MAX_TILES {
            return Err(xml::too_many(MAX_TILES, "tiles in all its layers"));
        }
        for (role, mask) in masks {
            for cells in self.grid.rectangles(self.tile, |index| mask[index])? {
                self.add_area(role, cells.map(|corner| corner + rest).to_vec())?;
            }
        }
        Ok(())
    }

    fn object(&mut self, object: &'a Object, layer_role: Option<Role>, offset: Vec2) -> Result<(), MapError> {
        let role = self.role_of_class(object.class()).or(layer_role);
        let is_opening = matches!(role, Some(Role::Door | Role::Window));
        let outline = object.round_box().filter(|_| is_opening).unwrap_or_else(|| object.outline());
        let corner = Vec2::from(self.drawing.corner.map(|at| at as f32)) * self.drawing.grid;
        let points: Vec<_> = outline.iter().map(|at| self.plan.frame[3] + self.metres(offset - corner + at)).collect();
        let (low, high) = extent(points.iter().copied());
        let names_room = role == Some(Role::Room) && !object.is_polyline() && !object.name.is_empty();
        match role.filter(|role| *role != Role::Room) {
            _ if points.is_empty() => {}
            _ if names_room => {
                let kind = if object.class().is_empty() { "room" } else { object.class() };
                self.plan.rooms.push(RoomLabel {
                    name: object.name.clone(),
                    kind: kind.into(),
                    at: low.midpoint(high),
                });
            }
            Some(role) if low != high && object.is_polyline() => self.add_line(role, &points)?,
            Some(role) if low != high => match as_line(&points) {
                Some(line) => self.add_line(role, &line)?,
                None => self.add_area(role, points)?,
            },
            _ if object.is_polyline() => {
                self.plan.routes.insert(self.unused(&object.name, "route", &self.plan.routes), points);
            }
            _ if !object.name.is_empty() => {
                self.plan.marks.insert(self.unused(&object.name, "", &self.plan.marks), low.midpoint(high));
            }
            _ => {}
        }
        Ok(())
    }

    /// An object's own name or else `unnamed`; if that is taken, with `-2`, `-3` and so on.
    fn unused<T>(&self, own: &str, unnamed: &str, taken: &IndexMap<String, T>) -> String {
        let stem = if own.is_empty() { unnamed } else { own };
        let is_free = |name: &String| !taken.contains_key(name) && (name == own || !self.names.contains(name.as_str()));
        let numbered = (2..100).chain(taken.len()..).map(|number| format!("{stem}-{number}"));
        std::iter::once(stem.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }

    fn add_line(&mut self, role: Role, line: &[Vec2]) -> Result<(), MapError> {
        let chain = sides(line).take(line.len() - 1).filter(|span| span.a != span.b);
        match role {
            Role::Wall => self.plan.walls.extend(chain),
            Role::Cover => self.plan.cover.extend(chain),
            Role::Door => self.plan.doors.extend(chain.map(|span| Door { span, open: false })),
            Role::Window => self.plan.windows.extend(chain),
            Role::Room => {}
            Role::Water | Role::Ground(_) => {
                return outline::strip(line, self.tile.x)
                    .into_iter()
                    .try_for_each(|one| self.add_area(role, one.to_vec()));
            }
        }
        self.count(line.len())
    }

    fn add_area(&mut self, role: Role, polygon: Vec<Vec2>) -> Result<(), MapError> {
        self.count(polygon.len())?;
        match role {
            Role::Wall => self.plan.solids.push(polygon),
            Role::Water => self.plan.pits.push(polygon),
            Role::Cover => self.plan.cover.extend(sides(&polygon).filter(|span| span.length() > 1e-4)),
            Role::Ground(terrain) => {
                let patches = outline::patches(&polygon, MAX_SEGMENTS);
                self.count(4 * patches.len().saturating_sub(1))?;
                self.plan.terrain.extend(patches.into_iter().map(|patch| (terrain, patch)));
            }
            Role::Room => {}
            Role::Door | Role::Window => {
                let (low, high) = extent(polygon.iter().copied());
                let quad = <[Vec2; 4]>::try_from(polygon).unwrap_or(rectangle(low, high));
                let index = if role == Role::Door { self.plan.doors.len() } else { self.plan.windows.len() };
                self.opening_boxes.push((role, index, quad));
                let span = midlines(&quad)[0];
                self.plan.doors.extend((role == Role::Door).then_some(Door { span, open: false }));
                self.plan.windows.extend((role == Role::Window).then_some(span));
            }
        }
        Ok(())
    }

    fn count(&mut self, corners: usize) -> Result<(), MapError> {
        self.corners += corners;
        // Doors, cover and terrain have a limit of their own, as large as that of walls.
        if self.corners > 5 * MAX_SEGMENTS { Err(Blueprint::too_detailed()) } else { Ok(()) }
    }

    /// A door or a window that was drawn as a box runs between the solids that flank it, or else the long way.
    fn orient_openings(&mut self) {
        let solids = &self.plan.solids;
        let index = Index::new(solids.iter().map(|solid| solid.iter().copied()));
        let walled = |end: &Vec2| index.near(*end, 0.0).any(|solid| encloses(&solids[solid], *end));
        let jambs = |span: &Segment| {
            let beyond = [span.a - span.direction() * 0.1, span.b + span.direction() * 0.1];
            (beyond.into_iter().filter(walled).count(), span.length())
        };
        for (role, index, quad) in &self.opening_boxes {
            let [across, up] = midlines(quad);
            let span =
                if *role == Role::Door { &mut self.plan.doors[*index].span } else { &mut self.plan.windows[*index] };
            *span = if jambs(&across) >= jambs(&up) { across } else { up };
        }
    }

    fn finish(mut self) -> Result<Blueprint, MapError> {
        if !self.found_walls && !self.wall_name.is_empty() {
            let list =
                |names: &[&str]| if names.is_empty() { "none".into() } else { format!("`{}`", names.join("`, `")) };
            let layers = list(&self.plan.layers.iter().map(String::as_str).collect::<Vec<_>>());
            let classes = list(&Vec::from_iter(self.classes));
            return Err(MapError::new(
                format!("no layer is named `{}`; the layers are {layers}", self.wall_name),
                format!("name the layer that holds the walls, or their class ({classes})"),
            ));
        }
        self.plan.check(MAX_COORDINATE)?;
        self.orient_openings();
        self.plan.grid = self.grid.blocked.contains(&true).then_some(self.grid);
        Ok(self.plan)
    }
}

/// The two ends of a closed outline that has no width, such as a rectangle with no height.
fn as_line(outline: &[Vec2]) -> Option<[Vec2; 2]> {
    let furthest = |from: Vec2| outline.iter().copied().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let a = furthest(outline[0])?;
    let b = furthest(a)?;
    outline.iter().all(|point| side(a, b, *point).abs() < 1e-4 * f64::from(a.distance(b))).then_some([b, a])
}
