//! MT19937, a few outputs at a time.
//!
//! `rand_mt` gives the same outputs, but seeds and twists all 624 words before the first. A simulated subject often
//! draws a dozen, so here each word is made only when an output needs it, in blocks that the compiler vectorises.

const WORDS: usize = 624;
/// How far ahead the third word of a twist lies.
const FAR: usize = 397;

const LOW_BITS: u32 = (1 << 30) - 1;

/// How many outputs come at once. It divides `WORDS`.
pub(super) const BLOCK: usize = 16;

/// The generator's state.
#[derive(Clone, Debug)]
pub(super) struct Twister {
    /// The first word of the next block.
    next: usize,
    /// How many words have been given their starting values.
    seeded: usize,
    /// The first block is repeated at the end, so that no block reads round the corner.
    words: [u32; WORDS + BLOCK],
}

#[inline(always)]
fn spread(word: u32, factor: u32) -> u32 {
    (word ^ word >> 30).wrapping_mul(factor)
}

#[cold]
#[inline(never)]
fn carried(word: u32) -> u32 {
    spread(word, 1)
}

impl Twister {
    /// The generator for a seed of one word.
    #[inline]
    pub fn new(seed: u32) -> Self {
        Self { next: 0, seeded: 1, words: [seed; WORDS + BLOCK] }
    }

    /// The generator for a seed of two words.
    pub fn with_key(key: [u32; 2]) -> Self {
        let mut twister = Self::new(19_650_218);
        twister.seed_up_to(WORDS);
        let words = &mut twister.words;
        for (step, at) in (1..WORDS).cycle().take(2 * WORDS - 1).enumerate() {
            let (factor, addend) = match step < WORDS {
                true => (1_664_525, key[step % 2].wrapping_add(step as u32 % 2)),
                false => (1_566_083_941, (at as u32).wrapping_neg()),
            };
            words[at] = (words[at] ^ spread(words[at - 1], factor)).wrapping_add(addend);
            if at == WORDS - 1 {
                words[0] = words[at];
            }
        }
        words[0] = 1 << 31;
        twister
    }

    #[inline(never)]
    fn seed_up_to(&mut self, end: usize) {
        let mut mixed = spread(self.words[self.seeded - 1], 1);
        for (place, at) in self.words[self.seeded..end].iter_mut().zip(self.seeded as u32..) {
            let product = mixed.wrapping_mul(1_812_433_253);
            *place = product.wrapping_add(at);
            // Each word waits for the one before. The sum hardly ever carries into the top bits, so those need not.
            mixed = *place ^ product >> 30;
            if (product & LOW_BITS) + at > LOW_BITS {
                mixed = carried(*place);
            }
        }
        self.seeded = end;
    }

    /// The next outputs.
    #[inline]
    pub fn block(&mut self) -> [u32; BLOCK] {
        let at = self.next;
        if self.seeded < WORDS {
            self.seed_up_to(WORDS.min(at + FAR + BLOCK));
        }
        let (near, far) = (&self.words[at..][..=BLOCK], &self.words[(at + FAR) % WORDS..][..BLOCK]);
        let twisted: [u32; BLOCK] = std::array::from_fn(|at| {
            let joined = near[at] & 1 << 31 | near[at + 1] & !(1 << 31);
            far[at] ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_b0df
        });
        self.words[at..][..BLOCK].copy_from_slice(&twisted);
        if at == 0 {
            self.words[WORDS..].copy_from_slice(&twisted);
        }
        self.next = (at + BLOCK) % WORDS;
        twisted.map(|mut word| {
            word ^= word >> 11;
            word ^= word << 7 & 0x9d2c_5680;
            word ^= word << 15 & 0xefc6_0000;
            word ^ word >> 18
        })
    }
}

#[cfg(test)]
mod tests {
    use rand_mt::Mt;

    use super::*;

    #[test]
    fn it_gives_what_the_library_gives() {
        // The last seed's first sum carries into the top bits.
        for seed in [0, 1, 5489, 0x9e37_79b9, u32::MAX, 0xa9c7_7f91] {
            let key = [seed, seed.rotate_left(7) | 1];
            let pairs = [(Twister::new(seed), Mt::new(seed)), (Twister::with_key(key), Mt::new_with_key(key))];
            for (mut ours, mut theirs) in pairs {
                assert!((0..130).flat_map(|_| ours.block()).all(|output| output == theirs.next_u32()), "{seed}");
            }
        }
    }
}
