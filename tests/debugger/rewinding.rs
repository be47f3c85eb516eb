//! Going back and forward again changes nothing.

use mindfield::debugger::MAX_CHECKPOINTS;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Desk, FORAGER};

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 8,
        ..ProptestConfig::default()
    }
}

/// Takes two debuggers through `moves`. One goes back and forth after each, and must stay like the other.
fn wander(name: &str, seed: u64, moves: &[(String, u64)]) -> Result<(), TestCaseError> {
    let (mut straight, mut winding) = (Desk::open(name, seed), Desk::open(name, seed));
    for (command, count) in moves {
        prop_assert_eq!(straight.tell(&[command]), winding.tell(&[command]));
        let firings = winding.firings();
        let count = firings.min(*count);
        if count > 0 {
            winding.tell(&[&format!("back {count}")]);
            prop_assert_eq!(winding.firings(), firings - count);
            prop_assert_ne!(straight.state(), winding.state());
            winding.tell(&[&format!("step {count}")]);
        }
        let (expected, found) = (straight.state(), winding.state());
        prop_assert!(expected == found, "{:?}", expected.iter().zip(&found).find(|(a, b)| a != b));
    }
    Ok(())
}

fn moves(changes: &'static [&'static str], longest: f32) -> impl Strategy<Value = Vec<(String, u64)>> {
    let command = prop_oneof![
        (1..12).prop_map(|count| format!("step {count}")),
        (1..9).prop_map(|count| format!("next {count}")),
        (0.01..longest).prop_map(|seconds| format!("run {seconds:.3}")),
        prop::sample::select(changes).prop_map(str::to_owned),
    ];
    prop::collection::vec((command, 1..15_u64), 2..7)
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn back_then_step_gives_the_same_state_in_a_noisy_model(
        seed in 0..1000_u64,
        moves in moves(&["(mod-focus eaten 50)", "(run 0.33)", "(run-n-events 7)", "(experiment 2)", "(act-r-random 5)"], 1.0),
    ) {
        wander(FORAGER, seed, &moves)?;
    }
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn back_then_step_gives_the_same_state_in_hallway(
        seed in 0..1000_u64,
        moves in moves(&["order attackers body isa stance to crouching", "(act-r-random 5)"], 5.0),
    ) {
        wander("hallway", seed, &moves)?;
    }
}

#[test]
fn back_reaches_the_state_that_stepping_there_does() {
    for name in [FORAGER, "hallway"] {
        let (mut early, mut late) = (Desk::open(name, 3), Desk::open(name, 3));
        early.tell(&["step 4"]);
        late.tell(&["step 11", "back 7"]);
        assert_eq!(early.state(), late.state());
    }
}

#[test]
fn a_scenario_comes_out_as_it_does_without_the_debugger() {
    let scenario = mindfield_scenario::Scenario::open("hallway").unwrap();
    let mut plain = scenario.start(scenario.condition(None).unwrap(), 4, 0).unwrap();
    plain.run_for(8.0).unwrap();
    let mut desk = Desk::open("hallway", 4);
    desk.tell(&["run 5", "back 3", "next", "goto 1.5", "goto 8"]);
    assert_eq!(
        format!("{:?}", desk.debugger.world().unwrap().world().bodies()),
        format!("{:?}", plain.world().bodies())
    );
}

#[test]
fn an_experiment_that_is_stopped_and_rewound_gives_the_same_result() {
    let whole = Desk::open(FORAGER, 1).tell(&["(experiment 4)"]);
    let mut desk = Desk::open(FORAGER, 1);
    desk.tell(&["break eat", "(experiment 4)", "run", "run", "back 3", "unbreak"]);
    let rest = desk.tell(&["run"]);
    let rest = &rest[..rest.rfind("At ").unwrap()];
    assert!(rest.lines().count() > 5 && whole.ends_with(rest), "{whole}\n{rest}");
}

#[test]
fn the_predictor_goes_back_with_the_world() {
    let mut desk = Desk::open("intent", 1);
    let [early, late] = ["goto 1", "goto 6"].map(|command| desk.tell(&[command, "hypotheses"]));
    assert_ne!(early.lines().skip(1).collect::<Vec<_>>(), late.lines().skip(1).collect::<Vec<_>>());
    assert_eq!(desk.tell(&["goto 1", "hypotheses"]), early);
    assert_eq!(desk.tell(&["goto 6", "hypotheses"]), late);
}

#[test]
fn the_history_is_bounded() {
    let mut desk = Desk::open(FORAGER, 1);
    let first = desk.tell(&["step"]);
    (0..2 * MAX_CHECKPOINTS).for_each(|_| drop(desk.tell(&["step", "(+ 1 1)"])));
    assert_eq!(desk.debugger.checkpoints(), MAX_CHECKPOINTS);
    desk.tell(&["goto 0"]);
    assert_eq!(desk.tell(&["step"]), first);
}
