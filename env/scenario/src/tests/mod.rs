//! Tests of whole simulations, from scenario text and rule text.

mod anticipating;
mod buffers;
mod control;
mod extension;
mod files;
mod limits;
mod properties;
mod senses;
mod tactics;

use mindfield_embodied::symbol_of;
use mindfield_grammar::{Diagnostic, Source};
use rayon::prelude::*;

use crate::figure::Figure;
use crate::file::Files;
use crate::outcome::Outcome;
use crate::scenario::Scenario;
use crate::simulation::{Plugin, Simulation};

/// The usual capabilities, and one that the tests add.
const WITH_CENSUS: [Plugin; 6] = {
    let [patrol, belief, survey, style, intent] = crate::capabilities::PLUGINS;
    [patrol, belief, survey, style, intent, Plugin::of::<extension::Census>()]
};

/// Two rooms off an L-shaped hall. `A` is in the hall, `B` behind a closed door and `C` behind an open one.
pub(crate) const FLOOR: &str = r#"
[map]
grid = """
################
#......#.......#
#..B...#...C...#
#......#.......#
###+#######/####
#A.............#
#..............#
############...#
############...#
############.D.#
############...#
################
"""
"#;

/// Productions that identify every stranger.
const IDENTIFY: &str = "
    (p find ?visual> unknown t state free ?visual-location> - buffer full ==> +visual-location> relation unknown up t)
    (p identify =visual-location> name =figure ?visual> state free ==> +visual> isa move-attention object =figure)";

/// A scenario whose rule files are `a.lisp`, `b.lisp` and so on. Each starts with a goal whose `step` is 1.
pub(crate) fn scenario(text: &str, rules: &[&str]) -> Result<Scenario, Diagnostic> {
    let sources = rules.iter().zip('a'..).map(|(rules, name)| {
        let start = "(chunk-type task step note other) (goal-focus (isa task step 1))";
        Source::new(&format!("{name}.lisp"), &format!("(define-model agent (sgp :esc t) {start}\n{rules})"))
    });
    Scenario::read_with(
        Source::new("test.toml", &format!("version = 2\n{text}")),
        Files::holding(sources),
        &WITH_CENSUS,
    )
}

fn start_seeded(text: &str, rules: &[&str], seed: u64) -> Simulation {
    let started = scenario(text, rules).and_then(|scenario| {
        let simulation = scenario.start(scenario.condition(None)?, seed, 0)?;
        assert_eq!(scenario.library().warnings().iter().map(Diagnostic::one_line).collect::<Vec<_>>(), [""; 0]);
        Ok(simulation)
    });
    started.unwrap_or_else(|fault| panic!("{}", fault.one_line()))
}

pub(crate) fn start(text: &str, rules: &[&str]) -> Simulation {
    start_seeded(text, rules, 1)
}

/// The simulation at its end, which it reaches without a warning.
pub(crate) fn run(text: &str, rules: &[&str]) -> Simulation {
    let mut simulation = start(text, rules);
    simulation.run().unwrap_or_else(|fault| panic!("{}", fault.one_line()));
    assert_eq!(simulation.outcome().warnings, [""; 0]);
    simulation
}

/// A slot of an agent's goal, as it prints.
pub(crate) fn goal(simulation: &Simulation, agent: usize, slot: &str) -> String {
    let agent = &simulation.agents()[agent];
    agent.session().shown(agent.goal_slot(symbol_of(slot)))
}

pub(crate) fn metric(simulation: &Simulation, name: &str) -> Option<f64> {
    simulation.metrics()[name]
}

/// The first trials of one of a scenario's conditions, which give no warning.
pub(crate) fn outcomes(scenario: &Scenario, condition: usize, seed: u64, trials: usize) -> Vec<Outcome> {
    let trial = |trial| {
        let mut simulation = scenario.start(&scenario.conditions()[condition], seed, trial)?;
        simulation.run().map(|()| simulation.outcome())
    };
    let all = trial(0).and_then(|first| {
        let rest = (1..trials).into_par_iter().map(trial).collect::<Result<Vec<_>, _>>()?;
        Ok([vec![first], rest].concat())
    });
    let all = all.unwrap_or_else(|fault: Diagnostic| panic!("{}", fault.one_line()));
    assert_eq!(scenario.library().warnings(), []);
    all.iter().for_each(|outcome| assert_eq!(outcome.warnings, [""; 0]));
    all
}

/// A metric's mean over some trials.
pub(crate) fn mean(outcomes: &[Outcome], name: &str) -> f64 {
    crate::mean::mean(outcomes.iter().filter_map(|outcome| outcome.metrics[name])).expect("some trial has a value")
}

/// A metric's mean in the last engagement of some trials.
pub(crate) fn final_mean(outcomes: &[Outcome], name: &str) -> f64 {
    let last = outcomes.iter().filter_map(|outcome| outcome.engagements.last()?[name]);
    crate::mean::mean(last).expect("there are several engagements")
}

/// The mean height of one point of a labelled curve, over some trials' figures.
pub(crate) fn curve_mean(outcomes: &[Outcome], label: &str, x: f64) -> f64 {
    let curves = outcomes.iter().flat_map(|outcome| &outcome.figures).flat_map(|figure| match figure {
        Figure::Curves { series, .. } => &series[..],
        Figure::Table { .. } => &[],
    });
    let points = curves.filter(|series| series.label == label).flat_map(|series| &series.points);
    crate::mean::mean(points.filter(|point| point[0] == x).map(|point| point[1])).expect("the curve has that point")
}
