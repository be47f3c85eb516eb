//! How a capability plugs into the tick from a folder of its own.
//!
//! Its modules are part of every mind, and a scenario that has its section gets its hooks, metrics, replay layers and
//! report figures.

use std::any::Any;

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;

use super::state::{Plugin, Running, Simulation};
use crate::figure::{Figure, Layer};
use crate::file::Node;
use crate::minds::Library;

/// State and behaviour that runs between the ticks of one engagement.
///
/// It is part of the [`Simulation`], and is cloned with it. A simulation that is built from a [`Cast`](crate::Cast)
/// has none unless it is given one, so there is no predictor inside a prediction.
pub trait Extension: Clone + Send + Sync + 'static {
    /// The name of its table in a scenario file.
    const SECTION: &'static str;
    /// Its metrics, which a scenario refers to as `"SECTION.NAME"`.
    const METRICS: &'static [&'static str] = &[];

    /// Adds its modules to a session that has no model yet. This happens whether or not the section is there.
    fn install(_session: &mut Session) -> mindfield_runtime::Result {
        Ok(())
    }

    /// Whether a scenario without the section gets it all the same, as if the section were empty.
    fn is_implied(_simulation: &Simulation) -> bool {
        false
    }

    /// Reads its section, whose random values have been drawn. The agents exist and have not run.
    fn start(section: &Node, simulation: &mut Simulation, library: &Library) -> Result<Self, Diagnostic>;

    /// Runs before the minds perceive and think: the place to hand them answers.
    fn before_tick(&mut self, _simulation: &mut Simulation) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Runs after the world has moved and the sides' observations are up to date.
    fn after_tick(&mut self, _simulation: &mut Simulation) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// The names of its metrics in this engagement, where its section adds to [`Self::METRICS`].
    fn metric_names(&self) -> Vec<String> {
        Self::METRICS.iter().map(|name| (*name).to_owned()).collect()
    }

    /// One of [`Self::METRICS`] as it stands now, if it has a value.
    fn metric(&self, _name: &str, _simulation: &Simulation) -> Option<f64> {
        None
    }

    /// What it adds to the replay. Gather it only while [`Simulation::is_recording`].
    fn layers(&self, _simulation: &Simulation) -> Vec<Layer> {
        Vec::new()
    }

    /// What this trial adds to the report. Figures of the same title are averaged over trials.
    fn figures(&self, _simulation: &Simulation) -> Vec<Figure> {
        Vec::new()
    }
}

impl Plugin {
    pub(crate) const fn of<T: Extension>() -> Self {
        Self {
            section: T::SECTION,
            install: T::install,
            is_implied: T::is_implied,
            start: |section, simulation, library| Ok(Box::new(T::start(section, simulation, library)?)),
        }
    }
}

impl<T: Extension> Running for T {
    fn boxed(&self) -> Box<dyn Running> {
        Box::new(self.clone())
    }

    fn names(&self) -> (&'static str, Vec<String>) {
        (T::SECTION, self.metric_names())
    }

    fn hook(&mut self, after: bool, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        if after { self.after_tick(simulation) } else { self.before_tick(simulation) }
    }

    fn measure(&self, name: &str, simulation: &Simulation) -> Option<f64> {
        self.metric(name, simulation)
    }

    fn replay(&self, simulation: &Simulation) -> Vec<Layer> {
        self.layers(simulation)
    }

    fn report(&self, simulation: &Simulation) -> Vec<Figure> {
        self.figures(simulation)
    }
}

impl Simulation {
    /// Adds an extension by hand, as a scenario's section does.
    pub fn extend<T: Extension>(&mut self, extension: T) {
        self.extend_with(Box::new(extension));
    }

    pub(crate) fn extend_with(&mut self, extension: Box<dyn Running>) {
        self.extensions.push(Some(extension));
    }

    /// The extension of this type, if there is one.
    pub fn extension<T: Extension>(&self) -> Option<&T> {
        self.extensions.iter().flatten().find_map(|extension| (&**extension as &dyn Any).downcast_ref())
    }

    /// The same, to change.
    pub fn extension_mut<T: Extension>(&mut self) -> Option<&mut T> {
        self.extensions.iter_mut().flatten().find_map(|extension| (&mut **extension as &mut dyn Any).downcast_mut())
    }

    /// From within a hook: an unrecorded copy of this engagement alone, with `extension` in the hook's own place.
    pub(crate) fn fork_with<T: Extension>(&self, extension: T) -> Self {
        let mut fork = Self { series: None, tracks: None, recorder: None, ..self.clone() };
        fork.forget_moves();
        for agent in &mut fork.agents {
            (agent.recorder, agent.keeps_text) = (None, false);
        }
        if let Some(place) = fork.extensions.iter_mut().find(|place| place.is_none()) {
            *place = Some(Box::new(extension));
        }
        fork
    }

    /// Each metric that an extension offers: its full name, the extension's index and its own name.
    pub(crate) fn extension_metrics(&self) -> impl Iterator<Item = (String, usize, String)> {
        let named = self.extensions.iter().flatten().map(|extension| extension.names()).enumerate();
        named.flat_map(|(index, (section, names))| {
            names.into_iter().map(move |name| (format!("{section}.{name}"), index, name))
        })
    }

    pub(crate) fn extension_metric(&self, index: usize, name: &str) -> Option<f64> {
        self.extensions[index].as_ref()?.measure(name, self)
    }

    pub(super) fn running_extensions(&self) -> impl Iterator<Item = &dyn Running> {
        self.extensions.iter().flatten().map(|extension| &**extension)
    }
}
