//! The audio module: sounds wait in the audicon, `aural-location` finds one, and `aural` encodes its content.

mod attend;
mod commands;
mod search;
mod sound;

pub(crate) use sound::Sound;

use super::stages::{self, CLEARED, Stages, mentions, refuse, single_value};
use crate::core::chunk::Spec;
use crate::core::event::{Detail, EventId, EventKind};
use crate::core::module::{BufferSpec, status_line};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Millis, Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};

crate::lisp::symbols! {
    AUDIO = "AUDIO", AURAL = "AURAL", AURAL_LOCATION = "AURAL-LOCATION", AUDIO_EVENT = "AUDIO-EVENT",
    SOUND = "SOUND", TONE = "TONE", DIGIT = "DIGIT", WORD = "WORD", SPEECH = "SPEECH", EXTERNAL = "EXTERNAL",
    ONSET = "ONSET", OFFSET = "OFFSET", DURATION = "DURATION", PITCH = "PITCH", KIND = "KIND", LOCATION = "LOCATION",
    ID = "ID", CONTENT = "CONTENT", EVENT = "EVENT", MIDDLE = "MIDDLE",
    ATTENDED = "ATTENDED", FINISHED = "FINISHED", IF_ATTENDED = ":ATTENDED", IF_FINISHED = ":FINISHED",
    FIND_SOUND = "FIND-SOUND", SET_DEFAULT = "SET-AUDLOC-DEFAULT",
    FOR_EVENT = ":EVT", FOR_SOUND = ":SOUND", FOR_BOTH = ":BOTH",
    DIGIT_DELAY = ":DIGIT-DETECT-DELAY", DIGIT_DURATION = ":DIGIT-DURATION", DIGIT_RECODE = ":DIGIT-RECODE-DELAY",
    TONE_DELAY = ":TONE-DETECT-DELAY", TONE_RECODE = ":TONE-RECODE-DELAY", DECAY = ":SOUND-DECAY-TIME",
    IN_MILLIS = ":AUDIO-MS-TIMES", MIXED = "MIXED",
    UNSTUFF = ":UNSTUFF-AURAL-LOCATION", OVERSTUFF = ":OVERSTUFF-AURAL-LOCATION",
    ENCODING_HOOK = ":AURAL-ENCODING-HOOK", LOCATION_HOOK = ":AURAL-LOC-HOOK",
}

const CLEARING_TIME: Millis = 50;

static CLEAR: EventKind = EventKind::new(AUDIO, "CLEAR", Detail::Medium, |session, _| {
    let audio = session.module_mut::<Audio>();
    (audio.stages.preparation, audio.suspended, audio.search_failed, audio.encoding_failed) =
        (true, None, false, false);
    session.schedule(CLEARING_TIME, 0, END_CLEAR.event());
    Ok(())
});
static END_CLEAR: EventKind = EventKind::new(AUDIO, "CHANGE-STATE", Detail::High, |session, _| {
    session.module_mut::<Audio>().stages.finish_clearing();
    Ok(())
})
.described(|_, _, line| line.push_str(CLEARED));

static BEGIN: EventKind = EventKind::new(AUDIO, "new-sound", Detail::Medium, |session, _| {
    session.signal(const { Symbol::of("new-sound") }, &[])
});

/// The audio module.
#[derive(Clone, Debug, Default)]
pub struct Audio {
    stages: Stages,
    /// The sounds that have not been found to have decayed, in order of creation.
    audicon: Vec<sound::Heard>,
    search_failed: bool,
    encoding_failed: bool,
    /// What stuffing looks for, if not any unattended sound.
    stuffing: Option<Spec>,
    last_stuffed: Option<Symbol>,
    unstuffing: Option<EventId>,
    /// An encoding whose time the hook will give later: the sound's event, or `nil` if it is to fail.
    suspended: Option<Value>,
    /// The events of the sounds from `new-ongoing-sound`, in the order of their numbers.
    ongoing: Vec<Symbol>,
}

const fn seconds(name: &'static str, default: f32, help: &'static str) -> Parameter {
    Parameter::new(name, Value::single(default), Check::NonNegative, help)
}

impl Module for Audio {
    const NAME: &'static str = "AUDIO";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[
        BufferSpec::new("AURAL-LOCATION")
            .request_parameters(&[":ATTENDED", ":FINISHED"])
            .queries(&["ATTENDED", "FINISHED"]),
        BufferSpec::new("AURAL").queries(stages::QUERIES.split_at(4).0),
    ];
    const PARAMETERS: &'static [Parameter] = &[
        seconds(":digit-detect-delay", 0.3, "How long after its onset a digit or a word is detected, in seconds."),
        seconds(":digit-duration", 0.6, "The nominal length of a digit, in seconds. A digit's offset is its onset."),
        seconds(":digit-recode-delay", 0.5, "How long it takes to encode a digit, or to fail to encode, in seconds."),
        seconds(":tone-detect-delay", 0.05, "How long after its onset a tone is detected, in seconds."),
        seconds(":tone-recode-delay", 0.285, "How long it takes to encode a tone, in seconds."),
        seconds(":sound-decay-time", 3.0, "How long a sound stays in the audicon after it ends, in seconds."),
        Parameter::new(
            ":audio-ms-times",
            Value::Symbol(MIXED),
            Check::Custom("`t`, `nil` or `mixed`", |_, value| {
                matches!(value, Value::T | Value::Nil) || value.is(MIXED)
            }),
            "Whether a sound's times are all milliseconds or, with `nil`, all seconds, as in ACT-R 7.31. With `mixed`, \
             as in 7.27, its onset and offset are milliseconds and its duration is seconds.",
        ),
        Parameter::new(
            ":unstuff-aural-location",
            Value::Nil,
            Check::NonNegativeOrSwitch,
            "Erases a stuffed sound that is left alone: after this many seconds, or with `t` when it decays.",
        ),
        Parameter::new(
            ":overstuff-aural-location",
            Value::Nil,
            Check::Switch,
            "Whether a new sound may replace a stuffed one that has been left alone.",
        ),
        Parameter::new(
            ":aural-encoding-hook",
            Value::Nil,
            Check::Hook,
            "Given the event being attended and whether its sound is there. It returns the encoding time, `nil` for \
             the usual one, or anything else to wait for `schedule-audio-encoding-complete`.",
        ),
        Parameter::new(
            ":aural-loc-hook",
            Value::Nil,
            Check::Hook,
            "Given the events that a search matched, its spec and whether it is stuffing. It returns the search's \
             time, or a list of that and the event to choose (`nil` to fail).",
        ),
    ];
    const COMMANDS: &'static [Command] = commands::COMMANDS;
    const SIGNALS: &'static [&'static str] = &["new-sound"];
    const DEFINITIONS: &'static str = "
        (chunk-type audio-event onset offset duration pitch kind location id)
        (chunk-type (set-audloc-default (:include audio-event)) (set-audloc-default t))
        (chunk-type sound kind content event)
        (define-chunks (digit name digit) (speech name speech) (tone name tone) (word name word)
          (highest name highest) (lowest name lowest) (sound name sound) (find-sound name find-sound)
          (set-audloc-default name set-audloc-default) (internal name internal) (external name external)
          (self name self) (high name high) (middle name middle) (low name low))";

    fn reset(session: &mut Session) -> Result {
        // A request to attend names the chunk that was in this buffer, and outlives its stay there.
        if let Some(buffer) = session.find_buffer(AURAL_LOCATION) {
            session.mind.buffers[buffer.index()].needs_copies = true;
        }
        Ok(())
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let implied = match buffer {
            AURAL => SOUND,
            _ if mentions(request, SET_DEFAULT) => SET_DEFAULT,
            _ => FIND_SOUND,
        };
        session.module_mut::<Self>().stages.note_request(request, Some(implied));
        if buffer == AURAL_LOCATION {
            search::request(session, request);
        } else if request.is_clear_request() {
            session.schedule(0, 0, CLEAR.event());
        } else if let Some(event) = single_value(request, EVENT).filter(|&event| session.chunk_named(event).is_some()) {
            session.schedule(0, 0, attend::ATTEND.event().with(event));
        } else {
            refuse(session, buffer, "write `event =aural-location` to attend to a sound, or `cmd clear`");
        }
        Ok(())
    }

    fn query(session: &Session, buffer: Symbol, query: Symbol, value: Value) -> bool {
        let audio = session.module::<Self>();
        let located = || audio.heard(session.buffer_chunk(AURAL_LOCATION)?.get(ID));
        match (buffer, query) {
            (AURAL, sym::STATE) if value.is(sym::ERROR) => audio.encoding_failed,
            (AURAL, _) => audio.stages.query(query, value),
            (_, ATTENDED) => located().is_some_and(|heard| value == heard.attended.into()),
            (_, FINISHED) => located().is_some_and(|heard| value == heard.has_ended(session.now()).into()),
            _ => crate::core::module::state_is(value, false, audio.search_failed),
        }
    }

    fn status(session: &Session, buffer: Symbol) -> Vec<String> {
        if buffer == AURAL {
            return session.module::<Self>().stages.status(session);
        }
        let line = |(query, value): (Symbol, Value)| {
            let words = format!("{} {}", session.shown(query), session.shown(value));
            status_line(&words, Self::query(session, buffer, query, value))
        };
        [(ATTENDED, Value::Nil), (ATTENDED, Value::T), (FINISHED, Value::Nil), (FINISHED, Value::T)].map(line).into()
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.audicon.iter().for_each(|heard| heard.sound.visit_values(visit));
        self.stuffing.iter().for_each(|spec| spec.visit_values(visit));
    }
}

impl Audio {
    /// The sound whose event has this name.
    fn heard(&self, event: Value) -> Option<&sound::Heard> {
        self.audicon.iter().rfind(|heard| event.is(heard.event))
    }
}

/// Puts a sound in the current mind's audicon, and gives the name of its event.
pub(crate) fn add_sound(session: &mut Session, sound: Sound) -> Symbol {
    let [name, event] = [sound.stem, AUDIO_EVENT].map(|stem| {
        let name = session.new_name(stem);
        session.create_chunk(name, []);
        name
    });
    let start = sound.onset - session.now();
    session.schedule(start + sound.delay, 0, search::STUFF.event());
    session.schedule(start, 0, BEGIN.event());
    session.module_mut::<Audio>().audicon.push(sound::Heard { sound, name, event, attended: false });
    event
}

/// The time that a hook or a command gives in seconds, varied as `:randomize-time` says.
fn given_time(session: &mut Session, seconds: Value) -> Millis {
    let time = session.time_argument(seconds, false).unwrap_or_else(|_| {
        let message = format!("`{}` cannot be the time that hearing takes, so 0 is used", session.shown(seconds));
        session.complain("audio::time", message, "give a number of seconds, 0 or more");
        0
    });
    session.mind.vary_millis(time)
}
