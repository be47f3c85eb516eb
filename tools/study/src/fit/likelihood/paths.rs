//! One trial from one state, down every branch: the paths that end in the person's response, each with its chance.
//!
//! Each path is a run of a clone under a guide. The likeliest branch that is left is followed next. When the runs are
//! spent, some of the rest are drawn by their chances and stand for them all. Every path shares the draws that no guide
//! makes, so the paths form one tree, and their chances sum to an unbiased estimate.

use std::collections::BinaryHeap;

use mindfield_runtime::guide::{Guide, Outcome, Route};
use mindfield_runtime::{Millis, Particles, Seed, Session, Value};

use super::outline::{Endings, Options};
use super::task::{Reply, Task};
use super::trials::Trial;
use crate::Result;

/// Branches are left alone once all of them together could add no more than this share to what has been found.
const NEGLIGIBLE: f64 = 1e-6;
/// The chance that is lent to an option which has none, when nothing else gives the response.
const LENT_CHANCE: f64 = 1e-9;

/// Which paths are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Those with the person's responses, and the density of the person's time.
    Observed,
    /// Those with the responses, even by options that the model never takes.
    Forced,
    /// All.
    Any,
}

/// The end of a path.
pub(super) struct Leaf {
    pub chance: f64,
    /// The density of the person's time on this path, or 1 if that is not known.
    pub density: f64,
    /// Whether that density rests on the time noise.
    pub is_blurred: bool,
    pub session: Session,
}

/// What following a trial found.
#[derive(Default)]
pub(super) struct Tree {
    pub leaves: Vec<Leaf>,
    /// Whether another seed could have found otherwise.
    pub is_sampled: bool,
    /// Whether any run made a draw that no guide makes.
    pub has_drawn: bool,
    pub runs: usize,
    /// Where its paths led, if that was asked for.
    pub endings: Option<Endings>,
}

/// An option that an earlier path passed by. Branches are ordered by their chances, as bits.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Branch {
    chance: u64,
    depth: usize,
    option: usize,
    /// Which of the paths that have been run.
    passed_by: usize,
}

/// A trial that is being followed.
pub(super) struct Explorer<'a> {
    pub task: &'a Task,
    pub start: &'a Session,
    pub trial: &'a Trial,
    pub arguments: &'a [Value],
    pub wanted: Wanted,
    pub time_noise: f64,
    pub seed: Seed,
}

/// A clone that has done the trial.
pub(super) struct Run {
    session: Session,
    pub reply: Reply,
    pub route: Route,
    /// How each of its choices came out, with the latencies that were fixed.
    pub path: Vec<Outcome>,
}

impl Run {
    pub fn into_leaf(self, density: f64) -> Leaf {
        Leaf { chance: 1.0, density, is_blurred: false, session: self.session }
    }
}

impl Explorer<'_> {
    /// The paths of an outline as one leaf, in as few runs as show their chances. `None` if one leads elsewhere.
    pub fn retrace(&self, paths: &[Options]) -> Result<Option<Tree>> {
        let (mut tree, mut runs, mut chance) = (Tree::default(), Vec::<Run>::new(), 0.0);
        for path in paths {
            let shows = |run: &Run| {
                let before_last = path.iter().take(path.len().saturating_sub(1));
                run.path.len() >= path.len() && before_last.zip(&run.path).all(|(own, other)| *own == other.option)
            };
            let at = runs.iter().position(shows).unwrap_or(runs.len());
            if at == runs.len() {
                let run =
                    self.run(path.iter().map(|&option| Outcome { option, latency: None }).collect(), None, &mut tree)?;
                let is_same = run.route.choices.iter().map(|choice| &choice.option).eq(path);
                if tree.is_sampled || !is_same || !self.task.agrees(&run.reply, self.trial) {
                    return Ok(None);
                }
                runs.push(run);
            }
            let steps = runs[at].route.choices.iter().zip(path);
            chance += steps.map(|(choice, &option)| choice.chances.get(option).unwrap_or(&0.0)).product::<f64>();
        }
        let Some(Run { session, .. }) = runs.pop().filter(|_| chance > 0.0) else { return Ok(None) };
        tree.leaves.push(Leaf { chance, density: 1.0, is_blurred: false, session });
        Ok(Some(tree))
    }

    /// Follows up to `most` paths exactly, and samples half as many of the others.
    pub fn explore(&self, most: usize, notes_endings: bool) -> Result<Tree> {
        let (mut tree, mut found) = (Tree { endings: notes_endings.then(Endings::default), ..Tree::default() }, 0.0);
        let (mut branches, mut paths) = (BinaryHeap::<Branch>::new(), Vec::<Vec<Outcome>>::new());
        let start_of = |branch: &Branch, paths: &[Vec<Outcome>]| {
            [&paths[branch.passed_by][..branch.depth], &[Outcome { option: branch.option, latency: None }]].concat()
        };
        let mut start = Vec::new();
        loop {
            let (known, mut chance) = (start.len(), 1.0);
            let run = self.follow(start, None, &mut tree)?;
            for (depth, choice) in run.route.choices.iter().enumerate() {
                let others = choice.chances.iter().enumerate().filter(|&(at, it)| at != choice.option && *it > 0.0);
                for (option, own) in others.filter(|_| depth >= known) {
                    branches.push(Branch { chance: (chance * own).to_bits(), depth, option, passed_by: paths.len() });
                }
                chance *= choice.chances[choice.option];
            }
            paths.push(run.path.clone());
            if let Some(endings) = &mut tree.endings {
                let options = run.path.iter().map(|outcome| outcome.option).collect();
                endings.paths.insert((options, self.task.agrees(&run.reply, self.trial)));
                endings.is_complete = branches.is_empty();
            }
            found += self.keep(run, chance, &mut tree)?;
            let Some(next) = branches.peek() else { return Ok(tree) };
            if f64::from_bits(next.chance) * (branches.len() as f64) < NEGLIGIBLE * found {
                return Ok(tree);
            }
            if paths.len() >= most {
                break;
            }
            start = start_of(next, &paths);
            branches.pop();
        }
        let mut rest: Particles<_> = branches.into_iter().map(|it| (f64::from_bits(it.chance), it)).collect();
        rest.resample(most / 2, self.seed.of("branches").unit());
        tree.is_sampled = true;
        for ((chance, branch), number) in rest.into_iter().zip(0..) {
            let run = self.follow(start_of(&branch, &paths), Some(self.seed.of("onward").nth(number)), &mut tree)?;
            self.keep(run, chance, &mut tree)?;
        }
        Ok(tree)
    }

    pub fn run(&self, mut path: Vec<Outcome>, onward: Option<Seed>, tree: &mut Tree) -> Result<Run> {
        let least_chance = if self.wanted == Wanted::Forced { LENT_CHANCE } else { 0.0 };
        let (mut session, guide) =
            (self.start.clone(), Guide { path: path.clone(), onward, noise: self.seed, least_chance });
        let (reply, route) = session.guided(guide, |session| self.task.run(session, self.trial, self.arguments));
        (tree.runs, tree.is_sampled) = (tree.runs + 1, tree.is_sampled || route.is_sampled);
        tree.has_drawn |= route.has_drawn;
        path.truncate(route.choices.len());
        path.extend(route.choices[path.len()..].iter().map(|choice| Outcome { option: choice.option, latency: None }));
        Ok(Run { session, reply: reply?, route, path })
    }

    fn observed_time(&self) -> Option<f64> {
        self.task.layout().time_of(self.trial).filter(|_| self.wanted == Wanted::Observed)
    }

    /// Runs a path. The person's time will fix its last latency, so one that was drawn too long for any response
    /// must not rule the path out.
    fn follow(&self, start: Vec<Outcome>, onward: Option<Seed>, tree: &mut Tree) -> Result<Run> {
        let known = start.len();
        let run = self.run(start, onward, tree)?;
        let last = run.route.choices.iter().rposition(|choice| choice.latency.is_some());
        match last.filter(|&depth| depth + 1 >= known && run.reply.time.is_none() && self.observed_time().is_some()) {
            Some(depth) => self.run(with_latency(&run.path[..=depth], depth, 0), onward, tree),
            None => Ok(run),
        }
    }

    /// Adds a run to the tree if it is wanted, and gives what it adds to the likelihood.
    fn keep(&self, run: Run, chance: f64, tree: &mut Tree) -> Result<f64> {
        if self.wanted != Wanted::Any && !self.task.agrees(&run.reply, self.trial) {
            return Ok(0.0);
        }
        let leaves = match (self.observed_time(), run.reply.time) {
            (None, _) => vec![run.into_leaf(1.0)],
            (Some(_), None) => vec![run.into_leaf(0.0)],
            (Some(observed), Some(given)) => self.aim(run, [observed, given], tree)?,
        };
        // The path's chance is shared among its leaves, and their densities still add up.
        let (count, density) = (leaves.len() as f64, leaves.iter().map(|leaf| leaf.density).sum::<f64>());
        let shared = |leaf: Leaf| Leaf { chance: chance / count, density: leaf.density * count, ..leaf };
        tree.leaves.extend(leaves.into_iter().map(shared));
        Ok(chance * density)
    }
}

pub(super) fn with_latency(path: &[Outcome], depth: usize, latency: Millis) -> Vec<Outcome> {
    let mut path = path.to_vec();
    path[depth].latency = Some(latency);
    path
}
