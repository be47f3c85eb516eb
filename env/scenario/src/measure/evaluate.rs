//! Taking measures. They form a list in which each refers only to earlier ones, so one pass settles all.

use mindfield_embodied::Atom;
use mindfield_runtime::Symbol;
use mindfield_world::{Search, Vec2};

use super::rooms::Rooms;
use super::spatial::{self, Who, upright};
use crate::mean::mean;
use crate::simulation::{Agent, Simulation};

/// A measure's place in the list.
pub(crate) type Id = usize;

#[derive(Clone, Debug)]
pub(super) enum Measure {
    Constant(f64),
    Time,
    TimedOut,
    Extension(usize, String),
    /// A sum over agents.
    Total(Who, fn(&Simulation, usize) -> f64),
    Firings(Who, Vec<Symbol>),
    Utility(Who, Symbol),
    Goal {
        of: Who,
        slot: Symbol,
        is: Option<Atom>,
    },
    Hits {
        on: Who,
        by: Who,
        same_side: bool,
        fatal: bool,
    },
    Near {
        who: Who,
        points: Vec<Vec2>,
        others: Who,
        within: Option<f32>,
    },
    Seen {
        who: Who,
        by: Who,
    },
    Rooms(Rooms),
    /// A function of earlier measures' present values.
    Formula(Vec<Id>, fn(&[Option<f64>]) -> Option<f64>),
    OverTime(Id, Fold),
}

/// How a measure's history becomes one number.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fold {
    FirstTime,
    Highest,
    Lowest,
    Mean,
}

/// What one measure carries from tick to tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    pub value: Option<f64>,
    samples: u64,
    search: Search,
}

impl Reading {
    pub fn holds(&self) -> bool {
        holds(&self.value)
    }
}

pub(super) fn holds(value: &Option<f64>) -> bool {
    value.is_some_and(|value| value != 0.0)
}

/// The measures of one engagement.
#[derive(Clone, Debug, Default)]
pub(crate) struct Measures {
    pub(super) list: Vec<Measure>,
    /// Which must be taken at every tick, and not only at the end.
    pub(super) live: Vec<bool>,
}

impl Measures {
    pub fn readings(&self) -> Vec<Reading> {
        vec![Reading::default(); self.list.len()]
    }

    /// Has `id`, and all that it depends on, taken at every tick.
    pub fn keep_live(&mut self, id: Id) {
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            match &self.list[id] {
                _ if std::mem::replace(&mut self.live[id], true) => {}
                Measure::Formula(parts, _) => waiting.extend(parts),
                Measure::OverTime(part, _) => waiting.push(*part),
                _ => {}
            }
        }
    }

    /// Takes the live measures after a tick.
    pub fn advance(&self, simulation: &Simulation, readings: &mut [Reading]) {
        for (id, measure) in self.list.iter().enumerate().filter(|(id, _)| self.live[*id]) {
            let (earlier, rest) = readings.split_at_mut(id);
            rest[0].value = measure.take(simulation, earlier, &mut rest[0]);
        }
    }

    /// Every measure as it stands now.
    pub fn complete(&self, simulation: &Simulation, readings: &[Reading]) -> Vec<Reading> {
        let mut readings = readings.to_vec();
        for (id, measure) in
            self.list.iter().enumerate().filter(|(_, measure)| !matches!(measure, Measure::OverTime(..)))
        {
            let (earlier, rest) = readings.split_at_mut(id);
            rest[0].value = measure.take(simulation, earlier, &mut rest[0]);
        }
        readings
    }
}

impl Measure {
    /// The length of its lists of agents and places.
    pub(super) fn mentions(&self) -> usize {
        match self {
            Self::Total(who, _) | Self::Firings(who, _) | Self::Utility(who, _) => who.len(),
            Self::Goal { of: who, .. } | Self::Rooms(Rooms { who, .. }) => who.len(),
            Self::Hits { on: who, by, .. } | Self::Seen { who, by } => who.len() + by.len(),
            Self::Near { who, points, others, .. } => who.len() + points.len() + others.len(),
            _ => 0,
        }
    }

    fn take(&self, simulation: &Simulation, earlier: &[Reading], own: &mut Reading) -> Option<f64> {
        let agents = simulation.agents();
        let value = match self {
            Self::Constant(value) => *value,
            Self::Time => simulation.time(),
            Self::TimedOut => simulation.timed_out().into(),
            Self::Extension(index, name) => simulation.extension_metric(*index, name)?,
            Self::Total(who, each) => who.iter().map(|agent| each(simulation, *agent)).sum(),
            Self::Firings(who, rules) => {
                let fired = |agent: &Agent| rules.iter().map(|rule| agent.times_fired(*rule)).sum::<u64>();
                who.iter().map(|agent| fired(&agents[*agent])).sum::<u64>() as f64
            }
            Self::Utility(who, rule) => mean(who.iter().filter_map(|agent| agents[*agent].utility(*rule)))?,
            Self::Goal { of, slot, is: None } => {
                mean(of.iter().filter_map(|agent| agents[*agent].goal_slot(*slot).number()))?
            }
            Self::Goal { of, slot, is: Some(wanted) } => {
                upright(simulation, of).filter(|agent| agents[*agent].goal_slot_is(*slot, wanted)).count() as f64
            }
            // Another engine tells neither who hit whom, nor what those without minds see.
            Self::Hits { .. } | Self::Seen { .. } if simulation.is_remote() => return None,
            Self::Hits { on, by, same_side, fatal } => {
                let hits = simulation.hits().iter().filter(|hit| {
                    (hit.fatal || !fatal)
                        && (!same_side || agents[hit.by].side() == agents[hit.victim].side())
                        && on.binary_search(&hit.victim).is_ok()
                        && by.binary_search(&hit.by).is_ok()
                });
                hits.count() as f64
            }
            Self::Near { who, points, others, within } => {
                let gaps = spatial::gaps(simulation, who, points, others);
                match within {
                    Some(within) => gaps.filter(|gap| gap <= within).count() as f64,
                    None => gaps.reduce(f32::min)?.into(),
                }
            }
            Self::Seen { who, by } => spatial::seen(simulation, who, by) as f64,
            Self::Rooms(rooms) => rooms.take(simulation, &mut own.search)?,
            Self::Formula(parts, formula) => {
                formula(&parts.iter().map(|part| earlier[*part].value).collect::<smallvec::SmallVec<[_; 8]>>())?
            }
            Self::OverTime(part, fold) => {
                let Some(now) = earlier[*part].value else { return own.value };
                own.samples += 1;
                match (fold, own.value) {
                    (Fold::FirstTime, None) => (now != 0.0).then(|| simulation.time())?,
                    (_, None) => now,
                    (Fold::FirstTime, Some(first)) => first,
                    (Fold::Highest, Some(so_far)) => so_far.max(now),
                    (Fold::Lowest, Some(so_far)) => so_far.min(now),
                    (Fold::Mean, Some(so_far)) => so_far + (now - so_far) / own.samples as f64,
                }
            }
        };
        // Adding zero turns the negative zero of an empty sum into a plain one.
        value.is_finite().then_some(value + 0.0)
    }
}
