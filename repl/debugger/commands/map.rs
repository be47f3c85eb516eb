//! The command that draws a scenario's map.

use mindfield_scenario::Simulation;
use mindfield_world::{DoorId, Map, Segment, Vec2};

use crate::debugger::fault::Result;
use crate::debugger::reply::{MapView, Marker, Reply};
use crate::debugger::state::Debugger;

/// The largest drawing, in characters. One is about twice as tall as it is wide.
const MAP_SIZE: [f32; 2] = [78.0, 40.0];

/// The character that stands for an agent: its side's letter in a crowd, and otherwise one of its own.
pub(super) fn mark(world: &Simulation, agent: usize) -> char {
    const MARKS: &[u8] = b"123456789ABCDEFGHIJKLMNOPQRSTUVW";
    let own = (world.agents().len() <= MARKS.len()).then(|| MARKS[agent]);
    own.unwrap_or(b'a' + (world.agents()[agent].side() % 23) as u8).into()
}

/// Characters laid over a map.
struct Grid {
    top_left: Vec2,
    /// Metres across and down one character.
    cell: Vec2,
    rows: Vec<Vec<char>>,
}

impl Grid {
    fn of(map: &Map) -> Self {
        let (low, high) = map.bounds();
        let width =
            (((high.x - low.x) / MAP_SIZE[0]).max((high.y - low.y) / MAP_SIZE[1] / 2.0) * 2.0).ceil().max(1.0) / 2.0;
        let (top_left, cell) = (Vec2::new(low.x, high.y), Vec2::new(width, 2.0 * width));
        let size = ((high - low) / cell).ceil().max(Vec2::ONE);
        let ground = |column: usize, row: usize| {
            let centre = top_left + Vec2::new(column as f32 + 0.5, -(row as f32) - 0.5) * cell;
            if map.is_free(centre, 0.01) { ' ' } else { '#' }
        };
        let rows =
            (0..size.y as usize).map(|row| (0..size.x as usize).map(|column| ground(column, row)).collect()).collect();
        Self { top_left, cell, rows }
    }

    /// The row and the column of a point.
    fn cell_of(&self, at: Vec2) -> (usize, usize) {
        let place = (at - self.top_left) / self.cell;
        let row = (-place.y as usize).min(self.rows.len() - 1);
        let column = (place.x as usize).min(self.rows[row].len() - 1);
        (row, column)
    }

    /// Draws a line, within the solid beside it if there is one, so that a thick wall gets no thicker.
    fn draw(&mut self, map: &Map, line: &Segment, mark: char) {
        let (count, aside) =
            ((2.0 * line.length() / self.cell.x).ceil() as usize, (line.b - line.a).normalize_or_zero().perp() * 0.05);
        for step in 0..count {
            let on = line.a.lerp(line.b, (step as f32 + 0.5) / count as f32);
            let solid = [on + aside, on - aside].into_iter().find(|&beside| !map.is_free(beside, 0.01));
            let (row, column) = self.cell_of(solid.unwrap_or(on));
            self.rows[row][column] = mark;
        }
    }
}

pub(super) fn map(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    let world = debugger.world()?;
    let map = world.ground().map();
    let mut grid = Grid::of(map);
    map.cover().iter().for_each(|cover| grid.draw(map, cover, '='));
    map.windows().iter().for_each(|window| grid.draw(map, window, '*'));
    map.walls().iter().for_each(|wall| grid.draw(map, wall, '#'));
    for (index, door) in map.doors().iter().enumerate() {
        grid.draw(map, &door.span, if world.world().door_open(DoorId(index as u32)) { '/' } else { '+' });
    }
    let markers = world.agents().iter().enumerate().map(|(index, agent)| {
        let (mark, (row, column)) = (mark(world, index), grid.cell_of(world.position(index)));
        let label = if mark.is_ascii_lowercase() { &world.sides()[agent.side()].name } else { agent.name() };
        let (is_up, is_followed) = (world.is_up(index), debugger.followed == Some(index));
        Marker { mark, label: label.to_owned(), side: agent.side(), is_up, is_followed, row, column }
    });
    let (rows, (low, high)) = (grid.rows.iter().map(String::from_iter).collect(), map.bounds());
    Ok(Reply::Map(MapView { bounds: [low.to_array(), high.to_array()], rows, markers: markers.collect() }))
}
