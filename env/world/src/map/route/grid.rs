//! Shortest eight-way paths on a grid, as the Moving AI benchmarks measure them: a diagonal costs √2 and may
//! not cut a corner.
//!
//! The search runs on a subgoal graph. Its nodes are the cells diagonally off each jutting corner, joined
//! where the way between two is as short as on an empty grid and passes no third. The lengths are exact.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;
use std::sync::OnceLock;

use super::search;
use crate::error::MapError;
use crate::map::Grid;

type Cell = (i32, i32);

const DIAGONALS: [Cell; 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];

/// One row of a Moving AI `.scen` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridTask {
    /// The column and row to start from.
    pub from: (i32, i32),
    /// The column and row to reach.
    pub to: (i32, i32),
}

impl GridTask {
    /// Reads a `.scen` file, and checks that its cells lie on `grid`.
    pub fn parse_all(text: &str, grid: &Grid) -> Result<Vec<Self>, MapError> {
        if text.trim().is_empty() {
            return Err(MapError::new(
                "there are no rows",
                "a `.scen` file has a version line, then a row for each route",
            ));
        }
        let rows = text.lines().zip(1..).filter(|(row, _)| !row.trim().is_empty());
        let rows = rows.skip_while(|(row, _)| row.trim_start().to_ascii_lowercase().starts_with("version"));
        rows.map(|(row, line)| Self::parse(row, grid).map_err(|fault| fault.on(line))).collect()
    }

    fn parse(row: &str, grid: &Grid) -> Result<Self, MapError> {
        let shape = "a row is: bucket, map, width, height, start x, start y, goal x, goal y, length";
        // The map's name may hold spaces, so count from the end.
        let fields: Vec<_> = row.split_whitespace().collect();
        let [_, _, .., _, _, x0, y0, x1, y1, _] = fields[..] else {
            return Err(MapError::new(format!("this row has {} fields, not 9", fields.len()), shape));
        };
        let number = |field: &str| {
            field.parse::<i32>().map_err(|_| MapError::new(format!("`{field}` is not a cell's number"), shape))
        };
        let task = Self { from: (number(x0)?, number(y0)?), to: (number(x1)?, number(y1)?) };
        match [task.from, task.to].into_iter().find(|&(x, y)| x as usize >= grid.columns || y as usize >= grid.rows) {
            None => Ok(task),
            Some((x, y)) => Err(MapError::new(
                format!("cell ({x}, {y}) is off the map, which is {} by {}", grid.columns, grid.rows),
                "check that this file was made for this map",
            )),
        }
    }
}

/// Finds shortest paths on one grid.
pub struct GridRouter<'a> {
    grid: &'a Grid,
    is_subgoal: Vec<bool>,
    subgoals: Vec<(Cell, OnceLock<Vec<u32>>)>,
    numbers: HashMap<Cell, u32>,
}

impl<'a> GridRouter<'a> {
    /// Finds the corners of a grid.
    pub fn new(grid: &'a Grid) -> Self {
        let cell = |index: usize| ((index % grid.columns) as i32, (index / grid.columns) as i32);
        let off_a_corner = |(x, y): Cell| {
            let juts =
                |&(dx, dy): &Cell| !grid.is_free(x + dx, y + dy) && grid.is_free(x + dx, y) && grid.is_free(x, y + dy);
            grid.is_free(x, y) && DIAGONALS.iter().any(juts)
        };
        let is_subgoal: Vec<_> = (0..grid.blocked.len()).map(cell).map(off_a_corner).collect();
        let cells = || (0..is_subgoal.len()).filter(|&index| is_subgoal[index]).map(cell);
        let subgoals = cells().map(|cell| (cell, OnceLock::new())).collect();
        Self { grid, subgoals, numbers: cells().zip(0..).collect(), is_subgoal }
    }

    /// The length of the shortest path, in cells; `None` if an end is blocked or nothing joins them.
    pub fn length(&self, GridTask { from, to }: GridTask) -> Option<f64> {
        if !self.grid.is_free(from.0, from.1) || !self.grid.is_free(to.0, to.1) {
            return None;
        }
        let start = self.subgoals.len() as u32;
        let (first, last) = (self.in_reach(from, Some(to)), self.in_reach(to, None));
        if from == to || first.contains(&to) {
            return Some(octile(from, to));
        }
        let number = |cells: &[Cell]| cells.iter().map(|cell| self.numbers[cell]).collect::<Vec<_>>();
        let at = |node: u32| self.subgoals.get(node as usize).map_or(if node == start { from } else { to }, |s| s.0);
        let links = |node: u32| match self.subgoals.get(node as usize) {
            None => number(&first),
            Some((cell, links)) => {
                let links = links.get_or_init(|| number(&self.in_reach(*cell, None)));
                links.iter().copied().chain(last.contains(cell).then_some(start + 1)).collect()
            }
        };
        search::shortest(start + 2, &links, |a, b| octile(at(a), at(b)), |_, _| 0.0).map(|(length, _)| length)
    }

    /// The subgoals that `home` is joined to, with `goal` counted as one.
    fn in_reach(&self, home: Cell, goal: Option<Cell>) -> Vec<Cell> {
        let free = |x, y| self.grid.is_free(x, y);
        // How many plain cells lie in a direction, up to `most`, and the subgoal that ends them if one does.
        let run = |(mut x, mut y): Cell, (dx, dy): Cell, most: i32| {
            for steps in 0..most {
                if !(free(x + dx, y + dy) && free(x + dx, y) && free(x, y + dy)) {
                    return (steps, None);
                }
                (x, y) = (x + dx, y + dy);
                if self.is_subgoal[y as usize * self.grid.columns + x as usize] || goal == Some((x, y)) {
                    return (steps, Some((x, y)));
                }
            }
            (most, None)
        };
        let mut found = Vec::new();
        for (dx, dy) in DIAGONALS {
            let (steps, end) = run(home, (dx, dy), i32::MAX);
            found.extend(end);
            for straight in [(dx, 0), (0, dy)] {
                let mut most = i32::MAX;
                for step in 0..=steps {
                    let (plain, end) = run((home.0 + dx * step, home.1 + dy * step), straight, most);
                    found.extend(end);
                    most = plain;
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The length of the shortest path on an empty grid.
fn octile(a: Cell, b: Cell) -> f64 {
    let (dx, dy) = (a.0.abs_diff(b.0), a.1.abs_diff(b.1));
    f64::from(dx.abs_diff(dy)) + f64::from(dx.min(dy)) * SQRT_2
}
