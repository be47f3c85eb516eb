//! The winner among a retrieval's candidates.

use super::explain::RetrievalOutcome;
use super::index::EntryId;
use crate::core::Millis;
use crate::lisp::{Result, Session};

/// The most active candidates so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Best {
    /// `None` if no activation has been offered.
    pub activation: Option<f32>,
    pub winner: Option<EntryId>,
    /// Those that share that activation, if several do. After `break_tie`, the winner is the first.
    pub tied: Vec<EntryId>,
}

impl Best {
    #[inline(always)]
    pub fn offer(&mut self, id: EntryId, activation: f32) {
        if self.activation.is_none_or(|best| activation > best) {
            (self.activation, self.winner) = (Some(activation), Some(id));
            self.tied.clear();
        } else if self.activation == Some(activation) {
            self.tie_with(id);
        }
    }

    #[inline(never)]
    fn tie_with(&mut self, id: EntryId) {
        if self.tied.is_empty() {
            self.tied.extend(self.winner);
        }
        self.tied.push(id);
    }

    /// Finds the winner among candidates. `weigh` offers their activations, if those count.
    #[inline(always)]
    pub fn choose(
        &mut self,
        session: &mut Session,
        candidates: &[EntryId],
        weigh: impl FnOnce(&mut Session, &mut Self) -> Result,
    ) -> Result {
        (self.activation, self.winner) = (None, None);
        self.tied.clear();
        if session.mind.settings.subsymbolic {
            weigh(session, self)?;
        } else if let [only] = *candidates {
            self.winner = Some(only);
        } else {
            self.tied.extend(candidates.iter().rev());
        }
        if !self.tied.is_empty() {
            self.break_tie(session);
        }
        Ok(())
    }

    /// Picks one of the tied, which are listed in the reverse of the order that a draw counts them in.
    #[inline(never)]
    fn break_tie(&mut self, session: &mut Session) {
        self.tied.reverse();
        let name = |at: usize| session.remembered(self.tied[at]).name;
        let chosen = match session.mind.settings.random_ties {
            true => session.mind.random.below(self.tied.len()),
            false => (0..self.tied.len()).min_by(|&a, &b| session.symbols.alphabetical(name(a), name(b))).unwrap_or(0),
        };
        self.tied[..=chosen].rotate_right(1);
        self.winner = Some(self.tied[0]);
    }

    /// The winner's result against a threshold.
    #[inline(always)]
    pub fn outcome(&self, session: &Session, threshold: f32) -> RetrievalOutcome {
        match self.winner {
            None => RetrievalOutcome::NoMatch,
            Some(_) if self.activation.is_some_and(|best| best < threshold) => RetrievalOutcome::BelowThreshold,
            Some(winner) => RetrievalOutcome::Retrieved(session.remembered(winner).name),
        }
    }

    /// How long that result takes.
    #[inline]
    pub fn latency(&self, session: &Session, threshold: f32) -> Millis {
        let activation = self.activation.map_or(threshold, |best| best.max(threshold));
        if session.mind.settings.subsymbolic { session.mind.declarative.tuning.latency(activation) } else { 0 }
    }
}
