//! The last blend, as data and as text.

use super::consensus::Candidate;
use super::{Blending, COMPLETE, FAILURE};
use crate::core::chunk::Spec;
use crate::core::declarative::{self, request_text};
use crate::core::event::Event;
use crate::core::{Millis, time};
use crate::lisp::{Session, Value};

/// A blending request, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Blend {
    /// When it started.
    pub time: Millis,
    /// What was asked for.
    pub request: Spec,
    /// The temperature that applied.
    pub temperature: f32,
    /// The threshold that applied.
    pub threshold: f32,
    /// The activation of the blend as a whole, if any chunk matched.
    pub activation: Option<f32>,
    /// The blended slots, unless it fails.
    pub result: Option<Spec>,
    /// How long after its start the result arrives, unless another request comes first.
    pub latency: Millis,
    pub(super) candidates: Vec<Candidate>,
}

impl Blend {
    /// The current mind's last blend, finished or not.
    pub fn last(session: &Session) -> Option<&Self> {
        session.has_module::<Blending>().then(|| session.module::<Blending>().last.as_deref())?
    }

    /// The blend that an event ends, if it ends one.
    pub fn ended_by<'a>(session: &'a Session, event: &Event) -> Option<&'a Self> {
        (event.is(&COMPLETE) || event.is(&FAILURE)).then(|| Self::last(session))?
    }

    /// The chunks that took part, each with its weight, the heaviest first.
    pub fn candidates(&self, session: &Session) -> Vec<(declarative::Candidate, f32)> {
        let described = |it: &Candidate| {
            (declarative::Candidate::new(session.remembered(it.entry).name, Some(it.parts)), it.probability)
        };
        let mut candidates: Vec<_> = self.candidates.iter().map(described).collect();
        candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
        candidates
    }

    /// The request, a table of at most `most` candidates, and the outcome.
    pub fn text(&self, session: &Session, most: usize) -> String {
        let (request, time) = (request_text(session, &self.request), time::show(self.time));
        let mut lines = vec![format!("Blend at {time}, at temperature {:.3}: {request}", self.temperature)];
        let (candidates, weights): (Vec<_>, Vec<_>) = self.candidates(session).into_iter().unzip();
        lines.extend(declarative::candidate_table(session, &candidates, &weights, most));
        lines.push(self.outcome_text(session));
        lines.join("\n")
    }

    pub(super) fn outcome_text(&self, session: &Session) -> String {
        match (self.activation, &self.result) {
            (None, _) => "The blend fails: no chunk matches.".to_owned(),
            (Some(it), None) => format!("The blend fails: its activation, {it:.3}, is below {:.3}.", self.threshold),
            (Some(it), Some(result)) => format!("The blend has activation {it:.3}: {}", request_text(session, result)),
        }
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        self.request.tests.iter().chain(self.result.iter().flat_map(|it| &it.tests)).map(|test| test.value)
    }
}
