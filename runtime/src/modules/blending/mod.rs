//! The blending module: a retrieval that answers with a consensus of every matching memory.
//!
//! Each candidate gets a Boltzmann probability from its activation, and each slot of the result is the value
//! that best fits the candidates' values under those probabilities. `(require-extra "blending")` installs it.

mod consensus;
mod request;

use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventId, EventKind, Wait};
use crate::core::module::{BufferSpec, state_is};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Millis, Module, declarative, time};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};
use crate::support::Paged;

mod names {
    crate::lisp::symbols! {
        BLENDING = "BLENDING", IDENTITY = "IDENTITY", IGNORE_SLOTS = ":IGNORE-SLOTS",
        DO_NOT_GENERALIZE = ":DO-NOT-GENERALIZE", BLT = ":BLT", SBLT = ":SBLT", MIN_BL = ":MIN-BL", TMP = ":TMP",
        TO_MAGNITUDE = ":VALUE->MAG", TO_VALUE = ":MAG->VALUE", BLEND_ALL = ":BLEND-ALL-SLOTS",
        REQUEST_HOOK = ":BLENDING-REQUEST-HOOK", RESULT_HOOK = ":BLENDING-RESULT-HOOK", SET_HOOK = ":BLENDING-SET-HOOK",
    }
}
use names::{BLENDING, BLT, IDENTITY, RESULT_HOOK, SBLT};

static START: EventKind = EventKind::new(BLENDING, "START-BLENDING", Detail::Medium, |session, event| {
    let mut log = Log::new(session);
    let result = request::blend(session, &mut event.spec, &mut log)?;
    log.save(session);
    let pending = result.map(|(latency, event)| session.schedule(latency, 0, event));
    session.module_mut::<Blending>().pending = pending;
    Ok(())
});

static COMPLETE: EventKind = EventKind::new(BLENDING, "BLENDING-COMPLETE", Detail::Medium, |session, event| {
    session.module_mut::<Blending>().pending = None;
    session.schedule(0, -1000, Event::set_buffer_from(BLENDING, std::mem::take(&mut event.spec)).by(BLENDING));
    session.schedule_after(Wait { module: Some(BLENDING), ..Wait::default() }, DELIVERED.event());
    Ok(())
});

static DELIVERED: EventKind = EventKind::new(BLENDING, "CALL-BLENDING-RESULT-HOOKS", Detail::Hidden, |session, _| {
    declarative::tell_hooks(session, RESULT_HOOK, session.buffer_chunk(BLENDING).map(|chunk| chunk.name).into())
})
.maintenance();

static FAILURE: EventKind = EventKind::new(BLENDING, "BLENDING-FAILURE", Detail::Medium, |session, _| {
    let state = session.module_mut::<Blending>();
    (state.pending, state.failed) = (None, true);
    session.fail_buffer(BLENDING, true);
    declarative::tell_hooks(session, RESULT_HOOK, Value::Nil)
});

/// The blending module.
#[derive(Clone, Default)]
pub struct Blending {
    /// The next event of the request in progress.
    pending: Option<EventId>,
    failed: bool,
    /// What `:sblt` has saved, the oldest first.
    saved: Paged<(Millis, Vec<String>)>,
}

impl Module for Blending {
    const NAME: &'static str = "BLENDING";
    const SYMBOLS: &'static [&'static str] = names::SYMBOLS;
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("BLENDING").request_parameters(&[":IGNORE-SLOTS", ":DO-NOT-GENERALIZE"])];
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(
            ":tmp",
            Value::Nil,
            Check::PositiveOrNil,
            "The temperature of blending: the lower, the more the most active chunk dominates. `nil` means √2 times \
             `:ans`.",
        ),
        Parameter::new(
            ":min-bl",
            Value::Nil,
            Check::NumberOrNil,
            "A chunk whose base level falls below this is left out of blending until its next use.",
        ),
        Parameter::new(":blend-all-slots", Value::Nil, Check::Switch, "Whether the requested slots are blended too."),
        Parameter::new(
            ":value->mag",
            Value::Symbol(IDENTITY),
            Check::Custom("a defined function, or a command's name as a string", |session, value| {
                value.is(IDENTITY) || session.is_hook(value)
            }),
            "Given a slot's value; gives the magnitude that is blended in its place.",
        ),
        Parameter::new(
            ":mag->value",
            Value::Nil,
            Check::Hook,
            "Given a blended magnitude and the request; gives the value for the slot.",
        ),
        Parameter::new(":blt", Value::Nil, Check::Switch, "Whether the trace shows how each blend is computed."),
        Parameter::new(":sblt", Value::Nil, Check::Switch, "Saves what `:blt` would show, for `print-blending-trace`."),
        Parameter::new(
            ":blending-request-hook",
            Value::Nil,
            Check::Hooks,
            "Each is given the request as a blend starts.",
        ),
        Parameter::new(
            ":blending-set-hook",
            Value::Nil,
            Check::Hooks,
            "Each is given the chunks that match a request.",
        ),
        Parameter::new(
            ":blending-result-hook",
            Value::Nil,
            Check::Hooks,
            "Each is given the blended chunk, or `nil` if the request fails or is cancelled.",
        ),
    ];
    const COMMANDS: &'static [Command] = &[Command::new(
        "print-blending-trace",
        "time &optional in-milliseconds",
        "Prints what `:sblt` saved of the blend that started at a time, which is in seconds unless `t` follows it.",
        print_saved,
    )];

    fn request(session: &mut Session, _: Symbol, request: &Spec) -> Result {
        if let Some(pending) = session.module::<Self>().pending {
            session.cancel(pending);
            let help = "query `?blending> state free` first, if the earlier one should finish";
            session.complain("blending::interrupted", "a new blending request cancels one that has not finished", help);
            declarative::tell_hooks(session, RESULT_HOOK, Value::Nil)?;
        }
        let request = session.copy_spec(request);
        let pending = session.schedule(0, -3000, START.event().spec(request));
        let state = session.module_mut::<Self>();
        (state.pending, state.failed) = (Some(pending), false);
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        let state = session.module::<Self>();
        state_is(value, state.pending.is_some(), state.failed)
    }
}

/// The lines of one blend's trace, which `:blt` prints and `:sblt` saves.
struct Log {
    printed: bool,
    saved: Option<Vec<String>>,
}

impl Log {
    fn new(session: &Session) -> Self {
        let printed = session.is_verbose() && session.parameter(BLT).is_true();
        Self { printed, saved: session.parameter(SBLT).is_true().then(Vec::new) }
    }

    fn is_wanted(&self) -> bool {
        self.printed || self.saved.is_some()
    }

    /// Adds a line, which is built only if it is wanted.
    #[inline]
    fn add(&mut self, session: &mut Session, line: impl FnOnce(&Session) -> String) -> Result {
        if !self.is_wanted() {
            return Ok(());
        }
        let line = line(session);
        self.saved.iter_mut().for_each(|saved| saved.push(line.clone()));
        if self.printed { session.model_output(|_| line) } else { Ok(()) }
    }

    fn save(self, session: &mut Session) {
        if let Some(lines) = self.saved {
            let now = session.now();
            session.module_mut::<Blending>().saved.push((now, lines));
        }
    }
}

fn print_saved(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let time = session.time_argument(arguments[0], arg(arguments, 1).is_true())?;
    let saved = session.module::<Blending>().saved.iter().rfind(|(at, _)| *at == time).cloned();
    let (_, lines) = saved.ok_or_else(|| {
        let help = "set `:sblt t` before the run, and give the time of a `start-blending` event";
        session.fault_at(None, "blending::no_trace", format!("no blend was saved at {} s", time::show(time)), help)
    })?;
    lines.into_iter().try_for_each(|line| session.command_output(|_| line)).map(|()| Value::Nil)
}
