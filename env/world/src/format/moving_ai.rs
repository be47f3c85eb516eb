//! The `.map` grids of the Moving AI path-finding benchmarks.

use super::options::ReadOptions;
use super::words::{quoted, words};
use crate::{Blueprint, Grid, MapError, Vec2};

const HEADER: &str = "a Moving AI map starts with the lines `type octile`, `height N`, `width N` and `map`";

pub(super) fn parse(text: &str, options: &ReadOptions) -> Result<Blueprint, MapError> {
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let (mut columns, mut rows) = (None, None);
    let mut last = 1;
    for (text, line) in lines.by_ref() {
        let count = |word: &str| {
            word.parse::<usize>()
                .map_err(|_| MapError::new(format!("`{word}` is not a number of cells"), HEADER).on(line))
        };
        last = line;
        match words(&text.to_ascii_lowercase()).take(3).collect::<Vec<_>>()[..] {
            [] | ["type", _] => {}
            ["height", word] => rows = Some(count(word)?),
            ["width", word] => columns = Some(count(word)?),
            ["map"] => break,
            _ => return Err(MapError::new("this line does not belong in the header", HEADER).on(line)),
        }
    }
    let (columns, rows) =
        columns.zip(rows).ok_or_else(|| MapError::new("the header gives no size", HEADER).on(last))?;
    Grid::check_size(columns, rows).map_err(|fault| fault.on(last))?;
    let mismatch = |cause: String| MapError::new(cause, "correct the header, or check that the file is whole");
    let mut cells = Vec::new();
    for (row, line) in lines {
        if let Some(odd) = row.chars().find(|&cell| !".GS@OTW".contains(cell.to_ascii_uppercase())) {
            let help = "`.`, `G` and `S` are free; `@`, `O` and `T` are walls; `W` is water";
            return Err(MapError::new(format!("a Moving AI map cannot hold {}", quoted(odd)), help).on(line));
        }
        if row.len() != columns {
            return Err(mismatch(format!("this row has {} cells, but the width is {columns}", row.len())).on(line));
        }
        if cells.len() == columns * rows {
            return Err(mismatch(format!("the grid goes on past its height of {rows}")).on(line));
        }
        cells.extend(row.bytes().map(|cell| cell.to_ascii_uppercase()));
        last = line;
    }
    if cells.len() < columns * rows {
        return Err(mismatch(format!("the grid ends after {} of its {rows} rows", cells.len() / columns)).on(last));
    }
    let cell = options.cell.unwrap_or(1.0);
    let grid = Grid { columns, rows, blocked: cells.iter().map(|cell| b"@OTW".contains(cell)).collect() };
    Ok(Blueprint {
        solids: grid.polygons(Vec2::splat(cell), |index| b"@OT".contains(&cells[index]))?,
        pits: grid.polygons(Vec2::splat(cell), |index| cells[index] == b'W')?,
        grid: Some(grid),
        ..Blueprint::sized(columns as f32 * cell, rows as f32 * cell)
    })
}
