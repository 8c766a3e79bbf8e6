//! The importers and the lint rules.
