//! ACT-R's optional extras, which a model file asks for by name.

use mindfield_grammar::{Severity, did_you_mean};

use crate::lisp::{Command, Error, Result, Session, Value};
use crate::modules::{blending, threads};

/// An optional module.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Extra {
    /// What `require-extra` calls it.
    pub name: &'static str,
    /// Adds it to a session that has no model yet. Doing so again does nothing.
    pub install: fn(&mut Session) -> Result,
}

/// The extras that there are.
pub const EXTRAS: &[Extra] = &[
    Extra { name: "blending", install: Session::install::<blending::Blending> },
    Extra { name: "threads", install: Session::reinstall::<threads::Threads> },
];

/// The extras that only change how ACT-R runs or displays a model, so that it behaves the same without them.
const NEEDLESS: [&str; 4] = ["chunk-tree-viewer", "parallel-computation", "parallel-models", "parallel-retrieval"];

/// The extras that a model would behave differently without, each with the nearest thing that there is.
const LACKING: [(&str, &str); 10] = [
    ("act-touch", "use the keyboard or the mouse"),
    ("adaptive-noise", "compute the noise in a `:noise-hook`"),
    ("associative-learning", "set the strengths with `add-sji`, or compute them in an `:sji-hook`"),
    ("base-level-inhibition", "add the inhibition with `:activation-offsets`"),
    ("emma", "use the standard vision module, which has no eye movements"),
    ("extended-motor-actions", "use the standard motor actions"),
    ("save-model", "run the model again with the same `:seed`"),
    ("spacing-effect", "compute the base level in a `:bl-hook`"),
    ("tracker", "keep the estimate in a chunk"),
    ("wnlexicalmodule", "add the words that the model needs with `add-dm`"),
];

pub(crate) const COMMANDS: &[Command] = &[Command::new(
    "require-extra",
    "name",
    "Adds one of ACT-R's optional modules, before any model is defined.",
    require_extra,
)
.without_model()];

fn require_extra(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let name = session.princ(arguments[0]).to_lowercase();
    if let Some(extra) = EXTRAS.iter().find(|extra| extra.name == name) {
        return match (extra.install)(session) {
            Err(Error::Fault(mut late)) => {
                late.severity = Severity::Warning;
                Err(late.into())
            }
            installed => installed.map(|()| Value::T),
        };
    }
    if let Some((_, instead)) = LACKING.iter().find(|(lacking, _)| *lacking == name) {
        let message = format!("the extra \"{name}\" is not supported");
        return Err(Error::new("extra::unsupported", message, format!("remove this call, and {instead}")));
    }
    let known: Vec<_> = EXTRAS.iter().map(|extra| extra.name).collect();
    let (message, help) = match NEEDLESS.contains(&&*name) {
        true => (format!("the extra \"{name}\" is left out"), "models behave the same without it".to_owned()),
        false => (
            format!("there is no extra \"{name}\""),
            did_you_mean(&name, &known, &format!("there are {}", known.join(", "))),
        ),
    };
    Err(session.fault_at(None, "extra::unknown", message, help).into())
}
