//! Breakpoints and watches: setting them, and noticing them in a run.

use std::collections::HashMap;

use mindfield_grammar::{Diagnostic, did_you_mean};
use mindfield_runtime::buffer::Change;
use mindfield_runtime::event::Event;
use mindfield_runtime::{Millis, Mind, MindId, Session, Symbol, Value, time};
use mindfield_scenario::symbol_of;

use super::looking::contents;
use super::moment::Subject;
use super::{Debugger, misuse, moving};
use crate::output::Outcome;

#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Firing(Symbol),
    Time(Millis),
    /// A buffer's change, or that of one of its slots.
    Change(Symbol, Option<Symbol>),
    Failure,
}

/// A breakpoint or a watch.
#[derive(Clone)]
pub(super) struct Point {
    number: usize,
    /// The command that set it.
    pub text: String,
    trigger: Trigger,
    /// The agents that it is for, if not all.
    agents: Option<Vec<usize>>,
    stops: bool,
}

impl Point {
    fn is_for(&self, agent: usize) -> bool {
        self.agents.as_ref().is_none_or(|agents| agents.binary_search(&agent).is_ok())
    }

    fn reason(&self, what: &str) -> String {
        format!("Breakpoint {}: {what}", self.number)
    }
}

/// A buffer's last change, and the value of the slot that is watched.
type Sighting = (Option<Change>, Value);

fn sighting(mind: &Mind, buffer: Symbol, slot: Option<Symbol>) -> Sighting {
    let Some(buffer) = mind.buffers.iter().find(|it| it.name == buffer) else { return Sighting::default() };
    (buffer.change, buffer.chunk.zip(slot).map(|(chunk, slot)| mind.chunks[chunk].get(slot)).unwrap_or_default())
}

/// Looks out for the points during one movement.
#[derive(Default)]
pub(super) struct Lookout {
    points: Vec<Point>,
    seen: HashMap<(usize, usize, MindId), Sighting>,
    /// Why to stop at the next chance.
    due: Option<String>,
    /// The agent at the last breakpoint.
    pub culprit: Option<usize>,
}

impl Lookout {
    pub fn new(points: &[Point], subject: &Subject) -> Self {
        let mut seen = HashMap::new();
        for point in points {
            let Trigger::Change(buffer, slot) = point.trigger else { continue };
            for (agent, session) in (0..subject.count()).map(|agent| (agent, subject.session(agent))) {
                let sightings = session.models().map(|(_, id)| (id, sighting(session.mind_of(id), buffer, slot)));
                seen.extend(sightings.map(|(id, sighting)| ((point.number, agent, id), sighting)));
            }
        }
        Self { points: points.to_vec(), seen, ..Self::default() }
    }

    pub fn take_due(&mut self) -> Option<String> {
        self.due.take()
    }

    /// The earliest breakpoint from one time to another.
    pub fn time_within(&self, from: Millis, to: Millis) -> Option<(Millis, String)> {
        let times = self
            .points
            .iter()
            .filter_map(|it| if let Trigger::Time(time) = it.trigger { Some((time, it)) } else { None });
        let (time, point) = times.filter(|(time, _)| (from..=to).contains(time)).min_by_key(|(time, _)| *time)?;
        Some((time, point.reason(&format!("the time is {}.", time::show(time)))))
    }

    pub fn firing(&mut self, agent: usize, session: &Session, event: &Event) -> Option<String> {
        let rule = event.fired()?;
        let point = self.points.iter().find(|it| it.trigger == Trigger::Firing(rule) && it.is_for(agent))?;
        self.culprit = Some(agent);
        Some(point.reason(&format!("{} is selected, and fires at {}.", session.shown(rule), time::show(event.time()))))
    }

    /// Sees an event that will run.
    pub fn note_event(&mut self, agent: usize, event: &Event) {
        if let Some(point) = self.points.iter().find(|it| it.trigger == Trigger::Failure && it.is_for(agent))
            && event.retrieved().is_some_and(|retrieved| retrieved.chunk.is_none())
        {
            (self.due, self.culprit) =
                (Some(point.reason("a retrieval has failed; `why-retrieved` says why.")), Some(agent));
        }
    }

    /// Sees what the last event did to the buffers of the mind that it happened to.
    pub fn look(&mut self, agent: usize, session: &Session, notes: &mut Vec<(usize, String)>) {
        for point in self.points.iter().filter(|point| point.is_for(agent)) {
            let Trigger::Change(name, slot) = point.trigger else { continue };
            let now = sighting(&session.mind, name, slot);
            let before = self.seen.insert((point.number, agent, session.mind.id), now).unwrap_or_default();
            let is_changed = if slot.is_some() { !session.same(before.1, now.1) } else { before.0 != now.0 };
            let (Some(buffer), Some(change)) = (session.find_buffer(name), now.0.filter(|_| is_changed)) else {
                continue;
            };
            if point.stops {
                (self.due, self.culprit) = (Some(point.reason(&session.last_change_text(buffer))), Some(agent));
                continue;
            }
            let held = match slot {
                Some(slot) => {
                    format!("{} {} (was {})", session.shown(slot), session.shown(now.1), session.shown(before.1))
                }
                None => contents(session, buffer),
            };
            let label = format!("watch {}", session.shown(name));
            notes.push((agent, format!("{:>10}   {label:22} {held}", time::show(change.time))));
        }
    }
}

impl Debugger {
    /// Reads what to stop on. A leading `rule`, `at` or `buffer` says which is meant where names clash.
    fn trigger(&self, words: &[&str], agents: &[usize]) -> Outcome<Trigger> {
        let sessions = || agents.iter().map(|&agent| self.timeline.now.subject.session(agent));
        let minds =
            || sessions().flat_map(|session| session.models().map(move |(_, id)| (session, session.mind_of(id))));
        let (kind, words) = match words {
            [kind @ ("rule" | "production" | "at" | "time" | "buffer"), rest @ ..] if !rest.is_empty() => (*kind, rest),
            _ => ("", words),
        };
        let (word, name) = (words[0], symbol_of(words[0]));
        let rules = || sessions().flat_map(super::completion::productions);
        let may_be = |kinds: &[&str]| kind.is_empty() || kinds.contains(&kind);
        let is_buffer = may_be(&["buffer"]) && sessions().any(|session| session.find_buffer(name).is_some());
        match words {
            [_] if may_be(&["rule", "production"]) && rules().any(|rule| rule.eq_ignore_ascii_case(word)) => {
                Ok(Trigger::Firing(name))
            }
            [_] if may_be(&["at", "time"]) && (!kind.is_empty() || word.parse::<f64>().is_ok()) => {
                moving::seconds(word).map(Trigger::Time)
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
                let known = sessions().take(1).flat_map(super::completion::buffers);
                let help = did_you_mean(word, known, "give a buffer and perhaps one slot, as in `goal state`");
                Err(misuse(format!("there is no buffer `{}`", words.join(" ")), help))
            }
            _ => {
                let buffers = sessions().take(1).flat_map(super::completion::buffers);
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

    fn add_point(&mut self, words: &[&str], stops: bool) -> Outcome {
        if words.is_empty() {
            let lines: Vec<_> = self.points.iter().map(|point| format!("{}  {}", point.number, point.text)).collect();
            self.link.say(&if lines.is_empty() {
                "There are no breakpoints or watches.".to_owned()
            } else {
                lines.join("\n")
            });
            return Ok(());
        }
        let (what, agents) = match words {
            [what @ .., "on", who] if !what.is_empty() => (what, Some(self.world()?.select_named(who)?)),
            _ => (words, self.chosen.filter(|_| !stops).map(|agent| vec![agent])),
        };
        let everyone: Vec<_> = (0..self.timeline.now.subject.count()).collect();
        let what = if stops { what.to_vec() } else { [&["buffer"], what].concat() };
        let trigger = self.trigger(&what, agents.as_ref().unwrap_or(&everyone))?;
        let (command, kind) = if stops { ("break", "Breakpoint") } else { ("watch", "Watch") };
        if !stops && !matches!(trigger, Trigger::Change(..)) {
            return Err(misuse("only a buffer, or one of its slots, can be watched", "try `watch goal`"));
        }
        let mut text = format!("{command} {}", words.join(" "));
        if let Some(agent) = self.chosen.filter(|_| !stops && what.len() > words.len()) {
            text += &format!(" on {}", self.world()?.agents()[agent].name());
        }
        let number = self.points.last().map_or(1, |last| last.number + 1);
        self.link.say(&format!("{kind} {number} is set."));
        self.points.push(Point { number, text, trigger, agents, stops });
        Ok(())
    }
}

pub(super) fn set_breakpoint(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    debugger.add_point(words, true)
}

pub(super) fn set_watch(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    debugger.add_point(words, false)
}

pub(super) fn remove(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let is_all = matches!(words, [] | ["all"]);
    let names =
        |point: &Point, word: &str| point.number.to_string() == word || point.text.split(' ').nth(1) == Some(word);
    if let Some(word) = words.iter().find(|word| !is_all && !debugger.points.iter().any(|point| names(point, word))) {
        return Err(misuse(
            format!("there is no breakpoint or watch `{word}`"),
            "`break` lists them, with their numbers",
        ));
    }
    let removed = debugger.points.extract_if(.., |point| is_all || words.iter().any(|word| names(point, word))).count();
    debugger.link.say(&format!("Removed {removed}."));
    Ok(())
}
