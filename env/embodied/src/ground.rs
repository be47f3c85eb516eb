//! A map with the names that rule files know it by: places, routes, rooms, openings, corners and walls.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::{IndexMap, IndexSet};
use mindfield_runtime::Symbol;
use mindfield_world::{Map, OpeningId, RoomId, Vec2};

use crate::facts::{Facts, symbol_of};
use crate::words::{BEND_N, CORNER_N, WALL_N};

/// A named point.
#[derive(Clone, Debug)]
pub struct Place {
    /// Its name, such as `target-2`.
    pub name: String,
    /// The name of the set that it belongs to, such as `target`; its own name if it stands alone.
    pub set: String,
    /// Where it is.
    pub position: Vec2,
    /// What else `space` reports of it.
    pub slots: Facts,
    /// The only side that knows of it, if others do not.
    pub side: Option<Symbol>,
}

/// A named line to walk along.
#[derive(Clone, Debug)]
pub struct Path {
    /// Its name.
    pub name: String,
    /// Its waypoints.
    pub points: Vec<Vec2>,
    /// Whether the last waypoint leads back to the first.
    pub closed: bool,
}

/// What a name on the map refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Landmark {
    Room(RoomId),
    Opening(OpeningId),
    Corner(RoomId, usize),
    Bend(RoomId, usize),
    Wall(usize),
}

/// The names of a map's rooms and their parts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub rooms: Vec<Symbol>,
    pub openings: Vec<Symbol>,
    /// The number of each room's first corner, and of its first bend.
    pub first: Vec<[u32; 2]>,
    landmarks: HashMap<Symbol, Landmark>,
}

/// A map and its names. Build it once and share it: every simulation on it takes an `Arc`.
#[derive(Clone, Debug)]
pub struct Ground {
    map: Arc<Map>,
    places: IndexMap<Symbol, Place>,
    routes: IndexMap<Symbol, Path>,
    /// Every name that a mind must know how to spell, less any number at its end.
    stems: IndexSet<String>,
    /// The names that its places hold in their slots.
    slot_words: IndexSet<Symbol>,
    /// Finding rooms takes time, and minds in open country never ask.
    layout: OnceLock<Layout>,
    /// What other modules have worked out from the map.
    derived: Arc<Mutex<Vec<Arc<dyn Any + Send + Sync>>>>,
}

impl Ground {
    /// A map with its own marks and routes.
    pub fn new(map: Arc<Map>) -> Self {
        let mut ground = Self {
            map: Arc::clone(&map),
            places: IndexMap::new(),
            routes: IndexMap::new(),
            stems: IndexSet::new(),
            slot_words: IndexSet::new(),
            layout: OnceLock::new(),
            derived: Arc::default(),
        };
        for (name, &position) in map.marks() {
            ground.add_place(Place {
                name: name.clone(),
                set: name.clone(),
                position,
                slots: Facts::default(),
                side: None,
            });
        }
        ground.stems.extend(map.blueprint().rooms.iter().flat_map(|room| [stem(&room.name), stem(&room.kind)]));
        for (name, points) in map.routes().iter().filter(|(_, points)| !points.is_empty()) {
            let closed = points.len() > 2 && points.first() == points.last();
            ground.add_route(Path {
                name: name.clone(),
                points: points[..points.len() - usize::from(closed)].to_vec(),
                closed,
            });
        }
        ground
    }

    /// The same places and routes on another map, such as a surveyed one.
    #[must_use]
    pub fn on(&self, map: Arc<Map>) -> Self {
        Self { map, layout: OnceLock::new(), derived: Arc::default(), ..self.clone() }
    }

    /// Adds a place, or moves the one of that name.
    pub fn add_place(&mut self, place: Place) {
        self.slot_words.extend(place.slots.words());
        self.insert(place);
    }

    fn insert(&mut self, place: Place) {
        self.stems.extend([stem(&place.name), stem(&place.set)]);
        self.places.insert(symbol_of(&place.name), place);
    }

    /// Adds a route, and its waypoints as the places `NAME-1`, `NAME-2` and so on.
    pub fn add_route(&mut self, route: Path) {
        let name = |index: usize| format!("{}-{}", route.name, index + 1);
        for (index, &position) in route.points.iter().enumerate() {
            let next = Some((index + 1) % route.points.len()).filter(|&next| next > 0 || route.closed);
            let slots = Facts::default().with("route", route.name.as_str());
            let slots = slots.with("next", next.map(name).as_deref().unwrap_or("nil"));
            self.insert(Place { name: name(index), set: route.name.clone(), position, slots, side: None });
        }
        self.routes.insert(symbol_of(&route.name), route);
    }

    /// The map.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// The one value of this type that all minds on this ground share: a place to keep what is worked out from the map.
    pub fn derived<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut all = self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().find_map(|value| Arc::clone(value).downcast().ok()).unwrap_or_else(|| {
            let value = Arc::<T>::default();
            all.push(value.clone());
            value
        })
    }

    /// Every place, by the symbol that rule files know it as.
    pub fn places(&self) -> &IndexMap<Symbol, Place> {
        &self.places
    }

    /// Every route, by the symbol that rule files know it as.
    pub fn routes(&self) -> &IndexMap<Symbol, Path> {
        &self.routes
    }

    /// The place of that name, or else every place in the set of that name.
    pub fn places_called(&self, name: &str) -> Vec<&Place> {
        let in_set = || self.places.values().filter(|place| place.set.eq_ignore_ascii_case(name)).collect();
        self.places.get(&symbol_of(name)).map_or_else(in_set, |place| vec![place])
    }

    /// The symbol that rule files know a room as.
    pub fn room_symbol(&self, room: RoomId) -> Symbol {
        self.layout().rooms[room.index()]
    }

    /// The room that rule files know by this symbol.
    pub fn room_called(&self, name: Symbol) -> Option<RoomId> {
        match self.landmark(name)? {
            Landmark::Room(room) => Some(room),
            _ => None,
        }
    }

    pub(crate) fn slot_words(&self) -> &IndexSet<Symbol> {
        &self.slot_words
    }

    pub(crate) fn stems(&self) -> &IndexSet<String> {
        &self.stems
    }

    pub(crate) fn landmark(&self, name: Symbol) -> Option<Landmark> {
        match name.number().and_then(|number| number.checked_sub(1)).map(|index| index as usize) {
            None if self.map.blueprint().rooms.is_empty() => None,
            Some(index) if name == WALL_N.numbered(index as u32 + 1) => {
                (index < self.map.walls().len()).then_some(Landmark::Wall(index))
            }
            _ => self.layout().landmarks.get(&name).copied(),
        }
    }

    pub(crate) fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let mut layout = Layout::default();
            let mut next = [1, 1];
            for room in self.map.rooms() {
                layout.rooms.push(symbol_of(&room.name));
                layout.first.push(next);
                layout.landmarks.insert(symbol_of(&room.name), Landmark::Room(room.id));
                for index in 0..room.corners.len() {
                    layout.landmarks.insert(CORNER_N.numbered(next[0]), Landmark::Corner(room.id, index));
                    next[0] += 1;
                }
                for index in 0..room.bends.len() {
                    layout.landmarks.insert(BEND_N.numbered(next[1]), Landmark::Bend(room.id, index));
                    next[1] += 1;
                }
            }
            for opening in self.map.openings() {
                layout.openings.push(symbol_of(&opening.name));
                layout.landmarks.insert(symbol_of(&opening.name), Landmark::Opening(opening.id));
            }
            layout
        })
    }
}

/// A name in upper case with its final number made 1. Interning it lets a session spell every such name.
pub(crate) fn stem(name: &str) -> String {
    let name = name.to_uppercase();
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_plain_number = !name[bare.len()..].starts_with('0') && (1..10).contains(&(name.len() - bare.len()));
    if is_plain_number { format!("{bare}1") } else { name }
}
