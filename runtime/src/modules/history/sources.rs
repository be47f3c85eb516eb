//! The histories of the standard modules, in the shapes that ACT-R gives them. Their explanations are our own words.

use serde_json::{Value as Json, json};

use super::History;
use super::json::number;
use super::streams::{Stream, add_entry, is_recorded, last_entry};
use crate::core::declarative::Candidate;
use crate::core::event::{Detail, Event};
use crate::core::module::{Hook, Moment};
use crate::core::procedural::ProductionId;
use crate::core::{sym, time};
use crate::lisp::{Result, Session, Symbol, Value};

const RETRIEVALS: &str = "retrieval-history";
const PRODUCTIONS: &str = "production-history";
const TRACE: &str = "trace-history";
const VISICON: &str = "visicon-history";
const AUDICON: &str = "audicon-history";

pub(super) const STREAMS: &[Stream] = &[
    Stream {
        switch: |session, is_on| session.set_parameter(Symbol::of(":SACT"), is_on.into()).map(drop),
        summary: Some(("retrieval-times", |entry| {
            json!([entry[0], entry[2].as_array().into_iter().flatten().map(|chunk| chunk[0].clone()).collect::<Json>()])
        })),
        ..Stream::new(RETRIEVALS, note_retrieval)
    },
    Stream { switch: watch_runs, ..Stream::new(PRODUCTIONS, note_productions) },
    Stream::new(TRACE, note_line),
    Stream::new(VISICON, |session, event| note_table(session, event, "visicon-update", VISICON, "PRINTED-VISICON")),
    Stream::new(AUDICON, |session, event| note_table(session, event, "new-sound", AUDICON, "PRINTED-AUDICON")),
];

fn text_of(session: &mut Session, command: &str, arguments: &[Value]) -> Result<String> {
    let text = session.call(Symbol::of(command).into(), arguments)?;
    Ok(session.str(text).unwrap_or_default().into_owned())
}

/// One entry for each moment: the table as it stands at the end of it.
fn note_table(session: &mut Session, event: &Event, cause: &str, stream: &'static str, command: &str) -> Result {
    if event.kind.name == cause {
        let entry = json!([session.now(), text_of(session, command, &[])?]);
        match last_entry(session, stream).filter(|last| last[0] == entry[0]) {
            Some(last) => *last = entry,
            None => add_entry(session, stream, entry),
        }
    }
    Ok(())
}

fn note_line(session: &mut Session, event: &Event) -> Result {
    let level = match session.parameter(Symbol::of(":TRACE-DETAIL")).symbol() {
        Some(sym::LOW) => Detail::Low,
        Some(sym::MEDIUM) => Detail::Medium,
        _ => Detail::High,
    };
    if event.detail <= level {
        let (model, name) = (session.princ(session.current_model().into()), session.event_record(event).level);
        add_entry(session, TRACE, json!([session.now(), name.to_uppercase(), model, session.event_line(event)]));
    }
    Ok(())
}

fn note_retrieval(session: &mut Session, event: &Event) -> Result {
    let Some(mut last) = (event.kind.name == "start-retrieval").then(|| session.last_retrieval()).flatten() else {
        return Ok(());
    };
    let retrieved = last.outcome.chunk();
    last.candidates.sort_by_key(|candidate| Some(candidate.chunk) != retrieved);
    let mut chunks: Vec<_> =
        retrieved.is_none().then(|| json!([":RETRIEVAL-FAILURE", "", "", ""])).into_iter().collect();
    for Candidate { chunk, activation, .. } in last.candidates {
        let (name, now) = (session.princ(chunk.into()), session.now());
        let printed = text_of(session, "PRINTED-CHUNK", &[chunk.into()])?;
        let mut values = format!("Declarative parameters for chunk {name}:\n");
        let mut steps = String::new();
        if let Some(parts) = activation {
            let rows = [
                ("Activation", parts.total()),
                ("Base-Level", parts.base_level),
                ("Source-Spread", parts.spreading),
                ("Last-Retrieval-Activation", parts.total()),
                ("Last-Retrieval-Time", time::seconds(now)),
            ];
            values.extend(rows.map(|(label, value)| format!(" :{label} {value:6.3}\n")));
            if session.parameter(Symbol::of(":SACT")).is_true() {
                steps = text_of(session, "PRINTED-CHUNK-ACTIVATION-TRACE", &[chunk.into(), now.into()])?;
            }
        }
        chunks.push(json!([name, printed, values, steps]));
    }
    add_entry(session, RETRIEVALS, json!([last.time, session.spec_text(&last.request, false), chunks]));
    Ok(())
}

fn name(session: &Session, id: ProductionId) -> String {
    session.princ(session.mind.procedural.rule(id).name.into())
}

fn utilities(session: &Session) -> Json {
    let procedural = &session.mind.procedural;
    procedural.ids().map(|id| json!([name(session, id), number(procedural.parameters(id).learned())])).collect()
}

/// Adds the hooks that mark runs, which a session that never records productions does without.
fn watch_runs(session: &mut Session, _: bool) -> Result {
    if !session.is_provided(PRODUCTIONS) {
        session.provide(PRODUCTIONS);
        session.add_hook(super::NAME, Hook::at(Moment::RunStart, |session| note_run(session, true)));
        session.add_hook(super::NAME, Hook::at(Moment::RunEnd, |session| note_run(session, false)));
    }
    Ok(())
}

/// Marks the start of a run, or its end.
fn note_run(session: &mut Session, starts: bool) -> Result {
    if is_recorded(session, PRODUCTIONS) {
        let entry =
            if starts { json!([session.now(), "start"]) } else { json!([session.now(), "stop", utilities(session)]) };
        add_entry(session, PRODUCTIONS, entry);
    }
    Ok(())
}

fn note_productions(session: &mut Session, event: &Event) -> Result {
    let entry = match event.kind.name {
        "CONFLICT-RESOLUTION" => resolution(session)?,
        "PROPAGATE-REWARD" => {
            json!([session.now(), "reward", event.arguments[0].float().map(number), utilities(session)])
        }
        _ => return Ok(()),
    };
    add_entry(session, PRODUCTIONS, entry);
    Ok(())
}

/// The selected production, the others that matched and those that did not, and then for each its utility with noise
/// or the number of its reason, and its utility without.
fn resolution(session: &mut Session) -> Result<Json> {
    let (matched, selected): (Vec<_>, _) =
        (session.mind.procedural.conflict_set().collect(), session.mind.procedural.selected());
    let (mut others, mut failed, mut details) = (Vec::new(), Vec::new(), Vec::new());
    for id in session.mind.procedural.ids().rev().collect::<Vec<_>>() {
        let (name, own) = (name(session, id), *session.mind.procedural.parameters(id));
        let verdict =
            if let Some(&(_, utility)) = matched.iter().find(|it| it.0 == session.mind.procedural.rule(id).name) {
                others.extend((Some(id) != selected).then(|| name.clone()));
                number(utility)
            } else {
                failed.push(name.clone());
                // Trying a production again would run the Lisp in its conditions a second time.
                let reason = match session.mind.procedural.tests_with_lisp(id) {
                    true => "One of its conditions, which include Lisp, fails.".to_owned(),
                    false => session.try_production(id)?.err().map_or("It is disabled.".to_owned(), |it| it.reason),
                };
                json!(session.module_mut::<History>().reasons.insert_full(reason).0)
            };
        details.push(json!([name, verdict, number(own.learned())]));
    }
    let [others, failed] = [others, failed].map(|names| Some(names).filter(|names| !names.is_empty()));
    Ok(json!([session.now(), "conflict-resolution", selected.map(|id| name(session, id)), others, failed, details]))
}

/// What stands before a stream's entries: for productions, the reasons by their numbers and each production's text.
pub(super) fn heading(session: &Session, stream: &str) -> Option<Json> {
    (stream == PRODUCTIONS).then(|| {
        let texts =
            session.mind.procedural.ids().map(|id| json!([name(session, id), session.production_text(id, &[])]));
        json!([0, "info", session.module::<History>().reasons.iter().collect::<Vec<_>>(), texts.collect::<Json>()])
    })
}
