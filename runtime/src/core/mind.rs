//! One model's whole state.

use crate::core::buffer::{Buffer, Members};
use crate::core::chunk::{ChunkTypes, Chunks};
use crate::core::declarative::Declarative;
use crate::core::event::Detail;
use crate::core::imaginal::Imaginal;
use crate::core::module::{State, States};
use crate::core::procedural::Procedural;
use crate::core::{MindId, Module};
use crate::lisp::{Symbol, Value};
use crate::support::{Random, Shared};

/// The parameters that are read too often to look up.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// `:esc`: whether activations and utilities count.
    pub subsymbolic: bool,
    /// `:er`: whether ties are broken at random.
    pub random_ties: bool,
    /// Whether a module listens to its firings.
    pub(super) has_firing_hooks: bool,
    /// `:randomize-time`: times vary by one part in this many.
    pub time_parts: Option<i64>,
    /// The stream for the trace (`:v`): `nil`, `t` or a Lisp stream.
    pub trace_stream: Value,
    /// The stream for what commands print (`:cmdt`).
    pub command_stream: Value,
    /// `:trace-detail`.
    pub detail: Detail,
    /// `:trace-filter`.
    pub trace_filter: Value,
    /// `:model-warnings`.
    pub model_warnings: bool,
    /// `:short-copy-names`.
    pub short_copy_names: bool,
    /// Whether a module listens to its events.
    pub(super) has_event_hooks: bool,
    /// How many chunk types there were before the model's body.
    pub given_types: u32,
    /// Whether `no-output` is in force.
    pub hushed: bool,
}

/// One model's whole state.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Mind {
    /// Which mind this is.
    pub id: MindId,
    /// Its chunks.
    pub chunks: Chunks,
    /// Its chunk types and slot names.
    pub types: Shared<ChunkTypes>,
    /// Its buffers, indexed by [`BufferId`](crate::buffer::BufferId).
    pub buffers: Vec<Buffer>,
    /// Its random stream.
    pub random: Random,
    /// Its most used parameters.
    pub settings: Settings,
    /// The production that fired last.
    pub last_fired: Option<Symbol>,
    /// One bit for each of the first buffers that has a chunk of its own.
    pub(super) used_buffers: u64,
    pub(super) parameters: Shared<Vec<Value>>,
    // These three are at work in nearly every cycle, so they are reached without a search.
    pub(super) imaginal: Imaginal,
    /// Its memory.
    pub declarative: Declarative,
    /// Its productions.
    pub procedural: Procedural,
    /// The modules that hear of its events and firings.
    pub(super) listeners: Vec<Symbol>,
    /// The sets of its multi-buffers.
    pub(super) members: Members,
    pub(super) modules: States,
}

impl Mind {
    /// What a module keeps in this mind, if it is installed and keeps such a state.
    #[inline]
    pub fn state<T: State>(&self, module: Symbol) -> Option<&T> {
        self.modules.get(module)
    }

    /// Where the production that fired last is written.
    pub(super) fn last_fired_place(&self) -> Option<crate::lisp::Place> {
        self.procedural.last_fired().and_then(|id| self.procedural.rule(id).place)
    }

    /// A time in milliseconds, varied as `:randomize-time` says.
    #[inline]
    pub fn vary_millis(&mut self, time: crate::core::Millis) -> crate::core::Millis {
        self.random.vary_millis(time, self.settings.time_parts)
    }

    /// A time in seconds, varied as `:randomize-time` says.
    #[inline]
    pub fn vary_seconds(&mut self, time: f32) -> f32 {
        self.random.vary_seconds(time, self.settings.time_parts)
    }

    /// Asks the processor for what a cycle reads first, of the parts that the mind points to.
    #[inline]
    pub(super) fn fetch_parts(&self) {
        self.chunks.fetch_parts();
        self.procedural.fetch_parts();
        self.declarative.fetch_parts();
    }

    /// Asks it for what those parts point to.
    #[inline]
    pub(super) fn fetch_details(&self) {
        self.chunks.fetch_slots();
        self.procedural.fetch_parameters();
    }

    /// Becomes a copy of another mind, in the storage that it has. A short experiment resets every few cycles.
    pub(super) fn refill(&mut self, other: &Self) {
        let Self {
            id,
            chunks,
            types,
            buffers,
            random,
            settings,
            last_fired,
            used_buffers,
            parameters,
            imaginal,
            declarative,
            procedural,
            listeners,
            members,
            modules,
        } = other;
        (self.id, self.settings, self.last_fired, self.used_buffers) = (*id, *settings, *last_fired, *used_buffers);
        self.chunks.refill(chunks);
        self.types.clone_from(types);
        self.buffers.clone_from(buffers);
        self.random.clone_from(random);
        self.parameters.refill(parameters);
        self.imaginal.clone_from(imaginal);
        self.declarative.clone_from(declarative);
        self.procedural.refill(procedural);
        self.listeners.clone_from(listeners);
        self.members.clone_from(members);
        self.modules.refill(modules);
    }

    pub(super) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.chunks.visit_values(visit);
        self.types.visit_values(visit);
        self.parameters.iter().for_each(|&value| visit(value));
        visit(self.settings.trace_stream);
        visit(self.settings.command_stream);
        self.declarative.visit_values(visit);
        self.procedural.visit_values(visit);
        self.modules.visit_values(visit);
    }
}
