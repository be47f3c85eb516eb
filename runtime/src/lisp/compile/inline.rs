//! Which calls are done in place.
//!
//! An instruction has a quick case, for small numbers or list cells for instance. Anything else goes to the ordinary
//! function, which also words the errors.

use super::super::Arithmetic;
use super::super::globals::Cell;
use super::super::machine::{Binary, Callee, Op, Order, Otherwise, Ternary, Unary};
use super::super::object::Function;
use super::super::operator::Operator;
use super::tree::{Inline, Node, Nodes, Primitive, Step};
use super::{Compiler, NodeId};
use crate::lisp::Value::{self, Int};
use crate::lisp::{Result, Session};

/// How many operands of `+` and its like are worth an instruction each.
const MAX_FOLDED: usize = 8;

fn order_of(name: &str) -> Option<Order> {
    let bits = match name {
        "<" | "minusp" => 0b001,
        "=" | "zerop" => 0b010,
        "<=" => 0b011,
        ">" | "plusp" => 0b100,
        "/=" => 0b101,
        ">=" => 0b110,
        _ => return None,
    };
    Some(Order(bits))
}

/// The operations that may have more than two operands.
fn folding(name: &str) -> Option<Binary> {
    Some(match name {
        "+" => Binary::Add,
        "-" => Binary::Subtract,
        "*" => Binary::Multiply,
        "/" => Binary::Divide,
        "min" => Binary::Min,
        "max" => Binary::Max,
        "logand" => Binary::And,
        "logior" => Binary::Or,
        "logxor" => Binary::Xor,
        _ => return None,
    })
}

fn unary(name: &str) -> Option<Unary> {
    Some(match name {
        "car" | "first" => Unary::Car,
        "cdr" | "rest" => Unary::Cdr,
        "cadr" | "second" => Unary::Second,
        "caddr" | "third" => Unary::Third,
        "cddr" => Unary::Cddr,
        "length" => Unary::Length,
        "consp" => Unary::IsCons,
        "listp" => Unary::IsList,
        "symbolp" => Unary::IsSymbol,
        "numberp" => Unary::IsNumber,
        "evenp" => Unary::IsEven,
        "oddp" => Unary::IsOdd,
        "%count" => Unary::Count,
        "-" => Unary::Negate,
        "abs" => Unary::Abs,
        "sqrt" => Unary::Sqrt,
        "exp" => Unary::Exp,
        "float" => Unary::Float,
        "floor" => Unary::Floor,
        "round" => Unary::Round,
        _ => return None,
    })
}

fn binary(name: &str) -> Option<Binary> {
    Some(match name {
        "mod" => Binary::Mod,
        "floor" => Binary::Floor,
        "expt" => Binary::Power,
        "ash" => Binary::Ash,
        "equal" => Binary::Equal,
        "cons" => Binary::Cons,
        "%extend" => Binary::Extend,
        "nth" => Binary::Nth,
        "member" => Binary::Member,
        "assoc" => Binary::Assoc,
        "getf" => Binary::Getf,
        "aref" | "svref" | "char" | "schar" => Binary::Element,
        "gethash" => Binary::Gethash,
        "slot-value" => Binary::Slot,
        "(setf car)" | "(setf first)" => Binary::SetCar,
        "(setf cdr)" | "(setf rest)" => Binary::SetCdr,
        _ => return folding(name),
    })
}

/// The instruction for a built-in function with so many arguments, and the operand that it adds to them.
fn primitive_for(name: &str, count: usize) -> Option<(Primitive, Option<Value>)> {
    let primitive = match (name, count) {
        ("1+", 1) => return Some((Primitive::Binary(Binary::Add), Some(Int(1)))),
        ("1-", 1) => return Some((Primitive::Binary(Binary::Subtract), Some(Int(1)))),
        ("zerop" | "plusp" | "minusp", 1) => return Some((Primitive::Order(order_of(name)?), Some(Int(0)))),
        ("not" | "null", 1) => Primitive::Not,
        ("atom", 1) => Primitive::Atom,
        ("endp" | "%endp", 1) => Primitive::End,
        ("eq" | "eql", 2) => Primitive::Same,
        ("list", _) => Primitive::List,
        ("values", _) => Primitive::Values,
        ("aref", 3) => Primitive::Ternary(Ternary::Element),
        ("gethash", 3) => Primitive::Ternary(Ternary::Gethash),
        ("(setf aref)" | "(setf svref)", 3) => Primitive::Ternary(Ternary::SetElement),
        ("(setf gethash)", 3 | 4) => Primitive::Ternary(Ternary::SetGethash),
        ("(setf slot-value)", 3) => Primitive::Ternary(Ternary::SetSlot),
        (_, 1) => Primitive::Unary(unary(name)?),
        (_, 2) => order_of(name).map(Primitive::Order).or_else(|| binary(name).map(Primitive::Binary))?,
        _ => return None,
    };
    Some((primitive, None))
}

/// The quick case of a built-in function on two numbers, for callers outside the machine.
fn arithmetic(name: &str) -> Option<Arithmetic> {
    Some(match name {
        "+" | "1+" => |a, b| Binary::Add.on_numbers(&a, &b),
        "-" | "1-" => |a, b| Binary::Subtract.on_numbers(&a, &b),
        "*" => |a, b| Binary::Multiply.on_numbers(&a, &b),
        "/" => |a, b| Binary::Divide.on_numbers(&a, &b),
        "mod" => |a, b| Binary::Mod.on_numbers(&a, &b),
        "min" => |a, b| Binary::Min.on_numbers(&a, &b),
        "max" => |a, b| Binary::Max.on_numbers(&a, &b),
        "<" => |a, b| Order(0b001).holds(&a, &b).map(Value::from),
        "=" => |a, b| Order(0b010).holds(&a, &b).map(Value::from),
        "<=" => |a, b| Order(0b011).holds(&a, &b).map(Value::from),
        ">" => |a, b| Order(0b100).holds(&a, &b).map(Value::from),
        "/=" => |a, b| Order(0b101).holds(&a, &b).map(Value::from),
        ">=" => |a, b| Order(0b110).holds(&a, &b).map(Value::from),
        _ => return None,
    })
}

impl Session {
    /// The quick case of a function object, if it is built in and works on two numbers.
    pub(in crate::lisp) fn arithmetic_of(&self, function: Value) -> Option<Arithmetic> {
        match self.lisp.function(function)? {
            Function::Operator(operator) if operator.accepts(2) => arithmetic(operator.name),
            _ => None,
        }
    }
}

impl Compiler<'_> {
    /// A function body's operation and operands, if it is one step of arithmetic on the first variables and constants.
    pub(super) fn lone_arithmetic(&self, body: NodeId) -> Option<(Arithmetic, [std::result::Result<usize, Value>; 2])> {
        let Node::Inline(Inline { callee: Callee::Operator(operator), arguments, implied, .. }) =
            &self.tree.nodes[body].0
        else {
            return None;
        };
        let operand = |at: usize| match arguments.get(at).map(|&node| &self.tree.nodes[node].0) {
            Some(&Node::Variable(variable)) => Some(Ok(variable)),
            Some(&Node::Constant(value)) => Some(Err(value)),
            Some(_) => None,
            None => implied.map(Err),
        };
        Some((arithmetic(operator.name)?, [operand(0)?, operand(1)?]))
    }

    fn add_inline(&mut self, primitive: Primitive, callee: Callee, arguments: Nodes) -> NodeId {
        self.add(Node::Inline(Inline { primitive, callee, arguments, implied: None, for_all_values: None }))
    }

    /// Whether two nodes' values are `eql`.
    pub(super) fn same(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.add_inline(Primitive::Same, Callee::Operator(&super::super::builtin::EQL), [a, b].into_iter().collect())
    }

    /// A call of a built-in function, if it is done in place.
    pub(super) fn inline(&mut self, operator: &'static Operator, cell: Cell, a: &[Value]) -> Result<Option<NodeId>> {
        let (name, callee) = (operator.name, Callee::Operator(operator));
        Ok(Some(match (name, a) {
            ("values", &[only]) => {
                let only = self.node(only)?;
                self.add(Node::First(only))
            }
            ("funcall" | "apply", _) => {
                let parts = self.each(a)?;
                self.add(Node::Call { parts, spreads_last: name == "apply" })
            }
            ("mapcar" | "mapc", &[function, list]) => self.mapping(cell, name == "mapcar", function, list)?,
            ("mapcar", &[function, first, second]) => self.mapping_pairs(cell, [function, first, second])?,
            ("%field" | "%set-field", &[_, class, Int(index), ..]) => {
                let class = self.lisp.first(self.lisp.rest(class)).symbol().and_then(|it| self.lisp.globals.find(it));
                let (Some(Value::Object(class)), Ok(index)) = (class.map(|it| it.class), index.try_into()) else {
                    return Ok(None);
                };
                // An accessor fails where it is called, not at its `defstruct`.
                self.place = None;
                let is_reader = name == "%field";
                let primitive =
                    if is_reader { Primitive::Field(class, index) } else { Primitive::SetField(class, index, [3, 0]) };
                let arguments = self.each(a)?;
                self.add_inline(primitive, callee, arguments)
            }
            ("<" | "<=" | ">" | ">=", [_, _, _]) => self.between(operator, a)?,
            (_, [first, others @ ..]) if (2..MAX_FOLDED).contains(&others.len()) && folding(name).is_some() => {
                let mut total = self.node(*first)?;
                for (&other, kind) in others.iter().zip(folding(name).into_iter().cycle()) {
                    let pair = [total, self.node(other)?].into_iter().collect();
                    total = self.add_inline(Primitive::Binary(kind), callee, pair);
                }
                total
            }
            _ => {
                let Some((primitive, implied)) = primitive_for(name, a.len()) else { return Ok(None) };
                let (arguments, has_more) = (self.each(a)?, matches!(name, "floor" | "round" | "gethash"));
                let for_all_values = has_more.then_some(cell);
                self.add(Node::Inline(Inline { primitive, callee, arguments, implied, for_all_values }))
            }
        }))
    }

    /// A comparison of three numbers, as two of two.
    fn between(&mut self, operator: &'static Operator, forms: &[Value]) -> Result<NodeId> {
        let (mut steps, variables) = (vec![], [(); 3].map(|()| self.new_variable()));
        for (&form, variable) in forms.iter().zip(variables) {
            steps.push(Step::Let(variable, self.node(form)?));
        }
        let order = Primitive::Order(order_of(operator.name).unwrap_or(Order(0)));
        let [lower, upper] = [0, 1].map(|at| {
            let pair = variables[at..=at + 1].iter().map(|&variable| self.read(variable)).collect();
            self.add_inline(order, Callee::Operator(operator), pair)
        });
        let both = self.both(lower, upper);
        Ok(self.add(Node::Scope(steps, both)))
    }

    /// `mapcar` or `mapc` over one list, as a loop. The function itself is left to refuse what is not a list.
    fn mapping(&mut self, cell: Cell, gathers: bool, function: Value, list: Value) -> Result<NodeId> {
        let [own, rest, result, last] = [(); 4].map(|()| self.gensym());
        let template = if gathers {
            "(let (($0 $4) ($1 $5) $2 $3)
               (%loop (%until (atom $1)) (setq $3 (%extend $3 (funcall $0 (car $1)))) (unless $2 (setq $2 $3)) (setq $1 (cdr $1)))
               (when $1 ($6 $0 $1)) $2)"
        } else {
            "(let* (($0 $4) ($2 $5) ($1 $2))
               (%loop (%until (atom $1)) (funcall $0 (car $1)) (setq $1 (cdr $1))) (when $1 ($6 $0 $1)) $2)"
        };
        self.built(template, &[own, rest, result, last, function, list, self.lisp.globals[cell].function])
    }

    /// The same for `mapcar` over two lists.
    fn mapping_pairs(&mut self, cell: Cell, [function, first, second]: [Value; 3]) -> Result<NodeId> {
        let [own, a, b, result, last] = [(); 5].map(|()| self.gensym());
        let template = "(let (($0 $5) ($1 $6) ($2 $7) $3 $4)
            (%loop (%until (or (atom $1) (atom $2)))
              (setq $4 (%extend $4 (funcall $0 (car $1) (car $2)))) (unless $3 (setq $3 $4)) (setq $1 (cdr $1) $2 (cdr $2)))
            (when (and $1 $2) ($8 $0 $1 $2)) $3)";
        self.built(template, &[own, a, b, result, last, function, first, second, self.lisp.globals[cell].function])
    }

    /// A call of a global function that is a structure's accessor, as an instruction. It still calls the function for
    /// a structure that has since been defined otherwise.
    pub(super) fn inline_accessor(&mut self, cell: Cell, forms: &[Value]) -> Result<Option<NodeId>> {
        let (name, function) = (self.lisp.globals[cell].name, self.lisp.globals[cell].function);
        let Some(Function::Closure(closure)) = self.lisp.function(function) else { return Ok(None) };
        let code = self.lisp.codes.get(closure.code);
        let Some((op, Otherwise::Call { callee: Callee::Operator(_), .. })) = code.only_step() else { return Ok(None) };
        let primitive = match (op, forms.len(), code.plain_count) {
            (Op::Field { class, index, structure: 1, .. }, 1, 1) => Primitive::Field(class, index),
            (Op::SetField { class, index, value: 1, structure: 2, .. }, 2, 2) => {
                Primitive::SetField(class, index, [0, 1])
            }
            _ => return Ok(None),
        };
        let arguments = self.each(forms)?;
        Ok(Some(self.add_inline(primitive, Callee::Global(name), arguments)))
    }
}
