//! The bundled attackers, defenders and civilians: that they do their jobs, and that the architecture matters to them.

use mindfield_embodied::symbol_of;
use mindfield_grammar::Diagnostic;
use mindfield_world::BodyId;

use super::{final_mean, mean, outcomes, run};
use crate::outcome::Outcome;
use crate::scenario::Scenario;

/// Some trials of one condition of a bundled scenario, which must give no warning.
fn trials(name: &str, condition: &str, trials: usize, settings: &[&str]) -> Vec<Outcome> {
    let mut scenario = Scenario::open(name).expect("it is bundled");
    settings.iter().for_each(|setting| scenario.set(setting).expect("it is an assignment"));
    scenario.keep(&[condition.to_owned()]).expect("it has that condition");
    outcomes(&scenario, 0, 1, trials)
}

#[test]
fn an_empty_floor_is_cleared_by_a_team_of_any_size() {
    for count in [1, 2, 3, 4, 6] {
        let empty = trials("floors", "empty", 2, &[&format!("agents.attackers.count={count}")]);
        assert_eq!(mean(&empty, "cleared"), 1.0, "{count} attackers");
    }
}

#[test]
fn the_defenders_differ_and_both_sides_take_losses() {
    let [reactive, doctrinal] = ["reactive", "doctrinal"].map(|kind| trials("hallway", kind, 20, &[]));
    for kind in [&reactive, &doctrinal] {
        assert!(mean(kind, "attacker_losses") > 0.0 && mean(kind, "defender_losses") > 0.0);
        assert_eq!(mean(kind, "stalled"), 0.0);
    }
    assert!(mean(&reactive, "withdrawals") > mean(&doctrinal, "withdrawals") + 1.0);
}

#[test]
fn a_high_retrieval_threshold_has_attackers_clear_rooms_twice() {
    let entries = |settings| mean(&trials("hallway", "empty", 4, settings), "entries");
    assert_eq!(entries(&[]), 5.0, "there are five rooms");
    assert!(entries(&[":rt=2"]) > 6.0);
}

#[test]
fn utility_noise_changes_the_mix_of_choices() {
    let left = |noise| mean(&trials("hallway", "empty", 10, &[noise]), "entered_left");
    assert!([0.0, 1.0].contains(&left(":egs=0")), "without noise, a tie always goes the same way");
    assert!((0.3..0.7).contains(&left(":egs=0.5")));

    let share = "metrics.hasty={ firings = 'fire-hastily', out_of = { firings = ['fire-hastily', 'fire-aimed'] } }";
    let hasty = |noise| mean(&trials("hallway", "reactive", 12, &[share, noise]), "hasty");
    assert!(hasty(":egs=0.1") < 0.05 && hasty(":egs=2") > 0.2);
}

#[test]
fn a_longer_action_time_slows_the_first_shot() {
    // The defenders are in view from the start, so the time is all perceiving, deciding and aiming.
    let first_shot = |time| {
        let duel = ["agents.defenders.at=[9, 6]", "agents.defenders.facing=0", "end.time=4", time];
        mean(&trials("hallway", "reactive", 4, &duel), "first_shot")
    };
    assert!(first_shot(":dat=0.25") > first_shot(":dat=0.05") + 0.3);
}

#[test]
fn the_others_finish_the_job_whenever_the_lead_or_the_second_falls() -> Result<(), Diagnostic> {
    for (count, victim) in [(2, 0), (2, 1), (4, 0), (4, 1)] {
        let mut scenario = Scenario::open("hallway")?;
        scenario.set(&format!("agents.attackers.count={count}"))?;
        let mut whole = scenario.start(scenario.condition(Some("empty"))?, 1, 0)?;
        for _ in 0..12 {
            whole.run_for(2.3)?;
            let mut depleted = whole.clone();
            depleted.world_mut().body_mut(BodyId(victim)).health = 0.0;
            depleted.run()?;
            let outcome = ["attacker_losses", "cleared"].map(|name| depleted.metrics()[name]);
            assert_eq!(outcome, [Some(1.0); 2], "attacker {victim} of {count} fell at {} s", whole.time());
            assert!(depleted.time() < 110.0, "{} s: {victim} of {count} at {} s", depleted.time(), whole.time());
        }
    }
    Ok(())
}

#[test]
fn doctrinal_defenders_withdraw_by_turns() -> Result<(), Diagnostic> {
    // Nobody is harmed, so the fight lasts long enough. The room has a second door.
    let mut scenario = Scenario::open("hallway")?;
    for setting in [
        "kinds.soldier.weapon.damage=0.001",
        "agents.defenders.at=[9, 12]",
        "without.defenders='ground'",
        "end.time=90",
    ] {
        scenario.set(setting)?;
    }
    let mut simulation = scenario.start(scenario.condition(Some("doctrinal"))?, 1, 0)?;
    let mut drill = vec![(2, "withdraw-under-cover"), (3, "give-cover"), (2, "call-set"), (3, "withdraw-in-turn")];
    while !simulation.is_over() && !drill.is_empty() {
        simulation.step()?;
        let has_fired = |(agent, rule): &(usize, &str)| simulation.agents()[*agent].times_fired(symbol_of(rule)) > 0;
        assert!(!drill[1..].iter().any(has_fired), "{:?} comes first", drill[0]);
        drill.retain(|step| !has_fired(step));
    }
    assert_eq!(drill, []);
    Ok(())
}

#[test]
fn a_name_to_take_out_must_be_in_some_rule_file_that_can_be_drawn() -> Result<(), Diagnostic> {
    let start = |name: &str| {
        let mut scenario = Scenario::open("league")?;
        scenario.set(&format!("without.attackers='{name}'"))?;
        scenario.start(scenario.condition(None)?, 1, 0).map(drop)
    };
    assert!(start("grenads").is_err_and(|fault| fault.one_line().contains("`grenades`")));
    start("rush-in")
}

#[test]
fn an_attacker_with_a_second_behaviour_still_clears_the_floor() {
    let rules = "agents.attackers.rules=['rules/attacker.lisp', 'rules/lookout.lisp', 'rules/patrol/watcher.lisp']";
    let settings = [&*rules.replace("'rules", "'bundled:rules")];
    let stacked = trials("hallway", "empty", 1, &settings);
    assert_eq!(mean(&stacked, "cleared"), 1.0);
}

#[test]
fn a_grenade_goes_into_each_room_and_harms_no_attacker() {
    let settings = ["agents.attackers.grenades=9", "metrics.thrown={ firings = 'throw-grenade' }"];
    let empty = trials("hallway", "empty", 4, &settings);
    assert_eq!(["thrown", "cleared", "attacker_losses"].map(|name| mean(&empty, name)), [5.0, 1.0, 0.0]);
}

#[test]
fn civilians_are_fired_at_only_by_mistake() {
    let harm = |mistakes| {
        let settings = [
            "agents.defenders.count=0",
            mistakes,
            "metrics.hid={ firings = 'hide' }",
            "metrics.fled={ firings = 'flee' }",
        ];
        let bystanders = trials("hallway", "civilians", 4, &settings);
        assert!(mean(&bystanders, "hid") > 0.0 && mean(&bystanders, "fled") > 0.0);
        mean(&bystanders, "civilian_harm")
    };
    assert_eq!(harm("agents.attackers.senses.mistakes=0"), 0.0);
    assert!(harm("agents.attackers.senses.mistakes=0.3") > 0.0);
}

#[test]
fn adaptive_defenders_come_to_prefer_whichever_repertoire_is_rewarded() {
    for (rewarded, doctrine) in [("doctrinal", 0.9..=1.0), ("reactive", 0.0..=0.1)] {
        let reward = format!("orders.outcome.reward={{ product = [400, {{ firings = 'choose-{rewarded}' }}] }}");
        let settings = [&reward, "agents.defenders.count=1", "engagements=15", "end.time=0.5"];
        let learned = trials("adaptive", "adaptive", 10, &settings);
        let last = final_mean(&learned, "chose_doctrine");
        assert!(doctrine.contains(&last), "{rewarded}: {last}");
    }
}

#[test]
fn a_mind_that_is_timing_something_starts_its_next_engagement_cleanly() {
    let rules = "(p time =goal> step 1 ==> =goal> step 2 +temporal> isa time) (p idle =goal> step 2 ==> =goal> note 1)";
    let text = "engagements = 9\nmap.size = [9, 9]\nagents.a = { rules = 'a.lisp', at = [5, 5], learns = true }
                end.time = { choose = [0.1, 0.2, 0.3] }\nparameters.dat = 0.07\nmetrics.began.firings = 'time'";
    assert_eq!(run(text, &[rules]).outcome().metrics["began"], Some(1.0));
}
