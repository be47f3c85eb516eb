//! How compilation thinks of a buffer, and how a rule uses one.

use mindfield_grammar::did_you_mean;

use super::Compilation;
use crate::core::buffer::BufferId;
use crate::core::procedural::{Rule, Sign};
use crate::lisp::{Command, Result, Session, Value};

/// What can be known in advance about the result of using a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// It holds what it is asked to hold, at once.
    Goal,
    /// It holds what it is asked to hold, after a time in which its module is busy.
    Imaginal,
    /// It gives the same answer to the same request, so a rule can do without both.
    Retrieval,
    /// Its answer depends on the world, so a rule must wait for it.
    Perceptual,
    /// It takes requests and holds nothing.
    Motor,
}

impl Style {
    const ALL: [Self; 5] = [Self::Goal, Self::Imaginal, Self::Retrieval, Self::Perceptual, Self::Motor];

    fn name(self) -> &'static str {
        ["GOAL", "IMAGINAL", "RETRIEVAL", "PERCEPTUAL", "MOTOR"][self as usize]
    }

    pub fn of(session: &Session, buffer: BufferId) -> Self {
        let chosen = session.module::<Compilation>().styles.iter().rfind(|(own, _)| *own == buffer);
        chosen.map(|&(_, style)| style).unwrap_or_else(|| match &*session.symbols.name(session.buffer(buffer).name) {
            "GOAL" => Self::Goal,
            "IMAGINAL" => Self::Imaginal,
            "RETRIEVAL" => Self::Retrieval,
            "VISUAL" | "VISUAL-LOCATION" | "AURAL" | "AURAL-LOCATION" | "TEMPORAL" => Self::Perceptual,
            _ => Self::Motor,
        })
    }

    /// Whether its chunk is just what productions wrote there.
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Goal | Self::Imaginal)
    }
}

/// What a rule does with one buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Usage {
    pub tests: bool,
    pub queries: bool,
    pub modifies: bool,
    /// `*`: asks the module to modify it.
    pub asks_change: bool,
    pub requests: bool,
    pub clears: bool,
}

impl Usage {
    pub fn of(rule: &Rule, buffer: BufferId) -> Self {
        let reads = |sign| rule.tests().any(|part| (part.sign, part.buffer) == (sign, buffer));
        let does = |sign| rule.effects().any(|part| (part.sign, part.buffer) == (sign, buffer));
        Self {
            tests: reads(Sign::Chunk),
            queries: reads(Sign::Query),
            modifies: does(Sign::Chunk),
            asks_change: does(Sign::Modify),
            requests: does(Sign::Request),
            clears: does(Sign::Clear),
        }
    }

    pub fn changes(self) -> bool {
        self.modifies || self.asks_change
    }

    /// Whether it tests the chunk and leaves it to strict harvesting.
    pub fn only_reads(self) -> bool {
        self.tests && !self.changes() && !self.requests
    }
}

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "specify-compilation-buffer-type",
        "buffer type",
        "Has compilation treat a buffer as `goal`, `imaginal`, `retrieval`, `perceptual` or `motor`, until a reset.",
        specify,
    )
    .quoting(),
    Command::new("compilation-buffer-type", "buffer", "How compilation treats a buffer.", |session, given| {
        let buffer = given[0].symbol().and_then(|name| session.find_buffer(name));
        let style = buffer.map(|buffer| Style::of(session, buffer));
        Ok(style.map(|style| session.symbols.intern(style.name())).into())
    })
    .quoting(),
    Command::new("show-compilation-buffer-types", "", "Prints how compilation treats each buffer.", |session, _| {
        session.command_output(|session| {
            let row = |buffer| {
                let name = session.symbols.name(session.buffer(buffer).name);
                format!("\n{name:23}{}", Style::of(session, buffer).name())
            };
            format!("  {:23}Type", "Buffer") + &session.registry().listed_buffers().map(row).collect::<String>()
        })?;
        Ok(Value::Nil)
    }),
];

fn specify(session: &mut Session, given: &[Value]) -> Result<Value> {
    if session.now() > 0 {
        let (message, help) = ("a buffer's compilation type is fixed once time has passed", "set it in the model");
        return Err(session.fault_at(None, "compilation::late", message, help).into());
    }
    let (buffer, name) = (session.known_buffer(given[0], None)?, session.shown(given[1]));
    let style = Style::ALL.into_iter().find(|style| style.name().eq_ignore_ascii_case(&name)).ok_or_else(|| {
        let known = Style::ALL.map(|style| style.name().to_lowercase());
        let help = did_you_mean(&name, &known, &format!("there are `{}`", known.join("`, `")));
        session.fault_at(None, "compilation::type", format!("there is no compilation type `{name}`"), help)
    })?;
    session.module_mut::<Compilation>().styles.push((buffer, style));
    super::repeats::forget(session);
    Ok(Value::T)
}
