//! flowlock checks the workflows of coding-agent teams and simulates their claim races.

mod check;
mod compare;
mod compile;
mod diagnostic;
mod engine;
mod expect;
mod export;
mod import;
mod limits;
mod lint;
mod load;
mod model;
mod replay;
mod report;
mod simulate;
mod source;
mod standard;
mod syntax;
mod table;
mod testing;
mod verify;
mod workers;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
