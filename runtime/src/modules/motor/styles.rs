//! Movement styles that a task defines in Lisp: what `styles.lisp` needs of the motor module, and the module of it.
//!
//! Such a movement is an object, whose methods give its times and schedule its effects. It passes through the same
//! stages as any other.

use mindfield_grammar::Source;

use super::hand::{Finger, Pose, Side, hand, hand_mut};
use super::movement::{self, Movement, Style, default_width};
use super::{MIN_AIMED_TIME, MOTOR, Motor, STYLE, cursor, extension, keymap, notices, requests};
use crate::core::chunk::Spec;
use crate::core::command::Keys;
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};
use crate::modules::effector::{self, BOTH};
use crate::modules::vision;

const SOURCE: &str = "<movement styles>";

pub(super) const COMMANDS: &[Command] = &[
    Command::new("%motor-classes", "", "Defines the classes of styles and keyboards.", |session, _| {
        load(session).map(|()| Value::Nil)
    })
    .without_model(),
    Command::new("%motor-object", "object", "Makes an object stand for the motor module.", |session, given| {
        session.represent_module(MOTOR, given[0]);
        Ok(given[0])
    })
    .without_model(),
    Command::new("%standard-keys", "", "The standard keys and resting places.", keymap::standard_keys).without_model(),
    Command::new(
        "%default-keyboard",
        "&optional new",
        "The keyboard that is installed.",
        extension::set_default_keyboard,
    )
    .without_model(),
    Command::new("%manual-request-type", "name", "An added request's chunk type.", extension::definition),
    Command::new("%hand-pose", "hand current", "How a hand lies, or will lie.", |session, given| {
        let hand = *hand(session, Side::parse(session, given[0])?);
        let (pose, device) =
            if given[1].is_true() { (hand.pose, hand.device) } else { (hand.next_pose(), hand.next_device()) };
        let parts = [pose.to_list(session), device.map(|device| device.to_list(session)).into()];
        Ok(session.lisp.list(parts))
    }),
    Command::new("%set-hand-pose", "hand pose current", "Sets that.", |session, given| {
        let side = Side::parse(session, given[0])?;
        let pose = hand(session, side).next_pose().changed_to(session, given[1])?;
        let hand = hand_mut(session, side);
        if given[2].is_true() {
            hand.pose = pose
        } else {
            hand.planned = Some(pose)
        }
        Ok(Value::Nil)
    }),
    Command::new("%prepared-movement", "", "The last one's object, or its family and features.", |session, _| {
        Ok(match session.module::<Motor>().pipeline.prepared().copied() {
            None => Value::Nil,
            Some(Movement { style: Style::Custom { object, .. }, .. }) => object,
            Some(movement) => {
                let list = movement.to_list(session);
                session.lisp.cons(movement.style.family().into(), session.lisp.rest(list))
            }
        })
    }),
    Command::new(
        "%prepare-movement",
        "object class family seconds held features pose",
        "Prepares one.",
        prepare_object,
    ),
    Command::new("%manual-action", "name features", "Acts as a built-in request would.", |session, given| {
        let slots = requests::keyword_slots(session, given[1])?;
        requests::act(session, given[0], &slots).map(|()| Value::Nil)
    }),
    Command::new("%carry-hand", "hand r theta width pose device", "Moves a hand to lie so.", carry_hand),
    Command::new(
        "%motor-stages",
        "&key prep proc exec last",
        "Sets the stages. Gives whether it prepares.",
        set_stages,
    ),
    Command::new("%motor-jammed", "", "Whether it is still preparing, with a warning if so.", |session, _| {
        Ok(effector::is_jammed::<Motor>(session).into())
    }),
    Command::new("%fitts", "slope distance width", "The seconds that an aimed movement takes.", |session, given| {
        let [slope, distance, width] = [0, 1, 2].map(|at| session.number_argument(given[at]));
        let width = [width?, default_width(session)].into_iter().find(|&width| width > 0.0).unwrap_or(1.0);
        Ok(movement::fitts(slope?, distance?, width, session.float_parameter(MIN_AIMED_TIME)).into())
    }),
    Command::new(
        "%visual-target",
        "chunk x y",
        "A chunk's place, and its degrees of width as seen from a point.",
        target,
    ),
    Command::new("%click-screen", "x y finger", "Clicks at a point of a touch screen.", |session, given| {
        let arguments = [session.lisp.list([given[0], given[1]]), given[2]];
        let clicked = effector::announce(session, &cursor::MOUSE_CLICKED, &arguments);
        let module = session.symbols.read(":touch-interface");
        Ok(session.schedule(0, 0, clicked.by(module)).into())
    }),
];

/// Defines the classes and their functions, unless that has been done.
pub(super) fn load(session: &mut Session) -> Result {
    if !session.is_provided(SOURCE) {
        session.provide(SOURCE);
        session.load_source(&Source::new(SOURCE, include_str!("styles.lisp")))?;
    }
    Ok(())
}

/// Calls one of those functions.
pub(super) fn call(session: &mut Session, function: &str, arguments: &[Value]) -> Result<Value> {
    session.keeping_alive(arguments, load)?;
    let function = session.symbols.intern(function);
    session.call(function.into(), arguments)
}

/// Has a movement's methods schedule what it does, and gives the time until it finishes.
pub(super) fn perform(session: &mut Session, object: Value) -> Result<f32> {
    let finish = call(session, "%PERFORM-STYLE", &[object])?;
    session.number_argument(finish)
}

/// Acts on a `prepare` request for a style from `defstyle`. False if it names no such style.
pub(super) fn prepare(session: &mut Session, slots: &Spec) -> Result<bool> {
    if !session.is_provided(SOURCE) {
        return Ok(false);
    }
    let features = slots.tests.iter().filter(|test| test.slot != STYLE).flat_map(|test| [test.slot.into(), test.value]);
    let arguments = [requests::value(slots, STYLE), session.lisp.list(features)];
    call(session, "%PREPARE-STYLE", &arguments).map(Value::is_true)
}

fn prepare_object(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (class, kin) = (session.symbol_argument(given[1])?, session.symbol_argument(given[2])?);
    let features: Vec<_> = session.lisp.items(given[5]).collect();
    let (side, finger) = (Side::parse(session, arg(&features, 0)).ok(), Finger::parse(session, arg(&features, 1)).ok());
    let [distance, direction] = [2, 3].map(|at| arg(&features, at).float().into());
    let end = side.zip(given[6].filled()).map(|(side, pose)| hand(session, side).next_pose().changed_to(session, pose));
    let style = Style::Custom { object: given[0], class, kin };
    let (movement, delay) = (
        Movement { style, side, finger, distance, direction, end: end.transpose()? },
        session.time_argument(given[3], false)?,
    );
    effector::prepare_for::<Motor>(session, movement, given[4].is_true(), delay);
    Ok(Value::Nil)
}

fn carry_hand(session: &mut Session, given: &[Value]) -> Result<Value> {
    let side = Side::parse(session, given[0])?;
    let [distance, direction, width] = [1, 2, 3].map(|at| session.number_argument(given[at]));
    let device = given[5].filled().map(|list| notices::hand_device(session, list)).transpose()?;
    let end = Pose { device, ..hand(session, side).next_pose().changed_to(session, given[4])? };
    let movement = Movement::aimed(Style::Hand { width: width?, device }, side, (distance?, direction?), end);
    effector::begin::<Motor>(session, movement);
    Ok(Value::Nil)
}

fn set_stages(session: &mut Session, given: &[Value]) -> Result<Value> {
    let keys = Keys::parse(session, given, &[":PREP", ":PROC", ":EXEC", ":LAST"])?;
    let [preparation, processor, execution] = [":PREP", ":PROC", ":EXEC"].map(|key| match keys.value(key).symbol() {
        _ if keys.value(key).is_nil() => Ok(None),
        Some(state @ (sym::BUSY | sym::FREE)) => Ok(Some(state == sym::BUSY)),
        _ => Err(session.expected("`busy` or `free`", keys.value(key))),
    });
    let pipeline = &mut session.module_mut::<Motor>().pipeline;
    pipeline.stages.preparation = preparation?.unwrap_or(pipeline.stages.preparation);
    processor?.inspect(|&is_busy| pipeline.set_processor(BOTH, is_busy));
    execution?.inspect(|&is_busy| pipeline.set_execution(BOTH, is_busy));
    let last: Option<Symbol> = keys.value(":LAST").filled().and_then(Value::symbol);
    pipeline.stages.last_command = last.or(pipeline.stages.last_command);
    Ok(pipeline.stages.preparation.into())
}

fn target(session: &mut Session, given: &[Value]) -> Result<Value> {
    let Some((chunk, [x, y, _])) =
        session.chunk_named(given[0]).and_then(|it| Some((it, vision::position(session, it)?)))
    else {
        return Ok(Value::Nil);
    };
    let (from, to) = (super::hand::parse_place(session, given[1], given[2])?, super::hand::parse_place(session, x, y)?);
    let width = vision::approach_width(session, chunk, super::hand::polar(from, to).1, [given[1], given[2]])?;
    Ok(session.lisp.list([x, y, Value::double(width)]))
}
