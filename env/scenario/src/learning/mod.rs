//! Episodes for learning algorithms.
