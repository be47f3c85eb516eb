//! Conflict resolution: finding the productions that match, and selecting the one with the highest utility.
//!
//! Invariant: matching productions draw their noise in order of definition, however they were found.

use super::index::Candidates;
use super::matching::{self, Near};
use super::{ProductionId, Sign, fire, utility};
use crate::event::{Detail, Event, EventKind, FIRST, LAST, nothing};
use crate::{Result, Session, Value, sym};

static RESOLUTION: EventKind =
    EventKind::new(sym::PROCEDURAL, "CONFLICT-RESOLUTION", Detail::Medium, |session, _| take_turn(session, RESOLVING));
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
    // Matching again finds the near misses, but must not run the model's Lisp a second time.
    let repeatable = session.mind.procedural.rule(id).conditions.iter().all(|it| it.code().is_none());
    let near = if repeatable { session.try_production(id)?.map(|it| it.near).unwrap_or_default() } else { Vec::new() };
    session.command_output(|session| {
        session.instance_text(session.mind.procedural.rule(id), &matching::bound_values(session, id, 0), &near)
    })
});

/// The `data` of a conflict resolution. That of a firing is its production.
const RESOLVING: u32 = u32::MAX;

/// A production that matches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contender {
    pub id: ProductionId,
    /// Where its variables start on the stack of bindings.
    base: u32,
    pub utility: f32,
}

/// A conflict resolution, not yet scheduled.
#[inline]
pub(crate) fn resolution() -> Event {
    RESOLUTION.event().data(RESOLVING)
}

/// Runs a firing or a conflict resolution, given the event's `data`.
#[inline(always)]
pub(crate) fn take_turn(session: &mut Session, data: u32) -> Result {
    if data != RESOLVING {
        return fire::fire(session, ProductionId(data));
    }
    // After a fault in a hook or a condition, the next run must still have a conflict resolution ahead of it.
    resolve(session).inspect_err(|_| wait_for_change(session))
}

#[inline(always)]
pub(super) fn schedule_resolution(session: &mut Session) {
    session.queue.add_turn(session.mind.id, session.now(), LAST, resolution());
}

#[inline]
fn wait_for_change(session: &mut Session) {
    session.mind.procedural.waiting = Some(session.queue.add_turn_after_change(session.mind.id, resolution()));
}

impl Session {
    /// Has a conflict resolution that is waiting for a change happen now.
    pub fn wake_conflict_resolution(&mut self) {
        if self.mind.procedural.waiting.take().is_some_and(|waiting| self.cancel(waiting)) {
            self.schedule(0, 0, resolution());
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

#[inline(never)]
fn resolve(session: &mut Session) -> Result {
    let procedural = &mut session.mind.procedural;
    procedural.waiting = None;
    procedural.contenders.clear();
    let tuning = &procedural.tuning;
    if tuning.mismatch_scale.is_some() | tuning.trace_matching | tuning.trace_conflict_set {
        return resolve_in_full(session);
    }
    find_contenders(session)?;
    utility::draw_all(session)?;
    let winner = best(session);
    ask_hooks(session, winner).map(|choice| conclude(session, choice))
}

/// Acts on what [`ask_hooks`] gave.
#[inline(always)]
fn conclude(session: &mut Session, choice: Option<Option<Contender>>) {
    match choice {
        Some(Some(winner)) => select(session, winner),
        Some(None) => wait_for_change(session),
        None => {}
    }
}

/// Finds the matches among the productions that the index offers.
#[inline(always)]
fn find_contenders(session: &mut Session) -> Result {
    let procedural = &mut session.mind.procedural;
    procedural.refresh_index(8 + procedural.standings.len() / 16);
    let mut candidates = Candidates::new();
    let procedural = &session.mind.procedural;
    procedural.productions.index.collect(session, procedural.standings.len(), &mut candidates);
    if candidates.is_empty() {
        return Ok(());
    }
    let (mut base, mut bindings) = (0, std::mem::take(&mut session.mind.procedural.bindings));
    for &id in &candidates {
        let procedural = &session.mind.procedural;
        if !procedural.standing(id).is_active() {
            continue;
        }
        let (checks, variables) = procedural.productions.index.remaining_checks(procedural, id);
        if bindings.len() < base + variables {
            bindings.resize(base + variables, Value::Nil);
        }
        let matches = match matching::run_checks(session, checks, &mut bindings[base..]) {
            None => true,
            Some(at) if !checks[at].needs_lisp() => false,
            Some(_) => {
                session.mind.procedural.bindings = bindings;
                let failed = matching::test(session, id, base, &mut Vec::new())?;
                bindings = std::mem::take(&mut session.mind.procedural.bindings);
                failed.is_none()
            }
        };
        if matches {
            session.mind.procedural.contenders.push(Contender { id, base: base as u32, utility: 0.0 });
            base += variables;
        }
    }
    session.mind.procedural.bindings = bindings;
    Ok(())
}

/// Conflict resolution without the index, as partial matching and the diagnostic traces need.
#[cold]
fn resolve_in_full(session: &mut Session) -> Result {
    let (mut base, mut mismatches) = (0, Vec::<Vec<Near>>::new());
    for id in (0..session.mind.procedural.standings.len() as u32).map(ProductionId) {
        if !session.mind.procedural.standing(id).is_active() {
            continue;
        }
        let mut near = Vec::new();
        match matching::test(session, id, base, &mut near)? {
            Some(at) if session.mind.procedural.tuning.trace_matching => session.model_output(|session| {
                let name = session.shown(session.mind.procedural.rule(id).name);
                format!("  {name} does not match: {}", matching::mismatch(session, id, at, base).reason)
            })?,
            Some(_) => {}
            None => {
                let procedural = &mut session.mind.procedural;
                procedural.contenders.push(Contender { id, base: base as u32, utility: 0.0 });
                base += procedural.program(id).variables.len();
                mismatches.push(near);
            }
        }
    }
    mismatches.iter().enumerate().try_for_each(|(at, near)| utility::draw(session, at, near))?;
    let winner = best(session);
    let choice = ask_hooks(session, winner)?;
    report(session, winner, &mismatches).map(|()| conclude(session, choice))
}

/// The contender with the highest utility that reaches the threshold. A tie goes to the last, or is drawn.
#[inline(always)]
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
fn report(session: &mut Session, winner: Option<Contender>, mismatches: &[Vec<Near>]) -> Result {
    let tuning = session.mind.procedural.tuning;
    for (Contender { id, base, utility }, near) in
        session.mind.procedural.contenders.clone().into_iter().zip(mismatches)
    {
        if tuning.trace_conflict_set && session.is_verbose() {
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
#[inline(always)]
fn ask_hooks(session: &mut Session, winner: Option<Contender>) -> Result<Option<Option<Contender>>> {
    if session.mind.procedural.tuning.conflict_hooks.is_nil() {
        Ok(Some(winner))
    } else {
        call_conflict_hooks(session, winner)
    }
}

#[cold]
fn call_conflict_hooks(session: &mut Session, winner: Option<Contender>) -> Result<Option<Option<Contender>>> {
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
        session.schedule(session.time_parameter(super::ACTION_TIME), 0, resolution());
    }
    Ok(outcome)
}

#[inline(always)]
fn select(session: &mut Session, Contender { id, base, .. }: Contender) {
    let procedural = &mut session.mind.procedural;
    if base > 0 {
        let (base, count) = (base as usize, procedural.program(id).variables.len());
        (0..count).for_each(|at| procedural.bindings[at] = procedural.bindings[base + at]);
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

#[inline(always)]
fn commit(session: &mut Session, id: ProductionId) {
    let now = session.now();
    let procedural = &mut session.mind.procedural;
    procedural.selected = Some(id);
    if procedural.tuning.learning {
        procedural.unrewarded.push((id, now));
    }
    let time = procedural.standing(id).action_time;
    let time = if procedural.tuning.varied_times { session.mind.vary_millis(time) } else { time };
    let firing = fire::FIRED.event().with(session.mind.procedural.rule(id).name).data(id.0);
    session.queue.add_turn(session.mind.id, now + time, 0, firing);
}
