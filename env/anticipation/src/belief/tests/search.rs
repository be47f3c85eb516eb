//! A hunt through a town of tiles: a random searcher against ones guided by a flat and by a hierarchical belief.

use std::collections::VecDeque;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::geometry::between;

/// Tiles along a side, and a tile's width in metres.
const SIDE: usize = 67;
const TILE: f64 = 3.0;
const SIGHT: f64 = 20.0;
/// A step is the time in which the searcher crosses a tile. The hider takes three.
const STEP: f64 = 1.0;
/// A hunt that lasts this many steps counts as this long. Without a limit, a few cold trails would decide the mean.
const PATIENCE: u32 = 300;

struct Town {
    free: Vec<bool>,
    streets: Vec<usize>,
}

fn centre(tile: usize) -> Point {
    Point::new((tile % SIDE) as f64 + 0.5, (tile / SIDE) as f64 + 0.5) * TILE
}

fn tile(at: Point) -> usize {
    (at.y / TILE) as usize * SIDE + (at.x / TILE) as usize
}

impl Town {
    /// Blocks of 24 m between streets of 9 m, a fifth of them open squares.
    fn new(rng: &mut Pcg64) -> Self {
        let built: Vec<bool> = (0..49).map(|_| rng.random_bool(0.8)).collect();
        let free = |x: usize, y: usize| x % 11 < 3 || y % 11 < 3 || !built[y / 11 * 7 + x / 11];
        let free: Vec<bool> = (0..SIDE * SIDE).map(|tile| free(tile % SIDE, tile / SIDE)).collect();
        Self { streets: (0..SIDE * SIDE).filter(|&tile| free[tile]).collect(), free }
    }

    fn sees(&self, from: Point, to: Point) -> bool {
        distance(from, to) <= SIGHT && (1..=10).all(|step| self.free[tile(between(from, to, f64::from(step) / 10.0))])
    }

    /// The tiles of a shortest walk, last first.
    fn route(&self, from: usize, to: usize) -> Vec<usize> {
        let mut came_from = vec![usize::MAX; SIDE * SIDE];
        let mut queue = VecDeque::from([from]);
        while let Some(here) = queue.pop_front().filter(|&here| here != to) {
            for next in [here + 1, here.wrapping_sub(1), here + SIDE, here.wrapping_sub(SIDE)] {
                if self.free.get(next) == Some(&true)
                    && (next % SIDE).abs_diff(here % SIDE) <= 1
                    && came_from[next] == usize::MAX
                {
                    came_from[next] = here;
                    queue.push_back(next);
                }
            }
        }
        std::iter::successors(Some(to), |&here| Some(came_from[here])).take_while(|&here| here != from).collect()
    }

    /// A random tile whose distance from `from` is in `range`.
    fn somewhere(&self, from: usize, range: std::ops::Range<f64>, rng: &mut Pcg64) -> usize {
        let mut tiles = std::iter::repeat_with(|| *self.streets.choose(rng).unwrap());
        tiles.find(|&to| range.contains(&distance(centre(from), centre(to)))).unwrap()
    }
}

/// The seconds taken to find the hider, and the mean share of the places that were active.
fn hunt(seed: u64, settings: Option<Settings>) -> (f64, f64) {
    let (mut rng, mut whim) = (Pcg64::seed_from_u64(seed), Pcg64::seed_from_u64(!seed));
    let town = Town::new(&mut rng);
    let mut hider = *town.streets.choose(&mut rng).unwrap();
    let mut seeker = town.somewhere(hider, 60.0..100.0, &mut rng);
    let hierarchy = square(SIDE as u32, TILE, |at| town.free[tile(at)].then(Site::default));
    let gait = Gait { speed: TILE / (3.0 * STEP), run: 20.0 };
    let mut belief = settings.map(|settings| lost_at(&hierarchy, settings, gait, centre(hider)).0);
    let (mut hiding, mut seeking) = (Vec::new(), Vec::new());
    let (mut steps, mut active) = (0, 0);
    while steps < PATIENCE && !town.sees(centre(seeker), centre(hider)) {
        if hiding.is_empty() {
            hiding = town.route(hider, town.somewhere(hider, 20.0..60.0, &mut rng));
        }
        if steps % 3 == 0 {
            hider = hiding.pop().unwrap();
        }
        let searcher = Searcher { position: centre(seeker), range: SIGHT };
        if let Some(belief) = &mut belief {
            belief.update(STEP, &[searcher], |_, at| town.sees(searcher.position, at)).unwrap();
            active += belief.active_nodes();
            if seeking.is_empty() || steps % 8 == 0 {
                seeking = town.route(seeker, tile(belief.where_to_look(Whom::Any, searcher, &[]).unwrap().position));
            }
        } else if seeking.is_empty() {
            seeking = town.route(seeker, town.somewhere(seeker, SIGHT..1e3, &mut whim));
        }
        seeker = seeking.pop().unwrap_or(seeker);
        steps += 1;
    }
    (f64::from(steps) * STEP, active as f64 / f64::from(steps) / hierarchy.places() as f64)
}

#[test]
fn a_hierarchical_search_is_as_quick_as_a_flat_one_on_a_fifth_of_the_nodes() {
    let [random, flat, layered] = [None, Some(FLAT), Some(Settings::default())].map(|settings| {
        let hunts = (0..100).map(|seed| hunt(seed, settings));
        hunts.fold((0.0, 0.0), |sum, hunt| (sum.0 + hunt.0 / 100.0, sum.1 + hunt.1 / 100.0))
    });
    println!("seconds and active share: random {random:.3?}, flat {flat:.3?}, hierarchical {layered:.3?}");
    assert!(layered.0 <= 1.15 * flat.0 && layered.0 <= 0.6 * random.0 && layered.1 <= 0.2);
}
