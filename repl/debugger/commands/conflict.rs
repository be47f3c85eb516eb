//! The conflict set: which productions match, and how likely each is to be selected.

use mindfield_runtime::event::Event;
use mindfield_runtime::procedural::{Procedural, ProductionId};
use mindfield_runtime::{MindId, Session, Symbol};

use crate::debugger::fault::Result;
use crate::debugger::reply::{ConflictSet, Contender, Listing, Reply};
use crate::debugger::state::Debugger;

const MAX_LISTED: usize = 50;
/// The parameters through which a model's own code takes part in the choice.
const HOOKS: [&str; 3] = [":UTILITY-HOOK", ":UTILITY-OFFSETS", ":CONFLICT-SET-HOOK"];

/// The chance that the `own`th of some utilities is the highest and reaches `threshold`, under logistic noise.
///
/// It is `∫ Π F(x + uᵢ - uⱼ) dF(x)`, summed over equal shares of the noise's distribution `F`.
fn chance(utilities: &[f64], own: usize, scale: f64, threshold: f64) -> f64 {
    const SHARES: u32 = 2000;
    let wins = |share: u32| {
        let p = (f64::from(share) + 0.5) / f64::from(SHARES);
        let drawn = utilities[own] + scale * (p / (1.0 - p)).ln();
        let rivals = utilities.iter().enumerate().filter(|&(other, _)| other != own);
        let beats_all: f64 = rivals.map(|(_, rival)| 1.0 / (1.0 + ((rival - drawn) / scale).exp())).product();
        if drawn >= threshold { beats_all } else { 0.0 }
    };
    (0..SHARES).map(wins).sum::<f64>() / f64::from(SHARES)
}

/// The chances without noise, when a tie is drawn or goes to the last.
fn certain_chance(utilities: &[f64], own: usize, threshold: f64, drawn: bool) -> f64 {
    let best = utilities.iter().copied().fold(threshold, f64::max);
    let tied: Vec<_> = (0..utilities.len()).filter(|&at| utilities[at] == best).collect();
    match drawn {
        true if tied.contains(&own) => 1.0 / tied.len() as f64,
        _ => f64::from(u8::from(tied.last() == Some(&own))),
    }
}

/// The productions that match, each with its utility before noise.
pub(super) fn matching(session: &mut Session) -> Result<Vec<(ProductionId, f64)>> {
    let penalty = session.parameter(Symbol::of(":PPM")).float().unwrap_or(0.0);
    let mut found = Vec::new();
    for id in session.module::<Procedural>().ids().collect::<Vec<_>>() {
        let parameters = *session.module::<Procedural>().parameters(id);
        if !parameters.disabled
            && let Ok(instance) = session.try_production(id)?
        {
            found.push((id, f64::from(parameters.learned() + penalty * instance.similarity)));
        }
    }
    Ok(found)
}

/// Runs a copy through the events of this instant for as long as `allow` agrees, if a choice is due in it.
fn approach_choice(session: &mut Session, allow: impl FnMut(&Session, &Event) -> bool) -> Result {
    let (mind, now) = (session.mind.id, session.now());
    if session.scheduled_events().iter().any(|event| event.time() == now && is_choice(event, mind)) {
        session.console.set_host(None);
        session.run_observed(now, allow)?;
        session.choose_model(Some(mind));
    }
    Ok(())
}

fn is_choice(event: &Event, mind: MindId) -> bool {
    event.mind == mind && (event.is_conflict_resolution() || event.kind.name == "PRODUCTION-SELECTED")
}

pub(super) fn conflict(debugger: &mut Debugger, _: &[&str]) -> Result<Reply> {
    let mut session = debugger.mind()?;
    let is_decided = session.module::<Procedural>().selected().is_some();
    let mind = session.mind.id;
    approach_choice(&mut session, |_, event| !is_choice(event, mind))?;
    let found = matching(&mut session.clone())?;
    approach_choice(&mut session, |_, event| is_choice(event, mind))?;
    let (procedural, settings) = (session.module::<Procedural>(), session.mind.settings);
    let scale = if settings.subsymbolic { f64::from(session.float_parameter(Symbol::of(":EGS"))) } else { 0.0 };
    let threshold = session.parameter(Symbol::of(":UT")).number().unwrap_or(f64::NEG_INFINITY);
    let utilities: Vec<_> = found.iter().map(|&(_, utility)| utility).collect();
    let mut order: Vec<_> = (0..found.len()).collect();
    order.sort_by(|&a, &b| utilities[b].total_cmp(&utilities[a]));
    let productions = Listing::first(&order, MAX_LISTED, |&at| {
        let (id, utility) = found[at];
        let drawn = procedural.selected().and(procedural.parameters(id).last_utility);
        Contender {
            name: session.shown(procedural.rule(id).name),
            utility,
            noise: drawn.map(|drawn| f64::from(drawn) - utility),
            chance: match scale > 0.0 {
                true => chance(&utilities, at, scale, threshold),
                false => certain_chance(&utilities, at, threshold, settings.random_ties),
            },
            wins: procedural.selected() == Some(id),
        }
    });
    let has_hooks = HOOKS.iter().any(|&hook| session.parameter(Symbol::of(hook)).is_true());
    Ok(Reply::Conflict(ConflictSet { productions, is_decided, has_hooks }))
}
