//! The `[sides]`, `[kinds]` and `[agents]` of one trial.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_embodied::{Facts, stream};
use mindfield_grammar::{Diagnostic, nearest};
use mindfield_runtime::Seed;
use mindfield_world::{Stance, UnitKind, Vec2, Weapon, direction};

use super::placement::{Occupancy, Placer, Rotation, station};
use super::settings::{self, check_name};
use crate::file::{Draws, Item, Node};
use crate::minds::Library;
use crate::simulation::{Cast, MAX_AGENTS, Recruit, Watch};

/// The most minds that are loaded for one engagement. Agents with the same rule files and parameters share one.
const MAX_MINDS: usize = 1024;
const KEYS: [&str; 18] = [
    "side",
    "count",
    "kind",
    "rules",
    "goal",
    "memories",
    "parameters",
    "at",
    "facing",
    "formation",
    "spacing",
    "speed",
    "stance",
    "ammunition",
    "grenades",
    "senses",
    "learns",
    "class",
];

/// Fills the cast. `root` still holds its random values, which are drawn here for each agent.
pub(super) fn recruit(
    root: &Node,
    settled: &Node,
    draws: &Draws,
    turn: Rotation,
    library: &Library,
    cast: &mut Cast,
) -> Result<(), Diagnostic> {
    let kinds = kinds(settled, library)?;
    for (name, node) in settled.entries("sides")? {
        check_name(name, node)?;
        let side = cast.side(name);
        cast.sides[side].watch = node.only(&["enemies", "observe"])?.optional("observe", Watch::read)?;
    }
    let mut groups = Vec::new();
    for (name, node) in root.entries("agents")? {
        check_name(name, node)?;
        if node.only(&KEYS)?.get("at").is_none() {
            let others = root.entries("agents")?.map(|(other, _)| other).filter(|other| *other != name);
            let help = nearest(name, others).map_or("say where it starts, as in `at = [2, 3]`".to_owned(), |other| {
                format!("did you mean `{other}`?")
            });
            return Err(node.key().fault(format!("the group `{name}` has no `at`"), help));
        }
        let seed = cast.seed.of("agents").of(name);
        let whole = draws.settle_some(node, &["count", "side", "formation"], seed)?;
        let (count, common) = (whole.count_or("count", 0..=MAX_AGENTS, 1)?, root.get("parameters"));
        groups.push(Group { name, node, whole, count, seed, common, draws, turn, library, kinds: &kinds });
    }
    check_limits(&groups)?;
    let mut crowd = Occupancy::default();
    groups.iter().try_for_each(|group| group.recruit(settled.get("sides").is_some(), cast, &mut crowd))?;
    for side in root.entries("places")?.filter_map(|(_, place)| place.get("side")) {
        find_side(cast, side, side.text()?)?;
    }
    for (name, node) in settled.entries("sides")? {
        for enemy in node.items("enemies") {
            let enemy = find_side(cast, enemy, enemy.text()?)?;
            let side = cast.side(name);
            cast.set_hostile(side, enemy);
        }
    }
    Ok(())
}

/// Refuses too many agents or minds, before any is loaded.
fn check_limits(groups: &[Group]) -> Result<(), Diagnostic> {
    let mut agents = 0;
    for group in groups {
        agents += group.count;
        if agents > MAX_AGENTS {
            let message = format!("with this group, there are over {MAX_AGENTS} agents");
            return Err(group.node.key().too_large(message, "lower the `count` of some groups"));
        }
    }
    let mut minds = HashSet::new();
    groups.iter().filter(|_| agents > MAX_MINDS).try_for_each(|group| group.count_minds(&mut minds))
}

fn find_side(cast: &Cast, node: &Node, name: &str) -> Result<usize, Diagnostic> {
    let names = || cast.sides.iter().map(|side| &side.name);
    names().position(|known| known == name).ok_or_else(|| {
        let fault = node.unknown("side", name, names());
        let help = format!("{}; a new side needs `[sides.{name}]`", fault.help.as_deref().unwrap_or_default());
        fault.with_help(help)
    })
}

/// The built-in kinds, and the scenario's own: each is like another with some values changed.
fn kinds(settled: &Node, library: &Library) -> Result<IndexMap<String, Arc<UnitKind>>, Diagnostic> {
    let migrate = |kind| if library.files().has_version_1_streams() { as_in_version_1(kind) } else { kind };
    let built_in =
        UnitKind::NAMES.iter().filter_map(|name| Some(((*name).to_owned(), Arc::new(migrate(UnitKind::named(name)?)))));
    let mut kinds: IndexMap<_, _> = built_in.collect();
    for (name, node) in settled.entries("kinds")? {
        check_name(name, node)?;
        let mut changes = node.clone();
        let like = changes.take("like");
        let base = like.as_ref().map(Node::text).transpose()?.unwrap_or(if kinds.contains_key(name) {
            name
        } else {
            "soldier"
        });
        let base = kinds.get(base).ok_or_else(|| like.as_ref().unwrap_or(node).unknown("kind", base, kinds.keys()))?;
        let is_unarmed = changes.get("weapon").is_some_and(|weapon| weapon.flag() == Ok(false));
        is_unarmed.then(|| changes.take("weapon"));
        let mut kind: UnitKind = changes.parse_over(&**base)?;
        kind.weapon = kind.weapon.filter(|_| !is_unarmed);
        // The world reckons in radians, and a scenario in degrees.
        let angles =
            [("field_of_view", 0.0..=360.0, &mut kind.field_of_view), ("turn_rate", 0.6..=57e3, &mut kind.turn_rate)];
        for (key, range, angle) in angles.into_iter().filter(|(key, ..)| changes.get(key).is_some()) {
            *angle = (changes.number_or(key, range, 0.0)? as f32).to_radians();
        }
        kind.name = name.as_str().into();
        kind.check().map_err(|cause| {
            let place = changes.blamed_by(&cause).cloned().unwrap_or_else(|| node.key());
            place.fault(cause, "see docs/world/world.md for the values of a kind")
        })?;
        kinds.insert(name.clone(), Arc::new(kind));
    }
    Ok(kinds)
}

/// A kind with the values that replay a saved run of format version 1, whose world lacked these rules.
fn as_in_version_1(kind: UnitKind) -> UnitKind {
    let plain = |it| Weapon { swing_time: 0.0, lead_error: 0.0, suppressed_time: 0.0, suppressed_spread: 1.0, ..it };
    UnitKind { close_range: 0.0, throw_reach: 0.0, grenade_noise: 0.0, weapon: kind.weapon.map(plain), ..kind }
}

struct Group<'a> {
    name: &'a str,
    node: &'a Node,
    /// The values that are drawn once for all its members.
    whole: Node,
    count: usize,
    seed: Seed,
    /// The parameters of every mind.
    common: Option<&'a Node>,
    draws: &'a Draws<'a>,
    turn: Rotation,
    library: &'a Library,
    kinds: &'a IndexMap<String, Arc<UnitKind>>,
}

impl Group<'_> {
    /// Adds the key of each member's mind to `minds`. The values that this draws are drawn again for the member.
    fn count_minds(&self, minds: &mut HashSet<String>) -> Result<(), Diagnostic> {
        let room = self.draws.room.clone();
        for member in 0..self.count {
            let (own, seed) = (self.variables(member), self.seed.nth(member as u64));
            let draws = Draws { member: Some(member), own: &own, room: &room, ..*self.draws };
            let node = draws.settle_some(self.node, &["rules", "parameters"], seed)?;
            let common = self.common.map(|common| draws.settle(common, seed.of("common"))).transpose()?;
            let tables: Vec<_> = common.iter().chain(node.get("parameters")).collect();
            minds.insert(self.library.mind_spec(node.items("rules"), &tables)?.key());
            if minds.len() > MAX_MINDS {
                let message = format!("with this group, over {MAX_MINDS} different minds must be loaded");
                let help =
                    "each set of rule files and parameters is one: draw a parameter from a short list with `choose`";
                return Err(self.node.key().too_large(message, help));
            }
        }
        Ok(())
    }

    fn recruit(&self, sides_are_listed: bool, cast: &mut Cast, crowd: &mut Occupancy) -> Result<(), Diagnostic> {
        let Self { ref whole, count, seed, turn, library, .. } = *self;
        let side = match whole.get("side") {
            Some(side) if sides_are_listed && side.text()? != self.name => find_side(cast, side, side.text()?)?,
            Some(side) => check_name(side.text()?, side).map(|()| cast.side(side.text().unwrap_or_default()))?,
            None => cast.side(self.name),
        };
        cast.empty_groups.extend((count == 0).then(|| self.name.to_owned()));
        let first = cast.recruits.len();
        for member in 0..count {
            let own = self.variables(member);
            let draws = Draws { member: Some(member), own: &own, ..*self.draws };
            let seed = seed.nth(member as u64);
            let node = draws.settle(self.node, seed)?;
            let common = self.common.map(|common| draws.settle(common, seed.of("common"))).transpose()?;
            let mut recruit = self.member(&node, common.as_ref(), member, side)?;
            let spacing = node.number_or("spacing", 0.0..=1e4, 1.5)? as f32;

            let radius = Some(recruit.kind.radius).filter(|_| !recruit.kind.flies);
            let (bodies, empty_groups) = (&cast.recruits[..first], &cast.empty_groups);
            let placer = Placer { ground: &cast.ground, turn, library, bodies, empty_groups, radius, member };
            let mut random = stream(seed.of("where"));
            let (mut wanted, heading) = match whole.get("formation").zip(cast.recruits.get(first)) {
                Some((shape, leader)) => {
                    let offset = station(shape, member, count)? * spacing;
                    (leader.position + direction(leader.heading).rotate(offset), leader.heading)
                }
                None => {
                    whole.optional("formation", |shape| station(shape, 0, count))?;
                    let position = placer.point(node.require("at")?, &mut random)?;
                    (position, placer.heading(node.get("facing"), position, &mut random)?)
                }
            };
            if let Some(radius) = radius {
                let leader = cast.recruits.get(first).filter(|_| whole.get("formation").is_some());
                wanted = leader.map_or(wanted, |leader| within_reach(cast, leader.position, wanted, radius));
                wanted = crowd.admit(cast.ground.map(), wanted, radius).ok_or_else(|| {
                    let message = format!("there is no room here for {count} of `{}`", self.name);
                    node.get("at")
                        .unwrap_or(&node)
                        .fault(message, "lower `count`, or spread them with `at = \"anywhere\"` on a larger map")
                })?;
            }
            (recruit.position, recruit.heading) = (wanted, heading);
            cast.recruits.push(recruit);
        }
        Ok(())
    }

    /// What `$name`, `$leader` and the like mean for one member.
    fn variables(&self, member: usize) -> [(&'static str, Item); 7] {
        let name = |index: Option<usize>| match index.filter(|index| *index < self.count) {
            Some(index) => Item::Text(format!("{}-{}", self.name, index + 1)),
            None => Item::Flag(false),
        };
        [
            ("name", name(Some(member))),
            ("number", Item::Integer(member as i64 + 1)),
            ("count", Item::Integer(self.count as i64)),
            ("leader", name(Some(0))),
            ("partner", name(Some(member ^ 1))),
            ("previous", name(member.checked_sub(1))),
            ("next", name(Some(member + 1))),
        ]
    }

    /// Everything about one member but where it stands.
    fn member(&self, node: &Node, common: Option<&Node>, member: usize, side: usize) -> Result<Recruit, Diagnostic> {
        let kind = node.optional("kind", Node::text)?.unwrap_or("soldier");
        let kind = self
            .kinds
            .get(kind)
            .ok_or_else(|| node.get("kind").unwrap_or(node).unknown("kind", kind, self.kinds.keys()))?;
        let tables: Vec<_> = common.into_iter().chain(node.get("parameters")).collect();
        let (mind, parameters) = self.library.mind_with(node.items("rules"), &tables)?;
        let amount = |key| node.optional(key, |_| node.count_or(key, 0..=60_000, 0).map(|amount| amount as u32));
        let stance = node.optional("stance", |stance| match stance.text()? {
            "standing" => Ok(Stance::Standing),
            "crouching" => Ok(Stance::Crouching),
            "prone" => Ok(Stance::Prone),
            other => Err(stance.unknown("stance", other, ["standing", "crouching", "prone"])),
        })?;
        let chunk = |node: &Node| mind.check_chunk(node);
        Ok(Recruit {
            side,
            parameters,
            goal: node.optional("goal", chunk)?,
            memories: node.items("memories").iter().map(chunk).collect::<Result<Vec<Facts>, _>>()?,
            speed: node.number_or("speed", 0.0..=100.0, 1.0)? as f32,
            stance: stance.unwrap_or(Stance::Standing),
            ammunition: amount("ammunition")?,
            grenades: amount("grenades")?,
            senses: node.optional("senses", settings::senses)?.unwrap_or_default(),
            learns: node.optional("learns", Node::flag)? == Some(true),
            class: node.optional("class", Node::text)?.map(str::to_owned),
            ..Recruit::new(&format!("{}-{}", self.name, member + 1), self.name, Arc::clone(kind), Arc::clone(&mind))
        })
    }
}

/// The station, or if a wall is in the way the last free point on the line from the leader to it.
fn within_reach(cast: &Cast, leader: Vec2, station: Vec2, radius: f32) -> Vec2 {
    let map = cast.ground.map();
    let mut along = (1..=10).rev().map(|tenths| leader.lerp(station, tenths as f32 / 10.0));
    along.find(|point| map.is_free(*point, radius) && map.can_walk(leader, *point, 0.0)).unwrap_or(leader)
}
