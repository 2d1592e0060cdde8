//! CustomResourceDefinition objects.

mod conversion;
mod crd;
mod supplied;

pub(crate) use conversion::Conversion;
pub(crate) use crd::{Crd, Version, VersionOrigins, crd};
pub(crate) use supplied::supplied_versions;
