//! Reading the lists in which a task describes features and changes to them.

use mindfield_grammar::Diagnostic;

use super::feature::{Description, Entries, FeatureId, Given};
use super::names::*;
use super::{Vision, default_axes};
use crate::core::sym;
use crate::lisp::{Session, Symbol, Value};

type Parsed<T> = Result<T, Diagnostic>;

const FORM: &str = "write `(SLOT VALUE ...)`, with `(LOCATION-VALUE OBJECT-VALUE)` where the two chunks differ";

fn fault(session: &Session, list: Value, why: &str, help: &str) -> Diagnostic {
    session.fault_at(None, "vision::feature", format!("`{}` is ignored: {why}", session.shown(list)), help)
}

/// The items of a list. Code outside Lisp writes names as strings and puts strings in single quotes; a list that
/// begins with a string is read that way.
pub(super) fn items(session: &mut Session, list: Value) -> Vec<Value> {
    let items: Vec<_> = session.lisp.items(list).collect();
    if items.first().is_none_or(|&first| session.str(first).is_none()) {
        return items;
    }
    let decode_halves = |value| match value {
        Value::Cons(_) => {
            let halves: Vec<_> = session.lisp.items(value).collect();
            let halves: Vec<_> = halves.into_iter().map(|half| session.decode_text(half)).collect();
            session.lisp.list(halves)
        }
        _ => session.decode_text(value),
    };
    items.into_iter().map(decode_halves).collect()
}

fn entries(session: &mut Session, list: Value, pairs: &[Value]) -> Parsed<Entries> {
    if pairs.is_empty() || pairs.len() % 2 == 1 {
        return Err(fault(session, list, "it is not a list of slots and values", FORM));
    }
    let entry = |pair: &[Value]| {
        let slot = pair[0].symbol().filter(|&slot| slot.is_keyword() || session.is_plain_name(slot))?;
        let mut halves = session.lisp.items(pair[1]);
        match (pair[1], halves.next(), halves.next(), halves.next()) {
            (Value::Nil, ..) => Some((slot, Given::Nothing)),
            (value, None, ..) | (_, Some(value), None, _) => Some((slot, Given::Both(value))),
            (_, Some(location), Some(object), None) => Some((slot, Given::Apart(location, object))),
            _ => None,
        }
    };
    let read = pairs.chunks_exact(2).map(entry).collect::<Option<Entries>>();
    let read = read.ok_or_else(|| fault(session, list, "a slot is not a name, or has more than two values", FORM))?;
    let measures = read.iter().filter(|(slot, _)| matches!(*slot, DISTANCE | WIDTH | HEIGHT | SIZE));
    match measures.flat_map(|(_, given)| given.halves()).filter_map(Value::float).all(f32::is_finite) {
        true => Ok(read),
        false => Err(fault(session, list, "a measure in it is too large", "give it in pixels, within 3.4e38")),
    }
}

/// Lets chunks have the slots that the model has not met, with a warning for each.
fn admit_slots(session: &mut Session, entries: &Entries) {
    for &(slot, _) in entries {
        if !session.mind.types.allows(None, slot) {
            session.model_warning(None, |session| session.unknown_slot(None, slot, None));
            session.mind.types.extend(slot);
        }
    }
}

fn is_coordinate(given: Given) -> bool {
    given.halves()[0].float().is_some_and(f32::is_finite)
}

/// Reads a feature, as `add-visicon-features` takes it.
pub(super) fn feature(session: &mut Session, list: Value) -> Parsed<Description> {
    let items = items(session, list);
    let axes = default_axes(session);
    let mut description = Description { types: [None; 2], entries: Entries::new(), axes, width_hook: Value::Nil };
    for (slot, given) in entries(session, list, &items)? {
        let [first, second] = given.halves();
        let axis = [X_SLOT, Y_SLOT, Z_SLOT].into_iter().position(|keyword| keyword == slot);
        match (slot, axis.zip(known_slot(session, first))) {
            (sym::ISA, _) if description.types[0].is_none() => {
                let object = matches!(given, Given::Apart(..)).then(|| session.known_type(second, None)).transpose()?;
                description.types = [Some(session.known_type(first, None)?), object];
            }
            (_, Some((axis, name))) => description.axes[axis] = name,
            (WIDTH_FN, _) if first.is_nil() || session.is_hook(first) => description.width_hook = first,
            _ if slot.is_keyword() || slot == sym::ISA => {
                let why = format!("`{} {}` cannot be used", session.shown(slot), session.shown(first));
                let help =
                    "give `isa` once, `:x-slot`, `:y-slot` or `:z-slot` a known slot, and `:width-fn` a function";
                return Err(fault(session, list, &why, help));
            }
            _ => description.entries.push((slot, given)),
        }
    }
    let has = |axis| description.entries.iter().rfind(|entry| entry.0 == axis).is_some_and(|it| is_coordinate(it.1));
    if let Some(&missing) = description.axes[..2].iter().find(|&&axis| !has(axis)) {
        let why = format!("it has no number in `{}`", session.shown(missing));
        return Err(fault(session, list, &why, "give every feature its x and y, in pixels"));
    }
    admit_slots(session, &description.entries);
    Ok(description)
}

/// The slot that a value names, if the model has met it.
pub(super) fn known_slot(session: &Session, name: Value) -> Option<Symbol> {
    name.symbol().filter(|&slot| !slot.is_keyword() && session.mind.types.allows(None, slot))
}

/// The feature that a value names, if the display has it or is about to.
pub(super) fn known_feature(session: &mut Session, name: Value) -> Parsed<FeatureId> {
    let id = FeatureId::named(session.name_from_text(name));
    id.filter(|&id| session.module::<Vision>().visicon.get(id).is_some()).ok_or_else(|| {
        fault(session, name, "it is no feature of the display", "use a name that `add-visicon-features` gave")
    })
}

/// Reads a change, as `modify-visicon-features` takes it.
pub(super) fn change(session: &mut Session, list: Value) -> Parsed<(FeatureId, Entries)> {
    let items = items(session, list);
    let id = known_feature(session, items.first().copied().unwrap_or(list))?;
    let changes = entries(session, list, items.get(1..).unwrap_or_default())?;
    let axes = session.module::<Vision>().visicon.get(id).map_or([SCREEN_X, SCREEN_Y, DISTANCE], |it| it.axes);
    for (at, &(slot, given)) in changes.iter().enumerate() {
        let (why, help) = match slot {
            _ if slot.is_keyword() || matches!(slot, sym::ISA | KIND) => ("cannot be changed", "add a new feature"),
            _ if changes[..at].iter().any(|earlier| earlier.0 == slot) => ("comes twice", "give each slot once"),
            _ if axes[..2].contains(&slot) && !is_coordinate(given) => ("is not a number", "give it in pixels"),
            _ => continue,
        };
        return Err(fault(session, list, &format!("`{}` {why}", session.shown(slot)), help));
    }
    admit_slots(session, &changes);
    Ok((id, changes))
}
