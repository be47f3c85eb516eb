//! A row of choices as orders. The first choice of each part changes nothing, so a row of zeros carries on.

use mindfield_embodied::{Atom, Attack, Channel, DoorOrder, Facts, Message, Movement, Orders, Percepts};
use mindfield_grammar::Diagnostic;
use mindfield_world::{Facing, FireMode, Map, Pace, Stance, Vec2, direction};

use super::surroundings::{FIGURES, OPENINGS, Surroundings};

/// The parts of an action.
pub(super) const PARTS: usize = 9;
/// Degrees to the left of its heading in which it can step, and to which it can turn.
const STEPS: [i16; 8] = [0, 45, 90, 135, 180, -135, -90, -45];
const TURNS: [i16; 7] = [15, -15, 45, -45, 90, -90, 180];
/// Metres of a step, of going through an opening, and to where an attack without a target goes.
const STEP: f32 = 2.0;
const THROUGH: f32 = 1.0;
const AHEAD: f32 = 8.0;

/// Checks the words of messages. A choice is one byte.
pub(super) fn check_words(words: &[String]) -> Result<(), Diagnostic> {
    if words.len() <= 200 && words.iter().all(|word| !word.is_empty() && !word.contains(char::is_whitespace)) {
        return Ok(());
    }
    Err(Diagnostic::error("learning::words", "these cannot be `words`").with_help("give at most 200 single words"))
}

/// The name of each part, with the names of its choices.
pub(super) fn choices(words: &[String]) -> Vec<(String, Vec<String>)> {
    let listed = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
    let numbered = |name: &str, count: usize| (1..=count).map(|slot| format!("{name}{slot}")).collect();
    let angles = |name: &str, all: &[i16]| all.iter().map(|angle| format!("{name} {angle}")).collect();
    let moves = [listed(&["carry on", "stop", "to target"]), angles("step", &STEPS), numbered("opening", OPENINGS)];
    let parts: [_; PARTS] = [
        ("move", moves.concat()),
        ("pace", listed(&["walk", "run", "creep"])),
        ("face", [listed(&["carry on", "travel", "target"]), angles("turn", &TURNS)].concat()),
        ("attack", listed(&["none", "aimed", "hasty", "throw"])),
        ("target", [numbered("figure", FIGURES), listed(&["ahead"])].concat()),
        ("stance", listed(&["carry on", "standing", "crouching", "prone"])),
        ("door", listed(&["none", "open", "close"])),
        ("word", [listed(&["none"]), words.to_vec()].concat()),
        ("channel", listed(&["gesture", "voice", "radio"])),
    ];
    parts.map(|(name, choices)| (name.to_owned(), choices)).into()
}

/// The orders for choices that are all within [`choices`]. One that names an empty slot does nothing.
pub(super) fn orders(
    action: [u8; PARTS],
    percepts: &Percepts,
    around: &Surroundings,
    map: &Map,
    words: &[String],
) -> Orders {
    let [movement, pace, face, attack, target, stance, door, word, channel] = action.map(usize::from);
    let (here, heading) = (percepts.own.position, percepts.own.heading);
    let bearing = |degrees: i16| heading + f32::from(degrees).to_radians();
    let (target, agent) = match around.figures.get(target).map(|index| &percepts.sightings[*index]) {
        Some(seen) => (Some(seen.position), Some(seen.agent)),
        None => ((target == FIGURES).then(|| here + direction(heading) * AHEAD), None),
    };
    let step = |degrees: i16| -> Vec2 {
        // A point beyond a wall would have the body go round by a door.
        here + direction(bearing(degrees)) * (map.ray(here, bearing(degrees), STEP + 0.1) - 0.1).max(0.0)
    };
    let through = |slot: usize| {
        let opening = map.opening(*around.openings.get(slot)?);
        Some(map.threshold(opening.id, opening.other(around.room?), THROUGH))
    };
    let go = |goal| Movement::GoTo { goal, pace: [Pace::Walk, Pace::Run, Pace::Creep][pace] };
    let nearest_door = || around.openings.iter().map(|id| map.opening(*id)).find(|opening| opening.door.is_some());
    Orders {
        movement: match movement {
            0 => None,
            1 => Some(Movement::Stop),
            2 => target.map(go),
            _ => STEPS.get(movement - 3).copied().map(step).or_else(|| through(movement - 3 - STEPS.len())).map(go),
        },
        facing: match face {
            0 => None,
            1 => Some(Facing::Travel),
            2 => target.map(Facing::Point),
            _ => Some(Facing::Heading(bearing(TURNS[face - 3]))),
        },
        attack: target.filter(|_| attack > 0).map(|at| match attack {
            1 => Attack::Fire { at, agent, mode: FireMode::Aimed },
            2 => Attack::Fire { at, agent, mode: FireMode::Hasty },
            _ => Attack::Throw { at },
        }),
        stance: [None, Some(Stance::Standing), Some(Stance::Crouching), Some(Stance::Prone)][stance],
        doors: Vec::from_iter(
            (door > 0).then(nearest_door).flatten().map(|it| DoorOrder { at: it.centre(), open: door == 1 }),
        ),
        message: word.checked_sub(1).map(|word| Message {
            channel: [Channel::Gesture, Channel::Voice, Channel::Radio][channel],
            to: None,
            facts: Facts::default().with("message", Atom::Name(words[word].clone())),
        }),
    }
}
