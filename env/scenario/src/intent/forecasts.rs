//! The particles' forecasts of the lead, and those of their rivals, held against the truth when their time has come.
//! Nothing here informs a mind or the predictor.

use std::collections::VecDeque;
use std::sync::Arc;

use mindfield_anticipation::intent::Region;
use mindfield_world::RoomId;

use super::outlook::Who;
use super::predictor::Predictor;
use super::rivals::{self, Rivals};
use super::settings::Settings;
use crate::mean::Mean;
use crate::plane::in_plane;
use crate::simulation::Simulation;

pub(super) const METRICS: &[&str] = &[
    "next_room",
    "next_room_baseline",
    "next_room_last_seen",
    "next_room_straight",
    "next_room_belief",
    "next_room_hub",
    "coverage",
    "region_area",
    "alerted_at",
];

/// Seconds between forecasts.
const EVERY: f64 = 1.0;
/// The probability that a region holds.
const HELD: f64 = 0.9;
/// The metres over which a particle is smoothed, as a share of those that the lead could walk in the horizon.
const SMOOTHING: f64 = 0.05;

#[derive(Clone)]
struct Forecast {
    due: f64,
    room: Option<RoomId>,
    rivals: [Option<RoomId>; 4],
    region: Arc<Region>,
}

#[derive(Clone, Default)]
pub(super) struct Forecasts {
    open: VecDeque<Forecast>,
    next: f64,
    /// There are none until the first news, or on a map without rooms.
    rivals: Option<Rivals>,
    next_room: Mean,
    rivals_right: [Mean; 4],
    coverage: Mean,
    area: Mean,
}

impl Forecasts {
    /// Takes one tick into account.
    pub fn follow(&mut self, predictor: &Predictor, simulation: &Simulation) {
        let (settings, time) = (&*predictor.settings, simulation.time());
        let Some(known) = predictor.filter().map(|filter| &filter.known).filter(|it| it.alerted_at.is_some()) else {
            return;
        };
        self.settle(settings, simulation);
        let Some(outlook) = predictor.outlook(time).filter(|_| time + 1e-6 >= self.next) else { return };
        if self.rivals.is_none() && settings.ground.map().rooms().len() > 1 {
            self.rivals = Some(Rivals::new(settings));
        }
        let due = time + settings.horizon;
        let cloud = outlook.cloud(Who::Lead, due).map(|(weight, pose)| (weight, in_plane(pose.position)));
        let side = SMOOTHING * settings.pace() * settings.horizon.max(5.0);
        self.next = time + EVERY;
        self.open.push_back(Forecast {
            due,
            room: outlook.room(Who::Lead, due).map(|(room, _)| room),
            rivals: self.rivals.as_mut().map(|it| it.guess(settings.horizon, known, settings)).unwrap_or_default(),
            region: Arc::new(Region::holding(HELD, cloud, side)),
        });
    }

    /// Scores the forecasts whose time has come.
    pub fn settle(&mut self, settings: &Settings, simulation: &Simulation) {
        let time = simulation.time();
        while let Some(forecast) = self.open.pop_front_if(|open| open.due <= time + 1e-6) {
            let lead = settings.contacts.iter().find(|contact| simulation.is_up(contact.agent));
            let Some(at) = lead.map(|lead| simulation.position(lead.agent)) else { continue };
            self.coverage.add(forecast.region.contains(in_plane(at)));
            self.area.add(forecast.region.area());
            if let Some(room) = settings.ground.map().room_at(at).filter(|_| self.rivals.is_some()) {
                self.next_room.add(forecast.room == Some(room));
                self.rivals_right.iter_mut().zip(forecast.rivals).for_each(|(right, it)| right.add(it == Some(room)));
            }
        }
    }

    pub fn metric(&self, name: &str, predictor: &Predictor) -> Option<f64> {
        match name {
            "next_room" => self.next_room.value(),
            "next_room_baseline" => self.rivals_right[..3].iter().filter_map(|right| right.value()).reduce(f64::max),
            "coverage" => self.coverage.value(),
            "region_area" => self.area.value(),
            "alerted_at" => predictor.filter()?.known.alerted_at,
            _ => {
                let rival = rivals::NAMES.iter().position(|rival| name.strip_prefix("next_room_") == Some(rival))?;
                self.rivals_right[rival].value()
            }
        }
    }
}
