//! A person in the model's place: visible windows go out to them, and their keys and clicks reach the task's monitors.
//!
//! The runtime has no page and no clock of its own. The program around it supplies both, as a [`Person`].

use std::sync::Arc;

use mindfield_grammar::Diagnostic;

use super::view::{WindowView, window_view};
use super::{MODULE, Windows, click_in, item, windows};
use crate::core::Millis;
use crate::lisp::{Command, Error, Result, Session, Symbol, Value, arg};

/// How often a task may ask after a person who is not there, with the model's clock standing still.
const MAX_VAIN_CALLS: u32 = 100_000;

const KEY_SIGNAL: Symbol = Symbol::of("output-key");
const CLICK_SIGNAL: Symbol = Symbol::of("click-mouse");
const WAY_OUT: &str = "to do the task yourself, use `mindfield run` or Python from a terminal, or set \
                       MINDFIELD_PERSON=1; otherwise have the model do it";

/// What a person did.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A key, under the name that a model's keyboard reports.
    Key(String),
    /// A click in the window with this title, at a point of the display.
    Click(String, [f64; 2]),
}

/// Someone who may do a task. Clones of a session share them.
pub trait Person: Send + Sync {
    /// Whether they could be asked now.
    fn is_there(&self) -> bool;

    /// Whether they are to be shown each change.
    fn is_watching(&self) -> bool;

    /// Shows them these windows from now on, and so makes them watch.
    fn show(&self, windows: Vec<WindowView>) -> std::result::Result<(), Diagnostic>;

    /// Waits a moment for them to have the windows before them, and says whether they have.
    fn is_ready(&self) -> bool;

    /// Waits a moment for what they do next. Their clock stays at its time until [`Person::release_clock`].
    fn next_input(&self) -> Option<Input>;

    /// Lets their clock go on.
    fn release_clock(&self);

    /// Their clock.
    fn time(&self) -> Millis;

    /// Is told that the task has reset its models, which starts another run.
    fn note_reset(&self);
}

/// The session's link to a person, which outlives `clear-all`.
#[derive(Clone, Default)]
pub(super) struct Seat {
    person: Option<Arc<dyn Person>>,
    /// A time of the model's clock, and how often the task has asked in vain at it.
    vain_calls: (Millis, u32),
}

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "visible-virtuals-available?",
        "",
        "Whether a person is there to be shown a visible window.",
        |session, _| {
            let is_there = present(session).is_some();
            if !is_there {
                let message = "no person is there to be shown a window";
                session.warn(session.fault_at(None, "window::no_person", message, WAY_OUT));
            }
            Ok(is_there.into())
        },
    )
    .without_model(),
    Command::new(
        "process-events",
        "",
        "Shows the visible windows to the person, and passes their next key or click to the monitors of `output-key` \
         or `click-mouse`. A task that keeps calling it with no person there is stopped.",
        |session, _| process_events(session).map(|()| Value::Nil),
    )
    .without_model(),
    Command::new(
        "get-time",
        "&optional model-time",
        "The model's time, in milliseconds. With `nil` and a person there it is real time, and in a monitor of their \
         key or click the time that their page measured.",
        |session, it| match it.is_empty() || arg(it, 0).is_true() {
            true => Ok(session.now().into()),
            false => match present(session) {
                Some(person) => Ok(person.time().into()),
                None => wait_in_vain(session, true).map(|()| session.now().into()),
            },
        },
    )
    .without_model(),
];

/// Lets a person do the tasks of a session that has the standard modules.
pub fn seat(session: &mut Session, person: Arc<dyn Person>) {
    seat_mut(session).person = Some(person);
}

fn seat_mut(session: &mut Session) -> &mut Seat {
    &mut session.session_state_mut::<Windows>(MODULE).seat
}

fn present(session: &Session) -> Option<Arc<dyn Person>> {
    windows(session).seat.person.clone().filter(|person| person.is_there())
}

fn check_interruption(session: &mut Session) -> Result {
    session.console.flush();
    session.console.host().and_then(|host| host.interruption()).map_or(Ok(()), |fault| Err(Error::Halt(fault)))
}

/// Shows the visible windows, and waits until the person has a page open.
fn show(session: &mut Session, person: &dyn Person) -> Result {
    let visible = windows(session).open.iter().filter(|window| window.is_visible);
    person.show(visible.map(|window| window_view(session, window)).collect()).map_err(Error::Halt)?;
    while !person.is_ready() {
        check_interruption(session)?;
    }
    Ok(())
}

/// Passes a change of the windows on to a person who is watching.
#[inline]
pub(super) fn show_change(session: &mut Session) -> Result {
    match &windows(session).seat.person {
        Some(person) if person.is_watching() => show(session, &*person.clone()),
        _ => Ok(()),
    }
}

pub(super) fn note_reset(session: &Session) {
    windows(session).seat.person.iter().for_each(|person| person.note_reset());
}

fn process_events(session: &mut Session) -> Result {
    let has_window = windows(session).open.iter().any(|window| window.is_visible);
    let Some(person) = present(session).filter(|person| has_window || person.is_watching()) else {
        let is_waiting = !windows(session).open.is_empty() || session.is_monitored(KEY_SIGNAL);
        return wait_in_vain(session, is_waiting);
    };
    if !person.is_watching() {
        show(session, &*person)?;
    }
    check_interruption(session)?;
    let Some(input) = person.next_input() else { return Ok(()) };
    let delivered = deliver(session, input);
    person.release_clock();
    delivered
}

/// As in ACT-R, the monitors are given `nil` for the model.
fn deliver(session: &mut Session, input: Input) -> Result {
    match input {
        Input::Key(key) => {
            let key = session.symbols.text(&key).into();
            session.signal(KEY_SIGNAL, &[Value::Nil, key])
        }
        Input::Click(title, [x, y]) => {
            let title = session.symbols.text(&title);
            click_in(session, title, x, y)?;
            let (at, finger) = (session.lisp.list([x, y].map(item::number)), session.symbols.intern("INDEX"));
            session.signal(CLICK_SIGNAL, &[Value::Nil, at, finger.into()])
        }
    }
}

/// Counts a call that nobody can answer, and stops a task that does nothing else.
fn wait_in_vain(session: &mut Session, counts: bool) -> Result {
    let now = session.now();
    let (time, calls) = &mut seat_mut(session).vain_calls;
    (*calls, *time) = (if *time == now && counts { *calls + 1 } else { 0 }, now);
    if *calls < MAX_VAIN_CALLS {
        return Ok(());
    }
    *calls = 0;
    let (message, help) = match present(session) {
        Some(_) => ("the task waits for a person, but shows them nothing", "open a window, without `:visible nil`"),
        None => ("the task waits for a person, and none is there", WAY_OUT),
    };
    Err(session.fault_at(session.lisp.call_site(), "window::no_person", message, help).into_error().into())
}
