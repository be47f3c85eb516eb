//! A feature: one thing on the display, as its location and its object describe it.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::names::*;
use super::place::{Axes, Point};
use crate::core::Millis;
use crate::core::chunk::ChunkId;
use crate::lisp::{Session, Symbol, Value};
use crate::modules::device;

/// A feature of one mind's display, until the next reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FeatureId(pub(super) u32);

impl FeatureId {
    /// Its name, such as `VISICON-ID3`.
    pub fn name(self) -> Symbol {
        VISICON_ID.numbered(self.0)
    }

    /// The feature that a value would name.
    pub(super) fn named(name: Value) -> Option<Self> {
        name.symbol()?.number().map(Self).filter(|id| name.is(id.name()))
    }

    /// A key that sorts as the names do, with 10 before 2. ACT-R settles ties that way.
    pub(super) fn alphabetical(self) -> (u64, u32) {
        let digits = self.0.checked_ilog10().unwrap_or(0);
        (u64::from(self.0) * 10_u64.pow(9 - digits), digits)
    }
}

/// What a description says of one slot.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Given {
    /// A bare `nil`.
    Nothing,
    /// One value for the location and the object.
    Both(Value),
    /// A value for the location, and one for the object.
    Apart(Value, Value),
}

impl Given {
    pub(super) fn halves(self) -> [Value; 2] {
        match self {
            Self::Nothing => [Value::Nil; 2],
            Self::Both(value) => [value; 2],
            Self::Apart(location, object) => [location, object],
        }
    }

    #[inline(always)]
    fn settled(self, session: &mut Session) -> Self {
        match self {
            Self::Nothing => self,
            Self::Both(value) => Self::Both(session.slot_value(value, None)),
            Self::Apart(location, object) => {
                Self::Apart(session.slot_value(location, None), session.slot_value(object, None))
            }
        }
    }
}

/// Slots and what is said of each, in the order written.
pub(crate) type Entries = SmallVec<[(Symbol, Given); 12]>;

/// A feature as a task describes it.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    /// The type of its location, and of its object if that is another.
    pub types: [Option<Symbol>; 2],
    pub entries: Entries,
    pub axes: Axes,
    /// A hook for its width along a cursor's path, or `nil`.
    pub width_hook: Value,
}

impl Description {
    /// A feature with a standard location, and an object of this type.
    pub fn of(object: Symbol, axes: Axes, entries: impl IntoIterator<Item = (Symbol, Given)>) -> Self {
        let types = [Some(VISUAL_LOCATION), Some(object)];
        Self { types, entries: entries.into_iter().collect(), axes, width_hook: Value::Nil }
    }

    /// Adds what the types imply: the object's type as the location's `kind`, and the defaults of both.
    fn complete(&mut self, session: &Session) {
        let entries = &mut self.entries;
        let find = |entries: &Entries, slot| entries.iter().position(|entry| entry.0 == slot);
        if let Some(object) = self.types[1].filter(|_| find(entries, KIND).is_none()) {
            entries.push((KIND, Given::Apart(object.into(), Value::Nil)));
        }
        let [location, object] = self.types.map(|name| {
            let declared = name.and_then(|name| session.mind.types.get(name));
            declared.into_iter().flat_map(|declared| &declared.slots).filter(|(_, default)| default.is_true())
        });
        for &(slot, default) in location {
            if find(entries, slot).is_none() {
                entries.push((slot, Given::Both(default)));
            }
        }
        for &(slot, default) in object {
            match find(entries, slot).map(|at| (at, entries[at].1)) {
                None => entries.push((slot, Given::Apart(Value::Nil, default))),
                Some((at, Given::Both(shared))) => {
                    entries.remove(at);
                    entries.push((slot, Given::Apart(shared, default)));
                }
                Some(_) => {}
            }
        }
    }
}

/// One slot of a feature. Any of its values may be `nil`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attribute {
    pub slot: Symbol,
    pub location: Value,
    pub object: Value,
    /// What a search sees: the object's value, or else the location's.
    pub seen: Value,
}

/// Where a feature stands with the next update of the display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Arriving,
    Shown,
    /// Still shown, but deleted.
    Leaving,
}

/// One thing on the display.
#[derive(Clone, Debug)]
pub(super) struct Feature {
    pub id: FeatureId,
    pub presence: Presence,
    /// Those that were filled in later stand first, and then those that were written, in order.
    pub attributes: Vec<Attribute>,
    pub point: Point,
    pub axes: Axes,
    pub object_type: Option<Symbol>,
    pub width_hook: Value,
    pub onset: Millis,
    /// How often its onset has been moved, which outdates the locations that were found before.
    pub renewals: u16,
    /// Whether it has not been attended since its onset.
    pub fresh: bool,
    /// Whether the latest update modified it.
    pub modified: bool,
    pub location_name: Symbol,
    /// The chunk for its location, once one has been needed.
    pub location: Option<ChunkId>,
    /// The chunk under its own name, once one has been needed.
    pub own_chunk: Option<ChunkId>,
}

impl Feature {
    pub fn new(session: &mut Session, mut description: Description) -> Self {
        description.complete(session);
        let Description { types, entries, axes, width_hook } = description;
        let mut attributes = Vec::with_capacity(entries.len() + 2);
        for &(slot, given) in &entries {
            let [location, object] = given.settled(session).halves();
            let seen = object.filled().unwrap_or(location);
            let object = if axes.contains(&slot) { Value::Nil } else { object };
            attributes.iter().position(|earlier: &Attribute| earlier.slot == slot).map(|at| attributes.remove(at));
            attributes.push(Attribute { slot, location, object, seen });
        }
        let plain = attributes.iter().all(|attribute| attribute.object.is_nil());
        let mut feature = Self {
            location_name: session.new_name(types[0].unwrap_or(crate::core::sym::CHUNK)),
            id: FeatureId(session.new_name(VISICON_ID).number().unwrap_or_default()),
            presence: Presence::Arriving,
            attributes,
            point: Point::default(),
            axes,
            object_type: types[1].or(types[0]).or(plain.then_some(VISUAL_OBJECT)),
            width_hook,
            onset: 0,
            renewals: 0,
            fresh: true,
            modified: false,
            location: None,
            own_chunk: None,
        };
        feature.measure(session, false);
        feature
    }

    /// The value that a search sees in a slot.
    #[inline]
    pub fn get(&self, slot: Symbol) -> Value {
        self.attributes.iter().find(|it| it.slot == slot).map_or(Value::Nil, |it| it.seen)
    }

    /// The filled slots of one view of it: its location's, its object's, or those that a search sees.
    pub fn slots(&self, view: fn(&Attribute) -> Value) -> impl Iterator<Item = (Symbol, Value)> + '_ {
        self.attributes.iter().filter_map(move |attribute| Some((attribute.slot, view(attribute).filled()?)))
    }

    fn attribute(&mut self, slot: Symbol) -> &mut Attribute {
        let at = self.attributes.iter().position(|attribute| attribute.slot == slot).unwrap_or_else(|| {
            self.attributes.insert(0, Attribute { slot, location: Value::Nil, object: Value::Nil, seen: Value::Nil });
            0
        });
        &mut self.attributes[at]
    }

    /// Changes slots. A bare `nil` empties the object's slot only, and `nil` as a half leaves that half alone.
    pub fn modify(&mut self, session: &mut Session, changes: &[(Symbol, Given)]) {
        // Last first, which is the order in which ACT-R meets slots that are new.
        for &(slot, given) in changes.iter().rev() {
            let is_axis = self.axes.contains(&slot);
            let attribute = self.attribute(slot);
            match given.settled(session) {
                Given::Nothing => (attribute.object, attribute.seen) = (Value::Nil, Value::Nil),
                Given::Both(value) => *attribute = Attribute { slot, location: value, object: value, seen: value },
                Given::Apart(location, object) => {
                    attribute.location = location.filled().unwrap_or(attribute.location);
                    attribute.object = object.filled().unwrap_or(attribute.object);
                    attribute.seen = attribute.object.filled().unwrap_or(location);
                }
            }
            if is_axis {
                attribute.object = Value::Nil;
            }
        }
        self.measure(session, true);
    }

    /// Fills in the distance and the size where they are missing; with `resize`, a size that is there too.
    fn measure(&mut self, session: &Session, resize: bool) {
        let depth = self.attribute(self.axes[2]);
        let usual = device::viewing_distance(session).into();
        for value in [&mut depth.location, &mut depth.seen].into_iter().filter(|value| value.number().is_none()) {
            *value = usual;
        }
        let measures = [WIDTH, HEIGHT, self.axes[2]].map(|slot| self.attributes.iter().find(|it| it.slot == slot));
        let (location, seen) = (measures.map(|it| it?.location.number()), measures.map(|it| it?.seen.number()));
        let area = size(session, location);
        let areas = [area, if seen == location { area } else { size(session, seen) }];
        let size = self.attribute(SIZE);
        for (value, area) in [&mut size.location, &mut size.seen].into_iter().zip(areas) {
            if resize || value.number().is_none() {
                *value = area.into();
            }
        }
        self.point = self.axes.map(|axis| self.get(axis).number().unwrap_or_default());
    }

    /// Whether a search could not tell the two apart.
    pub fn looks_like(&self, session: &Session, other: &Self) -> bool {
        let covers = |a: &Self, b: &Self| a.attributes.iter().all(|it| session.same(it.seen, b.get(it.slot)));
        self.point == other.point && covers(self, other) && covers(other, self)
    }

    /// The order of the visicon: by x, y, distance and name.
    pub fn compare(&self, other: &Self) -> Ordering {
        let order = self.point.iter().zip(&other.point).map(|(a, b)| (a + 0.0).total_cmp(&(b + 0.0)));
        order.fold(Ordering::Equal, Ordering::then).then_with(|| self.id.alphabetical().cmp(&other.id.alphabetical()))
    }

    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.attributes.iter().flat_map(|it| [it.location, it.object, it.seen]).for_each(&mut *visit);
        visit(self.width_hook);
    }
}

/// The area of a box in square degrees, to the nearest hundredth; 1 for a feature that has no box.
fn size(session: &Session, measures: [Option<f64>; 3]) -> f32 {
    const STEP: f32 = 0.01;
    let [Some(width), Some(height), distance] = measures else { return 1.0 };
    let area = device::pixels_to_angle(session, width, distance) * device::pixels_to_angle(session, height, distance);
    STEP * (area / f64::from(STEP)).round_ties_even() as f32
}
