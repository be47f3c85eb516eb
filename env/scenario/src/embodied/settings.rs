//! What a scenario may set about its agents' senses, their timing, and how their state wears on their minds.

use mindfield_grammar::Diagnostic;

use crate::Node;

/// What one agent's senses offer beyond its unit kind's sight and hearing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Senses {
    /// Metres within which it notices its own side all round, not only ahead.
    pub near: f32,
    /// Whether it always knows where the rest of its group is, as over a data link.
    pub linked: bool,
    /// Seconds for which it can still aim for the place where it last saw someone.
    pub memory: f32,
    /// The chance that it takes a neutral for an enemy, or an enemy for a neutral. Full suppression trebles it.
    pub mistakes: f32,
}

impl Default for Senses {
    fn default() -> Self {
        Self { near: 0.0, linked: false, memory: 30.0, mistakes: 0.0 }
    }
}

impl Senses {
    pub(crate) fn read(node: &Node) -> Result<Self, Diagnostic> {
        node.only(&["near", "linked", "memory", "mistakes"])?;
        Ok(Self {
            near: node.number_or("near", 0.0..=1e4, 0.0)? as f32,
            linked: node.optional("linked", Node::flag)? == Some(true),
            memory: node.number_or("memory", 0.0..=1e6, Self::default().memory.into())? as f32,
            mistakes: node.number_or("mistakes", 0.0..=1.0, 0.0)? as f32,
        })
    }
}

/// How long the embodied modules take, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timings {
    /// Shifting visual attention to a figure and identifying it.
    pub attention: u32,
    /// From a sound to its being noticed.
    pub detect: u32,
    /// Making out a sound or a spoken message.
    pub recode: u32,
    /// Answering a `space` request.
    pub space: u32,
    /// From a `body` or `weapon` request to the start of the action.
    pub prepare: u32,
    /// Making a gesture.
    pub gesture: u32,
    /// Saying a message aloud.
    pub say: u32,
    /// Sending a message by radio.
    pub radio: u32,
}

impl Default for Timings {
    fn default() -> Self {
        Self { attention: 85, detect: 50, recode: 285, space: 50, prepare: 50, gesture: 300, say: 600, radio: 1000 }
    }
}

impl Timings {
    pub(crate) fn read(node: &Node) -> Result<Self, Diagnostic> {
        let mut timings = Self::default();
        let Self { attention, detect, recode, space, prepare, gesture, say, radio } = &mut timings;
        let keys = ["attention", "detect", "recode", "space", "prepare", "gesture", "say", "radio"];
        node.only(&keys)?;
        for (key, millis) in keys.into_iter().zip([attention, detect, recode, space, prepare, gesture, say, radio]) {
            *millis = (node.number_or(key, 0.0..=3600.0, f64::from(*millis) / 1e3)? * 1e3).round() as u32;
        }
        Ok(timings)
    }
}

/// How suppression, injury and fatigue shift architectural parameters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moderators {
    /// Each parameter, with what is added to it at full suppression, injury and fatigue.
    pub shifts: Vec<(String, [f32; 3])>,
}

impl Moderators {
    const STATES: [&str; 3] = ["suppression", "injury", "fatigue"];
    /// Those of a mind's parameters that are plain numbers and may change in the middle of a run.
    const PARAMETERS: [&str; 9] = ["ans", "blc", "dat", "egs", "ga", "imaginal-delay", "le", "lf", "rt"];

    pub(crate) fn read(node: &Node) -> Result<Self, Diagnostic> {
        node.only(&Self::STATES)?;
        let mut shifts = indexmap::IndexMap::<String, [f32; 3]>::new();
        for (index, state) in Self::STATES.into_iter().enumerate() {
            let Some(table) = node.get(state) else { continue };
            for name in table.only(&Self::PARAMETERS)?.table()?.keys() {
                shifts.entry(name.clone()).or_default()[index] = table.number_or(name, -1e3..=1e3, 0.0)? as f32;
            }
        }
        Ok(Self { shifts: shifts.into_iter().collect() })
    }
}
