//! ACT-R's remote protocol, as `serve` and `repl --serve` speak it.

mod client;
mod mishaps;

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value as Json, json};

use self::client::{Client, Served};

/// It asks a client for the next number, until that is 3, and then presses a key.
const MODEL: &str = r#"
(clear-all)
(define-model counter
  (sgp :v nil)
  (chunk-type job n word)
  (add-dm (fact word "two words" n 2.5))
  (p count =goal> n =n < n 3 !bind! =next ("next" =n) ==> =goal> n =next)
  (p press =goal> n 3 ==> -goal> +manual> cmd press-key key "k")
  (install-device '("motor" "keyboard"))
  (goal-focus (n 0)))"#;

impl Client {
    /// The first value of a command.
    fn value(&mut self, params: Json) -> Json {
        self.ask("evaluate", params).unwrap()[0].clone()
    }

    fn add(&mut self, name: &str) {
        assert_eq!(self.ask("add", json!([name, name])), Ok(json!([name])));
    }

    /// Starts a run, and gives the id of that request and the first call that it makes.
    fn begin_run(&mut self) -> (u64, Json) {
        (self.send("evaluate", json!(["run", false, 10])), self.read())
    }

    fn reply(&mut self, call: &Json, values: Json) {
        self.write(&json!({"result": values, "error": null, "id": call["id"]}));
    }
}

fn successor(_: &mut Client, call: &Json) -> Json {
    json!([call[2].as_i64().unwrap() + 1])
}

#[test]
fn commands_take_and_give_names_strings_numbers_and_options() {
    let served = Served::start("serve", MODEL);
    let mut client = served.connect();
    for (call, expected) in [
        (json!(["act-r-version"]), json!("7.27.7")),
        (json!(["chunk-slot-value", "counter", "fact", "word"]), json!("'two words'")),
        (json!(["chunk-slot-value", false, "fact", "n"]), json!(2.5)),
        (json!(["define-chunks", null, ["made", "word", "'é😀'", "n", "fact"]]), json!(["MADE"])),
        (json!(["chunk-slot-value", null, "made", "word"]), json!("'é😀'")),
        (json!(["chunk-slot-value", null, "made", "n"]), json!("FACT")),
        (json!(["buffer-read", null, "retrieval"]), json!(null)),
    ] {
        assert_eq!(client.value(call.clone()), expected, "{call}");
    }
    let window = client.value(json!(["open-exp-window", null, "7", {"visible": false}]));
    client.value(json!(["install-device", null, window]));
    client.value(json!(["add-text-to-exp-window", null, window, "word", [["color", "red"], ["x", 40]]]));
    client.value(json!(["run-n-events", null, 4]));
    assert!(client.value(json!(["printed-visicon"])).as_str().unwrap().contains("RED"));
}

#[test]
fn a_faulty_request_is_told_why_and_the_next_is_answered() {
    let served = Served::start("serve", MODEL);
    let mut client = served.connect();
    for (method, params, why) in [
        ("evaluate", json!(["mp-tme"]), "mp-time"),
        ("evaluate", json!(["mp-time", "nobody"]), "nobody"),
        ("evaluate", json!([]), "not a name"),
        ("evaluate", json!(["run", null, 1e300]), "finite"),
        ("evaluate", json!(["load-act-r-model", null, "absent.lisp"]), "absent.lisp"),
        ("add", json!(["run", "mine"]), "already"),
        ("monitor", json!(["run", "nothing"]), "nothing"),
        ("subscribe", json!([]), "list-connections"),
    ] {
        let fault = client.ask(method, params).unwrap_err();
        assert!(fault.contains(why), "{fault}");
    }
    assert_eq!(client.value(json!(["mp-time"])), 0.0);
}

#[test]
fn one_client_runs_another_answers_with_calls_of_its_own_and_a_third_watches() {
    let served = Served::start("serve", MODEL);
    let [mut runner, mut task, mut watcher] = [(); 3].map(|()| served.connect());
    task.add("next");
    watcher.add("seen");
    watcher.ask("monitor", json!(["output-key", "seen"])).unwrap();
    let run = runner.send("evaluate", json!(["run", false, 10]));
    for n in 0..3 {
        let call = task.read();
        assert_eq!(call["params"], json!(["next", "COUNTER", n]));
        assert_eq!(task.value(json!(["mp-time-ms", "COUNTER"])), 50 * n);
        assert!(task.ask("evaluate", json!(["reset"])).is_err());
        task.reply(&call, json!([n + 1]));
    }
    let call = watcher.read();
    assert_eq!(call["params"], json!(["seen", "COUNTER", "COUNTER", "k"]));
    watcher.reply(&call, json!([true]));
    assert_eq!(runner.finish(run, &mut successor).unwrap()[0], 0.5);
}

#[test]
fn monitors_come_before_and_after_and_do_not_set_off_their_own() {
    let served = Served::start("serve", MODEL);
    let mut client = served.connect();
    ["next", "before", "after", "simple", "never"].into_iter().for_each(|name| client.add(name));
    for monitor in
        [["next", "before", "before"], ["next", "after", "after"], ["next", "simple", ""], ["simple", "never", ""]]
    {
        client.ask("monitor", json!(monitor)).unwrap();
    }
    let (id, mut calls) = (client.send("evaluate", json!(["next", false, 4])), Vec::new());
    let values = client.finish(id, &mut |_, call| {
        calls.push(call.clone());
        json!([5, "six"])
    });
    assert_eq!(values, Ok(json!([5, "six"])));
    let expected = json!([
        ["before", "COUNTER", "next", [4], null, null],
        ["next", "COUNTER", 4],
        ["after", "COUNTER", "next", [4], true, [5, "six"]],
        ["simple", "COUNTER", 4]
    ]);
    assert_eq!(Json::from(calls), expected);
    assert_eq!(client.ask("remove-monitor", json!(["next", "simple"])), Ok(json!(["simple"])));
    assert!(client.ask("remove-monitor", json!(["next", "simple"])).is_err());
}

#[test]
fn clients_and_commands_are_listed_and_a_built_in_command_can_be_replaced() {
    let served = Served::start("serve", MODEL);
    let [mut owner, mut other] = [(); 2].map(|()| served.connect());
    owner.ask("set-name", json!(["task"])).unwrap();
    owner.ask("remove", json!(["goal-focus"])).unwrap();
    owner.ask("add", json!(["goal-focus", "focus", "Mine.", null, "goal-focus"])).unwrap();
    assert_eq!(owner.ask("check", json!(["goal-focus"])), Ok(json!([true, true, "Mine."])));
    assert_eq!(other.ask("check", json!(["goal-focus"])), Ok(json!([true, null, "Mine."])));
    assert_eq!(other.ask("check", json!(["nothing"])), Ok(json!([null])));
    let listed = |client: &mut Client, method| client.ask(method, json!([])).unwrap()[0].as_array().unwrap().clone();
    assert!(listed(&mut other, "list-commands").contains(&json!(["goal-focus", "Mine."])));
    assert!(listed(&mut other, "list-connections").contains(&json!(["task", "127.0.0.1", 0, 0, ["goal-focus"]])));
    owner.send("evaluate", json!(["reload"]));
    assert_eq!(owner.read()["params"], json!(["focus", "COUNTER", ["N", 0]]));
}

#[test]
fn a_remote_task_stops_at_a_breakpoint_and_going_back_does_not_call_it_again() {
    let mut served = Served::start("repl", MODEL);
    let mut keys = served.process.stdin.take().unwrap();
    let mut screen = BufReader::new(served.process.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut enter = |command: &str, expected: &str| {
        writeln!(keys, "{command}").unwrap();
        assert!(screen.any(|line| line.contains(expected)), "{command:?} gave no {expected:?}");
    };
    enter("break press", "is set");
    let mut client = served.connect();
    client.add("next");
    let run = client.send("evaluate", json!(["run", false, 10]));
    for n in 0..3 {
        let call = client.read();
        client.reply(&call, json!([n + 1]));
    }
    enter("", "press is selected");
    enter("back 2\n(format t \"n is ~a~%\" (buffer-slot-value 'goal 'n))", "n is 1");
    enter("continue", "press is selected");
    writeln!(keys, "continue").unwrap();
    assert_eq!(client.finish(run, &mut |_, call| panic!("{call} came again")).unwrap()[0], 0.5);
}
