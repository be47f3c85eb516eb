//! Defining, resetting and choosing among a session's models.
//!
//! Invariant: the current mind is in `Session::mind`, and every other is parked in its model's record.

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source, did_you_mean};
use rustc_hash::FxBuildHasher;

use crate::buffer::Buffer;
use crate::chunk::ChunkType;
use crate::lisp::Compiled;
use crate::parameter::Check;
use crate::{Error, Mind, MindId, Random, Result, Session, Shared, Symbol, Value, sym};

crate::symbols! {
    RESET_START = "reset-start", RESET_STEP_1 = "reset-step1", RESET_STEP_2 = "reset-step2",
    RESET_STEP_3 = "reset-step3", CLEAR_ALL_START = "clear-all-start", CREATING_MODEL = "creating-model",
    DELETING_MODEL = "deleting-model",
}

const BUILT_IN: &str = "
    (chunk-type constant-chunks name) (chunk-type clear (clear t)) (chunk-type query-slots state buffer error)
    (define-chunks (free name free) (busy name busy) (error name error) (empty name empty) (full name full)
      (failure name failure) (requested name requested) (unrequested name unrequested) (clear isa clear))";

#[derive(Clone, Default)]
struct Model {
    name: Value,
    parked: Option<Box<Mind>>,
    body: Shared<Vec<Compiled>>,
}

/// How `--seed` replaces the seeds that a model sets.
#[derive(Clone, Copy)]
struct SeedShift {
    seed: u64,
    first_replaced: Option<u64>,
}

/// A session's models.
#[derive(Clone)]
pub(crate) struct Models {
    /// Indexed by [`MindId`]; the first is the stand-in for no model.
    records: Vec<Model>,
    by_name: Shared<IndexMap<Symbol, MindId, FxBuildHasher>>,
    /// The mind chosen by `with-model` or by a definition in progress.
    chosen: Option<MindId>,
    defining: bool,
    seed_shift: Option<SeedShift>,
    seeds_given: u64,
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
            seed_shift: None,
            seeds_given: 0,
            name_width: 0,
            starting_parameters: Value::Nil,
            file: None,
        }
    }
}

impl Models {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.starting_parameters);
        self.records.iter().filter_map(|model| model.parked.as_ref()).for_each(|mind| mind.visit_values(visit));
    }
}

impl Session {
    /// The models' names and minds, in order of definition.
    pub fn models(&self) -> impl ExactSizeIterator<Item = (Symbol, MindId)> + '_ {
        self.models.by_name.iter().map(|(&name, &id)| (name, id))
    }

    /// The name of a mind's model.
    pub fn model_name(&self, id: MindId) -> Option<Symbol> {
        self.models.records.get(id.index())?.name.symbol()
    }

    /// The name of the current model, if there is one.
    pub fn current_model(&self) -> Option<Symbol> {
        self.model_name(self.mind.id)
    }

    /// Whether a model's body is being evaluated.
    pub fn is_defining(&self) -> bool {
        self.models.defining
    }

    /// Any mind of the session, current or not.
    pub fn mind_of(&self, id: MindId) -> &Mind {
        self.models.records.get(id.index()).and_then(|model| model.parked.as_deref()).unwrap_or(&self.mind)
    }

    /// The model that a value names, or a warning that offers the nearest one.
    pub fn known_model(&self, name: Value) -> std::result::Result<MindId, Diagnostic> {
        name.symbol().and_then(|name| self.models.by_name.get(&name).copied()).ok_or_else(|| {
            let name = self.shown(name);
            let known = self.models().map(|(known, _)| self.symbols.lower(known));
            let help = did_you_mean(&name, known, "`(mp-models)` lists the models");
            self.fault_at(None, "model::unknown", format!("there is no model `{name}`"), help)
        })
    }

    #[inline]
    pub(crate) fn switch_mind(&mut self, id: MindId) {
        if id != self.mind.id
            && let Some(mind) = self.models.records.get_mut(id.index()).and_then(|model| model.parked.take())
        {
            let previous = std::mem::replace(&mut self.mind, mind);
            let record = previous.id.index();
            self.models.records[record].parked = Some(previous);
        }
    }

    /// Makes the chosen mind current, or else the only one, or else none.
    pub(crate) fn settle_mind(&mut self) {
        let only = self.models.by_name.first().filter(|_| self.models.by_name.len() == 1).map(|(_, &id)| id);
        let chosen = self.models.chosen.filter(|&id| self.model_name(id).is_some());
        self.switch_mind(chosen.or(only).unwrap_or(MindId::NONE));
    }

    /// Makes a mind current until another is chosen, as a prompt needs. `None` goes back to the default.
    pub fn choose_model(&mut self, id: Option<MindId>) {
        self.models.chosen = id;
        self.settle_mind();
    }

    /// Does some work with a mind current.
    pub fn with_mind<T>(&mut self, id: MindId, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, chosen) = (self.mind.id, self.models.chosen.replace(id));
        self.switch_mind(id);
        let result = work(self);
        self.models.chosen = chosen;
        if self.is_running() {
            self.switch_mind(outer)
        } else {
            self.settle_mind()
        }
        result
    }

    /// Does some work in each model, in order of definition.
    pub fn for_each_model(&mut self, mut work: impl FnMut(&mut Self) -> Result) -> Result {
        let mut next = 0;
        while let Some((_, &id)) = self.models.by_name.get_index(next) {
            self.with_mind(id, &mut work)?;
            next += 1;
        }
        Ok(())
    }

    /// Seeds models with `seed` in place of their own. The first seed that a model sets becomes `seed`, and
    /// any other moves by the same amount, so that a task that seeds each subject apart still does.
    pub fn override_seed(&mut self, seed: u64) {
        self.options.default_seed = seed;
        self.models.seed_shift = Some(SeedShift { seed, first_replaced: None });
    }

    /// Sets the current mind's stream as `:seed` does.
    pub(crate) fn seed_model(&mut self, seed: u64, draws: u64) {
        // A position that was read from the stream and is being put back has been shifted already.
        let restoring = draws > 0 && seed == self.mind.random.position().0;
        self.mind.random = match &mut self.models.seed_shift {
            Some(shift) if !restoring => {
                let first = *shift.first_replaced.get_or_insert(seed);
                Random::new(shift.seed.wrapping_add(seed).wrapping_sub(first), 0)
            }
            _ => Random::new(seed, draws),
        };
    }

    fn refuse_if_busy(&self, command: &str) -> Result {
        let doing = match () {
            () if self.is_running() => "a run is in progress",
            () if self.models.defining => "a model is being defined",
            () => return Ok(()),
        };
        Err(Error::new("model::busy", format!("`{command}` cannot be used while {doing}"), "call it before or after"))
    }

    /// Defines a model from a list of forms, which are evaluated again at every reset. A name that is taken
    /// gets a warning, and the result is `None`.
    pub fn define_model(&mut self, name: Symbol, forms: Value) -> Result<Option<MindId>> {
        self.refuse_if_busy("define-model")?;
        if self.models.by_name.contains_key(&name) {
            let message = format!("model `{}` is already defined, and stays as it is", self.shown(name));
            self.warn(self.fault_at(None, "model::redefined", message, "put `(clear-all)` at the top of the file"));
            return Ok(None);
        }
        let id = MindId(self.models.records.len() as u32);
        let random = Random::new(self.options.default_seed.wrapping_add(self.models.seeds_given), 0);
        self.models.seeds_given += 1;
        let parked = Some(Box::new(Mind { id, random, ..Mind::default() }));
        self.models.records.push(Model { name: name.into(), parked, body: Shared::default() });
        self.models.by_name.insert(name, id);
        self.models.name_width = self.models.name_width.max(self.symbols.name(name).chars().count());
        self.queue.open_lane(id);
        self.lisp.protect(forms);
        let defined = self.signal(CREATING_MODEL, &[name.into()]).and_then(|()| {
            self.rebuild(id, |session| {
                // A form is compiled only when its turn comes, since an earlier one may define a macro.
                for (form, place) in session.lisp.placed_items(forms).collect::<Vec<_>>() {
                    let code = session.compile(form, place, &[])?;
                    session.evaluate(&code, &[])?;
                    session.models.records[id.index()].body.push(code);
                }
                Ok(())
            })
        });
        if defined.is_err() {
            self.forget_model(id);
        }
        defined.map(|()| Some(id))
    }

    /// Sets the clock to zero and evaluates every model's body again. Random streams carry on.
    pub fn reset(&mut self) -> Result {
        self.refuse_if_busy("reset")?;
        self.signal(RESET_START, &[])?;
        self.queue.reset();
        self.for_each_model(|session| {
            let id = session.mind.id;
            let body = session.models.records[id.index()].body.clone();
            session.signal(RESET_STEP_1, &[])?;
            session.rebuild(id, |session| {
                session.signal(RESET_STEP_2, &[])?;
                body.iter().try_for_each(|form| session.evaluate(form, &[]).map(drop))?;
                session.signal(RESET_STEP_3, &[])
            })
        })
    }

    fn rebuild(&mut self, id: MindId, body: impl FnOnce(&mut Self) -> Result) -> Result {
        self.models.defining = true;
        let built = self.with_mind(id, |session| {
            let random = std::mem::take(&mut session.mind.random);
            let blank = session.blank()?;
            *session.mind = Mind { id, random, ..Mind::clone(&blank) };
            let registry = session.registry.clone();
            for (name, value) in session.overrides.clone() {
                session.set_parameter(name, value)?;
            }
            registry.modules.iter().try_for_each(|module| (module.handlers.reset)(session))?;
            body(session)?;
            registry.modules.iter().try_for_each(|module| (module.handlers.defined)(session))
        });
        self.models.defining = false;
        built
    }

    /// The mind that every model starts from. It is built in the current mind's place when first needed.
    fn blank(&mut self) -> Result<Shared<Mind>> {
        if let Some(blank) = &self.blank_mind {
            return Ok(blank.clone());
        }
        let registry = self.registry.clone();
        *self.mind = Mind { id: self.mind.id, ..Mind::default() };
        self.mind.buffers = registry.buffers.iter().map(|buffer| Buffer::new(buffer.name)).collect();
        self.mind.parameters.resize(registry.parameters.len(), Value::Nil);
        registry.modules.iter().for_each(|module| (module.handlers.create)(&mut self.mind));
        self.mind.types.add(sym::CHUNK, ChunkType::default());
        let mut modules: Vec<_> = registry.modules.iter().collect();
        modules.sort_by_cached_key(|module| self.symbols.name(module.name).into_owned());
        let definitions: Vec<_> = [BUILT_IN].into_iter().chain(modules.iter().map(|it| it.definitions)).collect();
        self.load_source(&Source::new("<built-in>", &definitions.join("\n")))?;
        for id in self.mind.chunks.ids().collect::<Vec<_>>() {
            self.mind.chunks[id].immutable = true;
        }
        for buffer in registry.buffers.iter() {
            for &parameter in &buffer.request_parameters {
                self.mind.types.extend(parameter);
            }
            buffer.queries.iter().for_each(|&query| self.mind.types.meet(query));
        }
        for (&name, entry) in &registry.parameters {
            self.store_parameter(name, entry.declared.default)?;
        }
        for buffer in &registry.buffers {
            for (exempt, list) in [(!buffer.spec.harvested, ":DO-NOT-HARVEST"), (!buffer.spec.guarded, ":DO-NOT-QUERY")]
            {
                let list = Symbol::of(list);
                if exempt
                    && registry.parameters.get(&list).is_some_and(|it| matches!(it.declared.check, Check::Buffers))
                {
                    self.store_parameter(list, buffer.name.into())?;
                }
            }
        }
        Ok(self.blank_mind.insert(Shared::new(Mind::clone(&self.mind))).clone())
    }

    /// Deletes a model and its events.
    pub fn delete_model(&mut self, id: MindId) -> Result {
        self.refuse_if_busy("delete-model")?;
        self.signal(DELETING_MODEL, &[self.model_name(id).into()])?;
        self.forget_model(id);
        Ok(())
    }

    fn forget_model(&mut self, id: MindId) {
        self.switch_mind(MindId::NONE);
        self.models.by_name.retain(|_, other| *other != id);
        self.models.records[id.index()] = Model::default();
        let widths = self.models().map(|(name, _)| self.symbols.name(name).chars().count());
        self.models.name_width = widths.max().unwrap_or(0);
        self.queue.open_lane(id);
        self.settle_mind();
    }

    /// Deletes every model and event hook, and sets the clock to zero.
    pub fn clear_all(&mut self) -> Result {
        self.refuse_if_busy("clear-all")?;
        self.signal(CLEAR_ALL_START, &[])?;
        self.switch_mind(MindId::NONE);
        self.models.records.truncate(1);
        self.models.by_name.clear();
        (self.models.chosen, self.models.name_width) = (None, 0);
        self.queue = crate::event::Queue::default();
        self.tracing.clear_hooks();
        self.windows = Shared::default();
        self.devices.forget_models();
        self.articulation_times = Shared::default();
        Ok(())
    }
}
