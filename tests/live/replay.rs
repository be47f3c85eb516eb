//! What the replay of a model holds, from `run --replay` and from the debugger.

use mindfield::debugger::{Debugger, Link, Options, Reply};
use serde_json::{Value, json};

use super::client::Tab;
use super::task::LETTERS;
use crate::support::{Printed, mindfield};

fn data_of(page: &std::path::Path) -> Value {
    let page = std::fs::read_to_string(page).unwrap();
    serde_json::from_str(page.split("type=\"application/json\">").nth(1).unwrap().split('<').next().unwrap()).unwrap()
}

/// The replay's data, and what was printed.
fn replay(file: &str, options: &[&str]) -> (Value, String) {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let printed = mindfield().args(["run", file, "--replay"]).arg(&page).args(options).assert().printed();
    (data_of(&page), printed)
}

fn last(list: &Value) -> &Value {
    list.as_array().unwrap().last().unwrap()
}

#[test]
fn a_run_has_what_the_model_saw_chose_recalled_and_did() {
    let trials = ["--eval", "(trial \"K\")", "--eval", "(trial \"D\")"];
    let (data, printed) = replay(LETTERS, &trials);
    assert_eq!(mindfield().args(["run", LETTERS]).args(trials).assert().printed(), printed);
    assert_eq!(
        [&data["runs"][0]["number"], &data["runs"][1]["number"], &data["runs"][2]],
        [&json!(1), &json!(2), &Value::Null]
    );
    let run = &data["runs"][0];
    assert_eq!(run["screens"][0][1][0]["items"][0]["text"], "K");
    assert_eq!(run["conflicts"][0][1][0][0], "attend");
    assert_eq!(run["conflicts"][0][3], 0);
    assert_eq!(run["retrievals"][0]["candidates"].as_array().unwrap().len(), 2);
    assert_eq!(
        run["responses"][0][0].as_f64().map(|time| format!("K k {}", (time * 1e3).round())).unwrap(),
        printed.lines().next().unwrap()
    );
    assert_eq!(last(&run["bodies"])[1]["focus"], run["visicons"][0][1][0]["at"]);
    assert_eq!(last(&run["bodies"])[1]["cursor"], json!([535.0, 553.0]));
    assert_eq!(run["end"], 10.0);

    let (part, _) = replay(LETTERS, &[&trials[..], &["--replay-runs", "2", "--replay-time", "0.1:0.2"]].concat());
    assert_eq!((&part["runs"][0]["number"], &part["runs"][1]), (&json!(2), &Value::Null));
    assert_eq!(part["runs"][0]["mind"]["firings"], json!([[0.185, "recall"]]));
}

#[test]
fn bold_is_what_the_command_predicts() {
    let buffers = ["goal", "retrieval", "manual", "visual", "production"];
    let record = format!("(record-history {})", buffers.map(|name| format!("{name:?}")).join(" "));
    let task = format!(
        "(progn (reset) {record} (setf *human* nil *window* (open-exp-window \"w\")) (install-device *window*)
           (add-text-to-exp-window *window* \"K\") (run-full-time 20) (princ (process-history-data \"bold-prediction\")))"
    );
    let (data, printed) = replay(LETTERS, &["--eval", &task]);
    let drawn = data["runs"][0]["bold"]["buffers"].as_array().unwrap();
    let predicted: Vec<Vec<Value>> = serde_json::from_str(&printed).unwrap();
    assert_eq!(predicted.len(), buffers.len());
    for column in predicted {
        let name = column[0].as_str().unwrap().to_lowercase();
        let own = drawn.iter().find(|it| it[0] == name).unwrap()[1].as_array().unwrap();
        assert_eq!(own.len(), 10);
        for (a, b) in own.iter().zip(&column[1..]) {
            assert!((a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-5, "{name}: {a} and {b}");
        }
    }
}

#[test]
fn the_view_follows_the_debugger_both_ways() {
    let mut debugger = Debugger::open(Some(LETTERS), Options::default(), Link::new(|_| ())).unwrap();
    debugger.start().unwrap();
    for command in ["break recall", "(trial \"K\")", "unbreak"] {
        debugger.execute(command).unwrap();
    }
    let before = debugger.position();
    let Reply::Viewing(address) = debugger.execute("view").unwrap() else { panic!() };
    assert_eq!(debugger.position(), before);
    let mut tab = Tab::open(&address);
    let mut fired = || last(&last(&tab.next().unwrap()["replay"]["runs"])["mind"]["firings"])[1].clone();
    let first = fired();
    for (command, production) in [("step 3", None), ("back 3", Some(&first)), ("run", Some(&json!("click")))] {
        debugger.execute(command).unwrap();
        let shown = fired();
        assert_eq!(shown, debugger.position().last.unwrap().production);
        assert!(production.is_none_or(|production| *production == shown));
    }
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    debugger.execute(&format!("replay \"{}\"", page.display())).unwrap();
    assert_eq!(
        last(&data_of(&page)["runs"])["mind"],
        replay(LETTERS, &["--eval", "(trial \"K\")"]).0["runs"][0]["mind"]
    );
    debugger.execute("view off").unwrap();
    assert_eq!(tab.next(), None);
}
