//! Segments filed by square cell, so that a line meets them nearest first.
//!
//! In a built-up place most lines of sight end within a cell or two, where a search of the tree would still descend
//! from its root. Invariant: a line crosses the same segments here as it does by [`Segment::crossing`] alone.

use std::ops::Range;

use crate::geometry::{Segment, Vec2, extent};

/// A segment is filed in every cell within this many metres of it, which absorbs rounding.
const MARGIN: f32 = 0.05;
/// With more segments than this in one cell, they are too clustered for a lattice to help.
const CROWDED: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Lattice {
    origin: Vec2,
    cell: f32,
    /// Columns and rows.
    size: [usize; 2],
    /// Where each cell starts in `filed`, and where the last ends.
    starts: Vec<u32>,
    pub filed: Vec<Segment>,
    /// The index of each of those among the segments that were given.
    indices: Vec<u32>,
}

impl Lattice {
    /// A lattice of about one cell for each segment, unless there are none or they are too clustered.
    pub fn new(segments: &[Segment]) -> Option<Self> {
        segments.first()?;
        let (low, high) = extent(segments.iter().flat_map(|segment| [segment.a, segment.b]));
        let (span, count) = (high - low + 4.0 * MARGIN, segments.len() as f32);
        // Long segments get large cells, so that each is filed only a few times.
        let length = segments.iter().map(Segment::length).sum::<f32>() / count;
        let cell = (span.element_product() / count).sqrt().max(span.max_element() / count).max(length / 4.0).max(0.5);
        let size = (span / cell).to_array().map(|cells| cells as usize + 1);
        let mut lattice =
            Self { origin: low - 2.0 * MARGIN, cell, size, starts: Vec::new(), filed: Vec::new(), indices: Vec::new() };
        let mut entries: Vec<_> = segments
            .iter()
            .zip(0..)
            .flat_map(|(segment, index)| lattice.cells_near(*segment).map(move |cell| (cell, index)))
            .collect();
        entries.sort_by_key(|(cell, _)| *cell);
        if entries.chunk_by(|a, b| a.0 == b.0).any(|cell| cell.len() > CROWDED) {
            return None;
        }
        lattice.starts =
            (0..=size[0] * size[1]).map(|cell| entries.partition_point(|(own, _)| *own < cell) as u32).collect();
        (lattice.filed, lattice.indices) =
            entries.into_iter().map(|(_, index)| (segments[index as usize], index)).unzip();
        Some(lattice)
    }

    /// The cells within [`MARGIN`] of a segment, and perhaps a few more.
    fn cells_near(&self, segment: Segment) -> impl Iterator<Item = usize> {
        let [a, b] = [segment.a, segment.b].map(|end| (end - self.origin) / self.cell);
        let margin = MARGIN / self.cell;
        let between = move |one: f32, other: f32, axis: usize| {
            (one.min(other) - margin) as usize..=((one.max(other) + margin) as usize).min(self.size[axis] - 1)
        };
        between(a.y, b.y, 1).flat_map(move |row| {
            let x_at = |y: f32| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
            let (one, other) =
                if a.y == b.y { (a.x, b.x) } else { (x_at(row as f32 - margin), x_at(row as f32 + 1.0 + margin)) };
            between(one, other, 0).map(move |column| row * self.size[0] + column)
        })
    }

    /// The index of a segment that a line meets, from the first cell that has one.
    pub fn obstacle(&self, line: Segment) -> Option<usize> {
        let mut found = None;
        self.any_cell(line, |mut near, _| {
            found = near.find(|&at| line.crossing(&self.filed[at]).is_some());
            found.is_some()
        });
        found.map(|at| self.indices[at] as usize)
    }

    /// Whether `enough` says yes to any cell along a line. It is given the cell's part of `filed`, and the shares of
    /// the line that lie in the cell.
    #[inline]
    pub fn any_cell(&self, line: Segment, mut enough: impl FnMut(Range<usize>, Range<f64>) -> bool) -> bool {
        let in_cells = |end: Vec2| (end.as_dvec2() - self.origin.as_dvec2()) / f64::from(self.cell);
        let (from, to) = (in_cells(line.a), in_cells(line.b));
        let (way, [columns, rows]) = (to - from, self.size);
        let (mut enters, mut ends) = (0.0_f64, 1.0_f64);
        for (from, way, size) in [(from.x, way.x, columns as f64), (from.y, way.y, rows as f64)] {
            if !((0.0..size).contains(&from) && (0.0..size).contains(&(from + way))) {
                let (one, other) = (-from / way, (size - from) / way);
                (enters, ends) = (enters.max(one.min(other)), ends.min(one.max(other)));
            }
        }
        if !(enters <= ends && way.is_finite()) {
            return false;
        }
        // Along one axis: the cell, the step to the next, the share at which that is taken, and a cell's share.
        let axis = |from: f64, way: f64, size: usize| {
            let cell = ((from + way * enters) as usize).min(size - 1);
            let edge = cell as f64 + f64::from(way > 0.0);
            (
                cell,
                if way > 0.0 { 1 } else { -1 },
                if way == 0.0 { f64::INFINITY } else { (edge - from) / way },
                1.0 / way.abs(),
            )
        };
        let (mut across, mut up) = (axis(from.x, way.x, columns), axis(from.y, way.y, rows));
        let mut since = f64::NEG_INFINITY;
        while across.0 < columns && up.0 < rows {
            let cell = up.0 * columns + across.0;
            let (index, step, leaves, each) = if across.2 < up.2 { &mut across } else { &mut up };
            let until = if *leaves >= ends { f64::INFINITY } else { *leaves };
            if enough(self.starts[cell] as usize..self.starts[cell + 1] as usize, since..until) {
                return true;
            }
            if until == f64::INFINITY {
                break;
            }
            (*index, *leaves, since) = (index.wrapping_add_signed(*step), *leaves + *each, until);
        }
        false
    }
}
