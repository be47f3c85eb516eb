//! Why a retrieval came out as it did, or would come out, as data and as text.
//!
//! Invariant: explaining leaves the random stream where it was, so it never changes what the model does next.

use super::activation::Scorer;
use super::best::Best;
use super::index::EntryId;
use super::notes::{Notes, request_text, test_text};
use super::retrieval;
use super::score::{self, Activation};
use super::search::{self, Entries, Terms};
use crate::core::chunk::{ChunkId, Spec, Test};
use crate::core::{Millis, sym, time};
use crate::lisp::{Result, Session, Symbol, Value};

/// How a request came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RetrievalOutcome {
    /// This chunk was the best candidate, and active enough.
    Retrieved(Symbol),
    /// There were candidates, but the best was below the threshold.
    BelowThreshold,
    /// There was no candidate.
    #[default]
    NoMatch,
    /// `:retrieval-set-hook` chose this chunk, or a failure.
    Forced(Option<Symbol>),
    /// The request was ignored, for this reason.
    Refused(&'static str),
}

impl RetrievalOutcome {
    /// The chunk that is retrieved, if one is.
    #[inline]
    pub fn chunk(self) -> Option<Symbol> {
        match self {
            Self::Retrieved(chunk) | Self::Forced(Some(chunk)) => Some(chunk),
            _ => None,
        }
    }

    pub(super) fn text(self, session: &Session, tied: usize, best: Option<f32>, threshold: f32) -> String {
        let name = session.princ(self.chunk().into());
        match self {
            Self::Retrieved(_) => {
                let activation = best.map(|best| format!(", with activation {best:.3}")).unwrap_or_default();
                let tie = if tied > 1 { format!(", in a tie of {tied}") } else { String::new() };
                format!("{name} is retrieved{activation}{tie}.")
            }
            Self::BelowThreshold => {
                let best = best.unwrap_or_default();
                format!("The retrieval fails: the best activation, {best:.3}, is below the threshold, {threshold:.3}.")
            }
            Self::NoMatch => "The retrieval fails: no chunk matches.".to_owned(),
            Self::Forced(Some(_)) => format!("{name} is retrieved, because :retrieval-set-hook says so."),
            Self::Forced(None) => "The retrieval fails, because :retrieval-set-hook says so.".to_owned(),
            Self::Refused(why) => format!("The request is ignored: {why}."),
        }
    }
}

/// A chunk that a request considered.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its name.
    pub chunk: Symbol,
    /// Its activation. `None` without `:esc`.
    pub activation: Option<Activation>,
}

impl Candidate {
    /// A chunk with its activation.
    pub fn new(chunk: Symbol, activation: Option<Activation>) -> Self {
        Self { chunk, activation }
    }

    fn total(&self) -> Option<f32> {
        self.activation.map(|parts| parts.total())
    }
}

/// The lines of a table of at most `most` candidates, with their weights if there are any.
pub fn candidate_table(session: &Session, candidates: &[Candidate], weights: &[f32], most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let shown = &candidates[..candidates.len().min(most)];
    let width = shown.iter().map(|it| session.symbols.name(it.chunk).chars().count()).fold(9, usize::max);
    let width = width.min(crate::core::trace::MAX_WIDTH);
    let columns = if shown.iter().filter_map(|it| it.activation).any(|parts| parts.offset != 0.0) { 6 } else { 5 };
    if shown.iter().any(|candidate| candidate.activation.is_some()) {
        let titles = ["activation", "base level", "spreading", "mismatch", "noise", "offset"];
        let titles: String = titles[..columns].iter().map(|title| format!("{title:>12}")).collect();
        lines.push(format!("  {:width$}{titles}{}", "candidate", if weights.is_empty() { "" } else { "      weight" }));
    }
    for (at, candidate) in shown.iter().enumerate() {
        let parts =
            candidate.activation.map(|it| [it.total(), it.base_level, it.spreading, it.mismatch, it.noise, it.offset]);
        let cells: String =
            parts.iter().flatten().take(columns).chain(weights.get(at)).map(|part| format!("{part:12.3}")).collect();
        lines.push(format!("  {:width$}{cells}", session.symbols.name(candidate.chunk)).trim_end().to_owned());
    }
    if shown.len() < candidates.len() {
        lines.push(format!("  and {} more", candidates.len() - shown.len()));
    }
    lines
}

/// A retrieval request, and what came of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Retrieval {
    /// When it started.
    pub time: Millis,
    /// What was asked for.
    pub request: Spec,
    /// The threshold that applied.
    pub threshold: f32,
    /// The candidates, the best first.
    pub candidates: Vec<Candidate>,
    /// How it came out.
    pub outcome: RetrievalOutcome,
    /// How long after its start the result arrives, unless another request comes first.
    pub latency: Millis,
}

impl Retrieval {
    /// The request, a table of at most `most` candidates, and the outcome.
    pub fn text(&self, session: &Session, most: usize) -> String {
        let tests = request_text(session, &self.request);
        let mut lines = vec![format!("Request at {}: {tests}", time::show(self.time))];
        lines.extend(candidate_table(session, &self.candidates, &[], most));
        let best = self.candidates.first().and_then(Candidate::total);
        let tied = self.candidates.iter().take_while(|candidate| candidate.total() == best).count();
        lines.push(self.outcome.text(session, tied, best, self.threshold));
        lines.join("\n")
    }

    fn names(&self, session: &mut Session) -> Value {
        session.lisp.list(self.candidates.iter().map(|candidate| candidate.chunk.into()))
    }
}

/// What became of one chunk in the last request.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// It was chosen.
    Retrieved,
    /// It is not in memory.
    NotInMemory,
    /// It entered memory after the request.
    AddedLater,
    /// It failed this test, with this value in the slot.
    Failed(Test, Value),
    /// The request wanted a chunk that was retrieved lately (`true`), or one that was not, and it is the other kind.
    Recency(bool),
    /// It was a candidate, with this activation, which is below this threshold.
    BelowThreshold(f32, f32),
    /// It was a candidate, but this chunk was more active.
    Outscored(Symbol),
    /// It was as good as this chunk, which won the tie.
    LostTie(Symbol),
    /// The request was ignored, or a hook decided it.
    Overruled,
}

impl Verdict {
    /// The verdict, as what follows the chunk's name in a sentence.
    pub fn text(&self, session: &Session) -> String {
        match *self {
            Self::Retrieved => "was chosen".to_owned(),
            Self::NotInMemory => "is not in memory".to_owned(),
            Self::AddedLater => "entered memory after the request".to_owned(),
            Self::Failed(test, found) => {
                let found =
                    if found.is_nil() { "is empty".to_owned() } else { format!("holds {}", session.prin1(found)) };
                format!("does not match {}: that slot {found}", test_text(session, &test))
            }
            Self::Recency(true) => "had not been retrieved recently".to_owned(),
            Self::Recency(false) => "had been retrieved recently".to_owned(),
            Self::BelowThreshold(activation, threshold) => {
                format!("had activation {activation:.3}, below the threshold, {threshold:.3}")
            }
            Self::Outscored(winner) => format!("was less active than {}", session.symbols.name(winner)),
            Self::LostTie(winner) => format!("lost a tie with {}", session.symbols.name(winner)),
            Self::Overruled => "was passed over: the request was ignored, or a hook decided it".to_owned(),
        }
    }
}

/// Puts candidates in order of merit: the winner, those tied with it, and the rest by activation.
fn ranked(session: &Session, mut scored: Vec<(EntryId, Option<Activation>)>, best: &Best) -> Vec<Candidate> {
    let mut places: Vec<_> = best.winner.iter().chain(best.tied.iter().skip(1)).copied().zip(0..).collect();
    if !session.mind.settings.random_ties {
        let name = |id| session.remembered(id).name;
        places.sort_by(|a, b| session.symbols.alphabetical(name(a.0), name(b.0)));
        places.iter_mut().zip(0..).for_each(|(entry, place)| entry.1 = place);
    }
    places.sort_unstable();
    let place = |id| places.binary_search_by_key(&id, |&(id, _)| id).map_or(usize::MAX, |at| places[at].1);
    let total = |parts: Option<Activation>| parts.map_or(0.0, |parts| parts.total());
    scored.sort_by(|a, b| place(a.0).cmp(&place(b.0)).then(total(b.1).total_cmp(&total(a.1))));
    scored.into_iter().map(|(id, activation)| Candidate { chunk: session.remembered(id).name, activation }).collect()
}

impl Session {
    /// The current mind's last retrieval request, finished or not, with every candidate's activation.
    pub fn last_retrieval(&self) -> Option<Retrieval> {
        let last = self.mind.declarative.last.as_ref()?;
        let scored = last.candidates.iter().map(|&id| (id, last.best.activation.and_then(|_| score::last(self, id))));
        Some(Retrieval {
            time: last.time,
            request: last.request.clone(),
            threshold: last.terms.threshold,
            candidates: ranked(self, scored.collect(), &last.best),
            outcome: last.outcome,
            latency: last.latency,
        })
    }

    /// What became of a chunk in the last retrieval request, if there has been one.
    pub fn retrieval_verdict(&self, chunk: ChunkId) -> Option<Verdict> {
        let (last, chunk) = (self.mind.declarative.last.as_ref()?, self.chunk(chunk));
        if last.outcome.chunk() == Some(chunk.name) {
            return Some(Verdict::Retrieved);
        }
        let Some(id) = chunk.entry else { return Some(Verdict::NotInMemory) };
        if id as usize >= last.memory_size {
            return Some(Verdict::AddedLater);
        }
        if let Some(&test) = search::failed_test(self, &chunk.slots, &last.request, last.partial) {
            return Some(Verdict::Failed(test, chunk.get(test.slot)));
        }
        let activation = last.best.activation.and_then(|_| score::last(self, id)).map(|parts| parts.total());
        Some(match (last.outcome, last.terms.recent, activation) {
            (RetrievalOutcome::Forced(_) | RetrievalOutcome::Refused(_), ..) => Verdict::Overruled,
            (_, Some(wanted), _) if !last.candidates.contains(&id) => Verdict::Recency(wanted),
            (.., Some(own)) if own < last.terms.threshold => Verdict::BelowThreshold(own, last.terms.threshold),
            (RetrievalOutcome::Retrieved(winner), ..) if activation == last.best.activation => Verdict::LostTie(winner),
            (RetrievalOutcome::Retrieved(winner), ..) => Verdict::Outscored(winner),
            _ => Verdict::AddedLater,
        })
    }
}

/// The most candidates, and the most other chunks, that `whynot-dm` lists unasked.
const MAX_LISTED: usize = 50;

pub(super) fn whynot_dm(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let Some(last) = session.last_retrieval() else {
        return session.command_output(|_| "There has been no retrieval request.".to_owned()).map(|()| Value::Nil);
    };
    session.command_output(|session| last.text(session, MAX_LISTED))?;
    let asked: Vec<_> = session.lisp.items(arguments[0]).collect();
    let mut chunks = Vec::new();
    for &name in &asked {
        session.known_chunk(name, None).map(|chunk| chunks.push(chunk)).unwrap_or_else(|fault| session.warn(fault));
    }
    let mut unlisted = 0;
    if asked.is_empty() {
        // The nearest misses are the likeliest to be what the modeller expected.
        let mut candidates: Vec<_> = last.candidates.iter().map(|candidate| candidate.chunk).collect();
        candidates.sort_unstable();
        chunks = session.memory();
        chunks.retain(|&chunk| candidates.binary_search(&session.chunk(chunk).name).is_err());
        chunks.sort_by_cached_key(|&chunk| {
            let fails = |test: &&Test| !session.compare(session.chunk(chunk).get(test.slot), test.op, test.value);
            last.request.slot_tests().filter(fails).count()
        });
        unlisted = chunks.drain(chunks.len().min(MAX_LISTED)..).count();
    }
    for chunk in chunks {
        let Some(verdict) = session.retrieval_verdict(chunk) else { continue };
        session.command_output(|it| format!("{} {}.", it.symbols.name(it.chunk(chunk).name), verdict.text(it)))?;
    }
    if unlisted > 0 {
        session.command_output(|_| format!("{unlisted} more were not candidates; name one to learn why."))?;
    }
    Ok(last.names(session))
}

/// What a request would give now. It draws from the random stream, which the caller puts back.
fn simulate(session: &mut Session, mut request: Spec) -> Result<Retrieval> {
    let mut terms = Terms::default();
    terms.read(session, &request).map_err(|why| retrieval::refusal(session, why))?;
    let (mut candidates, mut best) = (Entries::new(), Best::default());
    search::normalise(session, &mut request);
    search::candidates(session, &request, &terms, &mut candidates);
    let mut scored: Vec<_> = candidates.iter().map(|&id| (id, None)).collect();
    let mut scorer = Scorer::new(session, &request);
    (scorer.penalty, scorer.notes) = (terms.penalty, Notes::default());
    best.choose(session, &candidates, |session, best| {
        for (id, activation) in &mut scored {
            best.offer(*id, activation.insert(scorer.aside(session, *id)?).total());
        }
        Ok(())
    })?;
    drop(scorer);
    let threshold = terms.threshold;
    let (outcome, latency) = (best.outcome(session, threshold), best.latency(session, threshold));
    Ok(Retrieval {
        time: session.now(),
        request,
        threshold,
        candidates: ranked(session, scored, &best),
        outcome,
        latency,
    })
}

/// Prints what a request would give now. Gives its candidates, and the `:seed` that it would leave.
pub(super) fn simulate_request(session: &mut Session, request: Value) -> Result<[Value; 2]> {
    let request = session.parse_spec(request, true)?;
    let before = session.mind.random.clone();
    let simulated = simulate(session, request).and_then(|simulated| {
        session.command_output(|session| simulated.text(session, usize::MAX))?;
        Ok([simulated.names(session), session.read_parameter(sym::SEED).unwrap_or_default()])
    });
    session.mind.random = before;
    simulated
}
