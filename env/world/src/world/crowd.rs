//! A grid over the bodies, so that each need only consider those nearby.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Body;
use crate::geometry::{Vec2, extent};
use crate::ids::BodyId;

/// With no more bodies than this, looking at them all is quicker.
const FEW: usize = 32;
/// How many members are tested at once.
const LANES: usize = 16;

/// Up to 64 answers as the bits of a word. Who is in view follows no pattern, so a branch on each would be slow.
#[inline]
pub(super) fn bits(answers: impl Iterator<Item = bool>) -> u64 {
    answers.enumerate().fold(0, |bits, (index, answer)| bits | u64::from(answer) << index)
}

/// The indices of the bits that are set.
#[inline]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A body, as it was when they were sorted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub id: BodyId,
    pub position: Vec2,
    pub flies: bool,
}

impl Member {
    fn of(body: &Body) -> Self {
        Self { id: body.id, position: body.position, flies: body.kind.flies }
    }
}

/// The bodies sorted by cell. When it is empty, every body counts as nearby.
#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    origin: Vec2,
    cell: f32,
    columns: usize,
    rows: usize,
    /// Where each cell starts in `members`, and where the last ends.
    starts: Vec<u32>,
    members: Vec<Member>,
    /// The x and the y of each member, and then [`LANES`] of padding.
    coordinates: [Vec<f32>; 2],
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
        self.members.resize(bodies.len(), Member::of(&bodies[0]));
        for (body, &cell) in bodies.iter().zip(&cells).rev() {
            self.starts[cell] -= 1;
            self.members[self.starts[cell] as usize] = Member::of(body);
        }
        for (axis, column) in self.coordinates.iter_mut().enumerate() {
            column.clear();
            column.extend(self.members.iter().map(|member| member.position[axis]).chain([0.0; LANES]));
        }
    }

    fn place(&self, point: Vec2) -> (usize, usize) {
        let cell = (point - self.origin) / self.cell;
        ((cell.x as usize).min(self.columns - 1), (cell.y as usize).min(self.rows - 1))
    }

    /// Hands on, at most 64 at a time, the members in a box whose x and y are `wanted`. The bodies must be sorted.
    #[inline]
    pub fn sift(&self, low: Vec2, high: Vec2, wanted: impl Fn(f32, f32) -> bool, mut batch: impl FnMut(&[Member])) {
        let mut kept = SmallVec::<[Member; 64]>::new();
        for run in self.within(low, high) {
            for start in run.clone().step_by(LANES) {
                let [xs, ys] = self.coordinates.each_ref().map(|column| &column[start..start + LANES]);
                let answers = bits((0..LANES).map(|lane| wanted(xs[lane], ys[lane])));
                for lane in ones(answers & ((1 << (run.end - start).min(LANES)) - 1)) {
                    kept.push(self.members[start + lane]);
                }
                if kept.len() > kept.inline_size() - LANES {
                    batch(&kept);
                    kept.clear();
                }
            }
        }
        batch(&kept);
    }

    /// The members, cell by cell; none unless they are sorted.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Runs of `members` that hold all who are in a box. The bodies must be sorted.
    fn within(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = Range<usize>> {
        let ((left, bottom), (right, top)) = (self.place(low), self.place(high));
        let rows = (bottom..top + 1).map(|row| row * self.columns);
        rows.map(move |row| self.starts[row + left] as usize..self.starts[row + right + 1] as usize)
    }

    /// Calls `visit` with each body that was within `reach` of `point` when they were sorted.
    pub fn near<'a>(&self, bodies: &'a [Body], point: Vec2, reach: f32, mut visit: impl FnMut(&'a Body)) {
        let is_near = |at: Vec2| at.distance_squared(point) <= reach * reach;
        if !self.is_sorted() {
            return bodies.iter().filter(|body| is_near(body.position)).for_each(visit);
        }
        for run in self.within(point - reach, point + reach) {
            self.members[run].iter().filter(|it| is_near(it.position)).for_each(|it| visit(&bodies[it.id.index()]));
        }
    }
}
