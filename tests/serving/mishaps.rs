//! Clients that are no clients, die, stall or send too much. The server outlives them all.

use std::io::{Read, Write};

use mindfield::serve::protocol::MAX_MESSAGE_BYTES;
use mindfield::serve::{MAX_CLIENTS, MAX_NESTING};
use serde_json::json;

use super::client::{Client, Served};
use super::{MODEL, successor};

const ENDLESS: &str = "(define-model m (sgp :v nil) (chunk-type job n) (p spin =goal> ==> =goal>) (goal-focus (n 0)))
                       (add-act-r-command \"spin\" (lambda () (loop)))";

fn assert_dropped(mut client: Client) {
    let end = client.stream.read(&mut [0]);
    assert!(end.map_or_else(|it| it.kind() == std::io::ErrorKind::ConnectionReset, |length| length == 0));
}

#[test]
fn what_is_not_the_protocol_ends_its_connection_and_does_nothing() {
    let served = Served::start("serve", MODEL);
    let hidden = "\x04{\"method\":\"add\",\"params\":[\"smuggled\"],\"id\":1}\x04";
    let (deep, long) = ("{\"params\":".to_owned() + &"[".repeat(10_000), "{".repeat(MAX_MESSAGE_BYTES + 1));
    for start in ["POST / HTTP/1.1\r\nHost: localhost\r\n\r\n", "\x16\x03\x01", "{\"a\":1}", "{]", "[1]", &deep, &long]
    {
        let mut stranger = served.connect();
        _ = stranger.stream.get_mut().write_all((start.to_owned() + hidden).as_bytes());
        assert_dropped(stranger);
    }
    assert_eq!(served.connect().ask("check", json!(["smuggled"])), Ok(json!([null])));
}

#[test]
fn a_client_that_dies_in_a_call_takes_its_commands_along_and_the_run_ends() {
    let served = Served::start("serve", MODEL);
    let [mut runner, mut task] = [(); 2].map(|()| served.connect());
    task.add("next");
    let run = runner.send("evaluate", json!(["run", false, 10]));
    task.read();
    drop(task);
    assert_eq!(runner.finish(run, &mut successor).unwrap()[0], 0.0);
    assert_eq!(runner.ask("check", json!(["next"])), Ok(json!([null])));
}

#[test]
fn endless_work_stops_when_its_client_has_gone() {
    let mut served = Served::start("serve", ENDLESS);
    for work in [json!(["run", false, 1e9]), json!(["spin"])] {
        let mut client = served.connect();
        client.add("mine");
        client.send("evaluate", work);
        drop(client);
        served.await_note("its work was stopped");
        assert_eq!(served.connect().value(json!(["reset"])), true);
    }
}

#[test]
fn a_run_can_be_asked_about_and_stopped_by_another_client() {
    let served = Served::start("serve", ENDLESS);
    let [mut runner, mut other] = [(); 2].map(|()| served.connect());
    let run = runner.send("evaluate", json!(["run", false, 1e9]));
    while other.value(json!(["act-r-running-p"])) != true {}
    other.value(json!(["schedule-break-relative", false, 0]));
    assert_eq!(runner.finish(run, &mut successor).unwrap()[2], true);
}

#[test]
fn a_client_that_stalls_is_dropped_once_it_keeps_another_waiting() {
    let mut served = Served::start("serve --patience 0.05", MODEL);
    let [mut stalled, mut other] = [(); 2].map(|()| served.connect());
    other.stream.get_mut().write_all(b"  ").unwrap();
    stalled.add("next");
    stalled.begin_run();
    assert_eq!(other.value(json!(["mp-time-ms"])), 0);
    assert!(other.ask("evaluate", json!(["reset"])).is_err());
    served.await_note("another client waits");
    assert_dropped(stalled);
    while other.ask("evaluate", json!(["reset"])).is_err() {}
}

#[test]
fn a_client_that_reads_nothing_is_dropped() {
    let model =
        "(defvar *text* (make-string 1000000 :initial-element #\\a)) (add-act-r-command \"text\" (lambda () *text*))";
    let mut served = Served::start("serve --patience 0.05", model);
    let mut deaf = served.connect();
    let request = "{\"method\":\"evaluate\",\"params\":[\"text\"],\"id\":1}\x04";
    deaf.stream.get_mut().write_all(request.repeat(20).as_bytes()).unwrap();
    served.await_note("does not read");
    assert_eq!(served.connect().value(json!(["act-r-version"])), "7.27.7");
}

#[test]
fn calls_that_nest_without_end_are_refused() {
    fn recurse(client: &mut Client, _: &serde_json::Value) -> serde_json::Value {
        let id = client.send("evaluate", json!(["again"]));
        json!([client.finish(id, &mut recurse).map_or(0, |depth| depth[0].as_u64().unwrap() + 1)])
    }
    let served = Served::start("serve", MODEL);
    let mut client = served.connect();
    client.add("again");
    assert_eq!(recurse(&mut client, &json!(null)), json!([MAX_NESTING]));
}

#[test]
fn silent_connections_give_way_to_a_client() {
    let served = Served::start("serve", MODEL);
    let mut silent: Vec<_> = (0..MAX_CLIENTS).map(|_| served.connect()).collect();
    assert_eq!(served.connect().value(json!(["mp-time-ms"])), 0);
    assert_dropped(silent.swap_remove(0));
}

#[test]
fn a_client_cannot_end_the_server_with_lisp() {
    let served = Served::start("serve", MODEL);
    let mut client = served.connect();
    for text in ["(quit)", "(defun f () (1+ (f))) (f)", "(throw 'out 1)", "(error \"no\")"] {
        std::fs::write(served.home.path().join("task.lisp"), text).unwrap();
        _ = client.ask("evaluate", json!(["load-act-r-code", false, "task.lisp"]));
        assert_eq!(client.value(json!(["mp-time-ms"])), 0, "after {text}");
    }
}
