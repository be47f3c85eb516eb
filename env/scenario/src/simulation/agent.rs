//! One agent's mind in a simulation, and the orders that it can be given from outside.

use std::sync::Arc;

use mindfield_embodied::{
    self as embodied, ActiveSenses, Atom, BodySetup, Channel, Facts, Ground, Message, Moderators, Orders, Percepts,
    Refusals, Roster, Senses, symbol_of,
};
use mindfield_grammar::{Diagnostic, Severity};
use mindfield_runtime::event::{Detail, Event, EventKind, FIRST, LAST};
use mindfield_runtime::procedural::Procedural;
use mindfield_runtime::{Millis, Random, Seed, Session, Stop, Symbol, Value, sym};
use mindfield_world::{Body, SightCache, Stance, UnitKind, Vec2, World};

use super::controller::Controller;
use super::percepts::Sensor;
use super::recorder::MindRecorder;
use crate::minds::{Template, change_thread, goals, renew_threads};

/// The priority that comes after all that a firing does, and before the next production is chosen.
const AFTER_FIRING: i32 = -2000;
/// The most breaks that a mind may ask for in one tick.
const MAX_BREAKS: u32 = 100_000;

static NEW_GOAL: EventKind = EventKind::new(sym::GOAL, "ORDER", Detail::Low, |session, event| {
    if session.is_searched(sym::GOAL) {
        change_thread(session, &event.spec, event.arguments[0].symbol());
    } else if event.flag || session.buffer(sym::GOAL).chunk.is_none() {
        session.overwrite_buffer_from(sym::GOAL, &event.spec, false);
    } else {
        session.modify_buffer(sym::GOAL, &event.spec);
    }
    Ok(())
});

/// One agent to be.
#[derive(Clone)]
pub struct Recruit {
    /// The name that rule files know it by.
    pub name: String,
    /// Its group. Rank within a group follows the order of the cast.
    pub group: String,
    /// Its side, by index.
    pub side: usize,
    /// Its body.
    pub kind: Arc<UnitKind>,
    /// Its mind.
    pub mind: Arc<Template>,
    /// Where it starts.
    pub position: Vec2,
    /// Which way it faces, in radians.
    pub heading: f32,
    /// Its goal, as [`Agent::give_goal`] takes it.
    pub goal: Option<Facts>,
    /// Chunks to add to its memory.
    pub memories: Vec<Facts>,
    /// Parameters to set in its copy of the mind.
    pub parameters: Facts,
    /// A factor on all its speeds.
    pub speed: f32,
    /// Its stance.
    pub stance: Stance,
    /// Rounds, in place of its kind's.
    pub ammunition: Option<u32>,
    /// Grenades, in place of its kind's.
    pub grenades: Option<u32>,
    /// Its senses.
    pub senses: Senses,
    /// Whether its mind carries over to the next engagement.
    pub learns: bool,
    /// The class of its track.
    pub class: Option<String>,
}

impl Recruit {
    /// A recruit of the first side at the origin, with nothing but its rule files' own goal and memories.
    pub fn new(name: &str, group: &str, kind: Arc<UnitKind>, mind: Arc<Template>) -> Self {
        Self {
            name: name.to_owned(),
            group: group.to_owned(),
            side: 0,
            kind,
            mind,
            position: Vec2::ZERO,
            heading: 0.0,
            goal: None,
            memories: Vec::new(),
            parameters: Facts::default(),
            speed: 1.0,
            stance: Stance::Standing,
            ammunition: None,
            grenades: None,
            senses: Senses::default(),
            learns: false,
            class: None,
        }
    }
}

/// What is counted for every agent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub shots: u32,
    pub signals: u32,
    /// How many of those went by radio.
    pub radioed: u32,
    pub travelled: f64,
    fired: Vec<(Symbol, u64)>,
}

/// What never changes about an agent.
struct Identity {
    name: String,
    group: String,
    side: usize,
    class: Option<String>,
    learns: bool,
    senses: Senses,
    template: Arc<Template>,
    /// Each moderated parameter, with its value in a rested agent.
    rested: Vec<(Symbol, Value)>,
}

/// One mind's percepts from another engine.
#[derive(Clone)]
pub(crate) struct Given {
    pub percepts: Percepts,
    /// Whether the engine passes messages itself. If not, the mind gets those that have reached it in the mirror.
    pub has_messages: bool,
}

/// A mind in a body. The body is the world's, with the same index.
#[derive(Clone)]
pub struct Agent {
    identity: Arc<Identity>,
    session: Session,
    /// The mind's clock at the start of this engagement.
    epoch: Millis,
    /// Suppression, injury and fatigue in tenths, as the parameters now reflect them.
    strain: [u8; 3],
    pub(crate) tally: Tally,
    pub(super) keeps_text: bool,
    /// Whether its session has been handed out since it was last checked.
    touched: bool,
    /// The breaks that its mind has asked for in this tick.
    breaks: u32,
    pub(super) recorder: Option<Box<MindRecorder>>,
    /// What drives it in place of its mind, if anything does.
    pub(super) controller: Option<Box<Controller>>,
    /// Whether its body is in another engine, and what that has given it to perceive in this tick.
    pub(super) is_remote: bool,
    pub(super) given: Option<Box<Given>>,
    sight_cache: SightCache,
    /// What its next percepts will hold: which of its last orders were not taken, and the messages that have come.
    pub(crate) refusals: Refusals,
    messages: Vec<Arc<Message>>,
}

impl Agent {
    /// `session` is a clone of the recruit's mind.
    pub(super) fn new(
        recruit: Recruit,
        mut session: Session,
        setup: BodySetup,
        seed: Seed,
        moderators: &Moderators,
    ) -> Result<Self, Diagnostic> {
        if recruit.mind.is_seeded {
            session.override_seed(seed.of("lisp").0);
        }
        session.mind.random = Random::new(seed.0 >> 32, 0);
        embodied::embody(&mut session, &recruit.mind.needs, setup);
        set_parameters(&mut session, &recruit.parameters)?;
        let moderated = moderators.shifts.iter().map(|(name, _)| symbol_of(&format!(":{name}")));
        let rested = moderated.map(|name| (name, session.parameter(name))).collect();
        let Recruit { name, group, side, class, learns, senses, mind: template, goal, memories, .. } = recruit;
        let identity = Arc::new(Identity { name, group, side, class, learns, senses, template, rested });
        let mut agent = Self {
            identity,
            session,
            epoch: 0,
            strain: [0; 3],
            tally: Tally::default(),
            keeps_text: false,
            touched: false,
            breaks: 0,
            recorder: None,
            controller: None,
            is_remote: false,
            given: None,
            sight_cache: SightCache::default(),
            refusals: Refusals::default(),
            messages: Vec::new(),
        };
        memories.iter().try_for_each(|memory| agent.remember(memory))?;
        goal.inspect(|goal| agent.give_goal(goal));
        Ok(agent)
    }

    /// Its name, such as `attackers-1`.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// Its group's name.
    pub fn group(&self) -> &str {
        &self.identity.group
    }

    /// Its side, as an index into [`Simulation::sides`](crate::Simulation::sides).
    pub fn side(&self) -> usize {
        self.identity.side
    }

    /// The class of its track, if the scenario gives one.
    pub fn class(&self) -> Option<&str> {
        self.identity.class.as_deref()
    }

    /// The loaded mind that it started as.
    pub fn template(&self) -> &Arc<Template> {
        &self.identity.template
    }

    /// Its mind.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Its mind, to change. Leave running it to the simulation, and see [`Self::check`].
    pub fn session_mut(&mut self) -> &mut Session {
        self.touched = true;
        &mut self.session
    }

    /// Checks that the mind is still in its body, which a `reset`, a `clear-all` or a second model would end.
    /// Call it after evaluating a user's Lisp in the session; if it fails, the simulation cannot go on.
    pub fn check(&self) -> Result<(), Diagnostic> {
        if embodied::has_body(&self.session) {
            return Ok(());
        }
        Err(Diagnostic::error(
            "scenario::mind_replaced",
            format!("the mind of `{}` was reset or replaced", self.name()),
        )
        .with_help("an agent keeps one model for a whole trial; to begin again, start the scenario again"))
    }

    pub(super) fn check_if_touched(&mut self) -> Result<(), Diagnostic> {
        if self.touched {
            self.check()?;
            self.touched = false;
        }
        Ok(())
    }

    /// The mind's clock at the start of this engagement; not zero if it has been through earlier ones.
    pub fn epoch(&self) -> Millis {
        self.epoch
    }

    /// Has its mind's clock read so much more at any time of the engagement.
    pub(super) fn shift_epoch(&mut self, by: Millis) {
        self.epoch += by;
    }

    /// A copy that nothing records or traces.
    pub(super) fn detached(&self) -> Self {
        let Self { epoch, strain, touched, breaks, refusals, .. } = *self;
        Self {
            identity: Arc::clone(&self.identity),
            session: self.session.clone(),
            tally: Tally::default(),
            keeps_text: false,
            recorder: None,
            controller: self.controller.clone(),
            sight_cache: SightCache::default(),
            messages: self.messages.clone(),
            given: None,
            is_remote: false,
            epoch,
            strain,
            touched,
            breaks,
            refusals,
        }
    }

    /// Gives its mind a new random stream.
    pub(super) fn reseed(&mut self, seed: Seed) {
        self.session.mind.random = Random::new(seed.0 >> 32, 0);
    }

    /// Opens the senses that it would need if its rules came by these values.
    pub(crate) fn expect(&mut self, facts: &Facts) {
        embodied::expect(&mut self.session, facts.words());
    }

    /// Computes every sense from now on, and not only those that its productions need. Call it before adding
    /// productions by hand.
    pub fn open_senses(&mut self) {
        embodied::open_senses(&mut self.session, ActiveSenses::ALL);
    }

    /// Has `space` and the names of places go by another ground, such as a surveyed one.
    pub(crate) fn go_by_ground(&mut self, ground: Arc<Ground>) {
        embodied::go_by_ground(&mut self.session, ground);
    }

    /// Changes slots of its goal, or with an `isa` replaces the goal. A production that has been chosen fires first.
    pub fn give_goal(&mut self, goal: &Facts) {
        self.expect(goal);
        let session = &mut self.session;
        let mut contents = embodied::contents_of(session, goal);
        let isa = goal.get("isa").map(|name| symbol_of(&name.to_string()));
        let declared = isa.and_then(|name| session.mind.types.get(name));
        for (slot, default) in declared.iter().flat_map(|declared| &declared.slots).copied().collect::<Vec<_>>() {
            if default.is_true() && contents.get(slot).is_none() {
                contents.set(slot, default);
                embodied::expect(session, default.symbol());
            }
        }
        let (delay, priority) = next_firing(session).map_or((0, FIRST), |time| (time - session.now(), AFTER_FIRING));
        session.schedule(delay, priority, NEW_GOAL.event().with(isa).spec(contents).flag(isa.is_some()));
    }

    /// Adds a chunk to its memory.
    pub fn remember(&mut self, memory: &Facts) -> Result<(), Diagnostic> {
        self.expect(memory);
        let session = &mut self.session;
        let declared = memory.get("isa").map(|name| [sym::ISA.into(), name.value(&mut session.symbols)]);
        let contents = embodied::contents_of(session, memory);
        let slots = contents.tests.iter().flat_map(|test| [test.slot.into(), test.value]);
        let chunk = session.lisp.list(declared.into_iter().flatten().chain(slots).collect::<Vec<_>>());
        let chunks = session.lisp.list([chunk]);
        Ok(session.define_chunks(chunks).into_iter().try_for_each(|chunk| session.add_to_memory(chunk))?)
    }

    /// Puts a message in its `inbox`.
    pub fn tell(&mut self, message: &Facts) {
        self.receive(Arc::new(Message { channel: Channel::Order, to: None, facts: message.clone() }));
    }

    pub(super) fn receive(&mut self, message: Arc<Message>) {
        // Nobody would ever take the messages of another engine's figure.
        if !self.is_remote || self.given.is_some() {
            self.messages.push(message);
        }
    }

    pub(super) fn senses(&self) -> Senses {
        self.identity.senses
    }

    /// Gives it a reward, as `trigger-reward` does.
    pub fn reward(&mut self, reward: f32) -> Result<(), Diagnostic> {
        self.session.trigger_reward(reward.into(), false);
        // The reward is an event, and a mind whose body has fallen would never get to it.
        let now = self.session.now();
        self.session.run_observed(now, |_, event| event.priority() == FIRST)?;
        Ok(())
    }

    /// Sets parameters, named without their colons.
    pub fn set_parameters(&mut self, parameters: &Facts) -> Result<(), Diagnostic> {
        set_parameters(&mut self.session, parameters)
    }

    /// How many productions it has fired in this engagement.
    pub fn firings(&self) -> u64 {
        self.tally.fired.iter().map(|(_, count)| count).sum()
    }

    /// How often it has fired one production in this engagement.
    pub fn times_fired(&self, production: Symbol) -> u64 {
        self.tally.fired.iter().find(|(name, _)| *name == production).map_or(0, |(_, count)| *count)
    }

    /// The value of a slot of its goal, or of the first of several goals that has it filled.
    pub fn goal_slot(&self, slot: Symbol) -> Value {
        goals(&self.session).find_map(|goal| self.session.chunk(goal).get(slot).filled()).unwrap_or_default()
    }

    pub(crate) fn goal_slot_is(&self, slot: Symbol, wanted: &Atom) -> bool {
        match (self.goal_slot(slot), wanted) {
            (found, Atom::Name(name)) => found.is(symbol_of(name)),
            (found, _) => self.session.same(found, wanted.value(&mut self.session.symbols.clone())),
        }
    }

    /// The utility that a production has learned, without noise, if the agent has it.
    pub fn utility(&self, production: Symbol) -> Option<f64> {
        let procedural = self.session.module::<Procedural>();
        Some(procedural.parameters(procedural.find(production)?).learned().into())
    }

    /// How many chunks its declarative memory holds.
    pub(crate) fn memory_size(&self) -> usize {
        self.session.memory().len()
    }

    /// Has the processor fetch what [`Self::perceive`] will read of some agents.
    pub(super) fn prefetch<'a>(agents: impl Iterator<Item = &'a Self> + Clone) {
        embodied::prefetch(agents.clone().map(Self::session));
        for agent in agents {
            agent.sight_cache.prefetch();
            std::hint::black_box((agent.identity.senses.linked, agent.messages.len(), agent.refusals));
        }
    }

    /// Fills in its percepts of the tick that starts now.
    pub(super) fn sense(
        &mut self,
        (world, body): (&World, &Body),
        roster: &Roster,
        active: ActiveSenses,
        percepts: &mut Percepts,
    ) {
        Sensor { world, body, roster, senses: self.identity.senses, active }.fill(percepts, &mut self.sight_cache);
        percepts.refusals = std::mem::take(&mut self.refusals);
        percepts.messages.clear();
        percepts.messages.append(&mut self.messages);
    }

    /// Whether its rules run in this tick.
    pub(super) fn thinks(&self, body: &Body) -> bool {
        body.alive() && self.controller.is_none() && (!self.is_remote || self.given.is_some())
    }

    /// Hands its mind the percepts of the tick that starts now. They are worked out in `percepts`.
    pub(super) fn perceive(
        &mut self,
        (world, body): (&World, &Body),
        roster: &Roster,
        moderators: &Moderators,
        percepts: &mut Percepts,
    ) -> Result<(), Diagnostic> {
        match &self.given {
            Some(given) => {
                percepts.clone_from(&given.percepts);
                percepts.messages.extend(self.messages.drain(..).filter(|_| !given.has_messages));
            }
            None => self.sense((world, body), roster, embodied::active_senses(&self.session), percepts),
        }
        embodied::perceive(&mut self.session, percepts);
        if moderators.shifts.is_empty() {
            return Ok(());
        }
        let strain = percepts.own.strain.map(|level| (level * 10.0).round() as u8);
        if strain == self.strain { Ok(()) } else { self.moderate(strain, moderators) }
    }

    fn moderate(&mut self, strain: [u8; 3], moderators: &Moderators) -> Result<(), Diagnostic> {
        self.strain = strain;
        for ((_, shifts), &(name, rested)) in moderators.shifts.iter().zip(&self.identity.rested) {
            let shift: f32 = shifts.iter().zip(strain).map(|(shift, tenths)| shift * f32::from(tenths) / 10.0).sum();
            let shifted = Value::single(rested.float().unwrap_or(0.0) + shift);
            // A shift past a parameter's lower limit leaves it just above that limit.
            let is_allowed = self.session.check_parameter(name.into(), shifted, [None; 2]).is_ok();
            let value = if shift == 0.0 {
                rested
            } else if is_allowed {
                shifted
            } else {
                Value::single(0.001)
            };
            set_parameter(&mut self.session, name, value)?;
        }
        Ok(())
    }

    /// Runs the mind up to `until` milliseconds into the engagement. False if `allow` or a break stopped it first.
    pub(super) fn think(
        &mut self,
        until: Millis,
        mut allow: impl FnMut(&Session, &Event) -> bool,
    ) -> Result<bool, Diagnostic> {
        let Self { session, tally, recorder, epoch, .. } = self;
        // A request that skipped the queue would be missing from the recorded orders.
        let wanted = recorder.is_some().then(|| session.want_every_event(true));
        let run = session.run_observed(*epoch + until, |session, event| {
            if !allow(session, event) {
                return false;
            }
            if let Some(recorder) = recorder {
                recorder.note(session, *epoch, Some(event));
            }
            if let Some(name) = event.fired() {
                match tally.fired.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, count)) => *count += 1,
                    None => tally.fired.push((name, 1)),
                }
            }
            true
        });
        wanted.into_iter().for_each(|wanted| _ = session.want_every_event(wanted));
        let run = run.map_err(|fault| {
            let mut fault = Diagnostic::from(fault);
            fault.message = format!("`{}`: {}", self.identity.name, fault.message);
            fault
        })?;
        self.breaks = match run.stop {
            Stop::Break => self.breaks + 1,
            Stop::Refused => self.breaks,
            Stop::NoEvents | Stop::TimeLimit => 0,
        };
        if self.breaks > MAX_BREAKS {
            return Err(self.breaks_without_end());
        }
        Ok(matches!(run.stop, Stop::NoEvents | Stop::TimeLimit))
    }

    /// Each break starts a new run, so the session's own watch for loops that take no time never sees this one.
    #[cold]
    fn breaks_without_end(&self) -> Diagnostic {
        let last = self.session.mind.last_fired.map(|rule| format!(", last after `{}`", self.session.shown(rule)));
        let (name, last) = (self.name(), last.unwrap_or_default());
        Diagnostic::error("run::endless_instant", format!("`{name}`: time has stopped: it breaks without end{last}"))
            .with_help(
                "give the productions an action time above zero (`:dat`, `:at`), or a condition that ends the loop",
            )
    }

    /// The orders that its mind or its controller has come to in the tick that ends at `until`.
    pub(super) fn take_orders(&mut self, until: Millis) -> Orders {
        if let Some(controller) = &mut self.controller {
            return controller.take_orders(until);
        }
        if !self.keeps_text {
            self.session.console.take_text();
        }
        embodied::take_orders(&mut self.session)
    }

    pub(super) fn take_warnings(&mut self) -> impl Iterator<Item = Diagnostic> + use<> {
        self.session.console.take_warnings().into_iter().filter(|warning| warning.severity > Severity::Hint)
    }

    /// Takes over the mind that `veteran` had in the last engagement, if it is one that learns. What it has
    /// learned and remembers stays; its buffers are emptied, and its goal is this engagement's.
    pub(super) fn inherit(&mut self, mut veteran: Self, moderators: &Moderators) -> Result<(), Diagnostic> {
        if !self.identity.learns {
            return Ok(());
        }
        self.session.run_observed(0, |_, event| event.priority() == FIRST)?;
        let symbols = &self.session.symbols;
        let facts = |goal| {
            let slots = self.session.chunk(goal).slots.iter();
            Facts(slots.filter_map(|(slot, value)| Some((symbols.lower(*slot), Atom::of(*value, symbols)?))).collect())
        };
        let fresh: Vec<_> = goals(&self.session).map(facts).collect();

        veteran.moderate([0; 3], moderators)?;
        let session = &mut veteran.session;
        // A production that has been chosen fires in the old situation; the next choice waits for the new one.
        let firing = next_firing(session).unwrap_or(0);
        session.run_observed(firing.max(session.now() + 1000), |_, event| {
            event.priority() != LAST || event.time() < firing
        })?;
        embodied::change_body(session, &self.session);
        (self.epoch, self.session) = (veteran.session.now(), veteran.session);
        let session = &mut self.session;
        if session.is_searched(sym::GOAL) {
            renew_threads(session, &fresh);
        } else {
            fresh.iter().filter(|goal| !goal.0.is_empty()).for_each(|goal| self.give_goal(goal));
        }
        Ok(())
    }
}

/// When the production that has been chosen will fire.
fn next_firing(session: &Session) -> Option<Millis> {
    session.scheduled_events().into_iter().find(|event| event.fired().is_some()).map(Event::time)
}

fn set_parameters(session: &mut Session, parameters: &Facts) -> Result<(), Diagnostic> {
    for (name, value) in &parameters.0 {
        let (name, value) = (session.symbols.read(&format!(":{name}")), value.value(&mut session.symbols));
        set_parameter(session, name, value)?;
    }
    Ok(())
}

/// As `sgp`, but a change of `:dat` also reaches the productions that are already defined.
fn set_parameter(session: &mut Session, name: Symbol, value: Value) -> Result<(), Diagnostic> {
    const ACTION_TIME: Symbol = Symbol::of(":DAT");
    let before = session.time_parameter(ACTION_TIME);
    if session.parameter(name) != value {
        session.set_parameter(name, value)?;
    }
    let change = session.time_parameter(ACTION_TIME) - before;
    if change != 0 {
        let procedural = session.module_mut::<Procedural>();
        for production in procedural.ids().collect::<Vec<_>>() {
            let time = &mut procedural.parameters_mut(production).action_time;
            *time = (*time + change).max(0);
        }
    }
    Ok(())
}
