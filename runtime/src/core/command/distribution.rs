//! Commands about ACT-R as a distribution: its version, its support files, and what mindfield leaves out.

use super::named::call_lisp;
use crate::lisp::{Command, Result, Session, Value};

/// The version of ACT-R whose behaviour is reproduced.
pub(super) const VERSION: [u32; 3] = [7, 27, 7];

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "written-for-act-r-version",
        "version &optional description",
        "Whether a file written for that version of ACT-R can expect to work, with a warning if not.",
        written_for,
    )
    .without_model(),
    Command::new(
        "mp-print-versions",
        "",
        "Prints the versions of mindfield and of the ACT-R it follows.",
        |session, _| {
            let version = version_text();
            session.general_output(format!("mindfield {}, following ACT-R {version}", env!("CARGO_PKG_VERSION")))?;
            Ok(Value::Nil)
        },
    )
    .without_model(),
    Command::new("act-r-version", "", "The version of ACT-R that is followed.", version).without_model(),
    Command::new("act-r-version-string", "", "The same.", version).without_model(),
    Command::new(
        "check-module-version",
        "module version &optional warn-if-newer",
        "Whether there is such a module. Modules have no versions of their own.",
        |session, given| match session.kernel.registry.module(session.module_named(session.symbol_argument(given[0])?))
        {
            Some(_) => Ok(Value::T),
            None => Err(session.expected("the name of a module", given[0])),
        },
    )
    .without_model(),
    Command::new(
        "correlation",
        "results data &optional output",
        "The correlation of two lists of numbers.",
        |it, given| call_lisp(it, "%CORRELATION", given),
    )
    .without_model(),
    Command::new(
        "mean-deviation",
        "results data &optional output",
        "Their root mean squared difference.",
        |it, given| call_lisp(it, "%MEAN-DEVIATION", given),
    )
    .without_model(),
    Command::new(
        "register-subsymbolic-parameters",
        "&rest names",
        "Does nothing: only built-in ones are checked.",
        |_, _| Ok(Value::Nil),
    )
    .without_model(),
    Command::new("require-compiled", "name &optional path", ALWAYS_THERE, |_, _| Ok(Value::Nil)).without_model(),
    Command::new("suppress-extension-warnings", "", NO_SUCH_WARNINGS, |_, _| Ok(Value::Nil)).without_model(),
    Command::new("unsuppress-extension-warnings", "", NO_SUCH_WARNINGS, |_, _| Ok(Value::Nil)).without_model(),
    Command::new(
        "use-modules",
        "&rest modules",
        "Does nothing: ACT-R leaves modules out for speed, and here an idle module costs nothing.",
        |_, _| Ok(Value::T),
    )
    .quoting_rest()
    .without_model(),
];

const ALWAYS_THERE: &str = "Does nothing: what mindfield has of ACT-R's support files is always there.";
const NO_SUCH_WARNINGS: &str = "Does nothing: adding a property gives no warning.";

const NO_GUI: &str = "mindfield has no graphical environment; use `mindfield repl FILE` to look inside a model";
const NO_HISTORIES: &str = "record what you need from an event hook, or use `--trace-json`";

/// ACT-R's commands that mindfield lacks, each with what to do instead.
pub const UNSUPPORTED: &[(&str, &str)] = &[
    ("run-step", "use `mindfield repl FILE`, and its `next` and `step`"),
    ("start-environment", NO_GUI),
    ("run-environment", NO_GUI),
    ("stop-environment", NO_GUI),
    ("start-des", "start the server from outside, with `mindfield serve FILE`"),
    ("define-history", NO_HISTORIES),
    ("define-history-constituent", NO_HISTORIES),
    ("define-history-processor", NO_HISTORIES),
    ("set-default-mouse", "make a pointing device of your own with `define-device`"),
    ("current-device", "a model may have several devices: use `current-devices`"),
    ("allow-event-manager", "remove the call: windows need no event manager"),
    ("define-component", "use `define-module`, or keep the state in a global variable"),
    ("define-compilation-type", "give the buffer a built-in type with `specify-compilation-buffer-type`"),
];

pub(super) fn version_text() -> String {
    VERSION.map(|part| part.to_string()).join(".")
}

fn version(session: &mut Session, _: &[Value]) -> Result<Value> {
    Ok(session.lisp.string(&version_text()))
}

/// Whether a file for some version can expect to work, if the text is a version.
pub(super) fn is_compatible(text: &str) -> Option<bool> {
    let parts: Vec<u32> = text.split('-').next()?.split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    Some(
        parts
            .into_iter()
            .zip(VERSION)
            .enumerate()
            .all(|(at, (written, own))| written == own || at == 2 && written < own),
    )
}

fn written_for(session: &mut Session, given: &[Value]) -> Result<Value> {
    let text = session.string_argument(given[0])?;
    if is_compatible(&text).ok_or_else(|| session.expected("a version such as \"7.27\"", given[0]))? {
        return Ok(Value::T);
    }
    let message =
        format!("this file was written for ACT-R {text}, and mindfield follows {}.{}", VERSION[0], VERSION[1]);
    Err(session.fault_at(None, "model::version", message, "check its results against those published for it").into())
}
