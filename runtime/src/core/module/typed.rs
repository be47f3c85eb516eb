//! The typed way to describe a module: a trait whose type is the module's state in one mind.

use super::description::{BufferDescription, Description, Multi, ParameterDescription, is_state_free, refuse};
use super::hook::{Hook, Moment};
use super::state::State;
use crate::core::chunk::Spec;
use crate::core::parameter::Parameter;
use crate::lisp::{Command, Result, Session, Symbol, Symbols, Value};

/// A [`BufferDescription`] as a constant. Names are in upper case.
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
    /// How it uses its set, if it is a multi-buffer.
    pub multi: Option<Multi>,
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
            multi: None,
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
        Self { activation: (Some(parameter), Value::single(default)), ..self }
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

    /// Asks for [warnings](Description::on_warning) of its requests.
    #[must_use]
    pub const fn forewarned(self) -> Self {
        Self { forewarned: true, ..self }
    }

    /// Makes it a multi-buffer.
    #[must_use]
    pub const fn multi(self, multi: Multi) -> Self {
        Self { multi: Some(multi), ..self }
    }

    fn describe(&self, symbols: &mut Symbols) -> BufferDescription {
        let mut intern = |names: &[&str]| names.iter().map(|name| symbols.intern(name)).collect();
        BufferDescription {
            request_parameters: intern(self.request_parameters),
            queries: intern(self.queries),
            activation: (self.activation.0.map(|name| symbols.intern(name)), self.activation.1),
            harvested: self.harvested,
            guarded: self.guarded,
            forewarned: self.forewarned,
            multi: self.multi,
            ..BufferDescription::new(symbols.intern(self.name))
        }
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

    /// Adds what this trait has no item for, such as other hooks or a state for the session.
    fn describe(description: Description) -> Description {
        description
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
        is_state_free(query, value)
    }

    /// The lines that `buffer-status` prints after the standard ones.
    fn status(session: &Session, buffer: Symbol) -> Vec<String> {
        Vec::new()
    }

    /// Visits every Lisp value that it keeps (functions, lists, specs), so that they are not collected.
    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {}

    /// As [`Module::request`], for a module that would keep a copy of the request: this one is its own.
    #[inline]
    fn take_request(session: &mut Session, buffer: Symbol, request: Spec) -> Result {
        Self::request(session, buffer, &request).map(|()| session.recycle(request))
    }

    /// Its state in the current mind, if it is installed. The modules that are fields of a mind skip the search.
    #[doc(hidden)]
    #[inline]
    fn of(session: &Session) -> Option<&Self> {
        session.mind.modules.get(const { Symbol::of(Self::NAME) })
    }

    /// The same, no longer shared with any clone.
    #[doc(hidden)]
    #[inline]
    fn of_mut(session: &mut Session) -> Option<&mut Self> {
        session.mind.modules.get_mut(const { Symbol::of(Self::NAME) })
    }
}

impl<M: Module> State for M {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        self.visit_values(visit);
    }
}

fn describe<M: Module>(session: &mut Session) -> Description {
    let mut description = Description::new(session.symbols.intern(M::NAME))
        .symbols(M::SYMBOLS)
        .commands(M::COMMANDS)
        .signals(M::SIGNALS)
        .definitions(M::DEFINITIONS)
        .hook(Hook::at(Moment::Reset, M::reset))
        .hook(Hook::at(Moment::Defined, M::defined))
        .on_request(M::take_request)
        .on_modify(M::modify)
        .on_query(M::query)
        .on_status(M::status);
    for buffer in M::BUFFERS {
        description = description.buffer(buffer.describe(&mut session.symbols));
    }
    for &declared in M::PARAMETERS {
        let name = session.symbols.read(declared.name);
        let parameter = ParameterDescription::new(name, declared.default, declared.check, declared.help);
        let parameter = ParameterDescription { declared, ..parameter };
        description = description.parameter(match declared.on_get {
            Some(read) => parameter.read_by(move |session| Ok(read(session))),
            None => parameter,
        });
    }
    if M::of(session).is_none() {
        description = description.mind_state(M::default());
    }
    M::describe(description)
}

impl Session {
    /// Gives every model that is defined from now on this module. Installing it again does nothing.
    pub fn install<M: Module>(&mut self) -> Result {
        if self.is_installed::<M>() {
            return Ok(());
        }
        let description = describe::<M>(self);
        self.add_module(description)
    }

    /// Whether the session has a module of this one's name.
    pub fn is_installed<M: Module>(&self) -> bool {
        self.kernel.registry.module(Symbol::of(M::NAME)).is_some()
    }

    /// As [`Session::install`], in the place of the module that has its name.
    pub fn reinstall<M: Module>(&mut self) -> Result {
        if self.kernel.registry.module(Symbol::of(M::NAME)).and_then(|it| it.state.as_ref()?.get::<M>()).is_some() {
            return Ok(());
        }
        self.remove_module(Symbol::of(M::NAME))?;
        self.install::<M>()
    }

    /// A module's state in the current mind.
    ///
    /// # Panics
    /// If the module is not installed or there is no current model, neither of which happens in its handlers.
    #[inline]
    pub fn module<M: Module>(&self) -> &M {
        M::of(self).expect("the module is installed in the current mind")
    }

    /// A module's state in the current mind, to change.
    ///
    /// # Panics
    /// As [`Session::module`].
    #[inline]
    pub fn module_mut<M: Module>(&mut self) -> &mut M {
        M::of_mut(self).expect("the module is installed in the current mind")
    }

    /// Whether the current mind has a module.
    pub fn has_module<M: Module>(&self) -> bool {
        M::of(self).is_some()
    }
}
