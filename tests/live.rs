//! The live pages from their servers' side: who is answered, what a player is sent, and what becomes of a game or a task.

mod client;
mod game;
mod replay;
mod task;

use std::io::{Read, Write};
use std::net::TcpStream;

use mindfield::live::Server;

use self::client::Tab;

/// The whole answer to a request with these extra lines.
fn ask(server: &Server, path: impl Fn(&str) -> String, host: impl Fn(&str) -> String, lines: &str) -> String {
    let address = server.address();
    let (own, secret) = address.trim_start_matches("http://").split_once('/').unwrap();
    let mut stream = TcpStream::connect(own).unwrap();
    write!(stream, "GET /{} HTTP/1.1\r\nHost: {}\r\n{lines}\r\n", path(secret), host(own)).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn only_a_request_with_the_secret_from_this_page_is_answered() {
    const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                           Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
    let [server, other] = [(); 2].map(|()| Server::start("the page".into()).unwrap());
    server.keep("\"the data\"".into());
    assert!(server.address().starts_with("http://127.0.0.1:"));
    assert!(ask(&server, str::to_owned, str::to_owned, "").ends_with("\r\n\r\nthe page"));
    let others = other.address().rsplit('/').next().unwrap().to_owned();
    for lines in ["", UPGRADE] {
        let refused = [
            ask(&server, |_| String::new(), str::to_owned, lines),
            ask(&server, |_| others.clone(), str::to_owned, lines),
            ask(&server, |secret| secret[..31].to_owned(), str::to_owned, lines),
            ask(&server, |secret| format!("{secret}0"), str::to_owned, lines),
            ask(&server, str::to_owned, |own| own.replace("127.0.0.1", "site.example"), lines),
            ask(&server, str::to_owned, str::to_owned, &format!("{lines}Origin: http://site.example\r\n")),
            ask(&server, str::to_owned, str::to_owned, &format!("{lines}Origin: null\r\n")),
        ];
        for answer in refused {
            assert!(answer.starts_with("HTTP/1.1 403") && answer.ends_with("\r\n\r\n"), "{answer}");
        }
    }
    assert!(!server.is_open());
}

#[test]
fn a_later_tab_takes_the_place_of_an_earlier() {
    let server = Server::start(String::new()).unwrap();
    server.keep("1".into());
    let mut first = Tab::open(&server.address());
    assert_eq!(first.next().unwrap(), 1);
    let mut second = Tab::open(&server.address());
    assert_eq!(second.next().unwrap(), 1);
    server.send("2".into());
    drop(server);
    assert_eq!((first.next(), second.next().unwrap(), second.next()), (None, 2.into(), None));
}
