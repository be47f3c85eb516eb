//! Which features fit a request for a location.
//!
//! The tests apply in this order: `:attended` and the fixed ones, each `lowest` and `highest` as written,
//! `:nearest`, and then the latest onset. A draw picks among those that are left, so their order matters: it is
//! the visicon's, turned round once by each of those steps, as it is in ACT-R.

use mindfield_grammar::Diagnostic;
use smallvec::SmallVec;

use super::feature::{Feature, FeatureId};
use super::names::*;
use super::place::{self, Point};
use super::{Vision, chunks};
use crate::core::chunk::{Extreme, Op, Spec, Test};
use crate::lisp::{Session, Symbol, Value};
use crate::modules::device;

/// The features that are still in the running.
pub(super) struct Candidates<'a> {
    features: SmallVec<[&'a Feature; 16]>,
    reversed: bool,
}

impl<'a> Candidates<'a> {
    /// The visible features that pass a test.
    pub fn matching(vision: &'a Vision, test: impl Fn(&Feature) -> bool) -> Self {
        let mut features = SmallVec::new();
        vision.visicon.shown().filter(|feature| test(feature)).for_each(|feature| features.push(feature));
        Self { features, reversed: true }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a Feature> {
        self.features.iter().copied()
    }

    fn keep(&mut self, test: impl Fn(&Feature) -> bool) {
        self.features.retain(|feature| test(feature));
        self.reversed = !self.reversed;
    }

    /// Keeps those for which `cost` is least.
    pub fn keep_least(&mut self, cost: impl Fn(&Feature) -> f64) {
        if let [only] = self.features[..] {
            let cost = cost(only);
            return self.keep(|_| !cost.is_nan());
        }
        let least = self.iter().map(&cost).fold(f64::INFINITY, f64::min);
        self.keep(|feature| cost(feature) == least);
    }

    /// Their ids, in the order that a draw counts them in.
    pub fn in_order(mut self) -> Found {
        self.features.sort_unstable_by(|a, b| if self.reversed { b.compare(a) } else { a.compare(b) });
        self.iter().map(|feature| feature.id).collect()
    }
}

/// The features that fit equally well.
pub(super) type Found = SmallVec<[FeatureId; 4]>;

/// The features that fit a request best. A test that cannot be applied gets a warning, and is left out.
pub(super) fn search(session: &mut Session, request: &Spec) -> Found {
    let now = session.now();
    if request.tests.iter().any(|test| test.slot == IF_ATTENDED) {
        super::state(session).visicon.expire_finsts(now);
    }
    let mut search = Search { session, vision: session.module(), warnings: Vec::new() };
    let found = search.run(request);
    for warning in search.warnings {
        session.model_warning(None, |_| warning);
    }
    found
}

/// A request's tests, by how they apply.
#[derive(Default)]
struct Tests {
    attended: Option<Test>,
    fixed: SmallVec<[Test; 6]>,
    /// Those whose value is a variable such as `&size`, which the first `=` test of it binds.
    variable: Vec<Test>,
    extreme: SmallVec<[(Extreme, Test); 2]>,
}

struct Search<'a> {
    session: &'a Session,
    vision: &'a Vision,
    warnings: Vec<Diagnostic>,
}

impl Search<'_> {
    fn run(&mut self, request: &Spec) -> Found {
        let tests = self.sort_out(request);
        let mut candidates = Candidates::matching(self.vision, |feature| self.passes(feature, &tests));
        if candidates.features.is_empty() {
            return Found::new();
        }
        for &(extreme, test) in &tests.extreme {
            self.keep_extreme(&mut candidates, extreme, test);
        }
        let parameter = |name| request.tests.iter().find(|test| test.slot == name)?.value.filled();
        if let Some(nearest) = parameter(NEAREST) {
            self.keep_nearest(&mut candidates, nearest, parameter(CENTER));
        }
        candidates.keep_least(|feature| -feature.onset as f64);
        candidates.in_order()
    }

    fn warn(&mut self, message: String, help: &str) {
        self.warnings.push(self.session.fault_at(None, "vision::search", message, help));
    }

    fn sort_out(&mut self, request: &Spec) -> Tests {
        let mut tests = Tests::default();
        for &test in &request.tests {
            match test.value {
                _ if test.slot == IF_ATTENDED => tests.attended = Some(test),
                _ if test.slot.is_keyword() || test.slot == SET_VISLOC_DEFAULT => {}
                value if let Some(extreme) = Extreme::named(value) => tests.extreme.push((extreme, test)),
                Value::Symbol(CURRENT) => {
                    tests.fixed.extend(self.current(test.slot).map(|value| Test { value, ..test }))
                }
                Value::Symbol(name) if self.is_variable(name) => tests.variable.push(test),
                value => tests.fixed.push(Test { value: self.session.true_name(value), ..test }),
            }
        }
        tests
    }

    fn is_variable(&self, name: Symbol) -> bool {
        self.session
            .symbols
            .stem(name)
            .strip_prefix('&')
            .is_some_and(|rest| !rest.is_empty() || name.number().is_some())
    }

    /// What the feature that the attended location came from has in a slot.
    fn current(&mut self, slot: Symbol) -> Option<Value> {
        let feature = self.vision.attention.focus.and_then(|focus| chunks::feature_named(self.session, focus.location));
        let value = feature.and_then(|id| match self.vision.visicon.get(id) {
            Some(feature) => feature.get(slot).filled(),
            None => chunks::appearance(self.session, id)?.get(slot).filled(),
        });
        if value.is_none() {
            let message = format!("no attended feature has a `{}`, so `current` is ignored", self.session.shown(slot));
            self.warn(message, "`current` needs attention to have moved to a feature that is still there");
        }
        value
    }

    fn passes(&self, feature: &Feature, tests: &Tests) -> bool {
        let holds = |test: &Test, value| self.session.compare(feature.get(test.slot), test.op, value);
        let bound = |variable| {
            let binder = tests.variable.iter().find(|test| test.op == Op::Equal && test.value == variable);
            binder.map(|binder| feature.get(binder.slot))
        };
        tests.fixed.iter().all(|test| holds(test, test.value))
            && tests.attended.is_none_or(|test| {
                self.vision.visicon.mark_of(feature, self.session.now()).passes(test.value) != (test.op == Op::Not)
            })
            && tests.variable.iter().all(|test| match bound(test.value) {
                Some(value) => value.is_true() && holds(test, value),
                None => holds(test, Value::Nil),
            })
    }

    fn keep_extreme(&mut self, candidates: &mut Candidates, extreme: Extreme, test: Test) {
        match extreme.test(test.op, candidates.iter().map(|feature| feature.get(test.slot))) {
            Some(against) => candidates.keep(|feature| against.passes(feature.get(test.slot))),
            None if candidates.features.is_empty() => {}
            None => {
                let (slot, extreme) = (self.session.shown(test.slot), self.session.shown(test.value));
                let message = format!("no feature that fits has a number in `{slot}`, so `{extreme}` is ignored");
                self.warn(message, "use it on a slot that holds numbers, such as `screen-x`");
            }
        }
    }

    fn keep_nearest(&mut self, candidates: &mut Candidates, nearest: Value, center: Option<Value>) {
        let session = self.session;
        let point_of = |chunk| place::coordinates(session, chunk).map(|found| place::point(session, found));
        match nearest.symbol() {
            Some(axis @ (CURRENT_X | CURRENT_Y | CURRENT_DISTANCE)) => {
                let axis = usize::from(axis != CURRENT_X) + usize::from(axis == CURRENT_DISTANCE);
                let here = self.focus()[axis];
                candidates.keep_least(|feature| (feature.point[axis] - here).abs());
            }
            Some(way @ (CLOCKWISE | COUNTERCLOCKWISE)) => {
                let center = center.and_then(|name| session.chunk_named(name));
                let center =
                    center.and_then(|it| point_of(it).or_else(|| point_of(place::object_location(session, it)?)));
                let (here, center) = (self.focus(), center.unwrap_or(self.vision.center));
                let sign = if way == CLOCKWISE { -1.0 } else { 1.0 };
                candidates.keep_least(|feature| sign * place::turn(here, feature.point, center));
            }
            name => match if name == Some(CURRENT) {
                Some(self.focus())
            } else {
                session.chunk_named(nearest).and_then(point_of)
            } {
                Some(here) => candidates.keep_least(|feature| place::distance(feature.point, here).into()),
                None => self.warn(
                    format!("`:nearest {}` names no place, so it is ignored", session.shown(nearest)),
                    "give it a location, `current`, `current-x`, `current-y`, `current-distance`, `clockwise` or \
                     `counterclockwise`",
                ),
            },
        }
    }

    /// Where attention is, or else the corner of the display.
    fn focus(&mut self) -> Point {
        if let Some(focus) = self.vision.attention.focus {
            return place::point(self.session, focus.coordinates);
        }
        let message = "nothing has been attended yet, so `:nearest` measures from the corner of the display";
        self.warn(message.to_owned(), "move attention first, or use `attend-visual-coordinates`");
        [0.0, 0.0, device::viewing_distance(self.session) as f64]
    }
}
