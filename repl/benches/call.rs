//! What a call over the socket costs, in each direction, beside a bare exchange of as many bytes on loopback.
//!
//! Run it with `cargo bench --bench call`.

#[path = "../../tests/serving/client.rs"]
mod client;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Instant;

use serde_json::json;

const CALLS: u32 = 20_000;
const MODEL: &str =
    r#"(define-model m) (add-act-r-command "repeat" (lambda (n) (dotimes (i n) (call-act-r-command "mine" i))))"#;

/// Prints the least time for a call in five rounds of `work`.
fn report(what: &str, mut work: impl FnMut()) {
    let round = |_| {
        let start = Instant::now();
        work();
        start.elapsed() / CALLS
    };
    println!("{what:<28}{:>10.1?}", (0..5).map(round).min().unwrap_or_default());
}

fn main() -> std::io::Result<()> {
    let served = client::Served::start("serve", MODEL);
    let mut client = served.connect();
    client.ask("add", json!(["mine", "mine"])).expect("the name is free");
    report("a client calls a command", || {
        (0..CALLS).for_each(|_| assert_eq!(client.ask("evaluate", json!(["mp-time-ms"])), Ok(json!([0]))));
    });
    report("Lisp calls a client", || {
        let id = client.send("evaluate", json!(["repeat", false, CALLS]));
        client.finish(id, &mut |_, _| json!([true])).expect("the calls are answered");
    });

    let (listener, mut bytes) = (TcpListener::bind("127.0.0.1:0")?, [0; 50]);
    let (mut near, (far, _)) = (TcpStream::connect(listener.local_addr()?)?, listener.accept()?);
    near.set_nodelay(true).and(far.set_nodelay(true))?;
    std::thread::spawn(move || while (&far).read_exact(&mut bytes).and_then(|()| (&far).write_all(&bytes)).is_ok() {});
    report("a bare exchange", || {
        (0..CALLS)
            .for_each(|_| near.write_all(&bytes).and_then(|()| near.read_exact(&mut bytes)).expect("it is echoed"));
    });
    Ok(())
}
