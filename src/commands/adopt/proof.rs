//! The unit test that holds a project's CRDs to its compiler.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::RustPath;
use crate::output::GroupKind;
use crate::pipeline::select::FoundKind;

/// One test for each crate that derives some of the selected kinds.
pub(super) fn tests(seen: &[FoundKind], selected: &BTreeSet<GroupKind>) -> String {
    let mut by_crate: BTreeMap<(&str, &str), BTreeSet<String>> = BTreeMap::new();
    for kind_version in seen.iter().map(|seen| &seen.kind_version) {
        if let Some(RustPath { krate, path, kube }) = &kind_version.compiled
            && selected.contains(&GroupKind::of(kind_version))
        {
            by_crate.entry((krate, kube)).or_default().insert(format!("{path}::crd()"));
        }
    }
    let test = |((krate, kube), calls): ((&str, &str), BTreeSet<String>)| {
        format!(
            "\nThis test holds crdgen to the compiler. Put it in the root file of `{krate}`, after\n\
             `cargo add --dev crdgen --no-default-features`:\n\n  \
             #[test]\n  \
             fn crdgen_reads_what_the_compiler_does() {{\n      \
             use {kube}::CustomResourceExt;\n      \
             crdgen::Generator::new().verify([{}]).unwrap();\n  \
             }}\n",
            Vec::from_iter(calls).join(", ")
        )
    };
    by_crate.into_iter().map(test).collect()
}
