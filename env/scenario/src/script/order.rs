//! One of a scenario's `[orders]`.

use mindfield_embodied::Facts;
use mindfield_grammar::{Diagnostic, Source};

use crate::file::Node;
use crate::measure::{Id, Reader};
use crate::simulation::Simulation;

/// The longest engagement, in seconds: about four months.
pub(super) const LONGEST: f64 = 1e7;

#[derive(Clone, Debug)]
pub(super) enum Trigger {
    At(f64),
    When(Id),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Order {
    pub trigger: Trigger,
    to: Vec<usize>,
    goal: Option<Facts>,
    memories: Vec<Facts>,
    message: Option<Facts>,
    parameters: Facts,
    pub reward: Option<Id>,
    eval: Option<Source>,
}

impl Order {
    pub fn read(node: &Node, reader: &mut Reader) -> Result<Self, Diagnostic> {
        node.only(&["to", "at", "when", "goal", "memories", "message", "parameters", "reward", "eval"])?;
        let simulation = reader.simulation;
        let to = simulation.select(node.require("to")?)?;
        reader.mention(to.len(), node)?;
        let trigger = match (node.get("at"), node.get("when")) {
            (Some(at), None) if at.text() == Ok("end") => Trigger::End,
            (Some(at), None) if at.number().is_err() => return Err(at.expected("a number of seconds, or \"end\"")),
            (Some(_), None) => Trigger::At(node.number_or("at", 0.0..=LONGEST, 0.0)?),
            (None, Some(when)) => Trigger::When(reader.live(when)?),
            _ => {
                return Err(node.key().fault(
                    "an order needs either `at` or `when`",
                    "give `at = SECONDS`, `at = \"end\"` or `when = MEASURE`",
                ));
            }
        };
        let minds = || to.iter().map(|agent| simulation.agents()[*agent].template());
        let chunk =
            |node: &Node| minds().try_for_each(|mind| mind.check_chunk(node).map(drop)).and_then(|()| node.facts());
        let mut parameters = Facts::default();
        for (name, node) in node.entries("parameters")? {
            let (name, value) = (name.trim_start_matches(':'), node.atom()?);
            minds().take(1).try_for_each(|mind| mind.check_parameter(name, &value, node))?;
            parameters = parameters.with(name, value);
        }
        Ok(Self {
            trigger,
            goal: node.optional("goal", chunk)?,
            memories: node.items("memories").iter().map(chunk).collect::<Result<_, _>>()?,
            message: node.optional("message", Node::facts)?,
            parameters,
            reward: node.optional("reward", |reward| reader.measure(reward))?,
            eval: node.optional("eval", |forms| {
                // Its name says where a relative path in it starts from.
                Ok(Source::new(&format!("{} (an order's `eval`)", forms.source().name()), forms.text()?))
            })?,
            to,
        })
    }

    /// Opens the senses that it will call for: an agent that will be told of someone must have been looking before.
    pub fn prepare(&self, simulation: &mut Simulation) {
        for &index in &self.to {
            let agent = &mut simulation.agents_mut()[index];
            self.goal.iter().chain(&self.memories).for_each(|facts| agent.expect(facts));
            self.eval.as_ref().inspect(|_| agent.open_senses());
        }
    }

    pub fn give(&self, reward: Option<f64>, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        for &index in &self.to {
            let agent = &mut simulation.agents_mut()[index];
            agent.set_parameters(&self.parameters)?;
            self.memories.iter().try_for_each(|memory| agent.remember(memory))?;
            self.goal.as_ref().inspect(|goal| agent.give_goal(goal));
            self.message.as_ref().inspect(|message| agent.tell(message));
            reward.map(|reward| agent.reward(reward as f32)).transpose()?;
            if let Some(source) = &self.eval {
                agent.session_mut().load_source(source)?;
                agent.check()?;
            }
        }
        Ok(())
    }
}
