//! All that has passed between a session and its clients, so that a debugger can go over it again without them.
//!
//! A session holds its own place on the tape, so an earlier copy of it replays from there, and talks to the clients
//! again when it reaches the end. One that does something else than the tape says cuts the tape there.

use std::sync::Mutex;

use mindfield_runtime::{Session, Symbol, Value};
use serde_json::Value as Json;

use super::connections::{Input, locked};

const PLACE: &str = "%REMOTE-PLACE%";

enum Entry {
    Call { client: u32, params: Vec<Json>, call: u64 },
    Input(Input),
}

#[derive(Default)]
pub struct Tape(Mutex<Vec<Entry>>);

fn place(session: &Session) -> usize {
    session.lisp.variable(Symbol::of(PLACE)).and_then(Value::int).unwrap_or(0) as usize
}

fn advance(session: &mut Session) {
    let next = place(session) + 1;
    session.lisp.define_variable(session.symbols.intern(PLACE), next.into());
}

impl Tape {
    /// Makes the session's place the end, and tells whoever waits for an answer from beyond it.
    fn cut(&self, session: &Session) {
        let mut entries = locked(&self.0);
        let end = place(session).min(entries.len());
        for entry in entries.drain(end..) {
            if let Entry::Input(Input::Request(request)) = entry {
                request.answer(Err("the run was changed in the debugger, and this request was given up".to_owned()));
            }
        }
    }

    /// The number of a call to a client: the one that it had, or else the one that `send` gives it.
    pub fn call(
        &self,
        session: &mut Session,
        client: u32,
        params: Vec<Json>,
        send: impl FnOnce(Vec<Json>) -> u64,
    ) -> u64 {
        let earlier = match locked(&self.0).get(place(session)) {
            Some(Entry::Call { client: to, params: sent, call }) if (*to, sent) == (client, &params) => Some(*call),
            _ => None,
        };
        let call = earlier.unwrap_or_else(|| {
            self.cut(session);
            let call = send(params.clone());
            locked(&self.0).push(Entry::Call { client, params, call });
            call
        });
        advance(session);
        call
    }

    /// Makes an input the next that the session takes.
    pub fn put(&self, session: &Session, input: Input) {
        self.cut(session);
        locked(&self.0).push(Entry::Input(input));
    }

    /// The input at the session's place, if that is one.
    pub fn take(&self, session: &mut Session) -> Option<Input> {
        let input = match locked(&self.0).get(place(session))? {
            Entry::Input(input) => input.clone(),
            Entry::Call { .. } => return None,
        };
        advance(session);
        Some(input)
    }
}
