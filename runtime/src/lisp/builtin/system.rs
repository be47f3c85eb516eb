//! Time, and the raising and catching of errors.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use mindfield_grammar::{Diagnostic, did_you_mean};

use super::super::load::QUIT;
use super::super::operator::{Operator, function};
use crate::lisp::{Embedding, Error, Result, Session, Value};

/// The code of an error that Lisp code raised, and that its handlers have therefore seen.
const SIGNALLED: &str = "lisp::error";
/// A long `sleep` hears the host this often.
const NAP: Duration = Duration::from_millis(100);

/// When the internal clock was first read, and what it showed. That is small, so that a task may add a single float to
/// it, and differs between processes, so that a task may take a seed from it.
static ORIGIN: LazyLock<(Instant, Duration)> =
    LazyLock::new(|| (Instant::now(), Duration::from_micros(since_1970().subsec_micros().into())));

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub(super) const TABLE: &[Operator] = &[
    function("get-internal-real-time", "", |_, _| Ok(Value::Int((ORIGIN.1 + ORIGIN.0.elapsed()).as_micros() as i64))),
    function("%unix-time", "", |_, _| Ok(Value::Int(since_1970().as_secs() as i64))),
    function("sleep", "seconds", |s, a| {
        let mut left = Duration::try_from_secs_f64(s.to_double(a[0])?)
            .map_err(|_| s.wrong_type("a number of seconds from 0 up", a[0]))?;
        while !left.is_zero() {
            s.check_interruption()?;
            let started = Instant::now();
            s.wait(left.min(NAP));
            // An embedding that does not wait is not asked again.
            left = if started.elapsed() < NAP / 2 { Duration::ZERO } else { left.saturating_sub(NAP) };
        }
        Ok(Value::Nil)
    }),
    function("%quit", "", |_, _| Err(Error::Halt(Diagnostic::error(QUIT, "the program called `quit`")))),
    function("%fail", "message", |s, a| Err(Diagnostic::error(SIGNALLED, s.need_string(a[0])?).into())),
    function("%warn", "message", |s, a| {
        s.report_warning(Diagnostic::warning("lisp::warning", s.need_string(a[0])?));
        Ok(Value::Nil)
    }),
    // Fails with a message, offering the known name that is nearest to a word.
    function("%unknown", "message word known otherwise", |s, a| {
        let known = s.lisp.items(a[2]).map(|name| s.prin1(name).to_lowercase());
        Err(Error::new(
            "lisp::arguments",
            s.need_string(a[0])?,
            did_you_mean(&s.prin1(a[1]), known, &s.need_string(a[3])?),
        ))
    }),
];

impl Session {
    /// Shows a fault in the evaluator or a command to a handler, which may exit.
    pub(in crate::lisp) fn offer_fault(&mut self, handler: Value, fault: &Diagnostic) -> Result {
        if fault.code != SIGNALLED {
            let arguments = [self.symbol_named(condition_type(fault.code)), self.lisp.string(&fault.message)];
            self.call(handler, &arguments)?;
        }
        Ok(())
    }
}

fn condition_type(code: &str) -> &'static str {
    match code {
        "lisp::type" | "lisp::argument" => "TYPE-ERROR",
        "lisp::division_by_zero" => "DIVISION-BY-ZERO",
        "lisp::arithmetic" => "FLOATING-POINT-OVERFLOW",
        "lisp::undefined_function" | "lisp::unsupported" => "UNDEFINED-FUNCTION",
        "lisp::unbound_variable" => "UNBOUND-VARIABLE",
        "lisp::unbound_slot" => "UNBOUND-SLOT",
        "lisp::arguments" | "lisp::syntax" => "PROGRAM-ERROR",
        "lisp::throw" => "CONTROL-ERROR",
        "lisp::parse" => "PARSE-ERROR",
        "read::unclosed" | "read::unfinished" => "END-OF-FILE",
        _ if code.starts_with("read::") => "READER-ERROR",
        _ if code.starts_with("file::") => "FILE-ERROR",
        _ => "SIMPLE-ERROR",
    }
}
