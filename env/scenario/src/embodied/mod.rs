//! The embodied modules: vision and hearing through the standard buffers, `space`, `body`, `weapon` and `signal`.
//!
//! They share one state, because nearly every request needs the agent's [`Situation`]. A tick has three parts:
//! `perceive` reads the world, the mind runs and touches nothing shared, and `act` gives the world its orders.
//! `docs/buffers.md` is the reference for modellers.

mod action;
mod body;
mod find;
mod hearing;
mod inquiry;
mod layout;
mod needs;
mod percept;
mod pilot;
mod settings;
mod signal;
mod situation;
mod space;
mod target;
mod vision;
mod weapon;
pub mod words;

use std::hint::black_box;
use std::sync::Arc;

use mindfield_runtime::event::{Detail, EventKind, nothing};
use mindfield_runtime::{Millis, Module, Result, Session, sym};
use mindfield_world::{Facing, Map, World};
use smallvec::SmallVec;

pub(crate) use body::{borrow_legs, legs_are_lent, legs_doing, return_legs};
pub use find::{Ask, Refusal, Slots, degrees, metres};
pub(crate) use inquiry::Inquiry;
pub(crate) use needs::{Needs, Uses, concerns_strangers};
pub(crate) use percept::contents_of;
pub use percept::{answer, contents, keep_out_of_memory};
use percept::{percept, trace_request};
pub use settings::{Moderators, Senses, Timings};
pub(crate) use signal::{Channel, Message};
pub use situation::{Figure, Posture, Situation};
pub use target::Target;

use crate::extension::PLUGINS;
use crate::simulation::Roster;
use crate::{Ground, Seed, Stream, stream};

/// A session whose minds have the cognitive modules, the embodied ones and those of every extension.
///
/// Until a simulation gives it a body, a mind stands alone in an empty yard, which is enough to check a rule file.
pub fn session() -> Session {
    let mut session = Session::cognitive();
    session.options.stops_stalls = true;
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
    session.install::<signal::Signal>()?;
    PLUGINS.iter().try_for_each(|plugin| (plugin.install)(session))
}

/// The state that the embodied modules share.
#[derive(Clone)]
pub(crate) struct Embodiment {
    pub situation: Situation,
    pub uses: Uses,
    /// What the `patrol` and `belief` buffers know, in a mind that uses them.
    pub watch: Option<Box<crate::patrol::Watch>>,
    pub hunt: Option<Box<crate::belief::Hunt>>,
    eyes: vision::Eyes,
    ears: hearing::Ears,
    bearings: space::Bearings,
    pilot: pilot::Pilot,
    arms: weapon::Arms,
    post: signal::Post,
    /// For misperception, which must not move the mind's own stream.
    random: Stream,
    /// The answers to the queries that the world can change, as they last stood.
    answers: [u32; 3],
}

impl Embodiment {
    pub fn new(situation: Situation, uses: Uses, seed: Seed) -> Self {
        Self {
            situation,
            uses,
            watch: None,
            hunt: None,
            eyes: vision::Eyes::default(),
            ears: hearing::Ears::default(),
            bearings: space::Bearings::default(),
            pilot: pilot::Pilot::default(),
            arms: weapon::Arms::default(),
            post: signal::Post::default(),
            random: stream(seed),
            answers: [0; 3],
        }
    }

    /// Has the agent look about from now on, if it could make a request with this word that depends on whom it sees.
    pub fn expect(&mut self, word: mindfield_runtime::Symbol) {
        self.uses.sight = self.uses.sight || concerns_strangers(word) || self.situation.must_see(word);
    }

    /// Brings `answers` up to date, and gives what they were.
    fn note_answers(&mut self) -> [u32; 3] {
        let answers = [body::answers(self), weapon::answers(self), vision::answers(self)];
        std::mem::replace(&mut self.answers, answers)
    }
}

impl Default for Embodiment {
    fn default() -> Self {
        let yard = Arc::new(Ground::new(Arc::new(Map::open(10.0, 10.0).expect("this size is allowed"))));
        let situation = Situation::new(0, yard, Arc::new(Roster::alone()), Senses::default(), Timings::default());
        Self::new(situation, Uses::ALL, Seed(0))
    }
}

impl Module for Embodiment {
    const NAME: &'static str = "EMBODIMENT";
    const SYMBOLS: &'static [&'static str] = words::SYMBOLS;
    const DEFINITIONS: &'static str = include_str!("definitions.lisp");

    fn defined(session: &mut Session) -> Result {
        let percepts =
            [words::VISUAL_LOCATION, words::VISUAL, words::AURAL_LOCATION, words::AURAL, words::SPACE, words::INBOX];
        percepts.into_iter().try_for_each(|buffer| keep_out_of_memory(session, buffer))
    }
}

impl Situation {
    /// The situation of the session's mind.
    pub fn of(session: &Session) -> &Self {
        &session.module::<Embodiment>().situation
    }

    /// The same, to change.
    pub fn of_mut(session: &mut Session) -> &mut Self {
        let situation = &mut session.module_mut::<Embodiment>().situation;
        situation.unsettle();
        situation
    }
}

static CHANGE: EventKind = EventKind::new(words::BODY, "STATE-CHANGE", Detail::High, nothing);

/// Packs yes-or-no answers, to tell cheaply when any has changed.
fn packed<const N: usize>(answers: [bool; N]) -> u32 {
    answers.into_iter().fold(0, |bits, answer| bits << 1 | u32::from(answer))
}

/// Hands a mind this tick's percepts.
pub(crate) fn perceive(session: &mut Session, world: &World) {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    own.situation.perceive(world, now, own.uses.sight, own.pilot.minded());
    if own.uses.doors {
        own.situation.look_at_doors(world);
    }
    if let Some(watch) = &mut own.watch {
        watch.perceive(&own.situation, world);
    }
    let lost_or_found = own.hunt.as_mut().is_some_and(|hunt| hunt.perceive(&own.situation, world));
    own.pilot.review(&own.situation, world);
    own.arms.review(&own.situation, world);
    let before = own.note_answers();
    let answers = own.answers;
    let (uses, has_mail) = (own.uses, own.post.has_mail());
    let news = [(own.pilot.is_busy(), own.pilot.failed), (own.arms.is_busy(), own.arms.failed), (true, false)];
    // Conflict resolution runs again only after an event, so a changed answer needs one.
    for (index, module) in [words::BODY, words::WEAPON, words::VISION].into_iter().enumerate() {
        if answers[index] != before[index] {
            let event = match news[index] {
                (true, _) => CHANGE.event(),
                (_, failed) => CHANGE.event().with(if failed { sym::ERROR } else { sym::FREE }).shown(Detail::Medium),
            };
            session.schedule(0, 0, event.by(module));
        }
    }
    if lost_or_found {
        session.schedule(0, 0, CHANGE.event().by(crate::belief::BELIEF));
    }
    if uses.sight {
        vision::refresh(session);
    }
    if uses.hearing {
        hearing::listen(session, world);
    }
    if has_mail {
        signal::deliver(session);
    }
}

/// What a mind has for the world at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Orders {
    None,
    /// Only a new way to look, as in most ticks of a scan. It can be given without coming back to the mind.
    Face(Facing),
    /// Anything else, which takes [`act`].
    More,
}

/// Has the processor fetch what [`perceive`] will read of some minds. A crowd's minds do not fit its cache, and a short
/// loop over several waits for all their memory at once, where each mind alone would wait for one pointer at a time.
pub(crate) fn fetch<'a>(sessions: impl Iterator<Item = &'a Session>) {
    let found = sessions.map(|session| (session, session.module::<Embodiment>()));
    let found: SmallVec<[_; 32]> = found.collect();
    for (session, own) in &found {
        black_box((own.answers, own.uses.sight, own.hunt.is_some(), own.pilot.is_busy(), own.arms.is_busy()));
        black_box((own.post.has_mail(), own.situation.own.heading, own.situation.now, session.now()));
    }
    for (session, own) in found {
        own.situation.fetch();
        own.ears.fetch();
        black_box(session.buffer(words::VISUAL_LOCATION).requested);
        black_box(session.buffer_chunk(words::VISUAL).map(|tracked| tracked.get(words::CMD)));
    }
}

/// Ends a mind's part of a tick, as minds can side by side.
pub(crate) fn prepare(session: &mut Session, world: &World) -> Orders {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    // What the mind last saw of its own requests is what the next tick must be compared with.
    own.note_answers();
    let orders = own.pilot.prepare(&own.situation, world, now);
    if own.arms.is_aiming() || own.post.is_sending() { Orders::More } else { orders }
}

/// Gives the world a mind's orders after [`prepare`], and gives back any message that it has finished sending.
pub(crate) fn act(session: &mut Session, world: &mut World) -> Option<Message> {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    own.pilot.act(&mut own.situation, world, now);
    own.arms.act(&mut own.situation, world, now);
    let sent = own.post.sent();
    if let Some(goal) = own.pilot.cut_off_from.take() {
        let name = own.situation.roster.members[own.situation.me].name;
        let message = format!("`{}` has no route to {:.1}, {:.1}", session.symbols.lower(name), goal.x, goal.y);
        session.complain("buffer::no_route", message, "leave a gap wide enough for its body, or send it elsewhere");
    }
    sent
}

/// Lets a message reach a mind.
pub(crate) fn receive(session: &mut Session, message: &Message) {
    let own = session.module_mut::<Embodiment>();
    if own.uses.messages {
        own.post.receive(message);
    }
}

/// Drops whatever the embodied modules have scheduled.
pub(crate) fn cancel_events(session: &mut Session) {
    let modules = [words::VISION, words::AUDIO, words::SPACE, words::BODY, words::WEAPON, words::SIGNAL];
    let own: Vec<_> = session
        .scheduled_events()
        .into_iter()
        .filter(|event| {
            modules.iter().chain(&[crate::patrol::PATROL, crate::belief::BELIEF]).any(|own| *own == event.module)
        })
        .map(|event| event.id)
        .collect();
    own.into_iter().for_each(|id| _ = session.cancel(id));
}

fn millis(time: u32) -> Millis {
    time.into()
}
