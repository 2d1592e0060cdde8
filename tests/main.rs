//! crdgen as its users meet it, a module a topic.

#[cfg(unix)]
mod adoption;
mod agreement;
mod base_revision;
mod cargo_graph;
mod charts;
#[cfg(unix)]
mod checkouts;
mod command;
mod controller_gen;
#[cfg(unix)]
mod depfile;
mod descriptions;
mod diff;
mod editor;
mod errors;
mod evaluation;
mod first_run;
mod fixes;
mod in_place;
mod kinds;
mod large;
mod layering;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod lint;
mod losses;
#[cfg(unix)]
mod lsp;
mod manifest_files;
mod manifests;
mod markers;
mod objects;
mod output;
mod outputs;
mod overrides;
mod own_markers;
mod ownership;
mod public_api;
mod random_edits;
mod random_runs;
mod reader;
mod reference;
mod releases;
mod resolution;
#[cfg(unix)]
mod safety;
mod strictness;
mod support;
mod templates;
mod tutorial;
mod users_text;
mod validate;
mod ways_in;
mod workloads;
