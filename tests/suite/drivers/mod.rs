//! The engine, through `simulate`, `verify` and `replay`.
