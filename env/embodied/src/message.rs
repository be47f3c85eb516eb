//! Messages, which leave one mind among its orders and reach others among their percepts.

use serde::{Deserialize, Serialize};

use crate::facts::Facts;

/// How a message travels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    /// To those who see the sender.
    Gesture,
    /// To those who hear the sender.
    Voice,
    /// To the sender's side, anywhere.
    Radio,
    /// From the scenario or the person at the debugger.
    Order,
}

/// A message on its way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Message {
    /// How it travels.
    pub channel: Channel,
    /// The name of the agent, group or side that it is for; the sender's side if none.
    pub to: Option<String>,
    /// The slots that it has in an `inbox`.
    pub facts: Facts,
}
