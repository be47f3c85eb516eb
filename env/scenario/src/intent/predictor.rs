//! The predictor: it groups the units that have been watched for a whole window, and has each group judged.

use std::collections::VecDeque;
use std::sync::Arc;

use mindfield_anticipation::geometry::distance;
use mindfield_anticipation::intent::{Sample, groups};
use mindfield_grammar::Diagnostic;

use super::group::Group;
use super::prediction::{Evidence, Hypothesis, Prediction};
use super::settings::Settings;
use crate::plane::in_plane;

/// Seconds of sightings before a window that go with it, for smoothing.
const LEAD_IN: f64 = 5.0;

/// One side's beliefs about what its opponents intend.
#[derive(Clone)]
pub(super) struct Predictor {
    pub settings: Arc<Settings>,
    /// Whether each of the side's targets has not fallen.
    pub standing: Vec<bool>,
    /// For each contact, the latest prediction to have come through the delay.
    pub latest: Vec<Option<Arc<Prediction>>>,
    /// For each contact, when the unbroken watch on it began or it was last judged, and when it was last seen.
    watched: Vec<Option<(f64, f64)>>,
    groups: Vec<Group>,
    delayed: VecDeque<Arc<Prediction>>,
}

impl Predictor {
    pub fn new(settings: Arc<Settings>) -> Self {
        let (standing, count) = (vec![true; settings.targets.len()], settings.contacts.len());
        let (groups, delayed) = Default::default();
        Self { settings, standing, latest: vec![None; count], watched: vec![None; count], groups, delayed }
    }

    /// The latest prediction for a contact and its winner, unless nothing fits or all its targets have fallen.
    pub fn verdict(&self, unit: usize) -> Option<(&Prediction, Hypothesis)> {
        let prediction = self.latest[unit].as_deref()?;
        let winner = prediction.winner()?;
        let target = winner.target.map(|_| self.named(unit).next());
        (target != Some(None)).then_some((prediction, Hypothesis { target: target.flatten(), ..winner }))
    }

    /// The standing targets that a contact is taken to head for, the likeliest first.
    pub fn named(&self, unit: usize) -> impl Iterator<Item = usize> {
        self.latest[unit].iter().flat_map(|prediction| prediction.named()).filter(|target| self.standing[*target])
    }

    /// The latest prediction for each group.
    pub fn current(&self) -> impl Iterator<Item = &Prediction> {
        let is_first = |unit: usize, prediction: &Arc<Prediction>| {
            let holds = |other: &&usize| self.latest[**other].as_ref().is_some_and(|own| Arc::ptr_eq(own, prediction));
            prediction.units.iter().find(holds) == Some(&unit)
        };
        let held = self.latest.iter().enumerate().filter_map(|(unit, latest)| Some((unit, latest.as_ref()?)));
        held.filter(move |(unit, prediction)| is_first(*unit, prediction)).map(|(_, prediction)| &**prediction)
    }

    /// Takes in one tick's sightings. Gives the predictions that become known now.
    pub fn update(&mut self, evidence: &Evidence) -> Result<Vec<Arc<Prediction>>, Diagnostic> {
        let (settings, time) = (Arc::clone(&self.settings), evidence.time);
        let mut in_view = Vec::new();
        for (agent, sighting) in evidence.observations.fresh() {
            let Ok(unit) = settings.contacts.binary_search_by_key(&agent, |contact| contact.agent) else { continue };
            let unbroken = self.watched[unit].filter(|(_, seen)| time - seen <= settings.gap + 1e-6);
            self.watched[unit] = sighting.up.then_some((unbroken.map_or(time, |(since, _)| since), time));
            if sighting.up { in_view.push(unit) } else { self.latest[unit] = None }
        }
        if in_view.iter().any(|unit| self.is_due(*unit, time)) {
            self.judge(&in_view, evidence)?;
        }
        let mut news = Vec::new();
        while let Some(ready) = self.delayed.pop_front_if(|next| next.time + settings.delay <= time + 1e-6) {
            for &unit in ready.units.iter().filter(|unit| self.watched[**unit].is_some()) {
                self.latest[unit] = Some(Arc::clone(&ready));
            }
            news.push(ready);
        }
        Ok(news)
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

    fn judge(&mut self, in_view: &[usize], evidence: &Evidence) -> Result<(), Diagnostic> {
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
            self.delayed.push_back(Arc::new(group.judge(&settings, evidence, &self.standing, &samples, start)?));
            self.groups.push(group);
        }
        Ok(())
    }
}
