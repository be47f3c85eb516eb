//! What the modules of perception and action share: three stages that are each free or busy, and `clear`.

use crate::core::chunk::{Op, Spec};
use crate::core::module::status_line;
use crate::core::sym;
use crate::lisp::{Session, Symbol, Value};

crate::lisp::symbols! {
    MODALITY = "MODALITY", PREPARATION = "PREPARATION", PROCESSOR = "PROCESSOR", EXECUTION = "EXECUTION",
    LAST_COMMAND = "LAST-COMMAND", CMD = "CMD", NONE = "NONE",
}

/// The queries that [`Stages::query`] answers, for a buffer to declare.
pub const QUERIES: &[&str] = &["MODALITY", "PREPARATION", "EXECUTION", "PROCESSOR", "LAST-COMMAND"];

/// The trace's line for the event that ends a `clear` request.
pub const CLEARED: &str = "CHANGE-STATE LAST NONE PREP FREE PROC FREE";

/// Which stages of a module are busy. The module as a whole is busy while any is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stages {
    /// Whether it is preparing an action, and so can take no other.
    pub preparation: bool,
    /// Whether it is preparing an action or starting one.
    pub processor: bool,
    /// Whether it is carrying an action out.
    pub execution: bool,
    /// What its latest request asked for.
    pub last_command: Option<Symbol>,
}

impl Stages {
    /// Answers a query of the module's state or of one stage. `state error` is never true here.
    #[inline]
    pub fn query(&self, query: Symbol, value: Value) -> bool {
        let busy = match query {
            sym::STATE | MODALITY => self.preparation || self.processor || self.execution,
            PREPARATION => self.preparation,
            PROCESSOR => self.processor,
            EXECUTION => self.execution,
            LAST_COMMAND => return value.is(self.last_command.unwrap_or(NONE)),
            _ => return false,
        };
        crate::core::module::state_is(value, busy, false)
    }

    /// The lines that `buffer-status` prints about the stages.
    pub fn status(&self, session: &Session) -> Vec<String> {
        let stages = [("preparation", self.preparation), ("processor", self.processor), ("execution", self.execution)];
        let mut lines = Vec::new();
        for (stage, busy) in stages {
            lines.push(status_line(&format!("{stage} free"), !busy));
            lines.push(status_line(&format!("{stage} busy"), busy));
        }
        let last = self.last_command.map_or("NONE".into(), |command| session.symbols.name(command));
        lines.push(format!("  {:<22}: {last}", "last-command"));
        lines
    }

    /// Records a request as the latest: `clear`, or its `cmd`, or else `implied`.
    #[inline]
    pub fn note_request(&mut self, request: &Spec, implied: Option<Symbol>) {
        let named = if request.is_clear_request() { Some(sym::CLEAR) } else { command_of(request) };
        self.last_command = named.or(implied).or(self.last_command);
    }

    /// Ends a `clear` request.
    pub fn finish_clearing(&mut self) {
        (self.preparation, self.processor, self.last_command) = (false, false, None);
    }
}

/// The value of a slot that a request gives exactly once, without a modifier.
#[inline]
pub fn single_value(request: &Spec, slot: Symbol) -> Option<Value> {
    let mut tests = request.tests.iter().filter(|test| test.slot == slot);
    tests.next().filter(|test| test.op == Op::Equal && tests.next().is_none())?.value.filled()
}

/// The command that a request's `cmd` slot names.
#[inline]
pub fn command_of(request: &Spec) -> Option<Symbol> {
    single_value(request, CMD)?.symbol()
}

/// Whether a request says anything about a slot.
#[inline]
pub fn mentions(request: &Spec, slot: Symbol) -> bool {
    request.tests.iter().any(|test| test.slot == slot)
}

/// Warns that a request to a buffer is ignored, and says what would work.
pub fn refuse(session: &mut Session, buffer: Symbol, help: impl Into<String>) {
    let message = format!("this request to `{}` cannot be carried out", session.symbols.lower(buffer));
    session.warn(session.fault_at(None, "buffer::request", message, help));
}
