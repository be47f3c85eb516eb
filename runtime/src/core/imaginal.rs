//! The imaginal module: a buffer for the problem's present state, which takes time to change.

use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind};
use crate::core::module::BufferSpec;
use crate::core::parameter::{Check, Parameter};
use crate::core::{Millis, Module, sym, time};
use crate::lisp::{Command, Result, Session, Symbol, Value};

crate::lisp::symbols! {
    IMAGINAL_ACTION = "IMAGINAL-ACTION", ACTION = "ACTION", SLOTS = "SLOTS", SIMPLE = "SIMPLE",
}

static BUILD: EventKind = EventKind::new(sym::IMAGINAL, "GOAL-STYLE-REQUEST", Detail::Hidden, |session, event| {
    if event.spec.is_plain() {
        return session.schedule_step(Filling(&event.spec));
    }
    super::goal::set_from_request(session, sym::IMAGINAL, &event.spec);
    Ok(())
});
static FREE: EventKind =
    EventKind::new(sym::IMAGINAL, "SET-IMAGINAL-FREE", Detail::Hidden, |session, _| set_free(session, &[]).map(drop));
static FAIL: EventKind =
    EventKind::new(sym::IMAGINAL, "SET-IMAGINAL-ERROR", Detail::Hidden, |session, _| set_error(session, &[]).map(drop));

/// Puts a chunk with these contents in the buffer.
struct Filling<'a>(&'a Spec);

impl crate::core::run::Step for Filling<'_> {
    type Output = ();

    const PRIORITY: crate::core::event::Priority = -1000;

    fn event(self, session: &mut Session) -> Event {
        Event::set_buffer_from(sym::IMAGINAL, session.copy_spec(self.0)).by(sym::IMAGINAL)
    }

    #[inline(always)]
    fn run(self, session: &mut Session) -> Result {
        session.set_buffer_from(sym::IMAGINAL, self.0, true).map(drop)
    }
}

/// The imaginal module.
#[derive(Clone, Debug, Default)]
pub struct Imaginal {
    busy: bool,
    error: bool,
    delay: Millis,
    varied: bool,
}

impl Module for Imaginal {
    const NAME: &'static str = "IMAGINAL";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("IMAGINAL").activation(":IMAGINAL-ACTIVATION", 1.0), BufferSpec::new("IMAGINAL-ACTION")];
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(
            ":imaginal-delay",
            Value::single(0.2),
            Check::NonNegative,
            "How long a request takes, in seconds.",
        )
        .on_set(|session, value| {
            session.module_mut::<Self>().delay = time::millis_of(value).unwrap_or_default();
            Ok(())
        }),
        Parameter::new(":vidt", Value::Nil, Check::Switch, "Whether that time varies, as `:randomize-time` says.")
            .on_set(|session, value| {
                session.module_mut::<Self>().varied = value.is_true();
                Ok(())
            }),
    ];
    const COMMANDS: &'static [Command] = &[
        Command::new("set-imaginal-free", "", "Ends the work that an `imaginal-action` request began.", set_free),
        Command::new("set-imaginal-error", "", "Marks an `imaginal-action` request as failed.", set_error),
    ];
    const DEFINITIONS: &'static str =
        "(chunk-type generic-action action slots result) (chunk-type simple-action action slots (simple t))";

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let request = session.copy_spec(request);
        Self::take_request(session, buffer, request)
    }

    #[inline(always)]
    fn take_request(session: &mut Session, buffer: Symbol, request: Spec) -> Result {
        if !begin(session) {
            return Ok(());
        }
        session.module_mut::<Self>().error = false;
        if buffer == IMAGINAL_ACTION {
            return act(session, &request);
        }
        let delay = delay(session);
        session.schedule(delay, -1010, FREE.event());
        session.schedule(delay, 0, BUILD.event().spec(request));
        Ok(())
    }

    fn modify(session: &mut Session, buffer: Symbol, changes: &Spec) -> Result {
        if buffer == IMAGINAL_ACTION {
            session.complain("buffer::request", "`imaginal-action` takes no `*` requests", "use `*imaginal>`");
        } else if begin(session) {
            let (delay, changes) = (delay(session), session.copy_spec(changes));
            session.schedule(delay, 0, Event::modify_buffer(buffer, changes).by(sym::IMAGINAL));
            session.schedule(delay, -1, FREE.event());
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        let imaginal = session.module::<Self>();
        crate::core::module::state_is(value, imaginal.busy, imaginal.error)
    }

    #[inline]
    fn of(session: &Session) -> Option<&Self> {
        Some(&session.mind.imaginal)
    }

    #[inline]
    fn of_mut(session: &mut Session) -> Option<&mut Self> {
        Some(&mut session.mind.imaginal)
    }
}

/// Makes the module busy. False, with a warning, if it is busy already.
fn begin(session: &mut Session) -> bool {
    let was_busy = std::mem::replace(&mut session.module_mut::<Imaginal>().busy, true);
    if was_busy {
        let message = "the imaginal module is still busy, so this request is ignored";
        session.complain("module::jammed", message, "add `?imaginal> state free` to the production's conditions");
    }
    !was_busy
}

fn delay(session: &mut Session) -> Millis {
    let &Imaginal { delay, varied, .. } = session.module();
    if varied { session.mind.vary_millis(delay) } else { delay }
}

/// Calls the function that a request to `imaginal-action` names.
fn act(session: &mut Session, request: &Spec) -> Result {
    let Some(action) = request.get(ACTION).filter(|&action| session.is_hook(action)) else {
        return abandon(session, "it needs `action` with the name of a defined function or command");
    };
    let slots: Vec<_> = session.lisp.items(request.get(SLOTS).unwrap_or_default()).collect();
    if request.get(SLOTS).is_some() && session.buffer(sym::IMAGINAL).chunk.is_none() {
        return abandon(session, "with `slots`, it needs a chunk in the `imaginal` buffer");
    }
    let simple = request.get(SIMPLE).is_some_and(Value::is_true);
    let result = session.call_hook(action, &slots)?;
    if !simple {
        return Ok(());
    }
    let delay = delay(session);
    session.schedule(0, 0, Event::clear_buffer(sym::IMAGINAL).by(sym::IMAGINAL));
    let result = session.name_from_text(result);
    let fill = match (result, session.chunk_named(result)) {
        (Value::Nil, _) => {
            session.schedule(delay, 0, FREE.event());
            session.schedule(delay, 0, FAIL.event());
            return Ok(());
        }
        (Value::Symbol(name), Some(_)) => Event::set_buffer(sym::IMAGINAL, name),
        (list, _) => match session.parse_changes(list, true) {
            Ok(contents) if matches!(list, Value::Cons(_)) => Event::set_buffer_from(sym::IMAGINAL, contents),
            _ => return abandon(session, "a simple action must return a chunk's name, a list of slots, or `nil`"),
        },
    };
    session.schedule(delay, -1000, fill.by(sym::IMAGINAL));
    session.schedule(delay, -1001, FREE.event().maintenance(true));
    Ok(())
}

fn abandon(session: &mut Session, help: &str) -> Result {
    session.complain("buffer::request", "this request to `imaginal-action` cannot be carried out", help);
    set_free(session, &[]).map(drop)
}

fn set_free(session: &mut Session, _: &[Value]) -> Result<Value> {
    session.module_mut::<Imaginal>().busy = false;
    Ok(Value::T)
}

fn set_error(session: &mut Session, _: &[Value]) -> Result<Value> {
    session.module_mut::<Imaginal>().error = true;
    session.fail_buffer(sym::IMAGINAL, true);
    session.fail_buffer(IMAGINAL_ACTION, true);
    Ok(Value::T)
}
