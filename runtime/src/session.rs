//! The session, which owns everything.

use mindfield_grammar::Diagnostic;

use crate::lisp::{self, Lisp};
use crate::{Console, Error, Result, Symbols, Value, sym};

/// A running simulation, as a plain value.
#[derive(Clone)]
pub struct Session {
    /// The text behind symbols and interned strings.
    pub symbols: Symbols,
    /// The Lisp heap and environment.
    pub lisp: Lisp,
    /// Standard output and warnings.
    pub console: Console,
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl Session {
    /// A session with ACT-R's standard modules and no model.
    pub fn new() -> Self {
        let mut session = Self { symbols: Symbols::default(), lisp: Lisp::default(), console: Console::default() };
        for name in sym::SYMBOLS {
            session.symbols.intern(name);
        }
        lisp::install(&mut session);
        session
    }

    /// Stops the work if the host asks for that. Long loops call this every few thousand steps.
    pub fn poll(&mut self) -> Result {
        self.console.flush();
        self.console.host().and_then(|host| host.interruption()).map_or(Ok(()), |why| Err(Error::Halt(why)))
    }

    /// Reports a warning, at the form being evaluated unless it has a place of its own.
    pub fn warn(&mut self, warning: Diagnostic) {
        let warning = self.lisp.locate(warning, self.lisp.call_site());
        self.console.warn(warning);
    }

    /// Visits every value that the minds and the event queue hold, for the garbage collector.
    pub(crate) fn visit_roots(&self, _visit: &mut dyn FnMut(Value)) {}
}
