//! Judging how agents moved: was each taken for the style that it was meant to have, and did it get there in time?
//!
//! Invariant: a judge reads true positions, and nothing that it finds reaches a mind or an imitator.

use std::sync::Arc;

use mindfield_anticipation::style::{BySpeed, Forest, Method, Sample, Styles, Track, WINDOWS};
use mindfield_grammar::Diagnostic;

use super::training::TrainingSet;
use super::trip::Mover;
use crate::figure::{Figure, Series};
use crate::file::Node;
use crate::mean::mean;
use crate::plane::{in_plane, on_map};
use crate::simulation::Simulation;

/// Each is a mean over the judged agents that it applies to.
pub(super) const METRICS: [&str; 9] = [
    "recognised",
    "recognised_by_published",
    "recognised_by_speed",
    "second_opinion",
    "believability",
    "arrived",
    "on_time",
    "overdue",
    "both",
];
/// A track stops growing at this many samples, one a tick.
pub(super) const MAX_SAMPLES: usize = 100_000;

type Movers = [Option<Box<Mover>>];

/// The classifiers, and the tracks of those whom they judge.
#[derive(Clone)]
pub(super) struct Judge {
    styles: Arc<Styles>,
    /// Fryer's classifier on the same tracks, unless they came as a style file.
    published: Option<Arc<Styles>>,
    by_speed: Option<Arc<BySpeed>>,
    forest: Option<Arc<Forest>>,
    /// A trip is on time within this many times its style's longest training track.
    allowance: f64,
    tracks: Vec<(usize, Track)>,
}

/// One agent before the judge.
struct Case<'a> {
    track: &'a Track,
    /// The style that it last asked for, or else its class.
    meant: &'a str,
    mover: Option<&'a Mover>,
}

impl Judge {
    pub fn new(
        section: &Node,
        training: &TrainingSet,
        styles: &Arc<Styles>,
        judged: &[usize],
        simulation: &Simulation,
    ) -> Result<Self, Diagnostic> {
        let forest = |_| TrainingSet::read(section, "second_opinion", simulation, training.library)?.forest();
        let track = |&index: &usize| {
            let agent = &simulation.agents()[index];
            let class = Some(agent.class().unwrap_or(agent.group()).to_lowercase());
            (index, Track { name: agent.name().to_owned(), class, samples: Vec::new() })
        };
        let mut judge = Self {
            styles: Arc::clone(styles),
            published: training.styles(Some(Method::Published)).ok(),
            by_speed: training.by_speed().ok(),
            forest: section.optional("second_opinion", forest)?,
            allowance: section.number_or("allowance", 0.0..=1e6, 1.5)?,
            tracks: judged.iter().map(track).collect(),
        };
        judge.watch(simulation);
        Ok(judge)
    }

    /// Adds where everyone is now to their tracks.
    pub fn watch(&mut self, simulation: &Simulation) {
        for (agent, track) in &mut self.tracks {
            if simulation.is_up(*agent) && track.samples.len() < MAX_SAMPLES {
                track.samples.push(Sample { time: simulation.time(), at: in_plane(simulation.position(*agent)) });
            }
        }
    }

    /// Whether a track has stopped growing.
    pub fn is_full(&self) -> bool {
        self.tracks.iter().any(|(_, track)| track.samples.len() == MAX_SAMPLES)
    }

    /// Those who are meant to have one of the learned styles.
    fn cases<'a>(&'a self, movers: &'a Movers) -> impl Iterator<Item = Case<'a>> {
        self.tracks.iter().filter_map(|(agent, track)| {
            let (mover, styles) = (movers[*agent].as_deref(), self.styles.styles());
            let by_class = || styles.iter().find(|style| Some(&style.name) == track.class.as_ref());
            Some(Case { track, meant: &mover.map(|mover| &styles[mover.style]).or_else(by_class)?.name, mover })
        })
    }

    pub fn metric(&self, name: &str, movers: &Movers, now: f64) -> Option<f64> {
        mean(self.cases(movers).filter_map(|case| self.measure(name, &case, now)))
    }

    fn measure(&self, name: &str, case: &Case, now: f64) -> Option<f64> {
        let deadline = |mover: &Mover| mover.began + self.allowance * self.styles.styles()[mover.style].longest;
        let on_time = || case.mover.map(|mover| mover.arrived.is_some_and(|time| time <= deadline(mover)));
        let holds = match name {
            "recognised" => case.label(&self.styles) == Some(case.meant),
            "recognised_by_published" => case.label(self.published.as_ref()?) == Some(case.meant),
            "recognised_by_speed" => self.by_speed.as_ref()?.classify(case.track) == Some(case.meant),
            "second_opinion" => self.forest.as_ref()?.classify(case.track) == Some(case.meant),
            "believability" => {
                return Some(self.styles.classify(case.track)?.distances[self.styles.find(case.meant).ok()?]);
            }
            "arrived" => case.mover?.arrived.is_some(),
            "on_time" => on_time()?,
            "overdue" => !on_time()? && now > deadline(case.mover?),
            _ => on_time()? && case.label(&self.styles) == Some(case.meant),
        };
        Some(holds.into())
    }

    /// Each track's corners, labelled with what it was meant to be and what it was taken for.
    pub fn trails<'a>(&'a self, movers: &'a Movers) -> impl Iterator<Item = (String, Vec<[f32; 2]>)> {
        self.cases(movers).map(|case| {
            let label = format!("{}, taken for {}", case.meant, case.label(&self.styles).unwrap_or("nothing"));
            let mut points: Vec<_> = case.track.resampled(1.0).into_iter().map(|at| on_map(at).to_array()).collect();
            points.dedup();
            (label, points)
        })
    }

    /// For each classifier, its verdicts by style and its accuracy against the length of a window.
    pub fn figures(&self, movers: &Movers) -> Vec<Figure> {
        let (mut figures, mut series) = (Vec::new(), Vec::new());
        let other = self.published.iter().filter(|_| self.styles.method() != Method::Published);
        for styles in std::iter::once(&self.styles).chain(other) {
            let columns: Vec<_> = styles.styles().iter().map(|style| style.name.clone()).collect();
            let row = |case: Case| {
                let label = case.label(styles);
                (case.meant.to_owned(), columns.iter().map(|name| (label == Some(name)).into()).collect())
            };
            let (rows, method) = (self.cases(movers).map(row).collect(), styles.method().name());
            figures.push(Figure::Table {
                title: format!("What the {method} classifier took each style for"),
                columns,
                rows,
            });
            let points = self.cases(movers).flat_map(|case| WINDOWS.map(|seconds| case.in_windows(styles, seconds)));
            series.push(Series {
                label: format!("{method} classifier"),
                points: points.flatten().collect(),
                ..Series::default()
            });
        }
        let [title, x, y] = ["Accuracy against window length", "seconds", "share of windows"].map(str::to_owned);
        figures.push(Figure::Curves { title, x, y, series });
        figures
    }
}

impl Case<'_> {
    fn label<'s>(&self, styles: &'s Styles) -> Option<&'s str> {
        styles.classify(self.track).map(|verdict| styles.styles()[verdict.style].name.as_str())
    }

    /// A length, and the share of the track's windows of that length that are taken for what was meant.
    fn in_windows(&self, styles: &Styles, seconds: f64) -> Option<[f64; 2]> {
        let verdicts = styles.classify_windows(self.track, seconds);
        let right = verdicts.iter().filter(|verdict| styles.styles()[verdict.style].name == self.meant).count();
        (!verdicts.is_empty()).then(|| [seconds, right as f64 / verdicts.len() as f64])
    }
}
