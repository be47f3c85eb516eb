//! The channels that a model prints and warns through.
//!
//! Text is built by a closure, so that a channel that is turned off formats nothing.

use mindfield_grammar::Diagnostic;

use crate::core::sym;
use crate::lisp::{Place, Result, Session, Symbol, Value};

crate::lisp::symbols! {
    MODEL_TRACE = "model-trace", COMMAND_TRACE = "command-trace", GENERAL_TRACE = "general-trace",
    WARNING_TRACE = "warning-trace",
}

/// How much of a value a message quotes.
const MAX_QUOTED: usize = 60;

impl Session {
    /// Whether the current model's trace goes anywhere.
    #[inline]
    pub fn is_verbose(&self) -> bool {
        self.mind.settings.trace_stream.is_true()
    }

    /// Prints a line in the current model's trace, if `:v` is set.
    #[inline]
    pub fn model_output(&mut self, line: impl FnOnce(&Self) -> String) -> Result {
        if !self.is_verbose() {
            return Ok(());
        }
        emit(self, self.mind.settings.trace_stream, MODEL_TRACE, line(self))
    }

    /// Prints a line of a command's answer, unless `:cmdt` or `no-output` forbids that.
    #[inline]
    pub fn command_output(&mut self, line: impl FnOnce(&Self) -> String) -> Result {
        let settings = &self.mind.settings;
        if settings.hushed || settings.command_stream.is_nil() {
            return Ok(());
        }
        emit(self, settings.command_stream, COMMAND_TRACE, line(self))
    }

    /// Prints a line that belongs to no model.
    pub fn general_output(&mut self, line: String) -> Result {
        emit(self, Value::T, GENERAL_TRACE, line)
    }

    /// Prints a line once on each stream that some model's trace goes to.
    pub(super) fn output_to_all(&mut self, line: impl FnOnce(&Self) -> String) -> Result {
        let mut streams = Vec::new();
        for stream in self.models().map(|(_, id)| self.mind_of(id).settings.trace_stream) {
            if stream.is_true() && !streams.contains(&stream) {
                streams.push(stream);
            }
        }
        let line = if streams.is_empty() { String::new() } else { line(self) };
        streams.into_iter().try_for_each(|stream| emit(self, stream, MODEL_TRACE, line.clone()))
    }

    /// Turns off or on all that ACT-R's commands and trace print, and gives the earlier state. What Lisp
    /// itself prints is not affected.
    pub fn silence(&mut self, silenced: bool) -> bool {
        std::mem::replace(&mut self.kernel.tracing.silenced, silenced)
    }

    /// Reports a warning, at the form being evaluated or the production that caused it, unless it has a
    /// place of its own.
    pub fn warn(&mut self, warning: Diagnostic) {
        if self.options.all_warnings || !(self.kernel.tracing.silenced || self.kernel.tracing.warnings_suppressed) {
            let warning = self.lisp.locate(warning, blamed_place(self));
            if self.is_monitored(WARNING_TRACE) {
                let text = self.lisp.string(&format!("#|Warning: {} |#\n", warning.message));
                // A warning cannot fail, so a fault in one of its monitors is reported beside it.
                self.signal(WARNING_TRACE, &[text]).unwrap_or_else(|fault| self.console.warn(fault.into()));
            }
            self.console.warn(warning);
        }
    }

    /// Reports a warning that `:model-warnings` can turn off.
    #[inline]
    pub fn model_warning(&mut self, place: Option<Place>, warning: impl FnOnce(&Self) -> Diagnostic) {
        if self.mind.settings.model_warnings || self.options.all_warnings {
            self.warn(self.lisp.locate(warning(self), place));
        }
    }

    /// Reports a warning of the model's making with its cause and way out, unless `:model-warnings` is off.
    pub fn complain(&mut self, code: &'static str, message: impl Into<String>, help: impl Into<String>) {
        self.model_warning(None, |session| session.fault_at(None, code, message, help));
    }

    /// A warning with its cause and way out, at `place` if there is one.
    pub fn fault_at(
        &self,
        place: Option<Place>,
        code: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Diagnostic {
        self.lisp.locate(Diagnostic::warning(code, message).with_help(help), place)
    }

    /// A value as a message quotes it: in lower case unless it is a string, and cut short if it is long.
    pub fn shown(&self, value: impl Into<Value>) -> String {
        let value = value.into();
        let text = self.print_briefly(value);
        let text = if self.str(value).is_some() { text } else { text.to_lowercase() };
        match text.char_indices().nth(MAX_QUOTED) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }
}

fn emit(session: &mut Session, stream: Value, channel: Symbol, mut line: String) -> Result {
    session.kernel.models.effects += 1;
    line.push('\n');
    if !stream.is(sym::T) {
        session.fresh_line(stream)?;
        return session.write_to(stream, &line);
    }
    if !session.kernel.tracing.silenced {
        session.console.write(&line);
    }
    if session.is_monitored(channel) {
        let text = session.lisp.string(&line);
        session.signal(channel, &[text])?;
    }
    Ok(())
}

/// Inside a run, the call site is usually the `run` itself, and the last production says more.
fn blamed_place(session: &Session) -> Option<Place> {
    let site = session.lisp.call_site();
    if session.is_running() && site == session.kernel.running.site {
        session.mind.last_fired_place().or(site)
    } else {
        site
    }
}
