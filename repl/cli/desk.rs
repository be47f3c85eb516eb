//! The person at the terminal: whether one is there, and sending them to a page.

use std::io::{IsTerminal, stderr, stdin};
use std::sync::Arc;

use mindfield_study::cell::Cell;
use mindfield_study::output::Draft;
use mindfield_study::tidy::{Recorder, Rows};

use super::output;
use crate::live::{self, Desk};

/// Gives a page's address, and at a terminal opens it in the browser too.
pub fn invite(purpose: &str, address: &str) {
    output::note(&format!("{purpose} {address}"));
    open_browser(address);
}

/// Opens a page whose address has been printed, so a failure loses nothing.
pub fn open_browser(address: &str) {
    if stderr().is_terminal() {
        _ = open::that_detached(address);
    }
}

/// The terminal as the place where a task is done.
pub struct TerminalDesk {
    responses: Option<Arc<Recorder<Option<Draft>>>>,
    is_attended: bool,
}

impl TerminalDesk {
    pub fn new(responses: Option<Arc<Recorder<Option<Draft>>>>) -> Self {
        let is_attended = live::is_asked_for().unwrap_or_else(|| stdin().is_terminal() && stderr().is_terminal());
        Self { responses, is_attended }
    }
}

impl Desk for TerminalDesk {
    fn is_attended(&self) -> bool {
        self.is_attended
    }

    fn invite(&self, address: &str) {
        invite("The task is at", address);
    }

    fn note_response(&self, row: Vec<Cell>) {
        self.responses.iter().for_each(|table| table.filling().rows.add(row.clone()));
    }
}
