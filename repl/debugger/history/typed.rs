//! Evaluating typed Lisp that makes no run, and finding out whether it would make one.

use std::sync::Arc;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::event::{Event, FIRST};
use mindfield_runtime::time::END_OF_TIME;
use mindfield_runtime::{Result, Session, Value};

use crate::debugger::fault::{self, INPUT};
use crate::debugger::link::{INTERRUPTED, Link, Verbosity};

/// Evaluates text that makes no run, printing through `link`.
pub fn evaluate(session: &mut Session, text: &str, link: &Arc<Link>) -> Result<Value> {
    let host = session.console.set_host(Some(link.clone()));
    let value = session.load_source(&Source::new(INPUT, text));
    session.console.set_host(host);
    value
}

/// Every value of the form that has just been evaluated, as a Lisp prompt shows them.
pub fn printed_values(session: &Session, first: Value) -> Vec<String> {
    session.lisp.all_values(first).into_iter().map(|value| session.prin1(value)).collect()
}

/// Whether text would run or reset the model, found by trying it on a copy.
pub fn takes_over(mut copy: Session, text: &str, link: &Arc<Link>) -> fault::Result<bool> {
    let (verbosity, mut tried) = (link.set_verbosity(Verbosity::Nothing), Ok(Value::Nil));
    copy.schedule(0, FIRST, Event::stop());
    let run = copy.run_events(END_OF_TIME, |session| {
        tried = evaluate(session, text, link);
        Ok(false)
    });
    link.set_verbosity(verbosity);
    match run.and(tried).map_err(Diagnostic::from) {
        Err(fault) if fault.code == INTERRUPTED => Err(fault),
        tried => Ok(tried.is_err_and(|fault| ["run::nested", "model::busy"].contains(&fault.code))),
    }
}
