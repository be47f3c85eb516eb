//! Driving agents from outside: the simulation hands out their percepts and takes their orders, and the rest run by rules.

use mindfield_embodied::{ActiveSenses, Atom, Attack, Channel, Message, Movement, Orders, symbol_of};
use mindfield_grammar::Diagnostic;
use mindfield_world::{Facing, Pace};

use super::controller::{Controller, Observer, Perceived};
use super::state::Simulation;

fn refusal(message: impl Into<String>, help: &str) -> Diagnostic {
    Diagnostic::error("scenario::order", message.into()).with_help(help)
}

/// The first part of some orders that holds a number which no body can act on.
fn unusable_part(orders: &Orders) -> Option<&'static str> {
    let movement = match orders.movement {
        Some(Movement::GoTo { pace: Pace::Speed(speed), .. }) if !(0.0..f32::INFINITY).contains(&speed) => false,
        Some(Movement::GoTo { goal, .. }) => goal.is_finite(),
        _ => true,
    };
    let facing = match orders.facing {
        Some(Facing::Heading(heading)) => heading.is_finite(),
        Some(Facing::Point(point)) => point.is_finite(),
        _ => true,
    };
    let attack = orders.attack.is_none_or(|(Attack::Fire { at, .. } | Attack::Throw { at })| at.is_finite());
    let doors = orders.doors.iter().all(|door| door.at.is_finite());
    let parts = [("movement", movement), ("facing", facing), ("attack", attack), ("doors", doors)];
    parts.into_iter().find(|(_, is_usable)| !is_usable).map(|(name, _)| name)
}

impl Simulation {
    /// Takes an agent over for the rest of the trial: its rules no longer run. In each tick, read
    /// [`Self::perceived`], give any [`Self::order`], and then [`Self::step`].
    ///
    /// ```
    /// # fn main() -> Result<(), mindfield_grammar::Diagnostic> {
    /// use mindfield_scenario::{Movement, Orders, Scenario};
    /// use mindfield_world::{Pace, Vec2};
    ///
    /// let scenario = Scenario::open("hallway")?;
    /// let mut simulation = scenario.start(scenario.condition(Some("empty"))?, 1, 0)?;
    /// simulation.control(0);
    /// let movement = Some(Movement::GoTo { goal: Vec2::new(8.0, 6.0), pace: Pace::Run });
    /// simulation.order(0, Orders { movement, ..Orders::default() })?;
    /// simulation.run_for(6.0)?;
    /// assert!(simulation.perceived(0)?.percepts.own.position.x > 7.0);
    /// # Ok(())
    /// # }
    /// ```
    pub fn control(&mut self, agent: usize) {
        let agent = &mut self.agents[agent];
        let seed = self.constants.seed.of(agent.name()).of("controller");
        agent.controller.get_or_insert_with(|| Box::new(Controller::new(seed)));
    }

    /// Whether an agent is driven from outside.
    pub fn is_controlled(&self, agent: usize) -> bool {
        self.agents[agent].controller.is_some()
    }

    /// What a controlled agent perceives in the tick that starts now, or at the trial's end. Asking changes nothing of
    /// the run, except that between two engagements it starts the next.
    pub fn perceived(&mut self, agent: usize) -> Result<&Perceived, Diagnostic> {
        self.open_tick()?;
        let fault = || refusal("only an agent that is driven from outside shows its percepts", "take control of it");
        Ok(&self.agents.get(agent).and_then(|agent| agent.controller.as_ref()).ok_or_else(fault)?.perceived)
    }

    /// Gives a controlled agent orders for this tick. Each part replaces the same part of any that it was given before.
    /// The `agent` of a shot is a number from its sightings; at one who is not in view, the shot goes to `at`.
    pub fn order(&mut self, agent: usize, mut orders: Orders) -> Result<(), Diagnostic> {
        self.perceived(agent)?;
        if let Some(part) = unusable_part(&orders) {
            let help = "give finite numbers, and a speed of 0 or more";
            return Err(refusal(format!("the order's `{part}` holds a number that no body can act on"), help));
        }
        orders.message = orders.message.map(|message| self.signed(agent, message)).transpose()?;
        let (agents, timings, now) = (self.agents.len(), self.constants.timings, self.ticks * self.constants.tick);
        let controller = self.agents[agent].controller.as_mut();
        if controller.is_some_and(|controller| controller.accept(orders, agents, timings, now)) {
            return Ok(());
        }
        Err(refusal("too many messages are waiting to be sent", "let some time pass: each takes up to a second"))
    }

    /// A message with the slots that say who sent it, how and to whom, as a mind's has them.
    fn signed(&self, sender: usize, Message { channel, to, facts }: Message) -> Result<Message, Diagnostic> {
        let how = match channel {
            Channel::Gesture => "gesture",
            Channel::Voice => "say",
            Channel::Radio => "radio",
            Channel::Order => return Err(refusal("an agent cannot send by `order`", "use gesture, voice or radio")),
        };
        if let Some(name) = to.as_ref().filter(|name| !self.constants.roster.knows(symbol_of(name))) {
            return Err(refusal(format!("nobody is called `{name}`"), "send it to an agent, a group or a side"));
        }
        let name = |name: &str| Atom::Name(name.to_lowercase());
        let mut facts = facts.with("from", name(self.agents[sender].name())).with("how", name(how));
        facts.0.retain(|(slot, _)| slot != "to");
        facts.0.extend(to.iter().map(|to| ("to".to_owned(), name(to))));
        Ok(Message { channel, to, facts })
    }

    /// Brings the percepts of every controlled agent up to the present.
    pub(super) fn sense_for_controllers(&mut self) {
        let now = self.ticks * self.constants.tick;
        for index in 0..self.agents.len() {
            let Some(mut controller) = self.agents[index].controller.take_if(|it| it.sensed_at != Some(now)) else {
                continue;
            };
            let (world, roster) = (&self.world, &*self.constants.roster);
            let (agent, body) = (&mut self.agents[index], &world.bodies()[index]);
            let percepts = &mut controller.perceived.percepts;
            agent.sense((world, body), roster, ActiveSenses::ALL, percepts);
            if !body.alive() {
                *percepts = mindfield_embodied::Percepts { own: percepts.own, ..Default::default() };
            }
            controller.conceal(&Observer {
                agent: index,
                sides: &|other| world.bodies()[other].side.into(),
                agents: world.bodies().len(),
                roster,
                senses: agent.senses(),
                timings: self.constants.timings,
                now,
            });
            controller.sensed_at = Some(now);
            agent.controller = Some(controller);
        }
    }
}
