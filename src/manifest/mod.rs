//! CustomResourceDefinition objects.

mod arguments;
mod conversion;
mod crd;
mod rbac;
mod supplied;
mod webhook;

pub(crate) use conversion::Conversion;
pub(crate) use crd::{Crd, Version, VersionOrigins, crd};
pub(crate) use rbac::{missed_plurals, roles};
pub(crate) use supplied::{Locator, Supplied, supplied_versions};
pub(crate) use webhook::configurations;
