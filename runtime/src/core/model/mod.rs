//! Defining, resetting and choosing among a session's models.
//!
//! Invariant: the current mind is in `Session::mind`, and every other is parked in its model's record.

mod rebuild;
mod repeatable;
mod reuse;
mod seeds;
mod streams;

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Diagnostic, did_you_mean};
use rustc_hash::FxBuildHasher;

use self::rebuild::Body;
use crate::core::module::Moment;
use crate::core::{Mind, MindId};
use crate::lisp::{Error, Result, Session, Symbol, Value};
use crate::support::Shared;

crate::lisp::symbols! {
    RESET_START = "reset-start", RESET_STEP_1 = "reset-step1", RESET_STEP_2 = "reset-step2",
    RESET_STEP_3 = "reset-step3", CLEAR_ALL_START = "clear-all-start", CREATING_MODEL = "creating-model",
    DELETING_MODEL = "deleting-model",
}

#[derive(Clone, Default)]
struct Model {
    name: Value,
    parked: Option<Box<Mind>>,
    body: Shared<Body>,
    /// The tags of the one-time warnings that it has had since it was built, as they print.
    warned: Vec<String>,
    /// Whether a reset has started from its body's present copy.
    has_used_copy: bool,
}

/// A session's models.
#[derive(Clone)]
pub(super) struct Models {
    /// Indexed by [`MindId`]; the first is the stand-in for no model.
    records: Vec<Model>,
    by_name: Shared<IndexMap<Symbol, MindId, FxBuildHasher>>,
    /// The mind chosen by `with-model` or by a definition in progress.
    chosen: Option<MindId>,
    defining: bool,
    /// Whether a command is at work on a model, which the hooks that it calls must then leave in place.
    held: bool,
    seeds_given: u64,
    /// The seeds that files have set before anything was drawn.
    written_seeds: Shared<IndexSet<u64, FxBuildHasher>>,
    /// The first `:seed` that a file set while that parameter was overridden.
    ignored_seed: Option<String>,
    /// Counts what reaches outside a mind: printing, and calls of hooks.
    pub effects: u64,
    /// Counts the changes to whatever a reset depends on besides the model's body.
    epoch: u64,
    /// Where the stream stood when the reset in progress first set the seed.
    seeded_at: Option<(u64, u64)>,
    /// The length of the longest name, which the trace lines up on.
    pub name_width: usize,
    /// Parameters that every model starts with, from `ssp`.
    pub starting_parameters: Value,
    /// The file that last called `clear-all`, for `reload`.
    pub file: Option<std::sync::Arc<str>>,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            records: vec![Model::default()],
            by_name: Shared::default(),
            chosen: None,
            defining: false,
            held: false,
            ignored_seed: None,
            seeds_given: 0,
            written_seeds: Shared::default(),
            effects: 0,
            epoch: 0,
            seeded_at: None,
            name_width: 0,
            starting_parameters: Value::Nil,
            file: None,
        }
    }
}

impl Models {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.starting_parameters);
        self.records.iter().for_each(|model| model.body.visit_values(visit));
        self.records.iter().filter_map(|model| model.parked.as_ref()).for_each(|mind| mind.visit_values(visit));
    }
}

impl Session {
    /// The models' names and minds, in order of definition.
    pub fn models(&self) -> impl ExactSizeIterator<Item = (Symbol, MindId)> + '_ {
        self.kernel.models.by_name.iter().map(|(&name, &id)| (name, id))
    }

    /// The name of a mind's model.
    pub fn model_name(&self, id: MindId) -> Option<Symbol> {
        self.kernel.models.records.get(id.index())?.name.symbol()
    }

    /// The name of the current model, if there is one.
    pub fn current_model(&self) -> Option<Symbol> {
        self.model_name(self.mind.id)
    }

    /// Whether a model's body is being evaluated.
    pub(super) fn is_defining(&self) -> bool {
        self.kernel.models.defining
    }

    /// Any mind of the session, current or not.
    pub fn mind_of(&self, id: MindId) -> &Mind {
        self.kernel.models.records.get(id.index()).and_then(|model| model.parked.as_deref()).unwrap_or(&self.mind)
    }

    /// The model that a value names, or a warning that offers the nearest one.
    pub fn known_model(&self, name: Value) -> std::result::Result<MindId, Diagnostic> {
        name.symbol().and_then(|name| self.kernel.models.by_name.get(&name).copied()).ok_or_else(|| {
            let name = self.shown(name);
            let known = self.models().map(|(known, _)| self.symbols.lower(known));
            let help = did_you_mean(&name, known, "`(mp-models)` lists the models");
            self.fault_at(None, "model::unknown", format!("there is no model `{name}`"), help)
        })
    }

    #[inline(always)]
    pub(super) fn switch_mind(&mut self, id: MindId) {
        if id != self.mind.id
            && let Some(mind) = self.kernel.models.records.get_mut(id.index()).and_then(|model| model.parked.take())
        {
            let previous = std::mem::replace(&mut self.mind, mind);
            let record = previous.id.index();
            self.kernel.models.records[record].parked = Some(previous);
        }
    }

    /// Makes the chosen mind current, or else the only one, or else none.
    pub(super) fn settle_mind(&mut self) {
        let only =
            self.kernel.models.by_name.first().filter(|_| self.kernel.models.by_name.len() == 1).map(|(_, &id)| id);
        let chosen = self.kernel.models.chosen.filter(|&id| self.model_name(id).is_some());
        self.switch_mind(chosen.or(only).unwrap_or(MindId::NONE));
    }

    /// Makes a mind current until another is chosen, as a prompt needs. `None` goes back to the default.
    pub fn choose_model(&mut self, id: Option<MindId>) {
        self.kernel.models.chosen = id;
        self.settle_mind();
    }

    /// Does some work with a mind current.
    pub fn with_mind<T>(&mut self, id: MindId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.enter_mind(id);
        let result = work(self);
        self.leave_mind(outer);
        result
    }

    /// The same for work that may pause: see [`Session::afterwards`].
    pub fn with_mind_pausably(&mut self, id: MindId, work: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let outer = self.enter_mind(id);
        let result = work(self);
        self.afterwards(result, move |session, result| {
            session.leave_mind(outer);
            result
        })
    }

    /// Chooses a mind, and gives the one that was current and the one that was chosen.
    fn enter_mind(&mut self, id: MindId) -> (MindId, Option<MindId>) {
        let outer = (self.mind.id, self.kernel.models.chosen.replace(id));
        self.switch_mind(id);
        outer
    }

    fn leave_mind(&mut self, (current, chosen): (MindId, Option<MindId>)) {
        self.kernel.models.chosen = chosen;
        if self.is_running() { self.switch_mind(current) } else { self.settle_mind() }
    }

    /// Does some work in each model, in order of definition.
    pub fn for_each_model(&mut self, mut work: impl FnMut(&mut Self) -> Result) -> Result {
        let mut next = 0;
        while let Some((_, &id)) = self.kernel.models.by_name.get_index(next) {
            self.with_mind(id, &mut work)?;
            next += 1;
        }
        Ok(())
    }

    /// Does some work during which no hook or monitor may define, reset or delete a model.
    #[inline]
    pub fn with_models_locked<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.kernel.models.held, true);
        let result = work(self);
        self.kernel.models.held = outer;
        result
    }

    /// Defines a model from a list of forms, which are evaluated again at every reset. A name that is taken
    /// gets a warning, and the result is `None`.
    pub(super) fn define_model(&mut self, name: Symbol, forms: Value) -> Result<Option<MindId>> {
        refuse_if_busy(self, "define-model")?;
        if self.kernel.models.by_name.contains_key(&name) {
            let message = format!("model `{}` is already defined, and stays as it is", self.shown(name));
            self.warn(self.fault_at(None, "model::redefined", message, "put `(clear-all)` at the top of the file"));
            return Ok(None);
        }
        let id = MindId(self.kernel.models.records.len() as u32);
        let random = self.next_stream();
        let parked = Some(Box::new(Mind { id, random, ..Mind::default() }));
        self.kernel.models.records.push(Model { name: name.into(), parked, ..Model::default() });
        self.kernel.models.by_name.insert(name, id);
        self.kernel.models.name_width = self.kernel.models.name_width.max(self.symbols.name(name).chars().count());
        self.kernel.queue.open_lane(id);
        self.lisp.protect(forms);
        let defined = self
            .with_models_locked(|session| session.signal(CREATING_MODEL, &[name.into()]))
            .and_then(|()| self.build(id, forms))
            .and_then(|()| self.with_mind(id, |session| session.reach(Moment::FirstDefined)));
        if defined.is_err() {
            forget_model(self, id);
        }
        defined.map(|()| Some(id))
    }

    /// Sets the clock to zero and evaluates every model's body again. Random streams carry on.
    pub fn reset(&mut self) -> Result {
        refuse_if_busy(self, "reset")?;
        self.signal(RESET_START, &[])?;
        self.kernel.queue.reset();
        self.for_each_model(|session| {
            session.with_models_locked(|session| session.signal(RESET_STEP_1, &[]))?;
            session.rebuild(session.mind.id)
        })
    }

    /// Notes a change to something that a reset depends on, so that the next one starts from no copy of a mind.
    pub fn discard_snapshots(&mut self) {
        self.kernel.models.epoch += 1;
    }

    /// Deletes every model and event hook, and sets the clock to zero.
    pub(super) fn clear_all(&mut self) -> Result {
        refuse_if_busy(self, "clear-all")?;
        self.signal(CLEAR_ALL_START, &[])?;
        self.with_models_locked(|session| session.reach_in_each_model(Moment::Delete))?;
        self.lisp.has_drawn = self.has_drawn();
        self.switch_mind(MindId::NONE);
        self.kernel.models.records.truncate(1);
        self.kernel.models.by_name.clear();
        (self.kernel.models.chosen, self.kernel.models.name_width) = (None, 0);
        self.kernel.queue = crate::core::event::Queue::default();
        self.kernel.tracing.clear_hooks();
        self.reach(Moment::ClearAll)
    }
}

fn refuse_if_busy(session: &Session, command: &str) -> Result {
    let doing = match () {
        () if session.is_running() => "a run is in progress",
        () if session.kernel.models.defining => "a model is being defined",
        () if session.kernel.models.held => "another command is at work on the model",
        () => return Ok(()),
    };
    Err(Error::new("model::busy", format!("`{command}` cannot be used while {doing}"), "call it before or after"))
}

/// Whether this is the current model's first warning with this tag since its last reset.
pub(super) fn is_first_warning(session: &mut Session, tag: Value) -> bool {
    let tag = session.prin1(tag);
    let warned = &mut session.kernel.models.records[session.mind.id.index()].warned;
    warned.binary_search(&tag).map_err(|at| warned.insert(at, tag)).is_err()
}

/// Deletes a model and its events.
pub(super) fn delete_model(session: &mut Session, id: MindId) -> Result {
    refuse_if_busy(session, "delete-model")?;
    session.with_models_locked(|session| session.signal(DELETING_MODEL, &[session.model_name(id).into()]))?;
    session.with_models_locked(|session| session.with_mind(id, |session| session.reach(Moment::Delete)))?;
    forget_model(session, id);
    Ok(())
}

fn forget_model(session: &mut Session, id: MindId) {
    session.lisp.has_drawn = session.has_drawn();
    session.switch_mind(MindId::NONE);
    session.kernel.models.by_name.retain(|_, other| *other != id);
    session.kernel.models.records[id.index()] = Model::default();
    let widths = session.models().map(|(name, _)| session.symbols.name(name).chars().count());
    session.kernel.models.name_width = widths.max().unwrap_or(0);
    session.kernel.queue.open_lane(id);
    session.settle_mind();
}
