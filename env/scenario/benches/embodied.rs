//! Times minds in a world: `town` and `compare hallway` on one thread and on two, a clone of `hallway` in mid-run,
//! a crowd of two sizes, and `foresee`.
//!
//! ```text
//! cargo bench -p mindfield-scenario --bench embodied
//! ```
//!
//! Times are by the clock and include setting up, so run it on an idle machine. Each is the least of three.

use std::hint::black_box;
use std::time::Instant;

use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::{Files, Scenario};
use rayon::prelude::*;

const REPEATS: usize = 3;
const CLONES: u32 = 20_000;

/// The least seconds that some work takes on one thread and on two, and what it gives, which must be the same.
fn on_one_and_two<T: PartialEq + Send>(
    work: impl Fn() -> Result<T, Diagnostic> + Sync,
) -> Result<([f64; 2], T), Diagnostic> {
    let (mut least, mut results) = ([f64::INFINITY; 2], Vec::new());
    for threads in [1, 2].repeat(REPEATS) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
        let began = Instant::now();
        results.push(pool.install(&work)?);
        least[threads - 1] = least[threads - 1].min(began.elapsed().as_secs_f64());
    }
    assert!(results.windows(2).all(|pair| pair[0] == pair[1]), "the threads changed the result");
    Ok((least, results.swap_remove(0)))
}

fn report(name: &str, unit: &str, amount: f64, [one, two]: [f64; 2]) {
    let (alone, paired) = (amount / one, amount / two);
    println!("{name}: {alone:.0} {unit} a second on one thread, {paired:.0} on two ({:.2} times)", one / two);
}

/// An agent counts only until it falls.
fn town() -> Result<(), Diagnostic> {
    let (seconds, (lived, _)) = on_one_and_two(|| {
        let scenario = Scenario::open("town")?;
        let mut simulation = scenario.start(scenario.condition(None)?, 1, 0)?;
        simulation.run()?;
        let outcome = simulation.outcome();
        let missed: f64 = outcome.losses.iter().map(|loss| simulation.time() - loss.time).sum();
        Ok((simulation.agents().len() as f64 * simulation.time() - missed, outcome))
    })?;
    report("town", "agent-seconds", lived, seconds);
    Ok(())
}

fn compare_hallway() -> Result<(), Diagnostic> {
    let (seconds, outcomes) = on_one_and_two(|| {
        let scenario = Scenario::open("hallway")?;
        let trials = scenario.conditions().par_iter().flat_map(|it| (0..100).into_par_iter().map(move |at| (it, at)));
        let outcomes = trials.map(|(condition, trial)| {
            let mut simulation = scenario.start(condition, 1, trial)?;
            simulation.run().map(|()| simulation.outcome())
        });
        outcomes.collect::<Result<Vec<_>, _>>()
    })?;
    report("compare hallway", "trials", outcomes.len() as f64, seconds);
    Ok(())
}

fn clone_hallway() -> Result<(), Diagnostic> {
    let scenario = Scenario::open("hallway")?;
    let mut simulation = scenario.start(scenario.condition(None)?, 1, 0)?;
    let mut whole = simulation.clone();
    whole.run()?;
    simulation.run_for(whole.time() / 2.0)?;
    let timed = |_| {
        let began = Instant::now();
        (0..CLONES).for_each(|_| drop(black_box(simulation.clone())));
        began.elapsed().as_secs_f64() * 1e6 / f64::from(CLONES)
    };
    let (least, minds) = ((0..REPEATS).map(timed).fold(f64::INFINITY, f64::min), simulation.agents().len());
    println!("hallway at {:.1} s, {minds} minds: {least:.1} microseconds to clone and drop", simulation.time());
    Ok(())
}

/// The simulated seconds of a scenario's first trials, and the seconds that they take on one thread.
fn alone(scenario: &Scenario, condition: Option<&str>, trials: usize) -> Result<[f64; 2], Diagnostic> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    let (began, mut simulated) = (Instant::now(), 0.0);
    for trial in 0..trials {
        let mut simulation = scenario.start(scenario.condition(condition)?, 1, trial)?;
        pool.install(|| simulation.run())?;
        simulated += simulation.time();
    }
    Ok([simulated, began.elapsed().as_secs_f64()])
}

/// Civilians who all see each other, on one square.
fn crowd() -> Result<(), Diagnostic> {
    let seconds = |count: usize| {
        let text = format!(
            "version = 2\nmap.size = [60, 60]\nend.time = 5\nplaces.shop = {{ at = 'anywhere', count = 20 }}
             [agents.people]\ncount = {count}\nkind = 'civilian'
             rules = 'bundled:rules/resident.lisp'\nat = 'anywhere'\nfacing = 'random'"
        );
        alone(&Scenario::read(Source::new("crowd.toml", &text), Files::default())?, None, 1).map(|[_, seconds]| seconds)
    };
    println!("a crowd of 1,000 costs {:.1} times one of 100", seconds(1000)? / seconds(100)?);
    Ok(())
}

fn foresee() -> Result<(), Diagnostic> {
    let [simulated, seconds] = alone(&Scenario::open("foresee")?, Some("anticipating"), 8)?;
    println!("foresee: {:.0} times real time on one thread", simulated / seconds);
    Ok(())
}

fn main() -> Result<(), String> {
    let all = [town, compare_hallway, clone_hallway, crowd, foresee];
    all.into_iter().try_for_each(|bench| bench()).map_err(|fault| fault.one_line())
}
