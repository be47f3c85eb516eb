//! The native half of the Python package: conversions and hand-overs, with no logic of its own.
//!
//! Invariant: the GIL is released while anything runs, and Ctrl-C is looked for meanwhile. Structured data crosses
//! as JSON. The package's Python files give all this its public shape; `_native.pyi` describes it.

mod checking;
mod command;
mod debugging;
mod desk;
mod engine;
mod errors;
mod learning;
mod likelihood;
mod remote;
mod session;
mod signals;
mod simulation;
mod slots;
mod study;
mod task;
mod values;

use pyo3::prelude::*;

use self::errors::Error;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<likelihood::Trials>()?;
    module.add_class::<engine::Minds>()?;
    module.add_class::<learning::Episode>()?;
    module.add_class::<learning::Episodes>()?;
    module.add_class::<learning::Task>()?;
    module.add_class::<session::Core>()?;
    module.add_class::<simulation::Simulation>()?;
    module.add_class::<study::Study>()?;
    module.add_class::<values::LispObject>()?;
    module.add_function(wrap_pyfunction!(command::command, module)?)?;
    module.add_function(wrap_pyfunction!(engine::survey, module)?)?;
    module.add_function(wrap_pyfunction!(checking::check, module)?)?;
    module.add_function(wrap_pyfunction!(checking::is_unfinished, module)?)?;
    module.add_function(wrap_pyfunction!(study::work, module)?)?;
    module.add_function(wrap_pyfunction!(study::fit, module)?)
}
