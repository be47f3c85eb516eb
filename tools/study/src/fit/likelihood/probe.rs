//! A first try of a model, to find its faults before any long work.

use mindfield_grammar::Diagnostic;
use mindfield_runtime::guide::Guide;
use mindfield_runtime::{Seed, Session};

use super::keys::{Key, point};
use super::spec::misuse;
use super::task::Task;
use super::trials::{Group, Trial};
use crate::{Point, Result};

const PROBED_TRIALS: usize = 100;

/// Tries a model with its keys at their bounds, and on the first trials, and learns how it spells its responses.
pub(super) fn probe(task: &mut Task, keys: &[Key], group: &Group) -> Result {
    let _watchdog = task.context.cancellation.watch(task.context.limit)?;
    for point in [0.0, 1.0].map(|share| point(keys, &vec![share; keys.len()])).iter().filter(|it| !it.is_empty()) {
        task.slack(point)?;
        task.load(point, Seed(0))?;
    }
    let middle = point(keys, &vec![0.5; keys.len()]);
    let (mut session, mut gives_numbers) = (task.load(&middle, Seed(0))?, vec![false; task.layout().responses.len()]);
    task.slack(&middle)?;
    if task.context.foreign.is_some() {
        check_repeatable(task, &session, &group.trials)?;
    }
    for trial in group.trials.iter().take(PROBED_TRIALS) {
        let arguments = task.arguments(&mut session, trial);
        let reply = task.run(&mut session, trial, &arguments)?;
        let given = reply.responses.iter().map(|cell| cell.number().is_some());
        gives_numbers.iter_mut().zip(given).for_each(|(gives, is_number)| *gives |= is_number);
    }
    task.gives_numbers = gives_numbers;
    check_variables(&session, &[task.fixed.clone(), middle].concat())
}

/// Refuses a value for a variable that the model does not have or never reads.
pub(super) fn check_variables(session: &Session, point: &Point) -> Result {
    session.check_overrides().map_err(Diagnostic::from)?;
    match session.unused_overrides().find(|name| point.iter().any(|(key, _)| key == name)) {
        Some(name) => {
            Err(misuse(format!("`{name}` is defined, but the model never uses it"), "use it, or leave it out"))
        }
        None => Ok(()),
    }
}

/// Refuses a trial function that depends on more than its session, its row and its seed, as two twins would show.
fn check_repeatable(task: &Task, session: &Session, trials: &[Trial]) -> Result {
    let mut twins = [session.clone(), session.clone()];
    for (trial, seed) in trials.iter().take(PROBED_TRIALS).zip((0..).map(|number| Seed(0).nth(number))) {
        let [first, second] = twins.each_mut().map(|twin| {
            twin.restart_streams(seed);
            let guide = Guide { onward: Some(seed.of("onward")), noise: seed, ..Guide::default() };
            let (reply, route) = twin.guided(guide, |twin| task.run(twin, trial, &[]));
            reply.map(|reply| (reply, Vec::from_iter(route.choices.into_iter().map(|choice| choice.chances))))
        });
        if first? != second? {
            let place = task.layout().place(trial);
            let message =
                format!("the trial function remembers or draws something outside the session, as {place} shows");
            let help = "it is called many times for each row: keep what must last in a Lisp variable, and draw with \
                        the functions of `random` or `numpy.random`, not with a generator of your own";
            return Err(misuse(message, help));
        }
    }
    Ok(())
}
