//! A retrieval from request to result, and the stuffing of the buffer without one.

use smallvec::SmallVec;

use super::activation::{self, Scorer};
use super::explain::Outcome;
use super::hooks::{self, Hook};
use super::index::EntryId;
use super::search::{self, Entries, Terms};
use super::{bounded, notes};
use crate::chunk::{ChunkId, Spec};
use crate::event::{Detail, Event, EventKind, FIRST, LAST, Priority};
use crate::run::Leeway;
use crate::{Millis, Result, Session, Symbol, Value, sym, time};

static START: EventKind = EventKind::new(sym::DECLARATIVE, "start-retrieval", Detail::Medium, |session, event| {
    start(session, &mut event.spec)
});
const START_PRIORITY: Priority = -2000;

/// Its arguments are the chunk's name and its activation.
static RETRIEVED: EventKind =
    EventKind::new(sym::DECLARATIVE, "RETRIEVED-CHUNK", Detail::Medium, succeed).described(|session, event, line| {
        line.push_str("RETRIEVED-CHUNK ");
        line.push_str(&session.princ(event.arguments[0]));
    });

/// Its second argument is the best activation, if there was a candidate.
static FAILURE: EventKind = EventKind::new(sym::DECLARATIVE, "RETRIEVAL-FAILURE", Detail::Low, fail)
    .described(|_, event, line| line.push_str(event.kind.name));

static CHECK_STUFFING: EventKind =
    EventKind::new(sym::DECLARATIVE, "CHECK-DECLARATIVE-STUFFING", Detail::Low, check_stuffing).maintenance();

static STUFF: EventKind = EventKind::new(sym::DECLARATIVE, "STUFFING-CHUNK", Detail::Low, stuff);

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
    pub fn outcome(&self, session: &Session, threshold: f32) -> Outcome {
        match self.winner {
            None => Outcome::NoMatch,
            Some(_) if self.activation.is_some_and(|best| best < threshold) => Outcome::BelowThreshold,
            Some(winner) => Outcome::Retrieved(session.remembered(winner).name),
        }
    }

    /// How long that result takes.
    #[inline]
    pub fn latency(&self, session: &Session, threshold: f32) -> Millis {
        let activation = self.activation.map_or(threshold, |best| best.max(threshold));
        if session.mind.settings.subsymbolic { session.mind.declarative.tuning.latency(activation) } else { 0 }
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
    pub outcome: Outcome,
    pub latency: Millis,
}

impl Attempt {
    #[cold]
    fn refuse(&mut self, session: &mut Session, why: &'static str) {
        session.warn(refusal(session, why));
        self.outcome = Outcome::Refused(why);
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

#[inline]
pub(super) fn request(session: &mut Session, request: Spec) {
    if let Some(pending) = session.mind.declarative.pending {
        session.cancel(pending);
        let help = "query `?retrieval> state free` first, if the earlier one should finish";
        session.complain("memory::interrupted", "a new retrieval request cancels one that has not finished", help);
    }
    let event = session.schedule(0, START_PRIORITY, START.event().spec(request));
    let memory = &mut session.mind.declarative;
    (memory.pending, memory.failed) = (Some(event), false);
}

/// Whether the start of a retrieval that is requested now would be the very next event. If so, it is counted and
/// pending, and the caller must go on to [`start_at_once`].
#[inline(always)]
pub(crate) fn may_start_at_once(session: &mut Session, leeway: Leeway) -> bool {
    if session.mind.declarative.pending.is_some() {
        return false;
    }
    session.mind.declarative.pending = session.skip_event(START_PRIORITY, leeway);
    session.mind.declarative.pending.is_some()
}

/// Takes a request and starts on it, without an event between.
#[inline(always)]
pub(crate) fn start_at_once(session: &mut Session, mut request: Spec) -> Result {
    let acting = std::mem::replace(&mut session.acting_module, sym::DECLARATIVE);
    session.mind.declarative.failed = false;
    start(session, &mut request)?;
    session.acting_module = acting;
    session.recycle(request);
    Ok(())
}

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
pub(super) fn refusal(session: &Session, why: &str) -> crate::Diagnostic {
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
    let candidates = &attempt.candidates[..];
    if !activation::is_plain(session) || terms.penalty.is_some() || candidates.len() >= bounded::FEWEST {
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
        (attempt.outcome, attempt.latency) = (Outcome::Forced(chunk.map(|chunk| session.chunk(chunk).name)), latency);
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
    if session.may_run_at_once(FIRST) {
        return session.set_buffer(sym::RETRIEVAL, chunk, true).map(drop);
    }
    session.schedule(0, FIRST, delivery(event));
    Ok(())
}

/// The event that puts the chunk that `event` names in the buffer.
#[inline]
fn delivery(event: &Event) -> Event {
    Event::set_buffer(sym::RETRIEVAL, event.arguments[0].symbol().unwrap_or(sym::NONE)).by(sym::DECLARATIVE)
}

fn fail(session: &mut Session, _: &mut Event) -> Result {
    let memory = &mut session.mind.declarative;
    (memory.pending, memory.failed) = (None, true);
    hooks::tell(session, Hook::Retrieved, Value::Nil)?;
    session.fail_buffer(sym::RETRIEVAL, true);
    Ok(())
}

/// Makes the first attempt at stuffing, as the model starts.
pub(super) fn begin_stuffing(session: &mut Session) {
    if session.mind.declarative.tuning.stuffing.is_some() {
        session.schedule(0, 0, CHECK_STUFFING.event());
    }
}

/// Takes up stuffing again, once the result of a request has left the buffer.
#[inline]
pub(super) fn resume_stuffing(session: &mut Session) {
    let memory = &session.mind.declarative;
    if memory.tuning.stuffing.is_some() && memory.stuffing.is_none() {
        session.mind.declarative.stuffing = Some(session.schedule(0, LAST, CHECK_STUFFING.event()));
    }
}

fn check_later(session: &mut Session) {
    let period = session.mind.declarative.tuning.stuffing;
    session.mind.declarative.stuffing = period.map(|period| session.schedule(period, 0, CHECK_STUFFING.event()));
}

fn check_stuffing(session: &mut Session, _: &mut Event) -> Result {
    let (everything, anything, mut best) = (session.mind.declarative.all(), Spec::default(), Best::default());
    let mut scorer = Scorer::new(session, &anything);
    best.choose(session, &everything, |session, best| {
        everything.iter().try_for_each(|&id| scorer.aside(session, id).map(|parts| best.offer(id, parts.total())))
    })?;
    let threshold = session.mind.declarative.tuning.threshold;
    match best.outcome(session, threshold).chunk() {
        Some(name) => {
            let event = session.schedule(best.latency(session, threshold), 0, STUFF.event().with(name));
            session.mind.declarative.stuffing = Some(event);
        }
        None => check_later(session),
    }
    Ok(())
}

fn stuff(session: &mut Session, event: &mut Event) -> Result {
    session.schedule(0, FIRST, delivery(event).flag(false));
    check_later(session);
    Ok(())
}
