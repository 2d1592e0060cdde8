//! crdgen as its users meet it, a module a topic.

mod descriptions;
mod errors;
mod evaluation;
mod kinds;
mod library;
mod lint;
mod markers;
mod output;
mod resolution;
mod support;
mod ways_in;
