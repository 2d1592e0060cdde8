//! Moving a project to crdgen: `init` and `generate --from`.

mod copies;
mod draft;
mod init;
mod left;
mod losses;
mod placeholders;
mod places;
mod printed;
mod proof;
mod remedy;
mod roles;
mod tuning;

pub(crate) use init::{InitMode, init};
pub(crate) use printed::read as read_printed;
