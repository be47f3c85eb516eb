//! The names in a model file, a rule file or a task.

use mindfield_grammar::{Source, Span};

use super::{Heading, Index, Name, Role, Statement, Use};
use crate::editor::tree::{Form, Shape, forms};
use crate::outline::{LOADERS, MODIFIERS, buffer_mark};

/// What stands in one argument of a command.
#[derive(Clone, Copy)]
enum Argument {
    /// A name, or a list of names and numbers, however nested.
    Names(Role),
    /// The description of a chunk, or its name.
    Chunk,
    /// From here on, slots and their values.
    Slots,
}
use Argument::{Chunk, Names, Slots};

/// The arguments of the commands that take names. The last stands for all that follow.
fn arguments_of(command: &str) -> Option<&'static [Argument]> {
    Some(match command {
        "add-dm" | "define-chunks" | "add-dm-chunks" | "merge-dm" | "merge-dm-chunks" | "goal-focus" => &[Chunk],
        "mod-focus" | "sdm" | "define-chunk-spec" | "set-visloc-default" | "set-audloc-default" => &[Slots],
        "mod-chunk" => &[Names(Role::Value), Slots],
        "chunk-slot-value" | "set-chunk-slot-value" => &[Names(Role::Value), Names(Role::Slot), Names(Role::Value)],
        "spp" | "pp" | "pdisable" | "penable" | "pbreak" | "punbreak" | "whynot" => &[Names(Role::Production)],
        "sdp" | "dm" | "set-base-levels" | "get-base-level" | "set-similarities" | "similarity" | "add-sji" | "sji"
        | "whynot-dm" | "pprint-chunks" | "copy-chunk" | "delete-chunk" | "chunk-p" => &[Names(Role::Value)],
        "declare-buffer-usage" => &[Names(Role::Buffer), Names(Role::Type), Names(Role::Slot)],
        "extend-possible-slots" => &[Names(Role::Slot)],
        _ => return None,
    })
}

pub(super) fn index(source: &Source) -> Index {
    let mut walk = Walk::default();
    forms(source).iter().for_each(|form| walk.code(form));
    walk.index.names.sort_by_key(|name| name.span.start);
    walk.index
}

#[derive(Default)]
struct Walk {
    index: Index,
    production: Option<Span>,
    statement: Option<usize>,
}

impl Walk {
    /// Notes a form that stands for a name. A keyword is none, unless that is its role.
    fn name(&mut self, form: &Form, role: Role, usage: Use, slot: Option<&str>) {
        let Some(word) = form.word() else { return self.data(form, role) };
        let is_variable = self.production.is_some() && word.len() > 1 && word.starts_with('=');
        let takes_keywords = matches!(role, Role::Parameter | Role::RequestParameter);
        if word.parse::<f64>().is_ok_and(f64::is_finite) || word.starts_with(':') && !takes_keywords {
            return;
        }
        self.index.names.push(Name {
            span: form.span,
            text: word.to_owned(),
            role: if is_variable { Role::Variable } else { role },
            usage,
            production: self.production,
            statement: self.statement,
            slot: slot.map(str::to_owned),
        });
    }

    /// Notes every name in a form that is not evaluated.
    fn data(&mut self, form: &Form, role: Role) {
        match &form.shape {
            Shape::Word(_) => self.name(form, role, Use::Mention, None),
            Shape::List(items) if role == Role::Quoted && self.quoted_definition(form, items) => {}
            Shape::List(items) => items.iter().for_each(|item| self.data(item, role)),
            Shape::Quoted(true, inner) => self.data(inner, role),
            Shape::Quoted(false, inner) => self.code(inner),
            Shape::Text(_) | Shape::Other => {}
        }
    }

    /// Reads a quoted list as the chunk or the production that it plainly is, if it is one.
    fn quoted_definition(&mut self, form: &Form, items: &[Form]) -> bool {
        match items.iter().filter_map(Form::word).find(|word| ["==>", "isa"].contains(word)) {
            _ if items.iter().any(|item| item.word() == Some("==>")) => {
                let is_form = items[0].word().is_some_and(is_production);
                self.production(form, &items[usize::from(is_form)..]);
            }
            Some(_) => self.chunk(form, items),
            None => return false,
        }
        true
    }

    /// Notes the names in a form that is evaluated.
    fn code(&mut self, form: &Form) {
        let items = match &form.shape {
            Shape::Word(word) if word.starts_with('=') && word.len() > 1 && self.production.is_some() => {
                return self.name(form, Role::Variable, Use::Mention, None);
            }
            Shape::Text(text) if text.to_lowercase().ends_with(".lisp") => return self.index.links.push(text.clone()),
            Shape::Quoted(true, inner) => return self.data(inner, Role::Quoted),
            Shape::Quoted(false, inner) => return self.code(inner),
            Shape::List(items) => items,
            _ => return,
        };
        let Some((head, rest)) = items.split_first().and_then(|(head, rest)| Some((head.word()?, rest))) else {
            return items.iter().for_each(|item| self.code(item));
        };
        self.name(&items[0], Role::Function, Use::Mention, None);
        match (head, rest) {
            (_, [_, ..]) if is_production(head) => self.production(form, rest),
            ("define-model", [name, body @ ..]) => {
                let before = self.index.headings.len();
                body.iter().for_each(|form| self.code(form));
                let parts = self.index.headings.split_off(before);
                self.define(form, name, Role::Model, "", parts);
            }
            ("defun" | "defmacro" | "defmethod", [name, body @ ..]) => {
                self.define(form, name, Role::Function, "", Vec::new());
                body.iter().skip(1).for_each(|form| self.code(form));
            }
            ("chunk-type", [name, slots @ ..]) => self.chunk_type(form, name, slots),
            ("sgp", _) => {
                for (at, item) in rest.iter().enumerate() {
                    let is_value = at > 0 && rest[at - 1].word().is_some_and(|word| word.starts_with(':'));
                    let is_key = item.word().is_some_and(|word| word.starts_with(':') || !is_value);
                    is_key.then(|| self.name(item, Role::Parameter, Use::Mention, None));
                }
            }
            (_, [Form { shape: Shape::Text(path), .. }, ..])
                if LOADERS.iter().any(|it| it.eq_ignore_ascii_case(head)) =>
            {
                self.index.links.push(path.clone());
            }
            _ => self.call(head, rest),
        }
    }

    fn call(&mut self, head: &str, arguments: &[Form]) {
        let command = head.strip_suffix("-fct");
        let Some(kinds) = arguments_of(command.unwrap_or(head)) else {
            return arguments.iter().for_each(|form| self.code(form));
        };
        for (at, form) in arguments.iter().enumerate() {
            let kind = kinds[at.min(kinds.len() - 1)];
            // The function takes as one quoted list what the macro takes as its last arguments.
            let form = match (command, form.quoted()) {
                (None, _) => form,
                (Some(_), Some(inner)) => inner,
                (Some(_), None) => {
                    self.code(form);
                    continue;
                }
            };
            match (kind, form.items()) {
                (Slots, _) if command.is_none() => return self.pairs(Statement::default(), &arguments[at..]),
                (Slots, Some(items)) => self.pairs(Statement::default(), items),
                (Chunk, Some(items)) if command.is_some_and(|it| it != "goal-focus") => {
                    items.iter().for_each(|item| self.chunk_or_name(item, Use::Definition));
                }
                (Chunk, _) => {
                    self.chunk_or_name(form, if head.starts_with("goal") { Use::Mention } else { Use::Definition })
                }
                (Names(role), _) => self.names(form, role),
                (Slots, None) => {}
            }
        }
    }

    /// The names in a list, but not the values of its keywords.
    fn names(&mut self, form: &Form, role: Role) {
        match form.items() {
            Some(items) => items.iter().for_each(|item| self.names(item, role)),
            None if form.word().is_some_and(|word| ["t", "nil"].contains(&word)) => {}
            None => self.data(form, role),
        }
    }

    fn define(&mut self, whole: &Form, name: &Form, role: Role, detail: &str, parts: Vec<Heading>) {
        self.name(name, role, Use::Definition, None);
        let heading = |word: &str| Heading {
            name: word.to_owned(),
            role,
            detail: detail.to_owned(),
            whole: whole.span,
            span: name.span,
            parts,
        };
        self.index.headings.extend(name.word().map(heading));
    }

    fn chunk_type(&mut self, whole: &Form, name: &Form, slots: &[Form]) {
        let before = self.index.headings.len();
        for slot in slots {
            let parts = slot.items().unwrap_or(std::slice::from_ref(slot));
            parts.first().into_iter().for_each(|name| self.define(slot, name, Role::Slot, "", Vec::new()));
            parts.iter().skip(1).for_each(|default| self.name(default, Role::Value, Use::Given, parts[0].word()));
        }
        let (slots, parts) =
            (self.index.headings.split_off(before), name.items().unwrap_or(std::slice::from_ref(name)));
        if let Some((name, parents)) = parts.split_first() {
            parents.iter().for_each(|parent| self.data(parent, Role::Type));
            self.define(whole, name, Role::Type, "", slots);
        }
    }

    fn chunk_or_name(&mut self, form: &Form, usage: Use) {
        match form.items() {
            Some(items) => self.chunk(form, items),
            None if usage == Use::Definition => self.define(form, form, Role::Value, "chunk", Vec::new()),
            None => self.name(form, Role::Value, usage, None),
        }
    }

    fn chunk(&mut self, whole: &Form, mut items: &[Form]) {
        let is_isa = |at: usize| items.get(at).and_then(Form::word) == Some("isa");
        let has_text =
            items.get(1).is_some_and(Form::is_text) && (items.len().is_multiple_of(2) && items.len() > 2 && is_isa(2));
        if !is_isa(0) && (is_isa(1) || has_text || items.len() % 2 == 1) {
            self.define(whole, &items[0], Role::Value, "chunk", Vec::new());
            items = &items[1 + usize::from(has_text)..];
        }
        self.pairs(Statement::default(), items);
    }

    /// Notes slots and values, each after any modifier.
    fn pairs(&mut self, mut statement: Statement, items: &[Form]) {
        let outer = self.statement.replace(self.index.statements.len());
        self.index.statements.push(Statement::default());
        let is_given = statement.buffer.is_empty()
            || statement.is_action && (statement.sign != "+" || ["goal", "imaginal"].contains(&&*statement.buffer));
        let mut rest = items.iter();
        while let Some(key) = rest.find(|item| item.word().is_none_or(|word| !MODIFIERS.contains(&word))) {
            let word = key.word().unwrap_or_default();
            let roles = match word {
                _ if statement.sign == "?" => [Role::Query, Role::Answer],
                "isa" => [Role::Quoted, Role::Type],
                _ if word.starts_with(':') => [Role::RequestParameter, Role::Value],
                _ if items.len() == 1 && !statement.buffer.is_empty() => [Role::Value; 2],
                _ => [Role::Slot, Role::Value],
            };
            let value = rest.next();
            match roles[1] {
                Role::Type => statement.isa = value.and_then(Form::word).map(str::to_owned),
                _ => self.name(key, roles[0], Use::Mention, None),
            }
            statement.slots.extend((roles[0] == Role::Slot).then(|| word.to_owned()));
            let is_binding = !statement.is_action && value.and_then(Form::word).is_some_and(|it| it.starts_with('='));
            let usage = if roles[1] == Role::Value && (is_given || is_binding) { Use::Given } else { Use::Mention };
            value.into_iter().for_each(|value| self.name(value, roles[1], usage, Some(word)));
        }
        let own = std::mem::replace(&mut self.statement, outer);
        own.into_iter().for_each(|own| self.index.statements[own] = statement.clone());
    }

    /// `items` start with the production's name.
    fn production(&mut self, whole: &Form, items: &[Form]) {
        let Some((name, body)) = items.split_first() else { return };
        let about =
            body.first().and_then(|it| if let Shape::Text(text) = &it.shape { Some(text.as_str()) } else { None });
        self.define(whole, name, Role::Production, about.unwrap_or_default(), Vec::new());
        let (outer, mut is_action) = (self.production.replace(name.span), false);
        let opens =
            |form: &Form| form.word().is_some_and(|it| it == "==>" || it.starts_with('!') || buffer_mark(it).is_some());
        for statement in body.chunk_by(|_, next| !opens(next)) {
            let (first, rest) = (&statement[0], &statement[1..]);
            match (first.word().unwrap_or_default(), first.word().and_then(buffer_mark)) {
                ("==>", _) => {
                    is_action = true;
                    rest.iter().for_each(|stray| self.name(stray, Role::Buffer, Use::Mention, None));
                }
                (_, Some((sign, buffer))) => {
                    let span = Span { start: first.span.start + 1, end: first.span.end - 1 };
                    self.name(&Form { span, shape: Shape::Word(buffer.to_owned()) }, Role::Buffer, Use::Mention, None);
                    let (sign, buffer) = (sign.to_owned(), buffer.to_owned());
                    self.pairs(Statement { sign, buffer, is_action, ..Statement::default() }, rest);
                }
                ("!bind!" | "!safe-bind!" | "!mv-bind!", _) if !rest.is_empty() => {
                    let bound = rest[0].items().unwrap_or(&rest[..1]);
                    bound.iter().for_each(|variable| self.name(variable, Role::Variable, Use::Given, None));
                    rest[1..].iter().for_each(|form| self.code(form));
                }
                (word, _) if word.starts_with('!') && word.ends_with('!') && !rest.is_empty() => {
                    let before = self.index.names.len();
                    rest.iter().for_each(|form| self.code(form));
                    if word == "!output!" {
                        let printed = self.index.names.split_off(before);
                        self.index.names.extend(printed.into_iter().filter(|name| name.role == Role::Variable));
                    }
                }
                // Nothing but the start of a statement can stand here.
                _ => statement.iter().for_each(|stray| self.name(stray, Role::Buffer, Use::Mention, None)),
            }
        }
        self.production = outer;
    }
}

fn is_production(head: &str) -> bool {
    ["p", "p*", "define-p", "define-p*"].contains(&head)
}
