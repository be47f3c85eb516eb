//! The `body` buffer: its requests and queries. Another module may borrow the legs.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::module::{BufferSpec, Description, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value, sym};
use mindfield_world::Stance;

use super::answer::{packed, trace_request};
use crate::orders::Movement;
use crate::request::Request;
use crate::situation::{STILL, stance_name};
use crate::state::Embodiment;
use crate::state::action::{Action, Legs};
use crate::words::*;

/// The level, from 0 to 1, above which an agent feels suppressed or tired.
const FELT: f32 = 0.5;

#[derive(Clone, Default)]
pub(crate) struct Body;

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

    fn describe(description: Description) -> Description {
        description.on_activity(|session, _| session.module::<Embodiment>().body.activity(session))
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let now = session.now() as u64;
        let own = session.module_mut::<Embodiment>();
        match own.situation.action(&Request(request)) {
            Ok(action) => {
                own.body.order(now + u64::from(own.situation.timings.prepare), action);
                trace_request(session, BODY, request);
            }
            Err(refusal) => {
                own.body.failed = true;
                refusal.report(session, buffer, request);
            }
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        let own = session.module::<Embodiment>();
        match query {
            sym::STATE => state_is(value, own.body.is_busy(), own.body.failed),
            DOING => value.is(own.body.doing()),
            RANK => value.number() == Some((own.situation.rank() + 1) as f64),
            STANCE => value.is(stance_name(own.situation.own.stance)),
            _ => feels(own, query) == value.is_true(),
        }
    }
}

fn feels(own: &Embodiment, query: Symbol) -> bool {
    let [suppression, injury, fatigue] = own.situation.own.strain;
    match query {
        MOVING => own.situation.own.velocity.length_squared() > STILL * STILL,
        ARRIVED => own.body.arrived,
        SUPPRESSED => suppression > FELT,
        ALONE => own.situation.standing_team().nth(1).is_none(),
        WOUNDED => injury > 0.0,
        _ => fatigue > FELT,
    }
}

pub(crate) fn answers(own: &Embodiment) -> u32 {
    let (body, stance) = (&own.body, own.situation.own.stance);
    let states =
        [body.is_busy(), body.failed, body.doing() == NOTHING, stance != Stance::Standing, stance == Stance::Prone];
    let feelings = [MOVING, ARRIVED, SUPPRESSED, WOUNDED, TIRED].map(|query| feels(own, query));
    // `rank` and `alone` change only when someone falls.
    (own.situation.fallen.len() as u32) << 16 | packed(states) << 8 | packed(feelings)
}

/// Takes the legs for another module's request, as a move would. `body` is then busy, and `doing` this.
pub fn borrow_legs(session: &mut Session, module: Symbol, doing: Symbol, request: &Spec) {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    own.body.order(now + u64::from(own.situation.timings.prepare), Action::Go(Legs::Lent(doing), None));
    trace_request(session, module, request);
}

/// What the legs are doing, or are about to.
pub fn legs_doing(session: &Session) -> Symbol {
    session.module::<Embodiment>().body.doing()
}

/// Whether the borrower may steer now: its request has been prepared, and no later one has replaced it.
pub fn legs_are_lent(session: &Session, doing: Symbol) -> bool {
    session.module::<Embodiment>().body.is_lent(doing)
}

/// Has lent legs do this from the end of the tick, unless a request to `body` takes them back first.
pub fn steer_legs(session: &mut Session, movement: Movement) {
    session.module_mut::<Embodiment>().body.steering = Some(movement);
}

/// Halts legs that were lent, at their goal or short of it.
pub fn return_legs(session: &mut Session, arrived: bool) {
    session.module_mut::<Embodiment>().body.finish(arrived);
}
