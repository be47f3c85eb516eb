//! Backquote. The reader keeps it as written, and it is expanded, innermost first, when it is compiled.

use super::super::fault::malformed;
use super::super::names::{BACKQUOTE, COMMA, SPLICE};
use super::super::object::Object;
use super::super::operator::{Operator, expander};
use super::Compiler;
use crate::lisp::{Result, Symbol, Value};

pub(super) const TABLE: &[Operator] = &[expander("%backquote", "template", |c, a| c.backquote(a[0]))];

impl Compiler<'_> {
    /// The mark and the form of `(mark form)`.
    fn marked(&self, value: Value) -> Option<(Symbol, Value)> {
        let (mark, rest) = self.lisp.uncons(value)?;
        mark.symbol()
            .filter(|mark| matches!(*mark, BACKQUOTE | COMMA | SPLICE))
            .map(|mark| (mark, self.lisp.first(rest)))
    }

    fn backquote(&mut self, template: Value) -> Result<Value> {
        Ok(self.filled_in(template)?.unwrap_or_else(|| self.form("'$0", &[template])))
    }

    /// The form that builds a template; `None` if it has no commas, so that it can keep its cells and their places.
    fn filled_in(&mut self, template: Value) -> Result<Option<Value>> {
        self.nested(|c| match (c.marked(template), c.lisp.object(template)) {
            (Some((COMMA, form)), _) => Ok(Some(form)),
            (Some((SPLICE, _)), _) => {
                Err(malformed("`,@` needs a list around it to splice into", "use a plain `,` here"))
            }
            (Some((_, inner)), _) => {
                let expansion = c.backquote(inner)?;
                c.backquote(expansion).map(Some)
            }
            (None, Object::Array(array)) if array.shape.is_none() => {
                let items = array.active().to_vec();
                let list = c.list_of(&items);
                Ok(c.filled_in(list)?.map(|list| c.form("(coerce $0 'vector)", &[list])))
            }
            (None, _) if matches!(template, Value::Cons(_)) => c.filled_list(template),
            (None, _) => Ok(None),
        })
    }

    fn filled_list(&mut self, template: Value) -> Result<Option<Value>> {
        let cells = self.lisp.cells(template).take_while(|&(cell, _)| self.marked(Value::Cons(cell)).is_none());
        let cells: Vec<_> = cells.collect();
        let tail = cells.last().map_or(template, |&(cell, _)| self.lisp.rest(Value::Cons(cell)));
        let (mut segments, mut run, mut varies) = (vec![], vec![], false);
        for (_, item) in cells {
            if let Some((SPLICE, form)) = self.marked(item) {
                let before = self.list_of(&std::mem::take(&mut run));
                segments.extend([self.form("(list @0)", &[before]), form]);
                varies = true;
            } else {
                let form = self.filled_in(item)?;
                varies |= form.is_some();
                run.push(form.unwrap_or_else(|| self.form("'$0", &[item])));
            }
        }
        let end = self.filled_in(tail)?;
        if !varies && end.is_none() {
            return Ok(None);
        }
        if !run.is_empty() || tail.is_true() {
            let parts = [self.list_of(&run), end.unwrap_or_else(|| self.form("'$0", &[tail]))];
            segments.push(self.form("(list* @0 $1)", &parts));
        }
        let segments = self.list_of(&segments);
        Ok(Some(self.form("(append @0)", &[segments])))
    }
}
