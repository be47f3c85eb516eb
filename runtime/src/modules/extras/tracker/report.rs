//! What trackers print: `:trace-tracker` and `print-tracker-stats`.

use super::settings::{CONTROL_SCALE, CONTROL_SLOT, PAYOFFS, TRACE};
use super::{Tracker, Trackers};
use crate::lisp::{Result, Session, Value, arg};

/// Prints about a tracker under `:trace-tracker`. `text` is given its name and its control slot.
pub(super) fn note(
    session: &mut Session,
    at: usize,
    text: impl FnOnce(&Session, &Tracker, [String; 2]) -> String,
) -> Result {
    if session.parameter(TRACE).is_nil() {
        return Ok(());
    }
    session.model_output(|session| {
        let tracker = &session.module::<Trackers>().0[at];
        text(session, tracker, names(session, tracker))
    })
}

fn names(session: &Session, tracker: &Tracker) -> [String; 2] {
    [tracker.name.into(), tracker.settings.get(CONTROL_SLOT)].map(|name| session.princ(name))
}

pub(super) fn float(session: &Session, number: f64) -> String {
    session.princ(Value::single(number as f32))
}

pub(super) fn row(numbers: &[f64]) -> String {
    numbers.iter().map(|number| format!(" {number:.3}")).collect()
}

/// The lines of its choices and their chances.
pub(super) fn table(tracker: &Tracker) -> String {
    format!("  Choices:{}\n  Probs:  {}", row(&tracker.settings.choices()), row(&tracker.chances()))
}

fn summary(session: &Session, tracker: &Tracker) -> String {
    let ([name, slot], shown) = (names(session, tracker), |slot| session.princ(tracker.settings.get(slot)));
    let state = if tracker.is_active { "active" } else { "suspended" };
    let mut lines = vec![format!("Tracker named {name} for slot {slot} ({state})")];
    for payoff in PAYOFFS.iter().filter(|payoff| tracker.settings.get(payoff.slot).is_true()) {
        let [slot, buffer, weight] = [payoff.slot, payoff.buffer, payoff.weight].map(shown);
        lines.push(format!(" {} slot is {slot} in buffer {buffer} with weight {weight}", payoff.word));
    }
    let [c, b, a] = tracker.parabola();
    lines.push(format!("  Current temperature is: {}", float(session, tracker.temperature())));
    lines.push(format!("  Current equation is: {c:6.3} + {b:6.3}x + {a:6.3}x^2"));
    lines.push(table(tracker));
    lines.push(format!("  Current setting is: {}", float(session, tracker.choice)));
    if tracker.settings.get(CONTROL_SCALE).is_true() {
        lines.push(format!("  Scaled to result: {} by scale: {}", session.princ(tracker.result), shown(CONTROL_SCALE)));
    }
    lines.join("\n")
}

pub(super) fn print_stats(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (wanted, by_name) = (session.name_from_text(arg(given, 0)), arg(given, 1).is_true());
    let key = |tracker: &Tracker| if by_name { tracker.name.into() } else { tracker.settings.get(CONTROL_SLOT) };
    let all = session.module::<Trackers>().0.iter().rev();
    let trackers: Vec<_> = all.filter(|tracker| wanted.is_nil() || key(tracker) == wanted).cloned().collect();
    if trackers.is_empty() {
        let help = "make one with a request to `tracker`; to find one by its name, add `t`";
        return Err(session.fault_at(None, "tracker::unknown", "there is no such tracker", help).into());
    }
    trackers.iter().try_for_each(|tracker| session.command_output(|session| summary(session, tracker)))?;
    let entries = trackers.iter().map(|tracker| {
        let equation = session.lisp.list(tracker.parabola().map(|coefficient| Value::single(coefficient as f32)));
        let temperature = Value::single(tracker.temperature() as f32);
        session.lisp.list([tracker.name.into(), tracker.settings.get(CONTROL_SLOT), temperature, equation])
    });
    let entries: Vec<_> = entries.collect();
    Ok(session.lisp.list(entries))
}
