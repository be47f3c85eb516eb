//! The cycle of the theory: conflict resolution selects one of the productions that match, and an action time later
//! that production fires.
//!
//! Invariant: a mind always has a firing or a conflict resolution ahead of it, even after a fault.

use std::hint::cold_path;

use super::actions::{self, Actions};
use super::conflict_set::{self, Contender};
use super::review::{self, Choice};
use super::reward::Reward;
use super::utility::{self, Highest};
use super::{ACTION_TIME, ProductionId, chances, hooks};
use crate::core::event::{Detail, Event, EventKind, FIRST, LAST, Priority};
use crate::core::run::{Batch, Continuation, Step, Turn};
use crate::core::sym;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::support::Random;

static RESOLUTION: EventKind = EventKind::turn(sym::PROCEDURAL, "CONFLICT-RESOLUTION", Detail::Medium, take_turn);
static FIRED: EventKind = EventKind::turn(sym::PROCEDURAL, "PRODUCTION-FIRED", Detail::Low, take_turn);
static SELECTED: EventKind = EventKind::new(sym::PROCEDURAL, "PRODUCTION-SELECTED", Detail::High, |session, event| {
    review::show_selection(session, ProductionId(event.data));
    Selection::of(session, ProductionId(event.data)).run(session).map(|firing| session.schedule_turn(firing))
});

/// The `data` of a conflict resolution. That of a firing is its production.
const RESOLVING: u32 = u32::MAX;

/// A conflict resolution, after everything else that happens now.
#[inline(always)]
fn resolution() -> Turn {
    Turn { kind: &RESOLUTION, delay: 0, priority: LAST, data: RESOLVING, argument: Value::Nil }
}

#[inline(never)]
fn take_turn(session: &mut Session, data: u32) -> Result {
    session.take_turns(
        data,
        #[inline(always)]
        |session, data| {
            Ok(match data {
                RESOLVING if session.mind.procedural.tuning.has_hooks | session.is_guided() => {
                    resolve_with_hooks(session)?
                }
                RESOLVING => resolve::<false>(session)?,
                production => fire(session, ProductionId(production))?,
            })
        },
    )
}

#[cold]
#[inline(never)]
fn resolve_with_hooks(session: &mut Session) -> Result<Continuation> {
    resolve::<true>(session)
}

/// Conflict resolution: the highest utility wins, and hooks have the last word. If it selects nothing, the next waits
/// for something to change.
#[inline(always)]
fn resolve<const HAS_HOOKS: bool>(session: &mut Session) -> Result<Continuation> {
    session.mind.procedural.waiting = None;
    let mut winner = if HAS_HOOKS && session.is_guided() && chances::are_known(session) {
        chances::guided_winner(session).inspect_err(|_| wait_for_change(session))?
    } else {
        // A hook that sets the threshold, as models of fatigue do, sets it for the next cycle.
        let before_hooks = HAS_HOOKS.then_some(session.mind.procedural.tuning.threshold);
        let highest = draw::<HAS_HOOKS>(session).inspect_err(|_| wait_for_change(session))?;
        winner(session, highest, before_hooks.unwrap_or(session.mind.procedural.tuning.threshold)).copied()
    };
    if HAS_HOOKS {
        winner = match review::review(session, winner).inspect_err(|_| wait_for_change(session))? {
            Choice::Production(winner) => Some(winner),
            Choice::Nothing => None,
            Choice::Postponed => {
                session.schedule(session.time_parameter(ACTION_TIME), 0, resolution().event());
                return Ok(Continuation::SCHEDULED);
            }
        };
    }
    let Some(winner) = winner else {
        wait_for_change(session);
        return Ok(Continuation::SCHEDULED);
    };
    if HAS_HOOKS && session.mind.procedural.tuning.has_searches {
        super::search::fill_buffers(session, winner).inspect_err(|_| wait_for_change(session))?;
    }
    select(session, winner)
}

/// Finds the productions that match, and gives each its noisy utility.
#[inline(always)]
fn draw<const HAS_HOOKS: bool>(session: &mut Session) -> Result<Highest> {
    conflict_set::find::<HAS_HOOKS>(session)?;
    let highest = utility::draw::<HAS_HOOKS>(session)?;
    if HAS_HOOKS && session.mind.procedural.tuning.has_searches {
        super::search::add_offsets(session)
    } else {
        Ok(highest)
    }
}

/// The contender with the highest utility, if that reaches the threshold. A tie goes to the last, or is drawn.
#[inline(always)]
fn winner(session: &mut Session, Highest { utility, at }: Highest, threshold: Option<f32>) -> Option<&Contender> {
    let mind = &mut *session.mind;
    if at >= mind.procedural.contenders.len() || threshold.is_some_and(|least| utility < least) {
        return None;
    }
    if mind.settings.random_ties {
        draw_among_tied(&mind.procedural.contenders, utility, &mut mind.random)
    } else {
        mind.procedural.contenders.get(at)
    }
}

#[inline(never)]
fn draw_among_tied<'a>(contenders: &'a [Contender], utility: f32, random: &mut Random) -> Option<&'a Contender> {
    let mut tied: smallvec::SmallVec<[_; 8]> = contenders.iter().filter(|it| it.utility == utility).collect();
    random.permute(&mut tied, |_, _| false);
    tied.first().copied()
}

/// Selects the winner, and tells the modules that want to know of its requests ahead.
#[inline(always)]
fn select(session: &mut Session, winner: Contender) -> Result<Continuation> {
    conflict_set::keep_bindings(&mut session.mind.procedural, winner);
    let selection @ Selection { id, forewarns, breaks, .. } = Selection::of(session, winner.id);
    let continuation = session.schedule_step_to_turn(selection)?;
    if forewarns {
        actions::forewarn(session, id)?;
    }
    if breaks {
        review::break_at(session, id);
    }
    Ok(continuation)
}

/// A production's selection. From then on it shares in rewards, and it fires after its action time.
#[derive(Clone, Copy)]
struct Selection {
    id: ProductionId,
    name: Symbol,
    forewarns: bool,
    breaks: bool,
}

impl Selection {
    #[inline(always)]
    fn of(session: &Session, id: ProductionId) -> Self {
        let (plan, parameters) = (session.mind.procedural.plan(id), session.mind.procedural.parameters(id));
        Self { id, name: plan.name, forewarns: plan.forewarns, breaks: parameters.breaks }
    }
}

impl Step for Selection {
    type Output = Turn;

    const PRIORITY: Priority = FIRST;
    /// Itself, and its request to the `production` buffer.
    const EVENTS: u64 = 2;

    #[inline(always)]
    fn is_observed(&self, _: &Session) -> bool {
        self.forewarns || self.breaks
    }

    #[inline(always)]
    fn event(self, _: &mut Session) -> Event {
        SELECTED.event().with(self.name).data(self.id.0)
    }

    #[inline(always)]
    fn run(self, session: &mut Session) -> Result<Turn> {
        let now = session.now();
        let procedural = &mut session.mind.procedural;
        procedural.selected = Some(self.id);
        if procedural.tuning.learning {
            procedural.unrewarded.push((self.id, now));
        }
        let time = procedural.parameters(self.id).action_time;
        let delay = if procedural.tuning.varied_times { session.mind.vary_millis(time) } else { time };
        Ok(Turn { kind: &FIRED, delay, priority: 0, data: self.id.0, argument: self.name.into() })
    }
}

/// Runs a production's Lisp. Then schedules its actions on buffers, its `!stop!`, its reward and the next conflict
/// resolution, and tells the hooks before any of those happens. The selection ends whether or not that succeeds.
#[inline(always)]
fn fire(session: &mut Session, id: ProductionId) -> Result<Continuation> {
    let mind = &mut *session.mind;
    let plan = *mind.procedural.plan(id);
    (mind.last_fired, mind.procedural.last_fired) = (Some(plan.name), Some(id));
    if plan.has_scripts {
        actions::run_scripts(session, id).inspect_err(|_| abandon_firing(session))?;
    }
    let (reward, has_hooks) = (session.mind.procedural.parameters(id).reward, hooks::follow_firings(session));
    let mut events = Batch::schedule(session, Actions::new(id, &plan, has_hooks));
    if plan.stops {
        cold_path();
        let reason = session.symbols.text("Stopped by !stop!");
        session.schedule(0, LAST, Event::stop().with(reason));
    }
    if reward.is_true() {
        events.schedule_step(session, Reward(reward)).inspect_err(|_| abandon_firing(session))?;
    }
    events.schedule_turn(session, resolution());
    if has_hooks {
        hooks::tell_of_firing(session).inspect_err(|_| session.mind.procedural.selected = None)?;
    }
    session.mind.procedural.selected = None;
    events.finish(session)
}

/// After a fault, sees that the next run has a conflict resolution ahead of it.
#[cold]
fn abandon_firing(session: &mut Session) {
    session.mind.procedural.selected = None;
    schedule_resolution(session);
}

pub(super) fn schedule_resolution(session: &mut Session) {
    session.schedule_turn(resolution());
}

#[inline(never)]
fn wait_for_change(session: &mut Session) {
    session.mind.procedural.waiting =
        Some(session.kernel.queue.add_turn_after_change(session.mind.id, resolution().event()));
}

impl Session {
    /// Has a conflict resolution that is waiting for a change happen now.
    pub(in crate::core) fn wake_conflict_resolution(&mut self) {
        if self.mind.procedural.waiting.take().is_some_and(|waiting| self.cancel(waiting)) {
            self.schedule(0, 0, resolution().event());
        }
    }
}

impl Event {
    /// Whether this is a conflict resolution.
    #[inline]
    pub fn is_conflict_resolution(&self) -> bool {
        self.is(&RESOLUTION)
    }

    /// The production that this event fires, if it is a firing.
    #[inline]
    pub fn fired(&self) -> Option<Symbol> {
        self.arguments[0].symbol().filter(|_| self.is(&FIRED))
    }
}
