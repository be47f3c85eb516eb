//! Building a mind from its model's body, at definition and at every reset.
//!
//! A reset evaluates the body again. Most bodies open with a long run of definitions that touch nothing but their own
//! mind, and so come to the same thing for as long as the variables that they read stay the same. The first reset keeps
//! a copy of the mind after that run, and later ones start from the copy.

use mindfield_grammar::Source;

use super::{RESET_STEP_2, RESET_STEP_3, repeatable};
use crate::core::buffer::Buffer;
use crate::core::chunk::ChunkType;
use crate::core::event::LaneCopy;
use crate::core::module::Moment;
use crate::core::{Mind, MindId, parameter, sym};
use crate::lisp::{Compiled, Embedding, Result, Session, Symbol, Value};
use crate::support::Shared;

const BUILT_IN: &str = "
    (chunk-type constant-chunks name) (chunk-type clear (clear t)) (chunk-type query-slots state buffer error)
    (define-chunks (free name free) (busy name busy) (error name error) (empty name empty) (full name full)
      (failure name failure) (requested name requested) (unrequested name unrequested) (clear isa clear))";

/// A model's body, and what is known about evaluating it.
#[derive(Clone, Default)]
pub(super) struct Body {
    forms: Vec<Compiled>,
    /// For each of the first forms that are thought to be repeatable, the variables that it reads.
    repeatable: Vec<Vec<Symbol>>,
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
    /// The forms that read variables, each with what those held.
    contents: Vec<(usize, Vec<Value>)>,
}

impl Body {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.blank.iter().for_each(|blank| blank.visit_values(visit));
        if let Some(copy) = &self.copy {
            copy.mind.visit_values(visit);
            copy.events.visit_values(visit);
            copy.contents.iter().flat_map(|(_, values)| values).for_each(|&value| visit(value));
        }
    }
}

impl Session {
    /// Builds a mind for the first time, from a list of forms.
    pub(super) fn build(&mut self, id: MindId, forms: Value) -> Result {
        while_defining(self, id, |session| {
            start_afresh(session)?;
            // A form is compiled only when its turn comes, since an earlier one may define a macro.
            for (form, place) in session.lisp.placed_items(forms).collect::<Vec<_>>() {
                let is_open = body(session).repeatable.len() == body(session).forms.len();
                let read = is_open.then(|| repeatable::variables_read(session, form)).flatten();
                let code = session.compile(form, place, &[])?;
                session.evaluate(&code, &[]).or_else(|error| session.recover(session.blame_operator(form, error)))?;
                let body = body_mut(session);
                body.repeatable.extend(read);
                body.forms.push(code);
            }
            Ok(())
        })
    }

    /// Builds a mind again.
    pub(super) fn rebuild(&mut self, id: MindId) -> Result {
        while_defining(self, id, |session| {
            let done = if start_from_copy(session) { body(session).repeatable.len() } else { make_copy(session)? };
            if done < body(session).forms.len() {
                let body = body(session).clone();
                body.forms[done..].iter().try_for_each(|form| session.evaluate(form, &[]).map(drop))?;
            }
            session.signal(RESET_STEP_3, &[])
        })
    }
}

fn body(session: &Session) -> &Shared<Body> {
    &session.kernel.models.records[session.mind.id.index()].body
}

fn body_mut(session: &mut Session) -> &mut Body {
    &mut session.kernel.models.records[session.mind.id.index()].body
}

/// The mind that a reset starts from, if that has a stream of its own.
pub(super) fn copy_mut(session: &mut Session) -> Option<&mut Mind> {
    body(session).copy.as_ref().filter(|copy| copy.seeded)?;
    body_mut(session).copy.as_mut().map(|copy| &mut copy.mind)
}

fn while_defining(session: &mut Session, id: MindId, build: impl FnOnce(&mut Session) -> Result) -> Result {
    session.kernel.models.defining = true;
    session.kernel.models.records[id.index()].warned.clear();
    let built = session.with_mind(id, |session| {
        session.reach(Moment::Discard)?;
        build(session)?;
        session.reach(Moment::Defined)
    });
    session.kernel.models.defining = false;
    built
}

fn start_from_copy(session: &mut Session) -> bool {
    let body = &session.kernel.models.records[session.mind.id.index()].body;
    let Some(copy) = body.copy.as_ref().filter(|copy| copy.epoch == session.kernel.models.epoch) else { return false };
    let has_changed =
        |(at, held): &&(usize, _)| repeatable::contents(session, &body.repeatable[*at]).as_ref() != Some(held);
    if let Some(&(at, _)) = copy.contents.iter().find(has_changed) {
        // A variable that changes at every reset, as a seed does, would have every copy made in vain.
        if !session.kernel.models.records[session.mind.id.index()].has_used_copy {
            body_mut(session).repeatable.truncate(at);
        }
        return false;
    }
    if !session.kernel.queue.restore_lane(session.mind.id, &copy.events) {
        return false;
    }
    let random = (!copy.seeded).then(|| std::mem::take(&mut session.mind.random));
    session.mind.refill(&copy.mind);
    if let Some(random) = random {
        session.mind.random = random;
    }
    session.kernel.models.records[session.mind.id.index()].has_used_copy = true;
    true
}

/// Evaluates the repeatable forms and keeps the result, unless one of them turns out to reach outside the
/// mind or to depend on its stream. Gives how many were evaluated.
pub(super) fn make_copy(session: &mut Session) -> Result<usize> {
    let (effects, arrivals, position) =
        (session.kernel.models.effects, session.kernel.queue.arrivals(), session.mind.random.position());
    body_mut(session).copy = None;
    session.kernel.models.records[session.mind.id.index()].has_used_copy = false;
    session.kernel.models.seeded_at = None;
    start_afresh(session)?;
    session.signal(RESET_STEP_2, &[])?;
    let undisturbed = |session: &Session| {
        session.kernel.models.effects == effects
            && session.kernel.models.seeded_at.unwrap_or(session.mind.random.position()) == position
    };
    if !undisturbed(session) {
        return Ok(0);
    }
    let mut contents = Vec::new();
    for at in 0..body(session).repeatable.len() {
        let Some(held) = repeatable::contents(session, &body(session).repeatable[at]) else {
            body_mut(session).repeatable.truncate(at);
            break;
        };
        held.iter().for_each(|&value| session.lisp.protect(value));
        contents.extend((!held.is_empty()).then_some((at, held)));
        session.evaluate(&body(session).forms[at].clone(), &[])?;
        if !undisturbed(session) {
            body_mut(session).repeatable.truncate(at);
            return Ok(at + 1);
        }
    }
    session.reach(Moment::Snapshot)?;
    session.mind.random.catch_up();
    session.mind.chunks.settle();
    let (mind, events) = (Mind::clone(&session.mind), session.kernel.queue.copy_lane(session.mind.id, arrivals));
    let (seeded, epoch) = (session.kernel.models.seeded_at.is_some(), session.kernel.models.epoch);
    body_mut(session).copy = Some(Copy { mind, events, seeded, epoch, contents });
    Ok(body(session).repeatable.len())
}

/// Replaces the current mind with a blank one that keeps its stream, ready for the body.
fn start_afresh(session: &mut Session) -> Result {
    let (id, random) = (session.mind.id, std::mem::take(&mut session.mind.random));
    let blank = body(session).blank.clone().map_or_else(|| blank(session), Ok)?;
    *session.mind = Mind { id, random, ..Mind::clone(&blank) };
    if body(session).blank.is_none() && !session.kernel.registry.hooks.at(Moment::Create).is_empty() {
        session.reach(Moment::Create)?;
        body_mut(session).blank = Some(Shared::new(Mind::clone(&session.mind)));
    }
    session.reach(Moment::Fresh)?;
    session.notify(|hooks| &hooks.parameters, |(name, hook), session| hook(session, session.parameter(*name)))?;
    for (name, value) in session.kernel.overrides.clone() {
        session.set_parameter(name, value)?;
    }
    session.reach(Moment::Reset)?;
    session.mind.settings.given_types = session.mind.types.names().count() as u32;
    Ok(())
}

/// The mind that every model starts from. It is built in the current mind's place when first needed.
fn blank(session: &mut Session) -> Result<Shared<Mind>> {
    if let Some(blank) = &session.kernel.blank_mind {
        return Ok(blank.clone());
    }
    let registry = session.kernel.registry.clone();
    *session.mind = Mind { id: session.mind.id, ..Mind::default() };
    session.mind.buffers = registry.buffers.iter().map(Buffer::new).collect();
    session.mind.parameters.resize(registry.parameters.len(), Value::Nil);
    for (name, state) in registry.modules.iter().filter_map(|module| Some((module.name, module.state.clone()?))) {
        session.mind.modules.add(name, state);
    }
    session.mind.types.add(sym::CHUNK, ChunkType::default());
    let mut modules: Vec<_> = registry.modules.iter().collect();
    modules.sort_by_key(|module| &module.label);
    let definitions: Vec<_> = [BUILT_IN].into_iter().chain(modules.iter().map(|it| &*it.definitions)).collect();
    session.load_source(&Source::new("<built-in>", &definitions.join("\n")))?;
    for id in session.mind.chunks.ids().collect::<Vec<_>>() {
        session.mind.chunks[id].immutable = true;
    }
    for buffer in &registry.buffers {
        for &parameter in &buffer.request_parameters {
            session.mind.types.extend(parameter);
        }
        buffer.queries.iter().for_each(|&query| session.mind.types.meet(query));
    }
    for (&name, entry) in &registry.parameters {
        parameter::assign_parameter(session, name, entry.declared.default)?;
    }
    session.reach(Moment::Blank)?;
    Ok(session.kernel.blank_mind.insert(Shared::new(Mind::clone(&session.mind))).clone())
}
