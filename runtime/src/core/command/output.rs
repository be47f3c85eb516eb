//! Commands that print, warn, and turn printing off.

use crate::core::model;
use crate::lisp::{Command, Result, Session, Value};

const HELP: &str = "the model or its task gave this warning";

pub(super) const COMMANDS: &[Command] = &[
    Command::new("model-output", "control &rest arguments", "Formats a line into the trace.", |session, given| {
        let line = if session.is_verbose() { formatted(session, given)? } else { String::new() };
        session.model_output(|_| line).map(|()| Value::Nil)
    }),
    Command::new(
        "command-output",
        "control &rest arguments",
        "Formats a line as a command's answer.",
        |session, given| {
            let line = formatted(session, given)?;
            session.command_output(|_| line).map(|()| Value::Nil)
        },
    ),
    Command::new(
        "meta-p-output",
        "control &rest arguments",
        "Formats a line into every model's trace.",
        |session, given| {
            let line = formatted(session, given)?;
            session.output_to_all(|_| line).map(|()| Value::Nil)
        },
    )
    .without_model(),
    Command::new(
        "act-r-output",
        "control &rest arguments",
        "Formats a line that belongs to no model.",
        |session, given| {
            let line = formatted(session, given)?;
            session.general_output(line).map(|()| Value::Nil)
        },
    )
    .without_model(),
    Command::new("print-warning", "control &rest arguments", "Formats a warning.", |session, given| {
        let message = formatted(session, given)?;
        session.warn(session.fault_at(None, "model::warning", message, HELP));
        Ok(Value::Nil)
    })
    .without_model(),
    Command::new(
        "model-warning",
        "control &rest arguments",
        "Formats a warning that `:model-warnings` can turn off.",
        |session, given| {
            let message = formatted(session, given)?;
            session.complain("model::warning", message, HELP);
            Ok(Value::Nil)
        },
    ),
    Command::new(
        "one-time-model-warning",
        "tag control &rest arguments",
        "As `model-warning`, but once for each tag until a reset.",
        |session, given| {
            if model::is_first_warning(session, given[0]) {
                let message = formatted(session, &given[1..])?;
                session.complain("model::warning", message, HELP);
            }
            Ok(Value::Nil)
        },
    ),
    Command::new("no-output", "&body forms", "Evaluates forms while commands print nothing.", |session, given| {
        let (id, outer) = (session.mind.id, std::mem::replace(&mut session.mind.settings.hushed, true));
        run_body(session, given[0], move |it| it.with_mind(id, |session| session.mind.settings.hushed = outer))
    })
    .with_body(0, 0)
    .pausable(),
    Command::new("suppress-warnings", "&body forms", "Evaluates forms without warnings.", |session, given| {
        let outer = std::mem::replace(&mut session.kernel.tracing.warnings_suppressed, true);
        run_body(session, given[0], move |session| session.kernel.tracing.warnings_suppressed = outer)
    })
    .pausable()
    .with_body(0, 0)
    .without_model(),
    Command::new(
        "suppress-act-r-output",
        "&body forms",
        "Evaluates forms without the trace, commands' answers or warnings.",
        |session, given| {
            let outer = session.silence(true);
            run_body(session, given[0], move |session| _ = session.silence(outer))
        },
    )
    .pausable()
    .with_body(0, 0)
    .without_model(),
    Command::new("turn-off-act-r-output", "", "Turns off the trace, commands' answers and warnings.", |session, _| {
        session.silence(true);
        Ok(Value::Nil)
    })
    .without_model(),
    Command::new("echo-act-r-output", "", "Turns them on again.", |session, _| {
        session.silence(false);
        Ok(Value::T)
    })
    .without_model(),
];

/// Calls a command's body, and tidies up however that ends.
fn run_body(session: &mut Session, body: Value, tidy: impl Fn(&mut Session) + Send + Sync + 'static) -> Result<Value> {
    let result = session.call_pausably(body, &[]);
    session.afterwards(result, move |session, result| {
        tidy(session);
        result
    })
}

fn formatted(session: &mut Session, given: &[Value]) -> Result<String> {
    let control = session.string_argument(given[0])?;
    session.format(&control, &given[1..])
}
