//! Map files: our own format, Moving AI grids and Tiled maps, told apart by how they start.

mod moving_ai;
mod native;
mod options;
mod place;
mod sketch;
mod svg;
mod tmx;
mod words;

use mindfield_grammar::{Diagnostic, Source};

use crate::{Blueprint, Map, MapError};
pub use options::ReadOptions;
use options::{OpenLinked, check_cell};
use words::words;

/// The most bytes in a map file.
const MAX_BYTES: usize = 128 << 20;

impl Blueprint {
    /// Reads the text of a map file in any of the three formats, as if no other file lay beside it.
    pub fn parse(text: &str, options: &ReadOptions) -> Result<Self, MapError> {
        Self::parse_linked(text, options, &|_| None).map(|(plan, _)| plan)
    }

    /// Reads a map with the tilesets and templates that it links to, which `open` gives by their paths from the map's
    /// folder. With it comes a warning for each tileset that is used but could not be read.
    pub fn parse_linked(
        text: &str,
        options: &ReadOptions,
        open: OpenLinked,
    ) -> Result<(Self, Vec<MapError>), MapError> {
        options.cell.map_or(Ok(()), check_cell)?;
        if text.len() > MAX_BYTES {
            let cause = format!("the map file is larger than {} MiB", MAX_BYTES >> 20);
            return Err(MapError::new(cause, "simplify it, or use a part of it"));
        }
        let text = text.trim_start_matches('\u{feff}');
        let (first, line) = (text.lines().zip(1..).find(|(line, _)| words(line).next().is_some()))
            .ok_or_else(|| MapError::new("the map file is empty", native::HOW_TO_START))?;
        match words(first).next().unwrap_or_default().to_ascii_lowercase().as_str() {
            native::HEADER => Ok((native::parse(text, options)?, Vec::new())),
            "type" | "height" | "width" => Ok((moving_ai::parse(text, options)?, Vec::new())),
            word if word.starts_with('<') => tmx::parse(text, options, open),
            word if word.starts_with('{') => {
                Err(MapError::new("maps in JSON are not read", "in Tiled, save the map as a `.tmx` file").on(line))
            }
            _ => Err(MapError::new("this is not a map in a known format", native::HOW_TO_START).on(line)),
        }
    }
}

impl Map {
    /// Reads the text of a map file: our own format, a Moving AI `.map` or a Tiled `.tmx`.
    pub fn parse(text: &str, options: &ReadOptions) -> Result<Self, MapError> {
        Blueprint::parse(text, options)?.build()
    }
}

impl MapError {
    /// The fault as a message that points into the file.
    pub fn in_file(self, source: &Source) -> Diagnostic {
        match self.line {
            Some(line) => Diagnostic::error("map::invalid", self.cause).at(source, source.line_span(line), ""),
            None => Diagnostic::error("map::invalid", format!("in `{}`, {}", source.name(), self.cause)),
        }
        .with_help(self.help)
    }
}
