//! Changes to the display. They wait for one update at the current time, so a mind sees them all at once.

use super::feature::{Description, Entries, Feature, FeatureId, Given, Presence};
use super::names::*;
use super::{Vision, attention, chunks, default_axes, locate, parameters, signals, state, tracking};
use crate::core::event::{Detail, EventKind};
use crate::lisp::{Result, Session, Value};
use crate::modules::device::CURSOR;

static UPDATE: EventKind = EventKind::new(VISION, "proc-display", Detail::High, |session, _| {
    state(session).pending.overdue = true;
    update_unless_held(session)
})
.maintenance();
static UPDATED: EventKind =
    EventKind::new(VISION, "visicon-update", Detail::Medium, |session, _| session.signal(signals::VISICON_UPDATE, &[]));
/// Ends one hold on the display.
pub(super) static RELEASE: EventKind = EventKind::new(VISION, "UNLOCK-VISION", Detail::Hidden, |session, _| {
    let pending = &mut state(session).pending;
    pending.holds = pending.holds.saturating_sub(1);
    update_unless_held(session)
})
.maintenance();

/// What the next update has to do, and what it waits for.
#[derive(Clone, Debug, Default)]
pub(super) struct Pending {
    modifications: Vec<(FeatureId, Entries)>,
    scheduled: bool,
    /// Whether the update's turn came during a hold.
    overdue: bool,
    /// How many actions are under way that need the display to stay as it is.
    holds: u32,
    /// Whether one of them is a production that is about to make a `visual` request.
    awaiting_request: bool,
}

impl Pending {
    pub fn is_held(&self) -> bool {
        self.holds > 0
    }

    pub fn hold_for_request(&mut self) {
        self.holds += u32::from(!std::mem::replace(&mut self.awaiting_request, true));
    }

    /// True if the display was held for the request that has now come.
    pub fn request_arrived(&mut self) -> bool {
        std::mem::take(&mut self.awaiting_request)
    }

    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.modifications.iter().flat_map(|(_, entries)| entries).flat_map(|(_, it)| it.halves()).for_each(visit);
    }
}

/// Keeps the display as it is until the events above this priority have run.
pub(super) fn hold(session: &mut Session, priority: i32) {
    state(session).pending.holds += 1;
    session.schedule(0, priority, RELEASE.event());
}

/// Makes sure that an update is coming.
pub(super) fn schedule(session: &mut Session) {
    if !std::mem::replace(&mut state(session).pending.scheduled, true) {
        session.schedule(0, -100, UPDATE.event());
    }
}

/// Adds a feature whose x and y are numbers.
pub(crate) fn add_feature(session: &mut Session, description: Description) -> FeatureId {
    let feature = Feature::new(session, description);
    let id = feature.id;
    state(session).visicon.features.push(feature);
    schedule(session);
    id
}

/// Changes slots of a feature.
pub(crate) fn modify_feature(session: &mut Session, id: FeatureId, changes: Entries) {
    state(session).pending.modifications.push((id, changes));
    schedule(session);
}

/// Deletes a feature of the current mind's display. False if there is no such feature.
pub fn delete_feature(session: &mut Session, id: FeatureId) -> bool {
    schedule(session);
    let visicon = &mut state(session).visicon;
    let Some(at) = visicon.index(id) else { return false };
    if visicon.features[at].presence == Presence::Arriving {
        let unseen = visicon.features.remove(at);
        chunks::discard(session, &unseen);
    } else {
        visicon.features[at].presence = Presence::Leaving;
    }
    true
}

/// Adds a feature for the cursor with this name. The chunk type `cursor` must have been defined.
pub fn show_cursor(session: &mut Session, name: Value, at: [Value; 3]) -> Result<Option<FeatureId>> {
    let (axes, placed) = (default_axes(session), at[..2].iter().all(|value| value.number().is_some()));
    let entries = [(VALUE, name)].into_iter().chain(axes.into_iter().zip(at));
    let description = Description::of(CURSOR, axes, entries.map(|(slot, value)| (slot, Given::Both(value))));
    Ok(placed.then(|| add_feature(session, description)))
}

/// Moves a cursor's feature.
pub fn move_cursor(session: &mut Session, id: FeatureId, to: [Value; 3]) -> Result {
    if let Some(axes) = session.module::<Vision>().visicon.get(id).map(|feature| feature.axes) {
        modify_feature(session, id, axes.into_iter().zip(to.map(Given::Both)).collect());
    }
    Ok(())
}

fn update_unless_held(session: &mut Session) -> Result {
    let pending = &mut state(session).pending;
    if pending.is_held() || !pending.overdue {
        return Ok(());
    }
    (pending.scheduled, pending.overdue) = (false, false);
    let now = session.now();
    let modified = apply_modifications(session);
    let gone = take_leaving(session);
    let vision = state(session);
    let mut added = 0;
    for feature in vision.visicon.features.iter_mut().filter(|feature| feature.presence == Presence::Arriving) {
        (feature.presence, feature.onset, feature.fresh) = (Presence::Shown, now, true);
        added += 1;
    }
    let involved = vision.visicon.features.len() + gone.len();
    let share = (gone.len() + modified + added) as f32 / involved as f32;
    vision.scene_change = Some((if involved == 0 { Value::Int(0) } else { share.into() }, now));
    for feature in gone.iter().rev() {
        bequeath_finst(session, feature);
        chunks::discard(session, feature);
    }
    tracking::follow(session, true)?;
    state(session).visicon.expire_finsts(now);
    attention::look_again(session)?;
    locate::stuff(session);
    session.schedule(0, 0, UPDATED.event());
    Ok(())
}

/// Gives how many of the features that were shown, and stay, were modified.
fn apply_modifications(session: &mut Session) -> usize {
    let vision = state(session);
    vision.visicon.features.iter_mut().for_each(|feature| feature.modified = false);
    let mut count = 0;
    for (id, changes) in std::mem::take(&mut vision.pending.modifications) {
        let visicon = &session.module::<Vision>().visicon;
        let Some(at) = visicon.index(id) else { continue };
        let mut feature = visicon.features[at].clone();
        feature.modify(session, &changes);
        if feature.presence == Presence::Shown && !std::mem::replace(&mut feature.modified, true) {
            count += 1;
        }
        state(session).visicon.features[at] = feature;
        chunks::rewrite(session, at);
    }
    count
}

fn take_leaving(session: &mut Session) -> Vec<Feature> {
    if session.parameter(parameters::DELETE_CHUNKS).is_nil() {
        for at in 0..session.module::<Vision>().visicon.features.len() {
            chunks::location(session, at);
            chunks::publish(session, at);
        }
    }
    state(session).visicon.features.extract_if(.., |feature| feature.presence == Presence::Leaving).collect()
}

fn bequeath_finst(session: &mut Session, gone: &Feature) {
    let visicon = &session.module::<Vision>().visicon;
    if visicon.has_finst(gone.id)
        && let Some(heir) = visicon.shown().filter(|it| it.looks_like(session, gone)).min_by(|a, b| a.compare(b))
    {
        let heir = heir.id;
        state(session).visicon.pass_finst(gone.id, heir);
    }
}
