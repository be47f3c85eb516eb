//! Containers and arithmetic that know neither Lisp nor minds.

pub mod logarithm;
pub mod prefetch;
pub mod random;
mod shared;

pub use self::random::{Random, Seed};
pub(crate) use self::shared::Spare;
pub use self::shared::{Layered, Paged, Shared};
