//! Opening a model.

pub use mindfield_study::model::*;
