//! What a `body` request asks of the legs and the gaze, read from its slots.

use mindfield_runtime::Symbol;
use mindfield_world::{Pace, Stance, Vec2, heading_of};

use crate::ground::{Landmark, Path};
use crate::request::{Refusal, Request};
use crate::situation::{Situation, Target};
use crate::words::*;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Legs {
    #[default]
    Still,
    Move {
        to: Target,
        pace: Pace,
        within: f32,
    },
    Follow {
        station: Target,
        fastest: Option<f32>,
        within: f32,
    },
    Flee {
        from: Target,
        pace: Pace,
        until: f32,
    },
    Travel {
        route: Symbol,
        next: usize,
        pace: Pace,
        reverse: bool,
        within: f32,
    },
    /// Steered by another module, which calls what it does by this name.
    Lent(Symbol),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Gaze {
    /// Along the way that the body moves.
    #[default]
    Ahead,
    Turn(f32),
    /// On a target; until the next move, or `kept` through moves.
    Watch {
        target: Target,
        kept: bool,
    },
    Scan {
        centre: f32,
        arc: f32,
        step: u32,
        repeat: bool,
    },
}

/// One request to the body.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Go(Legs, Option<Target>),
    Look(Gaze),
    Stance(Stance),
    Door(Vec2, bool),
    Stop,
}

impl Situation {
    /// The action that a `body` request stands for.
    pub(crate) fn action(&self, ask: &Request) -> Result<Action, Refusal> {
        const COMMANDS: [Symbol; 11] = [MOVE, FOLLOW, FLEE, TRAVEL, TURN, WATCH, SCAN, STANCE, OPEN, CLOSE, STOP];
        const DESCRIBED: &str =
            "move, follow, flee, travel, turn, watch, scan, stance, open, close or stop (given by `isa`)";
        let speed = ask.number(SPEED)?;
        if speed.is_some_and(|speed| speed <= 0.0) {
            return Err(Refusal::Malformed(SPEED, "a speed above zero"));
        }
        let named_pace = ask.choice(PACE, &[CREEP, WALK, RUN], "creep, walk or run")?;
        let pace = |usual| match (speed, named_pace.unwrap_or(usual)) {
            (Some(speed), _) => Pace::Speed(speed),
            (_, CREEP) => Pace::Creep,
            (_, RUN) => Pace::Run,
            _ => Pace::Walk,
        };
        let named = |key, name| self.target_called(name).ok_or_else(|| self.unknown(name, key));
        let face = ask.get(FACE).filled().map(|name| named(FACE, name)).transpose()?;
        let (within, here) = (ask.number(WITHIN)?, self.own.position);
        let heading = || match (ask.number(HEADING)?, ask.number(BEARING)?) {
            (Some(heading), _) => Ok(heading.to_radians()),
            (_, bearing) if !ask.mentions(TO) && !ask.mentions(X) => {
                Ok(self.own.heading + bearing.unwrap_or(0.0).to_radians())
            }
            _ => Ok(heading_of(self.locate(self.target(ask, TO)?).ok_or(Refusal::Cannot)? - here)),
        };
        let legs = match ask.choice(CMD, &COMMANDS, DESCRIBED)?.ok_or(Refusal::Malformed(CMD, DESCRIBED))? {
            MOVE => {
                let to = self.target(ask, TO)?;
                Legs::Move {
                    to,
                    pace: pace(WALK),
                    within: within.unwrap_or(if to.agent().is_some() { 0.7 } else { 0.0 }),
                }
            }
            FOLLOW => Legs::Follow { station: self.target(ask, TO)?, fastest: speed, within: within.unwrap_or(0.7) },
            FLEE => {
                let from = if ask.mentions(X) {
                    Target::Point(Vec2::new(ask.number(X)?.unwrap_or(0.0), ask.number(Y)?.unwrap_or(0.0)))
                } else {
                    named(FROM, ask.get(FROM).filled().unwrap_or(THREAT.into()))?
                };
                Legs::Flee { from, pace: pace(RUN), until: ask.number(DISTANCE)?.unwrap_or(30.0) }
            }
            TRAVEL => {
                let route = ask.get(ROUTE).symbol().and_then(|name| self.ground.routes().get_key_value(&name));
                let (&route, path) = route.ok_or(Refusal::Malformed(ROUTE, "the name of a route"))?;
                let reverse = ask.get(REVERSE).is_true();
                let next = match ask.number(INDEX)? {
                    Some(index) => (index as usize).clamp(1, path.points.len()) - 1,
                    None => next_waypoint(path, here, reverse),
                };
                Legs::Travel { route, next, pace: pace(WALK), reverse, within: within.unwrap_or(0.3) }
            }
            TURN => return Ok(Action::Look(Gaze::Turn(heading()?))),
            WATCH if ask.get(TO).is_nil() && !ask.mentions(X) => return Ok(Action::Look(Gaze::Ahead)),
            WATCH => return Ok(Action::Look(Gaze::Watch { target: self.target(ask, TO)?, kept: true })),
            SCAN => {
                let arc = ask.number(ARC)?.unwrap_or(180.0).clamp(0.0, 360.0).to_radians();
                return Ok(Action::Look(Gaze::Scan {
                    centre: heading()?,
                    arc,
                    step: 0,
                    repeat: ask.get(REPEAT).is_true(),
                }));
            }
            STANCE => {
                return Ok(Action::Stance(
                    match ask.choice(TO, &[STANDING, CROUCHING, PRONE], "standing, crouching or prone")? {
                        Some(CROUCHING) => Stance::Crouching,
                        Some(PRONE) => Stance::Prone,
                        _ => Stance::Standing,
                    },
                ));
            }
            STOP => return Ok(Action::Stop),
            command => {
                let Some(Landmark::Opening(id)) = ask.get(DOOR).symbol().and_then(|name| self.ground.landmark(name))
                else {
                    return Err(Refusal::Malformed(DOOR, "the name of an opening"));
                };
                return Ok(Action::Door(self.ground.map().opening(id).centre(), command == OPEN));
            }
        };
        Ok(Action::Go(legs, face))
    }
}

/// The far end of the leg of a route that lies nearest, so that a walker picks the route up where it stands.
fn next_waypoint(path: &Path, here: Vec2, reverse: bool) -> usize {
    let count = path.points.len();
    let gap =
        |leg: &usize| mindfield_world::Segment::new(path.points[*leg], path.points[(leg + 1) % count]).distance(here);
    let legs = 0..count - usize::from(!path.closed);
    let leg = legs.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
    if reverse { leg } else { (leg + 1) % count }
}
