//! Slips of one character that leave a model well formed: a wrong sign, or a name that stands only once.

use indexmap::{IndexMap, IndexSet};
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::{Linter, is_workspace, plain_slot};
use mindfield_runtime::procedural::{Clause, Part, Rule, Sign};
use mindfield_runtime::{Symbol, Value, sym};

use super::clause::{clause_text, meant_name};

/// The code of a hint that has no place, since a chunk has none. Its message begins with the name.
pub(crate) const LONE_VALUE: &str = "lint::lone_value";
/// How many names are compared, since that takes time in the square of their number.
const MAX_NAMES: usize = 1000;
/// How many calls of undefined functions are compared with every function.
const MAX_CALLS: usize = 100;

pub(super) fn lint(linter: &mut Linter) {
    for (_, rule) in linter.rules.clone() {
        rule.tests().for_each(|part| query_as_test(linter, part));
        lone_variables(linter, rule);
        dropped_slot(linter, rule);
    }
    lone_values(linter);
    unknown_functions(linter);
}

/// A call of a function that is not defined, and is a slip away from one that is. Any other may be in another file.
fn unknown_functions(linter: &mut Linter) {
    let calls: IndexSet<_> = linter.session.lisp.undefined_calls().take(MAX_CALLS).collect();
    let known = if calls.is_empty() { Vec::new() } else { linter.session.function_names() };
    for (name, place) in calls {
        let name = linter.shown(name);
        let doubles_last =
            |known: &str| name.strip_prefix(known).is_some_and(|last| last.len() == 1 && known.ends_with(last));
        if let Some(near) = known.iter().find(|known| is_slip(&name, known) || doubles_last(known)) {
            let message = format!("the function `{name}` is not defined");
            linter.hint(Some(place), "lint::unknown_function", message, format!("did you mean `{near}`?"));
        }
    }
}

/// `=visual> state free`, for `?visual>`.
fn query_as_test(linter: &mut Linter, part: &Part) {
    let is_query = |clause: &&Clause| {
        let answers: &[Symbol] = match plain_slot(clause) {
            Some(sym::STATE) => &[sym::FREE, sym::BUSY, sym::ERROR],
            Some(sym::BUFFER) => &[sym::EMPTY, sym::FULL, sym::FAILURE, sym::REQUESTED, sym::UNREQUESTED],
            _ => &[],
        };
        let is_held = |value| {
            linter.session.memory().into_iter().any(|id| linter.session.chunk(id).slots.iter().any(|it| it.1 == value))
        };
        clause.value.constant().is_some_and(|value| answers.iter().any(|&answer| value.is(answer)) && !is_held(value))
    };
    let is_test = part.sign == Sign::Chunk && !is_workspace(linter.session, part.buffer);
    if let Some(clause) = part.clauses.iter().filter(|_| is_test).find(is_query) {
        let (buffer, clause) = (linter.buffer_name(part.buffer), clause_text(linter, clause));
        let message = format!("`{clause}` looks like a query, but `={buffer}>` tests the slots of a chunk");
        linter.hint(part.place, "lint::query_as_test", message, format!("did you mean `?{buffer}>`?"));
    }
}

/// A variable that stands once, and so only tests that its slot is filled, beside one that is nearly the same.
fn lone_variables(linter: &mut Linter, rule: &Rule) {
    let mut uses = IndexMap::<Symbol, Vec<&Clause>>::new();
    for clause in rule.tests().chain(rule.effects()).flat_map(|part| &part.clauses) {
        [clause.slot, clause.value]
            .iter()
            .filter_map(|it| it.variable())
            .for_each(|it| uses.entry(it).or_default().push(clause));
    }
    for (&name, clauses) in uses.iter().filter(|(_, clauses)| clauses.len() == 1) {
        let shown = linter.shown(name);
        let others = uses.keys().copied().filter(|&other| other != name && is_slip(&shown, &linter.shown(other)));
        // Its Lisp forms may use it too.
        let is_alone = |id| {
            linter
                .session
                .production_text(id, &[])
                .to_lowercase()
                .split([' ', '\n', '(', ')'])
                .filter(|it| *it == shown)
                .count()
                == 1
        };
        if let Some(near) = meant_name(linter, name, others)
            && linter.rules.iter().any(|(id, own)| own.name == rule.name && is_alone(*id))
        {
            let message =
                format!("`{shown}` stands only once in `{}`, so it is compared with nothing", linter.shown(rule.name));
            linter.hint(clauses[0].places[1], "lint::lone_variable", message, format!("did you mean `{near}`?"));
        }
    }
}

/// Whether one word is the other with a letter dropped, added or swapped with the next. Words that differ in a letter,
/// as `=x-pos` and `=y-pos` do, are mostly meant to.
fn is_slip(one: &str, other: &str) -> bool {
    let [mut short, mut long] = [one, other].map(|word| word.chars().collect::<Vec<_>>());
    if short.len() > long.len() {
        (short, long) = (long, short);
    }
    let Some(at) = (0..short.len()).find(|&at| short[at] != long[at]) else { return false };
    match long.len() - short.len() {
        0 if at + 1 < long.len() => long.swap(at, at + 1),
        1 => _ = long.remove(at),
        _ => {}
    }
    short == long && short.len() > 2 && !other.contains(char::is_numeric)
}

/// A name that one memory alone holds and nothing else mentions, beside one that is nearly the same and better known.
fn lone_values(linter: &mut Linter) {
    let session = linter.session;
    let mut counts = IndexMap::<Symbol, usize>::new();
    let held = session
        .memory()
        .into_iter()
        .flat_map(|id| session.chunk(id).slots.iter().map(|it| it.1).chain([session.chunk(id).name.into()]));
    let clauses =
        linter.rules.iter().flat_map(|(_, rule)| rule.tests().chain(rule.effects())).flat_map(|it| &it.clauses);
    for name in held.chain(clauses.filter_map(|it| it.value.constant())).filter_map(Value::symbol) {
        *counts.entry(name).or_default() += 1;
    }
    let words: Vec<_> =
        counts.iter().take(MAX_NAMES).map(|(&name, &count)| (name, linter.shown(name), count)).collect();
    for id in session.memory().into_iter().take(MAX_NAMES) {
        let chunk = session.chunk(id);
        for name in chunk.slots.iter().filter_map(|it| it.1.symbol()).filter(|it| counts[it] == 1) {
            let shown = linter.shown(name);
            let is_unknown = !linter.usage.task_words.contains(&name)
                && session.chunk_named(name).is_none_or(|it| session.chunk(it).slots.is_empty());
            let near = words.iter().find(|(_, word, count)| is_unknown && *count > 1 && is_slip(&shown, word));
            if let Some((_, near, _)) = near {
                let message = format!("`{shown}` stands in `{}` and nowhere else", linter.shown(chunk.name));
                linter.hint(None, LONE_VALUE, message, format!("did you mean `{near}`?"));
            }
        }
    }
}

/// `+goal>` for `=goal>`: the model's one new goal lacks a slot that the old one had, and that is tested.
fn dropped_slot(linter: &mut Linter, rule: &Rule) {
    let is_on_goal = |part: &&Part| linter.session.buffer(part.buffer).name == sym::GOAL;
    let is_new_goal = |part: &&Part| is_on_goal(part) && part.sign == Sign::Request && part.chunk.is_none();
    let Some((old, new)) = rule.tests().find(is_on_goal).zip(rule.effects().find(is_new_goal)) else { return };
    let rules = || linter.rules.iter().map(|(_, rule)| rule);
    if rules().flat_map(|rule| rule.effects()).filter(is_new_goal).count() > 1
        || new.declared.is_some_and(|it| old.declared != Some(it))
    {
        return;
    }
    let given = |slot| new.clauses.iter().find(|it| plain_slot(it) == Some(slot)).map(|it| it.value.written());
    let needed = |part: &Part| -> Vec<Symbol> {
        let filled = part.clauses.iter().filter(|it| it.op == Op::Equal && it.value.written().is_true());
        filled.filter_map(plain_slot).filter(|&slot| given(slot).is_none()).collect()
    };
    let is_fitting = |part: &Part| {
        let constants = part.clauses.iter().filter(|it| it.op == Op::Equal && it.value.variable().is_none());
        let fits: Vec<_> = constants.filter_map(|it| Some(given(plain_slot(it)?)? == it.value.written())).collect();
        !fits.is_empty() && !fits.contains(&false)
    };
    // A slot that some action fills may well be filled again before a later production tests it.
    let is_filled_again = |slot| {
        let changes = rules().flat_map(|rule| rule.effects()).filter(is_on_goal).flat_map(|it| &it.clauses);
        new.declared.is_some() && changes.filter_map(plain_slot).any(|it| it == slot)
    };
    let tests = rules().flat_map(|rule| rule.tests()).filter(is_on_goal).filter(|it| it.sign == Sign::Chunk);
    let mut lost = tests.flat_map(|part| {
        let is_near = std::ptr::eq(part, old) || is_fitting(part);
        needed(part).into_iter().filter(move |&slot| is_near || !is_filled_again(slot))
    });
    let is_first_goal = || {
        let chunks = linter.session.mind.chunks.ids().map(|id| linter.session.chunk(id));
        chunks.filter(|it| !it.slots.is_empty()).any(|chunk| chunk.slots.iter().all(|it| given(it.0) == Some(it.1)))
    };
    let slot = lost.next().filter(|_| !is_first_goal());
    drop(lost);
    if let Some(slot) = slot {
        let message = format!("`+goal>` makes a new goal without `{}`, which is tested", linter.shown(slot));
        linter.hint(
            new.place,
            "lint::dropped_slot",
            message,
            "to change the goal and keep its other slots, write `=goal>`",
        );
    }
}
