//! Map files: our own format, Moving AI grids and Tiled maps, told apart by how they start.

mod moving_ai;
mod native;
mod sketch;
mod svg;
mod tmx;
mod tmx_check;

use crate::{Blueprint, Map, MapError};

/// The most bytes in a map file.
const MOST_BYTES: usize = 128 << 20;

/// Choices that a map file leaves to its reader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The layer of a Tiled map that holds the walls, or the class of the objects that are walls. The default
    /// is `walls`, and an empty name says that the map has none.
    pub wall_layer: Option<String>,
    /// The width of a cell or tile, in metres. The default is what the file says, or else 1.
    pub cell: Option<f32>,
}

impl Blueprint {
    /// Reads the text of a map file in any of the three formats.
    pub fn parse(text: &str, options: &ReadOptions) -> Result<Self, MapError> {
        options.cell.map_or(Ok(()), check_cell)?;
        if text.len() > MOST_BYTES {
            let cause = format!("the map file is larger than {} MiB", MOST_BYTES >> 20);
            return Err(MapError::new(cause, "simplify it, or use a part of it"));
        }
        let text = text.trim_start_matches('\u{feff}');
        let (first, line) = (text.lines().zip(1..).find(|(line, _)| words(line).next().is_some()))
            .ok_or_else(|| MapError::new("the map file is empty", native::HOW_TO_START))?;
        match words(first).next().unwrap_or_default().to_ascii_lowercase().as_str() {
            native::HEADER => native::parse(text, options),
            "type" | "height" | "width" => moving_ai::parse(text, options),
            word if word.starts_with('<') => tmx::parse(text, options),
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
    let slips = |name: &&&str| strsim::osa_distance(&word.to_lowercase(), name);
    match known.iter().filter(|name| word.len() < 40 && slips(name) <= 2).min_by_key(slips) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}

/// A character as a message shows it, with its code if it might be invisible or look like another.
fn quoted(character: char) -> String {
    match character {
        '\t' => "a tab".into(),
        '!'..='~' => format!("`{character}`"),
        _ => format!("`{}` (U+{:04X})", character.escape_debug(), u32::from(character)),
    }
}
