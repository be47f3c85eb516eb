//! A whole extension in small: a section, a buffer, hooks, a metric, a layer and a figure.

use mindfield_embodied::{answer, keep_out_of_memory};
use mindfield_grammar::Diagnostic;
use mindfield_runtime::chunk::Spec;
use mindfield_runtime::module::BufferSpec;
use mindfield_runtime::{Module, Session, Symbol};

use super::{curve_mean, goal, metric, outcomes, scenario, start};
use crate::figure::{Figure, Layer, Series};
use crate::file::Node;
use crate::minds::Library;
use crate::simulation::{Extension, Simulation};

mindfield_runtime::symbols! { CENSUS = "CENSUS", STRANGERS = "STRANGERS" }

/// The `census` buffer: how many strangers has my side seen?
#[derive(Clone, Default)]
struct Question {
    asked: bool,
}

impl Module for Question {
    const NAME: &'static str = "CENSUS";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("CENSUS")];
    const DEFINITIONS: &'static str = "(chunk-type census strangers)";

    fn defined(session: &mut Session) -> mindfield_runtime::Result {
        keep_out_of_memory(session, CENSUS)
    }

    fn request(session: &mut Session, _: Symbol, _: &Spec) -> mindfield_runtime::Result {
        session.module_mut::<Self>().asked = true;
        Ok(())
    }
}

/// Answers from one side's observations.
#[derive(Clone)]
pub(crate) struct Census {
    side: usize,
    counts: Series,
}

impl Extension for Census {
    const SECTION: &'static str = "census";
    const METRICS: &'static [&'static str] = &["strangers"];

    fn install(session: &mut Session) -> mindfield_runtime::Result {
        session.install::<Question>()
    }

    fn start(section: &Node, simulation: &mut Simulation, _: &Library) -> Result<Self, Diagnostic> {
        let side = simulation.select_side(section.only(&["side"])?.require("side")?)?;
        Ok(Self { side, counts: Series::default() })
    }

    fn before_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let count = simulation.observations_mut(self.side).tracks().count();
        self.counts.points.push([simulation.time(), count as f64]);
        for agent in simulation.agents_mut().iter_mut().filter(|agent| agent.session().module::<Question>().asked) {
            let session = agent.session_mut();
            session.module_mut::<Question>().asked = false;
            let event = answer(session, CENSUS, CENSUS, Some([(STRANGERS, count.into())].into_iter().collect()));
            session.schedule(200, 0, event);
        }
        Ok(())
    }

    fn metric(&self, _: &str, _: &Simulation) -> Option<f64> {
        self.counts.points.last().map(|[_, count]| *count)
    }

    fn layers(&self, _: &Simulation) -> Vec<Layer> {
        vec![Layer { name: "census".to_owned(), series: vec![self.counts.clone()], ..Layer::default() }]
    }

    fn figures(&self, _: &Simulation) -> Vec<Figure> {
        let [title, x, y] = ["census", "time", "strangers"].map(str::to_owned);
        vec![Figure::Curves { title, x, y, series: vec![self.counts.clone()] }]
    }
}

const TEXT: &str = "map.size = [50, 50]\ncensus.side = 'a'\nend.time = 1\nmetrics.seen = 'census.strangers'
                    agents.a = { rules = 'a.lisp', at = [5, 25] }\nagents.b = { count = { cycle = [2, 4] }, at = [15, 25] }";
const RULES: &str = "(p ask =goal> step 1 ==> =goal> step 2 +census> strangers nil)
                     (p learn =goal> =census> strangers =count ==> =goal> note =count)";

#[test]
fn an_extension_answers_minds_and_adds_metrics_and_layers() {
    let mut simulation = start(TEXT, &[RULES]);
    assert_eq!(metric(&simulation, "seen"), None);
    simulation.record();
    simulation.run().expect("the rules are sound");
    assert_eq!((goal(&simulation, 0, "note").as_str(), metric(&simulation, "seen")), ("2", Some(2.0)));
    assert_eq!(simulation.recording("").map(|recording| recording.layers[0].series[0].points.len()), Some(10));
    assert_eq!(simulation.clone().extension::<Census>().map(|census| census.side), Some(0));
}

#[test]
fn its_figures_reach_each_trials_outcome() {
    let trials = outcomes(&scenario(TEXT, &[RULES]).expect("it is TOML"), 0, 1, 2);
    assert_eq!(curve_mean(&trials, "", 0.0), 3.0);
}
