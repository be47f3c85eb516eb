//! Checking model files and scenarios without running them.
