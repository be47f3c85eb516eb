//! Embodied hearing, behind `aural-location` and `aural`.
//!
//! A sound is noticed after the detection delay and stays available for three seconds. One that goes on, such as
//! footsteps or a burst of fire, is one sound whose place moves.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, Event, EventKind, FIRST};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value, sym};
use mindfield_world::{BodyId, SoundKind, Vec2, World, direction};
use smallvec::SmallVec;

use super::words::*;
use super::{Ask, Embodiment, Situation, Slots, answer, contents, metres, millis, percept};

/// Milliseconds for which a sound can be found after it ends: ACT-R's `:sound-decay-time`.
const DECAY: u64 = 3000;
/// Milliseconds of silence after which the same source makes a new sound.
const PAUSE: u64 = 1000;
/// The most sounds that are held at once. Twice as many names are in rotation.
const MOST_SOUNDS: usize = 16;

#[derive(Clone, Debug)]
struct Sound {
    name: Symbol,
    kind: Symbol,
    source: BodyId,
    friend: bool,
    point: Vec2,
    loudness: f32,
    onset: u64,
    latest: u64,
    attended: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ears {
    sounds: Vec<Sound>,
    named: u32,
    recoding: bool,
    failed: bool,
    search_failed: bool,
    /// The sound that was last announced.
    announced: Option<Symbol>,
}

impl Ears {
    /// Its part of [`super::fetch`].
    pub fn fetch(&self) {
        std::hint::black_box(self.sounds.iter().fold(0, |all, sound| all ^ sound.latest));
    }
}

static DETECTED: EventKind = EventKind::new(AUDIO, "DETECTED", Detail::High, announce);
static RECODED: EventKind = EventKind::new(AUDIO, "AUDIO-ENCODING-COMPLETE", Detail::Medium, |session, event| {
    let Embodiment { ears, situation, .. } = session.module_mut();
    let found = ears.sounds.iter_mut().find(|sound| event.arguments[0].is(sound.name)).map(|sound| {
        sound.attended = true;
        let mut slots = describe(situation, sound);
        slots.push((ROOM, situation.room_name(sound.point)));
        slots
    });
    (ears.recoding, ears.failed) = (false, found.is_none());
    let answer = answer(session, AUDIO, AURAL, found);
    session.schedule(0, 0, answer);
    Ok(())
});

#[derive(Clone, Default)]
pub(super) struct Hearing;

impl Module for Hearing {
    const NAME: &'static str = "AUDIO";
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("AURAL-LOCATION").unguarded().request_parameters(&[":ATTENDED"]), BufferSpec::new("AURAL")];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let (ask, now) = (Ask(request), session.now() as u64);
        let by_event = session.chunk_named(ask.get(EVENT)).map(|chunk| session.chunk(chunk).get(NAME));
        let Embodiment { ears, situation, .. } = session.module_mut();
        if buffer == AURAL_LOCATION {
            let is_noticed = |sound: &&Sound| sound.onset + u64::from(situation.timings.detect) <= now;
            let fits = |sound: &&Sound| ask.given(KEY_ATTENDED).is_none_or(|wanted| wanted.is_true() == sound.attended);
            let found = ask
                .find(ears.sounds.iter().filter(is_noticed).filter(fits).map(|sound| ((), describe(situation, sound))));
            ears.search_failed = found.is_none();
            let answer = answer(session, AUDIO, buffer, found.map(|((), slots)| slots));
            session.schedule(0, 0, answer);
        } else if ears.recoding {
            let message = "a sound is still being made out, so this request is ignored";
            session.complain("module::jammed", message, "add `?aural> state free` to the production's conditions");
        } else {
            ears.failed = false;
            if ask.get(CLEAR).is_nil() {
                ears.recoding = true;
                let (name, delay) = (ask.get(NAME).filled().or(by_event), millis(situation.timings.recode));
                session.schedule(delay, 0, RECODED.event().with(name));
            }
        }
        Ok(())
    }

    fn query(session: &Session, buffer: Symbol, _: Symbol, value: Value) -> bool {
        let ears = &session.module::<Embodiment>().ears;
        if buffer == AURAL {
            state_is(value, ears.recoding, ears.failed)
        } else {
            state_is(value, false, ears.search_failed)
        }
    }
}

fn describe(situation: &Situation, sound: &Sound) -> Slots {
    let mut slots = situation.whereabouts(sound.point);
    slots.extend([
        (NAME, sound.name.into()),
        (KIND, sound.kind.into()),
        (FRIEND, sound.friend.into()),
        (LOUDNESS, metres(sound.loudness)),
        (ONSET, (sound.onset as f32 / 1e3).into()),
    ]);
    slots
}

fn announce(session: &mut Session, event: &mut Event) -> Result {
    let buffer = session.buffer(AURAL_LOCATION);
    let is_free = buffer.is(sym::EMPTY.into()) || !buffer.requested;
    let Embodiment { ears, situation, .. } = session.module_mut();
    if let Some(sound) = ears.sounds.iter().find(|sound| is_free && event.arguments[0].is(sound.name)) {
        ears.announced = Some(sound.name);
        let slots = describe(situation, sound);
        let contents = contents(session, slots);
        session.schedule(0, FIRST, percept(AUDIO, AURAL_LOCATION, contents));
    }
    Ok(())
}

/// Takes in the sounds of the last tick, and has the loudest new one announced.
pub(super) fn listen(session: &mut Session, world: &World) {
    if world.sounds().is_empty() && session.module::<Embodiment>().ears.sounds.is_empty() {
        return;
    }
    let Embodiment { ears, situation, .. } = session.module_mut();
    let (now, me) = (situation.now, world.body(BodyId(situation.me as u32)));
    ears.sounds.retain(|sound| now - sound.latest <= DECAY);
    let mut heard: SmallVec<[_; 16]> = world
        .listen(me.id, |heard| {
            let is_routine = matches!(heard.kind, SoundKind::Footsteps | SoundKind::Door | SoundKind::Voice);
            (heard.source != me.id || heard.kind == SoundKind::Blast)
                && !(is_routine && world.body(heard.source).side == me.side)
        })
        .collect();
    heard.sort_by(|a, b| b.loudness.total_cmp(&a.loudness));
    let mut news = None;
    for heard in heard.into_iter().take(MOST_SOUNDS / 4) {
        let kind = match heard.kind {
            SoundKind::Footsteps => FOOTSTEPS,
            SoundKind::Voice => VOICE,
            SoundKind::Door => DOOR,
            SoundKind::Shot => SHOT,
            SoundKind::Blast => BLAST,
        };
        let (point, loudness) = (me.position() + direction(me.heading + heard.bearing) * heard.range, heard.loudness);
        let goes_on =
            |sound: &&mut Sound| sound.source == heard.source && sound.kind == kind && now - sound.latest <= PAUSE;
        if let Some(sound) = ears.sounds.iter_mut().find(goes_on) {
            (sound.point, sound.loudness, sound.latest) = (point, loudness, now);
            continue;
        }
        ears.named = ears.named % (2 * MOST_SOUNDS as u32) + 1;
        let (name, friend) = (SOUND_N.numbered(ears.named), world.body(heard.source).side == me.side);
        ears.sounds.retain(|sound| sound.name != name);
        if ears.sounds.len() == MOST_SOUNDS {
            ears.sounds.remove(0);
        }
        ears.sounds.push(Sound {
            name,
            kind,
            source: heard.source,
            friend,
            point,
            loudness,
            onset: now,
            latest: now,
            attended: false,
        });
        news = news.or(Some(name));
    }
    situation.sounds.clear();
    situation.sounds.extend(ears.sounds.iter().map(|sound| (sound.name, sound.point)));
    let has_faded = ears.announced.take_if(|name| ears.sounds.iter().all(|sound| sound.name != *name)).is_some();
    let delay = millis(situation.timings.detect);
    if has_faded && session.buffer(AURAL_LOCATION).is(sym::UNREQUESTED.into()) {
        session.schedule(0, 0, Event::clear_buffer(AURAL_LOCATION).by(AUDIO));
    }
    if let Some(name) = news {
        session.schedule(delay, 0, DETECTED.event().with(name));
    }
}
