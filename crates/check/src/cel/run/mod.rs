//! Runs a rule as the server does, and counts its cost.
//!
//! The `cel` crate parses rules, but its interpreter counts no cost and knows nothing of a schema's
//! formats and list types. Both decide verdicts, so rules are run here.

mod collections;
mod compare;
mod interpreter;
mod library;
mod price;
mod program;
mod stored;
mod value;

pub(crate) use interpreter::{COST_LIMIT, Old};
pub(crate) use program::Program;
pub(super) use program::fails_to_convert;
pub(crate) use value::Stop;
