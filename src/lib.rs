//! flowlock checks the workflows of coding-agent teams and simulates their claim races.
//!
//! A [`Project`] holds files in memory. Its methods are the commands, and give the same JSON.
//!
//! ```
//! use flowlock::{Project, Request, Search};
//!
//! let mut project = Project::new();
//! project.insert(
//!     "unlocked.wf",
//!     "protocol unlocked { claim { read task; check; write task }; update { write task } }",
//! );
//! let request = Request {
//!     protocol: Some("unlocked.wf".to_owned()),
//!     tasks: Some("chains:1x1".to_owned()),
//!     ..Request::default()
//! };
//! let report = project.verify(&request, &Search::default(), |_states| true)?;
//! let claims = &report["properties"]["exclusive-claim"];
//! assert_eq!(claims["verdict"], "violated");
//!
//! // A session takes the same steps one by one, and tells what each agent believes.
//! let mut session = project.session(&request)?;
//! for step in claims["trace"].as_array().into_iter().flatten() {
//!     session.step(step)?;
//! }
//! assert_eq!(session.moment()["store"][0]["state"], "working");
//! # Ok::<(), flowlock::Error>(())
//! ```

#![cfg_attr(
    not(feature = "lsp"),
    allow(
        dead_code,
        unused_imports,
        reason = "some code serves only the command line or an editor"
    )
)]

mod api;
mod assist;
mod audit;
mod check;
mod compare;
#[cfg(test)]
mod core_tests;
#[cfg(test)]
mod cross_check;
#[cfg(feature = "cli")]
mod disk;
mod export;
mod glossary;
mod import;
mod init;
mod json_lines;
mod lint;
mod load;
#[cfg(feature = "lsp")]
mod lsp;
mod report;
mod request;
mod server_emulator;
mod standard;
mod syntax;
mod testing;
mod trace;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

use flowlock_core::{
    compile, diagnostic, engine, expect, limits, livelock, model, replay, simulate, source, table,
    timing, typo, verify,
};

pub use api::{
    Combine, Comparison, Error, LogOptions, Project, Request, Sampling, Search, Session,
};
