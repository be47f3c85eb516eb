//! Embodied vision, behind `visual-location` and `visual`.
//!
//! A location tells only where a figure is and whether it is of one's own side. Attending to it takes time and
//! identifies it; attention then follows the figure as it moves, while new arrivals are still announced.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, Event, EventKind};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value, sym};
use mindfield_world::Segment;
use rand::Rng;

use super::answer::{answer, contents, packed, percept};
use crate::request::{Refusal, Request, Slots, degrees, metres};
use crate::situation::{Figure, STILL, Situation, stance_name};
use crate::state::Embodiment;
use crate::words::*;

/// Milliseconds for which a figure counts as attended, and as new: ACT-R's finst span and onset span.
const FINST_SPAN: u64 = 3000;
const ONSET_SPAN: u64 = 500;
/// Metres from the line of fire within which someone is in the way.
const IN_THE_WAY: f32 = 0.5;
/// Metres within which a friend is never in the way, because the world has shots pass them.
const AT_THE_SHOULDER: f32 = 2.0;

static ENCODED: EventKind = EventKind::new(VISION, "ENCODING-COMPLETE", Detail::Medium, encode);
static MOVED: EventKind = EventKind::new(VISION, "TRACK", Detail::High, |session, event| {
    if session.buffer(VISUAL).chunk.is_some() {
        session.modify_buffer(VISUAL, &event.spec);
    }
    Ok(())
});
static LOST: EventKind = EventKind::new(VISION, "LOST-SIGHT", Detail::Medium, |session, _| {
    session.erase_buffer(VISUAL);
    session.fail_buffer(VISUAL, false);
    Ok(())
});

#[derive(Clone, Default)]
pub(crate) struct Vision;

impl Module for Vision {
    const NAME: &'static str = "VISION";
    const BUFFERS: &'static [BufferSpec] = &[
        BufferSpec::new("VISUAL-LOCATION").unguarded().request_parameters(&[":ATTENDED", ":NEAREST"]),
        BufferSpec::new("VISUAL").queries(&["ENEMY", "UNKNOWN", "NEUTRAL", "FRIEND", "TRACKING"]),
    ];

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        if buffer == VISUAL {
            return attend(session, request);
        }
        let now = session.now() as u64;
        let own = session.module_mut::<Embodiment>();
        let found = search(&own.situation, &Request(request), now);
        own.vision.search_failed = found.is_none();
        let answer = answer(session, VISION, buffer, found);
        session.schedule(0, 0, answer);
        Ok(())
    }

    fn query(session: &Session, buffer: Symbol, query: Symbol, value: Value) -> bool {
        let Embodiment { vision, situation, .. } = session.module();
        match query {
            sym::STATE if buffer == VISUAL => state_is(value, vision.shifting, vision.failed),
            sym::STATE => state_is(value, false, vision.search_failed),
            TRACKING => vision.tracked.is_some() == value.is_true(),
            relation => situation.sees_any(relation) == value.is_true(),
        }
    }
}

pub(crate) fn answers(own: &Embodiment) -> u32 {
    let in_view = own.situation.in_view().filter(|(_, figure)| figure.up);
    in_view.fold(0, |bits, (_, figure)| {
        bits | packed([ENEMY, UNKNOWN, NEUTRAL, FRIEND].map(|relation| figure.relation == relation))
    })
}

fn location(situation: &Situation, figure: &Figure) -> Slots {
    let mut slots = situation.whereabouts(figure.position);
    slots.extend([
        (NAME, situation.name_of(figure.agent).into()),
        (KIND, FIGURE.into()),
        (RELATION, figure.relation.into()),
        (UP, figure.up.into()),
        (MOVING, (figure.velocity.length() > STILL).into()),
    ]);
    slots
}

fn object(situation: &Situation, figure: &Figure) -> Slots {
    let member = &situation.roster.members[figure.agent];
    let line = Segment::new(situation.own.position, figure.position);
    let is_in_the_way = |other: &Figure| {
        let is_between = (other.position - line.a).dot(other.position - line.b) < 0.0;
        let is_at_shoulder = other.relation == FRIEND && other.position.distance(line.a) < AT_THE_SHOULDER;
        other.agent != figure.agent
            && !is_at_shoulder
            && other.up
            && [FRIEND, NEUTRAL].contains(&other.relation)
            && is_between
            && line.distance(other.position) < IN_THE_WAY
    };
    // Someone who is misjudged is not given away by the other slots.
    let is_clear = figure.relation == situation.roster.relation(situation.me, figure.agent);
    let mut slots = location(situation, figure);
    slots.extend([
        (SIDE, is_clear.then(|| situation.roster.sides[member.side]).into()),
        (UNIT, is_clear.then_some(member.unit).into()),
        (ARMED, if is_clear { member.kind.weapon.is_some() } else { figure.relation == ENEMY }.into()),
        (STANCE, stance_name(figure.stance).into()),
        (HEADING, degrees(figure.heading)),
        (SPEED, metres(figure.velocity.length())),
        (ROOM, situation.room_name(figure.position)),
        (BLOCKED, situation.perceived().any(|(_, other)| is_in_the_way(other)).into()),
    ]);
    slots
}

fn search(situation: &Situation, ask: &Request, now: u64) -> Option<Slots> {
    let centre = situation.point_called(ask.get(KEY_NEAREST));
    let fits_finst = |figure: &&Figure| {
        let attended = figure.attended_at.is_some_and(|time| now - time <= FINST_SPAN);
        match ask.given(KEY_ATTENDED) {
            Some(wanted) if wanted.is(NEW) => !attended && now - figure.arrived_at <= ONSET_SPAN,
            Some(wanted) => attended == wanted.is_true(),
            None => true,
        }
    };
    let candidates = situation.in_view().map(|(_, figure)| figure).filter(fits_finst).map(|figure| {
        let mut slots = location(situation, figure);
        slots.extend(centre.map(|centre| (KEY_NEAREST, metres(centre.distance(figure.position)))));
        ((), slots)
    });
    ask.find(candidates).map(|((), slots)| slots)
}

fn attend(session: &mut Session, request: &Spec) -> Result {
    let ask = Request(request);
    let by_location = session.chunk_named(ask.get(SCREEN_POS)).map(|chunk| session.chunk(chunk).get(NAME));
    let name = ask.get(OBJECT).filled().or(by_location).unwrap_or_default();
    let own = session.module_mut::<Embodiment>();
    if own.vision.shifting {
        let message = "attention is still shifting, so this request is ignored";
        session.complain("module::jammed", message, "add `?visual> state free` to the production's conditions");
        return Ok(());
    }
    (own.vision.tracked, own.vision.failed) = (None, false);
    if ask.get(CLEAR).is_true() || ask.get(CMD).is(CLEAR) {
        return Ok(());
    }
    let agent = own.situation.agent_called(name);
    own.vision.shifting = true;
    let delay = i64::from(own.situation.timings.attention);
    let delay = session.mind.vary_millis(delay);
    session.schedule(delay, 0, ENCODED.event().with(name).data(agent.map_or(u32::MAX, |agent| agent as u32)));
    if agent.is_none() && !name.is(THREAT) {
        Refusal::Malformed(OBJECT, "a figure's `name`, or give its location as `screen-pos`")
            .report(session, VISUAL, request);
    }
    Ok(())
}

fn encode(session: &mut Session, event: &mut Event) -> Result {
    let (now, agent) = (session.now() as u64, event.data as usize);
    let Embodiment { situation, vision, random, .. } = session.module_mut();
    let index = situation.in_view().find(|(_, figure)| figure.agent == agent).map(|(index, _)| index);
    (vision.shifting, vision.failed, vision.tracked) = (false, index.is_none(), index.map(|_| agent));
    let found = index.map(|index| {
        let is_mistaken = random.random::<f32>() < situation.senses.mistakes * (1.0 + 2.0 * situation.own.strain[0]);
        let figure = &mut situation.figures[index];
        figure.relation = match situation.roster.relation(situation.me, agent) {
            ENEMY if is_mistaken => NEUTRAL,
            NEUTRAL if is_mistaken => ENEMY,
            truth => truth,
        };
        (figure.attended_at, figure.announced) = (Some(now), true);
        object(situation, &situation.figures[index])
    });
    let answer = answer(session, VISION, VISUAL, found);
    session.schedule(0, 0, answer);
    Ok(())
}

/// After new percepts: follows the tracked figure, and announces a new one.
pub(crate) fn refresh(session: &mut Session) {
    let own = session.module::<Embodiment>();
    let (tracked, announcement) = (own.vision.tracked, own.vision.announcement);
    let is_news = |(_, figure): &(usize, &Figure)| figure.up && !figure.announced;
    let has_news = own.situation.in_view().any(|figure| is_news(&figure));
    if let Some(agent) = tracked {
        track(session, agent);
    }
    if !has_news && announcement.is_none() {
        return;
    }
    let buffer = *session.buffer(VISUAL_LOCATION);
    let Embodiment { situation, vision, .. } = session.module_mut();
    let lying = announcement.filter(|_| buffer.chunk.is_some() && !buffer.requested);
    let is_stale = lying.is_some_and(|(since, _)| situation.now - since >= ONSET_SPAN);
    vision.announcement = lying.filter(|_| !is_stale);
    let here = situation.own.position;
    let newest = situation.in_view().filter(is_news);
    let first = newest.min_by_key(|(_, figure)| (figure.relation == FRIEND, figure.position.distance(here).to_bits()));
    let first = first.map(|(index, _)| index).map(|index| &mut situation.figures[index]);
    // A stranger displaces a friend who was announced, but nothing displaces the answer to a request.
    let has_room = |figure: &&mut Figure| {
        buffer.is(sym::EMPTY.into())
            || is_stale
            || lying.is_some_and(|(_, was_friend)| was_friend && figure.relation != FRIEND)
    };
    let Some(figure) = first.filter(has_room) else {
        if is_stale {
            session.schedule(0, 0, Event::clear_buffer(VISUAL_LOCATION).by(VISION));
        }
        return;
    };
    figure.announced = true;
    let figure = figure.clone();
    vision.announcement = Some((situation.now, figure.relation == FRIEND));
    let slots = location(situation, &figure);
    let contents = contents(session, slots);
    session.schedule(0, 0, percept(VISION, VISUAL_LOCATION, contents));
}

fn track(session: &mut Session, agent: usize) {
    let situation = Situation::of(session);
    let Some(figure) = situation.in_view().map(|(_, figure)| figure).find(|figure| figure.agent == agent) else {
        let vision = &mut session.module_mut::<Embodiment>().vision;
        (vision.tracked, vision.failed) = (None, true);
        let name = Situation::of(session).name_of(agent);
        session.schedule(0, 0, LOST.event().with(name));
        return;
    };
    let Some(held) = session.buffer_chunk(VISUAL) else { return };
    let mut changes = object(situation, figure);
    changes.retain(|(slot, value)| held.get(*slot) != *value);
    if !changes.is_empty() {
        let changes = contents(session, changes);
        session.schedule(0, 0, MOVED.event().spec(changes));
    }
}
