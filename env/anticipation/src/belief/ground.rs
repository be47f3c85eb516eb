//! The finest occupancy graph: places where a target can stand, and the ways between them.

use crate::geometry::{Bounds, Point, Vector, between, distance};
use crate::invalid::{Invalid, finite_point, within};

/// The most places that a ground may have.
pub const MAX_PLACES: usize = 2_000_000;

/// What a place is like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// The room that it lies in, by the caller's numbering.
    pub room: Option<u32>,
    /// How freely probability moves here, against open ground: 0.01 to 10, by default 1.
    pub pace: f64,
}

impl Default for Site {
    fn default() -> Self {
        Self { room: None, pace: 1.0 }
    }
}

/// Where two nodes of one level meet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Border {
    pub ends: [u32; 2],
    /// The conductance of the boundary itself. Zero where nodes only touch at a corner, which counts for cliques.
    pub face: f32,
    /// The middle of the boundary, and the length of the finest links across it.
    pub portal: Point,
    pub length: f32,
}

/// A graph of places, each standing for a square of ground.
#[derive(Clone, Debug)]
pub struct Ground {
    pub(super) spacing: f64,
    pub(super) places: Vec<(Point, Site)>,
    pub(super) borders: Vec<Border>,
    /// How many of the places, from the first, came from a grid and so run from south to north.
    gridded: usize,
}

impl Ground {
    /// A ground without places yet. They will be about `spacing` metres apart.
    pub fn new(spacing: f64) -> Result<Self, Invalid> {
        within("the spacing of places", spacing, 0.05, 1e4)?;
        Ok(Self { spacing, places: Vec::new(), borders: Vec::new(), gridded: 0 })
    }

    /// A square grid over `bounds`. `site` describes a point, or gives `None` where nobody can stand; `joined` says
    /// whether one can walk straight between two neighbouring points.
    pub fn grid(
        bounds: Bounds,
        spacing: f64,
        mut site: impl FnMut(Point) -> Option<Site>,
        mut joined: impl FnMut(Point, Point) -> bool,
    ) -> Result<Self, Invalid> {
        let mut ground = Self::new(spacing)?;
        finite_point(bounds.min).and(finite_point(bounds.max))?;
        let size = ((bounds.max - bounds.min) / spacing).map(|cells| cells.ceil().max(1.0));
        within("the number of places in the grid", size.x * size.y, 1.0, MAX_PLACES as f64)?;
        // The row above and this one, with a blank on the left: each place, and whether it joins its left neighbour.
        let mut above: Vec<(Option<usize>, bool)> = vec![(None, false); size.x as usize + 1];
        let mut row = above.clone();
        for y in 0..size.y as usize {
            let mut left_joins_up = false;
            for x in 1..row.len() {
                let point = bounds.min + Vector::new(x as f64 - 0.5, y as f64 + 0.5) * spacing;
                let here = site(point).map(|site| ground.add_place(point, site)).transpose()?;
                let (left, up, corner) = (row[x - 1].0, above[x].0, above[x - 1].0);
                let joins_left = ground.try_join(here, left, 1.0, &mut joined);
                let joins_up = ground.try_join(here, up, 1.0, &mut joined);
                let diagonals = [
                    (here, corner, joins_left && left_joins_up || joins_up && above[x].1),
                    (left, up, joins_left && joins_up || left_joins_up && above[x].1),
                ];
                for (a, b, round_the_corner) in diagonals {
                    // A diagonal carries probability only where it is the sole way through.
                    if round_the_corner {
                        ground.try_join(a, b, 0.0, &mut |_, _| true);
                    } else {
                        ground.try_join(a, b, 0.5, &mut joined);
                    }
                }
                (row[x], left_joins_up) = ((here, joins_left), joins_up);
            }
            std::mem::swap(&mut above, &mut row);
        }
        ground.gridded = ground.places.len();
        Ok(ground)
    }

    /// Adds a place, and returns its number.
    pub fn add_place(&mut self, position: Point, site: Site) -> Result<usize, Invalid> {
        finite_point(position)?;
        within("the pace of a place", site.pace, 0.01, 10.0)?;
        within("the number of places", self.places.len() as f64 + 1.0, 1.0, MAX_PLACES as f64)?;
        self.places.push((position, site));
        Ok(self.places.len() - 1)
    }

    /// Adds a way between two places, one spacing wide.
    pub fn join(&mut self, a: usize, b: usize) -> Result<(), Invalid> {
        within("the number of a place", a.max(b) as f64, 0.0, self.places.len() as f64 - 1.0)?;
        let face = (self.spacing / distance(self.places[a].0, self.places[b].0)).powi(2).min(1.0);
        self.try_join(Some(a), Some(b).filter(|_| a != b), face, &mut |_, _| true);
        Ok(())
    }

    /// Adds a place in a doorway that the grid may have missed, joined to the places around that can be walked to.
    pub fn add_doorway(
        &mut self,
        position: Point,
        site: Site,
        mut joined: impl FnMut(Point, Point) -> bool,
    ) -> Result<usize, Invalid> {
        let doorway = self.add_place(position, site)?;
        let reach = (2.0 * self.spacing).powi(2);
        let row_at = |y: f64| self.places[..self.gridded].partition_point(|(place, _)| place.y < y);
        let rows = row_at(position.y - 2.5 * self.spacing)..row_at(position.y + 2.5 * self.spacing);
        for place in rows.chain(self.gridded..doorway) {
            let squared = (self.places[place].0 - position).norm_squared();
            if squared <= reach {
                // Up to a dozen ways meet here, so each counts for less than a side of a square.
                let face = 0.5 * (self.spacing.powi(2) / squared).min(1.0);
                self.try_join(Some(doorway), Some(place), face, &mut joined);
            }
        }
        Ok(doorway)
    }

    fn try_join(
        &mut self,
        a: Option<usize>,
        b: Option<usize>,
        face: f64,
        joined: &mut impl FnMut(Point, Point) -> bool,
    ) -> bool {
        let (Some(a), Some(b)) = (a, b) else { return false };
        let ((from, first), (to, second)) = (self.places[a], self.places[b]);
        let open = joined(from, to);
        if open {
            self.borders.push(Border {
                ends: [a as u32, b as u32],
                face: (face * 2.0 / (first.pace.recip() + second.pace.recip())) as f32,
                portal: between(from, to, 0.5),
                length: distance(from, to) as f32,
            });
        }
        open
    }
}
