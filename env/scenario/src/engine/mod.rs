//! Minds whose bodies are in another engine.
