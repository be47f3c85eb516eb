//! Commands about ACT-R as a distribution: its version, its support files, and what mindfield leaves out.

use crate::lisp::{Command, Result, Session, Value};

/// The version of ACT-R whose behaviour is reproduced.
const VERSION: [u32; 3] = [7, 27, 7];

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
            let version = VERSION.map(|part| part.to_string()).join(".");
            session.general_output(format!("mindfield {}, following ACT-R {version}", env!("CARGO_PKG_VERSION")))?;
            Ok(Value::Nil)
        },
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
const NO_SUBCLASSING: &str = "use `define-device`, or `extend-manual-requests` with a function of your own";
const NO_MULTI_BUFFERS: &str = "mindfield's buffers hold one chunk each; multi-buffers are not supported";

/// ACT-R's commands that mindfield lacks, each with what to do instead.
pub const UNSUPPORTED: &[(&str, &str)] = &[
    ("run-step", "use `mindfield repl FILE`, and its `next` and `step`"),
    ("mp-real-time-management", "runs keep pace only with the wall clock, under `--real-time`"),
    ("start-environment", NO_GUI),
    ("run-environment", NO_GUI),
    ("stop-environment", NO_GUI),
    ("start-des", "mindfield opens no socket; from Python, `import mindfield.actr` in the same process"),
    ("store-m-buffer-chunk", NO_MULTI_BUFFERS),
    ("get-m-buffer-chunks", NO_MULTI_BUFFERS),
    ("remove-m-buffer-chunk", NO_MULTI_BUFFERS),
    ("remove-all-m-buffer-chunks", NO_MULTI_BUFFERS),
    ("define-history", NO_HISTORIES),
    ("define-history-constituent", NO_HISTORIES),
    ("define-history-processor", NO_HISTORIES),
    ("defstyle", NO_SUBCLASSING),
    ("specify-key", NO_SUBCLASSING),
    ("set-default-keyboard", NO_SUBCLASSING),
    ("set-default-mouse", NO_SUBCLASSING),
    ("current-device", "a model may have several devices: use `current-devices`"),
    ("allow-event-manager", "remove the call: windows need no event manager"),
    ("define-component", "use `define-module`, or keep the state in a global variable"),
    ("define-compilation-type", "give the buffer a built-in type with `specify-compilation-buffer-type`"),
];

fn written_for(session: &mut Session, given: &[Value]) -> Result<Value> {
    let text = session.string_argument(given[0])?;
    let parts: Option<Vec<u32>> =
        text.split('-').next().unwrap_or_default().split('.').map(|it| it.parse().ok()).collect();
    let parts = parts.ok_or_else(|| session.expected("a version such as \"7.27\"", given[0]))?;
    let mut pairs = parts.iter().zip(VERSION).enumerate();
    if pairs.all(|(at, (&written, own))| written == own || at == 2 && written < own) {
        return Ok(Value::T);
    }
    let message =
        format!("this file was written for ACT-R {text}, and mindfield follows {}.{}", VERSION[0], VERSION[1]);
    Err(session.fault_at(None, "model::version", message, "check its results against those published for it").into())
}
