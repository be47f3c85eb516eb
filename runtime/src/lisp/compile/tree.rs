//! A form with its macros expanded and its names resolved: what `emit` makes instructions of.
//!
//! Invariant: a node is added after its parts, and those in the order of their evaluation. So whatever runs between
//! one part and its whole lies between the two in the list.

use mindfield_grammar::Diagnostic;
use smallvec::SmallVec;

use super::super::Place;
use super::super::globals::Cell;
use super::super::machine::{Binary, Callee, Order, Parameters, Ternary, Unary, Watch};
use crate::lisp::{Handle, Symbol, Value};

pub(in crate::lisp) type NodeId = usize;
pub(super) type VariableId = usize;
pub(super) type Nodes = SmallVec<[NodeId; 4]>;

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<(Node, Option<Place>)>,
    pub variables: Vec<Variable>,
}

/// A lexical variable, a local function, or the token of a `block` or a `tagbody`.
#[derive(Default)]
pub(super) struct Variable {
    /// How many functions lie around it.
    pub level: usize,
    pub is_read: bool,
    /// Whether any exit leads to it, if it is a block.
    pub is_left: bool,
    pub is_captured: bool,
    /// The nodes that set it, in rising order.
    pub assignments: SmallVec<[NodeId; 2]>,
}

impl Variable {
    pub fn is_boxed(&self) -> bool {
        self.is_captured && !self.assignments.is_empty()
    }

    /// Whether its register holds its value from one node until a later one.
    pub fn is_steady(&self, from: NodeId, until: NodeId) -> bool {
        let next = self.assignments.partition_point(|&assignment| assignment <= from);
        !self.is_boxed() && self.assignments.get(next).is_none_or(|&assignment| assignment >= until)
    }
}

pub(super) enum Node {
    Constant(Value),
    Variable(VariableId),
    Set(VariableId, NodeId),
    Global(Cell),
    SetGlobal {
        cell: Cell,
        value: NodeId,
        is_update: bool,
    },
    GlobalFunction(Cell),
    Function(Box<Function>),
    If([NodeId; 3]),
    Or([NodeId; 2]),
    Sequence(Nodes),
    Scope(Vec<Step>, NodeId),
    /// Repeats its nodes until one that is marked as a test is true.
    Loop(Vec<(NodeId, bool)>),
    CallGlobal(Cell, Nodes),
    /// The first node gives the function.
    Call {
        parts: Nodes,
        spreads_last: bool,
    },
    Inline(Inline),
    /// Only the first value.
    First(NodeId),
    /// The list of all values.
    Collect(NodeId),
    /// The values of the first, after the second has run.
    Keep([NodeId; 2]),
    /// The variable stands for the form. It is read, as a token, only by an exit that is no plain jump.
    Block(VariableId, NodeId),
    Return {
        block: VariableId,
        value: NodeId,
        is_jump: bool,
    },
    Tagbody(VariableId, Nodes),
    Go {
        tagbody: VariableId,
        statement: usize,
        is_jump: bool,
    },
    Guarded {
        watch: Watch,
        subject: NodeId,
        body: NodeId,
    },
    Throw([NodeId; 2]),
    Protect([NodeId; 2]),
    Fail(Diagnostic),
}

/// One thing that happens as a scope is entered.
pub(super) enum Step {
    Let(VariableId, NodeId),
    /// Gives several variables the values of one node.
    Receive(Vec<VariableId>, NodeId),
    /// Binds a special variable to a lexical one's value.
    Bind(Cell, VariableId),
    Do(NodeId),
}

pub(super) struct Function {
    pub name: Symbol,
    pub lambda_list: Value,
    pub parameters: Parameters,
    /// One for each register that the arguments are spread into.
    pub arguments: std::ops::Range<VariableId>,
    pub captures: Vec<VariableId>,
    pub body: NodeId,
}

/// A call that an instruction does in place.
pub(super) struct Inline {
    pub primitive: Primitive,
    pub callee: Callee,
    pub arguments: Nodes,
    /// A last operand that the function itself does not take, as the 1 of `1+`.
    pub implied: Option<Value>,
    /// The function to call instead where more than its first value is wanted.
    pub for_all_values: Option<Cell>,
}

#[derive(Clone, Copy)]
pub(super) enum Primitive {
    Not,
    Atom,
    Same,
    End,
    Order(Order),
    Unary(Unary),
    Binary(Binary),
    Ternary(Ternary),
    Field(Handle, u16),
    /// With the positions of the value and the structure among the arguments.
    SetField(Handle, u16, [u8; 2]),
    List,
    Values,
}
