//! The text of replies about where a run stands.

use crate::debugger::reply::{Cause, Firing, Position, Stop, StopReason};
use crate::text::paint;

/// A line that says where the run stands, or what has become of it.
pub(super) fn status(text: &str, colour: bool) -> String {
    paint(colour, "36", text)
}

fn position(Position { time, firings, last, form }: &Position) -> String {
    let after = last.as_ref().map_or("before the first firing".to_owned(), |Firing { production, agent }| {
        let by = agent.as_ref().map(|agent| format!(" by {agent}")).unwrap_or_default();
        format!("after firing {firings} ({production}{by})")
    });
    let form = form.as_ref().map(|form| format!(" `run` goes on with {form}.")).unwrap_or_default();
    format!("At {time}, {after}.{form}")
}

fn reason(reason: &StopReason) -> String {
    let text = match reason {
        StopReason::Breakpoint { number, cause } => &match cause {
            Cause::Time { time } => format!("Breakpoint {number}: the time is {time}."),
            Cause::Firing { production, time } => {
                format!("Breakpoint {number}: {production} is selected, and fires at {time}.")
            }
            Cause::Change { explanation, .. } => format!("Breakpoint {number}: {explanation}"),
            Cause::RetrievalFailure => {
                format!("Breakpoint {number}: a retrieval has failed; `why-retrieved` says why.")
            }
        },
        StopReason::Interrupted => "Interrupted.",
        StopReason::NothingToDo => "Nothing is left to do; `why` says why.",
        StopReason::TrialOver => "The trial is over; `agents` shows how it ended.",
        StopReason::ModelBreak => "The model asked for a break.",
        StopReason::TimeLimit => "That is an hour of the model's time; give `run` a number of seconds to go further.",
    };
    text.to_owned()
}

pub(super) fn stop(stop: &Stop, colour: bool) -> String {
    let following = stop.now_following.iter().map(|agent| status(&format!("Now following {agent}."), colour));
    let reason = stop.reason.iter().map(|it| paint(colour, "1;33", &reason(it)));
    following.chain(reason).chain([status(&position(&stop.position), colour)]).collect::<Vec<_>>().join("\n")
}
