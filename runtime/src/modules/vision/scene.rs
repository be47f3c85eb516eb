//! What vision holds, as plain data for a replay.

use serde::Serialize;

use super::Vision;
use crate::lisp::{Session, Symbol, Value};

/// A feature that the mind can see.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FeatureView<Name = Symbol, Filler = Value> {
    name: Name,
    at: [f64; 2],
    /// Until when it counts as new, in seconds, unless it is attended sooner.
    new_until: f64,
    slots: Vec<(Name, Filler)>,
}

impl FeatureView {
    pub fn in_words(&self, session: &Session) -> FeatureView<String, String> {
        let slots = self.slots.iter().map(|&(slot, value)| (session.shown(slot), session.shown(value))).collect();
        FeatureView { name: session.shown(self.name), at: self.at, new_until: self.new_until, slots }
    }
}

pub fn features(session: &Session) -> Vec<FeatureView> {
    let visicon = &session.module::<Vision>().visicon;
    let views = visicon.shown().map(|feature| FeatureView {
        name: feature.location_name,
        at: [feature.point[0], feature.point[1]],
        new_until: feature.onset.saturating_add(visicon.onset_span) as f64 / 1e3,
        slots: feature.slots(|it| it.seen).filter(|(slot, _)| !feature.axes.contains(slot)).collect(),
    });
    views.collect()
}

/// The place that attention is at.
pub fn focus(session: &Session) -> Option<[f64; 2]> {
    let [x, y, _] = session.module::<Vision>().attention.focus?.coordinates;
    Some([x.number()?, y.number()?])
}

/// The features that are marked as attended, each with the time in seconds at which its mark runs out.
pub fn attended(session: &Session) -> Vec<(String, f64)> {
    let visicon = &session.module::<Vision>().visicon;
    let marked = visicon.shown().filter_map(|feature| {
        let until = visicon.finst_time(feature.id)?.saturating_add(visicon.finst_span);
        Some((session.shown(feature.location_name), until as f64 / 1e3))
    });
    marked.collect()
}
