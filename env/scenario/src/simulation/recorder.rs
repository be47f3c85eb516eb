//! What has been recorded of a run so far.

use mindfield_runtime::event::Event as MindEvent;
use mindfield_runtime::{Millis, Paged, Session, Symbol, sym};

use crate::recording::{Frame, MindLog, RecordedEvent};

/// The world's part. It is paged, so that the debugger's clones share it.
#[derive(Clone, Default)]
pub(super) struct Recorder {
    pub frames: Paged<Frame>,
    pub events: Paged<RecordedEvent>,
    pub ticks: u64,
    /// Frames are taken every two to the power of this many ticks.
    pub thinning: u32,
    /// The minds that were asked for by name.
    pub asked_for: Vec<usize>,
}

/// One mind's part.
#[derive(Clone, Default)]
pub(super) struct MindRecorder {
    firings: Paged<(f64, Symbol)>,
    changes: Paged<(f64, Symbol, String)>,
    spans: Paged<(Symbol, [f64; 2])>,
    /// For each buffer, its count of changes when last noted, and since when its module has been busy.
    buffers: Vec<(u64, Option<f64>)>,
    room: usize,
    full_at: Option<f64>,
}

impl MindRecorder {
    /// A recorder with room for so many firings and changes.
    pub fn new(room: usize) -> Self {
        Self { room, ..Self::default() }
    }

    /// Notes what has changed since the last event, and the event that comes next.
    pub fn note(&mut self, session: &Session, epoch: Millis, next: Option<&MindEvent>) {
        let seconds = |time: Millis| (time - epoch) as f64 / 1e3;
        let now = seconds(session.now());
        if self.firings.len() + self.changes.len() >= self.room {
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
            let is_own = buffer.name != Symbol::of("IMAGINAL-ACTION");
            match (is_own && session.peek(buffer.name, sym::STATE, sym::BUSY.into()) == Some(true), *busy_since) {
                (true, None) => *busy_since = Some(now),
                (false, Some(start)) => {
                    self.spans.push((buffer.name, [start, now]));
                    *busy_since = None;
                }
                _ => {}
            }
        }
        if let Some((event, name)) = next.zip(next.and_then(MindEvent::fired)) {
            self.firings.push((seconds(event.time()), name));
        }
    }

    pub fn log(&self, session: &Session, epoch: Millis) -> MindLog {
        let mut all = self.clone();
        all.note(session, epoch, None);
        let now = all.full_at.unwrap_or((session.now() - epoch) as f64 / 1e3);
        let name = |symbol: &Symbol| session.symbols.lower(*symbol);
        let busy = session.registry().buffers.iter().zip(&all.buffers).map(|(buffer, (_, since))| {
            let spans = all.spans.iter().filter(|(own, _)| *own == buffer.name).map(|(_, span)| *span);
            (
                name(&buffer.module),
                spans.chain(since.map(|start| [start, now])).filter(|[start, end]| end > start).collect::<Vec<_>>(),
            )
        });
        MindLog {
            firings: all.firings.iter().map(|(time, rule)| (*time, name(rule))).collect(),
            buffers: all.changes.iter().map(|(time, buffer, text)| (*time, name(buffer), text.clone())).collect(),
            busy: busy.filter(|(_, spans)| !spans.is_empty()).collect(),
            full_at: all.full_at,
        }
    }
}
