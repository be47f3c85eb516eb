//! Reading names, and what a scenario sets about its agents' senses, timing and moderators.

use indexmap::IndexMap;
use mindfield_embodied::{Moderators, Senses, Timings};
use mindfield_grammar::Diagnostic;

use crate::file::Node;

const STATES: [&str; 3] = ["suppression", "injury", "fatigue"];
/// Those of a mind's parameters that are plain numbers and may change in the middle of a run.
const MODERATED: [&str; 9] = ["ans", "blc", "dat", "egs", "ga", "imaginal-delay", "le", "lf", "rt"];

/// Refuses a name that a rule file could not write as a symbol.
pub(super) fn check_name(name: &str, node: &Node) -> Result<(), Diagnostic> {
    let is_odd = |c: char| c.is_whitespace() || "()'\"`,;|#\\:".contains(c);
    if name.is_empty() || name.contains(is_odd) || name.parse::<i64>().is_ok() || name.eq_ignore_ascii_case("nil") {
        return Err(node
            .key()
            .fault(format!("rule files could not refer to `{name}`"), "use letters, digits and hyphens"));
    }
    Ok(())
}

pub(crate) fn senses(node: &Node) -> Result<Senses, Diagnostic> {
    node.only(&["near", "linked", "memory", "mistakes"])?;
    Ok(Senses {
        near: node.number_or("near", 0.0..=1e4, 0.0)? as f32,
        linked: node.optional("linked", Node::flag)? == Some(true),
        memory: node.number_or("memory", 0.0..=1e6, Senses::default().memory.into())? as f32,
        mistakes: node.number_or("mistakes", 0.0..=1.0, 0.0)? as f32,
    })
}

pub(super) fn timings(node: &Node) -> Result<Timings, Diagnostic> {
    let mut timings = Timings::default();
    let Timings { attention, detect, recode, space, prepare, gesture, say, radio } = &mut timings;
    let keys = ["attention", "detect", "recode", "space", "prepare", "gesture", "say", "radio"];
    node.only(&keys)?;
    for (key, millis) in keys.into_iter().zip([attention, detect, recode, space, prepare, gesture, say, radio]) {
        *millis = (node.number_or(key, 0.0..=3600.0, f64::from(*millis) / 1e3)? * 1e3).round() as u32;
    }
    Ok(timings)
}

pub(super) fn moderators(node: &Node) -> Result<Moderators, Diagnostic> {
    node.only(&STATES)?;
    let mut shifts = IndexMap::<String, [f32; 3]>::new();
    for (index, state) in STATES.into_iter().enumerate() {
        let Some(table) = node.get(state) else { continue };
        for name in table.only(&MODERATED)?.table()?.keys() {
            shifts.entry(name.clone()).or_default()[index] = table.number_or(name, -1e3..=1e3, 0.0)? as f32;
        }
    }
    Ok(Moderators { shifts: shifts.into_iter().collect() })
}
