//! Fits.

pub use mindfield_study::fit::*;
