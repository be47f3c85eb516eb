//! The commands that explain why a production does not match, and why a model has stopped.

use mindfield_runtime::chunk::Op;
use mindfield_runtime::event::Detail;
use mindfield_runtime::procedural::{Mismatch, Procedural, ProductionId, Sign, Term};
use mindfield_runtime::{Session, Symbol, Value, sym};

use super::conflict;
use super::retrieved::last_retrieval;
use super::words::named;
use crate::debugger::describe;
use crate::debugger::fault::Result;
use crate::debugger::reply::{Activity, FailedTest, ProductionMatch, Reply, Slot, Time, Why};
use crate::debugger::state::Debugger;

/// How many productions `why` explains.
const MAX_MISSES: usize = 3;

fn name(session: &Session, id: ProductionId) -> String {
    session.shown(session.module::<Procedural>().rule(id).name)
}

/// What one of ACT-R's commands prints about some names, even if the model has turned printing off.
pub(super) fn printed_by(mut session: Session, function: &str, names: Vec<Value>) -> Result<String> {
    (session.mind.settings.command_stream, session.mind.settings.hushed) = (Value::T, false);
    session.silence(false);
    session.console.set_host(None);
    let names = session.lisp.list(names);
    session.call(Symbol::of(function).into(), &[names])?;
    Ok(session.console.take_text().trim_end().to_owned())
}

fn miss(session: &Session, id: ProductionId, mismatch: &Mismatch) -> ProductionMatch {
    let failed = FailedTest {
        buffer: mismatch.buffer.map(|buffer| session.shown(session.buffer(buffer).name)),
        slot: mismatch.slot.is_true().then(|| session.shown(mismatch.slot)),
        wanted: session.shown(mismatch.wanted),
        found: session.shown(mismatch.found),
        place: mismatch.place.map(|place| session.place_text(place)),
    };
    let explanation = session.mismatch_text(id, mismatch);
    ProductionMatch { name: name(session, id), bindings: None, failed: Some(failed), explanation }
}

fn production_match(session: &mut Session, id: ProductionId) -> Result<ProductionMatch> {
    let name = name(session, id);
    if session.module::<Procedural>().parameters(id).disabled {
        return Ok(ProductionMatch { explanation: format!("{name} is disabled."), name, bindings: None, failed: None });
    }
    Ok(match session.try_production(id)? {
        Ok(instance) => {
            let binding = |&(name, value)| Slot { name: session.shown(name), value: session.shown(value) };
            let bindings = Some(instance.bindings.iter().map(binding).collect());
            let rule = session.module::<Procedural>().rule(id).name;
            let explanation = printed_by(session.clone(), "WHYNOT-FCT", vec![rule.into()])?;
            ProductionMatch { name, bindings, failed: None, explanation }
        }
        Err(mismatch) => miss(session, id, &mismatch),
    })
}

pub(super) fn why_not(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let mut session = debugger.mind()?;
    let asked = named(&mut session, words, |session, name| session.known_production(name, None))?;
    let ids: Vec<_> =
        session.module::<Procedural>().ids().filter(|id| asked.is_empty() || asked.contains(id)).collect();
    ids.into_iter().map(|id| production_match(&mut session, id)).collect::<Result<_>>().map(Reply::Matches)
}

/// How far a production is from matching: its failing tests of constants, with those of the goal counting double,
/// since a production for another state of the task is no near miss.
fn distance(session: &Session, id: ProductionId) -> usize {
    let failures = session.module::<Procedural>().rule(id).tests().map(|part| {
        let chunk = session.buffer_chunk(part.buffer);
        let fails = |clause: &&mindfield_runtime::procedural::Clause| {
            let Some(slot) = clause.slot.constant().and_then(Value::symbol) else { return false };
            match (part.sign, clause.value, chunk) {
                (Sign::Query, Term::Constant(value), _) => {
                    session.peek(part.buffer, slot, value) == Some(clause.op != Op::Equal)
                }
                (Sign::Chunk, Term::Constant(value), Some(chunk)) => {
                    !session.compare(chunk.get(slot), clause.op, value)
                }
                (Sign::Chunk, Term::Variable(_), Some(chunk)) => clause.op == Op::Equal && chunk.get(slot).is_nil(),
                _ => false,
            }
        };
        let failed =
            part.clauses.iter().filter(fails).count() + usize::from(part.sign == Sign::Chunk && chunk.is_none());
        failed * if session.buffer(part.buffer).name == sym::GOAL { 2 } else { 1 }
    });
    failures.sum::<usize>().max(1)
}

fn nearest_misses(session: &mut Session) -> Result<Vec<ProductionMatch>> {
    let mut misses = Vec::new();
    for id in session.module::<Procedural>().ids().collect::<Vec<_>>() {
        if let Err(mismatch) = session.try_production(id)? {
            let slip = usize::from(session.slip(&mismatch).is_some());
            misses.push(((2 * distance(session, id)).saturating_sub(3 * slip), id, mismatch));
        }
    }
    misses.sort_by_key(|(distance, _, mismatch)| (*distance, std::cmp::Reverse(mismatch.passed)));
    let least = misses.first().map_or(0, |miss| miss.0);
    Ok(misses
        .into_iter()
        .take_while(|it| it.0 <= least + 1)
        .take(MAX_MISSES)
        .map(|(_, id, mismatch)| miss(session, id, &mismatch))
        .collect())
}

pub(super) fn why(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    let mut session = debugger.mind()?;
    let matching = conflict::matching(&mut session)?;
    let (procedural, mut events) = (session.module::<Procedural>(), session.scheduled_events());
    events.retain(|event| event.mind == session.mind.id);
    let coming = events.iter().find(|event| event.detail != Detail::Hidden && !event.is_conflict_resolution());
    let is_choosing = events.iter().any(|event| event.is_conflict_resolution());
    let has_fallen = debugger.world().is_ok_and(|world| !world.is_up(debugger.followed.unwrap_or(0)));
    let activity = match (procedural.selected(), matching.first(), coming) {
        _ if has_fallen => Activity::Fallen,
        (Some(selected), ..) => Activity::Selected(name(&session, selected)),
        (None, Some(&(id, _)), _) if is_choosing => Activity::Selecting(name(&session, id)),
        (None, Some(&(id, _)), _) => Activity::PassedOver(name(&session, id)),
        (None, None, Some(coming)) => Activity::WaitingForEvent(describe::event(&session, coming)),
        (None, None, None) if debugger.world().is_ok() => Activity::WaitingForWorld,
        (None, None, None) => Activity::Stopped,
    };
    let disabled =
        procedural.ids().filter(|&id| procedural.parameters(id).disabled).map(|id| name(&session, id)).collect();
    let is_stuck = matching.is_empty() && procedural.selected().is_none() && !has_fallen;
    let nearest_misses = is_stuck.then(|| nearest_misses(&mut session)).transpose()?;
    let has_failed = is_stuck && session.buffer(sym::RETRIEVAL).failed;
    let failed_retrieval = has_failed.then(|| last_retrieval(&session, 1)).flatten();
    Ok(Reply::Why(Box::new(Why { time: Time(session.now()), activity, disabled, nearest_misses, failed_retrieval })))
}
