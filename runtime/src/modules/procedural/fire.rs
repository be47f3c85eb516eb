//! Firing a production: its Lisp at once, and then its actions on buffers, each as an event of its priority.
//!
//! When nothing reads the trace and no other event could come between, the actions run in that same order
//! without passing through the queue.

use super::code::Script;
use super::program::Step;
use super::{CodeKind, ProductionId, Sign, select, utility};
use crate::buffer::Edit;
use crate::chunk::{Spec, Test};
use crate::event::{Detail, Event, EventKind, LAST, nothing};
use crate::{Mind, Result, Session, Symbol, Value, sym};

pub(super) static FIRED: EventKind =
    EventKind::new(sym::PROCEDURAL, "PRODUCTION-FIRED", Detail::Low, |session, event| {
        fire(session, ProductionId(event.data))
    });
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

impl Event {
    /// The production that this event fires, if it is a firing.
    #[inline]
    pub fn fired(&self) -> Option<Symbol> {
        self.arguments[0].symbol().filter(|_| self.is(&FIRED))
    }
}

#[inline(never)]
pub(super) fn fire(session: &mut Session, id: ProductionId) -> Result {
    let mind = &mut *session.mind;
    (mind.last_fired, mind.procedural.last_fired) = (Some(mind.procedural.rule(id).name), Some(id));
    let outcome = act(session, id);
    session.mind.procedural.selected = None;
    outcome
}

#[inline(always)]
fn act(session: &mut Session, id: ProductionId) -> Result {
    for at in 0..session.mind.procedural.program(id).scripts.len() {
        let script = session.mind.procedural.program(id).scripts[at].clone();
        run_script(session, &script).inspect_err(|_| select::schedule_resolution(session))?;
    }
    let procedural = &session.mind.procedural;
    let (program, reward) = (procedural.program(id), procedural.standing(id).reward);
    let (steps, is_local) = (program.steps.len(), program.local);
    let observed =
        procedural.tuning.cycle_hooks.is_true() | session.wants_every_event() | session.mind.settings.compiles;
    if observed || !program.simple {
        return schedule_actions(session, id, reward);
    }
    // Where no module hears of the actions, nothing can come between them and the reward either.
    let unhooked = || procedural.tuning.notify_hooks.is_nil() && procedural.tuning.reward_hook.is_nil();
    if reward.is_true() && is_local && unhooked() && !session.monitors.any && !session.queue.is_due_before(LAST) {
        select::schedule_resolution(session);
        (0..steps).try_for_each(|at| perform_step(session, id, at))?;
        session.running.events += 2;
        return utility::propagate(session, reward);
    }
    if reward.is_true() {
        utility::schedule_reward(session, reward);
    }
    select::schedule_resolution(session);
    for at in 0..steps {
        if session.queue.is_due_before(step(session, id, at).priority) {
            (at..steps).for_each(|at| schedule_step(session, id, at));
            break;
        }
        perform_step(session, id, at)?;
    }
    Ok(())
}

/// The rest of a firing, with each action as an event.
#[inline(never)]
fn schedule_actions(session: &mut Session, id: ProductionId, reward: Value) -> Result {
    (0..session.mind.procedural.program(id).steps.len()).for_each(|at| schedule_step(session, id, at));
    if session.mind.procedural.program(id).stops {
        let reason = session.symbols.text("Stopped by !stop!");
        session.schedule(0, LAST, Event::stop().with(reason));
    }
    if reward.is_true() {
        utility::schedule_reward(session, reward);
    }
    select::schedule_resolution(session);
    session.call_hooks(session.mind.procedural.tuning.cycle_hooks, &[session.mind.last_fired.into()], |_, _| {})?;
    if session.mind.settings.compiles { crate::modules::compilation::after_firing(session, id) } else { Ok(()) }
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
fn step(session: &Session, id: ProductionId, at: usize) -> &Step {
    &session.mind.procedural.program(id).steps[at]
}

/// A step's slots, with the values of its variables.
#[inline]
fn instantiate(session: &mut Session, id: ProductionId, at: usize) -> Spec {
    let mut spec = session.new_spec();
    let (step, procedural) = (step(session, id, at), &session.mind.procedural);
    spec.tests.extend(step.tests.iter().zip(&step.variables).map(|(test, variable)| match *variable {
        Some(variable) => Test { value: procedural.bindings[usize::from(variable)], ..*test },
        None => *test,
    }));
    spec.settled = step.is_settled(&procedural.bindings);
    spec
}

#[inline(always)]
fn perform_step(session: &mut Session, id: ProductionId, at: usize) -> Result {
    session.running.events += 1;
    let &Step { sign, buffer, .. } = step(session, id, at);
    if sign == Sign::Clear {
        return session.clear_buffer(buffer).map(drop);
    }
    if sign == Sign::Chunk && modify_in_place(session, id, at) {
        return Ok(());
    }
    let spec = instantiate(session, id, at);
    match sign {
        Sign::Request => session.request(buffer, &spec)?,
        Sign::Modify => session.request_modification(buffer, &spec)?,
        _ => drop(session.modify_buffer(buffer, &spec)),
    }
    session.recycle(spec);
    Ok(())
}

/// Writes a modification straight into a buffer's own chunk, if its values need no looking at.
#[inline(always)]
fn modify_in_place(session: &mut Session, id: ProductionId, at: usize) -> bool {
    let Mind { procedural, chunks, buffers, .. } = &mut *session.mind;
    let step = &procedural.program(id).steps[at];
    let ready = !step.tests.is_empty() && !chunks.has_aliases() && step.is_settled(&procedural.bindings);
    let Some(held) = buffers[step.buffer.index()].chunk.filter(|held| ready && held.is_reusable()) else {
        return false;
    };
    let (chunk, buffer) = (&mut chunks[held], step.buffer);
    for (test, variable) in step.tests.iter().zip(&step.variables) {
        chunk
            .slots
            .set(test.slot, *variable.map_or(&test.value, |variable| &procedural.bindings[usize::from(variable)]));
    }
    chunk.copied_from = None;
    session.note_edit(buffer, Edit::Modified);
    true
}

fn level(session: &Session, shown: Detail) -> Detail {
    if session.mind.procedural.tuning.trace_actions { shown } else { Detail::Hidden }
}

/// A named chunk's slots as a spec, or else a warning.
fn contents(session: &mut Session, name: Value) -> Option<Spec> {
    let chunk = session.known_chunk(name, None).map_err(|fault| session.warn(fault)).ok()?;
    Some(session.ordered_slots(&session.chunk(chunk).slots).into_iter().collect())
}

fn schedule_step(session: &mut Session, id: ProductionId, at: usize) {
    let &Step { sign, buffer, chunk, dynamic, .. } = step(session, id, at);
    let (name, priority) = (session.buffer(buffer).name, step(session, id, at).priority);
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
