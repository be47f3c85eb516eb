//! EMMA (Salvucci, 2001): the eye follows attention by saccades, and encoding is slower far from it or for rare things.
//!
//! Each shift plans a saccade. If the encoding would outlast that, the rest of it is planned anew where the eye lands.
//! Invariant: a saccade can be called off only while it is being prepared and the eye is at rest.

use std::collections::VecDeque;
use std::f64::consts::PI;
use std::fmt::Write;

use serde_json::json;

use super::take_hook;
use crate::core::event::{Detail, Event, EventId, EventKind, FIRST, nothing};
use crate::core::module::{BufferSpec, Description, Hook, Moment};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Millis, Module};
use crate::lisp::{Command, Result, Session, Symbol, Value};
use crate::modules::stages::{self, Stages};
use crate::modules::{device, history, vision};

crate::lisp::symbols! {
    EMMA = "EMMA", ENABLED = ":EMMA", FACTOR = ":VISUAL-ENCODING-FACTOR", EXPONENT = ":VISUAL-ENCODING-EXPONENT",
    FEATURE_TIME = ":SACCADE-FEAT-TIME", INITIATION_TIME = ":SACCADE-INIT-TIME", BASE_TIME = ":SACCADE-BASE-TIME",
    RATE = ":EYE-SACCADE-RATE", FREQUENCY = ":VIS-OBJ-FREQ", FREQUENCY_SLOT = ":FREQ-FEATURE",
    BLUE = "BLUE", VALUE = "VALUE",
}

/// The scale of the logistic noise in where the eye lands, for each pixel of the way: a deviation of a tenth.
const SCATTER: f64 = 0.1 * 1.732_050_807_568_877_2 / PI;

static PREPARED: EventKind = EventKind::new(EMMA, "Preparation-complete", Detail::Medium, end_preparation)
    .described(|session, event, line| _ = write!(line, "{} {}", event.kind.name, session.princ(event.arguments[0])));
static CHANGED: EventKind = EventKind::new(EMMA, "CHANGE-STATE", Detail::Hidden, nothing);
static INITIATED: EventKind = EventKind::new(EMMA, "INITIATION-COMPLETE", Detail::High, |session, _| {
    state(session).stages.processor = false;
    Ok(())
});
static LANDED: EventKind =
    EventKind::new(EMMA, "Complete-eye-movement", Detail::Medium, land).described(|session, event, line| {
        let [object, point] = event.arguments.map(|argument| session.princ(argument));
        let _ = write!(line, "{} {object} #{point}", event.kind.name);
    });

/// The history of where the eye rested: from when, until when (-1 while it lasts), and at which point.
pub(super) const FIXATIONS: history::Stream = history::Stream {
    switch: |session, is_on| {
        end_fixation(session);
        if is_on { begin_fixation(session) } else { Ok(()) }
    },
    ..history::Stream::new("emma-fixations", |_, _| Ok(()))
};

/// x, y and the distance, in pixels.
type Point = [Value; 3];

#[derive(Clone, Copy, Debug)]
struct Saccade {
    object: Option<Symbol>,
    landing: Point,
    degrees: f64,
    direction: f64,
    /// The seconds from the end of its preparation until it lands.
    duration: f64,
}

impl Saccade {
    /// How many of its style, distance and direction must be prepared.
    fn features_after(&self, last: Option<&Self>) -> u8 {
        last.map_or(3, |last| {
            let turns = (PI / 4.0..=PI * 1.75).contains(&(self.direction - last.direction).abs());
            u8::from((self.degrees - last.degrees).abs() >= 2.0) + u8::from(turns)
        })
    }
}

/// An encoding that outlasts its saccade.
#[derive(Clone, Copy, Debug)]
struct Encoding {
    location: Symbol,
    target: Point,
    planned: Millis,
    /// The seconds that it would take from then.
    duration: f64,
}

/// The module of eye movements.
#[derive(Clone, Debug, Default)]
pub struct Emma {
    /// `None` while it is at the display's corner, where it starts.
    eye: Option<Point>,
    stages: Stages,
    last: Option<Saccade>,
    preparation: Option<EventId>,
    /// Those that are prepared and wait for the one in flight.
    waiting: VecDeque<Saccade>,
    in_flight: Option<Point>,
    encoding: Option<Encoding>,
    frequencies: Vec<(Value, f32)>,
}

const fn number(name: &'static str, default: f32, help: &'static str) -> Parameter {
    Parameter::new(name, Value::single(default), Check::NonNegative, help)
}

fn is_frequency(_: &Session, value: Value) -> bool {
    value.float().is_some_and(|frequency| frequency > 0.0 && frequency <= 1.0)
}

impl Module for Emma {
    const NAME: &'static str = "EMMA";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("EMMA").queries(stages::QUERIES)];
    const SIGNALS: &'static [&'static str] = &["new-eye-location"];
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(":emma", Value::Nil, Check::Switch, "Whether the eye moves.").on_set(|session, value| {
            session.listen(EMMA, value.is_true());
            take_hook(session, ":VISUAL-ENCODING-HOOK", "emma-attention-hook", value.is_true())
        }),
        number(
            ":visual-encoding-factor",
            0.006,
            "`K` in the encoding time `K · -ln f · exp(k · degrees)`, in seconds.",
        ),
        number(":visual-encoding-exponent", 0.4, "`k` in that time."),
        number(":saccade-feat-time", 0.05, "How long each new feature of a saccade takes to prepare, in seconds."),
        number(":saccade-init-time", 0.05, "How long a prepared saccade takes to get going, in seconds."),
        number(":saccade-base-time", 0.02, "How long the shortest saccade takes after that, in seconds."),
        number(":eye-saccade-rate", 0.002, "What each degree adds to that, in seconds."),
        Parameter::new(
            ":vis-obj-freq",
            Value::single(0.1),
            Check::Custom("a number above 0, up to 1", is_frequency),
            "The frequency `f` of an object that has none registered.",
        ),
        Parameter::new(
            ":freq-feature",
            Value::Symbol(VALUE),
            Check::Custom("a slot's name", |session, value| value.symbol().is_some() || session.str(value).is_some()),
            "The slot of an object by which its frequency is registered.",
        ),
        Parameter::new(
            ":eye-spot-color",
            Value::Symbol(BLUE),
            device::SWITCH_OR_COLOR,
            "Has no effect: it colours the eye in ACT-R's visible windows.",
        ),
    ];
    const COMMANDS: &'static [Command] = &[
        Command::new("emma-attention-hook", "from to location scale", "Plans a shift's saccade and encoding.", shift),
        Command::new("register-feature-frequency", "value frequency", "Says how common such objects are.", register),
        Command::new("set-eye-location", "point", "Puts the eye at a list of x, y and perhaps a distance.", place_eye),
        Command::new("current-eye-location", "", "Where the eye is, or `nil` without `:emma`.", |session, _| {
            let point = session.parameter(ENABLED).filled().map(|_| eye_point(session));
            Ok(session.lisp.list(point.into_iter().flatten()))
        }),
    ];

    fn describe(description: Description) -> Description {
        description.hook(Hook::at(Moment::Defined, start_afresh)).hook(Hook::event_run(|session, event| {
            if (event.module, event.kind.name) == (vision::names::VISION, "CLEAR") {
                state(session).last = None;
            }
            Ok(())
        }))
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        session.module::<Self>().stages.query(query, value)
    }

    fn status(session: &Session, _: Symbol) -> Vec<String> {
        session.module::<Self>().stages.status(session)
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.frequencies.iter().for_each(|&(value, _)| visit(value));
    }
}

fn state(session: &mut Session) -> &mut Emma {
    session.module_mut()
}

/// As in ACT-R, what a model's body said of the eye and of frequencies does not outlast it.
fn start_afresh(session: &mut Session) -> Result {
    let emma = state(session);
    if emma.eye.take().is_some() | !std::mem::take(&mut emma.frequencies).is_empty() {
        let message =
            "EMMA is reset after the model's body, which undoes `set-eye-location` and registered frequencies";
        session.complain("extra::emma", message, "call them from the task, after each `reset`");
    }
    state(session).eye = Some(eye_point(session));
    if history::is_recorded(session, FIXATIONS.name) { begin_fixation(session) } else { Ok(()) }
}

fn eye_point(session: &Session) -> Point {
    let depth = Value::single(device::viewing_distance(session) as f32);
    session.module::<Emma>().eye.unwrap_or([0.into(), 0.into(), depth])
}

fn numbers(point: Point) -> [f64; 3] {
    point.map(|part| part.number().unwrap_or_default())
}

fn point_argument(session: &Session, list: Value) -> Result<Point> {
    let parts: Vec<_> =
        session.lisp.vector_items(list).map_or_else(|| session.lisp.items(list).collect(), <[_]>::to_vec);
    let depth = parts.get(2).copied().filter(|depth| depth.number().is_some());
    match parts[..] {
        [x, y, ..] if x.number().is_some() && y.number().is_some() => {
            Ok([x, y, depth.unwrap_or(Value::single(device::viewing_distance(session) as f32))])
        }
        _ => Err(session.expected("a list of x, y and perhaps a distance", list)),
    }
}

fn place_eye(session: &mut Session, given: &[Value]) -> Result<Value> {
    move_eye(session, point_argument(session, given[0])?).map(|()| given[0])
}

fn move_eye(session: &mut Session, point: Point) -> Result {
    state(session).eye = Some(point);
    if history::is_recorded(session, FIXATIONS.name) {
        begin_fixation(session)?;
    }
    session.signal(const { Symbol::of("new-eye-location") }, &point)
}

fn begin_fixation(session: &mut Session) -> Result {
    end_fixation(session);
    let point = session.lisp.list(eye_point(session));
    let entry = json!([session.now(), -1, history::from_lisp(session, point)?]);
    history::add_entry(session, FIXATIONS.name, entry);
    Ok(())
}

fn end_fixation(session: &mut Session) {
    let now = session.now();
    if let Some(last) = history::last_entry(session, FIXATIONS.name).filter(|last| last[1] == -1) {
        last[1] = json!(now);
    }
}

fn register(session: &mut Session, given: &[Value]) -> Result<Value> {
    let frequency = given[1].float().filter(|_| is_frequency(session, given[1]));
    let frequency = frequency.ok_or_else(|| session.expected("a frequency above 0, up to 1", given[1]))?;
    let value = session.test_value(given[0]);
    match session.module::<Emma>().frequencies.iter().position(|it| session.same(it.0, value)) {
        Some(at) => state(session).frequencies[at].1 = frequency,
        None => state(session).frequencies.push((value, frequency)),
    }
    Ok(given[1])
}

fn shift(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (target, location) = (point_argument(session, given[1])?, session.symbol_argument(given[2])?);
    let emma = state(session);
    emma.stages.processor = true;
    if let Some(earlier) = emma.preparation.take_if(|_| !emma.stages.execution) {
        session.cancel(earlier);
    }
    session.schedule(0, FIRST, CHANGED.event());
    plan(session, location, target, 1.0).map(|()| Value::T)
}

fn varied(session: &mut Session, seconds: f64) -> f64 {
    if seconds == 0.0 { seconds } else { seconds * f64::from(session.mind.vary_seconds(1.0)) }
}

fn millis(seconds: f64) -> Millis {
    crate::core::time::millis_of(Value::double(seconds)).unwrap_or_default()
}

/// Aims a saccade at a target, from where the eye is or is about to be.
fn aim(session: &mut Session, object: Option<Symbol>, target: Point) -> Saccade {
    let (from, to) =
        (numbers(session.module::<Emma>().in_flight.unwrap_or_else(|| eye_point(session))), numbers(target));
    let scale = SCATTER * from.iter().zip(to).map(|(from, to)| (to - from).powi(2)).sum::<f64>().sqrt();
    let [x, y] = [to[0], to[1]].map(|aimed| {
        let miss = if scale > 0.0 { scale * f64::from(session.mind.random.noise(1.0)) } else { 0.0 };
        (aimed + miss).round_ties_even()
    });
    let (across, down) = (x - from[0], y - from[1]);
    let degrees = libm::atan2(libm::hypot(across, down), to[2]).to_degrees();
    let fixed = session.float_parameter(INITIATION_TIME) + session.float_parameter(BASE_TIME);
    let duration = f64::from(fixed) + f64::from(session.float_parameter(RATE)) * degrees;
    let landing = [Value::Int(x as i64), Value::Int(y as i64), target[2]];
    Saccade { object, landing, degrees, direction: libm::atan2(to[1] - from[1], to[0] - from[0]), duration }
}

/// Starts to prepare a saccade, and times this share of an encoding.
fn plan(session: &mut Session, location: Symbol, target: Point, share: f64) -> Result {
    let object = vision::preview(session, location, target)?;
    let slot = session.name_from_text(session.parameter(FREQUENCY_SLOT)).symbol();
    let value = object.zip(slot).map(|(object, slot)| session.chunk(object).get(slot));
    let mut registered = session.module::<Emma>().frequencies.iter();
    let frequency = value.and_then(|value| registered.find(|it| session.same(it.0, value)));
    let frequency = frequency.map_or(session.float_parameter(FREQUENCY), |it| it.1);

    let mut saccade = aim(session, object.map(|object| session.chunk(object).name), target);
    let features = saccade.features_after(session.module::<Emma>().last.as_ref());
    let preparation = session.mind.vary_seconds(session.float_parameter(FEATURE_TIME) * f32::from(features));
    saccade.duration = varied(session, saccade.duration);
    let [factor, exponent] = [FACTOR, EXPONENT].map(|name| f64::from(session.float_parameter(name)));
    let mean = factor * -libm::log(frequency.into()) * libm::exp(exponent * saccade.degrees);
    let duration = (share * varied(session, mean)).max(0.0);

    session.schedule(0, FIRST, CHANGED.event());
    let outlasts = duration > f64::from(preparation) + saccade.duration;
    let encoding = outlasts.then_some(Encoding { location, target, planned: session.now(), duration });
    let prepared = session.schedule(crate::core::time::millis(preparation), 0, PREPARED.event().with(saccade.object));
    let emma = state(session);
    (emma.last, emma.preparation, emma.stages.preparation, emma.encoding) =
        (Some(saccade), Some(prepared), true, encoding);
    if !outlasts {
        vision::finish_encoding_after(session, millis(duration));
    }
    Ok(())
}

fn end_preparation(session: &mut Session, _: &mut Event) -> Result {
    let emma = state(session);
    (emma.preparation, emma.stages.preparation) = (None, false);
    emma.stages.processor &= emma.last.is_some();
    emma.waiting.extend(emma.last);
    start_next(session);
    Ok(())
}

fn start_next(session: &mut Session) {
    let emma = state(session);
    let Some(saccade) = emma.waiting.pop_front_if(|_| !emma.stages.execution) else { return };
    (emma.in_flight, emma.stages.execution) = (Some(saccade.landing), true);
    end_fixation(session);
    session.schedule(0, FIRST, CHANGED.event());
    session.schedule(session.time_parameter(INITIATION_TIME).min(millis(saccade.duration)), 0, INITIATED.event());
    let landing = session.lisp.list(saccade.landing);
    session.schedule(millis(saccade.duration), 0, LANDED.event().with(saccade.object).and(landing));
}

fn land(session: &mut Session, _: &mut Event) -> Result {
    state(session).stages.execution = false;
    if let Some(landing) = state(session).in_flight.take() {
        move_eye(session, landing)?;
    }
    if let Some(Encoding { location, target, planned, duration }) = state(session).encoding.take() {
        // As in ACT-R, this is a share of the latest plan alone, though it is taken of a whole encoding.
        let left = 1.0 - (session.now() - planned) as f64 / 1000.0 / duration;
        plan(session, location, target, left)?;
    }
    start_next(session);
    Ok(())
}
