//! One particle: a run of the opposing team under one hypothesis, and how far along it the team is.

use mindfield_embodied::{Facts, Stream};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::Seed;
use mindfield_world::{BodyId, DoorId, Vec2};
use rand::Rng;
use rand_distr::StandardNormal;

use super::clue::Clue;
use super::phases::Phases;
use super::run::Run;
use crate::intent::knowledge::Knowledge;
use crate::intent::prediction::Hypothesis;
use crate::intent::prior::Outfit;
use crate::intent::senses::{STALE, Sighted};
use crate::intent::settings::Settings;
use crate::simulation::Simulation;

/// Seconds for which a sighting still says where to put a body.
const RECENT: f64 = 3.0;
/// How far a child's values differ from its parent's, as a share of their ranges: as a rule, and when the truth is lost.
const DRIFT: f64 = 0.1;
const LOST_DRIFT: f64 = 0.5;
/// The health of an opponent who has fallen in a run and not in truth.
const SPARED: f32 = 0.5;

#[derive(Clone)]
pub(super) struct Particle {
    pub run: Run,
    pub phases: Phases,
    /// The value of each of [`Settings::estimates`].
    pub values: Vec<f64>,
    /// Whether only its own rules have brought it to where it is.
    is_unforced: bool,
}

/// Where a new run starts.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// At the start of the engagement, by the entry of this number, and with the predicting side as it is now.
    Entry(usize),
    /// The same, with nobody to meet.
    Unopposed(usize),
    /// Now, where the opponents were last seen or heard.
    News,
}

/// The varied values as slots of the goal, and as parameters.
fn varied(values: &[f64], settings: &Settings) -> [Facts; 2] {
    let (mut goal, mut parameters) = (Facts::default(), Facts::default());
    for (name, value) in settings.varied.iter().zip(&values[1..]) {
        let (facts, name) = name.strip_prefix(':').map_or((&mut goal, &name[..]), |name| (&mut parameters, name));
        facts.0.push((name.to_owned(), (*value as f32).into()));
    }
    [goal, parameters]
}

/// The latest sightings of opponents on their feet, if they are recent.
fn latest_sightings(known: &Knowledge, settings: &Settings) -> Vec<Sighted> {
    let recent = || known.seen.iter().flatten().filter(|it| it.seen.up && known.time - it.seen.time <= RECENT);
    let newest = recent().map(|sighted| sighted.seen.time).fold(0.0, f64::max);
    recent().filter(|sighted| newest - sighted.seen.time < settings.prior.step).copied().collect()
}

/// Makes a simulation agree with what is known: the side's own minds and bodies, who has fallen, and the doors.
fn ground(simulation: &mut Simulation, known: &Knowledge, settings: &Settings) {
    for (own, member) in settings.own.iter().zip(known.members()) {
        match member {
            Some(member) => simulation.graft(member),
            None => simulation.withdraw(own.agent),
        }
        crate::intent::question::cut_off(simulation.agents_mut()[own.agent].session_mut());
    }
    for (door, state) in (0..).map(DoorId).zip(&known.doors) {
        if let Some(state) = state.filter(|state| state.is_open || known.time - state.time <= RECENT) {
            simulation.world_mut().put_door(door, state.is_open);
        }
    }
    count_losses(simulation, known, settings);
}

fn count_losses(simulation: &mut Simulation, known: &Knowledge, settings: &Settings) {
    for (unit, contact) in settings.contacts.iter().enumerate() {
        if simulation.is_up(contact.agent) != known.is_up(unit) {
            simulation.world_mut().body_mut(BodyId(contact.agent as u32)).health =
                SPARED * f32::from(known.is_up(unit));
            known.seen[unit]
                .filter(|it| !it.seen.up)
                .inspect(|it| _ = simulation.place(contact.agent, it.seen.position, 0.0));
        }
    }
}

impl Particle {
    /// A particle with fresh minds and values drawn from their ranges. It has not run.
    pub fn new(
        hypothesis: Hypothesis,
        origin: Origin,
        known: &Knowledge,
        settings: &Settings,
        random: &mut Stream,
    ) -> Result<Self, Diagnostic> {
        let (combination, prior) = (&settings.combinations[hypothesis.combination], &settings.prior);
        let values: Vec<_> = settings.estimates.iter().map(|range| range.value_at(random.random())).collect();
        let [mut slots, parameters] = varied(&values, settings);
        slots.0.extend(hypothesis.target.map(|it| ("target".to_owned(), settings.targets[it].name.as_str().into())));
        let over =
            |base: &Facts, more: Facts| more.0.into_iter().fold(base.clone(), |all, (name, it)| all.with(&name, it));
        let outfit = Outfit {
            mind: &combination.mind,
            goal: over(&combination.goal, slots),
            memories: &combination.memories,
            parameters: over(&combination.parameters, parameters),
            speed: values[0] as f32,
        };
        let mut positions: Vec<Option<Vec2>> = known.origins.clone();
        let entry = match origin {
            Origin::Entry(number) | Origin::Unopposed(number) => {
                number.checked_rem(prior.entries.len()).map(|index| prior.entries[index])
            }
            Origin::News => {
                positions.fill(None);
                latest_sightings(known, settings).iter().for_each(|it| positions[it.unit] = Some(it.seen.position));
                known.heard.map(|(_, at)| at)
            }
        };
        let entry = positions.iter().flatten().next().copied().or(entry);
        let units = settings.contacts.iter().map(|contact| contact.agent).zip(positions);
        let mut simulation = prior.build(&outfit, units, entry, random)?;
        for contact in &settings.contacts {
            crate::intent::question::cut_off(simulation.agents_mut()[contact.agent].session_mut());
        }
        match origin {
            Origin::Unopposed(_) => count_losses(&mut simulation, known, settings),
            _ => ground(&mut simulation, known, settings),
        }
        simulation.reseed(Seed(random.random()));
        let first = usize::from(matches!(origin, Origin::News));
        Ok(Self {
            run: Run::new(first, simulation, settings),
            phases: Phases::even(first, first),
            values,
            is_unforced: matches!(origin, Origin::Entry(_)),
        })
    }

    /// Weighs its phases by an observation that was made `lag` frames ago. Gives the observation's probability.
    pub fn weigh(&mut self, clue: &mut Clue, lag: usize) -> f64 {
        self.phases.weigh(|frame| clue.likelihood(&self.run, frame.saturating_sub(lag)))
    }

    /// Allows that the opponents may be at any frame of its run, with a small chance.
    pub fn loosen(&mut self, share: f64) {
        self.phases.loosen(share, self.run.first(), self.run.last());
    }

    /// Drops the frames that no observation can concern any more.
    pub fn forget(&mut self, settings: &Settings) {
        self.run.forget(self.phases.quantile(0.01).saturating_sub(settings.frames(STALE)));
        self.loosen(0.0);
    }

    /// The simulation as it would be if the opponents were at a frame now, made to agree with what is known and given
    /// new luck. It is of the time of the latest sightings, so the number of its frame comes with it, and whether any
    /// body was moved to one.
    pub fn resume(
        &self,
        now: usize,
        known: &Knowledge,
        settings: &Settings,
        seed: Seed,
    ) -> Result<(Simulation, usize, bool), Diagnostic> {
        let sightings = latest_sightings(known, settings);
        let lag = sightings.first().map_or(0, |sighted| settings.frames(known.time - sighted.seen.time));
        let at = now.saturating_sub(lag).clamp(self.run.first(), self.run.last());
        let mut simulation = self.run.state_at(at, settings)?;
        ground(&mut simulation, known, settings);
        for Sighted { unit, seen, error, .. } in &sightings {
            let agent = settings.contacts[*unit].agent;
            let (here, heading) = (simulation.position(agent), simulation.world().bodies()[agent].heading);
            if here.distance(seen.position) > *error {
                simulation.place(agent, seen.position.move_towards(here, *error), heading);
            }
        }
        simulation.reseed(seed);
        Ok((simulation, at, !sightings.is_empty()))
    }

    /// A particle with the same past and a future of its own. Values other than parameters may leave their ranges.
    pub fn child(
        &self,
        is_lost: bool,
        known: &Knowledge,
        settings: &Settings,
        random: &mut Stream,
    ) -> Result<Self, Diagnostic> {
        let now = self.phases.quantile(random.random());
        let (mut simulation, at, is_placed) = self.resume(now, known, settings, Seed(random.random()))?;
        // In a fight, being lost says nothing of speed or spacing.
        let is_free = is_lost && is_placed && !known.is_fighting();
        let (mut values, drift) = (self.values.clone(), if is_free { LOST_DRIFT } else { DRIFT });
        for (index, (value, range)) in values.iter_mut().zip(&settings.estimates).enumerate() {
            let [low, high] = [0.0, 1.0].map(|share| range.value_at(share));
            let noise = drift * random.sample::<f64, _>(StandardNormal);
            let [least, most] = if is_free { [low / 4.0, high * 4.0] } else { [low.min(*value), high.max(*value)] };
            *value = match index.checked_sub(1).map(|index| settings.varied[index].starts_with(':')) {
                None => (*value * (noise * (high / low).ln().max(0.2)).exp()).clamp(least, most),
                Some(false) => *value + noise * (high - low),
                Some(true) => (*value + noise * (high - low)).clamp(low, high),
            };
        }
        let [goal, parameters] = varied(&values, settings);
        for agent in settings.contacts.iter().map(|contact| contact.agent) {
            simulation.world_mut().body_mut(BodyId(agent as u32)).speed_factor = values[0] as f32;
            let mind = &mut simulation.agents_mut()[agent];
            mind.set_parameters(&parameters)?;
            (!goal.0.is_empty()).then(|| mind.give_goal(&goal));
        }
        let is_unforced = self.is_unforced && known.seen.iter().flatten().all(|it| it.seen.time == 0.0);
        let phases = if is_placed { Phases::even(now, now) } else { self.phases.clone() };
        Ok(Self { run: self.run.branch(at, simulation, settings), phases, values, is_unforced })
    }

    /// What its minds have warned of, unless that may come of their bodies' having been moved.
    pub fn warnings(&self) -> impl Iterator<Item = (String, &'static str)> {
        self.run.warnings().filter(|_| self.is_unforced)
    }

    /// The last frame that its forecast needs.
    pub fn needed(&self, settings: &Settings) -> usize {
        self.phases.quantile(0.9) + settings.frames_ahead()
    }
}
