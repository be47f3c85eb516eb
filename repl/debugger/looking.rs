//! The commands that show a mind as it stands.

use mindfield_runtime::buffer::{BufferId, Edit};
use mindfield_runtime::chunk::Slots;
use mindfield_runtime::event::Detail;
use mindfield_runtime::{Session, Value, sym, time};

use super::Debugger;
use crate::output::Outcome;
use crate::results::columns;

/// How many chunks or events are listed unasked.
const MOST_LISTED: usize = 100;

fn slots_text(session: &Session, slots: &Slots) -> String {
    let pairs = session
        .ordered_slots(slots)
        .into_iter()
        .map(|(slot, value)| format!("{} {}", session.shown(slot), session.shown(value)));
    pairs.collect::<Vec<_>>().join("  ")
}

/// What a buffer holds, on one line.
pub(super) fn contents(session: &Session, buffer: BufferId) -> String {
    match session.buffer_chunk(buffer) {
        Some(chunk) if chunk.slots.is_empty() => "(no slots)".to_owned(),
        Some(chunk) => slots_text(session, &chunk.slots),
        None if session.buffer(buffer).failed => "(failure)".to_owned(),
        None => "(empty)".to_owned(),
    }
}

/// Looks up each word as a name, with a fault for the first that `find` does not know.
pub(super) fn named<T>(
    session: &mut Session,
    words: &[&str],
    find: impl Fn(&Session, Value) -> Outcome<T>,
) -> Outcome<Vec<T>> {
    let names: Vec<_> = words.iter().map(|word| session.symbols.read(word)).collect();
    names.into_iter().map(|name| find(session, name.into()).map_err(|fault| unplaced(fault.into_error()))).collect()
}

fn unplaced(mut fault: mindfield_grammar::Diagnostic) -> mindfield_grammar::Diagnostic {
    (fault.source, fault.labels) = (None, Vec::new());
    fault
}

/// Prints the first rows of a list, and how many more there are.
fn list(debugger: &Debugger, rows: Vec<Vec<String>>, total: usize, none: &str) {
    let more = if total > rows.len() { format!("and {} more", total - rows.len()) } else { String::new() };
    debugger.link.say(&if total == 0 { none.to_owned() } else { columns(&rows) + &more });
}

pub(super) fn buffers(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let mut session = debugger.mind()?;
    let mut chosen = named(&mut session, words, |session, name| session.known_buffer(name, None))?;
    let is_busy = |id: BufferId| session.query(id, sym::STATE, sym::BUSY.into());
    if words.is_empty() {
        let is_used = |&id: &BufferId| session.buffer(id).change.is_some() || is_busy(id);
        chosen = session
            .registry()
            .listed_buffers()
            .filter(|&id| session.buffer(id).name != sym::PRODUCTION)
            .filter(is_used)
            .collect();
        chosen.sort_by_key(|&id| (session.buffer(id).name != sym::GOAL, id));
    }
    let row = |&id: &BufferId| {
        let change = session.buffer(id).change.map(|change| {
            let by = change.production.filter(|_| change.module == sym::PROCEDURAL).unwrap_or(change.module);
            let by = if by == sym::NONE { "a command".to_owned() } else { session.shown(by) };
            let done = match change.edit {
                Edit::Set => "set",
                Edit::Modified => "modified",
                Edit::Cleared => "cleared",
                Edit::Failed => "failed",
            };
            format!("{done} at {} by {by}", time::show(change.time))
        });
        let remarks: Vec<_> = change.into_iter().chain(is_busy(id).then(|| "busy".to_owned())).collect();
        let remarks = if remarks.is_empty() { String::new() } else { format!("  ; {}", remarks.join(", ")) };
        vec![session.shown(session.buffer(id).name), contents(&session, id) + &remarks]
    };
    list(debugger, chosen.iter().map(row).collect(), chosen.len(), "Nothing has been put in any buffer yet.");
    Ok(())
}

pub(super) fn memory(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let mut session = debugger.mind()?;
    let chunks = match words {
        [] => session.memory(),
        _ => named(&mut session, words, |session, name| session.known_chunk(name, None))?,
    };
    let row = |&id| {
        let absent = if session.is_in_memory(id) { "" } else { "  ; not in memory" };
        vec![session.shown(session.chunk(id).name), slots_text(&session, &session.chunk(id).slots) + absent]
    };
    list(
        debugger,
        chunks.iter().take(MOST_LISTED.max(words.len())).map(row).collect(),
        chunks.len(),
        "Declarative memory is empty.",
    );
    Ok(())
}

pub(super) fn productions(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let mut session = debugger.mind()?;
    let mut ids = named(&mut session, words, |session, name| session.known_production(name, None))?;
    if words.is_empty() {
        ids.extend(session.module::<mindfield_runtime::modules::procedural::Procedural>().ids());
    }
    let rows = ids.iter().map(|&id| vec![session.production_text(id, &[])]).collect::<Vec<_>>();
    debugger.link.say(&if rows.is_empty() { "There are no productions.".to_owned() } else { rows.concat().join("\n") });
    Ok(())
}

pub(super) fn queue(debugger: &mut Debugger, _: &[&str]) -> Outcome {
    let session = debugger.session()?;
    let scheduled =
        session.scheduled_events().into_iter().filter(|event| event.detail != Detail::Hidden || !event.maintenance);
    let waiting = session.waiting_events().filter(|(event, _)| !event.maintenance);
    let waiting = waiting.map(|(event, _)| {
        format!("{:>10}   {:22} {}", "waiting", session.princ(event.module.into()), session.event_details(event))
    });
    let mut rows: Vec<_> =
        scheduled.map(|event| session.event_line(event)).chain(waiting).map(|line| vec![line]).collect();
    let total = rows.len();
    rows.truncate(MOST_LISTED);
    list(debugger, rows, total, "No event is scheduled.");
    Ok(())
}
