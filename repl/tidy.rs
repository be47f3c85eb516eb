//! Tidy tables, which `mindfield_study` holds.

pub use mindfield_study::tidy::*;
