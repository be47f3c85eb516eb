//! Events: things that will happen, as plain data.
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

mod lane;
mod queue;
mod wheel;

pub(crate) use lane::LaneCopy;
pub use lane::Wait;
pub(crate) use queue::{Next, Queue};

use crate::chunk::Spec;
use crate::time::END_OF_TIME;
use crate::{Millis, MindId, Result, Session, Symbol, Value};

/// Among events of the same time, a higher priority runs first.
pub type Priority = i32;

/// ACT-R's `:max`.
pub const FIRST: Priority = Priority::MAX;

/// ACT-R's `:min`.
pub const LAST: Priority = Priority::MIN;

/// The least `:trace-detail` at which an event shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Always shown.
    Low,
    /// Shown by default.
    #[default]
    Medium,
    /// Shown only at high detail.
    High,
    /// Never shown.
    Hidden,
}

/// What an event does. It may take the event's spec.
pub type Action = fn(&mut Session, &mut Event) -> Result;

/// Writes an event's line of the trace, after its time and module.
pub type Describe = fn(&Session, &Event, &mut String);

/// Whether an event is still needed when its turn comes.
pub type Precondition = fn(&mut Session, &Event) -> Result<bool>;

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
}

impl EventKind {
    /// A kind that the trace shows as its name and those of its arguments that are not `nil`.
    pub const fn new(module: Symbol, name: &'static str, detail: Detail, action: Action) -> Self {
        Self { module, name, detail, maintenance: false, action, describe: name_and_arguments, precondition: None }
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
        Event {
            key: 0,
            id: EventId(0),
            kind: self,
            module: self.module,
            detail: self.detail,
            maintenance: self.maintenance,
            flag: false,
            mind: MindId::NONE,
            data: 0,
            arguments: [Value::Nil; 2],
            spec: Spec::default(),
        }
    }
}

/// An action for events that only mark a moment.
pub fn nothing(_: &mut Session, _: &mut Event) -> Result {
    Ok(())
}

fn name_and_arguments(session: &Session, event: &Event, line: &mut String) {
    line.push_str(event.kind.name);
    for argument in event.arguments.iter().filter(|argument| argument.is_true()) {
        line.push(' ');
        line.push_str(&session.princ(*argument));
    }
}

/// Time, priority and arrival, packed so that the least runs first.
#[inline]
fn key(time: Millis, priority: Priority, arrival: u64) -> u128 {
    let rank = priority as u32 ^ 0x7fff_ffff;
    (time.min(END_OF_TIME) as u128) << 80 | u128::from(rank) << 48 | u128::from(arrival)
}

#[inline]
fn time_of(key: u128) -> Millis {
    (key >> 80) as Millis
}

fn arrival_of(key: u128) -> u64 {
    key as u64 & ((1 << 48) - 1)
}

/// Names a scheduled event, until the next reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventId(pub u64);

impl From<EventId> for Value {
    fn from(id: EventId) -> Self {
        Self::Int(id.0 as i64)
    }
}

/// Something that will happen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    key: u128,
    /// Its name in the queue.
    pub id: EventId,
    /// What it does.
    pub kind: &'static EventKind,
    /// The module that the trace names.
    pub module: Symbol,
    /// When it shows.
    pub detail: Detail,
    /// Whether it is housekeeping, which does not wake conflict resolution.
    pub maintenance: bool,
    /// A switch for its kind's own use.
    pub flag: bool,
    /// The mind that it happens to.
    pub mind: MindId,
    /// A number for its kind's own use, such as an index into the module's state.
    pub data: u32,
    /// Values for its kind's own use, which the trace shows by default.
    pub arguments: [Value; 2],
    /// A request or chunk contents for its kind's own use.
    pub spec: Spec,
}

impl Event {
    /// When it happens, once it is scheduled.
    #[inline]
    pub fn time(&self) -> Millis {
        time_of(self.key)
    }

    /// Its priority, once it is scheduled.
    #[inline]
    pub fn priority(&self) -> Priority {
        ((self.key >> 48) as u32 ^ 0x7fff_ffff) as Priority
    }

    pub(crate) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.arguments.iter().for_each(|&argument| visit(argument));
        self.spec.visit_values(visit);
    }

    /// Whether it is of this kind.
    #[inline]
    pub fn is(&self, kind: &'static EventKind) -> bool {
        std::ptr::eq(self.kind, kind)
    }

    /// Sets the first argument.
    #[inline]
    #[must_use]
    pub fn with(mut self, argument: impl Into<Value>) -> Self {
        self.arguments[0] = argument.into();
        self
    }

    /// Sets the second argument.
    #[inline]
    #[must_use]
    pub fn and(mut self, argument: impl Into<Value>) -> Self {
        self.arguments[1] = argument.into();
        self
    }

    /// Sets the number.
    #[inline]
    #[must_use]
    pub fn data(mut self, data: u32) -> Self {
        self.data = data;
        self
    }

    /// Sets the switch.
    #[inline]
    #[must_use]
    pub fn flag(mut self, flag: bool) -> Self {
        self.flag = flag;
        self
    }

    /// Sets the spec.
    #[inline]
    #[must_use]
    pub fn spec(mut self, spec: Spec) -> Self {
        self.spec = spec;
        self
    }

    /// Sets the module that the trace names.
    #[inline]
    #[must_use]
    pub fn by(mut self, module: Symbol) -> Self {
        self.module = module;
        self
    }

    /// Sets when it shows.
    #[inline]
    #[must_use]
    pub fn shown(mut self, detail: Detail) -> Self {
        self.detail = detail;
        self
    }

    /// Sets whether it is housekeeping.
    #[inline]
    #[must_use]
    pub fn maintenance(mut self, maintenance: bool) -> Self {
        self.maintenance = maintenance;
        self
    }
}

impl Session {
    /// The simulated time.
    #[inline]
    pub fn now(&self) -> Millis {
        self.queue.now
    }

    /// Schedules an event for the current mind, `delay` from now.
    #[inline(always)]
    pub fn schedule(&mut self, delay: Millis, priority: Priority, event: Event) -> EventId {
        self.queue.add(self.mind.id, self.queue.now.saturating_add(delay.max(0)), priority, event)
    }

    /// Schedules an event to come last at the time of the mind's next event that `wait` accepts. If there is
    /// none, it waits until one is scheduled.
    #[inline]
    pub fn schedule_after(&mut self, wait: Wait, event: Event) -> EventId {
        self.queue.add_after(self.mind.id, wait, event)
    }

    /// Whether an event of this priority, scheduled now, would be the very next, with nobody looking at it. A
    /// handler that has nothing else left to do may then do that event's work itself, and this counts it as run.
    #[inline(always)]
    pub(crate) fn may_run_at_once(&mut self, priority: Priority) -> bool {
        let free = !(self.queue.is_due_before(priority) || self.wants_every_event());
        self.running.events += u64::from(free);
        free
    }

    /// Removes an event that is scheduled or waiting. True if there was one.
    pub fn cancel(&mut self, id: EventId) -> bool {
        self.queue.cancel(self.mind.id, id)
    }

    /// The scheduled events of every mind, in the order that they would run.
    pub fn scheduled_events(&self) -> Vec<&Event> {
        self.queue.scheduled()
    }

    /// The events that wait for another to be scheduled.
    pub fn waiting_events(&self) -> impl Iterator<Item = &(Event, Wait)> {
        self.queue.waiting()
    }

    /// When the next event is due, if one is scheduled.
    #[inline]
    pub fn next_event_time(&mut self) -> Option<Millis> {
        self.queue.next().map(|next| next.time)
    }
}
