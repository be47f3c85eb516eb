//! Experiment windows: text, buttons, lines and images, which become features for each mind that installs one.
//!
//! Windows belong to the session and outlive a reset. What a mind has made of them belongs to that mind. A window
//! is drawn only for a [`Person`], and in a replay.

mod arguments;
mod commands;
mod item;
mod items;
mod person;
mod text;
mod view;

use smallvec::SmallVec;

use self::item::{Item, Shape};
pub use self::person::{Input, Person, seat};
pub use self::view::{ItemView, WindowView};
pub(crate) use self::view::{changes, views};
use super::device::{self, Device, Driver};
use super::vision::{self, FeatureId};
use crate::core::module::{Description, Hook, Moment, State};
use crate::core::{MindId, Module};
use crate::lisp::{Command, Result, Session, Symbol, Text, Value};

crate::lisp::symbols! {
    TEXT = "TEXT", OVAL = "OVAL", LINE = "LINE", IMAGE = "IMAGE", BLACK = "BLACK", GRAY = "GRAY",
    END1_X = "END1-X", END1_Y = "END1-Y", END2_X = "END2-X", END2_Y = "END2-Y",
}

const MODULE: Symbol = Symbol::of(Viewer::NAME);

/// How a window is installed in a mind.
pub(crate) const DRIVER: Driver = Driver { install, remove, ..Driver::plain(device::EXP_WINDOW) };

/// An item's place among all that were made for its window.
type ItemId = usize;

#[derive(Clone, Debug)]
struct Window {
    title: Text,
    /// Its left, top, width and height on the display, in pixels.
    frame: [f64; 4],
    /// Whether a person may be shown it.
    is_visible: bool,
    /// The number in the name of its first item. Those of the others follow on, and then a later window's.
    first_number: usize,
    /// Every item that was made for it, since a task may show any of them again.
    items: crate::support::Paged<Item>,
    /// Those that are in it now, in the order that they were added.
    contents: Vec<ItemId>,
}

impl Window {
    fn device(&self) -> Device {
        Device::new(device::VISION, device::EXP_WINDOW).with(self.title)
    }
}

/// A session's windows.
#[derive(Clone, Default)]
struct Windows {
    /// Oldest first.
    open: Vec<Window>,
    /// The minds that have installed one, in the order in which they see a change.
    viewers: Vec<MindId>,
    items_made: usize,
    /// How often any of this may have changed.
    changes: u64,
    seat: person::Seat,
}

impl Windows {
    /// The window with this title, in any case.
    fn find(&self, title: Text) -> Option<usize> {
        self.open.iter().position(|window| window.title.eq_ignore_case(title))
    }
}

impl State for Windows {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        self.open.iter().flat_map(|window| window.items.iter()).flat_map(Item::values).for_each(visit);
    }
}

fn windows(session: &Session) -> &Windows {
    session.session_state(MODULE)
}

fn windows_mut(session: &mut Session) -> &mut Windows {
    let windows: &mut Windows = session.session_state_mut(MODULE);
    windows.changes += 1;
    windows
}

/// The features that one mind has for one window's items.
#[derive(Clone, Debug)]
struct View {
    title: Text,
    features: Vec<(ItemId, SmallVec<[FeatureId; 2]>)>,
}

/// The windows that a mind has installed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Viewer {
    views: Vec<View>,
}

impl Module for Viewer {
    const NAME: &'static str = "AGI";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;

    fn describe(description: Description) -> Description {
        description
            .session_state(Windows::default())
            .commands(person::COMMANDS)
            .hook(Hook::at(Moment::Discard, move_to_back))
            .hook(Hook::at(Moment::ClearAll, forget_windows))
    }
}

/// Models are reset in order of definition, and from then on see changes in that order.
fn move_to_back(session: &mut Session) -> Result {
    person::note_reset(session);
    if let Some(at) = windows(session).viewers.iter().position(|&mind| mind == session.mind.id) {
        windows_mut(session).viewers[at..].rotate_left(1);
    }
    Ok(())
}

fn forget_windows(session: &mut Session) -> Result {
    let all = windows_mut(session);
    *all = Windows { changes: all.changes, seat: std::mem::take(&mut all.seat), ..Windows::default() };
    person::show_change(session)
}

impl Viewer {
    fn view(&self, title: Text) -> Option<&View> {
        self.views.iter().find(|view| view.title.eq_ignore_case(title))
    }

    fn view_mut(&mut self, title: Text) -> Option<&mut View> {
        self.views.iter_mut().find(|view| view.title.eq_ignore_case(title))
    }
}

/// Does some work in each mind that has installed a window.
fn for_each_viewer(session: &mut Session, title: Text, mut work: impl FnMut(&mut Session) -> Result) -> Result {
    let mut next = 0;
    while let Some(&mind) = windows(session).viewers.get(next) {
        next += 1;
        if session.model_name(mind).is_some()
            && session.mind_of(mind).state::<Viewer>(MODULE).is_some_and(|it| it.view(title).is_some())
        {
            session.with_mind(mind, |session| session.with_models_locked(&mut work))?;
        }
    }
    Ok(())
}

/// Gives the current mind features for an item of a window that it has installed.
fn show(session: &mut Session, window: usize, id: ItemId) -> Result {
    let Window { title, frame, ref items, .. } = windows(session).open[window];
    let descriptions = items[id].clone().describe(session, frame)?;
    let features = descriptions.into_iter().map(|description| vision::add_feature(session, description)).collect();
    if let Some(view) = session.module_mut::<Viewer>().view_mut(title) {
        view.features.push((id, features));
    }
    Ok(())
}

/// Deletes the current mind's features for some of a window's items.
fn hide(session: &mut Session, title: Text, chosen: impl Fn(ItemId) -> bool) {
    let Some(view) = session.module_mut::<Viewer>().view_mut(title) else { return };
    let hidden: Vec<_> = view.features.extract_if(.., |(id, _)| chosen(*id)).flat_map(|(_, ids)| ids).collect();
    for feature in hidden.into_iter().rev() {
        vision::delete_feature(session, feature);
    }
}

fn window_of(session: &Session, device: Device) -> Option<usize> {
    let Value::Text(title) = device.detail else { return None };
    windows(session).find(title).filter(|_| device.interface == device::VISION)
}

fn install(session: &mut Session, device: Device) -> Result<bool> {
    let unknown =
        |session: &mut Session| device.fault(session, "is no open window", "install what `open-exp-window` gave");
    let frame = window_of(session, device).map(|at| windows(session).open[at].frame).ok_or_else(|| unknown(session))?;
    install_controls(session, frame)?;
    // A monitor of the cursor may have closed windows meanwhile.
    let window = window_of(session, device).ok_or_else(|| unknown(session))?;
    let [x, y, width, height] = frame;
    vision::set_center(session, x + item::half(width), y + item::half(height));
    let mind = session.mind.id;
    if !windows(session).viewers.contains(&mind) {
        windows_mut(session).viewers.push(mind);
    }
    let Window { title, ref items, ref contents, .. } = windows(session).open[window];
    let mut order: Vec<_> = contents.iter().rev().copied().collect();
    if session.parameter(device::STABLE_NAMES).is_true() {
        order.sort_by(|&a, &b| items[a].compare(&items[b]));
    }
    windows_mut(session).changes += 1;
    session.module_mut::<Viewer>().views.push(View { title, features: Vec::new() });
    order.into_iter().try_for_each(|id| show(session, window, id)).map(|()| true)
}

/// Installs what a mind needs to answer a window, where it has not got it yet.
fn install_controls(session: &mut Session, [x, y, ..]: [f64; 4]) -> Result {
    let mouse = session.symbols.text("mouse");
    let supply = |session: &mut Session, device: Device| {
        let present =
            device::installed(session).iter().any(|it| (it.interface, it.kind) == (device.interface, device.kind));
        Ok::<_, crate::lisp::Error>(!present && device::install(session, device)?)
    };
    supply(session, Device::new(device::MOTOR, device::KEYBOARD))?;
    supply(session, Device::new(device::SPEECH, device::MICROPHONE))?;
    if session.parameter(device::NEEDS_MOUSE).is_nil() {
        return Ok(());
    }
    if supply(session, Device::new(device::MOTOR, device::CURSOR).with(mouse))? {
        let (command, corner) = (session.symbols.read("set-cursor-position-fct"), [x, y].map(item::number));
        let corner = session.lisp.list(corner);
        session.call(command.into(), &[corner])?;
    }
    if session.parameter(device::PROCESS_CURSOR).is_true() {
        supply(session, Device::new(device::VISION, device::CURSOR).with(mouse))?;
    }
    Ok(())
}

fn remove(session: &mut Session, device: Device) -> Result {
    if let Value::Text(title) = device.detail {
        hide(session, title, |_| true);
        windows_mut(session).changes += 1;
        session.module_mut::<Viewer>().views.retain(|view| !view.title.eq_ignore_case(title));
    }
    Ok(())
}

/// Clicks at a point of the display, in each window that the current mind has installed. Of the buttons and
/// images there, the one that was added last calls its action.
pub(crate) fn click(session: &mut Session, at: [Value; 2]) -> Result {
    let (Some(x), Some(y), Some(viewer)) = (at[0].number(), at[1].number(), session.mind.state::<Viewer>(MODULE))
    else {
        return Ok(());
    };
    let seen = windows(session).open.iter().rev().filter(|it| viewer.view(it.title).is_some());
    let titles: SmallVec<[_; 2]> = seen.filter(|it| item::contains(it.frame, x, y)).map(|it| it.title).collect();
    titles.into_iter().try_for_each(|title| click_in(session, title, x, y))
}

/// Clicks at a point of the display, in one window.
fn click_in(session: &mut Session, title: Text, x: f64, y: f64) -> Result {
    let Some(window) = windows(session).find(title).map(|at| &windows(session).open[at]) else { return Ok(()) };
    let (x, y) = (x - window.frame[0], y - window.frame[1]);
    let takes_clicks = |item: &&Item| matches!(item.shape, Shape::Button | Shape::Image { clickable: true });
    let mut items = window.contents.iter().rev().map(|&id| &window.items[id]).filter(takes_clicks);
    items.find(|item| item::contains(item.frame, x, y)).cloned().map_or(Ok(()), |item| item.click(session, x, y))
}
