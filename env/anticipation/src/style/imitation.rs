//! Moving to a goal in a learned style.
//!
//! The better planner takes one individual of the style as its model. Every few seconds it tries several
//! phrases: carrying on with the model's own steps, other passages of them, standing still, and going straight
//! at a few speeds. It plays each ahead along the route, and takes the best by Fryer's equation 8,
//! `U = α (1 - dF) + (1 - α) (1 - dS)`. Here `dF` is how unlike the model the whole history would then be, and
//! `dS` the distance still to go, each scaled from 0 to 1 over the phrases tried.
//!
//! Invariant: that planner never offers a step that the caller's test says is blocked.

use std::sync::Arc;

use mindfield_grammar::Diagnostic;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::features::{Method, MotionFeatures};
use super::model::Styles;
use super::phrases::Example;
use super::published::PathFeatures;
use crate::geometry::{Point, Vector, distance};

/// How far ahead a phrase is played, in seconds.
const HORIZON: f64 = 8.0;
/// How long a phrase is followed before choosing again, in seconds.
const COMMITMENT: f64 = 6.0;
/// How many other passages of the model are tried.
const PASSAGES: usize = 12;
/// The plain phrases, as shares of the longest stride in any style.
const PACES: [f64; 5] = [0.0, 0.125, 0.25, 0.5, 1.0];
/// The utility of not breaking off a passage: its pauses and bouts have lengths that no feature holds.
const FLUENCY: f64 = 0.02;
/// A waypoint this near, in metres, is reached.
const REACHED: f64 = 0.05;

/// An agent that moves in a learned style. Call [`step`](Self::step) every [`Styles::interval`] seconds.
#[derive(Clone, Debug)]
pub struct Imitator {
    styles: Arc<Styles>,
    style: usize,
    alpha: f64,
    /// The waypoints still to pass, the goal first and the next one last.
    route: Vec<Point>,
    last: Option<Point>,
    path: PathFeatures,
    motion: MotionFeatures,
    model: usize,
    longest_stride: f64,
    phrase: Phrase,
    /// Steps until the next choice.
    committed: usize,
    random: Pcg64Mcg,
}

#[derive(Clone, Copy, Debug)]
enum Phrase {
    /// The model's steps from this one on, with those to the left multiplied by `side`.
    Passage { next: usize, side: f64 },
    /// Straight on, this many metres a step.
    Plain(f64),
}

impl Phrase {
    fn advance(&mut self, model: &Example) -> [f64; 2] {
        match self {
            Self::Plain(stride) => [*stride, 0.0],
            Self::Passage { next, side } => {
                let [ahead, left] = model.steps[*next];
                *next = (*next + 1) % model.steps.len();
                [ahead, left * *side]
            }
        }
    }
}

impl Imitator {
    /// An imitator of the named style, by the method that `styles` was learned with. `alpha` weighs style
    /// (1) against haste (0); see [`default_alpha`](Self::default_alpha).
    pub fn new(styles: Arc<Styles>, style: &str, alpha: f64, seed: u64) -> Result<Self, Diagnostic> {
        let style = styles.find(style)?;
        if !(0.0..=1.0).contains(&alpha) {
            return Err(Diagnostic::error("style::alpha", format!("alpha is {alpha}, and must lie from 0 to 1"))
                .with_help("0 goes to the goal in haste, and 1 cares only for the style"));
        }
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let steps = styles.styles().iter().flat_map(|style| &style.examples).flat_map(|example| &example.steps);
        Ok(Self {
            style,
            alpha,
            route: Vec::new(),
            last: None,
            path: PathFeatures::default(),
            motion: MotionFeatures::new(styles.interval()),
            model: random.random_range(0..styles.styles()[style].examples.len().max(1)),
            longest_stride: steps.map(|step| step[0]).fold(styles.interval(), f64::max),
            phrase: Phrase::Passage { next: 0, side: 1.0 },
            committed: 0,
            random,
            styles,
        })
    }

    /// The usual weight of style: for the published method, where Fryer's curves of imitating and arriving cross.
    pub fn default_alpha(method: Method) -> f64 {
        match method {
            Method::Published => 0.6,
            Method::Best => 0.9,
        }
    }

    /// Sets out along these waypoints, of which the last is the goal. The history so far is kept. The
    /// published method heeds only the goal.
    pub fn go(&mut self, route: &[Point]) {
        self.route = route.iter().rev().copied().collect();
    }

    /// Where to be one interval from now, given where the body really is. `clear` says whether the body can
    /// go straight from one point to another; the published method never asks. The answer is `at` to stand
    /// still, and `None` if there is nothing left to do: the goal is reached, or a wall bars the next waypoint.
    pub fn step(&mut self, at: Point, clear: impl Fn(Point, Point) -> bool) -> Option<Point> {
        let styles = Arc::clone(&self.styles);
        let goal = *self.route.first().filter(|&&goal| distance(at, goal) > REACHED)?;
        let last = self.last.replace(at);
        if styles.method() == Method::Published {
            match last {
                Some(_) => self.path.push(at),
                None => self.path = PathFeatures::new(at, styles.interval()),
            }
            return Some(self.path.choose(at, &styles.0.whole.0[self.style].centre, goal, self.alpha));
        }
        // A body that was moved by other means between two trips did not get there in one step.
        if let Some(last) = last.filter(|&last| distance(last, at) < 2.0 * self.longest_stride) {
            self.motion.push(at - last);
        }
        while let [.., after, next] = self.route[..]
            && (distance(at, next) <= REACHED || clear(at, after))
        {
            self.route.pop();
        }
        if !clear(at, *self.route.last()?) {
            self.last = None;
            return None;
        }
        let model = &styles.styles()[self.style].examples[self.model];
        if self.committed == 0 {
            self.phrase = self.choose(at, model, &clear);
            self.committed = self.steps_in(COMMITMENT);
        }
        self.committed -= 1;
        let mut left = self.route.len();
        let to = self.take(at, self.phrase.clone().advance(model), &mut left, &clear);
        self.phrase.advance(model);
        self.route.truncate(left.max(1));
        Some(to)
    }

    fn steps_in(&self, seconds: f64) -> usize {
        (seconds / self.styles.interval()).ceil() as usize
    }

    /// Where a step leads, with `left` waypoints to go. One that would meet a wall, or lose sight of the next
    /// waypoint, is taken straight towards that waypoint.
    fn take(
        &self,
        at: Point,
        [ahead, aside]: [f64; 2],
        left: &mut usize,
        clear: &impl Fn(Point, Point) -> bool,
    ) -> Point {
        let next = self.route[*left - 1];
        let (stride, far) = (Vector::new(ahead, aside).norm(), distance(at, next));
        if stride >= far {
            *left -= 1;
            let Some(&after) = self.route[..*left].last() else { return next };
            // Keep the pace round a corner, where there is room.
            let beyond = next + (after - next).cap_magnitude(stride - far);
            return if clear(at, beyond) { beyond } else { next };
        }
        let way = (next - at) / far;
        let to = at + way * ahead + Vector::new(-way.y, way.x) * aside;
        if stride == 0.0 || clear(at, to) && clear(to, next) {
            return to;
        }
        Some(at + way * stride).filter(|&to| clear(at, to)).unwrap_or(at)
    }

    fn choose(&mut self, at: Point, model: &Example, clear: &impl Fn(Point, Point) -> bool) -> Phrase {
        let mut phrases = vec![self.phrase];
        phrases.extend(PACES.map(|pace| Phrase::Plain(pace * self.longest_stride)));
        for _ in 0..PASSAGES {
            phrases.push(self.passage(model));
        }
        let outcomes: Vec<[f64; 2]> = phrases.iter().map(|&phrase| self.play(at, phrase, model, clear)).collect();
        let [unlike, far] = [0, 1].map(|term| {
            let values = || outcomes.iter().map(|outcome| outcome[term]);
            let (least, most) = (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
            values().map(|value| (value - least) / (most - least).max(1e-12)).collect::<Vec<_>>()
        });
        let utility = |i: usize| {
            let fluency = if i == 0 && matches!(self.phrase, Phrase::Passage { .. }) { FLUENCY } else { 0.0 };
            self.alpha * (1.0 - unlike[i] + fluency) + (1.0 - self.alpha) * (1.0 - far[i])
        };
        phrases[(0..phrases.len()).max_by(|&a, &b| utility(a).total_cmp(&utility(b))).unwrap_or(0)]
    }

    /// A passage that the model entered at about the present pace, so that the join does not show.
    fn passage(&mut self, model: &Example) -> Phrase {
        let stride = self.motion.last_stride();
        let jolt = |next: usize| (Vector::from(model.steps[next.saturating_sub(1)]).norm() - stride).abs();
        let [a, b] = [(); 2].map(|()| self.random.random_range(0..model.steps.len()));
        Phrase::Passage {
            next: if jolt(a) < jolt(b) { a } else { b },
            side: if self.random.random() { 1.0 } else { -1.0 },
        }
    }

    /// How unlike the model the history would be after a phrase, and how far the goal would be.
    fn play(
        &self,
        mut at: Point,
        mut phrase: Phrase,
        model: &Example,
        clear: &impl Fn(Point, Point) -> bool,
    ) -> [f64; 2] {
        let (mut motion, mut left) = (self.motion, self.route.len());
        let mut beyond = 0.0;
        for _ in 0..self.steps_in(HORIZON) {
            let step = phrase.advance(model);
            if left == 0 {
                // Arriving sooner is nearer still.
                beyond += step[0];
                continue;
            }
            let to = self.take(at, step, &mut left, clear);
            motion.push(to - at);
            at = to;
        }
        let (cloud, values) = (&self.styles.0.whole.0[self.style], motion.values());
        // Aiming halfway to the style's centre keeps a borderline model from being mistaken for another style.
        let offsets =
            (0..values.len()).map(|i| (values[i] - model.features[i].midpoint(cloud.centre[i])) / cloud.spread[i]);
        let to_go =
            self.route[..left].iter().rev().scan(at, |from, &to| Some(distance(std::mem::replace(from, to), to)));
        [offsets.map(|offset| offset * offset).sum::<f64>().sqrt(), to_go.sum::<f64>() - beyond]
    }
}
