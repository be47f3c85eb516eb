//! A hierarchical update against a flat one on a million places: 10 km square at 10 m.
//!
//! Run it with `cargo bench -p mindfield-anticipation --bench belief`. The flat map to beat is written for this
//! grid alone: one pass over dense arrays that moves, sums and normalises, then a cull of just the cells in range.
//! The library's own flat mode, which works on any graph, is timed too.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use mindfield_anticipation::Invalid;
use mindfield_anticipation::belief::{Belief, Gait, Ground, Hierarchy, Searcher, Settings, Site};
use mindfield_anticipation::geometry::{Bounds, Point, Vector, distance};

const SIDE: usize = 1000;
const SPACING: f64 = 10.0;
const RANGE: f64 = 50.0;
/// Rows have a blank cell at each end, and there is a blank row above and below.
const ROW: usize = SIDE + 2;

/// A searcher who walks a wide circle at 1.4 m/s.
fn searcher(second: u32) -> Searcher {
    let angle = f64::from(second) * 1.4 / 800.0;
    Searcher { position: Point::new(5000.0, 5000.0) + Vector::new(angle.cos(), angle.sin()) * 800.0, range: RANGE }
}

/// A flat occupancy map on a grid, with a rate for each way so that it can have walls and terrain.
struct DenseMap {
    masses: Vec<f64>,
    next: Vec<f64>,
    east: Vec<f32>,
    south: Vec<f32>,
    total: f64,
}

impl DenseMap {
    fn new(gait: Gait) -> Self {
        let rate = (gait.speed * gait.run / 2.0 / SPACING.powi(2)) as f32;
        let inside = |cell: usize| (1..=SIDE).contains(&(cell % ROW)) && (1..=SIDE).contains(&(cell / ROW));
        let rates =
            |step| (0..ROW * ROW).map(|cell| if inside(cell) && inside(cell + step) { rate } else { 0.0 }).collect();
        let masses: Vec<f64> = (0..ROW * ROW).map(|cell| f64::from(inside(cell))).collect();
        Self { next: masses.clone(), total: masses.iter().sum(), masses, east: rates(1), south: rates(ROW) }
    }

    fn update(&mut self, searcher: Searcher) {
        let scale = self.total.recip();
        let mut sums = [0.0; SIDE];
        for start in (1..=SIDE).map(|y| y * ROW + 1) {
            let [here, left, right, up, down] =
                [start, start - 1, start + 1, start - ROW, start + ROW].map(|at| &self.masses[at..][..SIDE]);
            let (west, east) = (&self.east[start - 1..][..SIDE], &self.east[start..][..SIDE]);
            let (north, south) = (&self.south[start - ROW..][..SIDE], &self.south[start..][..SIDE]);
            let next = &mut self.next[start..][..SIDE];
            for x in 0..SIDE {
                let from = |rates: &[f32], other: &[f64]| f64::from(rates[x]) * (other[x] - here[x]);
                next[x] =
                    scale * (here[x] + from(west, left) + from(east, right) + from(north, up) + from(south, down));
                sums[x] += next[x];
            }
        }
        std::mem::swap(&mut self.masses, &mut self.next);
        self.total = sums.iter().sum();
        let around = |middle: f64| ((middle - RANGE) / SPACING) as usize..=((middle + RANGE) / SPACING) as usize;
        for y in around(searcher.position.y) {
            for x in around(searcher.position.x) {
                if distance(Point::new(x as f64 + 0.5, y as f64 + 0.5) * SPACING, searcher.position) <= RANGE {
                    self.total -= std::mem::take(&mut self.masses[(y + 1) * ROW + x + 1]);
                }
            }
        }
    }
}

/// Microseconds for an update, in the quickest of `rounds` rounds of `updates`: other work only ever adds time.
fn time(rounds: u32, updates: u32, mut update: impl FnMut(Searcher)) -> f64 {
    let round = |round: u32| {
        let start = Instant::now();
        (0..updates).for_each(|step| update(searcher(round * updates + step)));
        start.elapsed().as_secs_f64() * 1e6 / f64::from(updates)
    };
    (0..rounds).map(round).fold(f64::INFINITY, f64::min)
}

/// The time of an update and the number of active nodes, for a target that was lost ten minutes ago.
fn time_belief(hierarchy: &Arc<Hierarchy>, flat: bool, rounds: u32, updates: u32) -> Result<(f64, usize), Invalid> {
    let mut belief = Belief::new(hierarchy.clone(), Settings { flat, ..Settings::default() })?;
    let target = belief.add_target(Gait::default())?;
    if !flat {
        belief.seen(target, Point::new(5700.0, 5100.0))?;
        (0..600).try_for_each(|_| belief.update(1.0, &[], |_, _| true))?;
    }
    let cost =
        time(rounds, updates, |searcher| belief.update(1.0, &[searcher], |_, _| true).expect("a valid searcher"));
    Ok((cost, black_box(belief).active_nodes()))
}

fn main() -> Result<(), Invalid> {
    let start = Instant::now();
    let field = Bounds { min: Point::origin(), max: Point::new(1.0, 1.0) * (SIDE as f64 * SPACING) };
    let hierarchy = Arc::new(Hierarchy::new(&Ground::grid(field, SPACING, |_| Some(Site::default()), |_, _| true)?));
    println!("{} places in {} levels, built in {:.2?}", hierarchy.places(), hierarchy.levels(), start.elapsed());

    let mut map = DenseMap::new(Gait::default());
    let dense = time(100, 1, |searcher| black_box(&mut map).update(searcher));
    let (graph, _) = time_belief(&hierarchy, true, 20, 1)?;
    let (layered, active) = time_belief(&hierarchy, false, 30, 100)?;
    println!("flat, dense grid  {dense:9.1} µs an update");
    println!("flat, any graph   {graph:9.1} µs an update");
    println!("hierarchical      {layered:9.1} µs an update, opening and closing included, {active} active nodes");
    println!("ratio: {:.0} times cheaper than the dense grid, {:.0} than the graph", dense / layered, graph / layered);
    Ok(())
}
