//! Which names can stand at a place in the input.

use mindfield_runtime::Session;
use mindfield_runtime::modules::procedural::Procedural;

use super::commands::{self, SHORT};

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

pub(super) fn productions(session: &Session) -> Vec<String> {
    let mut session = session.clone();
    let names = |session: &mut Session| {
        let procedural = session.module::<Procedural>();
        procedural.ids().map(|id| session.shown(procedural.rule(id).name)).collect::<Vec<_>>()
    };
    session.models().collect::<Vec<_>>().into_iter().flat_map(|(_, id)| session.with_mind(id, names)).collect()
}

pub(super) fn buffers(session: &Session) -> Vec<String> {
    session.registry().buffers.iter().map(|buffer| session.shown(buffer.name)).collect()
}

impl Names {
    /// The kind of the word that follows `before`.
    pub fn at(before: &str, word: &str) -> Self {
        let form = before.rsplit('(').next().unwrap_or_default();
        let short = form.split_whitespace().next().and_then(|head| commands::find(&head.to_lowercase()));
        match short.map(|short| short.names) {
            Some(Self::Files) if !before.contains('(') => Self::Files,
            _ if word.starts_with(':') => Self::Parameters,
            _ if before.trim().is_empty() => Self::Commands,
            _ if before.ends_with('(') || before.ends_with("#'") => Self::Functions,
            _ if before.matches('"').count() % 2 == 1 => Self::Files,
            _ if word.starts_with(['=', '?', '+', '@']) => Self::Statements,
            Some(names) if !before.contains('(') || matches!(names, Self::Productions | Self::Chunks) => names,
            _ => Self::Data,
        }
    }

    /// The names of this kind. `agents` are those of a scenario.
    pub fn of(self, session: &Session, agents: &[String]) -> Vec<String> {
        let all = |kinds: &[Self], words: &[&str]| {
            kinds
                .iter()
                .flat_map(|kind| kind.of(session, agents))
                .chain(words.iter().map(|&word| word.to_owned()))
                .collect()
        };
        let (registry, mind) = (session.registry(), &session.mind);
        match self {
            Self::Nothing | Self::Files => Vec::new(),
            Self::Commands => SHORT
                .iter()
                .map(|short| short.name)
                .chain(registry.commands.keys().copied())
                .map(str::to_owned)
                .collect(),
            Self::Functions => session.function_names(),
            Self::Productions => productions(session),
            Self::Chunks => mind.chunks.ids().map(|id| session.shown(session.chunk(id).name)).collect(),
            Self::Buffers => {
                let held = registry
                    .listed_buffers()
                    .filter(|_| !mind.buffers.is_empty())
                    .filter_map(|it| session.buffer_chunk(it));
                buffers(session)
                    .into_iter()
                    .chain(held.flat_map(|it| it.slots.iter().map(|slot| session.shown(slot.0))))
                    .collect()
            }
            Self::Parameters => registry.parameters.keys().map(|&name| session.shown(name)).collect(),
            Self::Agents if agents.is_empty() => session.models().map(|(name, _)| session.shown(name)).collect(),
            Self::Agents => agents.to_vec(),
            Self::Orders => all(&[Self::Agents, Self::Buffers], &["tell", "remember", "place"]),
            Self::Triggers => all(&[Self::Productions, Self::Buffers, Self::Agents], &["failure"]),
            Self::Statements => buffers(session)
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
