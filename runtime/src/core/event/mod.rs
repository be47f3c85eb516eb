//! Kinds of event, and scheduling events of them.
//!
//! A module declares each kind of event once, as a `static` [`EventKind`], and schedules values of it:
//!
//! ```
//! use mindfield_runtime::event::{Detail, Event, EventKind};
//! use mindfield_runtime::{Result, Session, sym};
//!
//! static CHIME: EventKind = EventKind::new(sym::NONE, "CHIME", Detail::Low, chime);
//!
//! fn chime(session: &mut Session, event: &mut Event) -> Result {
//!     session.model_output(|session| format!("{} o'clock", session.princ(event.arguments[0])))
//! }
//!
//! let mut session = Session::new();
//! session.eval("(define-model tower)")?;
//! session.schedule(500, 0, CHIME.event().with(3));
//! session.eval("(run 1)")?;
//! assert!(session.console.take_text().contains("CHIME 3\n3 o'clock"));
//! # Ok::<(), mindfield_runtime::Error>(())
//! ```

mod queue;

pub(super) use queue::Next;
pub use queue::{Detail, EventId, FIRST, LAST, Priority, Wait};

use crate::core::{Millis, sym};
use crate::lisp::{Result, Session, Symbol};

/// Something that will happen.
pub type Event = queue::Event<&'static EventKind>;

pub(super) type Queue = queue::Queue<&'static EventKind>;
pub(super) type LaneCopy = queue::LaneCopy<&'static EventKind>;

/// What an event does. It may take the event's spec.
pub type Action = fn(&mut Session, &mut Event) -> Result;

/// Writes an event's line of the trace, after its time and module.
pub type Describe = fn(&Session, &Event, &mut String);

/// Whether an event is still needed when its turn comes.
pub type Precondition = fn(&mut Session, &Event) -> Result<bool>;

/// What a turn does, given its `data`.
pub(super) type TurnAction = fn(&mut Session, u32) -> Result;

/// What all events of one kind share.
#[derive(Debug)]
#[non_exhaustive]
pub struct EventKind {
    /// The module that the trace names, unless the event says otherwise.
    pub module: Symbol,
    /// The first word of its line in the trace.
    pub name: &'static str,
    /// When it shows, unless the event says otherwise.
    pub detail: Detail,
    /// Whether it is housekeeping, which does not wake conflict resolution.
    pub maintenance: bool,
    /// What it does.
    pub action: Action,
    /// Its line in the trace.
    pub describe: Describe,
    /// If this fails, the event is dropped and the clock does not move to it.
    pub precondition: Option<Precondition>,
    /// What it does, if its events are turns.
    pub(super) turn: Option<TurnAction>,
}

static BLANK: EventKind = EventKind::new(sym::NONE, "", Detail::Hidden, nothing);

impl queue::Kind for &'static EventKind {
    const BLANK: Self = &BLANK;
}

impl EventKind {
    /// A kind that the trace shows as its name and those of its arguments that are not `nil`.
    pub const fn new(module: Symbol, name: &'static str, detail: Detail, action: Action) -> Self {
        let describe = name_and_arguments;
        Self { module, name, detail, maintenance: false, action, describe, precondition: None, turn: None }
    }

    /// A kind of turn: a mind has one outstanding at a time, and all that it needs is its `data`.
    pub(super) const fn turn(module: Symbol, name: &'static str, detail: Detail, turn: TurnAction) -> Self {
        let action: Action = |session, event| event.kind.turn.map_or(Ok(()), |turn| turn(session, event.data));
        Self { turn: Some(turn), ..Self::new(module, name, detail, action) }
    }

    /// The same, doing something else.
    #[must_use]
    pub const fn doing(self, action: Action) -> Self {
        Self { action, ..self }
    }

    /// The same, shown at another level of detail.
    #[must_use]
    pub const fn shown(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// The same, as housekeeping.
    #[must_use]
    pub const fn maintenance(self) -> Self {
        Self { maintenance: true, ..self }
    }

    /// The same, with its own line in the trace.
    #[must_use]
    pub const fn described(self, describe: Describe) -> Self {
        Self { describe, ..self }
    }

    /// The same, dropped unless `precondition` holds when its turn comes.
    #[must_use]
    pub const fn only_if(self, precondition: Precondition) -> Self {
        Self { precondition: Some(precondition), ..self }
    }

    /// An event of this kind, not yet scheduled.
    #[inline]
    pub fn event(&'static self) -> Event {
        Event::new(self, self.module, self.detail, self.maintenance)
    }
}

impl Event {
    /// Whether it is of this kind.
    #[inline]
    pub fn is(&self, kind: &'static EventKind) -> bool {
        std::ptr::eq(self.kind, kind)
    }
}

/// An action for events that only mark a moment.
pub fn nothing(_: &mut Session, _: &mut Event) -> Result {
    Ok(())
}

fn name_and_arguments(session: &Session, event: &Event, line: &mut String) {
    line.push_str(event.kind.name);
    for argument in event.arguments.iter().filter(|argument| argument.is_true()) {
        session.add_to_line(*argument, line);
    }
}

impl Session {
    /// The simulated time.
    #[inline]
    pub fn now(&self) -> Millis {
        self.kernel.queue.now
    }

    /// Schedules an event for the current mind, `delay` from now.
    #[inline(always)]
    pub fn schedule(&mut self, delay: Millis, priority: Priority, event: Event) -> EventId {
        self.kernel.queue.add(self.mind.id, self.kernel.queue.now.saturating_add(delay.max(0)), priority, event)
    }

    /// Schedules an event to come last at the time of the mind's next event that `wait` accepts. If there is
    /// none, it waits until one is scheduled.
    #[inline]
    pub fn schedule_after(&mut self, wait: Wait, event: Event) -> EventId {
        self.kernel.queue.add_after(self.mind.id, wait, event)
    }

    /// Removes an event that is scheduled or waiting. True if there was one.
    pub fn cancel(&mut self, id: EventId) -> bool {
        self.kernel.queue.cancel(self.mind.id, id)
    }

    /// The scheduled events of every mind, in the order that they would run.
    pub fn scheduled_events(&self) -> Vec<&Event> {
        self.kernel.queue.scheduled()
    }

    /// The events that wait for another to be scheduled.
    pub fn waiting_events(&self) -> impl Iterator<Item = &(Event, Wait)> {
        self.kernel.queue.waiting()
    }

    /// When the next event is due, if one is scheduled.
    #[inline]
    pub fn next_event_time(&mut self) -> Option<Millis> {
        self.kernel.queue.next().map(|next| next.time)
    }
}

impl Detail {
    /// The level that `:trace-detail` or an event's `:output` names.
    pub(super) fn named(value: crate::lisp::Value) -> Self {
        match value.symbol() {
            _ if value.is_nil() => Self::Hidden,
            Some(sym::LOW) => Self::Low,
            Some(sym::MEDIUM) => Self::Medium,
            _ => Self::High,
        }
    }
}
