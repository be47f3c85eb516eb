//! Embedding the runtime: loads the model file that is named on the command line, and prints what it printed.

use mindfield_runtime::{Diagnostic, Session};

fn main() -> Result<(), String> {
    let file = std::env::args().nth(1).ok_or("give a model file")?;
    let mut session = Session::new();
    let outcome = session.load_file(file.as_ref());
    print!("{}", session.console.take_text());
    for warning in session.console.take_warnings() {
        eprintln!("warning: {}", warning.one_line());
    }
    outcome.map(drop).map_err(|fault| Diagnostic::from(fault).one_line())
}
