//! A scenario's `[survey]` section: an explorer maps the ground before the agents start, and some may go by its map.

use std::sync::Arc;

use mindfield_anticipation::survey::{Noise, Segment};
use mindfield_grammar::Diagnostic;

use super::map_survey::MapSurvey;
use crate::figure::{Layer, LayerFrame, Shape};
use crate::file::Node;
use crate::minds::Library;
use crate::plane::on_map;
use crate::simulation::{Extension, Simulation};

/// One trial's survey.
#[derive(Clone)]
pub(crate) struct Surveyed(Arc<MapSurvey>);

impl Extension for Surveyed {
    const SECTION: &'static str = "survey";
    const METRICS: &'static [&'static str] =
        &["wall_recall", "wall_precision", "door_recall", "door_precision", "probes", "stations", "complete"];

    fn start(section: &Node, simulation: &mut Simulation, _: &Library) -> Result<Self, Diagnostic> {
        let usual = Noise::default();
        let jitter = section.only(&["jitter", "wrong", "guides"])?.number_or("jitter", 0.0..=0.5, usual.jitter())?;
        let noise = Noise::new(jitter, section.number_or("wrong", 0.0..=0.25, usual.wrong())?)?;
        let survey = MapSurvey::new(simulation.ground().map(), noise, simulation.seed().of("survey").0)?;
        if let Some(who) = section.get("guides") {
            let believed = survey.believed_map().map_err(|fault| {
                who.fault(format!("the survey makes no usable map: {}", fault.cause), "lower `jitter` and `wrong`")
            })?;
            let ground = Arc::new(simulation.ground().on(Arc::new(believed)));
            for agent in simulation.select(who)? {
                simulation.agents_mut()[agent].go_by_ground(Arc::clone(&ground));
            }
        }
        Ok(Self(Arc::new(survey)))
    }

    fn metric(&self, name: &str, _: &Simulation) -> Option<f64> {
        if let Some((_, share)) = self.0.shares().into_iter().find(|(known, _)| *known == name) {
            return share;
        }
        let found = &self.0.found;
        Some(match name {
            "probes" => found.probes as f64,
            "stations" => found.stations.len() as f64,
            _ => found.complete.into(),
        })
    }

    fn layers(&self, _: &Simulation) -> Vec<Layer> {
        let layer = |name: &str, segments: &[Segment]| {
            let line = |segment: &Segment| Shape::Line {
                points: [segment.a, segment.b].map(|end| on_map(end).to_array()).to_vec(),
                weight: 1.0,
                label: String::new(),
            };
            let frames = vec![LayerFrame { time: 0.0, shapes: segments.iter().map(line).collect() }];
            Layer { name: name.to_owned(), frames, ..Layer::default() }
        };
        vec![layer("surveyed walls", &self.0.found.walls), layer("surveyed doors", &self.0.found.doors)]
    }
}

#[cfg(test)]
mod tests {
    use crate::Scenario;
    use crate::tests::{FLOOR, goal, mean, metric, outcomes, run};

    #[test]
    fn the_bundled_scenario_finds_the_walls_and_doors_of_turned_floors() {
        let trials = outcomes(&Scenario::open("survey").expect("it is bundled"), 0, 5, 3);
        for name in ["wall_recall", "wall_precision", "door_recall", "door_precision"] {
            assert!(mean(&trials, name) >= 0.95, "{name}");
        }
    }

    #[test]
    fn a_map_without_doors_has_no_score_for_them() {
        let simulation = run("map.size = [9, 9]\nsurvey = {}\nmetrics.doors = 'survey.door_recall'", &[]);
        assert_eq!(metric(&simulation, "doors"), None);
    }

    #[test]
    fn a_guided_agent_goes_by_the_surveyed_map_and_another_by_the_true_one() {
        let rules = "(p ask =goal> step 1 ==> =goal> step 2 +space> kind opening)
                     (p go =goal> step 2 =space> name =way door =door ==> =goal> step 3 note door +body> isa move to =way)
                     (p pass =goal> step 2 =space> name =way door nil ==> =goal> step 3 note gap +body> isa move to =way)";
        let text = format!(
            "survey.guides = 'a'\nend.time = 5\nmetrics.gap = {{ distance = 'a', to = 'b-1' }}
             agents.a = {{ rules = 'a.lisp', at = 'B' }}\nagents.b = {{ rules = 'a.lisp', at = [5, 9] }}\n{FLOOR}"
        );
        let simulation = run(&text, &[rules]);
        // The explorer finds the doorway, but cannot tell that a door hangs in it.
        assert_eq!([0, 1].map(|agent| goal(&simulation, agent, "note")), ["gap", "door"]);
        assert!(metric(&simulation, "gap") < Some(1.2));
    }
}
