//! How soon the language server's findings follow an edit.

use std::time::Instant;

use lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value, json};

const EDITS: usize = 21;

fn many_rules(count: usize) -> String {
    let rule = |n: usize| {
        let next = (n + 1) % count;
        format!(
            "  (p rule-{n}\n     =goal> step s{n} item =i\n     ?retrieval> state free\n     ==>\n     =goal> step s{next}\n     +retrieval> key =i)\n"
        )
    };
    let start =
        "(define-model many\n  (chunk-type task step item)\n  (chunk-type fact key)\n  (goal-focus (step s0 item 1))\n";
    format!("{start}{})", (0..count).map(rule).collect::<String>())
}

fn main() {
    let (server, editor) = Connection::memory();
    std::thread::spawn(move || mindfield::lsp::serve(&server));
    let send = |message: Message| editor.sender.send(message).unwrap();
    let notify = |method: &str, parameters: Value| send(Notification::new(method.to_owned(), parameters).into());
    send(Request::new(1.into(), "initialize".to_owned(), json!({})).into());
    editor.receiver.recv().unwrap();
    notify("initialized", json!({}));
    let attacker = include_str!("../../models/rules/attacker.lisp").to_owned();
    for (name, text) in [("attacker.lisp", attacker), ("1,000 rules", many_rules(1000))] {
        let uri = format!("untitled:{name}");
        notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "text": text } }));
        editor.receiver.recv().unwrap();
        for (edit, ending) in [("sound", ""), ("unfinished", "\n(p new =goal>")] {
            let time = |number| {
                let (changes, start) = (json!([{ "text": format!("{text}\n; {number}{ending}") }]), Instant::now());
                notify("textDocument/didChange", json!({ "textDocument": { "uri": uri }, "contentChanges": changes }));
                editor.receiver.recv().unwrap();
                start.elapsed()
            };
            let mut times: Vec<_> = (0..EDITS).map(time).collect();
            times.sort();
            println!("{name}, {edit}: median {:.1?}, longest {:.1?}", times[EDITS / 2], times[EDITS - 1]);
        }
        notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
        editor.receiver.recv().unwrap();
    }
}
