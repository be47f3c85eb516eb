//! The end of a study: its findings, its tables and the curves of its report.

use super::super::curves::{Axes, Curve, SIMULATED_RUNS, Tally};
use super::super::for_each;
use super::super::person::Outcome;
use super::super::recovery::Recovery;
use super::super::results::{Failure, Findings, GroupFit, ModelFit};
use super::super::simulate::simulate;
use super::TrialStudy;
use crate::format::line;
use crate::{Cell, Result};

/// The most people who get curves of their own.
const MAX_PLOTTED: usize = 200;

impl TrialStudy {
    fn people(&self) -> std::ops::Range<usize> {
        0..self.outcomes.len() / self.models.len()
    }

    /// Each model's outcome for a person, or the first fault among them.
    fn outcomes_of(&self, person: usize) -> Result<Vec<&Outcome>> {
        let own = self.outcomes[person * self.models.len()..].iter().take(self.models.len());
        own.map(|outcome| outcome.get().expect("every fit is done").as_ref().map_err(Clone::clone)).collect()
    }

    /// The people whom every model could be fitted to.
    fn fitted(&self) -> impl Iterator<Item = (usize, Vec<&Outcome>)> {
        self.people().filter_map(|person| Some((person, self.outcomes_of(person).ok()?)))
    }

    /// A model's fit to a person, with the true values if it simulated that person.
    fn group_fit(&self, person: usize, model: usize, outcome: &Outcome) -> GroupFit {
        let mut fit = outcome.fit.clone();
        if let Some(values) = fit.values.as_mut().filter(|_| self.simulated(person).is_some_and(|it| it.0 == model)) {
            values
                .values_mut()
                .zip(self.truth(person))
                .for_each(|(value, (_, truth))| value.truth = truth.parse().ok());
        }
        fit
    }

    /// Every model's fits to the data's people, or in a recovery to those that `source` simulated.
    fn model_fits(&self, source: usize) -> Vec<ModelFit> {
        let fit = |(model, (variant, _)): (usize, &(super::Variant, _))| {
            let people = self.fitted().filter(|(person, _)| self.simulated(*person).is_none_or(|it| it.0 == source));
            let groups = people.map(|(person, outcomes)| self.group_fit(person, model, outcomes[model])).collect();
            let bounds = variant.keys.iter().map(|key| (key.name.clone(), [key.low, key.high])).collect();
            ModelFit::new(variant.name.clone(), bounds, groups)
        };
        let mut fits: Vec<_> = self.models.iter().enumerate().map(fit).collect();
        ModelFit::compare(&mut fits);
        fits
    }

    /// Writes the tables, and gives the findings. Every fit must be done. It works on the current rayon pool.
    pub fn finish(&self) -> Result<Findings> {
        if self.fitted().next().is_none() {
            self.outcomes_of(0)?;
        }
        self.protect()?;
        let [groups, trials, report] = &self.outputs;
        let text = |rows: Vec<Vec<Cell>>| {
            let spelt = |cell| if cell == Cell::Flag(false) { Cell::Text("nil".into()) } else { cell };
            rows.into_iter().map(|row| line(&Vec::from_iter(row.into_iter().map(spelt)))).collect::<String>()
        };
        groups.iter().try_for_each(|file| file.write(text(self.group_table())))?;
        trials.iter().try_for_each(|file| file.write(text(self.trial_table()?)))?;
        let failure =
            |person| Some(Failure { name: self.name(person), error: self.outcomes_of(person).err()?.one_line() });
        let sources = if self.spec.recovery.is_some() { self.models.len() } else { 0 };
        let mut fits = self.model_fits(0);
        Ok(Findings {
            own: fits.remove(0),
            rivals: fits,
            recovery: (0..sources).map(|source| Recovery::of(&self.model_fits(source), source)).collect(),
            failures: self.people().filter_map(failure).collect(),
            seed: self.spec.run.seed,
            curves: if report.is_some() && sources == 0 { self.curves()? } else { Vec::new() },
        })
    }

    /// A row of headings, and a row for each person and model.
    pub fn group_table(&self) -> Vec<Vec<Cell>> {
        let mut rows = Vec::new();
        for (person, outcomes) in self.fitted() {
            for (model, outcome) in outcomes.into_iter().enumerate() {
                let (fit, mut row) = (self.group_fit(person, model, outcome), crate::Results::new());
                let mut add = |heading: &str, cell: Cell| row.insert(heading.to_owned(), cell);
                self.simulated(person)
                    .map(|(source, _)| add("simulated_by", Cell::Text(self.models[source].0.name.clone())));
                add(
                    "group",
                    Some(Cell::parse(&fit.name))
                        .filter(|it| it.to_string() == fit.name)
                        .unwrap_or(Cell::Text(fit.name)),
                );
                add("model", Cell::Text(self.models[model].0.name.clone()));
                add("trials", Cell::Integer(fit.trials as i64));
                let figures = [fit.log_likelihood, fit.standard_error, fit.aic, fit.bic].map(Cell::Number);
                ["log_likelihood", "standard_error", "aic", "bic"]
                    .into_iter()
                    .zip(figures)
                    .for_each(|it| _ = add(it.0, it.1));
                if let Some(held_out) = fit.held_out {
                    add("held_out_trials", Cell::Integer(held_out.trials as i64));
                    add("held_out_log_likelihood", Cell::Number(held_out.log_likelihood));
                }
                add(
                    "unidentified",
                    if fit.unidentified.is_empty() { Cell::Nil } else { Cell::Text(fit.unidentified.join(" ")) },
                );
                for (key, value) in fit.values.into_iter().flatten() {
                    add(&key, value.estimate.map_or(Cell::Nil, Cell::Number));
                    let ends = [("low", Some(value.low)), ("high", Some(value.high)), ("true", value.truth)];
                    ends.into_iter()
                        .for_each(|(end, number)| _ = number.map(|it| add(&format!("{key}_{end}"), Cell::Number(it))));
                }
                rows.push(row);
            }
        }
        let headings: indexmap::IndexSet<_> = rows.iter().flat_map(|row| row.keys()).collect();
        let cells =
            |row: &crate::Results| headings.iter().map(|it| row.get(*it).cloned().unwrap_or_default()).collect();
        [headings.iter().map(|it| Cell::Text((*it).clone())).collect()]
            .into_iter()
            .chain(rows.iter().map(cells))
            .collect()
    }

    /// A row of headings, and a row for each trial and model: the data's cells, and the probability of the response.
    pub fn trial_table(&self) -> Result<Vec<Vec<Cell>>> {
        let (layout, has_rivals) = (&self.context.layout, self.models.len() > 1);
        let (is_simulated, has_held_out) = (self.spec.recovery.is_some(), self.spec.options.hold_out.is_some());
        let chance = if layout.time.is_some() { "density" } else { "probability" };
        let added = [
            ("simulated_person", is_simulated),
            ("model", has_rivals),
            ("held_out", has_held_out),
            (chance, true),
            ("log_likelihood", true),
        ];
        let unique = |name: &str| {
            if layout.headings.iter().any(|it| it == name) { format!("{name}_of_fit") } else { name.to_owned() }
        };
        let headings = layout.headings.iter().cloned().chain(added.iter().filter(|it| it.1).map(|it| unique(it.0)));
        let mut rows = vec![headings.map(Cell::Text).collect()];
        for (person, outcomes) in self.fitted() {
            let group = self.group(person)?;
            for ((variant, _), outcome) in self.models.iter().zip(outcomes) {
                for (trial, &log) in group.trials.iter().zip(&outcome.logs) {
                    let known = |number| if layout.is_observed(trial) { Cell::Number(number) } else { Cell::Nil };
                    let name = group.name.parse().map_or_else(|_| Cell::Text(group.name.clone()), Cell::Integer);
                    let own = [
                        name,
                        Cell::Text(variant.name.clone()),
                        Cell::Integer(trial.is_held_out.into()),
                        known(log.exp()),
                        known(log),
                    ];
                    let own = own.into_iter().zip(added).filter(|(_, added)| added.1).map(|(cell, _)| cell);
                    rows.push(trial.cells.iter().cloned().chain(own).collect());
                }
            }
        }
        Ok(rows)
    }

    /// Everyone together if there are several, and then each person.
    fn curves(&self) -> Result<Vec<Curve>> {
        type Tallies = (Tally, Vec<(String, Vec<Tally>)>);
        let people: Vec<_> = self.fitted().collect();
        let axes =
            Axes::new(&self.context.layout, &Vec::from_iter(people.iter().map(|it| &self.groups[it.0].trials[..])));
        let tallies = |at: usize| -> Result<Tallies> {
            let (person, outcomes) = &people[at];
            let (trials, seed) = (&self.groups[*person].trials, self.seed(*person).of("report"));
            let runs = self.models.iter().zip(outcomes).map(|((variant, task), outcome)| {
                let run = |number| Ok(axes.tally(trials, &simulate(task, &outcome.point, trials, seed.nth(number))?));
                Ok((variant.name.clone(), (0..SIMULATED_RUNS as u64).map(run).collect::<Result<_>>()?))
            });
            Ok((axes.tally(trials, trials), runs.collect::<Result<_>>()?))
        };
        let all = match for_each(people.len(), tallies) {
            Err(fault) if !super::is_fatal(&fault) => {
                // The fits are worth more than their plots.
                self.context.warnings.add(format!(
                    "the report has no plots, since a run without the person's responses failed: {}",
                    fault.one_line()
                ));
                return Ok(Vec::new());
            }
            all => all?,
        };
        let add = |(data, mut models): Tallies, (more, others): Tallies| {
            let pairs = models.iter_mut().flat_map(|it| &mut it.1).zip(others.iter().flat_map(|it| &it.1));
            pairs.for_each(|(run, other)| *run = run.clone().add(other));
            (data.add(&more), models)
        };
        let everyone =
            all.iter().cloned().reduce(add).filter(|_| all.len() > 1).map(|sum| ("everyone".to_owned(), sum));
        let each = people.iter().map(|(person, _)| self.name(*person)).zip(all).take(MAX_PLOTTED);
        Ok(everyone
            .into_iter()
            .chain(each)
            .flat_map(|(name, (data, models))| axes.curves(&name, &data, &models))
            .collect())
    }
}
