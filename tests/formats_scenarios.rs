//! Scenarios of every released version open.
