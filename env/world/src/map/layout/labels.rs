//! Checks the names that a map gives to its rooms.

use std::collections::HashMap;

use crate::{Map, MapError, Vec2};

impl Map {
    /// Each label that names no room of its own, by its place in the blueprint, with the reason.
    pub(crate) fn misplaced_labels(&self) -> impl Iterator<Item = (usize, MapError)> {
        let labels = &self.blueprint().rooms;
        let mut uses = HashMap::new();
        if !labels.is_empty() {
            let rooms = self.rooms().iter().map(|room| &room.name);
            let others = self.openings().iter().map(|opening| &opening.name).chain(self.marks().keys());
            rooms.chain(others).for_each(|name| *uses.entry(name.to_lowercase()).or_insert(0) += 1);
        }
        labels.iter().enumerate().filter_map(move |(index, label)| {
            let (name, Vec2 { x, y }) = (&label.name, label.at);
            let (cause, help) = match self.room_at(label.at).map(|room| &self.room(room).name) {
                None => {
                    (format!("the room `{name}` is at {x}, {y}, in a wall or off the map"), "move it onto its floor")
                }
                Some(other) if other != name => (
                    format!("`{other}` and `{name}` are one room, since no opening parts them"),
                    "put a door or a doorway between them, or name only one",
                ),
                Some(_) if uses[&name.to_lowercase()] > 1 => {
                    (format!("the room `{name}` has the name of another room, an opening or a mark"), "rename it")
                }
                Some(_) => return None,
            };
            Some((index, MapError::new(cause, help)))
        })
    }
}
