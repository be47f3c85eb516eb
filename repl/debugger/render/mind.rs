//! The text of replies about a mind.

use crate::debugger::reply::{
    Activity, Buffer, Chunk, ConflictSet, Contents, Edit, Listing, NearestChunk, Queue, Retrieval, Slot, Time, Why,
};
use crate::text::layout::columns;

/// Some rows in columns and how many more there are, or `none` if there are none.
pub(super) fn list(rows: impl Iterator<Item = Vec<String>>, more: usize, none: &str) -> String {
    match (Vec::from_iter(rows), more) {
        (rows, _) if rows.is_empty() => none.to_owned(),
        (rows, 0) => columns(&rows),
        (rows, more) => format!("{}and {more} more", columns(&rows)),
    }
}

fn slots(slots: &[Slot]) -> String {
    slots.iter().map(|Slot { name, value }| format!("{name} {value}")).collect::<Vec<_>>().join("  ")
}

pub(super) fn contents(contents: &Contents) -> String {
    match contents {
        Contents::Chunk(held) if held.is_empty() => "(no slots)".to_owned(),
        Contents::Chunk(held) => slots(held),
        Contents::Failure => "(failure)".to_owned(),
        Contents::Empty => "(empty)".to_owned(),
    }
}

pub(super) fn buffers(buffers: &[Buffer]) -> String {
    let row = |buffer: &Buffer| {
        let change = buffer.change.iter().map(|change| {
            let done = match change.edit {
                Edit::Set => "set",
                Edit::Modified => "modified",
                Edit::Cleared => "cleared",
                Edit::Failed => "failed",
            };
            format!("{done} at {} by {}", change.time, change.by.as_deref().unwrap_or("a command"))
        });
        let doing = buffer.activity.clone().or_else(|| buffer.busy.then(|| "busy".to_owned()));
        let remarks: Vec<_> = change.chain(doing).collect();
        let remarks = if remarks.is_empty() { String::new() } else { format!("  ; {}", remarks.join(", ")) };
        vec![buffer.name.clone(), contents(&buffer.contents) + &remarks]
    };
    list(buffers.iter().map(row), 0, "Nothing has been put in any buffer yet.")
}

pub(super) fn chunks(chunks: &Listing<Chunk>) -> String {
    let row = |chunk: &Chunk| {
        vec![chunk.name.clone(), slots(&chunk.slots) + if chunk.in_memory { "" } else { "  ; not in memory" }]
    };
    list(chunks.items.iter().map(row), chunks.more, "Declarative memory is empty.")
}

pub(super) fn queue(Queue { scheduled, waiting }: &Queue) -> String {
    let untimed =
        waiting.items.iter().map(|event| format!("{:>10}   {:22} {}", "waiting", event.module, event.details));
    let lines = scheduled.items.iter().map(|event| event.line.clone()).chain(untimed);
    list(lines.map(|line| vec![line]), scheduled.more + waiting.more, "No event is scheduled.")
}

pub(super) fn conflict(ConflictSet { productions, is_decided, has_hooks }: &ConflictSet) -> String {
    if productions.items.is_empty() {
        return "No production matches; `why` gives the nearest misses.".to_owned();
    }
    let heading = vec!["production".to_owned(), format!("{:>8}{:>9}{:>8}", "utility", "noise", "chance")];
    let rows = productions.items.iter().map(|it| {
        let noise = it.noise.map_or("-".to_owned(), |noise| format!("{noise:.3}"));
        let verdict = match it.wins {
            true if *is_decided => "selected",
            true => "will be selected",
            false => "",
        };
        vec![it.name.clone(), format!("{:8.3}{noise:>9}{:7.1}%", it.utility, 100.0 * it.chance), verdict.to_owned()]
    });
    let table = list([heading].into_iter().chain(rows), productions.more, "");
    match has_hooks {
        true => {
            format!("{}\nThe chances leave out the model's hooks, whose effect is counted as noise.", table.trim_end())
        }
        false => table,
    }
}

pub(super) fn retrieval(retrieval: &Retrieval) -> String {
    let nearest = match &retrieval.nearest {
        None => String::new(),
        Some(NearestChunk::Chunk(it)) => format!("\nThe nearest, {}, {}.", it.chunk, it.explanation),
        Some(NearestChunk::UnknownSlot { slot, similar }) => {
            let end = similar.as_ref().map_or(".".to_owned(), |similar| format!(": did you mean `{similar}`?"));
            format!("\nNo chunk in memory has a slot `{slot}`{end}")
        }
    };
    retrieval.explanation.clone() + &nearest
}

pub(super) fn why(Why { time, activity, disabled, nearest_misses, failed_retrieval }: &Why) -> String {
    let mut lines = vec![match activity {
        Activity::Fallen => "This agent has fallen, and thinks no more.".to_owned(),
        Activity::Selected(name) => format!("The model has not stopped: {name} has been selected, and will fire."),
        Activity::Selecting(name) => format!("The model has not stopped: {name} matches. `conflict` shows the choice."),
        Activity::PassedOver(name) => format!("{name} matches, but was not selected: see `conflict`, and `:ut`."),
        Activity::WaitingForEvent(event) => {
            let (details, due) = (event.record.details.trim_end(), Time((event.record.time * 1e3).round() as _));
            format!("No production matches at {time}. The model waits for {details} at {due}.")
        }
        Activity::WaitingForWorld => format!("No production matches at {time}. The agent waits for the world."),
        Activity::Stopped => format!("No production matches at {time}, and no event is coming that could change that."),
    }];
    if !disabled.is_empty() {
        lines.push(format!("These are disabled: {}.", disabled.join(", ")));
    }
    for miss in nearest_misses.iter().flatten() {
        // Several productions often wait on one buffer, whose last change needs telling once.
        let fresh: Vec<_> = miss.explanation.lines().map(str::to_owned).filter(|line| !lines.contains(line)).collect();
        lines.extend(fresh);
    }
    lines.extend(failed_retrieval.iter().map(retrieval));
    if nearest_misses.as_ref().is_some_and(Vec::is_empty) && disabled.is_empty() {
        lines.push("The model has no productions.".to_owned());
    }
    lines.join("\n")
}
