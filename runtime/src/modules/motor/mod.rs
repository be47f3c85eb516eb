//! The motor module: two hands that type, point and click, with times from feature preparation and Fitts' law.

mod commands;
mod cursor;
mod extension;
mod hand;
mod holding;
mod holding_requests;
mod holding_timing;
mod keyboard;
mod keymap;
mod layout;
mod movement;
mod notices;
mod requests;
pub(super) mod scene;
mod styles;

use std::collections::VecDeque;

use super::device::{self, Driver, Interface};
use super::effector::{BOTH, Effector, Lanes, Pipeline, StageEvents};
use super::stages;
use crate::core::chunk::Spec;
use crate::core::event::Detail;
use crate::core::module::{BufferSpec, Description};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Millis, Module};
use crate::lisp::{Command, Result, Session, Symbol, Value};
use hand::{Hand, Side};
pub(super) use holding::Holding;
use movement::{Movement, Style};

crate::lisp::symbols! {
    MOTOR = "MOTOR", MANUAL = "MANUAL", MOTOR_COMMAND = "MOTOR-COMMAND", LEFT = "LEFT", RIGHT = "RIGHT",
    INDEX = "INDEX", MIDDLE = "MIDDLE", RING = "RING", PINKIE = "PINKIE", THUMB = "THUMB",
    STYLE = "STYLE", HAND = "HAND", FINGER = "FINGER", R = "R", THETA = "THETA", OBJECT = "OBJECT", LOC = "LOC",
    KEY = "KEY", TO_KEY = "TO-KEY", OFFSETS = "OFFSETS", STANDARD = "STANDARD", MODEL = "MODEL", NEW_LOC = "NEW-LOC",
    HOLD_PUNCH = "HOLD-PUNCH", HOLD_PECK = "HOLD-PECK", RELEASE = "RELEASE", RELEASE_RECOIL = "RELEASE-RECOIL",
    POINT_FINGER = "POINT-FINGER", DELAYED_PUNCH = "DELAYED-PUNCH", RELEASE_ALL = "RELEASE-ALL-FINGERS",
    ALL_HOME = "ALL-FINGERS-TO-HOME", CURSOR_PLY = "CURSOR-PLY", DELAY = "DELAY",
    PUNCH = "PUNCH", PECK = "PECK", PECK_RECOIL = "PECK-RECOIL", PLY = "PLY", HAND_PLY = "HAND-PLY",
    MOVE_CURSOR = "MOVE-CURSOR", MOUSE = "MOUSE", JOYSTICK1 = "JOYSTICK1", JOYSTICK2 = "JOYSTICK2",
    CURRENT_POSITION = "CURRENT-POSITION", DEVICE_LOCATION = "DEVICE-LOCATION", CONTROL_ORDER = "CONTROL-ORDER",
    SET_POSITION = "SET-POSITION", SET_HAND_DEVICE = "SET-HAND-DEVICE", GET_HAND_DEVICE = "GET-HAND-DEVICE",
    SET_HAND_POSITION = "SET-HAND-POSITION", GET_HAND_POSITION = "GET-HAND-POSITION",
    SET_FINGER_OFFSET = "SET-FINGER-OFFSET", GET_FINGER_POSITION = "GET-FINGER-POSITION",
    FEATURE_TIME = ":MOTOR-FEATURE-PREP-TIME", INITIATION_TIME = ":MOTOR-INITIATION-TIME",
    BURST_TIME = ":MOTOR-BURST-TIME", CLOSURE_TIME = ":KEY-CLOSURE-TIME", MIN_AIMED_TIME = ":MIN-FITTS-TIME",
    PECK_COEFFICIENT = ":PECK-FITTS-COEFF", CURSOR_COEFFICIENT = ":CURSOR-FITTS-COEFF",
    CURSOR_NOISE = ":CURSOR-NOISE", INCREMENTAL = ":INCREMENTAL-MOUSE-MOVES",
}

/// The interface of the hands.
pub const INTERFACE: Interface = Interface { notify: Some(notices::to_interface), ..Interface::plain(MOTOR) };

/// The keyboard, as a kind of device.
pub const KEYBOARD_DRIVER: Driver =
    Driver { install: keyboard::install, notify: notices::to_device, ..Driver::plain(device::KEYBOARD) };

/// The mouse and the joysticks, as a kind of device.
pub const CURSOR_DRIVER: Driver =
    Driver { kind: device::CURSOR, install: cursor::install, remove: cursor::remove, notify: notices::to_device };

static STAGES: StageEvents = StageEvents::of::<Motor>(Detail::Medium);

/// The motor module.
#[derive(Clone, Debug)]
pub struct Motor {
    pipeline: Pipeline<Movement>,
    /// Indexed by [`Side`].
    hands: [Hand; 2],
    /// Indexed by [`cursor::Cursor`]; `None` unless installed.
    cursors: [Option<cursor::Pointer>; 3],
    /// What scheduled events will do, each under the number that its event carries.
    effects: VecDeque<(u32, movement::Effect)>,
    /// Whether fingers stay down until they are lifted, as the extra `extended-motor-actions` has it.
    holds: bool,
    /// Whether each hand has its own processor, and its own execution stage.
    independent: [bool; 2],
}

impl Default for Motor {
    fn default() -> Self {
        let hands = Side::BOTH.map(Hand::at_home);
        let (pipeline, effects) = (Pipeline::default(), VecDeque::new());
        Self { pipeline, hands, cursors: [None; 3], effects, holds: false, independent: [false; 2] }
    }
}

const fn number(name: &'static str, default: f32, help: &'static str) -> Parameter {
    Parameter::new(name, Value::single(default), Check::NonNegative, help)
}

impl Module for Motor {
    const NAME: &'static str = "MOTOR";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("MANUAL").queries(stages::QUERIES)];
    const PARAMETERS: &'static [Parameter] = &[
        number(
            ":motor-feature-prep-time",
            0.05,
            "How long each new feature of a movement takes to prepare, in seconds.",
        ),
        number(":motor-initiation-time", 0.05, "How long a prepared movement takes to get going, in seconds."),
        number(":motor-burst-time", 0.05, "The least time that any part of a movement takes, in seconds."),
        number(":key-closure-time", 0.01, "How long a key or button takes to close once it is punched, in seconds."),
        number(":min-fitts-time", 0.1, "The least time that an aimed movement takes, in seconds."),
        number(":peck-fitts-coeff", 0.075, "The slope of Fitts' law for a finger, in seconds a bit."),
        number(":cursor-fitts-coeff", 0.1, "The slope of Fitts' law for a hand or a cursor, in seconds a bit."),
        Parameter::new(
            ":cursor-noise",
            Value::Nil,
            Check::Switch,
            "Whether a cursor lands off its target's centre, far enough to miss about 4% of the time.",
        ),
        Parameter::new(
            ":incremental-mouse-moves",
            Value::Nil,
            Check::Custom("a number above 0, `t` or `nil`", |_, value| {
                matches!(value, Value::Nil | Value::T) || value.float().is_some_and(|it| it > 0.0 && it.is_finite())
            }),
            "Moves a cursor in steps, one every so many seconds (0.05 for `t`), rather than all at once on arrival.",
        ),
    ];
    const COMMANDS: &'static [Command] = commands::COMMANDS;
    const SIGNALS: &'static [&'static str] =
        &["output-key", "click-mouse", "click-cursor", "move-cursor", "delete-cursor"];
    const DEFINITIONS: &'static str = r#"
        (chunk-type motor-command (cmd "motor action"))
        (chunk-type (prepare (:include motor-command)) (cmd prepare) style hand finger r theta)
        (chunk-type (execute (:include motor-command)) (cmd execute))
        (chunk-type (punch (:include motor-command)) hand finger (cmd punch))
        (chunk-type (peck (:include motor-command)) hand finger r theta (cmd peck))
        (chunk-type (peck-recoil (:include motor-command)) hand finger r theta (cmd peck-recoil))
        (chunk-type (move-cursor (:include motor-command)) object loc hand (cmd move-cursor))
        (chunk-type (press-key (:include motor-command)) key (cmd press-key))
        (chunk-type (hand-to-home (:include motor-command)) hand (cmd hand-to-home))
        (chunk-type (hand-to-keypad (:include motor-command)) (cmd hand-to-keypad))
        (chunk-type (point-hand-at-key (:include motor-command)) hand to-key offsets (cmd point-hand-at-key))
        (chunk-type (click-mouse (:include motor-command)) (cmd click-mouse))
        (chunk-type (hand-to-mouse (:include motor-command)) (cmd hand-to-mouse))
        (chunk-type (hand-to-joystick1 (:include motor-command)) (cmd hand-to-joystick1))
        (chunk-type (hand-to-joystick2 (:include motor-command)) (cmd hand-to-joystick2))
        (define-chunks (prepare isa prepare) (left name left) (right name right) (index name index) (ring name ring)
          (pinkie name pinkie) (thumb name thumb) (execute isa execute) (punch isa punch) (peck isa peck)
          (peck-recoil isa peck-recoil) (move-cursor isa move-cursor) (press-key isa press-key)
          (hand-to-home isa hand-to-home) (hand-to-keypad isa hand-to-keypad)
          (point-hand-at-key isa point-hand-at-key) (click-mouse isa click-mouse) (hand-to-mouse isa hand-to-mouse)
          (hand-to-joystick1 isa hand-to-joystick1) (hand-to-joystick2 isa hand-to-joystick2))"#;

    fn describe(description: Description) -> Description {
        description.session_state(extension::Extensions::default()).commands(styles::COMMANDS)
    }

    fn reset(session: &mut Session) -> Result {
        extension::define(session);
        Ok(())
    }

    fn request(session: &mut Session, _: Symbol, request: &Spec) -> Result {
        session.module_mut::<Self>().pipeline.stages.note_request(request, None);
        requests::accept(session, request)
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        session.module::<Self>().pipeline.stages.query(query, value)
    }

    fn status(session: &Session, _: Symbol) -> Vec<String> {
        session.module::<Self>().pipeline.stages.status(session)
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        for movement in self.pipeline.actions() {
            if let Style::Custom { object, .. } = movement.style {
                visit(object);
            }
        }
    }
}

impl Effector for Motor {
    type Action = Movement;

    fn events() -> &'static StageEvents {
        &STAGES
    }

    fn pipeline(&mut self) -> &mut Pipeline<Movement> {
        &mut self.pipeline
    }

    fn feature_time(session: &Session) -> f32 {
        session.float_parameter(FEATURE_TIME)
    }

    fn initiation_time(session: &Session) -> f32 {
        session.float_parameter(INITIATION_TIME)
    }

    fn features(_: &Session, movement: &Movement, last: Option<&Movement>) -> u8 {
        movement.features_after(last)
    }

    fn committed(&mut self, movement: &Movement) {
        for side in movement.sides() {
            let hand = &mut self.hands[side as usize];
            hand.planned = holding::planned_pose(movement, side, hand).or(hand.planned);
        }
    }

    fn lanes(&self, movement: &Movement) -> [Lanes; 2] {
        self.independent.map(|apart| movement.side.filter(|_| apart).map_or(BOTH, Side::lane))
    }

    fn label(session: &mut Session, movement: &Movement) -> Value {
        if session.module::<Self>().holds { holding::label(session, movement) } else { Value::Nil }
    }

    fn admits(session: &mut Session, movement: &Movement) -> bool {
        holding::admits(session, movement)
    }

    fn finished(&mut self, lanes: Lanes) {
        for side in Side::BOTH.into_iter().filter(|side| side.lane() & lanes != 0) {
            self.hands[side as usize].busy = [false; 5];
        }
    }

    fn perform(session: &mut Session, movement: &Movement, requested: Millis) -> Result<f32> {
        let own = session.module::<Self>().holds.then(|| holding::perform(session, movement, requested)).flatten();
        match (own, movement.style) {
            (Some(finish), _) => Ok(finish),
            (_, Style::Custom { object, .. }) => styles::perform(session, object),
            _ => Ok(movement.perform(session, requested)),
        }
    }
}

/// Gives Lisp the name by which a task changes the standard keyboard.
pub(crate) fn name_keyboard(session: &mut Session) {
    let [variable, class] = ["*ACT-R-VIRTUAL-KEYBOARD*", "VIRTUAL-KEYBOARD"].map(|name| session.symbols.intern(name));
    session.lisp.define_variable(variable, class.into());
}

/// The warning for a movement that cannot be made.
fn impossible(session: &Session, message: impl Into<String>, help: impl Into<String>) -> crate::lisp::Error {
    session.fault_at(None, "motor::impossible", message, help).into()
}
