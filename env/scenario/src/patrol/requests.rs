//! The requests and the query of the `patrol` buffer.

use std::f64::consts::PI;

use mindfield_anticipation::geometry::Point;
use mindfield_anticipation::patrol::{Cone, Crossing, Forecast, Meeting, Settings, Verdict, ambush, pursue, reynolds};
use mindfield_embodied::words::{AGE, ARC, CREEP, HEADING, KIND, NAME, PACE, RUN, SPEED, THREAT, TO, WALK, WITHIN};
use mindfield_embodied::{
    ActiveSenses, Refusal, Request, RequestState, Situation, Slots, degrees, keep_out_of_memory, metres,
};
use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventKind, nothing};
use mindfield_runtime::module::BufferSpec;
use mindfield_runtime::{Millis, Module, Session, Symbol, Value, sym};
use mindfield_world::{PERSON_RADIUS, Route, Vec2, heading_of};

use super::learner::{Guard, Learner, MAX_GUARDS};
use crate::plane::{in_plane, on_map};

mindfield_runtime::symbols! {
    PATROL = "PATROL", HABIT = "HABIT", FORECAST = "FORECAST", EXTRAPOLATION = "EXTRAPOLATION",
    FIRST_MEETING = "FIRST-MEETING", BEST_MEETING = "BEST-MEETING", CROSSING = "CROSSING", UNDECIDED = "UNDECIDED",
    PERIODIC = "PERIODIC", STRAYED = "STRAYED", APERIODIC = "APERIODIC", ABOUT = "ABOUT", VERDICT = "VERDICT",
    PERIOD = "PERIOD", RADIUS = "RADIUS", AFTER = "AFTER", SLACK = "SLACK", SPARE = "SPARE", LEAD = "LEAD",
    GUARDS = "GUARDS", MARGIN = "MARGIN", SIGHT = "SIGHT", DUE = "DUE",
}

/// Seconds after which an answer that names no time is due for another look.
const SHELF_LIFE: f64 = 1.0;
/// Seconds past the latest that a guard should come, after which a meeting has been missed.
const GRACE: f64 = 1.0;
/// Seconds of a guard's approach from which an ambush should be hidden.
const APPROACH: u32 = 8;
/// Radians added to each side of a guard's view, which sweeps round as it turns.
const SWEEP: f64 = 0.35;
/// Metres within which a guard is taken to notice anyone.
const TOUCH: f64 = 1.5;

static COMES_DUE: EventKind = EventKind::new(PATROL, "DUE", Detail::High, nothing);

/// The module. It has a learner only in a mind that uses it.
#[derive(Clone, Default)]
pub(super) struct Buffer(pub Option<Box<Learner>>);

impl Buffer {
    /// Has a mind learn with this from now on.
    pub fn start(session: &mut Session, learner: Learner) {
        session.module_mut::<Self>().0 = Some(Box::new(learner));
        mindfield_embodied::subscribe(session, PATROL, ActiveSenses::SIGHT, |session, _| {
            let Some(mut learner) = session.module_mut::<Self>().0.take() else { return };
            learner.perceive(Situation::of(session));
            if std::mem::take(&mut learner.has_overflowed) {
                let message = format!("`patrol` follows at most {MAX_GUARDS} strangers, and has left others out");
                session.complain("buffer::full", message, "let the watcher see fewer, with a shorter `sight_range`");
            }
            session.module_mut::<Self>().0 = Some(learner);
        });
    }

    pub fn learner(session: &Session) -> Option<&Learner> {
        session.module::<Self>().0.as_deref()
    }
}

impl Module for Buffer {
    const NAME: &'static str = "PATROL";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("PATROL").queries(&["DUE"])];
    const DEFINITIONS: &'static str = "
        (chunk-type patrol-answer name kind bearing range x y about verdict period radius age after slack spare
          heading lead to pace speed within guards margin sight arc)
        (define-chunks habit forecast extrapolation first-meeting best-meeting crossing undecided periodic strayed
          aperiodic)";

    fn defined(session: &mut Session) -> mindfield_runtime::Result {
        keep_out_of_memory(session, PATROL)
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> mindfield_runtime::Result {
        let now = session.now();
        if !mindfield_embodied::is_subscribed(session, PATROL) {
            Self::start(session, Learner::new(Settings::default(), false));
        }
        let Some(mut own) = session.module_mut::<Self>().0.take() else { return Ok(()) };
        let situation = Situation::of_mut(session);
        let outcome = Question { learner: &own, situation, ask: Request(request), now: now as f64 / 1e3 }.answer();
        let lasts = (outcome.as_ref().map_or(SHELF_LIFE, |(_, lasts)| *lasts) * 1e3) as Millis;
        // Nothing is due before its answer has come.
        let lasts = lasts.max(situation.timings.space.into());
        own.request = own.request.then(session, buffer, request, outcome.map(|(slots, _)| Some(slots)));
        if let Some((_, reminder)) = own.due.filter(|(time, _)| now < *time) {
            session.cancel(reminder);
        }
        own.due = Some((now + lasts, session.schedule(lasts, 0, COMES_DUE.event())));
        session.module_mut::<Self>().0 = Some(own);
        Ok(())
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        let learner = Self::learner(session);
        match query {
            sym::STATE => learner.map_or_else(RequestState::default, |learner| learner.request).is(session, value),
            _ => {
                learner.and_then(|learner| learner.due).is_none_or(|(time, _)| session.now() >= time) == value.is_true()
            }
        }
    }
}

/// A chunk, and the seconds until it is due.
type Answer = Result<(Slots, f64), Refusal>;

struct Question<'a> {
    learner: &'a Learner,
    situation: &'a mut Situation,
    ask: Request<'a>,
    now: f64,
}

fn seconds(time: f64) -> Value {
    metres(time as f32)
}

impl<'a> Question<'a> {
    fn answer(mut self) -> Answer {
        const KINDS: [Symbol; 6] = [HABIT, FORECAST, EXTRAPOLATION, FIRST_MEETING, BEST_MEETING, CROSSING];
        const DESCRIBED: &str = "habit, forecast, extrapolation, first-meeting, best-meeting or crossing";
        let kind = self.ask.choice(KIND, &KINDS, DESCRIBED)?.ok_or(Refusal::Malformed(KIND, DESCRIBED))?;
        let (index, guard) = match kind {
            HABIT => return self.habit(),
            CROSSING => return self.crossing(),
            _ => self.guard()?,
        };
        let (mut slots, lasts) = match kind {
            FORECAST => {
                let after = self.ask.amount(AFTER)?.unwrap_or(0.0);
                let forecast = guard.patrol.forecast(self.now + after).ok_or(Refusal::Cannot)?;
                (self.expected(kind, &forecast, after), after)
            }
            EXTRAPOLATION => self.extrapolation(guard)?,
            _ => self.meeting(kind, guard)?,
        };
        slots.push((ABOUT, self.situation.name_of(index).into()));
        Ok((slots, lasts))
    }

    /// The agent that `about` names, if it is given.
    fn named(&self) -> Result<Option<usize>, Refusal> {
        let unknown = |name: Value| {
            if name.is(THREAT) { Refusal::Cannot } else { Refusal::Malformed(ABOUT, "the name of an agent") }
        };
        let agent = |name| self.situation.agent_called(name).ok_or_else(|| unknown(name));
        self.ask.get(ABOUT).filled().map(agent).transpose()
    }

    /// The guard that `about` names, or else the one that was nearest when last seen.
    fn guard(&self) -> Result<(usize, &'a Guard), Refusal> {
        let (named, here) = (self.named()?, self.situation.own.position);
        let range = |guard: &Guard| guard.patrol.last_seen().map_or(f32::INFINITY, |(_, at)| on_map(at).distance(here));
        let fitting = self.learner.guards.iter().filter(|(index, _)| named.is_none_or(|named| named == **index));
        let (index, guard) = fitting.min_by(|a, b| range(a.1).total_cmp(&range(b.1))).ok_or(Refusal::Cannot)?;
        Ok((*index, guard))
    }

    /// The agent's speed over open ground, at the request's `pace` or `speed`.
    fn speed(&self) -> Result<f64, Refusal> {
        let kind = self.situation.kind_of(self.situation.me);
        let (walk, run, factor) = (kind.walk_speed, kind.run_speed, self.situation.own.speed_factor);
        let paced = match self.ask.choice(PACE, &[CREEP, WALK, RUN], "creep, walk or run")? {
            Some(CREEP) => walk / 2.0,
            Some(RUN) => run,
            _ => walk,
        };
        let ordered = self.ask.amount(SPEED)?.map_or(paced, |speed| run.max(walk).min(speed as f32));
        Some(f64::from(ordered * factor)).filter(|speed| *speed >= 1e-3).ok_or(Refusal::Cannot)
    }

    fn route(&self, to: Vec2) -> Option<Route> {
        self.situation.ground.map().route(self.situation.own.position, to, PERSON_RADIUS)
    }

    fn is_clear(&self, from: Point, to: Point) -> bool {
        self.situation.ground.map().line_of_sight(on_map(from), on_map(to))
    }

    fn habit(&self) -> Answer {
        let named = self.named()?;
        let fitting = self.learner.guards.iter().filter(|(index, _)| named.is_none_or(|named| named == **index));
        let described = fitting.filter_map(|(index, Guard { patrol, .. })| {
            let (time, position) = patrol.last_seen()?;
            let verdict = match patrol.verdict() {
                Verdict::Watching => UNDECIDED,
                Verdict::Periodic => PERIODIC,
                Verdict::Strayed => STRAYED,
                Verdict::NotPeriodic => APERIODIC,
            };
            let mut slots = self.situation.whereabouts(on_map(position));
            slots.extend([
                (NAME, self.situation.name_of(*index).into()),
                (KIND, HABIT.into()),
                (ABOUT, self.ask.get(ABOUT)),
                (VERDICT, verdict.into()),
                (PERIOD, patrol.period().map(seconds).into()),
                (RADIUS, patrol.uncertainty().map(|radius| metres(radius as f32)).into()),
                (AGE, seconds(self.now - time)),
            ]);
            Some(((), slots))
        });
        self.ask.find(described).map(|((), slots)| (slots, SHELF_LIFE)).ok_or(Refusal::Cannot)
    }

    fn expected(&mut self, kind: Symbol, forecast: &Forecast, after: f64) -> Slots {
        let mut slots = self.situation.spot_slots(kind, on_map(forecast.position));
        slots.extend([
            (RADIUS, metres(forecast.radius as f32)),
            (AFTER, seconds(after)),
            (SLACK, seconds(forecast.slack)),
            (HEADING, degrees(heading_of(on_map((-forecast.velocity).into())))),
        ]);
        slots
    }

    fn extrapolation(&mut self, guard: &Guard) -> Answer {
        let (time, position) = guard.patrol.last_seen().ok_or(Refusal::Cannot)?;
        let lead = self.ask.amount(LEAD)?.map_or_else(|| self.speed().map(f64::recip), Ok)?;
        let aim = reynolds(in_plane(self.situation.own.position), position, guard.patrol.velocity(), lead);
        // The point may lie off the map or in a wall, and its direction is what matters.
        let (map, here, aim) = (self.situation.ground.map(), self.situation.own.position, on_map(aim));
        let short = || here + (aim - here).clamp_length_max(map.ray(here, heading_of(aim - here), 1e6) - PERSON_RADIUS);
        let aim = if map.connected(here, aim) { aim } else { short() };
        let mut slots = self.situation.spot_slots(EXTRAPOLATION, aim);
        slots.push((AGE, seconds(self.now - time)));
        Ok((slots, 0.0))
    }

    fn meeting(&mut self, kind: Symbol, guard: &Guard) -> Answer {
        let speed = self.speed()?;
        let travel = |point| self.route(on_map(point)).map(|route| f64::from(route.length) / speed);
        let worth = |meeting: &Meeting| {
            let approach = (1..=APPROACH).filter_map(|before| guard.patrol.forecast(meeting.time - f64::from(before)));
            let hidden = approach.filter(|pose| !self.is_clear(pose.position, meeting.forecast.position));
            hidden.count() as f64 - meeting.forecast.sway
        };
        let meeting = match kind {
            FIRST_MEETING => pursue(&guard.patrol, self.now, travel),
            _ => ambush(&guard.patrol, self.now, self.ask.amount(SPARE)?.unwrap_or(3.0), travel, worth),
        };
        let Meeting { time, forecast, wait } = meeting.ok_or(Refusal::Cannot)?;
        let mut slots = self.expected(kind, &forecast, time - self.now);
        slots.push((SPARE, seconds(wait)));
        Ok((slots, time - self.now + forecast.slack + GRACE))
    }

    fn crossing(&mut self) -> Answer {
        let goal = self.situation.locate(self.situation.target(&self.ask, TO)?).ok_or(Refusal::Cannot)?;
        let named = self.named()?;
        let matters = |(index, guard): &(&usize, &Guard)| named.map_or(!guard.is_harmless, |named| named == **index);
        let guards: Vec<_> = self.learner.guards.iter().filter(matters).map(|(_, guard)| guard).collect();
        let keenest = |sense: fn(&Guard) -> f32| guards.iter().map(|guard| sense(guard)).fold(0.0, f32::max).into();
        let arc = self.ask.amount(ARC)?.map_or_else(|| keenest(|guard| guard.kind.field_of_view), f64::to_radians);
        let range = self.ask.amount(SIGHT)?.unwrap_or_else(|| keenest(|guard| guard.kind.sight_range));
        let path: Vec<_> = self.route(goal).ok_or(Refusal::Cannot)?.points.into_iter().map(in_plane).collect();
        // The answer, a production and the body's preparation come before the first step.
        let timings = self.situation.timings;
        let reaction = f64::from(timings.space + timings.prepare) / 1e3 + 0.05;
        let crossing = Crossing {
            path: &path,
            speed: self.speed()?,
            earliest: self.now + reaction,
            latest: self.now + reaction + self.ask.amount(WITHIN)?.unwrap_or(60.0),
            margin: self.ask.amount(MARGIN)?.unwrap_or(0.5),
            cone: Cone { range, half_angle: (arc / 2.0 + SWEEP).min(PI), touch: TOUCH },
        };
        if (guards.len() as f64) < self.ask.amount(GUARDS)?.unwrap_or(1.0) {
            return Err(Refusal::Cannot);
        }
        let patrols: Vec<_> = guards.iter().map(|guard| &guard.patrol).collect();
        let start = crossing.departure(&patrols, |from, to| self.is_clear(from, to));
        let after = start.ok().flatten().ok_or(Refusal::Cannot)? - crossing.earliest;
        let mut slots = self.situation.spot_slots(CROSSING, goal);
        slots.extend([(AFTER, seconds(after)), (GUARDS, guards.len().into())]);
        Ok((slots, after))
    }
}
