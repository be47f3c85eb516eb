//! A scripted stand-in for a browser's tab, and a command that serves one.

use std::io::{BufRead, BufReader, Lines};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tungstenite::{Message, WebSocket};

pub struct Tab(WebSocket<TcpStream>);

impl Tab {
    pub fn open(address: &str) -> Self {
        let stream = TcpStream::connect(address.split('/').nth(2).unwrap()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        Self(tungstenite::client(address.replace("http", "ws"), stream).unwrap().0)
    }

    pub fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    /// The next message, unless the server has closed the line.
    pub fn next(&mut self) -> Option<Value> {
        let Message::Text(text) = self.0.read().ok()? else { return None };
        Some(serde_json::from_str(&text).unwrap())
    }

    #[track_caller]
    pub fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::from_fn(|| self.next()).find(is_wanted).expect("the line was closed first")
    }
}

/// The built command while it runs. It is ended if the test fails first.
pub struct Running(Child, Lines<BufReader<ChildStderr>>);

impl Running {
    pub fn start(folder: &Path, words: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mindfield"));
        command.current_dir(folder).args(words).env("MINDFIELD_PERSON", "1");
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        Self(child, lines)
    }

    /// The next address that it gives.
    pub fn address(&mut self) -> String {
        let mut lines = self.1.by_ref().map(Result::unwrap).inspect(|line| println!("{line}"));
        let line = lines.find(|line| line.contains("http://")).expect("the command gives an address");
        line.rsplit(' ').next().unwrap().to_owned()
    }

    /// What it has printed, given that it succeeds.
    pub fn printed(mut self) -> String {
        let printed = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        let said: Vec<_> = self.1.by_ref().collect();
        assert!(self.0.wait().unwrap().success(), "{said:?}");
        printed
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
    }
}
