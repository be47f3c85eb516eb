//! The `signal` buffer, which sends messages, and the `inbox` buffer, where they arrive.
//!
//! They are two buffers because a request clears its own, which would throw away a message that is still unread.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventKind};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value};

use super::answer::{contents_of, percept};
use crate::facts::{Atom, Facts};
use crate::message::{Channel, Message};
use crate::request::{Refusal, Request};
use crate::state::Embodiment;
use crate::words::*;

/// Milliseconds that an unread message may hold up the next.
const PATIENCE: u64 = 2000;

static SENT: EventKind = EventKind::new(SIGNAL, "SENT", Detail::Medium, |session, _| {
    session.module_mut::<Embodiment>().mailbox.complete += 1;
    Ok(())
});

#[derive(Clone, Default)]
pub(crate) struct Signal;

impl Module for Signal {
    const NAME: &'static str = "SIGNAL";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("SIGNAL"), BufferSpec::new("INBOX").unguarded()];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        if buffer == INBOX {
            session.complain(
                "buffer::request",
                "`inbox` takes no requests",
                "send with `+signal>`, and clear with `-inbox>`",
            );
            return Ok(());
        }
        let message = compose(session, request).inspect_err(|refusal| refusal.report(session, buffer, request));
        let now = session.now();
        let Embodiment { mailbox, situation, .. } = session.module_mut();
        mailbox.failed = message.is_err();
        let Ok(message) = message else { return Ok(()) };
        let duration = match message.channel {
            Channel::Gesture => situation.timings.gesture,
            Channel::Voice => situation.timings.say,
            Channel::Radio | Channel::Order => situation.timings.radio,
        };
        mailbox.outgoing.push_back(message);
        mailbox.free_at = mailbox.free_at.max(now) + i64::from(duration);
        let delay = mailbox.free_at - now;
        session.schedule(delay, 0, SENT.event().with(request.get(MESSAGE)));
        Ok(())
    }

    fn query(session: &Session, buffer: Symbol, _: Symbol, value: Value) -> bool {
        let mailbox = &session.module::<Embodiment>().mailbox;
        let is_sender = buffer == SIGNAL;
        state_is(value, is_sender && mailbox.outgoing.len() > mailbox.complete, is_sender && mailbox.failed)
    }
}

fn compose(session: &Session, request: &Spec) -> std::result::Result<Message, Refusal> {
    const COMMANDS: &str = "gesture, say or radio (given by `isa`)";
    let (ask, Embodiment { mailbox, situation, .. }) = (Request(request), session.module());
    let how = ask.choice(CMD, &[GESTURE, SAY, RADIO], COMMANDS)?.ok_or(Refusal::Malformed(CMD, COMMANDS))?;
    if mailbox.is_full() {
        return Err(Refusal::Cannot);
    }
    let to = situation.agent_called(ask.get(TO)).map(|agent| situation.name_of(agent)).or(ask.get(TO).symbol());
    if to.is_some_and(|name| !situation.roster.knows(name)) {
        return Err(Refusal::Malformed(TO, "the name of an agent, a group or a side"));
    }
    let added = [(FROM, situation.name().into()), (HOW, how.into()), (TO, to.into())];
    let given = request
        .slot_tests()
        .map(|test| (test.slot, test.value))
        .filter(|(slot, _)| ![CMD, FROM, HOW, TO].contains(slot));
    let mut facts = Facts::default();
    for (slot, value) in given.chain(added).filter(|(_, value)| value.is_true()) {
        let atom = Atom::of(value, &session.symbols).ok_or(Refusal::Malformed(slot, "a name, a number or a string"))?;
        facts = facts.with(&session.symbols.lower(slot), atom);
    }
    let channel = match how {
        GESTURE => Channel::Gesture,
        SAY => Channel::Voice,
        _ => Channel::Radio,
    };
    Ok(Message { channel, to: to.map(|name| session.symbols.lower(name)), facts })
}

/// Starts on the next message, once the last has been read or has waited long enough.
pub(crate) fn deliver(session: &mut Session) {
    let is_unread = session.buffer(INBOX).chunk.is_some();
    let Embodiment { mailbox, situation, .. } = session.module_mut();
    if mailbox.delivered_at.is_some_and(|time| situation.now < time + if is_unread { PATIENCE } else { 0 }) {
        return;
    }
    let Some(message) = mailbox.incoming.pop_front() else { return };
    let delay = match message.channel {
        Channel::Gesture => situation.timings.attention,
        Channel::Voice | Channel::Radio => situation.timings.recode,
        Channel::Order => 0,
    };
    mailbox.delivered_at = Some(situation.now + u64::from(delay));
    let contents = contents_of(session, &message.facts);
    session.schedule(i64::from(delay), 0, percept(SIGNAL, INBOX, contents));
}
