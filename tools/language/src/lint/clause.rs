//! The parts of a hint that speak of one test of a slot.

use mindfield_grammar::nearest;
use mindfield_runtime::Symbol;
use mindfield_runtime::chunk::Op;
use mindfield_runtime::lint::Linter;
use mindfield_runtime::procedural::Clause;

/// A clause as it is written.
pub(super) fn clause_text(linter: &Linter, clause: &Clause) -> String {
    let modifier = if clause.op == Op::Equal { String::new() } else { linter.shown(clause.op.symbol()) + " " };
    format!("{modifier}{} {}", linter.shown(clause.slot.written()), linter.shown(clause.value.written()))
}

/// The name among `known` of which `name` may be a misspelling. Names that differ only in their number are none.
pub(super) fn meant_name(linter: &Linter, name: Symbol, known: impl Iterator<Item = Symbol>) -> Option<String> {
    nearest(&linter.shown(name), known.filter(|it| it.numbered(0) != name.numbered(0)).map(|it| linter.shown(it)))
}
