//! The temporal module: a count of ticks that grow longer and less certain, by which a mind judges intervals.
//!
//! Each tick lasts `t(n+1) = a · t(n) + noise(b · a · t(n))`, with `a` from `:time-mult` and `b` from
//! `:time-noise`. Lengths are kept unrounded, and rounded only to be scheduled.

use std::fmt::Write;

use super::stages::{refuse, single_value};
use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventId, EventKind, LAST, nothing};
use crate::core::module::BufferSpec;
use crate::core::parameter::{Check, Parameter};
use crate::core::{Millis, Module};
use crate::lisp::{Result, Session, Symbol, Value};

crate::lisp::symbols! {
    TEMPORAL = "TEMPORAL", TICKS = "TICKS",
    NOISE = ":TIME-NOISE", MULTIPLIER = ":TIME-MULT", START = ":TIME-MASTER-START-INCREMENT", RECORD = ":RECORD-TICKS",
}

static CLEAR: EventKind = EventKind::new(TEMPORAL, "Clear", Detail::High, nothing);
static TICK: EventKind = EventKind::new(TEMPORAL, "NEXT-TIME-TICK", Detail::High, tick).described(|_, event, line| {
    let _ = write!(line, "Incrementing time ticks to {}", event.data);
});

/// The temporal module.
#[derive(Clone, Debug, Default)]
pub struct Temporal {
    /// This mind's own starting length in milliseconds, drawn at its first request.
    start: Option<f32>,
    /// The length of the tick in progress, in milliseconds.
    length: f32,
    pending: Option<EventId>,
}

impl Module for Temporal {
    const NAME: &'static str = "TEMPORAL";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("TEMPORAL").unharvested().unguarded()];
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(
            ":time-noise",
            Value::single(0.015),
            Check::Positive,
            "The scale of the noise in a tick's length, as a fraction of that length.",
        ),
        Parameter::new(
            ":time-master-start-increment",
            Value::single(0.011),
            Check::Positive,
            "The mean length of the first tick, in seconds.",
        )
        .on_set(|session, _| {
            session.module_mut::<Self>().start = None;
            Ok(())
        }),
        Parameter::new(
            ":time-mult",
            Value::single(1.1),
            Check::Positive,
            "Each tick's length as a multiple of the last.",
        ),
        Parameter::new(
            ":record-ticks",
            Value::T,
            Check::Switch,
            "Whether each tick reaches the buffer as a modification request, which counts as the module's activity.",
        ),
    ];
    const DEFINITIONS: &'static str = "(chunk-type time (ticks 0))";

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        if let Some(pending) = session.module_mut::<Self>().pending.take() {
            session.cancel(pending);
        }
        let start = session.module::<Self>().start.unwrap_or_else(|| {
            let mean = session.time_parameter(START) as f32;
            let scale = mean * 5.0 * session.float_parameter(NOISE);
            (mean + session.mind.random.noise(scale)).max(1.0)
        });
        session.module_mut::<Self>().start = Some(start);
        if request.is_clear_request() {
            session.schedule(0, 0, CLEAR.event());
        } else if single_value(request, TICKS).is_some() {
            let zero = count(session, 0);
            session.schedule(0, -1000, Event::set_buffer_from(buffer, zero).by(TEMPORAL));
            begin_tick(session, start, 1);
        } else {
            refuse(session, buffer, "start the count with `ticks 0`, or stop it with `cmd clear`");
        }
        Ok(())
    }

    fn modify(session: &mut Session, _: Symbol, changes: &Spec) -> Result {
        let changes = session.copy_spec(changes);
        session.schedule(0, 0, modification(changes));
        Ok(())
    }
}

fn count(session: &mut Session, ticks: u32) -> Spec {
    let mut spec = session.new_spec();
    spec.set(TICKS, ticks).settled = true;
    spec
}

fn modification(changes: Spec) -> Event {
    Event::modify_buffer(TEMPORAL, changes).by(TEMPORAL).shown(Detail::Medium)
}

/// Starts the tick that will make the count `number`, and lasts about `mean` milliseconds.
fn begin_tick(session: &mut Session, mean: f32, number: u32) {
    let scale = session.float_parameter(NOISE) * mean;
    let length = (mean + session.mind.random.noise(scale)).max(1.0);
    let pending = session.schedule(length.round_ties_even() as Millis, LAST, TICK.event().data(number));
    let temporal = session.module_mut::<Temporal>();
    (temporal.length, temporal.pending) = (length, Some(pending));
}

fn tick(session: &mut Session, event: &mut Event) -> Result {
    session.module_mut::<Temporal>().pending = None;
    if session.buffer_chunk(TEMPORAL).is_none_or(|chunk| chunk.get(TICKS).number().is_none()) {
        return Ok(());
    }
    let changes = count(session, event.data);
    let update = match session.parameter(RECORD) {
        Value::Nil => modification(changes),
        _ => Event::request_modification(TEMPORAL, changes).by(TEMPORAL),
    };
    session.schedule(0, 0, update);
    let mean = session.module::<Temporal>().length * session.float_parameter(MULTIPLIER);
    begin_tick(session, mean, event.data.saturating_add(1));
    Ok(())
}
