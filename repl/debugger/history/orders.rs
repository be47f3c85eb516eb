//! Carrying out an order that was typed for some agents.

use mindfield_grammar::{Source, did_you_mean};
use mindfield_scenario::{Atom, Facts, Simulation, symbol_of};
use mindfield_world::{BodyId, Vec2};

use crate::debugger::describe::buffer_names;
use crate::debugger::fault::{INPUT, Result, usage_error};

/// Carries out `order WHO WORDS`.
pub fn give_order(world: &mut Simulation, who: &str, words: &[String]) -> Result {
    let (what, rest) =
        words.split_first().ok_or_else(|| usage_error("the order is empty", "`help order` says how to write one"))?;
    if rest.len() % 2 == 1 || rest.is_empty() {
        return Err(usage_error("an order needs pairs of a slot and a value", "`help order` says how to write one"));
    }
    let facts = Facts(rest.chunks_exact(2).map(|pair| (pair[0].to_lowercase(), Atom::read(&pair[1]))).collect());
    for index in world.select_named(who)? {
        if what == "place" {
            place(world, index, rest)?;
            continue;
        }
        let agent = &mut world.agents_mut()[index];
        let session = agent.session_mut();
        let declared = facts.get("isa").map(|name| name.value(&mut session.symbols));
        let declared =
            declared.map(|name| session.known_type(name, None)).transpose().map_err(|fault| fault.into_error())?;
        for (slot, _) in facts.0.iter().filter(|(slot, _)| slot != "isa" && !slot.starts_with(':')) {
            let slot = session.symbols.read(slot);
            if !session.mind.types.allows(declared, slot) {
                return Err(session.unknown_slot(declared, slot, None).into_error());
            }
        }
        match (what.as_str(), session.find_buffer(symbol_of(what))) {
            ("goal", _) => agent.give_goal(&facts),
            ("tell", _) => agent.tell(&facts),
            ("remember", _) => agent.remember(&facts)?,
            (_, Some(buffer)) => {
                let request = session.read_source(&Source::new(INPUT, &facts.to_string()))?;
                let request = session.parse_spec(request, false).map_err(|fault| fault.into_error())?;
                let name = session.buffer(buffer).name;
                session.schedule(0, 0, mindfield_runtime::event::Event::request(name, request));
            }
            (_, None) => {
                let known = buffer_names(session).into_iter().chain(["tell", "remember", "place"].map(str::to_owned));
                let help = did_you_mean(what, known, "give `goal`, `tell`, `remember`, `place` or a buffer");
                return Err(usage_error(format!("there is no order `{what}`"), help));
            }
        }
    }
    Ok(())
}

fn place(world: &mut Simulation, agent: usize, words: &[String]) -> Result {
    let numbers: Option<Vec<f32>> =
        words.iter().map(|word| word.parse().ok().filter(|it: &f32| it.is_finite())).collect();
    let (heading, (low, high)) = (world.world().body(BodyId(agent as u32)).heading, world.ground().map().bounds());
    match numbers.as_deref() {
        Some(&[x, y])
            if (low.x..=high.x).contains(&x)
                && (low.y..=high.y).contains(&y)
                && world.place(agent, Vec2::new(x, y), heading) =>
        {
            Ok(())
        }
        _ => Err(usage_error(
            format!("`{}` is not a place on the map", words.join(" ")),
            "give X and Y in metres; `map` shows their range",
        )),
    }
}
