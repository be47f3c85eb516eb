//! How likely each hypothesis is, and the account of which observation made it so.

use std::collections::VecDeque;

use super::clue::{Subject, Topic};

/// The powers to which a hypothesis's likelihoods are raised. A few particles estimate them roughly, and they err
/// alike from step to step.
const TRUST_IN_SIGHT: f64 = 0.5;
const TRUST_IN_SOUND: f64 = 0.8;
const TRUST_IN_ABSENCE: f64 = 0.3;
/// How much of the likelihood of wandering every hypothesis is granted, so that two which are lost stay level.
const GRANTED: f64 = 0.5;
/// The most that a hypothesis falls behind the leader, as a logarithm of odds, so that a change of intent is noticed.
const MAX_LAG: f64 = 10.0;
/// The logarithm of the odds that the behaviour is unlisted: at first, and at its lowest and highest.
const UNLISTED: f64 = -2.0;
const UNLISTED_LOW: f64 = -10.0;
const UNLISTED_HIGH: f64 = 3.0;
/// Seconds within which observations of one subject are one entry of the account.
const SAME_ENTRY: f64 = 3.0;
/// The least change in a probability that the account keeps, and the most entries.
const NOTABLE: f64 = 0.05;
const MAX_ENTRIES: usize = 12;

/// What a run of like observations did to the probabilities.
#[derive(Clone, Debug)]
pub(in crate::intent) struct Entry {
    pub subject: Subject,
    pub from: f64,
    pub until: f64,
    /// The change for each hypothesis, and then for `unknown`.
    pub changes: Vec<f64>,
}

impl Entry {
    fn is_notable(&self) -> bool {
        self.changes.iter().any(|change| change.abs() >= NOTABLE)
    }
}

#[derive(Clone)]
pub(super) struct Odds {
    /// For each hypothesis, the logarithm of its odds against the leader.
    lags: Vec<f64>,
    unlisted: f64,
    account: VecDeque<Entry>,
}

impl Odds {
    pub fn new(hypotheses: usize) -> Self {
        Self { lags: vec![0.0; hypotheses], unlisted: UNLISTED, account: VecDeque::new() }
    }

    /// Each hypothesis's probability, if one of them is true.
    pub fn if_listed(&self) -> Vec<f64> {
        let total: f64 = self.lags.iter().map(|lag| lag.exp()).sum();
        self.lags.iter().map(|lag| lag.exp() / total).collect()
    }

    /// Each hypothesis's probability, and then that of none.
    pub fn all(&self) -> Vec<f64> {
        let unknown = 1.0 / (1.0 + (-self.unlisted).exp());
        self.if_listed().into_iter().map(|share| share * (1.0 - unknown)).chain([unknown]).collect()
    }

    /// Takes an observation's probability under each hypothesis, and for news of the opponents under none.
    pub fn add(&mut self, time: f64, subject: Subject, each: &[f64], if_unlisted: Option<f64>) {
        let before = self.all();
        let trust = match subject.topic {
            Topic::Sighting => TRUST_IN_SIGHT,
            Topic::Sound(_) => TRUST_IN_SOUND,
            Topic::Empty | Topic::Silence | Topic::Doors => TRUST_IN_ABSENCE,
            // Who falls is luck, whatever the doctrine.
            Topic::Losses => 0.0,
        };
        if let Some(rival) = if_unlisted {
            let listed: f64 = self.if_listed().iter().zip(each).map(|(share, probability)| share * probability).sum();
            self.unlisted = (self.unlisted + TRUST_IN_SIGHT * (rival / listed).ln()).clamp(UNLISTED_LOW, UNLISTED_HIGH);
        }
        for (lag, probability) in self.lags.iter_mut().zip(each) {
            *lag += trust * (probability + GRANTED * if_unlisted.unwrap_or(0.0)).ln();
        }
        let leader = self.lags.iter().copied().fold(f64::MIN, f64::max);
        self.lags.iter_mut().for_each(|lag| *lag = (*lag - leader).max(-MAX_LAG));
        self.note(time, subject, &before);
    }

    fn note(&mut self, time: f64, subject: Subject, before: &[f64]) {
        let changes: Vec<_> = self.all().iter().zip(before).map(|(after, before)| after - before).collect();
        if changes.iter().all(|change| change.abs() < NOTABLE / 50.0) {
            return;
        }
        let is_open = |entry: &Entry| time - entry.until <= SAME_ENTRY;
        match self.account.iter_mut().find(|entry| entry.subject == subject && is_open(entry)) {
            Some(entry) => {
                entry.until = entry.until.max(time);
                entry.changes.iter_mut().zip(changes).for_each(|(sum, change)| *sum += change);
            }
            None => self.account.push_back(Entry { subject, from: time, until: time, changes }),
        }
        self.account.retain(|entry| is_open(entry) || entry.is_notable());
        if self.account().count() > MAX_ENTRIES {
            self.account.pop_front();
        }
    }

    /// The latest observations that moved a probability, oldest first.
    pub fn account(&self) -> impl Iterator<Item = &Entry> {
        self.account.iter().filter(|entry| entry.is_notable())
    }
}
