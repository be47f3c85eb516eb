//! The commands that make sounds and list them.

use super::sound::{Sound, forget_decayed, moment};
use super::{Audio, EXTERNAL, FOR_BOTH, FOR_EVENT, FOR_SOUND, IN_MILLIS, MIXED, SPEECH, add_sound, attend, search};
use crate::core::{Millis, time};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};
use crate::modules::articulation::text_argument;

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "new-tone-sound",
        "frequency duration &optional onset onset-in-ms",
        "Sounds a tone of so many hertz for so many seconds, now or at the onset given.",
        |session, arguments| {
            session.number_argument(arguments[0])?;
            let duration = session.time_argument(arguments[1], spans_in_millis(session, arg(arguments, 3)))?;
            let onset = onset(session, arg(arguments, 2), arg(arguments, 3))?;
            let tone = Sound::tone(session, arguments[0], onset, duration);
            play(session, tone)
        },
    ),
    Command::new(
        "new-digit-sound",
        "digit &optional onset onset-in-ms",
        "Sounds a spoken number, now or at the onset given.",
        |session, arguments| {
            session.number_argument(arguments[0])?;
            let onset = onset(session, arg(arguments, 1), arg(arguments, 2))?;
            let digit = Sound::digit(session, arguments[0], onset);
            play(session, digit)
        },
    ),
    Command::new(
        "new-word-sound",
        "string &optional onset location onset-in-ms",
        "Sounds spoken words, now or at the onset given. Their location is `external` unless another is given.",
        |session, arguments| {
            let words = text_argument(session, arguments[0])?;
            let onset = onset(session, arg(arguments, 1), arg(arguments, 3))?;
            let word = Sound::word(session, words, onset, arguments.get(2).copied().unwrap_or(EXTERNAL.into()));
            play(session, word)
        },
    ),
    Command::new(
        "new-other-sound",
        "content duration delay recode &optional onset location kind onset-in-ms &rest features",
        "Makes any sound: it lasts `duration` seconds, is detected after `delay` and takes `recode` to encode. \
         Each feature is a list of `:evt`, `:sound` or `:both`, a slot and a value.",
        new_other_sound,
    ),
    Command::new(
        "new-ongoing-sound",
        "content delay recode &optional onset location kind times-in-ms &rest features",
        "The same for a sound that goes on until `end-ongoing-sound` is given the number that this returns.",
        |session, arguments| {
            let sound = other_sound(session, arguments[0], None, &arguments[1..], arg(arguments, 6).is_true())?;
            let event = add_sound(session, sound);
            session.module_mut::<Audio>().ongoing.push(event);
            Ok(Value::Int(session.module::<Audio>().ongoing.len() as i64))
        },
    ),
    Command::new("end-ongoing-sound", "number", "Ends such a sound now.", |session, arguments| {
        let audio = session.module::<Audio>();
        let event =
            arguments[0].int().and_then(|number| audio.ongoing.get(usize::try_from(number).ok()?.checked_sub(1)?));
        let event = event.copied().filter(|&event| audio.heard(event.into()).is_some_and(|it| it.sound.is_ongoing()));
        search::stop(
            session,
            event.ok_or_else(|| session.expected("the number of a sound that goes on", arguments[0]))?,
        );
        Ok(Value::T)
    }),
    Command::new("print-audicon", "", "Prints the sounds that have begun and not yet decayed.", |session, _| {
        audicon_lines(session).into_iter().try_for_each(|line| session.command_output(|_| line))?;
        Ok(Value::Nil)
    }),
    Command::new("printed-audicon", "", "What `print-audicon` would print, as a string.", |session, _| {
        let text = audicon_lines(session).join("\n") + "\n";
        Ok(session.lisp.string(&text))
    }),
    Command::new(
        "set-audloc-default",
        "&rest tests",
        "Sets the search that stuffs `aural-location`, written as a request to it. It starts as `:attended nil`.",
        set_stuffing,
    )
    .quoting_rest(),
    Command::new(
        "schedule-audio-encoding-complete",
        "seconds",
        "Ends, after this time, an encoding that `:aural-encoding-hook` suspended.",
        attend::resume,
    ),
];

fn play(session: &mut Session, sound: Sound) -> Result<Value> {
    add_sound(session, sound);
    Ok(Value::T)
}

fn onset(session: &Session, time: Value, in_millis: Value) -> Result<Millis> {
    let onset = time.filled().map_or(Ok(session.now()), |time| session.time_argument(time, in_millis.is_true()))?;
    Ok(onset.min(time::END_OF_TIME))
}

/// Whether a command's durations are milliseconds too when its onset is. They are under ACT-R 7.31's conventions.
fn spans_in_millis(session: &Session, onset_in_millis: Value) -> bool {
    onset_in_millis.is_true() && !session.parameter(IN_MILLIS).is(MIXED)
}

fn new_other_sound(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let in_millis = spans_in_millis(session, arg(arguments, 7));
    let duration = session.time_argument(arguments[1], in_millis)?;
    let sound = other_sound(session, arguments[0], Some(duration), &arguments[2..], in_millis)?;
    play(session, sound)
}

/// A sound from the arguments that begin with its delay. With no duration it goes on.
fn other_sound(
    session: &mut Session,
    content: Value,
    duration: Option<Millis>,
    arguments: &[Value],
    in_millis: bool,
) -> Result<Sound> {
    let (delay, recode) =
        (session.time_argument(arguments[0], in_millis)?, session.time_argument(arguments[1], in_millis)?);
    let onset = onset(session, arg(arguments, 2), arg(arguments, 5))?;
    let or = |at, default: Symbol| arguments.get(at).copied().unwrap_or(default.into());
    let features = arguments.iter().skip(6).map(|&list| feature(session, list)).collect::<Result<Vec<_>>>()?;
    for &(_, slot, _) in &features {
        if !session.mind.types.allows(None, slot) {
            session.mind.types.extend(slot);
        }
    }
    let plain = Sound::new(or(4, SPEECH), content, onset, duration.unwrap_or(time::END_OF_TIME - onset));
    Ok(Sound { location: or(3, EXTERNAL), delay, recode, features, ..plain })
}

/// Reads a list such as `(:both volume loud)`. Strings in it stand for names, unless they are in single quotes.
fn feature(session: &mut Session, list: Value) -> Result<(Symbol, Symbol, Value)> {
    let items: Vec<_> = session.lisp.items(list).collect();
    let items: Vec<_> = items.into_iter().map(|item| session.decode_text(item)).collect();
    match items[..] {
        [Value::Symbol(chunk @ (FOR_EVENT | FOR_SOUND | FOR_BOTH)), Value::Symbol(slot), value]
            if session.is_plain_name(slot) =>
        {
            Ok((chunk, slot, value))
        }
        _ => Err(session.expected("a list of `:evt`, `:sound` or `:both`, a slot and a value", list)),
    }
}

fn set_stuffing(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let spec = session.parse_spec(arguments[0], true)?;
    if search::is_ambiguous(&spec) {
        let message = "the search that stuffs `aural-location` stays as it is";
        return Err(session.fault_at(None, "spec::repeated", message, search::ONCE_EACH).into());
    }
    session.module_mut::<Audio>().stuffing = Some(spec);
    Ok(Value::T)
}

fn audicon_lines(session: &mut Session) -> Vec<String> {
    forget_decayed(session);
    let now = session.now();
    let mut begun: Vec<_> = session.module::<Audio>().audicon.iter().filter(|heard| heard.sound.onset <= now).collect();
    begun.sort_by_key(|heard| heard.sound.onset);
    let rows = begun.into_iter().map(|heard| {
        let sound = &heard.sound;
        let [event, attended, detectable, kind, name] =
            [heard.event.into(), heard.attended.into(), heard.is_detectable(now).into(), sound.kind, heard.name.into()]
                .map(|value| session.princ(value));
        let [content, location] = [sound.content, sound.location].map(|value| session.prin1(value));
        let times = [Some(sound.onset), Some(sound.offset).filter(|_| !sound.is_ongoing())];
        let [onset, offset] = times.map(|time| session.princ(time.map(|time| moment(session, time)).into()));
        format!("{event:<15}{attended:<5}{detectable:<12}{kind:<15}{content:<18}{location:<10}{onset:>8}   {offset:>8}  {name}")
    });
    let heading = [
        "Sound event    Att  Detectable  Kind           Content           location     onset     offset  Sound ID",
        "-----------    ---  ----------  -------------  ----------------  --------     -----     ------  --------",
    ];
    heading.into_iter().map(str::to_owned).chain(rows).collect()
}
