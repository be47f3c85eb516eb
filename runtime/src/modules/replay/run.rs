//! One model's part in one run of a laboratory task: its mind, its choices, and what it saw and did.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::brain::{Bold, BoldRecorder};
use super::mind::{MindLog, MindRecorder};
use super::scene::Body;
use super::seconds;
use crate::core::declarative::{Retrieval, request_text};
use crate::core::event::Event;
use crate::core::{Millis, sym};
use crate::lisp::{Session, Symbol};
use crate::modules::vision::scene::{self, FeatureView};
use crate::modules::window::{self, WindowView};
use crate::support::{Paged, Shared};

/// How many of the best productions or chunks of one choice are kept.
const MAX_RIVALS: usize = 12;

/// One model, from one reset to the next. Times are in seconds, and each list is in order of time.
#[derive(Clone, Debug, Serialize)]
pub struct RunLog {
    /// The run, counted from 1.
    pub number: u64,
    /// The model.
    pub model: String,
    /// When the record begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// Its firings, buffers and modules.
    pub mind: MindLog,
    /// The name and the text of each production that fired.
    #[serde(skip)]
    pub productions: Vec<(String, Arc<str>)>,
    conflicts: Vec<Conflict<String>>,
    retrievals: Vec<RetrievalView>,
    screens: Vec<(f64, Vec<WindowView>)>,
    visicons: Vec<(f64, Vec<FeatureView<String, String>>)>,
    bodies: Vec<(f64, Body)>,
    /// Keys, clicks and speech, each as its signal and what it was given.
    responses: Vec<(f64, &'static str, String)>,
    bold: Bold,
}

/// A time, the best productions that matched with their noisy utilities, how many matched, and the place of the one
/// that was selected.
type Conflict<Name> = (f64, Vec<(Name, f32)>, usize, Option<usize>);

#[derive(Clone, Debug, Serialize)]
struct RetrievalView {
    time: f64,
    until: f64,
    request: String,
    chunk: Option<String>,
    threshold: f32,
    count: usize,
    /// The best candidates, each with its base level, spreading, mismatch, noise and offset if it has an activation.
    candidates: Vec<(String, Option<[f32; 5]>)>,
}

impl RetrievalView {
    fn of(session: &Session, retrieval: &Retrieval) -> Self {
        let candidates = retrieval.candidates.iter().take(MAX_RIVALS).map(|candidate| {
            let parts = candidate.activation.map(|it| [it.base_level, it.spreading, it.mismatch, it.noise, it.offset]);
            (session.shown(candidate.chunk), parts)
        });
        Self {
            time: seconds(retrieval.time),
            until: seconds(retrieval.time.saturating_add(retrieval.latency)),
            request: with_names_lowered(&request_text(session, &retrieval.request)),
            chunk: retrieval.outcome.chunk().map(|chunk| session.shown(chunk)),
            threshold: retrieval.threshold,
            count: retrieval.candidates.len(),
            candidates: candidates.collect(),
        }
    }
}

/// A [`RunLog`] in the making.
#[derive(Clone, Default)]
pub(super) struct RunRecorder {
    number: u64,
    model: String,
    span: [Millis; 2],
    mind: MindRecorder,
    productions: Shared<IndexMap<Symbol, Arc<str>>>,
    conflicts: Paged<Conflict<Symbol>>,
    retrievals: Paged<RetrievalView>,
    screens: Paged<(f64, Vec<WindowView>)>,
    /// The windows' count of changes when they were last looked at.
    screen_changes: Option<u64>,
    visicons: Paged<(f64, Vec<FeatureView<String, String>>)>,
    /// The features when they were last looked at. Their values are only compared, and never read.
    features: Arc<[FeatureView]>,
    bodies: Paged<(f64, Body)>,
    responses: Paged<(f64, &'static str, String)>,
    bold: BoldRecorder,
}

/// Adds a state unless it is the last one again. Of several at one time, only the last is kept.
fn push_change<T: Clone + PartialEq>(states: &mut Paged<(f64, T)>, time: f64, state: T) -> bool {
    let last = states.len().wrapping_sub(1);
    match states.get(last) {
        Some((_, same)) if *same == state => return false,
        Some((then, _)) if *then == time => states[last].1 = state,
        _ => _ = states.push((time, state)),
    }
    true
}

impl RunRecorder {
    pub fn new(session: &Session, number: u64) -> Self {
        let model = session.current_model().map(|name| session.symbols.lower(name)).unwrap_or_default();
        Self { number, model, span: [session.now(); 2], mind: MindRecorder::new(usize::MAX, &[]), ..Self::default() }
    }

    /// Notes the current mind's state, and the event that led to it. Gives how many entries that adds.
    pub fn note(&mut self, session: &Session, event: Option<&Event>) -> usize {
        let (now, before) = (seconds(session.now()), self.mind.entries());
        self.span[1] = session.now();
        self.mind.note(session, 0, event);
        self.bold.note(session, &self.mind, event);
        let mut added = self.mind.entries() - before + event.map_or(0, |event| self.note_event(session, now, event));
        if self.screen_changes.replace(window::changes(session)) != Some(window::changes(session)) {
            let windows = window::views(session);
            let items: usize = windows.iter().map(|window| window.items.len()).sum();
            added += items * usize::from(push_change(&mut self.screens, now, windows));
        }
        let is_thought = event.is_some_and(|event| [sym::PROCEDURAL, sym::DECLARATIVE].contains(&event.module));
        if is_thought && !self.bodies.is_empty() {
            return added;
        }
        let features = scene::features(session);
        if *self.features != *features {
            added += features.len();
            push_change(&mut self.visicons, now, features.iter().map(|feature| feature.in_words(session)).collect());
            self.features = features.into();
        }
        added + usize::from(push_change(&mut self.bodies, now, Body::of(session)))
    }

    fn note_event(&mut self, session: &Session, now: f64, event: &Event) -> usize {
        let procedural = &session.mind.procedural;
        let details = |skipped| session.lisp.items(event.arguments[0]).skip(skipped).map(|it| session.princ(it));
        match event.kind.name {
            _ if event.is_conflict_resolution() => return self.note_conflict(session, now),
            "PRODUCTION-SELECTED" if !self.conflicts.is_empty() => {
                let (last, name) = (self.conflicts.len() - 1, procedural.selected().map(|id| procedural.rule(id).name));
                let (_, rivals, _, selected) = &mut self.conflicts[last];
                *selected = rivals.iter().position(|(own, _)| Some(*own) == name);
            }
            "start-retrieval" => {
                let Some(retrieval) = session.last_retrieval() else { return 0 };
                self.retrievals.push(RetrievalView::of(session, &retrieval));
                return 1 + retrieval.candidates.len().min(MAX_RIVALS);
            }
            signal @ ("output-key" | "output-speech" | "click-mouse") => {
                self.responses.push((now, signal, details(1).next().unwrap_or_default()));
            }
            _ => {}
        }
        if let Some(name) = event.fired().filter(|name| !self.productions.contains_key(name))
            && let Some(id) = procedural.find(name)
        {
            self.productions.insert(name, session.production_text(id, &[]).into());
        }
        0
    }

    fn note_conflict(&mut self, session: &Session, now: f64) -> usize {
        let mut rivals: Vec<_> = session.mind.procedural.conflict_set().collect();
        let count = rivals.len();
        if count == 0 && self.conflicts.iter().next_back().is_some_and(|last| last.2 == 0) {
            return 0;
        }
        // A tie goes to the last.
        rivals.reverse();
        rivals.sort_by(|a, b| b.1.total_cmp(&a.1));
        rivals.truncate(MAX_RIVALS);
        self.conflicts.push((now, rivals, count, None));
        count.clamp(1, MAX_RIVALS)
    }

    /// The log of what has been noted, which needs nothing of the mind.
    pub fn log(&self, session: &Session) -> RunLog {
        fn all<T: Clone>(items: &Paged<T>) -> Vec<T> {
            items.iter().cloned().collect()
        }
        let (name, [start, end]) = (|symbol| session.symbols.lower(symbol), self.span.map(seconds));
        let conflicts = self.conflicts.iter().map(|(time, rivals, count, selected)| {
            (*time, rivals.iter().map(|&(rule, utility)| (name(rule), utility + 0.0)).collect(), *count, *selected)
        });
        RunLog {
            number: self.number,
            model: self.model.clone(),
            start,
            end,
            mind: self.mind.log_until(session, end),
            productions: self.productions.iter().map(|(rule, text)| (name(*rule), text.clone())).collect(),
            conflicts: conflicts.collect(),
            retrievals: all(&self.retrievals),
            screens: all(&self.screens),
            visicons: all(&self.visicons),
            bodies: all(&self.bodies),
            responses: all(&self.responses),
            bold: self.bold.log(session),
        }
    }
}

/// A text in lower case, but for the strings in it.
fn with_names_lowered(text: &str) -> String {
    let part = |(part, at): (&str, usize)| if at % 2 == 0 { part.to_lowercase() } else { part.to_owned() };
    text.split('"').zip(0..).map(part).collect::<Vec<_>>().join("\"")
}
