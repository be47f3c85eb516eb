//! Unit kinds: what a body can do, as data. The figures are a game's, not those of any real equipment.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::error::MapError;
use crate::geometry::PERSON_RADIUS;
use crate::map::route::MAX_RADIUS;
use crate::map::{MAX_COORDINATE, Terrain};
use crate::stance::Stance;

/// A factor for each kind of terrain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ByTerrain {
    /// On open ground and indoors.
    pub open: f32,
    /// On a road.
    pub road: f32,
    /// In a forest.
    pub forest: f32,
    /// In a town.
    pub town: f32,
    /// In a defensive position.
    pub defensive: f32,
}

impl Default for ByTerrain {
    fn default() -> Self {
        Self::of([1.0; 5])
    }
}

impl ByTerrain {
    fn of([open, road, forest, town, defensive]: [f32; 5]) -> Self {
        Self { open, road, forest, town, defensive }
    }

    /// The factor for one kind.
    pub fn on(&self, terrain: Terrain) -> f32 {
        [self.open, self.road, self.forest, self.town, self.defensive][terrain as usize]
    }
}

/// A weapon that fires single shots.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weapon {
    /// How far a shot carries, in metres.
    pub range: f32,
    /// The mean damage of a hit. A soldier can take 1.
    pub damage: f32,
    /// The rounds carried at the start.
    pub ammunition: u32,
    /// The seconds before an aimed shot.
    pub aimed_time: f32,
    /// The standard deviation of an aimed shot's direction, in radians.
    pub aimed_spread: f32,
    /// The seconds before a hasty shot.
    pub hasty_time: f32,
    /// The standard deviation of a hasty shot's direction, in radians.
    pub hasty_spread: f32,
    /// The seconds that a shot takes longer for each quarter turn that the body must make to its target.
    pub swing_time: f32,
    /// The standard deviation of the aim at a target that crosses the line of fire, in seconds of its movement.
    pub lead_error: f32,
    /// The share by which full suppression lengthens the time before a shot.
    pub suppressed_time: f32,
    /// The share by which full suppression widens the spread.
    pub suppressed_spread: f32,
    /// The seconds after a shot before the next can be ordered.
    pub recovery: f32,
    /// How far a shot is heard in the open, in metres.
    pub noise: f32,
}

impl Default for Weapon {
    fn default() -> Self {
        Self {
            range: 100.0,
            damage: 0.6,
            ammunition: 120,
            aimed_time: 0.5,
            aimed_spread: 0.03,
            hasty_time: 0.1,
            hasty_spread: 0.12,
            swing_time: 0.4,
            lead_error: 0.1,
            suppressed_time: 2.0,
            suppressed_spread: 3.0,
            recovery: 0.2,
            noise: 120.0,
        }
    }
}

/// What a kind of body can do. The default is a soldier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UnitKind {
    /// What others see it as.
    pub name: String,
    /// The radius of the body, in metres.
    pub radius: f32,
    /// Metres a second at a walk.
    pub walk_speed: f32,
    /// Metres a second at a run.
    pub run_speed: f32,
    /// Radians a second.
    pub turn_rate: f32,
    /// Whether it moves and sees over walls.
    pub flies: bool,
    /// How high above the ground it flies, in metres.
    pub altitude: f32,
    /// Whether running tires it.
    pub tires: bool,
    /// The whole width of its view, in radians.
    pub field_of_view: f32,
    /// How far it sees in the open, in metres.
    pub sight_range: f32,
    /// A factor on the range of the sounds that it hears.
    pub hearing: f32,
    /// How far it is heard at a walk, in metres; three times as far at a run.
    pub noise: f32,
    /// The damage that puts it out of action.
    pub health: f32,
    /// The metres within which a low stance protects it less from a shot or a blast, down to not at all.
    pub close_range: f32,
    /// Its weapon.
    pub weapon: Option<Weapon>,
    /// The grenades carried at the start.
    pub grenades: u32,
    /// How far round a corner it can reach to throw one, in metres.
    pub throw_reach: f32,
    /// How far one is heard as it lands, in metres.
    pub grenade_noise: f32,
    /// A factor on its speed.
    pub terrain_speed: ByTerrain,
    /// A factor on how far it sees from each terrain.
    pub terrain_sight: ByTerrain,
    /// A factor on how far away it is seen in each terrain.
    pub terrain_visibility: ByTerrain,
    /// A factor on the damage that it takes.
    pub terrain_damage: ByTerrain,
}

impl Default for UnitKind {
    fn default() -> Self {
        Self::soldier()
    }
}

impl UnitKind {
    /// The height above the ground of the eyes of a body that is in action.
    pub(crate) fn eye_height(&self, stance: Stance) -> f32 {
        if self.flies { self.altitude } else { stance.height() }
    }

    /// The names of the built-in kinds.
    pub const NAMES: [&str; 4] = ["soldier", "vehicle", "aerial", "civilian"];

    /// The built-in kind with this name.
    pub fn named(name: &str) -> Option<Self> {
        let kinds = [Self::soldier(), Self::vehicle(), Self::aerial(), Self::civilian()];
        kinds.into_iter().find(|kind| kind.name.eq_ignore_ascii_case(name))
    }

    /// An armed person.
    pub fn soldier() -> Self {
        Self {
            name: "soldier".into(),
            radius: PERSON_RADIUS,
            walk_speed: 1.5,
            run_speed: 3.5,
            turn_rate: TAU,
            flies: false,
            altitude: 0.0,
            tires: true,
            field_of_view: 140f32.to_radians(),
            sight_range: 100.0,
            hearing: 1.0,
            noise: 4.0,
            health: 1.0,
            close_range: 10.0,
            weapon: Some(Weapon::default()),
            grenades: 2,
            throw_reach: 1.3,
            grenade_noise: 10.0,
            terrain_speed: ByTerrain::of([1.0, 1.1, 0.6, 0.9, 0.7]),
            terrain_sight: ByTerrain::of([1.0, 1.0, 0.5, 0.7, 1.0]),
            terrain_visibility: ByTerrain::of([1.0, 1.0, 0.3, 0.5, 0.4]),
            terrain_damage: ByTerrain::of([1.0, 1.0, 0.8, 0.8, 0.5]),
        }
    }

    /// An unarmed person.
    pub fn civilian() -> Self {
        Self { name: "civilian".into(), walk_speed: 1.3, run_speed: 3.0, weapon: None, grenades: 0, ..Self::soldier() }
    }

    /// An armoured vehicle, too wide for doors.
    pub fn vehicle() -> Self {
        let gun = Weapon { range: 300.0, damage: 3.0, ammunition: 40, aimed_time: 1.5, ..Weapon::default() };
        Self {
            name: "vehicle".into(),
            radius: 1.5,
            walk_speed: 5.0,
            run_speed: 10.0,
            turn_rate: 1.0,
            tires: false,
            field_of_view: TAU,
            sight_range: 300.0,
            hearing: 0.3,
            noise: 40.0,
            health: 10.0,
            weapon: Some(Weapon { aimed_spread: 0.008, hasty_spread: 0.04, recovery: 2.0, noise: 400.0, ..gun }),
            grenades: 0,
            terrain_speed: ByTerrain::of([1.0, 1.5, 0.3, 0.6, 0.5]),
            terrain_visibility: ByTerrain::of([1.0, 1.0, 0.5, 0.7, 0.6]),
            ..Self::soldier()
        }
    }

    /// An unarmed observer that flies, and sees a circle of the ground below it.
    pub fn aerial() -> Self {
        Self {
            name: "aerial".into(),
            radius: 0.5,
            walk_speed: 10.0,
            run_speed: 20.0,
            flies: true,
            altitude: 50.0,
            tires: false,
            field_of_view: TAU,
            sight_range: 60.0,
            hearing: 0.0,
            noise: 0.0,
            terrain_speed: ByTerrain::default(),
            terrain_sight: ByTerrain::default(),
            terrain_visibility: ByTerrain::default(),
            terrain_damage: ByTerrain::default(),
            ..Self::civilian()
        }
    }

    /// Says which value, if any, is unusable.
    pub fn check(&self) -> Result<(), String> {
        let (weapon, far) = (self.weapon.unwrap_or_default(), 3.0 * MAX_COORDINATE);
        let values = [
            ("radius", self.radius, 0.05, MAX_RADIUS),
            ("walk_speed", self.walk_speed, 0.01, 1000.0),
            ("run_speed", self.run_speed, 0.01, 1000.0),
            ("turn_rate", self.turn_rate, 0.01, 1000.0),
            ("altitude", self.altitude, 0.0, far),
            ("field_of_view", self.field_of_view, 0.0, 6.3),
            ("sight_range", self.sight_range, 0.0, far),
            ("hearing", self.hearing, 0.0, 100.0),
            ("noise", self.noise, 0.0, far),
            ("health", self.health, 0.001, 1e6),
            ("throw_reach", self.throw_reach, 0.0, 10.0),
            ("grenade_noise", self.grenade_noise, 0.0, far),
            ("weapon.swing_time", weapon.swing_time, 0.0, 3600.0),
            ("weapon.lead_error", weapon.lead_error, 0.0, 10.0),
            ("close_range", self.close_range, 0.0, far),
            ("weapon.suppressed_time", weapon.suppressed_time, 0.0, 100.0),
            ("weapon.suppressed_spread", weapon.suppressed_spread, 0.0, 100.0),
            ("weapon.range", weapon.range, 0.1, far),
            ("weapon.damage", weapon.damage, 0.0, 1e6),
            ("weapon.aimed_time", weapon.aimed_time, 0.0, 3600.0),
            ("weapon.aimed_spread", weapon.aimed_spread, 0.0, 1.0),
            ("weapon.hasty_time", weapon.hasty_time, 0.0, 3600.0),
            ("weapon.hasty_spread", weapon.hasty_spread, 0.0, 1.0),
            ("weapon.recovery", weapon.recovery, 0.0, 3600.0),
            ("weapon.noise", weapon.noise, 0.0, far),
        ];
        let tables = [
            ("terrain_speed", self.terrain_speed, 0.01),
            ("terrain_sight", self.terrain_sight, 0.0),
            ("terrain_visibility", self.terrain_visibility, 0.0),
            ("terrain_damage", self.terrain_damage, 0.0),
        ];
        let highest = |name| if name == "terrain_visibility" { 1.0 } else { 10.0 };
        let factors =
            tables.map(|(name, table, low)| Terrain::ALL.map(|kind| (name, table.on(kind), low, highest(name))));
        (values.into_iter().chain(factors.into_iter().flatten()))
            .try_for_each(|(name, value, low, high)| MapError::unless_within(name, value, low, high))
            .map_err(|fault| format!("{}: {}", fault.cause, fault.help))
    }
}
