//! The `loop` macro.
use super::super::operator::Operator;
pub(super) const TABLE: &[Operator] = &[];
