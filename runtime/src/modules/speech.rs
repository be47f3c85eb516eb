//! The speech module: saying words aloud or silently. A model hears itself either way.

use std::fmt::Write;

use super::articulation::{self, articulation_time};
use super::audio::{self, Sound};
use super::device::{self, Device, Driver, Interface};
use super::effector::{self, Effector, Pipeline, StageEvents};
use super::stages::{self, CMD, command_of, mentions, refuse, single_value};
use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind, nothing};
use crate::core::module::{BufferSpec, Description};
use crate::core::parameter::{Check, Parameter};
use crate::core::{Millis, Module, time};
use crate::lisp::{Command, Result, Session, Symbol, Text, Value};

crate::lisp::symbols! {
    SPEECH = "SPEECH", SPEAK = "SPEAK", SUBVOCALIZE = "SUBVOCALIZE", STRING = "STRING",
    SELF = "SELF", INTERNAL = "INTERNAL", START = "START", END = "END", CHECK_SUBVOCALIZE = "CHECK-SUBVOCALIZE",
    INNER_DELAY = ":SUBVOCALIZE-DETECT-DELAY",
}

/// The time to prepare a feature, and the time to initiate speech, in seconds.
const STAGE_TIME: f32 = 0.05;

/// The interface of the voice.
pub const INTERFACE: Interface = Interface { single: true, connect, ..Interface::plain(SPEECH) };

/// The microphone, as a kind of device.
pub const DRIVER: Driver = Driver::plain(device::MICROPHONE);

static STAGES: StageEvents = StageEvents::of::<Speech>(Detail::Low);
static SAY: EventKind = EventKind::new(SPEECH, "SPEAK", Detail::Low, say::<true>).described(saying);
static SAY_SILENTLY: EventKind = EventKind::new(SPEECH, "SUBVOCALIZE", Detail::Low, say::<false>).described(saying);
/// Holds the way of speaking and the words. Its switch is set at their start, and clear at their end.
static NOTIFY: EventKind = EventKind::new(SPEECH, "NOTIFY-SPEECH-DEVICE", Detail::Hidden, notify);
static UNHEARD: EventKind = EventKind::new(SPEECH, "SPEAK", Detail::Medium, nothing);
static OUTPUT: EventKind = effector::announcement(device::MICROPHONE, "output-speech");

/// Words, and how they are said.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Utterance {
    aloud: bool,
    words: Text,
}

/// The speech module.
#[derive(Clone, Debug, Default)]
pub struct Speech {
    pipeline: Pipeline<Utterance>,
    /// Whether the installed device asked to hear of silent speech too.
    reports_silent: bool,
}

impl Module for Speech {
    const NAME: &'static str = "SPEECH";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("VOCAL").queries(stages::QUERIES)];
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(
            ":syllable-rate",
            Value::single(0.15),
            Check::NonNegative,
            "How long a syllable lasts, in seconds.",
        ),
        Parameter::new(":char-per-syllable", Value::Int(3), Check::Positive, "How many characters make a syllable."),
        Parameter::new(
            ":subvocalize-detect-delay",
            Value::single(0.3),
            Check::NonNegative,
            "How long after its onset the model detects its own silent speech, in seconds.",
        ),
    ];
    const COMMANDS: &'static [Command] = articulation::COMMANDS;
    const SIGNALS: &'static [&'static str] = &["output-speech"];
    const DEFINITIONS: &'static str = r#"
        (chunk-type speech-command (cmd "speech command"))
        (chunk-type (speak (:include speech-command)) (cmd speak) string speak)
        (chunk-type (subvocalize (:include speech-command)) (cmd subvocalize) string subvocalize)
        (define-chunks (speak isa speak) (subvocalize isa subvocalize))"#;

    fn describe(description: Description) -> Description {
        articulation::with_times(description)
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let implied = request.tests.first().map(|test| test.slot).filter(|_| request.tests.len() == 1);
        let implied = implied.filter(|slot| matches!(*slot, SPEAK | SUBVOCALIZE));
        session.module_mut::<Self>().pipeline.stages.note_request(request, implied);
        let words = |slot| single_value(request, slot).filter(|words| matches!(words, Value::Text(_)));
        let event = match command_of(request) {
            _ if request.is_clear_request() => Some(STAGES.clear.event()),
            Some(SPEAK) => words(STRING).map(|words| SAY.event().with(words).and(words)),
            Some(SUBVOCALIZE) => words(STRING).map(|words| SAY_SILENTLY.event().with(words).and(words)),
            _ if mentions(request, CMD) => None,
            // ACT-R's trace leaves out the words of the short form `subvocalize "..."`.
            _ => (words(SPEAK).map(|words| SAY.event().with(words).and(words)))
                .or_else(|| words(SUBVOCALIZE).map(|words| SAY_SILENTLY.event().with(words))),
        };
        match event {
            Some(event) => drop(session.schedule(0, 0, event)),
            None => {
                refuse(session, buffer, "write `cmd speak` or `cmd subvocalize`, and `string \"in double quotes\"`")
            }
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        session.module::<Self>().pipeline.stages.query(query, value)
    }

    fn status(session: &Session, _: Symbol) -> Vec<String> {
        session.module::<Self>().pipeline.stages.status(session)
    }
}

impl Effector for Speech {
    type Action = Utterance;

    fn events() -> &'static StageEvents {
        &STAGES
    }

    fn pipeline(&mut self) -> &mut Pipeline<Utterance> {
        &mut self.pipeline
    }

    fn feature_time(_: &Session) -> f32 {
        STAGE_TIME
    }

    fn initiation_time(_: &Session) -> f32 {
        STAGE_TIME
    }

    fn features(session: &Session, next: &Utterance, last: Option<&Utterance>) -> u8 {
        match last.filter(|last| last.aloud == next.aloud) {
            Some(last) if session.same(last.words.into(), next.words.into()) => 0,
            Some(_) => 2,
            None => 3,
        }
    }

    fn perform(session: &mut Session, &Utterance { aloud, words }: &Utterance, _: Millis) -> Result<f32> {
        let (start, length) = (time::millis(STAGE_TIME), articulation_time(session, words));
        let (onset, finish) = (session.now() + start, STAGE_TIME + time::seconds(length));
        let sound = if aloud {
            Sound::word(session, words, onset, SELF.into())
        } else {
            let plain = Sound::new(audio::WORD.into(), words.into(), onset, length);
            Sound { location: INTERNAL.into(), delay: session.time_parameter(INNER_DELAY), ..plain }
        };
        audio::add_sound(session, sound);
        if aloud || session.module::<Self>().reports_silent {
            let notice = NOTIFY.event().with(if aloud { SPEAK } else { SUBVOCALIZE }).and(words);
            session.schedule(start, 0, notice.clone().flag(true));
            session.schedule(time::millis(finish), 0, notice);
        }
        Ok(finish)
    }
}

fn say<const ALOUD: bool>(session: &mut Session, event: &mut Event) -> Result {
    if let Value::Text(words) = event.arguments[0] {
        effector::begin::<Speech>(session, Utterance { aloud: ALOUD, words });
    }
    Ok(())
}

fn saying(session: &Session, event: &Event, line: &mut String) {
    let _ = write!(line, "{} TEXT {}", event.kind.name, session.princ(event.arguments[1]));
}

/// Tells the speech device that words start or end.
fn notify(session: &mut Session, event: &mut Event) -> Result {
    let [manner, words] = event.arguments;
    match device::installed(session).iter().rfind(|device| device.interface == device::SPEECH).copied() {
        Some(device) if device.kind != device::MICROPHONE => {
            let features = session.lisp.list([if event.flag { START } else { END }.into(), manner, words]);
            device::notify(session, device, features)?;
        }
        _ if !event.flag || !manner.is(SPEAK) => {}
        Some(_) => {
            let output = effector::announce(session, &OUTPUT, &[words]);
            session.schedule(0, 0, output);
        }
        None => drop(session.schedule(0, 0, UNHEARD.event().with(words))),
    }
    Ok(())
}

/// Asks a device that has been installed for speech whether it wants to hear of silent speech.
fn connect(session: &mut Session, device: Device) -> Result {
    let question = session.lisp.list([CHECK_SUBVOCALIZE.into()]);
    let wanted = device.kind != device::MICROPHONE && device::notify(session, device, question)?.is_true();
    session.module_mut::<Speech>().reports_silent = wanted;
    Ok(())
}
