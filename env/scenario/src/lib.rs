//! Minds in a world: embodied modules, scenario files, prediction, trials and metrics.

pub mod surveying;
