//! Decides what to lint, and gathers the findings.
