//! The BOLD response of each buffer's module, scan by scan, as `predict-bold-response` gives it.

use serde::Serialize;

use super::mind::MindRecorder;
use super::seconds;
use crate::core::event::Event;
use crate::lisp::{Session, Symbol};
use crate::modules::history::bold;
use crate::support::Paged;

/// A run that would have more scans than this gets no more.
const MAX_SCANS: usize = 50_000;

/// The predicted response.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Bold {
    /// The middle of each scan, in seconds.
    times: Vec<f32>,
    /// Each buffer that has a response, with its value at each scan.
    buffers: Vec<(String, Vec<f32>)>,
}

#[derive(Clone, Default)]
pub(super) struct BoldRecorder {
    /// Work that took no time: a request, or a chunk that was put in a buffer whose module was free.
    instants: Paged<(Symbol, f64)>,
    scans: Paged<(f32, Vec<f32>)>,
    /// The number of the next scan, once the first has been chosen.
    next: Option<u64>,
}

impl BoldRecorder {
    /// Notes an event that has run, and takes the scans that have ended.
    pub fn note(&mut self, session: &Session, mind: &MindRecorder, event: Option<&Event>) {
        let (now, step) = (seconds(session.now()), f64::from(session.float_parameter(bold::STEP)));
        let is_work = |event: &&Event| {
            ["MODULE-REQUEST", "MODULE-MOD-REQUEST", "SET-BUFFER-CHUNK", "OVERWRITE-BUFFER-CHUNK"]
                .contains(&event.kind.name)
        };
        if let Some(buffer) = event.filter(is_work).and_then(|event| event.arguments[0].symbol())
            && !self.instants.iter().rev().take_while(|(_, time)| *time == now).any(|(own, _)| *own == buffer)
        {
            self.instants.push((buffer, now));
        }
        let next = self.next.get_or_insert((now / step) as u64);
        while (*next + 1) as f64 * step <= now && self.scans.len() < MAX_SCANS {
            let time = (*next as f64 + 0.5) * step;
            let since = time - f64::from(session.float_parameter(bold::SETTLE));
            let values = session.registry().buffers.iter().enumerate().map(|(at, buffer)| {
                let mut spans = mind.recent_spans(session, at, since, now);
                let recent = self.instants.iter().rev().take_while(|(_, time)| *time > since);
                let is_apart = |time: &f64| spans.iter().all(|&[start, end]| !(start..=end).contains(time));
                let own = recent.filter(|(own, _)| *own == buffer.name).map(|(_, time)| *time).filter(is_apart);
                spans.extend(own.map(|time| [time; 2]).collect::<Vec<_>>());
                let spans: Vec<_> = spans.iter().map(|&[start, end]| (start as f32, end as f32)).collect();
                bold::predict(session, buffer.name, &spans, &[time as f32])[0]
            });
            self.scans.push((time as f32, values.collect()));
            *next += 1;
        }
    }

    pub fn log(&self, session: &Session) -> Bold {
        let buffers = session.registry().buffers.iter().enumerate().map(|(at, buffer)| {
            let values = self.scans.iter().map(|(_, values)| values.get(at).copied().unwrap_or_default());
            (session.symbols.lower(buffer.name), values.collect::<Vec<_>>())
        });
        Bold {
            times: self.scans.iter().map(|(time, _)| *time).collect(),
            buffers: buffers.filter(|(_, values)| values.iter().any(|&value| value != 0.0)).collect(),
        }
    }
}
