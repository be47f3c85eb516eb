//! A `format` control string as a tree of directives.

use std::iter::Peekable;
use std::str::CharIndices;

use crate::lisp::{Error, Result, Value};

const MAX_NESTING: usize = 50;

pub(super) enum Piece<'a> {
    Text(&'a str),
    Directive(Directive<'a>),
}

#[derive(Clone, Copy)]
pub(super) enum Parameter {
    /// Written out; `nil` if it was left empty.
    Given(Value),
    /// `V`
    Argument,
    /// `#`
    Remaining,
}

#[derive(Default)]
pub(super) struct Directive<'a> {
    pub letter: char,
    pub colon: bool,
    pub at: bool,
    pub parameters: Vec<Parameter>,
    /// For one that brackets others: what lies inside, split at each `~;`.
    pub clauses: Vec<Vec<Piece<'a>>>,
    /// Whether the last `~;` was `~:;`.
    pub has_default: bool,
    /// Whether the closing directive had a colon.
    pub closed_with_colon: bool,
}

pub(super) fn fault(message: impl Into<String>) -> Error {
    Error::new("lisp::format", message, "check the control string against its arguments; `~~` prints a tilde")
}

pub(super) fn parse(control: &str) -> Result<Vec<Piece<'_>>> {
    match (Parser { control, rest: control.char_indices().peekable() }).pieces(0)? {
        (pieces, None) => Ok(pieces),
        (_, Some(stray)) => {
            Err(fault(format!("`~{}` in the control string has nothing to close or part", stray.letter)))
        }
    }
}

struct Parser<'a> {
    control: &'a str,
    rest: Peekable<CharIndices<'a>>,
}

impl<'a> Parser<'a> {
    fn position(&mut self) -> usize {
        self.rest.peek().map_or(self.control.len(), |&(at, _)| at)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.position();
        while self.rest.next_if(|&(_, character)| wanted(character)).is_some() {}
        &self.control[start..self.position()]
    }

    fn take(&mut self, wanted: &str) -> bool {
        self.rest.next_if(|&(_, character)| wanted.contains(character)).is_some()
    }

    fn character(&mut self) -> Result<char> {
        self.rest
            .next()
            .map(|(_, character)| character)
            .ok_or_else(|| fault("the control string ends in the middle of a `~` directive"))
    }

    /// The pieces up to the end, or up to a directive that closes or parts.
    fn pieces(&mut self, depth: usize) -> Result<(Vec<Piece<'a>>, Option<Directive<'a>>)> {
        let mut pieces = vec![];
        loop {
            pieces.extend(Some(self.take_while(|c| c != '~')).filter(|text| !text.is_empty()).map(Piece::Text));
            if !self.take("~") {
                return Ok((pieces, None));
            }
            let mut directive = self.directive()?;
            match directive.letter {
                ';' | ']' | '}' | ')' | '>' => return Ok((pieces, Some(directive))),
                '\n' => {
                    let indentation = self.take_while(|c| c == ' ' || c == '\t');
                    pieces.push(Piece::Text(if directive.colon {
                        indentation
                    } else if directive.at {
                        "\n"
                    } else {
                        ""
                    }));
                    continue;
                }
                '[' => self.clauses(&mut directive, ']', depth)?,
                '{' => self.clauses(&mut directive, '}', depth)?,
                '(' => self.clauses(&mut directive, ')', depth)?,
                '<' => self.clauses(&mut directive, '>', depth)?,
                _ => {}
            }
            pieces.push(Piece::Directive(directive));
        }
    }

    fn clauses(&mut self, directive: &mut Directive<'a>, closer: char, depth: usize) -> Result {
        if depth >= MAX_NESTING {
            return Err(fault(format!("the control string nests more than {MAX_NESTING} deep")));
        }
        loop {
            let (pieces, end) = self.pieces(depth + 1)?;
            directive.clauses.push(pieces);
            match end {
                Some(end) if end.letter == ';' => directive.has_default = end.colon,
                Some(end) if end.letter == closer => {
                    directive.closed_with_colon = end.colon;
                    return Ok(());
                }
                _ => return Err(fault(format!("`~{}` in the control string has no `~{closer}`", directive.letter))),
            }
        }
    }

    fn directive(&mut self) -> Result<Directive<'a>> {
        let mut directive = Directive::default();
        loop {
            let parameter = if self.take("'") {
                Parameter::Given(Value::character(self.character()?))
            } else if self.take("vV") {
                Parameter::Argument
            } else if self.take("#") {
                Parameter::Remaining
            } else {
                Parameter::Given(
                    self.take_while(|c| c.is_ascii_digit() || c == '-' || c == '+').parse::<i64>().ok().into(),
                )
            };
            let more = self.take(",");
            if more || !matches!(parameter, Parameter::Given(Value::Nil)) {
                directive.parameters.push(parameter);
            }
            if !more {
                break;
            }
        }
        let modifiers = self.take_while(|c| c == ':' || c == '@');
        Ok(Directive {
            colon: modifiers.contains(':'),
            at: modifiers.contains('@'),
            letter: self.character()?.to_ascii_uppercase(),
            ..directive
        })
    }
}
