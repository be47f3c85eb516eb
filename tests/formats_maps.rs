//! Maps and recordings of every released version open.
