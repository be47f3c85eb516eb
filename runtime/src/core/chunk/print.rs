//! Chunks as text, in ACT-R's layout.

use std::fmt::Write;

use mindfield_grammar::{Diagnostic, did_you_mean};

use super::{ChunkId, Slots};
use crate::lisp::{Place, Session, Symbol, Value};

impl Session {
    /// Slots in the order that they print in: that in which the model met their names.
    pub fn ordered_slots(&self, slots: &Slots) -> Vec<(Symbol, Value)> {
        let mut ordered = slots.to_vec();
        ordered.sort_by_key(|&(slot, _)| self.mind.types.slot_rank(slot).unwrap_or(usize::MAX));
        ordered
    }

    /// A chunk as `pprint-chunks` prints it, with a line for each slot, when it is asked for as `name`.
    pub(in crate::core) fn chunk_text(&self, id: ChunkId, name: Symbol) -> String {
        let chunk = self.chunk(id);
        let mut text = self.prin1(name.into());
        if name != chunk.name {
            let _ = write!(text, " ({})", self.prin1(chunk.name.into()));
        }
        text.push('\n');
        if let Some(documentation) = chunk.documentation {
            let _ = writeln!(text, "{}", self.prin1(documentation.into()));
        }
        for (slot, value) in self.ordered_slots(&chunk.slots) {
            let _ = writeln!(text, "   {}  {}", self.prin1(slot.into()), self.prin1(value));
        }
        text
    }

    /// Prints a chunk as command output.
    pub fn print_chunk(&mut self, id: ChunkId) -> crate::lisp::Result {
        self.command_output(|session| session.chunk_text(id, session.chunk(id).name))
    }

    /// The chunk that a value names, or a warning that offers the nearest name.
    pub fn known_chunk(&self, name: Value, place: Option<Place>) -> Result<ChunkId, Diagnostic> {
        const MAX_COMPARED: usize = 2000;
        self.chunk_named(name).ok_or_else(|| {
            let name = self.shown(name);
            let known = self.mind.chunks.ids().take(MAX_COMPARED).map(|id| self.symbols.lower(self.chunk(id).name));
            let help = did_you_mean(&name, known, "define it first, with `define-chunks` or `add-dm`");
            self.fault_at(place, "chunk::unknown", format!("there is no chunk `{name}`"), help)
        })
    }
}
