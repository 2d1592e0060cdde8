//! Moving a project to crdgen: `init`, `verify` and `generate --from`.

mod copies;
mod departure;
mod difference;
mod draft;
mod findings;
mod init;
mod left;
mod losses;
mod places;
mod printed;
mod remedy;
mod repairs;
mod roles;
mod trial;
mod tuning;
mod verify;

pub(crate) use findings::Findings;
pub(crate) use init::{InitMode, init};
pub(crate) use printed::read as read_printed;
pub(crate) use verify::verify;
