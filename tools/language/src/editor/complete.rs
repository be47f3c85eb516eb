//! What may be written at a cursor.
//!
//! A mark is put in the text there, and the part that the marked word plays says what to offer.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mindfield_grammar::{Source, Span};
use mindfield_runtime::Session;
use mindfield_scenario::symbol_of;

use super::index::{Index, Name, Role, Statement, Use};
use super::workspace::{File, Workspace};
use crate::Report;
use crate::buffers::BufferGuide;
use crate::check::{check_quickly, is_scenario};

const MARK: &str = "zq0mark";
const CODE: [&str; 5] = ["!eval!", "!bind!", "!output!", "!stop!", "!mv-bind!"];

/// One thing to offer.
#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    /// What is written.
    pub text: String,
    /// What it is.
    pub role: Role,
    /// A few words on it.
    pub detail: String,
}

/// The stretch before a cursor that a completion replaces, and the completions, the likeliest first. `report` is of the
/// file's latest check.
pub fn complete(workspace: &mut Workspace, file: &str, offset: u32, report: &Report) -> (Span, Vec<Completion>) {
    let Some(source) = workspace.source(file).cloned() else { return Default::default() };
    let (before, after) = source.text().split_at(source.text().floor_char_boundary(offset as usize));
    let stops = if is_scenario(&source) { "[]{},.=\"'" } else { "()'`,\";" };
    let ends_word = |letter: char| letter.is_whitespace() || stops.contains(letter);
    let (before, after) = (before.trim_end_matches(|it| !ends_word(it)), after.trim_start_matches(|it| !ends_word(it)));
    let (span, files) = (Span::from(before.len()..offset as usize), workspace.group(file));
    let typed = source.text().get(before.len()..offset as usize).unwrap_or_default();
    let mut offers = Offers { session: report.session_at(&source, offset), files, found: IndexMap::new() };
    if is_scenario(&source) {
        let others: Vec<_> = workspace.sources().filter(|it| it.name() != file).cloned().collect();
        offers.for_scenario(file, [before, after], &others);
    } else {
        let index = Index::of(&Source::new(file, &format!("{before}{MARK}{after}")));
        index
            .names
            .iter()
            .find(|name| name.text == MARK)
            .into_iter()
            .for_each(|name| offers.for_name(&index, name, typed));
    }
    let completions = offers.found.into_iter().filter(|(text, _)| !text.contains(MARK));
    (span, completions.map(|(text, (role, detail))| Completion { text, role, detail }).collect())
}

struct Offers {
    session: Session,
    files: Vec<Arc<File>>,
    found: IndexMap<String, (Role, String)>,
}

impl Offers {
    fn add(&mut self, role: Role, detail: &str, names: impl IntoIterator<Item = impl Into<String>>) {
        names.into_iter().for_each(|name| _ = self.found.entry(name.into()).or_insert((role, detail.to_owned())));
    }

    /// The names in all the files that pass a test, which also sees their statements.
    fn written(&self, wanted: impl Fn(&Name, Option<&Statement>) -> bool) -> IndexSet<String> {
        let names = self
            .files
            .iter()
            .flat_map(|file| file.index().names.iter().map(move |name| (name, file.index().statement_of(name))));
        names.filter(|(name, statement)| wanted(name, *statement)).map(|(name, _)| name.text.clone()).collect()
    }

    /// A scenario says itself what it would have taken in place of a word that it does not know.
    fn for_scenario(&mut self, file: &str, [before, after]: [&str; 2], others: &[Source]) {
        let mut marked = ["", " = 1", "\"", "]", " = 1 }"]
            .map(|end| Source::new(file, &format!("{before}{MARK}{end}{after}")))
            .into_iter();
        let Some(marked) = marked.find(|it| mindfield_scenario::Node::read(it).is_ok()) else { return };
        let index = Index::of(&marked);
        index.at(before.len() as u32).into_iter().for_each(|name| self.for_name(&index, name, ""));
        // A scenario writes parameters without their colons.
        self.found = std::mem::take(&mut self.found)
            .into_iter()
            .map(|(text, about)| (text.trim_start_matches(':').to_owned(), about))
            .collect();
        for finding in check_quickly(&marked, others).findings.iter().filter(|it| it.message.contains(MARK)) {
            self.add(Role::Slot, "", finding.choices.iter().cloned());
        }
    }

    fn for_name(&mut self, index: &Index, name: &Name, typed: &str) {
        let statement = index.statement_of(name).cloned().unwrap_or_default();
        let variables = index.names.iter().filter(|it| it.role == Role::Variable && it.production == name.production);
        let variables: Vec<_> = variables.map(|it| it.text.clone()).collect();
        let before = |arrow: &Statement| arrow.is_action;
        let is_action = index.statement_of(name).map(before);
        match (name.role, &name.slot) {
            (Role::Buffer, _) if name.production.is_none() => self.buffers(&[""], ""),
            (Role::Buffer, _) => self.openings(typed, None),
            (Role::Slot, _) | (Role::Value, None) if name.statement.is_some() || name.role == Role::Slot => {
                self.slots(&statement);
                name.production.into_iter().for_each(|_| self.openings(typed, is_action));
            }
            (Role::Query, _) => {
                let own = self.description(&statement, |it| &it.queries);
                self.add(Role::Query, "query", ["state", "buffer"].map(str::to_owned).into_iter().chain(own));
                self.openings(typed, is_action);
            }
            (Role::Answer, Some(query)) => {
                let answers: &[&str] = match query.as_str() {
                    "state" => &["free", "busy", "error"],
                    "buffer" => &["empty", "full", "failure", "requested", "unrequested"],
                    _ => &["t", "nil"],
                };
                self.add(Role::Answer, query, answers.iter().copied());
                self.add(Role::Answer, query, self.written(|it, _| it.role == Role::Answer && it.slot == name.slot));
            }
            (Role::Value, slot) => {
                if slot.as_deref() == Some("cmd") {
                    self.add(Role::Value, "request", self.guided(&statement).into_iter().flatten());
                }
                let used = self.written(|it, _| {
                    it.role == Role::Value && (it.slot == *slot || slot.is_none() && it.usage == Use::Definition)
                });
                self.add(
                    Role::Value,
                    &slot.as_ref().map_or("chunk".to_owned(), |slot| format!("used in {slot}")),
                    used,
                );
                self.add(Role::Variable, "variable", variables);
            }
            (Role::Type, _) => self.add(Role::Type, "chunk type", self.types_for(&statement)),
            (Role::Production, _) if name.usage != Use::Definition => {
                self.add(
                    Role::Production,
                    "production",
                    self.written(|it, _| (it.role, it.usage) == (Role::Production, Use::Definition)),
                );
            }
            (Role::Parameter, _) => {
                let all = self.session.registry().parameters.iter();
                let all: Vec<_> = all
                    .map(|(key, it)| (self.session.symbols.lower(*key), (Role::Parameter, it.help.to_string())))
                    .collect();
                self.found.extend(all);
            }
            (Role::Function, _) if name.usage != Use::Definition => {
                self.add(
                    Role::Function,
                    "function",
                    self.written(|it, _| (it.role, it.usage) == (Role::Function, Use::Definition)),
                );
                let commands = self.session.registry().commands.iter();
                let commands: Vec<_> = commands
                    .map(|(name, (_, it))| ((*name).to_owned(), (Role::Function, it.help.to_owned())))
                    .collect();
                self.found.extend(commands);
                self.add(Role::Variable, "variable", variables);
            }
            _ => {}
        }
    }

    fn buffers(&mut self, signs: &[&str], end: &str) {
        for buffer in
            self.session.registry().buffers.iter().map(|it| self.session.symbols.lower(it.name)).collect::<Vec<_>>()
        {
            let purpose = BufferGuide::of(&self.session, &buffer).map_or("buffer", |guide| guide.purpose);
            self.add(Role::Buffer, purpose, signs.iter().map(|sign| format!("{sign}{buffer}{end}")));
        }
    }

    /// What a statement can start with, on one side of the arrow or on either.
    fn openings(&mut self, typed: &str, is_action: Option<bool>) {
        let signs: &[&str] = match (typed.get(..1).filter(|it| "=?+-*@".contains(it)), is_action) {
            (Some(sign), _) => &[sign],
            (None, Some(false)) => &["=", "?"],
            (None, Some(true)) => &["=", "+", "-"],
            (None, None) => &["=", "?", "+", "-"],
        };
        self.buffers(signs, ">");
        self.add(Role::Function, "Lisp", CODE);
        self.add(Role::Function, "actions follow", Some("==>").filter(|_| is_action != Some(true)));
    }

    /// Some of the names in the description of a statement's buffer.
    fn description(
        &self,
        statement: &Statement,
        names: fn(&mindfield_runtime::module::BufferDescription) -> &Vec<mindfield_runtime::Symbol>,
    ) -> Vec<String> {
        let buffer = self.session.registry().buffers.iter().find(|it| it.name == symbol_of(&statement.buffer));
        buffer.into_iter().flat_map(names).map(|name| self.session.symbols.lower(*name)).collect()
    }

    /// The types that a built-in module takes or gives in a statement like this.
    fn guided(&self, statement: &Statement) -> Option<impl Iterator<Item = &'static str> + use<>> {
        let guide = BufferGuide::of(&self.session, &statement.buffer)?;
        Some(if statement.sign == "+" { guide.requests } else { guide.holds })
            .filter(|it| !it.is_empty())
            .map(str::split_whitespace)
    }

    fn types_for(&self, statement: &Statement) -> IndexSet<String> {
        let own = || self.written(|it, _| (it.role, it.usage) == (Role::Type, Use::Definition));
        let with_buffer =
            self.written(|it, other| it.role == Role::Type && other.is_some_and(|it| it.buffer == statement.buffer));
        match self.guided(statement) {
            Some(guided) => guided.map(str::to_owned).chain(with_buffer).collect(),
            None if BufferGuide::of(&self.session, &statement.buffer).is_some() || statement.buffer.is_empty() => {
                with_buffer.into_iter().chain(own()).collect()
            }
            None => with_buffer
                .into_iter()
                .chain(self.session.mind.types.names().map(|it| self.session.symbols.lower(it)))
                .collect(),
        }
    }

    /// A type's slots, by the check or else by its definition in any of the files.
    fn slots_of(&self, name: &str) -> Vec<String> {
        if let Some(known) = self.session.mind.types.get(symbol_of(name)) {
            return known.slots.iter().map(|(slot, _)| self.session.symbols.lower(*slot)).collect();
        }
        let headings =
            self.files.iter().flat_map(|file| &file.index().headings).flat_map(|it| it.parts.iter().chain([it]));
        headings
            .filter(|it| it.role == Role::Type && it.name == name)
            .flat_map(|it| &it.parts)
            .map(|slot| slot.name.clone())
            .collect()
    }

    /// The slots of the type that is declared, or else of those that have all the slots which the statement has so far.
    fn slots(&mut self, statement: &Statement) {
        let others: Vec<_> = statement.slots.iter().filter(|slot| *slot != MARK).collect();
        let types = statement.isa.clone().map_or_else(|| self.types_for(statement), |isa| IndexSet::from([isa]));
        let types: Vec<_> = types.into_iter().map(|name| (self.slots_of(&name), name)).collect();
        let fits = |slots: &[String]| others.iter().all(|slot| slots.contains(slot));
        let is_any_fit = types.iter().any(|(slots, _)| fits(slots));
        if statement.isa.is_none() {
            let seen = |it: &Name, other: Option<&Statement>| {
                it.role == Role::Slot && other.is_some_and(|other| other.buffer == statement.buffer)
            };
            let is_possible =
                |slot: &String| !is_any_fit || types.iter().any(|(slots, _)| fits(slots) && slots.contains(slot));
            self.add(Role::Slot, "slot", self.written(seen).into_iter().filter(is_possible).collect::<Vec<_>>());
        }
        for (slots, name) in types.into_iter().filter(|(slots, _)| !is_any_fit || fits(slots)) {
            self.add(Role::Slot, &format!("slot of {name}"), slots);
        }
        self.add(Role::Type, "declares the type", Some("isa").filter(|_| others.is_empty() && statement.isa.is_none()));
        if statement.sign == "+" {
            self.add(
                Role::RequestParameter,
                "request parameter",
                self.description(statement, |it| &it.request_parameters),
            );
        }
    }
}
