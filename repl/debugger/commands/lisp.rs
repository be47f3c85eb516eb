//! Lisp at the prompt. A form that only looks is tried on a copy, and any other becomes part of the run.

use mindfield_grammar::Source;
use mindfield_runtime::procedural::Procedural;

use super::moving;
use super::words::split;
use crate::debugger::fault::{INPUT, Result};
use crate::debugger::history::{Action, evaluate, printed_values};
use crate::debugger::reply::Reply;
use crate::debugger::state::Debugger;

/// The commands that change nothing, unless an argument does. They are kept out of the history.
const QUERIES: &str = "all-productions buffer-chunk buffer-read buffer-slot-value buffer-status buffers current-model dm \
    get-time mp-models mp-show-queue mp-show-waiting mp-time mp-time-ms pmatches pp pprint-chunks print-audicon \
    print-dm-finsts print-visicon sdm simulate-retrieval-request whynot whynot-dm";

/// Whether the production that is about to fire has been redefined since it was selected.
fn is_selected_replaced(debugger: &Debugger) -> bool {
    debugger.session().map(|session| session.module::<Procedural>()).is_ok_and(|procedural| {
        procedural.selected().is_some_and(|id| procedural.find(procedural.rule(id).name) != Some(id))
    })
}

/// Evaluates text. `bare` is for one of ACT-R's commands that was typed without its parentheses.
pub(super) fn lisp(debugger: &mut Debugger, text: &str, bare: bool) -> Result<Reply> {
    let inner = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).filter(|it| !it.contains(['(', '#']));
    let words = split(inner.unwrap_or_default());
    let head = words.first().map(|head| head.to_lowercase()).unwrap_or_default();
    if text.lines().all(|line| line.trim_start().starts_with(';')) {
        return Ok(Reply::Nothing);
    }
    if ["quit", "exit"].contains(&&*head) {
        return Ok(Reply::Quit);
    }
    if head == "run" && words.len() == 2 && debugger.world().is_ok() {
        return moving::run(debugger, &words[1..]);
    }
    if QUERIES.split(' ').any(|query| query == head) || !text.contains(['(', '#']) {
        let (mut copy, link) = (debugger.copy()?, &debugger.timeline.link);
        let prints = link.prints();
        let value = evaluate(&mut copy, text, link)?;
        let has_printed = bare && link.prints() > prints;
        return Ok(Reply::Values { values: printed_values(&copy, value), has_printed, replaced_selected: false });
    }
    // A form that cannot be read must not cost the future.
    mindfield_grammar::read(&Source::new(INPUT, text))?;
    let was_replaced = is_selected_replaced(debugger);
    let mut reply =
        debugger.act(Action::Lisp { agent: debugger.followed.unwrap_or(0), text: text.to_owned(), bare })?;
    if let Reply::Values { replaced_selected, .. } = &mut reply {
        *replaced_selected = !was_replaced && is_selected_replaced(debugger);
    }
    Ok(reply)
}
