//! The keyboard's layout, and how a touch typist reaches each key.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::hand::{Finger, Place, Pose, Side, polar};
use super::keymap::Stroke;
use super::movement::{Movement, Style};

/// The rows of keys from column 0. `_` is a gap, and `|` joins a key's names, of which it reports the first.
const ROWS: [&str; 7] = [
    "ESC|escape _ F1 f2 f3 f4 _ F5 f6 f7 f8 _ F9 f10 f11 f12 _ f13|print-screen f14|scroll-lock f15|pause",
    "",
    "`|backquote 1 2 3 4 5 6 7 8 9 0 -|hyphen =|equal delete _ help home pageup _ clear keypad-=|keypad-equal \
     keypad-/|keypad-slash|keypad-divide keypad-*|keypad-asterisk|keypad-times",
    "tab q w e r t y u i o p [|left-bracket ]|right-bracket \\|backslash _ forward-delete|del end pagedown _ \
     keypad-7 keypad-8 keypad-9 keypad--|keypad-minus|keypad-hyphen",
    "caps-lock a s d f g h j k l ;|semicolon '|quote return|newline return _ _ _ _ _ \
     keypad-4 keypad-5 keypad-6 keypad-+|keypad-plus",
    "shift|left-shift z x c v b n m ,|comma .|period|dot /|slash right-shift right-shift right-shift _ _ up-arrow _ _ \
     keypad-1 keypad-2 keypad-3 enter|keypad-enter",
    "control|left-control option|left-option command|left-command space space space space space space space space \
     right-command right-option right-control _ left-arrow down-arrow right-arrow _ \
     keypad-0 keypad-0 keypad-.|keypad-dot|keypad-period enter",
];

/// The part of the space bar that lies under the left thumb.
const SPACE: Place = [5.0, 6.0];

struct Layout {
    /// By name in lower case. A wide key is aimed at where it begins.
    places: FxHashMap<String, Place>,
    names: [Vec<&'static str>; 7],
}

static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
    let mut layout = Layout { places: [("space".to_owned(), SPACE)].into_iter().collect(), names: Default::default() };
    for (row, keys) in ROWS.iter().enumerate() {
        for (column, names) in keys.split_whitespace().enumerate() {
            layout.names[row].extend(names.split('|').next());
            for name in names.split('|').filter(|&name| name != "_") {
                layout.places.entry(name.to_lowercase()).or_insert([column as f32, row as f32]);
            }
        }
    }
    layout
});

/// Where the key with this name is, in any letter case.
pub(super) fn place_of(name: &str) -> Option<Place> {
    LAYOUT.places.get(name).or_else(|| LAYOUT.places.get(&name.to_lowercase())).copied()
}

/// The name that the key at a place reports.
pub(super) fn key_at([x, y]: Place) -> Option<&'static str> {
    let index = |part: f32| (part >= 0.0 && part.fract() == 0.0).then_some(part as usize);
    LAYOUT.names.get(index(y)?)?.get(index(x)?).copied().filter(|&name| name != "_")
}

/// Every name of every key.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ROWS.iter().flat_map(|row| row.split([' ', '|'])).filter(|name| !matches!(*name, "" | "_"))
}

/// Each place that has a key, with that key's names.
pub(super) fn keys() -> impl Iterator<Item = (Place, &'static str)> {
    let row = |(y, keys): (usize, &'static str)| {
        keys.split_whitespace().enumerate().map(move |(x, names)| ([x as f32, y as f32], names))
    };
    ROWS.into_iter().enumerate().flat_map(row).filter(|&(_, names)| names != "_")
}

/// How a touch typist strikes the key at a place. The function keys and the arrow block have no such habit.
pub(super) fn stroke(key: Place) -> Option<Stroke> {
    let (side, finger) = match (key[0] as u8, key[1] as u8) {
        (_, 0) | (14..=18, _) => return None,
        (5, 6) => (Side::Left, Finger::Thumb),
        (19, 6) => (Side::Right, Finger::Thumb),
        (0 | 1, _) => (Side::Left, Finger::Pinkie),
        (2, _) => (Side::Left, Finger::Ring),
        (3, _) => (Side::Left, Finger::Middle),
        (4 | 5, _) => (Side::Left, Finger::Index),
        (6 | 7 | 19, _) => (Side::Right, Finger::Index),
        (8 | 20, _) => (Side::Right, Finger::Middle),
        (9 | 21, _) => (Side::Right, Finger::Ring),
        _ => (Side::Right, Finger::Pinkie),
    };
    let from = if key[0] >= Pose::KEYPAD.at[0] { Pose::KEYPAD } else { Pose::home(side) };
    let (distance, direction) = polar(from.fingertip(finger), key);
    // ACT-R's reaches have two decimals. Its right hand's 45 degrees are rounded down, which decides whether
    // they count as a new direction, and so is its longest reach.
    let hundredths = |exact: f32| match (exact * 100.0).round() {
        near if side == Side::Right && matches!(near.abs(), 79.0 | 361.0) => (near - near.signum()) / 100.0,
        near => near / 100.0,
    };
    let mut movement = Movement::punch(side, finger);
    if distance > 0.0 {
        let [distance, direction] = [distance, direction].map(|exact| hundredths(exact).into());
        movement = Movement { style: Style::PeckRecoil, distance, direction, ..movement };
    }
    Some(Stroke { side, movement, from: Some(from) })
}

#[cfg(test)]
mod tests {
    use super::super::hand::displaced;
    use super::*;

    #[test]
    fn every_stroke_lands_on_its_key() {
        for name in names() {
            let key = place_of(name).expect("every name has a place");
            let Some(Stroke { movement, from: Some(from), .. }) = stroke(key) else { continue };
            let [distance, direction] = [movement.distance, movement.direction].map(|it| it.float().unwrap_or(0.0));
            let finger = movement.finger.expect("a finger strikes it");
            assert_eq!(displaced(from.fingertip(finger), distance, direction), key, "{name}");
        }
    }

    #[test]
    fn a_key_reports_its_first_name() {
        let reported = ["Period", "newline", "Q", "_"].map(|name| place_of(name).and_then(key_at));
        assert_eq!(reported, [Some("."), Some("return"), Some("q"), None]);
        assert_eq!([[-1.0, 4.0], [1.5, 4.0], [30.0, 4.0], [14.0, 4.0]].map(key_at), [None; 4]);
    }
}
