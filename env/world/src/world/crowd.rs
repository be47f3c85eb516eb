//! A grid over the bodies, so that each need only consider those nearby.

use crate::geometry::extent;
use crate::{Body, Vec2};

/// With no more bodies than this, looking at them all is quicker.
const FEW: usize = 32;

/// The bodies sorted by cell. When it is empty, every body counts as nearby.
#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    origin: Vec2,
    cell: f32,
    columns: usize,
    rows: usize,
    /// Where each cell starts in `members`, and where the last ends.
    starts: Vec<u32>,
    members: Vec<(u32, Vec2)>,
    /// The largest radius among the bodies.
    pub widest: f32,
}

impl Crowd {
    /// Forgets where the bodies are, until the next `sort`.
    pub fn clear(&mut self) {
        self.members.clear();
        self.starts.clear();
    }

    pub fn is_sorted(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn sort(&mut self, bodies: &[Body]) {
        self.clear();
        if bodies.len() <= FEW {
            return;
        }
        let (low, high) = extent(bodies.iter().map(Body::position));
        let (size, count) = (high - low, bodies.len() as f32);
        self.origin = low;
        self.cell = (size.element_product() / count).sqrt().max(size.max_element() / count).max(2.0);
        (self.columns, self.rows) = ((size.x / self.cell) as usize + 1, (size.y / self.cell) as usize + 1);
        let cells: Vec<_> =
            bodies.iter().map(|body| self.place(body.position)).map(|(x, y)| y * self.columns + x).collect();
        self.starts.resize(self.columns * self.rows + 1, 0);
        cells.iter().for_each(|&cell| self.starts[cell] += 1);
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.members.resize(bodies.len(), (0, Vec2::ZERO));
        for (body, &cell) in bodies.iter().zip(&cells).rev() {
            self.starts[cell] -= 1;
            self.members[self.starts[cell] as usize] = (body.id.0, body.position);
        }
    }

    fn place(&self, point: Vec2) -> (usize, usize) {
        let cell = (point - self.origin) / self.cell;
        ((cell.x as usize).min(self.columns - 1), (cell.y as usize).min(self.rows - 1))
    }

    /// Calls `visit` with each body that was within `reach` of `point` when they were sorted.
    pub fn near<'a>(&self, bodies: &'a [Body], point: Vec2, reach: f32, visit: impl FnMut(&'a Body)) {
        self.near_where(bodies, point, reach, |_| true, visit);
    }

    /// The same, for those whose place was `wanted`. The others are not even looked up.
    pub fn near_where<'a>(
        &self,
        bodies: &'a [Body],
        point: Vec2,
        reach: f32,
        wanted: impl Fn(Vec2) -> bool,
        mut visit: impl FnMut(&'a Body),
    ) {
        let within = |at: Vec2| at.distance_squared(point) <= reach * reach && wanted(at);
        if !self.is_sorted() {
            return bodies.iter().filter(|body| within(body.position)).for_each(visit);
        }
        let ((left, bottom), (right, top)) = (self.place(point - reach), self.place(point + reach));
        for row in (bottom..=top).map(|row| row * self.columns) {
            for &(id, at) in &self.members[self.starts[row + left] as usize..self.starts[row + right + 1] as usize] {
                if within(at) {
                    visit(&bodies[id as usize]);
                }
            }
        }
    }
}
