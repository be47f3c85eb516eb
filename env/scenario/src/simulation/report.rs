//! What a trial came to: its metrics, losses, figures and tracks.

use super::state::Simulation;
use crate::mean::mean;
use crate::outcome::{Loss, Metrics, Outcome, Track};

impl Simulation {
    /// Keeps everyone's movement from now on, for [`Outcome::tracks`].
    pub fn keep_tracks(&mut self) {
        self.tracks = Some(vec![Vec::new(); self.agents.len()]);
        self.sample_tracks();
    }

    pub(super) fn sample_tracks(&mut self) {
        let time = self.time();
        let Some(tracks) = &mut self.tracks else { return };
        let stride = (self.track_interval * 1e3 / self.constants.tick as f64).round().max(1.0) as i64;
        for (track, body) in
            tracks.iter_mut().zip(self.world.bodies()).filter(|(_, body)| body.alive() && self.ticks % stride == 0)
        {
            track.push([time as f32, body.position().x, body.position().y]);
        }
    }

    /// The scenario's metrics as they stand now, in this engagement.
    pub fn metrics(&self) -> Metrics {
        self.script.as_ref().map(|script| script.metrics(self)).unwrap_or_default()
    }

    pub(super) fn engagement_outcome(&self) -> Outcome {
        let losses = self.hits.iter().filter(|hit| hit.fatal).map(|hit| {
            let agent = &self.agents[hit.victim];
            let (side, at) = (self.sides()[agent.side()].name.clone(), self.position(hit.victim).to_array());
            Loss { agent: agent.name().to_owned(), side, time: hit.time, at }
        });
        let has_classes = self.agents.iter().any(|agent| agent.class().is_some());
        let tracks = self.agents.iter().zip(self.tracks.iter().flatten()).filter_map(|(agent, samples)| {
            let own = agent.class().or((!has_classes).then(|| agent.group()));
            let class = agent.controller.as_ref().map(|_| "player").or(own)?.to_owned();
            let name = match self.engagement() {
                0 => agent.name().to_owned(),
                earlier => format!("{}/{}", agent.name(), earlier + 1),
            };
            Some(Track { name, class, samples: samples.clone() })
        });
        Outcome {
            metrics: self.metrics(),
            losses: losses.collect(),
            figures: self.running_extensions().flat_map(|extension| extension.report(self)).collect(),
            tracks: tracks.collect(),
            ..Outcome::default()
        }
    }

    /// What the trial has come to so far.
    pub fn outcome(&self) -> Outcome {
        let latest = self.engagement_outcome();
        let warnings = self.warnings.keys().cloned().collect();
        let Some(series) = &self.series else { return Outcome { warnings, ..latest } };
        let all = || series.finished.iter().map(|outcome| &**outcome).chain([&latest]);
        let mean = |name| mean(all().filter_map(|outcome| *outcome.metrics.get(name)?));
        Outcome {
            metrics: latest.metrics.keys().map(|name| (name.clone(), mean(name))).collect(),
            engagements: all().map(|outcome| outcome.metrics.clone()).collect(),
            losses: all().flat_map(|outcome| outcome.losses.iter().cloned()).collect(),
            figures: all().flat_map(|outcome| outcome.figures.iter().cloned()).collect(),
            tracks: all().flat_map(|outcome| outcome.tracks.iter().cloned()).collect(),
            warnings,
        }
    }
}
