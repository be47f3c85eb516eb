//! The visicon: the features of a mind's display, and the marks (finsts) on those that it has attended.

use super::feature::{Feature, FeatureId, Presence};
use super::names::NEW;
use crate::core::Millis;
use crate::lisp::Value;

/// Where a feature stands with attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    New,
    Unattended,
    Attended,
}

impl Mark {
    /// Answers a test for `new`, `nil` (which takes in `new`) or `t`.
    pub fn passes(self, wanted: Value) -> bool {
        match wanted {
            Value::Symbol(NEW) => self == Self::New,
            Value::Nil => self != Self::Attended,
            _ => self == Self::Attended,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Finst {
    feature: FeatureId,
    time: Millis,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Visicon {
    /// In order of their ids, with those that the next update will add.
    pub features: Vec<Feature>,
    /// Of two that are equally old, the one that stands first is dropped first.
    finsts: Vec<Finst>,
    pub most_finsts: usize,
    pub finst_span: Millis,
    pub onset_span: Millis,
}

impl Visicon {
    pub fn index(&self, id: FeatureId) -> Option<usize> {
        self.features.binary_search_by_key(&id, |feature| feature.id).ok()
    }

    /// A feature, whether or not it is shown yet.
    pub fn get(&self, id: FeatureId) -> Option<&Feature> {
        self.index(id).map(|at| &self.features[at])
    }

    pub fn get_mut(&mut self, id: FeatureId) -> Option<&mut Feature> {
        self.index(id).map(|at| &mut self.features[at])
    }

    /// A feature that the mind can see.
    pub fn visible(&self, id: FeatureId) -> Option<&Feature> {
        self.get(id).filter(|feature| feature.presence != Presence::Arriving)
    }

    /// The features that the mind can see, in order of their ids.
    pub fn shown(&self) -> impl Iterator<Item = &Feature> {
        self.features.iter().filter(|feature| feature.presence != Presence::Arriving)
    }

    pub fn mark(&self, id: Option<FeatureId>, now: Millis) -> Mark {
        id.and_then(|id| self.visible(id)).map_or(Mark::Unattended, |feature| self.mark_of(feature, now))
    }

    pub fn mark_of(&self, feature: &Feature, now: Millis) -> Mark {
        match self.finst_time(feature.id) {
            Some(time) if now - time <= self.finst_span => Mark::Attended,
            _ if feature.fresh && now - feature.onset <= self.onset_span => Mark::New,
            _ => Mark::Unattended,
        }
    }

    pub fn finst_time(&self, id: FeatureId) -> Option<Millis> {
        self.finsts.iter().find(|finst| finst.feature == id).map(|finst| finst.time)
    }

    pub fn has_finst(&self, id: FeatureId) -> bool {
        self.finst_time(id).is_some()
    }

    /// Marks a feature as attended, at the cost of the oldest mark if there are too many.
    pub fn add_finst(&mut self, id: FeatureId, now: Millis) {
        match self.finsts.iter_mut().find(|finst| finst.feature == id) {
            Some(finst) => finst.time = now,
            None => self.finsts.insert(0, Finst { feature: id, time: now }),
        }
        if let Some(feature) = self.get_mut(id) {
            feature.fresh = false;
        }
        if self.finsts.len() > self.most_finsts {
            self.finsts.sort_by_key(|finst| finst.time);
            self.finsts.remove(0);
        }
    }

    /// Passes a deleted feature's mark to one that looks the same, so that redrawing a display forgets nothing.
    pub fn pass_finst(&mut self, from: FeatureId, to: FeatureId) {
        let Some(finst) = self.finsts.iter_mut().find(|finst| finst.feature == from) else { return };
        finst.feature = to;
        let time = finst.time;
        if let Some(heir) = self.get_mut(to) {
            heir.renewals = heir.renewals.wrapping_add((heir.onset != time).into());
            (heir.onset, heir.fresh) = (time, false);
        }
    }

    /// Drops the marks that are too old, or whose features are gone.
    pub fn expire_finsts(&mut self, now: Millis) {
        let mut finsts = std::mem::take(&mut self.finsts);
        finsts.retain(|finst| now - finst.time <= self.finst_span && self.visible(finst.feature).is_some());
        self.finsts = finsts;
    }

    pub fn clear_finsts(&mut self) {
        self.finsts.clear();
    }

    /// Forgets that anything was attended. With `onset`, everything also appears anew at that time.
    pub fn refresh(&mut self, onset: Option<Millis>) {
        self.clear_finsts();
        for feature in &mut self.features {
            feature.fresh = true;
            if let Some(onset) = onset.filter(|&onset| onset != feature.onset) {
                (feature.onset, feature.renewals) = (onset, feature.renewals.wrapping_add(1));
            }
        }
    }
}
