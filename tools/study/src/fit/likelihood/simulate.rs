//! A model as a participant: its own responses to a person's trials.

use mindfield_runtime::guide::Guide;
use mindfield_runtime::{Seed, Session};

use super::filter::Filter;
use super::task::Task;
use super::timing::logistic_scale;
use super::trials::Trial;
use crate::{Cell, Point, Result};

/// The trials with the model's responses in place of the person's, which the trial function is not shown.
pub(super) fn simulate(task: &Task, point: &Point, trials: &[Trial], seed: Seed) -> Result<Vec<Trial>> {
    let _watchdog = task.context.cancellation.watch(task.context.limit)?;
    let (layout, slack, mut session) = (task.layout(), task.slack(point)?, task.load(point, seed.of("load"))?);
    let mut simulated = trials.to_vec();
    for (trial, seed) in simulated.iter_mut().zip((0..).map(|number| seed.nth(number))) {
        task.context.cancellation.check()?;
        layout.outputs().for_each(|column| trial.cells[column] = Cell::Nil);
        let cells = if seed.of("lapse").unit() < slack.lapse {
            let draw = |at: usize| seed.of("guess").nth(at as u64).unit();
            let pick = |(at, all): (usize, &Vec<Cell>)| all.get((draw(at) * all.len() as f64) as usize).cloned();
            let time = layout.time.map(|_| Cell::Number(draw(layout.responses.len()) * layout.longest_time));
            let guess: Vec<_> =
                layout.alternatives.iter().enumerate().map(pick).map(Option::unwrap_or_default).chain(time).collect();
            layout.outputs().zip(&guess).for_each(|(column, cell)| trial.cells[column] = cell.clone());
            session = Filter::imitate(task, slack, session, trial, seed)?;
            guess
        } else {
            respond(task, &mut session, trial, slack.time_noise, seed)?
        };
        layout.outputs().zip(cells).for_each(|(column, cell)| trial.cells[column] = cell);
    }
    Ok(simulated)
}

fn respond(task: &Task, session: &mut Session, trial: &Trial, time_noise: f64, seed: Seed) -> Result<Vec<Cell>> {
    session.restart_streams(seed);
    let arguments = task.arguments(session, trial);
    let (reply, is_blurred) = if task.layout().time.is_some() {
        // Only a guide tells whether a noisy retrieval had a part in the time.
        let guide = Guide { onward: Some(seed.of("onward")), noise: seed, ..Guide::default() };
        let (reply, route) = session.guided(guide, |session| task.run(session, trial, &arguments));
        (reply?, route.choices.iter().all(|choice| choice.latency.is_none()))
    } else {
        (task.run(session, trial, &arguments)?, false)
    };
    let noise = f64::from(is_blurred) * logistic_scale(time_noise) * (1.0 / seed.of("time").unit() - 1.0).ln();
    let time = reply.time.map_or(Cell::Nil, |time| Cell::Number(((time + noise) * 1000.0).round().max(1.0) / 1000.0));
    Ok(reply.responses.into_iter().chain(task.layout().time.map(|_| time)).collect())
}
