//! How a capability plugs into scenarios from a folder of its own.
//!
//! Implement [`Extension`] and add one line to [`PLUGINS`]. Its modules are then part of every embodied mind, and a
//! scenario that has its section gets its hooks, metrics, replay layers and report figures.

use std::any::Any;

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;

use crate::figure::{Figure, Layer};
use crate::{Library, Node, Simulation};

/// Every extension, one to a line, in the order in which their hooks run.
pub(crate) const PLUGINS: &[Plugin] = &[
    Plugin::of::<crate::patrol::Patrolling>(),
    Plugin::of::<crate::belief::Believing>(),
    Plugin::of::<crate::surveying::Surveyed>(),
    Plugin::of::<crate::style::Styling>(),
    Plugin::of::<crate::intent::Intent>(),
    #[cfg(test)]
    Plugin::of::<crate::tests::extension::Census>(),
];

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

type Start = fn(&Node, &mut Simulation, &Library) -> Result<Box<dyn Running>, Diagnostic>;

/// An extension's entry in [`PLUGINS`].
pub(crate) struct Plugin {
    pub section: &'static str,
    pub install: fn(&mut Session) -> mindfield_runtime::Result,
    pub is_implied: fn(&Simulation) -> bool,
    pub start: Start,
}

impl Plugin {
    const fn of<T: Extension>() -> Self {
        Self {
            section: T::SECTION,
            install: T::install,
            is_implied: T::is_implied,
            start: |section, simulation, library| Ok(Box::new(T::start(section, simulation, library)?)),
        }
    }
}

/// An [`Extension`] behind a pointer.
pub(crate) trait Running: Any + Send + Sync {
    fn boxed(&self) -> Box<dyn Running>;
    fn names(&self) -> (&'static str, &'static [&'static str]);
    fn hook(&mut self, after: bool, simulation: &mut Simulation) -> Result<(), Diagnostic>;
    fn measure(&self, name: &str, simulation: &Simulation) -> Option<f64>;
    fn replay(&self, simulation: &Simulation) -> Vec<Layer>;
    fn report(&self, simulation: &Simulation) -> Vec<Figure>;
}

impl<T: Extension> Running for T {
    fn boxed(&self) -> Box<dyn Running> {
        Box::new(self.clone())
    }

    fn names(&self) -> (&'static str, &'static [&'static str]) {
        (T::SECTION, T::METRICS)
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

impl Clone for Box<dyn Running> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}
