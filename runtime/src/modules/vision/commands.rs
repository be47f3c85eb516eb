//! The commands of vision.

use mindfield_grammar::Diagnostic;

use super::attention::{self, Focus};
use super::names::*;
use super::{Vision, chunks, default_axes, description, locate, place, print, set_center, state, update};
use crate::core::time;
use crate::lisp::{Command, Result, Session, Value, arg};
use crate::modules::device;

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "add-visicon-features",
        "&rest features",
        "Adds features to the display, and gives their names. Each is a list such as `(isa (visual-location text) \
         screen-x 10 screen-y 20 value (text \"cat\"))`, where a pair gives the location and the object a value each. \
         `:x-slot`, `:y-slot` and `:z-slot` name other slots for its position, and `:width-fn` gives its width along \
         a cursor's path.",
        add_features,
    ),
    Command::new(
        "modify-visicon-features",
        "&rest changes",
        "Changes features. Each change is a list of a feature's name, and slots with their new values.",
        |session, arguments| {
            Ok(for_each(session, arguments, |session, list| {
                let (id, changes) = description::change(session, list)?;
                update::modify_feature(session, id, changes);
                Ok(id.name().into())
            }))
        },
    ),
    Command::new("delete-visicon-features", "&rest names", "Takes features off the display.", |session, arguments| {
        Ok(for_each(session, arguments, |session, name| {
            let id = description::known_feature(session, name)?;
            update::delete_feature(session, id);
            Ok(id.name().into())
        }))
    }),
    Command::new("delete-all-visicon-features", "", "Takes every feature off the display.", |session, _| {
        let ids: Vec<_> = session.module::<Vision>().visicon.features.iter().rev().map(|it| it.id).collect();
        for id in ids {
            update::delete_feature(session, id);
        }
        update::schedule(session);
        Ok(Value::T)
    }),
    Command::new("print-visicon", "", "Prints a table of the features on the display.", |session, _| {
        let table = print::table(session);
        session.command_output(|_| table).map(|()| Value::Nil)
    }),
    Command::new("printed-visicon", "", "That table as a string.", |session, _| {
        let table = print::table(session);
        Ok(session.lisp.string(&table))
    }),
    Command::new(
        "set-visloc-default",
        "&rest tests",
        "Sets the search by which the `visual-location` buffer is stuffed: at first, `screen-x lowest :attended new`.",
        set_stuffing,
    )
    .quoting_rest()
    .self_contained(),
    Command::new(
        "remove-visual-finsts",
        "&optional make-new restuff",
        "Forgets which features were attended. It can also make them all new, and stuff the location buffer.",
        |session, arguments| {
            let onset = arg(arguments, 0).is_true().then_some(session.now());
            state(session).visicon.refresh(onset);
            if arg(arguments, 1).is_true() {
                locate::stuff(session);
            }
            Ok(Value::Nil)
        },
    ),
    Command::new(
        "attend-visual-coordinates",
        "x y &optional distance",
        "Puts attention at a place at once, without encoding what is there.",
        attend_coordinates,
    ),
    Command::new(
        "set-visual-center-point",
        "x y",
        "Sets the point that `:nearest clockwise` turns about. Installing a window sets it to the window's middle.",
        |session, arguments| {
            let (x, y) = (session.number_argument(arguments[0])?, session.number_argument(arguments[1])?);
            set_center(session, x.into(), y.into());
            Ok(session.lisp.list(arguments.iter().copied()))
        },
    ),
    Command::new(
        "set-default-vis-loc-slots",
        "x y z",
        "Names the slots that hold the position of a new feature: at first, `screen-x screen-y distance`.",
        set_axes,
    )
    .quoting(),
    Command::new(
        "chunk-to-visual-position",
        "chunk",
        "The x, y and distance of a location or of an object, as a list; `nil` if it lacks any.",
        |session, arguments| {
            let name = session.name_from_text(arguments[0]);
            let found = session.chunk_named(name).and_then(|chunk| place::position(session, chunk));
            Ok(session.lisp.list(found.into_iter().flatten()))
        },
    ),
    Command::new(
        "add-word-characters",
        "&rest characters",
        "Makes marks such as `-` count as letters when a window's text is split into words.",
        add_word_characters,
    ),
    Command::new(
        "schedule-encoding-complete",
        "delay",
        "Ends, this many seconds from now, the shift of attention whose time `:visual-encoding-hook` left open.",
        |session, arguments| {
            let delay = time::millis_of(arguments[0]).unwrap_or(-1);
            if !attention::finish_encoding_after(session, delay) {
                let help = "call it once after each time that `:visual-encoding-hook` returns `t`";
                session.complain("vision::attention", "no encoding is waiting for its time", help);
            }
            Ok(Value::Nil)
        },
    ),
    Command::new("proc-display", "&rest ignored", "Does nothing: the display updates itself.", |session, _| {
        let help = "remove the call: windows and `add-visicon-features` update the display by themselves";
        Err(session.fault_at(None, "vision::obsolete", "`proc-display` has no effect", help).into())
    })
    .without_model(),
];

/// Applies an edit to each argument, and lists the results, with `nil` and a warning for each that is refused.
fn for_each(
    session: &mut Session,
    arguments: &[Value],
    edit: fn(&mut Session, Value) -> std::result::Result<Value, Diagnostic>,
) -> Value {
    let mut results = Vec::with_capacity(arguments.len());
    for &argument in arguments {
        results.push(edit(session, argument).unwrap_or_else(|fault| {
            session.model_warning(None, |_| fault);
            Value::Nil
        }));
    }
    update::schedule(session);
    session.lisp.list(results)
}

fn add_features(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    Ok(for_each(session, arguments, |session, list| {
        let description = description::feature(session, list)?;
        update::add_feature(session, description);
        let last = session.module::<Vision>().visicon.features.len() - 1;
        Ok(chunks::publish(session, last).into())
    }))
}

fn set_stuffing(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let tests = description::items(session, arguments[0]);
    let tests = session.lisp.list(tests);
    let spec = session.parse_spec(tests, false)?;
    if let Some(help) = locate::flaw(&spec) {
        return Err(session.fault_at(None, "vision::search", "this search cannot be the default", help).into());
    }
    state(session).stuffing = Some(spec);
    Ok(Value::T)
}

fn attend_coordinates(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let distance = arg(arguments, 2).filled().unwrap_or(device::viewing_distance(session).into());
    let coordinates = [arguments[0], arguments[1], distance];
    coordinates.iter().try_for_each(|&value| session.number_argument(value).map(drop))?;
    let location = session.new_name(VISUAL_LOCATION);
    session.create_chunk(location, default_axes(session).into_iter().zip(coordinates));
    attention::set_focus(session, Some(Focus { location, coordinates })).map(|()| Value::T)
}

fn set_axes(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let mut axes = default_axes(session);
    for (at, &given) in arguments.iter().enumerate() {
        let name = session.name_from_text(given);
        let slot = description::known_slot(session, name).filter(|slot| !axes[..at].contains(slot));
        axes[at] =
            slot.ok_or_else(|| session.expected("a slot of some chunk type, other than the other two", given))?;
    }
    state(session).layouts.default = axes;
    Ok(session.lisp.list(axes.map(Value::from)))
}

fn add_word_characters(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    for &argument in arguments {
        let text = session.princ(argument);
        let known = &mut state(session).word_characters;
        if let [character] = text.chars().collect::<Vec<_>>()[..]
            && !known.contains(&character)
        {
            known.insert(0, character);
        }
    }
    let known = state(session).word_characters.clone();
    Ok(session.lisp.list(known.into_iter().map(Value::character)))
}
