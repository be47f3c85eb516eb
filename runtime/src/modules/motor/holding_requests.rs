//! The requests that the extra adds to `manual`.

use super::hand::{Finger, Place, Pose, Side, hand, polar};
use super::holding::{FAST, FAST_DELAY, SLOW, SLOW_DELAY, USUAL_DELAY};
use super::movement::{Movement, Style};
use super::requests::{REACH, Request, request, strike, value};
use super::{
    DELAY, DELAYED_PUNCH, FINGER, HAND, HOLD_PECK, HOLD_PUNCH, KEY, MOTOR, Motor, POINT_FINGER, RELEASE,
    RELEASE_RECOIL, cursor, impossible, keyboard, keymap,
};
use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind, Wait};
use crate::lisp::{Result, Session, Symbol, Value};
use crate::modules::effector;

pub(super) const DEFINITIONS: &str = "
    (dolist (type '((hold-punch hand finger) (hold-peck hand finger r theta) (release hand finger)
                    (release-recoil hand finger r theta) (point-finger hand finger r theta) (type-key key)
                    (hit-key key) (hold-key key) (release-key key) (release-key-to-home key) (move-to-key key)
                    (move-finger-to-home hand finger) (all-fingers-to-home hand) (hold-mouse) (release-mouse)
                    (release-all-fingers) (delayed-punch hand finger delay)))
      (chunk-type-fct `((,(car type) (:include motor-command)) ,@(cdr type) (cmd ,(car type))))
      (define-chunks-fct `((,(car type) isa ,(car type)))))";

static RELEASE_ALL: EventKind = EventKind::new(MOTOR, "release-all-fingers", Detail::Low, |session, event| {
    let movement = joint(Style::ReleaseAll, Side::BOTH.into_iter().filter(|side| side.lane() & event.data as u8 != 0));
    movement.inspect(|&movement| effector::begin::<Motor>(session, movement));
    Ok(())
});
static RELEASE_LATER: EventKind = EventKind::new(MOTOR, "delayed-release-all-fingers", Detail::Medium, retry);

pub(super) static REQUESTS: [Request; 17] = [
    request("HOLD-PUNCH", &[HAND, FINGER], 2, |session, slots| strike(session, HOLD_PUNCH, slots)),
    request("HOLD-PECK", REACH, 4, |session, slots| strike(session, HOLD_PECK, slots)),
    request("RELEASE", &[HAND, FINGER], 2, |session, slots| {
        let (side, finger) = finger_in(session, slots)?;
        require_held(session, side, finger).and_then(|()| strike(session, RELEASE, slots))
    }),
    request("RELEASE-RECOIL", REACH, 4, |session, slots| strike(session, RELEASE_RECOIL, slots)),
    request("POINT-FINGER", REACH, 4, |session, slots| strike(session, POINT_FINGER, slots)),
    request("DELAYED-PUNCH", &[HAND, FINGER, DELAY], 2, |session, slots| strike(session, DELAYED_PUNCH, slots)),
    request("TYPE-KEY", &[KEY], 1, |it, slots| to_key(it, slots, Some(Style::Punch), Style::PeckRecoil)).direct(),
    request("HIT-KEY", &[KEY], 1, |it, slots| to_key(it, slots, Some(Style::Punch), Style::Peck)).direct(),
    request("HOLD-KEY", &[KEY], 1, |it, slots| to_key(it, slots, Some(Style::HoldPunch), Style::HoldPeck)).direct(),
    request("MOVE-TO-KEY", &[KEY], 1, |it, slots| to_key(it, slots, None, Style::PointFinger)).direct(),
    request("RELEASE-KEY", &[KEY], 1, |session, slots| release_key(session, slots, false)).direct(),
    request("RELEASE-KEY-TO-HOME", &[KEY], 1, |session, slots| release_key(session, slots, true)).direct(),
    request("MOVE-FINGER-TO-HOME", &[HAND, FINGER], 2, |session, slots| {
        let (side, finger) = finger_in(session, slots)?;
        let home = keymap::home(session, side)?.fingertip(finger);
        reach(session, side, finger, home, None, Style::PointFinger)
    })
    .direct(),
    request("ALL-FINGERS-TO-HOME", &[HAND], 0, all_home).direct(),
    request("HOLD-MOUSE", &[], 0, |session, _| cursor::click(session, Style::HoldPunch)).direct(),
    request("RELEASE-MOUSE", &[], 0, |session, _| cursor::click(session, Style::Release)).direct(),
    request("RELEASE-ALL-FINGERS", &[], 0, |session, _| release_all(session)).direct(),
];

/// The extra's style of this name, if the mind has the extra.
pub(super) fn style(session: &Session, name: Symbol, slots: &Spec) -> Option<Style> {
    let style = match name {
        _ if !session.module::<Motor>().holds => return None,
        HOLD_PUNCH => Style::HoldPunch,
        HOLD_PECK => Style::HoldPeck,
        RELEASE => Style::Release,
        RELEASE_RECOIL => Style::ReleaseRecoil,
        POINT_FINGER => Style::PointFinger,
        // ACT-R holds a punch that was only prepared for this long, whatever the parameters say.
        DELAYED_PUNCH => Style::DelayedPunch(value(slots, DELAY).float().unwrap_or(0.05)),
        _ => return None,
    };
    Some(style)
}

/// The seconds for which a `delayed-punch` asks.
pub(super) fn punch_delay(session: &mut Session, given: Value) -> Value {
    let parameter = match given.symbol() {
        _ if given.float().is_some_and(|seconds| seconds >= 0.0) => return given,
        _ if given.is_nil() => USUAL_DELAY,
        Some(FAST) => FAST_DELAY,
        Some(SLOW) => SLOW_DELAY,
        _ => {
            let message = format!("`{}` is no delay, so `:default-punch-delay` is used", session.shown(given));
            session.complain("motor::delay", message, "give `fast`, `slow` or a number of seconds");
            USUAL_DELAY
        }
    };
    session.parameter(parameter)
}

fn finger_in(session: &Session, slots: &Spec) -> Result<(Side, Finger)> {
    Ok((Side::parse(session, value(slots, HAND))?, Finger::parse(session, value(slots, FINGER))?))
}

fn require_held(session: &Session, side: Side, finger: Finger) -> Result {
    if hand(session, side).next_pose().held[finger as usize] { Ok(()) } else { Err(not_down(session, side, finger)) }
}

pub(super) fn not_down(session: &Session, side: Side, finger: Finger) -> crate::lisp::Error {
    let [side, finger] = [side.name(), finger.name()].map(|name| session.shown(name));
    let message = format!("the {side} {finger} finger holds nothing down, so it is not released");
    impossible(session, message, format!("test `?manual-{side}> {finger} down` first"))
}

/// The finger that types a request's key, and where that key is.
fn typist(session: &mut Session, slots: &Spec) -> Result<(Side, Finger, Place)> {
    let stroke = keyboard::habit(session, value(slots, KEY))?;
    Ok((stroke.side, stroke.movement.finger.unwrap_or(Finger::Index), keymap::place(session, value(slots, KEY))?))
}

fn to_key(session: &mut Session, slots: &Spec, there: Option<Style>, away: Style) -> Result {
    let (side, finger, key) = typist(session, slots)?;
    reach(session, side, finger, key, there, away)
}

/// Moves a finger to a place: in one style if it is there already, and in another if it must travel.
fn reach(session: &mut Session, side: Side, finger: Finger, to: Place, there: Option<Style>, away: Style) -> Result {
    let (distance, direction) = polar(hand(session, side).next_pose().fingertip(finger), to);
    let plain = Movement::punch(side, finger);
    let movement = match there {
        _ if distance > 0.0 => {
            Movement { style: away, distance: distance.into(), direction: direction.into(), ..plain }
        }
        Some(style) => Movement { style, ..plain },
        None => {
            return Err(impossible(
                session,
                "the finger is there already, so it does not move",
                "leave the request out",
            ));
        }
    };
    let movement = movement.planned(session);
    effector::begin::<Motor>(session, movement);
    Ok(())
}

fn release_key(session: &mut Session, slots: &Spec, goes_home: bool) -> Result {
    let (side, finger, key) = typist(session, slots)?;
    if hand(session, side).next_pose().fingertip(finger) != key {
        let message = format!("no finger is on `{}`, so it is not released", session.shown(value(slots, KEY)));
        return Err(impossible(session, message, "request `hold-key` first"));
    }
    require_held(session, side, finger)?;
    let end = if goes_home { keymap::home(session, side)?.fingertip(finger) } else { key };
    reach(session, side, finger, end, Some(Style::Release), Style::ReleaseRecoil)
}

/// A movement of one hand or of both, unless there is none to move.
fn joint(style: Style, mut sides: impl Iterator<Item = Side>) -> Option<Movement> {
    let side = Some(sides.next()?).filter(|_| sides.next().is_none());
    Some(Movement { style, side, finger: None, distance: Value::Nil, direction: Value::Nil, end: None })
}

fn all_home(session: &mut Session, slots: &Spec) -> Result {
    let wanted = slots.get(HAND).map(|name| Side::parse(session, name)).transpose()?;
    let is_away = |&side: &Side| {
        let pose = hand(session, side).next_pose();
        wanted.is_none_or(|wanted| wanted == side) && (!pose.lies_as(&Pose::home(side)) || pose.held.contains(&true))
    };
    let Some(movement) = joint(Style::AllHome, Side::BOTH.into_iter().filter(is_away)) else {
        return Err(impossible(
            session,
            "the fingers are at home already, so they do not move",
            "leave the request out",
        ));
    };
    let end = Pose { device: Some(keyboard::required(session)?), ..Pose::home(Side::Left) };
    effector::begin::<Motor>(session, Movement { end: Some(end), ..movement });
    Ok(())
}

/// Unlike other requests, this one waits for a preparation that is under way.
fn release_all(session: &mut Session) -> Result {
    if session.module::<Motor>().pipeline.stages.preparation {
        session.schedule_after(Wait { module: Some(MOTOR), ..Wait::default() }, RELEASE_LATER.event());
        return Ok(());
    }
    let holding = Side::BOTH.into_iter().filter(|&side| hand(session, side).next_pose().held.contains(&true));
    match holding.map(Side::lane).sum::<u8>() {
        0 => Err(impossible(session, "no finger is down, so none is released", "leave the request out")),
        lanes => Ok(_ = session.schedule(0, 0, RELEASE_ALL.event().data(lanes.into()))),
    }
}

fn retry(session: &mut Session, _: &mut Event) -> Result {
    let result = release_all(session);
    session.or_warn(result)
}
