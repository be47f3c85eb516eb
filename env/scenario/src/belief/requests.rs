//! The requests and the query of the `belief` buffer.

use mindfield_anticipation::belief::{Evidence, Searcher, Spot, Whom};
use mindfield_embodied::words::{AGE, AT, FROM, HERE, KIND, NAME, ROOM, THREAT, VISIBLE, X};
use mindfield_embodied::{ActiveSenses, Refusal, Request, RequestState, Situation, Slots, keep_out_of_memory, metres};
use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventKind, nothing};
use mindfield_runtime::module::BufferSpec;
use mindfield_runtime::{Module, Session, Symbol, Value, sym};
use mindfield_world::Vec2;

use super::tracker::{MAX_QUARRIES, Method, Tracker};
use crate::plane::{in_plane, on_map};

mindfield_runtime::symbols! {
    BELIEF = "BELIEF", LIKELIEST = "LIKELIEST", NEXT_LOOK = "NEXT-LOOK", QUARRY = "QUARRY", SIGHTING = "SIGHTING",
    EMPTY_ROOM = "EMPTY-ROOM", TEAMMATE_GOAL = "TEAMMATE-GOAL", ABANDON = "ABANDON", ABOUT = "ABOUT",
    PROBABILITY = "PROBABILITY", LEVEL = "LEVEL", RADIUS = "RADIUS", TRUST = "TRUST", LOST = "LOST",
}

/// Seconds for which a teammate's word on where it will look holds.
const CLAIM_LASTS: f64 = 30.0;

static LOST_OR_FOUND: EventKind = EventKind::new(BELIEF, "STATE-CHANGE", Detail::High, nothing);

/// The module. It has a tracker only in a mind that uses it.
#[derive(Clone, Default)]
pub(super) struct Buffer(pub Option<Box<Tracker>>);

impl Buffer {
    /// Has a mind keep a belief from now on, on the map that it goes by at present.
    pub fn start(session: &mut Session, method: Method) {
        let map = Situation::of(session).ground.map().clone();
        session.module_mut::<Self>().0 = Some(Box::new(Tracker::new(method, map)));
        let needed = ActiveSenses { search: true, ..ActiveSenses::SIGHT };
        mindfield_embodied::subscribe(session, BELIEF, needed, |session, percepts| {
            let Some(mut tracker) = session.module_mut::<Self>().0.take() else { return };
            // Conflict resolution runs again only after an event, so a changed answer needs one.
            if tracker.perceive(Situation::of(session), percepts) {
                session.schedule(0, 0, LOST_OR_FOUND.event());
            }
            if std::mem::take(&mut tracker.has_overflowed) {
                let message = format!("`belief` tracks at most {MAX_QUARRIES} strangers, and has dropped one");
                session.complain("buffer::full", message, "have the rules `abandon` those who no longer matter");
            }
            session.module_mut::<Self>().0 = Some(tracker);
        });
    }
}

impl Module for Buffer {
    const NAME: &'static str = "BELIEF";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("BELIEF").queries(&["LOST"])];
    const DEFINITIONS: &'static str = "
        (chunk-type belief-answer name kind bearing range x y about probability level room here visible age at from
          radius trust)
        (define-chunks likeliest next-look quarry sighting empty-room teammate-goal abandon)";

    fn defined(session: &mut Session) -> mindfield_runtime::Result {
        keep_out_of_memory(session, BELIEF)
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> mindfield_runtime::Result {
        if !mindfield_embodied::is_subscribed(session, BELIEF) {
            Self::start(session, Method::default());
        }
        let Some(mut own) = session.module_mut::<Self>().0.take() else { return Ok(()) };
        let situation = Situation::of_mut(session);
        own.settle(situation, true);
        let outcome = Question { tracker: &mut own, situation, ask: Request(request) }.answer();
        own.request = own.request.then(session, buffer, request, outcome);
        session.module_mut::<Self>().0 = Some(own);
        Ok(())
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        let tracker = session.module::<Self>().0.as_ref();
        match query {
            sym::STATE => tracker.map_or_else(RequestState::default, |tracker| tracker.request).is(session, value),
            _ => tracker.is_some_and(|tracker| tracker.has_lost()) == value.is_true(),
        }
    }
}

struct Question<'a> {
    tracker: &'a mut Tracker,
    situation: &'a mut Situation,
    ask: Request<'a>,
}

fn chance(probability: f64) -> Value {
    Value::single(((probability * 1e6).round() / 1e6) as f32)
}

impl Question<'_> {
    /// A chunk for a question, and none for evidence.
    fn answer(mut self) -> Result<Option<Slots>, Refusal> {
        const KINDS: [Symbol; 8] = [LIKELIEST, NEXT_LOOK, ROOM, QUARRY, SIGHTING, EMPTY_ROOM, TEAMMATE_GOAL, ABANDON];
        const DESCRIBED: &str = "likeliest, next-look, room, quarry, sighting, empty-room, teammate-goal or abandon";
        match self.ask.choice(KIND, &KINDS, DESCRIBED)?.ok_or(Refusal::Malformed(KIND, DESCRIBED))? {
            kind @ (LIKELIEST | NEXT_LOOK) => return self.spot(kind).map(Some),
            ROOM => return self.room().map(Some),
            QUARRY => return self.quarry().map(Some),
            SIGHTING => self.sighting()?,
            EMPTY_ROOM => self.weigh(self.concerned()?, Evidence::NotInRoom(self.named_room()?))?,
            TEAMMATE_GOAL => {
                let teammate = self.situation.agent_called(self.ask.get(FROM));
                let teammate =
                    self.situation.name_of(teammate.ok_or(Refusal::Malformed(FROM, "the name of an agent"))?);
                self.tracker.claims.insert(teammate, (in_plane(self.point()?), self.situation.seconds()));
            }
            _ => self.concerned()?.into_iter().for_each(|name| self.tracker.forget(name)),
        }
        Ok(None)
    }

    /// The name in `about`, if any. It need not be an agent's.
    fn about(&self) -> Result<Option<Symbol>, Refusal> {
        let name = |value: Value| match self.situation.agent_called(value) {
            Some(agent) => Ok(self.situation.name_of(agent)),
            None if value.is(THREAT) => Err(Refusal::Cannot),
            None => value.symbol().ok_or(Refusal::Malformed(ABOUT, "a name")),
        };
        self.ask.get(ABOUT).filled().map(name).transpose()
    }

    /// The quarry in `about`, or else all of them.
    fn concerned(&self) -> Result<Vec<Symbol>, Refusal> {
        let about = self.about()?;
        Ok(self.tracker.quarries.keys().copied().filter(|name| about.is_none_or(|about| about == *name)).collect())
    }

    fn whom(&self) -> Result<Whom, Refusal> {
        let one = |name| self.tracker.quarries.get(&name).map(|quarry| Whom::One(quarry.target)).ok_or(Refusal::Cannot);
        self.about()?.map_or(Ok(Whom::Any), one)
    }

    fn point(&self) -> Result<Vec2, Refusal> {
        self.situation.locate(self.situation.target(&self.ask, AT)?).ok_or(Refusal::Cannot)
    }

    fn named_room(&self) -> Result<u32, Refusal> {
        let room = self.ask.get(ROOM).symbol().and_then(|name| self.situation.ground.room_called(name));
        room.map(|room| room.index() as u32).ok_or(Refusal::Malformed(ROOM, "the name of a room"))
    }

    fn describe(&self, spot: Spot) -> [(Symbol, Value); 3] {
        let room = self.situation.room_name(on_map(spot.position));
        [(PROBABILITY, chance(spot.probability)), (LEVEL, usize::from(spot.level).into()), (ROOM, room)]
    }

    fn spot(&mut self, kind: Symbol) -> Result<Slots, Refusal> {
        let (whom, belief) = (self.whom()?, self.tracker.belief.as_ref().ok_or(Refusal::Cannot)?);
        let spot = if kind == LIKELIEST {
            belief.likeliest(whom)
        } else {
            let standing =
                self.tracker.claims.values().filter(|(_, time)| self.situation.seconds() - time <= CLAIM_LASTS);
            let searcher = Searcher { position: in_plane(self.situation.own.position), range: self.tracker.range };
            belief.where_to_look(whom, searcher, &standing.map(|(point, _)| *point).collect::<Vec<_>>())
        };
        let spot = spot.ok_or(Refusal::Cannot)?;
        let mut slots = self.situation.spot_slots(kind, on_map(spot.position));
        slots.extend(self.describe(spot));
        slots.extend(self.about()?.map(|name| (ABOUT, name.into())));
        Ok(slots)
    }

    /// Of these things, each with its name, place and further slots, the one that the request's tests choose.
    fn choose(&self, things: impl Iterator<Item = (Symbol, Vec2, Slots)>) -> Result<Slots, Refusal> {
        let described = things.map(|(name, at, mut slots)| {
            slots.extend([(NAME, name.into()), (KIND, self.ask.get(KIND)), (ABOUT, self.ask.get(ABOUT))]);
            slots.extend(self.situation.whereabouts(at));
            ((), slots)
        });
        self.ask.find(described).map(|((), slots)| slots).ok_or(Refusal::Cannot)
    }

    fn room(&self) -> Result<Slots, Refusal> {
        let belief =
            self.tracker.belief.as_ref().filter(|_| !self.tracker.quarries.is_empty()).ok_or(Refusal::Cannot)?;
        let (whom, ground, here) = (self.whom()?, &self.situation.ground, self.situation.room());
        self.choose(ground.map().rooms().iter().map(|room| {
            let probability = chance(belief.room_probability(whom, room.id.index() as u32));
            let slots = [(PROBABILITY, probability), (HERE, (here == Some(room.id)).into())];
            (ground.room_symbol(room.id), room.centre, slots.into_iter().collect())
        }))
    }

    fn quarry(&self) -> Result<Slots, Refusal> {
        let belief = self.tracker.belief.as_ref().ok_or(Refusal::Cannot)?;
        self.choose(self.concerned()?.into_iter().filter_map(|name| {
            let quarry = &self.tracker.quarries[&name];
            let (spot, age) = (belief.likeliest(Whom::One(quarry.target))?, self.situation.seconds() - quarry.known_at);
            let own = [(VISIBLE, quarry.in_view.into()), (AGE, metres(age as f32))];
            Some((name, on_map(spot.position), self.describe(spot).into_iter().chain(own).collect()))
        }))
    }

    fn sighting(&mut self) -> Result<(), Refusal> {
        let name = self.about()?.ok_or(Refusal::Malformed(ABOUT, "the name of whoever was seen"))?;
        let (error, age) = (self.ask.amount(RADIUS)?.unwrap_or(0.0), self.ask.amount(AGE)?.unwrap_or(0.0));
        let is_given = |slot| self.ask.get(slot).is_true();
        let evidence = if is_given(AT) || is_given(X) {
            Some(Evidence::Near { position: in_plane(self.point()?), error, age })
        } else {
            is_given(ROOM).then(|| self.named_room().map(Evidence::InRoom)).transpose()?
        };
        let is_exact = error == 0.0 && age == 0.0 && self.trust()? == 1.0;
        let quarry = self.tracker.quarry(name, self.situation).ok_or(Refusal::Cannot)?;
        if quarry.in_view {
            return Ok(());
        }
        quarry.known_at = quarry.known_at.max(self.situation.seconds() - age);
        match evidence {
            // As good as its own sighting, which also bounds how far the quarry can have run.
            Some(Evidence::Near { position, .. }) if is_exact => quarry.sighted = Some(on_map(position)),
            Some(evidence) => self.weigh(vec![name], evidence)?,
            None => {}
        }
        Ok(())
    }

    fn trust(&self) -> Result<f64, Refusal> {
        let trust = self.ask.number(TRUST)?.unwrap_or(1.0).into();
        if (0.0..=1.0).contains(&trust) { Ok(trust) } else { Err(Refusal::Malformed(TRUST, "a number from 0 to 1")) }
    }

    fn weigh(&mut self, names: Vec<Symbol>, evidence: Evidence) -> Result<(), Refusal> {
        let trust = self.trust()?;
        let Some(belief) = &mut self.tracker.belief else { return Ok(()) };
        let mut lost = names.iter().map(|name| &self.tracker.quarries[name]).filter(|quarry| !quarry.in_view);
        lost.try_for_each(|quarry| belief.weigh(quarry.target, evidence, trust)).map_err(|_| Refusal::Cannot)
    }
}
