//! What is written where, and what may be dropped.

mod charts;
#[cfg(unix)]
mod depfile;
mod in_place;
mod losses;
mod outputs;
mod ownership;
mod random_runs;
mod rust_module;
#[cfg(unix)]
mod safety;
mod templates;
