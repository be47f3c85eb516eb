//! The history `blending-trace`: for each blend, its time and a list of names and values.

use serde_json::{Value as Json, json};

use super::Blend;
use super::consensus::Candidate;
use super::names::SBLT;
use crate::core::chunk::Spec;
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::history::{self, Stream, from_lisp, number};

/// That history.
pub(crate) const STREAM: Stream = Stream {
    switch: |session, is_on| session.set_parameter(SBLT, is_on.into()).map(drop),
    summary: Some(("blending-times", |entry| json!([entry[0]]))),
    ..Stream::new("blending-trace", |_, _| Ok(()))
};

/// Adds a blend to the history, if that is recorded. It has `slots` if anything matched, even if it fails.
pub(super) fn add(session: &mut Session, blend: &Blend, slots: Option<&Spec>) -> Result {
    if !history::is_recorded(session, STREAM.name) {
        return Ok(());
    }
    let &Blend { ref request, temperature, ref candidates, activation, threshold, .. } = blend;
    let slots = slots.into_iter().flat_map(Spec::slot_tests);
    let blended: Vec<_> = slots.clone().filter(|test| request.get(test.slot) != Some(test.value)).collect();
    let name = |slot: Symbol| json!(session.princ(slot.into()));
    let chunk = |it: &Candidate| {
        json!([
            name(session.remembered(it.entry).name),
            ["ACTIVATION", number(it.activation), "PROBABILITY", number(it.probability)]
        ])
    };
    let pairs = slots.map(|test| Ok([name(test.slot), from_lisp(session, test.value)?])).collect::<Result<Vec<_>>>()?;
    let details =
        blended.iter().map(|test| Ok(json!([name(test.slot), slot(session, candidates, test.slot, test.value)?])));
    let fields = [
        ("TEMPERATURE", number(temperature)),
        ("REQUEST", json!(session.spec_text(request, false))),
        ("BLENDED-SLOTS", blended.iter().map(|test| name(test.slot)).collect()),
        ("RESULT-CHUNK", pairs.into_iter().flatten().collect()),
        ("ACTIVATION", json!(activation.map(number))),
        ("SUCCESS", json!(activation.filter(|&it| it >= threshold).map(|_| true))),
        ("CHUNKS", candidates.iter().map(chunk).collect()),
        ("SLOT-DETAILS", details.collect::<Result<Json>>()?),
    ];
    let entry =
        json!([session.now(), fields.into_iter().flat_map(|(key, value)| [json!(key), value]).collect::<Json>()]);
    history::add_entry(session, STREAM.name, entry);
    Ok(())
}

/// One slot's values and result, and for an average each chunk's share in it.
fn slot(session: &Session, candidates: &[Candidate], slot: Symbol, result: Value) -> Result<Json> {
    let value = |it: &Candidate| session.remembered(it.entry).get(slot);
    let values = candidates.iter().map(|it| from_lisp(session, value(it))).collect::<Result<Vec<_>>>()?;
    let mut fields =
        vec![json!("MATCHED-CHUNK-VALUES"), json!(values), json!("FINAL-RESULT"), from_lisp(session, result)?];
    let share = |(it, shown): (&Candidate, &Json)| {
        let (chunk, increment) =
            (session.princ(session.remembered(it.entry).name.into()), it.probability * value(it).float()?);
        Some(json!([
            "CHUNK",
            chunk,
            "PROBABILITY",
            number(it.probability),
            "VALUE",
            shown,
            "INCREMENT",
            number(increment)
        ]))
    };
    if let Some(shares) = candidates.iter().zip(&values).map(share).collect::<Option<Json>>() {
        fields.extend([json!("BLENDING-METHOD"), json!("AVERAGE"), json!("RESULT"), from_lisp(session, result)?]);
        fields.extend([json!("MAGNITUDES"), shares]);
    }
    Ok(fields.into())
}
