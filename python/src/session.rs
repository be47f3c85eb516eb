//! A session that Python owns, and the way back from it into Python.
//!
//! A call takes the session out of its [`Core`], so that no lock is held while it runs. A callback lends it back, by
//! swapping it with a spare, so that Python can use the same object in the middle of a run.
//!
//! Invariant: the Lisp heap, which forks share, holds no Python object. Each `Core` has references of its own to the
//! functions that its session may call, and shows them to Python's garbage collector.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use mindfield::debugger::Link;
use mindfield::live::Participant;
use mindfield::pages::Replay;
use mindfield_runtime::lisp::External;
use mindfield_runtime::modules::replay::{self, Selection};
use mindfield_runtime::modules::window::{self, Person};
use mindfield_runtime::{Diagnostic, Error, Host, Millis, Random, Session, Stop, Symbol, Value};
use mindfield_study::cell::Cell;
use mindfield_study::model::{apply_setting, fresh_seed, read_model};
use mindfield_study::tidy::{Kind, Recorder};
use pyo3::exceptions::PyRuntimeError;
use pyo3::gc::{PyTraverseError, PyVisit};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use crate::debugging::Debugging;
use crate::desk::PythonDesk;
use crate::errors::raise;
use crate::signals::POLL_INTERVAL;
use crate::slots::{Key, Slots};
use crate::values::{self, Owner};

type Table = Arc<Recorder<Vec<Vec<Cell>>>>;

thread_local! {
    /// The sessions that this thread is inside, the innermost last. Forks share their callbacks, which learn from
    /// this whose run they are in.
    static CALLERS: RefCell<Vec<Py<Core>>> = const { RefCell::new(Vec::new()) };
    /// The exception that is on its way out through Lisp.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct State {
    session: Option<Box<Session>>,
    /// The thread that is using the session.
    user: Option<ThreadId>,
    spares: Vec<Session>,
    tables: Vec<Table>,
    /// Whether it is a fork, whose open files are its original's to finish.
    is_fork: bool,
    has_failed: bool,
    /// The debugger, unless it has the session at the moment, and its link even then.
    debugging: Option<Box<Debugging>>,
    link: Option<Arc<Link>>,
}

impl Drop for State {
    fn drop(&mut self) {
        if let Some(session) = self.session.as_mut().filter(|_| !self.is_fork && !self.has_failed) {
            // There is nobody left to tell, and the text of a file that cannot be finished stays beside it.
            _ = session.commit_files();
        }
    }
}

/// The base of `mindfield.Session`, which must define `_print`, `_warn`, `_is_attended` and `_invite`.
#[pyclass(subclass, frozen, module = "mindfield._native")]
#[derive(Default)]
pub struct Core {
    state: Mutex<State>,
    functions: Slots<Py<PyAny>>,
    objects: Slots<()>,
}

impl Owner for Core {
    fn objects(&self) -> &Slots<()> {
        &self.objects
    }

    fn function(&self, function: &Bound<PyAny>) -> Option<Arc<dyn External>> {
        Some(Arc::new(Callback(self.functions.insert(function.clone().unbind()))))
    }
}

/// A session that is out of its [`Core`], and goes back however the work ends.
struct Taken<'a> {
    core: &'a Core,
    session: Option<Box<Session>>,
    earlier_user: Option<ThreadId>,
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        let caller = CALLERS.with_borrow_mut(Vec::pop);
        let mut state = self.core.state();
        (state.session, state.user) = (self.session.take(), self.earlier_user);
        drop((state, caller));
    }
}

impl Core {
    /// Lets Python use a session of the caller's through this object, which has none of its own, while `work` lasts.
    pub fn lend<T>(this: &Bound<Self>, session: &mut Session, work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        // The session itself goes, since a clone would leave its guide behind.
        let spare = session.clone();
        this.get().state().session = Some(Box::new(std::mem::replace(session, spare)));
        let result = work();
        let returned = this.get().state().session.take();
        *session = *returned.ok_or_else(|| PyRuntimeError::new_err("the session is still in use by another thread"))?;
        result
    }

    /// Gives the debugger its turn, if there is one. Says how the run has ended, if it has.
    fn visit(&self, session: &mut Session, run: Option<(Millis, bool)>) -> Option<mindfield_runtime::Result<Stop>> {
        let mut debugging = self.state().debugging.take()?;
        let (ended, stays) = debugging.visit(session, run);
        let mut state = self.state();
        (state.link, state.debugging) = stays.then(|| (debugging.link.clone(), debugging)).unzip();
        ended
    }

    /// Adds a person's key or click to the table of responses, if one is kept.
    pub fn note_response(&self, row: Vec<Cell>) {
        self.state().tables.last().into_iter().for_each(|table| table.filling().rows.push(row.clone()));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(this: &Bound<Self>, work: impl FnOnce(&mut Session) -> PyResult<T>) -> PyResult<T> {
        let (core, thread) = (this.get(), std::thread::current().id());
        let mut state = core.state();
        let is_free = state.user.is_none_or(|user| user == thread);
        let session = state.session.take_if(|_| is_free);
        let session =
            session.ok_or_else(|| PyRuntimeError::new_err("the session is in use; give each thread a fork"))?;
        let mut taken = Taken { core, session: None, earlier_user: state.user.replace(thread) };
        drop(state);
        CALLERS.with_borrow_mut(|callers| callers.push(this.clone().unbind()));
        let is_outermost = taken.earlier_user.is_none();
        let session = taken.session.insert(session);
        let start = session.now();
        let mut result = work(session);
        if is_outermost && session.now() > start {
            // The model has run, so a variable that was fixed has had its chance.
            result = result.and_then(|value| session.check_overrides().map(|()| value).map_err(raise));
        }
        session.console.flush();
        let result = RAISED.take().map_or(result, Err);
        core.state().has_failed = result.is_err();
        result
    }
}

#[pymethods]
impl Core {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<PyTuple>, _keywords: Option<&Bound<PyDict>>) -> Self {
        Self::default()
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        self.functions.try_for_each(|function| visit.call(function))
    }

    fn __clear__(&self) {
        self.functions.clear();
    }

    fn _open(&self, real_time: bool, is_eager: bool) -> PyResult<()> {
        // Copies share all that they do not change, which is most of a session.
        static EMPTY: LazyLock<Mutex<Session>> = LazyLock::new(Mutex::default);
        let mut session = Box::new(EMPTY.lock().unwrap_or_else(PoisonError::into_inner).clone());
        (session.options.default_seed, session.options.real_time) = (fresh_seed(), real_time);
        let person = Arc::new(Participant::new(PythonDesk, is_eager));
        window::seat(&mut session, person.clone());
        session.console.set_host(Some(Arc::new(PythonHost { real_time, person, looked: Mutex::new(Instant::now()) })));
        let mut state = self.state();
        if state.user.is_some() {
            return Err(PyRuntimeError::new_err("the session is in use"));
        }
        state.session = Some(session);
        Ok(())
    }

    fn _copy_to(this: &Bound<Self>, fork: &Self) -> PyResult<()> {
        if this.get().state().user.is_some() {
            return Err(PyRuntimeError::new_err("a session cannot be forked during a run; fork it before or after"));
        }
        let mut session = Self::with(this, |session| Ok(Box::new(session.clone())))?;
        let tables: Vec<Table> = this.get().state().tables.iter().map(|table| Arc::new((**table).clone())).collect();
        session.clear_sinks();
        tables.iter().for_each(|table| session.add_sink(table.clone()));
        fork.functions.copy_from(&this.get().functions, |function| function.clone_ref(this.py()));
        fork.objects.copy_from(&this.get().objects, |()| ());
        let mut state = fork.state();
        (state.session, state.tables, state.is_fork) = (Some(session), tables, true);
        Ok(())
    }

    fn _load(this: &Bound<Self>, file: PathBuf) -> PyResult<()> {
        Self::with(this, |session| this.py().detach(|| read_model(session, &file)).map_err(raise))
    }

    fn _eval<'py>(this: &Bound<'py, Self>, text: &str) -> PyResult<Bound<'py, PyList>> {
        Self::with(this, |session| values::evaluate(this.py(), session, this.get(), |session| session.eval(text)))
    }

    fn _call<'py>(this: &Bound<'py, Self>, name: &str, arguments: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        Self::with(this, |session| {
            let result = values::call(session, name, arguments, this.get());
            session.flush_files().map_err(raise).and(result)
        })
    }

    fn _remote<'py>(
        this: &Bound<'py, Self>,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        Self::with(this, |session| {
            let result = crate::remote::call(session, name, arguments, this.get());
            session.flush_files().map_err(raise).and(result)
        })
    }

    /// Runs for a time that is not first cut to a single float. Gives the milliseconds that passed, if it ran.
    fn _run(this: &Bound<Self>, seconds: f64, full_time: bool) -> PyResult<Option<Millis>> {
        Self::with(this, |session| {
            let (command, start) = (Symbol::of(if full_time { "RUN-FULL-TIME" } else { "RUN" }), session.now());
            let ran = this.py().detach(|| session.call(command.into(), &[Value::double(seconds)]));
            let ran = session.flush_files().and(ran).map_err(raise)?;
            Ok(ran.is_true().then(|| session.now() - start))
        })
    }

    /// Fixes a parameter in every model, as `set=` does.
    fn _fix(this: &Bound<Self>, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        Self::with(this, |session| {
            let (name, value) = (session.symbols.read(name), values::to_lisp(session, value, this.get(), 0)?);
            session.check_parameter(name.into(), value, [None; 2]).map_err(|refusal| raise(refusal.warning))?;
            session.override_parameter(name, value).map_err(raise)
        })
    }

    fn _release(this: &Bound<Self>, name: &str) -> PyResult<()> {
        Self::with(this, |session| {
            let name = session.symbols.read(name);
            session.release_override(name);
            Ok(())
        })
    }

    fn _parameter_name(this: &Bound<Self>, name: String) -> PyResult<String> {
        Self::with(this, |session| values::parameter_name(session, name))
    }

    fn _choose(this: &Bound<Self>, model: Option<&str>) -> PyResult<()> {
        Self::with(this, |session| {
            let name = model.map(|model| session.symbols.read(model));
            let mind = name.map(|name| session.known_model(name.into())).transpose().map_err(raise)?;
            session.choose_model(mind);
            Ok(())
        })
    }

    fn _change(this: &Bound<Self>, seed: Option<u64>, set: Vec<String>) -> PyResult<()> {
        Self::with(this, |session| {
            seed.into_iter().for_each(|seed| session.override_seed(seed));
            set.iter().try_for_each(|setting| apply_setting(session, setting)).map_err(raise)
        })
    }

    fn _check_settings(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |session| session.check_overrides().map_err(raise))
    }

    /// Gives other streams to the models, present and to come, whose seeds were left to chance.
    fn _renew_chance(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |session| {
            let fresh = fresh_seed();
            let earlier = std::mem::replace(&mut session.options.default_seed, fresh);
            let renew = |session: &mut Session| {
                // Such seeds count up from the default, which is too long for a file to have named by accident.
                if let Ok(number) = u32::try_from(session.mind.random.position().0.wrapping_sub(earlier)) {
                    session.mind.random = Random::new(fresh + u64::from(number), 0);
                }
                Ok(())
            };
            session.for_each_model(renew).map_err(raise)
        })
    }

    fn _record(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |session| {
            let kinds = [Kind::Firings, Kind::Retrievals, Kind::Responses];
            let tables: Vec<Table> = kinds.map(|kind| Arc::new(Recorder::new(kind, Vec::new()))).into();
            session.clear_sinks();
            tables.iter().for_each(|table| session.add_sink(table.clone()));
            this.get().state().tables = tables;
            replay::start(session, Selection::default()).map_err(raise)
        })
    }

    /// Has the debugger take over `now`, or else at the next run.
    fn _debug(this: &Bound<Self>, now: bool) -> PyResult<()> {
        Self::with(this, |session| {
            if this.get().state().link.is_none()
                && let Some(host) = session.console.host()
            {
                let (debugging, mut state) = (Debugging::new(host.clone()).map_err(raise)?, this.get().state());
                (state.link, state.debugging) = (Some(debugging.link.clone()), Some(Box::new(debugging)));
            }
            now.then(|| this.get().visit(session, None));
            Ok(())
        })
    }

    fn _is_debugged(&self) -> bool {
        self.state().link.is_some()
    }

    fn _ask(this: &Bound<Self>, command: &str) -> PyResult<String> {
        Self::with(this, |session| Debugging::ask(session, command).map_err(raise))
    }

    fn _check(this: &Bound<Self>) -> PyResult<String> {
        Self::with(this, |session| Ok(crate::checking::findings("", &mindfield_language::check_session(session))))
    }

    /// The page of what has been recorded, or else of the present moment. None if there is no model.
    fn _replay(this: &Bound<Self>) -> PyResult<Option<String>> {
        Self::with(this, |session| {
            let record = replay::record(session);
            Ok(record.runs.last().map(|run| Replay::of_models(&run.model, &record, "").page()))
        })
    }

    fn _is_recording(&self) -> bool {
        !self.state().tables.is_empty()
    }

    fn _table(&self, index: usize) -> Option<String> {
        self.state().tables.get(index).map(|table| serde_json::json!(table.filling().rows).to_string())
    }
}

/// What stops Lisp while an exception waits to be raised.
pub fn halt() -> Option<Diagnostic> {
    RAISED.with_borrow(Option::is_some).then(|| Diagnostic::error("python::exception", "Python raised an exception"))
}

/// Does something in Python for the session that is running, unless an exception waits already.
pub fn in_python<T>(work: impl FnOnce(&Bound<Core>) -> PyResult<T>) -> Option<T> {
    Python::attach(|py| {
        let caller = CALLERS.with_borrow(|callers| callers.last().map(|caller| caller.bind(py).clone()));
        work(&caller.filter(|_| halt().is_none())?).map_err(|exception| RAISED.set(Some(exception))).ok()
    })
}

/// The debugger's link of the session that is running.
fn link() -> Option<Arc<Link>> {
    CALLERS.with_borrow(|callers| callers.last()?.get().state().link.clone())
}

/// Python as a session's host.
struct PythonHost {
    real_time: bool,
    /// A task takes its time while they watch it.
    person: Arc<Participant>,
    /// When Ctrl-C was last looked for.
    looked: Mutex<Instant>,
}

impl Host for PythonHost {
    fn print(&self, text: &str) {
        // What was printed ahead of an exception is still worth seeing.
        let waiting = RAISED.take();
        in_python(|core| core.call_method1("_print", (text,)).map(drop));
        waiting.into_iter().for_each(|exception| RAISED.set(Some(exception)));
    }

    fn warn(&self, warning: &Diagnostic) {
        in_python(|core| core.call_method1("_warn", (warning.code, &warning.message, warning.one_line())).map(drop));
    }

    fn interruption(&self) -> Option<Diagnostic> {
        let is_due = self.looked.lock().is_ok_and(|mut looked| {
            Some(Instant::now()).filter(|&now| now > *looked + POLL_INTERVAL).map(|now| *looked = now).is_some()
        });
        if is_due {
            in_python(|core| core.py().check_signals());
        }
        halt()
    }

    fn conducts(&self) -> bool {
        link().is_some()
    }

    fn conduct(&self, session: &mut Session, limit: Millis, single: bool) -> mindfield_runtime::Result<Stop> {
        let core = in_python(|core| Ok(core.clone().unbind()));
        let ended = core.and_then(|core| core.get().visit(session, Some((limit, single))));
        ended.unwrap_or_else(|| session.run_wanted(limit, single))
    }

    fn wait(&self, time: Duration) {
        let start = Instant::now();
        let waits = self.real_time || self.person.is_watching();
        while waits && start.elapsed() < time && self.interruption().is_none() {
            std::thread::sleep(time.saturating_sub(start.elapsed()).min(POLL_INTERVAL));
        }
    }
}

/// A Python function as a Lisp one. It is given the session, and then its arguments.
struct Callback(Key);

impl External for Callback {
    fn call(&self, session: &mut Session, arguments: &[Value]) -> mindfield_runtime::Result<Value> {
        link().map_or(Ok(()), |link| link.call_out()).map_err(Error::Halt)?;
        session.console.flush();
        let call = |session: &mut Session| in_python(|core| self.call_in(core, session, arguments));
        // Whichever model the function chooses, the event goes on in its own.
        let values = session.with_mind(session.mind.id, call);
        let stopped = || halt().unwrap_or_else(|| Diagnostic::error("python::absent", "Python is not running this"));
        values.map(|values| session.lisp.values(&values)).ok_or_else(|| Error::Halt(stopped()))
    }
}

impl Callback {
    fn call_in(&self, core: &Bound<Core>, session: &mut Session, arguments: &[Value]) -> PyResult<Vec<Value>> {
        let function = core.get().functions.get(&self.0, |function| function.bind(core.py()).clone());
        let function = function.ok_or_else(|| PyRuntimeError::new_err("the function belongs to another session"))?;
        let arguments = values::all_to_python(core.py(), session, arguments, core.get())?;
        arguments.insert(0, core)?;
        let spare = core.get().state().spares.pop().unwrap_or_else(|| session.clone());
        core.get().state().session = Some(Box::new(std::mem::replace(session, spare)));
        let result = function.call1(arguments.to_tuple());
        {
            let mut state = core.get().state();
            let spare = state.session.take().map(|lent| std::mem::replace(session, *lent));
            state.spares.extend(spare);
        }
        match result? {
            several if several.is_instance_of::<PyTuple>() => values::all_to_lisp(session, &several, core.get()),
            one => Ok(vec![values::to_lisp(session, &one, core.get(), 0)?]),
        }
    }
}
