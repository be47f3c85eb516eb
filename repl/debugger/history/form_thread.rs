//! A Lisp form that runs the model, such as `(run 10)` or a whole experiment, as something that can wait.
//!
//! The form is evaluated on a thread of its own. Whenever it calls a `run` command it hands the session over and
//! waits, so the debugger runs every event itself. The thread holds only the rest of the form, and any session of
//! that same run can be handed back: an earlier clone, or one that has been changed meanwhile.
//!
//! Invariant: one thread works at a time, so nothing depends on how they are scheduled.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Host, Millis, Result, Session, Stop, Value};

use crate::debugger::link::Link;

const STACK_BYTES: usize = 8 << 20;

/// Why a form has handed the session over.
pub enum Pause {
    /// It wants the events up to a time to be run, or only the next.
    Run { limit: Millis, single: bool },
    /// It has ended.
    Done(Result<Value>),
}

/// The thread's ends of the channels, and a session to stand in while the real one is away.
struct Handover {
    pauses: Sender<(Session, Pause)>,
    answers: Receiver<(Session, Result<Stop>)>,
    stand_in: Option<Session>,
}

struct FormHost {
    link: Arc<Link>,
    handover: Mutex<Handover>,
}

impl Host for FormHost {
    fn print(&self, text: &str) {
        self.link.print(text);
    }

    fn warn(&self, warning: &Diagnostic) {
        self.link.warn(warning);
    }

    fn interruption(&self) -> Option<Diagnostic> {
        self.link.interruption()
    }

    fn conducts(&self) -> bool {
        true
    }

    fn conduct(&self, session: &mut Session, limit: Millis, single: bool) -> Result<Stop> {
        let mut handover = self.handover.lock().unwrap_or_else(PoisonError::into_inner);
        let own = session.console.set_host(Some(self.link.clone()));
        let stand_in = handover.stand_in.take().unwrap_or_default();
        let sent = handover.pauses.send((std::mem::replace(session, stand_in), Pause::Run { limit, single }));
        // A form that is dropped must leave no trace, so not even its `unwind-protect` forms may run.
        let Some((back, stop)) = sent.ok().and_then(|()| handover.answers.recv().ok()) else {
            std::panic::resume_unwind(Box::new(()));
        };
        handover.stand_in = Some(std::mem::replace(session, back));
        session.console.set_host(own);
        stop
    }
}

/// A form in progress. Dropping it ends its thread.
pub struct FormThread {
    answers: Sender<(Session, Result<Stop>)>,
    pauses: Receiver<(Session, Pause)>,
    stand_in: Option<Session>,
}

impl FormThread {
    /// Starts evaluating `source`, and waits for its first pause.
    pub fn start(session: &mut Session, source: Source, link: &Arc<Link>) -> Result<(Self, Pause)> {
        let ((answers, answered), (paused, pauses)) = (channel(), channel());
        let handover = Handover { pauses: paused.clone(), answers: answered, stand_in: Some(session.clone()) };
        let (mut own, link) = (session.clone(), link.clone());
        let work = move || {
            own.console.set_host(Some(Arc::new(FormHost { link: link.clone(), handover: Mutex::new(handover) })));
            let value = own.load_source(&source);
            own.console.set_host(Some(link));
            paused.send((own, Pause::Done(value))).ok();
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(|cause| broken(&cause))?;
        let mut form = Self { answers, pauses, stand_in: None };
        form.wait(session).map(|pause| (form, pause))
    }

    /// Says how the run that it waits for came out, and waits for its next pause.
    pub fn resume(&mut self, session: &mut Session, stop: Result<Stop>) -> Result<Pause> {
        let own = std::mem::replace(session, self.stand_in.take().unwrap_or_default());
        self.answers.send((own, stop)).map_err(|cause| broken(&cause))?;
        self.wait(session)
    }

    fn wait(&mut self, session: &mut Session) -> Result<Pause> {
        let (back, pause) = self.pauses.recv().map_err(|cause| broken(&cause))?;
        self.stand_in = Some(std::mem::replace(session, back));
        Ok(pause)
    }
}

fn broken(cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error("repl::thread", format!("the thread for this form failed: {cause}"))
        .with_help("`reload` starts afresh")
}
