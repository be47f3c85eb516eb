//! A retrieval as a contest: the chance of each chunk, and the outcome under a guide.

use super::activation::Scorer;
use super::best::Best;
use super::explain::RetrievalOutcome;
use super::hooks::Hook;
use super::index::EntryId;
use super::retrieval::{self, Attempt};
use super::search::{self, Entries, Terms};
use crate::core::chunk::Spec;
use crate::core::guide::Entrants;
use crate::lisp::{Command, Error, Result, Session, Value};

pub(super) const COMMANDS: &[Command] = &[Command::new(
    "retrieval-chances",
    "&rest request",
    "For each chunk that a request would consider now, `(NAME CHANCE)`: its chance of being retrieved. `nil` stands \
     for a failure. Without slot tests, it is the latest request. It changes nothing.",
    retrieval_chances,
)
.quoting_rest()];

/// Whether the outcome follows from means and `:ans` alone.
fn are_known(session: &Session) -> bool {
    !Hook::Noise.is_set(session) && !Hook::Candidates.is_set(session)
}

/// Whether a guide decides retrievals. An activation trace that is saved needs each noise as it is computed.
pub(super) fn are_guided(session: &Session) -> bool {
    are_known(session) && session.mind.declarative.tuning.saved.is_none()
}

/// The candidates with their activations before transient noise.
fn entrants(session: &mut Session, request: &Spec, terms: &Terms, candidates: &[EntryId]) -> Result<Entrants> {
    let (counts, mut scorer) = (session.mind.settings.subsymbolic, Scorer::new(session, request));
    (scorer.penalty, scorer.is_noisy) = (terms.penalty, false);
    let mut entrants = Entrants {
        means: Default::default(),
        noise: session.mind.declarative.tuning.noise.filter(|_| counts),
        threshold: counts.then_some(terms.threshold),
        tie_winner: None,
    };
    for &id in candidates {
        entrants.means.push(if counts { scorer.score(session, id)? } else { 0.0 });
    }
    if !session.mind.settings.random_ties {
        let (means, name) = (&entrants.means, |at: usize| session.remembered(candidates[at]).name);
        entrants.tie_winner = (0..candidates.len()).min_by(|&a, &b| {
            means[b].total_cmp(&means[a]).then_with(|| session.symbols.alphabetical(name(a), name(b)))
        });
    }
    Ok(entrants)
}

/// Gives an attempt the outcome that the guide chooses, and its candidates the noise to match.
#[cold]
#[inline(never)]
pub(super) fn guide(session: &mut Session, attempt: &mut Attempt) -> Result {
    let Attempt { request, terms, candidates, best, .. } = attempt;
    let mut entrants = entrants(session, request, terms, candidates)?;
    let winner = session.settle_contest(&mut entrants, Some(session.mind.declarative.tuning.latency_rule()));
    let highest = || (0..candidates.len()).max_by(|&a, &b| entrants.means[a].total_cmp(&entrants.means[b]));
    let first = winner.or_else(highest);
    *best = Best { winner: first.map(|at| candidates[at]), ..Best::default() };
    if session.mind.settings.subsymbolic {
        let most = if winner.is_some() { f32::MAX } else { terms.threshold.next_down() };
        best.activation = first.map(|at| entrants.means[at].min(most));
        for (&id, total) in candidates.iter().zip(entrants.means) {
            let parts = &mut session.mind.declarative.entry_mut(id).score.parts;
            parts.noise += total - parts.total();
        }
    }
    Ok(())
}

fn retrieval_chances(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let refuse = |message: &str, help: &str| Err(Error::new("memory::chances", message.to_owned(), help.to_owned()));
    if !are_known(session) {
        let message = "the chances of chunks are not known while `:noise-hook` or `:retrieval-set-hook` is set";
        return refuse(message, "add to the activations with `:activation-offsets`");
    }
    let latest =
        session.mind.declarative.last.as_ref().filter(|it| !matches!(it.outcome, RetrievalOutcome::Refused(_)));
    let latest = latest.map(|attempt| attempt.request.clone());
    // Scoring would overwrite the activations that the last retrieval left.
    let mut copy = session.clone();
    let mut request = match (arguments[0].filled(), latest) {
        (Some(tests), _) => copy.parse_spec(tests, true)?,
        (None, Some(latest)) => latest,
        (None, None) => return refuse("no retrieval has been requested", "give slot tests, as in a request"),
    };
    search::normalise(&mut copy, &mut request);
    let (mut terms, mut candidates) = (Terms::default(), Entries::new());
    terms.read(&copy, &request).map_err(|why| retrieval::refusal(&copy, why))?;
    search::candidates(&copy, &request, &terms, &mut candidates);
    let entrants = entrants(&mut copy, &request, &terms, &candidates)?;
    Ok(entrants.listed(session, candidates.iter().map(|&id| copy.remembered(id).name)))
}
