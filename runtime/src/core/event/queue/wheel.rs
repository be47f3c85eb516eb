//! Lanes that have nothing to do until some millisecond of the near future, filed under it without being sorted.
//!
//! Invariant: every time that is filed lies less than `SPAN` after the clock, so no two share a place.

use crate::core::Millis;

const WORDS: usize = 16;
const SPAN: usize = WORDS * 64;

/// What follows the last lane of a chain.
const END: u32 = u32::MAX - 1;
const UNFILED: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(super) struct Wheel {
    /// The earliest time that has a lane, or the greatest if none has.
    earliest: Millis,
    /// One bit for each place that has a lane.
    filled: [u64; WORDS],
    /// For each place, the first lane of its chain.
    chains: [u32; SPAN],
    /// For each lane, the next of its chain.
    links: Vec<u32>,
}

impl Default for Wheel {
    fn default() -> Self {
        Self { earliest: Millis::MAX, filled: [0; WORDS], chains: [END; SPAN], links: Vec::new() }
    }
}

impl Wheel {
    #[inline(always)]
    pub fn earliest(&self) -> Millis {
        self.earliest
    }

    /// Files a lane. False if the time is not in the near future, or the lane is filed already.
    #[inline(always)]
    pub fn file(&mut self, lane: usize, time: Millis, now: Millis) -> bool {
        if lane >= self.links.len() {
            self.links.resize(lane + 1, UNFILED);
        }
        let fits = (1..SPAN as Millis).contains(&(time - now)) && self.links[lane] == UNFILED;
        if fits {
            let place = time as usize % SPAN;
            self.links[lane] = std::mem::replace(&mut self.chains[place], lane as u32);
            self.filled[place / 64] |= 1 << (place % 64);
            self.earliest = self.earliest.min(time);
        }
        fits
    }

    /// Removes the lanes of the earliest time, and offers each.
    #[inline(always)]
    pub fn take_earliest(&mut self, mut offer: impl FnMut(usize)) {
        let place = self.earliest as usize % SPAN;
        let mut lane = std::mem::replace(&mut self.chains[place], END) as usize;
        while let Some(link) = self.links.get_mut(lane) {
            offer(lane);
            lane = std::mem::replace(link, UNFILED) as usize;
        }
        self.filled[place / 64] &= !(1 << (place % 64));
        self.earliest = match self.filled[place / 64] >> (place % 64) {
            0 => self.next_word(place).map_or(Millis::MAX, |ahead| self.earliest + ahead as Millis),
            later => self.earliest + Millis::from(later.trailing_zeros()),
        };
    }

    /// How far after a place the next filled one is, if none is left in its own word.
    #[inline(never)]
    fn next_word(&self, place: usize) -> Option<usize> {
        let mut words = (1..=WORDS).map(|ahead| (ahead, self.filled[(place / 64 + ahead) % WORDS]));
        words.find(|&(_, word)| word != 0).map(|(ahead, word)| ahead * 64 + word.trailing_zeros() as usize - place % 64)
    }
}
