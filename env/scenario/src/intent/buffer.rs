//! The `intent` buffer: a find-style request over the opponents that the agent's side knows of.

use mindfield_anticipation::geometry::Vector;
use mindfield_embodied::words::{AGE, GROUP, INDEX, KIND, LEADER, NAME, SIZE, UNIT, VISIBLE};
use mindfield_embodied::{
    ActiveSenses, Refusal, Request, Situation, Slots, answer, keep_out_of_memory, metres, symbol_of,
};
use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventId, EventKind};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Session, Symbol, Value};
use mindfield_world::Vec2;

use super::predictor::Predictor;
use super::settings::Settings;
use crate::plane::on_map;
use crate::simulation::{Observation, Simulation};

mindfield_runtime::symbols! {
    INTENT = "INTENT", KNOWN = "KNOWN", TARGET = "TARGET", CHOICES = "CHOICES", CONFIDENCE = "CONFIDENCE",
    NEAREST = "NEAREST", EXPECTED = "EXPECTED", LEEWAY = "LEEWAY", DUE = "DUE", KEY_AHEAD = ":AHEAD",
}

static DONE: EventKind = EventKind::new(INTENT, "ANSWERED", Detail::High, |session, event| {
    let question = session.module_mut::<Question>();
    (question.pending, question.failed) = (None, event.flag);
    Ok(())
});

/// One mind's end of the buffer.
#[derive(Clone, Default)]
pub(super) struct Question {
    /// Whether its side has a predictor.
    is_served: bool,
    asked: Option<Spec>,
    /// The events that will bring the answer.
    pending: Option<[EventId; 2]>,
    failed: bool,
}

impl Module for Question {
    const NAME: &'static str = "INTENT";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("INTENT").request_parameters(&[":AHEAD"])];
    const DEFINITIONS: &'static str = "
        (chunk-type (intent (:include whereabouts))
          index leader size visible age known confidence manoeuvre formation target choices due nearest expected leeway)";

    fn defined(session: &mut Session) -> mindfield_runtime::Result {
        keep_out_of_memory(session, INTENT)
    }

    fn request(session: &mut Session, _: Symbol, request: &Spec) -> mindfield_runtime::Result {
        let question = session.module_mut::<Self>();
        let (earlier, is_served) = (question.pending.take(), question.is_served);
        (question.asked, question.failed) = (is_served.then(|| request.clone()), false);
        earlier.into_iter().flatten().for_each(|event| _ = session.cancel(event));
        if !is_served {
            let help = "add an `[intent]` section for this agent's side to the scenario";
            session.complain("buffer::request", "this request to `intent` fails: there is no predictor", help);
            reply(session, None);
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        let question = session.module::<Self>();
        state_is(value, question.asked.is_some() || question.pending.is_some(), question.failed)
    }
}

fn reply(session: &mut Session, found: Option<Slots>) {
    let delay = Situation::of(session).timings.space.into();
    let done = session.schedule(delay, 0, DONE.event().flag(found.is_none()));
    let answer = answer(session, INTENT, INTENT, found);
    session.module_mut::<Question>().pending = Some([done, session.schedule(delay, 0, answer)]);
}

/// Lets the side's minds ask, and teaches them the words of the answers.
pub(super) fn connect(settings: &Settings, simulation: &mut Simulation) {
    let askers = simulation.users_of("intent");
    for own in &settings.own {
        let session = simulation.agents_mut()[own.agent].session_mut();
        // An answer names an opponent, whom the asker may then make for.
        if askers.binary_search(&own.agent).is_ok() {
            mindfield_embodied::open_senses(session, ActiveSenses::SIGHT);
        }
        session.module_mut::<Question>().is_served = true;
        for (category, name) in settings.combinations.iter().flat_map(|combination| &combination.choices) {
            [category, name].into_iter().for_each(|word| _ = session.symbols.read(word));
        }
    }
}

/// Answers the requests of the last tick.
pub(super) fn serve(predictor: &Predictor, simulation: &mut Simulation) {
    for agent in predictor.settings.own.iter().map(|own| own.agent) {
        let Some(request) = simulation.agents()[agent].session().module::<Question>().asked.clone() else { continue };
        let found = search(&Request(&request), predictor, simulation, agent);
        let session = simulation.agents_mut()[agent].session_mut();
        session.module_mut::<Question>().asked = None;
        let found = found.inspect_err(|refusal| refusal.report(session, INTENT, &request)).ok();
        reply(session, found);
    }
}

fn search(ask: &Request, predictor: &Predictor, simulation: &Simulation, asker: usize) -> Result<Slots, Refusal> {
    let (settings, time) = (&*predictor.settings, simulation.time());
    let kind = ask.choice(KIND, &[UNIT, GROUP], "unit or group")?.unwrap_or(UNIT);
    let ahead = ask.number(KEY_AHEAD)?.map(f64::from);
    if ahead.is_some_and(|seconds| seconds < 0.0) {
        return Err(Refusal::Malformed(KEY_AHEAD, "a number of seconds from now"));
    }
    let situation = Situation::of(simulation.agents()[asker].session());
    let top_speed = situation.kind_of(asker).run_speed;
    let name_of = |unit: usize| situation.name_of(settings.contacts[unit].agent);
    let place = |target: usize| symbol_of(&settings.targets[target].name);
    let describe = |unit: usize| {
        let (seen, is_visible) = last_sighting(unit, settings, simulation)?;
        let (latest, verdict) = (predictor.latest[unit].as_deref(), predictor.verdict(unit));
        let leader = latest.map_or(unit, |prediction| prediction.leader);
        if kind == GROUP && leader != unit {
            return None;
        }
        let position = match latest.filter(|_| kind == GROUP || ahead.is_some()) {
            Some(prediction) => {
                let members =
                    || (0..prediction.units.len()).filter(|at| kind == GROUP || prediction.units[*at] == unit);
                let then = |member| prediction.position(member, time + ahead.unwrap_or(0.0), settings).coords;
                on_map((members().map(then).sum::<Vector>() / members().count() as f64).into())
            }
            None => seen.position,
        };
        let seconds_to = |target: usize| {
            settings.targets[target].position.distance(seen.position)
                / settings.contacts[unit].kind.walk_speed.max(0.01)
        };
        let standing = (0..settings.targets.len()).filter(|target| predictor.standing[*target]);
        let nearest = standing.min_by(|a, b| seconds_to(*a).total_cmp(&seconds_to(*b)));
        let seconds_from_here = |to: Vec2| to.distance(situation.own.position) / top_speed.max(0.01);
        let mut slots = situation.whereabouts(position);
        slots.extend([
            (NAME, name_of(unit).into()),
            (KIND, kind.into()),
            (INDEX, (unit + 1).into()),
            (LEADER, name_of(leader).into()),
            (SIZE, latest.map_or(1, |prediction| prediction.units.len()).into()),
            (VISIBLE, is_visible.into()),
            (AGE, metres((time - latest.map_or(0.0, |prediction| prediction.time)) as f32)),
            (KNOWN, verdict.is_some().into()),
            (NEAREST, nearest.map(place).into()),
            (EXPECTED, predictor.named(unit).any(|target| Some(target) == nearest).into()),
        ]);
        slots.extend(nearest.map(|target| (LEEWAY, metres(seconds_to(target) - seconds_from_here(seen.position)))));
        if let Some((prediction, winner)) = verdict {
            let choices = settings.combinations[winner.combination].choices.iter();
            slots.extend(choices.map(|(category, name)| (symbol_of(category), symbol_of(name).into())));
            slots.push((CONFIDENCE, metres(prediction.ranking[0].1 as f32)));
            slots.extend(winner.target.into_iter().flat_map(|target| {
                let choices = predictor.named(unit).count();
                [(TARGET, place(target).into()), (CHOICES, choices.into()), (DUE, metres(seconds_to(target)))]
            }));
        }
        Some(((), slots))
    };
    let wanted = ask.get(NAME).symbol();
    let units = (0..settings.contacts.len()).filter(|unit| wanted.is_none_or(|name| name == name_of(*unit)));
    ask.find(units.filter_map(describe)).map(|((), slots)| slots).ok_or(Refusal::Cannot)
}

/// The best sighting of a contact that is not known to have fallen, and whether it is being watched now.
fn last_sighting(unit: usize, settings: &Settings, simulation: &Simulation) -> Option<(Observation, bool)> {
    let by = |side: usize| simulation.observations(side)?.track(settings.contacts[unit].agent)?.back().copied();
    let (fine, coarse) = (by(settings.side), settings.coarse.and_then(by));
    let watched = fine.filter(|seen| simulation.time() - seen.time <= settings.gap);
    let latest = [coarse, fine].into_iter().flatten().max_by(|a, b| a.time.total_cmp(&b.time));
    Some((watched.or(latest).filter(|seen| seen.up)?, watched.is_some()))
}
