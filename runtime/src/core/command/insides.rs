//! What researchers' modules use of ACT-R's insides: readers of a built-in module's values, and functions to replace.
//!
//! A reader takes the module first, and ignores it. A replacement cannot take effect, so it gets a warning.

use crate::lisp::{Command, Session, Symbol, Value};

/// Declares commands that each read a parameter.
macro_rules! readers {
    ($($name:literal $parameter:literal)*) => {
        &[$(Command::new($name, "module", concat!("The value of `", $parameter, "`."), |session, _| {
            let parameter = session.symbols.read($parameter);
            Ok(session.parameter(parameter))
        }),)*
        Command::new(
            "utility-history",
            "module",
            "The productions that the next reward will reach, the oldest first, each with its milliseconds of selection.",
            |session, _| {
                let selections: Vec<_> = session.mind.procedural.unrewarded().collect();
                let entries: Vec<_> = selections.into_iter().map(|(name, time)| session.lisp.cons(name.into(), Value::Int(time))).collect();
                Ok(session.lisp.list(entries))
            },
        )]
    };
}

pub(super) const COMMANDS: &[Command] = readers! {
    "dm-ans" ":ans" "dm-pas" ":pas" "dm-blc" ":blc" "dm-bll" ":bll" "dm-ol" ":ol" "dm-mas" ":mas" "dm-mp" ":mp"
    "dm-md" ":md" "dm-ms" ":ms" "dm-rt" ":rt" "dm-le" ":le" "dm-esc" ":esc" "dm-er" ":er" "dm-act" ":act"
    "utility-alpha" ":alpha" "utility-egs" ":egs" "utility-iu" ":iu" "utility-nu" ":nu" "utility-ul" ":ul"
    "utility-ut" ":ut" "utility-esc" ":esc"
};

/// The functions that ACT-R's own modules call, each with the parameter that does what replacing it would.
const REPLACEABLE: &[(Symbol, &str)] = &[
    (Symbol::of("COMPUTE-UTILITY"), ":utility-hook"),
    (Symbol::of("LINEAR-UPDATE-UTILITY"), ":reward-hook"),
    (Symbol::of("PROPAGATE-REWARD"), ":reward-notify-hook"),
    (Symbol::of("CONFLICT-RESOLUTION"), ":conflict-set-hook"),
    (Symbol::of("COMPUTE-ACTIVATION"), ":activation-offsets"),
    (Symbol::of("BASE-LEVEL-ACTIVATION"), ":bl-hook"),
    (Symbol::of("COMPUTE-REFERENCES"), ":bl-hook"),
    (Symbol::of("SPREADING-ACTIVATION"), ":spreading-hook"),
    (Symbol::of("COMPUTE-SJI"), ":sji-hook"),
    (Symbol::of("PARTIAL-MATCHING"), ":partial-matching-hook"),
    (Symbol::of("CHUNKS-SIMILARITY"), ":sim-hook"),
    (Symbol::of("ACTIVATION-NOISE"), ":noise-hook"),
    (Symbol::of("COMPUTE-ACTIVATION-LATENCY"), ":retrieval-set-hook"),
    (Symbol::of("START-RETRIEVAL"), ":retrieval-set-hook"),
];

/// Warns if a task defines a function by which it would change ACT-R's own arithmetic.
pub(in crate::core) fn check_definition(session: &mut Session, name: Symbol) {
    if let Some((_, hook)) = REPLACEABLE.iter().find(|(replaced, _)| *replaced == name) {
        let message =
            format!("in ACT-R this changes how models run, but here only your own calls use `{}`", session.shown(name));
        let warning = session.fault_at(None, "lisp::replaced", message, format!("set `{hook}` to change the model"));
        session.warn(warning);
    }
}
