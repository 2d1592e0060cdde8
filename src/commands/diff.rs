//! Loads the two sides of a diff.

use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::{Error, ErrorExt};
use crdgen_check::diff;
use crdgen_check::diff::{ChangesExt, Side};

use super::git::Checkout;
use crate::Changes;
use crate::pipeline::api::{load, require_distinct, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::meant_paths;
use crate::pipeline::{PackageConfig, Report, Request, beside};
use crate::source::{Disk, Files, TreeCache};

pub(super) fn diff(old: &Request, new: &Request) -> Result<Changes, Error> {
    let trees = TreeCache::new(Arc::new(Disk));
    let (old_side, new_side) = beside(|| load_side(old, &trees), || load_side(new, &trees))?;
    let Loading { crds, report, .. } = old_side?;
    report.retain(bears_on_diff);
    let skipped = if old.settings.kinds.is_none() {
        require_some(crds.len(), report, old)?
    } else {
        // The kind that is asked for may be a new one.
        report.retain(|fault| fault.code() != Code::NoKinds);
        report.into_warnings()?
    };
    compare(crds, new_side?, new, skipped)
}

pub(super) fn diff_from(revision: &str, new: &Request) -> Result<Changes, Error> {
    let checkout = Arc::new(Checkout::new(revision)?);
    let trees = TreeCache::new(checkout.clone());
    let (old_side, new_side) =
        beside(|| load_revision(&checkout, new, &trees), || load_side(new, &trees))?;
    let compared = old_side.and_then(|(crds, notes)| compare(crds, new_side?, new, notes));
    checkout.remove();

    let mut changes = compared?;
    changes.rename_files(|path| checkout.name(path));
    Ok(changes)
}

/// The CRDs of the old side, and what there is to say of it.
fn load_revision(
    checkout: &Checkout,
    new: &Request,
    trees: &Arc<TreeCache>,
) -> Result<(Vec<Loaded>, Vec<Diagnostic>), Error> {
    let (paths, mut notes) = checkout.fill(&meant_paths(new))?;
    if paths.is_empty() {
        return Ok((Vec::new(), notes));
    }
    let mut old = Request { paths, build_script: None, ..new.clone() };
    // What a caller supplies is of the new side. Compared with itself it would hide its changes.
    old.supplied.clear();
    old.trusted.push(checkout.root.clone());
    old.settings.deny_warnings = Some(false);

    let note = format!("this is at the revision `{}`", checkout.revision);
    let in_old = |error: Error| error.map(|fault| fault.with_note(&note));
    let loaded = load_side(&old, trees);
    checkout.require_all_taken()?;
    let Loading { crds, report, .. } = loaded.map_err(in_old)?;
    report.retain(|fault| bears_on_diff(fault) && fault.code() != Code::NoKinds);
    notes.extend(report.into_warnings().map_err(in_old)?);
    Ok((crds, notes))
}

/// The two sides share what they read of their dependencies, but not what they may read.
fn load_side(request: &Request, trees: &Arc<TreeCache>) -> Result<Loading, Error> {
    load(request, &Rc::new(Files::on(trees.with_own_boundary())), PackageConfig::schema_options)
}

/// An old release's warnings are past fixing, but a file that was not read may hide a break.
fn bears_on_diff(fault: &Diagnostic) -> bool {
    fault.is_error() || fault.code() == Code::SkippedFile
}

/// `of_old` is what there is to say of the old side.
fn compare(
    old: Vec<Loaded>,
    Loading { crds: new, report, .. }: Loading,
    request: &Request,
    of_old: Vec<Diagnostic>,
) -> Result<Changes, Error> {
    report.extend_under(of_old, &request.settings);
    let mut warnings = require_some(new.len(), report, request)?;
    let (old, new) = (require_distinct(old)?, require_distinct(new)?);
    let mut changes = diff::compare(&sides(&old), &sides(&new));

    // An entry of `allow` may be for a kind that this run leaves out.
    if request.settings.kinds.is_none() {
        let (unused, settings) =
            (Report::default(), new.first().map_or(&request.settings, |crd| &crd.settings));
        unused.extend_under(changes.warnings().to_vec(), settings);
        warnings.extend(unused.into_warnings()?);
    }
    *changes.warnings_mut() = warnings;
    request.discard((old, new));
    Ok(changes)
}

fn sides(crds: &[Loaded]) -> Vec<Side<'_>> {
    let sides = crds.iter().map(|Loaded { object, origins, settings, .. }| Side {
        crd: object,
        origins: &**origins,
        is_strict: settings.strict_diff == Some(true),
        allowed: &settings.allow,
        kubernetes: settings.kubernetes_version.unwrap_or_default(),
    });
    sides.collect()
}
