//! Several behaviours in one mind, each with a goal of its own, as in threaded cognition.
//!
//! Invariant: a mind whose rule files set one kind of goal between them has ACT-R's ordinary goal module.

use mindfield_embodied::{Facts, contents_of};
use mindfield_grammar::{Kind, Source};
use mindfield_runtime::chunk::{ChunkId, Spec};
use mindfield_runtime::event::{Event, FIRST};
use mindfield_runtime::modules::extras::EXTRAS;
use mindfield_runtime::{Session, Symbol, Value, sym};

/// A rule file that has a goal of its own, among others in one mind.
#[derive(Clone, Debug)]
pub struct Behaviour {
    /// The name of the file, and of any earlier one whose goal it has taken over.
    pub files: Vec<String>,
    /// The name of its goal, before the mind has run.
    pub goal: Symbol,
    kind: Symbol,
}

/// What kind of goal a rule file sets as it loads: the goal's type, or without one the file's name.
fn goal_kind(source: &Source) -> Option<Symbol> {
    let tokens = mindfield_grammar::read(source).unwrap_or_default().tokens;
    let word = |at: usize| tokens.get(at).map_or(String::new(), |token| token.text(source.text()).to_uppercase());
    let (mut depth, mut focus) = (0, None);
    for (at, token) in tokens.iter().enumerate() {
        depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
        if token.kind == Kind::Open && depth <= 2 && word(at + 1) == "GOAL-FOCUS" && word(at + 2) != ")" {
            focus = Some(at + 2);
        }
    }
    let focus = focus?;
    // The goal is written in place, or has a name and is defined elsewhere.
    let isa = (focus..focus + 1).chain((0..tokens.len()).filter(|at| word(*at) == word(focus) && word(focus) != "("));
    let declared = isa.into_iter().find(|at| word(at + 1) == "ISA").map(|at| word(at + 2));
    Some(Symbol::of(&declared.unwrap_or_else(|| source.name().to_owned())))
}

/// The behaviours of a mind that is being loaded.
pub(super) struct Stack {
    /// The kind of goal that each rule file sets.
    kinds: Vec<Option<Symbol>>,
    pub behaviours: Vec<Behaviour>,
}

impl Stack {
    /// Gives a session that has no model yet the goal module of threaded cognition, if `sources` need it.
    pub fn prepare(session: &mut Session, sources: &[Source]) -> mindfield_runtime::Result<Self> {
        let kinds: Vec<_> = sources.iter().map(goal_kind).collect();
        let own = sources.iter().zip(&kinds).filter(|(source, _)| has_productions(source));
        let mut own = own.filter_map(|(_, kind)| *kind);
        if own.next().is_some_and(|first| own.any(|other| other != first)) {
            EXTRAS.iter().filter(|extra| extra.name == "threads").try_for_each(|extra| (extra.install)(session))?;
        }
        Ok(Self { kinds, behaviours: Vec::new() })
    }

    /// Notes the goal that the rule file at `index` has just set. It takes the place of an earlier goal of a related
    /// type or, if the file has no productions, of the latest.
    pub fn note(&mut self, session: &mut Session, index: usize, source: &Source) {
        let goal = session.buffer_set(sym::GOAL).next_back().map(|goal| session.chunk(goal).name);
        let is_new = |goal: &Symbol| self.behaviours.iter().all(|known| known.goal != *goal);
        let Some((kind, goal)) = self.kinds.get(index).copied().flatten().zip(goal.filter(is_new)) else { return };
        let includes = |a, b| a == b || session.mind.types.get(a).is_some_and(|it| it.supertypes.contains(&b));
        let related = self.behaviours.iter().position(|it| includes(it.kind, kind) || includes(kind, it.kind));
        let latest = self.behaviours.len().checked_sub(1).filter(|_| !has_productions(source));
        let mut files = Vec::new();
        if let Some(replaced) = related.or(latest).map(|at| self.behaviours.remove(at)) {
            session.chunk_named(replaced.goal).into_iter().for_each(|old| session.remove_from_set(sym::GOAL, old));
            files = replaced.files;
        }
        files.push(source.name().to_owned());
        self.behaviours.push(Behaviour { files, goal, kind });
    }
}

fn has_productions(source: &Source) -> bool {
    super::template::has_form(source, &["p", "p*", "define-p", "p-fct"])
}

/// A mind's goals: the one in its buffer, or all its threads, the oldest first.
pub(crate) fn goals(session: &Session) -> impl DoubleEndedIterator<Item = ChunkId> {
    let held = session.buffer(sym::GOAL).chunk.filter(|_| !session.is_searched(sym::GOAL));
    session.buffer_set(sym::GOAL).chain(held)
}

/// Which of several goals an order is for: one whose type has the order's slots, and best of all has them filled.
fn addressee(session: &Session, order: &Spec, declared: Option<Symbol>) -> Option<ChunkId> {
    let types = &session.mind.types;
    let fit = |goal: &ChunkId| {
        let goal = session.chunk(*goal);
        let slots = || goal.slots.iter().map(|slot| slot.0).chain(order.slot_tests().map(|test| test.slot));
        let mut kinds = types.names().filter(|kind| declared.is_none_or(|declared| declared == *kind));
        let shares_type = kinds.any(|kind| slots().all(|slot| types.allows(Some(kind), slot)));
        let filled = order.slot_tests().filter(|test| goal.get(test.slot).is_true()).count();
        (shares_type, filled, goal.slots.iter().count())
    };
    session.buffer_set(sym::GOAL).rev().max_by_key(fit)
}

/// Changes slots of the goal that an order is for, among several. An order with a type replaces all its slots.
pub(crate) fn change_thread(session: &mut Session, order: &Spec, declared: Option<Symbol>) {
    let goal = addressee(session, order, declared).unwrap_or_else(|| add_thread(session));
    let (mut changes, goal) = (order.clone(), session.chunk(goal));
    let dropped = goal.slots.iter().filter(|(slot, _)| declared.is_some() && order.get(*slot).is_none());
    dropped.for_each(|(slot, _)| _ = changes.set(*slot, Value::Nil));
    let name = goal.name;
    session.schedule(0, FIRST, Event::overwrite_buffer(sym::GOAL, name).by(sym::GOAL));
    session.schedule(0, FIRST, Event::modify_buffer(sym::GOAL, changes).by(sym::GOAL));
}

/// Adds an empty goal to a mind that has several.
fn add_thread(session: &mut Session) -> ChunkId {
    let name = session.new_name(sym::CHUNK);
    let goal = session.create_chunk(name, []);
    session.add_to_set(sym::GOAL, goal);
    goal
}

/// Replaces all the goals of a mind that has several.
pub(crate) fn renew_threads(session: &mut Session, fresh: &[Facts]) {
    goals(session).collect::<Vec<_>>().into_iter().for_each(|old| session.remove_from_set(sym::GOAL, old));
    for facts in fresh {
        let (goal, contents) = (add_thread(session), contents_of(session, facts));
        session.modify_chunk(goal, &contents);
        let name = session.chunk(goal).name;
        session.schedule(0, FIRST, Event::overwrite_buffer(sym::GOAL, name).by(sym::GOAL));
    }
}
