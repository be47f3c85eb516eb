//! Every name in one file, with the part that it plays there.

mod lisp;
mod scenario;

use mindfield_grammar::{Source, Span};

use crate::check::is_scenario;

/// The part that a name plays. Names in different parts have nothing to do with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A model.
    Model,
    /// A production.
    Production,
    /// A chunk, or any name that stands in a slot, such as a state.
    Value,
    /// A slot.
    Slot,
    /// A chunk type.
    Type,
    /// A production's variable.
    Variable,
    /// A buffer, between a sign and `>`.
    Buffer,
    /// What is asked of a buffer.
    Query,
    /// What the answer is compared with.
    Answer,
    /// A keyword in a request.
    RequestParameter,
    /// A parameter.
    Parameter,
    /// A Lisp function or a command.
    Function,
    /// A quoted name in Lisp, which may be any of these.
    Quoted,
}

impl Role {
    /// What it is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Production => "production",
            Self::Value => "chunk or value",
            Self::Slot => "slot",
            Self::Type => "chunk type",
            Self::Variable => "variable",
            Self::Buffer => "buffer",
            Self::Query => "query",
            Self::Answer => "answer",
            Self::RequestParameter => "request parameter",
            Self::Parameter => "parameter",
            Self::Function => "function",
            Self::Quoted => "name",
        }
    }
}

/// How a name is come by at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    Mention,
    /// It is put in a slot, which stands for the definition of a state that has none.
    Given,
    Definition,
}

/// A name at one place.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub span: Span,
    /// In lower case.
    pub text: String,
    pub role: Role,
    pub usage: Use,
    /// The place of the name of the production that it stands in.
    pub production: Option<Span>,
    /// The index of the statement that it stands in.
    pub statement: Option<usize>,
    /// For a value, its slot, and for an answer its query.
    pub slot: Option<String>,
}

/// Slots and values that go together: a production's statement about a buffer, or a chunk.
#[derive(Clone, Debug, Default)]
pub(super) struct Statement {
    /// Both are empty for a chunk.
    pub sign: String,
    pub buffer: String,
    pub is_action: bool,
    pub isa: Option<String>,
    pub slots: Vec<String>,
}

/// An entry of a file's outline.
#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    /// Its name.
    pub name: String,
    /// What it is.
    pub role: Role,
    /// A few words more.
    pub detail: String,
    /// The whole definition.
    pub whole: Span,
    /// The name in it.
    pub span: Span,
    /// The definitions inside it.
    pub parts: Vec<Heading>,
}

#[derive(Default)]
pub(super) struct Index {
    pub names: Vec<Name>,
    pub statements: Vec<Statement>,
    pub headings: Vec<Heading>,
    /// The paths of the files that it loads or names, as written.
    pub links: Vec<String>,
}

impl Index {
    pub fn of(source: &Source) -> Self {
        if is_scenario(source) { scenario::index(source) } else { lisp::index(source) }
    }

    /// The name that a cursor touches.
    pub fn at(&self, offset: u32) -> Option<&Name> {
        let touched = self.names.iter().filter(|name| (name.span.start..=name.span.end).contains(&offset));
        touched.max_by_key(|name| name.span.start)
    }

    pub fn statement_of(&self, name: &Name) -> Option<&Statement> {
        self.statements.get(name.statement?)
    }
}
