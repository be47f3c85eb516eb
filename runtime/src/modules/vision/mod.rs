//! Laboratory vision: features on a display, a search among them, and attention to one place at a time.
//!
//! The `visual-location` buffer answers "where is something like this?" at once, and the `visual` buffer
//! answers "what is there?" after a shift of attention. Attention stays at a place, not on a thing: when the
//! display changes there, whatever is there now is encoded again.

mod attention;
mod chunks;
mod commands;
mod description;
mod feature;
mod locate;
mod parameters;
mod place;
mod print;
pub(super) mod scene;
mod search;
#[cfg(test)]
mod tests;
mod tracking;
mod update;
mod visicon;

pub use attention::OBJECT_CREATOR;
pub use feature::FeatureId;
pub(crate) use feature::{Description, Given};
pub use place::{approach_width, position};
pub(crate) use update::{add_feature, modify_feature};
pub use update::{delete_feature, move_cursor, show_cursor};

use self::place::Point;
use super::device::Interface;
use super::stages::{self, Stages};
use crate::core::chunk::{Op, Spec};
use crate::core::event::{Detail, Event, EventId, EventKind, LAST};
use crate::core::module::{self, BufferSpec, status_line};
use crate::core::parameter::Parameter;
use crate::core::{Millis, Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};

/// The names that vision uses.
pub(crate) mod names {
    crate::lisp::symbols! {
        VISION = "VISION", VISUAL = "VISUAL", VISUAL_LOCATION = "VISUAL-LOCATION", VISUAL_OBJECT = "VISUAL-OBJECT",
        VISICON_ID = "VISICON-ID", SCREEN_X = "SCREEN-X", SCREEN_Y = "SCREEN-Y", DISTANCE = "DISTANCE",
        SCREEN_POS = "SCREEN-POS", KIND = "KIND", VALUE = "VALUE", COLOR = "COLOR", WIDTH = "WIDTH",
        HEIGHT = "HEIGHT", SIZE = "SIZE", SCALE = "SCALE", OBJECT = "OBJECT", LOCATION = "LOCATION",
        MOVE_ATTENTION = "MOVE-ATTENTION", START_TRACKING = "START-TRACKING", ASSIGN_FINST = "ASSIGN-FINST",
        CLEAR_SCENE_CHANGE = "CLEAR-SCENE-CHANGE", CLEAR_ALL_FINSTS = "CLEAR-ALL-FINSTS",
        FIND_LOCATION = "FIND-LOCATION", SET_VISLOC_DEFAULT = "SET-VISLOC-DEFAULT", BAD_COMMAND = ":BAD-COMMAND",
        ATTENDED = "ATTENDED", SCENE_CHANGE = "SCENE-CHANGE", SCENE_CHANGE_VALUE = "SCENE-CHANGE-VALUE",
        IF_ATTENDED = ":ATTENDED", NEAREST = ":NEAREST", CENTER = ":CENTER", NEW = "NEW",
        LOWEST = "LOWEST", CURRENT = "CURRENT", CURRENT_X = "CURRENT-X", CURRENT_Y = "CURRENT-Y",
        CURRENT_DISTANCE = "CURRENT-DISTANCE", CLOCKWISE = "CLOCKWISE", COUNTERCLOCKWISE = "COUNTERCLOCKWISE",
        X_SLOT = ":X-SLOT", Y_SLOT = ":Y-SLOT", Z_SLOT = ":Z-SLOT", WIDTH_FN = ":WIDTH-FN",
    }
}

use names::*;

/// The signals that a task may monitor.
mod signals {
    crate::lisp::symbols! {
        VISICON_UPDATE = "visicon-update", VISUAL_CLEAR = "visual-clear", ATTENTION_MOVED = "update-attended-loc",
        INSTALLING = "installing-vision-device",
    }
}

/// The interface of the eyes.
pub const INTERFACE: Interface = Interface { connect: attention::connect, ..Interface::plain(VISION) };

/// How long a `clear` request keeps the module busy.
const CLEARING_TIME: Millis = 50;

static CLEAR: EventKind = EventKind::new(VISION, "CLEAR", Detail::Low, clear);
static CLEARED: EventKind = EventKind::new(VISION, stages::CLEARED, Detail::High, |session, _| {
    state(session).stages.finish_clearing();
    Ok(())
});
static FORGET_CHANGE: EventKind = EventKind::new(VISION, "CLEAR-SCENE-CHANGE", Detail::Low, |session, _| {
    state(session).scene_change = None;
    Ok(())
});
static FORGET_FINSTS: EventKind = EventKind::new(VISION, "CLEAR-ALL-FINSTS", Detail::Low, |session, _| {
    state(session).visicon.clear_finsts();
    Ok(())
});

/// The vision module.
#[derive(Clone, Debug, Default)]
pub struct Vision {
    visicon: visicon::Visicon,
    pending: update::Pending,
    attention: attention::Attention,
    tracking: Option<tracking::Tracking>,
    stock: chunks::ReusableChunks,
    layouts: place::Layouts,
    stages: Stages,
    search_failed: bool,
    /// The share of the display that the latest update changed, and when that was.
    scene_change: Option<(Value, Millis)>,
    /// What to stuff into the location buffer, if that is not the leftmost new feature.
    stuffing: Option<Spec>,
    unstuffing: Option<EventId>,
    /// The point that a search goes clockwise about.
    center: Point,
    /// The marks that count as letters when text is split into words.
    word_characters: Vec<char>,
}

impl Module for Vision {
    const NAME: &'static str = "VISION";
    const SYMBOLS: &'static [&'static str] = names::SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[
        BufferSpec::new("VISUAL-LOCATION")
            .request_parameters(&[":ATTENDED", ":NEAREST", ":CENTER"])
            .queries(&["ATTENDED"])
            .unguarded(),
        BufferSpec::new("VISUAL")
            .queries(&[
                "SCENE-CHANGE-VALUE",
                "SCENE-CHANGE",
                "MODALITY",
                "PREPARATION",
                "EXECUTION",
                "PROCESSOR",
                "LAST-COMMAND",
            ])
            .forewarned(),
    ];
    const PARAMETERS: &'static [Parameter] = parameters::PARAMETERS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;
    const SIGNALS: &'static [&'static str] = signals::SYMBOLS;
    const DEFINITIONS: &'static str = include_str!("definitions.lisp");

    fn reset(session: &mut Session) -> Result {
        // An object points at its location by name, so each location that is found needs a name of its own.
        if let Some(buffer) = session.find_buffer(VISUAL_LOCATION) {
            session.mind.buffers[buffer.index()].needs_copies = true;
        }
        Ok(())
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let implied = if buffer == VISUAL { act(session, request) } else { locate::request(session, request) };
        state(session).stages.note_request(request, Some(implied));
        Ok(())
    }

    fn describe(description: module::Description) -> module::Description {
        description.on_warning(|session, _, _| {
            state(session).pending.hold_for_request();
            Ok(())
        })
    }

    fn query(session: &Session, buffer: Symbol, query: Symbol, value: Value) -> bool {
        let vision = session.module::<Self>();
        match (buffer, query) {
            (VISUAL_LOCATION, ATTENDED) => session
                .buffer_chunk(buffer)
                .is_some_and(|chunk| vision.visicon.mark(chunks::feature_of(chunk), session.now()).passes(value)),
            (VISUAL_LOCATION, _) => module::state_is(value, false, vision.search_failed),
            (_, sym::STATE) if value.is(sym::ERROR) => vision.attention.failed,
            (_, SCENE_CHANGE) => scene_changed(session) == value.is_true(),
            (_, SCENE_CHANGE_VALUE) => {
                vision.scene_change.is_some_and(|(share, _)| session.compare(share, Op::AtLeast, value))
            }
            _ => vision.stages.query(query, value),
        }
    }

    fn status(session: &Session, buffer: Symbol) -> Vec<String> {
        if buffer == VISUAL_LOCATION {
            let marks = [("attended new", NEW.into()), ("attended nil", Value::Nil), ("attended t", Value::T)];
            return marks.map(|(line, mark)| status_line(line, Self::query(session, buffer, ATTENDED, mark))).into();
        }
        let vision = session.module::<Self>();
        let share = vision.scene_change.map(|(share, _)| share);
        let mut lines = vision.stages.status(session);
        lines.push(status_line("scene-change", scene_changed(session)));
        lines.push(format!("  {:<22}: {}", "scene-change-value", session.prin1(share.into())));
        lines
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.visicon.features.iter().for_each(|feature| feature.visit_values(visit));
        self.pending.visit_values(visit);
        self.attention.visit_values(visit);
        self.stuffing.iter().for_each(|spec| spec.visit_values(visit));
    }
}

fn state(session: &mut Session) -> &mut Vision {
    session.module_mut()
}

fn scene_changed(session: &Session) -> bool {
    let vision = session.module::<Vision>();
    vision.scene_change.is_some_and(|(share, time)| {
        session.compare(share, Op::AtLeast, session.parameter(parameters::CHANGE_THRESHOLD))
            && session.now() - time <= vision.visicon.onset_span
    })
}

/// Handles `+visual>`, and gives the command to record for a request that names none.
fn act(session: &mut Session, request: &Spec) -> Symbol {
    if state(session).pending.request_arrived() {
        session.schedule(0, LAST, update::RELEASE.event());
    }
    let event = match stages::command_of(request) {
        _ if request.is_clear_request() => Ok(CLEAR.event()),
        Some(MOVE_ATTENTION) => attention::shift_event(session, request),
        Some(START_TRACKING) => Ok(tracking::START.event()),
        Some(ASSIGN_FINST) => attention::finst_event(request),
        Some(CLEAR_SCENE_CHANGE) => Ok(FORGET_CHANGE.event()),
        Some(CLEAR_ALL_FINSTS) => Ok(FORGET_FINSTS.event()),
        _ => Err("give `cmd` one of `move-attention`, `start-tracking`, `assign-finst`, `clear-all-finsts`, \
             `clear-scene-change` and `clear`"),
    };
    match event {
        Ok(event) => drop(session.schedule(0, 0, event)),
        Err(help) => stages::refuse(session, VISUAL, help),
    }
    BAD_COMMAND
}

fn clear(session: &mut Session, _: &mut Event) -> Result {
    state(session).stages.preparation = true;
    session.schedule(CLEARING_TIME, 0, CLEARED.event());
    attention::look_away(session)?;
    let vision = state(session);
    (vision.search_failed, vision.scene_change, vision.tracking, vision.stages.execution) = (false, None, None, false);
    session.signal(signals::VISUAL_CLEAR, &[])
}

/// Sets the point that the current mind searches clockwise about.
pub(crate) fn set_center(session: &mut Session, x: f64, y: f64) {
    state(session).center = [x, y, 0.0];
}

/// The marks that the current mind reads as letters.
pub(crate) fn word_characters(session: &Session) -> &[char] {
    &session.module::<Vision>().word_characters
}

/// The slots in which the current mind's new features have their coordinates, unless they name others.
pub(crate) fn default_axes(session: &Session) -> [Symbol; 3] {
    session.module::<Vision>().layouts.default
}
