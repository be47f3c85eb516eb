//! Conflict resolution: finding the productions that match, and selecting the one with the highest utility.
//!
//! Invariant: matching productions draw their noise in order of definition, however they were found.

use std::hint::cold_path;

use super::matching::{self, Near, View};
use super::program::Check;
use super::{ProductionId, Sign, fire, utility};
use crate::event::{Detail, Event, EventKind, FIRST, LAST, nothing};
use crate::run::Leeway;
use crate::{Mind, Result, Session, Value, sym};

static RESOLUTION: EventKind = EventKind::new(sym::PROCEDURAL, "CONFLICT-RESOLUTION", Detail::Medium, |session, _| {
    take_turns(session, RESOLVING, Leeway::NONE)
});
static SELECTED: EventKind = EventKind::new(sym::PROCEDURAL, "PRODUCTION-SELECTED", Detail::High, |session, event| {
    announce(session, ProductionId(event.data));
    commit(session, ProductionId(event.data), Leeway::NONE);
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
    /// Whether only Lisp can say that it matches, and has not been asked yet.
    doubtful: bool,
}

impl Contender {
    fn new(id: ProductionId, base: usize, doubtful: bool) -> Self {
        Self { id, base: base as u32, utility: 0.0, doubtful }
    }
}

/// A conflict resolution, not yet scheduled.
#[inline]
pub(crate) fn resolution() -> Event {
    RESOLUTION.event().data(RESOLVING)
}

/// Runs a firing or a conflict resolution, given the event's `data`, and then those that nothing comes between.
#[inline(never)]
pub(crate) fn take_turns(session: &mut Session, mut data: u32, leeway: Leeway) -> Result {
    while data == RESOLVING || fire::fire(session, ProductionId(data), leeway)? {
        let Some(firing) = resolve(session, leeway)? else { break };
        data = firing.0;
    }
    Ok(())
}

#[inline(always)]
pub(super) fn schedule_resolution(session: &mut Session) {
    session.queue.add_turn(session.mind.id, session.now(), LAST, resolution());
}

#[inline(never)]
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

/// Resolves a conflict. Gives the winner if its firing is left for the caller to do at once.
#[inline(always)]
fn resolve(session: &mut Session, leeway: Leeway) -> Result<Option<ProductionId>> {
    session.mind.procedural.waiting = None;
    if session.mind.procedural.tuning.is_attended {
        cold_path();
        return carefully(session, resolve_attended).map(|()| None);
    }
    if find_contenders(session) {
        cold_path();
        carefully(session, settle_doubts)?;
    }
    session.mind.procedural.fetch_contenders();
    let highest = utility::draw_all(&mut session.mind);
    let Some(&Contender { id, base, .. }) = winner(&mut session.mind, highest) else {
        wait_for_change(session);
        return Ok(None);
    };
    Ok(select(session, id, base, leeway).then_some(id))
}

/// Does a part of a conflict resolution that may run Lisp. After a fault there, the next run must still have a
/// conflict resolution ahead of it.
#[inline(never)]
fn carefully(session: &mut Session, work: fn(&mut Session) -> Result) -> Result {
    work(session).inspect_err(|_| wait_for_change(session))
}

/// A conflict resolution that hooks, partial matching or the diagnostic traces take part in.
fn resolve_attended(session: &mut Session) -> Result {
    let tuning = &session.mind.procedural.tuning;
    if tuning.mismatch_scale.is_some() || tuning.trace_matching || tuning.trace_conflict_set {
        return resolve_in_full(session);
    }
    find_contenders(session);
    settle_doubts(session)?;
    (0..session.mind.procedural.contenders.len()).try_for_each(|at| utility::draw(session, at, &[]))?;
    let winner = best(session);
    ask_hooks(session, winner).map(|choice| conclude(session, choice))
}

/// Acts on what [`ask_hooks`] gave.
fn conclude(session: &mut Session, choice: Option<Option<Contender>>) {
    match choice {
        Some(Some(winner)) => drop(select(session, winner.id, winner.base, Leeway::NONE)),
        Some(None) => wait_for_change(session),
        None => {}
    }
}

/// The matches that have been found so far.
struct Found {
    contenders: Vec<Contender>,
    bindings: Vec<Value>,
    /// How many of the bindings belong to those.
    bound: usize,
    any_doubtful: bool,
}

impl Found {
    #[inline(always)]
    fn consider(&mut self, view: &mut View, id: ProductionId, checks: &[Check], variables: u16) {
        let end = self.bound + usize::from(variables);
        if self.bindings.len() < end {
            cold_path();
            self.bindings.resize(end, Value::Nil);
        }
        let doubtful = match view.run(checks, &mut self.bindings[self.bound..]).first() {
            Some(check) if !check.needs_lisp() => return,
            open => open.is_some(),
        };
        self.contenders.push(Contender::new(id, self.bound, doubtful));
        self.any_doubtful |= doubtful;
        self.bound = end;
    }

    /// Considers the productions that are newer than the index.
    #[inline(never)]
    fn consider_newer(&mut self, session: &Session) {
        let procedural = &session.mind.procedural;
        for id in (procedural.productions.index.covers as u32..procedural.standings.len() as u32).map(ProductionId) {
            let program = procedural.program(id);
            self.consider(&mut View::new(session), id, &program.checks, program.variable_count());
        }
    }
}

/// Finds the productions that match as far as can be told without Lisp, disabled or not. True if any needs it.
#[inline(always)]
fn find_contenders(session: &mut Session) -> bool {
    let procedural = &mut session.mind.procedural;
    let has_newer = procedural.productions.index.covers < procedural.productions.all.len();
    if has_newer {
        cold_path();
        procedural.refresh_index(8 + procedural.standings.len() / 16);
    }
    let (contenders, bindings) = (std::mem::take(&mut procedural.contenders), std::mem::take(&mut procedural.bindings));
    let mut found = Found { contenders, bindings, bound: 0, any_doubtful: false };
    found.contenders.clear();
    let index = &session.mind.procedural.productions.index;
    index.offer(
        &mut View::new(session),
        #[inline(always)]
        |view, id, checks, variables| found.consider(view, id, checks, variables),
    );
    if has_newer {
        cold_path();
        found.consider_newer(session);
    }
    if !found.contenders.is_sorted_by_key(|contender| contender.id) {
        found.contenders.sort_unstable_by_key(|contender| contender.id);
    }
    let procedural = &mut session.mind.procedural;
    (procedural.contenders, procedural.bindings) = (found.contenders, found.bindings);
    found.any_doubtful
}

/// Runs the Lisp in the contenders' conditions, in order of definition, and keeps the active ones that pass.
fn settle_doubts(session: &mut Session) -> Result {
    let mut kept = 0;
    for at in 0..session.mind.procedural.contenders.len() {
        let contender = session.mind.procedural.contenders[at];
        let Contender { id, base, doubtful, .. } = contender;
        let is_active = session.mind.procedural.standing(id).is_active();
        if is_active && (!doubtful || matching::test(session, id, base as usize, &mut Vec::new())?.is_none()) {
            session.mind.procedural.contenders[kept] = contender;
            kept += 1;
        }
    }
    session.mind.procedural.contenders.truncate(kept);
    Ok(())
}

/// Conflict resolution without the index, as partial matching and the diagnostic traces need.
#[cold]
fn resolve_in_full(session: &mut Session) -> Result {
    let (mut base, mut mismatches) = (0, Vec::<Vec<Near>>::new());
    session.mind.procedural.contenders.clear();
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
                procedural.contenders.push(Contender::new(id, base, false));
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

/// The winner among contenders that have their utilities.
fn best(session: &mut Session) -> Option<Contender> {
    let mut highest = Highest::NONE;
    session.mind.procedural.contenders.iter().enumerate().for_each(|(at, it)| highest.offer(at, it.utility));
    winner(&mut session.mind, highest).copied()
}

/// The highest utility so far, and the place of the last contender that has it.
#[derive(Clone, Copy)]
pub(super) struct Highest {
    utility: f32,
    at: usize,
}

impl Highest {
    pub const NONE: Self = Self { utility: f32::NEG_INFINITY, at: usize::MAX };

    #[inline(always)]
    pub fn offer(&mut self, at: usize, utility: f32) {
        self.at = std::hint::select_unpredictable(utility >= self.utility, at, self.at);
        self.utility = if utility > self.utility { utility } else { self.utility };
    }
}

/// The contender with the highest utility, if that reaches the threshold. A tie goes to the last, or is drawn.
#[inline(always)]
fn winner(mind: &mut Mind, Highest { utility, at }: Highest) -> Option<&Contender> {
    if at >= mind.procedural.contenders.len() || mind.procedural.tuning.threshold.is_some_and(|least| utility < least) {
        return None;
    }
    if mind.settings.random_ties { draw_among_tied(mind, utility) } else { mind.procedural.contenders.get(at) }
}

#[inline(never)]
fn draw_among_tied(mind: &mut Mind, utility: f32) -> Option<&Contender> {
    let mut tied: smallvec::SmallVec<[_; 8]> =
        mind.procedural.contenders.iter().filter(|it| it.utility == utility).collect();
    mind.random.permute(&mut tied, |_, _| false);
    tied.first().copied()
}

#[cold]
fn report(session: &mut Session, winner: Option<Contender>, mismatches: &[Vec<Near>]) -> Result {
    let tuning = session.mind.procedural.tuning;
    for (Contender { id, base, utility, .. }, near) in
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
fn ask_hooks(session: &mut Session, winner: Option<Contender>) -> Result<Option<Option<Contender>>> {
    if session.mind.procedural.tuning.conflict_hooks.is_nil() {
        return Ok(Some(winner));
    }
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

/// Selects a contender. True if its firing is left for the caller to do at once.
#[inline(always)]
fn select(session: &mut Session, id: ProductionId, base: u32, leeway: Leeway) -> bool {
    let procedural = &mut session.mind.procedural;
    let plan = procedural.productions.plans.of(id);
    if plan.variables > 0 && base > 0 {
        let own = &mut procedural.bindings[..base as usize + usize::from(plan.variables)];
        (base as usize..own.len()).for_each(|at| own[at - base as usize] = own[at]);
    }
    if plan.forewarns | procedural.standing(id).breaks | session.wants_every_event() {
        cold_path();
        select_openly(session, id);
        return false;
    }
    commit_at_once(session, id, leeway)
}

/// Counts the selection and its request to the `production` buffer, which would be the next two events.
#[inline(always)]
fn commit_at_once(session: &mut Session, id: ProductionId, leeway: Leeway) -> bool {
    session.running.events += 2;
    commit(session, id, leeway)
}

/// A selection that a module, a break or the trace hears of.
#[inline(never)]
fn select_openly(session: &mut Session, id: ProductionId) {
    let breaks = session.mind.procedural.standing(id).breaks;
    if breaks || session.wants_every_event() {
        session.schedule(0, FIRST, SELECTED.event().with(session.mind.procedural.rule(id).name).data(id.0));
    } else {
        commit_at_once(session, id, Leeway::NONE);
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
fn commit(session: &mut Session, id: ProductionId, leeway: Leeway) -> bool {
    let now = session.now();
    let procedural = &mut session.mind.procedural;
    procedural.selected = Some(id);
    if procedural.tuning.learning {
        procedural.unrewarded.push((id, now));
    }
    let time = procedural.standing(id).action_time;
    let time = if procedural.tuning.varied_times { session.mind.vary_millis(time) } else { time };
    if session.skips_to(now + time, leeway) {
        return true;
    }
    let firing = fire::FIRED.event().with(session.mind.procedural.plan(id).name).data(id.0);
    session.queue.add_turn(session.mind.id, now + time, 0, firing);
    false
}
