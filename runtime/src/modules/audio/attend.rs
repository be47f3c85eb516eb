//! Attending to a sound, which encodes its content in `aural`.

use super::sound::forget_decayed;
use super::{AUDIO, AURAL, Audio, CONTENT, DIGIT_RECODE, ENCODING_HOOK, EVENT, FOR_SOUND, ID, KIND, given_time};
use crate::core::Millis;
use crate::core::event::{Detail, Event, EventKind};
use crate::lisp::{Result, Session, Value};

pub(super) static ATTEND: EventKind = EventKind::new(AUDIO, "ATTEND-SOUND", Detail::Medium, attend);
static COMPLETE: EventKind = EventKind::new(AUDIO, "AUDIO-ENCODING-COMPLETE", Detail::High, complete);
static FAIL: EventKind = EventKind::new(AUDIO, "attend-sound-failure", Detail::Medium, |session, _| {
    let audio = session.module_mut::<Audio>();
    (audio.encoding_failed, audio.stages.execution) = (true, false);
    session.fail_buffer(AURAL, true);
    Ok(())
});

fn attend(session: &mut Session, event: &mut Event) -> Result {
    if session.module::<Audio>().stages.execution {
        let message = "the audio module is still encoding a sound, so this request is ignored";
        session.complain("module::jammed", message, "add `?aural> state free` to the production's conditions");
        return Ok(());
    }
    forget_decayed(session);
    let (location, now) = (event.arguments[0], session.now());
    let id = session.chunk_named(location).map_or(Value::Nil, |chunk| session.chunk(chunk).get(ID));
    let audio = session.module_mut::<Audio>();
    (audio.encoding_failed, audio.stages.execution, audio.suspended) = (false, true, None);
    let recode = audio.heard(id).filter(|heard| heard.sound.onset <= now).map(|heard| heard.sound.recode);
    let target = if recode.is_some() { id } else { Value::Nil };
    let answer = match session.parameter(ENCODING_HOOK) {
        Value::Nil => Value::Nil,
        hook => session.call_hook(hook, &[location, recode.is_some().into()])?,
    };
    let delay = match answer {
        Value::Nil => {
            let usual = recode.unwrap_or_else(|| session.time_parameter(DIGIT_RECODE));
            session.mind.vary_millis(usual)
        }
        time if time.number().is_some() => given_time(session, time),
        _ => {
            session.module_mut::<Audio>().suspended = Some(target);
            return Ok(());
        }
    };
    conclude(session, target, delay);
    Ok(())
}

/// Schedules the end of encoding the sound with this event, or a failure if it is `nil`.
fn conclude(session: &mut Session, target: Value, delay: Millis) {
    session.schedule(delay, 0, if target.is_true() { COMPLETE.event().with(target) } else { FAIL.event() });
}

/// The command that ends an encoding which the hook suspended.
pub(super) fn resume(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let Some(target) = session.module_mut::<Audio>().suspended.take() else {
        let help = "call it after `:aural-encoding-hook` has returned something other than a time or `nil`";
        return Err(session.fault_at(None, "audio::not_suspended", "no sound is waiting to be encoded", help).into());
    };
    let delay = given_time(session, arguments[0]);
    conclude(session, target, delay);
    Ok(Value::Nil)
}

fn complete(session: &mut Session, event: &mut Event) -> Result {
    let mut slots = session.new_spec();
    let audio = session.module_mut::<Audio>();
    audio.stages.execution = false;
    let name = audio.audicon.iter_mut().rfind(|heard| event.arguments[0].is(heard.event)).map(|heard| {
        heard.attended = true;
        slots.set(CONTENT, heard.sound.content).set(KIND, heard.sound.kind).set(EVENT, heard.event);
        heard.sound.describe_features(FOR_SOUND, &mut slots);
        heard.name
    });
    if let Some((name, chunk)) = name.zip(session.chunk_named(name)) {
        session.modify_chunk(chunk, &slots);
        session.schedule(0, 0, Event::set_buffer(AURAL, name).by(AUDIO));
    } else {
        let message = "a sound decayed while it was being encoded, so `aural` stays empty";
        session.complain("audio::decayed", message, "attend to it sooner, or raise `:sound-decay-time`");
    }
    session.recycle(slots);
    Ok(())
}
