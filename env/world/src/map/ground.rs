//! The ground: its kinds of terrain, and its height.

use serde::{Deserialize, Serialize};

use super::{Grid, Map};
use crate::error::MapError;
use crate::geometry::{Vec2, encloses};

/// A kind of ground. What it does to speed and sight is part of each [`UnitKind`](crate::UnitKind).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Terrain {
    /// Fields and floors.
    #[default]
    Open,
    /// Fast going.
    Road,
    /// Slow going that hides well.
    Forest,
    /// Built-up ground whose buildings are not drawn.
    Town,
    /// A prepared position.
    Defensive,
}

impl Terrain {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Open, Self::Road, Self::Forest, Self::Town, Self::Defensive];

    /// Its name in map files.
    pub fn name(self) -> &'static str {
        ["open", "road", "forest", "town", "defensive"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

/// Heights at evenly spaced points, stretched over the whole map from corner to corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Heights {
    /// The number of points in a row.
    pub columns: usize,
    /// The heights in metres, row by row from the north.
    pub values: Vec<f32>,
    /// Ground that rises more than this in a metre cannot be crossed.
    pub max_slope: f32,
}

impl Heights {
    fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    /// The number of squares between the points, each way.
    fn squares(&self) -> Vec2 {
        Vec2::new(self.columns as f32, self.rows() as f32) - 1.0
    }

    pub(super) fn check(&self) -> Result<(), MapError> {
        if self.columns < 2 || self.rows() < 2 || !self.values.len().is_multiple_of(self.columns) {
            return Err(MapError::new("the heights do not fill a grid", "give two or more rows of two or more each"));
        }
        Grid::check_size(self.columns, self.rows())?;
        MapError::unless_within("slope", self.max_slope, 0.01, 1000.0)?;
        self.values.iter().try_for_each(|&height| MapError::unless_within("height", height, -10_000.0, 10_000.0))
    }

    /// The heights at the north-west, north-east, south-west and south-east of a square.
    fn square(&self, column: usize, row: usize) -> [f32; 4] {
        [0, 1, self.columns, self.columns + 1].map(|offset| self.values[row * self.columns + column + offset])
    }

    /// The height at a place given as shares of the map's width and height.
    fn at(&self, share: Vec2) -> f32 {
        let place = Vec2::new(share.x, 1.0 - share.y).clamp(Vec2::ZERO, Vec2::ONE) * self.squares();
        let square = place.floor().min(self.squares() - 1.0);
        let (within, [nw, ne, sw, se]) = (place - square, self.square(square.x as usize, square.y as usize));
        let (north, south) = (nw + (ne - nw) * within.x, sw + (se - sw) * within.x);
        north + (south - north) * within.y
    }

    /// The ground that is too steep to cross.
    pub(super) fn cliffs(&self, frame: &[Vec2; 4]) -> Result<Vec<Vec<Vec2>>, MapError> {
        let (east, north) = ((frame[1] - frame[0]) / self.squares().x, (frame[3] - frame[0]) / self.squares().y);
        let (columns, rows) = (self.columns - 1, self.rows() - 1);
        let steep = |index: usize| {
            let [nw, ne, sw, se] = self.square(index % columns, index / columns);
            let rise = Vec2::new(ne - nw + se - sw, nw - sw + ne - se) / 2.0;
            (rise / Vec2::new(east.length(), north.length())).length() > self.max_slope
        };
        let mut cliffs = Grid { columns, rows, blocked: vec![false; columns * rows] }.polygons(Vec2::ONE, steep)?;
        cliffs.iter_mut().flatten().for_each(|point| *point = frame[0] + east * point.x + north * point.y);
        Ok(cliffs)
    }
}

impl Map {
    /// The kind of ground at a point.
    pub fn terrain_at(&self, point: Vec2) -> Terrain {
        let patches = self.terrain_patches();
        if patches.is_empty() {
            return Terrain::Open;
        }
        let top = self.patches.near(point, 0.0).filter(|&patch| encloses(&patches[patch].1, point)).max();
        top.map_or(Terrain::Open, |patch| patches[patch].0)
    }

    /// The patches of terrain, lowest first.
    pub fn terrain_patches(&self) -> &[(Terrain, [Vec2; 4])] {
        &self.plan.terrain
    }

    /// The height of the ground at a point.
    pub fn height_at(&self, point: Vec2) -> f32 {
        self.plan.heights.as_ref().map_or(0.0, |heights| heights.at(self.local(point) / self.size()))
    }

    /// Whether the ground stays below the line between two points, each given with its height above the ground.
    pub(crate) fn over_the_ground(&self, (from, eye): (Vec2, f32), (to, top): (Vec2, f32)) -> bool {
        let Some(heights) = &self.plan.heights else { return true };
        let (from, to) = (self.local(from) / self.size(), self.local(to) / self.size());
        let (start, end) = (heights.at(from) + eye, heights.at(to) + top);
        let samples = (((to - from).abs().min(Vec2::ONE) * heights.squares()).length() * 4.0).ceil() + 4.0;
        let mut shares = (1..samples as u32).map(|sample| sample as f32 / samples);
        shares.all(|share| heights.at(from.lerp(to, share)) <= start + (end - start) * share)
    }
}
