//! Guided runs: a caller chooses how each conflict resolution and retrieval comes out, and learns each one's chance.
//!
//! Running a clone once along each path gives the exact distribution of whatever follows from those choices. The noise
//! is then drawn given the outcome, from the guide's seed.
//!
//! Invariant: a guide draws nothing from a mind's stream, and a clone of a session has no guide.

use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::{SmallVec, smallvec};

use crate::core::Millis;
use crate::lisp::{Session, Symbol, Value};
use crate::support::Seed;
use crate::support::contest::{Contest, Numbers};

/// How one choice is to come out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The winner's place among the entrants. One past the last stands for none.
    pub option: usize,
    /// How long the retrieval is to take. Without this, that is drawn.
    pub latency: Option<Millis>,
}

/// A choice that a guided run met.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The chance of each option.
    pub chances: Numbers,
    /// The option that was taken.
    pub option: usize,
    /// Its latency, if it is a retrieval whose noise decides that.
    pub latency: Option<Latency>,
}

/// The time that a noisy retrieval took.
#[derive(Clone, Copy, Debug)]
pub struct Latency {
    /// The time.
    pub time: Millis,
    /// The time at the threshold, which none can pass.
    pub longest: Millis,
    /// The density of that time, for each second, given the winner. Zero unless the path gave the time.
    pub density: f64,
}

/// What steers a run.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// How the first choices come out.
    pub path: Vec<Outcome>,
    /// Later ones are drawn from this seed by their chances. Without it, each takes its likeliest option.
    pub onward: Option<Seed>,
    /// The seed of the noise.
    pub noise: Seed,
    /// The least chance of any option, to reach those that a run never takes.
    pub least_chance: f64,
}

/// What a guided run met.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// Its choices, in order.
    pub choices: Vec<Choice>,
    /// Whether anything but those choices was left to chance, and could have had an effect.
    pub is_sampled: bool,
    /// Whether some of that was a draw which no guide makes, such as a task's own.
    pub has_drawn: bool,
}

/// A guide at work.
#[derive(Default)]
pub(super) struct Guidance {
    guide: Guide,
    choices: Vec<Choice>,
    contests: u64,
    is_sampled: AtomicBool,
}

/// The entrants of a conflict resolution or a retrieval.
pub(super) struct Entrants {
    pub means: SmallVec<[f32; 8]>,
    pub noise: Option<f32>,
    pub threshold: Option<f32>,
    /// Without noise, who wins a tie at the top. `None` if that is drawn.
    pub tie_winner: Option<usize>,
}

/// A retrieval's latency as `factor · exp(-exponent · activation)`, in milliseconds.
#[derive(Clone, Copy)]
pub(super) struct LatencyRule {
    pub factor: f64,
    pub exponent: f64,
}

impl Entrants {
    fn contest(&self) -> Option<Contest> {
        let scale = self.noise.filter(|&scale| scale > 0.0 && !self.means.is_empty())?;
        Some(Contest::new(&self.means, scale, self.threshold))
    }

    fn chances(&self, contest: Option<&Contest>) -> Numbers {
        if let Some(contest) = contest {
            return contest.chances();
        }
        let (count, highest) = (self.means.len(), self.means.iter().copied().fold(f32::MIN, f32::max));
        let mut chances = smallvec![0.0; count + 1];
        if count == 0 || self.threshold.is_some_and(|least| highest < least) {
            chances[count] = 1.0;
        } else if let Some(winner) = self.tie_winner {
            chances[winner] = 1.0;
        } else {
            let tied = || (0..count).filter(|&at| self.means[at] == highest);
            let share = 1.0 / tied().count() as f64;
            tied().for_each(|at| chances[at] = share);
        }
        chances
    }

    /// A list of `(NAME CHANCE)`, the likeliest first, in which `nil` stands for no winner.
    pub fn listed(&self, session: &mut Session, names: impl Iterator<Item = Symbol>) -> Value {
        let mut all: Vec<_> =
            names.map(Value::from).chain([Value::Nil]).zip(self.chances(self.contest().as_ref())).collect();
        all.retain(|&(name, chance)| name.is_true() || chance > 0.0);
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let pairs: Vec<_> =
            all.into_iter().map(|(name, chance)| session.lisp.list([name, Value::double(chance)])).collect();
        session.lisp.list(pairs)
    }
}

impl Guidance {
    /// Gives the winner, if there is one, and turns the entrants' means into values with which it would have won.
    pub fn settle(&mut self, entrants: &mut Entrants, rule: Option<LatencyRule>) -> Option<usize> {
        self.contests += 1;
        let (count, contest, seed) = (entrants.means.len(), entrants.contest(), self.guide.noise.nth(self.contests));
        let mut chances = entrants.chances(contest.as_ref());
        let options = count + usize::from(entrants.threshold.is_some() || count == 0);
        chances[..options].iter_mut().for_each(|chance| *chance = chance.max(self.guide.least_chance));
        let rule = rule.filter(|rule| contest.is_some() && rule.factor > 0.0 && rule.exponent > 0.0);
        let is_open = rule.is_some() || chances.iter().filter(|&&chance| chance > 0.0).count() > 1;
        let given = self.guide.path.get(self.choices.len()).filter(|given| is_open && given.option <= count).copied();
        let option = given.map_or_else(|| self.pick(&chances), |given| given.option);
        let (winner, mut latency) = ((option < count).then_some(option), None);
        if let Some(contest) = &contest {
            let mut limit = entrants.threshold.map_or(f64::MIN, f64::from);
            if let Some(winner) = winner {
                let value;
                (value, latency) = match rule {
                    Some(rule) => {
                        let time = given.and_then(|given| given.latency);
                        let (value, latency) = timed(contest, (winner, chances[winner]), rule, limit, time, seed);
                        *self.is_sampled.get_mut() |= time.is_none();
                        (value, Some(latency))
                    }
                    None => (contest.any_winning_value(winner, seed), None),
                };
                limit = value.max(limit);
            }
            for (at, mean) in entrants.means.iter_mut().enumerate() {
                let losing = || contest.losing_value(at, limit, seed.nth(!(at as u64))) as f32;
                *mean = if at == option { limit as f32 } else { losing().min((limit as f32).next_down()) };
            }
        } else if let Some((winner, least)) = winner.zip(entrants.threshold) {
            entrants.means[winner] = entrants.means[winner].max(least);
        }
        if is_open {
            self.choices.push(Choice { chances, option, latency });
        }
        winner
    }

    fn pick(&self, chances: &[f64]) -> usize {
        let likeliest = (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0);
        let Some(mut left) = self.guide.onward.map(|seed| seed.nth(self.contests).unit()) else { return likeliest };
        let reached = chances.iter().position(|chance| {
            left -= chance;
            left < 0.0
        });
        reached.unwrap_or(likeliest)
    }
}

/// The activation of a winner, with its chance, that takes `time` or else a time that is drawn.
fn timed(
    contest: &Contest,
    (winner, chance): (usize, f64),
    LatencyRule { factor, exponent }: LatencyRule,
    threshold: f64,
    time: Option<Millis>,
    seed: Seed,
) -> (f64, Latency) {
    let latency = |value: f64| crate::core::time::whole((factor * libm::exp(-exponent * value)) as f32);
    let (value, density) = match time.map(|time| (time as f64).max(0.25)) {
        Some(time) => {
            let value = libm::log(factor / time) / exponent;
            (value, contest.density(winner, value) / (exponent * time / 1000.0) / chance)
        }
        None => (contest.winning_value(winner, seed), 0.0),
    };
    (value, Latency { time: latency(value), longest: latency(threshold), density })
}

impl Session {
    /// Does some work under a guide, and says what that met. Call [`Session::restart_streams`] beforehand, or draws
    /// from earlier count as its own.
    pub fn guided<T>(&mut self, guide: Guide, work: impl FnOnce(&mut Self) -> T) -> (T, Route) {
        self.kernel.guidance.0 = Some(Box::new(Guidance { guide, ..Guidance::default() }));
        let result = work(self);
        let Guidance { choices, is_sampled, .. } = *self.kernel.guidance.0.take().unwrap_or_default();
        let has_drawn = self.has_drawn();
        (result, Route { choices, is_sampled: is_sampled.into_inner() || has_drawn, has_drawn })
    }

    #[inline(always)]
    pub(super) fn is_guided(&self) -> bool {
        self.kernel.guidance.0.is_some()
    }

    /// Has the guide settle a contest, as [`Guidance::settle`] does.
    pub(super) fn settle_contest(&mut self, entrants: &mut Entrants, rule: Option<LatencyRule>) -> Option<usize> {
        self.kernel.guidance.0.as_mut()?.settle(entrants, rule)
    }

    /// Tells a guide that something has looked at noise, so that more than the winner may matter.
    #[inline]
    pub(super) fn note_noise_read(&self) {
        self.kernel.guidance.0.iter().for_each(|guidance| guidance.is_sampled.store(true, Ordering::Relaxed));
    }
}
