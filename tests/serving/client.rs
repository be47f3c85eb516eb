//! A server in a process of its own, and a client for it that shares no code with it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value as Json, json};

/// A running server, whose home is a scratch folder. Dropping it ends it.
pub struct Served {
    pub process: Child,
    pub home: tempfile::TempDir,
    /// Its standard error.
    pub notes: BufReader<std::process::ChildStderr>,
}

impl Served {
    /// Starts `mindfield COMMAND model.lisp` on any port.
    pub fn start(command: &str, model: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("model.lisp"), model).unwrap();
        let mut program = Command::new(env!("CARGO_BIN_EXE_mindfield"));
        program.args(command.split(' ')).args(["model.lisp", "--port", "0"]).current_dir(&home);
        program.envs(["HOME", "USERPROFILE"].map(|name| (name, home.path()))).env("NO_COLOR", "1");
        let mut process = program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let notes = BufReader::new(process.stderr.take().unwrap());
        let mut served = Self { process, home, notes };
        served.await_note("Listening on 127.0.0.1:");
        served
    }

    /// Reads standard error up to a line with this text.
    pub fn await_note(&mut self, text: &str) {
        assert!((&mut self.notes).lines().any(|line| line.unwrap().contains(text)), "the server never said {text:?}");
    }

    /// Connects as ACT-R's clients do, by the two files.
    pub fn connect(&self) -> Client {
        let read = |name| std::fs::read_to_string(self.home.path().join(name)).unwrap();
        let stream = TcpStream::connect(read("act-r-address.txt") + ":" + &read("act-r-port-num.txt")).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Client { stream: BufReader::new(stream), sent: 0 }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// One connection.
pub struct Client {
    pub stream: BufReader<TcpStream>,
    sent: u64,
}

impl Client {
    pub fn write(&mut self, message: &Json) {
        self.stream.get_mut().write_all(format!("{message}\x04").as_bytes()).unwrap();
    }

    pub fn read(&mut self) -> Json {
        let mut bytes = Vec::new();
        self.stream.read_until(4, &mut bytes).unwrap();
        serde_json::from_slice(bytes.strip_suffix(&[4]).expect("the connection was closed")).unwrap()
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, params: Json) -> u64 {
        self.sent += 1;
        self.write(&json!({"method": method, "params": params, "id": self.sent}));
        self.sent
    }

    /// The values of a request, or why it failed. `answer` gets each call that comes first, and gives its values.
    pub fn finish(&mut self, id: u64, answer: &mut dyn FnMut(&mut Self, &Json) -> Json) -> Result<Json, String> {
        loop {
            let message = self.read();
            if message["method"] != "evaluate" {
                assert_eq!(message["id"], id);
                return message["error"]["message"].as_str().map_or(Ok(message["result"].clone()), |it| Err(it.into()));
            }
            let result = answer(self, &message["params"]);
            self.write(&json!({"result": result, "error": null, "id": message["id"]}));
        }
    }

    /// Sends a request that calls nothing of this client's, and waits for what comes of it.
    pub fn ask(&mut self, method: &str, params: Json) -> Result<Json, String> {
        let id = self.send(method, params);
        self.finish(id, &mut |_, call| panic!("{call} was not expected"))
    }
}
