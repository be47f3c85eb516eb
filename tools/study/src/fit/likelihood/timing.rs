//! The density of the person's time on one path.
//!
//! A retrieval *moves* the time if a millisecond more of it is a millisecond more of the time. It does not while it is
//! hidden behind a slower stage. Every way in which the latencies can fall has a last retrieval that moves the time, or
//! none. So the density has one part for each retrieval, solved for the latency that the time needs, and one part in
//! which the time is blurred.

use mindfield_runtime::Millis;
use mindfield_runtime::guide::Latency;

use super::paths::{Explorer, Leaf, Run, Tree, with_latency};
use crate::Result;

/// How far a response time may miss and still count as following a latency, in milliseconds.
const MAX_MISS: f64 = 1.5;
/// The least change of a latency that shows whether the time follows.
const NUDGE: Millis = 6;
/// How many of a path's last retrievals are tried.
const MAX_AIMS: usize = 4;
/// How much longer a hidden retrieval is made, in turn, to bring it out.
const LEAPS: [Millis; 3] = [500, 4000, 32_000];

impl Run {
    fn latency(&self, depth: usize) -> Option<Latency> {
        self.route.choices.get(depth)?.latency
    }

    /// How many milliseconds its time falls short of another.
    fn gap_to(&self, time: f64) -> Option<f64> {
        Some((time - self.reply.time?) * 1000.0)
    }

    /// Whether the two differ enough in one latency to tell, and by as much in their times.
    fn is_in_step(&self, other: &Self, depth: usize) -> bool {
        let change = self.latency(depth).zip(other.latency(depth)).map(|(own, other)| other.time - own.time);
        let gap = other.reply.time.and_then(|time| self.gap_to(time));
        self.path.len() == other.path.len()
            && change
                .zip(gap)
                .is_some_and(|(change, gap)| change.abs() >= NUDGE && (gap - change as f64).abs() <= MAX_MISS)
    }

    fn chance_from(&self, depth: usize) -> f64 {
        self.route.choices[depth..].iter().map(|it| it.chances[it.option]).product()
    }
}

impl Explorer<'_> {
    /// The parts of the density, each with a session that has taken the person's time if it could.
    pub fn aim(&self, run: Run, [observed, given]: [f64; 2], tree: &mut Tree) -> Result<Vec<Leaf>> {
        let retrievals = (0..run.path.len()).rev().filter(|&depth| run.latency(depth).is_some());
        let (mut leaves, mut hidden, mut is_moved) = (Vec::new(), Vec::new(), false);
        for depth in retrievals.take(MAX_AIMS) {
            let solved = self.solve(&run, depth, observed, tree)?;
            let is_direct = solved.as_ref().is_some_and(|solved| run.is_in_step(solved, depth));
            if let Some(solved) = solved {
                let mut is_last_to_move = is_direct || self.moves(&solved, depth, tree)?;
                for &later in &hidden {
                    is_last_to_move = is_last_to_move && !self.moves(&solved, later, tree)?;
                }
                if is_last_to_move && self.task.agrees(&solved.reply, self.trial) {
                    let density = solved.latency(depth).map_or(0.0, |it| it.density);
                    let density = density * solved.chance_from(depth) / run.chance_from(depth);
                    leaves.push(solved.into_leaf(density));
                }
            }
            is_moved = is_direct || self.moves(&run, depth, tree)?;
            if is_moved {
                break;
            }
            hidden.push(depth);
        }
        // A path has a fixed latency only where the one that was drawn gave no time at all.
        if !is_moved && run.path.iter().all(|outcome| outcome.latency.is_none()) {
            let scale = logistic_scale(self.time_noise);
            let tail = (-(observed - given).abs() / scale).exp();
            leaves.push(Leaf { is_blurred: true, ..run.into_leaf(tail / (1.0 + tail).powi(2) / scale) });
        } else if leaves.is_empty() {
            leaves.push(run.into_leaf(0.0));
        }
        Ok(leaves)
    }

    /// The same path with one latency changed by so much, if the retrieval can take that long.
    fn changed(&self, run: &Run, depth: usize, change: Millis, tree: &mut Tree) -> Result<Option<Run>> {
        let time = |it: Latency| Some(it.time.saturating_add(change)).filter(|time| (0..=it.longest).contains(time));
        let path = run.latency(depth).and_then(time).map(|time| with_latency(&run.path, depth, time));
        path.map(|path| self.run(path, None, tree)).transpose()
    }

    fn moves(&self, run: &Run, depth: usize, tree: &mut Tree) -> Result<bool> {
        let is_at_limit = run.latency(depth).is_some_and(|it| it.longest - it.time < NUDGE);
        let nudged = self.changed(run, depth, if is_at_limit { -NUDGE } else { NUDGE }, tree)?;
        Ok(nudged.is_some_and(|nudged| run.is_in_step(&nudged, depth)))
    }

    /// The path with the latency that gives the person's time, if there is one.
    fn solve(&self, run: &Run, depth: usize, observed: f64, tree: &mut Tree) -> Result<Option<Run>> {
        let from = |start: &Run, tree: &mut Tree| -> Result<Option<Run>> {
            let Some(gap) = start.gap_to(observed) else { return Ok(None) };
            let hits = |it: &Run| it.gap_to(observed).is_some_and(|miss| miss.abs() <= MAX_MISS);
            let solved = self.changed(start, depth, gap.round() as Millis, tree)?;
            Ok(solved.filter(|it| hits(it) && it.path.len() == run.path.len()))
        };
        let (direct, gap) = (from(run, tree)?, run.gap_to(observed).unwrap_or(0.0));
        if direct.is_some() || gap <= 0.0 {
            return Ok(direct);
        }
        let room = run.latency(depth).map_or(0, |it| it.longest - it.time);
        for leap in LEAPS.map(|leap| leap.saturating_add(gap as Millis).min(room)) {
            let Some(longer) = self.changed(run, depth, leap, tree)? else { break };
            if longer.gap_to(observed).is_none_or(|left| left < gap - MAX_MISS) {
                return from(&longer, tree);
            }
            if leap == room {
                break;
            }
        }
        Ok(None)
    }
}

/// The scale of logistic noise with this standard deviation.
pub(super) fn logistic_scale(deviation: f64) -> f64 {
    deviation * 3_f64.sqrt() / std::f64::consts::PI
}
