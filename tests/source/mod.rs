//! How Rust source and cargo projects are read.

pub mod api_calls;
mod cargo_files;
mod cargo_graph;
mod cargo_sources;
mod dead_code;
mod errors;
mod evaluation;
mod large;
#[cfg(target_os = "linux")]
mod limits;
mod reader;
mod resolution;
mod stackable;
mod unproven;
