//! Behaviours that share a mind, and would get in each other's way.

use mindfield_grammar::Diagnostic;
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::{needs_value, plain_slot, productions};
use mindfield_runtime::procedural::{Part, Rule, Sign};
use mindfield_runtime::{Session, Symbol, Value, sym};
use mindfield_scenario::{Behaviour, symbol_of};

/// The code of these warnings.
pub(crate) const CLASH: &str = "lint::clash";
/// The requests that set the legs going, each of which ends the last.
const WALKS: [&str; 4] = ["move", "follow", "flee", "travel"];
/// The buffers whose answers do not say who asked.
const ANSWERED: [&str; 7] = ["retrieval", "imaginal", "space", "belief", "patrol", "intent", "style"];

/// One behaviour's productions, and what its goal may come to hold. `None` is a value that is not known.
struct Thread<'a> {
    session: &'a Session,
    file: &'a str,
    rules: Vec<&'a Rule>,
    slots: Vec<(Symbol, Option<Value>)>,
}

impl<'a> Thread<'a> {
    fn of(session: &'a Session, behaviour: &'a Behaviour) -> Self {
        let is_own = |rule: &&Rule| {
            rule.place.is_some_and(|place| behaviour.files.iter().any(|it| it == session.lisp.source(place).name()))
        };
        let rules: Vec<_> = productions(session).into_iter().map(|(_, rule)| rule).filter(is_own).collect();
        let goal = session.chunk_named(behaviour.goal).into_iter().flat_map(|goal| session.chunk(goal).slots.to_vec());
        let changes = rules.iter().flat_map(|rule| rule.effects()).filter(|part| names(session, part, sym::GOAL));
        let written =
            changes.flat_map(|part| &part.clauses).filter_map(|it| Some((plain_slot(it)?, it.value.constant())));
        let slots = goal.map(|(slot, value)| (slot, Some(value))).chain(written).collect();
        Self { session, file: behaviour.files.last().map_or("", String::as_str), rules, slots }
    }

    /// Whether its goal may at some time pass a test.
    fn may_pass(&self, test: &Part) -> bool {
        test.clauses.iter().filter(|clause| needs_value(clause)).all(|clause| {
            let held = self.slots.iter().filter(|(slot, _)| plain_slot(clause).is_none_or(|tested| tested == *slot));
            held.into_iter().any(|(_, value)| match value.zip(clause.value.constant()) {
                Some((value, wanted)) => self.session.compare(value, clause.op, wanted),
                None => value.is_none_or(|value| value.is_true()),
            })
        })
    }

    /// Its first request to a buffer of which `matters` holds.
    fn request(&self, buffer: &str, matters: impl Fn(&Rule, &Part) -> bool) -> Option<(&'a Rule, &'a Part)> {
        let mut effects = self.rules.iter().flat_map(|rule| rule.effects().map(move |part| (*rule, part)));
        effects.find(|(rule, part)| {
            part.sign == Sign::Request && names(self.session, part, symbol_of(buffer)) && matters(rule, part)
        })
    }

    fn walk(&self) -> Option<(&'a Rule, &'a Part)> {
        self.request("body", |_, part| WALKS.iter().any(|walk| part.says(symbol_of("cmd"), symbol_of(walk))))
    }

    fn warning(&self, part: &Part, message: String, help: impl Into<String>) -> Diagnostic {
        self.session.lisp.locate(Diagnostic::warning(CLASH, message).with_help(help), part.place)
    }

    /// Where its productions may take the other's goal for their own.
    fn takes_goal(&self, other: &Self) -> Option<Diagnostic> {
        let tests = self.rules.iter().flat_map(|rule| rule.tests().map(move |part| (rule, part)));
        let mut loose = tests.filter(|(_, part)| {
            part.sign == Sign::Chunk && names(self.session, part, sym::GOAL) && other.may_pass(part)
        });
        let (rule, test) = loose.next()?;
        let more = match loose.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let message = format!("`{}`{more} can match the goal of `{}`", self.session.shown(rule.name), other.file);
        Some(self.warning(test, message, "test a slot that only its own goal has filled: `isa` alone tests nothing"))
    }

    /// Where it may throw away an answer that the other is waiting for.
    fn takes_answer(&self, other: &Self, buffer: &str) -> Option<Diagnostic> {
        other.request(buffer, |_, _| true)?;
        let waits = |rule: &Rule, request: &Part| {
            let mut tests = rule.tests().filter(|test| test.buffer == request.buffer);
            tests.any(|test| {
                let mut clauses = test.clauses.iter();
                test.sign == Sign::Chunk
                    || test.says(sym::BUFFER, sym::EMPTY)
                    || test.says(sym::BUFFER, sym::FAILURE)
                    || clauses.any(|clause| clause.op == Op::Not && clause.value.written().is(sym::FULL))
            })
        };
        let (rule, request) = self.request(buffer, |rule, request| !waits(rule, request))?;
        let name = self.session.shown(rule.name);
        let message = format!("`{name}` can clear from `{buffer}` what `{}` has asked for", other.file);
        Some(self.warning(request, message, format!("wait for its turn, with `?{buffer}> state free - buffer full`")))
    }

    fn takes_legs(&self, other: &Self) -> Option<Diagnostic> {
        let ((rule, request), (rival, _)) = self.walk().zip(other.walk())?;
        let [name, rival] = [rule, rival].map(|rule| self.session.shown(rule.name));
        let message = format!("`{name}` moves the body, and so does `{rival}` of `{}`", other.file);
        Some(self.warning(request, message, "each move ends the last: let only one behaviour use the legs"))
    }
}

fn names(session: &Session, part: &Part, buffer: Symbol) -> bool {
    session.buffer(part.buffer).name == buffer
}

/// A warning for each way in which two of a mind's behaviours clash.
pub(crate) fn clashes(session: &Session, behaviours: &[Behaviour]) -> Vec<Diagnostic> {
    let threads: Vec<_> = behaviours.iter().map(|behaviour| Thread::of(session, behaviour)).collect();
    let mut found = Vec::new();
    for (at, later) in threads.iter().enumerate() {
        for earlier in &threads[..at] {
            found.extend(later.takes_legs(earlier));
            for (one, other) in [(later, earlier), (earlier, later)] {
                found.extend(one.takes_goal(other));
                found.extend(ANSWERED.iter().filter_map(|buffer| one.takes_answer(other, buffer)));
            }
        }
    }
    found
}
