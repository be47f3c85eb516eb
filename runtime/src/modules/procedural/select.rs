//! Conflict resolution: finding the productions that match, and selecting the one with the highest utility.
//!
//! Invariant: matching productions draw their noise in order of definition, however they were found.

use super::matching::{self, Near};
use super::{ProductionId, Sign, fire, utility};
use crate::event::{Detail, Event, EventKind, FIRST, LAST, Wait, nothing};
use crate::{Result, Session, Value, sym};

static RESOLUTION: EventKind = EventKind::new(sym::PROCEDURAL, "CONFLICT-RESOLUTION", Detail::Medium, |session, _| {
    // After a fault in a hook or a condition, the next run must still have a conflict resolution ahead of it.
    resolve(session).inspect_err(|_| wait_for_change(session))
});
static SELECTED: EventKind = EventKind::new(sym::PROCEDURAL, "PRODUCTION-SELECTED", Detail::High, |session, event| {
    announce(session, ProductionId(event.data));
    commit(session, ProductionId(event.data));
    Ok(())
});
static READ: EventKind = EventKind::new(sym::PROCEDURAL, "BUFFER-READ-ACTION", Detail::High, nothing);
static QUERY: EventKind = EventKind::new(sym::PROCEDURAL, "QUERY-BUFFER-ACTION", Detail::High, nothing);
static REQUEST: EventKind = EventKind::new(sym::PROCEDURAL, "MODULE-REQUEST", Detail::Hidden, nothing);
static SHOW: EventKind = EventKind::new(sym::PROCEDURAL, "PRINT-INSTANTIATION", Detail::Hidden, |session, event| {
    let id = ProductionId(event.data);
    session.command_output(|session| session.production_text(id, &matching::bound_values(session, id, 0)))
});

/// A production that matches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contender {
    id: ProductionId,
    /// Where its variables start on the stack of bindings.
    base: u32,
    utility: f32,
}

#[inline]
pub(super) fn schedule_resolution(session: &mut Session) {
    session.schedule(0, LAST, RESOLUTION.event());
}

#[inline]
fn wait_for_change(session: &mut Session) {
    let id = session.schedule_after(Wait { dynamic: true, ..Wait::default() }, RESOLUTION.event());
    session.mind.procedural.waiting = Some(id);
}

impl Session {
    /// Has a conflict resolution that is waiting for a change happen now.
    pub fn wake_conflict_resolution(&mut self) {
        if self.mind.procedural.waiting.take().is_some_and(|waiting| self.cancel(waiting)) {
            self.schedule(0, 0, RESOLUTION.event());
        }
    }
}

impl Event {
    /// Whether this is a conflict resolution.
    #[inline]
    pub fn is_conflict_resolution(&self) -> bool {
        self.is(&RESOLUTION)
    }
}

fn resolve(session: &mut Session) -> Result {
    session.mind.procedural.waiting = None;
    let mut near = Vec::new();
    find_contenders(session, &mut near)?;
    for at in 0..session.mind.procedural.contenders.len() {
        let id = session.mind.procedural.contenders[at].id;
        let own = near.iter().find(|(owner, _)| *owner == id).map_or(&[][..], |(_, near)| near);
        session.mind.procedural.contenders[at].utility = utility::draw(session, id, own)?;
    }
    let winner = best(session);
    let tuning = &session.mind.procedural.tuning;
    let reports = tuning.trace_matching || tuning.trace_conflict_set;
    let choice = if tuning.conflict_hooks.is_true() { ask_hooks(session, winner)? } else { Some(winner) };
    if reports {
        report(session, winner, &near)?;
    }
    match choice {
        Some(Some(winner)) => select(session, winner),
        Some(None) => wait_for_change(session),
        None => {}
    }
    Ok(())
}

#[inline]
fn find_contenders(session: &mut Session, near: &mut Vec<(ProductionId, Vec<Near>)>) -> Result {
    let procedural = &mut session.mind.procedural;
    procedural.refresh_index(8 + procedural.standings.len() / 16);
    procedural.contenders.clear();
    let (tuning, mut candidates) = (&procedural.tuning, std::mem::take(&mut procedural.candidates));
    let (explain, mut unindexed) = (tuning.trace_matching, 0..procedural.standings.len() as u32);
    candidates.clear();
    if tuning.mismatch_scale.is_none() && !explain {
        let index = &session.mind.procedural.productions.index;
        index.collect(session, &mut candidates);
        unindexed.start = index.covers() as u32;
        if !candidates.is_sorted() {
            candidates.sort_unstable();
        }
    }
    let (mut base, mut own) = (0, Vec::new());
    for id in candidates.iter().copied().chain(unindexed.map(ProductionId)) {
        if !session.mind.procedural.standing(id).is_active() {
            continue;
        }
        own.clear();
        match matching::test(session, id, base, &mut own)? {
            Some(at) if explain => session.model_output(|session| {
                let name = session.shown(session.mind.procedural.rule(id).name);
                format!("  {name} does not match: {}", matching::mismatch(session, id, at, base).reason)
            })?,
            Some(_) => {}
            None => {
                let procedural = &mut session.mind.procedural;
                procedural.contenders.push(Contender { id, base: base as u32, utility: 0.0 });
                base += procedural.program(id).variables.len();
                if !own.is_empty() {
                    near.push((id, std::mem::take(&mut own)));
                }
            }
        }
    }
    session.mind.procedural.candidates = candidates;
    Ok(())
}

/// The contender with the highest utility that reaches the threshold. A tie goes to the last, or is drawn.
#[inline]
fn best(session: &mut Session) -> Option<Contender> {
    let mind = &mut *session.mind;
    let contenders = &mind.procedural.contenders;
    let least = mind.procedural.tuning.threshold.unwrap_or(f32::NEG_INFINITY);
    let best = *contenders
        .iter()
        .filter(|it| it.utility >= least)
        .reduce(|a, b| if b.utility >= a.utility { b } else { a })?;
    if !mind.settings.random_ties {
        return Some(best);
    }
    let mut tied: smallvec::SmallVec<[_; 8]> =
        contenders.iter().copied().filter(|it| it.utility == best.utility).collect();
    mind.random.permute(&mut tied, |_, _| false);
    tied.first().copied()
}

#[cold]
fn report(session: &mut Session, winner: Option<Contender>, near: &[(ProductionId, Vec<Near>)]) -> Result {
    let tuning = session.mind.procedural.tuning;
    for Contender { id, base, utility } in session.mind.procedural.contenders.clone() {
        if tuning.trace_conflict_set && session.is_verbose() {
            let near = near.iter().find(|(owner, _)| *owner == id).map_or(&[][..], |(_, near)| near);
            let bindings = matching::bound_values(session, id, base as usize);
            session
                .command_output(|session| session.instance_text(session.mind.procedural.rule(id), &bindings, near))?;
            super::spp::show_utilities(session, id)?;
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
            let learned = session.mind.procedural.standing(id).learned();
            format!("  {name} matches with utility {utility:.3} ({learned:.3} before noise and offsets){verdict}")
        })?;
    }
    Ok(())
}

/// The winner as the hooks leave it, or `None` if one of them put the selection off.
#[cold]
fn ask_hooks(session: &mut Session, winner: Option<Contender>) -> Result<Option<Option<Contender>>> {
    let mut ranked = session.mind.procedural.contenders.clone();
    let is_winner = |it: &Contender| winner.is_some_and(|winner| winner.id == it.id);
    ranked.sort_by(|a, b| b.utility.total_cmp(&a.utility).then(is_winner(b).cmp(&is_winner(a))));
    let names: Vec<_> = ranked.iter().map(|it| session.mind.procedural.rule(it.id).name).collect();
    let (list, mut outcome) = (session.name_list(names.clone()), Some(winner));
    session.call_hooks(session.mind.procedural.tuning.conflict_hooks, &[list], |session, answer| {
        let named = session.decode_text(answer);
        match names.iter().position(|&name| named.is(name)) {
            Some(at) => outcome = Some(Some(ranked[at])),
            None if session.str(answer).is_some() => outcome = None,
            None if answer == Value::Nil => {}
            None => {
                let message = format!("a conflict set hook returned `{}`, which is ignored", session.shown(answer));
                session.complain("rule::hook_answer", message, "return a matching production, a string or `nil`");
            }
        }
    })?;
    if outcome.is_none() {
        session.schedule(session.time_parameter(super::ACTION_TIME), 0, RESOLUTION.event());
    }
    Ok(outcome)
}

#[inline]
fn select(session: &mut Session, Contender { id, base, .. }: Contender) {
    let procedural = &mut session.mind.procedural;
    if base > 0 {
        let (base, count) = (base as usize, procedural.program(id).variables.len());
        procedural.bindings.copy_within(base..base + count, 0);
    }
    let breaks = procedural.standing(id).breaks;
    if breaks || session.wants_every_event() {
        session.schedule(0, FIRST, SELECTED.event().with(session.mind.procedural.rule(id).name).data(id.0));
    } else {
        // The selection and its request to the `production` buffer would be the next two events.
        session.running.events += 2;
        commit(session, id);
    }
    for at in 0..session.mind.procedural.program(id).forewarned.len() {
        let entry = &session.registry.buffers[session.mind.procedural.program(id).forewarned[at].index()];
        (entry.handlers.request_expected)(session, entry.name);
    }
    if breaks {
        let reason = format!("PRODUCTION {}", session.princ(session.mind.procedural.rule(id).name.into()));
        let reason = session.symbols.text(&reason);
        session.schedule(0, FIRST, SHOW.event().data(id.0));
        session.schedule(0, FIRST, Event::stop().with(reason));
    }
}

/// Schedules the events that only show what a selection tested.
fn announce(session: &mut Session, id: ProductionId) {
    if session.mind.procedural.tuning.trace_conditions && session.is_verbose() {
        let tests = session.mind.procedural.rule(id).tests().map(|test| {
            if test.sign == Sign::Chunk { &READ } else { &QUERY }.event().with(session.buffer(test.buffer).name)
        });
        for event in tests.collect::<Vec<_>>() {
            session.schedule(0, 0, event);
        }
    }
    session.schedule(0, FIRST, REQUEST.event().with(sym::PRODUCTION));
}

#[inline]
fn commit(session: &mut Session, id: ProductionId) {
    let now = session.now();
    let procedural = &mut session.mind.procedural;
    procedural.selected = Some(id);
    if procedural.tuning.learning {
        procedural.unrewarded.push((id, now));
    }
    let time = procedural.standing(id).action_time;
    let time = if procedural.tuning.varied_times { session.mind.vary_millis(time) } else { time };
    session.schedule(time, 0, fire::FIRED.event().with(session.mind.procedural.rule(id).name).data(id.0));
}
