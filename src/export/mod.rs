//! Writes a compiled machine in other notations.
