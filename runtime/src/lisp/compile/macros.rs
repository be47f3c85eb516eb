//! The macros that nearly every file uses. They are in Rust so that a session need not compile them first.

use super::super::globals::Declared;
use super::super::operator::{Operator, expander};
use super::Compiler;
use crate::lisp::{Result, Value, arg};

pub(super) const TABLE: &[Operator] = &[
    expander("defun", "name lambda-list &body body", |c, a| c.whole("(%set-function '$0 (%named-lambda @1))", a)),
    expander("defmacro", "name lambda-list &body body", |c, a| c.whole("(%set-macro '$0 (%macro-lambda @1))", a)),
    expander("defvar", "name &optional value documentation", |c, a| {
        c.proclaim_special(a[0])?;
        Ok(c.form(if a.len() > 1 { "(progn (unless (boundp '$0) (set '$0 $1)) '$0)" } else { "'$0" }, a))
    }),
    expander("defparameter", "name value &optional documentation", |c, a| {
        c.proclaim_special(a[0])?;
        Ok(c.form("(progn (unless (%define-as-fixed '$0) (set '$0 $1)) '$0)", a))
    }),
    expander("defconstant", "name value &optional documentation", |c, a| {
        Ok(c.form("(if (%define-as-fixed '$0) '$0 (%set-constant '$0 $1))", a))
    }),
    expander("prog1", "first &body body", |c, a| {
        let parts = [c.gensym(), a[0], c.list_of(&a[1..])];
        Ok(c.form("(let (($0 $1)) @2 $0)", &parts))
    }),
    expander("dotimes", "(variable count &optional result) &body body", |c, a| {
        c.iteration(
            "(block nil (let (($4 (%count $1)) ($0 0)) (%loop (%until (>= $0 $4)) @3 (setq $0 (1+ $0))) $2))",
            a,
        )
    }),
    expander("dolist", "(variable list &optional result) &body body", |c, a| {
        let template = "(block nil (let (($4 $1))
            (%loop (%until (%endp $4)) (let (($0 (car $4))) (setq $4 (cdr $4)) @3)) (let ($0) $2)))";
        c.iteration(template, a)
    }),
    expander("do", "bindings (test &rest results) &body body", |c, a| {
        c.stepping("(block nil (let $0 (%loop (%until $1) @3 (psetq @4)) @2))", a)
    }),
    expander("do*", "bindings (test &rest results) &body body", |c, a| {
        c.stepping("(block nil (let* $0 (%loop (%until $1) @3 (setq @4)) @2))", a)
    }),
];

impl Compiler<'_> {
    /// Fills a template with the first argument, and the list of them all.
    fn whole(&mut self, template: &'static str, a: &[Value]) -> Result<Value> {
        self.function_name(a[0])?;
        let parts = [a[0], self.list_of(a)];
        Ok(self.form(template, &parts))
    }

    /// Takes effect as the form is compiled, so that the rest of the same form sees it.
    fn proclaim_special(&mut self, name: Value) -> Result {
        let symbol = self.need_symbol(name)?;
        if symbol.is_keyword() || self.lisp.globals.declared(symbol) == Declared::Constant {
            return Err(self.wrong_type("a name that is not a constant", name));
        }
        let cell = self.lisp.globals.cell(symbol);
        self.lisp.globals[cell].declared = Declared::Special;
        self.lisp.note_mention(cell, false);
        Ok(())
    }

    /// The forms of a loop's body, inside a `tagbody` if there are tags among them.
    fn statements(&mut self, forms: &[Value]) -> Value {
        let forms = self.body(forms).forms;
        let list = self.list_of(&forms);
        if forms.iter().all(|form| matches!(form, Value::Cons(_))) {
            list
        } else {
            self.form("((tagbody @0))", &[list])
        }
    }

    fn iteration(&mut self, template: &'static str, a: &[Value]) -> Result<Value> {
        let head = self.need_list(a[0]).ok().filter(|head| matches!(head.len(), 2 | 3));
        let head = head.ok_or_else(|| self.wrong_type("a variable and what it runs over, in parentheses", a[0]))?;
        let parts = [head[0], head[1], arg(&head, 2), self.statements(&a[1..]), self.gensym()];
        Ok(self.form(template, &parts))
    }

    fn stepping(&mut self, template: &'static str, a: &[Value]) -> Result<Value> {
        let (mut bindings, mut steps) = (vec![], vec![]);
        for binding in self.need_list(a[0])? {
            let parts = if let Value::Cons(_) = binding { self.need_list(binding)? } else { vec![binding] };
            bindings.push(self.list_of(&[parts[0], arg(&parts, 1)]));
            steps.extend(parts.get(2).into_iter().flat_map(|&step| [parts[0], step]));
        }
        let (test, results) =
            self.lisp.uncons(a[1]).ok_or_else(|| self.wrong_type("an end test in parentheses", a[1]))?;
        let parts = [self.list_of(&bindings), test, results, self.statements(&a[2..]), self.list_of(&steps)];
        Ok(self.form(template, &parts))
    }
}
