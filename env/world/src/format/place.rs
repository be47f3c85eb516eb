//! A place on a map, as someone types it.

use mindfield_grammar::{Diagnostic, did_you_mean};

use crate::{Map, PERSON_RADIUS, Vec2};

impl Map {
    /// The point that `X,Y` or the name of a mark, a room or an opening stands for. It must not be in a wall.
    pub fn free_place(&self, text: &str) -> Result<Vec2, Diagnostic> {
        let point = coordinates(text).or_else(|| self.place(text)).ok_or_else(|| {
            let rooms = self.rooms().iter().map(|room| &room.name);
            let known = self.marks().keys().chain(rooms).chain(self.openings().iter().map(|opening| &opening.name));
            Diagnostic::error("map::unknown_place", format!("the map has no place named `{text}`"))
                .with_help(did_you_mean(text, known, "give X,Y in metres, or a name that `mindfield map info` lists"))
        })?;
        if self.clearance(point) > 0.0 {
            return Ok(point);
        }
        let free = self.nearest_free(point, PERSON_RADIUS).map(|free| format!("{:.1},{:.1} is free; ", free.x, free.y));
        Err(Diagnostic::error("map::blocked_place", format!("`{text}` is in a wall or off the map"))
            .with_help(format!("{}x runs east and y runs north", free.unwrap_or_default())))
    }
}

fn coordinates(text: &str) -> Option<Vec2> {
    let (x, y) = text.split_once(',')?;
    Some(Vec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?)).filter(|point| point.is_finite())
}
