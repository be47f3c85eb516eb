//! A production's actions: its Lisp, and what each of the others does to its buffer.

use std::hint::cold_path;

use super::code::Script;
use super::operand::Operand;
use super::plan::{self, Plan};
use super::program::{Action, CLEARING, Entry};
use super::{CodeKind, Procedural, ProductionId, Sign};
use crate::core::chunk::{Spec, Test};
use crate::core::event::{Detail, Event, EventKind, Priority, nothing};
use crate::core::run::Steps;
use crate::core::sym;
use crate::lisp::{Result, Session, Symbol, Value};

static EXTEND: EventKind = EventKind::new(sym::PROCEDURAL, "EXTEND-BUFFER-CHUNK", Detail::High, nothing);
static ERASE: EventKind = EventKind::new(sym::PROCEDURAL, "ERASE-BUFFER", Detail::High, |session, event| {
    event.arguments[0].symbol().map(|buffer| session.erase_buffer(buffer));
    Ok(())
});
/// Reads the chunk of `+buffer> =chunk` only after the production's modifications.
static DIRECT_REQUEST: EventKind =
    EventKind::new(sym::PROCEDURAL, "DIRECT-REQUEST", Detail::Hidden, |session, event| {
        if let (Some(buffer), Some(mut request)) = (event.arguments[0].symbol(), contents(session, event.arguments[1]))
        {
            request.tests.extend(&event.spec.tests);
            session.schedule(
                0,
                50,
                Event::request(buffer, request).by(sym::PROCEDURAL).shown(level(session, Detail::High)),
            );
        }
        Ok(())
    });

/// The actions on buffers of the production that is firing.
#[derive(Clone, Copy)]
pub(super) struct Actions {
    id: ProductionId,
    count: u32,
    is_observed: bool,
}

impl Actions {
    /// With `has_hooks`, something will look at the model between their scheduling and their running.
    #[inline(always)]
    pub fn new(id: ProductionId, plan: &Plan, has_hooks: bool) -> Self {
        Self { id, count: plan.actions, is_observed: has_hooks || plan.stops || !plan.is_fixed }
    }
}

impl Steps for Actions {
    const MIN_PRIORITY: Priority = CLEARING;

    #[inline(always)]
    fn count(self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    fn priority(self, session: &Session, at: usize) -> Priority {
        action(session, self.id, at).priority
    }

    #[inline(always)]
    fn is_observed(self, _: &Session) -> bool {
        self.is_observed
    }

    fn schedule(self, session: &mut Session, at: usize) {
        schedule(session, self.id, at);
    }

    #[inline(always)]
    fn run(self, session: &mut Session, at: usize, last_request: impl FnOnce(&mut Session, Symbol)) -> Result<bool> {
        let actions = &session.mind.procedural.program(self.id).actions;
        let Action { sign, buffer, .. } = actions[at];
        match sign {
            Sign::Clear => session.clear_buffer(buffer).map(|_| true),
            Sign::Request => {
                let is_idle = |it: &Action| it.sign == Sign::Clear && session.buffer(it.buffer).is(sym::EMPTY.into());
                let is_last = actions[at + 1..].iter().all(is_idle);
                let request = instantiate(session, self.id, at);
                if is_last {
                    last_request(session, session.kernel.registry.buffers[buffer.index()].module);
                }
                session.hand_request(buffer, request).map(|()| true)
            }
            _ => modify(session, self.id, at),
        }
    }

    #[inline(always)]
    fn run_silent(self, session: &mut Session) -> usize {
        plan::write_slots(session, self.id)
    }
}

/// Tells the modules that want to know that a production which makes requests of them has been selected.
#[cold]
pub(super) fn forewarn(session: &mut Session, id: ProductionId) -> Result {
    for at in 0..session.mind.procedural.program(id).actions.len() {
        if let &Action { buffer, forewarns: true, .. } = action(session, id, at) {
            let request = expected_request(session, id, at);
            session.warn_of_request(buffer, &request)?;
            session.recycle(request);
        }
    }
    Ok(())
}

/// As much of a selected production's request as its conditions have settled.
fn expected_request(session: &mut Session, id: ProductionId, at: usize) -> Spec {
    let mut request = session.new_spec();
    let (program, bindings) = (session.mind.procedural.program(id), &session.mind.procedural.bindings[..]);
    let known = |operand: Operand| match operand {
        Operand::Variable(variable) if variable >= program.first_computed => None,
        _ => Some(operand.value(bindings)),
    };
    let slot_named = |slot| match program.variables.iter().position(|&variable| variable == slot) {
        Some(variable) => known(Operand::Variable(variable as _))?.symbol(),
        None => Some(slot),
    };
    let action = &program.actions[at];
    if let Some(chunk) = session.chunk_named(action.chunk.and_then(known)) {
        request = session.ordered_slots(&session.chunk(chunk).slots).into_iter().collect();
    }
    let test = |entry: &Entry| Some(Test { slot: slot_named(entry.slot)?, op: entry.op, value: known(entry.value)? });
    request.tests.extend(action.entries.iter().filter_map(test));
    request
}

/// Runs the Lisp in a production's actions.
#[inline(never)]
pub(super) fn run_scripts(session: &mut Session, id: ProductionId) -> Result {
    for at in 0..session.mind.procedural.program(id).scripts.len() {
        let Procedural { productions, bindings, .. } = &mut session.mind.procedural;
        let script = &productions.all[id.index()].program.scripts[at];
        if !script.passes_without_lisp(bindings) {
            let script = script.clone();
            run_script(session, &script)?;
        }
    }
    Ok(())
}

#[inline]
fn run_script(session: &mut Session, script: &Script) -> Result {
    if matches!(script.kind, CodeKind::Eval | CodeKind::SafeEval | CodeKind::Output) {
        return script.evaluate(session, 0).map(drop);
    }
    if !script.bind(session, 0)? {
        for &slot in &script.binds {
            if session.mind.procedural.bindings[usize::from(slot)].is_nil() {
                session.mind.procedural.bindings[usize::from(slot)] = Value::T;
                let message = "an action's `!bind!` gave nil, which a variable cannot hold, so it holds `t`";
                session.complain("rule::bound_nil", message, "have the form return something else, such as `none`");
            }
        }
    }
    Ok(())
}

#[inline]
fn action(session: &Session, id: ProductionId, at: usize) -> &Action {
    &session.mind.procedural.program(id).actions[at]
}

/// An action's slots, with the values of its variables.
#[inline(always)]
fn instantiate(session: &mut Session, id: ProductionId, at: usize) -> Spec {
    let mut tests = session.new_spec().tests;
    let (action, bindings) = (action(session, id, at), &session.mind.procedural.bindings[..]);
    // Growing it in place would keep the list in memory, and reading it back from there stalls the processor.
    if tests.capacity() < action.entries.len() {
        cold_path();
        tests = Vec::with_capacity(action.entries.len());
    }
    tests.clear();
    tests.extend(action.entries.iter().map(|entry| entry.test(bindings)));
    Spec { tests, settled: action.is_settled(bindings) }
}

/// False, with a warning, if the buffer is empty.
#[inline(never)]
fn modify(session: &mut Session, id: ProductionId, at: usize) -> Result<bool> {
    let &Action { sign, buffer, .. } = action(session, id, at);
    if session.chunk_to_modify(buffer).is_none() {
        return Ok(false);
    }
    let spec = instantiate(session, id, at);
    match sign {
        Sign::Modify => session.request_modification(buffer, &spec)?,
        _ => drop(session.modify_buffer(buffer, &spec)),
    }
    session.recycle(spec);
    Ok(true)
}

fn level(session: &Session, shown: Detail) -> Detail {
    if session.mind.procedural.tuning.trace_actions { shown } else { Detail::Hidden }
}

/// A named chunk's slots as a spec, or else a warning.
fn contents(session: &mut Session, name: Value) -> Option<Spec> {
    let chunk = session.known_chunk(name, None).map_err(|fault| session.warn(fault)).ok()?;
    Some(session.ordered_slots(&session.chunk(chunk).slots).into_iter().collect())
}

fn schedule(session: &mut Session, id: ProductionId, at: usize) {
    let &Action { sign, buffer, chunk, dynamic, .. } = action(session, id, at);
    let (name, priority) = (session.buffer(buffer).name, action(session, id, at).priority);
    let chunk = chunk.map(|chunk| chunk.value(&session.mind.procedural.bindings));
    let mut spec = instantiate(session, id, at);
    let Some(extended) = (if dynamic { resolve_dynamic(session, id, sign, &mut spec) } else { Some(false) }) else {
        return;
    };
    let event = match (sign, chunk) {
        (Sign::Clear, _) => Event::clear_buffer(name).spec(spec),
        (Sign::Request, None) => Event::request(name, spec),
        (Sign::Request, Some(chunk)) => DIRECT_REQUEST.event().with(name).and(chunk).spec(spec),
        (Sign::Overwrite, None) if spec.tests.is_empty() => ERASE.event().with(name),
        (Sign::Overwrite, None) => Event::overwrite_buffer_from(name, spec),
        (Sign::Overwrite, Some(chunk)) => match session.known_chunk(chunk, None) {
            Ok(chunk) => Event::overwrite_buffer(name, session.chunk(chunk).name),
            Err(fault) => return session.warn(fault),
        },
        (_, chunk) => {
            let changes = chunk.map_or(Some(spec), |chunk| contents(session, chunk));
            let Some(changes) = changes.filter(|_| session.chunk_to_modify(buffer).is_some()) else { return };
            if sign == Sign::Modify {
                Event::request_modification(name, changes)
            } else {
                Event::modify_buffer(name, changes)
            }
        }
    };
    let shown = if sign == Sign::Clear { Detail::Medium } else { event.detail.max(Detail::High) };
    session.schedule(0, priority, event.by(sym::PROCEDURAL).shown(level(session, shown)));
    if extended && sign != Sign::Request {
        session.schedule(0, priority + 1, EXTEND.event().with(name).shown(level(session, Detail::High)));
    }
}

/// Replaces the variables that name slots or stand inside lists. Says whether the model met a new slot, or
/// gives `None`, with a warning, if the action makes no sense.
#[cold]
fn resolve_dynamic(session: &mut Session, id: ProductionId, sign: Sign, spec: &mut Spec) -> Option<bool> {
    let bound: Vec<_> = session.mind.procedural.firing_values(id).collect();
    let value_of = |name: Symbol| bound.iter().find(|it| it.0 == name).map(|it| it.1);
    let mut extended = false;
    for Test { slot, value, .. } in &mut spec.tests {
        if matches!(value, Value::Cons(_)) {
            *value = session.substitute(*value, &value_of);
        }
        let Some(named) = value_of(*slot) else { continue };
        match named.symbol() {
            Some(name) if session.mind.types.allows(None, name) => *slot = name,
            Some(name) if session.is_plain_name(name) => (*slot, extended) = (name, session.mind.types.extend(name)),
            _ => {
                let message = format!("`{}` cannot name a slot, so this action is ignored", session.shown(named));
                session.complain("rule::slot_name", message, format!("bind `{}` to a name", session.shown(*slot)));
                return None;
            }
        }
    }
    if sign != Sign::Request && !spec.is_plain() {
        let message = "this modification sets one slot twice, and is ignored";
        session.complain("rule::modification", message, "see that its variables name different slots");
        return None;
    }
    Some(extended)
}
