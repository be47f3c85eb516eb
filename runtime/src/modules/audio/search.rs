//! Finding a sound for `aural-location`, on request or by stuffing.

use super::sound::{Heard, forget_decayed};
use super::{
    AUDIO, AURAL_LOCATION, Audio, DECAY, DURATION, ID, IF_ATTENDED, IF_FINISHED, LOCATION_HOOK, OFFSET, OVERSTUFF,
    SET_DEFAULT, UNSTUFF, given_time,
};
use crate::core::chunk::{Chunk, ChunkId, Extreme, Op, Spec, Test};
use crate::core::event::{Detail, Event, EventKind, FIRST, LAST};
use crate::core::{Millis, sym};
use crate::lisp::{Result, Session, Value};
use crate::modules::stages::{mentions, refuse};

pub(super) static STUFF: EventKind = EventKind::new(AUDIO, "STUFF-SOUND-BUFFER", Detail::Hidden, stuff);
static FIND: EventKind =
    EventKind::new(AUDIO, "FIND-SOUND", Detail::Medium, |session, event| find(session, &event.spec, false));
static FAIL: EventKind = EventKind::new(AUDIO, "find-sound-failure", Detail::Medium, |session, event| {
    session.module_mut::<Audio>().search_failed = true;
    session.fail_buffer(AURAL_LOCATION, event.flag);
    Ok(())
});
static SET_STUFFING: EventKind = EventKind::new(AUDIO, "SET-AUDLOC-DEFAULT", Detail::Medium, |session, event| {
    session.module_mut::<Audio>().stuffing = Some(std::mem::take(&mut event.spec));
    Ok(())
});
static END: EventKind =
    EventKind::new(AUDIO, "AUDIO-EVENT-ENDED", Detail::High, end).maintenance().only_if(|session, event| {
        Ok(session.buffer_chunk(AURAL_LOCATION).is_some_and(|chunk| chunk.get(ID) == event.arguments[0]))
    });
static EXPIRE: EventKind = EventKind::new(AUDIO, "UNSTUFF-BUFFER", Detail::Hidden, |session, _| {
    session.module_mut::<Audio>().unstuffing = None;
    session.schedule(0, 0, ERASE.event().with(AURAL_LOCATION));
    Ok(())
})
.maintenance()
.only_if(|session, event| {
    let stuffed = session.chunk_named(event.arguments[0]);
    let untouched = |chunk: &Chunk| chunk.copied_from == stuffed || is_last_stuffed(session, chunk);
    Ok(session.buffer_chunk(AURAL_LOCATION).is_some_and(untouched))
});
static ERASE: EventKind = EventKind::new(AUDIO, "ERASE-BUFFER", Detail::High, |session, _| {
    session.erase_buffer(AURAL_LOCATION);
    Ok(())
});

pub(super) const ONCE_EACH: &str = "give `:attended` and `:finished` at most once each";

/// Whether a spec repeats a request parameter.
pub(super) fn is_ambiguous(spec: &Spec) -> bool {
    [IF_ATTENDED, IF_FINISHED].iter().any(|&slot| spec.tests.iter().filter(|test| test.slot == slot).count() > 1)
}

/// Handles a request to `aural-location`.
pub(super) fn request(session: &mut Session, request: &Spec) {
    if is_ambiguous(request) {
        return refuse(session, AURAL_LOCATION, ONCE_EACH);
    }
    let mut spec = session.copy_spec(request);
    spec.tests.retain(|test| test.slot != SET_DEFAULT);
    let kind = if mentions(request, SET_DEFAULT) { &SET_STUFFING } else { &FIND };
    session.schedule(0, 0, kind.event().spec(spec));
}

/// Whether the buffer's chunk came unrequested, and says what the last stuffed event says.
fn is_last_stuffed(session: &Session, chunk: &Chunk) -> bool {
    let last = session.chunk_named(session.module::<Audio>().last_stuffed);
    session.buffer(AURAL_LOCATION).is(sym::UNREQUESTED.into())
        && last.is_some_and(|last| session.same_slots(&session.chunk(last).slots, &chunk.slots))
}

fn stuff(session: &mut Session, _: &mut Event) -> Result {
    let replaceable = |chunk: &Chunk| {
        session.parameter(OVERSTUFF).is_true()
            && !session.buffer(AURAL_LOCATION).requested
            && (chunk.copied_from.is_some() || is_last_stuffed(session, chunk))
    };
    if !session.buffer_chunk(AURAL_LOCATION).is_none_or(replaceable) {
        return Ok(());
    }
    let spec = session.module::<Audio>().stuffing.clone();
    find(session, &spec.unwrap_or_else(|| [(IF_ATTENDED, Value::Nil)].into_iter().collect()), true)
}

fn find(session: &mut Session, spec: &Spec, stuffing: bool) -> Result {
    let mut found = matching(session, spec);
    let (time, drawn) = consult_hook(session, &mut found, spec, stuffing)?;
    session.module_mut::<Audio>().search_failed = false;
    let at = if drawn && !found.is_empty() { session.mind.random.below(found.len()) } else { 0 };
    let delay = time.map_or(0, |time| given_time(session, time));
    match found.get(at) {
        Some(&chunk) => deliver(session, chunk, delay, stuffing),
        None => drop(session.schedule(delay, 0, FAIL.event().flag(!stuffing))),
    }
    Ok(())
}

/// The events of the detectable sounds that fit a spec, in the order that a random choice indexes them.
fn matching(session: &mut Session, spec: &Spec) -> Vec<ChunkId> {
    forget_decayed(session);
    let now = session.now();
    let allows = |slot, fact: bool| spec.tests.iter().all(|test| test.slot != slot || test.value == fact.into());
    let audible = |heard: &&Heard| {
        heard.is_detectable(now) && allows(IF_ATTENDED, heard.attended) && allows(IF_FINISHED, heard.has_ended(now))
    };
    let sounds: Vec<_> = session.module::<Audio>().audicon.iter().filter(audible).cloned().collect();
    let mut found: Vec<_> = sounds.iter().filter_map(|heard| heard.refresh(session)).collect();
    let (extremes, fixed): (Vec<Test>, Vec<Test>) =
        spec.slot_tests().partition(|test| Extreme::named(test.value).is_some());
    found.retain(|&event| fits(session, session.chunk(event), &fixed));
    found.reverse();
    extremes.into_iter().for_each(|test| keep_extreme(session, &mut found, test));
    found
}

/// Whether a chunk passes tests in which a value such as `&x` stands for the first slot said to equal it.
fn fits(session: &Session, chunk: &Chunk, tests: &[Test]) -> bool {
    tests.iter().all(|test| {
        let is_variable = test.value.symbol().is_some_and(|name| session.symbols.stem(name).starts_with('&'));
        let wanted = if is_variable {
            let binding = tests.iter().find(|other| other.op == Op::Equal && other.value == test.value);
            binding.and_then(|binding| chunk.get(binding.slot).filled())
        } else {
            Some(session.true_name(test.value))
        };
        wanted.is_some_and(|wanted| session.compare(chunk.get(test.slot), test.op, wanted))
    })
}

/// Applies a test against `lowest` or `highest`. As in ACT-R, each such test reverses the candidates.
fn keep_extreme(session: &mut Session, found: &mut Vec<ChunkId>, test: Test) {
    let values = || found.iter().map(|&event| session.chunk(event).get(test.slot));
    if values().any(|value| value.number().is_none()) {
        let (slot, extreme) = (session.shown(test.slot), session.shown(test.value));
        let message = format!("`{slot} {extreme}` is ignored, since not every sound has a number in that slot");
        return session.complain("audio::extreme", message, "`offset` and `duration` need `:finished t`");
    }
    if let Some(against) = Extreme::named(test.value).and_then(|extreme| extreme.test(test.op, values())) {
        found.retain(|&event| against.passes(session.chunk(event).get(test.slot)));
    }
    found.reverse();
}

/// Lets `:aural-loc-hook` narrow the candidates. Gives its time, and whether the choice is still a draw.
fn consult_hook(
    session: &mut Session,
    found: &mut Vec<ChunkId>,
    spec: &Spec,
    stuffing: bool,
) -> Result<(Option<Value>, bool)> {
    let Some(hook) = session.parameter(LOCATION_HOOK).filled() else { return Ok((None, true)) };
    let names: Vec<Value> = found.iter().map(|&event| session.chunk(event).name.into()).collect();
    let (names, spec) = (session.lisp.list(names), session.spec_value(spec));
    let answer = session.call_hook(hook, &[names, spec, stuffing.into()])?;
    if answer.is_nil() || answer.number().is_some() {
        return Ok((answer.filled(), true));
    }
    if let [time, choice] = session.lisp.items(answer).collect::<Vec<_>>()[..] {
        let choice = session.name_from_text(choice);
        let chosen = session.chunk_named(choice).filter(|chosen| found.contains(chosen));
        if time.number().is_some() && (choice.is_nil() || chosen.is_some()) {
            *found = chosen.into_iter().collect();
            return Ok((Some(time), false));
        }
    }
    let message = format!("`:aural-loc-hook` returned `{}`, which is ignored", session.shown(answer));
    session.complain("hook::result", message, "return a time, or a list of a time and one of the events given");
    Ok((None, true))
}

/// Sends a sound's event to the buffer, and arranges for its end to be noticed.
fn deliver(session: &mut Session, chunk: ChunkId, delay: Millis, stuffing: bool) {
    let (name, now) = (session.chunk(chunk).name, session.now());
    let fill = match session.buffer(AURAL_LOCATION).chunk {
        Some(_) if stuffing => Event::overwrite_buffer(AURAL_LOCATION, name),
        _ => Event::set_buffer(AURAL_LOCATION, name).flag(!stuffing),
    };
    session.schedule(delay, 10, fill.by(AUDIO));
    let left = session.module::<Audio>().heard(name.into()).map_or(0, |heard| heard.sound.offset - now);
    if [OFFSET, DURATION].iter().any(|&slot| session.chunk(chunk).get(slot).is_nil()) {
        session.schedule(left, 9, END.event().with(name));
    }
    if !stuffing {
        return;
    }
    session.module_mut::<Audio>().last_stuffed = Some(name);
    let stay = match session.parameter(UNSTUFF) {
        Value::Nil => return,
        Value::T => left + session.time_parameter(DECAY),
        _ => session.time_parameter(UNSTUFF),
    };
    if let Some(earlier) = session.module::<Audio>().unstuffing {
        session.cancel(earlier);
    }
    let expiry = session.schedule(stay, LAST, EXPIRE.event().with(name));
    session.module_mut::<Audio>().unstuffing = Some(expiry);
}

/// Gives the event in the buffer its offset and duration.
fn end(session: &mut Session, event: &mut Event) -> Result {
    let Some(heard) = session.module::<Audio>().heard(event.arguments[0]).cloned() else { return Ok(()) };
    heard.refresh(session);
    let mut changes = session.new_spec();
    heard.sound.describe_end(&mut changes);
    session.schedule(0, FIRST, Event::modify_buffer(AURAL_LOCATION, changes).by(AUDIO));
    Ok(())
}
