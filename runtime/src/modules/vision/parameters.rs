//! The parameters of vision.

use super::state;
use crate::core::parameter::{Check, Parameter};
use crate::core::{sym, time};
use crate::lisp::{Symbol, Value};
use crate::modules::device::SWITCH_OR_COLOR;

pub(super) const LATENCY: Symbol = Symbol::of(":VISUAL-ATTENTION-LATENCY");
pub(super) const TOLERANCE: Symbol = Symbol::of(":VISUAL-MOVEMENT-TOLERANCE");
pub(super) const CHANGE_THRESHOLD: Symbol = Symbol::of(":SCENE-CHANGE-THRESHOLD");
pub(super) const AUTO_ATTEND: Symbol = Symbol::of(":AUTO-ATTEND");
pub(super) const ENCODING_HOOK: Symbol = Symbol::of(":VISUAL-ENCODING-HOOK");
pub(super) const DELETE_CHUNKS: Symbol = Symbol::of(":DELETE-VISICON-CHUNKS");
pub(super) const UNSTUFF: Symbol = Symbol::of(":UNSTUFF-VISUAL-LOCATION");
pub(super) const OVERSTUFF: Symbol = Symbol::of(":OVERSTUFF-VISUAL-LOCATION");
pub(super) const TRACKING_CLEAR: Symbol = Symbol::of(":TRACKING-CLEAR");
pub(super) const SHOW_FOCUS: Symbol = Symbol::of(":SHOW-FOCUS");
const OPTIMIZE: Symbol = Symbol::of(":OPTIMIZE-VISUAL");

pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::new(
        ":visual-attention-latency",
        Value::single(0.085),
        Check::NonNegative,
        "How long it takes to shift attention and encode what is there, in seconds.",
    ),
    Parameter::new(
        ":visual-encoding-hook",
        Value::Nil,
        Check::Hook,
        "Given the old and new positions, the location and the scale of each shift. It returns the time in seconds, \
         `nil` for the usual time, or anything else if it will call `schedule-encoding-complete`.",
    ),
    Parameter::new(
        ":visual-movement-tolerance",
        Value::single(0.5),
        Check::NonNegative,
        "How far from the attended place a feature may be and still be encoded, in degrees.",
    ),
    Parameter::new(":auto-attend", Value::Nil, Check::Switch, "Whether attention moves to what a search finds."),
    Parameter::new(
        ":visual-num-finsts",
        Value::Int(4),
        Check::Positive,
        "How many features can be marked as attended.",
    )
    .on_set(|session, value| {
        state(session).visicon.most_finsts = value.number().unwrap_or_default() as usize;
        Ok(())
    }),
    Parameter::new(":visual-finst-span", Value::single(3.0), Check::NonNegative, "How long a mark lasts, in seconds.")
        .on_set(|session, value| {
            let now = session.now();
            let visicon = &mut state(session).visicon;
            visicon.finst_span = time::millis_of(value).unwrap_or_default();
            visicon.expire_finsts(now);
            Ok(())
        }),
    Parameter::new(
        ":visual-onset-span",
        Value::single(0.5),
        Check::NonNegative,
        "How long a feature counts as new, and a change of scene as recent, in seconds.",
    )
    .on_set(|session, value| {
        state(session).visicon.onset_span = time::millis_of(value).unwrap_or_default();
        Ok(())
    }),
    Parameter::new(
        ":scene-change-threshold",
        Value::single(0.25),
        Check::Custom("a number from 0 to 1", |_, value| value.number().is_some_and(|it| (0.0..=1.0).contains(&it))),
        "The share of the features that one update must change for the `scene-change` query to hold.",
    ),
    Parameter::new(
        ":unstuff-visual-location",
        Value::T,
        Check::NonNegativeOrSwitch,
        "After how many seconds a stuffed location that nothing has used is erased; `t` means the onset span.",
    ),
    Parameter::new(
        ":overstuff-visual-location",
        Value::Nil,
        Check::Switch,
        "Whether a stuffed location that nothing has used gives way to a newer one.",
    ),
    Parameter::new(":tracking-clear", Value::T, Check::Switch, "Whether losing a tracked object ends attention there."),
    Parameter::new(
        ":delete-visicon-chunks",
        Value::T,
        Check::Switch,
        "Whether vision deletes the chunks that it has made once it has no more use for them.",
    ),
    Parameter::new(
        ":show-focus",
        Value::Nil,
        SWITCH_OR_COLOR,
        "Whether devices from `define-device` are told where attention is, with a colour to draw it in.",
    ),
    Parameter::new(":optimize-visual", Value::T, Check::Switch, "Text is always seen as words, so this stays `t`.")
        .on_set(|session, value| {
            if value.is(sym::T) {
                return Ok(());
            }
            let message = "`:optimize-visual` stays `t`: text is not split into parts of letters";
            session.complain("parameter::value", message, "remove the setting");
            session.set_parameter(OPTIMIZE, Value::T).map(drop)
        }),
    Parameter::new(
        ":force-visual-commands",
        Value::Nil,
        Check::Switch,
        "Has no effect: monitors hear every call of a command that changes the visicon, and nothing from windows.",
    ),
];
