//! One test program, so that the library is linked once.

mod command_line;
mod common;
mod design;
#[cfg(feature = "gui")]
mod driver;
mod export;
mod features;
mod formulas;
mod learning;
mod models;
mod project;
mod tables;
#[cfg(feature = "gui")]
mod window;
