//! crdgen as its users meet it, a module a topic.

mod descriptions;
mod editor;
mod errors;
mod evaluation;
mod in_place;
mod kinds;
mod library;
mod lint;
mod markers;
mod output;
mod overrides;
mod random_edits;
mod resolution;
mod support;
mod ways_in;
