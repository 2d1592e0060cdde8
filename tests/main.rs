//! crdgen as its users meet it, in a folder for each of its parts.

mod check;
mod commands;
mod layering;
mod library;
mod manifest;
mod output;
mod pipeline;
mod public_api;
mod schema;
mod source;
mod support;
mod tutorial;
