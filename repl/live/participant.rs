//! A person who does a laboratory task in a browser.
//!
//! Each change of the windows is a numbered screen, stamped with the task's clock. The page reports a key or a click
//! with the screen that it was showing and the time since it drew that screen, so neither the way there nor the way
//! back is part of a response time.
//!
//! Invariant: once the windows have been shown, the clock stands still while no tab is open.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Millis;
use mindfield_runtime::modules::window::{Input, Person, WindowView};
use mindfield_study::cell::Cell;
use serde::Deserialize;

use super::server::{Event, Server, lock};

/// How long one call waits. A task that watches the clock sees it in steps of about this.
const NAP: Duration = Duration::from_millis(1);

/// Whether `MINDFIELD_PERSON` says that a person is there, or that none is.
pub fn is_asked_for() -> Option<bool> {
    std::env::var_os("MINDFIELD_PERSON").filter(|value| !value.is_empty()).map(|value| value != "0")
}

/// What a [`Participant`] needs of the program that runs the task.
pub trait Desk: Send + Sync {
    /// Whether a person is there to be asked.
    fn is_attended(&self) -> bool;

    /// Tells them where the page is.
    fn invite(&self, address: &str);

    /// Takes a row for the table of responses.
    fn note_response(&self, row: Vec<Cell>);
}

#[derive(Deserialize)]
struct Report {
    screen: usize,
    /// Milliseconds since the page drew that screen.
    after: f64,
    #[serde(flatten)]
    input: Reported,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reported {
    Key(String),
    Click(String, [i32; 2]),
}

/// Real time, less the pauses.
struct Clock {
    banked: Duration,
    since: Option<Instant>,
}

impl Clock {
    fn elapsed(&self) -> Duration {
        self.banked + self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn millis(&self) -> Millis {
        self.elapsed().as_millis() as Millis
    }

    fn set_running(&mut self, is_running: bool) {
        if self.since.is_some() != is_running {
            *self = Self { banked: self.elapsed(), since: is_running.then(Instant::now) };
        }
    }
}

struct State {
    server: Option<Server>,
    windows: Vec<WindowView>,
    /// When each screen was made.
    screens: Vec<Millis>,
    inputs: VecDeque<(Millis, Input)>,
    clock: Clock,
    /// The time of the input whose monitors are running.
    held: Option<Millis>,
    /// The present run, when it began, and whether the task has waited for the person in it.
    run: (i64, Millis, bool),
}

impl State {
    fn send_screen(&mut self) {
        let Some(server) = &self.server else { return };
        server.send(serde_json::json!({ "screen": self.screens.len(), "windows": self.windows }).to_string());
        self.screens.push(self.clock.millis());
    }

    /// Takes what the page has sent, waiting up to `time` for the first of it. Says whether a tab is open.
    fn listen(&mut self, mut time: Duration) -> bool {
        while let Some(event) = self.server.as_ref().and_then(|server| server.receive(std::mem::take(&mut time))) {
            match event {
                Event::Opened => self.send_screen(),
                Event::Message(text) => self.inputs.extend(self.read(&text)),
            }
        }
        let is_open = self.server.as_ref().is_some_and(Server::is_open);
        self.clock.set_running(is_open);
        is_open
    }

    fn read(&self, text: &str) -> Option<(Millis, Input)> {
        let Report { screen, after, input } = serde_json::from_str(text).ok()?;
        let input = match input {
            Reported::Key(key) => Input::Key(key),
            Reported::Click(title, at) => Input::Click(title, at.map(f64::from)),
        };
        Some((self.screens.get(screen)?.saturating_add(after.max(0.0).round() as Millis), input))
    }
}

/// A person at a browser. No page is served until a task asks for them.
pub struct Participant {
    desk: Box<dyn Desk>,
    /// Whether the page opens with the first visible window, and not only when the task first waits.
    is_eager: bool,
    state: Mutex<State>,
}

impl Participant {
    /// Someone who may be at this desk. If `is_eager`, they are.
    pub fn new(desk: impl Desk + 'static, is_eager: bool) -> Self {
        let clock = Clock { banked: Duration::ZERO, since: Some(Instant::now()) };
        let (windows, screens, inputs) = Default::default();
        let state = State { server: None, windows, screens, inputs, clock, held: None, run: (1, 0, false) };
        Self { desk: Box::new(desk), is_eager, state: Mutex::new(state) }
    }

    /// Whether the page has been served.
    pub fn has_begun(&self) -> bool {
        lock(&self.state).server.is_some()
    }

    /// Tells the page that the task is over.
    pub fn dismiss(&self) {
        lock(&self.state).server = None;
    }
}

impl Person for Participant {
    fn is_there(&self) -> bool {
        self.is_eager || self.desk.is_attended()
    }

    fn is_watching(&self) -> bool {
        self.is_eager || self.has_begun()
    }

    fn show(&self, windows: Vec<WindowView>) -> Result<(), Diagnostic> {
        if !self.has_begun() && !windows.is_empty() {
            lock(&self.state).clock.set_running(false);
            let server = Server::start(mindfield_pages::live_page("task"))?;
            self.desk.invite(&server.address());
            lock(&self.state).server = Some(server);
        }
        let mut state = lock(&self.state);
        if state.windows != windows {
            state.windows = windows;
            state.send_screen();
        }
        Ok(())
    }

    fn is_ready(&self) -> bool {
        let mut state = lock(&self.state);
        state.server.is_none() || state.windows.is_empty() || state.listen(Duration::ZERO) || state.listen(NAP)
    }

    fn next_input(&self) -> Option<Input> {
        let mut state = lock(&self.state);
        state.run.2 = true;
        if state.inputs.is_empty() {
            state.listen(NAP);
        }
        let (time, input) = state.inputs.pop_front()?;
        state.held = Some(time);
        let (run, start, _) = state.run;
        drop(state);
        let (kind, response, at) = match &input {
            Input::Key(key) => ("key", key.as_str(), [Cell::Nil, Cell::Nil]),
            Input::Click(_, at) => ("click", "index", at.map(|pixels| Cell::Integer(pixels as i64))),
        };
        let when = [Cell::Integer(run), Cell::Nil, Cell::Number((time - start) as f64 / 1e3)];
        let what = [kind, response].map(|text| Cell::Text(text.to_owned()));
        self.desk.note_response([&when[..], &what, &at].concat());
        Some(input)
    }

    fn release_clock(&self) {
        lock(&self.state).held = None;
    }

    fn time(&self) -> Millis {
        let state = lock(&self.state);
        state.held.unwrap_or_else(|| state.clock.millis())
    }

    fn note_reset(&self) {
        let mut state = lock(&self.state);
        state.run = (state.run.0 + i64::from(state.run.2), state.clock.millis(), false);
    }
}
