//! Telling a command from Lisp, and carrying either out.

use mindfield_grammar::did_you_mean;
use mindfield_scenario::symbol_of;

use super::lisp::lisp;
use super::pages::update_view;
use super::table;
use super::words::split;
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::reply::Reply;
use crate::debugger::state::Debugger;

impl Debugger {
    /// Carries out one short command, or any Lisp.
    pub fn execute(&mut self, input: &str) -> Result<Reply> {
        self.timeline.link.begin_command();
        let place = |it: &Self| (it.timeline.step(), it.timeline.now.time(), it.followed);
        let (before, reply) = (place(self), self.carry_out(input.trim()));
        let has_changed =
            before != place(self) || matches!(reply, Ok(Reply::Viewing(_) | Reply::Stopped(_) | Reply::Nothing));
        let updated = if has_changed { update_view(self) } else { Ok(()) };
        reply.and_then(|reply| updated.map(|()| reply))
    }

    fn carry_out(&mut self, input: &str) -> Result<Reply> {
        if input.is_empty() {
            return Ok(Reply::Nothing);
        }
        if !input.starts_with(char::is_alphabetic) && input != "?" {
            return lisp(self, input, false);
        }
        let words = split(input);
        let name = words[0].to_lowercase();
        if let Some(command) = table::find(&name) {
            return command.call(self, &words[1..]);
        }
        let session = self.session()?;
        match () {
            () if session.registry().commands.contains_key(&*name) => lisp(self, &format!("({input}\n)"), true),
            () if session.lisp.variable(symbol_of(&name)).is_some() || ["t", "nil"].contains(&&*name) => {
                lisp(self, input, false)
            }
            () => {
                let known = table::names().into_iter().chain(session.registry().commands.keys().copied());
                let help = did_you_mean(&name, known, "`help` lists the commands; Lisp goes in parentheses");
                Err(usage_error(format!("there is no command `{name}`"), help))
            }
        }
    }
}
