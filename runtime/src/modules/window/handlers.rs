//! Programs that draw the visible windows themselves, and are told of each change in the messages of ACT-R's AGI.

use std::time::{Duration, Instant};

use super::item::{Item, Shape, number};
use super::{ItemId, Window, arguments, person, windows};
use crate::core::Millis;
use crate::lisp::{Command, Result, Session, Text, Value};

/// How long `process-events` waits for a handler to report a key or a click.
const NAP: Duration = Duration::from_millis(5);

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "add-virtual-window-handler",
        "action &optional display",
        "Has a command told what happens to visible windows and their items. Unless `display` is `nil`, it is asked \
         whether it will draw each.",
        |session, given| {
            let name = session.string_argument(given[0])?;
            if !session.is_command(&name) {
                return Err(session.expected_hook("a command's name", given[0]));
            }
            let (name, draws) = (session.symbols.text(&name), given.get(1).is_none_or(|it| it.is_true()));
            let handlers = handlers_mut(session);
            handlers.all.retain(|it| it.0 != name);
            handlers.all.push((name, draws));
            handlers.since.get_or_insert_with(Instant::now);
            Ok(Value::T)
        },
    )
    .without_model(),
    Command::new("remove-virtual-window-handler", "action", "Removes one.", |session, given| {
        let name = session.symbols.text(&session.string_argument(given[0])?);
        Ok((handlers_mut(session).all.extract_if(.., |it| it.0 == name).count() > 0).into())
    })
    .without_model(),
    Command::new(
        "visible-virtual-window-mouse-click",
        "window x y",
        "Reports a person's click at a point of a window that a handler draws.",
        |session, given| {
            let window = arguments::window(session, given[0])?;
            let Window { title, frame, .. } = windows(session).open[window];
            let at =
                [frame[0] + arguments::pixels(session, given[1])?, frame[1] + arguments::pixels(session, given[2])?];
            person::deliver(session, person::Input::Click(session.symbols.str(title).to_owned(), at)).map(|()| Value::T)
        },
    )
    .without_model(),
];

#[derive(Clone, Default)]
pub(super) struct Handlers {
    /// Each command, and whether it draws.
    all: Vec<(Text, bool)>,
    drawn: Vec<Drawn>,
    /// When the first was added.
    since: Option<Instant>,
}

/// A window as its handlers know it.
#[derive(Clone)]
struct Drawn {
    title: Text,
    listeners: Vec<Text>,
    /// The message that drew each item. It holds nothing that is on the heap.
    items: Vec<Vec<Value>>,
}

fn handlers(session: &Session) -> &Handlers {
    &windows(session).seat.handlers
}

fn handlers_mut(session: &mut Session) -> &mut Handlers {
    &mut person::seat_mut(session).handlers
}

/// A handler's client may have gone, and taken the command along.
fn is_alive(session: &Session, name: Text) -> bool {
    handlers(session).all.iter().any(|it| it.0 == name) && session.is_command(session.symbols.str(name))
}

fn send(session: &mut Session, name: Text, message: &[Value]) -> Result<bool> {
    if !is_alive(session, name) {
        return Ok(false);
    }
    let message = session.lisp.list(message.iter().copied());
    session.lisp.protect(message);
    session.call_hook(name.into(), &[message]).map(Value::is_true)
}

/// Those who are to be told of a new window: nobody, unless one of them will draw it.
pub(super) fn listeners(session: &mut Session) -> Result<Vec<Text>> {
    let (mut listeners, mut is_drawn) = (Vec::new(), false);
    for (name, draws) in handlers(session).all.clone() {
        let check = session.symbols.text("check").into();
        if !draws || send(session, name, &[check])? {
            listeners.push(name);
            is_drawn |= draws;
        }
    }
    Ok(if is_drawn { listeners } else { Vec::new() })
}

/// Tells a window's handlers something, if it has any.
pub(super) fn tell(session: &mut Session, title: Text, what: &str, details: &[Value]) -> Result {
    let Some(drawn) = handlers(session).drawn.iter().find(|it| it.title == title) else { return Ok(()) };
    let listeners = drawn.listeners.clone();
    let message = [&[session.symbols.text(what).into(), title.into()], details].concat();
    listeners.into_iter().try_for_each(|name| send(session, name, &message).map(drop))
}

/// Offers the handlers a visible window that has just been opened.
pub(super) fn offer(session: &mut Session, title: Text, frame: [f64; 4]) -> Result {
    let listeners = listeners(session)?;
    if listeners.is_empty() {
        return Ok(());
    }
    handlers_mut(session).drawn.push(Drawn { title, listeners, items: Vec::new() });
    tell(session, title, "open", &frame.map(number))?;
    tell(session, title, "select", &[])
}

pub(super) fn item_name(session: &mut Session, window: usize, id: ItemId) -> Value {
    let Window { first_number, ref items, .. } = windows(session).open[window];
    let name = format!("{}-{}", items[id].shape.stem(), first_number + id);
    session.symbols.text(&name).into()
}

/// What kind of item it is, its name, and how it looks.
fn drawing(session: &mut Session, window: usize, id: ItemId) -> Vec<Value> {
    let Item { shape, frame, text, color, file, .. } = windows(session).open[window].items[id];
    let ([x, y, width, height], text) = (frame.map(number), text.into());
    let color = session.symbols.text(&session.princ(color).to_lowercase()).into();
    let (kind, look) = match shape {
        Shape::Text { font_size } => ("text", vec![text, color, number(font_size)]),
        Shape::Button => ("button", vec![width, height, text, color]),
        Shape::Line => ("line", vec![width, height, color]),
        Shape::Image { .. } => ("image", vec![file.into(), width, height]),
    };
    [vec![session.symbols.text(kind).into(), item_name(session, window, id), x, y], look].concat()
}

/// Tells the handlers whatever has changed in their windows.
#[inline]
pub(super) fn update(session: &mut Session) -> Result {
    let titles: Vec<_> = handlers(session).drawn.iter().map(|it| it.title).collect();
    titles.into_iter().try_for_each(|title| update_window(session, title))
}

fn update_window(session: &mut Session, title: Text) -> Result {
    let Some(window) = windows(session).find(title) else {
        let told = tell(session, title, "close", &[]);
        handlers_mut(session).drawn.retain(|it| it.title != title);
        return told;
    };
    let contents = windows(session).open[window].contents.clone();
    let now: Vec<_> = contents.into_iter().map(|id| drawing(session, window, id)).collect();
    let Some(drawn) = handlers_mut(session).drawn.iter_mut().find(|it| it.title == title) else { return Ok(()) };
    let before = std::mem::replace(&mut drawn.items, now.clone());
    for gone in before.iter().rev().filter(|it| !now.contains(it)) {
        tell(session, title, "remove", &gone[1..2])?;
    }
    now.iter()
        .filter(|it| !before.contains(it))
        .try_for_each(|new| tell(session, title, &session.princ(new[0]), &new[1..]))
}

/// Real time, while a handler draws a window for a person.
pub(super) fn clock(session: &Session) -> Option<Millis> {
    let Handlers { drawn, since, .. } = handlers(session);
    let is_watched = drawn.iter().flat_map(|it| &it.listeners).any(|&name| is_alive(session, name));
    since.filter(|_| is_watched).map(|since| since.elapsed().as_millis() as Millis)
}

/// Lets connected programs be answered. True if a person may answer through one, whom it has waited for.
pub(super) fn attend(session: &mut Session) -> Result<bool> {
    let is_watched = clock(session).is_some();
    session.idle(if is_watched { NAP } else { Duration::ZERO }).map(|()| is_watched)
}
