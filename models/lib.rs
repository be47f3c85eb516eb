//! The bundled rule files and scenario files.
