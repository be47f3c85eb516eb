//! What a module is made of.

use std::borrow::Cow;

use mindfield_grammar::Diagnostic;

use super::callback::Callback;
use super::hook::Hook;
use super::state::{AnyState, State};
use crate::core::buffer::Multi;
use crate::core::chunk::{ChunkId, Spec};
use crate::core::parameter::{Check, Parameter};
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Symbol, Value};
use crate::support::Shared;

type Request = Callback<dyn Fn(&mut Session, Symbol, Spec) -> Result + Send + Sync>;
type Notice = Callback<dyn Fn(&mut Session, Symbol, &Spec) -> Result + Send + Sync>;
type Status = Callback<dyn Fn(&mut Session, Symbol) -> Result<Vec<String>> + Send + Sync>;
type Search = Callback<dyn Fn(&mut Session, Symbol) -> Result<Option<Vec<ChunkId>>> + Send + Sync>;
type Offset = Callback<dyn Fn(&mut Session, Symbol, ChunkId) -> Result<Option<f32>> + Send + Sync>;
type ReadingQuery = Callback<dyn Fn(&Session, Symbol, Symbol, Value) -> bool + Send + Sync>;
type ActingQuery = Callback<dyn Fn(&mut Session, Symbol, Symbol, Value) -> Result<bool> + Send + Sync>;
type Test = Callback<dyn Fn(&mut Session, Value) -> Result<Option<String>> + Send + Sync>;
type Reader = Callback<dyn Fn(&mut Session) -> Result<Value> + Send + Sync>;

/// How a module answers queries.
#[derive(Clone)]
pub(in crate::core) enum Query {
    Reading(ReadingQuery),
    Acting(ActingQuery),
}

/// What a module does for its buffers.
#[derive(Clone)]
pub(in crate::core) struct Handlers {
    pub request: Request,
    pub modify: Notice,
    pub warning: Notice,
    pub query: Query,
    pub status: Status,
    pub search: Search,
    pub offset: Offset,
}

impl Default for Handlers {
    fn default() -> Self {
        Self {
            request: Request::new(Box::new(|session, buffer, _| refuse(session, buffer, "requests"))),
            modify: Notice::new(Box::new(|session, buffer, _| refuse(session, buffer, "modification requests"))),
            warning: Notice::new(Box::new(|_, _, _| Ok(()))),
            query: Query::Reading(ReadingQuery::new(Box::new(|_, _, query, value| is_state_free(query, value)))),
            status: Status::new(Box::new(|_, _| Ok(Vec::new()))),
            search: Search::new(Box::new(|_, _| Ok(None))),
            offset: Offset::new(Box::new(|_, _, _| Ok(None))),
        }
    }
}

/// A module: its buffers, parameters, commands, state and functions.
///
/// Its functions take the whole session, because a hook may call any command in the middle of their work. Clones of
/// a session share those functions, so whatever changes belongs in the module's state and not in what they capture.
#[derive(Clone)]
#[must_use]
pub struct Description {
    pub(in crate::core) name: Symbol,
    pub(in crate::core) symbols: Vec<&'static str>,
    pub(in crate::core) buffers: Vec<BufferDescription>,
    pub(in crate::core) parameters: Vec<ParameterDescription>,
    pub(in crate::core) commands: Vec<&'static Command>,
    pub(in crate::core) signals: Vec<&'static str>,
    pub(in crate::core) definitions: String,
    pub(in crate::core) mind_state: Option<AnyState>,
    pub(in crate::core) session_state: Option<AnyState>,
    pub(in crate::core) handlers: Handlers,
    pub(in crate::core) hooks: Vec<Hook>,
    pub(in crate::core) roots: Vec<Value>,
    pub(in crate::core) is_self_contained: bool,
}

impl Description {
    /// A module that has nothing yet. It is always free, and refuses every request.
    pub fn new(name: Symbol) -> Self {
        Self {
            name,
            symbols: Vec::new(),
            buffers: Vec::new(),
            parameters: Vec::new(),
            commands: Vec::new(),
            signals: Vec::new(),
            definitions: String::new(),
            mind_state: None,
            session_state: None,
            handlers: Handlers::default(),
            hooks: Vec::new(),
            roots: Vec::new(),
            is_self_contained: false,
        }
    }

    /// Declares the names of constants from [`symbols!`](crate::symbols), so that they print.
    pub fn symbols(mut self, names: &[&'static str]) -> Self {
        self.symbols.extend(names);
        self
    }

    /// Adds a buffer.
    pub fn buffer(mut self, buffer: BufferDescription) -> Self {
        self.buffers.push(buffer);
        self
    }

    /// Adds a parameter.
    pub fn parameter(mut self, parameter: ParameterDescription) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Adds commands.
    pub fn commands(mut self, commands: &'static [Command]) -> Self {
        self.commands.extend(commands);
        self
    }

    /// Promises [`Command::self_contained`] of all its commands.
    pub fn self_contained(self) -> Self {
        Self { is_self_contained: true, ..self }
    }

    /// Declares names that it passes to [`Session::signal`], which a task may monitor.
    pub fn signals(mut self, names: &[&'static str]) -> Self {
        self.signals.extend(names);
        self
    }

    /// Adds Lisp forms for the chunk types and chunks that every model starts with. Modules' definitions are
    /// evaluated in the order of their names, which sets the order in which built-in slots print.
    pub fn definitions(mut self, forms: &str) -> Self {
        self.definitions.push_str(forms);
        self
    }

    /// Gives each mind this state at every reset, for [`Session::mind_state`].
    pub fn mind_state(self, state: impl State) -> Self {
        Self { mind_state: Some(AnyState::new(state)), ..self }
    }

    /// Gives the session this state, which outlives resets and models, for [`Session::session_state`].
    pub fn session_state(self, state: impl State) -> Self {
        Self { session_state: Some(AnyState::new(state)), ..self }
    }

    /// Keeps Lisp values that its functions capture from being collected.
    pub fn roots(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        self.roots.extend(values);
        self
    }

    /// Adds a hook.
    pub fn hook(mut self, hook: Hook) -> Self {
        self.hooks.push(hook);
        self
    }

    /// Handles `+buffer>`, given the buffer and the request, which it may keep. When a production asks, the buffer
    /// is cleared just afterwards.
    pub fn on_request(mut self, handle: impl Fn(&mut Session, Symbol, Spec) -> Result + Send + Sync + 'static) -> Self {
        self.handlers.request = Request::new(Box::new(handle));
        self
    }

    /// Handles `*buffer>`, given the buffer and the changes.
    pub fn on_modify(mut self, handle: impl Fn(&mut Session, Symbol, &Spec) -> Result + Send + Sync + 'static) -> Self {
        self.handlers.modify = Notice::new(Box::new(handle));
        self
    }

    /// Hears of a request to a [forewarned](BufferDescription::forewarned) buffer as soon as the production that will
    /// make it is selected. Slots that the production's Lisp has yet to compute are left out.
    pub fn on_warning(mut self, hear: impl Fn(&mut Session, Symbol, &Spec) -> Result + Send + Sync + 'static) -> Self {
        self.handlers.warning = Notice::new(Box::new(hear));
        self
    }

    /// Answers `state free`, `state busy`, `state error` and the buffers' own queries, given the buffer, the query
    /// and its value.
    pub fn on_query(
        mut self,
        answer: impl Fn(&Session, Symbol, Symbol, Value) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.handlers.query = Query::Reading(ReadingQuery::new(Box::new(answer)));
        self
    }

    /// The same, for an answer that may run Lisp or fail. It is slower, and [`Session::peek`] cannot get it.
    pub fn on_query_mut(
        mut self,
        answer: impl Fn(&mut Session, Symbol, Symbol, Value) -> Result<bool> + Send + Sync + 'static,
    ) -> Self {
        self.handlers.query = Query::Acting(ActingQuery::new(Box::new(answer)));
        self
    }

    /// Gives the lines that `buffer-status` prints for a buffer, after the standard ones.
    pub fn on_status(self, lines: impl Fn(&Session, Symbol) -> Vec<String> + Send + Sync + 'static) -> Self {
        self.on_status_mut(move |session, buffer| Ok(lines(session, buffer)))
    }

    /// The same, for lines that may run Lisp or fail.
    pub fn on_status_mut(
        mut self,
        lines: impl Fn(&mut Session, Symbol) -> Result<Vec<String>> + Send + Sync + 'static,
    ) -> Self {
        self.handlers.status = Status::new(Box::new(lines));
        self
    }

    /// Gives the members of a searched buffer's set in the order in which productions try them, once in each conflict
    /// resolution. `None` stands for all of them, the newest first.
    pub fn on_search(
        mut self,
        order: impl Fn(&mut Session, Symbol) -> Result<Option<Vec<ChunkId>>> + Send + Sync + 'static,
    ) -> Self {
        self.handlers.search = Search::new(Box::new(order));
        self
    }

    /// Gives what a member of a searched buffer's set adds to utilities. It is asked for each production that matches,
    /// from the last to the first, and only its final answer counts.
    pub fn on_offset(
        mut self,
        offset: impl Fn(&mut Session, Symbol, ChunkId) -> Result<Option<f32>> + Send + Sync + 'static,
    ) -> Self {
        self.handlers.offset = Offset::new(Box::new(offset));
        self
    }
}

/// A buffer.
#[derive(Clone)]
#[non_exhaustive]
pub struct BufferDescription {
    /// Its name.
    pub name: Symbol,
    /// The keywords that a request may carry, such as `:ATTENDED`.
    pub request_parameters: Vec<Symbol>,
    /// What may be queried besides `buffer`, `state` and `error`.
    pub queries: Vec<Symbol>,
    /// The parameter for the activation that it spreads, if that is not `:NAME-ACTIVATION`, and its default.
    pub activation: (Option<Symbol>, Value),
    /// Whether a production that tests it and leaves it alone clears it.
    pub harvested: bool,
    /// Whether a request without a query also needs the module to be free.
    pub guarded: bool,
    /// Whether its module is [warned](Description::on_warning) of requests.
    pub forewarned: bool,
    /// How it uses its set, if it is a multi-buffer.
    pub multi: Option<Multi>,
    /// Its module's name, once that has been added.
    pub module: Symbol,
    pub(in crate::core) handlers: Shared<Handlers>,
}

impl BufferDescription {
    /// A buffer under strict harvesting and strict safety, which spreads no activation.
    pub fn new(name: Symbol) -> Self {
        Self {
            name,
            request_parameters: Vec::new(),
            queries: Vec::new(),
            activation: (None, Value::Int(0)),
            harvested: true,
            guarded: true,
            forewarned: false,
            multi: None,
            module: sym::NONE,
            handlers: Shared::default(),
        }
    }

    /// Whether answering this query may change the session.
    pub(in crate::core) fn acts_to_answer(&self, query: Symbol) -> bool {
        query != sym::BUFFER && matches!(self.handlers.query, Query::Acting(_))
    }
}

/// A parameter. The mind keeps its value, and a [`Hook::parameter`] hears of each new one.
#[derive(Clone)]
#[non_exhaustive]
pub struct ParameterDescription {
    /// Its keyword.
    pub name: Symbol,
    /// What it means.
    pub help: Cow<'static, str>,
    /// Its default and its check.
    pub declared: Parameter,
    /// Its module's name, once that has been added.
    pub module: Symbol,
    pub(in crate::core) test: Option<Test>,
    pub(in crate::core) reader: Option<Reader>,
    /// The buffer whose activation it sets, if it is such a parameter.
    pub(in crate::core) buffer: Option<Symbol>,
}

impl ParameterDescription {
    /// A parameter with its value after a reset, the values that it takes, and what it means.
    pub fn new(name: Symbol, default: Value, check: Check, help: impl Into<Cow<'static, str>>) -> Self {
        let declared = Parameter::new("", default, check, "");
        Self { name, help: help.into(), declared, module: sym::NONE, test: None, reader: None, buffer: None }
    }

    /// The same, with a further test that may run Lisp. To refuse a value, it says what the parameter takes.
    #[must_use]
    pub fn tested(self, test: impl Fn(&mut Session, Value) -> Result<Option<String>> + Send + Sync + 'static) -> Self {
        Self { test: Some(Test::new(Box::new(test))), ..self }
    }

    /// The same, with the value that `sgp` reports computed.
    #[must_use]
    pub fn read_by(self, read: impl Fn(&mut Session) -> Result<Value> + Send + Sync + 'static) -> Self {
        Self { reader: Some(Reader::new(Box::new(read))), ..self }
    }
}

/// Answers the query `state VALUE` for a module in this condition.
#[inline]
pub fn state_is(value: Value, busy: bool, error: bool) -> bool {
    match value.symbol() {
        Some(sym::FREE) => !busy,
        Some(sym::BUSY) => busy,
        Some(sym::ERROR) => error,
        _ => false,
    }
}

/// One line of `buffer-status`.
pub fn status_line(query: &str, holds: bool) -> String {
    format!("  {query:<22}: {}", if holds { "T" } else { "NIL" })
}

/// The answer of a module that is never busy.
#[inline]
pub(super) fn is_state_free(query: Symbol, value: Value) -> bool {
    query == sym::STATE && value.is(sym::FREE)
}

pub(super) fn refuse(session: &mut Session, buffer: Symbol, what: &str) -> Result {
    let message = format!("the `{}` buffer takes no {what}", session.symbols.lower(buffer));
    session.warn(Diagnostic::warning("buffer::request", message).with_help("remove that action"));
    Ok(())
}
