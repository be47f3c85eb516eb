//! What watches or overrules a conflict resolution: `:conflict-set-hook`, the traces of matching, and `pbreak`.

use super::conflict_set::{self, Contender};
use super::{ProductionId, Sign, hooks, matching, print, spp};
use crate::core::event::{Detail, Event, EventKind, FIRST, nothing};
use crate::core::sym;
use crate::lisp::{Result, Session, Value};

static READ: EventKind = EventKind::new(sym::PROCEDURAL, "BUFFER-READ-ACTION", Detail::High, nothing);
static SEARCH: EventKind = EventKind::new(sym::PROCEDURAL, "BUFFER-SEARCH", Detail::High, nothing);
static QUERY: EventKind = EventKind::new(sym::PROCEDURAL, "QUERY-BUFFER-ACTION", Detail::High, nothing);
static REQUEST: EventKind = EventKind::new(sym::PROCEDURAL, "MODULE-REQUEST", Detail::Hidden, nothing);
static SHOW: EventKind = EventKind::new(sym::PROCEDURAL, "PRINT-INSTANTIATION", Detail::Hidden, |session, event| {
    let id = ProductionId(event.data);
    // Matching again finds the near misses, but must not run the model's Lisp a second time.
    let repeatable = session.mind.procedural.rule(id).conditions.iter().all(|it| it.code().is_none());
    let near = if repeatable { session.try_production(id)?.map(|it| it.near).unwrap_or_default() } else { Vec::new() };
    session.command_output(|session| {
        print::instance_text(session, session.mind.procedural.rule(id), &matching::bound_values(session, id, 0), &near)
    })
});

/// What a conflict resolution comes to.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    Production(Contender),
    Nothing,
    /// A hook has put the selection off for one action time.
    Postponed,
}

impl From<Option<Contender>> for Choice {
    #[inline(always)]
    fn from(winner: Option<Contender>) -> Self {
        winner.map_or(Self::Nothing, Self::Production)
    }
}

/// Lets the hooks overrule the winner, and the traces show the conflict set.
pub(super) fn review(session: &mut Session, winner: Option<Contender>) -> Result<Choice> {
    let choice = ask_hooks(session, winner)?;
    let tuning = &session.mind.procedural.tuning;
    if tuning.trace_matching || tuning.trace_conflict_set {
        report(session, winner)?;
    }
    Ok(choice)
}

/// The choice as `:conflict-set-hook` leaves it.
fn ask_hooks(session: &mut Session, winner: Option<Contender>) -> Result<Choice> {
    if session.mind.procedural.tuning.conflict_hooks.is_nil() {
        return Ok(winner.into());
    }
    let mut ranked = session.mind.procedural.contenders.clone();
    let is_winner = |it: &Contender| winner.is_some_and(|winner| winner.id == it.id);
    ranked.sort_by(|a, b| b.utility.total_cmp(&a.utility).then(is_winner(b).cmp(&is_winner(a))));
    let names: Vec<_> = ranked.iter().map(|it| session.mind.procedural.rule(it.id).name).collect();
    let (list, mut choice) = (session.name_list(names.clone()), winner.into());
    hooks::call_all(session, session.mind.procedural.tuning.conflict_hooks, &[list], |session, answer| {
        let named = session.decode_text(answer);
        match names.iter().position(|&name| named.is(name)) {
            Some(at) => choice = Choice::Production(ranked[at]),
            None if session.str(answer).is_some() => choice = Choice::Postponed,
            None if answer == Value::Nil => {}
            None => {
                let message = format!("a conflict set hook returned `{}`, which is ignored", session.shown(answer));
                session.complain("rule::hook_answer", message, "return a matching production, a string or `nil`");
            }
        }
    })?;
    Ok(choice)
}

/// Prints the conflict set, as `:cst` and `:crt` ask.
fn report(session: &mut Session, winner: Option<Contender>) -> Result {
    let tuning = session.mind.procedural.tuning;
    for (at, Contender { id, base, utility, .. }) in session.mind.procedural.contenders.clone().into_iter().enumerate()
    {
        if tuning.trace_conflict_set && session.is_verbose() {
            let bindings = matching::bound_values(session, id, base as usize);
            session.command_output(|session| {
                print::instance_text(
                    session,
                    session.mind.procedural.rule(id),
                    &bindings,
                    conflict_set::near_misses(session, at),
                )
            })?;
            spp::show_utilities(session, id)?;
        }
        if !tuning.trace_matching {
            continue;
        }
        session.model_output(|session| {
            let verdict = match winner {
                Some(winner) if winner.id == id => ", the highest",
                _ if tuning.threshold.is_some_and(|least| utility < least) => ", below the threshold",
                _ => "",
            };
            let name = session.shown(session.mind.procedural.rule(id).name);
            let learned = session.mind.procedural.parameters(id).learned();
            format!("  {name} matches with utility {utility:.3} ({learned:.3} before noise and offsets){verdict}")
        })?;
    }
    Ok(())
}

/// Schedules the events that only show what a selection tested.
pub(super) fn show_selection(session: &mut Session, id: ProductionId) {
    if session.mind.procedural.tuning.trace_conditions && session.is_verbose() {
        let tests = session.mind.procedural.rule(id).tests().map(|test| {
            let read = if session.is_searched(test.buffer) { &SEARCH } else { &READ };
            if test.sign == Sign::Chunk { read } else { &QUERY }.event().with(session.buffer(test.buffer).name)
        });
        for event in tests.collect::<Vec<_>>() {
            session.schedule(0, 0, event);
        }
    }
    session.schedule(0, FIRST, REQUEST.event().with(sym::PRODUCTION));
}

/// Shows a production that has been selected, and stops the run.
#[cold]
pub(super) fn break_at(session: &mut Session, id: ProductionId) {
    let reason = format!("PRODUCTION {}", session.princ(session.mind.procedural.rule(id).name.into()));
    let reason = session.symbols.text(&reason);
    session.schedule(0, FIRST, SHOW.event().data(id.0));
    session.schedule(0, FIRST, Event::stop().with(reason));
}
