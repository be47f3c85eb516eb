//! What a task does to files.
