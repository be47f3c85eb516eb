//! The commands that set, list and remove breakpoints and watches.

use mindfield_grammar::{Diagnostic, did_you_mean};
use mindfield_scenario::symbol_of;

use super::words::seconds;
use crate::debugger::describe::{buffer_names, production_names};
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::history::{Point, Trigger};
use crate::debugger::reply::{self, Reply};
use crate::debugger::state::Debugger;

fn described(point: &Point) -> reply::Point {
    reply::Point { number: point.number, command: point.text.clone(), stops: point.stops }
}

impl Debugger {
    /// Reads what to stop on. A leading `rule`, `at` or `buffer` says which is meant where names clash.
    fn trigger(&self, words: &[&str], agents: &[usize]) -> Result<Trigger> {
        let sessions = || agents.iter().map(|&agent| self.timeline.now.target.session(agent));
        let minds =
            || sessions().flat_map(|session| session.models().map(move |(_, id)| (session, session.mind_of(id))));
        let (kind, words) = match words {
            [kind @ ("rule" | "production" | "at" | "time" | "buffer"), rest @ ..] if !rest.is_empty() => (*kind, rest),
            _ => ("", words),
        };
        let (word, name) = (words[0], symbol_of(words[0]));
        let rules = || sessions().flat_map(production_names);
        let may_be = |kinds: &[&str]| kind.is_empty() || kinds.contains(&kind);
        let is_buffer = may_be(&["buffer"]) && sessions().any(|session| session.find_buffer(name).is_some());
        match words {
            [_] if may_be(&["rule", "production"]) && rules().any(|rule| rule.eq_ignore_ascii_case(word)) => {
                Ok(Trigger::Firing(name))
            }
            [_] if may_be(&["at", "time"]) && (!kind.is_empty() || word.parse::<f64>().is_ok()) => {
                seconds(word).map(Trigger::Time)
            }
            ["failure" | "retrieval-failure"] | ["retrieval", "failure"] => Ok(Trigger::Failure),
            [_] if is_buffer => Ok(Trigger::Change(name, None)),
            [_, slot] if is_buffer => match minds().any(|(_, mind)| mind.types.slot_rank(symbol_of(slot)).is_some()) {
                true => Ok(Trigger::Change(name, Some(symbol_of(slot)))),
                false => {
                    let mut session = self.session()?.clone();
                    let slot = session.symbols.read(slot);
                    Err(session.unknown_slot(None, slot, None).into_error())
                }
            },
            _ if kind == "buffer" => {
                let known = sessions().take(1).flat_map(buffer_names);
                let help = did_you_mean(word, known, "give a buffer and perhaps one slot, as in `goal state`");
                Err(usage_error(format!("there is no buffer `{}`", words.join(" ")), help))
            }
            _ => {
                let buffers = sessions().take(1).flat_map(buffer_names);
                let help = did_you_mean(
                    word,
                    rules().chain(buffers),
                    "give a production, a time, a buffer (and a slot), or `failure`",
                );
                Err(Diagnostic::error(
                    "repl::unknown_name",
                    format!("there is no production or buffer `{}`", words.join(" ")),
                )
                .with_help(help))
            }
        }
    }

    fn add_point(&mut self, words: &[&str], stops: bool) -> Result<Reply> {
        if words.is_empty() {
            return Ok(Reply::Points(self.points.iter().map(described).collect()));
        }
        let (what, agents) = match words {
            [what @ .., "on", who] if !what.is_empty() => (what, Some(self.world()?.select_named(who)?)),
            _ => (words, self.followed.filter(|_| !stops).map(|agent| vec![agent])),
        };
        let everyone: Vec<_> = (0..self.timeline.now.target.count()).collect();
        let what = if stops { what.to_vec() } else { [&["buffer"], what].concat() };
        let trigger = self.trigger(&what, agents.as_ref().unwrap_or(&everyone))?;
        let command = if stops { "break" } else { "watch" };
        if !stops && !matches!(trigger, Trigger::Change(..)) {
            return Err(usage_error("only a buffer, or one of its slots, can be watched", "try `watch goal`"));
        }
        let mut text = format!("{command} {}", words.join(" "));
        if let Some(agent) = self.followed.filter(|_| !stops && what.len() > words.len()) {
            text += &format!(" on {}", self.world()?.agents()[agent].name());
        }
        let number = self.points.last().map_or(1, |last| last.number + 1);
        Ok(Reply::PointSet(described(self.points.push_mut(Point { number, text, trigger, agents, stops }))))
    }
}

pub(super) fn set_breakpoint(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    debugger.add_point(words, true)
}

pub(super) fn set_watch(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    debugger.add_point(words, false)
}

pub(super) fn remove(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let is_all = matches!(words, [] | ["all"]);
    let names =
        |point: &Point, word: &str| point.number.to_string() == word || point.text.split(' ').nth(1) == Some(word);
    if let Some(word) = words.iter().find(|word| !is_all && !debugger.points.iter().any(|point| names(point, word))) {
        return Err(usage_error(
            format!("there is no breakpoint or watch `{word}`"),
            "`break` lists them, with their numbers",
        ));
    }
    let removed = debugger.points.extract_if(.., |point| is_all || words.iter().any(|word| names(point, word)));
    Ok(Reply::PointsRemoved(removed.map(|point| described(&point)).collect()))
}
