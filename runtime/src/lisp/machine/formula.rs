//! Remembered answers of a function that only calculates, as most similarity hooks do.
//!
//! Invariant: an answer is what a call would give. Code never changes, the function has no effects, and all that it
//! reads besides its arguments is checked before each answer.

use std::sync::Arc;

use super::super::Lisp;
use super::super::globals::{Cell, Globals};
use super::super::object::Function;
use super::code::{Callee, Lambda, Op, Otherwise};
use crate::lisp::{Result, Session, Value};

const PLACES: usize = 256;
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// The function that was asked about last.
pub(in crate::lisp) struct Formula {
    code: Arc<Lambda>,
    /// The global variables that it reads, with the values that the answers rest on.
    globals: Vec<(Cell, Value)>,
    /// Two arguments and their answer, each in the one place that the arguments hash to. Empty if it is no formula.
    answers: Vec<Option<[Value; 3]>>,
}

/// Whether a value has no parts that could change, and outlives any collection.
const fn is_immediate(value: Value) -> bool {
    !matches!(value, Value::Cons(_) | Value::Object(_))
}

impl Formula {
    #[cold]
    fn new(code: &Arc<Lambda>, globals: &Globals) -> Self {
        let mut read = Vec::new();
        let only_calculates = code.ops.iter().zip(&code.notes).all(|(op, note)| match *op {
            _ if matches!(note.otherwise, Otherwise::Call { callee: Callee::Global(_), .. }) => false,
            Op::Global { cell, .. } => {
                read.push((cell, globals[cell].value));
                is_immediate(globals[cell].value)
            }
            Op::Move { .. } | Op::Add { .. } | Op::Subtract { .. } | Op::Unary { .. } | Op::Binary { .. } => true,
            Op::Jump { .. } | Op::JumpIf { .. } | Op::JumpIfSame { .. } | Op::JumpIfOrder { .. } => true,
            Op::Return { .. } => true,
            _ => false,
        });
        let is_formula = only_calculates && code.constants.iter().all(|&it| is_immediate(it) || it == code.lambda_list);
        let (globals, places) = if is_formula { (read, PLACES) } else { (Vec::new(), 0) };
        Self { code: code.clone(), globals, answers: vec![None; places] }
    }
}

impl Lisp {
    /// Where the answer for these arguments is kept, if the function is a formula.
    #[inline(always)]
    fn answer(&mut self, function: Value, [a, b]: [Value; 2]) -> Option<&mut Option<[Value; 3]>> {
        let function = function.symbol().map_or(function, |name| self.globals.function_of(name));
        let Function::Closure(closure) = self.function(function)? else { return None };
        let (code, globals) = (self.codes.shared(closure.code), &self.globals);
        let holds = |known: &mut Formula| {
            Arc::ptr_eq(&known.code, code) && known.globals.iter().all(|&(cell, value)| globals[cell].value == value)
        };
        if !self.formula.0.as_mut().is_some_and(holds) {
            self.formula.0 = Some(Formula::new(code, globals));
        }
        let answers = &mut self.formula.0.as_mut().filter(|_| is_immediate(a) && is_immediate(b))?.answers;
        let hash = [a, b].iter().fold(0, |hash: u64, it| (hash ^ it.key() ^ it.key() >> 32).wrapping_mul(GOLDEN_RATIO));
        answers.get_mut((hash >> (64 - PLACES.ilog2())) as usize)
    }
}

impl Session {
    /// What `call` gives, which calls this function on these arguments. It is spared if the answer is known.
    #[inline]
    pub(crate) fn remembering(
        &mut self,
        function: Value,
        arguments @ [a, b]: [Value; 2],
        call: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        match self.lisp.answer(function, arguments) {
            None => return call(self),
            Some(&mut Some([x, y, answer])) if x == a && y == b => return Ok(answer),
            Some(_) => {}
        }
        let answer = call(self)?;
        if let Some(place) = self.lisp.answer(function, arguments).filter(|_| is_immediate(answer)) {
            *place = Some([a, b, answer]);
        }
        Ok(answer)
    }
}
