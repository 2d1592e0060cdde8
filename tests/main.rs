//! crdgen as its users meet it, a module a topic.

mod command;
mod controller_gen;
mod descriptions;
mod diff;
mod editor;
mod errors;
mod evaluation;
mod in_place;
mod kinds;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod lint;
mod manifests;
mod markers;
mod output;
mod overrides;
mod random_edits;
mod reference;
mod resolution;
#[cfg(unix)]
mod safety;
mod support;
mod ways_in;
