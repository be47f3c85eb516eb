//! A mind that is driven across the boundary alone, with its percepts and orders as JSON.

use std::sync::Arc;

use mindfield_runtime::Session;
use mindfield_world::{Map, UnitKind};
use serde_json::{Value, json};

use crate::{BodySetup, Ground, Needs, Orders, Profile, Roster};

/// `red-1` on open ground, with `blue-1` for an enemy.
fn mind(rules: &str) -> Session {
    let mut mind = crate::session();
    mind.eval(&format!("(define-model agent (sgp :v nil) {rules})")).expect("the rules are sound");
    let ground = Arc::new(Ground::new(Arc::new(Map::open(50.0, 50.0).expect("this size is allowed"))));
    let kind = &Arc::new(UnitKind::soldier());
    let agents =
        [("red-1", "red", 0), ("blue-1", "blue", 1)].map(|(name, group, side)| Profile { name, group, side, kind });
    let roster = Arc::new(Roster::new(agents, [("red", &[1][..]), ("blue", &[0])], []));
    crate::learn_names(&mut mind, &ground, &roster);
    let needs = Needs::of(&mind, false);
    crate::embody(&mut mind, &needs, BodySetup::new(0, ground, roster));
    mind
}

/// The first orders that a mind gives while it keeps getting these percepts, without the parts that are empty.
fn next_orders(mind: &mut Session, percepts: &Value) -> Value {
    let percepts = serde_json::from_value(percepts.clone()).expect("these are percepts");
    let mut tick = || {
        crate::perceive(mind, &percepts);
        mind.run_observed(mind.now() + 100, |_, _| true).expect("the rules are sound");
        Some(crate::take_orders(mind)).filter(|orders| !orders.is_empty())
    };
    let orders = (0..30).find_map(|_| tick()).unwrap_or_default();
    let mut json = serde_json::to_value(&orders).expect("they are plain data");
    assert_eq!(serde_json::from_value::<Orders>(json.clone()).ok(), Some(orders));
    json.as_object_mut().expect("they are a table").retain(|_, part| !part.is_null() && *part != json!([]));
    json
}

#[test]
fn a_sighting_leads_to_a_shot_and_a_clone_does_the_same() {
    let mut mind = mind(
        "(p identify =visual-location> name =figure ?visual> state free ==> +visual> isa move-attention object =figure)
         (p fire =visual> relation enemy name =it ?weapon> state free loaded t ==> +weapon> isa fire at =it mode hasty)",
    );
    let sighting = |agent| json!({ "agent": agent, "position": [20, 5], "velocity": [0, 0], "heading": 0, "stance": "prone", "up": true, "in_view": true });
    let own = json!({ "position": [5, 5], "ammunition": 3 });
    assert_eq!(next_orders(&mut mind, &json!({ "own": own, "sightings": [sighting(0), sighting(9)] })), json!({}));
    for mut mind in [mind.clone(), mind] {
        let orders = next_orders(&mut mind, &json!({ "own": own, "sightings": [sighting(1)] }));
        assert_eq!(orders, json!({ "attack": { "fire": { "at": [20.0, 5.0], "agent": 1, "mode": "hasty" } } }));
    }
}

#[test]
fn a_message_is_obeyed_and_a_refusal_reaches_the_rules() {
    let mut mind = mind(
        "(p go =inbox> x =x ==> +body> isa move x =x y 9 pace run)
         (p report ?body> state error ?signal> state free ==> +signal> isa radio to red message unknown)",
    );
    let message = json!({ "channel": "order", "to": null, "facts": [["x", { "integer": 7 }]] });
    let orders = next_orders(&mut mind, &json!({ "messages": [message] }));
    assert_eq!(orders, json!({ "movement": { "go-to": { "goal": [7.0, 9.0], "pace": "run" } } }));
    let mut mind = mind.clone();
    assert_eq!(
        next_orders(&mut mind, &json!({ "refusals": { "movement": "no-route" } })),
        json!({ "movement": "stop" })
    );
    assert!(mind.console.take_warnings().iter().any(|warning| warning.message == "`red-1` has no route to 7.0, 9.0"));
}

#[test]
fn no_source_file_names_the_world_or_a_body_in_it() {
    let mut paths = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src")];
    while let Some(path) = paths.pop() {
        paths.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        assert!(path.ends_with("tests.rs") || !words.any(|word| ["World", "BodyId"].contains(&word)), "{path:?}");
    }
}
