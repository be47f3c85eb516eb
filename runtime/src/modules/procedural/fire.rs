//! Firing a production: its Lisp at once, and then its actions on buffers, each as an event of its priority.
//!
//! When nothing reads the trace and no other event could come between, the actions run in that same order
//! without passing through the queue.

use std::hint::cold_path;

use super::code::Script;
use super::plan::Plan;
use super::program::{CLEARING, Step};
use super::{CodeKind, Procedural, ProductionId, Sign, select, utility};
use crate::buffer::Edit;
use crate::chunk::{Spec, Test};
use crate::event::{Detail, Event, EventKind, LAST, nothing};
use crate::modules::declarative::retrieval;
use crate::run::Leeway;
use crate::{Mind, Result, Session, Symbol, Value, sym};

pub(super) static FIRED: EventKind =
    EventKind::new(sym::PROCEDURAL, "PRODUCTION-FIRED", Detail::Low, |session, event| {
        select::take_turns(session, event.data, Leeway::NONE)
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

/// Fires a production. True if the next conflict resolution is left for the caller to do at once.
#[inline(always)]
pub(super) fn fire(session: &mut Session, id: ProductionId, leeway: Leeway) -> Result<bool> {
    let outcome = act(session, id, leeway);
    session.mind.procedural.selected = None;
    outcome
}

#[inline(always)]
fn act(session: &mut Session, id: ProductionId, leeway: Leeway) -> Result<bool> {
    let mind = &mut *session.mind;
    let plan = *mind.procedural.plan(id);
    (mind.last_fired, mind.procedural.last_fired) = (Some(plan.name), Some(id));
    // A firing comes after every event of an action's priority, so only its own Lisp can have put one in the way.
    let is_overtaken = plan.has_scripts && run_scripts(session, id)?;
    let (mind, reward) = (&*session.mind, session.mind.procedural.standing(id).reward);
    let observed = mind.procedural.tuning.cycle_hooks.is_true() | session.wants_every_event() | mind.settings.compiles;
    if observed | is_overtaken | !plan.is_simple {
        cold_path();
        return schedule_actions(session, id, reward).map(|()| false);
    }
    let rewards_at_once = reward.is_true() && !schedule_reward_if_needed(session, &plan, reward);
    let done = modify_in_place(session, &plan);
    let goes_on = done == plan.steps as usize && session.skips_to(session.now(), leeway);
    if !goes_on {
        select::schedule_resolution(session);
        if done < plan.steps as usize {
            perform_steps(session, id, done, leeway)?;
        }
    }
    if rewards_at_once {
        session.running.events += 2;
        utility::propagate(session, reward)?;
    }
    Ok(goes_on || session.takes_turn(leeway))
}

/// Schedules a production's reward, unless nothing could come between its actions and that. True if it did.
#[inline(always)]
fn schedule_reward_if_needed(session: &mut Session, plan: &Plan, reward: Value) -> bool {
    let is_heard = !plan.is_local || session.mind.procedural.tuning.watches_rewards || session.monitors.any;
    let needed = is_heard || session.queue.is_due_before(LAST);
    if needed {
        utility::schedule_reward(session, reward);
    }
    needed
}

/// Carries out a production's steps from `at` on, until one of them schedules something that comes before the next.
#[inline(never)]
fn perform_steps(session: &mut Session, id: ProductionId, mut at: usize, leeway: Leeway) -> Result {
    let arrivals = session.queue.arrivals();
    loop {
        let steps = &session.mind.procedural.program(id).steps[..];
        let (&Step { sign, buffer, priority, .. }, count) = (&steps[at], steps.len());
        if session.queue.arrivals() != arrivals && session.queue.is_due_before(priority) {
            cold_path();
            (at..count).for_each(|at| schedule_step(session, id, at));
            return Ok(());
        }
        session.running.events += 1;
        match sign {
            Sign::Clear => session.clear_buffer(buffer).map(drop)?,
            Sign::Request if ends_with_retrieval(session, id, at) && retrieval::may_start_at_once(session, leeway) => {
                session.running.events += (count - at - 1) as u64;
                let request = instantiate(session, id, at);
                return retrieval::start_at_once(session, request);
            }
            Sign::Request => {
                let request = instantiate(session, id, at);
                let entry = &session.registry.buffers[buffer.index()];
                (entry.handlers.take_request)(session, entry.name, request)?;
            }
            _ => modify(session, id, at)?,
        }
        at += 1;
        if at == count {
            return Ok(());
        }
    }
}

/// Whether a step goes to the `retrieval` buffer, and those after it only clear buffers that are empty already.
#[inline(always)]
fn ends_with_retrieval(session: &Session, id: ProductionId, at: usize) -> bool {
    let [step, later @ ..] = &session.mind.procedural.program(id).steps[at..] else { return false };
    let is_idle = |step: &Step| step.sign == Sign::Clear && session.buffer(step.buffer).is(sym::EMPTY.into());
    session.buffer(step.buffer).name == sym::RETRIEVAL && later.iter().all(is_idle)
}

/// Runs the Lisp in a production's actions. True if that scheduled an event that comes before one of the others.
#[inline(never)]
fn run_scripts(session: &mut Session, id: ProductionId) -> Result<bool> {
    for at in 0..session.mind.procedural.program(id).scripts.len() {
        let Procedural { productions, bindings, .. } = &mut session.mind.procedural;
        let script = &productions.all[id.index()].program.scripts[at];
        if !script.passes_without_lisp(bindings) {
            let script = script.clone();
            run_script(session, &script).inspect_err(|_| select::schedule_resolution(session))?;
        }
    }
    Ok(session.queue.is_due_before(CLEARING))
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
#[inline(always)]
fn instantiate(session: &mut Session, id: ProductionId, at: usize) -> Spec {
    let mut tests = session.new_spec().tests;
    let (step, bindings) = (step(session, id, at), &session.mind.procedural.bindings[..]);
    // Growing it in place would keep the list in memory, and reading it back from there stalls the processor.
    if tests.capacity() < step.entries.len() {
        cold_path();
        tests = Vec::with_capacity(step.entries.len());
    }
    tests.clear();
    tests.extend(step.entries.iter().map(|entry| entry.test(bindings)));
    Spec { tests, settled: step.is_settled(bindings) }
}

#[inline(never)]
fn modify(session: &mut Session, id: ProductionId, at: usize) -> Result {
    let &Step { sign, buffer, .. } = step(session, id, at);
    let spec = instantiate(session, id, at);
    match sign {
        Sign::Modify => session.request_modification(buffer, &spec)?,
        _ => drop(session.modify_buffer(buffer, &spec)),
    }
    session.recycle(spec);
    Ok(())
}

/// Writes a production's first modifications straight into the buffers' own chunks, if their values need no looking
/// at. Gives how many steps that took care of.
#[inline(always)]
fn modify_in_place(session: &mut Session, plan: &Plan) -> usize {
    let Session { mind, queue, running, .. } = session;
    let Mind { procedural, chunks, buffers, .. } = &mut **mind;
    let (bindings, mut writes, mut done) = (&procedural.bindings[..], procedural.productions.plans.writes(plan), 0);
    if chunks.has_aliases() || plan.computes && writes.iter().any(|write| write.entry.is_doubtful(bindings)) {
        return 0;
    }
    while let Some(first) = writes.first() {
        let buffer = &mut buffers[first.buffer.index()];
        let Some(chunk) = buffer.chunk.and_then(|held| chunks.reusable_mut(held)) else { break };
        buffer.note(Edit::Modified, queue.now, sym::PROCEDURAL, Some(plan.name));
        chunk.copied_from = None;
        let (own, later) = writes.split_at(first.count as usize);
        own.iter().for_each(|write| chunk.slots.set(write.entry.slot, write.entry.value.value(bindings)));
        (writes, done) = (later, done + 1);
    }
    running.events += done as u64;
    done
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
