//! How long the debugger takes to go back after a million firings, and how much it keeps.
//!
//! Run it with `cargo bench --bench back`.

use std::time::Instant;

use mindfield::debugger::{Debugger, Link, Options};
use mindfield_grammar::Diagnostic;

/// A noisy model that retrieves in every other firing, and never stops.
const MODEL: &str = "
(define-model ring
  (sgp :v nil :esc t :egs 0.5 :ans 0.3 :rt -10 :lf 0.02 :seed (1 0))
  (chunk-type link from to)
  (chunk-type walk at step)
  (define-chunks ask wait)
  (add-dm (from 1 to 2) (from 1 to 3) (from 2 to 3) (from 2 to 1) (from 3 to 1))
  (p ask =goal> at =here step ask ==> =goal> step wait +retrieval> from =here)
  (p ask-at-random =goal> step ask ==> =goal> step wait +retrieval> - from nil)
  (p follow =goal> step wait =retrieval> to =there ==> =goal> at =there step ask)
  (goal-focus (at 1 step ask)))";

/// The memory that the process holds, where the system tells.
fn resident() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).map_or("unknown", str::trim).to_owned()
}

fn main() -> Result<(), Diagnostic> {
    let mut debugger = Debugger::open(None, Options::default(), Link::new(drop))?;
    debugger.execute(MODEL)?;
    let started = Instant::now();
    for milestone in [100_000, 1_000_000] {
        while debugger.position().firings < milestone {
            debugger.execute("run 500")?;
        }
        let (firings, kept, seconds) =
            (debugger.position().firings, debugger.checkpoints(), started.elapsed().as_secs_f64());
        println!("{firings} firings in {seconds:.1} s: {kept} checkpoints, {} resident", resident());
    }
    for command in ["back", "back", "back 1000", "back 100000", "back 500000", "goto 0"] {
        let started = Instant::now();
        debugger.execute(command)?;
        println!(
            "{command:12} {:8.1} ms, to firing {}",
            started.elapsed().as_secs_f64() * 1e3,
            debugger.position().firings
        );
    }
    Ok(())
}
