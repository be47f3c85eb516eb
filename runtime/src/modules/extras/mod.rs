//! ACT-R's optional extras, which a model file asks for by name.
//!
//! Those whose data a task reads and sets as Lisp are written in Lisp, on the same module interface.

mod adaptive_noise;
mod emma;
mod inhibition;
mod saving;
mod spacing;
mod threads;
mod tracker;

use mindfield_grammar::{Diagnostic, Severity, Source, did_you_mean};

use crate::core::Module;
use crate::lisp::{Command, Error, Result, Session, Symbol, Value};
use crate::modules::{blending, history, motor, vision};

/// An optional module.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Extra {
    /// What `require-extra` calls it.
    pub name: &'static str,
    /// Adds it to a session that has no model yet. Doing so again does nothing.
    pub install: fn(&mut Session) -> Result,
    /// The buffers and the main parameters, requests and commands that a model lacks without it.
    pub brings: &'static [&'static str],
}

/// The extras that there are.
pub const EXTRAS: &[Extra] = &[
    Extra {
        name: "act-touch",
        install: |session| {
            needs::<motor::Motor>(session, "act-touch", "hands")?;
            load_module(session, "<act-touch>", include_str!("touch.lisp"))
        },
        brings: &[
            "tap",
            "tap-hold",
            "tap-release",
            "swipe",
            "pinch",
            "rotate",
            "move-hand-touch",
            "hand-to-touch",
            "start-hand-at-touch",
            ":touch-drag-delay",
            ":touch-noise",
            ":swipe-speed",
            ":left-start",
            ":right-start",
        ],
    },
    Extra { name: "adaptive-noise", install: Session::install::<adaptive_noise::AdaptiveNoise>, brings: &[":uan"] },
    Extra {
        name: "associative-learning",
        install: |session| load_module(session, "<associative-learning>", include_str!("association.lisp")),
        brings: &[":eal", ":al-prior-p", ":al-prior-w", ":al-show"],
    },
    Extra {
        name: "base-level-inhibition",
        install: Session::install::<inhibition::Inhibition>,
        brings: &[":enable-inhibition", ":inhibition-scale", ":inhibition-decay"],
    },
    Extra {
        name: "blending",
        install: |session| {
            session.install::<blending::Blending>().map(|()| history::add_stream(session, blending::record::STREAM))
        },
        brings: &["blending", "blending-trace", ":tmp", ":blt"],
    },
    Extra {
        name: "emma",
        install: |session| {
            needs::<vision::Vision>(session, "emma", "eyes")?;
            session.install::<emma::Emma>().map(|()| history::add_stream(session, emma::FIXATIONS))
        },
        brings: &[
            "emma",
            "emma-fixations",
            ":emma",
            ":visual-encoding-factor",
            ":visual-encoding-exponent",
            "set-eye-location",
        ],
    },
    Extra {
        name: "extended-motor-actions",
        install: |session| {
            needs::<motor::Motor>(session, "extended-motor-actions", "hands")?;
            session.install::<motor::Holding>()
        },
        brings: &[
            "manual-left",
            "manual-right",
            "hold-punch",
            "hold-peck",
            "release",
            "release-recoil",
            "point-finger",
            "delayed-punch",
            "type-key",
            "hit-key",
            "hold-key",
            "move-to-key",
            "release-key",
            "release-key-to-home",
            "move-finger-to-home",
            "all-fingers-to-home",
            "hold-mouse",
            "release-mouse",
            "release-all-fingers",
            ":dual-processor-stages",
            ":dual-execution-stages",
            ":key-release-time",
            ":peck-strike-distance",
            ":relay-hand-requests",
        ],
    },
    Extra {
        name: "save-model",
        install: |session| load(session, "<save-model>", include_str!("saving.lisp")),
        brings: &["save-model-file", "save-chunks-and-productions"],
    },
    Extra {
        name: "spacing-effect",
        install: Session::install::<spacing::Spacing>,
        brings: &[":eblse", ":se-intercept", ":se-scale"],
    },
    Extra { name: "threads", install: Session::reinstall::<threads::Threads>, brings: &["threads-pprint"] },
    Extra { name: "tracker", install: Session::install::<tracker::Trackers>, brings: &["tracker", ":trace-tracker"] },
];

/// The extras that only change how ACT-R runs or displays a model, so that it behaves the same without them.
const NEEDLESS: [&str; 4] = ["chunk-tree-viewer", "parallel-computation", "parallel-models", "parallel-retrieval"];

/// The extras that a model would behave differently without, each with the nearest thing that there is.
const LACKING: &[(&str, &str)] = &[("wnlexicalmodule", "add the words that the model needs with `add-dm`")];

pub(crate) const COMMANDS: &[Command] = &[
    Command::new("require-extra", "name", "Adds one of ACT-R's extras, before any model is defined.", require_extra)
        .without_model(),
    Command::new("required-extras", "", "The names of the extras that have been added.", |session, _| {
        let required: Vec<_> = EXTRAS.iter().filter(|extra| session.is_provided(extra.name)).collect();
        let names: Vec<_> = required.into_iter().map(|extra| session.lisp.string(extra.name)).collect();
        Ok(session.lisp.list(names))
    })
    .without_model(),
    saving::DEFINITIONS,
];

/// Tells the core which names the extras bring, so that it can say what a model that uses one lacks.
pub(crate) fn advertise(session: &mut Session) {
    for extra in EXTRAS {
        extra.brings.iter().for_each(|name| session.advertise(name, extra.name));
    }
}

fn require_extra(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let name = session.princ(arguments[0]).to_lowercase();
    if let Some(extra) = EXTRAS.iter().find(|extra| extra.name == name) {
        return match (extra.install)(session) {
            Err(Error::Fault(mut late)) => {
                late.severity = Severity::Warning;
                Err(late.into())
            }
            installed => installed.map(|()| session.provide(extra.name)).map(|()| Value::T),
        };
    }
    if let Some((_, instead)) = LACKING.iter().find(|(lacking, _)| *lacking == name) {
        let message = format!("the extra \"{name}\" is not supported");
        return Err(Error::new("extra::unsupported", message, format!("remove this call, and {instead}")));
    }
    let known: Vec<_> = EXTRAS.iter().map(|extra| extra.name).collect();
    let all = format!("there are {}", known.join(", "));
    let (message, help) = match NEEDLESS.contains(&&*name) {
        true => (format!("the extra \"{name}\" is left out"), "models behave the same without it".to_owned()),
        false => (format!("there is no extra \"{name}\""), did_you_mean(&name, &known, &all)),
    };
    Err(session.fault_at(None, "extra::unknown", message, help).into())
}

/// Refuses an extra that builds on a module of the laboratory, in a session that lacks that.
fn needs<M: Module>(session: &Session, extra: &str, part: &str) -> Result {
    if session.is_installed::<M>() {
        return Ok(());
    }
    let message = format!("the extra \"{extra}\" needs the {part} of a laboratory model, which this mind lacks");
    Err(Error::new("extra::unsupported", message, "remove this call: a mind in a world has its body's buffers instead"))
}

/// Evaluates an extra that is written in Lisp, unless that has been done.
fn load(session: &mut Session, name: &str, text: &str) -> Result {
    if session.is_provided(name) {
        return Ok(());
    }
    session.load_source(&Source::new(name, text)).map(|_| session.provide(name))
}

/// The same for one that adds a module, which must come before any model.
fn load_module(session: &mut Session, name: &str, text: &str) -> Result {
    if session.models().next().is_some() && !session.is_provided(name) {
        let message = format!("the extra \"{}\" cannot come while a model is defined", name.trim_matches(['<', '>']));
        let help = "do this between `(clear-all)` and `define-model`";
        return Err(Diagnostic::warning("module::late", message).with_help(help).into());
    }
    load(session, name, text)
}

/// Makes one of an extra's commands the hook in a parameter, or takes it out again. Another hook gets a warning.
fn take_hook(session: &mut Session, parameter: &str, command: &str, is_on: bool) -> Result {
    let (parameter, command) = (Symbol::of(parameter), session.symbols.read(command));
    let present = session.parameter(parameter);
    if is_on && present.is_true() && !present.is(command) {
        let message = format!("`{}` takes the place of `{}`", session.shown(command), session.shown(present));
        let help = format!("this extra needs `{}` for itself", session.shown(parameter));
        session.warn(session.fault_at(None, "extra::hook", message, help));
    }
    if is_on || present.is(command) {
        session.set_parameter(parameter, is_on.then_some(command).into())?;
    }
    Ok(())
}
