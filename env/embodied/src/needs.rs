//! Which senses a mind needs, judged from its compiled productions and the chunks that it starts with.
//!
//! Invariant: a sense is left out only where nothing that it reports could reach a production. So leaving it out saves
//! time, and changes nothing that the agent does.

use indexmap::IndexSet;
use mindfield_runtime::procedural::{CodeKind, Procedural, Statement, Term};
use mindfield_runtime::{Session, Symbol};
use serde::{Deserialize, Serialize};

use crate::words::*;

/// The senses that are worked out for an agent: which parts of its [`Percepts`](crate::Percepts) it makes use of.
/// It always has its own body, and those whom its [`Senses`](crate::Senses) give it all round or over a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ActiveSenses {
    /// Sightings of all who are in view.
    pub sight: bool,
    /// Sounds, for the aural buffers.
    pub hearing: bool,
    /// The doors of its room.
    pub doors: bool,
    /// Messages.
    pub messages: bool,
    /// Sounds and screening doors, for a module that works out where someone cannot be.
    pub search: bool,
}

impl ActiveSenses {
    /// Sight alone.
    pub const SIGHT: Self = Self { sight: true, hearing: false, doors: false, messages: false, search: false };
    /// Every sense that the embodied buffers report.
    pub const ALL: Self = Self { hearing: true, doors: true, messages: true, ..Self::SIGHT };

    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            sight: self.sight || other.sight,
            hearing: self.hearing || other.hearing,
            doors: self.doors || other.doors,
            messages: self.messages || other.messages,
            search: self.search || other.search,
        }
    }
}

/// What a loaded mind asks of any body that it is given.
#[derive(Clone, Debug)]
pub struct Needs {
    /// The senses that it needs among any company.
    pub senses: ActiveSenses,
    /// The buffers that its productions test or act on.
    pub buffers: IndexSet<Symbol>,
    /// Every name that it could put in a request. One that turns out to be an agent's calls for sight.
    pub(crate) words: IndexSet<Symbol>,
}

/// Whether a request that holds this word is answered from the strangers whom the agent has seen.
pub fn concerns_strangers(word: Symbol) -> bool {
    [THREAT, FIGURE, FLEE, COVER, HIDING].contains(&word)
}

impl Needs {
    /// What the session's mind needs. `has_functions` says that its files define Lisp functions, which a hook or an event may call.
    pub fn of(session: &Session, has_functions: bool) -> Self {
        let (mut buffers, mut slots, mut words) = (IndexSet::new(), IndexSet::new(), IndexSet::new());
        // Lisp may read any buffer, and may add productions. A whole chunk or a variable slot may carry any slot.
        let (mut runs_lisp, mut reads_any_slot) = (has_functions, false);
        let procedural = session.module::<Procedural>();
        for rule in procedural.ids().map(|id| procedural.rule(id)) {
            let statements = || rule.conditions.iter().chain(&rule.actions);
            runs_lisp |= statements()
                .filter_map(Statement::code)
                .any(|code| ![CodeKind::Output, CodeKind::Stop].contains(&code.kind));
            for part in statements().filter_map(Statement::part) {
                buffers.insert(session.buffer(part.buffer).name);
                reads_any_slot |= part.chunk.is_some() || part.clauses.iter().any(|it| it.slot.variable().is_some());
                slots.extend(part.clauses.iter().filter_map(|clause| name_in(clause.slot)));
            }
            words.extend(rule.effects().flat_map(|part| &part.clauses).filter_map(|clause| name_in(clause.value)));
        }
        let held = session.mind.chunks.ids().flat_map(|chunk| session.chunk(chunk).slots.iter()).map(|slot| slot.1);
        let scheduled = session.scheduled_events().into_iter().flat_map(|event| event.spec.slot_tests());
        words.extend(held.chain(scheduled.map(|test| test.value)).filter_map(|value| value.symbol()));
        // An agent's place in its group depends on whom it has seen fall.
        words.extend([RANK, ALONE].iter().any(|query| slots.contains(query)).then_some(LEADER));

        // A buffer that spreads activation has a part in retrievals, whether or not a production names it.
        let spreads = |buffer: Symbol| {
            let parameter = Symbol::of(&format!(":{}-ACTIVATION", session.symbols.name(buffer)));
            session.parameter(parameter).number().is_some_and(|activation| activation != 0.0)
        };
        let has = |wanted: &[Symbol]| wanted.iter().any(|buffer| buffers.contains(buffer) || spreads(*buffer));
        let reads = |slot: Symbol| buffers.contains(&SPACE) && (reads_any_slot || slots.contains(&slot));
        let senses = ActiveSenses {
            // A message may name anyone.
            sight: has(&[VISUAL_LOCATION, VISUAL, INBOX])
                || reads(ESCAPE)
                || reads(VISIBLE)
                || words.iter().any(|word| concerns_strangers(*word)),
            hearing: has(&[AURAL_LOCATION, AURAL]),
            doors: reads(CLOSED),
            messages: has(&[INBOX]),
            search: false,
        };
        Self { senses: if runs_lisp { ActiveSenses::ALL } else { senses }, buffers, words }
    }
}

fn name_in(term: Term) -> Option<Symbol> {
    term.constant()?.symbol()
}
