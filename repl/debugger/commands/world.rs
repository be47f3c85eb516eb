//! The commands for a scenario's agents, and for a file's models.

use mindfield_grammar::did_you_mean;
use mindfield_runtime::sym;

use super::map::mark;
use super::words::named;
use crate::debugger::describe;
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::history::{Action, give_order};
use crate::debugger::reply::{Agent, Listing, Metric, Model, Reply};
use crate::debugger::state::Debugger;

const MAX_AGENTS_LISTED: usize = 60;

pub(super) fn agents(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    let Ok(world) = debugger.world() else {
        let session = debugger.session()?;
        let model = |(name, id)| Model { name: session.shown(name), is_current: id == session.mind.id };
        return Ok(Reply::Models(session.models().map(model).collect()));
    };
    let all: Vec<_> = world.agents().iter().zip(world.world().bodies()).enumerate().collect();
    let agents = Listing::first(&all, MAX_AGENTS_LISTED, |&(index, (agent, body))| {
        let session = agent.session();
        Agent {
            name: agent.name().to_owned(),
            mark: mark(world, index),
            is_followed: debugger.followed == Some(index),
            side: world.sides()[agent.side()].name.clone(),
            position: body.position().to_array(),
            state: if body.alive() { format!("{:?}", body.motion()).to_lowercase() } else { "down".to_owned() },
            last_fired: session.mind.last_fired.map(|rule| session.shown(rule)),
            goal: session.find_buffer(sym::GOAL).map(|goal| describe::contents(session, goal)),
        }
    });
    let metrics = || world.metrics().iter().map(|(name, value)| Metric { name: name.clone(), value: *value }).collect();
    Ok(Reply::Agents { agents, metrics: world.is_over().then(metrics) })
}

pub(super) fn agent(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let Some(&name) = words.first() else { return agents(debugger, words) };
    let Ok(world) = debugger.world() else {
        named(&mut debugger.copy()?, words, |session, name| session.known_model(name))?;
        debugger.act(Action::Choose { model: name.to_owned() })?;
        return Ok(Reply::ModelChosen(name.to_owned()));
    };
    let marked = || (0..world.agents().len()).find(|&agent| name == mark(world, agent).to_string());
    let alone = || world.select_named(name).ok().filter(|agents| agents.len() == 1).map(|agents| agents[0]);
    let followed = world.agent_called(name).or_else(marked).or_else(alone).filter(|_| name != "everyone");
    if followed.is_none() && !["all", "everyone"].contains(&name) {
        let help = did_you_mean(name, world.agents().iter().map(|agent| agent.name()), "`agents` lists them");
        return Err(usage_error(format!("there is no single agent `{name}`"), help));
    }
    let name = followed.map(|agent| world.agents()[agent].name().to_owned());
    debugger.followed = followed;
    Ok(Reply::Following(name))
}

pub(super) fn hypotheses(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    let none =
        || usage_error("this scenario has no predictor", "add an `[intent]` section, or open the scenario `intent`");
    mindfield_scenario::intent::hypotheses(debugger.world()?).map(Reply::Hypotheses).ok_or_else(none)
}

pub(super) fn order(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let (who, words) = (words[0].to_owned(), words[1..].iter().map(|&word| word.to_owned()).collect::<Vec<_>>());
    // An order that is refused must not cost the future.
    give_order(&mut debugger.world()?.clone(), &who, &words)?;
    let agents = debugger.world()?.select_named(&who)?.len();
    debugger.act(Action::Order { who, words })?;
    Ok(Reply::Ordered(agents))
}
