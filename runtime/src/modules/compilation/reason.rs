//! The reasons for which two firings stay apart.

use crate::core::buffer::BufferId;
use crate::lisp::Session;

/// A production that prints and can follow itself doubles in length with each composition, so there is a limit.
pub(super) const MAX_STATEMENTS: usize = 500;

/// Why two firings are not composed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle {
    Time,
    Size,
    UnknownChunk,
    Buffer(BufferId, &'static str),
}

impl Obstacle {
    pub fn text(self, session: &Session) -> String {
        match self {
            Self::Time => "more than `:tt` lies between them".to_owned(),
            Self::Size => format!("together they have more than {MAX_STATEMENTS} statements"),
            Self::UnknownChunk => "an action takes its slots from something that is not a known chunk".to_owned(),
            Self::Buffer(buffer, reason) => format!("for `{}`, {reason}", session.shown(session.buffer(buffer).name)),
        }
    }
}
