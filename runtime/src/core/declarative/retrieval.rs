//! A retrieval from request to result.

use smallvec::SmallVec;

use super::activation::{self, Scorer};
use super::best::Best;
use super::explain::RetrievalOutcome;
use super::hooks::{self, Hook};
use super::index::EntryId;
use super::search::{self, Entries, Terms};
use super::{bounded, chances, notes};
use crate::core::chunk::{ChunkId, Spec};
use crate::core::event::{Detail, Event, EventKind, FIRST, Priority};
use crate::core::run::Step;
use crate::core::{Millis, sym, time};
use crate::lisp::{Result, Session, Symbol, Value};

static START: EventKind = EventKind::new(sym::DECLARATIVE, "start-retrieval", Detail::Medium, |session, event| {
    start(session, &mut event.spec)
});

/// Its arguments are the chunk's name and its activation.
static RETRIEVED: EventKind =
    EventKind::new(sym::DECLARATIVE, "RETRIEVED-CHUNK", Detail::Medium, succeed).described(|session, event, line| {
        line.push_str("RETRIEVED-CHUNK ");
        line.push_str(&session.princ(event.arguments[0]));
    });

/// Its second argument is the best activation, if there was a candidate.
static FAILURE: EventKind = EventKind::new(sym::DECLARATIVE, "RETRIEVAL-FAILURE", Detail::Low, fail)
    .described(|_, event, line| line.push_str(event.kind.name));

/// How a retrieval ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Retrieved {
    /// The chunk, or `None` for a failure.
    pub chunk: Option<Symbol>,
    /// Its activation; for a failure, that of the best candidate if there was one. `None` without `:esc`.
    pub activation: Option<f32>,
}

impl Event {
    /// The result, if this event ends a retrieval.
    pub fn retrieved(&self) -> Option<Retrieved> {
        let [chunk, activation] = self.arguments;
        let ends = self.is(&RETRIEVED) || self.is(&FAILURE);
        ends.then(|| Retrieved { chunk: chunk.symbol(), activation: activation.float() })
    }
}

/// The last request, which is kept to explain it. The next one reuses its storage.
#[derive(Clone, Debug, Default)]
pub(super) struct Attempt {
    pub time: Millis,
    pub request: Spec,
    pub terms: Terms,
    pub partial: bool,
    /// How many entries there were.
    pub memory_size: usize,
    pub candidates: Entries,
    pub best: Best,
    pub outcome: RetrievalOutcome,
    pub latency: Millis,
}

impl Attempt {
    #[cold]
    fn refuse(&mut self, session: &mut Session, why: &'static str) {
        session.warn(refusal(session, why));
        self.outcome = RetrievalOutcome::Refused(why);
        (self.candidates, self.best, self.latency) = Default::default();
    }

    /// Settles the outcome and the latency that follow from the best candidate.
    #[inline(always)]
    fn conclude(&mut self, session: &Session) -> Decision {
        self.outcome = self.best.outcome(session, self.terms.threshold);
        self.latency = self.best.latency(session, self.terms.threshold);
        let winner = self.best.winner.filter(|_| self.outcome.chunk().is_some());
        (winner.map(|id| session.mind.declarative.entry(id).chunk), self.best.activation)
    }
}

/// The chunk that a retrieval will deliver, if any, and the best activation.
type Decision = (Option<ChunkId>, Option<f32>);

/// Takes a request in place of any that has not finished. The module is busy from now on.
#[inline(always)]
pub(super) fn request(session: &mut Session, request: Spec) -> Result {
    if let Some(pending) = session.mind.declarative.pending {
        std::hint::cold_path();
        session.cancel(pending);
        let help = "query `?retrieval> state free` first, if the earlier one should finish";
        session.complain("memory::interrupted", "a new retrieval request cancels one that has not finished", help);
    }
    session.mind.declarative.failed = false;
    session.schedule_answer(sym::DECLARATIVE, Start(request), |session, id| session.mind.declarative.pending = Some(id))
}

/// The start of a retrieval, which waits until the buffers have settled.
struct Start(Spec);

impl Step for Start {
    type Output = ();

    const PRIORITY: Priority = -2000;

    #[inline(always)]
    fn event(self, _: &mut Session) -> Event {
        START.event().spec(self.0)
    }

    #[inline(always)]
    fn run(mut self, session: &mut Session) -> Result {
        start(session, &mut self.0).map(|()| session.recycle(self.0))
    }
}

/// Decides what a request retrieves, and schedules that result for when its latency has passed.
#[inline(never)]
fn start(session: &mut Session, request: &mut Spec) -> Result {
    if let Some(stuffing) = session.mind.declarative.stuffing.take() {
        session.cancel(stuffing);
    }
    search::normalise(session, request);
    if Hook::Request.is_set(session) {
        let request = session.spec_value(request);
        hooks::tell(session, Hook::Request, request)?;
    }
    let mut kept = session.mind.declarative.last.take().filter(|last| last.is_unique()).unwrap_or_default();
    let attempt = &mut *kept;
    std::mem::swap(&mut attempt.request, request);
    (attempt.time, attempt.memory_size) = (session.now(), session.mind.declarative.entries.len());
    session.mind.declarative.pending = match attempt.terms.read(session, &attempt.request) {
        Ok(()) => {
            let (chunk, activation) = decide(session, attempt)?;
            let kind = if chunk.is_some() { &RETRIEVED } else { &FAILURE };
            let result = kind.event().with(attempt.outcome.chunk()).and(activation);
            Some(session.schedule(attempt.latency, 0, result.data(chunk.map_or(0, ChunkId::to_bits))))
        }
        Err(why) => {
            attempt.refuse(session, why);
            None
        }
    };
    session.mind.declarative.last = Some(kept);
    Ok(())
}

/// The warning for a request whose parameters are wrong.
pub(super) fn refusal(session: &Session, why: &str) -> mindfield_grammar::Diagnostic {
    let message = format!("this retrieval request is ignored: {why}");
    session.fault_at(None, "memory::request", message, "correct the request parameter")
}

/// Works out an attempt's result.
#[inline(always)]
fn decide(session: &mut Session, attempt: &mut Attempt) -> Result<Decision> {
    let terms = &attempt.terms;
    if terms.resets_finsts {
        session.mind.declarative.finsts.clear();
    }
    attempt.partial = terms.is_partial(session);
    search::candidates(session, &attempt.request, terms, &mut attempt.candidates);
    if session.is_guided() && chances::are_guided(session) {
        chances::guide(session, attempt)?;
        return Ok(attempt.conclude(session));
    }
    let candidates = &attempt.candidates[..];
    if !activation::is_plain(session) || terms.penalty.is_some() || candidates.len() >= bounded::MIN_CANDIDATES {
        return decide_in_full(session, attempt);
    }
    attempt.best.choose(
        session,
        candidates,
        #[inline(always)]
        |session, best| {
            for &id in candidates {
                best.offer(id, activation::score_plainly(session, id)?);
            }
            Ok(())
        },
    )?;
    Ok(attempt.conclude(session))
}

/// The same with every term of the equation, its hooks and its trace, or with many candidates.
#[inline(never)]
fn decide_in_full(session: &mut Session, attempt: &mut Attempt) -> Result<Decision> {
    let (request, candidates, terms) = (&attempt.request, &attempt.candidates[..], attempt.terms);
    let mut scorer = Scorer::new(session, request);
    scorer.penalty = terms.penalty;
    if scorer.notes.is_wanted() {
        notes::search(session, &mut scorer.notes, request, &terms, candidates)?;
    }
    attempt.best.choose(session, candidates, |session, best| {
        if bounded::applies(session, &scorer, candidates.len()) {
            return bounded::choose(session, &mut scorer, candidates, best);
        }
        candidates.iter().try_for_each(|&id| scorer.score(session, id).map(|activation| best.offer(id, activation)))
    })?;
    let mut notes = scorer.notes;
    let forced = if Hook::Candidates.is_set(session) { force(session, candidates, &attempt.best)? } else { None };
    let decision = if let Some((chunk, latency)) = forced {
        (attempt.outcome, attempt.latency) =
            (RetrievalOutcome::Forced(chunk.map(|chunk| session.chunk(chunk).name)), latency);
        (chunk, None)
    } else {
        attempt.conclude(session)
    };
    if notes.is_wanted() {
        notes::conclude(session, &mut notes, attempt.outcome, &attempt.best, terms.threshold)?;
    }
    Ok(decision)
}

/// The chunk or failure that `:retrieval-set-hook` forces, with its latency, if it forces one.
fn force(session: &mut Session, candidates: &[EntryId], best: &Best) -> Result<Option<(Option<ChunkId>, Millis)>> {
    let winner = best.winner.as_ref();
    let ordered = winner.into_iter().chain(candidates.iter().filter(|&id| Some(id) != winner));
    let names: Vec<Value> = ordered.map(|&id| session.remembered(id).name.into()).collect();
    let names = session.lisp.list(names);
    session.lisp.protect(names);
    let mut answers = SmallVec::<[_; 1]>::new();
    for function in Hook::Candidates.functions(session) {
        let Some(answer) = hooks::call(session, function, &[names])?.filled() else { continue };
        let items: Vec<_> = session.lisp.items(answer).collect();
        answers.push(match items[..] {
            [name, seconds, ..] => {
                let name = session.name_from_text(name);
                session.chunk_named(name).map(Some).zip(time::millis_of(seconds))
            }
            _ => time::millis_of(answer).map(|latency| (None, latency)),
        });
    }
    if answers.len() > 1 {
        let message = "more than one `:retrieval-set-hook` gave a result, so none is used";
        session.warn(session.fault_at(None, "memory::set_hook", message, "have the others return `nil`"));
        return Ok(None);
    }
    Ok(answers.pop().flatten())
}

fn succeed(session: &mut Session, event: &mut Event) -> Result {
    session.mind.declarative.pending = None;
    hooks::tell(session, Hook::Retrieved, event.arguments[0])?;
    let (chunk, now) = (ChunkId::from_bits(event.data), session.now());
    session.mind.declarative.mark(chunk, now);
    session.schedule_step(Delivery(chunk, event))
}

/// Puts a retrieved chunk in the buffer, after the event that names it.
struct Delivery<'a>(ChunkId, &'a Event);

impl Step for Delivery<'_> {
    type Output = ();

    const PRIORITY: Priority = FIRST;

    #[inline(always)]
    fn event(self, _: &mut Session) -> Event {
        delivery(self.1)
    }

    #[inline(always)]
    fn run(self, session: &mut Session) -> Result {
        session.set_buffer(sym::RETRIEVAL, self.0, true).map(drop)
    }
}

/// The event that puts the chunk that `event` names in the buffer.
#[inline]
pub(super) fn delivery(event: &Event) -> Event {
    Event::set_buffer(sym::RETRIEVAL, event.arguments[0].symbol().unwrap_or(sym::NONE)).by(sym::DECLARATIVE)
}

fn fail(session: &mut Session, _: &mut Event) -> Result {
    let memory = &mut session.mind.declarative;
    (memory.pending, memory.failed) = (None, true);
    hooks::tell(session, Hook::Retrieved, Value::Nil)?;
    session.fail_buffer(sym::RETRIEVAL, true);
    Ok(())
}
