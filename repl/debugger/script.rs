//! Debugging a task that is written in another language, and keeps the session between its runs.
//!
//! The task [lends](Debugger::borrow) the session for each run. Commands then work as usual until one of them needs the
//! task to go on, which [`Debugger::wants_script`] tells; that command is taken up again at the next loan.

use std::sync::Arc;

use mindfield_runtime::{Millis, Session, Stop};

use super::fault::{Result, usage_error};
use super::history::Halt;
use super::{Debugger, Link, Options, Reply};

impl Debugger {
    /// A debugger that has yet to borrow a session.
    pub fn for_script(link: Arc<Link>) -> Result<Self> {
        Self::open(None, Options::default(), link)
    }

    /// Takes the task's session, with the time limit of the run that it waits for and whether that is of one event.
    /// Without a run, the task has stopped for the debugger, or ended.
    pub fn borrow(&mut self, session: Session, run: Option<(Millis, bool)>) -> Result<Reply> {
        self.timeline.link.begin_command();
        self.timeline.take_from_script(session, run);
        match self.unfinished.take().filter(|_| run.is_some()) {
            Some(mut conditions) => self.go_on(&mut conditions).map(Reply::Stopped),
            None => self.stop(Halt::Reached).map(Reply::Stopped),
        }
    }

    /// Whether the last command goes on only once the task has had its turn.
    pub fn wants_script(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Gives the task the session as it stands in the present, and says how its run has ended, if it has.
    pub fn give_back(&mut self, session: &mut Session) -> Option<mindfield_runtime::Result<Stop>> {
        self.timeline.give_to_script(session)
    }

    /// Refuses what a task in another language rules out.
    pub(super) fn refuse_in_script(&self, what: &str) -> Result {
        let help = "do that in the script itself; `continue` goes on with it";
        match self.timeline.is_script() {
            true => Err(usage_error(format!("{what} while a script has the session"), help)),
            false => Ok(()),
        }
    }
}
