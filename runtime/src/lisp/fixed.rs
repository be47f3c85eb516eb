//! Variables whose values are fixed from outside, as by `--set '*noise*=0.3'`.
//!
//! Invariant: a run ends well only if each fixed value was the one in force. It stands in for the value in the
//! variable's definition, as if the file had been edited, and a task that puts another in its place is refused.

use mindfield_grammar::{Diagnostic, did_you_mean};

use super::Lisp;
use super::globals::{Cell, Declared};
use super::names::{GENSYM, UNBOUND};
use crate::lisp::{Error, Result, Session, Symbol, Value};

/// How much of a form is searched for a variable; `#.` can make one that is circular.
const MAX_SEARCHED: usize = 10_000;

#[derive(Clone)]
pub(super) struct Fixed {
    cell: Cell,
    pub value: Value,
    /// Whether any code defines or names the variable.
    is_known: bool,
    /// Whether any code would read it.
    is_used: bool,
    /// Whether code has read the fixed value, and whether it has read a `let`'s value in its place.
    was_read: bool,
    was_hidden: bool,
}

impl Lisp {
    fn fixed_mut(&mut self, cell: Cell) -> Option<&mut Fixed> {
        self.fixed.iter_mut().find(|fixed| fixed.cell == cell)
    }

    fn is_rebound(&self, cell: Cell) -> bool {
        self.bindings.iter().any(|&(bound, _)| bound == cell)
    }

    /// Fixes a variable's value from its definition on, whatever the definition says. The task may work from that
    /// value, as with `incf` or `pop`, but not overwrite it. See [`Session::check_overrides`].
    pub fn override_variable(&mut self, name: Symbol, value: Value) {
        let is_known = self.variable(name).is_some() || self.globals.declared(name) != Declared::Not;
        self.release_variable(name);
        let cell = self.globals.cell(name);
        let global = &mut self.globals[cell];
        (global.declared, global.value, global.is_fixed) = (Declared::Special, value, true);
        self.fixed.push(Fixed { cell, value, is_known, is_used: is_known, was_read: false, was_hidden: false });
    }

    /// Lets the task set a variable again, and says whether it was fixed.
    pub fn release_variable(&mut self, name: Symbol) -> bool {
        let cell = self.globals.cell(name);
        self.fixed.retain(|fixed| fixed.cell != cell);
        std::mem::take(&mut self.globals[cell].is_fixed)
    }

    /// Notes that code names a variable, and whether that is to read it.
    pub(super) fn note_mention(&mut self, cell: Cell, reads: bool) {
        if let Some(fixed) = self.fixed_mut(cell) {
            (fixed.is_known, fixed.is_used) = (true, fixed.is_used || reads);
        }
    }

    /// Notes that a fixed variable is being read.
    #[cold]
    pub(super) fn note_read(&mut self, cell: Cell) {
        let Some(at) = self.fixed.iter().position(|fixed| fixed.cell == cell && !fixed.was_read) else { return };
        let is_hidden = self.is_rebound(cell) && self.globals[cell].value != self.fixed[at].value;
        let fixed = &mut self.fixed[at];
        (fixed.is_known, fixed.was_read, fixed.was_hidden) = (true, !is_hidden, is_hidden);
    }

    /// Gives a variable its fixed value in place of a definition's, if it has one.
    pub(super) fn define_as_fixed(&mut self, name: Symbol) -> bool {
        let cell = self.globals.cell(name);
        let Some(fixed) = self.fixed_mut(cell) else { return false };
        fixed.is_known = true;
        self.globals[cell].value = fixed.value;
        true
    }

    /// The same for a `setq` at the top of a file, which counts as a definition until the value has been used.
    pub(super) fn set_as_fixed(&mut self, name: Symbol, form: Value) -> bool {
        let is_unread = |fixed: &Fixed| self.globals[fixed.cell].name == name && !fixed.was_read;
        // A name such as `<input>` or `--eval` is not a file's.
        let is_in_file = || self.loading().is_some_and(|source| !source.name().starts_with(['<', '-']));
        self.fixed.iter().any(is_unread)
            && is_in_file()
            && !self.may_work_from(name, form)
            && self.define_as_fixed(name)
    }

    /// Whether a form may compute its value from a variable's: it names it, or a temporary that a macro made.
    pub(super) fn may_work_from(&self, name: Symbol, form: Value) -> bool {
        let mut pending = vec![form];
        for _ in 0..MAX_SEARCHED {
            match pending.pop() {
                None => return false,
                Some(Value::Symbol(part)) if part == name || is_temporary(part) => return true,
                Some(part) => pending.extend(self.uncons(part).into_iter().flat_map(|(first, rest)| [rest, first])),
            }
        }
        false
    }
}

fn is_temporary(name: Symbol) -> bool {
    name.number().is_some_and(|number| GENSYM.numbered(number) == name)
}

impl Session {
    /// Refuses a new value for a fixed variable, unless it `is_update` of one that has had its effect.
    #[cold]
    pub(super) fn check_overwrite(&self, cell: Cell, value: Value, is_update: bool) -> Result {
        let Some(fixed) = self.lisp.fixed.iter().find(|fixed| fixed.cell == cell) else { return Ok(()) };
        if is_update && fixed.was_read || self.lisp.is_rebound(cell) || self.equal(value, fixed.value) {
            return Ok(());
        }
        let name = self.symbols.lower(self.lisp.globals[cell].name);
        let instead = if value == UNBOUND { "no value".to_owned() } else { self.quoted_briefly(value) };
        let message =
            format!("`{name}` was given as {}, but the task gives it {instead}", self.quoted_briefly(fixed.value));
        let help = "move the task's value into the variable's `defvar` or `defparameter`, which a given value replaces";
        Err(Error::Halt(Diagnostic::error("usage::overwritten", message).with_help(help)))
    }

    /// The fixed variables that are defined, but that no code reads.
    pub fn unused_overrides(&self) -> impl Iterator<Item = String> {
        let unused = self.lisp.fixed.iter().filter(|fixed| !fixed.is_used && !fixed.was_read);
        unused.map(|fixed| self.symbols.lower(self.lisp.globals[fixed.cell].name))
    }

    /// Refuses a fixed variable that no code knows, or that was only ever read inside a `let` of its own. Call it once
    /// the run is over, since a file may be loaded late.
    pub fn check_overrides(&self) -> Result {
        let Some(idle) = self.lisp.fixed.iter().find(|fixed| !fixed.is_known || fixed.was_hidden) else {
            return Ok(());
        };
        let name = self.symbols.lower(self.lisp.globals[idle.cell].name);
        Err(if idle.was_hidden {
            let message = format!("the value given for `{name}` had no effect, because the task binds another to it");
            Error::new("usage::overwritten", message, "take it out of that `let` or list of arguments")
        } else {
            let known = self.variable_names().into_iter().filter(|known| *known != name);
            let help = did_you_mean(&name, known, "define it in the model, or use it in the form");
            Error::new("usage::set", format!("there is no variable `{name}`"), help)
        })
    }
}
