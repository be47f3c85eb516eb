//! Answering requests from a session, and calling clients from it.
//!
//! A call to a client waits for its reply, and answers whatever requests come meanwhile, from anyone. So requests nest
//! as Lisp's calls do, and a reply that comes out of turn is kept until its call is innermost again.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::command::REMOTE_FAILURE;
use mindfield_runtime::lisp::External;
use mindfield_runtime::{Error, Result, Session, Value};
use serde_json::Value as Json;

use super::connections::{Connections, Input, Listener, Request, locked};
use super::protocol::{Message, Outcome};
use super::tape::Tape;
use super::{methods, values};

/// How many requests may be under way at once.
pub const MAX_NESTING: usize = 100;
/// The form with which a debugged session answers the request that [`Server::offer`] has taken.
pub const ANSWER_FORM: &str = "(answer-client)";
/// How long a wait goes without a look at the interruptions.
const NAP: Duration = Duration::from_millis(50);

#[derive(Default)]
struct State {
    /// The requests that are being answered, the innermost last.
    requests: Vec<Arc<Request>>,
    /// The calls that are under way by number, each with its client and, once that has come, its reply.
    calls: BTreeMap<u64, (u32, Option<Outcome>)>,
    /// An input that has been received, and waits for the work in hand to end.
    held: Option<Input>,
    /// The last client that was refused because a run was in progress, and when.
    refused: Option<(u32, Instant)>,
}

/// ACT-R's dispatcher, over one session.
pub struct Server {
    pub(super) connections: Connections,
    patience: Duration,
    state: Mutex<State>,
    calls_made: AtomicU64,
    is_stopping: AtomicBool,
    tape: Option<Tape>,
}

/// A request's place among those under way, which it leaves however the work ends.
struct UnderWay<'a>(&'a Server, &'a Arc<Request>);

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        locked(&self.0.state).requests.retain(|request| !Arc::ptr_eq(request, self.1));
    }
}

impl Server {
    /// Starts to accept clients. One that keeps another waiting, and is silent for as long as `patience`, is dropped.
    /// `notify` gets a sentence for each such mishap. If `is_debugged`, all that passes is kept to be replayed.
    pub fn start(
        listener: Listener,
        patience: Duration,
        is_debugged: bool,
        notify: impl Fn(String) + Send + Sync + 'static,
    ) -> mindfield_study::Result<Arc<Self>> {
        let connections = Connections::accept(listener, patience, Arc::new(notify))
            .map_err(|cause| Diagnostic::error("remote::thread", format!("cannot accept clients: {cause}")))?;
        let (state, tape) = (Mutex::default(), is_debugged.then(Tape::default));
        Ok(Arc::new(Self { connections, patience, state, calls_made: 0.into(), is_stopping: false.into(), tape }))
    }

    /// Answers requests until [`Server::stop`]. The session's host should be this server's [`Server::host`].
    pub fn serve(self: &Arc<Self>, session: &mut Session) -> Result {
        while !self.is_stopping() {
            self.attend(session, NAP)?;
        }
        Ok(())
    }

    /// Stops the work in hand, and the serving. It may be called from any thread.
    pub fn stop(&self) {
        self.is_stopping.store(true, SeqCst);
    }

    /// Whether [`Server::stop`] has been called.
    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(SeqCst)
    }

    /// Gives a debugged session the function that [`ANSWER_FORM`] calls.
    pub fn prepare(self: &Arc<Self>, session: &mut Session) {
        let function = session.lisp.external(Arc::new(Answer(Arc::downgrade(self))));
        session.lisp.define_function(session.symbols.read(ANSWER_FORM.trim_matches(['(', ')'])), function);
    }

    /// Waits a moment for a client to want something, and says whether one does.
    pub fn is_wanted(&self) -> bool {
        let input = self.receive(NAP);
        let mut state = locked(&self.state);
        state.held = state.held.take().or(input);
        state.held.is_some()
    }

    /// Makes what a client wants the next thing on a debugged session's tape. False if there is nothing any more.
    pub fn offer(&self, session: &Session) -> bool {
        let input = self.receive(Duration::ZERO);
        self.tape.as_ref().zip(input).map(|(tape, input)| tape.put(session, input)).is_some()
    }

    /// Why the work in hand must stop, if it must: its client has gone, and took the task along or is in another's way.
    pub(super) fn interruption(&self) -> Option<Diagnostic> {
        if self.is_stopping() {
            return Some(Diagnostic::error("remote::stopped", "the server was stopped"));
        }
        let gone = locked(&self.state).requests.last()?.waiter().filter(|client| client.is_gone.load(SeqCst))?;
        let clients = self.connections.clients();
        let is_in_the_way = clients.iter().any(|it| !it.is_gone.load(SeqCst) && it.open_requests.load(SeqCst) > 0);
        (is_in_the_way || gone.has_commands.load(SeqCst)).then(|| {
            Diagnostic::error("remote::abandoned", format!("{} has gone, so its work was stopped", gone.title()))
        })
    }

    /// The next request or closing, if one comes in time. A reply is filed under its call.
    fn receive(&self, time: Duration) -> Option<Input> {
        let held = locked(&self.state).held.take();
        match held.or_else(|| self.connections.receive(time))? {
            Input::Reply { client, call, outcome } => {
                if let Some((_, reply @ None)) = locked(&self.state).calls.get_mut(&call).filter(|it| it.0 == client) {
                    *reply = Some(outcome);
                }
                None
            }
            input => Some(input),
        }
    }

    /// Takes one input, if it comes in time, unless the work in hand must stop first.
    fn next(&self, session: &Session, time: Duration) -> Result<Option<Input>> {
        let input = self.receive(time);
        match session.console.host().and_then(|host| host.interruption()) {
            Some(why) => {
                locked(&self.state).held = input;
                Err(Error::Halt(why))
            }
            None => Ok(input),
        }
    }

    /// Deals with one input, if it comes in time.
    pub(super) fn attend(self: &Arc<Self>, session: &mut Session, time: Duration) -> Result {
        session.console.flush();
        self.next(session, time)?.into_iter().try_for_each(|input| self.take(session, input))
    }

    fn take(self: &Arc<Self>, session: &mut Session, input: Input) -> Result {
        match input {
            Input::Request(request) => self.answer(session, &request),
            Input::Closed(client) => methods::remove_commands(session, client),
            Input::Reply { .. } => Ok(()),
        }
    }

    fn answer(self: &Arc<Self>, session: &mut Session, request: &Arc<Request>) -> Result {
        if locked(&self.state).requests.len() == MAX_NESTING {
            request.answer(Err(format!("{MAX_NESTING} requests are under way already: wait for their replies")));
            return Ok(());
        }
        locked(&self.state).requests.push(request.clone());
        let under_way = UnderWay(self, request);
        let outcome =
            methods::perform(self, session, request).and_then(|values| session.flush_files().map(|()| values));
        drop(under_way);
        session.console.flush();
        let fault = match outcome {
            Ok(values) => {
                request.answer(Ok(values));
                return Ok(());
            }
            Err(error) => error,
        };
        // Lisp that leaves through this request goes on leaving.
        let passed_on = matches!(fault, Error::Unwind(_)).then(|| fault.clone());
        let fault = Diagnostic::from(fault);
        if ["run::nested", "model::busy"].contains(&fault.code) {
            locked(&self.state).refused = Some((request.client, Instant::now()));
        } else if fault.code == "remote::abandoned" {
            (self.connections.notify)(fault.message.clone());
        }
        request.answer(Err(fault.one_line()));
        passed_on.map_or(Ok(()), Err)
    }

    /// How many calls to a client are under way.
    pub(super) fn calls_to(&self, client: u32) -> usize {
        locked(&self.state).calls.values().filter(|call| call.0 == client).count()
    }

    /// Has a client evaluate one of its functions, and waits for what comes of it.
    pub(super) fn call(self: &Arc<Self>, session: &mut Session, client: u32, params: Vec<Json>) -> Result<Outcome> {
        session.console.flush();
        let send = |params| {
            let call = self.calls_made.fetch_add(1, SeqCst) + 1;
            locked(&self.state).calls.insert(call, (client, None));
            let request = Message::Request { method: "evaluate".to_owned(), params, id: call.into() };
            self.connections.client(client).inspect(|client| client.send(&request));
            call
        };
        let call = match &self.tape {
            Some(tape) => tape.call(session, client, params, send),
            None => send(params),
        };
        let started = Instant::now();
        let outcome = loop {
            match self.next_while_waiting(session, client, call, started) {
                Ok(Some(Input::Reply { outcome, .. })) => break Ok(outcome),
                Ok(input) => match input.map(|input| self.take(session, input)) {
                    Some(Err(error)) => break Err(error),
                    _ => continue,
                },
                Err(error) => break Err(error),
            }
        };
        locked(&self.state).calls.remove(&call);
        outcome
    }

    /// The reply to a call, or else another input, or nothing if none has come for a moment.
    fn next_while_waiting(
        &self,
        session: &mut Session,
        client: u32,
        call: u64,
        started: Instant,
    ) -> Result<Option<Input>> {
        if let Some(input) = self.tape.as_ref().and_then(|tape| tape.take(session)) {
            return Ok(Some(input));
        }
        let reply = match locked(&self.state).calls.get_mut(&call) {
            Some((_, reply)) => reply.take(),
            None => Some(Err("the call was given up".to_owned())),
        };
        let input = match (reply, self.connections.client(client)) {
            (Some(outcome), _) => Some(Input::Reply { client, call, outcome }),
            (None, None) => Some(Input::Reply { client, call, outcome: Err("its client has gone".to_owned()) }),
            (None, Some(callee)) => {
                let silence = locked(&callee.heard).unwrap_or(started).max(started).elapsed();
                if silence > self.patience && self.keeps_another_waiting(client, started) {
                    callee.expel(&format!(
                        "it has not answered for {} s, and another client waits",
                        self.patience.as_secs_f64()
                    ));
                }
                self.next(session, NAP)?
            }
        };
        Ok(match (&self.tape, input) {
            (Some(tape), Some(input)) => {
                tape.put(session, input);
                tape.take(session)
            }
            (_, input) => input,
        })
    }

    /// A client that holds up only its own request may take any time, as when it waits for a person.
    fn keeps_another_waiting(&self, client: u32, since: Instant) -> bool {
        let state = locked(&self.state);
        let has_refused = state.refused.is_some_and(|(other, time)| other != client && time >= since);
        has_refused || state.requests.iter().any(|request| request.client != client)
    }
}

/// The function behind [`ANSWER_FORM`].
struct Answer(Weak<Server>);

impl External for Answer {
    fn call(&self, session: &mut Session, _: &[Value]) -> Result<Value> {
        let server = self.0.upgrade();
        let input = server.as_ref().and_then(|server| server.tape.as_ref()?.take(session));
        server.zip(input).into_iter().try_for_each(|(server, input)| server.take(session, input))?;
        Ok(session.lisp.values(&[]))
    }
}

/// A client's function, as a Lisp one.
pub(super) struct Callback {
    pub server: Weak<Server>,
    pub client: u32,
    /// Its name as a command, and the client's own name for it.
    pub names: [String; 2],
    /// What to say of a call that comes while another is under way, if such a call is to be refused.
    pub refusal: Option<String>,
    pub is_busy: AtomicBool,
}

impl External for Callback {
    fn call(&self, session: &mut Session, arguments: &[Value]) -> Result<Value> {
        let failure = |why: &str| {
            Error::from(Diagnostic::warning(REMOTE_FAILURE, format!("\"{}\" failed: {why}", self.names[0])))
        };
        let server = self.server.upgrade().ok_or_else(|| failure("the server has stopped"))?;
        let mut params = values::to_json(session, &[&[session.current_model().into()], arguments].concat())?;
        params.insert(0, self.names[1].clone().into());
        if let Some(refusal) = self.refusal.as_ref().filter(|_| self.is_busy.swap(true, SeqCst)) {
            return Err(failure(refusal));
        }
        let outcome = server.call(session, self.client, params);
        self.is_busy.store(false, SeqCst);
        let values = values::to_lisp(session, &outcome?.map_err(|why| failure(&why))?)?;
        Ok(session.lisp.values(&values))
    }
}
