//! How names, paths and flags become a scenario.
