//! Experiments that pause at each `run`, so that the caller runs the events.
//!
//! Invariant: a paused session is a plain value. It can be looked into, changed and cloned, and each clone goes on alone.

use mindfield_grammar::Source;

use super::Stop;
use crate::core::Millis;
use crate::lisp::{Result, Session, Value};

/// How far an evaluation has come.
#[derive(Clone, Debug)]
pub enum Evaluation {
    /// A `run` command waits for its events. Run them, and then call [`Session::resume_evaluation`].
    Paused {
        /// The time of the last events to run.
        limit: Millis,
        /// Whether only the next event is wanted.
        single: bool,
    },
    /// It has ended, with the last form's value.
    Done(Result<Value>),
}

impl Stop {
    /// How it travels through the functions that a pause interrupts.
    pub(in crate::core) fn to_value(self) -> Value {
        Value::Int(self as i64)
    }

    pub(in crate::core) fn from_value(value: Value) -> Self {
        [Self::TimeLimit, Self::Refused, Self::Break]
            .into_iter()
            .find(|it| it.to_value() == value)
            .unwrap_or(Self::NoEvents)
    }
}

impl Session {
    /// As [`Session::load_source`], but each `run` command pauses. One that is called from a hook, a macro or another
    /// language runs straight through.
    ///
    /// ```
    /// use mindfield_runtime::{Evaluation, Session, Source};
    ///
    /// let mut session = Session::new();
    /// let task = Source::new("task", "(define-model m) (dotimes (trial 2 (mp-time)) (run-full-time 1))");
    /// let mut evaluation = session.begin_evaluation(&task);
    /// while let Evaluation::Paused { limit, .. } = evaluation {
    ///     session = session.clone();
    ///     let stop = session.run_events(limit, |_| Ok(true)).map(|run| run.stop);
    ///     evaluation = session.resume_evaluation(stop);
    /// }
    /// assert_eq!(session.now(), 2000);
    /// ```
    pub fn begin_evaluation(&mut self, source: &Source) -> Evaluation {
        let result = self.load_pausably(source);
        self.evaluation(result)
    }

    /// Goes on from a pause, given how its run came out. An error unwinds the evaluation from there.
    pub fn resume_evaluation(&mut self, stop: Result<Stop>) -> Evaluation {
        let result = self.resume(stop.map(Stop::to_value));
        self.evaluation(result)
    }

    fn evaluation(&mut self, result: Option<Result<Value>>) -> Evaluation {
        self.console.flush();
        let (limit, single) = self.kernel.running.wanted;
        result.map_or(Evaluation::Paused { limit, single }, Evaluation::Done)
    }

    /// Whether another will run the events of a `run` command. One that cannot start is refused in the usual way.
    #[inline]
    pub(in crate::core) fn is_conducted(&self) -> bool {
        (self.can_pause() || self.console.host().is_some_and(|host| host.conducts()))
            && !self.is_running()
            && !self.is_defining()
    }

    /// Has that other run the events, and gives the [`Stop`].
    pub(in crate::core) fn hand_over(&mut self, limit: Millis, single: bool) -> Result<Value> {
        match self.console.host().filter(|_| !self.can_pause()).cloned() {
            Some(host) => host.conduct(self, limit, single).map(Stop::to_value),
            None => {
                self.kernel.running.wanted = (limit, single);
                Err(self.pause())
            }
        }
    }
}
