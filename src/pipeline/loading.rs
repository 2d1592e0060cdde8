//! The CRDs of Rust source, built and not written.

use std::sync::Arc;

use crdgen_check::Origins;
use serde_json::Value;

use super::build::build;
use super::config::{Config, PackageConfig};
use super::coverage::coverage;
use super::crd::{Crd, Shared};
use super::overrides::apply_overrides;
use super::reader::Reader;
use super::readings::Readings;
use super::report::Report;
use super::select::{FoundKind, NoKinds, report_selections, select};
use crate::output::Coverage;
use crate::schema::{Options, RepairedField};
use crate::settings::{Artifact, Settings};

/// Its CRDs are not checked, for an old release may well break today's rules.
pub(crate) struct Loading {
    pub crds: Vec<Loaded>,
    /// The kinds of the Rust source, also those that have no CRD.
    pub seen: Vec<FoundKind>,
    pub report: Report,
    #[cfg_attr(not(any(feature = "docs", feature = "validate")), expect(dead_code))]
    pub coverage: Coverage,
}

pub(crate) struct Loaded {
    pub object: Value,
    pub origins: Arc<dyn Origins + Send + Sync>,
    /// Where it departs from its reference to agree with serde, by version.
    pub repairs: Vec<Vec<RepairedField>>,
    #[cfg_attr(not(feature = "yaml"), expect(dead_code))]
    pub settings: Settings,
    /// `None` if it is from a CRD file.
    #[cfg_attr(not(feature = "docs"), expect(dead_code))]
    pub crate_name: Option<String>,
    /// The generators whose output the caller chose.
    #[cfg_attr(not(feature = "docs"), expect(dead_code))]
    pub redirected: Vec<Artifact>,
}

impl Loaded {
    /// `None` for a CRD that has a stand-in.
    pub fn of(crd: Crd, package: &PackageConfig) -> Option<Self> {
        let mut origins = crd.origins?;
        let repairs =
            origins.0.iter_mut().map(|version| std::mem::take(&mut version.schema.repairs));
        Some(Self {
            object: crd.object,
            repairs: repairs.collect(),
            origins: Arc::new(origins),
            settings: package.settings.clone(),
            crate_name: Some(package.name.clone()),
            redirected: package.redirected.clone(),
        })
    }
}

/// The CRDs of the whole API, wherever the outputs send them.
pub(crate) fn load_source(
    config: &Config<'_>,
    readings: &Readings,
    options_of: fn(&PackageConfig) -> Options,
) -> Loading {
    let (reader, report) = (Reader::new(config, readings), Report::that_only_warns_of_losses());
    let selections = [select(&reader, config.packages.iter().collect(), &report)];
    let crds = build(&reader, &selections, options_of, &report);
    let crds = apply_overrides(crds, &mut [], &reader, &report);
    let crds = crds.filter_map(|Shared { crd, uses }| Loaded::of(crd, uses[0].owner.package));
    let crds = crds.collect();
    report_selections(&reader, selections.iter(), NoKinds::Error, &report);

    let coverage = coverage(&reader, &selections[0]);
    let [selection] = selections;
    Loading { crds, seen: selection.seen, report, coverage }
}
