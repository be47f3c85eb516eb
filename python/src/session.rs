//! A session that Python owns, and the way back from it into Python.
//!
//! A call takes the session out of its [`Core`], so that no lock is held while it runs. A callback lends it back, by
//! swapping it with a spare, so that Python can use the same object in the middle of a run.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use mindfield::model::{ModelOptions, read_model};
use mindfield::tidy::{Kind, Recorder};
use mindfield_runtime::lisp::External;
use mindfield_runtime::{Diagnostic, Error, Host, Random, Session, Value};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use crate::values::{self, Callbacks};
use crate::{PATIENCE, raise};

type Table = Arc<Recorder<Vec<Vec<String>>>>;

thread_local! {
    /// The sessions that this thread is inside, the innermost last. Forks share their callbacks, which learn from
    /// this whose run they are in.
    static CALLERS: RefCell<Vec<Py<Core>>> = const { RefCell::new(Vec::new()) };
    /// The exception that is on its way out through Lisp.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Home {
    session: Option<Box<Session>>,
    /// The thread that is using the session.
    user: Option<ThreadId>,
    spares: Vec<Session>,
    tables: Vec<Table>,
}

/// The base of `mindfield.Session`, which must define `_print` and `_warn`.
#[pyclass(subclass, frozen, module = "mindfield._native")]
pub struct Core(Mutex<Home>);

/// A session that is out of its home, and goes back however the work ends.
struct Taken<'a> {
    core: &'a Core,
    session: Option<Box<Session>>,
    earlier_user: Option<ThreadId>,
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        let caller = CALLERS.with_borrow_mut(Vec::pop);
        let mut home = self.core.home();
        (home.session, home.user) = (self.session.take(), self.earlier_user);
        drop((home, caller));
    }
}

impl Core {
    fn home(&self) -> MutexGuard<'_, Home> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(this: &Bound<Self>, work: impl FnOnce(&mut Session) -> PyResult<T>) -> PyResult<T> {
        let (core, thread) = (this.get(), std::thread::current().id());
        let mut home = core.home();
        let is_free = home.user.is_none_or(|user| user == thread);
        let session = home.session.take_if(|_| is_free);
        let session =
            session.ok_or_else(|| PyRuntimeError::new_err("the session is in use; give each thread a fork"))?;
        let mut taken = Taken { core, session: None, earlier_user: home.user.replace(thread) };
        drop(home);
        CALLERS.with_borrow_mut(|callers| callers.push(this.clone().unbind()));
        let session = taken.session.insert(session);
        let result = work(session);
        session.console.flush();
        RAISED.take().map_or(result, Err)
    }
}

#[pymethods]
impl Core {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<PyTuple>, _keywords: Option<&Bound<PyDict>>) -> Self {
        Self(Mutex::default())
    }

    fn _open(&self, seed: Option<u64>, set: Vec<String>, real_time: bool) -> PyResult<()> {
        let mut session = Box::new(Session::new());
        ModelOptions { seed, set }.apply(&mut session).map_err(raise)?;
        session.options.real_time = real_time;
        session.console.set_host(Some(Arc::new(Interpreter { real_time, looked: Mutex::new(Instant::now()) })));
        let mut home = self.home();
        if home.user.is_some() {
            return Err(PyRuntimeError::new_err("the session is in use"));
        }
        home.session = Some(session);
        Ok(())
    }

    fn _copy_to(this: &Bound<Self>, fork: &Self) -> PyResult<()> {
        if this.get().home().user.is_some() {
            return Err(PyRuntimeError::new_err("a session cannot be forked during a run; fork it before or after"));
        }
        let mut session = Self::with(this, |session| Ok(Box::new(session.clone())))?;
        let tables: Vec<Table> = this.get().home().tables.iter().map(|table| Arc::new((**table).clone())).collect();
        session.clear_sinks();
        tables.iter().for_each(|table| session.add_sink(table.clone()));
        *fork.home() = Home { session: Some(session), tables, ..Home::default() };
        Ok(())
    }

    fn _load(this: &Bound<Self>, file: PathBuf) -> PyResult<()> {
        Self::with(this, |session| this.py().detach(|| read_model(session, &file)).map_err(raise))
    }

    fn _eval<'py>(this: &Bound<'py, Self>, text: &str) -> PyResult<Bound<'py, PyList>> {
        Self::with(this, |session| values::evaluate(this.py(), session, |session| session.eval(text)))
    }

    fn _call<'py>(this: &Bound<'py, Self>, name: &str, arguments: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        Self::with(this, |session| {
            let result = values::call(session, name, arguments, Callbacks::Allowed);
            session.flush_files().map_err(raise).and(result)
        })
    }

    fn _choose(this: &Bound<Self>, model: Option<&str>) -> PyResult<()> {
        Self::with(this, |session| {
            let name = model.map(|model| session.symbols.read(model));
            let mind = name.map(|name| session.known_model(name.into())).transpose().map_err(raise)?;
            session.choose_model(mind);
            Ok(())
        })
    }

    fn _reseed(this: &Bound<Self>, seed: u32) -> PyResult<()> {
        Self::with(this, |session| {
            let mut next = u64::from(seed);
            session.override_seed(next);
            session.lisp.seed_random(next);
            let reseed = |session: &mut Session| {
                session.mind.random = Random::new(next, 0);
                next += 1;
                Ok(())
            };
            session.for_each_model(reseed).map_err(raise)
        })
    }

    fn _record(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |session| {
            let kinds = [Kind::Firings, Kind::Retrievals, Kind::Responses];
            let tables: Vec<Table> = kinds.map(|kind| Arc::new(Recorder::new(kind, Vec::new()))).into();
            session.clear_sinks();
            tables.iter().for_each(|table| session.add_sink(table.clone()));
            this.get().home().tables = tables;
            Ok(())
        })
    }

    fn _table(&self, index: usize) -> Option<Vec<Vec<String>>> {
        self.home().tables.get(index).map(|table| table.filling().rows.clone())
    }

    fn _arguments(this: &Bound<Self>, command: &str) -> PyResult<Option<&'static str>> {
        Self::with(this, |session| Ok(session.registry().commands.get(command).map(|(_, command)| command.arguments)))
    }

    fn _parameters(this: &Bound<Self>) -> PyResult<Vec<[String; 3]>> {
        Self::with(this, |session| {
            let (name, parameters) = (|symbol| session.symbols.lower(symbol), session.registry().parameters.iter());
            Ok(parameters.map(|(&key, entry)| [name(key), name(entry.module), entry.help.to_string()]).collect())
        })
    }
}

/// What stops Lisp while an exception waits to be raised.
fn halt() -> Option<Diagnostic> {
    RAISED.with_borrow(Option::is_some).then(|| Diagnostic::error("python::exception", "Python raised an exception"))
}

/// Does something in Python for the session that is running, unless an exception waits already.
fn in_python<T>(work: impl FnOnce(&Bound<Core>) -> PyResult<T>) -> Option<T> {
    Python::attach(|py| {
        let caller = CALLERS.with_borrow(|callers| callers.last().map(|caller| caller.bind(py).clone()));
        work(&caller.filter(|_| halt().is_none())?).map_err(|exception| RAISED.set(Some(exception))).ok()
    })
}

/// Python as a session's host.
struct Interpreter {
    real_time: bool,
    /// When Ctrl-C was last looked for. Looking takes the GIL, which another thread may be slow to give up.
    looked: Mutex<Instant>,
}

impl Host for Interpreter {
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
            Some(Instant::now()).filter(|&now| now > *looked + PATIENCE).map(|now| *looked = now).is_some()
        });
        if is_due {
            in_python(|core| core.py().check_signals());
        }
        halt()
    }

    fn wait(&self, time: Duration) {
        let start = Instant::now();
        while self.real_time && start.elapsed() < time && self.interruption().is_none() {
            std::thread::sleep(time.saturating_sub(start.elapsed()).min(PATIENCE));
        }
    }
}

/// A Python function as a Lisp one. It is given the session, and then its arguments.
pub struct Callback(pub Py<PyAny>);

impl External for Callback {
    fn call(&self, session: &mut Session, arguments: &[Value]) -> mindfield_runtime::Result<Value> {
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
        let arguments = values::all_to_python(core.py(), session, arguments)?;
        arguments.insert(0, core)?;
        let spare = core.get().home().spares.pop().unwrap_or_else(|| session.clone());
        core.get().home().session = Some(Box::new(std::mem::replace(session, spare)));
        let result = self.0.bind(core.py()).call1(arguments.to_tuple());
        {
            let mut home = core.get().home();
            let spare = home.session.take().map(|lent| std::mem::replace(session, *lent));
            home.spares.extend(spare);
        }
        match result? {
            several if several.is_instance_of::<PyTuple>() => {
                values::all_to_lisp(session, &several, Callbacks::Allowed)
            }
            one => Ok(vec![values::to_lisp(session, &one, Callbacks::Allowed, 0)?]),
        }
    }
}
