//! Agents that are driven from outside.

use mindfield_embodied::{Attack, Channel, Facts, Message, Movement, Orders};
use mindfield_world::{FireMode, Pace, Vec2};

use super::{goal, start};
use crate::scenario::Scenario;
use crate::simulation::{Relation, Simulation};

/// `me` faces east. An enemy and a neutral stand in view, and another enemy behind a wall.
fn yard(enemy_x: f32, neutral_x: f32) -> Simulation {
    let group = |name: &str, side: &str, at: [f32; 2]| {
        format!("[agents.{name}]\nside = \"{side}\"\nrules = \"a.lisp\"\nat = {at:?}\nfacing = 0\n")
    };
    let text = [
        "[map]\nsize = [30, 30]\n[sides.blue]\nenemies = \"red\"\n[sides.red]\n[sides.grey]\n[end]\ntime = 30\n".into(),
        group("me", "blue", [5.0, 15.0]),
        group("mate", "blue", [7.0, 17.0]),
        group("foe", "red", [enemy_x, 15.0]),
        group("lurker", "red", [1.0, 15.0]),
        group("bystander", "grey", [neutral_x, 15.0]),
    ];
    let rules = "(chunk-type news message from)
        (p hear =goal> step 1 =inbox> message =what from =who ==> =goal> step 2 note =what other =who
           +signal> isa radio message roger)";
    let mut simulation = start(&text.concat(), &[rules]);
    simulation.control(0);
    simulation
}

#[test]
fn a_strangers_side_shows_only_once_it_has_been_attended_to() {
    let (mut one, mut swapped) = (yard(10.0, 20.0), yard(20.0, 10.0));
    assert_eq!(one.perceived(0).unwrap(), swapped.perceived(0).unwrap());
    let mut relations = |ticks: usize| {
        (0..ticks).for_each(|_| one.step().unwrap());
        one.perceived(0).unwrap().relations.clone()
    };
    assert_eq!(relations(0), [Relation::Friend, Relation::Unknown, Relation::Unknown]);
    assert_eq!(relations(1), [Relation::Friend, Relation::Enemy, Relation::Unknown]);
    assert_eq!(relations(1), [Relation::Friend, Relation::Enemy, Relation::Neutral]);
}

#[test]
fn a_shot_follows_only_someone_who_is_in_view() {
    let victims = |number: usize| {
        let mut simulation = yard(10.0, 20.0);
        for _ in 0..100 {
            let attack = Some(Attack::Fire { at: Vec2::new(5.0, 29.0), agent: Some(number), mode: FireMode::Aimed });
            simulation.order(0, Orders { attack, ..Orders::default() }).unwrap();
            simulation.step().unwrap();
        }
        simulation.hits().first().map(|hit| hit.victim)
    };
    assert_eq!([victims(5), victims(2), victims(3), victims(99)], [Some(2), None, None, None]);
}

#[test]
fn messages_pass_between_a_controller_and_a_mind_and_take_their_time() {
    let mut simulation = yard(10.0, 20.0);
    let message = Message { channel: Channel::Radio, to: None, facts: Facts::default().with("message", "go") };
    simulation.order(0, Orders { message: Some(message), ..Orders::default() }).unwrap();
    simulation.run_for(1.0).unwrap();
    assert_eq!(goal(&simulation, 1, "note"), "nil");
    let mut heard = Vec::new();
    for _ in 0..30 {
        heard.extend(simulation.perceived(0).unwrap().percepts.messages.iter().map(|it| it.facts.to_string()));
        simulation.step().unwrap();
    }
    assert_eq!([goal(&simulation, 1, "note"), goal(&simulation, 1, "other")], ["go", "me-1"]);
    assert_eq!(heard, ["message roger from mate-1 how radio"]);
}

#[test]
fn an_order_that_no_body_can_act_on_is_refused() {
    let movement = Some(Movement::GoTo { goal: Vec2::NAN, pace: Pace::Walk });
    let fault = yard(10.0, 20.0).order(0, Orders { movement, ..Orders::default() }).unwrap_err();
    assert!(fault.message.contains("`movement`"));
    assert!(yard(10.0, 20.0).order(1, Orders::default()).is_err());
}

#[test]
fn looking_changes_nothing_and_no_hidden_door_is_told_of() {
    for name in ["hallway", "search", "adaptive"] {
        let scenario = Scenario::open(name).unwrap();
        let mut blind = scenario.start(scenario.condition(None).unwrap(), 1, 0).unwrap();
        blind.control(0);
        let mut looking = blind.clone();
        for _ in 0..60 {
            assert_eq!(looking.perceived(0).unwrap().percepts.screening_doors, []);
            looking.step().unwrap();
            blind.step().unwrap();
        }
        assert_eq!(looking.perceived(0).unwrap(), blind.perceived(0).unwrap());
        assert_eq!((looking.outcome(), looking.agents()[0].firings()), (blind.outcome(), 0));
    }
}
