//! The calls that the roles on disk forbid.

use std::path::PathBuf;

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};

use crate::Artifact;
use crate::commands::permissions::Permissions;
use crate::commands::permissions::audit::rules_in;
use crate::output::{file_of, writes_role_templates};
use crate::pipeline::{PackageConfig, Reader, Report, needs};

/// By the roles in `named`, or else by the plain ones that `generate` has written.
pub(super) fn report_forbidden_calls(reader: &Reader<'_>, named: &[PathBuf], report: &Report) {
    if !named.is_empty() {
        let packages = Vec::from_iter(&reader.config.packages);
        return report.extend(forbidden(reader, &packages, named), packages[0]);
    }
    for output in &reader.config.outputs {
        let has_plain_roles = |it: &&PackageConfig| {
            it.settings.makes(Artifact::Rbac) && !writes_role_templates(&it.settings)
        };
        let placed = output.packages.iter().filter(has_plain_roles);
        let mut placed = Vec::from_iter(
            placed.filter_map(|it| Some((file_of(Artifact::Rbac, &it.settings)?, it))),
        );
        placed.sort_by(|(a, _), (b, _)| a.cmp(b));

        for sharing in placed.chunk_by(|(a, _), (b, _)| a == b).filter(|all| all[0].0.is_file()) {
            let packages = Vec::from_iter(sharing.iter().map(|(_, package)| *package));
            let help = match packages[0].settings.inference() {
                Some(_) => "run `crdgen generate`",
                None => {
                    "add a `+kubebuilder:rbac` marker or set `infer-rbac`, and run `crdgen generate`"
                }
            };
            let found = forbidden(reader, &packages, std::slice::from_ref(&sharing[0].0));
            let of_calls = found.into_iter().filter(|it| it.span().is_some());
            report.extend(of_calls.map(|it| it.with_help(help)), packages[0]);
        }
    }
}

fn forbidden(
    reader: &Reader<'_>,
    packages: &[&PackageConfig],
    roles: &[PathBuf],
) -> Vec<Diagnostic> {
    let settings = &packages[0].settings;
    let audit = || {
        let rules = rules_in(roles, &mut Vec::new())?;
        let mut found = needs(reader, packages, settings.inference().and_then(|it| it.binary()))?;
        // Half-typed code is the compiler's to report.
        found.faults.clear();
        Ok(Permissions::new(found, settings).map(|it| it.missing(&rules)).unwrap_or_default())
    };
    audit().unwrap_or_else(|fault: Diagnostic| vec![fault])
}
