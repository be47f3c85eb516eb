//! What styles are learned from: a table of tracks, the runs of another scenario, or a style file.
//!
//! Invariant: runs that are made for learning have seeds of their own, which no trial and no other purpose shares.

use std::sync::Arc;

use mindfield_anticipation::geometry::{Point, distance};
use mindfield_anticipation::style::{BySpeed, Forest, Method, Sample, Styles, Track, read_track_table};
use mindfield_grammar::{Diagnostic, Severity, Source};
use mindfield_runtime::Seed;
use mindfield_world::Vec2;
use rayon::prelude::*;

use crate::file::{MAX_TRIALS, Node};
use crate::minds::Library;
use crate::plane::in_plane;
use crate::scenario::Scenario;
use crate::simulation::{Plugin, Simulation};

/// Metres within which two tracks begin or end at the same place.
const SAME_PLACE: f64 = 5.0;

/// One file of the section, and what can be learned from it. Whatever is learned is shared by all trials.
pub(super) struct TrainingSet<'a> {
    node: &'a Node,
    source: Source,
    pub library: &'a Library,
    /// Everything that the tracks depend on.
    key: String,
    seed: Seed,
    /// The tracks, which a style file does not have.
    tracks: Option<Arc<Vec<Track>>>,
    left_out: Vec<usize>,
}

impl<'a> TrainingSet<'a> {
    /// Reads the file that the section names for a purpose, and runs it if it is a scenario.
    pub fn read(
        section: &'a Node,
        purpose: &str,
        simulation: &Simulation,
        library: &'a Library,
    ) -> Result<Self, Diagnostic> {
        let node = section.require(purpose)?;
        let source = library.files().named_by(node)?;
        let seed = Seed(section.count_or("seed", 0..=u32::MAX as usize, 1)? as u64).of("style").of(purpose);
        let trials = section.optional("trials", |_| section.count_or("trials", 1..=MAX_TRIALS, 1))?;
        let key = format!("{} {seed:?} {trials:?}", source.name());
        let tracks = match source.name().to_lowercase().rsplit('.').next() {
            Some("json") => None,
            Some("toml") if library.files().forbids_trials => {
                let mut hint = node.fault(
                    "learning from this plays its trials, so the rest is not checked as you type",
                    "run `mindfield check`",
                );
                (hint.severity, hint.code) = (Severity::Hint, "check::needs_trials");
                return Err(hint);
            }
            Some("toml") => {
                Some(library.cached(&key, || run(node, &source, trials, seed, simulation.plugins, library))?)
            }
            _ => Some(library.cached(&key, || {
                let table = read_track_table(&source)?;
                table.warning.into_iter().for_each(|warning| library.warn(warning));
                Ok(table.tracks)
            })?),
        };
        Ok(Self { node, source, library, key, seed, tracks, left_out: Vec::new() })
    }

    /// Passes over every track that begins or ends at one of these places, and so each route either way.
    pub fn leave_out(&mut self, places: impl Iterator<Item = Vec2>) -> Result<(), Diagnostic> {
        let places: Vec<_> = places.map(in_plane).collect();
        let is_there = |end: &Sample| places.iter().any(|place| distance(*place, end.at) <= SAME_PLACE);
        let touches = |track: &Track| track.samples.first().into_iter().chain(track.samples.last()).any(is_there);
        let tracks = self.all_tracks()?;
        self.left_out = (0..tracks.len()).filter(|index| touches(&tracks[*index])).collect();
        Ok(())
    }

    /// The styles by a method, or without one by the usual method or the file's own.
    pub fn styles(&self, method: Option<Method>) -> Result<Arc<Styles>, Diagnostic> {
        if self.tracks.is_some() {
            let method = method.unwrap_or_default();
            let key = format!("{} {method:?} {:?}", self.key, self.left_out);
            return self.library.cached(&key, || self.learn(|tracks| Styles::learn(tracks, method)));
        }
        let styles = self.library.cached(&self.key, || Styles::from_json(&self.source))?;
        match method.filter(|method| *method != styles.method()) {
            Some(method) => Err(self.node.fault(
                format!("these styles were learned by the method `{}`", styles.method().name()),
                format!("leave `method` out, or learn them again with `--method {}`", method.name()),
            )),
            None => Ok(styles),
        }
    }

    /// A classifier of another kind.
    pub fn forest(&self) -> Result<Arc<Forest>, Diagnostic> {
        self.library.cached(&self.key, || self.learn(|tracks| Forest::learn(tracks, self.seed.0)))
    }

    /// A classifier on speed alone.
    pub fn by_speed(&self) -> Result<Arc<BySpeed>, Diagnostic> {
        let key = format!("{} {:?}", self.key, self.left_out);
        self.library.cached(&key, || self.learn(|tracks| Ok(BySpeed::learn(tracks))))
    }

    fn all_tracks(&self) -> Result<&[Track], Diagnostic> {
        let fault = || self.node.fault("a style file holds no tracks", "give a table of tracks, or a scenario");
        self.tracks.as_deref().map(Vec::as_slice).ok_or_else(fault)
    }

    fn learn<T>(&self, learn: impl FnOnce(&[Track]) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let kept =
            self.all_tracks()?.iter().enumerate().filter(|(index, _)| self.left_out.binary_search(index).is_err());
        let kept: Vec<_> = kept.map(|(_, track)| track.clone()).collect();
        if kept.is_empty() && !self.left_out.is_empty() {
            return Err(self.node.fault("every track here is on a route that is left out", "turn `unseen_routes` off"));
        }
        learn(&kept).map_err(|fault| self.node.fault(fault.message.clone(), fault.help.clone().unwrap_or_default()))
    }
}

/// The tracks of every condition of a scenario.
fn run(
    node: &Node,
    source: &Source,
    trials: Option<usize>,
    seed: Seed,
    plugins: &'static [Plugin],
    library: &Library,
) -> Result<Vec<Track>, Diagnostic> {
    let scenario = Scenario::read_with(source.clone(), library.files().nested(), plugins)?;
    if scenario.conditions().iter().any(|condition| condition.has("style")) {
        let help = "name a scenario without a `[style]` section, or write this one's movement out with `--tracks`";
        return Err(node.fault("a scenario that is learned from cannot itself learn styles", help));
    }
    let trials = trials.map_or_else(|| scenario.trials(), Ok)?;
    let mut outcomes = Vec::new();
    for condition in scenario.conditions() {
        let run = |trial| {
            let mut simulation = scenario.start(condition, seed.0, trial)?;
            simulation.keep_tracks();
            simulation.run().map(|()| simulation.outcome())
        };
        // The first trial runs alone, so that what all share is loaded once.
        outcomes.push(run(0)?);
        for outcome in (1..trials).into_par_iter().map(run).collect::<Vec<_>>() {
            outcomes.push(outcome?);
        }
    }
    library.files().adopt(scenario.library().files().sources());
    scenario.library().warnings().into_iter().for_each(|warning| library.warn(warning));
    let sample = |&[time, x, y]: &[f32; 3]| Sample { time: time.into(), at: Point::new(x.into(), y.into()) };
    let tracks = outcomes.iter().flat_map(|outcome| &outcome.tracks).map(|track| Track {
        name: track.name.clone(),
        class: Some(track.class.to_lowercase()),
        samples: track.samples.iter().map(sample).collect(),
    });
    Ok(tracks.collect())
}
