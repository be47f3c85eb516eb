//! Commands for chunk specs, which Lisp sees as lists: `(:chunk-spec (MODIFIER SLOT VALUE) ...)`.

use crate::core::chunk::{Op, Spec, Test};
use crate::lisp::{Command, Result, Session, Value, arg};

crate::lisp::symbols! { CHUNK_SPEC = ":CHUNK-SPEC" }

pub(super) const COMMANDS: &[Command] = &[
    Command::new("define-chunk-spec", "&rest tests", "A spec: slot tests, as in a request.", |session, given| {
        let spec = session.parse_spec(given[0], true)?;
        Ok(session.spec_value(&spec))
    })
    .quoting_rest(),
    Command::new("chunk-name-to-chunk-spec", "chunk", "A spec with a chunk's contents.", |session, given| {
        let slots = session.ordered_slots(&session.chunk(session.known_chunk(given[0], None)?).slots);
        Ok(session.spec_value(&slots.into_iter().collect()))
    }),
    Command::new("chunk-spec-slots", "spec", "The slots that a spec tests.", |session, given| {
        let spec = session.spec_argument(given[0])?;
        let slots: indexmap::IndexSet<_> = spec.tests.iter().map(|test| test.slot).collect();
        Ok(session.name_list(slots.into_iter().rev().collect()))
    }),
    Command::new("slot-in-chunk-spec-p", "spec slot", "Whether a spec tests a slot.", |session, given| {
        Ok(session.spec_argument(given[0])?.tests.iter().any(|test| given[1].is(test.slot)).then_some(given[1]).into())
    }),
    Command::new(
        "chunk-spec-slot-spec",
        "spec &optional slot",
        "A spec's tests, or those of one slot, each as `(MODIFIER SLOT VALUE)`.",
        |session, given| {
            let mut spec = session.spec_argument(given[0])?;
            spec.tests.retain(|test| arg(given, 1).symbol().is_none_or(|slot| slot == test.slot));
            Ok(test_list(session, &spec))
        },
    ),
    Command::new("spec-slot-op", "test", "A test's modifier.", |session, given| Ok(part(session, given[0], 0))),
    Command::new("spec-slot-name", "test", "A test's slot.", |session, given| Ok(part(session, given[0], 1))),
    Command::new("spec-slot-value", "test", "A test's value.", |session, given| Ok(part(session, given[0], 2))),
    Command::new("chunk-spec-to-chunk-def", "spec", "A spec as a definition for `define-chunks`.", |session, given| {
        let spec = Some(session.spec_argument(given[0])?).filter(Spec::is_plain);
        let spec = spec.ok_or_else(|| session.expected("a spec without modifiers", given[0]))?;
        Ok(session.lisp.list(spec.slot_tests().flat_map(|test| [test.slot.into(), test.value])))
    }),
    Command::new("match-chunk-spec-p", "chunk spec", "Whether a chunk passes a spec.", |session, given| {
        let (chunk, spec) = (session.known_chunk(given[0], None)?, session.spec_argument(given[1])?);
        Ok(session.matches(&session.chunk(chunk).slots, &spec).into())
    }),
    Command::new("test-for-clear-request", "spec", "Whether a spec is a request to `clear`.", |session, given| {
        Ok(session.spec_argument(given[0])?.is_clear_request().into())
    }),
    Command::new(
        "find-matching-chunks",
        "spec &key chunks",
        "Those of some chunks, or of all, that pass a spec.",
        |session, given| {
            let among = super::Keys::parse(session, &given[1..], &[":CHUNKS"])?
                .get(":CHUNKS")
                .filter(|it| it.symbol().is_none());
            let spec = session.spec_argument(given[0])?;
            let mut chunks: Vec<_> = match among {
                Some(names) => session.lisp.items(names).filter_map(|name| session.chunk_named(name)).collect(),
                None => session.mind.chunks.ids().collect(),
            };
            chunks.retain(|&chunk| session.matches(&session.chunk(chunk).slots, &spec));
            Ok(session.chunk_list(chunks.into_iter().rev()))
        },
    ),
    Command::new(
        "verify-single-explicit-value",
        "spec slot module command",
        "The value that a spec gives a slot, if it gives just one and without a modifier.",
        |session, given| {
            let spec = session.spec_argument(given[0])?;
            match spec.tests.iter().filter(|test| given[1].is(test.slot)).collect::<Vec<_>>()[..] {
                [only] if only.op == Op::Equal && !session.is_variable(only.value) => {
                    Ok(session.lisp.values(&[only.value, Value::T]))
                }
                _ => {
                    Err(session
                        .expected(&format!("a request with one value for `{}`", session.shown(given[1])), given[3]))
                }
            }
        },
    ),
    Command::new(
        "chunk-spec-variable-p",
        "value",
        "Whether a value is a name that begins with `=`.",
        |session, given| Ok(session.is_variable(given[0]).into()),
    ),
    Command::new("chunk-spec-to-id", "spec", "The spec itself, which is plain data and needs no id.", |_, given| {
        Ok(given[0])
    }),
    Command::new("release-chunk-spec-id", "id", "Does nothing.", |_, _| Ok(Value::T)),
    Command::new("slot-spec-modifier", "test", "As `spec-slot-op`.", |session, given| Ok(part(session, given[0], 0))),
    Command::new("slot-spec-slot", "test", "As `spec-slot-name`.", |session, given| Ok(part(session, given[0], 1))),
    Command::new("slot-spec-value", "test", "As `spec-slot-value`.", |session, given| Ok(part(session, given[0], 2))),
    Command::new(
        "printed-chunk-spec",
        "spec &optional flat",
        "A spec as a string, on several lines or on one.",
        |session, given| {
            let spec = session.spec_argument(given[0])?;
            Ok(session.lisp.string(&session.spec_text(&spec, arg(given, 1).is_true())))
        },
    ),
    Command::new("pprint-chunk-spec", "spec", "Prints a spec, a test to a line.", |session, given| {
        for test in session.spec_argument(given[0])?.tests {
            session.command_output(|session| session.test_line(test.op, test.slot.into(), test.value))?;
        }
        Ok(Value::Nil)
    }),
];

fn part(session: &Session, test: Value, index: usize) -> Value {
    session.lisp.items(test).nth(index).unwrap_or_default()
}

impl Session {
    /// One test as it stands in a printed production.
    pub(in crate::core) fn test_line(&self, op: Op, slot: Value, value: Value) -> String {
        let modifier = if op == Op::Equal { "".into() } else { self.symbols.name(op.symbol()) };
        format!("    {modifier:<2} {} {}", self.prin1(slot), self.prin1(value))
    }

    /// A spec's tests, each on a line of its own, or else all on one.
    pub fn spec_text(&self, spec: &Spec, flat: bool) -> String {
        let lines = spec.tests.iter().map(|test| self.test_line(test.op, test.slot.into(), test.value));
        match flat {
            true => lines.map(|line| line.trim_start().replacen("  ", " ", 1)).collect::<Vec<_>>().join(" "),
            false => lines.map(|line| line + "\n").collect(),
        }
    }

    /// A spec as Lisp sees it.
    pub fn spec_value(&mut self, spec: &Spec) -> Value {
        let tests = test_list(self, spec);
        self.lisp.cons(CHUNK_SPEC.into(), tests)
    }

    /// An argument that is a spec, or a list of tests to make one from.
    pub(in crate::core) fn spec_argument(&mut self, value: Value) -> Result<Spec> {
        let Some((Value::Symbol(CHUNK_SPEC), tests)) = self.lisp.uncons(value) else {
            return match value {
                Value::Cons(_) | Value::Nil => Ok(self.parse_spec(value, true)?),
                _ => Err(self.expected("a chunk spec or a list of slots and values", value)),
            };
        };
        let read = |test| {
            let [op, slot, value] = [0, 1, 2].map(|index| part(self, test, index));
            Some(Test { op: Op::of(op)?, slot: slot.symbol()?, value })
        };
        let tests = self.lisp.items(tests).map(read).collect::<Option<_>>();
        Ok(Spec { tests: tests.ok_or_else(|| self.expected("a chunk spec", value))?, settled: false })
    }
}

fn test_list(session: &mut Session, spec: &Spec) -> Value {
    let triple = |test: &Test| session.lisp.list([test.op.symbol().into(), test.slot.into(), test.value]);
    let tests: Vec<_> = spec.tests.iter().map(triple).collect();
    session.lisp.list(tests)
}
