//! What any mind did, in a laboratory or in a world: its firings, its buffers, and when its modules were busy.

use serde::{Deserialize, Serialize};

use super::seconds;
use crate::core::event::Event;
use crate::core::{Millis, sym};
use crate::lisp::{Session, Symbol};
use crate::support::Paged;

/// What one mind did. Times are in seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MindLog {
    /// When each production fired, and its name.
    pub firings: Vec<(f64, String)>,
    /// When a buffer changed, its name, and its slots and values from then on: empty text if it was cleared, and
    /// `failure` if a request failed.
    pub buffers: Vec<(f64, String, String)>,
    /// Each module, with the spans in which it was busy.
    pub busy: Vec<(String, Vec<[f64; 2]>)>,
    /// What its productions told its body to do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub orders: Vec<Order>,
    /// When the log ran out of room, if it did. It says nothing of what came later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full_at: Option<f64>,
}

/// A request that acts on the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    /// When it was made.
    pub time: f64,
    /// The buffer that it was made of.
    pub buffer: String,
    /// Its slots and values.
    pub text: String,
    /// The production that made it, unless it came from outside the mind.
    pub production: Option<String>,
    /// Whether the buffer's module was still busy.
    pub busy: bool,
}

/// A [`MindLog`] in the making. It is paged, so that clones share it.
#[derive(Clone, Default)]
pub struct MindRecorder {
    firings: Paged<(f64, Symbol)>,
    changes: Paged<(f64, Symbol, String)>,
    spans: Paged<(Symbol, [f64; 2])>,
    orders: Paged<Order>,
    /// The buffers whose requests are orders.
    acting: &'static [Symbol],
    /// For each buffer, its count of changes when last noted, and since when its module has been busy.
    buffers: Vec<(u64, Option<f64>)>,
    room: usize,
    full_at: Option<f64>,
}

impl MindRecorder {
    /// A recorder with room for so many firings and changes, which takes the requests of `acting` for orders.
    pub fn new(room: usize, acting: &'static [Symbol]) -> Self {
        Self { room, acting, ..Self::default() }
    }

    pub(super) fn entries(&self) -> usize {
        self.firings.len() + self.changes.len()
    }

    /// Notes what has changed since the last event, and the event that comes next. The log's times count from `epoch`.
    pub fn note(&mut self, session: &Session, epoch: Millis, next: Option<&Event>) {
        let now = seconds(session.now() - epoch);
        if self.entries() >= self.room {
            self.full_at.get_or_insert(now);
            return;
        }
        self.buffers.resize(session.mind.buffers.len(), (0, None));
        for (buffer, (count, busy_since)) in session.mind.buffers.iter().zip(&mut self.buffers) {
            if let Some(change) =
                buffer.change.filter(|change| change.count != *count && buffer.name != sym::PRODUCTION)
            {
                *count = change.count;
                let slots = buffer.chunk.into_iter().flat_map(|chunk| session.chunk(chunk).slots.iter());
                let slots: Vec<_> =
                    slots.map(|(slot, value)| format!("{} {}", session.shown(*slot), session.shown(*value))).collect();
                self.changes.push((
                    now,
                    buffer.name,
                    if buffer.failed { "failure".to_owned() } else { slots.join(" ") },
                ));
            }
            match (is_busy(session, buffer.name), *busy_since) {
                (true, None) => *busy_since = Some(now),
                (false, Some(start)) => {
                    self.spans.push((buffer.name, [start, now]));
                    *busy_since = None;
                }
                _ => {}
            }
        }
        if let Some(event) = next {
            self.note_event(session, seconds(event.time() - epoch), event);
        }
    }

    fn note_event(&mut self, session: &Session, time: f64, event: &Event) {
        if let Some(name) = event.fired() {
            self.firings.push((time, name));
        } else if let Some(buffer) = event.arguments[0].symbol().filter(|buffer| self.acting.contains(buffer))
            && event.kind.name == "MODULE-REQUEST"
        {
            let production = session.mind.last_fired.filter(|_| event.module == sym::PROCEDURAL);
            let tests =
                event.spec.tests.iter().map(|it| format!("{} {}", session.shown(it.slot), session.shown(it.value)));
            self.orders.push(Order {
                time,
                buffer: session.symbols.lower(buffer),
                text: tests.collect::<Vec<_>>().join(" "),
                production: production.map(|name| session.symbols.lower(name)),
                busy: is_busy(session, buffer),
            });
        }
    }

    /// A buffer's spans of work that end after `since`, the latest first. One that goes on ends `now`.
    pub(super) fn recent_spans(&self, session: &Session, at: usize, since: f64, now: f64) -> Vec<[f64; 2]> {
        let name = session.registry().buffers[at].name;
        let ended = self.spans.iter().rev().take_while(|(_, [_, end])| *end > since);
        let present = self.buffers.get(at).and_then(|(_, start)| Some([(*start)?, now]));
        present.into_iter().chain(ended.filter(|(own, _)| *own == name).map(|(_, span)| *span)).collect()
    }

    /// The log up to the present.
    pub fn log(&self, session: &Session, epoch: Millis) -> MindLog {
        let mut all = self.clone();
        all.note(session, epoch, None);
        all.log_until(session, all.full_at.unwrap_or(seconds(session.now() - epoch)))
    }

    /// The log of what has been noted, which needs nothing of the mind.
    pub(super) fn log_until(&self, session: &Session, end: f64) -> MindLog {
        let name = |symbol: &Symbol| session.symbols.lower(*symbol);
        let busy = session.registry().buffers.iter().zip(&self.buffers).map(|(buffer, (_, since))| {
            let spans = self.spans.iter().filter(|(own, _)| *own == buffer.name).map(|(_, span)| *span);
            let spans = spans.chain(since.map(|start| [start, end])).filter(|[start, end]| end > start);
            (name(&buffer.module), spans.collect::<Vec<_>>())
        });
        MindLog {
            firings: self.firings.iter().map(|(time, rule)| (*time, name(rule))).collect(),
            buffers: self.changes.iter().map(|(time, buffer, text)| (*time, name(buffer), text.clone())).collect(),
            busy: busy.filter(|(_, spans)| !spans.is_empty()).collect(),
            orders: self.orders.iter().cloned().collect(),
            full_at: self.full_at,
        }
    }
}

/// `imaginal-action` only repeats the state of `imaginal`.
fn is_busy(session: &Session, buffer: Symbol) -> bool {
    buffer != const { Symbol::of("IMAGINAL-ACTION") }
        && session.peek(buffer, sym::STATE, sym::BUSY.into()) == Some(true)
}
