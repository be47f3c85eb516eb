//! The special forms that choose, repeat and leave.

use super::super::fault::malformed;
use super::super::machine::Watch;
use super::super::names::{OTHERWISE, UNTIL};
use super::super::operator::{Operator, expander, special};
use super::scope::{Meaning, Space};
use super::tree::{Node, Step, VariableId};
use super::{Compiler, NodeId};
use crate::lisp::{Result, Session, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    special("quote", "datum", |c, a| Ok(c.constant(a[0]))),
    special("progn", "&body body", |c, a| c.sequence(a)),
    special("eval-when", "situations &body body", |c, a| c.sequence(if c.runs_now(a[0]) { &a[1..] } else { &[] })),
    special("the", "type form", |c, a| c.node(a[1])),
    special("declare", "&rest declarations", |c, _| c.sequence(&[])),
    special("if", "test then &optional else", |c, a| choice(c, a[0], &a[1..2], &a[2..])),
    special("when", "test &body body", |c, a| choice(c, a[0], &a[1..], &[])),
    special("unless", "test &body body", |c, a| choice(c, a[0], &[], &a[1..])),
    special("and", "&rest forms", |c, a| {
        let all = c.each(a)?.into_iter().rev().reduce(|rest, first| c.both(first, rest));
        Ok(all.unwrap_or_else(|| c.constant(Value::T)))
    }),
    special("or", "&rest forms", |c, a| {
        let any = c.each(a)?.into_iter().rev().reduce(|rest, first| c.add(Node::Or([first, rest])));
        Ok(any.unwrap_or_else(|| c.constant(Value::Nil)))
    }),
    special("cond", "&rest clauses", cond),
    special("case", "key &rest clauses", case),
    special("block", "name &body body", |c, a| c.block(a[0], &a[1..])),
    special("return-from", "name &optional value", |c, a| return_from(c, a[0], arg(a, 1))),
    special("return", "&optional value", |c, a| return_from(c, Value::Nil, arg(a, 0))),
    special("tagbody", "&rest tags-and-forms", tagbody),
    special("go", "tag", |c, a| {
        let (tagbody, statement, is_jump) = c.exit(Space::Tag, a[0]).ok_or_else(|| {
            malformed(
                format!("there is no tag {} around this `go`", c.quoted_briefly(a[0])),
                "put the tag in an enclosing `tagbody`",
            )
        })?;
        Ok(c.add(Node::Go { tagbody, statement, is_jump }))
    }),
    special("%loop", "&body body", repeat),
    special("catch", "tag &body body", |c, a| c.guarded(Watch::Throw, a[0], &a[1..])),
    special("throw", "tag value", |c, a| {
        let parts = [c.node(a[0])?, c.node(a[1])?];
        Ok(c.add(Node::Throw(parts)))
    }),
    // A fault in the evaluator or a command is shown to the handler, which may exit.
    special("%on-fault", "handler &body body", |c, a| c.guarded(Watch::Fault, a[0], &a[1..])),
    special("unwind-protect", "form &body cleanup", |c, a| {
        c.barriers += 1;
        let parts = [c.node(a[0])?, c.sequence(&a[1..])?];
        c.barriers -= 1;
        Ok(c.add(Node::Protect(parts)))
    }),
    special("multiple-value-prog1", "form &body body", |c, a| {
        let parts = [c.node(a[0])?, c.sequence(&a[1..])?];
        Ok(c.add(Node::Keep(parts)))
    }),
    special("multiple-value-list", "form", |c, a| c.node(a[0]).map(|form| c.add(Node::Collect(form)))),
    expander("multiple-value-call", "function &rest forms", |c, a| {
        let lists: Vec<_> = a[1..].iter().map(|&form| c.form("(multiple-value-list $0)", &[form])).collect();
        let parts = [a[0], c.list_of(&lists)];
        Ok(c.form("(apply $0 (nconc @1))", &parts))
    }),
];

impl Session {
    /// Whether the situations of an `eval-when` include running from source.
    pub(in crate::lisp) fn runs_now(&self, situations: Value) -> bool {
        self.lisp
            .items(situations)
            .any(|situation| matches!(self.symbol_name(situation).as_deref(), Some("EXECUTE" | "EVAL")))
    }
}

impl Compiler<'_> {
    /// The second node's values if the first is true, and otherwise `nil`.
    pub(super) fn both(&mut self, first: NodeId, second: NodeId) -> NodeId {
        let nil = self.constant(Value::Nil);
        self.add(Node::If([first, second, nil]))
    }

    pub(super) fn guarded(&mut self, watch: Watch, subject: Value, body: &[Value]) -> Result<NodeId> {
        let (subject, body) = (self.node(subject)?, self.sequence(body)?);
        Ok(self.add(Node::Guarded { watch, subject, body }))
    }

    fn block(&mut self, name: Value, forms: &[Value]) -> Result<NodeId> {
        let (mark, form) = (self.names.len(), self.new_variable());
        self.declare(Space::Block, name, Meaning::Exit { form, statement: 0, barriers: self.barriers });
        let body = self.sequence(forms)?;
        self.names.truncate(mark);
        Ok(if self.tree.variables[form].is_left { self.add(Node::Block(form, body)) } else { body })
    }

    /// The form that a block's name or a tag belongs to, the tag's statement, and whether a jump can get there.
    fn exit(&mut self, space: Space, name: Value) -> Option<(VariableId, usize, bool)> {
        let Meaning::Exit { form, statement, barriers } = self.lookup(space, name)? else { return None };
        self.tree.variables[form].is_left = true;
        if barriers != self.barriers {
            self.reach(form);
        }
        Some((form, statement, barriers == self.barriers))
    }
}

fn choice(c: &mut Compiler, test: Value, then: &[Value], otherwise: &[Value]) -> Result<NodeId> {
    let parts = [c.node(test)?, c.sequence(then)?, c.sequence(otherwise)?];
    Ok(c.add(Node::If(parts)))
}

/// The first item of a clause, and the others.
fn clause(c: &Compiler, clause: Value) -> Result<(Value, Vec<Value>)> {
    let (first, rest) = c.lisp.uncons(clause).ok_or_else(|| c.wrong_type("a clause in parentheses", clause))?;
    Ok((first, c.need_list(rest)?))
}

/// The first clause whose test is true. One without a body gives its test's value.
fn first_that_holds(c: &mut Compiler, clauses: Vec<(NodeId, Option<NodeId>)>) -> NodeId {
    let nil = c.constant(Value::Nil);
    clauses.into_iter().rfold(nil, |rest, (test, body)| match (body, &c.tree.nodes[test].0) {
        (Some(body), Node::Constant(value)) if value.is_true() => body,
        (Some(body), _) => c.add(Node::If([test, body, rest])),
        (None, _) => c.add(Node::Or([test, rest])),
    })
}

fn cond(c: &mut Compiler, a: &[Value]) -> Result<NodeId> {
    let mut clauses = vec![];
    for &written in a {
        let (test, body) = clause(c, written)?;
        clauses.push((c.node(test)?, if body.is_empty() { None } else { Some(c.sequence(&body)?) }));
    }
    Ok(first_that_holds(c, clauses))
}

fn case(c: &mut Compiler, a: &[Value]) -> Result<NodeId> {
    let (key, value, mut clauses) = (c.new_variable(), c.node(a[0])?, vec![]);
    for &written in &a[1..] {
        let (keys, body) = clause(c, written)?;
        let is_default = keys == Value::T || keys.is(OTHERWISE);
        let keys = if let Value::Nil | Value::Cons(_) = keys { c.need_list(keys)? } else { vec![keys] };
        let mut test = None;
        for &own in keys.iter().filter(|_| !is_default) {
            let (key, own) = (c.read(key), c.constant(own));
            let same = c.same(own, key);
            test = Some(test.map_or(same, |earlier| c.add(Node::Or([earlier, same]))));
        }
        clauses.push((test.unwrap_or_else(|| c.constant(is_default.into())), Some(c.sequence(&body)?)));
    }
    let body = first_that_holds(c, clauses);
    Ok(c.add(Node::Scope(vec![Step::Let(key, value)], body)))
}

fn return_from(c: &mut Compiler, name: Value, value: Value) -> Result<NodeId> {
    let (block, _, is_jump) = c.exit(Space::Block, name).ok_or_else(|| match name {
        Value::Nil => {
            malformed("this `return` is not inside a loop", "to leave a function, write `(return-from its-name value)`")
        }
        _ => malformed(
            format!("there is no block {} around this `return-from`", c.quoted_briefly(name)),
            "name the enclosing function or block",
        ),
    })?;
    let value = c.node(value)?;
    Ok(c.add(Node::Return { block, value, is_jump }))
}

fn tagbody(c: &mut Compiler, a: &[Value]) -> Result<NodeId> {
    let (mark, form, mut forms) = (c.names.len(), c.new_variable(), vec![]);
    for &item in a {
        if let Value::Cons(_) = item {
            forms.push(item)
        } else {
            c.declare(Space::Tag, item, Meaning::Exit { form, statement: forms.len(), barriers: c.barriers });
        }
    }
    let statements = c.each(&forms)?;
    c.names.truncate(mark);
    Ok(c.add(Node::Tagbody(form, statements)))
}

/// Repeats its forms until one of them that is written `(%until test)` finds its test true.
fn repeat(c: &mut Compiler, a: &[Value]) -> Result<NodeId> {
    let mut turn = vec![];
    for &form in a {
        let is_test = c.lisp.first(form).is(UNTIL);
        let form = if is_test { c.lisp.first(c.lisp.rest(form)) } else { form };
        turn.push((c.node(form)?, is_test));
    }
    Ok(c.add(Node::Loop(turn)))
}
