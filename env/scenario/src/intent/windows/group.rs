//! Judging one window of one group's movement: roll every hypothesis out, score it, and run the winner ahead.

use mindfield_anticipation::geometry::{Point, Vector};
use mindfield_anticipation::intent::{Motion, ParameterEstimate, RecentMean, Sample, Switching, UNEXPLAINED, castings};
use mindfield_embodied::Facts;
use mindfield_grammar::Diagnostic;
use mindfield_world::direction;

use super::rollout::{Formation, Guess, Rollout, Scene};
use super::round::{Attempt, Round};
use super::search::Aim;
use crate::intent::prediction::{Evidence, Hypothesis, Prediction};
use crate::intent::settings::{Method, Search, Settings};
use crate::plane::{in_plane, on_map};

/// Seconds for which an opponent is expected to keep to one intent.
const DWELL: f64 = 60.0;
/// Seconds of sightings on either side that smooth a starting position.
const SMOOTHING: f64 = 1.5;
/// Metres a second below which a group's course is noise.
const STILL: f64 = 0.3;
/// Above the first misfit other leaders are tried, and above the second a window says nothing of speed or spacing.
const DOUBTFUL: f64 = 0.75 * UNEXPLAINED;
const HOPELESS: f64 = 3.0 * UNEXPLAINED;

/// What is believed of units that move together.
#[derive(Clone)]
pub(super) struct Group {
    /// Its units, as indices into [`Settings::contacts`], in ascending order.
    pub units: Vec<usize>,
    /// Every hypothesis that applies to it, with no confidence.
    hypotheses: Vec<Hypothesis>,
    /// The last window's rollouts, whose minds go on.
    attempts: Vec<Attempt>,
    /// One for each combination.
    formations: Vec<Formation>,
    /// The order of rank that last explained a window.
    order: Option<Vec<usize>>,
    course: f32,
    estimates: Vec<ParameterEstimate>,
    search: Search,
    mean: RecentMean,
    filter: Switching,
}

impl Group {
    pub fn new(units: Vec<usize>, settings: &Settings) -> Self {
        Self {
            hypotheses: settings.hypotheses(units.len()),
            units,
            attempts: Vec::new(),
            formations: vec![Formation::default(); settings.combinations.len()],
            order: None,
            course: 0.0,
            estimates: settings.estimates.clone(),
            search: settings.search.clone(),
            mean: RecentMean::new(settings.span),
            filter: Switching::new(DWELL),
        }
    }

    /// Judges the window from `start` until now. `samples` has each unit's sightings from a little before it.
    pub fn judge(
        &mut self,
        settings: &Settings,
        evidence: &Evidence,
        standing: &[bool],
        samples: &[Vec<Sample>],
        start: f64,
    ) -> Result<Prediction, Diagnostic> {
        let (time, is_bayesian) = (evidence.time, settings.method == Method::Windows);
        let fits = |at, reach| samples.iter().filter_map(move |samples| Motion::fit(samples, at, reach));
        let straight: Vec<_> = fits(time, settings.window.max(5.0)).map(Some).collect();
        let velocity = fits(time, time - start).map(|fit| fit.velocity).sum::<Vector>() / samples.len() as f64;
        if velocity.norm() > STILL {
            self.course = velocity.y.atan2(velocity.x) as f32;
        }
        let smoothed = |at| fits(at, if is_bayesian { SMOOTHING } else { 0.0 }).map(|fit| fit.at(at)).collect();
        let kind = &settings.contacts[self.units[0]].kind;
        let mut scene = Scene { settings, evidence, kind, positions: smoothed(start), course: self.course };
        let from = |samples: &[Sample]| samples.iter().rposition(|sample| sample.0 <= start + 1e-6).unwrap_or(0);
        let tracks: Vec<_> = samples.iter().map(|samples| &samples[from(samples)..]).collect();

        let mut round = Round::new(self.propose(&scene, standing)?, &scene, &tracks)?;
        if is_bayesian {
            self.try_leaders(&mut round)?;
            self.refine_estimates(&mut round)?;
        }
        let Round { attempts, rollouts, .. } = round;
        let scores = |of: fn(&Attempt) -> f64| -> Vec<_> {
            self.hypotheses
                .iter()
                .map(|wanted| attempts.iter().find(|attempt| attempt.covers(wanted)).map(of))
                .collect()
        };
        let (confidences, unknown) = if is_bayesian {
            let (each, unknown) = self.filter.add(time, &scores(|attempt| attempt.misfit));
            (each, Some(unknown))
        } else {
            (self.mean.add(time, &scores(|attempt| attempt.confidence)), None)
        };
        let mut ranking: Vec<_> = self
            .hypotheses
            .iter()
            .zip(confidences)
            .filter_map(|(hypothesis, score)| Some((*hypothesis, score?)))
            .collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut prediction = Prediction {
            time,
            units: self.units.clone(),
            leader: self.units[0],
            ranking,
            unknown,
            values: self.values(),
            is_blind: false,
            paths: Vec::new(),
            step: settings.tick,
            outlook: None,
            straight,
            hypotheses: attempts.len(),
            rollouts,
            warnings: attempts.iter().flat_map(|attempt| attempt.rollout.warnings()).collect(),
        };
        let winner = prediction.winner().and_then(|won| Some((won, attempts.iter().find(|one| one.covers(&won))?)));
        if let Some((hypothesis, attempt)) = winner {
            prediction.leader = self.units[attempt.guess.order[0]];
            scene.positions = smoothed(time);
            prediction.paths = self.run_ahead(hypothesis, attempt, &scene)?;
        }
        if let Search::Headings(headings) = &mut self.search {
            let with_aim = || attempts.iter().filter(|attempt| settings.combinations[attempt.combination].aimed);
            let count = headings.sectors().len();
            let best = |sector| with_aim().skip(sector).step_by(count).map(|one| one.confidence).reduce(f64::max);
            headings.refine(&(0..count).filter_map(best).collect::<Vec<_>>());
        }
        self.attempts = attempts;
        Ok(prediction)
    }

    fn values(&self) -> Vec<f64> {
        self.estimates.iter().map(ParameterEstimate::value).collect()
    }

    /// One attempt for each combination and aim, not yet rolled out.
    fn propose(&mut self, scene: &Scene, standing: &[bool]) -> Result<Vec<Attempt>, Diagnostic> {
        let settings = scene.settings;
        let combinations =
            || settings.combinations.iter().enumerate().filter(|(_, one)| one.sizes.contains(&scene.positions.len()));
        let aimed = combinations().filter(|(_, combination)| combination.aimed).count();
        let most = (settings.budget + aimed - combinations().count()).checked_div(aimed);
        let aims = most.map(|most| self.search.aims(scene, standing, most)).unwrap_or_default();
        let (mut earlier, mut attempts) = (std::mem::take(&mut self.attempts), Vec::new());
        for (index, combination) in combinations() {
            for aim in if combination.aimed { aims.clone() } else { vec![Aim::default()] } {
                let rollout = match earlier.iter().position(|old| old.combination == index && old.aim.goal == aim.goal)
                {
                    Some(old) => earlier.swap_remove(old).rollout,
                    None => Rollout::new(scene, combination, &aim.goal)?,
                };
                let mut guess = Guess { order: (0..self.units.len()).collect(), values: self.values() };
                if self.units.len() > 1 {
                    if scene.evidence.time >= self.formations[index].again_at {
                        self.formations[index] = Formation::run(rollout.clone(), scene, &guess)?;
                    }
                    guess.order = self.order.clone().unwrap_or_else(|| self.castings(index, scene).swap_remove(0).1);
                }
                attempts.push(Attempt { combination: index, aim, guess, rollout, confidence: 0.0, misfit: 0.0 });
            }
        }
        Ok(attempts)
    }

    /// For each leader, the order of rank that best fits the formation of a combination whose formation is known.
    fn castings(&self, combination: usize, scene: &Scene) -> Vec<(f64, Vec<usize>)> {
        let turned = |station: &Vector| in_plane(direction(scene.course).rotate(on_map((*station).into()))).coords;
        castings(&scene.positions, &self.formations[combination].stations.iter().map(turned).collect::<Vec<_>>())
    }

    /// Unless something fits well already, spends what the estimates will not need on other leaders, the likeliest first.
    fn try_leaders(&mut self, round: &mut Round) -> Result<(), Diagnostic> {
        let mut others = Vec::new();
        if self.units.len() > 1 && round.attempts.iter().all(|attempt| attempt.misfit > DOUBTFUL) {
            for (index, attempt) in round.fresh.iter().enumerate() {
                let castings = self.castings(attempt.combination, round.scene).into_iter();
                others.extend(castings.filter(|(_, order)| *order != attempt.guess.order).map(|cast| (index, cast)));
            }
        }
        others.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
        others.truncate(round.spare().saturating_sub(2 * self.estimates.len()));
        let recast = |(index, (_, order)): &(usize, (f64, Vec<usize>))| {
            let mut attempt = round.fresh[*index].clone();
            attempt.guess.order.clone_from(order);
            attempt
        };
        for ((index, _), other) in others.iter().zip(round.roll_out(others.iter().map(recast).collect())?) {
            if other.misfit < round.attempts[*index].misfit {
                round.attempts[*index] = other;
            }
        }
        if let Some(best) = round.best().map(|best| &round.attempts[best]).filter(|best| best.misfit < HOPELESS) {
            self.order = Some(best.guess.order.clone());
        }
        Ok(())
    }

    /// Rolls the best attempt out on either side of each estimate, as far as the budget allows, and learns from it.
    fn refine_estimates(&mut self, round: &mut Round) -> Result<(), Diagnostic> {
        let Some(best) = round.best() else { return Ok(()) };
        let estimates = self.estimates.iter().enumerate().take(round.spare() / 2);
        let probes = estimates.flat_map(|(index, estimate)| estimate.probes().map(|value| (index, value))).map(
            |(index, value)| {
                let mut probe = Attempt { guess: round.attempts[best].guess.clone(), ..round.fresh[best].clone() };
                probe.guess.values[index] = value;
                probe
            },
        );
        let probes = round.roll_out(probes.collect())?;
        let here = round.attempts[best].misfit;
        let least = probes.iter().map(|probe| probe.misfit).fold(here, f64::min);
        for (estimate, pair) in self.estimates.iter_mut().zip(probes.chunks(2)).filter(|_| least < HOPELESS) {
            estimate.learn(here, [pair[0].misfit, pair[1].misfit]);
        }
        // Every attempt had the same wrong speed or spacing, so the gain must not favour the one that was probed.
        round.attempts.iter_mut().for_each(|attempt| attempt.misfit -= here - least);
        Ok(())
    }

    /// The paths that the winner predicts from the scene on.
    fn run_ahead(&self, winner: Hypothesis, attempt: &Attempt, scene: &Scene) -> Result<Vec<Vec<Point>>, Diagnostic> {
        let own_aim = winner.target.map_or(Facts::default(), |target| Aim::at(scene, vec![target]).goal);
        let mut rollout = if own_aim == attempt.aim.goal || matches!(self.search, Search::Headings(_)) {
            attempt.rollout.clone()
        } else {
            Rollout::new(scene, &scene.settings.combinations[winner.combination], &own_aim)?
        };
        rollout.run(scene, &Guess { order: attempt.guess.order.clone(), values: self.values() }, scene.settings.horizon)
    }
}
