//! Judging by windows: units that have been watched for a whole window form groups, and each group is judged apart.

mod group;
mod rollout;
mod round;
mod search;

use std::sync::Arc;

use mindfield_anticipation::geometry::distance;
use mindfield_anticipation::intent::{Sample, groups};
use mindfield_grammar::Diagnostic;

use self::group::Group;
use super::prediction::{Evidence, Prediction};
use super::settings::Settings;
use crate::plane::in_plane;

/// Seconds of sightings before a window that go with it, for smoothing.
const LEAD_IN: f64 = 5.0;

#[derive(Clone)]
pub(super) struct Windows {
    settings: Arc<Settings>,
    /// For each contact, when the unbroken watch on it began or it was last judged, and when it was last seen.
    watched: Vec<Option<(f64, f64)>>,
    groups: Vec<Group>,
}

impl Windows {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self { watched: vec![None; settings.contacts.len()], settings, groups: Vec::new() }
    }

    /// Whether a contact was up when last seen.
    pub fn is_up(&self, unit: usize) -> bool {
        self.watched[unit].is_some()
    }

    /// Takes in one tick's sightings, and judges the groups whose window has ended. `standing` is for the targets.
    pub fn update(&mut self, evidence: &Evidence, standing: &[bool]) -> Result<Vec<Prediction>, Diagnostic> {
        let (settings, time) = (Arc::clone(&self.settings), evidence.time);
        let mut in_view = Vec::new();
        for (agent, sighting) in evidence.observations.fresh() {
            let Some(unit) = settings.unit_of(agent) else { continue };
            let unbroken = self.watched[unit].filter(|(_, seen)| time - seen <= settings.gap + 1e-6);
            self.watched[unit] = sighting.up.then_some((unbroken.map_or(time, |(since, _)| since), time));
            in_view.extend(sighting.up.then_some(unit));
        }
        match in_view.iter().any(|unit| self.is_due(*unit, time)) {
            true => self.judge(&in_view, evidence, standing),
            false => Ok(Vec::new()),
        }
    }

    fn is_due(&self, unit: usize, time: f64) -> bool {
        self.watched[unit].is_some_and(|(since, _)| time - since >= self.settings.window - 1e-6)
    }

    /// A contact's sightings since a little before the window that ends now, if they cover all of it.
    fn samples(&self, unit: usize, evidence: &Evidence) -> Option<Vec<Sample>> {
        let (settings, mut later) = (&self.settings, evidence.time);
        let start = evidence.time - settings.window + 1e-6;
        let track = evidence.observations.track(settings.contacts[unit].agent)?.iter().rev();
        let unbroken = track.take_while(|seen| {
            later > start - LEAD_IN && std::mem::replace(&mut later, seen.time) - seen.time <= settings.gap + 1e-6
        });
        let mut samples: Vec<_> = unbroken.map(|seen| (seen.time, in_plane(seen.position))).collect();
        samples.reverse();
        (samples.first()?.0 <= start).then_some(samples)
    }

    fn judge(
        &mut self,
        in_view: &[usize],
        evidence: &Evidence,
        standing: &[bool],
    ) -> Result<Vec<Prediction>, Diagnostic> {
        let mut made = Vec::new();
        let (settings, time) = (Arc::clone(&self.settings), evidence.time);
        let ready: Vec<_> = in_view.iter().filter_map(|unit| Some((*unit, self.samples(*unit, evidence)?))).collect();
        let linked = |a: usize, b: usize| {
            let [(a, at_a), (b, at_b)] =
                [a, b].map(|index| (ready[index].0, ready[index].1[ready[index].1.len() - 1].1));
            distance(at_a, at_b) < settings.range && settings.contacts[a].kind.name == settings.contacts[b].kind.name
        };
        for members in groups(ready.len(), linked) {
            let (units, samples): (Vec<_>, Vec<_>) = members.iter().map(|index| ready[*index].clone()).unzip();
            if !units.iter().any(|unit| self.is_due(*unit, time)) {
                continue;
            }
            units.iter().for_each(|unit| self.watched[*unit] = Some((time, time)));
            let mut group = match self.groups.iter().position(|group| group.units == units) {
                Some(index) => self.groups.swap_remove(index),
                None => Group::new(units, &settings),
            };
            self.groups.retain(|other| other.units.iter().all(|unit| !group.units.contains(unit)));
            let before = samples[0].iter().rfind(|sample| sample.0 <= time - settings.window + 1e-6);
            let start = before.map_or(time - settings.window, |sample| sample.0);
            made.push(group.judge(&settings, evidence, standing, &samples, start)?);
            self.groups.push(group);
        }
        Ok(made)
    }
}
