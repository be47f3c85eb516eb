//! Productions whose own conditions rule them out.

use mindfield_grammar::did_you_mean;
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::{Linter, needs_value};
use mindfield_runtime::procedural::{Clause, Part, Rule, Sign};
use mindfield_runtime::{Symbol, sym};

use super::clause::clause_text;

const BUFFER_STATES: [Symbol; 5] = [sym::EMPTY, sym::FULL, sym::FAILURE, sym::REQUESTED, sym::UNREQUESTED];
const MODULE_STATES: [Symbol; 3] = [sym::FREE, sym::BUSY, sym::ERROR];
/// The answers to one query that exclude each other.
const EXCLUSIVE: [[Symbol; 2]; 6] = [
    [sym::EMPTY, sym::FULL],
    [sym::EMPTY, sym::FAILURE],
    [sym::FULL, sym::FAILURE],
    [sym::EMPTY, sym::REQUESTED],
    [sym::REQUESTED, sym::UNREQUESTED],
    [sym::FREE, sym::BUSY],
];

pub(super) fn lint(linter: &mut Linter) {
    for (_, rule) in linter.rules.clone() {
        for part in rule.tests() {
            for (at, clause) in part.clauses.iter().enumerate() {
                if let Some((cause, help)) = impossibility(linter, rule, part, at) {
                    let message = format!("production `{}` can never match: {cause}", linter.shown(rule.name));
                    linter.hint(clause.places[0], "lint::never_matches", message, help);
                }
            }
        }
    }
}

fn impossibility(linter: &Linter, rule: &Rule, part: &Part, at: usize) -> Option<(String, String)> {
    let (clause, buffer) = (&part.clauses[at], linter.buffer_name(part.buffer));
    let clashes = |earlier: &&Clause| {
        earlier.slot == clause.slot
            && (excludes(linter, part, earlier, clause) || excludes(linter, part, clause, earlier))
    };
    if let Some(earlier) = part.clauses[..at].iter().find(clashes) {
        let cause =
            format!("`{}` and `{}` cannot both hold", clause_text(linter, earlier), clause_text(linter, clause));
        return Some((cause, "all tests of a production must hold at once; for either, write two productions".into()));
    }
    let value = clause.value.constant().filter(|_| part.sign == Sign::Query && clause.op == Op::Equal)?;
    let answers: &[Symbol] = match clause.slot.written().symbol()? {
        sym::BUFFER => &BUFFER_STATES,
        sym::STATE => &MODULE_STATES,
        _ => return None,
    };
    if !answers.iter().any(|&answer| value.is(answer)) {
        let known: Vec<_> = answers.iter().map(|&answer| linter.shown(answer)).collect();
        let help = did_you_mean(&linter.shown(value), &known, &format!("ask for `{}`", known.join("`, `")));
        return Some((format!("`{}` is never true", clause_text(linter, clause)), help));
    }
    let needs_chunk = rule.tests().any(|test| (test.sign, test.buffer) == (Sign::Chunk, part.buffer));
    (needs_chunk && (value.is(sym::EMPTY) || value.is(sym::FAILURE))).then(|| {
        let cause = format!("`={buffer}>` needs a chunk, and `{}` needs there to be none", clause_text(linter, clause));
        (cause, "remove one of the two".to_owned())
    })
}

/// Whether `b` fails whenever `a`, a test of the same slot, passes.
fn excludes(linter: &Linter, part: &Part, a: &Clause, b: &Clause) -> bool {
    let (first, second) = (a.value.written(), b.value.written());
    if a.value == b.value && a.op == Op::Equal {
        return matches!(b.op, Op::Not | Op::Less | Op::Greater);
    }
    match (part.sign, a.op, b.op) {
        (Sign::Query, Op::Equal, Op::Equal) => EXCLUSIVE.iter().any(|&[x, y]| first.is(x) && second.is(y)),
        (Sign::Query, ..) => false,
        (_, Op::Equal, _) if first.is_nil() => needs_value(b),
        _ if a.value.variable().or(b.value.variable()).is_some() => false,
        (_, Op::Equal, op) => !linter.session.compare(first, op, second),
        (_, Op::AtMost, Op::AtLeast) => linter.session.compare(first, Op::Less, second),
        (_, Op::Less | Op::AtMost, Op::Greater | Op::AtLeast) => linter.session.compare(first, Op::AtMost, second),
        _ => false,
    }
}
