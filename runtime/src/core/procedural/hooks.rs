//! Calling the model's hooks.

use crate::lisp::{Result, Session, Value};

/// Calls each of a list of hooks, and hands each answer to `take`.
#[inline]
pub(super) fn call_all(
    session: &mut Session,
    hooks: Value,
    arguments: &[Value],
    mut take: impl FnMut(&mut Session, Value),
) -> Result {
    if hooks.is_nil() {
        return Ok(());
    }
    for hook in session.lisp.items(hooks).collect::<smallvec::SmallVec<[_; 4]>>() {
        let answer = session.call_hook(hook, arguments)?;
        take(session, answer);
    }
    Ok(())
}

/// What a hook answers, if there is one and it answers with a number.
#[inline]
pub(super) fn ask(session: &mut Session, hook: Value, arguments: &[Value]) -> Result<Option<f32>> {
    Ok(if hook.is_nil() { None } else { session.call_hook(hook, arguments)?.float() })
}

/// Whether anything wants to be told of each firing.
#[inline(always)]
pub(super) fn follow_firings(session: &Session) -> bool {
    session.mind.procedural.tuning.cycle_hooks.is_true() | session.mind.settings.has_firing_hooks
}

#[cold]
pub(super) fn tell_of_firing(session: &mut Session) -> Result {
    call_all(session, session.mind.procedural.tuning.cycle_hooks, &[session.mind.last_fired.into()], |_, _| {})?;
    if session.mind.settings.has_firing_hooks { session.tell_firing_hooks() } else { Ok(()) }
}
