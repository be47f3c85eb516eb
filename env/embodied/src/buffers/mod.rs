//! The embodied modules as productions meet them: their buffers, requests and queries.

pub(crate) mod answer;
pub(crate) mod body;
pub(crate) mod hearing;
pub(crate) mod request_state;
pub(crate) mod signal;
pub(crate) mod space;
pub(crate) mod vision;
pub(crate) mod weapon;
