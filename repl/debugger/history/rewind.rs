//! Going back: to an earlier firing, or to a time.

use mindfield_runtime::Millis;

use super::journal::Action;
use super::moment::Progress;
use super::stop_conditions::{Destination, Halt, StopConditions};
use super::timeline::Timeline;
use crate::debugger::fault::Result;

impl Timeline {
    /// Undoes firings: those of one agent, or anyone's.
    pub fn back(&mut self, who: Option<usize>, count: u64) -> Result<Halt> {
        let (firings, step) = (self.now.progress.counts(who).firings, self.step());
        if count > 0 {
            self.departures.retain(|it| it.0 != (who, firings));
            self.departures.push(((who, firings), step, self.now.target.clock()));
        }
        let count = firings.saturating_sub(count);
        self.restore(|it| {
            it.progress.counts(who).firings < count || it.progress.counts(None).events == 0 && it.target.clock() == 0
        });
        self.advance(&mut StopConditions::quiet(Destination::Firings { who, count }))
    }

    /// The step and clock that `back` left with this many firings done, if nothing has changed since.
    pub fn departure(&self, who: Option<usize>, firings: u64) -> Option<(u64, Millis)> {
        self.departures.iter().find(|it| it.0 == (who, firings) && it.1 > self.step()).map(|it| (it.1, it.2))
    }

    /// Completes the return to a departure.
    pub fn note_return(&mut self, step: u64, clock: Millis) {
        self.departures.retain(|it| it.1 > step);
        self.now.wait_until(clock);
    }

    /// Goes quietly to a time on the present clock.
    pub fn go_to(&mut self, time: Millis) -> Result<Halt> {
        let Progress { past, restart, applied, .. } = self.now.progress;
        self.departures.clear();
        if time == 0 {
            let loaded = self.journal[..applied].first().is_some_and(|entry| entry.action == Action::Load);
            return self.seek(restart.max(u64::from(loaded)));
        }
        if time <= self.now.time() {
            self.restore(|it| it.elapsed() < past + time);
        }
        self.advance(&mut StopConditions::quiet(Destination::Time(past + time)))
    }
}
