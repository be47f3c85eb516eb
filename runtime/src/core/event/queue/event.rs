//! An event as data: when it happens, to whom and with what. What it does is its kind's business.

use crate::core::chunk::Spec;
use crate::core::time::END_OF_TIME;
use crate::core::{Millis, MindId, sym};
use crate::lisp::{Symbol, Value};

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

/// What an event does, which the queue carries and never looks into.
pub(in crate::core) trait Kind: Copy {
    /// The kind of an event that only holds a place.
    const BLANK: Self;

    /// An event that only holds a place.
    fn blank() -> Event<Self> {
        Event::new(Self::BLANK, sym::NONE, Detail::Hidden, false)
    }
}

/// Time, priority and arrival, packed so that the least runs first.
#[inline]
pub(super) fn key(time: Millis, priority: Priority, arrival: u64) -> u128 {
    let rank = priority as u32 ^ 0x7fff_ffff;
    (time.min(END_OF_TIME) as u128) << 80 | u128::from(rank) << 48 | u128::from(arrival)
}

#[inline]
pub(super) fn time_of(key: u128) -> Millis {
    (key >> 80) as Millis
}

pub(super) fn arrival_of(key: u128) -> u64 {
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
pub struct Event<K> {
    pub(super) key: u128,
    /// Its name in the queue.
    pub id: EventId,
    /// What it does.
    pub kind: K,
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

impl<K> Event<K> {
    /// An event with no arguments, not yet scheduled.
    #[inline]
    pub(in crate::core) fn new(kind: K, module: Symbol, detail: Detail, maintenance: bool) -> Self {
        let (id, mind, arguments, spec) = (EventId(0), MindId::NONE, [Value::Nil; 2], Spec::default());
        Self { key: 0, id, kind, module, detail, maintenance, flag: false, mind, data: 0, arguments, spec }
    }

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

    pub(in crate::core) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.arguments.iter().for_each(|&argument| visit(argument));
        self.spec.visit_values(visit);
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
