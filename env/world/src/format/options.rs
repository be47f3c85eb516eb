//! What a reader of maps is given besides the text.

use crate::MapError;

/// Gives the text of a file that a map links to, by its path from the map's folder, if it can be read.
pub(super) type OpenLinked<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Choices that a map file leaves to its reader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The layer of a Tiled map that holds the walls, or the class of the things that are walls. The default
    /// is `walls`, and an empty name says that the map has none.
    pub wall_layer: Option<String>,
    /// The width of a cell or tile, in metres. The default is what the file says, or else 1.
    pub cell: Option<f32>,
}

pub(super) fn check_cell(cell: f32) -> Result<(), MapError> {
    MapError::unless_within("cell", cell, 0.1, 1000.0)
}
