//! The commands that explain a retrieval or a blend.

use mindfield_runtime::chunk::{ChunkId, Op, Spec};
use mindfield_runtime::modules::blending;
use mindfield_runtime::{Session, Value, declarative};

use super::why::printed_by;
use super::words::named;
use crate::debugger::fault::Result;
use crate::debugger::reply::{
    Activation, Blend, Candidate, ChunkVerdict, Listing, NearestChunk, Reply, Retrieval, Slot, Time,
};
use crate::debugger::state::Debugger;

/// How many candidates `why-retrieved` lists.
const MAX_CANDIDATES: usize = 20;

fn verdict(session: &Session, id: ChunkId) -> Option<ChunkVerdict> {
    let explanation = session.retrieval_verdict(id)?.text(session);
    Some(ChunkVerdict { chunk: session.princ(session.chunk(id).name.into()), explanation })
}

fn tests(session: &Session, spec: &Spec) -> Vec<Slot> {
    let tests = spec.tests.iter().map(|test| {
        let modifier = if test.op == Op::Equal { String::new() } else { session.shown(test.op.symbol()) + " " };
        Slot { name: modifier + &session.shown(test.slot), value: session.shown(test.value) }
    });
    tests.collect()
}

fn candidate(session: &Session, candidate: &declarative::Candidate) -> Candidate {
    let activation = candidate.activation.map(|it| Activation {
        total: it.total(),
        base_level: it.base_level,
        spreading: it.spreading,
        mismatch: it.mismatch,
        noise: it.noise,
        offset: it.offset,
    });
    Candidate { chunk: session.shown(candidate.chunk), activation }
}

/// The reply about the last retrieval, with the last blend if there has been one.
fn with_blend(session: &Session, retrieval: Option<Retrieval>, asked: &[(ChunkId, Value)]) -> Reply {
    let Some(last) = blending::Blend::last(session) else { return Reply::Retrieval(retrieval) };
    let (all, mut explanation) = (last.candidates(session), last.text(session, MAX_CANDIDATES));
    for name in asked.iter().map(|&(id, _)| session.chunk(id).name) {
        let weight = all.iter().find(|(it, _)| it.chunk == name).map(|(_, weight)| format!("had weight {weight:.3}"));
        explanation +=
            &format!("\n{} {} in it.", session.princ(name.into()), weight.as_deref().unwrap_or("took no part"));
    }
    let blend = Blend {
        time: Time(last.time),
        request: tests(session, &last.request),
        candidates: Listing::first(&all, MAX_CANDIDATES, |(it, weight)| (candidate(session, it), *weight)),
        activation: last.activation,
        result: last.result.as_ref().map(|result| tests(session, result)),
        explanation,
    };
    Reply::Blend { blend, retrieval: retrieval.map(Box::new) }
}

/// The last retrieval, with at most `max` of its candidates.
pub(super) fn last_retrieval(session: &Session, max: usize) -> Option<Retrieval> {
    let last = session.last_retrieval()?;
    let candidates = Listing::first(&last.candidates, max, |it| candidate(session, it));
    Some(Retrieval {
        time: Time(last.time),
        request: tests(session, &last.request),
        threshold: last.threshold,
        candidates,
        retrieved: last.outcome.chunk().map(|chunk| session.shown(chunk)),
        verdicts: Vec::new(),
        explanation: last.text(session, max),
        nearest: nearest_chunk(session, &last),
    })
}

pub(super) fn why_not_retrieved(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let mut session = debugger.mind()?;
    let asked = named(&mut session, words, |session, name| session.known_chunk(name, None).map(|id| (id, name)))?;
    let Some(last) = last_retrieval(&session, MAX_CANDIDATES) else { return Ok(with_blend(&session, None, &asked)) };
    let verdicts = asked.iter().filter_map(|&(id, _)| verdict(&session, id)).collect();
    let explanation = printed_by(session.clone(), "WHYNOT-DM-FCT", asked.iter().map(|&(_, name)| name).collect())?;
    Ok(with_blend(&session, Some(Retrieval { verdicts, explanation, nearest: None, ..last }), &asked))
}

pub(super) fn why_retrieved(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    match words {
        [] => debugger.mind().map(|session| with_blend(&session, last_retrieval(&session, MAX_CANDIDATES), &[])),
        _ => why_not_retrieved(debugger, words),
    }
}

/// For a request with no candidate, the chunk that came nearest.
fn nearest_chunk(session: &Session, last: &declarative::Retrieval) -> Option<NearestChunk> {
    let tests = || last.request.slot_tests().filter(|_| last.candidates.is_empty());
    let memory = session.memory();
    let unheard_of = |slot| memory.iter().all(|&id| session.chunk(id).get(slot).is_nil());
    if let Some(test) = tests().find(|test| test.op == Op::Equal && test.value.is_true() && unheard_of(test.slot)) {
        let slots =
            memory.iter().take(1000).flat_map(|&id| session.chunk(id).slots.iter().map(|slot| session.shown(slot.0)));
        let slot = session.shown(test.slot);
        return Some(NearestChunk::UnknownSlot { similar: mindfield_grammar::nearest(&slot, slots), slot });
    }
    let distance = |id| {
        let slots = &session.chunk(id).slots;
        let failed = tests().filter(|test| !session.compare(slots.get(test.slot), test.op, test.value));
        failed.map(|test| 2 + usize::from(slots.get(test.slot).is_nil())).sum::<usize>()
    };
    let nearest = memory.iter().copied().min_by_key(|&id| distance(id)).filter(|&id| distance(id) > 0)?;
    verdict(session, nearest).map(NearestChunk::Chunk)
}
