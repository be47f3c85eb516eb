//! Sounds, and the audicon that holds them until they decay.

use super::{
    Audio, DECAY, DIGIT, DIGIT_DELAY, DIGIT_DURATION, DIGIT_RECODE, DURATION, EXTERNAL, FOR_EVENT, FOR_SOUND, ID,
    IN_MILLIS, KIND, LOCATION, MIDDLE, OFFSET, ONSET, PITCH, SOUND, TONE, TONE_DELAY, TONE_RECODE, WORD,
};
use crate::core::chunk::{ChunkId, Spec};
use crate::core::{Millis, sym, time};
use crate::lisp::{Session, Symbol, Text, Value};
use crate::modules::articulation::articulation_time;

/// The frequencies of middle pitch, in hertz.
const MIDDLE_PITCH: (f32, f32) = (900.0, 1500.0);

/// How much sooner than its length a long word is encoded.
const WORD_HEAD_START: Millis = 150;

/// Something to be heard.
#[derive(Clone, Debug)]
pub(crate) struct Sound {
    /// What its chunk is named after.
    pub stem: Symbol,
    pub kind: Value,
    pub content: Value,
    pub location: Value,
    pub pitch: Symbol,
    pub onset: Millis,
    pub offset: Millis,
    /// How long after its onset it is detected.
    pub delay: Millis,
    /// How long its content takes to encode.
    pub recode: Millis,
    /// Further slots and values, each marked `:evt`, `:sound` or `:both` for the chunks that show it.
    pub features: Vec<(Symbol, Symbol, Value)>,
}

impl Sound {
    /// An external sound that is detected and encoded at once.
    pub fn new(kind: Value, content: Value, onset: Millis, duration: Millis) -> Self {
        let (location, offset, features) = (EXTERNAL.into(), onset + duration, Vec::new());
        Self { stem: SOUND, kind, content, location, pitch: MIDDLE, onset, offset, delay: 0, recode: 0, features }
    }

    pub(super) fn tone(session: &mut Session, frequency: Value, onset: Millis, duration: Millis) -> Self {
        let pitch = match frequency.float() {
            Some(hertz) if hertz < MIDDLE_PITCH.0 => sym::LOW,
            Some(hertz) if hertz > MIDDLE_PITCH.1 => sym::HIGH,
            _ => MIDDLE,
        };
        let (delay, recode) = (varied(session, TONE_DELAY), session.time_parameter(TONE_RECODE));
        Self { stem: TONE, pitch, delay, recode, ..Self::new(TONE.into(), frequency, onset, duration) }
    }

    pub(super) fn digit(session: &mut Session, digit: Value, onset: Millis) -> Self {
        // ACT-R draws a digit's duration, but ends the sound at its onset all the same.
        varied(session, DIGIT_DURATION);
        let (delay, recode) = (varied(session, DIGIT_DELAY), session.time_parameter(DIGIT_RECODE));
        Self { stem: DIGIT, delay, recode, ..Self::new(DIGIT.into(), digit, onset, 0) }
    }

    /// Spoken words, which last as long as the model would take to say them.
    pub fn word(session: &mut Session, words: Text, onset: Millis, location: Value) -> Self {
        let duration = articulation_time(session, words);
        let (delay, recode) = (varied(session, DIGIT_DELAY), (duration / 2).max(duration - WORD_HEAD_START));
        Self { stem: WORD, location, delay, recode, ..Self::new(WORD.into(), words.into(), onset, duration) }
    }

    /// Adds the slots that are known only once it has ended.
    pub(super) fn describe_end(&self, session: &Session, slots: &mut Spec) {
        let length = self.offset - self.onset;
        let duration =
            if session.parameter(IN_MILLIS) == Value::T { length.into() } else { Value::from(time::seconds(length)) };
        slots.set(OFFSET, moment(session, self.offset)).set(DURATION, duration);
    }

    /// Whether it goes on until it is told to end.
    pub(super) fn is_ongoing(&self) -> bool {
        self.offset == time::END_OF_TIME
    }

    /// Adds the further slots for `:evt` or for `:sound`.
    pub(super) fn describe_features(&self, chunk: Symbol, slots: &mut Spec) {
        let other = if chunk == FOR_EVENT { FOR_SOUND } else { FOR_EVENT };
        for &(_, slot, value) in self.features.iter().filter(|feature| feature.0 != other) {
            slots.set(slot, value);
        }
    }

    pub(super) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        let features = self.features.iter().map(|feature| feature.2);
        [self.kind, self.content, self.location].into_iter().chain(features).for_each(visit);
    }
}

/// A time as a sound's slots hold it.
pub(super) fn moment(session: &Session, time: Millis) -> Value {
    if session.parameter(IN_MILLIS).is_nil() { time::seconds(time).into() } else { time.into() }
}

fn varied(session: &mut Session, parameter: Symbol) -> Millis {
    let time = session.time_parameter(parameter);
    session.mind.vary_millis(time)
}

/// A sound in the audicon.
#[derive(Clone, Debug)]
pub(super) struct Heard {
    pub sound: Sound,
    /// The chunk that `aural` gets a copy of.
    pub name: Symbol,
    /// The chunk that `aural-location` gets a copy of.
    pub event: Symbol,
    pub attended: bool,
}

impl Heard {
    pub fn is_detectable(&self, now: Millis) -> bool {
        now >= self.sound.onset + self.sound.delay
    }

    pub fn has_ended(&self, now: Millis) -> bool {
        now >= self.sound.offset
    }

    /// Brings its event's chunk up to date, unless the task has deleted that.
    pub fn refresh(&self, session: &mut Session) -> Option<ChunkId> {
        let (chunk, sound, mut slots) = (session.chunk_named(self.event)?, &self.sound, session.new_spec());
        slots.set(ONSET, moment(session, sound.onset)).set(LOCATION, sound.location).set(KIND, sound.kind);
        slots.set(ID, self.event).set(PITCH, sound.pitch);
        if self.has_ended(session.now()) {
            sound.describe_end(session, &mut slots);
        }
        sound.describe_features(FOR_EVENT, &mut slots);
        if slots.tests.iter().any(|test| session.chunk(chunk).get(test.slot) != test.value) {
            session.modify_chunk(chunk, &slots);
        }
        session.recycle(slots);
        Some(chunk)
    }
}

/// Drops the sounds that have decayed. Their events' chunks stay, since memories may name them.
pub(super) fn forget_decayed(session: &mut Session) {
    let earliest = session.now() - session.time_parameter(DECAY);
    let audicon = &mut session.module_mut::<Audio>().audicon;
    let decayed: Vec<_> = audicon.extract_if(.., |heard| heard.sound.offset < earliest).collect();
    for heard in decayed {
        if let Some(chunk) = session.chunk_named(heard.name) {
            session.delete_chunk(chunk);
        }
    }
}
