//! Which kind of mind a file is written for: ACT-R's standard one, or an agent's.

use mindfield_grammar::Source;
use mindfield_runtime::Session;

use crate::loading::load;
use crate::outline::{BufferUse, Outline};

/// An empty session for a file: an embodied one if its productions use a buffer or a query that only agents have.
///
/// `others` stand in for the files of their names, as in [`check`](crate::check()).
pub fn session_for(source: &Source, others: &[Source]) -> Session {
    let (outline, standard, embodied) = (Outline::of(source), Session::new(), mindfield_scenario::session());
    let is_embodied_beside =
        |session: &Session| outline.buffer_uses.iter().any(|it| !serves(session, it) && serves(&embodied, it));
    // A module of the task's own may have a buffer of the same name, and only loading it can tell.
    let may_add_buffers = outline.defines_module || outline.loads_files;
    let is_embodied = is_embodied_beside(&standard)
        && (!may_add_buffers || is_embodied_beside(&load(standard.clone(), source, others).session));
    if is_embodied { embodied } else { standard }
}

fn serves(session: &Session, used: &BufferUse) -> bool {
    let answers = |buffer| used.queries.iter().all(|&query| session.check_query(buffer, query, None).is_ok());
    session.find_buffer(used.buffer).is_some_and(answers)
}
