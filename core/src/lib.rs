//! The part of flowlock that gives definitions their meaning: the compiler, the engine and its
//! drivers.
//!
//! It is a crate of its own so that it can be optimised for speed while the rest is built for size
//! or for a short build. It has no stable interface: programs use the crate `flowlock`.

#![allow(missing_docs, reason = "only `flowlock` uses these items")]

pub mod compile;
pub mod diagnostic;
pub mod engine;
pub mod expect;
pub mod limits;
pub mod livelock;
pub mod model;
pub mod replay;
pub mod simulate;
pub mod source;
pub mod table;
pub mod timing;
pub mod typo;
pub mod verify;
pub mod workers;
