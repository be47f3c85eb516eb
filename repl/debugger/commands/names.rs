//! The kinds of name that a command takes, and the names of each kind.

use mindfield_runtime::Session;

use crate::debugger::describe::{buffer_names, production_names};

/// A kind of name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Names {
    Nothing,
    /// What can begin a line.
    Commands,
    /// What can begin a form.
    Functions,
    Productions,
    Chunks,
    /// Buffers, and their slots.
    Buffers,
    Parameters,
    Agents,
    Orders,
    Triggers,
    /// The opening words of a production's statements.
    Statements,
    /// Any name of the model.
    Data,
    /// Whatever `help` explains.
    Everything,
    Files,
}

impl Names {
    /// The names of this kind. `commands` are the debugger's own, and `agents` a scenario's.
    pub fn of(self, session: &Session, commands: &[&'static str], agents: &[String]) -> Vec<String> {
        let all = |kinds: &[Self], words: &[&str]| {
            kinds
                .iter()
                .flat_map(|kind| kind.of(session, commands, agents))
                .chain(words.iter().map(|&word| word.to_owned()))
                .collect()
        };
        let (registry, mind) = (session.registry(), &session.mind);
        match self {
            Self::Nothing | Self::Files => Vec::new(),
            Self::Commands => {
                commands.iter().copied().chain(registry.commands.keys().copied()).map(str::to_owned).collect()
            }
            Self::Functions => session.function_names(),
            Self::Productions => production_names(session),
            Self::Chunks => mind.chunks.ids().map(|id| session.shown(session.chunk(id).name)).collect(),
            Self::Buffers => {
                let held = registry
                    .listed_buffers()
                    .filter(|_| !mind.buffers.is_empty())
                    .filter_map(|it| session.buffer_chunk(it));
                buffer_names(session)
                    .into_iter()
                    .chain(held.flat_map(|it| it.slots.iter().map(|slot| session.shown(slot.0))))
                    .collect()
            }
            Self::Parameters => registry.parameters.keys().map(|&name| session.shown(name)).collect(),
            Self::Agents if agents.is_empty() => session.models().map(|(name, _)| session.shown(name)).collect(),
            Self::Agents => agents.to_vec(),
            Self::Orders => all(&[Self::Agents, Self::Buffers], &["tell", "remember", "place"]),
            Self::Triggers => all(&[Self::Productions, Self::Buffers, Self::Agents], &["failure"]),
            Self::Statements => buffer_names(session)
                .iter()
                .flat_map(|name| ['=', '?', '+', '@'].map(|sign| format!("{sign}{name}>")))
                .collect(),
            Self::Data => {
                let declared = mind.types.slots().chain(mind.types.names()).map(|name| session.shown(name));
                let own: Vec<String> = all(&[Self::Productions, Self::Chunks, Self::Buffers], &[]);
                own.into_iter().chain(declared).chain(session.variable_names()).collect()
            }
            Self::Everything => all(&[Self::Commands, Self::Parameters, Self::Functions], &["commands", "parameters"]),
        }
    }
}
