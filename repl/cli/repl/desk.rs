//! The debugger's one seat, which typed commands and clients' requests take in turn.
//!
//! Each request becomes a form of the run, so a breakpoint stops in the middle of it, and its client simply waits.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mindfield_study::Result;

use super::console::Console;
use crate::debugger::{Debugger, Reply};
use crate::serve::{ANSWER_FORM, Server};

/// How often a request that has to wait for a form looks whether that has ended.
const PAUSE: Duration = Duration::from_millis(20);

/// The debugger and its console, which the prompt and the clients use in turn.
pub struct Desk(Mutex<(Debugger, Console)>);

impl Desk {
    pub fn new(debugger: Debugger, console: Console) -> Self {
        Self(Mutex::new((debugger, console)))
    }

    pub fn take(&self) -> MutexGuard<'_, (Debugger, Console)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Carries out a command that was typed.
    pub fn execute(&self, command: &str) -> Result {
        let (debugger, console) = &mut *self.take();
        console.answer(|| debugger.execute(command))
    }

    /// Takes commands, and meanwhile answers the clients of `server`.
    pub fn while_serving(&self, server: &Server, take_commands: impl FnOnce() -> Result) -> Result {
        let link = self.take().1.link();
        std::thread::scope(|threads| {
            threads.spawn(|| while !server.is_stopping() && (!server.is_wanted() || self.answer(server).is_ok()) {});
            let outcome = take_commands();
            server.stop();
            link.interrupt();
            outcome
        })
    }

    fn answer(&self, server: &Server) -> Result {
        let mut desk = self.take();
        let (debugger, console) = &mut *desk;
        if debugger.position().form.is_some() {
            drop(desk);
            std::thread::sleep(PAUSE);
        } else if server.offer(debugger.session()?) {
            let is_silent = |reply: &Reply| matches!(reply, Reply::Values { .. });
            console
                .answer(|| debugger.execute(ANSWER_FORM).map(|it| if is_silent(&it) { Reply::Nothing } else { it }))?;
        }
        Ok(())
    }
}
