//! The capabilities that come with mindfield, and the entry points whose minds and scenarios have them.
//!
//! To add one, implement [`Extension`](crate::Extension) in a folder of its own and add a line to [`PLUGINS`].

use mindfield_embodied::Facts;
use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::Session;

use crate::file::Files;
use crate::minds::{Library, Template};
use crate::scenario::Scenario;
use crate::simulation::Plugin;
use crate::{belief, engine, intent, learning, patrol, style, surveying};

/// Every extension, in the order in which their hooks run.
pub(crate) const PLUGINS: [Plugin; 6] = [
    Plugin::of::<patrol::Patrolling>(),
    Plugin::of::<belief::Believing>(),
    Plugin::of::<surveying::Surveyed>(),
    Plugin::of::<style::Styling>(),
    Plugin::of::<intent::Intent>(),
    Plugin::of::<learning::Policies>(),
];

/// A session whose minds have every buffer that an agent has. Without a body, it serves to check a rule file.
pub fn session() -> Session {
    Library::new(Files::default(), PLUGINS.map(|plugin| plugin.install)).blank_session()
}

impl Template {
    /// Loads rule files into one mind. The first defines the model; the others add their forms to it, with or
    /// without a `define-model` of their own. `parameters`, named without their colons, win over any `sgp`.
    pub fn load(sources: &[Source], parameters: &Facts) -> Result<Self, Diagnostic> {
        Self::load_through(session(), &Files::default(), sources, parameters)
    }
}

impl Scenario {
    /// Reads the file at a path, or else the bundled scenario of that name.
    pub fn open(name: &str) -> Result<Self, Diagnostic> {
        let files = Files::default();
        Self::read(files.open(name, "toml")?, files).map_err(|fault| {
            let meant = match name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref() {
                Some("lisp") => "a model: use `mindfield run`, or name it in a scenario's `rules`",
                Some("map" | "tmx") => "a map: use `mindfield map info`, or name it in a scenario's `map.file`",
                _ => return fault,
            };
            fault.with_help(format!("a scenario is a TOML file, and this looks like {meant}"))
        })
    }

    /// Reads a scenario's text. The files that it names come from `files`. The log of a run in another engine, whose
    /// name ends in `.jsonl`, is read as the scenario that plays it back.
    pub fn read(source: Source, files: Files) -> Result<Self, Diagnostic> {
        if engine::is_log(source.name()) {
            return engine::open_log(source, files);
        }
        Self::read_with(source, files, &PLUGINS)
    }
}
