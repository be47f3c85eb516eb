//! The buffer operations as events, which modules and productions schedule.
//!
//! Each holds its buffer's name as its first argument, and belongs to no module until `by` names one.

use std::fmt::Write;

use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind};
use crate::core::sym;
use crate::lisp::{Result, Session, Symbol, Value};

static SET: EventKind = EventKind::new(sym::NONE, "SET-BUFFER-CHUNK", Detail::Low, fill::<true>).described(filling);
static OVERWRITE: EventKind =
    EventKind::new(sym::NONE, "OVERWRITE-BUFFER-CHUNK", Detail::Low, fill::<false>).described(filling);
static CLEAR: EventKind = EventKind::new(sym::NONE, "CLEAR-BUFFER", Detail::Low, |session, event| {
    session.clear_buffer(buffer(event)).map(drop)
});
static MODIFY: EventKind = EventKind::new(sym::NONE, "MOD-BUFFER-CHUNK", Detail::Low, |session, event| {
    session.modify_buffer(buffer(event), &event.spec);
    Ok(())
});
static REQUEST: EventKind = EventKind::new(sym::NONE, "MODULE-REQUEST", Detail::Medium, |session, event| {
    session.request(buffer(event), &event.spec)
});
static MOD_REQUEST: EventKind = EventKind::new(sym::NONE, "MODULE-MOD-REQUEST", Detail::Medium, |session, event| {
    session.request_modification(buffer(event), &event.spec)
});

#[inline]
fn buffer(event: &Event) -> Symbol {
    event.arguments[0].symbol().unwrap_or(sym::NONE)
}

fn fill<const CLEAR_FIRST: bool>(session: &mut Session, event: &mut Event) -> Result {
    let Some(buffer) = session.find_buffer(buffer(event)) else { return Ok(()) };
    let chunk = match event.arguments[1].filled().map(|name| session.known_chunk(name, None)).transpose() {
        Ok(chunk) => chunk,
        Err(fault) => {
            session.warn(fault);
            return Ok(());
        }
    };
    if CLEAR_FIRST {
        session.clear_buffer(buffer)?;
    }
    match chunk {
        Some(chunk) => session.overwrite_buffer(buffer, chunk, event.flag).map(drop),
        None => {
            let chunk = session.overwrite_buffer_from(buffer, &event.spec, event.flag);
            session.mind.chunks[chunk].tag = event.data.into();
            Ok(())
        }
    }
}

fn filling(session: &Session, event: &Event, line: &mut String) {
    let (name, buffer) = (event.kind.name, session.princ(event.arguments[0]));
    let _ = match event.arguments[1] {
        Value::Nil => write!(line, "{name}-FROM-SPEC {buffer} "),
        chunk => write!(line, "{name} {buffer} {}", session.princ(chunk)),
    };
    if !event.flag {
        line.push_str(" NIL");
    }
}

impl Event {
    /// The buffer that this event fills or modifies, with the changes if it is a modification.
    pub fn written_buffer(&self) -> Option<(Symbol, Option<&Spec>)> {
        (self.is(&SET) || self.is(&OVERWRITE) || self.is(&MODIFY))
            .then(|| (buffer(self), self.is(&MODIFY).then_some(&self.spec)))
    }

    /// Puts a copy of the named chunk in a buffer, as requested unless `flag(false)` follows.
    #[inline]
    pub fn set_buffer(buffer: Symbol, chunk: Symbol) -> Self {
        SET.event().with(buffer).and(chunk).flag(true)
    }

    /// Puts a chunk with these contents in a buffer, as requested unless `flag(false)` follows. `data` gives
    /// the chunk its tag.
    #[inline]
    pub fn set_buffer_from(buffer: Symbol, contents: Spec) -> Self {
        SET.event().with(buffer).spec(contents).flag(true)
    }

    /// As [`Event::set_buffer`], but what was there is not remembered, and the default is unrequested.
    pub fn overwrite_buffer(buffer: Symbol, chunk: Symbol) -> Self {
        OVERWRITE.event().with(buffer).and(chunk)
    }

    /// As [`Event::set_buffer_from`], but what was there is not remembered, and the default is unrequested.
    pub fn overwrite_buffer_from(buffer: Symbol, contents: Spec) -> Self {
        OVERWRITE.event().with(buffer).spec(contents)
    }

    /// Clears a buffer.
    #[inline]
    pub fn clear_buffer(buffer: Symbol) -> Self {
        CLEAR.event().with(buffer)
    }

    /// Changes slots of the chunk in a buffer.
    #[inline]
    pub fn modify_buffer(buffer: Symbol, changes: Spec) -> Self {
        MODIFY.event().with(buffer).spec(changes)
    }

    /// Passes a request to a buffer's module.
    #[inline]
    pub fn request(buffer: Symbol, request: Spec) -> Self {
        REQUEST.event().with(buffer).spec(request)
    }

    /// Passes a modification request to a buffer's module.
    #[inline]
    pub fn request_modification(buffer: Symbol, changes: Spec) -> Self {
        MOD_REQUEST.event().with(buffer).spec(changes)
    }
}
