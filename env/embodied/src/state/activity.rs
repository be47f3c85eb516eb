//! What the legs, the gaze and the weapon are about, in words for the debugger.

use mindfield_runtime::Session;

use super::Embodiment;
use super::action::{Gaze, Legs};
use crate::situation::Target;

/// A point that is further than this, in metres, only stands for a direction.
const HORIZON: f32 = 1e4;

pub(super) fn of_target(session: &Session, target: Target) -> String {
    let situation = &session.module::<Embodiment>().situation;
    let place = situation.locate(target).map(|point| {
        let room = situation.ground.map().room_at(point).map(|room| session.shown(situation.ground.room_symbol(room)));
        format!("({:.1}, {:.1}){}", point.x, point.y, room.map(|room| format!(" in {room}")).unwrap_or_default())
    });
    match (target.agent().map(|agent| session.shown(situation.roster.members[agent].name)), place) {
        (Some(agent), Some(place)) => format!("{agent} at {place}"),
        (agent, place) => agent.or(place).unwrap_or_default(),
    }
}

pub(super) fn of_legs(session: &Session, legs: Legs) -> Option<String> {
    Some(match legs {
        Legs::Still => return None,
        Legs::Move { to, .. } => format!("moving to {}", of_target(session, to)),
        Legs::Follow { station, .. } => format!("following {}", of_target(session, station)),
        Legs::Flee { from, .. } => format!("fleeing from {}", of_target(session, from)),
        Legs::Travel { route, next, .. } => format!("travelling to point {} of {}", next + 1, session.shown(route)),
        Legs::Lent(doing) => format!("doing `{}`", session.shown(doing)),
    })
}

pub(super) fn of_gaze(session: &Session, gaze: Gaze) -> Option<String> {
    let here = session.module::<Embodiment>().situation.own.position;
    Some(match gaze {
        Gaze::Ahead => return None,
        Gaze::Watch { target: Target::Point(point), .. } if point.distance(here) > HORIZON => return None,
        Gaze::Watch { target, .. } => format!("watching {}", of_target(session, target)),
        Gaze::Turn(heading) => format!("turning to {:.0}°", heading.to_degrees()),
        Gaze::Scan { centre, arc, .. } => {
            format!("scanning {:.0}° around {:.0}°", arc.to_degrees(), centre.to_degrees())
        }
    })
}
