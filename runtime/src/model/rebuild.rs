//! Building a mind from its model's body, at definition and at every reset.
//!
//! A reset evaluates the body again. Most bodies open with a long run of definitions that have literal
//! arguments and touch nothing but their own mind, and so always come to the same thing. The first reset keeps a
//! copy of the mind after that run, and later ones start from the copy.

use mindfield_grammar::Source;

use super::{RESET_STEP_2, RESET_STEP_3};
use crate::buffer::Buffer;
use crate::chunk::ChunkType;
use crate::command::Syntax;
use crate::event::LaneCopy;
use crate::lisp::Compiled;
use crate::module::Moment;
use crate::{Mind, MindId, Result, Session, Shared, Symbol, Value, sym};

const BUILT_IN: &str = "
    (chunk-type constant-chunks name) (chunk-type clear (clear t)) (chunk-type query-slots state buffer error)
    (define-chunks (free name free) (busy name busy) (error name error) (empty name empty) (full name full)
      (failure name failure) (requested name requested) (unrequested name unrequested) (clear isa clear))";

/// The commands of these modules and topics change only the current mind, unless they print or call a hook.
const SELF_CONTAINED: [Symbol; 5] =
    [Symbol::of("CHUNKS"), Symbol::of("BUFFERS"), sym::DECLARATIVE, sym::GOAL, sym::PROCEDURAL];
const SELF_CONTAINED_TOO: [&str; 2] = ["sgp", "set-visloc-default"];

/// A model's body, and what is known about evaluating it.
#[derive(Clone, Default)]
pub(super) struct Body {
    forms: Vec<Compiled>,
    /// How many of the first forms are thought to come to the same thing every time.
    repeatable: usize,
    /// The model's own blank mind, if hooks of [`Moment::Create`] have added to the common one.
    blank: Option<Shared<Mind>>,
    copy: Option<Copy>,
}

/// A mind as it stands after the repeatable forms.
#[derive(Clone)]
struct Copy {
    mind: Mind,
    events: LaneCopy,
    /// Whether the forms set the seed. If not, they drew nothing, and the stream carries on.
    seeded: bool,
    epoch: u64,
}

impl Body {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.blank.iter().for_each(|blank| blank.visit_values(visit));
        if let Some(copy) = &self.copy {
            copy.mind.visit_values(visit);
            copy.events.visit_values(visit);
        }
    }
}

impl Session {
    fn body(&self) -> &Shared<Body> {
        &self.models.records[self.mind.id.index()].body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.models.records[self.mind.id.index()].body
    }

    /// Builds a mind for the first time, from a list of forms.
    pub(super) fn build(&mut self, id: MindId, forms: Value) -> Result {
        self.while_defining(id, |session| {
            session.start_afresh()?;
            // A form is compiled only when its turn comes, since an earlier one may define a macro.
            for (form, place) in session.lisp.placed_items(forms).collect::<Vec<_>>() {
                let (code, repeatable) = (session.compile(form, place, &[])?, session.looks_repeatable(form));
                session.evaluate(&code, &[]).or_else(|error| session.excuse(session.blame_operator(form, error)))?;
                let body = session.body_mut();
                body.repeatable += usize::from(repeatable && body.repeatable == body.forms.len());
                body.forms.push(code);
            }
            Ok(())
        })
    }

    /// Builds a mind again.
    pub(super) fn rebuild(&mut self, id: MindId) -> Result {
        self.while_defining(id, |session| {
            let done = if session.start_from_copy() { session.body().repeatable } else { session.make_copy()? };
            if done < session.body().forms.len() {
                let body = session.body().clone();
                body.forms[done..].iter().try_for_each(|form| session.evaluate(form, &[]).map(drop))?;
            }
            session.signal(RESET_STEP_3, &[])
        })
    }

    fn while_defining(&mut self, id: MindId, build: impl FnOnce(&mut Self) -> Result) -> Result {
        self.models.defining = true;
        self.models.records[id.index()].warned.clear();
        let built = self.with_mind(id, |session| {
            session.reach(Moment::Discard)?;
            build(session)?;
            session.reach(Moment::Defined)
        });
        self.models.defining = false;
        built
    }

    fn looks_repeatable(&self, form: Value) -> bool {
        let Some((Value::Symbol(head), arguments)) = self.lisp.uncons(form) else { return false };
        self.registry.commands.get(self.symbols.lower(head).as_str()).is_some_and(|(module, command)| {
            let literal = match command.syntax {
                Syntax::Function => self.lisp.items(arguments).all(|argument| argument.number().is_some()),
                syntax => !matches!(syntax, Syntax::Body { .. }),
            };
            literal && (SELF_CONTAINED.contains(module) || SELF_CONTAINED_TOO.contains(&command.name))
        })
    }

    fn start_from_copy(&mut self) -> bool {
        let body = &self.models.records[self.mind.id.index()].body;
        let Some(copy) = body.copy.as_ref().filter(|copy| copy.epoch == self.models.epoch) else { return false };
        if !self.queue.restore_lane(self.mind.id, &copy.events) {
            return false;
        }
        let random = (!copy.seeded).then(|| std::mem::take(&mut self.mind.random));
        self.mind.refill(&copy.mind);
        if let Some(random) = random {
            self.mind.random = random;
        }
        true
    }

    /// Evaluates the repeatable forms and keeps the result, unless one of them turns out to reach outside the
    /// mind or to depend on its stream. Gives how many were evaluated.
    fn make_copy(&mut self) -> Result<usize> {
        let (effects, arrivals, position) = (self.models.effects, self.queue.arrivals(), self.mind.random.position());
        self.body_mut().copy = None;
        self.models.seeded_at = None;
        self.start_afresh()?;
        self.signal(RESET_STEP_2, &[])?;
        let undisturbed = |session: &Self| {
            session.models.effects == effects
                && session.models.seeded_at.unwrap_or(session.mind.random.position()) == position
        };
        if !undisturbed(self) {
            return Ok(0);
        }
        let repeatable = self.body().repeatable;
        for at in 0..repeatable {
            self.evaluate(&self.body().forms[at].clone(), &[])?;
            if !undisturbed(self) {
                self.body_mut().repeatable = at;
                return Ok(at + 1);
            }
        }
        self.reach(Moment::Snapshot)?;
        let (mind, events) = (Mind::clone(&self.mind), self.queue.copy_lane(self.mind.id, arrivals));
        let (seeded, epoch) = (self.models.seeded_at.is_some(), self.models.epoch);
        self.body_mut().copy = Some(Copy { mind, events, seeded, epoch });
        Ok(repeatable)
    }

    /// Replaces the current mind with a blank one that keeps its stream, ready for the body.
    fn start_afresh(&mut self) -> Result {
        let (id, random) = (self.mind.id, std::mem::take(&mut self.mind.random));
        let blank = self.body().blank.clone().map_or_else(|| self.blank(), Ok)?;
        *self.mind = Mind { id, random, ..Mind::clone(&blank) };
        if self.body().blank.is_none() && !self.registry.hooks.at(Moment::Create).is_empty() {
            self.reach(Moment::Create)?;
            self.body_mut().blank = Some(Shared::new(Mind::clone(&self.mind)));
        }
        self.reach(Moment::Fresh)?;
        self.notify(|hooks| &hooks.parameters, |(name, hook), session| hook(session, session.parameter(*name)))?;
        for (name, value) in self.overrides.clone() {
            self.set_parameter(name, value)?;
        }
        self.reach(Moment::Reset)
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
        for (name, state) in registry.modules.iter().filter_map(|module| Some((module.name, module.state.clone()?))) {
            self.mind.modules.add(name, state);
        }
        self.mind.types.add(sym::CHUNK, ChunkType::default());
        let mut modules: Vec<_> = registry.modules.iter().collect();
        modules.sort_by_cached_key(|module| self.symbols.name(module.name).into_owned());
        let definitions: Vec<_> = [BUILT_IN].into_iter().chain(modules.iter().map(|it| &*it.definitions)).collect();
        self.load_source(&Source::new("<built-in>", &definitions.join("\n")))?;
        for id in self.mind.chunks.ids().collect::<Vec<_>>() {
            self.mind.chunks[id].immutable = true;
        }
        for buffer in &registry.buffers {
            for &parameter in &buffer.request_parameters {
                self.mind.types.extend(parameter);
            }
            buffer.queries.iter().for_each(|&query| self.mind.types.meet(query));
        }
        for (&name, entry) in &registry.parameters {
            self.assign_parameter(name, entry.declared.default)?;
        }
        for buffer in &registry.buffers {
            for (listed, list) in [(!buffer.harvested, ":DO-NOT-HARVEST"), (!buffer.guarded, ":DO-NOT-QUERY")] {
                if listed {
                    let longer = self.lisp.cons(buffer.name.into(), self.parameter(Symbol::of(list)));
                    self.assign_parameter(Symbol::of(list), longer)?;
                }
            }
        }
        Ok(self.blank_mind.insert(Shared::new(Mind::clone(&self.mind))).clone())
    }
}
