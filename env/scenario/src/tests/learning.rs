//! Episodes for learners, and trained policies in scenarios.

use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Source};
use serde_json::{Value, json};

use crate::file::Files;
use crate::learning::{Episode, Status, Task, start_all, step_all};
use crate::scenario::Scenario;

/// `me` looks east along a hall. The room to the north, and the door in it, are out of its sight.
const HALL: &str = r#"version = 2
map.text = """mindfield-map 1
size 20 12
wall 0 4 20 4
wall 10 4 10 7
wall 10 8.2 10 12
door 10 7 10 8.2"""
sides.me.enemies = "foe"
agents.me = { at = [2, 2] }
agents.foe = { at = [9, 2] }
agents.lurker = { at = [4, 9], side = "foe", rules = ["bundled:rules/reactive.lisp", "bundled:rules/lookout.lisp"] }
metrics.shots = { shots = "me" }
end = { time = 8, when = { losses = "foe-1" } }
"#;
const FIRE: [i64; 9] = [0, 0, 2, 1, 0, 0, 0, 0, 0];

fn task(text: &str, changes: Value) -> Result<Arc<Task>, Diagnostic> {
    let mut spec = json!({ "scenario": "hall.toml", "set": [], "control": ["me"], "ticks": 1, "words": [],
                           "files": [["hall.toml", text]] });
    spec.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Task::new(serde_json::from_value(spec).unwrap()).map(Arc::new)
}

/// All observations of an episode with one action, its total reward, and how it ends.
fn play(task: Arc<Task>, action: [i64; 9]) -> (Vec<f32>, f64, Status, Episode) {
    let mut episode = Episode::new(task, 1, 0, false).unwrap();
    let (mut observations, mut total) = (episode.observations().to_vec(), 0.0);
    loop {
        episode.step(&action).unwrap();
        observations.extend(episode.observations());
        let (reward, status) = episode.results().next().unwrap();
        total += reward;
        if status != Status::Acting {
            return (observations, total, status, episode);
        }
    }
}

#[test]
fn an_observation_changes_with_what_is_perceived_and_with_nothing_else() {
    let observed = |from: &str, to: &str| {
        assert!(HALL.contains(from));
        play(task(&HALL.replace(from, to), json!({})).unwrap(), [0; 9]).0
    };
    let usual = observed("", "");
    assert_eq!(observed("at = [4, 9]", "at = [15, 10]"), usual);
    assert_eq!(observed("at = [4, 9]", "count = 3, at = [4, 9]"), usual);
    assert_eq!(observed("door 10 7 10 8.2", "door 10 7 10 8.2 open"), usual);
    assert_ne!(observed("at = [9, 2]", "at = [9, 3]"), usual);
    // A stranger's side is known only after a look.
    let (neutral, first) = (observed(r#"enemies = "foe""#, "enemies = []"), usual.len() / 81);
    assert_eq!(neutral[..first], usual[..first]);
    assert_ne!(neutral[first..2 * first], usual[first..2 * first]);
}

#[test]
fn rewards_add_up_to_their_metrics_and_an_end_is_told_from_a_lack_of_time() {
    let (_, total, status, _) = play(task(HALL, json!({})).unwrap(), FIRE);
    assert_eq!((total, status), (1.0, Status::Terminated));
    let (_, total, _, episode) = play(task(HALL, json!({ "reward": [["shots", -2]], "ticks": 3 })).unwrap(), FIRE);
    assert_eq!((Some(total / -2.0), total < 0.0), (episode.simulation().metrics()["shots"], true));
    let (_, total, status, _) = play(task(HALL, json!({})).unwrap(), [0; 9]);
    assert_eq!((total, status), (0.0, Status::Truncated));
    assert!(task(HALL, json!({ "reward": [["shot", 1]] })).err().unwrap().one_line().contains("`shot`"));
}

#[test]
fn copies_step_as_they_would_alone_and_go_on_to_their_next_trial() {
    let task = task(HALL, json!({ "ticks": 5 })).unwrap();
    let mut copies = start_all(&task, &Vec::from_iter((0..9).map(|seed| (seed, 0, Vec::new())))).unwrap();
    (0..20).for_each(|_| step_all(&mut copies, &FIRE.repeat(9)).unwrap());
    for copy in copies {
        let (seed, trial) = copy.origin();
        let mut alone = Episode::new(Arc::clone(&task), seed, trial, false).unwrap();
        alone.repeat(copy.history()).unwrap();
        assert_eq!((alone.observations(), trial > 0), (copy.observations(), true));
    }
}

/// It fires at an enemy who is up, and otherwise turns.
fn sentry() -> Value {
    json!({ "version": 1, "ticks": 3, "inputs": ["figure1.enemy", "figure1.up"], "activation": "relu",
            "layers": [{ "weights": [[1, 1]], "biases": [-1] }, { "weights": [[0], [1]], "biases": [0.5, 0] }],
            "heads": [[{ "face": "turn 15" }, { "face": "target", "attack": "aimed" }]] })
}

fn with_policy(policy: &Value) -> Result<crate::Simulation, Diagnostic> {
    let files = Files::holding([Source::new("policy.json", &policy.to_string())]);
    let scenario = Scenario::read(Source::new("hall.toml", &format!("{HALL}policy.me.file = 'policy.json'")), files)?;
    scenario.start(scenario.condition(None)?, 1, 0)
}

#[test]
fn a_policy_in_a_scenario_acts_as_it_does_in_an_episode_until_someone_takes_over() {
    let mut episode = Episode::new(task(HALL, json!({ "ticks": 3 })).unwrap(), 1, 0, false).unwrap();
    let enemy = episode.task().observed().iter().position(|name| name == "figure1.enemy").unwrap();
    while !episode.is_done() {
        let action = if episode.observations()[enemy] > 0.0 { FIRE } else { [0, 0, 3, 0, 0, 0, 0, 0, 0] };
        episode.step(&action).unwrap();
    }
    let mut driven = with_policy(&sentry()).unwrap();
    let mut taken = driven.clone();
    taken.control(0);
    [&mut driven, &mut taken].into_iter().for_each(|simulation| simulation.run().unwrap());
    assert!(driven.world().bodies() == episode.simulation().world().bodies() && !driven.is_up(1));
    assert_eq!(taken.metrics()["shots"], Some(0.0));
}

#[test]
fn a_faulty_policy_file_is_explained() {
    let cases = [
        ("/version", json!(2), "no version 2"),
        ("/ticks", json!(0), "ticks"),
        ("/inputs/0", json!("figure1.foe"), "no input `figure1.foe`"),
        ("/heads/0/0/face", json!("turn 10"), "no choice `turn 10`"),
        ("/layers/0/weights/0", json!([1]), "`layers[0]` does not fit"),
        ("/heads/0", json!([{}]), "2 outputs"),
    ];
    for (place, value, wanted) in cases {
        let mut policy = sentry();
        *policy.pointer_mut(place).unwrap() = value;
        let message = with_policy(&policy).err().unwrap().message.clone();
        assert!(message.starts_with("policy.json: ") && message.contains(wanted), "{message}");
    }
}
