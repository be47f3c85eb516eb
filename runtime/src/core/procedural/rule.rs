//! A production as it is written, with the place of each part.

use crate::core::buffer::BufferId;
use crate::core::chunk::Op;
use crate::lisp::{Place, Session, Symbol, Value};

/// A slot or a value in a production.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    /// Itself. In an action, a list has any variables inside it replaced.
    Constant(Value),
    /// A variable, by its whole name, such as `=X`.
    Variable(Symbol),
}

impl Term {
    /// The term as it is written.
    pub fn written(self) -> Value {
        match self {
            Self::Constant(value) => value,
            Self::Variable(name) => name.into(),
        }
    }

    /// The variable, if this is one.
    pub fn variable(self) -> Option<Symbol> {
        if let Self::Variable(name) = self { Some(name) } else { None }
    }

    /// The constant, if this is one.
    pub fn constant(self) -> Option<Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }
}

/// A modifier, a slot and a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clause {
    /// The modifier.
    pub op: Op,
    /// The slot, query or request parameter.
    pub slot: Term,
    /// The value.
    pub value: Term,
    /// Where the slot and the value are written.
    pub places: [Option<Place>; 2],
}

/// What a statement does with its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// `=`: tests its chunk in a condition, and modifies it in an action.
    Chunk,
    /// `?`: queries it.
    Query,
    /// `+`: makes a request.
    Request,
    /// `*`: asks its module to modify it.
    Modify,
    /// `@`: overwrites or erases it.
    Overwrite,
    /// `-`: clears it.
    Clear,
}

impl Sign {
    pub(super) const ALL: [Self; 6] =
        [Self::Chunk, Self::Query, Self::Request, Self::Modify, Self::Overwrite, Self::Clear];

    /// The character that it is written with.
    pub fn written(self) -> char {
        ['=', '?', '+', '*', '@', '-'][self as usize]
    }
}

/// A statement about a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// What it does.
    pub sign: Sign,
    /// To which buffer.
    pub buffer: BufferId,
    /// The chunk whose slots it takes, in an action such as `+retrieval> =fact`.
    pub chunk: Option<Term>,
    /// The type after `isa`, whose defaults are already among the clauses.
    pub declared: Option<Symbol>,
    /// Its slots.
    pub clauses: Vec<Clause>,
    /// Where its opening word is written; nowhere for a query that strict safety added.
    pub place: Option<Place>,
}

impl Part {
    /// A statement with no slots.
    pub fn new(sign: Sign, buffer: BufferId) -> Self {
        Self { sign, buffer, chunk: None, declared: None, clauses: Vec::new(), place: None }
    }

    /// Whether it says that `slot` equals `value`.
    pub fn says(&self, slot: Symbol, value: Symbol) -> bool {
        let (slot, value) = (Term::Constant(slot.into()), Term::Constant(value.into()));
        self.clauses.iter().any(|clause| (clause.op, clause.slot, clause.value) == (Op::Equal, slot, value))
    }
}

/// What a statement between exclamation marks does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CodeKind {
    /// `!eval!`.
    Eval,
    /// `!safe-eval!`, which may be compiled into a new production.
    SafeEval,
    /// `!bind!`.
    Bind,
    /// `!safe-bind!`, which may be compiled into a new production.
    SafeBind,
    /// `!mv-bind!`.
    BindMany,
    /// `!output!`.
    Output,
    /// `!stop!`.
    Stop,
}

impl CodeKind {
    pub(super) const ALL: [Self; 7] =
        [Self::Eval, Self::SafeEval, Self::Bind, Self::SafeBind, Self::BindMany, Self::Output, Self::Stop];

    /// The word that it is written with.
    pub fn written(self) -> &'static str {
        ["!EVAL!", "!SAFE-EVAL!", "!BIND!", "!SAFE-BIND!", "!MV-BIND!", "!OUTPUT!", "!STOP!"][self as usize]
    }
}

/// A statement between exclamation marks.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    /// What it does.
    pub kind: CodeKind,
    /// The variables that it binds.
    pub binds: Vec<Symbol>,
    /// Its Lisp form.
    pub form: Value,
    /// Where the form is written.
    pub place: Option<Place>,
}

/// A condition or an action.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// One about a buffer.
    Buffer(Part),
    /// One between exclamation marks.
    Code(Code),
}

impl Statement {
    /// The statement, if it is about a buffer.
    pub fn part(&self) -> Option<&Part> {
        if let Self::Buffer(part) = self { Some(part) } else { None }
    }

    /// The statement, if it is between exclamation marks.
    pub fn code(&self) -> Option<&Code> {
        if let Self::Code(code) = self { Some(code) } else { None }
    }
}

/// The variables in some statements, in the order written, with repeats.
pub fn variables<'a>(session: &Session, statements: impl IntoIterator<Item = &'a Statement>) -> Vec<Symbol> {
    let mut found = Vec::new();
    for statement in statements {
        match statement {
            Statement::Code(code) => found.extend(code.binds.iter().copied().chain(session.variables_in(code.form))),
            Statement::Buffer(part) => {
                for term in part.chunk.into_iter().chain(part.clauses.iter().flat_map(|it| [it.slot, it.value])) {
                    match term {
                        Term::Variable(name) => found.push(name),
                        Term::Constant(list @ Value::Cons(_)) => found.extend(session.variables_in(list)),
                        Term::Constant(_) => {}
                    }
                }
            }
        }
    }
    found
}

/// A production as it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// Its name.
    pub name: Symbol,
    /// Its documentation string, or `nil`.
    pub documentation: Value,
    /// What stands before the `==>`.
    pub conditions: Vec<Statement>,
    /// What stands after it.
    pub actions: Vec<Statement>,
    /// Where its name is written.
    pub place: Option<Place>,
}

impl Rule {
    /// Its conditions on buffers.
    pub fn tests(&self) -> impl Iterator<Item = &Part> + Clone {
        self.conditions.iter().filter_map(Statement::part)
    }

    /// Its actions on buffers.
    pub fn effects(&self) -> impl Iterator<Item = &Part> + Clone {
        self.actions.iter().filter_map(Statement::part)
    }

    /// Visits the Lisp values that it holds.
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.documentation);
        for statement in self.conditions.iter().chain(&self.actions) {
            match statement {
                Statement::Buffer(part) => part.clauses.iter().for_each(|clause| visit(clause.value.written())),
                Statement::Code(code) => visit(code.form),
            }
        }
    }
}
