//! `permissions`: what a program needs of the API server, and whether some roles grant just that.

#[cfg(feature = "yaml")]
pub(super) mod audit;
mod listing;
mod needed;

pub(super) use self::needed::permissions;
pub use self::needed::{Permission, Permissions};
