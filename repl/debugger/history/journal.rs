//! What was typed, and when.

use mindfield_runtime::Millis;
use serde::{Deserialize, Serialize};

/// Something that changed a run from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Action {
    /// The model file was loaded.
    Load,
    /// Lisp was evaluated. `bare` is for a command without its parentheses.
    Lisp { agent: usize, text: String, bare: bool },
    /// The form that was waiting on a run was given up.
    Abandon,
    /// One of several models was made current.
    Choose { model: String },
    /// A task in another language had the session. No saved run has this.
    #[serde(skip)]
    Script,
    /// An agent was given an order.
    Order { who: String, words: Vec<String> },
}

/// An action, and when it was taken.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub step: u64,
    pub clock: Millis,
    /// These two find the same place in a model that has been edited.
    pub firings: u64,
    pub elapsed: Millis,
    #[serde(flatten)]
    pub action: Action,
}

impl Action {
    /// The start of what was typed for it.
    pub fn text(&self) -> Option<String> {
        const MAX_CHARACTERS: usize = 60;
        let whole = match self {
            Self::Load | Self::Abandon | Self::Script => return None,
            Self::Lisp { text, .. } => text.split_whitespace().collect::<Vec<_>>().join(" "),
            Self::Choose { model } => format!("agent {model}"),
            Self::Order { who, words } => format!("order {who} {}", words.join(" ")),
        };
        Some(whole.char_indices().nth(MAX_CHARACTERS).map_or(whole.clone(), |(end, _)| format!("{}...", &whole[..end])))
    }
}
