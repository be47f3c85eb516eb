//! The operators that are written in Lisp.
//!
//! A new session only learns their names. Each is read and compiled when it is first used, and has no places, so
//! a fault inside one points at the user's call.

use std::sync::LazyLock;

use mindfield_grammar::Source;

use super::globals::{FLOAT_FORMAT, READ_BASE};
use super::object::{Function, Object};
use crate::lisp::{Result, Session, Value};

/// Each holds `defun` and `defmacro` forms that begin a line, with the name and the lambda list on that line.
const FILES: &[&str] = &[
    include_str!("library/act-r.lisp"),
    include_str!("library/bits.lisp"),
    include_str!("library/classes.lisp"),
    include_str!("library/conditions.lisp"),
    include_str!("library/control.lisp"),
    include_str!("library/data.lisp"),
    include_str!("library/debugging.lisp"),
    include_str!("library/input-output.lisp"),
    include_str!("library/metaobjects.lisp"),
    include_str!("library/readtables.lisp"),
    include_str!("library/seldom.lisp"),
    include_str!("library/structures.lisp"),
];

pub(super) struct Entry {
    pub name: &'static str,
    pub arguments: &'static str,
    pub is_macro: bool,
    text: &'static str,
}

pub(super) fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let starts = |file: &'static str| file.match_indices("\n(def").map(move |(start, _)| &file[start + 1..]);
        FILES.iter().copied().flat_map(starts).filter_map(entry).collect()
    });
    &ENTRIES
}

/// The entry at the start of `text`.
fn entry(text: &'static str) -> Option<Entry> {
    let (definer, rest) = text.split_once(' ')?;
    let (name, rest) = rest.split_at(if rest.starts_with('(') { rest.find(')')? + 1 } else { rest.find(' ')? });
    let mut depth = 0;
    let end = rest.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ')' && depth == 0
    })?;
    let text = &text[..text.find("\n(def").unwrap_or(text.len())];
    Some(Entry { name, arguments: &rest[2..end], is_macro: definer == "(defmacro", text })
}

impl Session {
    /// Compiles the whole library now, so that clones of this session need not each compile what they use.
    pub fn load_library(&mut self) -> Result {
        for entry in entries() {
            let function = self.lisp.globals.function_of(self.symbols.read(entry.name));
            if let Some(&Function::Library(entry)) = self.lisp.function(function) {
                self.load_entry(function, entry)?;
            }
        }
        Ok(())
    }

    /// Compiles a library entry, and makes its function object the real thing.
    #[cold]
    pub(super) fn load_entry(&mut self, function: Value, entry: &'static Entry) -> Result {
        // The library reads the same whatever the task has told the reader.
        let bindings = self.lisp.bindings.len();
        self.lisp.bind(READ_BASE, Value::Int(10));
        self.lisp.bind(FLOAT_FORMAT, Value::Nil);
        let read = self.read_text(&Source::new(entry.name, entry.text), 0);
        self.lisp.unbind(bindings);
        let (form, _) = read?.unwrap_or_default();
        let definition = self.lisp.rest(form);
        // The symbols that this generates are never seen, so it does not matter to a program when it happens.
        let serial = self.lisp.serial;
        let made = self.compile_definition(definition, entry.is_macro)?;
        self.lisp.serial = serial;
        let object =
            if entry.is_macro { Object::Function(Function::Macro(made)) } else { self.lisp.object(made).clone() };
        if let Some(stub) = self.lisp.object_mut(function) {
            *stub = object;
        }
        Ok(())
    }
}
