//! The signals that a player can send: those that the rules of their side send, filled in from where they point.

use indexmap::IndexSet;
use mindfield_runtime::Session;
use mindfield_runtime::procedural::{Part, Sign, Term};
use mindfield_scenario::{Atom, Channel, Facts, Message, Simulation, symbol_of};
use mindfield_world::{Map, RoomId, Vec2};

/// Stands for a value that is taken from where the player points.
const BLANK: &str = "?";
const CHANNELS: [(&str, Channel); 3] =
    [("gesture", Channel::Gesture), ("say", Channel::Voice), ("radio", Channel::Radio)];
const FORM: &str = "write gesture, say or radio, and then pairs of a slot and a value";

/// A request to `signal` in the words that a player would type, unless it is not known what it says.
fn wording(session: &Session, request: &Part) -> Option<String> {
    let word = |term: Term| term.constant().map(|value| session.shown(value));
    let pairs = request.clauses.iter().filter_map(|clause| Some((word(clause.slot)?, word(clause.value))));
    let (mut how, mut said) = (None, Vec::new());
    for (slot, value) in pairs {
        match slot.as_str() {
            "cmd" => how = value,
            // The whole side is told.
            "to" => {}
            "message" => said.insert(0, format!("{slot} {}", value?)),
            _ => said.push(format!("{slot} {}", value.as_deref().unwrap_or(BLANK))),
        }
    }
    Some(format!("{} {}", how?, said.join(" ")))
}

/// What an agent's own rules would send, and then what those of its teammates do.
pub(super) fn vocabulary(simulation: &Simulation, agent: usize) -> Vec<String> {
    let (own, mut groups) = (&simulation.agents()[agent], IndexSet::new());
    let team = simulation.agents().iter().filter(|other| other.side() == own.side());
    let mut found = IndexSet::new();
    for member in [own].into_iter().chain(team).filter(|member| groups.insert(member.group())) {
        let session = member.session();
        let (procedural, signal) = (&session.mind.procedural, session.find_buffer(symbol_of("signal")));
        let parts = procedural.ids().flat_map(|id| &procedural.rule(id).actions).filter_map(|action| action.part());
        let requests = parts.filter(|part| part.sign == Sign::Request && Some(part.buffer) == signal);
        found.extend(requests.filter_map(|request| wording(session, request)));
    }
    found.into_iter().collect()
}

/// An opening or a bend, by the name that rules know it by, and the room that it leads to from `here`.
fn nearest_place(map: &Map, here: Option<RoomId>, at: Vec2, kind: &str) -> Option<(String, RoomId)> {
    let openings = map.openings().iter().filter(|_| kind != "bend").map(|opening| {
        let beyond = here.filter(|here| opening.rooms.contains(here)).map(|here| opening.other(here));
        (opening.centre(), opening.name.clone(), beyond.or(map.room_at(at)).unwrap_or(opening.rooms[0]))
    });
    let bends = map.rooms().iter().flat_map(|room| room.bends.iter().map(|bend| (bend.middle, room.id)));
    let bends = bends.zip(1..).map(|((middle, room), number)| (middle, format!("bend-{number}"), room));
    let places = openings.chain(bends.filter(|_| kind != "door"));
    places.min_by(|a, b| a.0.distance(at).total_cmp(&b.0.distance(at))).map(|(_, name, room)| (name, room))
}

/// The message that some words stand for, from a player at `from` who points `at`.
pub(super) fn compose(words: &str, map: &Map, from: Vec2, at: Vec2) -> Result<Message, String> {
    let words = words.to_lowercase();
    let words: Vec<_> = words.split_whitespace().collect();
    let (how, rest) = words.split_first().filter(|(_, rest)| !rest.is_empty() && rest.len() % 2 == 0).ok_or(FORM)?;
    let (_, channel) = CHANNELS.into_iter().find(|(name, _)| name == how).ok_or(FORM)?;
    let given = |slot| rest.chunks(2).find(|pair| pair[0] == slot).map(|pair| pair[1]);
    let (here, room) = (map.room_at(from), |id: RoomId| Atom::Name(map.room(id).name.clone()));
    let place = given("place").and_then(|_| nearest_place(map, here, at, given("message").unwrap_or_default()));
    let pointed_at = |slot| match slot {
        "x" => Some(Atom::Number(at.x)),
        "y" => Some(Atom::Number(at.y)),
        "place" => place.as_ref().map(|(name, _)| Atom::Name(name.clone())),
        "room" if place.is_some() => here.map(room),
        "about" if given("x").is_some() => Some("someone".into()),
        "room" | "about" => place.as_ref().map(|(_, beyond)| *beyond).or(map.room_at(at)).map(room),
        "side" => Some("left".into()),
        _ => Some(Atom::Integer(0)),
    };
    let mut facts = Facts::default();
    for pair in rest.chunks(2).filter(|pair| pair[0] != "to") {
        let value = if pair[1] == BLANK { pointed_at(pair[0]) } else { Some(Atom::read(pair[1])) };
        facts = facts.with(pair[0], value.ok_or_else(|| format!("point at the {} that you mean", pair[0]))?);
    }
    Ok(Message { channel, to: given("to").map(str::to_owned), facts })
}
