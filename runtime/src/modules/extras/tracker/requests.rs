//! The requests that make, copy, suspend, resume and change trackers.

use super::estimate::Estimate;
use super::report::{self, note};
use super::settings::*;
use super::{Occasion, Tracker, Trackers, begin, tracker, update};
use crate::core::chunk::Spec;
use crate::core::sym;
use crate::lisp::{Result, Session, Symbol, Value};

pub(super) fn accept(session: &mut Session, request: &Spec) -> Result {
    let has = |slot| request.get(slot).is_some_and(Value::is_true);
    if !session.describes_chunk(TRACKER, request) {
        Ok(())
    } else if has(SUSPEND) {
        suspend(session, find(session, request, "active ", |tracker| tracker.is_active)?)
    } else if has(COPY) {
        copy(session, find(session, request, "", |_| true)?, request)
    } else if request.slot_tests().all(|test| [sym::NAME, CONTROL_SLOT].contains(&test.slot)) {
        resume(session, find(session, request, "suspended ", |tracker| !tracker.is_active)?)
    } else {
        create(session, request)
    }
}

/// The one tracker of a kind that has the request's name and control slot.
fn find(session: &Session, request: &Spec, kind: &str, is_of_kind: fn(&Tracker) -> bool) -> Result<usize> {
    let fits = |tracker: &Tracker| {
        request.get(sym::NAME).is_none_or(|name| name.is(tracker.name))
            && request.get(CONTROL_SLOT).is_none_or(|slot| slot == tracker.settings.get(CONTROL_SLOT))
    };
    let mut found = session.module::<Trackers>().0.iter().enumerate().filter(|(_, it)| is_of_kind(it) && fits(it));
    let only = found.next().filter(|_| found.next().is_none()).map(|(at, _)| at);
    only.ok_or_else(|| refusal(session, format!("give a `name` or `control-slot` that just one {kind}tracker has")))
}

fn name_for(session: &mut Session, given: Option<Value>, settings: &Settings) -> Result<Symbol> {
    let Some(name) = given.and_then(Value::filled) else {
        let name = session.new_name(TRACKER);
        session.create_chunk(name, [(sym::NAME, name.into())]);
        return Ok(name);
    };
    let is_taken = |it: &Tracker| name.is(it.name) && it.settings.get(CONTROL_SLOT) == settings.get(CONTROL_SLOT);
    if session.module::<Trackers>().0.iter().any(is_taken) {
        return Err(refusal(session, "give a name that no tracker of this slot has"));
    }
    session.symbol_argument(name)
}

fn create(session: &mut Session, request: &Spec) -> Result {
    let settings = Settings::usual(session).amended(session, request)?;
    let numbers = |slot| {
        let list = request.get(slot).and_then(Value::filled).map(|list| session.lisp.items(list).map(Value::number));
        list.map(|numbers| numbers.collect::<Option<Vec<_>>>().unwrap_or_default())
    };
    let estimate = match (numbers(X_BIAS), numbers(Y_BIAS), settings.choices()) {
        (None, None, choices) => Estimate::of(choices.into_iter().zip(std::iter::repeat(0.0))),
        (None, Some(payoffs), choices) if (1..=choices.len()).contains(&payoffs.len()) => {
            Estimate::of(choices.into_iter().zip(payoffs.into_iter().chain(std::iter::repeat(0.0))))
        }
        (Some(values), Some(payoffs), _) if !values.is_empty() && values.len() == payoffs.len() => {
            Estimate::of(values.into_iter().zip(payoffs))
        }
        _ => {
            return Err(refusal(
                session,
                "give `y-bias` a list of numbers, one for each of `x-bias` or of the choices",
            ));
        }
    };
    let name = name_for(session, request.get(sym::NAME), &settings)?;
    add(session, Tracker::new(session, name, settings, estimate))
}

fn copy(session: &mut Session, at: usize, request: &Spec) -> Result {
    let Tracker { mut settings, mut estimate, active_time, buffer, .. } = tracker(session, at).clone();
    match request.get(REWEIGHT).unwrap_or_default() {
        Value::Nil => {}
        Value::T => estimate.scale(settings.number(CONTROL_COUNT) / estimate.weight()),
        new if new.is(Symbol::of(":NEW")) => {
            estimate = Estimate::of(settings.choices().into_iter().map(|it| (it, 0.0)))
        }
        weight => match weight.number().filter(|&weight| weight > 0.0) {
            Some(weight) => estimate.scale(weight / estimate.weight()),
            None => return Err(refusal(session, "give `reweight` `t`, `:new` or a number above 0")),
        },
    }
    let keeps_temperature = request.get(COPY_TEMP).is_some_and(Value::is_true);
    if !keeps_temperature {
        let usual = Settings::usual(session);
        [TEMP, SCALE].into_iter().for_each(|slot| settings.set(slot, usual.get(slot)));
    }
    let name = name_for(session, request.get(NEW_NAME), &settings)?;
    let active_time = if keeps_temperature { active_time } else { 0 };
    add(session, Tracker { active_time, buffer, ..Tracker::new(session, name, settings, estimate) })
}

fn add(session: &mut Session, mut new: Tracker) -> Result {
    make_way(session, new.settings.get(CONTROL_SLOT))?;
    new.chunk = session.new_name(sym::CHUNK);
    let chunk = session.create_chunk(new.chunk, new.settings.shown().chain([(sym::NAME, new.name.into())]));
    session.add_to_set(TRACKER, chunk);
    session.listen(TRACKER, true);
    let all = &mut session.module_mut::<Trackers>().0;
    all.push(new);
    let at = all.len() - 1;
    begin(session, at)
}

/// Suspends the tracker that sets a slot, if there is one.
fn make_way(session: &mut Session, slot: Value) -> Result {
    let rival =
        session.module::<Trackers>().0.iter().position(|it| it.is_active && it.settings.get(CONTROL_SLOT) == slot);
    rival.map_or(Ok(()), |rival| suspend(session, rival))
}

fn set_active(session: &mut Session, at: usize, is_active: bool) {
    tracker(session, at).is_active = is_active;
    let name = tracker(session, at).chunk;
    match session.chunk_named(name) {
        Some(chunk) if is_active => drop(session.add_to_set(TRACKER, chunk)),
        Some(chunk) => session.remove_from_set(TRACKER, chunk),
        None => {}
    }
    super::schedule_update(session, at, 0, if is_active { Occasion::Resumption } else { Occasion::Suspension });
}

fn suspend(session: &mut Session, at: usize) -> Result {
    set_active(session, at, false);
    note(session, at, |_, _, [name, slot]| format!("Tracker {name} for {slot} slot will be suspended"))
}

fn resume(session: &mut Session, at: usize) -> Result {
    let slot = tracker(session, at).settings.get(CONTROL_SLOT);
    make_way(session, slot)?;
    set_active(session, at, true);
    note(session, at, |_, _, [name, slot]| format!("Tracker {name} for {slot} slot has been resumed"))
}

/// Changes the tracker whose chunk is in the buffer, which then chooses anew.
pub(super) fn modify(session: &mut Session, changes: &Spec) -> Result {
    let fixed = [sym::NAME, CONTROL_SLOT, GOOD_BUFFER, BAD_BUFFER, TEMP, SCALE, X_BIAS, Y_BIAS];
    if let Some(test) = changes.slot_tests().find(|test| fixed.contains(&test.slot)) {
        return Err(refusal(session, format!("a tracker's `{}` cannot change", session.shown(test.slot))));
    }
    let held = session.buffer_chunk(TRACKER).map(|chunk| [sym::NAME, CONTROL_SLOT].map(|slot| (slot, chunk.get(slot))));
    let at = find(session, &held.into_iter().flatten().collect(), "active ", |tracker| tracker.is_active)?;
    let Tracker { settings: before, chunk, .. } = tracker(session, at).clone();
    let settings = before.clone().amended(session, changes)?;
    if settings.choices() != before.choices() {
        let [old, new] = [&before, &settings].map(|settings| report::row(&settings.choices()));
        note(session, at, |_, _, _| {
            format!("Tracker modification request changing current choices from:\n {old}\n to\n {new}")
        })?;
    }
    note(session, at, |session, _, [_, slot]| {
        let listed = session.ordered_slots(&changes.slot_tests().map(|test| (test.slot, test.value)).collect());
        let listed =
            listed.into_iter().map(|(slot, value)| format!("{} {} ", session.princ(slot.into()), session.princ(value)));
        format!("Changing tracker for {slot} slot values: {}", listed.collect::<String>())
    })?;
    if let Some(chunk) = session.chunk_named(chunk) {
        session.modify_chunk(chunk, &settings.shown().collect());
    }
    tracker(session, at).settings = settings;
    session.erase_buffer(TRACKER);
    update(session, at, Occasion::Due)
}
