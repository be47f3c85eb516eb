//! The embodied modules: vision and hearing through the standard buffers, `space`, `body`, `weapon` and `signal`.
//!
//! They share one state, because nearly every request needs the agent's [`Situation`]. A tick has three parts:
//! `perceive` reads the world, the mind runs and touches nothing shared, and `act` gives the world its orders.
//! `docs/buffers.md` is the reference for modellers.

mod body;
mod find;
mod hearing;
mod inquiry;
mod layout;
mod pilot;
mod settings;
mod signal;
mod situation;
mod space;
mod target;
mod vision;
mod weapon;
pub mod words;

use std::sync::Arc;

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, Event, EventKind, nothing};
use mindfield_runtime::{Millis, Module, Result, Session, Symbol, Value, sym};
use mindfield_world::{Map, World};

pub(crate) use body::{borrow_legs, legs_are_lent, legs_doing, return_legs};
pub use find::{Ask, Refusal, Slots, degrees, metres};
pub(crate) use inquiry::{Inquiry, in_plane, on_map};
pub use settings::{Moderators, Senses, Timings};
pub(crate) use signal::{Channel, Message};
pub use situation::{Figure, Posture, Situation};
pub use target::Target;

use crate::extension::PLUGINS;
use crate::simulation::Roster;
use crate::{Facts, Ground, Seed, Stream};

/// A session whose minds have the cognitive modules, the embodied ones and those of every extension.
///
/// Until a simulation gives it a body, a mind stands alone in an empty yard, which is enough to check a rule file.
pub fn session() -> Session {
    let mut session = Session::cognitive();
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

/// Which senses a mind's rules can make use of. The others are not computed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uses {
    pub sight: bool,
    pub hearing: bool,
    pub doors: bool,
    pub messages: bool,
}

impl Uses {
    pub const ALL: Self = Self { sight: true, hearing: true, doors: true, messages: true };

    /// Judges from the text of rule files. It may say yes needlessly, and never says no wrongly.
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let lines = texts.flat_map(str::lines).filter(|line| !line.trim_start().starts_with(';'));
        let code = lines.collect::<Vec<_>>().join("\n").to_lowercase();
        let has = |words: &[&str]| {
            ["(load", "-load", "(require", "(intern"].iter().chain(words).any(|word| code.contains(word))
        };
        Self {
            sight: has(&["visual", "threat", "figure", "flee", "escape", "hiding"]),
            hearing: has(&["aural"]),
            doors: has(&["closed"]),
            messages: has(&["inbox"]),
        }
    }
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
            random: seed.stream(),
            answers: [0; 3],
        }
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
        &mut session.module_mut::<Embodiment>().situation
    }
}

/// Puts a buffer on `:ignore-buffers`, so that what leaves it is not stored. Call it from [`Module::defined`].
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

/// Slots as the contents of a chunk. Any slot or name that the model has not met becomes known, without a warning.
pub fn contents(session: &mut Session, slots: impl IntoIterator<Item = (Symbol, Value)>) -> Spec {
    let mut spec = session.new_spec();
    for (slot, value) in slots {
        if !session.mind.types.allows(None, slot) {
            session.mind.types.extend(slot);
        }
        if let Some(name) = value.symbol().filter(|name| value != Value::T && session.chunk_named(*name).is_none()) {
            session.create_chunk(name, []);
        }
        spec.set(slot, value);
    }
    spec
}

/// The same, from values that belong to no session.
pub(crate) fn contents_of(session: &mut Session, facts: &Facts) -> Spec {
    let symbols = &mut session.symbols;
    let slots: Slots = facts
        .0
        .iter()
        .filter(|(slot, _)| slot != "isa")
        .map(|(slot, value)| (symbols.read(slot), value.value(symbols)))
        .collect();
    contents(session, slots)
}

static PERCEPT: EventKind = EventKind::new(words::SPACE, "SET-BUFFER-CHUNK", Detail::Low, |session, event| {
    let Some(buffer) = event.arguments[0].symbol() else { return Ok(()) };
    session.set_buffer_from(buffer, &event.spec, event.flag).map(drop)
})
.described(with_slots);

/// Percepts have no names to look up later, so the trace spells them out.
fn with_slots(session: &Session, event: &Event, line: &mut String) {
    *line += &format!("{} {}", event.kind.name, session.princ(event.arguments[0]));
    for test in event.spec.slot_tests().filter(|test| test.value.is_true() && test.slot != words::CMD) {
        *line += &format!(" {} {}", session.shown(test.slot), session.shown(test.value));
    }
}

/// The event that puts a chunk in a buffer unasked.
fn percept(module: Symbol, buffer: Symbol, contents: Spec) -> Event {
    PERCEPT.event().with(buffer).spec(contents).by(module)
}

static BEGIN: EventKind =
    EventKind::new(words::BODY, "BEGIN", Detail::Medium, nothing).described(with_slots).maintenance();

/// Shows an accepted request in the trace.
fn trace_request(session: &mut Session, module: Symbol, request: &Spec) {
    if session.is_traced() {
        let event = BEGIN.event().with(request.get(words::CMD)).spec(request.clone());
        session.schedule(0, 0, event.by(module));
    }
}

static FAILURE: EventKind = EventKind::new(words::SPACE, "REQUEST-FAILED", Detail::Medium, |session, event| {
    event.arguments[0].symbol().inspect(|buffer| _ = session.fail_buffer(*buffer, true));
    Ok(())
});

/// The event that answers a request to `buffer`: a chunk with these slots, or without any a failure. Schedule it
/// with a priority of 0, which comes after the request has cleared the buffer.
pub fn answer(session: &mut Session, module: Symbol, buffer: Symbol, found: Option<Slots>) -> Event {
    match found {
        Some(slots) => percept(module, buffer, contents(session, slots)).flag(true),
        None => FAILURE.event().with(buffer).by(module),
    }
}

impl Refusal {
    /// Warns the modeller if the request to `buffer` was malformed.
    pub fn report(&self, session: &mut Session, buffer: Symbol, request: &Spec) {
        if let Self::Malformed(slot, wanted) = self {
            let (buffer, found) = (session.shown(buffer), session.shown(request.get(*slot).unwrap_or_default()));
            let message = format!("this request to `{buffer}` fails: its `{}` is `{found}`", session.shown(*slot));
            session.complain("buffer::request", message, format!("give {wanted}"));
        }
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
    let answers = [body::answers(own), weapon::answers(own), vision::answers(own)];
    let before = std::mem::replace(&mut own.answers, answers);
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

/// Does the part of [`act`] that minds can do side by side, and tells whether there is any more to it.
pub(crate) fn prepare(session: &mut Session, world: &World) -> bool {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    own.answers = [body::answers(own), weapon::answers(own), vision::answers(own)];
    own.pilot.prepare(&own.situation, world, now) || own.arms.is_aiming() || own.post.is_sending()
}

/// Gives the world a mind's orders, and gives back any message that it has finished sending.
pub(crate) fn act(session: &mut Session, world: &mut World) -> Option<Message> {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    // What the mind last saw of its own requests is what the next tick must be compared with.
    own.answers = [body::answers(own), weapon::answers(own), vision::answers(own)];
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
