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
pub(crate) mod activation;
mod best;
mod bounded;
mod commands;
mod explain;
pub(crate) mod history;
pub(crate) mod hooks;
pub(crate) mod index;
pub(crate) mod notes;
mod parameters;
mod retrieval;
mod score;
mod sdp;
pub(crate) mod search;
mod store;
mod stuffing;
pub(crate) mod traits;
mod written;

pub use explain::{Candidate, Retrieval, RetrievalOutcome, RetrievalOutcome as Outcome, Verdict};
pub use retrieval::Retrieved;
pub use score::Activation;
use smallvec::SmallVec;

use crate::chunk::{ChunkId, Slots, Spec};
use crate::command::Command;
use crate::event::EventId;
use crate::module::{BufferSpec, state_is};
use crate::parameter::Parameter;
use crate::session::Spare;
use crate::{Millis, Mind, Module, Paged, Result, Session, Shared, Symbol, Value, sym};

mod names {
    crate::symbols! {
        RECENTLY_RETRIEVED = ":RECENTLY-RETRIEVED", MP_VALUE = ":MP-VALUE", RT_VALUE = ":RT-VALUE", RESET = "RESET",
        WAS_RECENT = "RECENTLY-RETRIEVED", WARN = "WARN", NSJI = ":NSJI", BLC = ":BLC", MS = ":MS", MD = ":MD",
        IGNORE_BUFFERS = ":IGNORE-BUFFERS",
    }
}
use names::{BLC, IGNORE_BUFFERS, MD, MP_VALUE, MS, NSJI, RECENTLY_RETRIEVED, RESET, RT_VALUE, WARN, WAS_RECENT};

/// The declarative module.
#[derive(Clone, Default)]
pub struct Declarative {
    pub(crate) tuning: parameters::Tuning,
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
    /// Asks the processor for what a retrieval or a merge reads first.
    #[inline]
    pub(crate) fn fetch_parts(&self) {
        self.entries.fetch_head();
    }
}

/// Installs the module, with the commands that read single values of a chunk.
pub(super) fn install(session: &mut Session) -> Result {
    session.install::<Declarative>()?;
    session.add_commands(sym::DECLARATIVE, accessors::COMMANDS);
    Ok(())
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
    const WATCHES_CHUNKS: bool = true;

    fn defined(session: &mut Session) -> Result {
        stuffing::begin(session);
        Ok(())
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let request = session.copy_spec(request);
        Self::take_request(session, buffer, request)
    }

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
        let line = |query, value| super::stages::status_line(query, Self::query(session, buffer, WAS_RECENT, value));
        vec![line("recently-retrieved nil", Value::Nil), line("recently-retrieved t", Value::T)]
    }

    fn buffer_cleared(session: &mut Session, buffer: Symbol, chunk: ChunkId) -> Result {
        if parameters::is_ignored(session, buffer) {
            return Ok(());
        }
        if buffer == sym::RETRIEVAL {
            stuffing::resume(session);
        }
        store::merge(session, chunk)
    }

    fn chunk_copied(session: &mut Session, from: ChunkId, to: ChunkId) -> Result {
        traits::inherit(session, from, to);
        Ok(())
    }

    fn chunk_rewritten(session: &mut Session, chunk: ChunkId, before: &Slots) -> Result {
        store::refile(session, chunk, before);
        Ok(())
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.last.iter().for_each(|last| last.request.visit_values(visit));
    }

    #[inline]
    fn of(mind: &Mind) -> Option<&Self> {
        Some(&mind.declarative)
    }

    #[inline]
    fn of_mut(mind: &mut Mind) -> Option<&mut Self> {
        Some(&mut mind.declarative)
    }
}
