//! Embodied hearing, behind `aural-location` and `aural`.
//!
//! A sound is noticed after the detection delay and stays available for three seconds. One that goes on, such as
//! footsteps or a burst of fire, is one sound whose place moves.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, Event, EventKind, FIRST};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value, sym};
use mindfield_world::SoundKind;
use smallvec::SmallVec;

use super::answer::{answer, contents, percept};
use crate::percepts::Sound;
use crate::request::{Request, Slots, metres};
use crate::situation::Situation;
use crate::state::{Embodiment, HeldSound};
use crate::words::*;

/// Milliseconds for which a sound can be found after it ends: ACT-R's `:sound-decay-time`.
const DECAY: u64 = 3000;
/// Milliseconds of silence after which the same source makes a new sound.
const PAUSE: u64 = 1000;
/// The most sounds that are held at once. Twice as many names are in rotation.
const MAX_SOUNDS: usize = 16;

static DETECTED: EventKind = EventKind::new(AUDIO, "DETECTED", Detail::High, announce);
static RECODED: EventKind = EventKind::new(AUDIO, "AUDIO-ENCODING-COMPLETE", Detail::Medium, |session, event| {
    let Embodiment { hearing, situation, .. } = session.module_mut();
    let found = hearing.sounds.iter_mut().find(|sound| event.arguments[0].is(sound.name)).map(|sound| {
        sound.attended = true;
        let mut slots = describe(situation, sound);
        slots.push((ROOM, situation.room_name(sound.point)));
        slots
    });
    (hearing.recoding, hearing.failed) = (false, found.is_none());
    let answer = answer(session, AUDIO, AURAL, found);
    session.schedule(0, 0, answer);
    Ok(())
});

#[derive(Clone, Default)]
pub(crate) struct Hearing;

impl Module for Hearing {
    const NAME: &'static str = "AUDIO";
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("AURAL-LOCATION").unguarded().request_parameters(&[":ATTENDED"]), BufferSpec::new("AURAL")];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let (ask, now) = (Request(request), session.now() as u64);
        let by_event = session.chunk_named(ask.get(EVENT)).map(|chunk| session.chunk(chunk).get(NAME));
        let Embodiment { hearing, situation, .. } = session.module_mut();
        if buffer == AURAL_LOCATION {
            let is_noticed = |sound: &&HeldSound| sound.onset + u64::from(situation.timings.detect) <= now;
            let fits =
                |sound: &&HeldSound| ask.given(KEY_ATTENDED).is_none_or(|wanted| wanted.is_true() == sound.attended);
            let found = ask.find(
                hearing.sounds.iter().filter(is_noticed).filter(fits).map(|sound| ((), describe(situation, sound))),
            );
            hearing.search_failed = found.is_none();
            let answer = answer(session, AUDIO, buffer, found.map(|((), slots)| slots));
            session.schedule(0, 0, answer);
        } else if hearing.recoding {
            let message = "a sound is still being made out, so this request is ignored";
            session.complain("module::jammed", message, "add `?aural> state free` to the production's conditions");
        } else {
            hearing.failed = false;
            if ask.get(CLEAR).is_nil() {
                hearing.recoding = true;
                let (name, delay) = (ask.get(NAME).filled().or(by_event), i64::from(situation.timings.recode));
                session.schedule(delay, 0, RECODED.event().with(name));
            }
        }
        Ok(())
    }

    fn query(session: &Session, buffer: Symbol, _: Symbol, value: Value) -> bool {
        let hearing = &session.module::<Embodiment>().hearing;
        if buffer == AURAL {
            state_is(value, hearing.recoding, hearing.failed)
        } else {
            state_is(value, false, hearing.search_failed)
        }
    }
}

fn describe(situation: &Situation, sound: &HeldSound) -> Slots {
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
    let Embodiment { hearing, situation, .. } = session.module_mut();
    if let Some(sound) = hearing.sounds.iter().find(|sound| is_free && event.arguments[0].is(sound.name)) {
        hearing.announced = Some(sound.name);
        let slots = describe(situation, sound);
        let contents = contents(session, slots);
        session.schedule(0, FIRST, percept(AUDIO, AURAL_LOCATION, contents));
    }
    Ok(())
}

/// Takes in the sounds of the last tick, and has the loudest new one announced.
pub(crate) fn listen(session: &mut Session, sounds: &[Sound]) {
    if sounds.is_empty() && session.module::<Embodiment>().hearing.sounds.is_empty() {
        return;
    }
    let Embodiment { hearing, situation, .. } = session.module_mut();
    let now = situation.now;
    hearing.sounds.retain(|sound| now - sound.latest <= DECAY);
    let mut heard: SmallVec<[_; 16]> = sounds.iter().collect();
    heard.sort_by(|a, b| b.loudness.total_cmp(&a.loudness));
    let mut news = None;
    for heard in heard.into_iter().take(MAX_SOUNDS / 4) {
        let kind = match heard.kind {
            SoundKind::Footsteps => FOOTSTEPS,
            SoundKind::Voice => VOICE,
            SoundKind::Door => DOOR,
            SoundKind::Shot => SHOT,
            SoundKind::Grenade => GRENADE,
            SoundKind::Blast => BLAST,
        };
        let (point, loudness) = (heard.position, heard.loudness);
        let goes_on =
            |sound: &&mut HeldSound| sound.source == heard.source && sound.kind == kind && now - sound.latest <= PAUSE;
        if let Some(sound) = hearing.sounds.iter_mut().find(goes_on) {
            (sound.point, sound.loudness, sound.latest) = (point, loudness, now);
            continue;
        }
        hearing.named = hearing.named % (2 * MAX_SOUNDS as u32) + 1;
        let (name, friend) = (SOUND_N.numbered(hearing.named), heard.friend);
        hearing.sounds.retain(|sound| sound.name != name);
        if hearing.sounds.len() == MAX_SOUNDS {
            hearing.sounds.remove(0);
        }
        hearing.sounds.push(HeldSound {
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
    situation.sounds.extend(hearing.sounds.iter().map(|sound| (sound.name, sound.point)));
    let has_faded = hearing.announced.take_if(|name| hearing.sounds.iter().all(|sound| sound.name != *name)).is_some();
    let delay = i64::from(situation.timings.detect);
    if has_faded && session.buffer(AURAL_LOCATION).is(sym::UNREQUESTED.into()) {
        session.schedule(0, 0, Event::clear_buffer(AURAL_LOCATION).by(AUDIO));
    }
    if let Some(name) = news {
        session.schedule(delay, 0, DETECTED.event().with(name));
    }
}
