//! The engine, through `simulate`, `verify` and `replay`.

mod behaviour;
mod generated;
mod library;
mod peers;
mod properties;
mod simulated;
mod stories;
mod traces;
