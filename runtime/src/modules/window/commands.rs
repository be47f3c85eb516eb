//! The commands for experiment windows and their items.

use super::arguments::window;
use super::item::Shape;
use super::items::{self, create, modify, read_frame, read_text};
use super::person::show_change;
use super::{Window, for_each_viewer, windows, windows_mut};
use crate::core::command::Keys;
use crate::lisp::{Command, Handler, Result, Session, Value, arg};
use crate::modules::device;

const TEXT: &str = "window text &key x y color height width font-size";
const BUTTON: &str = "window &key text x y action height width color";
const LINE: &str = "window start end &optional color";
const IMAGE: &str = "window text file &key x y width height action clickable";

const fn command(name: &'static str, arguments: &'static str, help: &'static str, handler: Handler) -> Command {
    Command::new(name, arguments, help, handler).without_model()
}

pub(super) const COMMANDS: &[Command] = &[
    command(
        "open-exp-window",
        "title &key visible width height x y",
        "Opens a window for `install-device`, 300 pixels square at (300, 300), in place of any with that title. A \
         person can be shown it unless `:visible` is `nil`. Other commands take the window, its title, or `nil` when only one is open.",
        open,
    ),
    command(
        "close-exp-window",
        "&optional window",
        "Closes a window, and removes it from every model.",
        |session, it| {
            let window = window(session, arg(it, 0))?;
            close(session, window).map(|()| Value::T)
        },
    ),
    command("close-all-exp-windows", "", "Closes every window.", |session, _| {
        let count = windows(session).open.len();
        while let Some(last) = windows(session).open.len().checked_sub(1) {
            close(session, last)?;
        }
        Ok(session.lisp.list(vec![Value::T; count]))
    }),
    command("select-exp-window", "&optional window", "True if the window is open.", |session, it| {
        window(session, arg(it, 0)).map(|_| Value::T)
    }),
    command("clear-exp-window", "&optional window", "Takes every item out of a window.", |session, it| {
        let window = window(session, arg(it, 0))?;
        items::remove(session, window, None).map(|()| Value::T)
    }),
    command(
        "add-items-to-exp-window",
        "window &rest items",
        "Puts items that were made for it in a window.",
        |session, it| {
            let (window, ids) = items::listed(session, it, false)?;
            items::add(session, window, &ids).map(|()| Value::T)
        },
    ),
    command("remove-items-from-exp-window", "window &rest items", "Takes items out of a window.", |session, it| {
        let (window, ids) = items::listed(session, it, true)?;
        items::remove(session, window, Some(&ids)).map(|()| Value::T)
    }),
    command(
        "add-text-to-exp-window",
        TEXT,
        "Puts text in a window, and gives the item. Each word is a feature of kind `text`.",
        |session, it| create(session, it, items::text, true),
    ),
    command("create-text-for-exp-window", TEXT, "Makes text without putting it in the window.", |session, it| {
        create(session, it, items::text, false)
    }),
    command(
        "modify-text-for-exp-window",
        "item &key text x y color height width font-size",
        "Changes text. While a model can see it, it must be one word.",
        |session, it| modify(session, it, Shape::Text { font_size: 0.0 }),
    ),
    command(
        "add-button-to-exp-window",
        BUTTON,
        "Puts a button in a window, and gives the item. It is a feature of kind `oval`, and one for each word on it. \
         A click calls the action: a function, a command, or a list of either and its arguments.",
        |session, it| create(session, it, items::button, true),
    ),
    command(
        "create-button-for-exp-window",
        BUTTON,
        "Makes a button without putting it in the window.",
        |session, it| create(session, it, items::button, false),
    ),
    command(
        "modify-button-for-exp-window",
        "item &key text x y action height width color",
        "Changes a button. While a model can see it, it must keep its one word, or stay without any.",
        |session, it| modify(session, it, Shape::Button),
    ),
    command(
        "add-line-to-exp-window",
        LINE,
        "Puts a line between two points such as `(10 20)` in a window, and gives the item. It is a feature of kind \
         `line`, whose value is its angle from the vertical in degrees.",
        |session, it| create(session, it, items::line, true),
    ),
    command("create-line-for-exp-window", LINE, "Makes a line without putting it in the window.", |session, it| {
        create(session, it, items::line, false)
    }),
    command(
        "modify-line-for-exp-window",
        "item start end &optional color",
        "Changes a line. An end that is `nil` stays where it is.",
        |session, it| modify(session, it, Shape::Line),
    ),
    command(
        "add-image-to-exp-window",
        IMAGE,
        "Puts an image in a window, and gives the item. It is a feature of kind `image` whose value is the text; the \
         file is not read. A click calls the action with the text and the point, unless it has arguments of its own.",
        |session, it| create(session, it, items::image, true),
    ),
    command("create-image-for-exp-window", IMAGE, "Makes an image without putting it in the window.", |session, it| {
        create(session, it, items::image, false)
    }),
];

fn open(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (title, mut frame) = (read_text(session, arguments[0])?, [300.0; 4]);
    let keys = Keys::parse(session, &arguments[1..], &[":VISIBLE", ":WIDTH", ":HEIGHT", ":X", ":Y"])?;
    read_frame(session, keys, &mut frame)?;
    if let Some(old) = windows(session).find(title) {
        close(session, old)?;
    }
    let first_number = windows(session).items_made;
    let (is_visible, items) = (keys.get(":VISIBLE").is_none_or(Value::is_true), crate::support::Paged::default());
    let window = Window { title, frame, is_visible, first_number, items, contents: Vec::new() };
    let list = window.device().to_list(session);
    windows_mut(session).open.push(window);
    show_change(session).map(|()| list)
}

fn close(session: &mut Session, window: usize) -> Result {
    let window = windows_mut(session).open.remove(window);
    for_each_viewer(session, window.title, |session| device::remove(session, window.device()).map(drop))?;
    show_change(session)
}
