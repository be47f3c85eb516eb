//! Runs random Lisp programs in mindfield and in SBCL, and compares their values.
//!
//! ```text
//! cargo run -p mindfield-runtime --example programs -- [COUNT [FILE]]
//! ```
//!
//! `FILE` gets SBCL's answers. `tests/programs.out` was made so.

mod generate;

use std::error::Error;
use std::process::{Command, ExitCode};

use mindfield_runtime::{Diagnostic, Session};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let count = std::env::args().nth(1).map_or(Ok(1000), |count| count.parse())?;
    let mut draws = rand_mt::Mt::new(1);
    let mut choose = |limit| draws.next_u32() as usize % limit;
    let programs: Vec<_> = (0..count).map(|_| format!("(show '{})\n", generate::program(&mut choose))).collect();

    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, [generate::PRELUDE, "(setq *evaluator-mode* :interpret)", &programs.concat()].concat())?;
    let peer = Command::new("sbcl").arg("--script").arg(file.path()).output();
    let peer = peer.map_err(|cause| format!("cannot run `sbcl`: {cause}"))?;
    let answers = String::from_utf8(peer.stdout)?;
    if answers.lines().count() != count {
        eprintln!(
            "SBCL stopped after {} programs:\n{}",
            answers.lines().count(),
            String::from_utf8_lossy(&peer.stderr)
        );
        return Ok(ExitCode::FAILURE);
    }
    if let Some(path) = std::env::args().nth(2) {
        std::fs::write(path, &answers)?;
    }

    let (mut session, mut differing) = (Session::new(), 0);
    session.eval(generate::PRELUDE).map_err(|fault| Diagnostic::from(fault).one_line())?;
    for (program, wanted) in programs.iter().zip(answers.lines()) {
        let shown = session.eval(program).map(|_| session.console.take_text());
        let got = shown.unwrap_or_else(|fault| Diagnostic::from(fault).one_line());
        if got.trim_end() != wanted {
            println!("{program}  SBCL:      {wanted}\n  mindfield: {got}");
            differing += 1;
        }
    }
    println!("{} programs agree, and {differing} differ", count - differing);
    Ok(ExitCode::from(u8::from(differing > 0)))
}
