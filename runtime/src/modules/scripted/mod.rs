//! Modules that a model file writes in Lisp, with `define-module`.
//!
//! Each has an instance in every model, made once by its creation function, and its functions get that instance
//! first. One set of handlers serves them all, by finding the definition that owns a buffer.

mod commands;

pub(crate) use commands::COMMANDS;

use crate::buffer::BufferId;
use crate::chunk::{ChunkId, Spec};
use crate::module::Handlers;
use crate::{Module, Result, Session, Symbol, Value, sym};

/// What `define-module` was given. A function that was left out is `nil`.
#[derive(Clone, Default)]
pub(crate) struct Definition {
    name: Value,
    creation: Value,
    /// Before the parameters get their defaults, after that, and after the model's body.
    reset: [Value; 3],
    query: Value,
    request: Value,
    modify: Value,
    params: Value,
    cleared: Value,
    /// At the start of a run, and at its end.
    run: [Value; 2],
    parameters: Vec<Setting>,
}

/// A parameter that a module owns, or only hears about.
#[derive(Clone, Copy)]
struct Setting {
    name: Symbol,
    owned: bool,
    test: Value,
    requirement: Value,
}

impl Definition {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        let single = [self.creation, self.query, self.request, self.modify, self.params, self.cleared];
        let of_parameters = self.parameters.iter().flat_map(|setting| [setting.test, setting.requirement]);
        single.into_iter().chain(self.reset).chain(self.run).chain(of_parameters).for_each(visit);
    }
}

#[derive(Clone, Default)]
struct Scripted;

static HANDLERS: Handlers = Handlers { create: |_| {}, ..Handlers::of::<Scripted>() };

impl Module for Scripted {
    const NAME: &'static str = "SCRIPTED";

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        pass_on(session, buffer, request, |definition| definition.request)
    }

    fn modify(session: &mut Session, buffer: Symbol, changes: &Spec) -> Result {
        pass_on(session, buffer, changes, |definition| definition.modify)
    }

    fn buffer_cleared(session: &mut Session, buffer: Symbol, chunk: ChunkId) -> Result {
        let chunk = session.chunk(chunk).name.into();
        call_all(session, |definition| definition.cleared, &[buffer.into(), chunk])
    }
}

/// Calls one of a module's functions, if it has that one, with its instance first.
fn call(
    session: &mut Session,
    at: usize,
    pick: impl Fn(&Definition) -> Value,
    rest: &[Value],
) -> Result<Option<Value>> {
    let function = session.registry.scripted.get(at).and_then(|definition| pick(definition).filled());
    let Some((function, &instance)) = function.zip(session.mind.instances.get(at)) else { return Ok(None) };
    session.call_hook(function, &[&[instance], rest].concat()).map(Some)
}

fn call_all(session: &mut Session, pick: impl Fn(&Definition) -> Value, rest: &[Value]) -> Result {
    (0..session.registry.scripted.len()).try_for_each(|at| call(session, at, &pick, rest).map(drop))
}

fn position(session: &Session, module: Symbol) -> Option<usize> {
    session.registry.scripted.iter().position(|definition| definition.name.is(module))
}

fn owner(session: &Session, buffer: BufferId) -> Option<usize> {
    position(session, session.registry.buffers[buffer.index()].module)
}

fn pass_on(session: &mut Session, buffer: Symbol, spec: &Spec, pick: fn(&Definition) -> Value) -> Result {
    let Some(at) = session.find_buffer(buffer).and_then(|buffer| owner(session, buffer)) else { return Ok(()) };
    let spec = session.spec_value(spec);
    if call(session, at, pick, &[buffer.into(), spec])?.is_none() {
        let message = format!("the module of `{}` has no function for this request", session.shown(buffer));
        session.complain("buffer::request", message, "give `define-module` a `:request` or `:buffer-mod` function");
    }
    Ok(())
}

/// Makes the current mind's instances, if it needs any and has none. True if it did.
pub(crate) fn create_instances(session: &mut Session) -> Result<bool> {
    let missing = session.mind.instances.len()..session.registry.scripted.len();
    for at in missing.clone() {
        let (creation, model) = (session.registry.scripted[at].creation.filled(), session.current_model().into());
        let instance = creation.map_or(Ok(Value::Nil), |creation| session.call_hook(creation, &[model]))?;
        session.mind.instances.push(instance);
    }
    Ok(!missing.is_empty())
}

/// Calls the reset functions of one stage. After the first, the modules hear their parameters' defaults.
pub(crate) fn reset(session: &mut Session, stage: usize) -> Result {
    call_all(session, |definition| definition.reset[stage], &[])?;
    for at in (0..session.registry.scripted.len()).filter(|_| stage == 0) {
        for setting in session.registry.scripted[at].parameters.clone() {
            tell(session, at, setting.name, session.parameter(setting.name))?;
        }
    }
    Ok(())
}

/// Tells the current mind's modules that a run starts, or has ended.
pub(crate) fn run_changed(session: &mut Session, ended: bool) -> Result {
    if session.registry.scripted.iter().all(|definition| definition.run[usize::from(ended)].is_nil()) {
        return Ok(());
    }
    session.for_each_model(|session| call_all(session, |definition| definition.run[usize::from(ended)], &[]))
}

fn tell(session: &mut Session, at: usize, name: Symbol, value: Value) -> Result {
    let setting = session.lisp.cons(name.into(), value);
    call(session, at, |definition| definition.params, &[setting]).map(drop)
}

fn settings(session: &Session, name: Symbol) -> impl Iterator<Item = (usize, Setting)> + '_ {
    let all = session.registry.scripted.iter().enumerate();
    all.flat_map(move |(at, it)| it.parameters.iter().filter(move |it| it.name == name).map(move |&it| (at, it)))
}

/// Tells the modules that own or follow a parameter of its new value.
pub(crate) fn parameter_set(session: &mut Session, name: Symbol, value: Value) -> Result {
    settings(session, name).collect::<Vec<_>>().into_iter().try_for_each(|(at, _)| tell(session, at, name, value))
}

/// A parameter's value, if one of these modules owns it.
pub(crate) fn parameter_value(session: &mut Session, name: Symbol) -> Result<Option<Value>> {
    let owner = settings(session, name).find(|(_, setting)| setting.owned);
    owner.map_or(Ok(None), |(at, _)| call(session, at, |definition| definition.params, &[name.into()]))
}

/// What a parameter must be, if its module's test refuses this value.
pub(crate) fn objection(session: &mut Session, name: Symbol, value: Value) -> Result<Option<String>> {
    let Some((_, setting)) = settings(session, name).find(|(_, it)| it.owned && it.test.is_true()) else {
        return Ok(None);
    };
    Ok(session.call_hook(setting.test, &[value])?.is_nil().then(|| session.princ(setting.requirement)))
}

impl Session {
    /// Whether only Lisp can answer this query of a buffer, so that it needs [`Session::ask`].
    pub fn needs_asking(&self, buffer: BufferId, query: Symbol) -> bool {
        query != sym::BUFFER && owner(self, buffer).is_some()
    }

    /// As [`Session::query`], but for any module, including one written in Lisp.
    pub fn ask(&mut self, buffer: BufferId, query: Symbol, value: Value) -> Result<bool> {
        let Some(at) = owner(self, buffer).filter(|_| query != sym::BUFFER) else {
            return Ok(self.query(buffer, query, value));
        };
        if query == sym::ERROR {
            return Ok(self.ask(buffer, sym::STATE, sym::ERROR.into())? == value.is_true());
        }
        let arguments = [self.buffer(buffer).name.into(), query.into(), value];
        Ok(call(self, at, |definition| definition.query, &arguments)?.is_some_and(Value::is_true))
    }

    /// The instance of a module written in Lisp, in the current mind.
    pub fn instance(&self, module: Symbol) -> Option<Value> {
        self.mind.instances.get(position(self, module)?).copied()
    }
}
