//! Making items from a command's arguments, changing them, and putting them in and out of their window.

use super::arguments::{length, pixels, window};
use super::item::{Item, Shape};
use super::person::show_change;
use super::text::Font;
use super::{BLACK, GRAY, ItemId, Viewer, Window, for_each_viewer, hide, show, windows, windows_mut};
use crate::core::command::Keys;
use crate::lisp::{Result, Session, Symbol, Text, Value, arg};
use crate::modules::vision;

/// An item, and the index of its window.
pub(super) type Handle = (usize, ItemId);

const FRAME: [&str; 4] = [":X", ":Y", ":WIDTH", ":HEIGHT"];
const TEXT_KEYS: &[&str] = &[":TEXT", ":X", ":Y", ":COLOR", ":HEIGHT", ":WIDTH", ":FONT-SIZE"];
const BUTTON_KEYS: &[&str] = &[":TEXT", ":X", ":Y", ":ACTION", ":HEIGHT", ":WIDTH", ":COLOR"];
const IMAGE_KEYS: &[&str] = &[":X", ":Y", ":WIDTH", ":HEIGHT", ":ACTION", ":CLICKABLE"];

/// Reads `:x`, `:y`, `:width` and `:height` into a frame, where they are given.
pub(super) fn read_frame(session: &Session, keys: Keys, frame: &mut [f64; 4]) -> Result {
    for ((key, read), measure) in FRAME.into_iter().zip([pixels, pixels, length, length]).zip(frame) {
        *measure = keys.value(key).filled().map_or(Ok(*measure), |given| read(session, given))?;
    }
    Ok(())
}

pub(super) fn read_text(session: &mut Session, text: Value) -> Result<Text> {
    match session.test_value(text) {
        Value::Text(text) => Ok(text),
        _ => Err(session.expected("a string", text)),
    }
}

fn read_color(session: &mut Session, color: Value, item: &mut Item) {
    item.color = session.name_from_text(color).filled().unwrap_or(item.color);
}

/// Sets whatever the keywords say of an item.
fn read_keys(session: &mut Session, keys: Keys, item: &mut Item) -> Result {
    read_frame(session, keys, &mut item.frame)?;
    read_color(session, keys.value(":COLOR"), item);
    if let Some(text) = keys.value(":TEXT").filled() {
        item.text = read_text(session, text)?;
    }
    if let (Shape::Text { font_size }, Some(size)) = (&mut item.shape, keys.value(":FONT-SIZE").filled()) {
        *font_size = length(session, size)?;
    }
    match keys.value(":ACTION").filled() {
        Some(action) if session.is_hook(session.lisp.uncons(action).map_or(action, |(first, _)| first)) => {
            item.action = action;
        }
        Some(action) => {
            let message = format!("the action `{}` is no function or command, and is ignored", session.shown(action));
            session.warn(session.fault_at(None, "window::action", message, "define it before the item is made"));
        }
        None => {}
    }
    Ok(())
}

/// Reads the ends of a line, where they are given.
fn read_ends(session: &Session, ends: &[Value], item: &mut Item) -> Result {
    for (&end, coordinates) in ends.iter().zip(item.frame.chunks_exact_mut(2)).filter(|(end, _)| end.is_true()) {
        let [x, y] = session.lisp.items(end).collect::<Vec<_>>()[..] else {
            return Err(session.expected("a point such as `(10 20)`", end));
        };
        coordinates.copy_from_slice(&[pixels(session, x)?, pixels(session, y)?].map(f64::round_ties_even));
    }
    Ok(())
}

fn blank(shape: Shape, [width, height]: [f64; 2], text: Text, color: Symbol) -> Item {
    Item {
        shape,
        frame: [0.0, 0.0, width, height],
        text,
        file: text,
        color: color.into(),
        action: Value::Nil,
        shown: false,
    }
}

/// Reads an item from the arguments that follow the window.
pub(super) type Reader = fn(&mut Session, &[Value]) -> Result<Item>;

pub(super) fn text(session: &mut Session, arguments: &[Value]) -> Result<Item> {
    let shape = Shape::Text { font_size: Font::USUAL_SIZE };
    let mut item = blank(shape, [75.0, 20.0], read_text(session, arguments[0])?, BLACK);
    read_keys(session, Keys::parse(session, &arguments[1..], &TEXT_KEYS[1..])?, &mut item).map(|()| item)
}

pub(super) fn button(session: &mut Session, arguments: &[Value]) -> Result<Item> {
    let mut item = blank(Shape::Button, [60.0, 18.0], session.symbols.text(""), GRAY);
    read_keys(session, Keys::parse(session, arguments, BUTTON_KEYS)?, &mut item).map(|()| item)
}

pub(super) fn image(session: &mut Session, arguments: &[Value]) -> Result<Item> {
    let keys = Keys::parse(session, &arguments[2..], IMAGE_KEYS)?;
    let shape = Shape::Image { clickable: keys.get(":CLICKABLE").is_none_or(Value::is_true) };
    let mut item = blank(shape, [50.0; 2], session.symbols.text(&session.princ(arguments[0])), BLACK);
    item.file = session.symbols.text(&session.princ(arguments[1]));
    read_keys(session, keys, &mut item).map(|()| item)
}

pub(super) fn line(session: &mut Session, arguments: &[Value]) -> Result<Item> {
    if arguments[..2].contains(&Value::Nil) {
        return Err(session.expected("a point such as `(10 20)`", Value::Nil));
    }
    let mut item = blank(Shape::Line, [0.0; 2], session.symbols.text(""), BLACK);
    read_color(session, arg(arguments, 2), &mut item);
    read_ends(session, &arguments[..2], &mut item).map(|()| item)
}

/// Makes an item for the window that the first argument names, and gives its name: `(TITLE "KIND-NUMBER")`.
pub(super) fn create(session: &mut Session, arguments: &[Value], read: Reader, shown: bool) -> Result<Value> {
    let (window, item) = (window(session, arguments[0])?, read(session, &arguments[1..])?);
    let stem = item.shape.stem();
    let windows = windows_mut(session);
    let id = windows.open[window].items.push(item);
    let Window { title, first_number, .. } = windows.open[window];
    windows.items_made = windows.items_made.max(first_number + id + 1);
    if shown {
        add(session, window, &[id])?;
    }
    let name = session.lisp.string(&[stem, "-", itoa::Buffer::new().format(first_number + id)].concat());
    Ok(session.lisp.list([title.into(), name]))
}

/// The item that a value names.
pub(super) fn named(session: &mut Session, name: Value) -> Result<Handle> {
    let parts: Vec<_> = session.lisp.items(name).collect();
    let mut find = || {
        let [title, label] = parts[..] else { return None };
        let title = read_text(session, title).ok()?;
        let (window, label) = (windows(session).find(title)?, session.str(label)?);
        let (stem, number) = label.rsplit_once('-')?;
        let id = number.parse::<usize>().ok()?.checked_sub(windows(session).open[window].first_number)?;
        windows(session).open[window].items.get(id)?.shape.stem().eq_ignore_ascii_case(stem).then_some((window, id))
    };
    find().ok_or_else(|| session.expected("an item of an open window, as the command that made it named it", name))
}

/// The window that the first argument names, and the items after it, all of which must be `shown` or not.
pub(super) fn listed(session: &mut Session, arguments: &[Value], shown: bool) -> Result<(usize, Vec<ItemId>)> {
    let window = window(session, arguments[0])?;
    let wanted = if shown { "an item that is in this window" } else { "an item of this window that is not in it yet" };
    let mut ids = Vec::new();
    for &name in &arguments[1..] {
        let (owner, id) = named(session, name)?;
        if owner != window || windows(session).open[window].items[id].shown != shown || ids.contains(&id) {
            return Err(session.expected(wanted, name));
        }
        ids.push(id);
    }
    Ok((window, ids))
}

pub(super) fn add(session: &mut Session, window: usize, ids: &[ItemId]) -> Result {
    let open = &mut windows_mut(session).open[window];
    ids.iter().for_each(|&id| open.items[id].shown = true);
    open.contents.extend(ids);
    let title = open.title;
    for_each_viewer(session, title, |session| ids.iter().try_for_each(|&id| show(session, window, id)))?;
    show_change(session)
}

/// Takes some items out of a window, or all.
pub(super) fn remove(session: &mut Session, window: usize, ids: Option<&[ItemId]>) -> Result {
    let chosen = |id| ids.is_none_or(|ids| ids.contains(&id));
    let Window { title, ref mut items, ref mut contents, .. } = windows_mut(session).open[window];
    contents.extract_if(.., |&mut id| chosen(id)).for_each(|id| items[id].shown = false);
    for_each_viewer(session, title, |session| {
        hide(session, title, chosen);
        Ok(())
    })?;
    show_change(session)
}

/// Changes an item of the same shape as `like`, from the arguments after its name.
pub(super) fn modify(session: &mut Session, arguments: &[Value], like: Shape) -> Result<Value> {
    let (handle @ (window, id), changes) = (named(session, arguments[0])?, &arguments[1..]);
    let mut item = windows(session).open[window].items[id].clone();
    match item.shape {
        shape if shape.stem() != like.stem() => return Err(session.expected("an item of this kind", arguments[0])),
        Shape::Line => {
            read_color(session, arg(changes, 2), &mut item);
            read_ends(session, &changes[..2], &mut item)?;
        }
        Shape::Button => read_keys(session, Keys::parse(session, changes, BUTTON_KEYS)?, &mut item)?,
        _ => read_keys(session, Keys::parse(session, changes, TEXT_KEYS)?, &mut item)?,
    }
    if like == Shape::Button || changes.iter().any(|it| it.is_true() && !it.symbol().is_some_and(Symbol::is_keyword)) {
        redraw(session, handle, &item)?;
        windows_mut(session).open[window].items[id] = item;
        show_change(session)?;
    }
    Ok(arguments[0])
}

/// Modifies the features that each mind has for an item, which must keep as many as it had, and at most one word.
fn redraw(session: &mut Session, (window, id): Handle, item: &Item) -> Result {
    let Window { title, frame, .. } = windows(session).open[window];
    let most = 1 + usize::from(item.shape == Shape::Button);
    for_each_viewer(session, title, |session| {
        let view = session.module::<Viewer>().view(title);
        let Some((_, features)) = view.and_then(|view| view.features.iter().find(|it| it.0 == id)).cloned() else {
            return Ok(());
        };
        let descriptions = item.describe(session, frame)?;
        if descriptions.len() != features.len() || features.len() > most {
            let message = "an item that a model can see is modified only if it has one word, before and after";
            return Err(session.fault_at(None, "window::modify", message, "remove it, and add a new one").into());
        }
        for (feature, description) in features.into_iter().zip(descriptions) {
            vision::modify_feature(session, feature, description.entries);
        }
        Ok(())
    })
}
