//! Calls of the commonest functions, done in place.
//!
//! Each has a quick case for small numbers or list cells. Anything else goes to the ordinary function, which also
//! words the errors.

use super::super::operator::Operator;
use super::super::{Arithmetic, Place};
use super::{Code, Compiler, Leaf, Node};
use crate::lisp::Value::{self, Float, Int};
use crate::lisp::{Result, Session};

/// A quick operation whose operands are variables or constants.
pub(in crate::lisp) struct Simple {
    pub operands: [Leaf; 2],
    pub quick: Arithmetic,
    pub(super) code: Code,
}

/// The ordinary function behind an inlined call.
#[derive(Clone, Copy)]
struct Fallback(&'static Operator, Option<Place>);

impl Fallback {
    #[inline(never)]
    fn call(self, s: &mut Session, arguments: &[Value]) -> Result<Value> {
        s.operate(self.0, arguments).map_err(|error| s.with_place(error, self.1))
    }
}

fn unary(
    operand: Node,
    slow: Fallback,
    quick: impl Fn(&Session, Value) -> Option<Value> + Send + Sync + 'static,
) -> Node {
    Node::new(move |s, base| {
        let value = operand.eval(s, base)?;
        quick(s, value).map_or_else(|| slow.call(s, &[value]), Ok)
    })
}

fn binary(
    left: Node,
    right: Node,
    apply: impl Fn(&mut Session, Value, Value) -> Result<Value> + Send + Sync + 'static,
) -> Code {
    match (left.leaf(), right.leaf()) {
        (Some(a), Some(b)) => Box::new(move |s, base| apply(s, a.value(s, base), b.value(s, base))),
        (_, Some(b)) => Box::new(move |s, base| left.eval(s, base).and_then(|a| apply(s, a, b.value(s, base)))),
        _ => Box::new(move |s, base| {
            let a = left.eval(s, base)?;
            s.lisp.stack.push(a);
            let b = right.eval(s, base)?;
            s.lisp.stack.pop();
            apply(s, a, b)
        }),
    }
}

fn list(items: Vec<Node>) -> Node {
    Node::new(move |s, base| {
        let start = s.lisp.stack.len();
        s.push_each(&items, base)?;
        Ok(s.lisp.list_from_stack(start))
    })
}

/// Builds the node for an operation on two numbers, from its cases for integers and for single floats.
macro_rules! numeric {
    ($left:expr, $right:expr, $slow:expr, |$a:ident, $b:ident| $integers:expr, $floats:expr) => {{
        #[inline(always)]
        fn quick(a: Value, b: Value) -> Option<Value> {
            match (a, b) {
                (Int($a), Int($b)) => $integers,
                (Float($a), Float($b)) => $floats,
                _ => None,
            }
        }
        let (left, right, slow) = ($left, $right, $slow);
        let operands = left.leaf().zip(right.leaf());
        let code = binary(left, right, move |s, a, b| quick(a, b).map_or_else(|| slow.call(s, &[a, b]), Ok));
        match operands {
            Some(operands) => Node::Simple(Box::new(Simple { operands: operands.into(), quick, code })),
            None => Node::Code(code),
        }
    }};
}

#[inline(always)]
fn finite(number: f32) -> Option<Value> {
    number.is_finite().then_some(Float(number))
}

impl Compiler<'_> {
    pub(super) fn inline(&mut self, operator: &'static Operator, arguments: &[Value]) -> Result<Option<Node>> {
        let slow = Fallback(operator, self.place);
        Ok(Some(match (operator.name, arguments) {
            ("not" | "null", &[a]) => unary(self.one(a)?, slow, |_, a| Some(a.is_nil().into())),
            ("values", &[a]) => self.one(a)?,
            ("atom", &[a]) => unary(self.one(a)?, slow, |_, a| Some((!matches!(a, Value::Cons(_))).into())),
            ("endp" | "%endp", &[a]) => {
                unary(self.one(a)?, slow, |_, a| matches!(a, Value::Nil | Value::Cons(_)).then(|| a.is_nil().into()))
            }
            ("car" | "first", &[a]) => unary(self.one(a)?, slow, |s, a| Some(s.lisp.uncons(a)?.0)),
            ("cdr" | "rest", &[a]) => unary(self.one(a)?, slow, |s, a| Some(s.lisp.uncons(a)?.1)),
            ("zerop", &[a]) => unary(self.one(a)?, slow, |_, a| Some((a.int()? == 0).into())),
            ("1+", &[a]) => return self.step(slow, a, 1).map(Some),
            ("1-", &[a]) => return self.step(slow, a, -1).map(Some),
            ("cons", &[a, b]) => Node::Code(binary(self.one(a)?, self.one(b)?, |s, a, b| Ok(s.lisp.cons(a, b)))),
            ("list", _) => list(self.each(arguments)?),
            ("eq" | "eql", &[a, b]) => Node::Code(binary(self.one(a)?, self.one(b)?, |s, a, b| Ok(s.eql(a, b).into()))),
            ("+" | "-" | "*" | "/", [first, others @ ..]) if (1..8).contains(&others.len()) => {
                let first = self.one(*first)?;
                others.iter().try_fold(first, |left, &right| {
                    Ok::<_, crate::lisp::Error>(arithmetic(left, self.one(right)?, slow))
                })?
            }
            ("mod" | "=" | "<" | ">" | "<=" | ">=", &[a, b]) => arithmetic(self.one(a)?, self.one(b)?, slow),
            _ => return Ok(None),
        }))
    }

    fn step(&mut self, slow: Fallback, form: Value, by: i64) -> Result<Node> {
        let operand = self.one(form)?;
        let operands = operand.leaf().map(|leaf| [leaf, Leaf::Constant(Int(by))]);
        let quick = |a: Value, b: Value| a.int()?.checked_add(b.int()?).map(Int);
        Ok(match (operands, unary(operand, slow, move |_, a| quick(a, Int(by)))) {
            (Some(operands), Node::Code(code)) => Node::Simple(Box::new(Simple { operands, quick, code })),
            (_, node) => node,
        })
    }
}

fn arithmetic(left: Node, right: Node, slow: Fallback) -> Node {
    match slow.0.name {
        "+" => numeric!(left, right, slow, |a, b| a.checked_add(b).map(Int), finite(a + b)),
        "-" => numeric!(left, right, slow, |a, b| a.checked_sub(b).map(Int), finite(a - b)),
        "*" => numeric!(left, right, slow, |a, b| a.checked_mul(b).map(Int), finite(a * b)),
        "/" => numeric!(left, right, slow, |a, b| (a.checked_rem(b)? == 0).then(|| Int(a / b)), finite(a / b)),
        "mod" => numeric!(
            left,
            right,
            slow,
            |a, b| (b > 0).then(|| Int(a.rem_euclid(b))),
            (0.0..b).contains(&a).then_some(Float(a))
        ),
        "=" => numeric!(left, right, slow, |a, b| Some((a == b).into()), Some((a == b).into())),
        "<" => numeric!(left, right, slow, |a, b| Some((a < b).into()), Some((a < b).into())),
        ">" => numeric!(left, right, slow, |a, b| Some((a > b).into()), Some((a > b).into())),
        "<=" => numeric!(left, right, slow, |a, b| Some((a <= b).into()), Some((a <= b).into())),
        _ => numeric!(left, right, slow, |a, b| Some((a >= b).into()), Some((a >= b).into())),
    }
}
