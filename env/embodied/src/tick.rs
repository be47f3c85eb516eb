//! A mind's two ends of a tick. Between them it runs, and touches nothing that it shares with another.

use std::hint::black_box;

use mindfield_runtime::event::{Detail, EventKind, nothing};
use mindfield_runtime::{Session, sym};
use smallvec::SmallVec;

use crate::buffers::{body, hearing, signal, vision, weapon};
use crate::orders::Orders;
use crate::percepts::Percepts;
use crate::state::Embodiment;
use crate::words::{BODY, CMD, VISION, VISUAL, VISUAL_LOCATION, WEAPON};

static CHANGE: EventKind = EventKind::new(BODY, "STATE-CHANGE", Detail::High, nothing);

/// Brings the answers to the queries that the world can change up to date, and gives what they were.
fn note_answers(own: &mut Embodiment) -> [u32; 3] {
    let answers = [body::answers(own), weapon::answers(own), vision::answers(own)];
    std::mem::replace(&mut own.answers, answers)
}

/// Hands a mind the percepts of the tick that starts now.
pub fn perceive(session: &mut Session, percepts: &Percepts) {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    let unreachable = own.body.take_refusals(percepts.refusals);
    own.situation.perceive(percepts, now);
    own.body.review(&own.situation);
    own.weapon.review(percepts);
    if own.senses.messages {
        percepts.messages.iter().for_each(|message| own.mailbox.receive(message));
    }
    let before = note_answers(own);
    let (answers, senses, has_mail, subscribers) =
        (own.answers, own.senses, own.mailbox.has_mail(), own.subscribers.len());
    let states = [(own.body.is_busy(), own.body.failed), (own.weapon.is_busy(), own.weapon.failed), (true, false)];
    if let Some(goal) = unreachable {
        let name = own.situation.name();
        let message = format!("`{}` has no route to {:.1}, {:.1}", session.symbols.lower(name), goal.x, goal.y);
        session.complain("buffer::no_route", message, "leave a gap wide enough for its body, or send it elsewhere");
    }
    // Conflict resolution runs again only after an event, so a changed answer needs one.
    for (index, module) in [BODY, WEAPON, VISION].into_iter().enumerate() {
        if answers[index] != before[index] {
            let event = match states[index] {
                (true, _) => CHANGE.event(),
                (_, failed) => CHANGE.event().with(if failed { sym::ERROR } else { sym::FREE }).shown(Detail::Medium),
            };
            session.schedule(0, 0, event.by(module));
        }
    }
    for index in 0..subscribers {
        let (_, take_in) = session.module::<Embodiment>().subscribers[index];
        take_in(session, percepts);
    }
    if senses.sight {
        vision::refresh(session);
    }
    if senses.hearing {
        hearing::listen(session, &percepts.sounds);
    }
    if has_mail {
        signal::deliver(session);
    }
}

/// The orders of a mind that has run to the end of a tick.
pub fn take_orders(session: &mut Session) -> Orders {
    let now = session.now() as u64;
    let own = session.module_mut::<Embodiment>();
    // What the mind last saw of its own requests is what the next tick must be compared with.
    note_answers(own);
    let mut orders = Orders::default();
    own.body.act(&own.situation, now, &mut orders);
    orders.attack = own.weapon.act(&own.situation, now);
    orders.message = own.mailbox.sent();
    orders
}

/// Has the processor fetch what [`perceive`] will read of some minds. A crowd's minds do not fit its cache, and a short
/// loop over several waits for all their memory at once, where each mind alone would wait for one pointer at a time.
pub fn prefetch<'a>(sessions: impl Iterator<Item = &'a Session>) {
    let found = sessions.map(|session| (session, session.module::<Embodiment>()));
    let found: SmallVec<[_; 32]> = found.collect();
    for (session, own) in &found {
        black_box((own.answers, own.senses.sight, own.subscribers.len(), own.body.is_busy(), own.weapon.is_busy()));
        black_box((own.mailbox.has_mail(), own.situation.own.heading, own.situation.now, session.now()));
    }
    for (session, own) in found {
        own.situation.prefetch();
        black_box(own.hearing.sounds.iter().fold(0, |all, sound| all ^ sound.latest));
        black_box(session.buffer(VISUAL_LOCATION).requested);
        black_box(session.buffer_chunk(VISUAL).map(|tracked| tracked.get(CMD)));
    }
}
