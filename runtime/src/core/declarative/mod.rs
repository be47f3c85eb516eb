//! The declarative module: chunks are stored as buffers clear, and the most active match answers a request.
//!
//! A request goes through `search` for its candidates, `activation` (or `bounded`, for many) for their scores,
//! and `retrieval` for its events. All the state is shared between clones, a page at a time.
//!
//! ```
//! use mindfield_runtime::Session;
//!
//! let mut session = Session::new();
//! session.eval(
//!     "(define-model quiz
//!        (sgp :v nil :esc t)
//!        (chunk-type capital country city)
//!        (add-dm (sure country \"Peru\" city \"Lima\") (unsure country \"Peru\" city \"Cusco\"))
//!        (set-base-levels (sure 2) (unsure 0.5))
//!        (p ask ?retrieval> state free buffer empty ==> +retrieval> country \"Peru\"))
//!      (run 1)",
//! )?;
//! let last = session.last_retrieval().expect("the production made a request");
//! let totals: Vec<f32> = last.candidates.iter().filter_map(|it| Some(it.activation?.total())).collect();
//! assert_eq!((totals, last.latency), (vec![2.0, 0.5], 135));
//! # Ok::<(), mindfield_runtime::Error>(())
//! ```

mod accessors;
mod activation;
mod arguments;
mod best;
mod bounded;
mod chances;
mod commands;
mod explain;
mod history;
mod hooks;
mod index;
mod notes;
mod parameters;
mod retrieval;
mod score;
mod sdp;
mod search;
mod store;
mod stuffing;
mod traits;
mod written;

pub use activation::Scorer;
pub use explain::{Candidate, Retrieval, RetrievalOutcome, Verdict};
pub use history::{exp, ln};
pub use hooks::{call as call_hook, tell_all as tell_hooks};
pub use index::EntryId;
pub use notes::request_text;
pub use retrieval::Retrieved;
pub use score::Activation;
pub use search::{Entries, matching, normalise};
use smallvec::SmallVec;
pub use traits::similarity;

use crate::core::chunk::{ChunkId, Spec};
use crate::core::event::EventId;
use crate::core::module::{BufferSpec, Description, Hook, state_is, status_line};
use crate::core::parameter::Parameter;
use crate::core::{Millis, Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value};
use crate::support::{Paged, Shared, Spare};

mod names {
    crate::lisp::symbols! {
        RECENTLY_RETRIEVED = ":RECENTLY-RETRIEVED", MP_VALUE = ":MP-VALUE", RT_VALUE = ":RT-VALUE", RESET = "RESET",
        WAS_RECENT = "RECENTLY-RETRIEVED", WARN = "WARN", NSJI = ":NSJI", BLC = ":BLC", MS = ":MS", MD = ":MD",
        IGNORE_BUFFERS = ":IGNORE-BUFFERS",
    }
}
use names::{BLC, IGNORE_BUFFERS, MD, MP_VALUE, MS, NSJI, RECENTLY_RETRIEVED, RESET, RT_VALUE, WARN, WAS_RECENT};

/// The declarative module.
#[derive(Clone, Default)]
pub struct Declarative {
    pub(super) tuning: parameters::Tuning,
    entries: Paged<store::Entry>,
    catalogue: Shared<store::Catalogue>,
    traits: Option<Shared<traits::AllTraits>>,
    /// The oldest first.
    finsts: SmallVec<[search::Finst; 4]>,
    /// The next event of the retrieval in progress.
    pending: Option<EventId>,
    failed: bool,
    /// The latest event of stuffing, unless a request has interrupted that since.
    stuffing: Option<EventId>,
    last: Option<Shared<retrieval::Attempt>>,
    /// What `:sact` has saved, the oldest first.
    saved: Option<Paged<notes::Saved>>,
    /// Until when the entries' ceilings hold. `None` while no entry has a ceiling or an unsettled score.
    horizon: Option<Millis>,
    scratch: Spare<bounded::Scratch>,
}

impl Declarative {
    /// The scale of the noise in activations, from `:ans`.
    pub fn noise(&self) -> Option<f32> {
        self.tuning.noise
    }

    /// The penalty for a mismatch, from `:mp`.
    pub fn mismatch_penalty(&self) -> Option<f32> {
        self.tuning.mismatch_penalty
    }

    /// The activation below which a retrieval fails, from `:rt`.
    pub fn threshold(&self) -> f32 {
        self.tuning.threshold
    }

    /// How long a retrieval at this activation takes.
    pub fn latency(&self, activation: f32) -> Millis {
        self.tuning.latency(activation)
    }

    /// Marks an entry until its next use, for a module that would leave it out till then. Retrievals ignore the mark.
    pub fn make_dormant(&mut self, id: EntryId) {
        self.entry_mut(id).dormant = true;
    }

    /// Whether an entry has that mark.
    pub fn is_dormant(&self, id: EntryId) -> bool {
        self.entry(id).dormant
    }

    /// Asks the processor for what a retrieval or a merge reads first.
    #[inline]
    pub(super) fn fetch_parts(&self) {
        self.entries.fetch_head();
    }
}

impl Module for Declarative {
    const NAME: &'static str = "DECLARATIVE";
    const SYMBOLS: &'static [&'static str] = names::SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("RETRIEVAL")
        .request_parameters(&[":RECENTLY-RETRIEVED", ":MP-VALUE", ":RT-VALUE"])
        .queries(&["RECENTLY-RETRIEVED"])
        .unguarded()];
    const PARAMETERS: &'static [Parameter] = parameters::PARAMETERS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;

    fn describe(description: Description) -> Description {
        description
            .commands(accessors::COMMANDS)
            .commands(chances::COMMANDS)
            .self_contained()
            .hook(Hook::buffer_cleared(remember_cleared))
            .hook(Hook::chunk_copied(|session, from, to| {
                traits::inherit(session, from, to);
                Ok(())
            }))
            .hook(Hook::chunk_rewritten(|session, chunk, before| {
                store::refile(session, chunk, before);
                Ok(())
            }))
    }

    fn defined(session: &mut Session) -> Result {
        stuffing::begin(session);
        Ok(())
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let request = session.copy_spec(request);
        Self::take_request(session, buffer, request)
    }

    #[inline(always)]
    fn take_request(session: &mut Session, _: Symbol, request: Spec) -> Result {
        retrieval::request(session, request)
    }

    fn query(session: &Session, buffer: Symbol, query: Symbol, value: Value) -> bool {
        let memory = &session.mind.declarative;
        if query == sym::STATE {
            return state_is(value, memory.pending.is_some(), memory.failed);
        }
        let original = session.buffer(buffer).chunk.and_then(|held| session.original_of(held));
        let is_marked = |chunk| memory.finsts(session.now()).any(|finst| finst.chunk == chunk);
        query == WAS_RECENT && original.is_some_and(|chunk| is_marked(chunk) == value.is_true())
    }

    fn status(session: &Session, buffer: Symbol) -> Vec<String> {
        let line = |query, value| status_line(query, Self::query(session, buffer, WAS_RECENT, value));
        vec![line("recently-retrieved nil", Value::Nil), line("recently-retrieved t", Value::T)]
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.last.iter().for_each(|last| last.request.visit_values(visit));
    }

    #[inline]
    fn of(session: &Session) -> Option<&Self> {
        Some(&session.mind.declarative)
    }

    #[inline]
    fn of_mut(session: &mut Session) -> Option<&mut Self> {
        Some(&mut session.mind.declarative)
    }
}

#[inline(always)]
fn remember_cleared(session: &mut Session, buffer: Symbol, chunk: ChunkId) -> Result {
    if parameters::is_ignored(session, buffer) {
        return Ok(());
    }
    if buffer == sym::RETRIEVAL {
        stuffing::resume(session);
    }
    store::merge(session, chunk)
}
