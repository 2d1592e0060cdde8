//! Divides a run into passes: one for `output` and its kin, and one for each of `outputs`.
//!
//! All passes share one reading of the source.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::diagnostic::Diagnostic;
use crdgen_base::paths::canonical;

use super::unit::ConfiguredTarget;
use crate::Generator;
use crate::settings::OutputSettings;

pub(super) struct Pass {
    /// Each with the settings that it has in this pass.
    pub units: Vec<ConfiguredTarget>,
}

impl Pass {
    /// The canonical paths of the folders and files that it writes to.
    pub fn places(&self) -> impl Iterator<Item = PathBuf> {
        self.units.iter().flat_map(|unit| {
            let settings = &unit.settings;
            settings.artifacts().filter_map(|artifact| settings.output_of(artifact)).map(canonical)
        })
    }
}

pub(super) fn divide(
    generator: &Generator,
    units: &[ConfiguredTarget],
) -> Result<Vec<Pass>, Diagnostic> {
    // Crates that name one path share it. A crate that names it again starts another pass.
    let mut further: BTreeMap<(PathBuf, usize), Vec<ConfiguredTarget>> = BTreeMap::new();
    for unit in units {
        let mut uses: BTreeMap<PathBuf, usize> = BTreeMap::new();
        for output in &unit.settings.outputs {
            let path = canonical(&output.path.0);
            let count = uses.entry(path.clone()).or_default();
            let copy = for_output(unit, output, generator);
            copy.settings.require_features()?;
            further.entry((path, *count)).or_default().push(copy);
            *count += 1;
        }
    }
    let main: Vec<ConfiguredTarget> = units.iter().map(for_main_pass).collect();
    Ok([main].into_iter().chain(further.into_values()).map(|units| Pass { units }).collect())
}

/// Beside `outputs`, nothing goes to standard output.
fn for_main_pass(unit: &ConfiguredTarget) -> ConfiguredTarget {
    let mut copy = unit.clone();
    if !unit.settings.outputs.is_empty() {
        let settings = &unit.settings;
        let placed =
            settings.artifacts().filter(|artifact| settings.output_of(*artifact).is_some());
        copy.settings.generators = Some(placed.collect());
    }
    copy
}

fn for_output(
    unit: &ConfiguredTarget,
    output: &OutputSettings,
    generator: &Generator,
) -> ConfiguredTarget {
    let mut governing = unit.governing.clone();
    for (manifest, settings) in &unit.governing {
        if settings.outputs.iter().any(|listed| listed.path.0 == output.path.0) {
            governing.push((Rc::clone(manifest), output.stated()));
        }
    }
    ConfiguredTarget {
        settings: output.between(&unit.configured, &generator.settings),
        project_settings: Some(Rc::clone(&unit.configured)),
        redirected: Vec::new(),
        governing,
        ..unit.clone()
    }
}
