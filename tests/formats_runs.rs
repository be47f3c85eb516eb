//! Saved runs of every released version open.
