//! The measures of how far some agents have got in searching a map.

use mindfield_grammar::Diagnostic;
use mindfield_world::{Room, RoomId, RoomKind, Search};
use smallvec::SmallVec;

use super::spatial::{Who, upright};
use crate::file::Node;
use crate::mean::mean;
use crate::simulation::Simulation;

/// The most rooms that a warning names.
const MAX_NAMED: usize = 5;

/// `rooms_entered` or `rooms_cleared`.
#[derive(Clone, Debug)]
pub(super) struct Rooms {
    pub who: Who,
    /// Whether a room must also have been seen all over, and hold no enemy.
    secure: bool,
    /// The rooms and halls that they can reach, or without any the open ground that they can; in order.
    counted: Vec<RoomId>,
}

impl Rooms {
    /// The measure, and a warning for each way in which the map keeps it from meaning what it says.
    pub fn new(simulation: &Simulation, who: Who, secure: bool, node: &Node) -> (Self, Vec<Diagnostic>) {
        let (world, map) = (simulation.world(), simulation.world().map());
        let mut starts: Vec<_> = who.iter().map(|agent| &world.bodies()[*agent]).collect();
        starts.dedup_by(|a, b| a.kind == b.kind && map.connected(a.position(), b.position()));
        let can_reach = |point| {
            let walks = |body: &&mindfield_world::Body| {
                let route = map.route(body.position(), point, body.kind.radius);
                route
                    .is_some_and(|route| route.points.last().is_some_and(|end| map.room_at(*end) == map.room_at(point)))
            };
            starts.is_empty() || starts.iter().any(|body| body.kind.flies) || starts.iter().any(walks)
        };
        let (indoors, outdoors): (Vec<&Room>, Vec<_>) = map.rooms().iter().partition(|it| it.kind != RoomKind::Outside);
        let (mut counted, sealed): (Vec<&Room>, Vec<_>) = indoors.into_iter().partition(|room| can_reach(room.centre));
        if counted.is_empty() {
            counted.extend(outdoors.into_iter().filter(|room| can_reach(room.centre)));
        }
        let measure = Self { who, secure, counted: counted.iter().map(|room| room.id).collect() };

        let mut doubts = Vec::new();
        if !sealed.is_empty() {
            let names: Vec<_> = sealed.iter().take(MAX_NAMED).map(|room| room.name.as_str()).collect();
            let more =
                if sealed.len() > MAX_NAMED { format!(" and {} more", sealed.len() - MAX_NAMED) } else { "".into() };
            doubts.push(node.doubt(
                format!("no way leads from where they start to `{}`{more}, so the measure leaves that out", names.join("`, `")),
                "give every room a way in that is wide enough, or start them elsewhere; `mindfield map info` lists the rooms",
            ));
        }
        let is_cut_off = |enemy: usize| !can_reach(simulation.position(enemy));
        if measure.enemies(simulation).any(is_cut_off) {
            let message = "no way leads from where they start to one of their enemies, so they may never clear the map";
            doubts.push(node.doubt(message, "start both sides on ground that is joined"));
        }
        if secure && measure.take(simulation, &mut Search::default()) == Some(1.0) {
            let message = "they see all that there is to search from where they start, so it is cleared at once";
            doubts.push(node.doubt(message, "give the map walls to search behind, or put an enemy on it"));
        }
        (measure, doubts)
    }

    fn enemies<'a>(&'a self, simulation: &'a Simulation) -> impl Iterator<Item = usize> + 'a {
        let side_of = |agent: &usize| simulation.agents()[*agent].side();
        let one_of_each_side = move || self.who.chunk_by(move |a, b| side_of(a) == side_of(b)).map(|run| run[0]);
        (0..simulation.agents().len()).filter(move |other| {
            self.secure
                && simulation.is_known_up(*other)
                && one_of_each_side().any(|own| simulation.are_enemies(own, *other))
        })
    }

    /// The share of the rooms that are done. While an enemy stands in none of them, that counts as one more to do.
    pub fn take(&self, simulation: &Simulation, search: &mut Search) -> Option<f64> {
        let map = simulation.world().map();
        let room_of =
            |agent| map.room_at(simulation.position(agent)).filter(|room| self.counted.binary_search(room).is_ok());
        for agent in upright(simulation, &self.who) {
            if room_of(agent).is_some_and(|room| !search.has_covered(room)) {
                search.look(map, simulation.position(agent), |_| true);
            }
        }
        let mut held: SmallVec<[_; 8]> = self.enemies(simulation).map(room_of).collect();
        held.sort_unstable();
        let is_done = |room: &RoomId| match self.secure {
            true => search.has_covered(*room) && held.binary_search(&Some(*room)).is_err(),
            false => search.has_entered(*room),
        };
        mean(self.counted.iter().map(is_done).chain((held.first() == Some(&None)).then_some(false)).map(f64::from))
    }
}
