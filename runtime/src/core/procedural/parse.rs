//! Reading a production's text into a [`Rule`].

use mindfield_grammar::{Diagnostic, did_you_mean};

use super::{ARROW, Clause, Code, CodeKind, Part, Rule, Sign, Statement, Term};
use crate::core::buffer::BufferId;
use crate::core::chunk::Op;
use crate::core::sym;
use crate::lisp::{Place, Session, Symbol, Value};

/// The most list cells that one statement may have.
const MAX_PARTS: usize = 100_000;

type Item = (Value, Option<Place>);
type Parsed<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy)]
enum Opening {
    Buffer(Sign, BufferId),
    Code(CodeKind),
}

impl Session {
    /// Whether a value is a production's variable: a name that begins with `=`.
    pub(in crate::core) fn is_variable(&self, value: Value) -> bool {
        value.symbol().filter(|&name| name != sym::EQUAL).is_some_and(|name| self.symbols.stem(name).starts_with('='))
    }
}

/// Reads the arguments of `p`. Slots that the model has not met are added, with a warning.
pub(super) fn production(session: &mut Session, definition: Value) -> Parsed<Rule> {
    let items: Vec<Item> = session.lisp.placed_items(definition).collect();
    let Some(&(Value::Symbol(name), place)) = items.first() else {
        let help = "write `(p NAME CONDITIONS ==> ACTIONS)`";
        return Err(session.fault_at(
            items.first().and_then(|it| it.1),
            "rule::name",
            "a production needs a name",
            help,
        ));
    };
    let documentation = items.get(1).map(|&(text, _)| text).filter(|&text| session.str(text).is_some());
    let body = &items[1 + usize::from(documentation.is_some())..];
    let Some(arrow) = body.iter().position(|(item, _)| item.is(ARROW)) else {
        let help = "put `==>`, with spaces around it, between the conditions and the actions";
        return Err(dropped(session, name, session.fault_at(place, "rule::no_arrow", "it has no `==>`", help)));
    };
    let mut rule = Rule { name, documentation: documentation.into(), conditions: vec![], actions: vec![], place };
    let mut parser = Parser { session, faults: Vec::new() };
    parser.read_side(&body[..arrow], &mut rule, false);
    parser.read_side(&body[arrow + 1..], &mut rule, true);
    let faults = parser.faults;
    Diagnostic::combine(faults.into_iter().map(|fault| dropped(session, name, fault))).map_or(Ok(rule), Err)
}

/// A fault, as the reason that a production is not defined.
pub(super) fn dropped(session: &Session, name: Symbol, mut fault: Diagnostic) -> Diagnostic {
    fault.message = format!("production `{}` is not defined: {}", session.shown(name), fault.message);
    fault
}

struct Parser<'a> {
    session: &'a mut Session,
    faults: Vec<Diagnostic>,
}

impl Parser<'_> {
    fn fail<T>(&self, place: Option<Place>, code: &'static str, message: impl Into<String>, help: &str) -> Parsed<T> {
        Err(self.session.fault_at(place, code, message, help))
    }

    /// What a word opens, if it has the shape of an opening word.
    fn opening(&self, (word, place): Item) -> Option<Parsed<Opening>> {
        let symbols = &self.session.symbols;
        let word = symbols.stem(word.symbol().filter(|word| word.number().is_none())?);
        if let Some(kind) = CodeKind::ALL.into_iter().find(|kind| kind.written() == word) {
            return Some(Ok(Opening::Code(kind)));
        }
        if word.len() > 2 && word.starts_with('!') && word.ends_with('!') {
            let known = CodeKind::ALL.map(|kind| kind.written().to_lowercase());
            let help = did_you_mean(word, &known, &format!("there are `{}`", known.join("`, `")));
            return Some(self.fail(
                place,
                "rule::unknown_command",
                format!("there is no `{}`", word.to_lowercase()),
                &help,
            ));
        }
        let sign = Sign::ALL.into_iter().find(|sign| word.starts_with(sign.written()))?;
        let name = word[1..].strip_suffix('>').filter(|name| name.starts_with(char::is_alphanumeric))?;
        let buffer = symbols.find(name).and_then(|name| self.session.find_buffer(name));
        Some(buffer.map(|buffer| Opening::Buffer(sign, buffer)).ok_or_else(|| self.session.unknown_buffer(name, place)))
    }

    fn read_side(&mut self, mut items: &[Item], rule: &mut Rule, is_action: bool) {
        while let Some(&first) = items.first() {
            let length = 1 + items[1..].iter().take_while(|&&item| self.opening(item).is_none()).count();
            let opening = self.opening(first).unwrap_or_else(|| {
                let message = format!("`{}` stands where a statement should begin", self.session.shown(first.0));
                self.fail(
                    first.1,
                    "rule::statement",
                    message,
                    "begin with a word such as `=goal>`, with no space in it",
                )
            });
            let opening = opening.and_then(|opening| self.check_size(&items[..length]).map(|()| opening));
            let statement = opening.and_then(|opening| match opening {
                Opening::Code(kind) => self.read_code(kind, &items[..length], is_action).map(Statement::Code),
                Opening::Buffer(sign, buffer) => {
                    let part = Part { place: first.1, ..Part::new(sign, buffer) };
                    let read = if is_action { Self::read_action } else { Self::read_condition };
                    read(self, part, &items[1..length], rule).map(Statement::Buffer)
                }
            });
            match statement {
                Ok(Statement::Buffer(part)) if part.sign == Sign::Query && part.clauses.is_empty() => {}
                Ok(statement) if is_action => rule.actions.push(statement),
                Ok(statement) => rule.conditions.push(statement),
                Err(fault) => self.faults.push(fault),
            }
            items = &items[length..];
        }
    }

    /// Refuses a statement that has too many parts once every list that it shares is written out.
    fn check_size(&self, items: &[Item]) -> Parsed<()> {
        let mut ahead: Vec<_> = items.iter().map(|item| item.0).filter(|it| matches!(it, Value::Cons(_))).collect();
        let mut parts = 0;
        while let Some(value) = ahead.pop() {
            let Some((first, rest)) = self.session.lisp.uncons(value) else { continue };
            ahead.extend([rest, first]);
            parts += 1;
            if parts > MAX_PARTS {
                let message = format!("this statement has more than {MAX_PARTS} parts, or contains itself");
                return self.fail(items[0].1, "rule::size", message, "keep large data in a variable, and name that");
            }
        }
        Ok(())
    }

    fn read_code(&self, kind: CodeKind, items: &[Item], is_action: bool) -> Parsed<Code> {
        let word = || kind.written().to_lowercase();
        if !is_action && matches!(kind, CodeKind::Output | CodeKind::Stop) {
            return self.fail(
                items[0].1,
                "rule::side",
                format!("`{}` is an action", word()),
                "move it after the `==>`",
            );
        }
        let (binds, (form, place)) = match (kind, &items[1..]) {
            (CodeKind::Stop, []) => (vec![], (Value::Nil, items[0].1)),
            (CodeKind::Eval | CodeKind::SafeEval | CodeKind::Output, &[form]) => (vec![], form),
            (CodeKind::Bind | CodeKind::SafeBind, &[(variable, _), form]) => (vec![variable], form),
            (CodeKind::BindMany, &[(list @ Value::Cons(_), _), form]) => {
                (self.session.lisp.items(list).collect(), form)
            }
            _ => (vec![Value::Nil], items[0]),
        };
        if !binds.iter().all(|&variable| self.session.is_variable(variable)) {
            let shape = match kind {
                CodeKind::Stop => "nothing",
                CodeKind::Bind | CodeKind::SafeBind => "a variable and one form",
                CodeKind::BindMany => "a list of variables and one form",
                _ => "one form",
            };
            let help = "check its parentheses, and that the next statement begins with a word such as `=goal>`";
            return self.fail(items[0].1, "rule::code", format!("`{}` must be followed by {shape}", word()), help);
        }
        Ok(Code { kind, binds: binds.into_iter().filter_map(Value::symbol).collect(), form, place })
    }

    fn word(&self, part: &Part) -> String {
        format!("{}{}>", part.sign.written(), self.session.shown(self.session.buffer(part.buffer).name))
    }

    fn read_condition(&mut self, mut part: Part, items: &[Item], rule: &Rule) -> Parsed<Part> {
        if !matches!(part.sign, Sign::Chunk | Sign::Query) {
            let message = format!("`{}` is an action", self.word(&part));
            return self.fail(part.place, "rule::side", message, "move it after the `==>`");
        }
        if rule.tests().any(|earlier| (earlier.sign, earlier.buffer) == (part.sign, part.buffer)) {
            let message = format!("`{}` comes twice among the conditions", self.word(&part));
            return self.fail(part.place, "rule::repeated_condition", message, "put all its tests under one");
        }
        if part.sign == Sign::Chunk {
            return self.read_slots(part, items);
        }
        part.clauses = self.read_clauses(items)?;
        if part.clauses.is_empty() || part.clauses.iter().any(|it| it.op.is_ordering() || it.slot.variable().is_some())
        {
            let help = "write queries such as `state free` or `- buffer empty`";
            return self.fail(part.place, "rule::query", format!("`{}` has no proper query", self.word(&part)), help);
        }
        for clause in part.clauses.clone() {
            let query = clause.slot.written().symbol().unwrap_or(sym::T);
            if let Err(mut fault) = self.session.check_query(part.buffer, query, clause.places[0]) {
                // A query that some other buffer has costs only its own statement.
                if !self.session.kernel.registry.buffers.iter().any(|other| other.queries.contains(&query)) {
                    return Err(fault);
                }
                fault.message += ", so this whole query is ignored";
                self.session.warn(fault);
                part.clauses.clear();
            }
        }
        Ok(part)
    }

    fn read_action(&mut self, mut part: Part, items: &[Item], rule: &Rule) -> Parsed<Part> {
        let tests = |sign| rule.tests().find(|test| (test.sign, test.buffer) == (sign, part.buffer));
        let keeps_failure = part.sign == Sign::Chunk
            && items.is_empty()
            && tests(Sign::Query).is_some_and(|query| query.says(sym::BUFFER, sym::FAILURE));
        match (part.sign, items) {
            (Sign::Query, _) => {
                let message = format!("`{}` is a condition, so among the actions it is ignored", self.word(&part));
                self.session.warn(self.session.fault_at(part.place, "rule::side", message, "move it before the `==>`"));
                Ok(part)
            }
            (Sign::Clear, [extra, ..]) => {
                let message = format!("`{}` takes no slots", self.word(&part));
                self.fail(extra.1, "rule::clear", message, "remove them, or write `=` or `+` in place of `-`")
            }
            // After a faulty condition, the buffer may only seem untested.
            (Sign::Chunk | Sign::Modify, _)
                if tests(Sign::Chunk).is_none() && !keeps_failure && self.faults.is_empty() =>
            {
                let message = format!("`{}` modifies a buffer that no condition tests", self.word(&part));
                let help = format!("add `={}` to the conditions", &self.word(&part)[1..]);
                self.fail(part.place, "rule::untested_buffer", message, &help)
            }
            (_, &[(list @ Value::Cons(_), _)]) if part.sign == Sign::Request => {
                let inner: Vec<Item> = self.session.lisp.placed_items(list).collect();
                part.chunk = Some(self.read_chunk(inner[0])?);
                self.read_slots(part, &inner[1..])
            }
            (_, &[only]) => Ok(Part { chunk: Some(self.read_chunk(only)?), ..part }),
            _ => self.read_slots(part, items),
        }
    }

    fn read_chunk(&mut self, (name, place): Item) -> Parsed<Term> {
        let term = self.term(name);
        if term.variable().is_none() && self.session.chunk_named(name).is_none() {
            let message = format!("`{}` is neither a chunk nor a variable", self.session.shown(name));
            return self.fail(place, "rule::chunk", message, "if it is a slot, give it a value");
        }
        Ok(term)
    }

    fn term(&mut self, value: Value) -> Term {
        match value.symbol().filter(|_| self.session.is_variable(value)) {
            Some(variable) => Term::Variable(variable),
            None => Term::Constant(self.session.test_value(value)),
        }
    }

    /// Whether a word is a sign and a buffer's name, with nothing after it.
    fn lacks_arrow(&self, word: &str) -> bool {
        let name = word.strip_prefix(['=', '?', '+', '*', '@', '-']).map(|name| Symbol::of(&name.to_uppercase()));
        name.is_some_and(|name| self.session.find_buffer(name).is_some())
    }

    fn read_clauses(&mut self, mut items: &[Item]) -> Parsed<Vec<Clause>> {
        const FORM: &str = "write `SLOT VALUE`, after a modifier such as `-` or `<` if it needs one";
        let mut clauses: Vec<Clause> = Vec::with_capacity(items.len() / 2);
        while let Some(&(first, first_place)) = items.first() {
            let op = Op::of(first);
            let &[(slot @ Value::Symbol(_), slot_place), (value, place), ref rest @ ..] =
                &items[usize::from(op.is_some())..]
            else {
                let slots = clauses.iter().map(|it| (it.slot.written(), it.places[0])).chain([(first, first_place)]);
                if let Some((word, place)) =
                    slots.map(|it| (self.session.shown(it.0), it.1)).find(|it| self.lacks_arrow(&it.0))
                {
                    let (message, help) = (format!("`{word}` lacks its `>`"), format!("did you mean `{word}>`?"));
                    return self.fail(place, "rule::clause", message, &help);
                }
                let problem = if first.symbol().is_some() { "has no value after it" } else { "cannot be a slot" };
                return self.fail(
                    first_place,
                    "rule::clause",
                    format!("`{}` {problem}", self.session.shown(first)),
                    FORM,
                );
            };
            let op = op.unwrap_or(Op::Equal);
            if op.is_ordering() && value.is_nil() {
                return self.fail(
                    place,
                    "rule::clause",
                    "`nil` has no size to compare",
                    "test `- SLOT nil` for a filled slot",
                );
            }
            clauses.push(Clause { op, slot: self.term(slot), value: self.term(value), places: [slot_place, place] });
            items = rest;
        }
        Ok(clauses)
    }

    fn read_slots(&mut self, mut part: Part, mut items: &[Item]) -> Parsed<Part> {
        if let [(Value::Symbol(sym::ISA), _), (name, place), ref rest @ ..] = *items {
            part.declared = Some(self.session.known_type(name, place)?);
            items = rest;
        }
        part.clauses = self.read_clauses(items)?;
        for clause in &part.clauses {
            let (Some(slot), place) = (clause.slot.constant().and_then(Value::symbol), clause.places[0]) else {
                continue;
            };
            if slot.is_keyword() {
                self.check_request_parameter(&part, slot, clause)?;
            } else if !self.session.mind.types.allows(part.declared, slot) {
                let fault = self.session.unknown_slot(part.declared, slot, place);
                if !self.session.is_plain_name(slot) {
                    return Err(fault);
                }
                self.session.model_warning(place, |_| fault);
                self.session.mind.types.extend(slot);
            }
        }
        let declared = part.declared.and_then(|name| self.session.mind.types.get(name));
        for &(slot, default) in declared.iter().flat_map(|declared| &declared.slots).filter(|it| it.1.is_true()) {
            let slot = Term::Constant(slot.into());
            // A test that the slot merely differs from some value leaves the default in force.
            let decides = |it: &Clause| it.slot == slot && (it.op != Op::Not || it.value.written().is_nil());
            if !part.clauses.iter().any(decides) {
                part.clauses.push(Clause {
                    op: Op::Equal,
                    slot,
                    value: Term::Constant(default),
                    places: [part.place; 2],
                });
            }
        }
        Ok(part)
    }

    fn check_request_parameter(&self, part: &Part, keyword: Symbol, clause: &Clause) -> Parsed<()> {
        let known = &self.session.kernel.registry.buffers[part.buffer.index()].request_parameters;
        let is_request = matches!(part.sign, Sign::Request | Sign::Modify);
        if is_request && known.contains(&keyword) && clause.op == Op::Equal {
            return Ok(());
        }
        let (name, word) = (self.session.shown(keyword), self.word(part));
        let help = match is_request {
            true if known.contains(&keyword) => "remove the modifier before it".to_owned(),
            true => did_you_mean(&name, known.iter().map(|&known| self.session.shown(known)), "remove it"),
            false => "a keyword belongs in a request, which begins with `+`".to_owned(),
        };
        self.fail(clause.places[0], "rule::request_parameter", format!("`{word}` cannot take `{name}` here"), &help)
    }
}

#[cfg(test)]
mod tests {
    use crate::lisp::Session;

    #[test]
    fn a_statement_that_shares_or_contains_itself_is_refused() {
        for growth in ["(dotimes (level 100) (setq form (list form form)))", "(setf (cdr form) (list form form))"] {
            let mut session = Session::new();
            let model = format!("(define-model m (let ((form (list 'x))) {growth} (p-fct `(vast !eval! ,form ==>))))");
            session.eval(&model).unwrap();
            assert!(session.console.take_warnings()[0].message.contains("more than 100000 parts"));
            assert!(session.eval("(all-productions)").unwrap().is_nil());
        }
    }
}
