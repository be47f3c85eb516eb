//! When each recorded module was at work.

use indexmap::IndexMap;

use super::Moment;
use crate::core::{Millis, time};
use crate::lisp::Symbol;

/// A start and an end, in seconds. Work that takes no time has them equal.
pub(super) type Span = (f32, f32);

/// Each buffer's spans of work. One that has not ended runs until `now`.
pub(super) fn spans(moments: &[&Moment], now: Millis) -> Vec<(Symbol, Vec<Span>)> {
    let mut buffers = IndexMap::<Symbol, (Option<f32>, Vec<Span>)>::new();
    for (moment, summary) in moments.iter().flat_map(|it| it.buffers.iter().map(move |summary| (it, summary))) {
        let Some(name) = summary.buffer.symbol() else { continue };
        let (at, (since, spans)) = (time::seconds(moment.time), buffers.entry(name).or_default());
        let ([busy, freed], asked, filled) = (summary.busy, !summary.request.is_empty(), !summary.chunk.is_empty());
        let answered = filled || freed || summary.error == [true, false];
        match *since {
            Some(start) if !busy || freed || asked => {
                spans.push((start, at));
                *since = asked.then_some(at);
            }
            Some(_) => {}
            None if busy && !(asked && answered) => *since = Some(at),
            None if asked || filled => spans.push((at, at)),
            None => {}
        }
    }
    let close = |(name, (since, mut spans)): (Symbol, (Option<f32>, Vec<Span>))| {
        spans.extend(since.map(|start| (start, time::seconds(now))));
        (name, spans)
    };
    buffers.into_iter().map(close).collect()
}

/// For each of `count` steps from `start`, the share of it in which there was work. Work that takes no time counts
/// as a millisecond.
pub(super) fn shares(spans: &[Span], start: f32, step: f32, count: usize) -> Vec<f32> {
    let share = |index: usize| {
        let (from, to) = (start + index as f32 * step, start + (index + 1) as f32 * step);
        let overlap = |&(begin, end): &Span| match begin == end {
            true => f32::from((from..to).contains(&begin)) / 1000.0,
            false => (end.min(to) - begin.max(from)).max(0.0),
        };
        spans.iter().fold(0.0, |sum, span| sum + overlap(span)) / step
    };
    (0..count).map(share).collect()
}
