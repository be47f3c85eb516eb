//! Map files: our own format, Moving AI grids and Tiled maps, told apart by how they start.

mod moving_ai;
mod native;
mod sketch;
mod svg;
mod tmx;

use mindfield_grammar::did_you_mean;

use crate::{Blueprint, Map, MapError};

/// The most bytes in a map file.
const MAX_BYTES: usize = 128 << 20;

/// Gives the text of a file that a map links to, by its path from the map's folder, if it can be read.
type OpenLinked<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Choices that a map file leaves to its reader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The layer of a Tiled map that holds the walls, or the class of the things that are walls. The default
    /// is `walls`, and an empty name says that the map has none.
    pub wall_layer: Option<String>,
    /// The width of a cell or tile, in metres. The default is what the file says, or else 1.
    pub cell: Option<f32>,
}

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

fn check_cell(cell: f32) -> Result<(), MapError> {
    MapError::unless_within("cell", cell, 0.1, 1000.0)
}

/// The words of a line, up to its comment.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split(';').next().unwrap_or_default();
    code.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty())
}

/// Help that offers the known name nearest to `word`, or else lists them all.
fn choose_from(word: &str, known: &[&str]) -> String {
    did_you_mean(word, known, &format!("use one of: {}", known.join(", ")))
}

/// A character as a message shows it, with its code if it might be invisible or look like another.
fn quoted(character: char) -> String {
    match character {
        '\t' => "a tab".into(),
        '!'..='~' => format!("`{character}`"),
        _ => format!("`{}` (U+{:04X})", character.escape_debug(), u32::from(character)),
    }
}
