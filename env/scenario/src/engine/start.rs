//! The first line of a run: which minds there are, and the map that they go by. It comes down to a scenario.

use std::path::Path;

use mindfield_anticipation::survey::{self, Survey};
use mindfield_grammar::{Diagnostic, Source};
use mindfield_world::{MAX_COORDINATE, Map, Segment, Vec2};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::{bad_field, read_json};
use crate::file::{BUNDLED, FORMAT_VERSION, Files};
use crate::plane::{in_plane, on_map};
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// The newest version of the interface's format.
pub const VERSION: u64 = 1;
/// The groups that a lone mind's sightings may belong to.
pub(super) const GROUPS: [&str; 3] = ["friend", "enemy", "neutral"];
/// With more figures than this, they are not given room to stand in before they are seen.
const MAX_STANDING: usize = 24;

/// What a run starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(expecting = "an object with `version`")]
pub struct Start {
    version: u64,
    #[serde(default = "one")]
    pub(super) seed: u64,
    /// The rest: those of [`Team`] if there is a `scenario`, and otherwise a lone mind's.
    #[serde(flatten)]
    keys: serde_json::Map<String, Value>,
}

fn one() -> u64 {
    1
}

/// The minds of a scenario.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Team {
    scenario: String,
    condition: Option<String>,
    trial: Option<std::num::NonZeroUsize>,
    #[serde(default)]
    set: Vec<String>,
}

/// A map as measured segments, each `[x1, y1, x2, y2]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SurveyedMap {
    /// The walls. Those that nearly meet are joined.
    pub walls: Vec<[f32; 4]>,
    /// The doorways, from jamb to jamb. Others are found from the walls.
    #[serde(default)]
    pub doorways: Vec<[f32; 4]>,
}

impl SurveyedMap {
    /// As the value of a start's `map`.
    pub fn to_json(&self) -> Value {
        // By way of text, a length keeps the few digits that it was rounded to.
        serde_json::to_string(self).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
    }

    /// The text of a map file.
    fn text(&self) -> Result<String, Diagnostic> {
        let segment = |[ax, ay, bx, by]: &[f32; 4]| Segment::new(Vec2::new(*ax, *ay), Vec2::new(*bx, *by));
        let [walls, doorways] = [&self.walls, &self.doorways].map(|all| all.iter().map(segment).collect::<Vec<_>>());
        let map = Map::from_segments(&walls, &doorways).map_err(|fault| bad_field("map", fault.cause, fault.help))?;
        let plan = map.blueprint();
        let all = plan.walls.iter().map(|it| ("wall", it)).chain(plan.doorways.iter().map(|it| ("doorway", it)));
        let lines = all
            .filter(|(_, it)| it.a != it.b)
            .map(|(word, Segment { a, b })| format!("{word} {} {} {} {}\n", a.x, a.y, b.x, b.y));
        Ok(std::iter::once("mindfield-map 1\n".to_owned()).chain(lines).collect())
    }
}

/// Maps all that can be reached from a point, by asking only whether the straight way between two points is clear.
/// The first of them is always a place that the explorer has got to.
pub fn survey<E: From<Diagnostic>>(
    from: [f32; 2],
    mut reachable: impl FnMut([f32; 2], [f32; 2]) -> Result<bool, E>,
) -> Result<SurveyedMap, E> {
    if !from.iter().all(|value| value.abs() <= MAX_COORDINATE) {
        let help = format!("give a point within {MAX_COORDINATE} m of the origin");
        return Err(bad_field("map.survey", "it is out of range", help).into());
    }
    let mut fault = None;
    // After a fault every way is blocked, which soon ends the survey.
    let found = Survey::explore(in_plane(from.into()), |a, b| {
        fault.is_none() && reachable(on_map(a).into(), on_map(b).into()).map_err(|it| fault = Some(it)) == Ok(true)
    });
    fault.map_or(Ok(()), Err)?;
    let failure = match () {
        () if !found.complete => {
            Some(("the survey found no end to the ground", "close the level in, or give its `walls`"))
        }
        () if found.walls.is_empty() => {
            Some(("the survey found no wall", "start on free ground, and give lengths in metres"))
        }
        () => None,
    };
    failure.map_or(Ok(()), |(cause, help)| Err(bad_field("map.survey", cause, help)))?;
    let ends = |it: &survey::Segment| [it.a.x, it.a.y, it.b.x, it.b.y].map(|value| (value * 1e3).round() as f32 / 1e3);
    Ok(SurveyedMap { walls: found.walls.iter().map(ends).collect(), doorways: found.doors.iter().map(ends).collect() })
}

impl Start {
    /// Reads it from JSON.
    pub fn read(line: &str) -> Result<Self, Diagnostic> {
        let start: Self = read_json(line)?;
        if !(1..=VERSION).contains(&start.version) {
            let help = format!("this mindfield reads versions 1 to {VERSION}");
            return Err(bad_field("version", format_args!("there is no version {}", start.version), help));
        }
        Ok(start)
    }

    /// If its map is `{"survey": [x, y]}`, surveys it with `reachable` and gives what was found.
    pub fn survey<E: From<Diagnostic>>(
        &mut self,
        reachable: impl FnMut([f32; 2], [f32; 2]) -> Result<bool, E>,
    ) -> Result<Option<SurveyedMap>, E> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Asked {
            survey: [f32; 2],
        }
        let Some(map) = self.keys.get_mut("map").filter(|map| map.get("survey").is_some()) else { return Ok(None) };
        let found = survey(part::<Asked>("map", map)?.survey, reachable)?;
        *map = found.to_json();
        Ok(Some(found))
    }

    /// The same with whole paths, so that a log of it opens from any folder.
    pub(super) fn anchored(mut self) -> Self {
        for (key, value) in &mut self.keys {
            let paths = match (key.as_str(), value) {
                ("rules", Value::Array(paths)) => paths.iter_mut().collect(),
                ("rules" | "scenario", path) => vec![path],
                ("map", map) => Vec::from_iter(map.get_mut("file")),
                _ => continue,
            };
            for path in paths {
                let written = path.as_str().filter(|it| !it.starts_with(BUNDLED)).unwrap_or_default();
                let is_there = Path::new(written).is_file() || Path::new(&format!("{written}.toml")).is_file();
                if let Some(whole) = std::path::absolute(written).ok().filter(|_| is_there) {
                    *path = whole.display().to_string().into();
                }
            }
        }
        self
    }

    /// How many figures of each of [`GROUPS`] a lone mind can tell apart.
    pub(super) fn others(&self) -> Result<usize, Diagnostic> {
        let others = self.keys.get("others").map_or(Some(64), Value::as_u64).filter(|count| (1..=2000).contains(count));
        Ok(others.ok_or_else(|| bad_field("others", "it is out of range", "give a whole number from 1 to 2000"))?
            as usize)
    }

    /// Its scenario, with one condition, and the trial of it from 0. Paths start from the file called `name`.
    pub(super) fn scenario(
        &self,
        name: &str,
        files: Files,
        counts: [usize; 3],
    ) -> Result<(Scenario, usize), Diagnostic> {
        if !self.keys.contains_key("scenario") {
            return Ok((
                Scenario::read(Source::new(&format!("{name} as a scenario"), &self.lone_mind(counts)?), files)?,
                0,
            ));
        }
        let Team { scenario, condition, trial, set } = read_json(&json!(self.keys).to_string())?;
        let mut scenario = Scenario::read(files.open(&scenario, "toml")?, files)?;
        set.iter().try_for_each(|assignment| scenario.set(assignment))?;
        scenario.keep(&[scenario.condition(condition.as_deref())?.name.clone()])?;
        Ok((scenario, trial.map_or(0, |trial| trial.get() - 1)))
    }

    /// Sets up the minds of its [`Self::scenario`].
    pub(super) fn begin(&self, scenario: &Scenario, trial: usize) -> Result<Simulation, Diagnostic> {
        let mut simulation = scenario.start(scenario.condition(None)?, self.seed, trial)?;
        if (0..simulation.agents().len()).any(|agent| simulation.is_controlled(agent)) {
            return Err(bad_field("scenario", "a policy runs only in our own world", "remove the `[policy]` section"));
        }
        simulation.leave_bodies_to_engine();
        Ok(simulation)
    }

    /// The text of a scenario with one mind, and so many figures without minds in each of [`GROUPS`].
    fn lone_mind(&self, counts: [usize; 3]) -> Result<String, Diagnostic> {
        let mut keys = self.keys.clone();
        if let Some(needed) = ["rules", "map"].into_iter().find(|key| !keys.contains_key(*key)) {
            return Err(bad_field(needed, "it is missing", "give `rules` and `map`, or else a `scenario`"));
        }
        if let Some(key) = ["agents", "sides", "kinds", "end"].into_iter().find(|key| keys.contains_key(*key)) {
            return Err(bad_field(
                key,
                "a lone mind has none",
                "put it in a scenario file, and give that as `scenario`",
            ));
        }
        if keys["map"].get("survey").is_some() {
            return Err(bad_field(
                "map.survey",
                "nothing answers the survey",
                "give a reachability test, or the `walls`",
            ));
        }
        if keys["map"].get("walls").is_some() {
            keys["map"] = json!({ "text": part::<SurveyedMap>("map", &keys["map"])?.text()? });
        }
        let mut me = json!({ "side": "friend", "kind": "own", "at": "anywhere" });
        for key in ["rules", "goal", "memories", "senses"] {
            keys.shift_remove(key).into_iter().for_each(|value| me[key] = value);
        }
        let mut agents = json!({ "me": me });
        for (group, count) in GROUPS.into_iter().zip(counts) {
            agents[group] = json!({ "count": count, "kind": "figure", "at": "anywhere" });
        }
        let figure = json!({ "flies": counts.iter().sum::<usize>() > MAX_STANDING });
        let kinds = json!({ "own": keys.shift_remove("body").unwrap_or(json!({})), "figure": figure });
        let sides = json!({ "friend": { "enemies": "enemy" }, "enemy": {}, "neutral": {} });
        keys.shift_remove("others");
        keys.retain(|_, value| !value.is_null());
        let added = [("version", json!(FORMAT_VERSION)), ("sides", sides), ("kinds", kinds), ("agents", agents)];
        keys.extend(added.map(|(key, value)| (key.to_owned(), value)));
        for (key, value) in &keys {
            toml::Value::try_from(value)
                .map_err(|_| bad_field(key, "it holds `null` or too large a number", "leave that out"))?;
        }
        toml::to_string(&keys).map_err(|cause| Diagnostic::error("engine::bad_line", cause.to_string()))
    }
}

/// The value of one key of the start.
fn part<T: serde::de::DeserializeOwned>(key: &str, value: &Value) -> Result<T, Diagnostic> {
    let whole: std::collections::BTreeMap<String, T> = read_json(&json!({ key: value }).to_string())?;
    whole.into_values().next().ok_or_else(|| bad_field(key, "it is missing", "add it"))
}
