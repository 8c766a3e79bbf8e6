//! The tests of `flowlock-core` that need a scenario loaded from text, which only this crate can do.

mod compile;
mod engine;
mod verify;
