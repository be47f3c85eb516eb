//! The commands for a scenario: its agents, its map and its replay.

use std::path::Path;

use mindfield_grammar::did_you_mean;
use mindfield_runtime::sym;
use mindfield_scenario::Simulation;
use mindfield_world::{DoorId, Map, Segment, Vec2};

use super::timeline::Action;
use super::{Debugger, looking, misuse};
use crate::output::{Outcome, OutputFile};
use crate::results::{columns, number, spare_inputs};

const MOST_AGENTS_LISTED: usize = 60;
/// The largest drawing, in characters. One is about twice as tall as it is wide.
const MAP_SIZE: [f32; 2] = [78.0, 40.0];
const SIDE_COLOURS: [&str; 4] = ["1;34", "1;31", "1;32", "1;35"];

/// The character that stands for an agent: its side's letter in a crowd, and otherwise one of its own.
fn mark(world: &Simulation, agent: usize) -> char {
    const MARKS: &[u8] = b"123456789ABCDEFGHIJKLMNOPQRSTUVW";
    let own = (world.agents().len() <= MARKS.len()).then(|| MARKS[agent]);
    own.unwrap_or(b'a' + (world.agents()[agent].side() % 23) as u8).into()
}

pub(super) fn agents(debugger: &mut Debugger, _: &[&str]) -> Outcome {
    let Ok(world) = debugger.world() else {
        let session = debugger.session()?;
        let row = |(name, id)| vec![session.shown(name), if id == session.mind.id { "current" } else { "" }.to_owned()];
        let rows: Vec<_> = session.models().map(row).collect();
        debugger.link.say(&if rows.is_empty() { "There is no model.".to_owned() } else { columns(&rows) });
        return Ok(());
    };
    let mut rows = vec![["", "agent", "side", "at", "state", "last fired", "goal"].map(str::to_owned).to_vec()];
    for (index, (agent, body)) in world.agents().iter().zip(world.world().bodies()).enumerate().take(MOST_AGENTS_LISTED)
    {
        let session = agent.session();
        rows.push(vec![
            format!("{}{}", mark(world, index), if debugger.chosen == Some(index) { "*" } else { "" }),
            agent.name().to_owned(),
            world.sides()[agent.side()].name.clone(),
            format!("{:.1}, {:.1}", body.position().x, body.position().y),
            if body.alive() { format!("{:?}", body.motion()).to_lowercase() } else { "down".to_owned() },
            session.mind.last_fired.map_or("-".to_owned(), |rule| session.shown(rule)),
            session.find_buffer(sym::GOAL).map(|goal| looking::contents(session, goal)).unwrap_or_default(),
        ]);
    }
    debugger.link.say(&columns(&rows));
    if world.agents().len() > MOST_AGENTS_LISTED {
        debugger.link.say(&format!("and {} more", world.agents().len() - MOST_AGENTS_LISTED));
    }
    if world.is_over() {
        debugger.link.say(&columns(
            &world.metrics().iter().map(|(name, value)| vec![name.clone(), number(*value)]).collect::<Vec<_>>(),
        ));
    }
    Ok(())
}

pub(super) fn agent(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let Some(&name) = words.first() else { return agents(debugger, words) };
    let Ok(world) = debugger.world() else {
        looking::named(&mut debugger.session()?.clone(), words, |session, name| session.known_model(name))?;
        debugger.act(Action::Choose { model: name.to_owned() })?;
        debugger.link.say(&format!("The current model is {name}."));
        return Ok(());
    };
    let marked = || (0..world.agents().len()).find(|&agent| name == mark(world, agent).to_string());
    let alone = || world.select_named(name).ok().filter(|agents| agents.len() == 1).map(|agents| agents[0]);
    let chosen = world.agent_called(name).or_else(marked).or_else(alone).filter(|_| name != "everyone");
    if chosen.is_none() && !["all", "everyone"].contains(&name) {
        let help = did_you_mean(name, world.agents().iter().map(|agent| agent.name()), "`agents` lists them");
        return Err(misuse(format!("there is no single agent `{name}`"), help));
    }
    debugger.link.say(&format!("Following {}.", chosen.map_or("everyone", |agent| world.agents()[agent].name())));
    debugger.chosen = chosen;
    Ok(())
}

pub(super) fn hypotheses(debugger: &mut Debugger, _: &[&str]) -> Outcome {
    let none = || misuse("this scenario has no predictor", "add an `[intent]` section, or open the scenario `intent`");
    debugger.link.say(&mindfield_scenario::intent::hypotheses(debugger.world()?).ok_or_else(none)?);
    Ok(())
}

/// Characters laid over a map.
struct Sketch {
    top_left: Vec2,
    /// Metres across and down one character.
    cell: Vec2,
    rows: Vec<Vec<String>>,
}

impl Sketch {
    fn of(map: &Map) -> Self {
        let (low, high) = map.bounds();
        let width =
            (((high.x - low.x) / MAP_SIZE[0]).max((high.y - low.y) / MAP_SIZE[1] / 2.0) * 2.0).ceil().max(1.0) / 2.0;
        let (top_left, cell) = (Vec2::new(low.x, high.y), Vec2::new(width, 2.0 * width));
        let size = ((high - low) / cell).ceil().max(Vec2::ONE);
        let ground = |column: usize, row: usize| {
            let centre = top_left + Vec2::new(column as f32 + 0.5, -(row as f32) - 0.5) * cell;
            if map.is_free(centre, 0.01) { " " } else { "#" }.to_owned()
        };
        let rows =
            (0..size.y as usize).map(|row| (0..size.x as usize).map(|column| ground(column, row)).collect()).collect();
        Self { top_left, cell, rows }
    }

    fn put(&mut self, at: Vec2, text: &str) {
        let place = (at - self.top_left) / self.cell;
        let row = (-place.y as usize).min(self.rows.len() - 1);
        let column = (place.x as usize).min(self.rows[row].len() - 1);
        text.clone_into(&mut self.rows[row][column]);
    }

    /// Draws a line, within the solid beside it if there is one, so that a thick wall gets no thicker.
    fn draw(&mut self, map: &Map, line: &Segment, text: &str) {
        let (count, aside) =
            ((2.0 * line.length() / self.cell.x).ceil() as usize, (line.b - line.a).normalize_or_zero().perp() * 0.05);
        for step in 0..count {
            let on = line.a.lerp(line.b, (step as f32 + 0.5) / count as f32);
            self.put(
                [on + aside, on - aside].into_iter().find(|&beside| !map.is_free(beside, 0.01)).unwrap_or(on),
                text,
            );
        }
    }
}

pub(super) fn map(debugger: &mut Debugger, _: &[&str]) -> Outcome {
    let world = debugger.world()?;
    let map = world.ground().map();
    let mut sketch = Sketch::of(map);
    map.cover().iter().for_each(|cover| sketch.draw(map, cover, "="));
    map.walls().iter().for_each(|wall| sketch.draw(map, wall, "#"));
    for (index, door) in map.doors().iter().enumerate() {
        sketch.draw(map, &door.span, if world.world().door_open(DoorId(index as u32)) { "/" } else { "+" });
    }
    let mut order: Vec<_> = (0..world.agents().len()).collect();
    order.sort_by_key(|&agent| (world.is_up(agent), debugger.chosen == Some(agent)));
    let painted = |agent: usize| {
        let mark = if world.is_up(agent) { mark(world, agent) } else { 'x' };
        debugger.link.paint(SIDE_COLOURS[world.agents()[agent].side() % SIDE_COLOURS.len()], &mark.to_string())
    };
    order.iter().for_each(|&agent| sketch.put(world.position(agent), &painted(agent)));
    let mut key = indexmap::IndexSet::new();
    for (index, agent) in world.agents().iter().enumerate().filter(|&(index, _)| world.is_up(index)) {
        let is_crowd = mark(world, index).is_ascii_lowercase();
        key.insert(format!(
            "{} {}",
            painted(index),
            if is_crowd { &world.sides()[agent.side()].name } else { agent.name() }
        ));
    }
    key.extend(["x fallen", "+ closed door", "/ open door", "= cover"].map(str::to_owned));
    let (lines, (low, high)) = (sketch.rows.iter().map(|row| row.concat().trim_end().to_owned()), map.bounds());
    let range = format!("x {:.0} to {:.0} m, y {:.0} to {:.0} m, north up", low.x, high.x, low.y, high.y);
    debugger.link.say(&lines.chain([Vec::from_iter(key).join("  "), range]).collect::<Vec<_>>().join("\n"));
    Ok(())
}

pub(super) fn replay(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let recording = debugger.world()?.recording(&debugger.origin.title());
    let recording = recording.ok_or_else(|| misuse("nothing has been recorded", "`reload` starts afresh"))?;
    let file = OutputFile::claim(Path::new(words[0]))?;
    debugger.origin.scenario.iter().try_for_each(|scenario| spare_inputs(scenario, &[&Some(file.clone())]))?;
    match words[0].to_lowercase().ends_with(".json") {
        true => file.write_with(|out| Ok(serde_json::to_writer(out, &recording)?))?,
        false => file.write(crate::pages::replay(&recording))?,
    }
    debugger.link.say(&format!("Wrote {}.", words[0]));
    Ok(())
}
