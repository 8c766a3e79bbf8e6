//! `check`, `compile`, `list` and their reports.
