//! What the built-in buffers are for, what they can be asked, and what sets their times.

use mindfield_runtime::{Session, Symbol};
use mindfield_scenario::Timings;

/// What an editor says of one buffer.
pub(crate) struct BufferGuide {
    pub name: &'static str,
    pub purpose: &'static str,
    /// How long it takes. `{KEY}` stands for the value of a parameter, or of one of a scenario's `[timings]`.
    timing: &'static str,
    /// The chunk types of its requests, and those of the chunks that it holds. None stands for the model's own.
    pub requests: &'static str,
    pub holds: &'static str,
}

const fn guide(
    name: &'static str,
    purpose: &'static str,
    timing: &'static str,
    types: [&'static str; 2],
) -> BufferGuide {
    BufferGuide { name, purpose, timing, requests: types[0], holds: types[1] }
}

const OWN: [&str; 2] = ["", ""];
const MANUAL: &str = "press-key move-cursor click-mouse punch peck peck-recoil hand-to-mouse hand-to-joystick1 \
                      hand-to-joystick2 hand-to-home hand-to-keypad point-hand-at-key prepare execute clear";
const VISUAL: &str = "move-attention start-tracking assign-finst clear-scene-change clear-all-finsts clear";
const BODY: &str = "move follow flee travel turn watch scan stance open close stop imitate";

const COGNITIVE: [BufferGuide; 5] = [
    guide("goal", "The state of the task.", "A change or a new chunk takes no time.", OWN),
    guide("imaginal", "The problem as it is now understood.", "A request takes {:imaginal-delay} s.", OWN),
    guide(
        "retrieval",
        "A chunk from declarative memory.",
        "With `:esc t`, a retrieval takes F·exp(−f·A) seconds, where F is {:lf}, f is {:le} and A is the chunk's \
         activation. A failure takes as long as a chunk at the threshold, {:rt}.",
        OWN,
    ),
    guide(
        "blending",
        "A compromise among the chunks in memory.",
        "It takes as long as a retrieval at its match score, with F {:lf}.",
        OWN,
    ),
    guide(
        "temporal",
        "A count of ticks since it was started.",
        "The first tick takes {:time-master-start-increment} s, and each is {:time-mult} times the one before.",
        ["time clear", "time"],
    ),
];
const LABORATORY: [BufferGuide; 6] = [
    guide(
        "visual-location",
        "Where something is on the screen.",
        "A search takes no time.",
        ["visual-location set-visloc-default", "visual-location"],
    ),
    guide(
        "visual",
        "What is attended to.",
        "A shift of attention takes {:visual-attention-latency} s.",
        [VISUAL, "visual-object text oval line"],
    ),
    guide(
        "aural-location",
        "A sound that has been noticed.",
        "A tone is noticed after {:tone-detect-delay} s, and a digit after {:digit-detect-delay} s.",
        ["audio-event set-audloc-default", "audio-event"],
    ),
    guide(
        "aural",
        "A sound that has been made out.",
        "A tone takes {:tone-recode-delay} s, and a digit {:digit-recode-delay} s.",
        ["sound clear", "sound"],
    ),
    guide(
        "manual",
        "The hands.",
        "Each new feature takes {:motor-feature-prep-time} s to prepare, and starting takes {:motor-initiation-time} s. \
         The movement follows Fitts's law, and takes at least {:min-fitts-time} s.",
        [MANUAL, "chunk"],
    ),
    guide(
        "vocal",
        "The voice.",
        "After preparing, a syllable takes {:syllable-rate} s.",
        ["speak subvocalize clear", "chunk"],
    ),
];
const EMBODIED: [BufferGuide; 9] = [
    guide("visual-location", "Where a figure is.", "A search takes no time.", ["visual-location"; 2]),
    guide(
        "visual",
        "Who a figure is. Attention follows it.",
        "Identifying takes {attention}.",
        ["move-attention clear", "visual-object"],
    ),
    guide("aural-location", "A sound of the last seconds.", "Noticing takes {detect}.", ["audio-event"; 2]),
    guide("aural", "A sound that has been made out.", "That takes {recode}.", ["sound"; 2]),
    guide("space", "Rooms, openings, places, cover, and the agent itself.", "An answer takes {space}.", ["space"; 2]),
    guide(
        "body",
        "Moving, turning, stance and doors.",
        "An action starts after {prepare}, and lasts as long as the movement.",
        [BODY, "chunk"],
    ),
    guide(
        "weapon",
        "Firing and throwing.",
        "An action starts after {prepare}, and then takes the weapon's own times.",
        ["fire throw", "chunk"],
    ),
    guide(
        "signal",
        "Sending a message.",
        "A gesture takes {gesture}, speech {say} and radio {radio}.",
        ["gesture say radio", "chunk"],
    ),
    guide(
        "inbox",
        "A message that has come.",
        "Understanding takes {attention} for a gesture, and otherwise {recode}.",
        ["chunk", "message"],
    ),
];

impl BufferGuide {
    /// The guide to a buffer of a session's minds, if it is a built-in one.
    pub fn of(session: &Session, buffer: &str) -> Option<&'static Self> {
        let is_embodied =
            ["SPACE", "WEAPON", "INBOX"].iter().all(|name| session.find_buffer(Symbol::of(name)).is_some());
        let own: &[Self] = if is_embodied { &EMBODIED } else { &LABORATORY };
        COGNITIVE.iter().chain(own).find(|guide| guide.name == buffer)
    }

    /// How long it takes in the current model, or under a scenario's usual timings.
    pub fn timing(&self, session: &Session) -> String {
        let Timings { attention, detect, recode, space, prepare, gesture, say, radio } = Timings::default();
        let names = ["attention", "detect", "recode", "space", "prepare", "gesture", "say", "radio"];
        let times = [attention, detect, recode, space, prepare, gesture, say, radio];
        let value = |key: &str| match names.iter().position(|name| *name == key) {
            Some(at) => format!("{} ms (`timings.{key}`)", times[at]),
            None => format!("`{key}` = {}", session.shown(session.parameter(mindfield_scenario::symbol_of(key)))),
        };
        let piece = |piece: &str| piece.split_once('}').map_or(piece.to_owned(), |(key, rest)| value(key) + rest);
        self.timing.split('{').map(piece).collect()
    }
}

#[cfg(test)]
mod tests {
    use mindfield_scenario::symbol_of;

    use super::*;

    #[test]
    fn every_type_and_parameter_that_a_guide_names_exists() {
        for (mut session, own) in [(Session::new(), &LABORATORY[..]), (mindfield_scenario::session(), &EMBODIED)] {
            session.eval("(define-model m)").unwrap();
            for guide in COGNITIVE.iter().chain(own) {
                for name in guide.requests.split_whitespace().chain(guide.holds.split_whitespace()) {
                    assert!(session.mind.types.get(symbol_of(name)).is_some(), "{name}");
                }
                let timing = BufferGuide::of(&session, guide.name).unwrap().timing(&session);
                assert!(!timing.contains("= nil") && !timing.contains(['{', '}']), "{timing}");
            }
        }
    }
}
