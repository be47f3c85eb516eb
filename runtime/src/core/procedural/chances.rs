//! A conflict resolution as a contest: the chance of each production, and selection under a guide.

use super::conflict_set::{self, Contender};
use super::utility;
use crate::core::guide::Entrants;
use crate::lisp::{Command, Error, Result, Session, Value};

pub(super) const COMMANDS: &[Command] = &[Command::new(
    "production-chances",
    "",
    "For each production that matches now, `(NAME CHANCE)`: its chance of being selected, before any \
     `:conflict-set-hook`. `nil` stands for none. It changes nothing.",
    production_chances,
)];

/// Whether every utility is a mean with the same noise. A hook may replace some by numbers without.
pub(super) fn are_known(session: &Session) -> bool {
    session.mind.procedural.tuning.utility_hook.is_nil()
}

/// Finds the productions that match, with their utilities before noise.
fn entrants(session: &mut Session) -> Result<Entrants> {
    let threshold = session.mind.procedural.tuning.threshold;
    conflict_set::find::<true>(session)?;
    let mut last_of_highest = utility::adjust_all(session, None)?.at;
    if session.mind.procedural.tuning.has_searches {
        last_of_highest = super::search::add_offsets(session)?.at;
    }
    let (procedural, is_drawn) = (&session.mind.procedural, session.mind.settings.random_ties);
    Ok(Entrants {
        means: procedural.contenders.iter().map(|contender| contender.utility).collect(),
        noise: utility::noise_scale(session),
        threshold,
        tie_winner: (!is_drawn).then_some(last_of_highest),
    })
}

/// The production that the guide chooses among those that match.
pub(super) fn guided_winner(session: &mut Session) -> Result<Option<Contender>> {
    let mut entrants = entrants(session)?;
    if entrants.means.is_empty() {
        return Ok(None);
    }
    let winner = session.settle_contest(&mut entrants, None);
    if entrants.noise.is_some() && session.mind.procedural.tuning.conflict_hooks.is_true() {
        session.note_noise_read();
    }
    let procedural = &mut session.mind.procedural;
    for (at, utility) in entrants.means.into_iter().enumerate() {
        procedural.contenders[at].utility = utility;
        procedural.parameters_mut(procedural.contenders[at].id).last_utility = Some(utility);
    }
    Ok(winner.map(|at| procedural.contenders[at]))
}

fn production_chances(session: &mut Session, _: &[Value]) -> Result<Value> {
    if !are_known(session) {
        let message = "the chances of productions are not known while `:utility-hook` is set";
        return Err(Error::new("rule::chances", message, "add to the utilities with `:utility-offsets`"));
    }
    // Matching would overwrite the variables of a production that is waiting to fire.
    let mut copy = session.clone();
    let entrants = entrants(&mut copy)?;
    let procedural = &copy.mind.procedural;
    Ok(entrants.listed(session, procedural.contenders.iter().map(|contender| procedural.rule(contender.id).name)))
}
