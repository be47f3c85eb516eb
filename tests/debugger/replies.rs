//! Replies and messages as data.

use std::sync::mpsc::channel;

use mindfield::debugger::{Debugger, Link, Options};
use serde_json::{Value, json};

use super::{Desk, FORAGER};

fn data(debugger: &mut Debugger, command: &str) -> Value {
    json!(debugger.execute(command).unwrap())["data"].take()
}

#[test]
fn a_model_s_replies_hold_the_facts_that_their_text_shows() {
    let (sender, messages) = channel();
    let link = Link::new(move |message| sender.send(json!(message)).unwrap());
    let debugger = &mut Debugger::open(Some(FORAGER), Options::default(), link).unwrap();
    debugger.start().unwrap();

    let first = &data(debugger, "conflict")["productions"]["items"][0];
    assert_eq!([&first["name"], &first["utility"], &first["wins"]], [&json!("go-north"), &json!(0.5), &json!(true)]);
    assert_eq!(data(debugger, "break eat"), json!({ "number": 1, "command": "break eat", "stops": true }));
    data(debugger, "watch goal step");
    assert_eq!(
        data(debugger, "run"),
        json!({
            "reason": { "kind": "breakpoint", "number": 1, "cause": { "kind": "firing", "production": "eat", "time": 0.108 } },
            "now_following": null,
            "position": { "time": 0.058, "firings": 1, "last": { "production": "go-north", "agent": null }, "form": null },
        })
    );
    let watched = messages.try_iter().filter(|it| it["message"] == "watch").last().unwrap();
    assert_eq!(
        watched["data"]["seen"],
        json!({ "kind": "slot", "slot": "step", "value": "recall", "before": "choose" })
    );

    let failed = &data(debugger, "whynot go-south")[0]["failed"];
    assert_eq!(["buffer", "slot", "wanted", "found"].map(|key| &failed[key]), ["goal", "step", "choose", "recall"]);
    assert_eq!(data(debugger, "why")["activity"], json!({ "kind": "selected", "about": "eat" }));
    assert_eq!(
        data(debugger, "buffers goal")[0]["change"],
        json!({ "edit": "modified", "time": 0.05, "by": "go-north" })
    );
    let retrieval = data(debugger, "whynot-dm south-root");
    assert_eq!([&retrieval["retrieved"], &retrieval["candidates"]["items"][0]["chunk"]], ["north-root"; 2]);
    assert_eq!(retrieval["request"], json!([{ "name": "patch", "value": "north" }]));
    assert_eq!(data(debugger, "(floor 7 2)")["values"], json!(["3", "1"]));
    assert_eq!(messages.try_iter().count(), 0);
}

#[test]
fn a_scenario_s_replies_hold_its_agents_and_their_places() {
    let mut desk = Desk::open(&FORAGER.replace("forager.lisp", "errand.toml"), 1);
    assert_eq!(data(&mut desk.debugger, "order walkers-1 place 10 1.5"), 1);
    let agent = &data(&mut desk.debugger, "agents")["agents"]["items"][0];
    assert_eq!([&agent["name"], &agent["position"]], [&json!("walkers-1"), &json!([10.0, 1.5])]);
    let marker = &data(&mut desk.debugger, "map")["markers"][0];
    assert_eq!([&marker["row"], &marker["column"]], [3, 20]);
}

#[test]
fn an_agent_s_buffers_say_where_it_goes_and_what_it_fires_at() {
    let mut desk = Desk::open(&FORAGER.replace("forager.lisp", "errand.toml"), 1);
    desk.tell(&["agent walkers-1", "order walkers-1 weapon isa fire x 9 y 2"]);
    desk.tell(&["run 0.2", "(p again ?weapon> state free ==> +weapon> isa fire x 9 y 2)"]);
    let said = desk.tell(&["buffers body weapon", "whynot again"]);
    for part in
        ["; moving to (11.5, 3.5) in room-2", "; busy with a shot at (9.0, 2.0)", "`weapon` is busy with a shot"]
    {
        assert!(said.contains(part), "{said}");
    }
    assert!(!said.contains("Nothing has been put"), "{said}");
}
