//! The special forms that choose, repeat and leave.
//!
//! A `block`, `tagbody` or `catch` takes a serial number as it is entered, and an exit travels out as an error
//! that names that number. Whatever stops an exit also trims the stack to where it stood.

use super::super::fault::{Unwind, malformed};
use super::super::names::{CATCHERS, OTHERWISE, UNTIL};
use super::super::operator::{Operator, special};
use super::scope::Space;
use super::{Compiler, Node};
use crate::lisp::{Error, Result, Session, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    special("quote", "datum", |c, a, _| Ok(c.constant(a[0]))),
    special("progn", "&body body", |c, a, many| c.sequence(a, many)),
    special("eval-when", "situations &body body", |c, a, many| {
        c.sequence(if c.runs_now(a[0]) { &a[1..] } else { &[] }, many)
    }),
    special("the", "type form", |c, a, many| c.node(a[1], many)),
    special("declare", "&rest declarations", |_, _, _| Ok(Node::Constant(Value::Nil))),
    special("if", "test then &optional else", |c, a, many| {
        Ok(choice(c.one(a[0])?, c.node(a[1], many)?, c.node(arg(a, 2), many)?))
    }),
    special("when", "test &body body", |c, a, many| {
        Ok(choice(c.one(a[0])?, c.sequence(&a[1..], many)?, Node::Constant(Value::Nil)))
    }),
    special("unless", "test &body body", |c, a, many| {
        Ok(choice(c.one(a[0])?, Node::Constant(Value::Nil), c.sequence(&a[1..], many)?))
    }),
    special("and", "&rest forms", |c, a, many| short_circuit(c, a, many, false)),
    special("or", "&rest forms", |c, a, many| short_circuit(c, a, many, true)),
    special("cond", "&rest clauses", cond),
    special("case", "key &rest clauses", case),
    special("block", "name &body body", block),
    special("return-from", "name &optional value", |c, a, _| return_from(c, a[0], arg(a, 1))),
    special("return", "&optional value", |c, a, _| return_from(c, Value::Nil, arg(a, 0))),
    special("tagbody", "&rest tags-and-forms", tagbody),
    special("go", "tag", |c, a, _| {
        let unknown = || {
            malformed(
                format!("there is no tag {} around this `go`", c.quoted_briefly(a[0])),
                "put the tag in an enclosing `tagbody`",
            )
        };
        let index = c.lookup(Space::Tag, a[0]).ok_or_else(unknown)?;
        let (entry, statement) = (c.reference(index), c.names[index].statement);
        Ok(Node::new(move |s, base| Err(exit(entry.eval(s, base)?, statement))))
    }),
    special("%loop", "&body body", repeat),
    special("catch", "tag &body body", catch),
    special("throw", "tag value", throw),
    special("unwind-protect", "form &body cleanup", unwind_protect),
    special("multiple-value-prog1", "form &body body", |c, a, many| {
        let (first, others) = (c.node(a[0], many)?, c.sequence(&a[1..], false)?);
        Ok(Node::new(move |s, base| {
            let (value, top) = (first.eval(s, base)?, s.lisp.stack.len());
            s.lisp.push_values(value);
            others.eval(s, base)?;
            Ok(s.lisp.pop_values(top))
        }))
    }),
    special("multiple-value-call", "function &rest forms", |c, a, many| {
        let forms = a.iter().enumerate().map(|(index, &form)| c.node(form, index > 0)).collect::<Result<Vec<_>>>()?;
        let place = c.place;
        Ok(Node::new(move |s, base| {
            let frame = s.lisp.stack.len();
            for form in &forms {
                let first = form.eval(s, base)?;
                s.lisp.push_values(first);
            }
            let result = s.invoke_frame(frame);
            s.lisp.stack.truncate(frame);
            s.lisp.many &= many;
            result.map_err(|error| s.with_place(error, place))
        }))
    }),
];

impl Session {
    /// Whether the situations of an `eval-when` include running from source.
    pub(in crate::lisp) fn runs_now(&self, situations: Value) -> bool {
        self.lisp
            .items(situations)
            .any(|situation| matches!(self.symbol_name(situation).as_deref(), Some("EXECUTE" | "EVAL")))
    }

    fn new_entry(&mut self) -> i64 {
        self.lisp.serial += 1;
        self.lisp.serial
    }

    /// Sets aside every value of the result in hand, for the exit that is about to begin.
    fn set_leaving(&mut self, first: Value) {
        let top = self.lisp.stack.len();
        self.lisp.push_values(first);
        self.lisp.leaving.clear();
        self.lisp.leaving.extend(self.lisp.stack.drain(top..));
    }

    /// Runs a body, and stops the exits that are bound for `entry`.
    #[inline]
    fn receive_exit(&mut self, entry: i64, many: bool, body: &Node, base: usize) -> Result<Value> {
        let top = self.lisp.stack.len();
        match body.eval(self, base) {
            Err(Error::Unwind(unwind)) if unwind.target == entry => {
                self.lisp.stack.truncate(top);
                self.lisp.stack.append(&mut self.lisp.leaving);
                let first = self.lisp.pop_values(top);
                self.lisp.many &= many;
                Ok(first)
            }
            other => other,
        }
    }
}

fn exit(entry: Value, statement: usize) -> Error {
    Error::Unwind(Box::new(Unwind { target: entry.int().unwrap_or_default(), statement }))
}

fn choice(test: Node, then: Node, otherwise: Node) -> Node {
    Node::new(move |s, base| if test.eval(s, base)?.is_true() { then.eval(s, base) } else { otherwise.eval(s, base) })
}

fn short_circuit(c: &mut Compiler, a: &[Value], many: bool, stop_at: bool) -> Result<Node> {
    let Some((&last, before)) = a.split_last() else { return Ok(Node::Constant((!stop_at).into())) };
    let (before, last) = (c.each(before)?, c.node(last, many)?);
    Ok(Node::new(move |s, base| {
        for node in &before {
            let value = node.eval(s, base)?;
            if value.is_true() == stop_at {
                return Ok(value);
            }
        }
        last.eval(s, base)
    }))
}

/// The first item of a clause, and the others.
fn clause(c: &Compiler, clause: Value) -> Result<(Value, Vec<Value>)> {
    let (first, rest) = c.lisp.uncons(clause).ok_or_else(|| c.wrong_type("a clause in parentheses", clause))?;
    Ok((first, c.need_list(rest)?))
}

fn cond(c: &mut Compiler, a: &[Value], many: bool) -> Result<Node> {
    let mut clauses = vec![];
    for &written in a {
        let (test, body) = clause(c, written)?;
        clauses.push((c.one(test)?, if body.is_empty() { None } else { Some(c.sequence(&body, many)?) }));
    }
    Ok(Node::new(move |s, base| {
        for (test, body) in &clauses {
            let value = test.eval(s, base)?;
            if value.is_true() {
                return body.as_ref().map_or(Ok(value), |body| body.eval(s, base));
            }
        }
        Ok(Value::Nil)
    }))
}

fn case(c: &mut Compiler, a: &[Value], many: bool) -> Result<Node> {
    let (key, mut clauses) = (c.one(a[0])?, vec![]);
    for &written in &a[1..] {
        let (keys, body) = clause(c, written)?;
        c.constant(keys);
        let keys = match keys {
            Value::Nil | Value::Cons(_) => Some(c.need_list(keys)?),
            _ if keys == Value::T || keys.is(OTHERWISE) => None,
            _ => Some(vec![keys]),
        };
        clauses.push((keys, c.sequence(&body, many)?));
    }
    Ok(Node::new(move |s, base| {
        let key = key.eval(s, base)?;
        let chosen =
            clauses.iter().find(|(keys, _)| keys.as_ref().is_none_or(|keys| keys.iter().any(|&own| s.eql(own, key))));
        chosen.map_or(Ok(Value::Nil), |(_, body)| body.eval(s, base))
    }))
}

fn block(c: &mut Compiler, a: &[Value], many: bool) -> Result<Node> {
    let (mark, slot) = (c.mark(), c.new_slot());
    c.declare_slot(Space::Block, a[0], slot);
    let body = c.sequence(&a[1..], many)?;
    let (used, captured) = (c.names[mark.names].used, c.leave(mark));
    if !used {
        return Ok(body);
    }
    Ok(Node::new(move |s, base| {
        let entry = s.new_entry();
        s.lisp.stack[base + slot] = Value::Int(entry);
        let result = s.receive_exit(entry, many, &body, base);
        if captured {
            s.lisp.release(base + slot);
        }
        result
    }))
}

fn return_from(c: &mut Compiler, name: Value, value: Value) -> Result<Node> {
    let index = c.lookup(Space::Block, name).ok_or_else(|| match name {
        Value::Nil => {
            malformed("this `return` is not inside a loop", "to leave a function, write `(return-from its-name value)`")
        }
        _ => malformed(
            format!("there is no block {} around this `return-from`", c.quoted_briefly(name)),
            "name the enclosing function or block",
        ),
    })?;
    let (entry, value) = (c.reference(index), c.node(value, true)?);
    Ok(Node::new(move |s, base| {
        let first = value.eval(s, base)?;
        s.set_leaving(first);
        Err(exit(entry.eval(s, base)?, 0))
    }))
}

fn tagbody(c: &mut Compiler, a: &[Value], _: bool) -> Result<Node> {
    let (mark, slot, mut forms) = (c.mark(), c.new_slot(), vec![]);
    for &item in a {
        if let Value::Cons(_) = item {
            forms.push(item)
        } else {
            c.declare_slot(Space::Tag, item, slot).statement = forms.len()
        }
    }
    let statements = c.each(&forms)?;
    let captured = c.leave(mark);
    Ok(Node::new(move |s, base| {
        let (entry, top, mut next) = (s.new_entry(), s.lisp.stack.len(), 0);
        s.lisp.stack[base + slot] = Value::Int(entry);
        let result = loop {
            match s
                .safepoint()
                .and_then(|()| statements[next..].iter().try_for_each(|node| node.eval(s, base).map(drop)))
            {
                Err(Error::Unwind(unwind)) if unwind.target == entry => next = unwind.statement,
                other => break other,
            }
            s.lisp.stack.truncate(top);
        };
        if captured {
            s.lisp.release(base + slot);
        }
        result.map(|()| Value::Nil)
    }))
}

/// Repeats its forms until one of them that is written `(%until test)` finds its test true.
fn repeat(c: &mut Compiler, a: &[Value], _: bool) -> Result<Node> {
    let (mut steps, place) = (vec![], c.place);
    for &form in a {
        let is_test = c.lisp.first(form).is(UNTIL);
        let form = if is_test { c.lisp.first(c.lisp.rest(form)) } else { form };
        steps.push((c.one(form)?, is_test));
    }
    Ok(Node::new(move |s, base| {
        loop {
            for (node, is_test) in &steps {
                if node.eval(s, base)?.is_true() && *is_test {
                    return Ok(Value::Nil);
                }
            }
            s.safepoint().map_err(|error| s.with_place(error, place))?;
        }
    }))
}

/// A special variable holds a `(tag . serial)` for each `catch` that is waiting.
fn catch(c: &mut Compiler, a: &[Value], many: bool) -> Result<Node> {
    let (tag, body) = (c.one(a[0])?, c.sequence(&a[1..], many)?);
    Ok(Node::new(move |s, base| {
        let (tag, entry) = (tag.eval(s, base)?, s.new_entry());
        let (catcher, outer) = (s.lisp.cons(tag, Value::Int(entry)), s.lisp.variable(CATCHERS).unwrap_or_default());
        let catchers = s.lisp.cons(catcher, outer);
        s.with_variable(CATCHERS, catchers, |s| s.receive_exit(entry, many, &body, base))
    }))
}

fn throw(c: &mut Compiler, a: &[Value], _: bool) -> Result<Node> {
    let (tag, value, place) = (c.one(a[0])?, c.node(a[1], true)?, c.place);
    Ok(Node::new(move |s, base| {
        let tag = tag.eval(s, base)?;
        s.lisp.stack.push(tag);
        let first = value.eval(s, base)?;
        s.set_leaving(first);
        let catchers = s.lisp.variable(CATCHERS).unwrap_or_default();
        Err(match s.lisp.items(catchers).find(|&catcher| s.lisp.first(catcher) == tag) {
            Some(catcher) => exit(s.lisp.rest(catcher), 0),
            None => {
                let message = format!("no `catch` is waiting for the tag {}", s.quoted_briefly(tag));
                s.with_place(Error::new("lisp::throw", message, "wrap the caller in a `catch` with that tag"), place)
            }
        })
    }))
}

fn unwind_protect(c: &mut Compiler, a: &[Value], many: bool) -> Result<Node> {
    let (form, cleanup) = (c.node(a[0], many)?, c.sequence(&a[1..], false)?);
    Ok(Node::new(move |s, base| {
        let top = s.lisp.stack.len();
        s.lisp.cleanups.begin();
        let result = form.eval(s, base);
        s.lisp.stack.truncate(top);
        match result {
            Ok(first) => s.lisp.push_values(first),
            // The cleanup may not turn a halt into anything that the program could go on from.
            Err(Error::Halt(_)) => {
                s.clean_up_after_halt(|s| cleanup.eval(s, base));
                return result;
            }
            Err(_) => s.lisp.stack.append(&mut s.lisp.leaving),
        }
        let tidied = cleanup.eval(s, base);
        match result {
            _ if tidied.is_err() => tidied,
            Ok(_) => Ok(s.lisp.pop_values(top)),
            Err(error) => {
                s.lisp.leaving = s.lisp.stack.split_off(top);
                Err(error)
            }
        }
    }))
}
