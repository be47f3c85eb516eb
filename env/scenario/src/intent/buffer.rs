//! The answers of the `intent` buffer: searches over opponents, rooms and openings, and how an option would turn out.

use std::borrow::Cow;

use mindfield_anticipation::geometry::Vector;
use mindfield_embodied::words::{
    AGE, BEYOND, GROUP, HERE, INDEX, KIND, LEADER, NAME, OPENING, ROOM, SIZE, THREAT, UNIT, VISIBLE,
};
use mindfield_embodied::{ActiveSenses, Atom, Facts, Refusal, Request, Situation, Slots, metres, symbol_of};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::chunk::Op;
use mindfield_runtime::{Millis, Symbol, Value};
use mindfield_world::{OpeningId, RoomId, Vec2};

use super::outlook::{Outlook, Prospect, Who};
use super::predictor::Predictor;
use super::question::*;
use super::settings::Settings;
use crate::plane::on_map;
use crate::simulation::{Observation, Simulation};

/// The most seconds that an option is run ahead.
const MAX_TRIED: f64 = 120.0;
/// Seconds of the opponents' walking at which something is half as threatening as it would be on top of a friend.
const NEAR: f64 = 4.0;

/// Lets the side's minds ask, and teaches them the words of the answers.
pub(super) fn connect(settings: &Settings, simulation: &mut Simulation) {
    let askers = simulation.users_of("intent");
    for own in &settings.own {
        let session = simulation.agents_mut()[own.agent].session_mut();
        // An answer names an opponent, whom the asker may then make for.
        if askers.binary_search(&own.agent).is_ok() {
            mindfield_embodied::open_senses(session, ActiveSenses::SIGHT);
        }
        session.module_mut::<Question>().service = Service::Predictor;
        for (category, name) in settings.combinations.iter().flat_map(|combination| &combination.choices) {
            [category, name].into_iter().for_each(|word| _ = session.symbols.read(word));
        }
    }
}

/// Answers the requests of the last tick.
pub(super) fn serve(predictor: &Predictor, simulation: &mut Simulation) -> Result<(), Diagnostic> {
    let settings = &*predictor.settings;
    for asker in settings.own.iter().map(|own| own.agent) {
        let Some(request) = simulation.agents()[asker].session().module::<Question>().asked.clone() else { continue };
        let asked = Asked { request: Request(&request), predictor, settings, simulation, asker };
        let (found, later) = match asked.request.get(KIND).is(OUTCOME) {
            true => (asked.outcome()?, (settings.delay * 1e3).round() as Millis),
            false => (asked.search(), 0),
        };
        let session = simulation.agents_mut()[asker].session_mut();
        let found = found.inspect_err(|refusal| refusal.report(session, INTENT, &request)).ok();
        reply(session, found, later);
    }
    Ok(())
}

/// One agent's request.
struct Asked<'a> {
    request: Request<'a>,
    predictor: &'a Predictor,
    settings: &'a Settings,
    simulation: &'a Simulation,
    asker: usize,
}

fn rounded(value: f64) -> Value {
    metres(value as f32)
}

impl Asked<'_> {
    fn situation(&self) -> &Situation {
        Situation::of(self.simulation.agents()[self.asker].session())
    }

    fn ahead(&self) -> Result<Option<f64>, Refusal> {
        self.request.amount(KEY_AHEAD).map_err(|_| Refusal::Malformed(KEY_AHEAD, "a number of seconds from now"))
    }

    fn room_name(&self, room: RoomId) -> Value {
        self.settings.ground.room_symbol(room).into()
    }

    fn opening_name(&self, opening: OpeningId) -> Value {
        symbol_of(&self.settings.ground.map().opening(opening).name).into()
    }

    fn search(&self) -> Result<Slots, Refusal> {
        let kinds = "unit, group, room, opening or outcome";
        let kind = self.request.choice(KIND, &[UNIT, GROUP, ROOM, OPENING], kinds)?.unwrap_or(UNIT);
        let (time, ahead) = (self.simulation.time(), self.ahead()?);
        let is_foreseen = [ROOM, OPENING].contains(&kind) || self.predictor.filter().is_some();
        if is_foreseen && ahead > Some(self.settings.horizon + 1e-6) {
            return Err(Refusal::Malformed(KEY_AHEAD, "at most the seconds of `intent.horizon`"));
        }
        let span = [time, time + ahead.unwrap_or(self.settings.horizon)];
        let outlook = self.predictor.outlook(time);
        let mut found = match (kind, &outlook) {
            (ROOM, Some(outlook)) => self.rooms(outlook, span),
            (OPENING, Some(outlook)) => self.openings(outlook, span),
            (ROOM | OPENING, None) => Vec::new(),
            _ => {
                let wanted = self.request.get(NAME).symbol();
                let units =
                    (0..self.settings.contacts.len()).filter(|unit| wanted.is_none_or(|it| it == self.name(*unit)));
                units.filter_map(|unit| self.opponent(unit, kind == GROUP, ahead, outlook.as_ref())).collect()
            }
        };
        found.iter_mut().for_each(|slots| slots.push((KIND, kind.into())));
        self.request.find(found.into_iter().map(|slots| ((), slots))).map(|((), slots)| slots).ok_or(Refusal::Cannot)
    }

    /// The slots of something that the opponents may come to.
    fn prospect(&self, name: Value, at: Vec2, Prospect { chance, eta }: Prospect) -> Slots {
        let nearest = self.predictor.friends(self.simulation).filter(|(friend, _)| *friend != self.asker);
        let nearest = nearest.map(|(_, position)| position.distance(at)).fold(f32::INFINITY, f32::min);
        let closeness = 1.0 / (1.0 + f64::from(nearest) / (NEAR * self.settings.pace()));
        let mut slots = self.situation().whereabouts(at);
        slots.extend([(NAME, name), (CHANCE, rounded(chance)), (THREAT, rounded(chance * closeness))]);
        slots.extend([
            (DOUBT, rounded(4.0 * chance * (1.0 - chance))),
            (ETA, (chance > 0.0).then(|| rounded(eta)).into()),
        ]);
        slots
    }

    fn rooms(&self, outlook: &Outlook, span: [f64; 2]) -> Vec<Slots> {
        let (map, here) = (self.settings.ground.map(), self.situation().room());
        let passages = outlook.passages(span, map);
        let describe = |(room, visit): (&mindfield_world::Room, Prospect)| {
            let ways = passages.iter().filter(|(passage, _)| passage.into == room.id);
            let way = ways.max_by(|a, b| a.1.chance.total_cmp(&b.1.chance)).map(|(passage, _)| passage.opening);
            let mut slots = self.prospect(self.room_name(room.id), room.centre, visit);
            slots.extend([
                (OPENING, way.map(|it| self.opening_name(it)).into()),
                (HERE, (here == Some(room.id)).into()),
            ]);
            slots
        };
        map.rooms().iter().zip(outlook.visits(span, map)).map(describe).collect()
    }

    fn openings(&self, outlook: &Outlook, span: [f64; 2]) -> Vec<Slots> {
        let map = self.settings.ground.map();
        let passages = outlook.passages(span, map).into_iter().map(|(passage, prospect)| {
            let opening = map.opening(passage.opening);
            let mut slots = self.prospect(self.opening_name(opening.id), opening.centre(), prospect);
            slots.extend([(ROOM, self.room_name(opening.other(passage.into))), (BEYOND, self.room_name(passage.into))]);
            slots
        });
        passages.collect()
    }

    fn name(&self, unit: usize) -> Symbol {
        self.situation().name_of(self.settings.contacts[unit].agent)
    }

    /// One opponent, or the group that it leads.
    fn opponent(
        &self,
        unit: usize,
        as_group: bool,
        ahead: Option<f64>,
        outlook: Option<&Cow<Outlook>>,
    ) -> Option<Slots> {
        let Self { predictor, settings, .. } = *self;
        let (time, latest) = (self.simulation.time(), predictor.latest[unit].as_deref());
        let leader = latest.map_or(unit, |prediction| prediction.leader);
        if as_group && leader != unit {
            return None;
        }
        let members = || latest.into_iter().flat_map(|prediction| predictor.members(prediction));
        let foreseen = |seconds: f64, with_others: bool| {
            let prediction = latest?;
            let chosen = || members().filter(|(_, other)| with_others || *other == unit);
            let sum: Vector =
                chosen().map(|(member, _)| prediction.position(member, time + seconds, settings).coords).sum();
            Some(on_map((sum / chosen().count() as f64).into()))
        };
        let sighting = self.last_sighting(unit);
        let is_visible = sighting.is_some_and(|(_, is_visible)| is_visible);
        let is_inferred = predictor.filter().is_some() && !is_visible;
        let now = foreseen(0.0, false).filter(|_| is_inferred).or(sighting.map(|(seen, _)| seen.position))?;
        let position = (as_group || ahead.is_some()).then(|| foreseen(ahead.unwrap_or(0.0), as_group)).flatten();
        let since = predictor.filter().map_or(latest.map(|it| it.time), |filter| filter.known.latest_news());
        let mut slots = self.situation().whereabouts(position.unwrap_or(now));
        slots.extend([
            (NAME, self.name(unit).into()),
            (INDEX, (unit + 1).into()),
            (LEADER, self.name(leader).into()),
            (SIZE, members().count().max(1).into()),
            (VISIBLE, is_visible.into()),
            (AGE, rounded(time - since.unwrap_or(0.0))),
        ]);
        self.add_intent(unit, now, &mut slots);
        if let Some(outlook) = outlook {
            let (who, map) = (if as_group { Who::Lead } else { Who::Unit(unit) }, settings.ground.map());
            let who = if predictor.filter().is_some() { who } else { Who::Unit(unit) };
            if let Some((room, chance)) = outlook.room(who, time + ahead.unwrap_or(0.0)) {
                slots.extend([(ROOM, self.room_name(room)), (CERTAINTY, rounded(chance))]);
            }
            if let Some((passage, prospect)) = outlook.next_passage(who, [time, time + settings.horizon], map) {
                slots.extend([(OPENING, self.opening_name(passage.opening)), (BEYOND, self.room_name(passage.into))]);
                slots.extend([(CHANCE, rounded(prospect.chance)), (ETA, rounded(prospect.eta))]);
            }
        }
        Some(slots)
    }

    /// Adds what an opponent at some point is taken to do, and how it stands to the targets.
    fn add_intent(&self, unit: usize, at: Vec2, slots: &mut Slots) {
        let (predictor, settings, situation) = (self.predictor, self.settings, self.situation());
        let place = |target: usize| symbol_of(&settings.targets[target].name);
        let seconds_to = |target: usize| {
            settings.targets[target].position.distance(at) / settings.contacts[unit].kind.walk_speed.max(0.01)
        };
        let standing = (0..settings.targets.len()).filter(|target| predictor.standing[*target]);
        let nearest = standing.min_by(|a, b| seconds_to(*a).total_cmp(&seconds_to(*b)));
        let from_here = at.distance(situation.own.position) / situation.kind_of(self.asker).run_speed.max(0.01);
        let verdict = predictor.verdict(unit);
        slots.extend([
            (KNOWN, verdict.is_some().into()),
            (NEAREST, nearest.map(place).into()),
            (EXPECTED, predictor.named(unit).any(|target| Some(target) == nearest).into()),
        ]);
        slots.extend(nearest.map(|target| (LEEWAY, metres(seconds_to(target) - from_here))));
        if let Some((prediction, winner)) = verdict {
            let choices = settings.combinations[winner.combination].choices.iter();
            slots.extend(choices.map(|(category, name)| (symbol_of(category), symbol_of(name).into())));
            slots.push((CONFIDENCE, rounded(prediction.ranking[0].1)));
            slots.extend(winner.target.into_iter().flat_map(|target| {
                let choices = predictor.named(unit).count();
                [(TARGET, place(target).into()), (CHOICES, choices.into()), (DUE, metres(seconds_to(target)))]
            }));
        }
    }

    /// The best sighting of a contact that is not known to have fallen, and whether it is being watched now.
    fn last_sighting(&self, unit: usize) -> Option<(Observation, bool)> {
        let Self { settings, simulation, .. } = *self;
        let by = |side: usize| simulation.observations(side)?.track(settings.contacts[unit].agent)?.back().copied();
        let (fine, coarse) = match self.predictor.filter() {
            Some(filter) => (filter.known.seen[unit].map(|sighted| sighted.seen), None),
            None => (by(settings.side), settings.coarse.and_then(by)),
        };
        let watched = fine.filter(|seen| simulation.time() - seen.time <= settings.gap);
        let latest = [coarse, fine].into_iter().flatten().max_by(|a, b| a.time.total_cmp(&b.time));
        Some((watched.or(latest).filter(|seen| seen.up)?, watched.is_some()))
    }

    /// How things turn out if the asker's goal takes the request's other slots.
    fn outcome(&self) -> Result<Result<Slots, Refusal>, Diagnostic> {
        let symbols = &self.simulation.agents()[self.asker].session().symbols;
        let read = || {
            let filter =
                self.predictor.filter().ok_or(Refusal::Malformed(KIND, "another kind: only particles try options"))?;
            let seconds = self.ahead()?.unwrap_or(self.settings.horizon);
            if seconds > MAX_TRIED {
                return Err(Refusal::Malformed(KEY_AHEAD, "at most 120 seconds"));
            }
            let changes = self.request.0.slot_tests().filter(|test| test.slot != KIND).map(|test| {
                let value = Atom::of(test.value, symbols).filter(|_| test.op == Op::Equal);
                Ok((
                    symbols.lower(test.slot),
                    value.ok_or(Refusal::Malformed(test.slot, "a plain value for the goal"))?,
                ))
            });
            Ok((filter, seconds, Facts(changes.collect::<Result<_, _>>()?)))
        };
        let (filter, seconds, changes) = match read() {
            Ok(read) => read,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let found = filter.try_option(&self.simulation.member(self.asker), &changes, seconds, self.settings)?;
        let (losses, felled) = (found.losses, found.felled);
        let numbers = [(SURVIVAL, found.survival), (LOSSES, losses), (FELLED, felled), (MARGIN, felled - losses)];
        Ok(Ok(numbers
            .map(|(slot, value)| (slot, rounded(value)))
            .into_iter()
            .chain([(KIND, OUTCOME.into())])
            .collect()))
    }
}
