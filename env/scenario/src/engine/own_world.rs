//! Our own world as the engine: every percept and order of a trial passes as a line of JSON. It shows that nothing else does.

use mindfield_embodied::{Attack, Orders, Percepts};
use mindfield_grammar::Diagnostic;

use super::json::{bad_field, read_json};
use super::minds::to_line;
use super::reply::Reply;
use super::report::{Heard, Id, Report, Seen};
use super::start::Start;
use crate::file::Files;
use crate::simulation::Simulation;

/// One engagement, run twice.
pub struct Rehearsal {
    /// How many ticks it ran.
    pub ticks: usize,
    /// The first time at which its bodies were not exactly as they are in a plain run, if there was one.
    pub departed_at: Option<f64>,
}

/// Runs the first engagement of the scenario that `start` names, with `minds` answering each line of percepts. Beside
/// it runs the plain simulation, for as long as that lasts.
pub fn rehearse(
    start: &Start,
    mut minds: impl FnMut(&str) -> Result<String, Diagnostic>,
) -> Result<Rehearsal, Diagnostic> {
    let (scenario, trial) = start.scenario("first line", Files::default(), [0; 3])?;
    let mut world = scenario.start(scenario.condition(None)?, start.seed, trial)?;
    let (mut plain, mut ticks, mut departed_at) = (world.clone(), 0, None);
    let mut step = |world: &mut Simulation, last: bool| {
        // An end that depends on what the minds do cannot be judged on this side.
        world.ended = false;
        world.step_as_engine(|world, percepts| {
            let reports =
                percepts.into_iter().enumerate().map(|(agent, it)| Report { last, ..report(world, agent, it) });
            let replies: Vec<Reply> = read_json(&minds(&to_line(&reports.collect::<Vec<_>>()))?)?;
            replies.into_iter().map(|reply| orders(world, reply)).collect()
        })
    };
    while !plain.ended {
        step(&mut world, false)?;
        plain.step()?;
        ticks += 1;
        if world.world().bodies() != plain.world().bodies() || world.world().events() != plain.world().events() {
            departed_at.get_or_insert(plain.time());
        }
    }
    step(&mut world, true)?;
    Ok(Rehearsal { ticks, departed_at })
}

fn report(world: &Simulation, agent: usize, percepts: Percepts) -> Report {
    let (name, own) = (|agent: usize| world.agents()[agent].name().to_owned(), percepts.own);
    let sightings = percepts.sightings.iter().map(|it| Seen {
        id: Id::Name(name(it.agent)),
        group: None,
        position: it.position.into(),
        velocity: it.velocity.into(),
        heading: it.heading,
        stance: Some(it.stance),
        fallen: !it.up,
        linked: !it.in_view,
    });
    let sounds = percepts.sounds.iter().map(|it| Heard {
        kind: it.kind,
        position: it.position.into(),
        source: it.source as u32,
        friend: it.friend,
        range: Some(it.range),
        loudness: Some(it.loudness),
        muffled: it.muffled,
    });
    Report {
        agent: Some(name(agent)),
        position: own.position.into(),
        heading: own.heading,
        velocity: Some(own.velocity.into()),
        stance: Some(own.stance),
        fallen: !world.is_up(agent),
        suppression: own.strain[0],
        injury: own.strain[1].min(1.0),
        fatigue: own.strain[2],
        ammunition: Some(own.ammunition),
        grenades: Some(own.grenades),
        sightings: sightings.collect(),
        sounds: sounds.collect(),
        doors: percepts.doors.iter().map(|(door, open)| (door.0, *open)).collect(),
        screening_doors: percepts.screening_doors.iter().map(|door| door.0).collect(),
        motion: Some(own.motion),
        facing: Some(own.facing),
        weapon_busy: Some(own.weapon_busy),
        refusals: Some(percepts.refusals),
        messages: Some(percepts.messages),
        last: false,
        digest: None,
    }
}

fn orders(world: &Simulation, Reply { agent, mut orders, target, .. }: Reply) -> Result<(usize, Orders), Diagnostic> {
    if let Some(Attack::Fire { agent, .. }) = &mut orders.attack {
        *agent = if let Some(Id::Name(name)) = target { world.agent_called(&name) } else { None };
    }
    let index = world.agent_called(&agent).ok_or_else(|| bad_field("agent", "nobody is called so", "name an agent"))?;
    Ok((index, orders))
}
