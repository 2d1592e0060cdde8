//! The API server's rules for CRDs, through the commands that apply them.

mod diff;
mod lint;
mod releases;
mod traps;
