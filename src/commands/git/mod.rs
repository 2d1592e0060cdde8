//! What the commands need of git.

mod checkout;
mod repository;

pub(super) use self::checkout::Checkout;
#[cfg(feature = "cli")]
pub(super) use self::repository::ignored_paths;
