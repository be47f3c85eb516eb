//! The random streams that are not a mind's own.

use mindfield_runtime::Seed;
use rand::SeedableRng;

/// The generator behind every stream but a mind's own.
pub type Stream = rand_pcg::Pcg64Mcg;

/// The stream that starts from a seed.
pub fn stream(seed: Seed) -> Stream {
    Stream::seed_from_u64(seed.0)
}
