//! Testing one production against the buffers.

use super::operand::Operand;
use super::program::Check;
use super::{CodeKind, MIN_SIMILARITY, ProductionId, search};
use crate::core::buffer::BufferId;
use crate::core::chunk::{NO_SLOTS, Op, Slots};
use crate::core::declarative::similarity;
use crate::core::sym;
use crate::lisp::{Place, Result, Session, Symbol, Value};

/// A value that passed a test only by being similar, under `:ppm`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Near {
    pub buffer: BufferId,
    pub slot: Symbol,
    pub wanted: Value,
    pub found: Value,
    pub similarity: f32,
}

/// A production that matches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Its variables, with their values. Those that only an action binds are left out.
    pub bindings: Vec<(Symbol, Value)>,
    /// The sum of the similarities of the values that matched only partly, under `:ppm`.
    pub similarity: f32,
    pub(super) near: Vec<Near>,
}

/// The first test of a production that fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Which of the rule's conditions.
    pub condition: usize,
    /// Which of that condition's clauses; none if its buffer is empty or it is Lisp.
    pub clause: Option<usize>,
    /// Where that is written.
    pub place: Option<Place>,
    /// The buffer that was looked at.
    pub buffer: Option<BufferId>,
    /// The slot or query, with any variable replaced.
    pub slot: Value,
    /// The value that it was compared with; `nil` where a variable would have taken any.
    pub wanted: Value,
    /// What the slot held.
    pub found: Value,
    /// How many checks passed before it.
    pub passed: usize,
    /// How many checks the production has.
    pub checks: usize,
    /// What is wrong, in a sentence.
    pub reason: String,
}

fn dynamic_value(session: &Session, buffer: BufferId, slot: Value) -> Value {
    slot.symbol().map_or(Value::Nil, |slot| *View::new(session).slot(buffer, slot))
}

/// The buffers as matching sees them. It remembers the last one's slots, since tests of a buffer come together.
pub(super) struct View<'s> {
    pub session: &'s Session,
    buffer: BufferId,
    slots: &'s Slots,
}

impl<'s> View<'s> {
    #[inline(always)]
    pub fn new(session: &'s Session) -> Self {
        Self { session, buffer: BufferId(u8::MAX), slots: &NO_SLOTS }
    }

    /// A slot's value, which is `nil` if the buffer is empty.
    #[inline(always)]
    pub fn slot(&mut self, buffer: BufferId, slot: Symbol) -> &'s Value {
        self.slots(buffer).place(slot)
    }

    /// A buffer's slots, of which an empty one has none.
    #[inline(always)]
    pub fn slots(&mut self, buffer: BufferId) -> &'s Slots {
        if self.buffer != buffer {
            self.buffer = buffer;
            self.slots = self.session.buffer_chunk(buffer).map_or(&NO_SLOTS, |chunk| &chunk.slots);
        }
        self.slots
    }

    /// Runs checks until one fails or needs Lisp, and gives that one with those after it.
    #[inline(always)]
    pub fn run<'c>(&mut self, mut checks: &'c [Check], bindings: &mut [Value]) -> &'c [Check] {
        while let [check, later @ ..] = checks {
            let passes = match *check {
                Check::Compare(buffer, op, slot, ref wanted) => {
                    self.session.relates(self.slot(buffer, slot), op, wanted.place(bindings))
                }
                Check::Bind(buffer, variable, slot) => {
                    let value = self.slot(buffer, slot);
                    bindings[usize::from(variable)] = *value;
                    value.is_true()
                }
                _ => passes_rarer(self.session, check, bindings),
            };
            if !passes {
                break;
            }
            checks = later;
        }
        checks
    }
}

#[inline(never)]
fn passes_rarer(session: &Session, check: &Check, bindings: &mut [Value]) -> bool {
    match *check {
        Check::Full(buffer) => session.buffer(buffer).chunk.is_some(),
        Check::Failed(buffer) => session.buffer(buffer).failed && session.buffer(buffer).chunk.is_none(),
        Check::Query { buffer, query, ref value, expected, .. } => {
            session.peek(buffer, query, value.value(bindings)) == Some(expected)
        }
        Check::Script(ref script) => script.passes_without_lisp(bindings),
        _ => passes_indirect(session, check, bindings),
    }
}

#[inline(never)]
fn passes_indirect(session: &Session, check: &Check, bindings: &mut [Value]) -> bool {
    let (variable, value) = match *check {
        Check::CompareDynamic(buffer, slot, op, ref wanted) => {
            let found = dynamic_value(session, buffer, bindings[usize::from(slot)]);
            return session.compare(found, op, wanted.value(bindings));
        }
        Check::BindName(buffer, variable) => (variable, session.buffer_chunk(buffer).map(|chunk| chunk.name).into()),
        Check::BindDynamic(buffer, slot, variable) => {
            (variable, dynamic_value(session, buffer, bindings[usize::from(slot)]))
        }
        _ => return false,
    };
    bindings[usize::from(variable)] = value;
    value.is_true()
}

/// Tests a production, with its variables on the stack of bindings from `base`. Gives the check that fails.
pub(super) fn test(
    session: &mut Session,
    id: ProductionId,
    base: usize,
    near: &mut Vec<Near>,
) -> Result<Option<usize>> {
    let mut displaced = search::Displaced::default();
    let failed = run_checks(session, id, base, near, &mut displaced);
    displaced.restore(session);
    failed
}

#[inline(always)]
fn run_checks(
    session: &mut Session,
    id: ProductionId,
    base: usize,
    near: &mut Vec<Near>,
    displaced: &mut search::Displaced,
) -> Result<Option<usize>> {
    let mut from = 0;
    loop {
        let mut bindings = std::mem::take(&mut session.mind.procedural.bindings);
        let program = session.mind.procedural.program(id);
        if bindings.len() < base + program.variables.len() {
            bindings.resize(base + program.variables.len(), Value::Nil);
        }
        let left = View::new(session).run(&program.checks[from..], &mut bindings[base..]).len();
        let stopped = (left > 0).then(|| program.checks.len() - left);
        session.mind.procedural.bindings = bindings;
        let Some(at) = stopped else { return Ok(None) };
        let passes = match &session.mind.procedural.program(id).checks[at] {
            Check::Script(script) => match (script.clone(), script.kind) {
                (script, CodeKind::Eval | CodeKind::SafeEval) => script.evaluate(session, base)?.is_true(),
                (script, _) => script.bind(session, base)?,
            },
            &Check::Query { buffer, query, value, expected, acts: true } => {
                session.ask(buffer, query, value.value(&session.mind.procedural.bindings[base..]))? == expected
            }
            Check::Search { .. } => search::run(session, id, at, base, near, displaced)?,
            _ if session.mind.procedural.tuning.mismatch_scale.is_none() => false,
            _ => is_near(session, id, at, base, near)?,
        };
        if !passes {
            return Ok(Some(at));
        }
        from = at + 1;
    }
}

/// The buffer, slot, modifier, wanted value and found value of a check.
fn operands(session: &Session, check: &Check, base: usize) -> (Option<BufferId>, Value, Op, Value, Value) {
    let bindings = &session.mind.procedural.bindings[base..];
    let (buffer, slot, op, wanted) = match *check {
        Check::Script(_) => return (None, Value::Nil, Op::Equal, Value::Nil, Value::Nil),
        Check::Full(buffer) | Check::BindName(buffer, _) | Check::Search { buffer, .. } => {
            (buffer, Value::Nil, Op::Equal, Value::Nil)
        }
        Check::Failed(buffer) => return (Some(buffer), sym::BUFFER.into(), Op::Equal, sym::FAILURE.into(), Value::Nil),
        Check::Query { buffer, query, value, expected, .. } => {
            let op = if expected { Op::Equal } else { Op::Not };
            return (Some(buffer), query.into(), op, value.value(bindings), Value::Nil);
        }
        Check::Compare(buffer, op, slot, wanted) => (buffer, slot.into(), op, wanted.value(bindings)),
        Check::CompareDynamic(buffer, slot, op, wanted) => {
            (buffer, Operand::Variable(slot).value(bindings), op, wanted.value(bindings))
        }
        Check::Bind(buffer, _, slot) => (buffer, slot.into(), Op::Not, Value::Nil),
        Check::BindDynamic(buffer, slot, _) => (buffer, Operand::Variable(slot).value(bindings), Op::Not, Value::Nil),
    };
    (Some(buffer), slot, op, wanted, dynamic_value(session, buffer, slot))
}

#[cold]
pub(super) fn is_near(
    session: &mut Session,
    id: ProductionId,
    at: usize,
    base: usize,
    near: &mut Vec<Near>,
) -> Result<bool> {
    let check = &session.mind.procedural.program(id).checks[at];
    let (Some(buffer), Value::Symbol(slot), Op::Equal, wanted, found) = operands(session, check, base) else {
        return Ok(false);
    };
    if wanted.is_nil() || found.is_nil() {
        return Ok(false);
    }
    let similarity =
        Some(similarity(session, wanted, found)?).filter(|&it| it > session.float_parameter(MIN_SIMILARITY));
    near.extend(similarity.map(|similarity| Near { buffer, slot, wanted, found, similarity }));
    Ok(similarity.is_some())
}

/// Describes the check at which a production failed, while its bindings are still in place.
pub(super) fn mismatch(session: &Session, id: ProductionId, at: usize, base: usize) -> Mismatch {
    let (rule, program) = (session.mind.procedural.rule(id), session.mind.procedural.program(id));
    let (check, (condition, clause)) = (&program.checks[at], program.origins[at]);
    let (buffer, slot, op, wanted, mut found) = operands(session, check, base);
    let is_query = matches!(check, Check::Query { .. } | Check::Failed(_));
    let member = search::searches(session, id).find(|it| Some(it.0) == buffer && !is_query);
    let member = member.and_then(|it| session.chunk_named(session.mind.procedural.bindings[base + usize::from(it.1)]));
    if let Some((member, slot)) = member.zip(slot.symbol()) {
        found = session.chunk(member).get(slot);
    }
    let (statement, shown) = (&rule.conditions[condition], |value: Value| session.shown(value));
    let name = buffer.map(|buffer| shown(session.buffer(buffer).name.into())).unwrap_or_default();
    let reason = match check {
        Check::Script(_) => format!("`{}` gave nil", shown(statement.code().map(|code| code.form).into())),
        Check::Full(_) | Check::BindName(..) => format!("the `{name}` buffer holds no chunk"),
        Check::Search { .. } => format!("the set of the `{name}` buffer holds no chunk"),
        Check::Query { .. } | Check::Failed(_) => {
            format!("`{} {}` is {} for the `{name}` buffer", shown(slot), shown(wanted), op == Op::Not)
        }
        _ => {
            let relation = ["be", "not be", "be below", "be above", "be at most", "be at least"][op as usize];
            let held = |value: Value| value.filled().map_or("empty".to_owned(), |value| format!("`{}`", shown(value)));
            let of_set =
                |member| format!(" in `{}`, the nearest chunk of its set", session.shown(session.chunk(member).name));
            let (wanted, found, of_set) = (held(wanted), held(found), member.map(of_set).unwrap_or_default());
            format!("slot `{}` of `{name}` must {relation} {wanted}, and is {found}{of_set}", shown(slot))
        }
    };
    let part_place = |part: &super::Part| clause.and_then(|at| part.clauses[at].places[0]).or(part.place);
    let place = statement.part().and_then(part_place).or(statement.code().and_then(|code| code.place)).or(rule.place);
    Mismatch { condition, clause, place, buffer, slot, wanted, found, passed: at, checks: program.checks.len(), reason }
}

/// The values that a matching production's conditions bound.
pub(super) fn bound_values(session: &Session, id: ProductionId, base: usize) -> Vec<(Symbol, Value)> {
    let procedural = &session.mind.procedural;
    let program = procedural.program(id);
    let in_conditions =
        program.variables.len() - program.scripts.iter().map(|script| script.binds.len()).sum::<usize>();
    program.variables[..in_conditions].iter().copied().zip(procedural.bindings[base..].iter().copied()).collect()
}

impl Session {
    /// Tests a production against the buffers as they are now, whether or not it is disabled. Any Lisp in its
    /// conditions is evaluated, and nothing else changes.
    pub fn try_production(&mut self, id: ProductionId) -> Result<std::result::Result<Instance, Mismatch>> {
        let (base, mut near) = (self.mind.procedural.bindings.len(), Vec::new());
        let orders = std::mem::take(&mut self.mind.procedural.orders.0);
        #[expect(clippy::result_large_err, reason = "only explanations come this way, never the cycle")]
        let outcome = test(self, id, base, &mut near).map(|failed| match failed {
            Some(at) => Err(mismatch(self, id, at, base)),
            None => Ok(Instance {
                bindings: bound_values(self, id, base),
                similarity: near.iter().map(|it| it.similarity).sum(),
                near,
            }),
        });
        self.mind.procedural.bindings.truncate(base);
        self.mind.procedural.orders.0 = orders;
        outcome
    }
}
