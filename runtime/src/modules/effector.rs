//! The course of an action of the hands or the voice: preparation, initiation, execution and finish.
//!
//! Invariant: one action executes at a time in each lane. The next may be prepared meanwhile, and then waits its turn.

use std::collections::VecDeque;

use super::stages::{CLEARED, Stages};
use crate::core::event::{Detail, Event, EventKind};
use crate::core::{Millis, Module, time};
use crate::lisp::{Result, Session, Symbol, Value};

/// Some of a stage's two halves, one bit for each. Hands that work independently have one half each.
pub(crate) type Lanes = u8;

/// The whole of a stage.
pub(crate) const BOTH: Lanes = 3;

/// A module that prepares actions and then carries them out.
pub(crate) trait Effector: Module {
    /// One thing that it does.
    type Action: Copy;

    /// The events that mark its stages.
    fn events() -> &'static StageEvents;

    /// Its actions in progress.
    fn pipeline(&mut self) -> &mut Pipeline<Self::Action>;

    /// The time to prepare one feature, in seconds.
    fn feature_time(session: &Session) -> f32;

    /// The time from the start of execution until something moves, in seconds.
    fn initiation_time(session: &Session) -> f32;

    /// How many features of an action must be prepared, given the one that was prepared before it.
    fn features(session: &Session, action: &Self::Action, last: Option<&Self::Action>) -> u8;

    /// What an action needs of the processor, and of the execution stage.
    fn lanes(&self, _: &Self::Action) -> [Lanes; 2] {
        [BOTH; 2]
    }

    /// What the trace says of an action at each stage, after the time of its request.
    fn label(_: &mut Session, _: &Self::Action) -> Value {
        Value::Nil
    }

    /// Whether an action whose turn has come can still be carried out.
    fn admits(_: &mut Session, _: &Self::Action) -> bool {
        true
    }

    /// Hears that the action in these lanes has finished.
    fn finished(&mut self, _: Lanes) {}

    /// Hears that an action is now certain to be carried out.
    fn committed(&mut self, _: &Self::Action) {}

    /// Schedules the effects of an action that starts now, and gives the time until it finishes, in seconds.
    fn perform(session: &mut Session, action: &Self::Action, requested: Millis) -> Result<f32>;
}

/// An effector's stages and the actions that are passing through them.
#[derive(Clone, Debug)]
pub(crate) struct Pipeline<A> {
    pub stages: Stages,
    /// The action that was prepared last, with the time of its request.
    pub prepared: Option<(A, Millis)>,
    /// Whether that action waits for an `execute` request.
    held: bool,
    waiting: VecDeque<(A, Millis)>,
    /// When the latest execution began.
    started: Option<Millis>,
    /// Where the processor is busy, and where the execution stage is.
    busy: [Lanes; 2],
}

impl<A> Default for Pipeline<A> {
    fn default() -> Self {
        let (stages, waiting) = (Stages::default(), VecDeque::new());
        Self { stages, prepared: None, held: false, waiting, started: None, busy: [0; 2] }
    }
}

impl<A> Pipeline<A> {
    /// The action that was prepared last.
    pub fn prepared(&self) -> Option<&A> {
        self.prepared.as_ref().map(|(action, _)| action)
    }

    /// Every action that it holds.
    pub fn actions(&self) -> impl Iterator<Item = &A> {
        self.prepared.iter().chain(&self.waiting).map(|(action, _)| action)
    }

    /// The stages as some lanes see them, which have no preparation of their own.
    pub fn stages_in(&self, lanes: Lanes) -> Stages {
        let [processor, execution] = self.busy.map(|busy| busy & lanes != 0);
        Stages { processor, execution, ..Stages::default() }
    }

    /// Makes lanes of the processor busy or free.
    pub fn set_processor(&mut self, lanes: Lanes, is_busy: bool) {
        self.busy[0] = if is_busy { self.busy[0] | lanes } else { self.busy[0] & !lanes };
        self.stages.processor = self.busy[0] != 0;
    }

    /// The same for the execution stage.
    pub fn set_execution(&mut self, lanes: Lanes, is_busy: bool) {
        self.busy[1] = if is_busy { self.busy[1] | lanes } else { self.busy[1] & !lanes };
        self.stages.execution = self.busy[1] != 0;
    }

    /// Counts an action as prepared, at no cost in time.
    pub fn preset(&mut self, action: A, now: Millis) {
        (self.prepared, self.held) = (Some((action, now)), true);
    }
}

/// The events that mark one effector's stages.
pub(crate) struct StageEvents {
    pub clear: EventKind,
    cleared: EventKind,
    prepared: EventKind,
    initiated: EventKind,
    finished: EventKind,
}

impl StageEvents {
    /// The events of `E`, whose `clear` shows at the given detail.
    pub const fn of<E: Effector>(clear_detail: Detail) -> Self {
        let module = Symbol::of(E::NAME);
        Self {
            clear: EventKind::new(module, "CLEAR", clear_detail, clear::<E>),
            cleared: EventKind::new(module, "CHANGE-STATE", Detail::High, |session, _| {
                pipeline::<E>(session).stages.finish_clearing();
                pipeline::<E>(session).set_processor(BOTH, false);
                Ok(())
            })
            .described(|_, _, line| line.push_str(CLEARED)),
            prepared: EventKind::new(module, "PREPARATION-COMPLETE", Detail::High, end_preparation::<E>),
            initiated: EventKind::new(module, "INITIATION-COMPLETE", Detail::High, |session, _| {
                free_processor::<E>(session);
                Ok(())
            }),
            finished: EventKind::new(module, "FINISH-MOVEMENT", Detail::High, |session, event| {
                pipeline::<E>(session).set_execution(event.data as Lanes, false);
                session.module_mut::<E>().finished(event.data as Lanes);
                start_next::<E>(session)
            }),
        }
    }
}

fn pipeline<E: Effector>(session: &mut Session) -> &mut Pipeline<E::Action> {
    session.module_mut::<E>().pipeline()
}

/// As in ACT-R, this frees the lanes of the action that was prepared last, which need not be the one that has begun.
fn free_processor<E: Effector>(session: &mut Session) {
    let module = session.module_mut::<E>();
    let lanes = module.pipeline().prepared().copied().map_or(BOTH, |action| module.lanes(&action)[0]);
    module.pipeline().set_processor(lanes, false);
}

/// Whether the module is still preparing, and so must drop a request. If it is, the model is warned.
pub(crate) fn is_jammed<E: Effector>(session: &mut Session) -> bool {
    let jammed = pipeline::<E>(session).stages.preparation;
    if jammed {
        let (module, buffer) = (E::NAME.to_lowercase(), E::BUFFERS[0].name.to_lowercase());
        let message = format!("the {module} module is still preparing an action, so this request is ignored");
        let help = format!("add `?{buffer}> state free` or `preparation free` to the production's conditions");
        session.complain("module::jammed", message, help);
    }
    jammed
}

/// Prepares an action and then carries it out, unless the module is jammed.
pub(crate) fn begin<E: Effector>(session: &mut Session, action: E::Action) {
    if !is_jammed::<E>(session) {
        prepare::<E>(session, action, false);
    }
}

/// Prepares an action. One that is `held` then waits for [`execute`].
pub(crate) fn prepare<E: Effector>(session: &mut Session, action: E::Action, held: bool) {
    let last = pipeline::<E>(session).prepared().copied();
    let mean = E::feature_time(session) * f32::from(E::features(session, &action, last.as_ref()));
    let delay = time::millis(session.mind.vary_seconds(mean));
    prepare_for::<E>(session, action, held, delay);
}

/// The same, in a time that is given.
pub(crate) fn prepare_for<E: Effector>(session: &mut Session, action: E::Action, held: bool, delay: Millis) {
    let (now, [lanes, _]) = (session.now(), session.module::<E>().lanes(&action));
    let pipeline = pipeline::<E>(session);
    (pipeline.stages.preparation, pipeline.held, pipeline.prepared) = (true, held, Some((action, now)));
    pipeline.set_processor(lanes, true);
    let label = E::label(session, &action);
    session.schedule(delay, 0, E::events().prepared.event().with(time::seconds(now)).and(label));
}

fn end_preparation<E: Effector>(session: &mut Session, _: &mut Event) -> Result {
    let pipeline = pipeline::<E>(session);
    pipeline.stages.preparation = false;
    if !pipeline.held {
        return execute::<E>(session);
    }
    let (prepared, started) = (pipeline.prepared.is_some(), pipeline.started);
    if prepared && started.is_none_or(|at| session.now() >= at + time::millis(E::initiation_time(session))) {
        free_processor::<E>(session);
    }
    start_next::<E>(session)
}

/// Carries out the prepared action, as soon as those before it have finished.
pub(crate) fn execute<E: Effector>(session: &mut Session) -> Result {
    let module = session.module_mut::<E>();
    if let Some(prepared) = module.pipeline().prepared {
        module.pipeline().waiting.push_back(prepared);
        module.committed(&prepared.0);
    }
    start_next::<E>(session)
}

fn start_next<E: Effector>(session: &mut Session) -> Result {
    let (now, module) = (session.now(), session.module_mut::<E>());
    let Some(&(action, requested)) = module.pipeline().waiting.front() else { return Ok(()) };
    let [processor, execution] = module.lanes(&action);
    if module.pipeline().stages_in(execution).execution {
        return Ok(());
    }
    module.pipeline().waiting.pop_front();
    if !E::admits(session, &action) {
        pipeline::<E>(session).set_processor(processor, false);
        return Ok(());
    }
    let pipeline = pipeline::<E>(session);
    pipeline.started = Some(now);
    pipeline.set_processor(processor, true);
    pipeline.set_execution(execution, true);
    let (events, stamp, label) = (E::events(), time::seconds(requested), E::label(session, &action));
    session.schedule(time::millis(E::initiation_time(session)), 0, events.initiated.event().with(stamp).and(label));
    let finish = E::perform(session, &action, requested)?;
    session.schedule(time::millis(finish), 0, events.finished.event().with(stamp).and(label).data(execution.into()));
    Ok(())
}

/// Forgets what was prepared and what waits. An action that is being executed goes on.
fn clear<E: Effector>(session: &mut Session, _: &mut Event) -> Result {
    let pipeline = pipeline::<E>(session);
    (pipeline.stages.preparation, pipeline.prepared, pipeline.started) = (true, None, None);
    pipeline.waiting.clear();
    session.schedule(time::millis(E::feature_time(session)), 0, E::events().cleared.event());
    Ok(())
}

/// A kind of event by which a device tells its monitors what a model did. Its first argument is the list of
/// what they are given.
pub(crate) const fn announcement(device: Symbol, signal: &'static str) -> EventKind {
    EventKind::new(device, signal, Detail::High, tell_monitors).described(|session, event, line| {
        line.push_str(event.kind.name);
        for argument in session.lisp.items(event.arguments[0]) {
            line.push(' ');
            line.push_str(&session.princ(argument));
        }
    })
}

/// What an [`announcement`] does.
pub(crate) fn tell_monitors(session: &mut Session, event: &mut Event) -> Result {
    let arguments: smallvec::SmallVec<[_; 4]> = session.lisp.items(event.arguments[0]).collect();
    session.signal(Symbol::of(event.kind.name), &arguments)
}

/// An [`announcement`] that gives the current model's name and then `arguments`.
pub(crate) fn announce(session: &mut Session, kind: &'static EventKind, arguments: &[crate::lisp::Value]) -> Event {
    let model = session.current_model().into();
    kind.event().with(session.lisp.list(std::iter::once(model).chain(arguments.iter().copied())))
}
