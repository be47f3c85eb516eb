//! Explaining a run in which events go on and the clock does not.

use mindfield_grammar::Diagnostic;

use super::shortcut::SkipLimit;
use crate::core::time;
use crate::lisp::{Result, Session, Symbol};

/// Goes round the loop a little longer, to name what is in it.
pub(super) fn explain(session: &mut Session) -> Result<Diagnostic> {
    const WATCHED_EVENTS: usize = 1000;
    const MAX_NAMED: usize = 8;
    let (mut rules, mut others) = (Vec::<Symbol>::new(), Vec::new());
    session.kernel.running.skip_limit = SkipLimit::NONE;
    for _ in 0..WATCHED_EVENTS {
        let Some((next, event)) = session.kernel.queue.next().zip(session.kernel.queue.head().cloned()) else { break };
        // A turn that is about something is a firing, and that is its production.
        match event.kind.turn.and(event.arguments[0].symbol()) {
            Some(rule) if !rules.contains(&rule) => rules.push(rule),
            Some(_) => {}
            None => others.push(session.event_details(&event).to_lowercase()),
        }
        session.run_next(next)?;
    }
    let (kind, help, mut names) = match rules.is_empty() {
        true => ("events", "schedule one of them with a delay above zero", others),
        false => {
            let help = "give them an action time above zero (`:dat`, `:at`), or a condition that ends the loop";
            ("productions", help, rules.iter().map(|&rule| session.shown(rule)).collect())
        }
    };
    names.sort();
    names.dedup();
    names.truncate(MAX_NAMED);
    let (time, names) = (time::show(session.now()), names.join("`, `"));
    let message = format!("time has stopped at {time} s: these {kind} repeat without end: `{names}`");
    let place = session.mind.last_fired_place().filter(|_| !rules.is_empty()).or(session.kernel.running.site);
    Ok(session.fault_at(place, "run::endless_instant", message, help).into_error())
}
