//! The stage that edits generated objects by override policies.

use super::crd::{Crd, Shared};
use super::manifests::Group;
use super::reader::Reader;
use super::report::Report;

/// `manifests` has an entry for each output that has some. With no policy, the CRDs pass one by one.
#[cfg(feature = "yaml")]
pub(crate) fn apply_overrides<'a, I: Iterator<Item = Shared<'a, Crd>>>(
    mut crds: I,
    manifests: &mut [Vec<Group<'_>>],
    reader: &Reader<'_>,
    report: &Report,
) -> impl Iterator<Item = Shared<'a, Crd>> + use<'a, I> {
    let config = reader.config;
    let mut held = Vec::new();
    if config.packages_of_outputs().any(|package| !package.settings.overrides.is_empty()) {
        // A policy must see all the objects of its output, to tell whether it selects none.
        held.extend(&mut crds);
        for output in 0..config.outputs.len() {
            let mut own = Vec::from_iter(held.iter_mut().filter(|it| it.uses[0].output == output));
            let groups = manifests.get_mut(output).map(Vec::as_mut_slice).unwrap_or_default();
            super::policies::apply_all(&mut own, groups, reader, report);
        }
    }
    held.into_iter().chain(crds)
}

/// The settings refuse `overrides` in this build.
#[cfg(not(feature = "yaml"))]
pub(crate) fn apply_overrides<'a, I: Iterator<Item = Shared<'a, Crd>>>(
    crds: I,
    _: &mut [Vec<Group<'_>>],
    _: &Reader<'_>,
    _: &Report,
) -> I {
    crds
}
