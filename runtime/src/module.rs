//! The one trait behind every faculty of a mind, from declarative memory to a body.

use std::any::Any;

use triomphe::Arc;
use unsize::{CoerceUnsize, Coercion};

use crate::chunk::{ChunkId, Slots, Spec};
use crate::command::Command;
use crate::parameter::Parameter;
use crate::{Diagnostic, Mind, Result, Session, Symbol, Value, sym};

/// A buffer, as its module declares it. Names are in upper case.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BufferSpec {
    /// Its name.
    pub name: &'static str,
    /// The keywords that a request may carry, such as `:ATTENDED`.
    pub request_parameters: &'static [&'static str],
    /// What may be queried besides `buffer`, `state` and `error`.
    pub queries: &'static [&'static str],
    /// The parameter for the activation that it spreads, if that is not `:NAME-ACTIVATION`, and its default.
    pub activation: (Option<&'static str>, Value),
    /// Whether a production that tests it and leaves it alone clears it.
    pub harvested: bool,
    /// Whether a request without a query also needs the module to be free.
    pub guarded: bool,
    /// Whether its module hears of a request as soon as the production that will make it is selected.
    pub forewarned: bool,
}

impl BufferSpec {
    /// A buffer under strict harvesting and strict safety, which spreads no activation.
    pub const fn new(name: &'static str) -> Self {
        let activation = (None, Value::Int(0));
        Self {
            name,
            request_parameters: &[],
            queries: &[],
            activation,
            harvested: true,
            guarded: true,
            forewarned: false,
        }
    }

    /// Sets the request parameters.
    #[must_use]
    pub const fn request_parameters(self, request_parameters: &'static [&'static str]) -> Self {
        Self { request_parameters, ..self }
    }

    /// Sets the extra queries.
    #[must_use]
    pub const fn queries(self, queries: &'static [&'static str]) -> Self {
        Self { queries, ..self }
    }

    /// Names the parameter for its activation, and sets the default.
    #[must_use]
    pub const fn activation(self, parameter: &'static str, default: f32) -> Self {
        Self { activation: (Some(parameter), Value::Float(default)), ..self }
    }

    /// Puts it on `:do-not-harvest`.
    #[must_use]
    pub const fn unharvested(self) -> Self {
        Self { harvested: false, ..self }
    }

    /// Puts it on `:do-not-query`.
    #[must_use]
    pub const fn unguarded(self) -> Self {
        Self { guarded: false, ..self }
    }

    /// Asks for [`Module::request_expected`].
    #[must_use]
    pub const fn forewarned(self) -> Self {
        Self { forewarned: true, ..self }
    }
}

/// A faculty of a mind. The type is its state in one mind, and `Default` is that state after a reset.
///
/// Handlers take the whole session, because a hook may call any command in the middle of their work. Reach
/// the state with [`Session::module`] and [`Session::module_mut`], and hold it only briefly.
///
/// ```
/// use mindfield_runtime::chunk::Spec;
/// use mindfield_runtime::event::Event;
/// use mindfield_runtime::module::BufferSpec;
/// use mindfield_runtime::{Module, Result, Session, Symbol};
///
/// mindfield_runtime::symbols! { DICE = "DICE", SIDES = "SIDES", FACE = "FACE" }
///
/// #[derive(Clone, Default)]
/// struct Dice {
///     throws: u32,
/// }
///
/// impl Module for Dice {
///     const NAME: &'static str = "DICE";
///     const SYMBOLS: &'static [&'static str] = SYMBOLS;
///     const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("DICE")];
///     const DEFINITIONS: &'static str = "(chunk-type throw sides face)";
///
///     fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
///         session.module_mut::<Self>().throws += 1;
///         let sides = request.get(SIDES).and_then(|sides| sides.int()).unwrap_or(6);
///         let mut result = session.new_spec();
///         result.set(FACE, 1 + session.mind.random.below(sides as usize));
///         session.schedule(300, 0, Event::set_buffer_from(buffer, result).by(DICE));
///         Ok(())
///     }
/// }
///
/// let mut session = Session::new();
/// session.install::<Dice>()?;
/// session.eval("(define-model gambler (goal-focus (sides 1)) (p throw =goal> sides =n ==> -goal> +dice> sides =n))")?;
/// session.eval("(run 1)")?;
/// assert_eq!(session.eval("(buffer-slot-value 'dice 'face)")?.int(), Some(1));
/// assert_eq!(session.module::<Dice>().throws, 1);
/// # Ok::<(), mindfield_runtime::Error>(())
/// ```
#[expect(unused_variables, reason = "the defaults name their arguments for the reader")]
pub trait Module: Clone + Default + Send + Sync + 'static {
    /// Its name in the trace, in upper case.
    const NAME: &'static str;
    /// The names of the constants that it declared with [`symbols!`](crate::symbols).
    const SYMBOLS: &'static [&'static str] = &[];
    /// Its buffers.
    const BUFFERS: &'static [BufferSpec] = &[];
    /// Its parameters.
    const PARAMETERS: &'static [Parameter] = &[];
    /// Its commands.
    const COMMANDS: &'static [Command] = &[];
    /// The names that it passes to [`Session::signal`], which a task may monitor.
    const SIGNALS: &'static [&'static str] = &[];
    /// Lisp forms for the chunk types and chunks that every model starts with. Modules' definitions are
    /// evaluated in the order of their names, which sets the order in which built-in slots print.
    const DEFINITIONS: &'static str = "";
    /// Whether it wants `buffer_cleared`, `chunk_copied` and `chunk_rewritten`.
    const WATCHES_CHUNKS: bool = false;

    /// Called before a mind's state is thrown away by a reset, to let go of whatever it holds outside the mind.
    fn discard(session: &mut Session) -> Result {
        Ok(())
    }

    /// Called when a model is defined or reset, before its body, with the parameters at their defaults. It
    /// may change only the current mind, since a reset may start from a copy of what it did before.
    fn reset(session: &mut Session) -> Result {
        Ok(())
    }

    /// Called after the model's body.
    fn defined(session: &mut Session) -> Result {
        Ok(())
    }

    /// Handles `+buffer>`. When a production asks, the buffer is cleared just afterwards.
    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        refuse(session, buffer, "requests")
    }

    /// Handles `*buffer>`.
    fn modify(session: &mut Session, buffer: Symbol, changes: &Spec) -> Result {
        refuse(session, buffer, "modification requests")
    }

    /// Answers `state free`, `state busy`, `state error` and the buffer's own queries.
    fn query(session: &Session, buffer: Symbol, query: Symbol, value: Value) -> bool {
        query == sym::STATE && value.is(sym::FREE)
    }

    /// The lines that `buffer-status` prints after the standard ones.
    fn status(session: &Session, buffer: Symbol) -> Vec<String> {
        Vec::new()
    }

    /// Hears that a production that will make a request of a forewarned buffer has been selected.
    fn request_expected(session: &mut Session, buffer: Symbol) {}

    /// Hears that any buffer was cleared of a chunk. A reusable chunk must be copied to be kept.
    fn buffer_cleared(session: &mut Session, buffer: Symbol, chunk: ChunkId) -> Result {
        Ok(())
    }

    /// Hears that a chunk was copied, as one is whenever it enters a buffer.
    fn chunk_copied(session: &mut Session, from: ChunkId, to: ChunkId) -> Result {
        Ok(())
    }

    /// Hears that a merge changed a name in a chunk's slots.
    fn chunk_rewritten(session: &mut Session, chunk: ChunkId, before: &Slots) -> Result {
        Ok(())
    }

    /// Visits every Lisp value that it keeps (functions, lists, specs), so that they are not collected.
    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {}

    /// As [`Module::request`], for a module that would keep a copy of the request: this one is its own.
    #[doc(hidden)]
    #[inline]
    fn take_request(session: &mut Session, buffer: Symbol, request: Spec) -> Result {
        Self::request(session, buffer, &request).map(|()| session.recycle(request))
    }

    /// Its state in a mind, if it is installed.
    #[doc(hidden)]
    #[inline]
    fn of(mind: &Mind) -> Option<&Self> {
        let (_, state) = &mind.modules.states[mind.modules.find(const { Symbol::of(Self::NAME) })?];
        (&**state as &dyn Any).downcast_ref()
    }

    /// Its state in a mind, no longer shared with any clone.
    #[doc(hidden)]
    #[inline]
    fn of_mut(mind: &mut Mind) -> Option<&mut Self> {
        let at = mind.modules.find(const { Symbol::of(Self::NAME) })?;
        let (_, state) = &mut mind.modules.states[at];
        if !state.is_unique() {
            *state = state.unshared();
        }
        (Arc::get_mut(state)? as &mut dyn Any).downcast_mut()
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

fn refuse(session: &mut Session, buffer: Symbol, what: &str) -> Result {
    let message = format!("the `{}` buffer takes no {what}", session.symbols.lower(buffer));
    session.warn(Diagnostic::warning("buffer::request", message).with_help("remove that action"));
    Ok(())
}

/// A module's state, with its type erased.
pub(crate) trait State: Any + Send + Sync {
    fn unshared(&self) -> Arc<dyn State>;
    fn visit(&self, visit: &mut dyn FnMut(Value));
}

/// The states of a mind's modules.
#[derive(Clone, Default)]
pub(crate) struct States {
    states: Vec<(Symbol, Arc<dyn State>)>,
    /// For each group of names, the place of the last that was added.
    likeliest: [u8; 32],
}

impl States {
    #[inline(always)]
    fn group(name: Symbol) -> usize {
        (name.bits() >> 32) as usize % 32
    }

    /// Takes on another mind's states. Most are still the ones that it shares.
    pub fn refill(&mut self, other: &Self) {
        if self.states.len() != other.states.len() {
            return self.clone_from(other);
        }
        for (own, other) in self.states.iter_mut().zip(&other.states).filter(|(a, b)| !Arc::ptr_eq(&a.1, &b.1)) {
            own.clone_from(other);
        }
        self.likeliest = other.likeliest;
    }

    fn add(&mut self, name: Symbol, state: Arc<dyn State>) {
        self.likeliest[Self::group(name)] = self.states.len() as u8;
        self.states.push((name, state));
    }

    #[inline(always)]
    fn find(&self, name: Symbol) -> Option<usize> {
        let likeliest = usize::from(self.likeliest[Self::group(name)]);
        match self.states.get(likeliest) {
            Some((found, _)) if *found == name => Some(likeliest),
            _ => self.states.iter().position(|(found, _)| *found == name),
        }
    }

    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.states.iter().for_each(|(_, state)| state.visit(visit));
    }
}

/// Unlike the standard library's pointer, this one tells that it is unshared without locking the bus.
fn erased<M: Module>(state: M) -> Arc<dyn State> {
    Arc::new(state).unsize(Coercion!(to dyn State))
}

impl<M: Module> State for M {
    fn unshared(&self) -> Arc<dyn State> {
        erased(self.clone())
    }

    fn visit(&self, visit: &mut dyn FnMut(Value)) {
        self.visit_values(visit);
    }
}

/// A module's handlers, with its type erased.
#[derive(Clone, Copy)]
pub(crate) struct Handlers {
    pub create: fn(&mut Mind),
    pub discard: fn(&mut Session) -> Result,
    pub reset: fn(&mut Session) -> Result,
    pub defined: fn(&mut Session) -> Result,
    pub request: fn(&mut Session, Symbol, &Spec) -> Result,
    pub take_request: fn(&mut Session, Symbol, Spec) -> Result,
    pub modify: fn(&mut Session, Symbol, &Spec) -> Result,
    pub query: fn(&Session, Symbol, Symbol, Value) -> bool,
    pub status: fn(&Session, Symbol) -> Vec<String>,
    pub request_expected: fn(&mut Session, Symbol),
    pub buffer_cleared: fn(&mut Session, Symbol, ChunkId) -> Result,
    pub chunk_copied: fn(&mut Session, ChunkId, ChunkId) -> Result,
    pub chunk_rewritten: fn(&mut Session, ChunkId, &Slots) -> Result,
}

impl Handlers {
    pub const fn of<M: Module>() -> Self {
        Self {
            create: |mind| {
                if M::of(mind).is_none() {
                    mind.modules.add(Symbol::of(M::NAME), erased(M::default()));
                }
            },
            discard: M::discard,
            reset: M::reset,
            defined: M::defined,
            request: M::request,
            take_request: M::take_request,
            modify: M::modify,
            query: M::query,
            status: M::status,
            request_expected: M::request_expected,
            buffer_cleared: M::buffer_cleared,
            chunk_copied: M::chunk_copied,
            chunk_rewritten: M::chunk_rewritten,
        }
    }
}

impl Session {
    /// A module's state in the current mind.
    ///
    /// # Panics
    /// If the module is not installed or there is no current model, neither of which happens in its handlers.
    #[inline]
    pub fn module<M: Module>(&self) -> &M {
        M::of(&self.mind).expect("the module is installed in the current mind")
    }

    /// A module's state in the current mind, to change.
    ///
    /// # Panics
    /// As [`Session::module`].
    #[inline]
    pub fn module_mut<M: Module>(&mut self) -> &mut M {
        M::of_mut(&mut self.mind).expect("the module is installed in the current mind")
    }

    /// Whether the current mind has a module.
    pub fn has_module<M: Module>(&self) -> bool {
        M::of(&self.mind).is_some()
    }

    /// Calls `tell` for each module that watches chunks.
    #[inline]
    pub(crate) fn notify(&mut self, mut tell: impl FnMut(&Handlers, &mut Self) -> Result) -> Result {
        for at in 0..self.registry.watchers.len() {
            tell(self.registry.watchers[at], self)?;
        }
        Ok(())
    }
}
