//! Trackers (Anderson and others, 2019): each learns which value of a slot pays best, with no production's help.
//!
//! A tracker holds one value for a random while and sums the payoffs that appear in buffers meanwhile. Then it adds
//! that to its [`estimate`], and draws the next value at a temperature that falls as it ages.

mod estimate;
mod report;
mod requests;
mod settings;

use std::fmt::Write;

use self::estimate::Estimate;
use self::report::{float, note};
use self::settings::*;
use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventId, EventKind};
use crate::core::module::Multi;
use crate::core::module::{BufferSpec, Description, Hook, state_is};
use crate::core::parameter::Parameter;
use crate::core::{Millis, Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};

/// The least and the most time between two choices.
const INTERVAL: (Millis, Millis) = (1000, 60_000);

/// Why a tracker chooses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    Due,
    Suspension,
    Resumption,
}

const fn updating(name: &'static str, action: crate::core::event::Action) -> EventKind {
    EventKind::new(TRACKER, name, Detail::High, action).maintenance().described(|session, event, line| {
        let [name, slot] = event.arguments.map(|argument| session.princ(argument));
        let _ = write!(line, "{} {name} {slot}", event.kind.name);
    })
}

/// Indexed by [`Occasion`].
static UPDATES: [EventKind; 3] = [
    updating("update-tracker", |session, event| update(session, event.data as usize, Occasion::Due)),
    updating("update-and-suspend-tracker", |session, event| update(session, event.data as usize, Occasion::Suspension)),
    updating("update-and-resume-tracker", |session, event| update(session, event.data as usize, Occasion::Resumption)),
];

/// Waits for the production's other requests, one of which may fill the buffer.
static FIRST_CHOICE: EventKind =
    EventKind::new(TRACKER, "SCHEDULE-MOD-BUFFER-CHUNK", Detail::Hidden, |session, event| {
        deliver(session, event.data as usize, false);
        Ok(())
    });

#[derive(Clone, Debug)]
struct Tracker {
    name: Symbol,
    /// What stands for it in the buffer's set.
    chunk: Symbol,
    /// The buffer whose slot it sets.
    buffer: Symbol,
    settings: Settings,
    estimate: Estimate,
    is_active: bool,
    /// How long it had been active when it last chose.
    active_time: Millis,
    chosen_at: Millis,
    choice: f64,
    /// What that put in the slot.
    result: Value,
    /// The good and the bad payoffs since.
    payoffs: [f64; 2],
    next_update: Option<EventId>,
}

impl Tracker {
    fn new(session: &Session, name: Symbol, settings: Settings, estimate: Estimate) -> Self {
        Self {
            name,
            chunk: name,
            buffer: session.parameter(CONTROL_BUFFER).symbol().unwrap_or(sym::GOAL),
            settings,
            estimate,
            is_active: true,
            active_time: 0,
            chosen_at: session.now(),
            choice: 0.0,
            result: Value::Nil,
            payoffs: [0.0; 2],
            next_update: None,
        }
    }

    fn temperature(&self) -> f64 {
        self.settings.number(TEMP) / (1.0 + self.active_time as f64 / 1000.0 / self.settings.number(SCALE))
    }

    fn parabola(&self) -> [f64; 3] {
        self.estimate.parabola([GOOD_WEIGHT, BAD_WEIGHT].map(|slot| self.settings.number(slot)))
    }

    fn chances(&self) -> Vec<f64> {
        estimate::chances(self.parabola(), &self.settings.choices(), self.temperature())
    }
}

/// The module of trackers. They are listed in order of creation, and stay there.
#[derive(Clone, Debug, Default)]
pub struct Trackers(Vec<Tracker>);

impl Module for Trackers {
    const NAME: &'static str = "TRACKER";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] =
        &[BufferSpec::new("TRACKER").queries(&["EXISTS", "ACTIVE"]).multi(Multi { is_searched: true, copies: true })];
    const PARAMETERS: &'static [Parameter] = PARAMETERS;
    const COMMANDS: &'static [Command] = &[Command::new(
        "print-tracker-stats",
        "&optional slot-or-name by-name",
        "Prints trackers, and gives the name, slot, temperature and coefficients of each.",
        report::print_stats,
    )
    .quoting()];
    const DEFINITIONS: &'static str = "
        (chunk-type tracker-params control-scale good-slot bad-slot good-weight bad-weight good-scale bad-scale
          min max control-count temp scale delay x-bias y-bias)
        (chunk-type tracker-modification control-scale good-slot bad-slot good-weight bad-weight good-scale bad-scale
          min max control-count delay)
        (chunk-type (track-outcome (:include tracker-params)) name control-slot good-buffer bad-buffer)
        (chunk-type resume-tracker name control-slot)
        (chunk-type copy-tracker name control-slot new-name (copy t) reweight copy-temp)
        (chunk-type tracker-query exists active available)
        (chunk-type suspend-tracker name control-slot (suspend t))";

    fn describe(description: Description) -> Description {
        description.hook(Hook::event_run(collect_payoffs))
    }

    fn request(session: &mut Session, _: Symbol, request: &Spec) -> Result {
        let outcome = requests::accept(session, request);
        session.or_warn(outcome)
    }

    fn modify(session: &mut Session, _: Symbol, changes: &Spec) -> Result {
        let outcome = requests::modify(session, changes);
        session.or_warn(outcome)
    }

    fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
        let mut of_slot = session.module::<Self>().0.iter().filter(|it| it.settings.get(CONTROL_SLOT) == value);
        match query {
            EXISTS | ACTIVE => of_slot.any(|tracker| query == EXISTS || tracker.is_active),
            _ => state_is(value, false, false),
        }
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        for tracker in &self.0 {
            tracker.settings.visit_values(visit);
            visit(tracker.result);
        }
    }
}

fn tracker(session: &mut Session, at: usize) -> &mut Tracker {
    &mut session.module_mut::<Trackers>().0[at]
}

/// Counts the payoffs that an event has put in a buffer.
fn collect_payoffs(session: &mut Session, event: &Event) -> Result {
    let Some((buffer, changes)) = event.written_buffer() else { return Ok(()) };
    for (at, kind) in (0..session.module::<Trackers>().0.len()).rev().flat_map(|at| [(at, 0), (at, 1)]) {
        let (Tracker { name, settings, is_active, .. }, payoff) = (&session.module::<Trackers>().0[at], &PAYOFFS[kind]);
        let slot = settings.get(payoff.slot).symbol().filter(|_| *is_active && settings.get(payoff.buffer).is(buffer));
        let written =
            |slot| changes.map_or_else(|| session.buffer_chunk(buffer).map(|it| it.get(slot)), |it| it.get(slot));
        let Some((slot, value)) = slot.and_then(|slot| Some((slot, written(slot)?.filled()?))) else { continue };
        let value = match settings.get(payoff.scale) {
            Value::Nil => value,
            hook => session
                .call_hook(hook, &[settings.get(CONTROL_SLOT), (*name).into(), value, settings.get(payoff.weight)])?,
        };
        let Some(amount) = value.number() else {
            let message = format!("`{}` is no number, so it does not count as a payoff", session.shown(value));
            session.complain(
                "tracker::payoff",
                message,
                "give the slot a number, or the tracker a scale that makes one",
            );
            continue;
        };
        tracker(session, at).payoffs[kind] += amount;
        note(session, at, |session, _, [name, control]| {
            let [slot, buffer] = [slot, buffer].map(|name| session.princ(name.into()));
            format!(
                "Tracker {name} for {control} updating the current {} value\n Updating event occurred in the {slot} slot \
                 of the {buffer} buffer\n  updating with value {}",
                payoff.word.to_uppercase(),
                float(session, amount)
            )
        })?;
    }
    Ok(())
}

/// Schedules a tracker's next choice in the place of any other.
fn schedule_update(session: &mut Session, at: usize, delay: Millis, occasion: Occasion) {
    if let Some(earlier) = tracker(session, at).next_update.take() {
        session.cancel(earlier);
    }
    let Tracker { name, settings, .. } = &session.module::<Trackers>().0[at];
    let event = UPDATES[occasion as usize].event().with(*name).and(settings.get(CONTROL_SLOT)).data(at as u32);
    let id = session.schedule(delay, 0, event);
    tracker(session, at).next_update = (occasion == Occasion::Due).then_some(id);
}

/// Draws the time until the next choice from an exponential distribution.
fn draw_interval(session: &mut Session, at: usize) {
    let seconds =
        -tracker(session, at).settings.number(DELAY) as f32 * crate::core::declarative::ln(session.mind.random.unit());
    schedule_update(session, at, crate::core::time::millis(seconds).clamp(INTERVAL.0, INTERVAL.1), Occasion::Due);
}

fn begin(session: &mut Session, at: usize) -> Result {
    choose(session, at)?;
    draw_interval(session, at);
    session.schedule(0, -2000, FIRST_CHOICE.event().data(at as u32));
    Ok(())
}

/// Learns from the time since the last choice, and chooses again.
fn update(session: &mut Session, at: usize, occasion: Occasion) -> Result {
    let sets_slot = occasion != Occasion::Suspension && tracker(session, at).is_active;
    if sets_slot {
        draw_interval(session, at);
    }
    let (now, decay) = (session.now(), session.parameter(DECAY_METHOD).filled().and(session.parameter(DECAY).number()));
    let own = tracker(session, at);
    let (elapsed, payoffs) = (now - std::mem::replace(&mut own.chosen_at, now), std::mem::take(&mut own.payoffs));
    own.estimate.scale(decay.map_or(1.0, |decay| libm::pow(decay, elapsed as f64 / 1000.0)));
    if occasion != Occasion::Resumption && elapsed > 0 {
        own.estimate.observe(own.choice, elapsed as f64 / 1000.0, payoffs);
        own.active_time += elapsed;
    }
    note(session, at, |session, tracker, [name, slot]| {
        let shown = |it: f64| if it == 0.0 && tracker.estimate.is_exact { "0".to_owned() } else { float(session, it) };
        let [c, b, a] = tracker.parabola().map(shown);
        format!("Tracker {name} for {slot} slot updating the equation\n  new equation is {c} + {b}x + {a}x^2")
    })?;
    choose(session, at)?;
    if sets_slot {
        deliver(session, at, true);
    }
    Ok(())
}

fn choose(session: &mut Session, at: usize) -> Result {
    let (mut left, chances) = (f64::from(session.mind.random.unit()), tracker(session, at).chances());
    let place = chances.iter().position(|chance| {
        left -= chance;
        left < 0.0
    });
    let (place, Tracker { name, settings, .. }) = (place.unwrap_or(chances.len() - 1), tracker(session, at).clone());
    tracker(session, at).choice = settings.choices()[place];
    note(session, at, |session, tracker, [name, slot]| {
        let [temperature, choice] = [tracker.temperature(), tracker.choice].map(|number| float(session, number));
        let (buffer, table) = (session.princ(tracker.buffer.into()), report::table(tracker));
        format!(
            "Tracker {name} generating value for buffer {buffer} slot {slot} with temperature {temperature}:\n{table}\n \
             Chosen result is {choice}"
        )
    })?;
    let mut result = settings.choice(session, place)?;
    if let Some(hook) = settings.get(CONTROL_SCALE).filled() {
        result = session.call_hook(hook, &[settings.get(CONTROL_SLOT), name.into(), result])?;
        note(session, at, |session, _, _| format!(" Result scaled to value: {}", session.princ(result)))?;
    }
    tracker(session, at).result = result;
    Ok(())
}

/// Puts a tracker's value in its slot. An empty buffer gets a warning, and with `fills` a chunk of that slot alone.
fn deliver(session: &mut Session, at: usize, fills: bool) {
    let Tracker { buffer, ref settings, result, .. } = session.module::<Trackers>().0[at];
    let changes: Spec = settings.get(CONTROL_SLOT).symbol().map(|slot| (slot, result)).into_iter().collect();
    if session.buffer(buffer).chunk.is_some() {
        session.schedule(0, 0, Event::modify_buffer(buffer, changes).by(TRACKER).shown(Detail::Medium));
        return;
    }
    let message = format!("a tracker has chosen, but the `{}` buffer is empty", session.shown(buffer));
    session.complain("buffer::empty", message, "keep a chunk there while the tracker is active");
    if fills {
        let name = session.new_name(sym::CHUNK);
        session.create_chunk(name, changes.tests.iter().map(|test| (test.slot, test.value)));
        session.schedule(0, 0, Event::set_buffer(buffer, name).by(TRACKER));
    }
}
