//! Telling from its text that a form of a model's body always comes to the same thing.
//!
//! Such a form changes only its own variables and its mind, and reads only those and some global variables, which a
//! reset then compares. Whatever is not known here to be harmless counts as not repeatable.

use crate::lisp::{Session, Symbol, Syntax, Value};

/// Operators that evaluate their arguments, or some of them, and change nothing.
const PLAIN: &str = "progn prog1 if when unless and or not no-output return values + - * / 1+ 1- = /= < > <= >= min max abs mod rem \
    floor ceiling round truncate float sqrt expt exp log sin cos zerop plusp minusp evenp oddp eq eql equal equalp null atom \
    listp consp numberp integerp symbolp stringp list list* cons append reverse copy-list length car cdr caar cadr cdar cddr \
    caddr first second third fourth fifth sixth rest last butlast nth nthcdr elt subseq getf char code-char char-code string \
    string= string-equal string-upcase string-downcase symbol-name intern concatenate";
/// Functions of two arguments, after which keywords may name functions.
const SEARCHING: &str = "member assoc find position remove count";
/// Functions whose first argument is a function.
const MAPPING: &str = "mapcar mapc funcall apply some every";
const LOOP_WORDS: &str = "for as with and in on across from upfrom downfrom to upto downto below above by = then repeat \
    while until do doing collect collecting append appending sum summing count into when unless if else end finally return";
/// What `format` reads besides its arguments.
const PRINTER: [&str; 5] = ["*PRINT-CASE*", "*PRINT-BASE*", "*PRINT-RADIX*", "*PRINT-LENGTH*", "*PRINT-LEVEL*"];

/// The most parts of a form that are looked at, and of a variable's value that are compared. A list may be circular.
const MAX_PARTS: usize = 100_000;
const MAX_DEPTH: usize = 100;

/// The global variables that a form reads, if it is repeatable.
pub(super) fn variables_read(session: &Session, form: Value) -> Option<Vec<Symbol>> {
    let mut reader = Reader { session, variables: vec![], functions: vec![], read: vec![], parts: 0, depth: 0 };
    reader.form(form).map(|()| reader.read)
}

/// All that some variables hold, unless one holds an object that could change unseen.
pub(super) fn contents(session: &Session, variables: &[Symbol]) -> Option<Vec<Value>> {
    let mut left: Vec<_> = variables.iter().map(|&name| session.lisp.variable(name)).collect::<Option<_>>()?;
    let mut parts = Vec::new();
    while let Some(value) = left.pop() {
        parts.push(value);
        left.extend(session.lisp.uncons(value).into_iter().flat_map(|(first, rest)| [rest, first]));
        if matches!(value, Value::Object(_)) {
            parts.extend(session.str(value)?.chars().map(Value::character));
        }
        if parts.len() > MAX_PARTS {
            return None;
        }
    }
    Some(parts)
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// Each method gives `None` if what it reads is not repeatable.
struct Reader<'a> {
    session: &'a Session,
    /// The local variables and functions that are in scope.
    variables: Vec<Symbol>,
    functions: Vec<Symbol>,
    read: Vec<Symbol>,
    parts: usize,
    depth: usize,
}

impl Reader<'_> {
    fn items(&mut self, list: Value) -> Option<Vec<Value>> {
        let items: Vec<_> = self.session.lisp.items(list).take(MAX_PARTS).collect();
        self.parts += items.len() + 1;
        (self.parts < MAX_PARTS).then_some(items)
    }

    fn name(&self, value: Value) -> String {
        value.symbol().map(|name| self.session.symbols.lower(name)).unwrap_or_default()
    }

    fn forms(&mut self, forms: &[Value]) -> Option<()> {
        forms.iter().try_for_each(|&form| self.form(form))
    }

    /// Reads something inside which more names may be in scope.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer = (self.variables.len(), self.functions.len());
        self.depth = Some(self.depth + 1).filter(|&depth| depth < MAX_DEPTH)?;
        read(self)?;
        self.depth -= 1;
        self.variables.truncate(outer.0);
        self.functions.truncate(outer.1);
        Some(())
    }

    fn form(&mut self, form: Value) -> Option<()> {
        match (form, self.session.lisp.uncons(form)) {
            (_, Some((head, rest))) => {
                let arguments = self.items(rest)?;
                self.nested(|reader| reader.operation(head, &arguments))
            }
            (Value::Symbol(name), _) if !name.is_keyword() && name != Symbol::T => self.variable(name),
            _ => Some(()),
        }
    }

    fn variable(&mut self, name: Symbol) -> Option<()> {
        if self.session.lisp.variable(name).is_none() {
            return self.variables.contains(&name).then_some(());
        }
        if !self.read.contains(&name) {
            self.read.push(name);
        }
        Some(())
    }

    /// Something that is assigned to, which must be a local variable.
    fn place(&mut self, place: Value) -> Option<()> {
        self.variables.contains(&place.symbol()?).then_some(())
    }

    fn operation(&mut self, head: Value, arguments: &[Value]) -> Option<()> {
        if self.functions.contains(&head.symbol()?) {
            return self.forms(arguments);
        }
        match (self.name(head).as_str(), arguments) {
            ("quote" | "declare", _) => Some(()),
            ("%backquote", &[template]) => self.template(template),
            ("setf" | "setq", pairs) => pairs.chunks(2).try_for_each(|it| self.place(it[0]).and(self.forms(&it[1..]))),
            ("incf" | "decf" | "pop", [place, rest @ ..]) => self.place(*place).and(self.forms(rest)),
            ("push", &[item, place]) => self.place(place).and(self.form(item)),
            (operator @ ("let" | "let*"), [bindings, body @ ..]) => {
                self.bindings(*bindings, operator == "let*").and(self.forms(body))
            }
            ("dotimes" | "dolist", [control, body @ ..]) => {
                let [variable, limit, ref result @ ..] = self.items(*control)?[..] else { return None };
                self.form(limit)?;
                self.variables.push(variable.symbol()?);
                self.forms(result).and(self.forms(body))
            }
            ("flet", [definitions, body @ ..]) => {
                let definitions = self.items(*definitions)?.into_iter();
                let named = definitions.map(|it| {
                    let (name, definition) = self.session.lisp.uncons(it)?;
                    self.lambda(definition).and(name.symbol())
                });
                let names = named.collect::<Option<Vec<_>>>()?;
                self.functions.extend(names);
                self.forms(body)
            }
            ("cond", clauses) => clauses.iter().try_for_each(|&it| self.items(it).and_then(|it| self.forms(&it))),
            ("case", [key, clauses @ ..]) => {
                clauses.iter().try_for_each(|&it| self.items(it).and_then(|it| self.forms(it.get(1..)?)))?;
                self.form(*key)
            }
            ("loop", clauses) => self.clauses(clauses),
            ("format", [Value::Nil, control, rest @ ..]) if !self.session.str(*control)?.contains(['/', '?']) => {
                PRINTER.iter().try_for_each(|name| self.variable(Symbol::of(name))).and(self.forms(rest))
            }
            // What a query gives, such as the seed, may come from before the reset.
            ("sgp", names) if names.iter().all(|name| name.symbol().is_some_and(Symbol::is_keyword)) => None,
            (name, _) if is_among(PLAIN, name) => self.forms(arguments),
            (name, [function, rest @ ..]) if is_among(MAPPING, name) => self.function(*function).and(self.forms(rest)),
            (name, [item, list, options @ ..]) if is_among(SEARCHING, name) => {
                let mut option =
                    |pair: &[Value]| pair[0].symbol().filter(|it| it.is_keyword()).and(self.function(*pair.get(1)?));
                options.chunks(2).try_for_each(&mut option).and(self.forms(&[*item, *list]))
            }
            (name, _) => self.command(name, arguments),
        }
    }

    fn command(&mut self, name: &str, arguments: &[Value]) -> Option<()> {
        let (registry, twin) = (&self.session.kernel.registry, name.strip_suffix("-fct"));
        let (module, command) = registry.commands.get(twin.unwrap_or(name))?;
        if !(command.is_self_contained || registry.self_contained.contains(module)) {
            return None;
        }
        match (command.syntax, twin) {
            (Syntax::Body { .. }, _) | (Syntax::Function, Some(_)) => None,
            (Syntax::Function, _) | (_, Some(_)) => self.forms(arguments),
            (Syntax::QuoteFirst, _) => self.forms(arguments.get(1..)?),
            _ => Some(()),
        }
    }

    /// The variables of a `let`, or the parameters of a function.
    fn bindings(&mut self, bindings: Value, in_turn: bool) -> Option<()> {
        let mut names = Vec::new();
        for binding in self.items(bindings)? {
            let parts = if binding.symbol().is_some() { vec![binding] } else { self.items(binding)? };
            self.forms(parts.get(1..)?)?;
            if in_turn { &mut self.variables } else { &mut names }.push(parts[0].symbol()?);
        }
        self.variables.extend(names);
        Some(())
    }

    /// Parameters and a body.
    fn lambda(&mut self, definition: Value) -> Option<()> {
        let [parameters, ref body @ ..] = self.items(definition)?[..] else { return None };
        self.nested(|reader| reader.bindings(parameters, true).and(reader.forms(body)))
    }

    /// A function that is called at once. One that is kept could carry variables from one reset to the next.
    fn function(&mut self, function: Value) -> Option<()> {
        let (head, rest) = self.session.lisp.uncons(function)?;
        match (self.name(head).as_str(), self.items(rest)?.as_slice()) {
            ("lambda", _) => self.lambda(rest),
            ("function", &[inner @ Value::Cons(_)]) => self.nested(|reader| reader.function(inner)),
            ("function", &[Value::Symbol(name)]) if self.functions.contains(&name) => Some(()),
            ("function" | "quote", &[name]) => is_among(PLAIN, &self.name(name)).then_some(()),
            _ => None,
        }
    }

    fn clauses(&mut self, clauses: &[Value]) -> Option<()> {
        let mut word = String::new();
        for &part in clauses {
            let before = std::mem::replace(&mut word, self.name(part).trim_start_matches(':').to_owned());
            match before.as_str() {
                "for" | "as" | "with" | "into" => {
                    let names = if part.symbol().is_some() { vec![part] } else { self.items(part)? };
                    self.variables.extend(names.into_iter().filter_map(Value::symbol));
                }
                // After `in` or `on`, `by` takes a function.
                "by" if part.number().is_none() => self.function(part)?,
                _ if is_among(LOOP_WORDS, &word) && self.session.lisp.variable(part.symbol()?).is_none() => {}
                _ if word.starts_with("nconc") => return None,
                _ => self.form(part)?,
            }
        }
        Some(())
    }

    fn template(&mut self, template: Value) -> Option<()> {
        if matches!(template, Value::Object(_)) {
            return self.session.str(template).map(drop);
        }
        let items = self.items(template)?;
        // A comma after a dot is the end of the list itself.
        let comma = items.iter().position(|&item| matches!(self.name(item).as_str(), "%comma" | "%splice"));
        let (literal, evaluated) = items.split_at(comma.unwrap_or(items.len()));
        self.nested(|reader| literal.iter().try_for_each(|&item| reader.template(item)))?;
        self.forms(evaluated.get(1..).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        let mut session = Session::new();
        let form = session.eval(&format!("(defvar *n* 3) (defun helper (x) x) '{text}")).unwrap();
        let names = variables_read(&session, form)?.into_iter().map(|name| session.symbols.lower(name));
        Some(names.filter(|name| !name.starts_with("*print")).collect())
    }

    #[test]
    fn loops_over_commands_are_repeatable_and_name_what_they_read() {
        for (text, expected) in [
            ("(add-dm (a isa chunk))", ""),
            ("(dotimes (i *n*) (add-dm-fct `((,(intern (format nil \"A~d\" i)) name ,i))))", "*n*"),
            ("(let (all) (loop for (a b) on '(1 2) while b do (push (list a b) all)) (set-similarities-fct all))", ""),
            ("(flet ((rule (name &rest body) (p-fct (cons name body)))) (mapcar #'rule '(a) (list *n*)))", "*n*"),
        ] {
            assert_eq!(read(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn whatever_could_reach_outside_is_not() {
        for text in [
            "(incf *n*)",
            "(progn (let ((x 1)) x) (setf x 2))",
            "(let ((x *n*)) (setf (car x) 1))",
            "(add-dm-fct `((name ,(helper 1))))",
            "(add-dm-fct `((name . ,(helper 1))))",
            "(mapcar 'helper '(1))",
            "(member 1 '(1) :test 'helper)",
            "(loop for x in '(1) by 'helper)",
            "(loop for x in *n* :nconc x)",
            "(format t \"hello\")",
            "(dotimes (i 2) (random 3))",
            "(let ((n 0)) (sgp-fct (list :cycle-hook (lambda (rule) (incf n)))))",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_reset_follows_every_change_to_a_variable_that_the_body_reads() {
        let mut session = Session::new();
        let task = "(defvar *names* (list 'a (copy-seq \"b\")))
            (define-model m (dolist (name *names*) (add-dm-fct `((name ,name)))))
            (defun names () (reset) (reset) (reset) (no-output (mapcar (lambda (it) (chunk-slot-value-fct it 'name)) (dm))))
            (list (names) (progn (setf (car *names*) 1) (names)) (progn (setf (char (cadr *names*) 0) #\\c) (names))
                  (progn (dotimes (i 3) (push i *names*) (reset)) (length (names))))";
        let names = session.eval(task).unwrap();
        assert_eq!(session.prin1(names), r#"(("b" A) ("b" 1) ("c" 1) 5)"#);
    }
}
