//! The objects that crdgen makes: CRDs, roles with their bindings, and webhook configurations.

mod account;
mod arguments;
mod bindings;
mod conversion;
mod crd;
mod idle_rules;
mod rbac;
mod supplied;
mod webhook;
mod webhook_patch;

pub(crate) use account::{DEFAULT_NAMESPACE, ServiceAccount};
pub(crate) use bindings::{account, binding};
pub(crate) use conversion::Conversion;
pub(crate) use crd::{Version, VersionOrigins, crd};
pub(crate) use idle_rules::idle_parts;
#[cfg(feature = "cli")]
pub(crate) use rbac::RULE_PARTS;
pub(crate) use rbac::{Grant, Limit, WHEN, refusal_of_rule, roles};
pub(crate) use supplied::{Locator, Supplied, SuppliedVersion, supplied_versions};
pub(crate) use webhook::configurations;
