//! The drawn grid of our own format: one character a cell.

use super::words::quoted;
use crate::{Blueprint, Door, Grid, MapError, Segment, Terrain, Vec2};

const TERRAIN: [(u8, Terrain); 4] =
    [(b':', Terrain::Road), (b'^', Terrain::Forest), (b'%', Terrain::Town), (b'!', Terrain::Defensive)];
const LEGEND: &str = "use `#` wall, `.` floor, `+` closed door, `/` open door, `*` window, `=` low cover, `~` water, \
    `:` road, `^` forest, `%` town, `!` defensive, and a letter or digit for a mark";

struct Sketch {
    grid: Grid,
    cells: Vec<u8>,
    cell: f32,
}

/// Reads the rest of the file as a drawing, adds it to `plan`, and gives its size in metres.
pub(super) fn read<'a>(
    lines: impl Iterator<Item = (&'a str, usize)>,
    cell: f32,
    plan: &mut Blueprint,
) -> Result<Vec2, MapError> {
    let rows = lines.filter(|(row, _)| !row.trim_start().starts_with(';'));
    let rows = rows.map(|(row, line)| (row.split(';').next().unwrap_or_default().trim_end(), line));
    // Past the largest grid, one more row that is drawn is enough to refuse it.
    let rows = rows.skip_while(|(row, _)| row.is_empty()).enumerate();
    let rows = rows.filter(|(index, (row, _))| *index < Grid::MAX_SIDE || !row.is_empty()).map(|(_, row)| row);
    let mut rows: Vec<_> = rows.take(Grid::MAX_SIDE + 1).collect();
    rows.truncate(rows.iter().rposition(|(row, _)| !row.is_empty()).map_or(0, |last| last + 1));
    // Indentation that every row shares is no part of the drawing.
    let indents = rows.iter().filter_map(|(row, _)| row.chars().position(|c| !c.is_whitespace()));
    let indent = indents.min().unwrap_or(0);
    let columns = rows.iter().map(|(row, _)| row.chars().skip(indent).count()).max().unwrap_or(0);
    Grid::check_size(columns, rows.len())?;
    let mut cells = vec![b'.'; columns * rows.len()];
    for (&(row, line), cells) in rows.iter().zip(cells.chunks_mut(columns)) {
        for (character, cell) in row.chars().skip(indent).zip(cells) {
            match character {
                ' ' | '\u{a0}' => {}
                _ if character.is_ascii_alphanumeric() || "#.+/*=~:^%!".contains(character) => *cell = character as u8,
                _ => return Err(MapError::new(format!("a grid cannot hold {}", quoted(character)), LEGEND).on(line)),
            }
        }
    }
    let grid = Grid { columns, rows: rows.len(), blocked: cells.iter().map(|cell| b"#~".contains(cell)).collect() };
    let sketch = Sketch { grid, cells, cell };
    sketch.fill(plan)?;
    for (index, &letter) in sketch.cells.iter().enumerate().filter(|(_, cell)| cell.is_ascii_alphanumeric()) {
        let name = char::from(letter).to_string();
        if plan.marks.insert(name.clone(), sketch.centre(index)).is_some() {
            let fault = MapError::new(format!("the mark `{name}` appears twice"), "give each mark a letter of its own");
            return Err(fault.on(rows[index / columns].1));
        }
    }
    plan.grid = Some(sketch.grid);
    Ok(Vec2::new(columns as f32, rows.len() as f32) * cell)
}

impl Sketch {
    fn centre(&self, index: usize) -> Vec2 {
        let (column, row) = (index % self.grid.columns, index / self.grid.columns);
        Vec2::new(column as f32 + 0.5, (self.grid.rows - row) as f32 - 0.5) * self.cell
    }

    fn fill(&self, plan: &mut Blueprint) -> Result<(), MapError> {
        let size = Vec2::splat(self.cell);
        let boxes = |symbol: u8| self.grid.rectangles(size, |index| self.cells[index] == symbol);
        plan.solids.extend(boxes(b'#')?.into_iter().map(Vec::from));
        plan.pits.extend(boxes(b'~')?.into_iter().map(Vec::from));
        for (symbol, terrain) in TERRAIN {
            plan.terrain.extend(boxes(symbol)?.into_iter().map(|patch| (terrain, patch)));
        }
        for (symbol, open) in [(b'+', false), (b'/', true)] {
            plan.doors.extend(boxes(symbol)?.iter().map(|cells| Door { span: self.door(cells), open }));
        }
        plan.windows.extend(boxes(b'*')?.iter().map(|cells| self.door(cells)));
        for cells in boxes(b'=')? {
            let [across, up] = midlines(&cells);
            plan.cover.extend((across.length() >= up.length()).then_some(across));
            plan.cover.extend((up.length() >= across.length()).then_some(up));
        }
        Ok(())
    }

    /// A door or a window runs between the walls that flank its cells, or else the long way.
    fn door(&self, cells: &[Vec2; 4]) -> Segment {
        let walled = |point: Vec2| {
            let cell = (point / self.cell).floor();
            !self.grid.is_free(cell.x as i32, self.grid.rows as i32 - 1 - cell.y as i32)
        };
        let fit = |span: &Segment| {
            let beyond = span.direction() * self.cell / 2.0;
            (u8::from(walled(span.a - beyond)) + u8::from(walled(span.b + beyond)), span.length())
        };
        let [across, up] = midlines(cells);
        if fit(&across) >= fit(&up) { across } else { up }
    }
}

/// The two lines through the middle of a rectangle, from side to side.
pub(super) fn midlines(&[a, b, c, d]: &[Vec2; 4]) -> [Segment; 2] {
    [Segment::new(a.midpoint(d), b.midpoint(c)), Segment::new(a.midpoint(b), d.midpoint(c))]
}
