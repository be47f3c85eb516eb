//! Sweep rows of every released version open.
