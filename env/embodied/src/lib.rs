//! The embodied buffers: percepts in, orders out.
