//! What was drawn in Tiled: layers of tiles and objects, with tilesets and templates looked up.
//!
//! Places are in pixels, with y pointing down. Images and custom properties are never read.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use indexmap::IndexMap;

use super::object::{MAX_POINTS, Object};
use super::tiles::{self, Chunk, unflipped};
use super::tileset::{Tile, Tileset};
use super::xml::{Element, document, too_many};
use crate::format::options::OpenLinked;
use crate::geometry::extent;
use crate::{Grid, MapError, Vec2};

/// How deep groups may nest.
const MAX_DEPTH: usize = 64;

pub(super) struct Drawing {
    /// The size of a tile.
    pub grid: Vec2,
    /// The column and the row of the map's top left tile, and how many there are each way.
    pub corner: [i64; 2],
    pub size: [usize; 2],
    /// Every layer, each group before what it holds.
    pub layers: Vec<Layer>,
    pub tilesets: Tilesets,
    /// Each tileset that is used but could not be read.
    pub warnings: Vec<MapError>,
}

pub(super) struct Layer {
    pub name: String,
    pub class: String,
    /// The group that holds it, as an index into the layers.
    pub group: Option<usize>,
    /// With those of its groups.
    pub offset: Vec2,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
}

/// The tilesets of a map or a template, by the number of their first tile.
#[derive(Default)]
pub(super) struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

impl Tilesets {
    fn find(&self, id: u32) -> Option<(&Tileset, &Tile)> {
        let (first, tileset) = self.0.range(..=id).next_back()?;
        Some((tileset, tileset.tile(id - first)))
    }

    pub fn class(&self, id: u32) -> &str {
        self.find(id).map_or("", |(_, tile)| &tile.class)
    }
}

struct Reader<'a> {
    open: OpenLinked<'a>,
    grid: Vec2,
    is_infinite: bool,
    layers: Vec<Layer>,
    /// Linked files, by their paths from the map.
    tilesets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<String, Object>,
    warnings: IndexMap<String, MapError>,
    tiles: usize,
    points: usize,
}

pub(super) fn read(text: &str, open: OpenLinked) -> Result<Drawing, MapError> {
    let document = document(text)?;
    let map = Element::root(&document, "map")?;
    let orientation = map.text("orientation").unwrap_or("orthogonal");
    if orientation != "orthogonal" {
        return Err(MapError::new(format!("this Tiled map is {orientation}"), "only orthogonal maps are read"));
    }
    let grid = Vec2::new(map.required("tilewidth")?, map.required("tileheight")?);
    grid.to_array()
        .into_iter()
        .try_for_each(|side| MapError::unless_within("tilewidth and tileheight", side, 1.0, 1e5))?;
    let mut reader = Reader {
        open,
        grid,
        is_infinite: map.text("infinite") == Some("1"),
        layers: Vec::new(),
        tilesets: BTreeMap::new(),
        templates: BTreeMap::new(),
        warnings: IndexMap::new(),
        tiles: 0,
        points: 0,
    };
    let tilesets = reader.tilesets_of(map, "")?;
    reader.layers_in(map, &tilesets, None, 0)?;
    let (corner, size) = match reader.is_infinite.then(|| reader.drawn_part()).flatten() {
        Some(part) => part,
        None => ([0, 0], [map.required("width")?, map.required("height")?]),
    };
    Grid::check_size(size[0], size[1])?;
    let warnings = reader.warnings.into_values().collect();
    Ok(Drawing { grid, corner, size, layers: reader.layers, tilesets, warnings })
}

impl Reader<'_> {
    fn layers_in(
        &mut self,
        parent: Element,
        tilesets: &Tilesets,
        group: Option<usize>,
        depth: usize,
    ) -> Result<(), MapError> {
        if depth > MAX_DEPTH {
            return Err(parent.placed(too_many(MAX_DEPTH, "levels of groups")));
        }
        for element in
            parent.children().filter(|one| ["layer", "objectgroup", "imagelayer", "group"].contains(&one.tag()))
        {
            let outer = group.map_or(Vec2::ZERO, |group| self.layers[group].offset);
            let chunks = match element.tag() {
                "layer" => tiles::read(element, self.is_infinite, &mut self.tiles)?,
                _ => Vec::new(),
            };
            for (tileset, _) in chunks.iter().flat_map(Chunk::tiles).filter_map(|(_, id)| tilesets.find(id)) {
                self.note_use(tileset);
            }
            let objects =
                element.all("object").map(|object| self.instance(object, tilesets)).collect::<Result<_, _>>()?;
            self.layers.push(Layer {
                name: element.text("name").unwrap_or_default().to_owned(),
                class: element.class().unwrap_or_default().to_owned(),
                group,
                offset: outer + element.pair(["offsetx", "offsety"], Vec2::ZERO)?,
                chunks,
                objects,
            });
            self.layers_in(element, tilesets, Some(self.layers.len() - 1), depth + 1)?;
        }
        Ok(())
    }

    /// An object on the map, over its template if it has one.
    fn instance(&mut self, element: Element, tilesets: &Tilesets) -> Result<Object, MapError> {
        let template = element.text("template").map(|path| self.template(path).map_err(|fault| element.placed(fault)));
        let object = self.object(element, template.transpose()?.unwrap_or_default(), tilesets)?;
        self.points += object.outline().len().max(1);
        if self.points > MAX_POINTS {
            Err(element.placed(too_many(MAX_POINTS, "corners of objects")))
        } else {
            Ok(object)
        }
    }

    fn object(&mut self, element: Element, base: Object, tilesets: &Tilesets) -> Result<Object, MapError> {
        let tile = element.number("gid")?.map(unflipped).filter(|id| *id != 0).map(|id| {
            let (tileset, tile) =
                tilesets.find(id).ok_or_else(|| element.fault("this object's tile is in no tileset"))?;
            self.note_use(tileset);
            Ok(tile.clone())
        });
        base.changed_by(element, tile.transpose()?)
    }

    fn note_use(&mut self, tileset: &Tileset) {
        if let Some(fault) = tileset.fault.as_ref().filter(|fault| !self.warnings.contains_key(&fault.cause)) {
            self.warnings.insert(fault.cause.clone(), fault.clone());
        }
    }

    fn template(&mut self, path: &str) -> Result<Object, MapError> {
        if !self.templates.contains_key(path) {
            let help =
                "keep it where the map says, as a `.tx` file, or in Tiled export the map with templates detached";
            let object = linked(self.open, path, "template", help, |template| {
                let tilesets = self.tilesets_of(template, path)?;
                let object = template.child("object").ok_or_else(|| template.fault("it holds no object"))?;
                self.object(object, Object::default(), &tilesets)
            })?;
            self.templates.insert(path.to_owned(), object);
        }
        Ok(self.templates[path].clone())
    }

    /// The tilesets that are listed in `parent`, the root of the file at `from`.
    fn tilesets_of(&mut self, parent: Element, from: &str) -> Result<Tilesets, MapError> {
        let each = parent.all("tileset").map(|element| {
            let tileset = match element.text("source") {
                None => Rc::new(Tileset::read(element, self.grid)?),
                Some(source) => self.linked_tileset(Path::new(from).with_file_name(source).display().to_string()),
            };
            Ok((element.required("firstgid")?, tileset))
        });
        each.collect::<Result<_, _>>().map(Tilesets)
    }

    fn linked_tileset(&mut self, path: String) -> Rc<Tileset> {
        let help = "without it, its tiles have no class and its objects stand on their lower left corners; \
            keep it where the map says, as a `.tsx` file, or embed it in the map";
        let read = |path: &String| {
            let tileset = linked(self.open, path, "tileset", help, |tileset| Tileset::read(tileset, self.grid));
            Rc::new(tileset.unwrap_or_else(|fault| Tileset::unread(fault, self.grid)))
        };
        Rc::clone(self.tilesets.entry(path).or_insert_with_key(read))
    }

    /// The first column and row, and the size, of the whole tiles that hold everything in an infinite map.
    fn drawn_part(&self) -> Option<([i64; 2], [usize; 2])> {
        let tiles = self.layers.iter().flat_map(|layer| {
            let shift = layer.offset / self.grid;
            let corners = layer.chunks.iter().flat_map(Chunk::tiles).map(|([x, y], _)| Vec2::new(x as f32, y as f32));
            corners.flat_map(move |corner| [corner + shift, corner + shift + 1.0])
        });
        let objects = self.layers.iter().flat_map(|layer| {
            layer.objects.iter().flat_map(Object::outline).map(|point| (point + layer.offset) / self.grid)
        });
        let (low, high) = extent(tiles.chain(objects));
        // Turning an object may leave its corner a little past a line of the grid.
        let (low, high) = ((low + 1e-3).floor(), (high - 1e-3).ceil());
        low.is_finite().then(|| (low.to_array().map(|at| at as i64), (high - low).to_array().map(|side| side as usize)))
    }
}

/// What `read` makes of a file that the map links to, whose outermost element is a `what`.
fn linked<T>(
    open: OpenLinked,
    path: &str,
    what: &str,
    help: &str,
    read: impl FnOnce(Element) -> Result<T, MapError>,
) -> Result<T, MapError> {
    let text = open(path).ok_or_else(|| MapError::new(format!("the {what} `{path}` cannot be opened"), help))?;
    document(&text).and_then(|document| read(Element::root(&document, what)?)).map_err(|fault| {
        let line = fault.line.map(|line| format!("line {line} of ")).unwrap_or_default();
        MapError::new(format!("in {line}the {what} `{path}`, {}", fault.cause), help)
    })
}
