//! Tidy tables of what models do: one row for each firing, retrieval or response.
//!
//! Every row starts with the run, which counts from 1 and goes up when the clock goes back at a reset, the model,
//! and the time in seconds.

use std::sync::{Mutex, MutexGuard};

use mindfield_runtime::chunk::{Op, Spec};
use mindfield_runtime::declarative::Retrieved;
use mindfield_runtime::event::Event;
use mindfield_runtime::modules::blending::Blend;
use mindfield_runtime::trace::Sink;
use mindfield_runtime::{Millis, Session, Value};

use crate::cell::{self, Cell};
use crate::format::field;
use crate::output::Draft;

/// A kind of table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Productions that fired.
    Firings,
    /// Retrievals and blends that ended, with a chunk or with a failure.
    Retrievals,
    /// Keys that were pressed, words that were spoken, and clicks.
    Responses,
}

impl Kind {
    /// The headings of its columns.
    fn headings(self) -> Vec<Cell> {
        let own = match self {
            Self::Firings => "production",
            Self::Retrievals => {
                "requested latency request chunk activation base_level spreading mismatch noise threshold candidates buffer"
            }
            Self::Responses => "kind response x y",
        };
        ["run", "model", "time"].into_iter().chain(own.split(' ')).map(|name| Cell::Text(name.to_owned())).collect()
    }

    /// Its own cells, if the event belongs in it.
    fn cells(self, session: &Session, event: &Event) -> Option<Vec<Cell>> {
        match self {
            Self::Firings => Some(vec![Cell::Text(session.symbols.lower(event.fired()?))]),
            Self::Retrievals => match event.retrieved() {
                Some(retrieved) => retrieval(session, retrieved),
                None => Blend::ended_by(session, event).map(|it| blend(session, it)),
            },
            Self::Responses => response(session, event),
        }
    }
}

fn seconds(time: Millis) -> Cell {
    Cell::Number(time as f64 / 1000.0)
}

fn tests(session: &Session, spec: &Spec) -> Cell {
    let tests = spec.tests.iter().map(|test| {
        let modifier = (test.op != Op::Equal).then(|| test.op.symbol());
        let words = modifier.into_iter().chain([test.slot]).map(|word| session.symbols.lower(word));
        words.chain([session.shown(test.value)]).collect::<Vec<_>>().join(" ")
    });
    Cell::Text(tests.collect::<Vec<_>>().join(" "))
}

fn single(session: &Session, number: f32) -> Cell {
    // Adding zero drops the sign of a negative one.
    Cell::of(session, Value::single(number + 0.0))
}

/// The chunk is given by its blended slots, and the activation is that of the whole, which has no parts.
fn blend(session: &Session, blend: &Blend) -> Vec<Cell> {
    let chunk = blend.result.as_ref().map_or(Cell::of(session, Value::Nil), |result| tests(session, result));
    let before = [seconds(blend.time), seconds(blend.latency), tests(session, &blend.request), chunk];
    let mut parts = <[Cell; 5]>::default();
    parts[0] = blend.activation.map(|it| single(session, it)).unwrap_or_default();
    let count = Cell::Integer(blend.candidates(session).len() as i64);
    [&before[..], &parts, &[single(session, blend.threshold), count, Cell::Text("blending".to_owned())]].concat()
}

/// The activation is that of the chunk, or after a failure that of the best candidate.
fn retrieval(session: &Session, Retrieved { chunk, .. }: Retrieved) -> Option<Vec<Cell>> {
    let (retrieval, number) = (session.last_retrieval()?, |number| single(session, number));
    let best = retrieval.candidates.iter().find(|candidate| chunk.is_none_or(|chunk| chunk == candidate.chunk));
    let parts = best
        .and_then(|best| best.activation)
        .map(|parts| [parts.total(), parts.base_level, parts.spreading, parts.mismatch, parts.noise].map(number));
    let request = tests(session, &retrieval.request);
    let before = [seconds(retrieval.time), seconds(retrieval.latency), request, Cell::of(session, chunk.into())];
    let after = [
        number(retrieval.threshold),
        Cell::Integer(retrieval.candidates.len() as i64),
        Cell::Text("retrieval".to_owned()),
    ];
    Some([&before[..], &parts.unwrap_or_default(), &after].concat())
}

fn response(session: &Session, event: &Event) -> Option<Vec<Cell>> {
    // These events list what their monitors are given: the model, and then the details.
    let detail = |place| session.lisp.items(event.arguments[0]).nth(place).unwrap_or_default();
    let (kind, response, at) = match event.kind.name {
        "output-key" => ("key", detail(1), Value::Nil),
        "output-speech" => ("speech", detail(1), Value::Nil),
        "click-mouse" => ("click", detail(2), detail(1)),
        "click-cursor" => ("click", detail(3), detail(2)),
        _ => return None,
    };
    let coordinate = |place| Cell::of(session, session.lisp.items(at).nth(place).unwrap_or_default());
    Some(vec![Cell::Text(kind.to_owned()), Cell::of(session, response), coordinate(0), coordinate(1)])
}

/// Where the rows of a table go.
pub trait Rows: Send {
    /// Takes a row.
    fn add(&mut self, row: Vec<Cell>);
}

impl Rows for Vec<Vec<Cell>> {
    fn add(&mut self, row: Vec<Cell>) {
        self.push(row);
    }
}

impl Rows for Option<Draft> {
    fn add(&mut self, row: Vec<Cell>) {
        // A column has one type, so a key such as `7` or `t` needs no quotes to tell it from a number or a flag.
        let bare = |cell: &Cell| match cell {
            Cell::Text(text) if text == "t" || cell::number(text).is_some() => text.clone(),
            other => field(other),
        };
        let line = row.iter().map(bare).collect::<Vec<_>>().join(",");
        self.iter_mut().for_each(|draft| draft.write_with(|out| writeln!(out, "{line}")));
    }
}

/// The rows of a table, and how far it has come.
#[derive(Clone)]
pub struct Filling<R> {
    /// The rows, the headings first.
    pub rows: R,
    run: i64,
    time: Millis,
}

/// A reader of the trace that fills one table.
pub struct Recorder<R> {
    kind: Kind,
    filling: Mutex<Filling<R>>,
}

impl<R: Rows> Recorder<R> {
    /// Starts a table with its headings.
    pub fn new(kind: Kind, mut rows: R) -> Self {
        rows.add(kind.headings());
        Self { kind, filling: Mutex::new(Filling { rows, run: 1, time: 0 }) }
    }

    /// The table so far.
    pub fn filling(&self) -> MutexGuard<'_, Filling<R>> {
        crate::lock(&self.filling)
    }
}

impl<R: Rows + Clone> Clone for Recorder<R> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, filling: Mutex::new(self.filling().clone()) }
    }
}

impl<R: Rows> Sink for Recorder<R> {
    fn event(&self, session: &Session, event: &Event) {
        let mut filling = self.filling();
        filling.run += i64::from(event.time() < filling.time);
        filling.time = event.time();
        if let Some(cells) = self.kind.cells(session, event) {
            let start =
                [Cell::Integer(filling.run), Cell::of(session, session.current_model().into()), seconds(event.time())];
            filling.rows.add(start.into_iter().chain(cells).collect());
        }
    }
}
