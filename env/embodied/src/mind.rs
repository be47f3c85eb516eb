//! Giving a mind the embodied modules, and then a body.

use std::sync::Arc;

use mindfield_runtime::{Result, Seed, Session, Symbol};

use crate::buffers::{body, hearing, signal, space, vision, weapon};
use crate::ground::Ground;
use crate::needs::{ActiveSenses, Needs};
use crate::percepts::Percepts;
use crate::roster::Roster;
use crate::settings::{Senses, Timings};
use crate::situation::Situation;
use crate::state::Embodiment;
use crate::words::{AUDIO, BODY, SIGNAL, SPACE, VISION, WEAPON};

/// A session whose minds have the cognitive modules and the embodied ones.
///
/// Until it is given a body, a mind stands alone in an empty yard, which is enough to check a rule file.
pub fn session() -> Session {
    let mut session = Session::cognitive();
    session.options.stops_stalls = true;
    session.options.describes_threads = true;
    install(&mut session).expect("the embodied modules fit a session without a model");
    session
}

fn install(session: &mut Session) -> Result {
    session.install::<Embodiment>()?;
    session.install::<vision::Vision>()?;
    session.install::<hearing::Hearing>()?;
    session.install::<space::Space>()?;
    session.install::<body::Body>()?;
    session.install::<weapon::Weapon>()?;
    session.install::<signal::Signal>()
}

/// What an agent knows before it has perceived anything.
#[derive(Clone, Debug)]
pub struct BodySetup {
    /// Its index in the roster.
    pub agent: usize,
    /// The map and its names.
    pub ground: Arc<Ground>,
    /// Who is who.
    pub roster: Arc<Roster>,
    /// What its senses offer.
    pub senses: Senses,
    /// How long its modules take.
    pub timings: Timings,
    /// The seed of its misperceptions.
    pub seed: Seed,
}

impl BodySetup {
    /// A body with the usual senses and timings.
    pub fn new(agent: usize, ground: Arc<Ground>, roster: Arc<Roster>) -> Self {
        Self { agent, ground, roster, senses: Senses::default(), timings: Timings::default(), seed: Seed::default() }
    }
}

/// Teaches a mind to spell the names of places and agents. Clones that are made afterwards share what it has learned.
pub fn learn_names(session: &mut Session, ground: &Ground, roster: &Roster) {
    roster.stems.iter().chain(ground.stems()).for_each(|stem| _ = session.symbols.intern(stem));
}

/// Puts a loaded mind in a body. See [`learn_names`] too.
pub fn embody(session: &mut Session, needs: &Needs, setup: BodySetup) {
    let BodySetup { agent, ground, roster, senses, timings, seed } = setup;
    let situation = Situation::new(agent, Arc::clone(&ground), roster, senses, timings);
    let mut own = Embodiment::new(situation, needs.senses, seed);
    needs.words.iter().chain(ground.slot_words()).for_each(|word| own.expect(*word));
    *session.module_mut() = own;
}

/// Whether a mind is in a body, which a `reset`, a `clear-all` or a second model would end.
pub fn has_body(session: &Session) -> bool {
    session.has_module::<Embodiment>() && session.module::<Embodiment>().has_body
}

/// Moves a mind into the body that `other` has. Its buffers are emptied, and what its old body had under way is dropped.
pub fn change_body(session: &mut Session, other: &Session) {
    let subscribers = session.module::<Embodiment>().subscribers.iter().map(|(module, _)| *module);
    let modules: Vec<_> = subscribers.chain([VISION, AUDIO, SPACE, BODY, WEAPON, SIGNAL]).collect();
    let events = session.scheduled_events().into_iter().filter(|event| modules.contains(&event.module));
    for event in events.map(|event| event.id).collect::<Vec<_>>() {
        session.cancel(event);
    }
    for buffer in session.registry().listed_buffers().collect::<Vec<_>>() {
        session.erase_buffer(buffer);
    }
    let own = other.module::<Embodiment>();
    learn_names(session, &own.situation.ground, &own.situation.roster);
    *session.module_mut() = own.clone();
}

/// Has `space` and the names of places go by another ground, such as a surveyed one.
pub fn go_by_ground(session: &mut Session, ground: Arc<Ground>) {
    let roster = Arc::clone(&Situation::of(session).roster);
    learn_names(session, &ground, &roster);
    let situation = Situation::of_mut(session);
    (situation.ground, situation.search) = (ground, None);
}

/// The senses that a mind's percepts must cover.
pub fn active_senses(session: &Session) -> ActiveSenses {
    session.module::<Embodiment>().senses
}

/// Adds to the senses that a mind's percepts must cover.
pub fn open_senses(session: &mut Session, more: ActiveSenses) {
    let senses = &mut session.module_mut::<Embodiment>().senses;
    *senses = senses.and(more);
}

/// Opens the senses that a mind would need if its rules came by these names.
pub fn expect(session: &mut Session, words: impl IntoIterator<Item = Symbol>) {
    words.into_iter().for_each(|word| session.module_mut::<Embodiment>().expect(word));
}

/// Has another module take in the percepts of each tick, once the [`Situation`] is up to date. That lasts as long as
/// this body does, and so do the events that the module schedules.
pub fn subscribe(session: &mut Session, module: Symbol, needed: ActiveSenses, perceive: fn(&mut Session, &Percepts)) {
    open_senses(session, needed);
    if !is_subscribed(session, module) {
        session.module_mut::<Embodiment>().subscribers.push((module, perceive));
    }
}

/// Whether a module takes in this body's percepts.
pub fn is_subscribed(session: &Session, module: Symbol) -> bool {
    session.module::<Embodiment>().subscribers.iter().any(|(own, _)| *own == module)
}
