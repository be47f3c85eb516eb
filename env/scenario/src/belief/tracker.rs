//! One mind's belief, and how percepts feed it.
//!
//! Invariant: it is fed from percepts and from its side's record. It rules out the ground that the agent and the friends
//! whom it perceives can see. A sound does not say who made it.

use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_anticipation::belief::{Belief, Evidence, Gait, Searcher, Settings, TargetId};
use mindfield_anticipation::geometry::Point;
use mindfield_embodied::words::{FRIEND, NEUTRAL};
use mindfield_embodied::{Percepts, RequestState, Situation};
use mindfield_runtime::Symbol;
use mindfield_world::{Map, SoundKind, Vec2, Viewpoint, wrap_angle};

use crate::places::Places;
use crate::plane::{in_plane, on_map};
use crate::simulation::Observation;

/// The most targets of one mind. A newcomer replaces the one that has been lost longest.
pub(super) const MAX_QUARRIES: usize = 16;
/// The most friends, nearest first, whose view counts as searched.
const MAX_HELPERS: usize = 7;
/// The chance that a stranger's sound was made by one of those who are lost.
const TRUST_IN_SOUND: f64 = 0.8;
/// Metres from a figure in view within which a sound is put down to it.
const EXPLAINED: f32 = 2.0;

/// How a mind keeps its belief: the keys of the `[belief]` section.
#[derive(Clone, Copy, Debug)]
pub(super) struct Method {
    pub settings: Settings,
    pub gait: Gait,
    pub spacing: Option<f64>,
    /// Seconds between updates.
    pub every: f64,
    /// Metres beyond which nothing is ruled out.
    pub sight: f64,
    /// Whether the ground that perceived friends look at counts as searched.
    pub team: bool,
}

impl Default for Method {
    fn default() -> Self {
        Self { settings: Settings::default(), gait: Gait::default(), spacing: None, every: 0.5, sight: 1e6, team: true }
    }
}

/// Someone whom the mind keeps track of.
#[derive(Clone, Debug)]
pub(super) struct TrackedTarget {
    pub target: TargetId,
    pub in_view: bool,
    /// When it was last seen or reported, in the mind's seconds.
    pub known_at: f64,
    /// A sighting that the belief has yet to take in.
    pub sighted: Option<Vec2>,
}

/// The state of one mind's `belief` module.
#[derive(Clone, Debug)]
pub(super) struct Tracker {
    method: Method,
    /// The walls that bound its view, which are the true ones even if it goes by a surveyed map.
    map: Arc<Map>,
    /// There is none until there is someone to believe anything about.
    pub(super) belief: Option<Belief>,
    pub(super) quarries: IndexMap<Symbol, TrackedTarget>,
    /// Where each teammate said that it would look, and when.
    pub(super) claims: IndexMap<Symbol, (Point, f64)>,
    /// This tick's sightings from its side's record.
    pub(super) briefing: Vec<(usize, Observation)>,
    /// How far the agent sees.
    pub(super) range: f64,
    pub(super) request: RequestState,
    /// Whether it has run out of room for quarries, and has yet to say so.
    pub(super) has_overflowed: bool,
    pub(super) updates: u64,
    pub(super) nodes_updated: u64,
    /// The time of the last update, and the way that the agent faced.
    updated: (f64, f32),
    /// The best placed sound since then, and its error in metres.
    sound: Option<(Vec2, f32)>,
}

impl Tracker {
    pub(super) fn new(method: Method, map: Arc<Map>) -> Self {
        let (belief, quarries, claims, briefing, request, updated, sound) = Default::default();
        let (range, updates, nodes_updated) = (0.0, 0, 0);
        Self {
            has_overflowed: false,
            method,
            map,
            belief,
            quarries,
            claims,
            briefing,
            range,
            request,
            updates,
            nodes_updated,
            updated,
            sound,
        }
    }

    /// Whether anyone whom it keeps track of is out of view.
    pub(super) fn has_lost(&self) -> bool {
        self.quarries.values().any(|quarry| !quarry.in_view)
    }

    /// The quarry of that name. A new one could be anywhere.
    pub(super) fn quarry(&mut self, name: Symbol, situation: &Situation) -> Option<&mut TrackedTarget> {
        if !self.quarries.contains_key(&name) {
            if self.quarries.len() == MAX_QUARRIES {
                self.has_overflowed = true;
                let stale = self.quarries.iter().filter(|(_, quarry)| quarry.known_at < situation.seconds() - 1.0);
                self.forget(*stale.min_by(|a, b| a.1.known_at.total_cmp(&b.1.known_at))?.0);
            }
            if self.belief.is_none() {
                let hierarchy =
                    situation.ground.derived::<Places>().over(situation.ground.map(), self.method.spacing)?;
                self.belief = Belief::new(hierarchy, self.method.settings).ok();
            }
            let target = self.belief.as_mut()?.add_target(self.method.gait).ok()?;
            self.quarries
                .insert(name, TrackedTarget { target, in_view: false, known_at: situation.seconds(), sighted: None });
        }
        self.quarries.get_mut(&name)
    }

    pub(super) fn forget(&mut self, name: Symbol) {
        if let Some((quarry, belief)) = self.quarries.shift_remove(&name).zip(self.belief.as_mut()) {
            belief.remove_target(quarry.target);
        }
    }

    /// Lets the belief take in the sightings that it has yet to.
    pub(super) fn settle(&mut self, situation: &Situation, in_view_too: bool) {
        let (Some(belief), map) = (&mut self.belief, situation.ground.map()) else { return };
        for quarry in self.quarries.values_mut().filter(|quarry| in_view_too || !quarry.in_view) {
            let Some(at) = quarry.sighted.take() else { continue };
            let place = belief.hierarchy().snap(in_plane(at), |place| map.can_walk(at, on_map(place), 0.0));
            _ = belief.seen(quarry.target, place.unwrap_or(in_plane(at)));
        }
    }

    /// Takes in one tick. True if that changed whether anyone is lost.
    pub fn perceive(&mut self, situation: &Situation, percepts: &Percepts) -> bool {
        let (had_lost, now, own, kind) =
            (self.has_lost(), situation.seconds(), situation.own, situation.kind_of(situation.me));
        self.range = self.method.sight.min(kind.sight_range.into());
        self.quarries.values_mut().for_each(|quarry| quarry.in_view = false);
        let told = std::mem::take(&mut self.briefing).into_iter().map(|(agent, seen)| (agent, seen.position, seen.up));
        let strangers = situation.figures().iter().filter(|figure| figure.in_view && figure.relation != FRIEND);
        let seen = strangers.map(|figure| (figure.agent, figure.position, figure.up && figure.relation != NEUTRAL));
        for (agent, position, matters) in told.chain(seen) {
            if !matters {
                self.forget(situation.name_of(agent));
            } else if let Some(quarry) = self.quarry(situation.name_of(agent), situation) {
                (quarry.in_view, quarry.known_at, quarry.sighted) = (true, now, Some(position));
            }
        }
        if !self.has_lost() {
            (self.updated, self.sound) = ((now, own.heading), None);
            return had_lost;
        }
        self.listen(situation, percepts);
        // A quick turn of the head would otherwise sweep over ground between two updates.
        let has_turned = wrap_angle(own.heading - self.updated.1).abs() > kind.field_of_view / 2.0;
        if !had_lost || has_turned || now >= self.updated.0 + self.method.every - 1e-6 {
            self.update(situation, percepts);
        }
        !had_lost
    }

    fn listen(&mut self, situation: &Situation, percepts: &Percepts) {
        for heard in percepts
            .sounds
            .iter()
            .filter(|sound| !sound.friend && ![SoundKind::Grenade, SoundKind::Blast].contains(&sound.kind))
        {
            let at = heard.position;
            let error = 0.5 + heard.range * if heard.muffled { 0.25 } else { 0.1 };
            let is_explained =
                situation.figures().iter().any(|figure| figure.in_view && figure.position.distance(at) < EXPLAINED);
            if !is_explained && self.sound.is_none_or(|(_, least)| error <= least) {
                self.sound = Some((at, error));
            }
        }
    }

    /// The agent, and the friends whose view counts as its own.
    fn party<'a>(map: &'a Map, situation: &Situation, with_friends: bool) -> Vec<Viewpoint<'a>> {
        let view =
            |agent, position, heading, stance| Viewpoint::new(map, situation.kind_of(agent), position, heading, stance);
        let present = situation.figures().iter().filter(|figure| with_friends && figure.known_at == situation.now);
        let friends = present.filter(|figure| figure.relation == FRIEND && figure.up);
        let mut party: Vec<_> =
            friends.map(|friend| view(friend.agent, friend.position, friend.heading, friend.stance)).collect();
        let own = situation.own;
        party.sort_by_key(|friend| friend.position().distance(own.position).to_bits());
        party.truncate(MAX_HELPERS);
        party.insert(0, view(situation.me, own.position, own.heading, own.stance));
        party
    }

    fn update(&mut self, situation: &Situation, percepts: &Percepts) {
        self.settle(situation, false);
        let (now, party) = (situation.seconds(), Self::party(&self.map, situation, self.method.team));
        let Some(belief) = &mut self.belief else { return };
        let searcher = |view: &Viewpoint| Searcher {
            position: in_plane(view.position()),
            range: self.method.sight.min(view.range().into()),
        };
        // Ground that conceals is searched only from as near as someone like the agent would show on it.
        let visibility = situation.kind_of(situation.me).terrain_visibility;
        let sees = |index: usize, point: Point| {
            let (view, at) = (&party[index], on_map(point));
            view.sees_point(at, |door| percepts.screening_doors.binary_search(&door).is_ok())
                && view.position().distance(at) <= view.range() * visibility.on(self.map.terrain_at(at))
        };
        // The section's ranges and the world's keep every value here within the belief's own.
        _ = belief.update(now - self.updated.0, &party.iter().map(searcher).collect::<Vec<_>>(), sees);
        (self.updates, self.nodes_updated) = (self.updates + 1, self.nodes_updated + belief.active_nodes() as u64);
        if let Some((at, error)) = self.sound.take() {
            let lost = || self.quarries.values().filter(|quarry| !quarry.in_view);
            let evidence = Evidence::Near { position: in_plane(at), error: error.into(), age: 0.0 };
            lost().for_each(|quarry| _ = belief.weigh(quarry.target, evidence, TRUST_IN_SOUND / lost().count() as f64));
        }
        self.updated = (now, situation.own.heading);
        self.settle(situation, true);
    }
}
