//! How costs grow with size: each line is the cost at ten times the usual size, over the cost at the usual size.
//!
//! ```text
//! cargo bench -p mindfield-runtime --bench growth
//! ```

use std::hint::black_box;
use std::time::Instant;

use mindfield_runtime::{Result, Session};

const QUIET: &str = "(sgp :v nil :style-warnings nil :model-warnings nil :seed (1 0) :esc t)";

/// Four of `count` productions compete in each cycle, and the model wanders through them all.
fn rules(count: usize) -> String {
    format!(
        "(define-model m {QUIET} (sgp :egs 0.5) (chunk-type place at) (goal-focus (at 0))
           (dotimes (rule {count})
             (p-fct (list (intern (format nil \"R~d\" rule)) '=goal> 'at (floor rule 4)
                          '==> '=goal> 'at (mod (+ (* rule 7) (floor rule 4) 1) (/ {count} 4))))))"
    )
}

/// Each request selects five of `count` chunks, and names the key of the next.
fn memory(count: usize) -> String {
    format!(
        "(define-model m {QUIET} (sgp :bll 0.5 :lf 0 :rt -100) (chunk-type fact key next copy) (goal-focus (key 0))
           (dotimes (fact {count})
             (add-dm-fct `((key ,(floor fact 5) next ,(mod (+ (floor fact 5) 7919) (/ {count} 5)) copy ,(mod fact 5)))))
           (p start =goal> key =key ==> -goal> +retrieval> key =key)
           (p follow =retrieval> next =key ==> +retrieval> key =key))"
    )
}

/// `count` models count on one clock, each at its own pace.
fn models(count: usize) -> String {
    format!(
        "(dotimes (model {count})
           (define-model-fct (intern (format nil \"M~d\" model))
             `({QUIET} (sgp :dat ,(/ (+ 45 (mod model 11)) 1000)) (chunk-type tally at) (goal-focus (at 0))
               (p up =goal> at 0 ==> =goal> at 1) (p down =goal> at 1 ==> =goal> at 0))))"
    )
}

/// `count` models on one clock each walk a ring of twelve facts by noisy retrieval, and imagine each step.
fn walkers(count: usize) -> String {
    format!(
        "(dotimes (model {count})
           (define-model-fct (intern (format nil \"M~d\" model))
             `({QUIET} (sgp :seed (,(1+ model) 0) :bll 0.5 :ans 0.3 :lf 0.2 :rt -20) (chunk-type leg from to at)
               (dotimes (at 12) (add-dm-fct (list (list 'from at 'to (mod (1+ at) 12)))))
               (goal-focus (at 0))
               (p ask =goal> at =here ==> =goal> at nil +retrieval> from =here)
               (p walk =goal> at nil =retrieval> to =there ==> +imaginal> at =there)
               (p arrive =goal> at nil =imaginal> at =there ==> =goal> at =there))))"
    )
}

fn loaded(model: &str) -> Result<Session> {
    let mut session = Session::new();
    session.eval(model).map(|_| session)
}

/// The least time, in nanoseconds, that one of `count` units of `work` takes.
fn least(count: usize, mut work: impl FnMut() -> Result) -> Result<f64> {
    (0..5).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        work().map(|()| least.min(start.elapsed().as_secs_f64() * 1e9 / count as f64))
    })
}

/// The cost of 50 ms of one model's time, which is one firing unless it waits.
fn firing(model: &str) -> Result<f64> {
    const FIRINGS: usize = 200_000;
    let mut session = loaded(model)?;
    let span = (50 * FIRINGS / session.models().len()) as i64;
    least(FIRINGS, || session.run_until(session.now() + span).map(drop))
}

fn cloning(model: &str) -> Result<f64> {
    const CLONES: usize = 20_000;
    let session = loaded(model)?;
    least(CLONES, || {
        (0..CLONES).for_each(|_| drop(black_box(session.clone())));
        Ok(())
    })
}

/// A fork, and one `push` in it, with so many rows in the heap.
fn forking(rows: usize) -> Result<f64> {
    const FORKS: usize = 2000;
    let mut session = loaded(&format!(
        "(defvar *rows* (loop for row below {rows} collect (list row (format nil \"~a\" row))))
         (defun add-row () (push (list 0 \"new\") *rows*))"
    ))?;
    let function = session.symbols.read("add-row").into();
    least(FORKS, || (0..FORKS).try_for_each(|_| session.clone().call(function, &[]).map(drop)))
}

fn main() -> Result {
    let line =
        |what: &str, usual: f64, large: f64| println!("{what:<44}{usual:>8.0} ns{large:>8.0} ns{:>7.2}", large / usual);
    line("a firing: 1,000 and 10,000 rules", firing(&rules(1000))?, firing(&rules(10_000))?);
    line("a retrieval: 50,000 and 500,000 chunks", firing(&memory(50_000))?, firing(&memory(500_000))?);
    line("a firing: 100 and 1,000 models", firing(&models(100))?, firing(&models(1000))?);
    line("50 ms: 100 and 1,000 models that retrieve", firing(&walkers(100))?, firing(&walkers(1000))?);
    line("a clone: 10 and 50,000 chunks", cloning(&memory(10))?, cloning(&memory(50_000))?);
    line("a fork and a push: 100 and 100,000 rows", forking(100)?, forking(100_000)?);
    Ok(())
}
