//! A mind's random stream: MT19937, drawn from exactly as ACT-R draws from it.
//!
//! Invariant: every draw takes one 32-bit output, so the seed and the count of draws name the state.

mod seed;
mod twister;

use rand::RngCore;

pub use self::seed::Seed;
pub(crate) use self::seed::Seeding;
use self::twister::{BLOCK, Twister};
use crate::support::{Shared, logarithm};

/// A mind's random stream.
#[derive(Clone, Debug, Default)]
pub struct Random {
    seed: u64,
    draws: u64,
    /// The counts of draws at which `outputs` and `noises` run out.
    outputs_end: u64,
    noises_end: u64,
    /// Made at the first draw, since many streams are seeded again before they are used.
    generator: Option<Shared<Twister>>,
    /// The noise of scale one that each output stands for, worked out together when the first is wanted.
    noises: [f32; BLOCK],
    outputs: [u32; BLOCK],
}

#[inline(always)]
fn unit(output: u32) -> f32 {
    output as f32 / 4_294_967_296.0
}

/// The noises of scale one for a block of outputs. Each version does the same arithmetic, only more of it at once.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn noises(outputs: &[u32; BLOCK]) -> [f32; BLOCK] {
    let mut odds = [0.0; BLOCK];
    for (odds, &output) in odds.iter_mut().zip(outputs) {
        *odds = Random::odds(unit(output));
    }
    logarithm::ln_each(odds)
}

fn seeded(seed: u64) -> Shared<Twister> {
    // ACT-R sizes the seed by a single-float logarithm, so seeds just above 2^32 still count as one word.
    match libm::log2f(seed as f32) <= 32.0 {
        true => Shared::new(Twister::new(seed as u32)),
        false => Shared::new(Twister::with_key([seed as u32, (seed >> 32) as u32])),
    }
}

impl Random {
    /// The stream for `seed`, after `draws` outputs.
    pub fn new(seed: u64, draws: u64) -> Self {
        Self { seed, draws, ..Self::default() }
    }

    /// The seed and the number of outputs used, as `:seed` reports them.
    pub fn position(&self) -> (u64, u64) {
        (self.seed, self.draws)
    }

    /// Does now the work of passing the outputs that have been used, which each clone would otherwise do again.
    pub(crate) fn catch_up(&mut self) {
        if self.draws > 0 {
            self.make_outputs();
        }
    }

    /// Makes `outputs` the block that the next draw is in.
    #[inline(never)]
    fn make_outputs(&mut self) {
        while self.outputs_end <= self.draws {
            self.outputs = self.generator.get_or_insert_with(|| seeded(self.seed)).block();
            self.outputs_end += BLOCK as u64;
        }
    }

    #[inline(never)]
    fn make_noises(&mut self) {
        self.make_outputs();
        self.noises = noises(&self.outputs);
        self.noises_end = self.outputs_end;
    }

    /// Counts a draw, and gives its place in its block.
    #[inline(always)]
    fn take_draw(&mut self) -> usize {
        self.draws += 1;
        (self.draws - 1) as usize % BLOCK
    }

    /// A whole number below `limit`, which is below 2^32.
    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        (limit as f64 * (f64::from(self.next_u32()) / 4_294_967_296.0)) as usize
    }

    /// A float from 0 to 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        unit(self.next_u32())
    }

    /// Logistic noise of scale `s`: `s · ln((1 - p) / p)`, with `p` uniform and held within 0.0001 and 0.9999.
    #[inline(always)]
    pub fn noise(&mut self, scale: f32) -> f32 {
        if self.noises_end <= self.draws {
            self.make_noises();
        }
        let noise = scale * self.noises[self.take_draw()];
        // Begun now, the next block is worked out while the processor gets on with other things.
        if self.noises_end == self.draws {
            self.make_noises();
        }
        noise
    }

    /// The noise that a draw from [`Random::unit`] stands for.
    #[inline]
    pub(crate) fn logistic(draw: f32, scale: f32) -> f32 {
        scale * logarithm::ln(Self::odds(draw))
    }

    /// The `(1 - p) / p` of [`Random::noise`].
    #[inline]
    pub(crate) fn odds(draw: f32) -> f32 {
        let p = draw.clamp(0.0001, 0.9999);
        (1.0 - p) / p
    }

    /// Shuffles as `permute-list` does: each draw picks from what is left, and the picks fill the result from
    /// its end. Of several items that are `same`, the first is the one that leaves.
    pub fn permute<T: Copy>(&mut self, items: &mut [T], same: impl Fn(T, T) -> bool) {
        for left in (1..=items.len()).rev() {
            let drawn = self.below(left);
            let first = items[..drawn].iter().position(|&item| same(item, items[drawn])).unwrap_or(drawn);
            items[first..left].rotate_left(1);
        }
    }

    /// A time varied by up to one part in `parts`, in whole milliseconds. A zero time draws nothing.
    pub fn vary_millis(&mut self, time: i64, parts: Option<i64>) -> i64 {
        let Some(parts) = parts.filter(|_| time != 0) else { return time };
        let step = (time as f64 / parts as f64).round_ties_even().abs() as i64;
        time - step + self.below(2 * step as usize + 1) as i64
    }

    /// A time varied by up to one part in `parts`, in seconds. A zero time draws nothing.
    pub fn vary_seconds(&mut self, time: f32, parts: Option<i64>) -> f32 {
        let Some(parts) = parts.filter(|_| time != 0.0) else { return time };
        time / parts as f32 * ((parts - 1) as f32 + 2.0 * self.unit())
    }
}

impl RngCore for Random {
    #[inline]
    fn next_u32(&mut self) -> u32 {
        if self.outputs_end <= self.draws {
            self.make_outputs();
        }
        self.outputs[self.take_draw()]
    }

    fn next_u64(&mut self) -> u64 {
        rand::rand_core::impls::next_u64_via_u32(self)
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        rand::rand_core::impls::fill_bytes_via_next(self, bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_mt19937_and_its_position_restores_it() {
        let mut stream = Random::new(5489, 0);
        assert_eq!(stream.next_u32(), 3_499_211_612);
        let (seed, draws) = stream.position();
        assert_eq!(Random::new(seed, draws).next_u32(), stream.next_u32());
    }

    #[test]
    fn noise_is_that_of_the_same_draw_taken_as_a_number() {
        let (mut noisy, mut plain) = (Random::new(7, 3), Random::new(7, 3));
        for draw in 0..50_000 {
            match draw % 23 {
                0..3 => assert_eq!(noisy.next_u32(), plain.next_u32()),
                _ => assert_eq!(noisy.noise(0.3).to_bits(), Random::logistic(plain.unit(), 0.3).to_bits()),
            }
        }
    }
}
