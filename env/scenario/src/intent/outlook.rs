//! What the opponents may do next, as weighted futures, and what those come to in the map's terms.

use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_world::{Map, OpeningId, RoomId, Sound, Vec2};

/// One opponent at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    pub position: Vec2,
    pub room: Option<RoomId>,
    pub up: bool,
}

/// One moment of a simulated future.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Frame {
    /// One for each contact.
    pub poses: Vec<Pose>,
    /// What they made heard since the frame before.
    pub sounds: Vec<Sound>,
    /// Whether each door is open, and whether each of the predicting side is up.
    pub doors: Vec<bool>,
    pub own: Vec<bool>,
}

/// Whom a question is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Who {
    /// The first contact that is up at the time.
    Lead,
    Unit(usize),
}

impl Frame {
    pub fn pose(&self, who: Who) -> Option<&Pose> {
        match who {
            Who::Lead => self.poses.iter().find(|pose| pose.up),
            Who::Unit(unit) => self.poses.get(unit).filter(|pose| pose.up),
        }
    }
}

/// One way in which things may go.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Future {
    pub weight: f64,
    /// The combination that it comes from, as an index into the settings.
    pub combination: usize,
    /// At least one.
    pub frames: Vec<Arc<Frame>>,
}

/// Going through an opening, in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Passage {
    pub opening: OpeningId,
    pub into: RoomId,
}

/// How likely something is to happen, and the mean seconds until it does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Prospect {
    pub chance: f64,
    pub eta: f64,
}

impl Prospect {
    fn add(&mut self, weight: f64, seconds: f64) {
        self.chance += weight;
        self.eta += (seconds - self.eta) * weight / self.chance;
    }
}

/// Futures whose weights sum to one. Their first frames are at `time`, and the others `step` seconds apart.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outlook {
    pub time: f64,
    pub step: f64,
    pub futures: Vec<Future>,
}

impl Outlook {
    fn index(&self, future: &Future, time: f64) -> usize {
        (((time - self.time) / self.step).round().max(0.0) as usize).min(future.frames.len() - 1)
    }

    /// Each future, with its frame at a time.
    pub fn at(&self, time: f64) -> impl Iterator<Item = (&Future, &Frame)> {
        self.futures.iter().map(move |future| (future, &*future.frames[self.index(future, time)]))
    }

    /// Where someone is at a time, in each future in which they are up.
    pub fn cloud(&self, who: Who, time: f64) -> impl Iterator<Item = (f64, Pose)> {
        self.at(time).filter_map(move |(future, frame)| Some((future.weight, *frame.pose(who)?)))
    }

    /// The room in which someone is likeliest to be at a time, and how likely that is if they are up.
    pub fn room(&self, who: Who, time: f64) -> Option<(RoomId, f64)> {
        let mut chances = IndexMap::new();
        for (weight, pose) in self.cloud(who, time) {
            pose.room.inspect(|room| *chances.entry(*room).or_insert(0.0) += weight);
        }
        let total: f64 = chances.values().sum();
        chances.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(room, chance)| (room, chance / total))
    }

    /// The future in which a unit is, at a time, least far from where the others have it.
    pub fn central(&self, unit: usize, time: f64) -> Option<&Future> {
        let places: Vec<_> = self.at(time).map(|(future, frame)| (future, frame.poses[unit].position)).collect();
        let miss = |at: Vec2| places.iter().map(|(other, to)| other.weight * f64::from(at.distance(*to))).sum::<f64>();
        places.iter().map(|(future, at)| (*future, miss(*at))).min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }

    /// Each two frames in a row of a future between two times, with the seconds from the first time to the later frame.
    fn steps<'a>(&self, future: &'a Future, [from, until]: [f64; 2]) -> impl Iterator<Item = (f64, &'a [Arc<Frame>])> {
        let (step, frames) =
            (self.step, &future.frames[self.index(future, from)..=self.index(future, until.max(from))]);
        frames.windows(2).zip(1..).map(move |(pair, count)| (f64::from(count) * step, pair))
    }

    /// The opening that someone is likeliest to pass first between two times.
    pub fn next_passage(&self, who: Who, span: [f64; 2], map: &Map) -> Option<(Passage, Prospect)> {
        let mut found = IndexMap::<_, Prospect>::new();
        for future in &self.futures {
            let first = self.steps(future, span).find_map(|(seconds, pair)| {
                let unit = if let Who::Unit(unit) = who { unit } else { pair[1].poses.iter().position(|it| it.up)? };
                Some((passage(&pair[0].poses[unit], &pair[1].poses[unit], map)?, seconds))
            });
            first.inspect(|(passage, seconds)| found.entry(*passage).or_default().add(future.weight, *seconds));
        }
        found.into_iter().max_by(|a, b| a.1.chance.total_cmp(&b.1.chance))
    }

    /// Every passage that anyone may make between two times.
    pub fn passages(&self, span: [f64; 2], map: &Map) -> IndexMap<Passage, Prospect> {
        let mut found = IndexMap::<_, Prospect>::new();
        for future in &self.futures {
            let mut first = IndexMap::new();
            for (seconds, pair) in self.steps(future, span) {
                let made = pair[0].poses.iter().zip(&pair[1].poses).filter_map(|(from, to)| passage(from, to, map));
                made.for_each(|passage| _ = first.entry(passage).or_insert(seconds));
            }
            first
                .into_iter()
                .for_each(|(passage, seconds)| found.entry(passage).or_default().add(future.weight, seconds));
        }
        found
    }

    /// For each room of the map, the prospect of anyone's being in it at some point between two times.
    pub fn visits(&self, span: [f64; 2], map: &Map) -> Vec<Prospect> {
        let mut visits = vec![Prospect::default(); map.rooms().len()];
        let mut counted_in = vec![usize::MAX; visits.len()];
        for (number, future) in self.futures.iter().enumerate() {
            let later = self.steps(future, span).map(|(seconds, pair)| (seconds, &pair[1]));
            for (seconds, frame) in [(0.0, &future.frames[self.index(future, span[0])])].into_iter().chain(later) {
                for room in frame.poses.iter().filter(|pose| pose.up).filter_map(|pose| pose.room) {
                    if std::mem::replace(&mut counted_in[room.index()], number) != number {
                        visits[room.index()].add(future.weight, seconds);
                    }
                }
            }
        }
        visits
    }
}

/// The opening by which someone came into another room between two poses.
fn passage(from: &Pose, to: &Pose, map: &Map) -> Option<Passage> {
    let (left, into) = from.room.zip(to.room).filter(|(left, into)| left != into && to.up)?;
    let middle = from.position.midpoint(to.position);
    let gap = |(opening, other): &(OpeningId, RoomId)| {
        (*other != left, map.opening(*opening).span.distance(middle).to_bits())
    };
    map.neighbours(into).min_by_key(gap).map(|(opening, _)| Passage { opening, into })
}
