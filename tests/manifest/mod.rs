//! CRDs, roles and webhook configurations.

mod kinds;
mod manifests;
mod roles;
