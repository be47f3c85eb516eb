//! A grid that names, for any point, an item that lies near it: a place for a search to start.

use crate::geometry::Vec2;

#[derive(Clone, Debug)]
pub(super) struct HintGrid {
    origin: Vec2,
    cells_a_metre: Vec2,
    side: usize,
    items: Vec<u32>,
}

impl HintGrid {
    /// About one cell for each item, between two corners. There must be an item.
    pub fn new(low: Vec2, high: Vec2, places: impl ExactSizeIterator<Item = Vec2>) -> Self {
        let side = places.len().isqrt();
        let mut grid = Self { origin: low, cells_a_metre: side as f32 / (high - low), side, items: Vec::new() };
        let mut filed = vec![None; side * side];
        places.zip(0..).for_each(|(place, item)| filed[grid.cell(place)] = Some(item));
        // An empty cell takes after the one before it.
        let carry = |last: &mut u32, item: Option<u32>| {
            *last = item.unwrap_or(*last);
            Some(*last)
        };
        grid.items = filed.into_iter().scan(0, carry).collect();
        grid
    }

    fn cell(&self, point: Vec2) -> usize {
        let cell = (point - self.origin) * self.cells_a_metre;
        (cell.y as usize).min(self.side - 1) * self.side + (cell.x as usize).min(self.side - 1)
    }

    pub fn near(&self, point: Vec2) -> usize {
        self.items[self.cell(point)] as usize
    }
}
