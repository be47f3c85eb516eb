//! The `loop` macro.
//!
//! The clauses become variables around one `%loop`, whose statements stand in the order that they were written.
//! Where a clause needs it, a flag tells the first turn from the others, so no form is compiled twice.

use mindfield_grammar::{MAX_NESTING, did_you_mean};

use super::super::fault::malformed;
use super::super::operator::{Operator, expander};
use super::Compiler;
use crate::lisp::{Error, Result, Value};

pub(super) const TABLE: &[Operator] = &[expander("loop", "&rest clauses", expand)];

const CLAUSES: &str = "for as with repeat while until do collect append nconc sum count maximize minimize when if unless \
    return always never thereis initially finally named";
const RANGE_WORDS: [&str; 9] = ["from", "upfrom", "downfrom", "to", "upto", "downto", "below", "above", "by"];

fn expand(c: &mut Compiler, words: &[Value]) -> Result<Value> {
    if words.first().is_none_or(|first| matches!(first, Value::Cons(_))) {
        let body = c.list_of(words);
        return Ok(c.form("(block nil (%loop @0))", &[body]));
    }
    let mut it = Loop {
        c,
        words,
        first: None,
        steps: vec![],
        name: Value::Nil,
        result: Value::Nil,
        bindings: vec![],
        before: vec![],
        body: vec![],
        after: vec![],
        totals: vec![],
        depth: 0,
    };
    while !it.words.is_empty() {
        it.clause()?;
    }
    it.body.append(&mut it.steps);
    let [bindings, before, body, after] =
        [&it.bindings, &it.before, &it.body, &it.after].map(|forms| it.c.list_of(forms));
    let template = "(block $0 (let* $1 (block %loop (progn @2 (%loop @3))) @4 $5))";
    Ok(it.c.form(template, &[it.name, bindings, before, body, after, it.result]))
}

/// A variable that gathers values.
struct Total {
    /// What follows `into`; `nil` for the loop's own result.
    into: Value,
    variable: Value,
    last_cell: Value,
}

struct Loop<'a, 'c> {
    c: &'a mut Compiler<'c>,
    words: &'a [Value],
    first: Option<Value>,
    /// What ends each turn.
    steps: Vec<Value>,
    name: Value,
    result: Value,
    bindings: Vec<Value>,
    before: Vec<Value>,
    body: Vec<Value>,
    after: Vec<Value>,
    totals: Vec<Total>,
    /// How many conditionals govern the clause that is being read.
    depth: usize,
}

impl Loop<'_, '_> {
    fn peek(&self) -> String {
        self.words.first().and_then(|&word| self.c.symbol_name(word)).unwrap_or_default().to_lowercase()
    }

    fn take(&mut self, words: &[&str]) -> bool {
        words.contains(&&*self.peek()) && self.words.split_off_first().is_some()
    }

    fn form(&mut self) -> Result<Value> {
        self.words
            .split_off_first()
            .copied()
            .ok_or_else(|| malformed("this `loop` ends in the middle of a clause", "finish its last clause"))
    }

    fn unexpected(&self, wanted: &str, known: &str) -> Error {
        let found = self.words.first().map_or_else(|| "its end".to_owned(), |&word| self.c.quoted_briefly(word));
        let help = did_you_mean(&self.peek(), known.split(' '), &format!("use one of: {known}"));
        malformed(format!("`loop` expected {wanted}, but found {found}"), help)
    }

    /// The forms in parentheses that come next.
    fn forms(&mut self) -> Vec<Value> {
        let count = self.words.iter().take_while(|word| matches!(word, Value::Cons(_))).count();
        self.words.split_off(..count).unwrap_or_default().to_vec()
    }

    fn bind(&mut self, variable: Value, form: Value) -> Value {
        self.bindings.push(self.c.list_of(&[variable, form]));
        variable
    }

    fn temporary(&mut self, form: Value) -> Value {
        let variable = self.c.gensym();
        self.bind(variable, form)
    }

    /// The variable that is true in the first turn.
    fn first(&mut self) -> Value {
        self.first.unwrap_or_else(|| {
            let flag = self.temporary(Value::T);
            self.steps.push(self.c.form("(setq $0 nil)", &[flag]));
            *self.first.insert(flag)
        })
    }

    /// Adds a form that steps a variable here in each turn but the first.
    fn step(&mut self, template: &'static str, values: &[Value]) {
        let step = self.c.form(template, values);
        // At the start of a turn is as good as at the end of the last, unless `and` needs the old value there.
        if self.body.is_empty() && !self.words_hold_and() {
            return self.steps.push(step);
        }
        let first = self.first();
        self.add("(unless $0 $1)", &[first, step]);
    }

    fn words_hold_and(&self) -> bool {
        self.words.iter().any(|&word| self.c.symbol_name(word).is_some_and(|name| name == "AND"))
    }

    fn next_temporary(&mut self) -> Result<Value> {
        self.form().map(|form| self.temporary(form))
    }

    fn add(&mut self, template: &'static str, values: &[Value]) {
        self.body.push(self.c.form(template, values));
    }

    /// Passes over a type, and gives the value that a variable of that type starts with.
    fn declared_zero(&mut self) -> Result<Value> {
        let marked = self.take(&["of-type"]);
        let zero = match &*self.peek() {
            "fixnum" | "integer" | "number" => Value::Int(0),
            "float" | "single-float" => Value::single(0.0),
            "double-float" => Value::double(0.0),
            _ => Value::Nil,
        };
        if marked || zero.is_true() {
            self.form()?;
        }
        Ok(zero)
    }

    /// Each variable of a pattern, with the form that picks its part out of `whole`.
    fn parts(&mut self, pattern: Value, whole: Value) -> Result<Vec<[Value; 2]>> {
        let (mut found, mut pending) = (vec![], vec![[pattern, whole]]);
        while let Some([pattern, form]) = pending.pop() {
            self.c.nested(|_| Ok(()))?;
            match self.c.lisp.uncons(pattern) {
                Some((first, rest)) => pending
                    .extend([[rest, self.c.form("(cdr $0)", &[form])], [first, self.c.form("(car $0)", &[form])]]),
                None => found.extend(pattern.filled().map(|variable| [variable, form])),
            }
        }
        Ok(found)
    }

    /// Declares a pattern's variables, and sets them from `form` at this point of each turn.
    fn assign(&mut self, pattern: Value, form: Value) -> Result {
        let whole = if pattern.symbol().is_some() { pattern } else { self.c.gensym() };
        self.bind(whole, Value::Nil);
        self.add("(setq $0 $1)", &[whole, form]);
        for part in self.parts(pattern, whole)?.into_iter().filter(|_| whole != pattern) {
            self.bind(part[0], Value::Nil);
            self.add("(setq $0 $1)", &part);
        }
        Ok(())
    }

    fn clause(&mut self) -> Result {
        let (word, all) = (self.peek(), self.words);
        self.form()?;
        match &*word {
            "named" => self.name = self.form()?,
            "with" => self.with()?,
            "for" | "as" => {
                let start = self.body.len();
                self.driver(start)?;
                while self.take(&["and"]) {
                    self.take(&["for", "as"]);
                    self.driver(start)?;
                }
            }
            "repeat" => {
                let count = self.next_temporary()?;
                self.add("(%until (<= (setq $0 (1- $0)) -1))", &[count]);
            }
            "initially" | "finally" => {
                let forms = if self.take(&["return"]) { vec![self.exit()?] } else { self.forms() };
                (if word == "finally" { &mut self.after } else { &mut self.before }).extend(forms);
            }
            "while" | "until" | "always" | "never" | "thereis" => {
                let parts = [self.form()?, self.name, self.c.gensym()];
                let template = match &*word {
                    "while" => "(%until (not $0))",
                    "until" => "(%until $0)",
                    "always" => "(unless $0 (return-from $1 nil))",
                    "never" => "(when $0 (return-from $1 nil))",
                    _ => "(let (($2 $0)) (when $2 (return-from $1 $2)))",
                };
                self.add(template, &parts);
                if matches!(&*word, "always" | "never") {
                    self.result = Value::T;
                }
            }
            _ => {
                self.words = all;
                let action = self.action(None)?;
                self.body.push(action);
            }
        }
        Ok(())
    }

    fn exit(&mut self) -> Result<Value> {
        self.form().map(|value| self.c.form("(return-from $0 $1)", &[self.name, value]))
    }

    fn with(&mut self) -> Result {
        let mut group = vec![];
        while group.is_empty() || self.take(&["and"]) {
            let (pattern, zero) = (self.form()?, self.declared_zero()?);
            let value = if self.take(&["="]) { self.next_temporary()? } else { zero };
            group.push((pattern, value));
        }
        for (pattern, value) in group {
            for [variable, part] in self.parts(pattern, value)? {
                self.bind(variable, part);
            }
        }
        Ok(())
    }

    /// One `for` clause. Those joined by `and` step together, from the statement at `start`.
    fn driver(&mut self, start: usize) -> Result {
        let (pattern, _, word) = (self.form()?, self.declared_zero()?, self.peek());
        if RANGE_WORDS.contains(&&*word) {
            return self.range(pattern);
        }
        if self.take(&["in", "on"]) {
            let list = self.next_temporary()?;
            let step = if self.take(&["by"]) { self.next_temporary()? } else { Value::Nil };
            let template = if step.is_nil() { "(setq $0 (cdr $0))" } else { "(setq $0 (funcall $1 $0))" };
            self.step(template, &[list, step]);
            if word == "on" && pattern.symbol().is_some() {
                // The variable is the tail itself, so `finally` sees what ended the list.
                self.assign(pattern, list)?;
                self.add("(%until (atom $0))", &[list]);
                return Ok(());
            }
            self.add(if word == "in" { "(%until (%endp $0))" } else { "(%until (atom $0))" }, &[list]);
            let value = self.c.form(if word == "in" { "(car $0)" } else { "$0" }, &[list]);
            self.assign(pattern, value)
        } else if self.take(&["="]) {
            let mut value = self.form()?;
            if self.take(&["then"]) {
                let parts = [self.first(), value, self.form()?];
                value = self.c.form("(if $0 $1 $2)", &parts);
            }
            if self.body.len() > start {
                let early = self.temporary(Value::Nil);
                self.body.insert(start, self.c.form("(setq $0 $1)", &[early, value]));
                value = early;
            }
            self.assign(pattern, value)
        } else if self.take(&["across"]) {
            let parts = [self.next_temporary()?, self.temporary(Value::Int(-1))];
            self.add("(%until (>= (setq $1 (1+ $1)) (length $0)))", &parts);
            let value = self.c.form("(aref $0 $1)", &parts);
            self.assign(pattern, value)
        } else if self.take(&["being"]) {
            self.table(pattern)
        } else {
            Err(self.unexpected("a word after the variable of `for`", "in on across = from downfrom to below being"))
        }
    }

    fn range(&mut self, variable: Value) -> Result {
        let (mut from, mut by, mut limit, mut down) = (Value::Int(0), Value::Int(1), None, false);
        while let word = self.peek()
            && self.take(&RANGE_WORDS)
        {
            let value = self.next_temporary()?;
            down |= word.starts_with("down") || word == "above";
            match &*word {
                "by" => {
                    self.bindings.push(self.c.form("($0 (%step $0))", &[value]));
                    by = value;
                }
                "from" | "upfrom" | "downfrom" => from = value,
                _ => limit = Some((value, word.ends_with("to"))),
            }
        }
        let variable = variable.filled().unwrap_or_else(|| self.c.gensym());
        self.bind(variable, from);
        self.step(if down { "(setq $0 (- $0 $1))" } else { "(setq $0 (+ $0 $1))" }, &[variable, by]);
        if let Some((limit, inclusive)) = limit {
            let tests = [["(%until (>= $0 $1))", "(%until (> $0 $1))"], ["(%until (<= $0 $1))", "(%until (< $0 $1))"]];
            self.add(tests[usize::from(down)][usize::from(inclusive)], &[variable, limit]);
        }
        Ok(())
    }

    fn table(&mut self, pattern: Value) -> Result {
        self.take(&["the", "each"]);
        let keys = self.take(&["hash-key", "hash-keys"]);
        if !(keys || self.take(&["hash-value", "hash-values"])) || !self.take(&["of", "in"]) {
            return Err(self.unexpected("`the hash-keys of` or `the hash-values of`", "hash-keys hash-values of"));
        }
        let table = self.form()?;
        let entries = self.c.form("(%table-entries $0)", &[table]);
        let entries = self.temporary(entries);
        let using = if self.take(&["using"]) { self.form()? } else { Value::Nil };
        let other = self.c.lisp.first(self.c.lisp.rest(using));
        let pair = if keys { self.c.lisp.cons(pattern, other) } else { self.c.lisp.cons(other, pattern) };
        self.add("(%until (null $0))", &[entries]);
        let next = self.c.form("(pop $0)", &[entries]);
        self.assign(pair, next)
    }

    /// A clause that a conditional may govern. `test` is the variable that `it` stands for.
    fn action(&mut self, test: Option<Value>) -> Result<Value> {
        let word = self.peek();
        if self.take(&["do", "doing"]) {
            let forms = self.forms();
            let forms = self.c.list_of(&forms);
            return Ok(self.c.form("(progn @0)", &[forms]));
        }
        if self.take(&["if", "when", "unless"]) {
            return self.conditional(word == "unless");
        }
        let verbs = ["collect", "append", "nconc", "sum", "count", "maximiz", "minimiz", "return"];
        let is_form_of =
            |verb: &&str| word.strip_prefix(verb).is_some_and(|ending| ["", "e", "ing", "ming"].contains(&ending));
        let verb = verbs.into_iter().find(is_form_of).ok_or_else(|| self.unexpected("a clause", CLAUSES))?;
        self.form()?;
        let value = match test {
            Some(test) if self.take(&["it"]) => test,
            _ => self.form()?,
        };
        let template = match verb {
            "return" => return Ok(self.c.form("(return-from $0 $1)", &[self.name, value])),
            "collect" => "(progn (setq $2 (%extend $2 $0)) (unless $1 (setq $1 $2)))",
            "append" => "(let (($3 (copy-list $0))) (when $3 (if $2 (rplacd $2 $3) (setq $1 $3)) (setq $2 (last $3))))",
            "nconc" => "(let (($3 $0)) (when $3 (if $2 (rplacd $2 $3) (setq $1 $3)) (setq $2 (last $3))))",
            "sum" => "(setq $1 (+ $1 $0))",
            "count" => "(when $0 (setq $1 (1+ $1)))",
            "maximiz" => "(let (($3 $0)) (when (or (null $2) (> $3 $1)) (setq $1 $3 $2 t)))",
            _ => "(let (($3 $0)) (when (or (null $2) (< $3 $1)) (setq $1 $3 $2 t)))",
        };
        let (variable, last_cell) = self.total(!verbs[..3].contains(&verb))?;
        let new = self.c.gensym();
        Ok(self.c.form(template, &[value, variable, last_cell, new]))
    }

    /// The variables of the total that the next words name, made if this is their first mention.
    fn total(&mut self, numeric: bool) -> Result<(Value, Value)> {
        let into = if self.take(&["into"]) { self.form()? } else { Value::Nil };
        let zero = self.declared_zero()?.filled().unwrap_or(Value::Int(0));
        if let Some(total) = self.totals.iter().find(|total| total.into == into) {
            return Ok((total.variable, total.last_cell));
        }
        let variable = into.filled().unwrap_or_else(|| self.c.gensym());
        self.bind(variable, if numeric { zero } else { Value::Nil });
        if into.is_nil() {
            self.result = variable;
        }
        let last_cell = self.temporary(Value::Nil);
        self.totals.push(Total { into, variable, last_cell });
        Ok((variable, last_cell))
    }

    fn conditional(&mut self, negated: bool) -> Result<Value> {
        let (test, it) = (self.form()?, self.c.gensym());
        let then = self.actions(it)?;
        let otherwise = if self.take(&["else"]) { self.actions(it)? } else { Value::Nil };
        self.take(&["end"]);
        let parts = if negated { [it, test, otherwise, then] } else { [it, test, then, otherwise] };
        Ok(self.c.form("(let (($0 $1)) (if $0 (progn @2) (progn @3)))", &parts))
    }

    fn actions(&mut self, it: Value) -> Result<Value> {
        if self.depth >= MAX_NESTING {
            return Err(malformed(
                "the conditionals of this `loop` nest too deeply",
                "use `cond` inside a `do` clause",
            ));
        }
        self.depth += 1;
        let mut actions = vec![];
        while actions.is_empty() || self.take(&["and"]) {
            actions.push(super::super::call::with_stack(|| self.action(Some(it)))?);
        }
        self.depth -= 1;
        Ok(self.c.list_of(&actions))
    }
}
