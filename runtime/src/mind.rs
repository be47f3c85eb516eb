//! One model's whole state.

use crate::buffer::Buffer;
use crate::chunk::{ChunkTypes, Chunks};
use crate::event::Detail;
use crate::module::States;
use crate::modules::declarative::Declarative;
use crate::modules::imaginal::Imaginal;
use crate::modules::procedural::Procedural;
use crate::{Module, Random, Shared, Symbol, Value};

/// Which mind of a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MindId(pub(crate) u32);

impl MindId {
    /// The stand-in that is current when no model is.
    pub const NONE: Self = Self(0);

    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The parameters that are read too often to look up.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// `:esc`: whether activations and utilities count.
    pub subsymbolic: bool,
    /// `:er`: whether ties are broken at random.
    pub random_ties: bool,
    /// `:epl`: whether productions that fire in turn are compiled.
    pub compiles: bool,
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
    /// Whether `record-history` is at work.
    pub records_history: bool,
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
    pub(crate) used_buffers: u64,
    pub(crate) parameters: Shared<Vec<Value>>,
    // These are at work in nearly every cycle, so they are reached without a search.
    pub(crate) imaginal: Imaginal,
    pub(crate) declarative: Declarative,
    pub(crate) procedural: Procedural,
    /// The modules that hear of its events and firings.
    pub(crate) listeners: Vec<Symbol>,
    pub(crate) modules: States,
}

impl Mind {
    /// A time in milliseconds, varied as `:randomize-time` says.
    #[inline]
    pub fn vary_millis(&mut self, time: crate::Millis) -> crate::Millis {
        self.random.vary_millis(time, self.settings.time_parts)
    }

    /// A time in seconds, varied as `:randomize-time` says.
    #[inline]
    pub fn vary_seconds(&mut self, time: f32) -> f32 {
        self.random.vary_seconds(time, self.settings.time_parts)
    }

    /// Asks the processor for what a cycle reads first, of the parts that the mind points to.
    #[inline]
    pub(crate) fn fetch_parts(&self) {
        self.chunks.fetch_parts();
        self.procedural.fetch_parts();
        self.declarative.fetch_parts();
    }

    /// Asks it for what those parts point to.
    #[inline]
    pub(crate) fn fetch_details(&self) {
        self.chunks.fetch_slots();
        self.procedural.fetch_parameters();
    }

    /// Becomes a copy of another mind, in the storage that it has. A short experiment resets every few cycles.
    pub(crate) fn refill(&mut self, other: &Self) {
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
            modules,
        } = other;
        (self.id, self.settings, self.last_fired, self.used_buffers) = (*id, *settings, *last_fired, *used_buffers);
        self.chunks.clone_from(chunks);
        self.types.clone_from(types);
        self.buffers.clone_from(buffers);
        self.random.clone_from(random);
        self.parameters.refill(parameters);
        self.imaginal.clone_from(imaginal);
        self.declarative.clone_from(declarative);
        self.procedural.refill(procedural);
        self.listeners.clone_from(listeners);
        self.modules.refill(modules);
    }

    pub(crate) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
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
