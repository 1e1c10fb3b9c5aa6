//! Learns two numbers for each element that lay alloys out on a map. `docs/architecture.md` describes the layers.

pub mod cli;
pub mod data;
mod error;
pub mod figure;
#[cfg(feature = "gui")]
pub mod gui;
pub mod job;
pub mod model;
pub mod predictor;
pub mod search;
pub mod study;
pub mod text;

pub use error::{Error, Result};
