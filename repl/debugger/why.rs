//! The commands that explain: why a production does not match, why a model has stopped, why a chunk was retrieved.
//!
//! `whynot` and `whynot-dm` are the runtime's commands of those names, tried on a copy.

use mindfield_runtime::chunk::Op;
use mindfield_runtime::event::Detail;
use mindfield_runtime::modules::declarative::Retrieval;
use mindfield_runtime::modules::procedural::{Mismatch, Procedural, ProductionId, Sign, Term};
use mindfield_runtime::{Session, Symbol, Value, sym, time};

use super::looking::named;
use super::{Debugger, conflict};
use crate::output::Outcome;

/// How many productions `why` explains, and how many candidates `why-retrieved` lists.
const NEAREST_MISSES: usize = 3;
const MOST_CANDIDATES: usize = 20;

/// Calls a command that prints, even if the model has turned that off.
fn ask(mut session: Session, function: &str, names: Vec<Value>) -> Outcome {
    (session.mind.settings.command_stream, session.mind.settings.hushed) = (Value::T, false);
    session.silence(false);
    let names = session.lisp.list(names);
    let answer = session.call(Symbol::of(function).into(), &[names]);
    session.console.flush();
    Ok(answer.map(drop)?)
}

pub(super) fn why_not(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let mut session = debugger.mind()?;
    let names = named(&mut session, words, |session, name| session.known_production(name, None).map(|_| name))?;
    ask(session, "WHYNOT-FCT", names)
}

pub(super) fn why_not_retrieved(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let mut session = debugger.mind()?;
    let names = named(&mut session, words, |session, name| session.known_chunk(name, None).map(|_| name))?;
    ask(session, "WHYNOT-DM-FCT", names)
}

pub(super) fn why_retrieved(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let session = debugger.mind()?;
    let Some(last) = session.last_retrieval().filter(|_| words.is_empty()) else {
        return why_not_retrieved(debugger, words);
    };
    debugger.link.say(&last.text(&session, MOST_CANDIDATES));
    nearest_chunk(&session, &last).inspect(|line| debugger.link.say(line));
    Ok(())
}

/// For a request with no candidate, the chunk that came nearest.
fn nearest_chunk(session: &Session, last: &Retrieval) -> Option<String> {
    let tests = || last.request.slot_tests().filter(|_| last.candidates.is_empty());
    let memory = session.memory();
    let unheard_of = |slot| memory.iter().all(|&id| session.chunk(id).get(slot).is_nil());
    if let Some(test) = tests().find(|test| test.op == Op::Equal && test.value.is_true() && unheard_of(test.slot)) {
        let slots =
            memory.iter().take(1000).flat_map(|&id| session.chunk(id).slots.iter().map(|slot| session.shown(slot.0)));
        let slot = session.shown(test.slot);
        let near = mindfield_grammar::nearest(&slot, slots).map(|near| format!(": did you mean `{near}`?"));
        return Some(format!("No chunk in memory has a slot `{slot}`{}", near.unwrap_or(".".to_owned())));
    }
    let distance = |id| {
        let slots = &session.chunk(id).slots;
        let failed = tests().filter(|test| !session.compare(slots.get(test.slot), test.op, test.value));
        failed.map(|test| 2 + usize::from(slots.get(test.slot).is_nil())).sum::<usize>()
    };
    let nearest = memory.iter().copied().min_by_key(|&id| distance(id)).filter(|&id| distance(id) > 0)?;
    let verdict = session.retrieval_verdict(nearest)?.text(session);
    Some(format!("The nearest, {}, {verdict}.", session.princ(session.chunk(nearest).name.into())))
}

/// How far a production is from matching: its failing tests of constants, with those of the goal counting double,
/// since a production for another state of the task is no near miss.
fn distance(session: &Session, id: ProductionId) -> usize {
    let failures = session.module::<Procedural>().rule(id).tests().map(|part| {
        let chunk = session.buffer_chunk(part.buffer);
        let fails = |clause: &&mindfield_runtime::modules::procedural::Clause| {
            let Some(slot) = clause.slot.constant().and_then(Value::symbol) else { return false };
            match (part.sign, clause.value, chunk) {
                (Sign::Query, Term::Constant(value), _) => {
                    session.query(part.buffer, slot, value) != (clause.op == Op::Equal)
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

fn nearest_misses(session: &mut Session) -> Outcome<Vec<(ProductionId, Mismatch)>> {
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
        .take_while(|miss| miss.0 <= least + 1)
        .take(NEAREST_MISSES)
        .map(|(_, id, why)| (id, why))
        .collect())
}

pub(super) fn why(debugger: &mut Debugger, _: &[&str]) -> Outcome {
    let mut session = debugger.mind()?;
    let mut lines = Vec::new();
    let matching = conflict::matching(&mut session)?;
    let (procedural, now) = (session.module::<Procedural>(), time::show(session.now()));
    let name = |id| session.shown(procedural.rule(id).name);
    let events = session.scheduled_events();
    let mut coming = events
        .iter()
        .filter(|it| it.mind == session.mind.id && it.detail != Detail::Hidden && !it.is_conflict_resolution());
    let coming = coming
        .next()
        .map(|event| format!("{} at {}", session.event_details(event).trim_end(), time::show(event.time())));
    let is_choosing = events.iter().any(|event| event.mind == session.mind.id && event.is_conflict_resolution());
    let has_fallen = debugger.world().is_ok_and(|world| !world.is_up(debugger.chosen.unwrap_or(0)));
    lines.push(match (procedural.selected(), matching.first(), coming) {
        _ if has_fallen => "This agent has fallen, and thinks no more.".to_owned(),
        (Some(selected), ..) => {
            format!("The model has not stopped: {} has been selected, and will fire.", name(selected))
        }
        (None, Some(&(id, _)), _) if is_choosing => {
            format!("The model has not stopped: {} matches. `conflict` shows the choice.", name(id))
        }
        (None, Some(&(id, _)), _) => format!("{} matches, but was not selected: see `conflict`, and `:ut`.", name(id)),
        (None, None, Some(coming)) => format!("No production matches at {now}. The model waits for {coming}."),
        (None, None, None) if debugger.world().is_ok() => {
            format!("No production matches at {now}. The agent waits for the world.")
        }
        (None, None, None) => format!("No production matches at {now}, and no event is coming that could change that."),
    });
    let disabled: Vec<_> = procedural.ids().filter(|&id| procedural.standing(id).disabled).map(name).collect();
    if !disabled.is_empty() {
        lines.push(format!("These are disabled: {}.", disabled.join(", ")));
    }
    if matching.is_empty() && procedural.selected().is_none() && !has_fallen {
        let misses = nearest_misses(&mut session)?;
        for (id, mismatch) in &misses {
            // Several productions often wait on one buffer, whose story needs telling once.
            let text = session.mismatch_text(*id, mismatch);
            let fresh: Vec<_> = text.lines().map(str::to_owned).filter(|line| !lines.contains(line)).collect();
            lines.extend(fresh);
        }
        if let Some(last) = session.last_retrieval().filter(|_| session.buffer(sym::RETRIEVAL).failed) {
            lines.extend(last.text(&session, 1).lines().map(str::to_owned).chain(nearest_chunk(&session, &last)));
        }
        if misses.is_empty() && disabled.is_empty() {
            lines.push("The model has no productions.".to_owned());
        }
    }
    debugger.link.say(&lines.join("\n"));
    Ok(())
}
