//! What a module may ask to hear of, besides the requests and queries of its own buffers.
//!
//! Invariant: hooks are called in ACT-R's order. A model's modules are created and reset alphabetically, and deleted
//! in the reverse of that. Of runs, cleared buffers and parameters, the newest module hears first, but a parameter's
//! owner before any other. Other hooks are called in the order in which their modules were added.

use super::callback::Callback;
use crate::core::chunk::{ChunkId, Slots};
use crate::core::event::Event;
use crate::lisp::{Result, Session, Symbol, Value};

/// A point in the life of a model or a session. Unless it says otherwise, that model is current.
///
/// A definition or a reset passes [`Discard`](Self::Discard), [`Fresh`](Self::Fresh), [`Reset`](Self::Reset), the
/// model's body and [`Defined`](Self::Defined). Where the hooks of `Fresh` and `Reset` change nothing but the mind,
/// later resets may start from a copy of what they did, and not call them again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// As the mind that every model starts from is built, once its parameters have their defaults.
    Blank,
    /// Once for each model, before its first `Fresh`. What the hook leaves in the mind is there after every reset.
    Create,
    /// Before a mind's state is thrown away, to let go of whatever it holds outside the mind.
    Discard,
    /// When the mind is new, before each [`Hook::parameter`] is told its default.
    Fresh,
    /// Just before the model's body, with the parameters at their defaults or overrides.
    Reset,
    /// Before the mind is copied for later resets to start from, to finish work that each would otherwise repeat.
    Snapshot,
    /// After the model's body.
    Defined,
    /// Once for each model, after its first `Defined`.
    FirstDefined,
    /// In each model, as `run` or one of its kin starts.
    RunStart,
    /// In each model, after such a run.
    RunEnd,
    /// Before a model is deleted, by `delete-model` or `clear-all`.
    Delete,
    /// After `clear-all` has deleted every model.
    ClearAll,
}

const MOMENTS: usize = Moment::ClearAll as usize + 1;

type AtMoment = Callback<dyn Fn(&mut Session) -> Result + Send + Sync>;
type OnValue = Callback<dyn Fn(&mut Session, Value) -> Result + Send + Sync>;
type OnClearing = Callback<dyn Fn(&mut Session, Symbol, ChunkId) -> Result + Send + Sync>;
type OnChunks = Callback<dyn Fn(&mut Session, ChunkId, ChunkId) -> Result + Send + Sync>;
type OnChunk = Callback<dyn Fn(&mut Session, ChunkId) + Send + Sync>;
type OnEvent = Callback<dyn Fn(&mut Session, &Event) -> Result + Send + Sync>;
type OnRewriting = Callback<dyn Fn(&mut Session, ChunkId, &Slots) -> Result + Send + Sync>;

#[derive(Clone)]
enum Kind {
    At(Moment, AtMoment),
    Parameter(Symbol, OnValue),
    BufferCleared(OnClearing),
    ChunkCopied(OnChunks),
    ChunksMerged(OnChunks),
    ChunkRewritten(OnRewriting),
    ChunkRefilled(OnChunk),
    EventRun(OnEvent),
    ProductionFired(AtMoment),
}

/// A function, with the occasion on which it is called.
#[derive(Clone)]
pub struct Hook(Kind);

impl Hook {
    /// Called at a moment.
    pub fn at(moment: Moment, hook: impl Fn(&mut Session) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::At(moment, AtMoment::new(Box::new(hook))))
    }

    /// Given each new value of any module's parameter, and its default when the mind is [`Moment::Fresh`].
    pub fn parameter(name: Symbol, hook: impl Fn(&mut Session, Value) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::Parameter(name, OnValue::new(Box::new(hook))))
    }

    /// Given any buffer that was cleared, and the chunk that it held. A reusable chunk must be copied to be kept.
    pub fn buffer_cleared(hook: impl Fn(&mut Session, Symbol, ChunkId) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::BufferCleared(OnClearing::new(Box::new(hook))))
    }

    /// Given a chunk and its new copy. One is made whenever a chunk enters a buffer.
    pub fn chunk_copied(hook: impl Fn(&mut Session, ChunkId, ChunkId) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::ChunkCopied(OnChunks::new(Box::new(hook))))
    }

    /// Given a chunk that is kept, and one that is about to merge into it.
    pub fn chunks_merged(hook: impl Fn(&mut Session, ChunkId, ChunkId) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::ChunksMerged(OnChunks::new(Box::new(hook))))
    }

    /// Given a chunk in whose slots a merge changed a name, and the slots that it had.
    pub fn chunk_rewritten(hook: impl Fn(&mut Session, ChunkId, &Slots) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::ChunkRewritten(OnRewriting::new(Box::new(hook))))
    }

    /// After a buffer's own chunk has been emptied, to be used again for contents that are no chunk's copy.
    pub fn chunk_refilled(hook: impl Fn(&mut Session, ChunkId) + Send + Sync + 'static) -> Self {
        Self(Kind::ChunkRefilled(OnChunk::new(Box::new(hook))))
    }

    /// Given each event that has just run, in a mind where the module [listens](Session::listen).
    pub fn event_run(hook: impl Fn(&mut Session, &Event) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::EventRun(OnEvent::new(Box::new(hook))))
    }

    /// Called as each production fires, before its actions on buffers, in a mind where the module
    /// [listens](Session::listen).
    pub fn production_fired(hook: impl Fn(&mut Session) -> Result + Send + Sync + 'static) -> Self {
        Self(Kind::ProductionFired(AtMoment::new(Box::new(hook))))
    }
}

/// Every module's hooks, sorted by occasion so that one with none costs a single test.
#[derive(Clone, Default)]
pub(in crate::core) struct Hooks {
    moments: [Vec<AtMoment>; MOMENTS],
    pub parameters: Vec<(Symbol, OnValue)>,
    pub buffer_cleared: Vec<OnClearing>,
    pub chunk_copied: Vec<OnChunks>,
    pub chunks_merged: Vec<OnChunks>,
    pub chunk_rewritten: Vec<OnRewriting>,
    pub chunk_refilled: Vec<OnChunk>,
    /// These two with their modules.
    event_run: Vec<(Symbol, OnEvent)>,
    production_fired: Vec<(Symbol, AtMoment)>,
}

impl Hooks {
    /// Sorts the hooks of modules, which come oldest first, each with its name and that name's text. `owner` gives a
    /// parameter's place among all, and its module.
    pub fn sorted<'a>(
        modules: impl Iterator<Item = (Symbol, &'a str, &'a [Hook])>,
        owner: impl Fn(Symbol) -> Option<(usize, Symbol)>,
    ) -> Self {
        let modules: Vec<_> = modules.collect();
        let mut ranked = Vec::new();
        for (age, &(module, label, hooks)) in (0_i64..).zip(&modules) {
            let alphabetical = modules.iter().filter(|other| other.1 < label).count() as i64;
            let rank = |hook: &Hook| match hook.0 {
                Kind::At(Moment::Create | Moment::Fresh | Moment::Reset | Moment::Defined, _) => alphabetical,
                Kind::At(Moment::Delete, _) => -alphabetical,
                Kind::Parameter(name, _) => owner(name).map_or(0, |(place, owner)| {
                    ((place as i64) << 32) - if owner == module { i64::from(u32::MAX) } else { age }
                }),
                Kind::At(Moment::RunStart | Moment::RunEnd, _) | Kind::BufferCleared(_) => -age,
                _ => age,
            };
            ranked.extend(hooks.iter().map(|hook| (rank(hook), module, hook)));
        }
        ranked.sort_by_key(|&(rank, ..)| rank);
        let mut sorted = Self::default();
        ranked.into_iter().for_each(|(_, module, hook)| sorted.add(module, hook.clone()));
        sorted
    }

    fn add(&mut self, module: Symbol, hook: Hook) {
        match hook.0 {
            Kind::At(moment, hook) => self.moments[moment as usize].push(hook),
            Kind::Parameter(name, hook) => self.parameters.push((name, hook)),
            Kind::BufferCleared(hook) => self.buffer_cleared.push(hook),
            Kind::ChunkCopied(hook) => self.chunk_copied.push(hook),
            Kind::ChunksMerged(hook) => self.chunks_merged.push(hook),
            Kind::ChunkRewritten(hook) => self.chunk_rewritten.push(hook),
            Kind::ChunkRefilled(hook) => self.chunk_refilled.push(hook),
            Kind::EventRun(hook) => self.event_run.push((module, hook)),
            Kind::ProductionFired(hook) => self.production_fired.push((module, hook)),
        }
    }

    #[inline]
    pub fn at(&self, moment: Moment) -> &[AtMoment] {
        &self.moments[moment as usize]
    }
}

impl Session {
    /// Turns a module's [`Hook::event_run`] and [`Hook::production_fired`] on or off in the current mind. They
    /// slow every cycle, so they are off after a reset.
    pub fn listen(&mut self, module: Symbol, listens: bool) {
        let (hooks, mind) = (&self.kernel.registry.hooks, &mut *self.mind);
        mind.listeners.retain(|&listener| listener != module);
        mind.listeners.extend(listens.then_some(module));
        mind.settings.has_event_hooks = hooks.event_run.iter().any(|(owner, _)| mind.listeners.contains(owner));
        mind.settings.has_firing_hooks = hooks.production_fired.iter().any(|(owner, _)| mind.listeners.contains(owner));
    }

    pub(in crate::core) fn tell_event_hooks(&mut self, event: &Event) -> Result {
        self.notify(
            |hooks| &hooks.event_run,
            |(owner, hook), session| if session.mind.listeners.contains(owner) { hook(session, event) } else { Ok(()) },
        )
    }

    pub(in crate::core) fn tell_firing_hooks(&mut self) -> Result {
        self.notify(
            |hooks| &hooks.production_fired,
            |(owner, hook), session| if session.mind.listeners.contains(owner) { hook(session) } else { Ok(()) },
        )
    }

    /// Hands each of one occasion's hooks to `call`.
    #[inline(always)]
    pub(in crate::core) fn notify<H: Clone>(
        &mut self,
        occasion: impl Fn(&Hooks) -> &[H],
        mut call: impl FnMut(&H, &mut Self) -> Result,
    ) -> Result {
        let mut next = 0;
        while let Some(hook) = occasion(&self.kernel.registry.hooks).get(next) {
            call(&hook.clone(), self)?;
            next += 1;
        }
        Ok(())
    }

    /// Calls the hooks of a moment.
    pub(in crate::core) fn reach(&mut self, moment: Moment) -> Result {
        self.notify(|hooks| hooks.at(moment), |hook, session| hook(session))
    }

    /// Calls the hooks of a moment in each model.
    #[inline]
    pub(in crate::core) fn reach_in_each_model(&mut self, moment: Moment) -> Result {
        if self.kernel.registry.hooks.at(moment).is_empty() {
            Ok(())
        } else {
            self.for_each_model(|it| it.reach(moment))
        }
    }
}
