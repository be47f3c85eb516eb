//! Stopping Lisp that goes on without the clock moving, for [`Options::stops_stalls`](crate::Options::stops_stalls).

use crate::{Error, Millis, Result, Session};

/// The most polls at one time of the clock: about a hundred million steps of Lisp.
const MOST_POLLS: u32 = 25_000;
/// The most bytes that are printed at one time of the clock and kept.
const MOST_TEXT: usize = 16 << 20;

/// What has happened since the first poll at some time.
#[derive(Clone, Copy)]
pub(crate) struct Stall {
    time: Millis,
    polls: u32,
    text_before: usize,
}

impl Session {
    #[cold]
    pub(crate) fn watch_for_stall(&mut self) -> Result {
        let (time, text) = (self.now(), self.console.kept());
        let stall = self.stall.take().filter(|stall| stall.time == time);
        let stall = stall.unwrap_or(Stall { time, polls: 0, text_before: text });
        let deed = match () {
            () if text.saturating_sub(stall.text_before) > MOST_TEXT => "prints",
            () if stall.polls > MOST_POLLS => "computes",
            () => {
                self.stall = Some(Stall { polls: stall.polls + 1, ..stall });
                return Ok(());
            }
        };
        let rule = self.mind.last_fired.filter(|_| self.is_running());
        let (who, place) = match rule {
            Some(rule) => (format!("since `{}` fired, the model", self.shown(rule)), self.last_production_place()),
            None => ("the model".to_owned(), self.lisp.call_site()),
        };
        let message = format!("time has stopped at {} s: {who} {deed} without end", crate::time::show(time));
        let help = "look for a Lisp loop that does not end, or for productions that repeat with no action time";
        Err(Error::Halt(self.fault_at(place, "run::endless_instant", message, help).into_error()))
    }
}
