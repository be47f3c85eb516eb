//! Learned styles of every released version open.
