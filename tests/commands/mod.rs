//! Each command, and each way to call crdgen.

mod adoption;
mod base_revision;
#[cfg(unix)]
mod checkouts;
mod command;
mod controller_gen;
mod fixes;
mod kubectl;
mod lsp;
mod reference;
mod sample;
mod stored;
mod users_text;
mod validate;
mod ways_in;
