//! Turning a [`Rule`] into flat lists of checks and actions, with its variables numbered.
//!
//! Lisp in a condition may have effects, so the order of checks is ACT-R's wherever it could be seen: constant
//! tests and queries, then bindings, then the other tests, then `!eval!`. Searches follow, and then in the same order
//! whatever needs their results.

use std::sync::Arc;

use mindfield_grammar::{Diagnostic, did_you_mean};

use super::code::Script;
use super::operand::{Operand, Slot};
use super::parse::dropped;
use super::{Clause, Code, CodeKind, DO_NOT_HARVEST, DO_NOT_QUERY, Part, Rule, Sign, Statement, Term};
use crate::core::buffer::BufferId;
use crate::core::chunk::{Op, Spec, Test};
use crate::core::event::Priority;
use crate::core::sym;
use crate::lisp::{Place, Session, Symbol, Value};

/// One test of a condition. The small fields come first, where they share a word with the tag.
#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub(super) enum Check {
    Full(BufferId),
    Failed(BufferId),
    Compare(BufferId, Op, Symbol, Operand),
    Bind(BufferId, Slot, Symbol),
    BindName(BufferId, Slot),
    CompareDynamic(BufferId, Slot, Op, Operand),
    BindDynamic(BufferId, Slot, Slot),
    Query {
        buffer: BufferId,
        expected: bool,
        /// Whether its module may run Lisp to answer.
        acts: bool,
        query: Symbol,
        value: Operand,
    },
    Script(Arc<Script>),
    /// Looks through a buffer's set for a member that passes so many of the checks that follow.
    Search {
        buffer: BufferId,
        variable: Slot,
        checks: u32,
    },
}

/// Which condition, and which of its clauses, a check came from.
pub(super) type Origin = (usize, Option<usize>);

/// One slot of an action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub slot: Symbol,
    pub op: Op,
    pub value: Operand,
    /// Whether the value is a variable that Lisp binds.
    pub computed: bool,
}

impl Entry {
    #[inline(always)]
    pub fn test(&self, bindings: &[Value]) -> Test {
        Test { slot: self.slot, op: self.op, value: self.value.value(bindings) }
    }

    /// Whether Lisp has given it a name, which may not be a chunk's yet.
    #[inline(always)]
    pub fn is_doubtful(&self, bindings: &[Value]) -> bool {
        self.computed && self.value.place(bindings).symbol().is_some()
    }
}

/// One action on a buffer.
#[derive(Debug, PartialEq)]
pub(super) struct Action {
    pub sign: Sign,
    pub buffer: BufferId,
    pub chunk: Option<Operand>,
    pub priority: Priority,
    pub entries: Box<[Entry]>,
    /// Whether a slot's name, or part of a list, is a variable.
    pub dynamic: bool,
    /// Whether it is a request of which its module wants to be warned.
    pub forewarns: bool,
    /// Whether each value that is not computed is fit for a slot as it stands.
    settled: bool,
    /// Whether any value is computed.
    computes: bool,
}

impl Action {
    /// Whether its values, with these bindings, are fit for slots as they stand.
    #[inline(always)]
    pub fn is_settled(&self, bindings: &[Value]) -> bool {
        self.settled && !(self.computes && self.entries.iter().any(|entry| entry.is_doubtful(bindings)))
    }

    /// Whether it is a fixed list of slots, with nothing to work out as it is scheduled.
    pub fn is_fixed(&self) -> bool {
        !self.dynamic && self.chunk.is_none() && self.sign != Sign::Overwrite
    }

    /// Whether it sets some slots of its buffer's chunk, and does nothing else.
    pub fn only_writes(&self) -> bool {
        self.settled && self.sign == Sign::Chunk && !self.entries.is_empty()
    }
}

impl Check {
    /// Whether only Lisp can say that it fails.
    #[inline]
    pub fn needs_lisp(&self) -> bool {
        matches!(self, Self::Script(_) | Self::Query { acts: true, .. } | Self::Search { .. })
    }
}

/// The priority of `-buffer>`, which comes after every other action.
pub(super) const CLEARING: Priority = 10;

fn priority(part: &Part) -> Priority {
    match part.sign {
        Sign::Chunk | Sign::Query => 100,
        Sign::Overwrite => 90,
        Sign::Modify => 60,
        Sign::Request if part.chunk.is_some() => 99,
        Sign::Request => 50,
        Sign::Clear => CLEARING,
    }
}

/// A production, ready to match and fire.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Program {
    /// The variables by number. Those from `first_computed` on are bound by Lisp.
    pub variables: Vec<Symbol>,
    pub first_computed: Slot,
    pub checks: Vec<Check>,
    pub origins: Vec<Origin>,
    pub scripts: Vec<Arc<Script>>,
    /// In the order that they run.
    pub actions: Vec<Action>,
    pub stops: bool,
    pub implicit_clearings: Vec<BufferId>,
}

impl Program {
    #[inline]
    pub fn variable_count(&self) -> Slot {
        self.variables.len() as Slot
    }

    /// The checks that look at what the buffers really hold.
    pub fn before_searches(&self) -> &[Check] {
        self.checks.split(|check| matches!(check, Check::Search { .. })).next().unwrap_or_default()
    }
}

const MAX_VARIABLES: usize = 10_000;

/// Checks a rule's variables, completes it, and makes the chunks that it names.
pub(super) fn compile(session: &mut Session, mut rule: Rule) -> Result<(Rule, Program), Diagnostic> {
    session.add_safety_queries(&mut rule);
    let mut compiler = Compiler { session, program: Program::default(), faults: Vec::new() };
    compiler.conditions(&rule);
    compiler.actions(&rule);
    let Compiler { mut program, faults, .. } = compiler;
    if let Some(fault) = Diagnostic::combine(faults.into_iter().map(|fault| dropped(session, rule.name, fault))) {
        return Err(fault);
    }
    for part in rule.tests().chain(rule.effects().filter(|it| matches!(it.sign, Sign::Chunk | Sign::Overwrite))) {
        for clause in part.clauses.iter().filter(|clause| clause.value.variable().is_none()) {
            session.slot_value(clause.value.written(), clause.places[1]);
        }
    }
    for check in &program.checks {
        if let Check::BindName(buffer, _) = check {
            session.mind.buffers[buffer.index()].needs_copies = true;
        }
    }
    for action in &mut program.actions {
        let fits = |entry: &Entry| match entry.value {
            Operand::Constant(Value::Symbol(name)) => name == sym::T || session.chunk_named(name).is_some(),
            _ => true,
        };
        action.settled = !action.dynamic && action.entries.iter().all(fits);
    }
    Ok((rule, program))
}

fn is_listed(session: &Session, list: Symbol, buffer: BufferId) -> bool {
    session.lisp.items(session.parameter(list)).any(|name| name.is(session.buffer(buffer).name))
}

fn mentioned_in(clause: &Clause) -> impl Iterator<Item = Symbol> {
    [clause.slot, clause.value].into_iter().filter_map(Term::variable)
}

/// The variables that have values before any set is searched.
fn known_before_searches(session: &Session, rule: &Rule, searches: &[(usize, &Part)]) -> Vec<Symbol> {
    let codes = || rule.conditions.iter().filter_map(Statement::code);
    let found: Vec<_> = searches.iter().filter_map(|(_, part)| session.buffer_variable(part.buffer)).collect();
    let plain = rule.tests().filter(|part| part.sign == Sign::Chunk && !session.is_searched(part.buffer));
    let mut known: Vec<_> = plain.clone().filter_map(|part| session.buffer_variable(part.buffer)).collect();
    let binding = plain.flat_map(|part| &part.clauses).filter(|clause| clause.op == Op::Equal);
    let is_free = |name: &Symbol| !found.contains(name) && codes().all(|code| !code.binds.contains(name));
    loop {
        let named = binding.clone().filter(|clause| clause.slot.variable().is_none_or(|it| known.contains(&it)));
        let ready = codes().filter(|code| session.variables_in(code.form).iter().all(|it| known.contains(it)));
        let bound = named.filter_map(|clause| clause.value.variable()).filter(is_free);
        let new: Vec<_> =
            bound.chain(ready.flat_map(|code| code.binds.iter().copied())).filter(|it| !known.contains(it)).collect();
        if new.is_empty() {
            return known;
        }
        known.extend(new);
    }
}

struct Compiler<'a> {
    session: &'a mut Session,
    program: Program,
    faults: Vec<Diagnostic>,
}

impl Compiler<'_> {
    fn find(&self, name: Symbol) -> Option<Slot> {
        self.program.variables.iter().position(|&bound| bound == name).map(|slot| slot as Slot)
    }

    fn bind(&mut self, name: Symbol, place: Option<Place>) -> Slot {
        if self.find(name).is_some() || self.program.variables.len() == MAX_VARIABLES {
            let message = format!("`{}` is bound more than once", self.session.shown(name));
            let help = format!("give each value a variable of its own, up to {MAX_VARIABLES}");
            self.faults.push(self.session.fault_at(place, "rule::rebound_variable", message, help));
            return 0;
        }
        self.program.variables.push(name);
        self.program.variables.len() as Slot - 1
    }

    fn bound(&mut self, name: Symbol, place: Option<Place>) -> Slot {
        self.find(name).unwrap_or_else(|| {
            let shown = self.session.shown(name);
            let known = self.program.variables.iter().map(|&bound| self.session.shown(bound));
            let help = did_you_mean(&shown, known, &format!("test a slot against `{shown}` before the `==>`"));
            let message = format!("it uses `{shown}`, which nothing binds");
            self.faults.push(self.session.fault_at(place, "rule::unbound_variable", message, help));
            // Counting it as bound from here on reports it only once.
            self.bind(name, place)
        })
    }

    fn operand(&mut self, term: Term, place: Option<Place>) -> Operand {
        match term {
            Term::Constant(value) => Operand::Constant(value),
            Term::Variable(name) => Operand::Variable(self.bound(name, place)),
        }
    }

    fn emit(&mut self, check: Check, origin: Origin) {
        self.program.checks.push(check);
        self.program.origins.push(origin);
    }

    fn conditions(&mut self, rule: &Rule) {
        let is_search = |part: &Part| part.sign == Sign::Chunk && self.session.is_searched(part.buffer);
        let parts = rule.conditions.iter().enumerate().filter_map(|(at, it)| Some((at, it.part()?)));
        let searches: Vec<_> = parts.filter(|(_, part)| is_search(part)).collect();
        if searches.is_empty() {
            return self.stage(rule, &|_| true);
        }
        let known = known_before_searches(self.session, rule, &searches);
        let code_variables: Vec<_> = rule
            .conditions
            .iter()
            .map(|it| self.session.variables_in(it.code().map(|code| code.form).into()))
            .collect();
        let is_ready = |(at, clause): Origin| match (&rule.conditions[at], clause) {
            (Statement::Buffer(part), Some(clause)) => {
                mentioned_in(&part.clauses[clause]).all(|it| known.contains(&it))
            }
            (Statement::Code(code), _) => code_variables[at].iter().chain(&code.binds).all(|it| known.contains(it)),
            _ => true,
        };
        self.stage(rule, &|origin| is_ready(origin) && searches.iter().all(|search| search.0 != origin.0));
        let first_computed = Some(self.program.first_computed).filter(|&it| it < self.program.variable_count());
        for &(at, part) in &searches {
            let name = format!("={}", self.session.symbols.name(self.session.buffer(part.buffer).name));
            let name = self.session.symbols.intern(&name);
            let ready: Vec<_> = (0..part.clauses.len()).filter(|&index| is_ready((at, Some(index)))).collect();
            let variable = self.find(name).unwrap_or_else(|| self.bind(name, part.place));
            self.emit(Check::Search { buffer: part.buffer, variable, checks: ready.len() as u32 }, (at, None));
            ready.into_iter().for_each(|index| self.test(part, &part.clauses[index], (at, Some(index))));
        }
        self.stage(rule, &|origin| !is_ready(origin));
        self.program.first_computed = first_computed.unwrap_or(self.program.first_computed);
    }

    /// Adds the checks of those conditions and clauses that `admits` accepts.
    fn stage(&mut self, rule: &Rule, admits: &dyn Fn(Origin) -> bool) {
        let statements = || rule.conditions.iter().enumerate();
        let codes = || statements().filter_map(|(at, it)| Some((at, it.code().filter(|_| admits((at, None)))?)));
        let computed: Vec<_> = codes().flat_map(|(_, code)| code.binds.iter().copied()).collect();
        let mentioned = super::variables(self.session, rule.conditions.iter().chain(&rule.actions));
        let mut later: Vec<(&Part, &Clause, Origin)> = Vec::new();
        for (at, part) in rule.conditions.iter().enumerate().filter_map(|(at, it)| Some((at, it.part()?))) {
            if part.sign == Sign::Chunk && admits((at, None)) {
                self.emit(Check::Full(part.buffer), (at, None));
                if let Some(name) = self.session.buffer_variable(part.buffer).filter(|it| mentioned.contains(it)) {
                    let slot = self.bind(name, part.place);
                    self.emit(Check::BindName(part.buffer, slot), (at, None));
                }
            }
            for (index, clause) in part.clauses.iter().enumerate().filter(|&(index, _)| admits((at, Some(index)))) {
                let (origin, variable) = ((at, Some(index)), clause.value.variable());
                let is_buffer = |name| {
                    rule.tests()
                        .any(|it| it.sign == Sign::Chunk && self.session.buffer_variable(it.buffer) == Some(name))
                };
                let fresh =
                    variable.filter(|&name| self.find(name).is_none() && !computed.contains(&name) && !is_buffer(name));
                let known = variable.is_none_or(|name| self.find(name).is_some());
                let early = known
                    && (computed.is_empty()
                        || variable.is_none() && (clause.op != Op::Not || part.sign == Sign::Query));
                match (clause.slot.constant().and_then(Value::symbol), fresh) {
                    (Some(slot), Some(name)) if part.sign == Sign::Chunk && clause.op == Op::Equal => {
                        let variable = self.bind(name, clause.places[1]);
                        self.emit(Check::Bind(part.buffer, variable, slot), origin);
                    }
                    (Some(_), _) if early => self.test(part, clause, origin),
                    _ => later.push((part, clause, origin)),
                }
            }
        }
        let direct = self.program.variables.len();
        later.retain(|&(part, clause, origin)| !self.bind_dynamically(part, clause, origin, direct, &computed));
        self.program.first_computed = self.program.variables.len() as Slot;
        for (at, code) in self.in_order_of_need(codes().filter(|(_, code)| !code.binds.is_empty()).collect()) {
            let script = self.script(code);
            self.emit(Check::Script(script), (at, None));
        }
        later.into_iter().for_each(|(part, clause, origin)| self.test(part, clause, origin));
        for (at, code) in codes().filter(|(_, code)| code.binds.is_empty()) {
            let script = self.script(code);
            self.emit(Check::Script(script), (at, None));
        }
    }

    /// Handles `=slot =value` where that is what binds `=value`. The first `direct` variables may name slots.
    fn bind_dynamically(
        &mut self,
        part: &Part,
        clause: &Clause,
        origin: Origin,
        direct: usize,
        computed: &[Symbol],
    ) -> bool {
        let Some(name) = clause.slot.variable() else { return false };
        if self.find(name).map_or(computed.contains(&name), |slot| usize::from(slot) >= direct) {
            let message = format!("`{}` names a slot, but is not bound by a plain slot test", self.session.shown(name));
            let help = "bind it with `SLOT =variable`, where the slot's name is written out";
            self.faults.push(self.session.fault_at(clause.places[0], "rule::indirect_slot", message, help));
            return true;
        }
        let fresh = clause.value.variable().filter(|&value| self.find(value).is_none() && !computed.contains(&value));
        let Some(value) = fresh.filter(|_| clause.op == Op::Equal) else { return false };
        let (slot, value) = (self.bound(name, clause.places[0]), self.bind(value, clause.places[1]));
        self.emit(Check::BindDynamic(part.buffer, slot, value), origin);
        true
    }

    fn test(&mut self, part: &Part, clause: &Clause, origin: Origin) {
        let (slot, value) = (self.operand(clause.slot, clause.places[0]), self.operand(clause.value, clause.places[1]));
        let check = match slot {
            Operand::Variable(slot) => Check::CompareDynamic(part.buffer, slot, clause.op, value),
            Operand::Constant(slot) => match (slot.symbol().unwrap_or(sym::T), part.sign) {
                // In ACT-R a failure does not count as "not empty".
                (sym::BUFFER, Sign::Query) if clause.op == Op::Not && clause.value.written().is(sym::EMPTY) => {
                    Check::Full(part.buffer)
                }
                // A chunk that was written over a failure hides it from a test for one, though not from a test for none.
                (sym::BUFFER, Sign::Query) if clause.op == Op::Equal && clause.value.written().is(sym::FAILURE) => {
                    Check::Failed(part.buffer)
                }
                (query, Sign::Query) => {
                    let acts = self.session.kernel.registry.buffers[part.buffer.index()].acts_to_answer(query);
                    Check::Query { buffer: part.buffer, query, value, expected: clause.op == Op::Equal, acts }
                }
                (slot, _) => Check::Compare(part.buffer, clause.op, slot, value),
            },
        };
        self.emit(check, origin);
    }

    /// Statements as written, except that one comes before the first that uses what it binds.
    fn in_order_of_need<'r>(&self, codes: Vec<(usize, &'r Code)>) -> Vec<(usize, &'r Code)> {
        let mut ordered: Vec<((usize, &Code), Vec<Symbol>)> = Vec::new();
        for entry @ (_, code) in codes {
            let first_user = |bound| ordered.iter().position(|(_, uses)| uses.contains(bound));
            let at = code.binds.iter().filter_map(first_user).min().unwrap_or(ordered.len());
            ordered.insert(at, (entry, self.session.variables_in(code.form)));
        }
        ordered.into_iter().map(|(entry, _)| entry).collect()
    }

    fn script(&mut self, code: &Code) -> Arc<Script> {
        let uses =
            self.session.variables_in(code.form).into_iter().map(|name| (name, self.bound(name, code.place))).collect();
        let binds = code.binds.iter().map(|&name| self.bind(name, code.place)).collect();
        Arc::new(Script::new(self.session, code, binds, uses))
    }

    fn actions(&mut self, rule: &Rule) {
        let codes = rule.actions.iter().filter_map(Statement::code);
        self.program.stops = codes.clone().any(|code| code.kind == CodeKind::Stop);
        for (_, code) in self.in_order_of_need(codes.filter(|code| code.kind != CodeKind::Stop).enumerate().collect()) {
            let script = self.script(code);
            self.program.scripts.push(script);
        }
        let acts_on = |buffer, sign: Option<Sign>| {
            rule.effects().any(|it| it.buffer == buffer && sign.is_none_or(|sign| it.sign == sign))
        };
        let read = rule.tests().filter(|test| test.sign == Sign::Chunk || test.says(sym::BUFFER, sym::FAILURE));
        let harvested = read.filter(|it| !acts_on(it.buffer, None) && self.session.is_harvested(it.buffer));
        let requested = rule.effects().filter(|part| part.sign == Sign::Request);
        let replaced = requested.filter(|part| !acts_on(part.buffer, Some(Sign::Clear)));
        self.program.implicit_clearings = harvested.chain(replaced).map(|part| part.buffer).collect();
        let clearings: Vec<_> = self.program.implicit_clearings.iter().map(|&it| Part::new(Sign::Clear, it)).collect();
        for part in rule.effects().chain(&clearings) {
            let action = self.action(part);
            self.program.actions.extend(action);
        }
        self.program.actions.sort_by_key(|action| -action.priority);
    }

    fn action(&mut self, part: &Part) -> Option<Action> {
        let chunk = part.chunk.map(|chunk| self.operand(chunk, part.place));
        let (mut entries, mut written, mut dynamic) = (Vec::new(), Spec::default(), false);
        for clause in &part.clauses {
            let named = self.operand(clause.slot, clause.places[0]);
            let (slot, op) = (clause.slot.written().symbol().unwrap_or(sym::T), clause.op);
            let value = self.operand(clause.value, clause.places[1]);
            let computed = matches!(value, Operand::Variable(variable) if variable >= self.program.first_computed);
            dynamic |= matches!(named, Operand::Variable(_)) || matches!(value, Operand::Constant(Value::Cons(_)));
            entries.push(Entry { slot, op, value, computed });
            written.tests.push(Test { slot, op, value: clause.value.written() });
        }
        if !written.is_plain() && part.sign != Sign::Request {
            let message = "this modification gives a slot twice or with a modifier, and will be ignored";
            let help = "give each slot once, without `-`, `<` or `>`; to empty a slot, set it to `nil`";
            self.session.warn(self.session.fault_at(part.place, "rule::modification", message, help));
            return None;
        }
        // An empty modification only keeps the buffer from being harvested.
        if part.sign == Sign::Chunk && part.declared.is_none() && chunk.is_none() && entries.is_empty() {
            return None;
        }
        let (sign, buffer, priority) = (part.sign, part.buffer, priority(part));
        let computes = entries.iter().any(|it| it.computed);
        let forewarns = sign == Sign::Request && self.session.kernel.registry.buffers[buffer.index()].forewarned;
        Some(Action {
            sign,
            buffer,
            chunk,
            priority,
            entries: entries.into(),
            dynamic,
            forewarns,
            settled: false,
            computes,
        })
    }
}

impl Session {
    /// Strict safety: a request needs its module to be free, unless the production queries the buffer itself.
    pub fn add_safety_queries(&self, rule: &mut Rule) {
        let requested = rule.effects().filter(|part| matches!(part.sign, Sign::Request | Sign::Modify));
        for buffer in requested.map(|part| part.buffer).collect::<Vec<_>>() {
            let queried = rule.tests().any(|test| (test.sign, test.buffer) == (Sign::Query, buffer));
            if !queried && !is_listed(self, DO_NOT_QUERY, buffer) {
                let [slot, value] = [sym::STATE, sym::FREE].map(|name| Term::Constant(name.into()));
                let clauses = vec![Clause { op: Op::Equal, slot, value, places: [None; 2] }];
                rule.conditions.push(Statement::Buffer(Part { clauses, ..Part::new(Sign::Query, buffer) }));
            }
        }
    }

    /// Whether a production that tests a buffer and leaves it alone clears it.
    pub fn is_harvested(&self, buffer: BufferId) -> bool {
        !is_listed(self, DO_NOT_HARVEST, buffer)
    }

    /// The variable that stands for a buffer's chunk, such as `=GOAL`, if any production has used it.
    pub fn buffer_variable(&self, buffer: BufferId) -> Option<Symbol> {
        self.symbols.find(&format!("={}", self.symbols.name(self.buffer(buffer).name)))
    }
}
