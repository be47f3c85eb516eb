//! The arguments that say which map to use.

use std::cell::RefCell;
use std::path::PathBuf;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_study::Result;
use mindfield_study::output::OutputFile;
use mindfield_world::{Blueprint, Map, MapError, ReadOptions, generate};

use crate::cli::output;

/// Which map to use, and how to read it.
#[derive(Clone, clap::Args)]
pub struct MapArgs {
    /// A map file (our own format, Moving AI .map or Tiled .tmx), or `floor`, `maze` or `town` to generate one
    map: PathBuf,
    /// The seed of whatever is random, such as a generated map
    #[arg(long, default_value_t = 1, value_name = "N")]
    pub seed: u64,
    /// The Tiled layer, or the class of tiles and objects, that holds the walls [default: walls]
    #[arg(long, value_name = "LAYER")]
    walls: Option<String>,
    /// The width of a cell or tile
    #[arg(long, value_name = "METRES", value_parser = positive)]
    cell: Option<f32>,
    /// Turn the map anticlockwise about its centre
    #[arg(long, value_name = "DEGREES", value_parser = finite)]
    rotate: Option<f32>,
}

impl MapArgs {
    /// The map, generated or read, and turned. Its `picture` must replace no file that is read.
    pub fn load(&self, picture: &Option<OutputFile>) -> Result<Map> {
        let generated = match self.map.to_str().filter(|_| !self.map.is_file()) {
            Some("floor") => generate::floor(self.seed, &Default::default()),
            Some("maze") => generate::maze(self.seed, &Default::default()),
            Some("town") => generate::town(self.seed, &Default::default()),
            _ => return self.read(picture, |plan| plan.build().map(|map| self.turned(map))),
        };
        generated.map(|map| self.turned(map)).map_err(|fault| Diagnostic::error("map::invalid", fault.cause))
    }

    /// Reads the file, and makes something of it.
    pub fn read<T>(
        &self,
        picture: &Option<OutputFile>,
        make: impl FnOnce(Blueprint) -> std::result::Result<T, MapError>,
    ) -> Result<T> {
        let source = Source::read(&self.map)?;
        let options = ReadOptions { wall_layer: self.walls.clone(), cell: self.cell };
        let inputs = RefCell::new(vec![self.map.clone()]);
        let open = |path: &str| {
            let path = self.map.with_file_name(path);
            inputs.borrow_mut().push(path.clone());
            path.is_file().then(|| Source::read(&path).ok()).flatten().map(|linked| linked.text().to_owned())
        };
        let (plan, warnings) =
            Blueprint::parse_linked(source.text(), &options, &open).map_err(|fault| in_file(&source, fault))?;
        mindfield_study::output::keep_apart(&[picture], inputs.take())?;
        for MapError { cause, help, .. } in warnings {
            output::report(&Diagnostic::warning("map::tileset", cause).with_help(help));
        }
        make(plan).map_err(|fault| in_file(&source, fault))
    }

    /// The same map with nothing taken for walls, unless the walls were named.
    pub fn without_walls(&self) -> Option<Self> {
        self.walls.is_none().then(|| Self { walls: Some(String::new()), ..self.clone() })
    }

    fn turned(&self, map: Map) -> Map {
        match self.rotate {
            Some(degrees) => map.rotated(degrees.to_radians()),
            None => map,
        }
    }
}

/// Says how the command line names the walls, where that is the way out.
fn in_file(source: &Source, fault: MapError) -> Diagnostic {
    let help = if fault.cause.starts_with("no layer") { fault.help + ", with --walls" } else { fault.help };
    MapError { help, ..fault }.in_file(source)
}

pub fn finite(text: &str) -> std::result::Result<f32, &'static str> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a finite number")
}

fn positive(text: &str) -> std::result::Result<f32, &'static str> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}
