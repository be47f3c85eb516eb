//! The activation trace: each step of a retrieval's arithmetic, printed under `:act` and saved under `:sact`.
//!
//! Steps are data, and become text only when they are printed.

use super::activation::Source;
use super::best::Best;
use super::explain::RetrievalOutcome;
use super::history::{History, Learning};
use super::hooks::Hook;
use super::index::EntryId;
use super::score::{self, Activation};
use super::search::{self, Terms};
use crate::core::chunk::{Op, Spec, Test};
use crate::core::event::Detail;
use crate::core::{Millis, time};
use crate::lisp::{Result, Session, Symbol, Value, arg};

/// The most times of use that a line lists.
const MAX_USES_SHOWN: usize = 10;

/// One step.
#[derive(Clone, Debug)]
pub(super) enum Note {
    Candidates(Vec<Symbol>),
    /// The chunks that are marked as recently retrieved, and whether the request wants those.
    Marked(Vec<Symbol>, bool),
    /// The chunks that have the slots tested, but are not candidates.
    Rejected(Vec<Symbol>),
    Fixed {
        level: f32,
        given: bool,
    },
    Learned {
        level: f32,
        history: Box<History>,
    },
    /// A source, and its strength to the chunk.
    Spread(Source, f32),
    Compared {
        test: Test,
        found: Value,
        similarity: f32,
        term: f32,
    },
    Noise {
        transient: f32,
        permanent: f32,
    },
    Hooked(Hook, f32),
    Total(Activation),
    Result {
        outcome: RetrievalOutcome,
        tied: usize,
        best: Option<f32>,
        threshold: f32,
    },
}

impl Note {
    pub fn base_level(session: &mut Session, id: EntryId, level: f32) -> Self {
        let memory = &session.mind.declarative;
        let entry = memory.entry(id);
        if memory.tuning.decay.is_none() {
            return Self::Fixed { level, given: score::given_base_level(session, entry).is_some() };
        }
        let History { created, count, ref times } = entry.history;
        let shown = if memory.tuning.learning == Learning::Optimised { 0 } else { times.len().min(MAX_USES_SHOWN) };
        Self::Learned {
            level,
            history: Box::new(History { created, count, times: times[times.len() - shown..].into() }),
        }
    }

    pub fn compared(session: &mut Session, test: Test, found: Value, similarity: f32, term: f32) -> Self {
        // A saved note outlives any value on the heap.
        let [value, found] = [test.value, found].map(|value| match value {
            Value::Cons(_) | Value::Object(_) => session.symbols.text(&session.prin1(value)).into(),
            _ => value,
        });
        Self::Compared { test: Test { value, ..test }, found, similarity, term }
    }

    fn detail(&self) -> Detail {
        match self {
            Self::Marked(..) | Self::Rejected(_) => Detail::High,
            Self::Total(_) | Self::Result { .. } => Detail::Low,
            _ => Detail::Medium,
        }
    }

    fn text(&self, session: &Session, about: Option<Symbol>) -> String {
        let names = |names: &[Symbol]| match names {
            [] => "none".to_owned(),
            _ => names.iter().map(|&name| session.symbols.name(name)).collect::<Vec<_>>().join(" "),
        };
        let step = match self {
            Self::Candidates(found) => format!("Candidates: {}", names(found)),
            Self::Marked(marked, true) => format!("Only the recently retrieved count: {}", names(marked)),
            Self::Marked(marked, false) => format!("Left out as recently retrieved: {}", names(marked)),
            Self::Rejected(others) => format!("Not candidates: {}", names(others)),
            Self::Fixed { level, given: true } => format!("base level {level:.3}, as it was set"),
            Self::Fixed { level, given: false } => format!("base level {level:.3}, from :blc"),
            Self::Learned { level, history } => {
                let times: Vec<_> = history.times.iter().rev().map(|&time| seconds_text(time)).collect();
                let latest = if times.is_empty() { String::new() } else { format!(", last at {}", times.join(" ")) };
                let (count, created) = (history.count, seconds_text(history.created as f64));
                let uses = if count == 1.0 { "use" } else { "uses" };
                format!("base level {level:.3}, from {count} {uses} since {created}{latest}")
            }
            Self::Spread(Source { buffer, slot, chunk, weight }, strength) => {
                let [buffer, slot, chunk] = [buffer, slot, chunk].map(|&name| session.symbols.name(name));
                let spread = weight * strength;
                format!(
                    "spreading {spread:.3} from {chunk} in {buffer} {slot}: weight {weight:.3}, strength {strength:.3}"
                )
            }
            Self::Compared { test, found, similarity, term } => {
                let (test, found) = (test_text(session, test), session.prin1(*found));
                format!("mismatch {term:.3} for {test}: it has {found}, similarity {similarity:.3}")
            }
            Self::Noise { transient, permanent } => format!("noise {transient:.3}, and {permanent:.3} permanent"),
            Self::Hooked(hook, value) => format!("{} gives {value:.3}", session.symbols.lower(hook.parameter())),
            Self::Total(parts) => format!("activation {}", sum_text(parts)),
            &Self::Result { outcome, tied, best, threshold } => outcome.text(session, tied, best, threshold),
        };
        about.map_or_else(|| step.clone(), |chunk| format!("  {}: {step}", session.symbols.name(chunk)))
    }
}

/// A time in milliseconds, which may be negative, in seconds.
pub(super) fn seconds_text(millis: f64) -> String {
    format!("{}{}", if millis < 0.0 { "-" } else { "" }, time::show(millis.round_ties_even().abs() as Millis))
}

/// A test as a production writes it.
pub(super) fn test_text(session: &Session, test: &Test) -> String {
    let modifier = if test.op == Op::Equal { String::new() } else { session.princ(test.op.symbol().into()) + " " };
    format!("{modifier}{} {}", session.prin1(test.slot.into()), session.prin1(test.value))
}

/// A request on one line.
pub fn request_text(session: &Session, request: &Spec) -> String {
    let tests: Vec<_> = request.tests.iter().map(|test| test_text(session, test)).collect();
    if tests.is_empty() { "any chunk".to_owned() } else { tests.join(", ") }
}

fn sum_text(parts: &Activation) -> String {
    let &Activation { base_level, spreading, mismatch, noise, offset } = parts;
    let terms = [(spreading, "spreading"), (mismatch, "mismatch"), (noise, "noise"), (offset, "offset")];
    let terms = terms.iter().filter(|(value, _)| *value != 0.0);
    let terms =
        terms.map(|(value, name)| format!(" {} {:.3} {name}", if *value < 0.0 { '-' } else { '+' }, value.abs()));
    format!("{:.3} = {base_level:.3} base level{}", parts.total(), terms.collect::<String>())
}

/// Steps, each with the chunk that it concerns, if it concerns one.
type Steps = Vec<(Option<Symbol>, Note)>;

/// The steps of one moment.
#[derive(Clone, Debug)]
pub(super) struct Saved {
    time: Millis,
    steps: Steps,
}

impl Saved {
    fn totals(&self) -> impl Iterator<Item = (Symbol, Activation)> {
        self.steps
            .iter()
            .filter_map(|(about, note)| if let Note::Total(parts) = note { about.zip(Some(*parts)) } else { None })
    }
}

/// Where steps go. The default is nowhere.
#[derive(Default)]
pub(super) struct Notes {
    traced: Option<Detail>,
    saved: Option<Detail>,
    steps: Steps,
}

impl Notes {
    /// Where `:act` and `:sact` send them.
    #[inline]
    pub fn new(session: &Session) -> Self {
        let tuning = &session.mind.declarative.tuning;
        Self { traced: tuning.traced.filter(|_| session.is_verbose()), saved: tuning.saved, steps: Vec::new() }
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.traced.is_some() || self.saved.is_some()
    }

    /// Takes a step of an entry's activation, which is built only if it is wanted.
    #[inline]
    pub fn add(&mut self, session: &mut Session, id: EntryId, note: impl FnOnce(&mut Session) -> Note) -> Result {
        if !self.is_wanted() {
            return Ok(());
        }
        let note = note(session);
        self.take(session, Some(session.remembered(id).name), note)
    }

    fn take(&mut self, session: &mut Session, about: Option<Symbol>, note: Note) -> Result {
        if Some(note.detail()) <= self.traced {
            session.model_output(|session| note.text(session, about))?;
        }
        if self.saved.is_some() {
            self.steps.push((about, note));
        }
        Ok(())
    }

    /// Saves one chunk's steps with the others of this moment, unless that chunk has some there.
    pub fn save_beside(&mut self, session: &mut Session) {
        let Some(&(about, _)) = self.steps.first() else { return };
        let saved = this_moment(session);
        if saved.totals().all(|(chunk, _)| Some(chunk) != about) {
            saved.steps.append(&mut self.steps);
        }
        self.steps.clear();
    }
}

fn this_moment(session: &mut Session) -> &mut Saved {
    let time = session.now();
    let saved = session.mind.declarative.saved.get_or_insert_default();
    if saved.iter().next_back().is_none_or(|last| last.time != time) {
        saved.push(Saved { time, steps: Vec::new() });
    }
    let last = saved.len() - 1;
    &mut saved[last]
}

/// Notes which chunks a retrieval considers.
pub(super) fn search(
    session: &mut Session,
    notes: &mut Notes,
    request: &Spec,
    terms: &Terms,
    found: &[EntryId],
) -> Result {
    let (memory, name) = (&session.mind.declarative, |id| session.remembered(id).name);
    let mut steps = Vec::new();
    if let Some(wanted) = terms.recent {
        let marked = memory.finsts(session.now()).map(|finst| session.chunk(finst.chunk).name);
        steps.push(Note::Marked(marked.collect(), wanted));
    }
    steps.push(Note::Candidates(found.iter().copied().map(name).collect()));
    if notes.traced.max(notes.saved) == Some(Detail::High) {
        let mut found = found.to_vec();
        found.sort_unstable();
        let others = memory.listed(|filled| search::fits_shape(request, filled));
        let others: Vec<_> = others.filter(|id| found.binary_search(id).is_err()).map(name).collect();
        steps.extend((!others.is_empty()).then_some(Note::Rejected(others)));
    }
    steps.into_iter().try_for_each(|note| notes.take(session, None, note))
}

/// Notes how a retrieval ends, and saves its steps in place of any others of this moment.
pub(super) fn conclude(
    session: &mut Session,
    notes: &mut Notes,
    outcome: RetrievalOutcome,
    best: &Best,
    threshold: f32,
) -> Result {
    notes.take(session, None, Note::Result { outcome, tied: best.tied.len(), best: best.activation, threshold })?;
    if notes.saved.is_some() {
        this_moment(session).steps = std::mem::take(&mut notes.steps);
    }
    Ok(())
}

/// The steps that were saved at a time, which is in milliseconds unless a second argument is `nil`.
fn saved_at(session: &Session, arguments: &[Value]) -> Result<Saved> {
    let time = session.time_argument(arguments[0], arguments.get(1).is_none_or(|in_millis| in_millis.is_true()))?;
    let saved = session.mind.declarative.saved.iter().flat_map(|saved| saved.iter()).rfind(|saved| saved.time == time);
    Ok(saved.cloned().ok_or_else(|| {
        let help = "set `:sact t` before the run; `(saved-activation-history)` lists the times, in milliseconds";
        session.fault_at(None, "memory::no_trace", format!("no activations were saved at {} s", time::show(time)), help)
    })?)
}

fn lines(session: &Session, steps: &[(Option<Symbol>, Note)]) -> Vec<String> {
    let level = session.mind.declarative.tuning.saved.unwrap_or(Detail::High);
    steps.iter().filter(|(_, note)| note.detail() <= level).map(|(about, note)| note.text(session, *about)).collect()
}

fn print(session: &mut Session, lines: Vec<String>) -> Result {
    lines.into_iter().try_for_each(|line| session.command_output(|_| line))
}

pub(super) fn print_activation_trace(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    print(session, lines(session, &saved_at(session, arguments)?.steps)).map(|()| Value::Nil)
}

/// The saved lines about one chunk, and its activation if that was computed.
fn chunk_trace(session: &Session, arguments: &[Value]) -> Result<(Vec<String>, Option<Activation>)> {
    let (name, mut saved) = (session.true_name(arguments[0]).symbol(), saved_at(session, &arguments[1..])?);
    let Some((_, parts)) = saved.totals().find(|&(chunk, _)| Some(chunk) == name) else {
        return Ok((vec![format!("No activation was computed for {} then.", session.princ(arg(arguments, 0)))], None));
    };
    saved.steps.retain(|(about, _)| *about == name);
    Ok((lines(session, &saved.steps), Some(parts)))
}

pub(super) fn print_chunk_activation_trace(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (lines, parts) = chunk_trace(session, arguments)?;
    print(session, lines)?;
    let Some(parts) = parts else { return Ok(Value::Nil) };
    let tuning = &session.mind.declarative.tuning;
    let spreading = tuning.max_strength.map(|_| parts.spreading).into();
    let mismatch = (tuning.mismatch_penalty.is_some() || parts.mismatch != 0.0).then_some(parts.mismatch).into();
    Ok(session.lisp.values(&[parts.total().into(), parts.base_level.into(), spreading, mismatch, parts.noise.into()]))
}

pub(super) fn printed_chunk_activation_trace(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (lines, _) = chunk_trace(session, arguments)?;
    Ok(session.lisp.string(&(lines.join("\n") + "\n")))
}

pub(super) fn saved_activation_history(session: &mut Session, _: &[Value]) -> Result<Value> {
    if session.mind.declarative.tuning.saved.is_none() {
        let help = "set `:sact t` before the run";
        return Err(session.fault_at(None, "memory::no_trace", "activations are not being saved", help).into());
    }
    let mut moments = Vec::new();
    for saved in session.mind.declarative.saved.iter().flat_map(|saved| saved.iter()) {
        let chunks = saved.totals().map(|(chunk, _)| chunk.into());
        moments.push(session.lisp.list([Value::Int(saved.time)].into_iter().chain(chunks).collect::<Vec<_>>()));
    }
    Ok(session.lisp.list(moments))
}
