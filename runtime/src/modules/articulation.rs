//! How long words take to say, which is also how long they take to hear. The speech module holds the settings.

use rustc_hash::FxHashMap;

use crate::core::module::{Description, Hook, Moment, State};
use crate::core::{Millis, MindId, time};
use crate::lisp::{Command, Result, Session, Symbol, Text, Value, arg};

const SPEECH: Symbol = Symbol::of("SPEECH");
const SYLLABLE_RATE: Symbol = Symbol::of(":SYLLABLE-RATE");
const SYLLABLE_LENGTH: Symbol = Symbol::of(":CHAR-PER-SYLLABLE");

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "register-articulation-time",
        "string seconds",
        "Sets how long this string takes to say or hear, in place of the time that its length implies.",
        register_time,
    ),
    Command::new(
        "get-articulation-time",
        "string &optional in-ms",
        "How long this string takes to say or hear, in seconds or milliseconds.",
        |session, arguments| {
            let words = text_argument(session, arguments[0])?;
            let time = articulation_time(session, words);
            Ok(if arg(arguments, 1).is_true() { time.into() } else { time::seconds(time).into() })
        },
    ),
];

/// The times registered for words, by mind and by text in any case. They outlive a reset.
#[derive(Clone, Default)]
struct Times(FxHashMap<(MindId, u64), Millis>);

impl State for Times {}

/// Has the speech module keep the registered times.
pub(super) fn with_times(speech: Description) -> Description {
    speech.session_state(Times::default()).hook(Hook::at(Moment::ClearAll, |session| {
        *session.session_state_mut(SPEECH) = Times::default();
        Ok(())
    }))
}

fn key(session: &Session, words: Text) -> (MindId, u64) {
    (session.mind.id, Value::from(words).key())
}

/// How long words take to say: the time registered for them, or else that of their syllables, at least one.
pub(super) fn articulation_time(session: &Session, words: Text) -> Millis {
    if let Some(&time) = session.session_state::<Times>(SPEECH).0.get(&key(session, words)) {
        return time;
    }
    let (rate, length) = (session.time_parameter(SYLLABLE_RATE) as f64, session.symbols.str(words).chars().count());
    let time = rate * length as f64 / f64::from(session.float_parameter(SYLLABLE_LENGTH));
    (time.max(rate).round_ties_even() as Millis).min(time::END_OF_TIME)
}

/// An argument that must be a string, interned.
pub(super) fn text_argument(session: &mut Session, value: Value) -> Result<Text> {
    let text = session.string_argument(value)?;
    Ok(session.symbols.text(&text))
}

fn register_time(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (words, time) = (text_argument(session, arguments[0])?, session.time_argument(arguments[1], false)?);
    let key = key(session, words);
    session.session_state_mut::<Times>(SPEECH).0.insert(key, time);
    Ok(time.into())
}
