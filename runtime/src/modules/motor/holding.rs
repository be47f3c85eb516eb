//! The extra `extended-motor-actions`: fingers that stay down until they are lifted, and hands that work apart.
//!
//! Its module has the parameters, and a buffer for each hand that answers queries. The movements are the motor
//! module's, and pass through its stages.

pub(super) use super::holding_requests::{REQUESTS, punch_delay, style};
pub(super) use super::holding_timing::{admits, drag, perform};

use super::hand::{Finger, Hand, Pose, Side, hand, hand_mut};
use super::movement::{Movement, Style};
use super::{HAND, MANUAL, Motor};
use crate::core::Module;
use crate::core::chunk::Spec;
use crate::core::module::{BufferSpec, status_line};
use crate::core::parameter::{Check, Parameter};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::stages::{CMD, Stages};

crate::lisp::symbols! {
    MANUAL_LEFT = "MANUAL-LEFT", DOWN = "DOWN", UP = "UP", RELAYS = ":RELAY-HAND-REQUESTS",
    FAST = "FAST", SLOW = "SLOW",
    RELEASE_TIME = ":KEY-RELEASE-TIME", STRIKE_DISTANCE = ":PECK-STRIKE-DISTANCE", DRAG_DELAY = ":CURSOR-DRAG-DELAY",
    USUAL_DELAY = ":DEFAULT-PUNCH-DELAY", FAST_DELAY = ":FAST-PUNCH-DELAY", SLOW_DELAY = ":SLOW-PUNCH-DELAY",
}

/// What `require-extra` calls it.
pub(super) const EXTRA: &str = "extended-motor-actions";

const QUERIES: &[&str] =
    &["MODALITY", "EXECUTION", "PROCESSOR", "LAST-COMMAND", "INDEX", "MIDDLE", "RING", "PINKIE", "THUMB"];

/// The module of the extra.
#[derive(Clone, Debug, Default)]
pub struct Holding;

const fn seconds(name: &'static str, default: f32, help: &'static str) -> Parameter {
    Parameter::new(name, Value::single(default), Check::NonNegative, help)
}

fn set_independent(session: &mut Session, stage: usize, value: Value) -> Result {
    session.module_mut::<Motor>().independent[stage] = value.is_true();
    Ok(())
}

impl Module for Holding {
    const NAME: &'static str = "MOTOR-EXTENSION";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("MANUAL-LEFT").queries(QUERIES), BufferSpec::new("MANUAL-RIGHT").queries(QUERIES)];
    const SIGNALS: &'static [&'static str] = &["release-key", "release-mouse"];
    const PARAMETERS: &'static [Parameter] = &[
        seconds(":key-release-time", 0.04, "How long a key stays closed once its finger starts to lift, in seconds."),
        seconds(":default-punch-delay", 0.075, "How long a `delayed-punch` holds its key, in seconds."),
        seconds(":fast-punch-delay", 0.05, "The same with `delay fast`."),
        seconds(":slow-punch-delay", 0.1, "The same with `delay slow`."),
        Parameter::new(":dual-processor-stages", Value::Nil, Check::Switch, "Whether each hand has its own processor.")
            .on_set(|session, value| set_independent(session, 0, value)),
        Parameter::new(":dual-execution-stages", Value::Nil, Check::Switch, "Whether the hands can move at once.")
            .on_set(|session, value| set_independent(session, 1, value)),
        Parameter::new(
            ":relay-hand-requests",
            Value::Nil,
            Check::Switch,
            "Whether a hand passes requests to `manual`.",
        ),
        Parameter::new(
            ":peck-strike-distance",
            Value::Nil,
            Check::Custom("a number from 0 to 0.5, or `nil`", |_, value| {
                value.is_nil() || value.float().is_some_and(|keys| (0.0..=0.5).contains(&keys))
            }),
            "How far from a key's centre, in keys, a peck starts to close it. With `nil` it closes on arrival.",
        ),
        Parameter::new(
            ":cursor-drag-delay",
            Value::Nil,
            Check::NonNegativeOrSwitch,
            "What a finger that is down adds to a cursor's order of control, which slows it (0.8 for `t`).",
        ),
    ];
    const DEFINITIONS: &'static str = super::holding_requests::DEFINITIONS;

    fn reset(session: &mut Session) -> Result {
        session.module_mut::<Motor>().holds = true;
        Ok(())
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        hand_mut(session, side(buffer)).last_style = request.get(CMD).and_then(Value::symbol);
        let (problem, help) = if session.parameter(RELAYS).is_nil() {
            ("moves nothing", "make it of `manual`, or set `:relay-hand-requests t`")
        } else if request.get(HAND).is_some_and(|hand| !hand.is(side(buffer).name())) {
            ("names another hand, and is ignored", "make it of that hand's buffer")
        } else {
            return session.request(MANUAL, request);
        };
        session.complain("motor::hand", format!("this request to `{}` {problem}", session.shown(buffer)), help);
        Ok(())
    }

    fn query(session: &Session, buffer: Symbol, query: Symbol, value: Value) -> bool {
        let (hand, finger) = (hand(session, side(buffer)), Finger::ALL.into_iter().find(|it| it.name() == query));
        match finger {
            Some(finger) if value.is(DOWN) => hand.down[finger as usize],
            Some(finger) if value.is(UP) => !hand.down[finger as usize],
            Some(finger) => crate::core::module::state_is(value, hand.busy[finger as usize], false),
            None => stages(session, side(buffer)).query(query, value),
        }
    }

    fn status(session: &Session, buffer: Symbol) -> Vec<String> {
        let hand = hand(session, side(buffer));
        let fingers = Finger::ALL.into_iter().flat_map(|finger| {
            let name = session.shown(finger.name());
            let answers = [("free", !hand.busy[finger as usize]), ("down", hand.down[finger as usize])];
            answers.map(|(query, holds)| status_line(&format!("{name:<6} {query}"), holds))
        });
        // A hand has no preparation of its own.
        stages(session, side(buffer)).status(session).into_iter().skip(2).chain(fingers).collect()
    }
}

fn side(buffer: Symbol) -> Side {
    if buffer == MANUAL_LEFT { Side::Left } else { Side::Right }
}

fn stages(session: &Session, side: Side) -> Stages {
    Stages { last_command: hand(session, side).last_style, ..session.module::<Motor>().pipeline.stages_in(side.lane()) }
}

/// What the trace says of a movement that has come to a stage. Hands note the one that was prepared last.
pub(super) fn label(session: &mut Session, movement: &Movement) -> Value {
    let latest = session.module::<Motor>().pipeline.prepared.filter(|_| session.parameter(RELAYS).is_nil());
    if let Some((latest, _)) = latest {
        latest.sides().for_each(|side| hand_mut(session, side).last_style = Some(latest.style.name()));
    }
    let hand = match movement.side {
        Some(side) => session.symbols.name(side.name()),
        None => if movement.sides().count() == 0 { "NIL" } else { "BOTH" }.into(),
    };
    let text = format!("style {} hand {hand}", session.symbols.name(movement.style.name()));
    session.symbols.text(&text).into()
}

/// How a movement will leave one of its hands, if it changes that.
pub(super) fn planned_pose(movement: &Movement, side: Side, hand: &Hand) -> Option<Pose> {
    match movement.style {
        Style::ReleaseAll => Some(Pose { held: [false; 5], ..hand.next_pose() }),
        Style::AllHome => Some(Pose { device: movement.end?.device, ..Pose::home(side) }),
        _ => movement.end,
    }
}
