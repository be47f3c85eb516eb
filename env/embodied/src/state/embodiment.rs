//! The one state that the embodied modules share, because nearly every request needs the agent's [`Situation`].

use std::sync::Arc;

use mindfield_runtime::{Module, Result, Seed, Session, Symbol};
use mindfield_world::{Map, UnitKind};

use super::body_control::BodyControl;
use super::mailbox::Mailbox;
use super::perception::{HearingState, SpaceState, VisionState};
use super::weapon_control::WeaponControl;
use crate::ground::Ground;
use crate::needs::{ActiveSenses, concerns_strangers};
use crate::percepts::Percepts;
use crate::roster::{Profile, Roster};
use crate::settings::{Senses, Timings};
use crate::situation::Situation;
use crate::stream::{Stream, stream};
use crate::words::{self, AURAL, AURAL_LOCATION, INBOX, SPACE, VISUAL, VISUAL_LOCATION};

/// Another module's name, and how it takes in a tick's percepts.
pub(crate) type Subscriber = (Symbol, fn(&mut Session, &Percepts));

#[derive(Clone)]
pub(crate) struct Embodiment {
    pub situation: Situation,
    pub senses: ActiveSenses,
    /// False in a mind that has only the body that every model starts with.
    pub has_body: bool,
    pub subscribers: Vec<Subscriber>,
    pub vision: VisionState,
    pub hearing: HearingState,
    pub space: SpaceState,
    pub body: BodyControl,
    pub weapon: WeaponControl,
    pub mailbox: Mailbox,
    /// For misperception, which must not move the mind's own stream.
    pub random: Stream,
    /// The answers to the queries that the world can change, as they last stood.
    pub answers: [u32; 3],
}

impl Embodiment {
    pub fn new(situation: Situation, senses: ActiveSenses, seed: Seed) -> Self {
        Self {
            situation,
            senses,
            has_body: true,
            subscribers: Vec::new(),
            vision: VisionState::default(),
            hearing: HearingState::default(),
            space: SpaceState::default(),
            body: BodyControl::default(),
            weapon: WeaponControl::default(),
            mailbox: Mailbox::default(),
            random: stream(seed),
            answers: [0; 3],
        }
    }

    /// Has the agent look about from now on, if it could make a request with this word that depends on whom it sees.
    pub fn expect(&mut self, word: Symbol) {
        self.senses.sight = self.senses.sight || concerns_strangers(word) || self.situation.must_see(word);
    }
}

impl Default for Embodiment {
    /// Alone in an empty yard.
    fn default() -> Self {
        let yard = Arc::new(Ground::new(Arc::new(Map::open(10.0, 10.0).expect("this size is allowed"))));
        let alone = Profile { name: "self", group: "self", side: 0, kind: &Arc::new(UnitKind::default()) };
        let roster = Arc::new(Roster::new([alone], [("self", &[][..])], []));
        let situation = Situation::new(0, yard, roster, Senses::default(), Timings::default());
        Self { has_body: false, ..Self::new(situation, ActiveSenses::ALL, Seed(0)) }
    }
}

impl Module for Embodiment {
    const NAME: &'static str = "EMBODIMENT";
    const SYMBOLS: &'static [&'static str] = words::SYMBOLS;
    const DEFINITIONS: &'static str = include_str!("definitions.lisp");

    fn defined(session: &mut Session) -> Result {
        let percepts = [VISUAL_LOCATION, VISUAL, AURAL_LOCATION, AURAL, SPACE, INBOX];
        percepts.into_iter().try_for_each(|buffer| keep_out_of_memory(session, buffer))
    }
}

impl Situation {
    /// The situation of the session's mind.
    pub fn of(session: &Session) -> &Self {
        &session.module::<Embodiment>().situation
    }

    /// The same, to name spots in.
    pub fn of_mut(session: &mut Session) -> &mut Self {
        &mut session.module_mut::<Embodiment>().situation
    }
}

/// Puts a buffer on `:ignore-buffers`, so that what leaves it is not stored. Call it from
/// [`Module::defined`](mindfield_runtime::Module::defined).
pub fn keep_out_of_memory(session: &mut Session, buffer: Symbol) -> Result {
    const IGNORED: Symbol = Symbol::of(":IGNORE-BUFFERS");
    let list = session.lisp.cons(buffer.into(), session.parameter(IGNORED));
    // The warning about setting it after `add-dm` is not the modeller's to act on.
    let was_silenced = session.silence(true);
    let all_warnings = std::mem::take(&mut session.options.all_warnings);
    let result = session.set_parameter(IGNORED, list);
    session.options.all_warnings = all_warnings;
    session.silence(was_silenced);
    result.map(drop)
}
