//! What a task adds to the hands: requests, each answered by a Lisp function, and a keyboard. They outlive models.

use super::{MOTOR, MOTOR_COMMAND, requests, styles};
use crate::core::chunk::Spec;
use crate::core::module::State;
use crate::core::sym;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::stages::CMD;

/// A value of `cmd` that a task has added.
#[derive(Clone, Copy, Debug)]
struct Extension {
    name: Symbol,
    /// Its chunk type, as `chunk-type` takes it.
    definition: Value,
    function: Value,
}

/// Those that a session has.
#[derive(Clone, Default)]
pub(super) struct Extensions {
    requests: Vec<Extension>,
    /// The object that takes the standard keyboard's place.
    keyboard: Option<Value>,
}

impl State for Extensions {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        self.requests.iter().flat_map(|added| [added.definition, added.function]).chain(self.keyboard).for_each(visit);
    }
}

fn extensions(session: &Session) -> &[Extension] {
    &session.session_state::<Extensions>(MOTOR).requests
}

pub(super) fn default_keyboard(session: &Session) -> Option<Value> {
    session.session_state::<Extensions>(MOTOR).keyboard
}

pub(super) fn set_default_keyboard(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let present = default_keyboard(session);
    if let Some(&keyboard) = arguments.first() {
        session.discard_snapshots();
        session.session_state_mut::<Extensions>(MOTOR).keyboard = keyboard.filled();
    }
    Ok(present.into())
}

/// The chunk type of an added request, as `chunk-type` takes it.
pub(super) fn definition(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    Ok(extensions(session).iter().find(|it| arguments[0].is(it.name)).map(|it| it.definition).into())
}

/// Gives a new mind the chunk type and the chunk of each added request.
pub(super) fn define(session: &mut Session) {
    for at in 0..extensions(session).len() {
        let Extension { name, definition, .. } = extensions(session)[at];
        if session.define_chunk_type(definition).is_some() && session.chunk_named(name).is_none() {
            let chunk = session.create_chunk(name, []);
            session.set_slot(chunk, CMD, name.into());
            session.mind.chunks[chunk].immutable = true;
        }
    }
}

/// Passes a request to the function that was added for its command. False if there is none.
pub(super) fn offer(session: &mut Session, command: Option<Symbol>, request: &Spec) -> Result<bool> {
    let Some(&added) = extensions(session).iter().find(|it| Some(it.name) == command) else { return Ok(false) };
    let arguments = [session.instance(MOTOR).unwrap_or(MOTOR.into()), session.spec_value(request)];
    session.call(added.function, &arguments).map(|_| true)
}

/// Adds a request, unless its name is taken by another.
pub(super) fn add(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    styles::load(session)?;
    let mut parts: Vec<_> = session.lisp.items(arguments[0]).collect();
    let head = parts.first().copied().unwrap_or_default();
    let Some(name) = session.lisp.uncons(head).map_or(head, |(name, _)| name).symbol() else {
        return Err(session.expected("a chunk type, such as `(hold-key key)`", arguments[0]));
    };
    if !session.lisp.is_callable(arguments[1]) {
        return Err(session.expected("a function of your own, which takes the module's name and a spec", arguments[1]));
    }
    if requests::is_built_in(session, name) || extensions(session).iter().any(|it| it.name == name) {
        let message = format!("`manual` takes `{}` requests already", session.shown(name));
        let help = "choose another name, or take yours away first with `remove-manual-request`";
        return Err(session.fault_at(None, "motor::taken", message, help).into());
    }
    if head.is(name) {
        let parent = session.lisp.list([sym::INCLUDE.into(), MOTOR_COMMAND.into()]);
        parts[0] = session.lisp.list([head, parent]);
    }
    parts.push(session.lisp.list([CMD.into(), name.into()]));
    let definition = session.lisp.list(parts);
    session.discard_snapshots();
    session.session_state_mut::<Extensions>(MOTOR).requests.push(Extension {
        name,
        definition,
        function: arguments[1],
    });
    Ok(Value::T)
}

pub(super) fn remove(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let at = extensions(session).iter().position(|it| arguments[0].is(it.name));
    let at = at.ok_or_else(|| session.expected("a request that `extend-manual-requests` added", arguments[0]))?;
    session.session_state_mut::<Extensions>(MOTOR).requests.remove(at);
    Ok(Value::T)
}
