//! One tick, from percepts to the world's next state.

use std::sync::atomic::{AtomicUsize, Ordering};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;
use mindfield_runtime::event::Event as MindEvent;
use mindfield_world::{Body, BodyId, Event, Sound, SoundKind, World};
use rayon::prelude::*;

use super::{Agent, Hit, Simulation};
use crate::embodied::{self, Channel, Message, Orders, Situation};

/// With fewer agents than this, handing their minds to other threads costs more than it saves.
const SIDE_BY_SIDE_FROM: usize = 64;
/// The most agents in one piece of work. Small pieces keep one thread from waiting long for the other.
const BATCH: usize = 32;
/// Metres that a spoken message carries in the open.
const VOICE_RANGE: f32 = 20.0;
const MOST_WARNINGS: usize = 100;
/// The most figures that all minds together hold, besides the first few of each.
const MOST_FIGURES: usize = 2_000_000;
const UNCOUNTED_FIGURES: usize = 100;

/// What comes of one agent's tick.
struct News {
    orders: Orders,
    warnings: Vec<Diagnostic>,
}

impl News {
    fn of(agent: &mut Agent, body: &Body, world: &World) -> Self {
        let warnings = agent.take_warnings().collect();
        Self { orders: if body.alive() { agent.prepare(world) } else { Orders::None }, warnings }
    }

    fn is_empty(&self) -> bool {
        self.orders == Orders::None && self.warnings.is_empty()
    }
}

/// The figures that all minds hold in one tick. Where everyone sees everyone, they grow as the square of the crowd.
#[derive(Default)]
struct Throng(AtomicUsize);

impl Throng {
    fn count(&self, agent: &Agent) -> Result<(), Diagnostic> {
        // Small shares cannot add up to much, and would have the threads contend for the count.
        let figures = Situation::of(agent.session()).figures.len().saturating_sub(UNCOUNTED_FIGURES);
        if figures == 0 { Ok(()) } else { Self::allow(self.0.fetch_add(figures, Ordering::Relaxed) + figures) }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        Self::allow(self.0.load(Ordering::Relaxed))
    }

    fn allow(figures: usize) -> Result<(), Diagnostic> {
        if figures <= MOST_FIGURES {
            return Ok(());
        }
        let message = format!("the crowd is too dense: its agents keep track of each other over {MOST_FIGURES} times");
        let help = "spread them out, shorten `sight_range` or `senses.memory`, or split up groups that are `linked`";
        Err(Diagnostic::error("scenario::too_large", message).with_help(help))
    }
}

impl Simulation {
    /// Runs to the end of the trial. A simulation that was built from code has none: use [`Self::run_for`].
    pub fn run(&mut self) -> Result<(), Diagnostic> {
        while !self.is_over() {
            self.step()?;
        }
        Ok(())
    }

    /// Runs for so many seconds, to the nearest tick, unless the trial ends first.
    pub fn run_for(&mut self, seconds: f64) -> Result<(), Diagnostic> {
        for _ in 0..(seconds / self.tick()).round() as u64 {
            if self.is_over() {
                break;
            }
            self.step()?;
        }
        Ok(())
    }

    /// Runs one tick, or the rest of one that was stopped. After the trial's end it does nothing.
    pub fn step(&mut self) -> Result<(), Diagnostic> {
        if self.thinking.is_some() || self.agents.len() < SIDE_BY_SIDE_FROM || self.progress.over {
            while !self.step_observed(|_, _, _| true)? {}
            return Ok(());
        }
        self.check_minds()?;
        self.begin_tick()?;
        let (world, moderators, until) = (&self.world, &self.stage.moderators, (self.ticks + 1) * self.stage.tick);
        let throng = Throng::default();
        let mut waiting: Vec<_> = self.agents.iter_mut().map(Some).collect();
        let mut turns: Vec<_> = world
            .bodies_by_place()
            .filter_map(|body| Some((waiting.get_mut(body.id.index())?.take()?, body)))
            .collect();
        let live = |agent: &mut Agent, body: &Body| {
            throng.check()?;
            if body.alive() {
                agent.perceive(world, moderators)?;
                throng.count(agent)?;
                while !agent.think(until, |_, _| true)? {}
            }
            Ok(News::of(agent, body, world))
        };
        let batch = |turns: &mut [(&mut Agent, &Body)]| -> Vec<(BodyId, Result<News, Diagnostic>)> {
            embodied::fetch(turns.iter().map(|(agent, _)| agent.session()));
            turns.iter_mut().map(|(agent, body)| (body.id, live(agent, body))).collect()
        };
        let mut news: Vec<_> = turns.par_chunks_mut(BATCH).with_max_len(1).flat_map_iter(batch).collect();
        throng.check()?;
        news.retain(|(_, news)| !news.as_ref().is_ok_and(News::is_empty));
        news.sort_unstable_by_key(|(id, _)| *id);
        for (id, news) in news {
            self.take_news(id.index(), news?);
        }
        self.end_tick()
    }

    /// As [`Self::step`] on one thread, but `allow` sees each event of each agent's mind first. If it refuses one,
    /// or a mind asks for a break, this gives false and the next call goes on from there. Stopping changes nothing.
    pub fn step_observed(
        &mut self,
        mut allow: impl FnMut(usize, &Session, &MindEvent) -> bool,
    ) -> Result<bool, Diagnostic> {
        if self.is_over() {
            return Ok(true);
        }
        self.check_minds()?;
        if self.progress.over {
            return self.next_engagement().map(|()| true);
        }
        if self.thinking.is_none() {
            self.begin_tick()?;
            let throng = Throng::default();
            for (agent, _) in self.agents.iter_mut().zip(self.world.bodies()).filter(|(_, body)| body.alive()) {
                agent.perceive(&self.world, &self.stage.moderators)?;
                throng.count(agent)?;
            }
        }
        let until = (self.ticks + 1) * self.stage.tick;
        for index in self.thinking.unwrap_or(0)..self.agents.len() {
            self.thinking = Some(index);
            if self.is_up(index) && !self.agents[index].think(until, |session, event| allow(index, session, event))? {
                return Ok(false);
            }
        }
        self.thinking = None;
        for index in 0..self.agents.len() {
            let news = News::of(&mut self.agents[index], &self.world.bodies()[index], &self.world);
            self.take_news(index, news);
        }
        self.end_tick().map(|()| true)
    }

    fn check_minds(&mut self) -> Result<(), Diagnostic> {
        self.agents.iter_mut().try_for_each(Agent::check_if_touched)
    }

    fn begin_tick(&mut self) -> Result<(), Diagnostic> {
        self.give_orders()?;
        self.run_hooks(false)
    }

    fn run_hooks(&mut self, after: bool) -> Result<(), Diagnostic> {
        for index in 0..self.extensions.len() {
            if let Some(mut extension) = self.extensions[index].take() {
                let result = extension.hook(after, self);
                self.extensions[index] = Some(extension);
                result?;
            }
        }
        Ok(())
    }

    /// Hands an agent's orders to the world, and keeps what its mind warned of.
    fn take_news(&mut self, index: usize, News { orders, warnings }: News) {
        for warning in warnings.iter().take(MOST_WARNINGS.saturating_sub(self.warnings.len())) {
            self.warnings.insert(warning.one_line());
        }
        match orders {
            Orders::None => {}
            Orders::Face(facing) => self.world.face(BodyId(index as u32), facing),
            Orders::More => _ = self.agents[index].act(&mut self.world).inspect(|message| self.send(index, message)),
        }
    }

    fn end_tick(&mut self) -> Result<(), Diagnostic> {
        let seconds = self.tick();
        self.world.step(seconds as f32);
        self.ticks += 1;
        let time = self.time();
        for (agent, body) in self.agents.iter_mut().zip(self.world.bodies()) {
            agent.tally.travelled += f64::from(body.velocity.length()) * seconds;
        }
        for event in self.world.events() {
            match *event {
                Event::Shot { shooter, .. } => self.agents[shooter.index()].tally.shots += 1,
                Event::Hit { by, victim, killed, .. } => {
                    self.hits.push(Hit { time, by: by.index(), victim: victim.index(), fatal: killed })
                }
                _ => {}
            }
        }
        self.observe();
        self.run_hooks(true)?;
        self.take_stock();
        if self.progress.over {
            self.give_orders()?;
        }
        self.sample_tracks();
        self.record_tick();
        Ok(())
    }

    pub(super) fn observe(&mut self) {
        let time = self.time();
        for (side, observations) in self.observations.iter_mut().enumerate() {
            if let Some(observations) = observations {
                observations.update(&self.world, side, time);
            }
        }
    }

    /// Passes a message to those that it is for and that it can reach.
    fn send(&mut self, sender: usize, message: &Message) {
        let (source, roster, position) = (BodyId(sender as u32), &self.stage.roster, self.position(sender));
        let to = message.to.unwrap_or(roster.sides[self.agents[sender].side()]);
        let voice = Sound { source, kind: SoundKind::Voice, position, range: VOICE_RANGE };
        let reaches = |other: usize| match message.channel {
            Channel::Gesture => {
                let (there, near) = (self.position(other), Situation::of(self.agents[other].session()).senses.near);
                self.world.sees(BodyId(other as u32), source)
                    || there.distance(position) <= near && self.world.line_of_sight(there, position)
            }
            Channel::Voice => self.world.hears(BodyId(other as u32), &voice).is_some(),
            Channel::Radio | Channel::Order => self.agents[other].side() == self.agents[sender].side(),
        };
        let addressed = (0..self.agents.len())
            .filter(|other| *other != sender && roster.includes(to, *other) && self.is_up(*other));
        let reached: Vec<_> = addressed.filter(|other| reaches(*other)).collect();
        for &other in &reached {
            embodied::receive(self.agents[other].session_mut(), message);
        }
        if message.channel == Channel::Voice {
            self.world.make_sound(source, SoundKind::Voice, VOICE_RANGE);
        }
        self.agents[sender].tally.signals += 1;
        self.record_signal(sender, reached, message);
    }
}
