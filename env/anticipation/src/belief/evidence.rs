//! Evidence other than sight: sounds, and what teammates say.
//!
//! Evidence first opens the nodes that it can tell apart, then weighs their probabilities by Bayes' rule.

use std::f64::consts::PI;

use super::hierarchy::Node;
use super::state::{Belief, TargetId};
use crate::geometry::{Point, Vector, distance};
use crate::invalid::{Invalid, MAX_MAGNITUDE, finite_point, within};

/// The weight of "anywhere" beside the belief, so that evidence can overrule a belief that was wrong.
const OPEN_MIND: f64 = 1e-3;

/// Something learned about a target without seeing it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// A sound that was placed, or a teammate's sighting.
    Near {
        /// Where the target was.
        position: Point,
        /// The standard deviation of that on each axis, in metres.
        error: f64,
        /// How many seconds ago. The target may have moved since.
        age: f64,
    },
    /// A sound from some direction.
    Bearing {
        /// Where it was heard.
        listener: Point,
        /// Its direction in radians, from the x axis towards the y axis.
        angle: f64,
        /// The standard deviation of that, in radians.
        error: f64,
        /// How far such a sound carries, in metres.
        range: f64,
    },
    /// A report that the target is in this room.
    InRoom(u32),
    /// A report that the target is not in this room.
    NotInRoom(u32),
}

impl Belief {
    /// Weighs `evidence` about a target. `trust`, from 0 to 1, is the chance that it is true and about this target:
    /// for a sound that any of several may have made, give each its share. Evidence that fits no place is ignored.
    pub fn weigh(&mut self, target: TargetId, evidence: Evidence, trust: f64) -> Result<(), Invalid> {
        within("the trust in evidence", trust, 0.0, 1.0)?;
        let Some(index) = self.index(target) else { return Ok(()) };
        let spacing = self.hierarchy.spacing;
        let likelihoods = match evidence {
            Evidence::Near { position, error, age } => {
                finite_point(position)?;
                within("the error of a position", error, 0.0, MAX_MAGNITUDE)?;
                within("the age of a report", age, 0.0, MAX_MAGNITUDE)?;
                let moved = self.targets[index].gait.squared_reach(age) / 2.0;
                let error = (error * error + moved).sqrt().max(spacing / 2.0);
                self.recut(|node| node.bounds.diagonal() > error && node.bounds.distance_to(position) < 3.0 * error);
                self.cut.centres.iter().map(|&centre| bell(distance(centre, position) / error)).collect()
            }
            Evidence::Bearing { listener, angle, error, range } => {
                finite_point(listener)?;
                within("a bearing", angle, -MAX_MAGNITUDE, MAX_MAGNITUDE)?;
                within("the error of a bearing", error, 0.0, PI)?;
                within("the range of a sound", range, 0.0, MAX_MAGNITUDE)?;
                self.along_bearing(listener, Vector::new(angle.cos(), angle.sin()), error.max(0.01), range)
            }
            Evidence::InRoom(room) => self.inside(room),
            Evidence::NotInRoom(room) => self.inside(room).iter().map(|inside| 1.0 - inside).collect(),
        };
        // The cut is finer than the searchers need, until the next update closes what stayed unlikely.
        self.stale = f64::INFINITY;
        let target = &mut self.targets[index];
        let fit: f64 = target.masses.iter().zip(&likelihoods).map(|(mass, likelihood)| mass * likelihood).sum();
        // Ruling out one room is no reason to doubt the rest of the belief, unless that room was all of it.
        let doubt = if matches!(evidence, Evidence::NotInRoom(_)) && fit > 1e-9 { 0.0 } else { OPEN_MIND };
        let anywhere = doubt / self.hierarchy.places() as f64;
        let priors = target.masses.iter().zip(&self.cut.thinness).map(|(mass, thinness)| mass + anywhere / thinness);
        let posterior: Vec<f64> = priors.zip(likelihoods).map(|(prior, likelihood)| prior * likelihood).collect();
        let total: f64 = posterior.iter().sum();
        if total > 1e-30 && trust > 0.0 {
            for (mass, posterior) in target.masses.iter_mut().zip(posterior) {
                *mass = (1.0 - trust) * *mass + trust * posterior / total;
            }
            target.origin = target.origin.filter(|_| doubt == 0.0);
        }
        Ok(())
    }

    fn along_bearing(&mut self, listener: Point, direction: Vector, error: f64, range: f64) -> Vec<f64> {
        let spacing = self.hierarchy.spacing;
        // How far off the bearing a point is, and how far off one standard deviation is there, both in metres.
        let off = |point: Point| {
            let towards = point - listener;
            (direction.angle(&towards) * towards.norm(), (error * towards.norm()).max(spacing / 2.0))
        };
        self.recut(|node| {
            let ((aside, width), size) = (off(node.centre), node.bounds.diagonal());
            node.bounds.distance_to(listener) <= range
                && size > width.min(range / 4.0)
                && aside < 3.0 * width + 2.0 * size
        });
        let likelihood = |&centre: &Point| {
            let (aside, width) = off(centre);
            if distance(centre, listener) <= range + spacing { bell(aside / width) } else { 0.0 }
        };
        self.cut.centres.iter().map(likelihood).collect()
    }

    /// Opens nodes until each cell is wholly in the room or out of it, and gives 1 for those in it.
    fn inside(&mut self, room: u32) -> Vec<f64> {
        let hierarchy = self.hierarchy.clone();
        let parts = || hierarchy.rooms.get(&room).into_iter().flatten().map(|&id| hierarchy.node(id));
        let holds = |node: &Node, part: &Node| (node.first..node.first + node.places).contains(&part.first);
        self.recut(|node| parts().any(|part| node.level > part.level && holds(node, part)));
        let mut inside = vec![0.0; self.cut.nodes.len()];
        parts().for_each(|part| inside[self.cut.overlap(part).0].fill(1.0));
        inside
    }
}

/// The normal curve, with a peak of 1.
fn bell(deviations: f64) -> f64 {
    (-0.5 * deviations * deviations).exp()
}
