//! One side's predictor: what its method has made of each opponent, once that has come through the delay.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use mindfield_grammar::Diagnostic;
use mindfield_world::Vec2;

use super::outlook::{Frame, Future, Outlook, Pose};
use super::particles::Filter;
use super::prediction::{Evidence, Hypothesis, Prediction};
use super::senses::Briefing;
use super::settings::{Method, Settings};
use super::windows::Windows;
use crate::plane::on_map;
use crate::simulation::Simulation;

#[derive(Clone)]
enum Engine {
    Windows(Windows),
    Particles(Box<Filter>),
}

/// One side's beliefs about what its opponents intend.
#[derive(Clone)]
pub(super) struct Predictor {
    pub settings: Arc<Settings>,
    /// Whether each of the side's targets has not fallen.
    pub standing: Vec<bool>,
    /// For each contact, the latest prediction to have come through the delay.
    pub latest: Vec<Option<Arc<Prediction>>>,
    engine: Engine,
    delayed: VecDeque<Arc<Prediction>>,
}

impl Predictor {
    pub fn new(settings: Arc<Settings>) -> Self {
        let engine = match settings.method {
            Method::Particles => Engine::Particles(Box::new(Filter::new(&settings))),
            Method::Published | Method::Windows => Engine::Windows(Windows::new(Arc::clone(&settings))),
        };
        let (standing, latest) = (vec![true; settings.targets.len()], vec![None; settings.contacts.len()]);
        Self { settings, standing, latest, engine, delayed: VecDeque::new() }
    }

    /// Its particle filter, if that is its method.
    pub fn filter(&self) -> Option<&Filter> {
        match &self.engine {
            Engine::Particles(filter) => Some(filter),
            Engine::Windows(_) => None,
        }
    }

    /// The latest prediction for a contact and its winner, unless nothing fits or all its targets have fallen.
    pub fn verdict(&self, unit: usize) -> Option<(&Prediction, Hypothesis)> {
        let prediction = self.latest[unit].as_deref()?;
        let winner = prediction.winner()?;
        let target = winner.target.map(|_| self.named(unit).next());
        (target != Some(None)).then_some((prediction, Hypothesis { target: target.flatten(), ..winner }))
    }

    /// The standing targets that a contact is taken to head for, the likeliest first.
    pub fn named(&self, unit: usize) -> impl Iterator<Item = usize> {
        self.latest[unit].iter().flat_map(|prediction| prediction.named()).filter(|target| self.standing[*target])
    }

    /// The latest prediction for each group.
    pub fn current(&self) -> impl Iterator<Item = &Prediction> {
        let is_first = |unit: usize, prediction: &Arc<Prediction>| {
            let holds = |other: &&usize| self.latest[**other].as_ref().is_some_and(|own| Arc::ptr_eq(own, prediction));
            prediction.units.iter().find(holds) == Some(&unit)
        };
        let held = self.latest.iter().enumerate().filter_map(|(unit, latest)| Some((unit, latest.as_ref()?)));
        held.filter(move |(unit, prediction)| is_first(*unit, prediction)).map(|(_, prediction)| &**prediction)
    }

    /// Those of a prediction's units that have neither fallen nor been judged with others since, each after its index
    /// in the prediction.
    pub fn members(&self, prediction: &Prediction) -> impl Iterator<Item = (usize, usize)> {
        let holds = |unit: usize| self.latest[unit].as_deref().is_some_and(|latest| std::ptr::eq(latest, prediction));
        prediction.units.iter().copied().enumerate().filter(move |(_, unit)| holds(*unit))
    }

    /// Each of the side's agents that is up, and where, as far as the predictor has been told.
    pub fn friends<'a>(&'a self, simulation: &'a Simulation) -> impl Iterator<Item = (usize, Vec2)> {
        let told = self.filter().into_iter().flat_map(|filter| filter.known.members().flatten().map(|it| &it.body));
        let own = self.settings.own.iter().filter(|_| self.filter().is_none());
        let bodies = told.chain(own.map(|own| &simulation.world().bodies()[own.agent]));
        bodies.filter(|body| body.alive()).map(|body| (body.id.index(), body.position()))
    }

    /// The futures that it foresees at a time. Judging by windows gives one, and only on a map that has rooms.
    pub fn outlook(&self, time: f64) -> Option<Cow<'_, Outlook>> {
        let (settings, map) = (&*self.settings, self.settings.ground.map());
        if let Some(outlook) = &self.latest.iter().flatten().next()?.outlook {
            return Some(Cow::Borrowed(outlook));
        }
        let pose = |unit: usize, time: f64| {
            let member = |prediction: &Prediction| prediction.units.iter().position(|other| *other == unit);
            let at = self.latest[unit].as_deref().and_then(|it| Some(on_map(it.position(member(it)?, time, settings))));
            Pose { position: at.unwrap_or_default(), room: at.and_then(|at| map.room_at(at)), up: at.is_some() }
        };
        let frame = |step: usize| {
            let poses = (0..self.latest.len()).map(|unit| pose(unit, time + step as f64 * settings.prior.step));
            Arc::new(Frame { poses: poses.collect(), ..Frame::default() })
        };
        (map.rooms().len() > 1).then(|| {
            let frames = (0..=settings.frames(settings.horizon)).map(frame).collect();
            let futures = vec![Future { weight: 1.0, combination: 0, frames }];
            Cow::Owned(Outlook { time, step: settings.prior.step, futures })
        })
    }

    /// Takes in one tick: its sightings, or for the particles the briefing that ends with it. Gives the predictions
    /// that become known now.
    pub fn update(
        &mut self,
        evidence: &Evidence,
        briefing: Option<Briefing>,
    ) -> Result<Vec<Arc<Prediction>>, Diagnostic> {
        let made = match &mut self.engine {
            Engine::Windows(windows) => windows.update(evidence, &self.standing)?,
            Engine::Particles(filter) => {
                Vec::from_iter(briefing.map(|it| filter.update(it, &self.settings)).transpose()?)
            }
        };
        self.delayed.extend(made.into_iter().map(Arc::new));
        let mut news = Vec::new();
        let is_ready = |next: &mut Arc<Prediction>| next.time + self.settings.delay <= evidence.time + 1e-6;
        while let Some(ready) = self.delayed.pop_front_if(is_ready) {
            ready.units.iter().for_each(|unit| self.latest[*unit] = Some(Arc::clone(&ready)));
            news.push(ready);
        }
        for (unit, latest) in self.latest.iter_mut().enumerate() {
            latest.take_if(|_| match &self.engine {
                Engine::Windows(windows) => !windows.is_up(unit),
                Engine::Particles(filter) => !filter.known.is_up(unit),
            });
        }
        Ok(news)
    }
}
