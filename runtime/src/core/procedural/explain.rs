//! Why a production does or does not match, and who last changed the buffer that decides it.

use mindfield_grammar::nearest;

use super::{Instance, Mismatch, ProductionId, Sign};
use crate::core::buffer::{Buffer, BufferId, Edit};
use crate::core::declarative::RetrievalOutcome;
use crate::core::{sym, time};
use crate::lisp::{Place, Session};

/// How much of a line of source is quoted.
const MAX_LINE: usize = 100;

impl Session {
    /// A place as `file:line`.
    pub fn place_text(&self, place: Place) -> String {
        let source = self.lisp.source(place);
        format!("{}:{}", source.name(), source.line_and_column(place.span.start).0)
    }

    /// What `whynot` says of a production that does not match: the test, its place, and the buffer's last change.
    pub fn mismatch_text(&self, id: ProductionId, mismatch: &Mismatch) -> String {
        let rule = self.mind.procedural.rule(id);
        let mut lines = vec![format!("{} does not match: {}.", self.shown(rule.name), mismatch.reason)];
        let part = rule.conditions[mismatch.condition].part();
        match part.filter(|part| part.place.is_none() && part.sign == Sign::Query) {
            Some(_) => {
                lines.push("Its request adds that query, since it has none of its own for the buffer.".to_owned())
            }
            None => lines.extend(mismatch.place.map(|place| quoted_line(self, place))),
        }
        lines.extend(self.slip(mismatch));
        if let Some(buffer) = mismatch.buffer {
            let Buffer { name, change, .. } = self.buffer(buffer);
            // A buffer that only takes requests is always empty, which says nothing about its module.
            let asks_module = part.is_some_and(|part| part.sign == Sign::Query) && !mismatch.slot.is(sym::BUFFER);
            lines.extend(self.activity(buffer).map(|doing| format!("`{}` is {doing}.", self.shown(*name))));
            lines.extend((change.is_some() || !asks_module).then(|| self.last_change_text(buffer)));
        }
        lines.join("\n  ")
    }

    /// The spelling that a failing test may have been meant to have, in a sentence.
    pub fn slip(&self, mismatch: &Mismatch) -> Option<String> {
        let chunk = self.buffer_chunk(mismatch.buffer?)?;
        let (written, held) = match (mismatch.wanted.symbol(), mismatch.found.symbol()) {
            (Some(wanted), Some(found)) => (wanted, vec![found]),
            _ if mismatch.found.is_nil() => (mismatch.slot.symbol()?, chunk.slots.iter().map(|it| it.0).collect()),
            _ => return None,
        };
        let is_declared =
            self.mind.types.slot_rank(written).is_some() && !self.mind.types.extended_slots().any(|it| it == written);
        let held = held.into_iter().filter(|it| !is_declared && it.numbered(0) != written.numbered(0));
        let written = self.shown(written);
        let near = nearest(&written, held.map(|it| self.shown(it)))?;
        Some(format!("`{written}` and `{near}` are nearly the same: is one misspelt?"))
    }

    /// What a buffer's module is doing, if it says.
    pub fn activity(&self, buffer: BufferId) -> Option<String> {
        let entry = &self.kernel.registry.buffers[buffer.index()];
        (entry.handlers.activity)(self, entry.name)
    }

    /// Which production or module last changed a buffer, when, and how.
    pub fn last_change_text(&self, buffer: BufferId) -> String {
        let (name, procedural) = (self.shown(self.buffer(buffer).name), &self.mind.procedural);
        let Some(change) = self.buffer(buffer).change else {
            let mut coming = self.kernel.queue.events_of(self.mind.id);
            let due = coming.find(|event| event.arguments[0].is(self.buffer(buffer).name));
            let due = due.map(|event| format!(": that is due at {}", time::show(event.time()))).unwrap_or_default();
            return format!("Nothing has been put in `{name}` yet{due}.");
        };
        let production = change.production.filter(|_| change.module == sym::PROCEDURAL);
        let id = production.and_then(|name| procedural.find(name));
        let who = match production {
            Some(production) => {
                let place = id.and_then(|id| procedural.rule(id).place).map(|it| format!(" ({})", self.place_text(it)));
                format!("production `{}`{}", self.shown(production), place.unwrap_or_default())
            }
            None if change.module == sym::NONE => "a command".to_owned(),
            None => format!("the {} module", self.shown(change.module)),
        };
        let done = match change.edit {
            Edit::Set => "filled",
            Edit::Modified => "modified",
            Edit::Cleared => "emptied",
            Edit::Failed => "marked as failed",
        };
        let text = format!("`{name}` was {done} at {} by {who}", time::show(change.time));
        let is_retrieval = self.buffer(buffer).name == sym::RETRIEVAL;
        match (change.edit, id.filter(|&id| procedural.implicit_clearings(id).contains(&buffer))) {
            (Edit::Cleared, _) if self.peek(buffer, sym::STATE, sym::BUSY.into()) == Some(true) => {
                text + ", and a request is under way."
            }
            (Edit::Cleared, Some(id)) if procedural.rule(id).effects().any(|it| it.buffer == buffer) => {
                text + ", with a request that has not filled it."
            }
            (Edit::Cleared, Some(_)) => {
                format!("{text}, which harvested it: `={name}>` among its actions would keep it.")
            }
            (Edit::Failed, _) if is_retrieval => match self.last_retrieval().map(|last| last.outcome) {
                Some(RetrievalOutcome::NoMatch) => text + ": no chunk matched the request.",
                Some(RetrievalOutcome::BelowThreshold) => text + ": no matching chunk was active enough.",
                _ => text + ".",
            },
            _ => text + ".",
        }
    }
}

fn quoted_line(session: &Session, place: Place) -> String {
    let source = session.lisp.source(place);
    let line = source.line_span(source.line_and_column(place.span.start).0);
    let text = source.text()[line.start as usize..line.end as usize].trim();
    format!("{}: {}", session.place_text(place), text.chars().take(MAX_LINE).collect::<String>())
}

/// What `whynot` says of a production that matches.
pub(super) fn match_text(session: &Session, id: ProductionId, instance: &Instance) -> String {
    let procedural = &session.mind.procedural;
    let values =
        instance.bindings.iter().map(|&(name, value)| format!("{} {}", session.shown(name), session.shown(value)));
    let values = values.collect::<Vec<_>>().join(", ");
    let mut text = format!("{} matches", session.shown(procedural.rule(id).name));
    if !values.is_empty() {
        text += &format!(", with {values}");
    }
    let utility = procedural.parameters(id).learned();
    match (procedural.selected(), procedural.tuning.threshold) {
        (Some(selected), _) if selected == id => text + ". It has been selected.",
        (Some(other), _) => format!("{text}. But {} has been selected.", session.shown(procedural.rule(other).name)),
        (_, Some(least)) if utility < least => format!("{text}. But its utility, {utility}, is below `:ut`."),
        _ => text + ".",
    }
}
