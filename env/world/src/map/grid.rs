//! Maps drawn as square cells, and the few rectangles that cover many cells.

use crate::error::MapError;
use crate::geometry::{Vec2, rectangle};

/// Which cells of a grid are blocked. Column 0, row 0 is the top left cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) columns: usize,
    pub(crate) rows: usize,
    pub(crate) blocked: Vec<bool>,
}

impl Grid {
    /// The most columns or rows.
    pub(crate) const MAX_SIDE: usize = 4096;

    /// The number of columns and of rows.
    pub fn size(&self) -> (usize, usize) {
        (self.columns, self.rows)
    }

    /// Whether the cell is on the grid and not blocked.
    pub fn is_free(&self, column: i32, row: i32) -> bool {
        let (column, row) = (column as usize, row as usize);
        column < self.columns && row < self.rows && !self.blocked[row * self.columns + column]
    }

    pub(crate) fn check_size(columns: usize, rows: usize) -> Result<(), MapError> {
        if [columns, rows].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Ok(());
        }
        let help = format!("a grid has from 1 to {} cells each way", Self::MAX_SIDE);
        Err(MapError::new(format!("the grid is {columns} by {rows} cells"), help))
    }

    /// Covers the cells whose index is `wanted` with rectangles, where `cell` is the size of one.
    pub(crate) fn rectangles(&self, cell: Vec2, wanted: impl Fn(usize) -> bool) -> Result<Vec<[Vec2; 4]>, MapError> {
        let mut left: Vec<bool> = (0..self.blocked.len()).map(wanted).collect();
        let mut found = Vec::new();
        for start in 0..left.len() {
            if !left[start] {
                continue;
            }
            let (column, row) = (start % self.columns, start / self.columns);
            let width = left[start..(row + 1) * self.columns].iter().take_while(|&&cell| cell).count();
            let mut end = row;
            while let Some(run) = left.get_mut(end * self.columns + column..end * self.columns + column + width)
                && run.iter().all(|&cell| cell)
            {
                run.fill(false);
                end += 1;
            }
            let corner = |column: usize, row: usize| Vec2::new(column as f32, (self.rows - row) as f32) * cell;
            found.push(rectangle(corner(column, end), corner(column + width, row)));
            if found.len() * 4 > super::MAX_SEGMENTS {
                return Err(super::Blueprint::too_detailed());
            }
        }
        Ok(found)
    }

    /// The same rectangles as polygons.
    pub(crate) fn polygons(&self, cell: Vec2, wanted: impl Fn(usize) -> bool) -> Result<Vec<Vec<Vec2>>, MapError> {
        Ok(self.rectangles(cell, wanted)?.into_iter().map(Vec::from).collect())
    }
}
