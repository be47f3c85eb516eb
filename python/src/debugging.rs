//! The debugger on a session that Python owns.
//!
//! `_debugging.py` asks for commands and prints; here they are carried out.

use std::sync::{Arc, Mutex, PoisonError};

use mindfield::debugger::{Debugger, Link, Message, Renderer, Reply, Text};
use mindfield_runtime::{Diagnostic, Host, Millis, Result, Session, Stop};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::session::{Core, halt, in_python};

/// A debugger, with the breakpoints and the history that last from one of a script's runs to the next.
pub struct Debugging {
    debugger: Debugger,
    pub link: Arc<Link>,
    screen: Arc<Screen>,
}

#[derive(Default)]
struct Screen(Mutex<Renderer>);

impl Screen {
    fn show(&self, render: impl FnOnce(&mut Renderer) -> Text) {
        let Text { output, errors } = render(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
        in_python(|core| core.call_method1("_show", (output, errors)).map(drop));
    }
}

/// Whether Ctrl-C has been pressed, which under the debugger stops the command and not the script.
fn is_interrupted() -> bool {
    let ask = |core: &Bound<Core>| match core.py().check_signals() {
        Err(signal) if signal.is_instance_of::<PyKeyboardInterrupt>(core.py()) => Ok(true),
        other => other.map(|()| false),
    };
    in_python(ask).unwrap_or(true)
}

impl Debugging {
    /// A debugger that passes what the model prints on to `host`.
    pub fn new(host: Arc<dyn Host>) -> std::result::Result<Self, Diagnostic> {
        let screen = Arc::<Screen>::default();
        let listener = screen.clone();
        let link = Link::new(move |message| match message {
            Message::Output(text) => host.print(&text),
            Message::Warning(warning) => host.warn(&warning),
            other => listener.show(|renderer| renderer.message(&other)),
        });
        link.poll_with(is_interrupted);
        Ok(Self { debugger: Debugger::for_script(link.clone())?, link, screen })
    }

    /// Lends the session to the debugger until the script is to go on. Gives how the run ended, if it has, and whether the
    /// debugger stays.
    pub fn visit(&mut self, session: &mut Session, run: Option<(Millis, bool)>) -> (Option<Result<Stop>>, bool) {
        let (host, every_event) = (session.console.host().cloned(), session.want_every_event(true));
        let mut reply = self.debugger.borrow(session.clone(), run);
        while !self.debugger.wants_script() && halt().is_none() && !matches!(reply, Ok(Reply::Quit)) {
            self.screen.show(|renderer| match &reply {
                Ok(reply) => renderer.reply(reply),
                Err(fault) => renderer.fault(fault),
            });
            let prompt = format!("{}> ", self.debugger.position().time);
            let line = in_python(|core| core.call_method1("_next_command", (prompt,))?.extract::<String>());
            reply = line.map_or(Ok(Reply::Quit), |line| self.debugger.execute(&line));
        }
        let (stays, ended) = (!matches!(reply, Ok(Reply::Quit)), self.debugger.give_back(session));
        session.console.set_host(host);
        session.want_every_event(every_event);
        (halt().map(|fault| Err(mindfield_runtime::Error::Halt(fault))).or(ended), stays)
    }

    /// The text and the data of the reply to a command that only looks.
    pub fn ask(session: &Session, command: &str) -> std::result::Result<String, Diagnostic> {
        let mut debugger = Debugger::for_script(Link::new(drop))?;
        debugger.borrow(session.clone(), None)?;
        let reply = debugger.execute(command)?;
        Ok(serde_json::json!([Renderer::default().reply(&reply).output, reply]).to_string())
    }
}
