//! The procedural module: productions, conflict resolution and utility.
//!
//! A production goes through three forms. [`parse`] reads its text into a [`Rule`], which keeps every place in the
//! source. [`program`] turns that into flat lists of checks and steps. [`index`] files it under its constant
//! tests, and [`plan`] keeps its outline. Each cycle, [`select`] finds and ranks the matches, and [`fire`] carries
//! out the winner.

mod code;
mod commands;
mod explain;
mod fire;
mod index;
mod matching;
mod parse;
mod plan;
mod print;
mod program;
mod rule;
mod select;
mod spp;
mod utility;

pub use matching::{Instance, Mismatch};
pub(crate) use rule::variables;
pub use rule::{Clause, Code, CodeKind, Part, Rule, Sign, Statement, Term};
pub(crate) use select::{resolution, take_turns};
pub use utility::Standing;

use self::index::Index;
use self::plan::{Plan, Plans};
use self::program::Program;
use crate::chunk::Spec;
use crate::command::Command;
use crate::event::EventId;
use crate::lisp::Place;
use crate::module::{BufferSpec, state_is};
use crate::parameter::{Check, Parameter, number};
use crate::prefetch::{fetch, fetch_start};
use crate::{Diagnostic, Layered, Millis, Mind, MindId, Module, Result, Session, Shared, Symbol, Value, time};

crate::symbols! {
    ARROW = "==>", UTILITY = "UTILITY", INITIAL_UTILITY = ":IU", ACTION_TIME = ":DAT",
    DO_NOT_HARVEST = ":DO-NOT-HARVEST", DO_NOT_QUERY = ":DO-NOT-QUERY", ADD_HOOK = ":ADD-PRODUCTION-HOOK",
    MISMATCH_HOOK = ":PPM-HOOK", LEAST_SIMILARITY = ":MD", NOTIFY_HOOK = ":REWARD-NOTIFY-HOOK",
    CALL_COMMAND = "CALL-ACT-R-COMMAND", NOISY_UTILITY = ":UTILITY", PLAIN_UTILITY = ":U",
}

/// A production of one mind. It stays valid, until a reset, even if the production is replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProductionId(u32);

impl ProductionId {
    /// Its place in the order of definition.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(PartialEq)]
struct Production {
    rule: Rule,
    program: Program,
}

#[derive(Clone, Default)]
struct Productions {
    all: Vec<std::sync::Arc<Production>>,
    plans: Plans,
    by_name: Layered<Symbol, ProductionId>,
    index: Shared<Index>,
    /// What `declare-buffer-usage` has said that a task sets or reads.
    declared_usage: Vec<(crate::buffer::BufferId, Vec<Symbol>)>,
}

/// The parameters that the cycle reads.
#[derive(Clone, Copy, Debug, Default)]
struct Tuning {
    noise: f32,
    threshold: Option<f32>,
    learning: bool,
    rate: f32,
    mismatch_scale: Option<f32>,
    varied_times: bool,
    trace_conditions: bool,
    trace_actions: bool,
    trace_matching: bool,
    trace_conflict_set: bool,
    trace_learning: bool,
    utility_hook: Value,
    offsets: Value,
    reward_hook: Value,
    notify_hooks: Value,
    cycle_hooks: Value,
    conflict_hooks: Value,
    /// Whether anything above has a part in conflict resolution, beyond noise and the threshold.
    is_attended: bool,
    /// Whether a hook or the trace hears of rewards.
    watches_rewards: bool,
}

impl Tuning {
    fn review(&mut self) {
        let any = |hooks: &[Value]| hooks.iter().any(|hook| hook.is_true());
        self.is_attended = self.mismatch_scale.is_some()
            || self.trace_matching
            || self.trace_conflict_set
            || any(&[self.utility_hook, self.offsets, self.conflict_hooks]);
        self.watches_rewards = self.trace_learning || any(&[self.reward_hook, self.notify_hooks]);
    }
}

/// The procedural module.
#[derive(Clone, Default)]
pub struct Procedural {
    productions: Shared<Productions>,
    standings: Shared<Vec<Standing>>,
    tuning: Tuning,
    /// The variables of the productions being matched, one after another. Once a production is selected, its own
    /// come first.
    bindings: Vec<Value>,
    contenders: Vec<select::Contender>,
    /// The production that has been selected and has not fired.
    selected: Option<ProductionId>,
    last_fired: Option<ProductionId>,
    /// The conflict resolution that is waiting for something to change.
    waiting: Option<EventId>,
    /// The selections since the last reward.
    unrewarded: Vec<(ProductionId, Millis)>,
}

/// Declares a handler that copies a parameter into the tuning, and has conflict resolution look again.
macro_rules! tune {
    ($field:ident, $convert:expr) => {
        |session, value| {
            session.mind.procedural.tuning.$field = $convert(value);
            session.mind.procedural.tuning.review();
            wake(session, value)
        }
    };
}

fn wake(session: &mut Session, _: Value) -> Result {
    session.wake_conflict_resolution();
    Ok(())
}

const SAME: fn(Value) -> Value = std::convert::identity;

const PARAMETERS: &[Parameter] = &[
    Parameter::new(
        ":dat",
        Value::Float(0.05),
        Check::NonNegative,
        "The action time of productions defined from now on, in seconds.",
    )
    .on_set(wake),
    Parameter::new(":vpft", Value::Nil, Check::Switch, "Whether action times vary, as `:randomize-time` says.")
        .on_set(tune!(varied_times, Value::is_true)),
    Parameter::new(":egs", Value::Float(0.0), Check::NonNegative, "The scale of the noise in utilities; 0 for none.")
        .on_set(tune!(noise, number)),
    Parameter::new(":ut", Value::Nil, Check::NumberOrNil, "The least utility with which a production can be selected.")
        .on_set(tune!(threshold, Value::float)),
    Parameter::new(":ul", Value::Nil, Check::Switch, "Whether utilities are learned from rewards.")
        .on_set(tune!(learning, Value::is_true)),
    Parameter::new(":alpha", Value::Float(0.2), Check::NonNegative, "The rate of utility learning.")
        .on_set(tune!(rate, number)),
    Parameter::new(":iu", Value::Int(0), Check::Number, "The utility that productions defined from now on start with.")
        .on_set(wake),
    Parameter::new(":nu", Value::Int(0), Check::Number, "The utility that a learned production starts with.")
        .on_set(wake),
    Parameter::new(
        ":ppm",
        Value::Nil,
        Check::NumberOrNil,
        "Lets a similar value pass a production's test, at a cost in utility of this times the similarity.",
    )
    .on_set(tune!(mismatch_scale, Value::float)),
    Parameter::new(
        ":do-not-harvest",
        Value::Nil,
        Check::Buffers,
        "Buffers that are not cleared for having been tested.",
    )
    .on_set(wake),
    Parameter::new(":do-not-query", Value::Nil, Check::Buffers, "Buffers whose module need not be free for a request.")
        .on_set(wake),
    Parameter::new(
        ":lhst",
        Value::T,
        Check::Switch,
        "Whether the high-detail trace shows the conditions that were tested.",
    )
    .on_set(tune!(trace_conditions, Value::is_true)),
    Parameter::new(":rhst", Value::T, Check::Switch, "Whether the trace shows a production's actions.")
        .on_set(tune!(trace_actions, Value::is_true)),
    Parameter::new(
        ":crt",
        Value::Nil,
        Check::Switch,
        "Whether the trace says why each production does or does not match.",
    )
    .on_set(tune!(trace_matching, Value::is_true)),
    Parameter::new(
        ":cst",
        Value::Nil,
        Check::Switch,
        "Whether the trace shows each matching production, with its values.",
    )
    .on_set(tune!(trace_conflict_set, Value::is_true)),
    Parameter::new(":ult", Value::Nil, Check::Switch, "Whether the trace shows each change in a utility.")
        .on_set(tune!(trace_learning, Value::is_true)),
    Parameter::new(":style-warnings", Value::T, Check::Switch, "Whether doubtful productions get warnings.")
        .on_set(wake),
    Parameter::new(":use-tree", Value::Nil, Check::Switch, "Has no effect: productions are always indexed.")
        .on_set(wake),
    Parameter::new(":cycle-hook", Value::Nil, Check::Hooks, "Given the name of each production that fires.")
        .on_set(tune!(cycle_hooks, SAME)),
    Parameter::new(
        ":conflict-set-hook",
        Value::Nil,
        Check::Hooks,
        "Given the matching productions, best first. It may return one to select it, or a string to select none.",
    )
    .on_set(tune!(conflict_hooks, SAME)),
    Parameter::new(
        ":add-production-hook",
        Value::Nil,
        Check::Hooks,
        "Given the name of each production that is defined.",
    ),
    Parameter::new(":utility-hook", Value::Nil, Check::Hook, "Given a production; a number replaces its utility.")
        .on_set(tune!(utility_hook, SAME)),
    Parameter::new(":utility-offsets", Value::Nil, Check::Hooks, "Given a production; a number adds to its utility.")
        .on_set(tune!(offsets, SAME)),
    Parameter::new(
        ":ppm-hook",
        Value::Nil,
        Check::Hook,
        "Given a production and its mismatches; a number replaces their cost.",
    ),
    Parameter::new(
        ":reward-hook",
        Value::Nil,
        Check::Hook,
        "Given a production, a reward and the seconds since its selection; a number replaces what it receives.",
    )
    .on_set(tune!(reward_hook, SAME)),
    Parameter::new(":reward-notify-hook", Value::Nil, Check::Hooks, "Given each reward.")
        .on_set(tune!(notify_hooks, SAME)),
];

impl Module for Procedural {
    const NAME: &'static str = "PROCEDURAL";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("PRODUCTION")];
    const PARAMETERS: &'static [Parameter] = PARAMETERS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;

    fn reset(session: &mut Session) -> Result {
        select::schedule_resolution(session);
        Ok(())
    }

    fn defined(session: &mut Session) -> Result {
        session.index_productions();
        Ok(())
    }

    fn request(_: &mut Session, _: Symbol, _: &Spec) -> Result {
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        state_is(value, session.mind.procedural.selected.is_some(), false)
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.productions.all.iter().for_each(|production| production.rule.visit_values(visit));
        self.bindings.iter().for_each(|&value| visit(value));
    }

    #[inline]
    fn of(mind: &Mind) -> Option<&Self> {
        Some(&mind.procedural)
    }

    #[inline]
    fn of_mut(mind: &mut Mind) -> Option<&mut Self> {
        Some(&mut mind.procedural)
    }
}

impl Procedural {
    /// The productions, in order of definition.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ProductionId> + '_ {
        (0..self.standings.len() as u32).map(ProductionId).filter(|id| !self.standing(*id).removed)
    }

    /// The production with this name.
    pub fn find(&self, name: Symbol) -> Option<ProductionId> {
        self.productions.by_name.get(&name).copied()
    }

    /// A production as it was written, with the queries that strict safety added.
    #[inline]
    pub fn rule(&self, id: ProductionId) -> &Rule {
        &self.productions.all[id.index()].rule
    }

    /// The buffers that a production clears without saying so: those that it harvests or makes requests of.
    pub fn implicit_clearings(&self, id: ProductionId) -> &[crate::buffer::BufferId] {
        &self.program(id).implicit_clearings
    }

    /// A production's utility and other settings.
    #[inline]
    pub fn standing(&self, id: ProductionId) -> &Standing {
        &self.standings[id.index()]
    }

    /// The same, to change.
    #[inline]
    pub fn standing_mut(&mut self, id: ProductionId) -> &mut Standing {
        &mut self.standings[id.index()]
    }

    /// The production that has been selected and has not fired.
    pub fn selected(&self) -> Option<ProductionId> {
        self.selected
    }

    /// The variables of the production that is firing, with their values.
    pub(crate) fn firing_values(&self, id: ProductionId) -> impl Iterator<Item = (Symbol, Value)> {
        self.program(id).variables.iter().copied().zip(self.bindings.iter().copied())
    }

    pub(crate) fn declared_usage(&self) -> &[(crate::buffer::BufferId, Vec<Symbol>)] {
        &self.productions.declared_usage
    }

    /// Becomes a copy of another, in the storage that it has.
    pub(crate) fn refill(&mut self, other: &Self) {
        let Self { productions, standings, tuning, bindings, contenders, selected, last_fired, waiting, unrewarded } =
            other;
        (self.tuning, self.selected, self.last_fired, self.waiting) = (*tuning, *selected, *last_fired, *waiting);
        self.productions.clone_from(productions);
        self.standings.refill(standings);
        self.bindings.clone_from(bindings);
        self.contenders.clone_from(contenders);
        self.unrewarded.clone_from(unrewarded);
    }

    /// Asks the processor for what a cycle will read, as far as that is the mind's own.
    #[inline]
    pub(crate) fn fetch_parts(&self) {
        fetch(&*self.standings);
        fetch(&self.bindings[..]);
        fetch(&self.contenders[..]);
    }

    /// Among many productions, asks for what each contender would write while their utilities are still being drawn.
    #[inline(always)]
    fn fetch_contenders(&self) {
        let plans = &self.productions.plans;
        if self.contenders.len() > 1 && self.standings.len() > 100 {
            self.contenders.iter().for_each(|contender| fetch_start(plans.writes(plans.of(contender.id))));
        }
    }

    /// Asks for the standings, unless there are so many that most would go unread.
    #[inline]
    pub(crate) fn fetch_standings(&self) {
        if self.standings.len() <= 16 {
            fetch(&self.standings[..]);
        }
    }

    /// Removes a production.
    pub fn remove(&mut self, id: ProductionId) {
        let name = self.rule(id).name;
        self.productions.by_name.remove(&name);
        self.standing_mut(id).removed = true;
    }

    #[inline]
    fn program(&self, id: ProductionId) -> &Program {
        &self.productions.all[id.index()].program
    }

    #[inline(always)]
    fn plan(&self, id: ProductionId) -> &Plan {
        self.productions.plans.of(id)
    }

    /// Files the productions anew, if more than `tolerated` were added since that was last done.
    #[inline(always)]
    fn refresh_index(&mut self, tolerated: usize) {
        if self.standings.len() - self.productions.index.covers > tolerated {
            self.rebuild_index();
        }
    }

    /// Whether another mind's productions, with their index, could stand in for these.
    fn is_twin_of(&self, other: &Self) -> bool {
        let (own, theirs) = (&*self.productions, &*other.productions);
        (&own.all, &own.declared_usage) == (&theirs.all, &theirs.declared_usage)
            && theirs.index.covers == own.all.len()
            && self.ids().eq(other.ids())
    }

    #[cold]
    fn rebuild_index(&mut self) {
        self.productions.index = Shared::new(Index::build(self));
    }
}

impl Session {
    /// Files every production of the current mind. Models that are made from one body come to share one copy,
    /// which leaves room in the processor's cache for more of them.
    pub(crate) fn index_productions(&mut self) {
        const MODELS_COMPARED: u32 = 8;
        let (own, id) = (&self.mind.procedural, self.mind.id.0);
        if own.productions.index.covers == own.standings.len() {
            return;
        }
        let mut earlier = (id.saturating_sub(MODELS_COMPARED)..id).rev().map(|id| &self.mind_of(MindId(id)).procedural);
        match earlier.find(|other| own.is_twin_of(other)).map(|twin| twin.productions.clone()) {
            Some(shared) => self.mind.procedural.productions = shared,
            None => self.mind.procedural.rebuild_index(),
        }
    }

    /// Adds a production, in place of any of the same name. One that cannot work gets the reason.
    pub fn add_production(&mut self, rule: Rule) -> Result<ProductionId> {
        Ok(self.add_learned_production(rule)??)
    }

    /// The same, with the reason that a rule cannot work kept apart from a fault in a hook.
    pub(crate) fn add_learned_production(
        &mut self,
        rule: Rule,
    ) -> Result<std::result::Result<ProductionId, Diagnostic>> {
        let (rule, program) = match program::compile(self, rule) {
            Ok(compiled) => compiled,
            Err(fault) => return Ok(Err(fault)),
        };
        let (name, id) = (rule.name, ProductionId(self.mind.procedural.standings.len() as u32));
        if let Some(old) = self.mind.procedural.find(name) {
            let message = format!("production `{}` is defined again, and this replaces it", self.shown(name));
            let help = "if both are meant to stay, give one another name";
            self.warn(self.fault_at(rule.place, "rule::redefined", message, help));
            self.mind.procedural.remove(old);
            // Rewards go by name, so the new production earns those of the old one's selections.
            self.mind.procedural.unrewarded.iter_mut().filter(|it| it.0 == old).for_each(|it| it.0 = id);
        }
        let time = time::millis_of(self.parameter(ACTION_TIME)).unwrap_or_default();
        let standing = Standing::new(self.parameter(INITIAL_UTILITY), time);
        let procedural = &mut self.mind.procedural;
        procedural.standings.push(standing);
        procedural.productions.by_name.insert(name, id);
        procedural.productions.plans.add(name, &program);
        procedural.productions.all.push(Production { rule, program }.into());
        self.wake_conflict_resolution();
        self.call_hooks(self.parameter(ADD_HOOK), &[name.into()], |_, _| {})?;
        Ok(Ok(id))
    }

    /// The production that a value names, or a warning that offers the nearest one.
    pub fn known_production(&self, name: Value, place: Option<Place>) -> std::result::Result<ProductionId, Diagnostic> {
        let procedural = &self.mind.procedural;
        name.symbol().and_then(|name| procedural.find(name)).ok_or_else(|| {
            let name = self.shown(name);
            let known = procedural.ids().map(|id| self.symbols.lower(procedural.rule(id).name));
            let help = mindfield_grammar::did_you_mean(&name, known, "`(all-productions)` lists them");
            self.fault_at(place, "rule::unknown", format!("there is no production `{name}`"), help)
        })
    }

    /// Calls each of a list of hooks, and hands each answer to `take`.
    #[inline]
    pub fn call_hooks(&mut self, hooks: Value, arguments: &[Value], mut take: impl FnMut(&mut Self, Value)) -> Result {
        if hooks.is_nil() {
            return Ok(());
        }
        for hook in self.lisp.items(hooks).collect::<smallvec::SmallVec<[_; 4]>>() {
            let answer = self.call_hook(hook, arguments)?;
            take(self, answer);
        }
        Ok(())
    }

    pub(crate) fn last_production_place(&self) -> Option<Place> {
        self.mind.procedural.last_fired.and_then(|id| self.mind.procedural.rule(id).place)
    }
}
