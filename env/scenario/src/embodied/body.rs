//! The `body` buffer: its requests and queries. The skills behind them are in `pilot`.

use mindfield_runtime::chunk::Spec;

use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value, sym};

use super::action::{Action, Legs};
use super::situation::{STILL, stance_name};
use super::words::*;
use super::{Ask, Embodiment, packed, trace_request};

/// The level, from 0 to 1, above which an agent feels suppressed or tired.
const FELT: f32 = 0.5;

#[derive(Clone, Default)]
pub(super) struct Body;

impl Module for Body {
    const NAME: &'static str = "BODY";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("BODY").unguarded().queries(&[
        "DOING",
        "MOVING",
        "ARRIVED",
        "STANCE",
        "SUPPRESSED",
        "WOUNDED",
        "TIRED",
        "RANK",
        "ALONE",
    ])];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let now = session.now() as u64;
        let own = session.module_mut::<Embodiment>();
        match own.situation.action(&Ask(request)) {
            Ok(action) => {
                own.pilot.order(now + u64::from(own.situation.timings.prepare), action);
                trace_request(session, BODY, request);
            }
            Err(refusal) => {
                own.pilot.failed = true;
                refusal.report(session, buffer, request);
            }
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        let own = session.module::<Embodiment>();
        match query {
            sym::STATE => state_is(value, own.pilot.is_busy(), own.pilot.failed),
            DOING => value.is(own.pilot.doing()),
            RANK => value.number() == Some((own.situation.rank() + 1) as f64),
            STANCE => value.is(own.situation.own.stance.map_or(STANDING, stance_name)),
            _ => feels(own, query) == value.is_true(),
        }
    }
}

fn feels(own: &Embodiment, query: Symbol) -> bool {
    let [suppression, injury, fatigue] = own.situation.own.strain;
    match query {
        MOVING => own.situation.own.velocity.length_squared() > STILL * STILL,
        ARRIVED => own.pilot.arrived,
        SUPPRESSED => suppression > FELT,
        ALONE => own.situation.standing_team().nth(1).is_none(),
        WOUNDED => injury > 0.0,
        _ => fatigue > FELT,
    }
}

pub(super) fn answers(own: &Embodiment) -> u32 {
    let (pilot, stance) = (&own.pilot, own.situation.own.stance.map(stance_name));
    let states = [pilot.is_busy(), pilot.failed, pilot.doing() == NOTHING, stance.is_some(), stance == Some(PRONE)];
    let feelings = [MOVING, ARRIVED, SUPPRESSED, WOUNDED, TIRED].map(|query| feels(own, query));
    // `rank` and `alone` change only when someone falls.
    (own.situation.fallen.len() as u32) << 16 | packed(states) << 8 | packed(feelings)
}

/// Takes the legs for another module's request, as a move would. `body` is then busy, and `doing` this.
pub(crate) fn borrow_legs(session: &mut Session, module: Symbol, doing: Symbol, request: &Spec) {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    own.pilot.order(now + u64::from(own.situation.timings.prepare), Action::Go(Legs::Lent(doing), None));
    trace_request(session, module, request);
}

/// What the legs are doing, or are about to.
pub(crate) fn legs_doing(session: &Session) -> Symbol {
    session.module::<Embodiment>().pilot.doing()
}

/// Whether the borrower may steer now: its request has been prepared, and no later one has replaced it.
pub(crate) fn legs_are_lent(session: &Session, doing: Symbol) -> bool {
    session.module::<Embodiment>().pilot.is_lent(doing)
}

/// Halts legs that were lent, at their goal or short of it.
pub(crate) fn return_legs(session: &mut Session, arrived: bool) {
    session.module_mut::<Embodiment>().pilot.finish(arrived);
}
