//! What users do: learn, validate, predict, explain, compare and design; and the project that keeps it.

pub mod batch;
pub mod browse;
pub mod built_in;
pub mod compare;
pub mod describe;
pub mod design;
pub mod explain;
pub mod export;
mod integrity;
pub mod learn;
mod model;
pub mod network;
pub mod plots;
mod prediction;
mod project;
pub mod published;
pub mod reproduce;
mod samples;
pub mod series;
mod settings;
pub mod validate;

pub use model::Model;
pub use prediction::{Measured, Prediction, percentages};
pub use project::{EXTENSION, Project};
pub use samples::Samples;
pub use settings::{Method, Objective, Settings, Split, Validation};
