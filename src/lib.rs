//! flowlock checks the workflows of coding-agent teams and simulates their claim races.

mod check;
mod compile;
mod diagnostic;
mod engine;
mod export;
mod import;
mod limits;
mod lint;
mod load;
mod model;
mod report;
mod source;
mod standard;
mod syntax;
mod table;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
