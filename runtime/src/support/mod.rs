//! Containers and arithmetic that know neither Lisp nor minds.

pub(crate) mod contest;
pub mod logarithm;
mod particles;
pub mod prefetch;
pub mod random;
mod shared;

pub use self::particles::Particles;
pub use self::random::{Random, Seed};
pub(crate) use self::shared::Spare;
pub use self::shared::{Layered, Paged, Shared};
