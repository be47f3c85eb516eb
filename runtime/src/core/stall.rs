//! Stopping Lisp that goes on without the clock moving, for [`Options::stops_stalls`](crate::Options::stops_stalls).

use crate::core::Millis;
use crate::lisp::{Error, Result, Session};

/// The most polls at one time of the clock: about a hundred million steps of Lisp.
const MAX_POLLS: u32 = 25_000;
/// The most bytes that are printed at one time of the clock and kept.
const MAX_TEXT: usize = 16 << 20;

/// What has happened since the first poll at some time.
#[derive(Clone, Copy)]
pub(super) struct Stall {
    time: Millis,
    polls: u32,
    text_before: usize,
}

#[cold]
pub(super) fn watch_for_stall(session: &mut Session) -> Result {
    let (time, text) = (session.now(), session.console.kept());
    let stall = session.kernel.stall.take().filter(|stall| stall.time == time);
    let stall = stall.unwrap_or(Stall { time, polls: 0, text_before: text });
    let deed = match () {
        () if text.saturating_sub(stall.text_before) > MAX_TEXT => "prints",
        () if stall.polls > MAX_POLLS => "computes",
        () => {
            session.kernel.stall = Some(Stall { polls: stall.polls + 1, ..stall });
            return Ok(());
        }
    };
    let rule = session.mind.last_fired.filter(|_| session.is_running());
    let (who, place) = match rule {
        Some(rule) => (format!("since `{}` fired, the model", session.shown(rule)), session.mind.last_fired_place()),
        None => ("the model".to_owned(), session.lisp.call_site()),
    };
    let message = format!("time has stopped at {} s: {who} {deed} without end", crate::core::time::show(time));
    let help = "look for a Lisp loop that does not end, or for productions that repeat with no action time";
    Err(Error::Halt(session.fault_at(place, "run::endless_instant", message, help).into_error()))
}
