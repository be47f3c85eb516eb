//! Sweeps.

pub use mindfield_study::sweep::*;
