//! The `signal` buffer, which sends messages, and the `inbox` buffer, where they arrive.
//!
//! They are two buffers because a request clears its own, which would throw away a message that is still unread.

use std::collections::VecDeque;

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventKind};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value};

use super::words::*;
use super::{Ask, Embodiment, Refusal, contents_of, millis, percept};
use crate::{Atom, Facts};

/// The most messages that wait to be sent, or to be read.
const MOST_WAITING: usize = 16;
/// Milliseconds that an unread message may hold up the next.
const PATIENCE: u64 = 2000;

/// How a message travels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Channel {
    Gesture,
    Voice,
    Radio,
    /// From the scenario or the person at the debugger.
    Order,
}

/// A message on its way.
#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub channel: Channel,
    /// The agent, group or side that it is for; the sender's side if none.
    pub to: Option<Symbol>,
    pub facts: Facts,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Post {
    outgoing: VecDeque<Message>,
    /// How many of the outgoing messages are complete.
    complete: usize,
    /// When the last of them will be.
    free_at: i64,
    failed: bool,
    incoming: VecDeque<Message>,
    /// When the latest message reached the inbox, or will.
    delivered_at: Option<u64>,
}

impl Post {
    pub fn has_mail(&self) -> bool {
        !self.incoming.is_empty()
    }

    pub fn is_sending(&self) -> bool {
        self.complete > 0
    }

    pub fn sent(&mut self) -> Option<Message> {
        self.complete = self.complete.checked_sub(1)?;
        self.outgoing.pop_front()
    }

    pub fn receive(&mut self, message: &Message) {
        if self.incoming.len() == MOST_WAITING {
            self.incoming.pop_front();
        }
        self.incoming.push_back(message.clone());
    }
}

static SENT: EventKind = EventKind::new(SIGNAL, "SENT", Detail::Medium, |session, _| {
    session.module_mut::<Embodiment>().post.complete += 1;
    Ok(())
});

#[derive(Clone, Default)]
pub(super) struct Signal;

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
        let Embodiment { post, situation, .. } = session.module_mut();
        post.failed = message.is_err();
        let Ok(message) = message else { return Ok(()) };
        let duration = match message.channel {
            Channel::Gesture => situation.timings.gesture,
            Channel::Voice => situation.timings.say,
            Channel::Radio | Channel::Order => situation.timings.radio,
        };
        post.outgoing.push_back(message);
        post.free_at = post.free_at.max(now) + millis(duration);
        let delay = post.free_at - now;
        session.schedule(delay, 0, SENT.event().with(request.get(MESSAGE)));
        Ok(())
    }

    fn query(session: &Session, buffer: Symbol, _: Symbol, value: Value) -> bool {
        let post = &session.module::<Embodiment>().post;
        let is_sender = buffer == SIGNAL;
        state_is(value, is_sender && post.outgoing.len() > post.complete, is_sender && post.failed)
    }
}

fn compose(session: &Session, request: &Spec) -> std::result::Result<Message, Refusal> {
    const COMMANDS: &str = "gesture, say or radio (given by `isa`)";
    let (ask, Embodiment { post, situation, .. }) = (Ask(request), session.module());
    let how = ask.choice(CMD, &[GESTURE, SAY, RADIO], COMMANDS)?.ok_or(Refusal::Malformed(CMD, COMMANDS))?;
    if post.outgoing.len() == MOST_WAITING {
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
    Ok(Message { channel, to, facts })
}

/// Starts on the next message, once the last has been read or has waited long enough.
pub(super) fn deliver(session: &mut Session) {
    let is_unread = session.buffer(INBOX).chunk.is_some();
    let Embodiment { post, situation, .. } = session.module_mut();
    if post.delivered_at.is_some_and(|time| situation.now < time + if is_unread { PATIENCE } else { 0 }) {
        return;
    }
    let Some(message) = post.incoming.pop_front() else { return };
    let delay = match message.channel {
        Channel::Gesture => situation.timings.attention,
        Channel::Voice | Channel::Radio => situation.timings.recode,
        Channel::Order => 0,
    };
    post.delivered_at = Some(situation.now + u64::from(delay));
    let contents = contents_of(session, &message.facts);
    session.schedule(millis(delay), 0, percept(SIGNAL, INBOX, contents));
}
