//! What a scenario may set about its agents' senses, their timing, and how their state wears on their minds.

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

/// How suppression, injury and fatigue shift architectural parameters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moderators {
    /// Each parameter, with what is added to it at full suppression, injury and fatigue.
    pub shifts: Vec<(String, [f32; 3])>,
}
